#include "analysis/flow.h"
#include "morph/control/dead_exit.h"
#include "morph/define.h"

typedef Sm__AddDeadContinue entry;

static const sm_inst *loop_of(sm_module *m, const sm_inst *block)
{
    const sm_inst *own = sm_loop_merge_of(m, block);
    return own ? own : sm_enclosing_loop(m, block);
}

static sm_dead_exit exit_of(sm_module *m, const entry *t)
{
    sm_inst *from = sm_def(m, t->from_block);
    return (sm_dead_exit){from, sm_continue_target(m, loop_of(m, from)),
                          t->continue_condition_value, SM_LIST_OF(t, phi_id)};
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *from = sm_def_as(m, t->from_block, SpvOpLabel);
    SM_NEED(from && sm_sole_successor(m, from),
            "the block is missing, or does not end with OpBranch");
    const sm_inst *loop = loop_of(m, from);
    SM_NEED(loop && !sm_in_continue_part(m, loop, from), "the block is not in the body of a loop");
    SM_NEED(!sm_is_merge_block(m, sm_continue_target(m, loop)),
            "the continue target is also a merge block");
    SM_PASS_ON(sm_check_dead_exit(s, exit_of(m, t)));

    SM_UNSOUND_IF(sm_in_continue_construct(m, loop, from),
                  "the block is an unreachable part of the continue construct");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_apply_dead_exit(s, exit_of(&s->module, t));
}

static void propose(sm_proposer *p)
{
    sm_inst *from = sm_pick_exit_source(p);
    const sm_inst *loop = from ? loop_of(p->module, from) : NULL;
    if (!loop)
        return;
    sm_dead_exit exit = sm_propose_dead_exit(p, from, sm_continue_target(p->module, loop));
    SM_TRY(p, add_dead_continue, .from_block = from->id,
           .continue_condition_value = exit.guard_value, .n_phi_id = exit.phi_values.count,
           .phi_id = (uint32_t *)exit.phi_values.words);
}

SM_DEFINE_KIND(add_dead_continue, .summary = "Adds a continue that is never taken",
               .next = {SM_KIND_replace_boolean_constant_with_constant_binary});
