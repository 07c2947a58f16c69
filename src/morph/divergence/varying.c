/* Where a varying number comes from: an invocation's id, or a value of the shader's. */
#include "morph/divergence/varying.h"

#include "analysis/calls.h"
#include "ir/decorations.h"
#include "morph/control/conditions.h"
#include "morph/hazards.h"
#include "morph/value/rules.h"

typedef struct {
    SpvBuiltIn built_in;
    sm_stage stage;
    uint8_t lanes, varying_lanes;
} source;

static const source sources[] = {
    {SpvBuiltInLocalInvocationIndex, SM_STAGE_COMPUTE, 1, 1},
    {SpvBuiltInLocalInvocationId, SM_STAGE_COMPUTE, 3, 3},
    {SpvBuiltInGlobalInvocationId, SM_STAGE_COMPUTE, 3, 3},
    {SpvBuiltInWorkgroupId, SM_STAGE_COMPUTE, 3, 3},
    {SpvBuiltInFragCoord, SM_STAGE_FRAGMENT, 4, 2},
    {SpvBuiltInVertexIndex, SM_STAGE_VERTEX, 1, 1},
};

static const source *source_of(uint32_t built_in)
{
    for (size_t i = 0; i < SM_COUNT_OF(sources); i++)
        if (sources[i].built_in == built_in)
            return &sources[i];
    return NULL;
}

static sm_inst *sole_entry_point(const sm_module *m)
{
    const sm_inst *all = sm_at(m, SM_ENTRY_POINTS);
    return all->first == all->last ? sm_first(m, all) : NULL;
}

/* The listed variable that is the built-in, or has it as a member. */
static sm_id find_built_in(const sm_module *m, uint32_t built_in)
{
    const sm_inst *entry_point = sole_entry_point(m);
    for (uint32_t i = 2; i < entry_point->arg_count; i++) {
        sm_id variable = sm_arg_is_id(m, entry_point, i) ? sm_arg(m, entry_point, i) : 0;
        sm_id pointer = sm_type_of(m, variable);
        if (sm_storage_class(m, pointer) != SpvStorageClassInput)
            continue;
        const sm_id holders[] = {variable, sm_pointee_type(m, pointer)};
        for (size_t j = 0; j < SM_COUNT_OF(holders); j++)
            sm_for_decorations(decoration, m, holders[j])
                if (decoration.kind == SpvDecorationBuiltIn && decoration.value == built_in)
                    return variable;
    }
    return 0;
}

static const char *why_not_built_in(sm_module *m, const Sm__Varying *varying, const sm_inst *point)
{
    const source *from = source_of(varying->built_in);
    if (!from || varying->lane >= from->varying_lanes)
        return "that is no built-in that tells invocations apart";
    if (!sole_entry_point(m) || !sm_module_is_only(m, from->stage))
        return "the module's one entry point must have the built-in";
    if (sm_callers_of(m, sm_function_of(m, point))->promises_purity)
        return "the function is declared to keep away from global memory";
    sm_id variable = find_built_in(m, from->built_in);
    if (!variable)
        return sm_has_room_for_global(m) ? NULL : "there is no room for another global";
    sm_id type = sm_pointee_of(m, variable);
    return sm_lane_count(m, type) == from->lanes && sm_bit_width(m, type) == 32 &&
                   !sm_has_decoration(m, variable, SpvDecorationRelaxedPrecision)
               ? NULL
               : "the built-in is a member, or may lose precision";
}

const char *sm_why_not_vary(sm_state *s, const Sm__Varying *varying, const sm_inst *point)
{
    sm_module *m = &s->module;
    if (!varying)
        return "nothing is given that varies";
    if (!varying->value_id)
        return why_not_built_in(m, varying, point);
    sm_id value = varying->value_id;
    if (!sm_is_int32_type(m, sm_type_of(m, value)) || !sm_is_available_before(m, value, point))
        return "the varying value is no word, or is not available there";
    if (sm_uses_may_disagree(s, value) || sm_is_decorated(m, value) ||
        !sm_is_safe_to_branch_on(s, value, point))
        return "the varying value may be undefined, or is irrelevant or decorated";
    return NULL;
}

const char *sm_why_not_diverge(sm_state *s, const Sm__Varying *varying, const sm_inst *point)
{
    const char *why = sm_why_not_split(&s->module, point);
    if (why)
        return why;
    if (sm_deadness_at(&s->facts, &s->module, point))
        return "the block is dead";
    if (sm_may_notice_divergence(&s->module))
        return "a subgroup operation may notice that invocations have not met again";
    return sm_why_not_vary(s, varying, point);
}

