#include "analysis/calls.h"
#include "analysis/pointers.h"
#include "analysis/values.h"
#include "morph/define.h"
#include "morph/value/rules.h"

typedef Sm__AddSynonym entry;

/* x `op` k is x. An opcode of 0 means that the identity does not hold for that sort of type. */
typedef struct {
    uint16_t for_bool, for_int, for_float;
    bool k_is_one;
} identity;

static const identity identities[] = {
    [SM__ADD_SYNONYM__SYNONYM_TYPE__ADD_ZERO] = {0, SpvOpIAdd, SpvOpFAdd, false},
    [SM__ADD_SYNONYM__SYNONYM_TYPE__SUB_ZERO] = {0, SpvOpISub, SpvOpFSub, false},
    [SM__ADD_SYNONYM__SYNONYM_TYPE__MUL_ONE] = {0, SpvOpIMul, SpvOpFMul, true},
    [SM__ADD_SYNONYM__SYNONYM_TYPE__LOGICAL_OR] = {SpvOpLogicalOr, 0, 0, false},
    [SM__ADD_SYNONYM__SYNONYM_TYPE__LOGICAL_AND] = {SpvOpLogicalAnd, 0, 0, true},
    [SM__ADD_SYNONYM__SYNONYM_TYPE__BITWISE_OR] = {0, SpvOpBitwiseOr, 0, false},
    [SM__ADD_SYNONYM__SYNONYM_TYPE__BITWISE_XOR] = {0, SpvOpBitwiseXor, 0, false},
};

enum {
    COPY = SM__ADD_SYNONYM__SYNONYM_TYPE__COPY_OBJECT,
    MOST_LANES = 4,
};

static uint32_t opcode_for(const sm_module *m, uint32_t sort, sm_id type)
{
    if (sort == COPY)
        return SpvOpCopyObject;
    if (sort >= SM_COUNT_OF(identities) || sm_lane_count(m, type) > MOST_LANES)
        return 0;
    uint32_t component = sm_component_op(m, type);
    return component == SpvOpTypeBool    ? identities[sort].for_bool
           : component == SpvOpTypeInt   ? identities[sort].for_int
           : component == SpvOpTypeFloat ? identities[sort].for_float
                                         : 0;
}

/* spirv-fuzz looks for a one in a single word, whatever the width. */
static sm_operands words_of_k(const sm_module *m, uint32_t sort, sm_id type)
{
    static const uint32_t zero[2], int_one = 1, float_one = 0x3f800000;
    if (!identities[sort].k_is_one)
        return (sm_operands){zero, sm_bit_width(m, type) > 32 ? 2 : 1};
    return (sm_operands){sm_component_op(m, type) == SpvOpTypeInt ? &int_one : &float_one, 1};
}

static sm_id find_k(const sm_state *s, uint32_t sort, sm_id type)
{
    const sm_module *m = &s->module;
    sm_id component = sm_component_type(m, type);
    sm_id k = sm_op_of(m, component) == SpvOpTypeBool
                  ? sm_guard_constant(&s->facts, m, identities[sort].k_is_one)
                  : sm_find_constant(&s->facts, m, SpvOpConstant, component,
                                     words_of_k(m, sort, type), false);
    if (component == type)
        return k;
    const sm_id lanes[MOST_LANES] = {k, k, k, k};
    return sm_find_constant(&s->facts, m, SpvOpConstantComposite, type,
                            (sm_operands){lanes, sm_lane_count(m, type)}, false);
}

/* Float arithmetic may flush a denormal, drop the sign of a zero or change a NaN. An undefined
 * integer needs no such care: what comes out is undefined in just the lanes that went in so. */
static bool is_exact(const sm_module *m, uint32_t sort, sm_id value)
{
    sm_id type = sm_type_of(m, value);
    if (sort == COPY || sm_component_op(m, type) != SpvOpTypeFloat)
        return true;
    const sm_inst *constant = sm_def_as(m, value, SpvOpConstant);
    return constant && sm_classify_float(sm_constant_bits(m, constant), sm_bit_width(m, type)) ==
                           SM_FLOAT_NORMAL;
}

