#include "analysis/flow.h"
#include "morph/control/dead_exit.h"
#include "morph/define.h"

typedef Sm__AddDeadBreak entry;

static sm_dead_exit exit_of(const sm_module *m, const entry *t)
{
    return (sm_dead_exit){sm_def_as(m, t->from_block, SpvOpLabel),
                          sm_def_as(m, t->to_block, SpvOpLabel), t->break_condition_value,
                          SM_LIST_OF(t, phi_id)};
}

static bool may_leave(sm_module *m, const sm_inst *from, const sm_inst *construct,
                      const sm_inst *to)
{
    if (!construct || sm_merge_block(m, construct) != to)
        return false;
    /* Only its last block may leave a continue construct. */
    return construct->op != SpvOpLoopMerge || !sm_in_continue_part(m, construct, from) ||
           sm_back_edge_block(m, construct) == from;
}

static bool leaves_continue_construct_early(sm_module *m, sm_dead_exit exit)
{
    const sm_inst *loop = sm_enclosing_loop(m, exit.from);
    return loop && sm_merge_block(m, loop) == exit.to &&
           sm_sole_successor(m, exit.from)->self != loop->parent &&
           sm_in_continue_construct(m, loop, exit.from);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_dead_exit exit = exit_of(m, t);
    SM_NEED(exit.from && exit.to && sm_sole_successor(m, exit.from),
            "a block is missing, or the source does not end with OpBranch");
    const sm_inst *own_loop = sm_loop_merge_of(m, exit.from);
    SM_NEED(own_loop ? sm_merge_block(m, own_loop) == exit.to
                     : may_leave(m, exit.from, sm_enclosing_construct(m, exit.from), exit.to) ||
                           may_leave(m, exit.from, sm_enclosing_loop(m, exit.from), exit.to),
            "the source cannot break to that block");
    SM_PASS_ON(sm_check_dead_exit(s, exit));

    SM_UNSOUND_IF(!own_loop && leaves_continue_construct_early(m, exit),
                  "only the back-edge block may leave a continue construct, even if unreachable");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_apply_dead_exit(s, exit_of(&s->module, t));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_inst *from = sm_pick_exit_source(p);
    if (!from)
        return;
    const sm_inst *construct = sm_loop_merge_of(m, from);
    if (!construct && sm_chance(p, 50))
        construct = sm_enclosing_loop(m, from);
    if (!construct && !(construct = sm_enclosing_construct(m, from)))
        return;
    sm_dead_exit exit = sm_propose_dead_exit(p, from, sm_merge_block(m, construct));
    SM_TRY(p, add_dead_break, .from_block = from->id, .to_block = exit.to->id,
           .break_condition_value = exit.guard_value, .n_phi_id = exit.phi_values.count,
           .phi_id = (uint32_t *)exit.phi_values.words);
}

SM_DEFINE_KIND(add_dead_break, .summary = "Adds a break that is never taken",
               .next = {SM_KIND_replace_boolean_constant_with_constant_binary});
