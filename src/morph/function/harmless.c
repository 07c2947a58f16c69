/* What livesafe.h asks of a function beyond the rewriting. */
#include "analysis/effects.h"
#include "analysis/flow.h"
#include "ir/constants.h"
#include "morph/function/livesafe.h"
#include "morph/hazards.h"

enum {
    MOST_ITERATIONS = 100
};

static bool is_irrelevant_and_initialised(const sm_state *s, const sm_inst *variable)
{
    return variable && variable->arg_count > 1 &&
           sm_claim_on(&s->facts, SM_POINTEE_IRRELEVANT, variable->id) == SM_TRUSTED;
}

bool sm_can_set_aside(const sm_state *s, sm_id variable)
{
    return is_irrelevant_and_initialised(s, sm_def_as(&s->module, variable, SpvOpVariable)) &&
           !sm_id_entry(&s->module, variable).first_use;
}

static const char *why_not_global(sm_state *s, const sm_inst *global, const sm_module *before)
{
    sm_module *m = &s->module;
    if (global->op != SpvOpVariable)
        return sm_is_plain_constant(m, global->id) ? NULL : "it uses a value that may be undefined";
    if (sm_claim_on(&s->facts, SM_SET_ASIDE, global->id) == SM_TRUSTED)
        return NULL;
    if (sm_arg(m, global, 0) != SpvStorageClassPrivate || !is_irrelevant_and_initialised(s, global))
        return "it uses memory that matters, is shared, or is not initialised";
    return sm_id_entry(before, global->id).first_use ? "it uses memory that other code uses too"
                                                     : NULL;
}

static const char *why_not_call(const sm_state *s, const sm_inst *call)
{
    const sm_module *m = &s->module;
    if (sm_claim_on(&s->facts, SM_LIVESAFE, sm_arg(m, call, 0)) != SM_TRUSTED)
        return "it relies on an untrusted fact";
    for (uint32_t i = 1; i < call->arg_count; i++) {
        sm_id argument = sm_arg(m, call, i);
        for (uint32_t other = 0; other < i && sm_is_pointer(m, argument); other++)
            if (sm_arg(m, call, other) == argument || sm_def(m, argument)->parent == SM_GLOBALS)
                return "a pointer argument may alias";
    }
    return NULL;
}

static bool has_ordinary_type(sm_module *m, const sm_inst *inst)
{
    uint32_t storage_class = sm_storage_class(m, inst->type);
    if (storage_class == SpvStorageClassFunction || storage_class == SpvStorageClassPrivate)
        return inst->op != SpvOpPhi && inst->op != SpvOpSelect &&
               sm_is_plain_type(m, sm_pointee_type(m, inst->type));
    return !inst->type || sm_op_of(m, inst->type) == SpvOpTypeVoid ||
           sm_is_plain_type(m, inst->type);
}

static bool has_back_edge_without_exit(sm_module *m, const sm_inst *loop)
{
    const sm_inst *back_edge = sm_back_edge_block(m, loop);
    if (!back_edge)
        return false;
    const sm_inst *branch = sm_terminator(m, back_edge);
    return sm_arg(m, branch, 1) != sm_arg(m, loop, 0) && sm_arg(m, branch, 2) != sm_arg(m, loop, 0);
}

static const char *why_not_instruction(sm_state *s, const sm_inst *inst, const sm_module *before)
{
    sm_module *m = &s->module;
    bool accesses_memory = inst->op >= SpvOpLoad && inst->op <= SpvOpCopyMemory;
    if (!has_ordinary_type(m, inst) ||
        (sm_effects_of(m, inst) && !accesses_memory && inst->op != SpvOpFunctionCall))
        return "it holds an instruction with effects beyond its own memory";
    if (sm_is_partial(m, inst) || (inst->op == SpvOpVariable && inst->arg_count < 2))
        return "it makes a value that may be undefined";
    if (!sm_is_access_chain(inst->op) && sm_may_trap(s, inst))
        return "it holds an operation that is not defined for all operands";
    if (inst->op == SpvOpLoopMerge && has_back_edge_without_exit(m, inst))
        return "the limit does not end a loop";
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const sm_inst *used = sm_arg_is_id(m, inst, i) ? sm_def(m, sm_arg(m, inst, i)) : NULL;
        const char *reason =
            used && used->parent == SM_GLOBALS ? why_not_global(s, used, before) : NULL;
        if (reason)
            return reason;
    }
    return inst->op == SpvOpFunctionCall ? why_not_call(s, inst) : NULL;
}

const char *sm_why_not_harmless(sm_state *s, const sm_inst *function, const Sm__AddFunction *how,
                                const sm_module *before)
{
    sm_module *m = &s->module;
    uint32_t limit;
    if (sm_int_constant_value(m, how->loop_limit_constant_id, &limit) && limit > MOST_ITERATIONS)
        return "its loops may run for too long";
    if (sm_claims_purity(m, function))
        return "it is declared to keep away from global memory";
    sm_for_children(part, m, function) {
        if (!has_ordinary_type(m, part))
            return "a parameter is a handle, or points to shared memory";
        sm_for_children(inst, m, part) {
            const char *reason = why_not_instruction(s, inst, before);
            if (reason)
                return reason;
        }
    }
    return NULL;
}

void sm_record_livesafe(sm_state *s, const sm_inst *function)
{
    sm_module *m = &s->module;
    sm_add_claim(&s->facts, m, SM_LIVESAFE, function->id, SM_TRUSTED);
    sm_for_blocks(block, m, function) {
        sm_for_children(inst, m, block) {
            for (uint32_t i = 0; i < inst->arg_count; i++) {
                const sm_inst *used = sm_arg_is_id(m, inst, i)
                                          ? sm_def_as(m, sm_arg(m, inst, i), SpvOpVariable)
                                          : NULL;
                if (used && used->parent == SM_GLOBALS)
                    sm_set_aside(&s->facts, used->id);
            }
        }
    }
}
