#include "analysis/availability.h"

#include "analysis/calls.h"
#include "analysis/flow.h"
#include "ir/decorations.h"

static bool dominates_point(sm_module *m, const sm_inst *definition, const sm_inst *point)
{
    const sm_inst *block = sm_at(m, point->parent), *home = sm_at(m, definition->parent);
    if (home->op == SpvOpFunction)
        return definition->op == SpvOpFunctionParameter && home->self == block->parent;
    if (home->op != SpvOpLabel)
        return !sm_is_stage_bound_constant(m, definition->id);
    /* A value with a rounding mode may only be stored to a buffer. */
    if (definition->op == SpvOpFConvert &&
        sm_has_decoration(m, definition->id, SpvDecorationFPRoundingMode))
        return false;
    return sm_dominates(m, home, block) && (home != block || definition->order < point->order);
}

bool sm_is_available_before(sm_module *m, sm_id id, const sm_inst *point)
{
    const sm_inst *definition = sm_def(m, id);
    if (!definition || definition == point)
        return false;
    /* A function's variables serve its unreachable blocks too. */
    return dominates_point(m, definition, point) ||
           (definition->op == SpvOpVariable &&
            sm_function_of(m, definition) == sm_function_of(m, point));
}

bool sm_is_available_at_use(sm_module *m, sm_id id, sm_inst *user, uint32_t index)
{
    const sm_inst *definition = sm_def(m, id);
    return definition && definition != user &&
           dominates_point(m, definition, sm_point_of_use(m, user, index));
}
