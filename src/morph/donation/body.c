/* Turns one function of a donor into an add_function entry. */
#include "analysis/cfg.h"
#include "ir/constants.h"
#include "ir/declarations.h"
#include "morph/descriptors.h"
#include "morph/donation/donation.h"
#include "morph/instructions.h"
#include "morph/supply.h"

enum {
    MOST_CALL_DEPTH = 6,
    MOST_ITERATIONS = 19,
};

/* In the map of ids: a pointer or a function that has no counterpart. */
#define LEFT_OUT UINT32_MAX

typedef struct {
    sm_donation *donation;
    sm_proposer *proposer;
    const sm_module *from;
    uint32_t depth;

    SM_LIST(Sm__Instruction *) instructions;
    sm_operand_list operands; /* of the next instruction */
    SM_LIST(Sm__LoopLimiterInfo *) loops;
    SM_LIST(Sm__AccessChainClampingInfo *) chains;
    bool ends_early;
    bool lacks_an_id; /* the budget, or some limit of SPIR-V, ran out */
} body;

static bool can_copy(const body *b, sm_id id)
{
    const sm_donation *d = b->donation;
    return !(sm_part_defining(d->donor, id)->needs & d->lacks);
}

/* Other values of a type that can be copied always have a counterpart, if only a filler. */
static bool is_left_out(const body *b, sm_id value)
{
    return !can_copy(b, sm_type_of(b->from, value)) ||
           (sm_is_pointer(b->from, value) &&
            (!can_copy(b, value) || sm_map_get(&b->donation->ids, value) == LEFT_OUT));
}

static sm_id counterpart(body *b, sm_id id)
{
    sm_id known = id ? sm_map_get(&b->donation->ids, id) : 0;
    if (known || !id)
        return known;
    const sm_inst *definition = sm_def(b->from, id);
    if (definition->parent == SM_GLOBALS)
        return sm_donated_global(b->donation, definition);
    known = sm_fresh(b->proposer);
    sm_map_put(&b->donation->ids, id, known);
    return known;
}

static sm_id needed(body *b, sm_id id)
{
    b->lacks_an_id |= !id;
    return id;
}

static sm_id type_for(body *b, sm_id type)
{
    return type ? needed(b, sm_donated_type(b->donation, type)) : 0;
}

static void add_id(body *b, sm_id id)
{
    sm_add_operand(b->proposer->module, &b->operands, SM_OPERAND_ID, SM_OPERANDS(needed(b, id)));
}

static void add_word(body *b, sm_operand_type type, uint32_t word)
{
    sm_add_operand(b->proposer->module, &b->operands, type, SM_OPERANDS(word));
}

/* The operands from `first` up to `end`. */
static void copy_operands(body *b, const sm_inst *inst, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        if (sm_arg_is_id(b->from, inst, i)) {
            add_id(b, counterpart(b, sm_arg(b->from, inst, i)));
        } else if (inst->op != SpvOpSwitch) {
            add_word(b, SM_OPERAND_WORD, sm_arg(b->from, inst, i));
        } else if (sm_arg_role(b->from, inst, i) == SM_ROLE_LITERAL) {
            sm_operands number = {sm_args(b->from, inst) + i,
                                  sm_arg_is_id(b->from, inst, i + 1) ? 1 : 2};
            sm_add_operand(b->proposer->module, &b->operands, SM_OPERAND_SIZED_NUMBER, number);
        }
    }
}

/* With the type and result of `inst`, and the operands that have been added. */
static void emit(body *b, uint32_t op, const sm_inst *inst)
{
    sm_arena *arena = &b->proposer->module->scratch;
    sm_id type = type_for(b, inst->type);
    Sm__Instruction *message = sm_arena_new(arena, Sm__Instruction, 1);
    *message = (Sm__Instruction){PROTOBUF_C_MESSAGE_INIT(&sm__instruction__descriptor),
                                 op,
                                 type,
                                 counterpart(b, inst->id),
                                 b->operands.count,
                                 b->operands.items};
    sm_list_push(arena, &b->instructions, message);
    b->operands = (sm_operand_list){0};
}