static bool is_computed_word(sm_module *m, const sm_inst *value, uint32_t unused)
{
    (void)unused;
    return sm_is_int32_type(m, value->type) && value->parent != SM_GLOBALS &&
           sm_is_original(m, value);
}

Sm__Varying *sm_draw_varying(sm_proposer *p, const sm_inst *point)
{
    sm_module *m = p->module;
    Sm__Varying *varying = sm_arena_new(&m->scratch, Sm__Varying, 1);
    *varying = (Sm__Varying){.base.descriptor = &sm__varying__descriptor, .form = sm_below(p, 60)};
    varying->salt = sm_chance(p, 70) ? sm_below(p, 64) : (uint32_t)sm_random_next(&p->random);
    const sm_inst *value =
        sm_chance(p, 50) ? sm_pick_available(p, point, SM_SITE_SCALAR, is_computed_word, 0) : NULL;
    varying->value_id = value ? value->id : 0;
    if (value && !sm_why_not_vary(p->state, varying, point))
        return varying;
    varying->value_id = 0;
    const source *from = NULL;
    uint32_t candidates = 0;
    for (size_t i = 0; i < SM_COUNT_OF(sources); i++)
        if (sm_module_is_only(m, sources[i].stage) && !sm_below(p, ++candidates))
            from = &sources[i];
    if (!from)
        return NULL;
    varying->built_in = from->built_in;
    varying->lane = sm_chance(p, 70) ? 0 : sm_below(p, from->varying_lanes);
    return why_not_built_in(m, varying, point) ? NULL : varying;
}

static sm_id supply_built_in(sm_builder *b, const source *from)
{
    sm_id variable = find_built_in(b->m, from->built_in), end = b->next_id + 4;
    if (!variable) {
        sm_id scalar = from->built_in == SpvBuiltInFragCoord ? sm_declare_float_type(b, 32)
                                                             : sm_declare_int_type(b, 32, false);
        variable = sm_new_global_variable(b, SpvStorageClassInput,
                                          sm_declare_vector_type(b, scalar, from->lanes));
        sm_annotate(b->m, SpvOpDecorate,
                    SM_OPERANDS(variable, SpvDecorationBuiltIn, from->built_in));
        sm_append_args(b->m, sole_entry_point(b->m), SM_OPERANDS(variable));
    }
    b->next_id = end;
    return variable;
}

sm_id sm_emit_varying(sm_builder *b, const Sm__Varying *varying)
{
    sm_id word = sm_declare_int_type(b, 32, false), value = varying->value_id;
    if (!value) {
        value = sm_emit_load(b, supply_built_in(b, source_of(varying->built_in)));
        value = sm_emit_extract(b, value, varying->lane);
    }
    return sm_op_of(b->m, sm_type_of(b->m, value)) == SpvOpTypeFloat
               ? sm_emit(b, SpvOpConvertFToU, word, SM_OPERANDS(value))
               : sm_emit_bitcast(b, word, value);
}

sm_id sm_emit_choice(sm_builder *b, const Sm__Varying *varying, sm_id word, uint32_t count)
{
    /* Neighbours differ, or runs of them agree. */
    if (varying->salt % 4 == 1)
        word = sm_emit_with_number(b, SpvOpShiftRightLogical, word, 1 + varying->salt / 4 % 3);
    if (varying->salt % 4 == 2)
        word = sm_emit_with_number(b, SpvOpIAdd, word, varying->salt / 4);
    return count & (count - 1) ? sm_emit_with_number(b, SpvOpUMod, word, count)
                               : sm_emit_with_number(b, SpvOpBitwiseAnd, word, count - 1);
}

sm_id sm_emit_toss(sm_builder *b, const Sm__Varying *varying, sm_id word)
{
    static const SpvOp tests[] = {SpvOpIEqual, SpvOpINotEqual, SpvOpULessThan};
    sm_id choice = sm_emit_choice(b, varying, word, 2 + varying->form / 3 % 7);
    sm_id one = sm_declare_number(b, sm_type_of(b->m, word), 1);
    return sm_emit(b, tests[varying->form % 3], sm_declare_bool_type(b), SM_OPERANDS(choice, one));
}

bool sm_is_scalar_or_vector(sm_module *m, const sm_inst *value, uint32_t unused)
{
    (void)unused;
    return sm_lane_count(m, value->type);
}

bool sm_is_word(sm_module *m, const sm_inst *value, uint32_t unused)
{
    (void)unused;
    return sm_is_int32_type(m, value->type);
}
