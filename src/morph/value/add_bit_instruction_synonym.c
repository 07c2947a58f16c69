#include "ir/decorations.h"
#include "morph/define.h"
#include "morph/value/rules.h"

typedef Sm__AddBitInstructionSynonym entry;

enum {
    MOST_BITS = 64,
    VULKAN_BITS = 32,
};

static bool is_scalar_bit_operation(const sm_module *m, const sm_inst *inst)
{
    if (!inst || inst->op < SpvOpBitwiseOr || inst->op > SpvOpNot ||
        sm_op_of(m, inst->type) != SpvOpTypeInt)
        return false;
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (sm_type_of(m, sm_arg(m, inst, i)) != inst->type)
            return false;
    uint32_t width = sm_bit_width(m, inst->type);
    return width > 1 && width <= MOST_BITS;
}

static uint32_t ids_needed(const sm_module *m, const sm_inst *inst)
{
    return (inst->arg_count + 2u) * sm_bit_width(m, inst->type) - 1;
}

/* The constants 0 to `count` - 1. False if one is missing. */
static bool find_offsets(const sm_state *s, uint32_t count, sm_id *offsets)
{
    sm_id type = sm_int_type(&s->module, 32, false);
    for (uint32_t i = 0; i < count; i++)
        if (!(offsets[i] = sm_find_constant(&s->facts, &s->module, SpvOpConstant, type,
                                            SM_OPERANDS(i), false)))
            return false;
    return true;
}

static bool gives_exact_synonym(sm_state *s, const sm_inst *inst)
{
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (sm_uses_may_disagree(s, sm_arg(&s->module, inst, i)))
            return false;
    return !sm_is_decorated(&s->module, inst->id);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_module *m = &s->module;
    const sm_inst *inst = sm_def(m, t->instruction_result_id);
    sm_id offsets[MOST_BITS];
    SM_NEED(is_scalar_bit_operation(m, inst), "the id is no bitwise operation in one scalar type");
    SM_NEED(find_offsets(s, sm_bit_width(m, inst->type), offsets),
            "an unsigned constant below the width is missing");
    SM_NEED(t->n_fresh_ids == ids_needed(m, inst),
            "the number of fresh ids does not suit the operation");

    SM_UNSOUND_IF(sm_bit_width(m, inst->type) != VULKAN_BITS,
                  "Vulkan has bit fields only for 32 bits");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *inst = sm_def(m, t->instruction_result_id);
    uint32_t width = sm_bit_width(m, inst->type);
    sm_id offsets[MOST_BITS] = {0}, bits[MOST_BITS] = {0};
    find_offsets(s, width, offsets);
    const sm_id *next_id = t->fresh_ids, one = offsets[1];

    for (uint32_t bit = 0; bit < width; bit++) {
        sm_operands extracts = {next_id, inst->arg_count};
        for (uint32_t i = 0; i < inst->arg_count; i++)
            sm_insert(m, sm_before(inst), SpvOpBitFieldUExtract, inst->type, *next_id++,
                      SM_OPERANDS(sm_arg(m, inst, i), offsets[bit], one));
        bits[bit] = sm_insert(m, sm_before(inst), inst->op, inst->type, *next_id++, extracts)->id;
    }
    sm_id joined = bits[0];
    for (uint32_t bit = 1; bit < width; bit++) {
        sm_insert(m, sm_before(inst), SpvOpBitFieldInsert, inst->type, *next_id,
                  SM_OPERANDS(joined, bits[bit], offsets[bit], one));
        joined = *next_id++;
    }
    sm_add_synonym(&s->facts, m, sm_whole(joined), sm_whole(inst->id),
                   sm_trust_if(gives_exact_synonym(s, inst)));
}

static void propose(sm_proposer *p)
{
    /* One entry adds over a hundred instructions, so each makes the next less likely. */
    uint32_t made = SM_TIMES_APPLIED(p, add_bit_instruction_synonym);
    if (sm_below(p, 1 + made * 4))
        return;
    sm_module *m = p->module;
    const sm_inst *inst = SM_PICK_OP(p, SpvOpBitwiseAnd, SpvOpBitwiseOr, SpvOpBitwiseXor, SpvOpNot);
    if (!is_scalar_bit_operation(m, inst) || sm_bit_width(m, inst->type) != VULKAN_BITS ||
        (!sm_is_original(m, inst) && sm_op_of(m, sm_arg(m, inst, 0)) == SpvOpBitFieldUExtract) ||
        sm_irrelevance(p->facts, m, inst->id) || !gives_exact_synonym(p->state, inst))
        return;
    sm_id type = sm_supply_int_type(p, 32, false);
    for (uint32_t i = 0; i < VULKAN_BITS; i++)
        sm_supply_scalar(p, type, SM_OPERANDS(i), SM_RELEVANT_CONSTANT);
    uint32_t count = ids_needed(m, inst);
    sm_id *ids = sm_fresh_list(p, count);
    /* Without a use, a compiler would drop all of it at once. */
    sm_use use = sm_pick_use(p, inst->id);
    if (SM_TRY(p, add_bit_instruction_synonym, .instruction_result_id = inst->id,
               .n_fresh_ids = count, .fresh_ids = ids) &&
        use.user)
        SM_TRY(p, replace_id_with_synonym,
               .id_use_descriptor = sm_describe_use(m, use.user, use.index),
               .synonymous_id = ids[count - 1]);
}

SM_DEFINE_KIND(add_bit_instruction_synonym,
               .summary = "Computes a bitwise operation again, one bit at a time",
               .fresh = {SM_FRESH_IN(SM_ID_LIST, fresh_ids)},
               .next = {SM_KIND_replace_id_with_synonym});
