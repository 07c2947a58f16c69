#include <spirv/unified1/GLSL.std.450.h>

#include "morph/own.h"

typedef Sm__RouteThroughPacking entry;

enum {
    IDS = 18
};

/* A way from a word to floats and back. It is exact once the word has been masked with `kept` and
 * given the bits of `set`; the bits that this changes go round the outside. */
typedef struct {
    uint32_t there, back; /* of GLSL.std.450 if there are several floats, and otherwise opcodes */
    uint32_t floats, kept, set;
} round_trip;

/* Sequences hold the numbers of these rows. */
static const round_trip trips[] = {
    {GLSLstd450UnpackUnorm4x8, GLSLstd450PackUnorm4x8, 4, UINT32_MAX, 0},
    {GLSLstd450UnpackUnorm2x16, GLSLstd450PackUnorm2x16, 2, UINT32_MAX, 0},
    /* The least number would come back as its neighbour. */
    {GLSLstd450UnpackSnorm4x8, GLSLstd450PackSnorm4x8, 4, UINT32_MAX, 0x01010101},
    {GLSLstd450UnpackSnorm2x16, GLSLstd450PackSnorm2x16, 2, UINT32_MAX, 0x00010001},
    /* Only normal halves need be kept. */
    {GLSLstd450UnpackHalf2x16, GLSLstd450PackHalf2x16, 2, 0xbfffbfff, 0x04000400},
    /* A float has 24 bits. */
    {SpvOpConvertUToF, SpvOpConvertFToU, 1, 0x00ffffff, 0},
    {SpvOpConvertUToF, SpvOpConvertFToU, 1, 0xffffff00, 0x80000000},
    {SpvOpConvertSToF, SpvOpConvertFToS, 1, UINT32_MAX, 0xff000000},
};

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED_IDS(t, IDS);
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, sm_resolve_use(m, t->use)));
    const sm_inst *value = sm_def(m, t->use->id_of_interest);
    SM_NEED(sm_has_components(m, value, SpvOpTypeInt), "the value is not of words");
    SM_NEED(t->lane < sm_lane_count(m, value->type), "there is no such lane");
    SM_NEED(t->form < SM_COUNT_OF(trips), "there is no such form");
    return SM_ALL_FINE;
}

static sm_id convert(sm_builder *b, const round_trip *trip, uint32_t how, sm_id type, sm_id value)
{
    return trip->floats > 1 ? sm_emit_glsl(b, how, type, SM_OPERANDS(value))
                            : sm_emit(b, how, type, SM_OPERANDS(value));
}

static sm_id travel(sm_builder *b, const round_trip *trip, sm_id word)
{
    sm_id type = sm_type_of(b->m, word), safe = word;
    if (trip->kept != UINT32_MAX)
        safe = sm_emit_with_number(b, SpvOpBitwiseAnd, safe, trip->kept);
    if (trip->set)
        safe = sm_emit_with_number(b, SpvOpBitwiseOr, safe, trip->set);
    sm_id floats = sm_declare_vector_type(b, sm_declare_float_type(b, 32), trip->floats);
    sm_id back = convert(b, trip, trip->back, type, convert(b, trip, trip->there, floats, safe));
    if (safe == word)
        return back;
    sm_id changed = sm_emit(b, SpvOpBitwiseXor, type, SM_OPERANDS(safe, word));
    return sm_emit(b, SpvOpBitwiseXor, type, SM_OPERANDS(back, changed));
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    sm_id value = t->use->id_of_interest, type = sm_type_of(m, value);
    sm_id word = sm_emit_extract(&b, value, t->lane);
    word = sm_emit_bitcast(&b, sm_declare_int_type(&b, 32, false), word);
    word = sm_emit_bitcast(&b, sm_component_type(m, type), travel(&b, &trips[t->form], word));
    if (sm_lane_count(m, type) > 1)
        word = sm_emit(&b, SpvOpCompositeInsert, type, SM_OPERANDS(word, value, t->lane));
    sm_set_arg(m, use.user, use.index, word);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, sm_has_components, SpvOpTypeInt);
    if (!use.user)
        return;
    uint32_t lane = sm_below(p, sm_lane_count(m, sm_type_at_use(m, use)));
    SM_TRY(p, route_through_packing, .use = sm_describe_use(m, use.user, use.index),
           .form = sm_below(p, SM_COUNT_OF(trips)), .lane = lane,
           .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(route_through_packing,
               .summary = "Unpacks or converts an integer to floats and back, where that is exact",
               SM_FRESH_RANGE);