static const char *why_not_value(const sm_state *s, sm_id value, const sm_inst *point)
{
    const sm_module *m = &s->module;
    uint32_t op = sm_op_of(m, value);
    if (!sm_is_synonym_worthy(&s->facts, m, value) || op == SpvOpUndef || op == SpvOpConstantNull)
        return "the value can have no synonyms";
    if (!point || !sm_can_insert_before(m, point) || sm_deadness_at(&s->facts, m, point))
        return "nothing can be inserted there, or the block is dead";
    return NULL;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->insert_before);
    sm_id type = sm_type_of(m, t->result_id);
    uint32_t sort = t->synonym_type;
    SM_INAPPLICABLE_FOR(why_not_value(s, t->result_id, point));
    SM_NEED(sm_is_available_before(m, t->result_id, point), "the value is not available there");
    SM_NEED(opcode_for(m, sort, type), "the identity does not suit the value's type");
    sm_id k = sort == COPY ? 0 : find_k(s, sort, type);
    SM_NEED(sort == COPY || k, "the identity's constant is missing");

    SM_UNSOUND_IF(sm_is_stage_bound_constant(m, k), "a stage may not use the identity's constant");
    SM_UNSOUND_FOR(sm_is_pointer(m, t->result_id)
                       ? sm_why_not_mention(m, t->result_id, sm_function_of(m, point))
                       : sm_why_not_value_type(m, type));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_id type = sm_type_of(m, t->result_id);
    uint32_t sort = t->synonym_type;
    const sm_id operands[] = {t->result_id, sort == COPY ? 0 : find_k(s, sort, type)};
    sm_insert(m, sm_before(sm_resolve(m, t->insert_before)), opcode_for(m, sort, type), type,
              t->synonym_fresh_id, (sm_operands){operands, sort == COPY ? 1 : 2});

    sm_add_claim(&s->facts, m, SM_POINTEE_IRRELEVANT, t->synonym_fresh_id,
                 sm_claim_on(&s->facts, SM_POINTEE_IRRELEVANT, t->result_id));
    sm_add_synonym(&s->facts, m, sm_whole(t->result_id), sm_whole(t->synonym_fresh_id),
                   sm_trust_if(is_exact(m, sort, t->result_id) && !sm_is_undef(m, t->result_id)));
}

static void supply_k(sm_proposer *p, uint32_t sort, sm_id type)
{
    sm_module *m = p->module;
    sm_id component = sm_component_type(m, type);
    sm_id k = sm_op_of(m, component) == SpvOpTypeBool
                  ? sm_supply_bool(p, identities[sort].k_is_one, SM_RELEVANT_CONSTANT)
                  : sm_supply_scalar(p, component, words_of_k(m, sort, type), SM_RELEVANT_CONSTANT);
    const sm_id lanes[MOST_LANES] = {k, k, k, k};
    if (component != type)
        sm_supply_composite(p, type, (sm_operands){lanes, sm_lane_count(m, type)},
                            SM_RELEVANT_CONSTANT);
}

static void propose(sm_proposer *p)
{
    static const sm_site sites[] = {SM_SITE_SCALAR, SM_SITE_SCALAR,    SM_SITE_SCALAR,
                                    SM_SITE_VECTOR, SM_SITE_COMPOSITE, SM_SITE_POINTER};
    sm_module *m = p->module;
    const sm_inst *value = sm_pick(p, sm_one_of(p, sites));
    const sm_inst *point = value ? sm_pick_point_before_use(p, value) : NULL;
    if (!point || why_not_value(p->state, value->id, point))
        return;
    uint32_t sort = sm_below(p, SM_COUNT_OF(identities));
    for (int tries = 0; !opcode_for(m, sort, value->type) || !is_exact(m, sort, value->id); tries++)
        sort = tries < 3 ? sm_below(p, SM_COUNT_OF(identities)) : COPY;
    if (sort != COPY)
        supply_k(p, sort, value->type);
    SM_TRY(p, add_synonym, .result_id = value->id,
           .synonym_type = (Sm__AddSynonym__SynonymType)sort, .synonym_fresh_id = sm_fresh(p),
           .insert_before = sm_describe(m, point));
}

SM_DEFINE_KIND(add_synonym,
               .summary = "Computes an existing value again, as x + 0, x * 1, a copy or the like",
               .fresh = {SM_FRESH(synonym_fresh_id)},
               .next = {SM_KIND_replace_id_with_synonym, SM_KIND_replace_constant_with_uniform,
                        SM_KIND_replace_copy_object_with_store_load,
                        SM_KIND_replace_add_sub_mul_with_carrying_extended});