static sm_id zero_of(body *b, sm_id type, sm_relevance relevance)
{
    return needed(b, sm_supply_zero(b->proposer, type_for(b, type), relevance));
}

static sm_id unsigned_constant(body *b, uint32_t value)
{
    sm_id type = sm_supply_int_type(b->proposer, 32, false);
    return needed(b, sm_supply_scalar(b->proposer, type, SM_OPERANDS(value), SM_RELEVANT_CONSTANT));
}

/* A copy of an operand keeps more of the donor's data flow than a constant does. */
static void emit_filler(body *b, const sm_inst *inst)
{
    if (sm_pointee_type(b->from, inst->type))
        sm_map_put(&b->donation->ids, inst->id, LEFT_OUT);
    if (!sm_part_defining(b->donation->donor, inst->type)->leaves || !can_copy(b, inst->type))
        return;
    sm_id source = 0;
    for (uint32_t i = inst->arg_count; i-- > 0;)
        if (sm_arg_is_id(b->from, inst, i) &&
            sm_type_of(b->from, sm_arg(b->from, inst, i)) == inst->type)
            source = sm_arg(b->from, inst, i);
    add_id(b, source ? counterpart(b, source) : zero_of(b, inst->type, SM_IRRELEVANT_CONSTANT));
    emit(b, SpvOpCopyObject, inst);
}

static void emit_access_chain(body *b, const sm_inst *chain)
{
    sm_proposer *p = b->proposer;
    sm_module *m = p->module;
    bool livesafe = sm_is_livesafe_donation(b->donation);
    sm_id type = sm_pointee_type(m, type_for(b, sm_type_of(b->from, sm_arg(b->from, chain, 0))));
    sm_pairs clamps = {0};
    copy_operands(b, chain, 0, 1);
    for (uint32_t i = 1; i < chain->arg_count; i++) {
        const sm_inst *given = sm_def(b->from, sm_arg(b->from, chain, i));
        uint32_t count = sm_element_count(m, type), value = 0;
        bool is_constant = given->op == SpvOpConstant || given->op == SpvOpSpecConstant;
        if (is_constant)
            value = sm_arg(b->from, given, 0);
        if (value >= count || !sm_is_int32_type(b->from, given->type)) {
            add_id(b, unsigned_constant(b, SM_MIN(value, count - 1)));
        } else {
            add_id(b, counterpart(b, given->id));
            if (livesafe && !is_constant && needed(b, sm_supply_bool_type(p)))
                needed(b, sm_supply_scalar(p, type_for(b, given->type), SM_OPERANDS(count - 1),
                                           SM_RELEVANT_CONSTANT));
        }
        type = sm_element_type(m, type, value);
        if (livesafe) {
            const sm_id *ids = sm_fresh_list(p, 2);
            sm_add_pair(m, &clamps, ids[0], ids[1]);
        }
    }
    emit(b, chain->op, chain);
    if (!livesafe)
        return;
    Sm__AccessChainClampingInfo *record = sm_arena_new(&m->scratch, Sm__AccessChainClampingInfo, 1);
    *record = (Sm__AccessChainClampingInfo){
        PROTOBUF_C_MESSAGE_INIT(&sm__access_chain_clamping_info__descriptor),
        counterpart(b, chain->id), clamps.count, clamps.items};
    sm_list_push(&m->scratch, &b->chains, record);
}

static bool can_pass_arguments(const body *b, const sm_inst *call)
{
    for (uint32_t i = 1; i < call->arg_count; i++) {
        const sm_inst *argument = sm_def(b->from, sm_arg(b->from, call, i));
        if (!sm_pointee_type(b->from, argument->type) || !can_copy(b, argument->type))
            continue;
        if (is_left_out(b, argument->id) ||
            (argument->op != SpvOpVariable && argument->op != SpvOpFunctionParameter))
            return false;
        for (uint32_t other = 0; other < i && sm_is_livesafe_donation(b->donation); other++)
            if (sm_arg(b->from, call, other) == argument->id || argument->parent == SM_GLOBALS)
                return false;
    }
    return true;
}

