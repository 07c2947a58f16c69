#include "morph/own.h"

#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "analysis/values.h"
#include "facts/marks.h"
#include "ir/decorations.h"
#include "morph/value/rules.h"

enum {
    SAMPLES = 6
};

Sm__IdRange *sm_fresh_range(sm_proposer *p, uint32_t count)
{
    Sm__IdRange *range = sm_arena_new(&p->module->scratch, Sm__IdRange, 1);
    *range = (Sm__IdRange){.base.descriptor = &sm__id_range__descriptor,
                           .first = SM_MAX(p->next_fresh_id, p->module->bound),
                           .count = count};
    p->next_fresh_id = range->first + count;
    return range;
}

static bool is_irrelevant(const void *facts, sm_id id)
{
    return sm_claim_on(facts, SM_IRRELEVANT, id);
}

sm_builder sm_start_building(sm_state *s, const Sm__IdRange *ids, const sm_inst *point)
{
    sm_builder b = point ? sm_build_before(&s->module, point) : (sm_builder){.m = &s->module};
    b.next_id = ids->first;
    b.end_id = ids->first + ids->count;
    b.avoids = is_irrelevant;
    b.context = &s->facts;
    sm_raise_bound(&s->module, b.end_id - 1);
    return b;
}

sm_inst *sm_point_for_use(const sm_module *m, sm_use use)
{
    return sm_point_of_use(m, use.user, use.index);
}

const char *sm_why_not_reroute(sm_state *s, sm_use use)
{
    sm_module *m = &s->module;
    if (!use.user)
        return "there is no such use";
    sm_id value = sm_arg(m, use.user, use.index);
    if (!sm_type_of(m, value) || !sm_is_plain_type(m, sm_type_of(m, value)))
        return "the operand is no plain value";
    if (sm_is_marked(m, use.user, use.index))
        return "the use is marked as a guard or a limit";
    if (sm_uses_may_disagree(s, value) || sm_needs_its_decorations(m, value))
        return "the value is undefined, irrelevant or decorated";
    const char *fixed = sm_why_operand_is_fixed(m, use.user, use.index);
    if (fixed)
        return fixed;
    return sm_is_available_before(m, value, sm_point_for_use(m, use)) &&
                   sm_is_reachable(m, sm_at(m, sm_point_for_use(m, use)->parent))
               ? NULL
               : "the use cannot be reached";
}

const char *sm_why_not_split(sm_module *m, const sm_inst *point)
{
    if (!point || !sm_can_insert_before(m, point) || !sm_is_reachable(m, sm_at(m, point->parent)))
        return "there is no such place, or it cannot be reached";
    if (sm_loop_merge_of(m, sm_at(m, point->parent)))
        return "the block is a loop header";
    if (sm_would_part_sampled_image(m, point))
        return "it would part an OpSampledImage from its use";
    if (sm_would_move_out_of_entry_block(m, point))
        return "it would move what must stay in the entry block";
    return NULL;
}

sm_inst *sm_split_before(sm_state *s, sm_builder *b, sm_inst *point)
{
    sm_trust dead = sm_deadness_at(&s->facts, &s->module, point);
    sm_inst *rest = sm_split_block(&s->module, point, sm_take_id(b));
    sm_add_claim(&s->facts, &s->module, SM_DEAD, rest->id, dead);
    b->place = sm_before(point);
    return rest;
}

sm_use sm_pick_operand(sm_proposer *p, sm_filter *filter, uint32_t argument)
{
    sm_module *m = p->module;
    for (int tries = 0; tries < SAMPLES; tries++) {
        sm_inst *user = sm_pick(p, SM_SITE_INSTRUCTION);
        /* A fault shows only in code that matters, and the shader's own surely does. */
        if (!user || !user->arg_count || (tries < SAMPLES / 2 && !sm_is_original(m, user)))
            continue;
        uint32_t start = sm_below(p, user->arg_count);
        for (uint32_t i = 0; i < SM_MIN(user->arg_count, 4u); i++) {
            sm_use use = {.user = user, .index = (start + i) % user->arg_count};
            const sm_inst *value =
                sm_arg_is_id(m, user, use.index) ? sm_def(m, sm_arg(m, user, use.index)) : NULL;
            if (value && value->type && filter(m, value, argument) &&
                !sm_why_not_reroute(p->state, use))
                return use;
        }
    }
    return (sm_use){0};
}

bool sm_has_components(sm_module *m, const sm_inst *value, uint32_t type_op)
{
    return sm_component_op(m, value->type) == type_op &&
           (type_op == SpvOpTypeBool || sm_bit_width(m, value->type) == 32);
}

uint64_t sm_inverse_of_odd(uint64_t odd)
{
    /* Each round of Newton's method doubles the bits that are right, from three. */
    uint64_t inverse = odd;
    for (int round = 0; round < 5; round++)
        inverse *= 2 - odd * inverse;
    return inverse;
}
