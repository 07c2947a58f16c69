#include "ir/operands.h"
#include "morph/define.h"
#include "morph/donation/donation.h"
#include "morph/function/livesafe.h"
#include "morph/function/trial.h"
#include "morph/instructions.h"

typedef Sm__AddFunction entry;

static void list_if_given(sm_arena *arena, sm_id_list *ids, sm_operands given)
{
    for (uint32_t i = 0; i < given.count; i++)
        if (given.words[i])
            sm_list_push(arena, ids, given.words[i]);
}

static void list_fresh_ids(sm_arena *arena, const ProtobufCMessage *message, sm_id_list *ids)
{
    const entry *t = (const entry *)message;
    for (size_t i = 0; i < t->n_instruction; i++)
        list_if_given(arena, ids, SM_OPERANDS(t->instruction[i]->result_id));
    if (!t->is_livesafe)
        return;
    list_if_given(arena, ids, SM_OPERANDS(t->loop_limiter_variable_id));
    for (size_t i = 0; i < t->n_loop_limiter_info; i++) {
        const Sm__LoopLimiterInfo *loop = t->loop_limiter_info[i];
        list_if_given(
            arena, ids,
            SM_OPERANDS(loop->load_id, loop->increment_id, loop->compare_id, loop->logical_op_id));
    }
    for (size_t i = 0; i < t->n_access_chain_clamping_info; i++) {
        const Sm__AccessChainClampingInfo *chain = t->access_chain_clamping_info[i];
        for (size_t j = 0; j < chain->n_compare_and_select_ids; j++)
            list_if_given(arena, ids,
                          SM_OPERANDS(chain->compare_and_select_ids[j]->first,
                                      chain->compare_and_select_ids[j]->second));
    }
}

static bool may_follow(uint32_t previous, uint32_t op)
{
    if (previous == SpvOpFunction || previous == SpvOpFunctionParameter)
        return op == SpvOpFunctionParameter || op == SpvOpLabel;
    if (sm_is_terminator(previous))
        return op == SpvOpLabel || op == SpvOpFunctionEnd;
    return previous != SpvOpFunctionEnd && op != SpvOpLabel && op != SpvOpLine &&
           op != SpvOpNoLine && (op < SpvOpFunction || op > SpvOpFunctionEnd);
}

static bool is_one_function(const entry *t)
{
    for (size_t i = 1; i < t->n_instruction; i++)
        if (!may_follow(t->instruction[i - 1]->opcode, t->instruction[i]->opcode))
            return false;
    return t->n_instruction && t->instruction[0]->opcode == SpvOpFunction &&
           t->instruction[t->n_instruction - 1]->opcode == SpvOpFunctionEnd;
}

/* NULL if `is_trial` and an instruction is malformed. */
static sm_inst *insert_function(sm_module *m, const entry *t, bool is_trial)
{
    sm_inst *function = NULL, *block = NULL;
    for (size_t i = 0; i < t->n_instruction; i++) {
        const Sm__Instruction *given = t->instruction[i];
        sm_operands operands =
            sm_join_operands(m, SM_NO_OPERANDS, given->input_operand, given->n_input_operand);
        if (is_trial &&
            !sm_is_well_formed(m, given->opcode, given->result_type_id, given->result_id, operands))
            return NULL;
        sm_place place =
            function ? sm_end_of(block ? block : function) : sm_end_of_section(SM_FUNCTIONS);
        sm_inst *inst =
            sm_insert(m, place, given->opcode, given->result_type_id, given->result_id, operands);
        function = function ? function : inst;
        if (inst->op == SpvOpLabel || sm_is_terminator(inst->op))
            block = inst->op == SpvOpLabel ? inst : NULL;
    }
    return function;
}

static sm_verdict try_out(sm_state *trial, const entry *t, const sm_module *before)
{
    const sm_inst *function = insert_function(&trial->module, t, true);
    SM_NEED(function, "an instruction does not fit the grammar");
    sm_answer validity = sm_judge_function(trial, function);
    SM_NEED(validity != SM_INAPPLICABLE, "the module would be invalid");
    if (t->is_livesafe) {
        uint32_t words = trial->module.words.count;
        SM_INAPPLICABLE_FOR(sm_make_livesafe(trial, function, t));
        /* Whatever it changes, it adds or rewrites an instruction, and either takes words. */
        if (trial->module.words.count != words)
            validity = sm_judge_function(trial, function);
        SM_NEED(validity != SM_INAPPLICABLE,
                "the module would be invalid once the function is livesafe");
        SM_UNSOUND_FOR(sm_why_not_harmless(trial, function, t, before));
    }
    SM_UNSOUND_IF(validity == SM_UNSOUND, "the module would be invalid for Vulkan");
    return SM_ALL_FINE;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_id_list fresh = {0};
    list_fresh_ids(&s->module.scratch, &t->base, &fresh);
    sm_verdict of_ids = sm_check_fresh_ids(s, fresh);
    SM_NEED(of_ids.answer != SM_INAPPLICABLE, of_ids.reason);
    SM_NEED(is_one_function(t), "the instructions are not one function with a body");
    if (s->is_donating)
        return of_ids;
    SM_NEED(s->validator.judge, "there is no validator to ask");

    /* The trial only reads the facts, so it shares them. */
    sm_state trial = {.facts = s->facts, .validator = s->validator};
    sm_module_copy(&trial.module, &s->module);
    sm_verdict verdict = try_out(&trial, t, &s->module);
    sm_module_free(&trial.module);
    return verdict.answer == SM_FINE ? of_ids : verdict;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *function = insert_function(m, t, false);
    /* A livesafe function may branch on what it reads, so no other entry may write there. */
    sm_trust of_memory = sm_trust_if(!t->is_livesafe);
    sm_for_children(part, m, function) {
        if (part->op != SpvOpLabel)
            sm_add_claim(&s->facts, m, SM_POINTEE_IRRELEVANT, part->id, of_memory);
        else if (!t->is_livesafe)
            sm_add_claim(&s->facts, m, SM_DEAD, part->id, SM_TRUSTED);
    }
    sm_for_children(inst, m, sm_entry_block(m, function))
        if (inst->op == SpvOpVariable)
            sm_add_claim(&s->facts, m, SM_POINTEE_IRRELEVANT, inst->id, of_memory);
    if (t->is_livesafe) {
        sm_make_livesafe(s, function, t);
        sm_record_livesafe(s, function);
    }
}

static void propose(sm_proposer *p)
{
    sm_donate(p);
}

SM_DEFINE_KIND(add_function,
               .summary = "Adds a function from a donor, as dead code or made livesafe",
               .list_inner_fresh_ids = list_fresh_ids,
               .next = {SM_KIND_function_call, SM_KIND_replace_irrelevant_id,
                        SM_KIND_merge_function_returns});