static void emit_call(body *b, const sm_inst *call)
{
    const sm_inst *callee = sm_def(b->from, sm_arg(b->from, call, 0));
    sm_id id =
        can_pass_arguments(b, call) ? sm_donate_function(b->donation, callee, b->depth + 1) : 0;
    if (!id) {
        emit_filler(b, call);
        return;
    }
    add_id(b, id);
    for (uint32_t i = 1; i < call->arg_count; i++)
        if (can_copy(b, sm_type_of(b->from, sm_arg(b->from, call, i))))
            copy_operands(b, call, i, i + 1);
    emit(b, SpvOpFunctionCall, call);
}

static void add_loop_limiter(body *b, const sm_inst *loop)
{
    sm_arena *arena = &b->proposer->module->scratch;
    sm_id_list values = {0};
    sm_for_phis(phi, b->from, sm_merge_block(b->from, loop))
        if (can_copy(b, phi->id))
            sm_list_push(arena, &values, zero_of(b, phi->type, SM_IRRELEVANT_CONSTANT));
    const sm_id *ids = sm_fresh_list(b->proposer, 4);
    Sm__LoopLimiterInfo *record = sm_arena_new(arena, Sm__LoopLimiterInfo, 1);
    *record = (Sm__LoopLimiterInfo){PROTOBUF_C_MESSAGE_INIT(&sm__loop_limiter_info__descriptor),
                                    counterpart(b, sm_at(b->from, loop->parent)->id),
                                    ids[0],
                                    ids[1],
                                    ids[2],
                                    ids[3],
                                    values.count,
                                    values.items};
    sm_list_push(arena, &b->loops, record);
}

static void emit_early_end(body *b, const sm_inst *terminator, bool fits)
{
    sm_id type = sm_function_of(b->from, terminator)->type;
    if (!b->proposer->for_wgsl) {
        b->ends_early = true;
        emit(b, fits && terminator->op != SpvOpUnreachable ? SpvOpKill : SpvOpUnreachable,
             terminator);
    } else if (sm_op_of(b->from, type) == SpvOpTypeVoid) {
        emit(b, SpvOpReturn, terminator);
    } else {
        add_id(b, zero_of(b, type, SM_IRRELEVANT_CONSTANT));
        emit(b, SpvOpReturnValue, terminator);
    }
}

static void emit_instruction(body *b, const sm_inst *inst)
{
    const sm_module *from = b->from;
    bool livesafe = sm_is_livesafe_donation(b->donation);
    bool fits = !(b->donation->donor->parts[inst->self].needs & b->donation->lacks);
    for (uint32_t i = 0; fits && i < inst->arg_count && inst->op != SpvOpFunctionCall; i++)
        fits = sm_arg_role(from, inst, i) != SM_ROLE_ID || !is_left_out(b, sm_arg(from, inst, i));
    if (sm_is_terminator(inst->op) && !sm_is_branch(inst->op) && !sm_is_return(inst->op)) {
        emit_early_end(b, inst, fits);
        return;
    }
    if (!fits) {
        emit_filler(b, inst);
        return;
    }

    switch (inst->op) {
    case SpvOpFunctionCall:
        emit_call(b, inst);
        return;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        emit_access_chain(b, inst);
        return;
    case SpvOpVariable:
        add_word(b, SM_OPERAND_STORAGE_CLASS, SpvStorageClassFunction);
        copy_operands(b, inst, 1, inst->arg_count);
        if (livesafe && inst->arg_count == 1)
            add_id(b, zero_of(b, sm_pointee_type(from, inst->type), SM_RELEVANT_CONSTANT));
        break;
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpCopyMemory:
        copy_operands(b, inst, 0, inst->op == SpvOpLoad ? 1 : 2);
        break;
    case SpvOpExtInst:
        add_id(b, b->donation->glsl);
        add_word(b, SM_OPERAND_EXT_INST, sm_arg(from, inst, 1));
        copy_operands(b, inst, 2, inst->arg_count);
        break;
    case SpvOpSelectionMerge:
        copy_operands(b, inst, 0, 1);
        add_word(b, SM_OPERAND_SELECTION_CONTROL, sm_arg(from, inst, 1));
        break;
    case SpvOpLoopMerge:
        if (livesafe)
            add_loop_limiter(b, inst);
        copy_operands(b, inst, 0, 2);
        add_word(b, SM_OPERAND_LOOP_CONTROL,
                 sm_arg(from, inst, 2) & (SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask));
        break;
    default:
        copy_operands(b, inst, 0, inst->arg_count);
    }
    emit(b, inst->op == SpvOpCopyLogical ? SpvOpCopyObject : inst->op, inst);
}

