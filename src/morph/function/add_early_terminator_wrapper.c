#include "analysis/calls.h"
#include "morph/define.h"
#include "morph/function/wrappers.h"
#include "morph/modern/needs.h"

typedef Sm__AddEarlyTerminatorWrapper entry;

/* Whether the stage allows the terminator is a question for whoever adds a call. */
static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_module *m = &s->module;
    SM_NEED(sm_is_early_terminator(t->opcode), "the opcode is not an early terminator");
    SM_NEED(sm_procedure_type(m), "there is no type for a void function without parameters");

    SM_UNSOUND_IF(t->opcode == SpvOpTerminateInvocation &&
                      !sm_has_extension_for(m, SM_FEATURE_TERMINATE),
                  "OpTerminateInvocation needs SPIR-V 1.6 or its extension");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *function = sm_insert(
        m, sm_end_of_section(SM_FUNCTIONS), SpvOpFunction, sm_void_type(m), t->function_fresh_id,
        SM_OPERANDS(SpvFunctionControlMaskNone, sm_procedure_type(m)));
    const sm_inst *block =
        sm_insert(m, sm_end_of(function), SpvOpLabel, 0, t->label_fresh_id, SM_NO_OPERANDS);
    sm_insert(m, sm_end_of(block), t->opcode, 0, 0, SM_NO_OPERANDS);
    sm_insert(m, sm_end_of(function), SpvOpFunctionEnd, 0, 0, SM_NO_OPERANDS);
}

static void propose(sm_proposer *p)
{
    static const uint32_t terminators[] = {SpvOpKill, SpvOpTerminateInvocation, SpvOpUnreachable};
    /* Only a fragment shader could ever call the other two. */
    uint32_t op = sm_module_is_only(p->module, SM_STAGE_FRAGMENT) ? sm_one_of(p, terminators)
                                                                  : SpvOpUnreachable;
    if (sm_chance(p, 5) || !sm_find_wrapper(p->module, op))
        sm_propose_wrapper(p, op);
}

SM_DEFINE_KIND(add_early_terminator_wrapper,
               .summary = "Adds a function that only kills, terminates or is unreachable",
               .fresh = {SM_FRESH(function_fresh_id), SM_FRESH(label_fresh_id)},
               .next = {SM_KIND_wrap_early_terminator_in_function, SM_KIND_function_call});
