#include "facts/reliance.h"
#include "ir/decorations.h"
#include "morph/modern/widths.h"

typedef Sm__WidenOperation entry;

enum {
    IDS = 2 * SM_IDS_OF_RESIZING + 1
};

static const uint32_t either_sign[] = {SpvOpIAdd,      SpvOpISub,       SpvOpIMul,
                                       SpvOpSNegate,   SpvOpNot,        SpvOpBitwiseAnd,
                                       SpvOpBitwiseOr, SpvOpBitwiseXor, SpvOpShiftLeftLogical,
                                       SpvOpIEqual,    SpvOpINotEqual};
static const uint32_t signed_only[] = {
    SpvOpSDiv,      SpvOpSRem,           SpvOpSMod,         SpvOpShiftRightArithmetic,
    SpvOpSLessThan, SpvOpSLessThanEqual, SpvOpSGreaterThan, SpvOpSGreaterThanEqual};
static const uint32_t unsigned_only[] = {
    SpvOpUDiv,           SpvOpUMod,         SpvOpShiftRightLogical, SpvOpULessThan,
    SpvOpULessThanEqual, SpvOpUGreaterThan, SpvOpUGreaterThanEqual};

/* A shift keeps its count, which may have any width. */
static uint32_t widened_operands(const sm_inst *inst)
{
    bool is_shift = inst->op >= SpvOpShiftRightLogical && inst->op <= SpvOpShiftLeftLogical;
    return is_shift ? 1 : inst->arg_count;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *inst = sm_def(m, t->result_id);
    SM_NEED_IDS(t, IDS);
    SM_NEED(
        inst && sm_block_of(m, inst) &&
            (sm_is_among(inst->op, SM_ARRAY(either_sign)) ||
             sm_is_among(inst->op, t->is_signed ? SM_ARRAY(signed_only) : SM_ARRAY(unsigned_only))),
        "it is no operation that such an extension keeps");
    SM_NEED(!sm_is_decorated(m, inst->id) && !sm_feeds_marked_use(m, inst->id),
            "the result is decorated, or feeds a guard or a limit");
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        SM_NEED(sm_has_components(m, sm_def(m, sm_arg(m, inst, i)), SpvOpTypeInt),
                "an operand is not of words");
        SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, (sm_use){.user = inst, .index = i}));
    }
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *inst = sm_def(m, t->result_id);
    sm_builder b = sm_start_building(s, t->fresh_ids, inst);
    sm_id wide[] = {sm_arg(m, inst, 0), sm_arg(m, inst, 1)};
    for (uint32_t i = 0; i < SM_MIN(widened_operands(inst), SM_COUNT_OF(wide)); i++)
        wide[i] = sm_emit_resize(&b, wide[i], 64, t->is_signed);
    sm_operands operands = {wide, inst->arg_count};
    if (sm_component_op(m, inst->type) == SpvOpTypeBool) {
        sm_rewrite(m, inst, inst->op, operands);
        return;
    }
    sm_id result = sm_emit(&b, inst->op, sm_type_of(m, wide[0]), operands);
    sm_rewrite(m, inst, sm_truncation_to(m, inst->type), SM_OPERANDS(result));
}

static void propose(sm_proposer *p)
{
    if (!sm_may_have_capability(p, SpvCapabilityInt64))
        return;
    bool is_signed = sm_chance(p, 50);
    sm_operands opcodes = sm_chance(p, 50) ? SM_ARRAY(either_sign)
                          : is_signed      ? SM_ARRAY(signed_only)
                                           : SM_ARRAY(unsigned_only);
    const sm_inst *inst = sm_pick_with(p, opcodes);
    if (inst && !sm_is_original(p->module, inst))
        inst = sm_pick_with(p, opcodes);
    if (inst)
        SM_TRY(p, widen_operation, .result_id = inst->id, .is_signed = is_signed,
               .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(widen_operation, .summary = "Does an integer operation or comparison in 64 bits",
               SM_FRESH_RANGE);