/* Parameters of a type that cannot be copied are left out. */
static void emit_signature(body *b, const sm_inst *function)
{
    sm_proposer *p = b->proposer;
    sm_id_list types = {0};
    sm_list_push(&p->module->scratch, &types, type_for(b, function->type));
    sm_for_children(part, b->from, function)
        if (part->op == SpvOpFunctionParameter && can_copy(b, part->id))
            sm_list_push(&p->module->scratch, &types, type_for(b, part->type));
    sm_id type = sm_supply_function_type(p, (sm_operands){types.items, types.count});
    add_word(b, SM_OPERAND_FUNCTION_CONTROL,
             sm_arg(b->from, function, 0) &
                 (SpvFunctionControlInlineMask | SpvFunctionControlDontInlineMask));
    add_id(b, type);
    emit(b, SpvOpFunction, function);
}

static bool add_function(body *b, const sm_inst *function)
{
    sm_proposer *p = b->proposer;
    sm_add_function_entry t = {.n_instruction = b->instructions.count,
                               .instruction = b->instructions.items,
                               .is_livesafe = sm_is_livesafe_donation(b->donation),
                               .n_loop_limiter_info = b->loops.count,
                               .loop_limiter_info = b->loops.items,
                               .n_access_chain_clamping_info = b->chains.count,
                               .access_chain_clamping_info = b->chains.items};
    if (b->loops.count) {
        needed(b, sm_supply_bool_type(p));
        needed(b, sm_supply_pointer_type(p, SpvStorageClassFunction,
                                         sm_type_of(p->module, unsigned_constant(b, 0))));
        unsigned_constant(b, 1);
        /* The limits of callers and callees multiply. */
        t.loop_limit_constant_id =
            unsigned_constant(b, sm_between(p, 0, (uint32_t)MOST_ITERATIONS >> b->depth));
    }
    if (t.is_livesafe) {
        t.loop_limiter_variable_id = sm_fresh(p);
        if (b->ends_early && sm_op_of(b->from, function->type) != SpvOpTypeVoid)
            t.kill_unreachable_return_value_id = zero_of(b, function->type, SM_IRRELEVANT_CONSTANT);
    }
    p->state->is_donating = true;
    bool added = !b->lacks_an_id && sm_try(p, SM_KIND_add_function, &t.base);
    p->state->is_donating = false;
    return added;
}

sm_id sm_donate_function(sm_donation *d, const sm_inst *function, uint32_t depth)
{
    sm_id known = sm_map_get(&d->ids, function->id);
    if (known)
        return known == LEFT_OUT ? 0 : known;
    body b = {.donation = d, .proposer = d->proposer, .from = d->donor->module, .depth = depth};
    uint32_t size = d->donor->parts[function->self].size;
    if (!can_copy(&b, function->id) || size > d->instructions_left || depth > MOST_CALL_DEPTH)
        return 0;
    d->instructions_left -= size;

    emit_signature(&b, function);
    sm_id id = counterpart(&b, function->id);
    /* Until it has been added, and so also for a call that would recurse. */
    sm_map_put(&d->ids, function->id, LEFT_OUT);
    sm_for_children(part, b.from, function) {
        if (part->op != SpvOpFunctionParameter || can_copy(&b, part->id))
            emit(&b, part->op, part);
        sm_for_children(inst, b.from, part)
            if (!b.lacks_an_id)
                emit_instruction(&b, inst);
    }
    if (!add_function(&b, function))
        return 0;
    sm_map_put(&d->ids, function->id, id);
    return id;
}
