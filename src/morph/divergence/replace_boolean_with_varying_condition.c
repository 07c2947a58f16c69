#include "analysis/convergence.h"
#include "analysis/flow.h"
#include "analysis/values.h"
#include "facts/marks.h"
#include "morph/divergence/varying.h"

typedef Sm__ReplaceBooleanWithVaryingCondition entry;

enum {
    IDS = SM_IDS_OF_VARYING + SM_IDS_OF_CERTAINTY
};

/* The condition has one value everywhere, so control flow is as uniform as it was. But a compiler
 * cannot know that, and some refuse a barrier or a derivative that it seems to control. */
static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_NEED_IDS(t, IDS);
    SM_NEED(use.user, "there is no such use");
    uint32_t op = sm_op_of(m, t->use->id_of_interest);
    SM_NEED(op == SpvOpConstantTrue || op == SpvOpConstantFalse,
            "the id is neither true nor false");
    SM_INAPPLICABLE_FOR(sm_why_operand_is_fixed(m, use.user, use.index));
    const sm_inst *point = sm_point_for_use(m, use), *block = sm_at(m, point->parent);
    SM_NEED(sm_is_reachable(m, block), "the use cannot be reached");
    SM_INAPPLICABLE_FOR(sm_why_not_vary(s, t->varying, point));
    if (use.user->op == SpvOpBranchConditional)
        SM_NEED(!sm_branch_controls_convergent_code(m, block),
                "the branch controls code that invocations must come to together");
    else
        SM_NEED(!sm_is_marked(m, use.user, use.index), "the use is marked as a limit");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    bool value = sm_op_of(m, t->use->id_of_interest) == SpvOpConstantTrue;
    sm_set_arg(m, use.user, use.index,
               sm_emit_certainty(s, &b, t->varying, sm_emit_varying(&b, t->varying), value));
}

static void try_use(sm_proposer *p, sm_use use)
{
    sm_module *m = p->module;
    Sm__Varying *varying =
        use.user && sm_block_of(m, use.user) ? sm_draw_varying(p, sm_point_for_use(m, use)) : NULL;
    if (varying)
        SM_TRY(p, replace_boolean_with_varying_condition,
               .use = sm_describe_use(m, use.user, use.index), .varying = varying,
               .fresh_ids = sm_fresh_range(p, IDS));
}

/* A way out that some invocations seem to take is the most telling, so it often makes one. */
static void propose(sm_proposer *p)
{
    static const sm_behaviour *const makers[] = {&sm_add_dead_break_behaviour,
                                                 &sm_add_dead_continue_behaviour,
                                                 &sm_add_dead_block_behaviour};
    sm_module *m = p->module;
    uint32_t first_new_slot = m->slots.count;
    if (sm_chance(p, 50))
        sm_one_of(p, makers)->propose(p);
    for (int value = 0; value < 2; value++) {
        uint32_t newest = sm_id_entry(m, sm_guard_constant(p->facts, m, value)).first_use;
        if (newest >= first_new_slot) {
            try_use(p, sm_use_at(m, newest));
            return;
        }
    }
    try_use(p, sm_pick_use(p, sm_guard_constant(p->facts, m, sm_chance(p, 50))));
}

SM_DEFINE_KIND(replace_boolean_with_varying_condition,
               .summary = "Replaces true or false with a test of an invocation's id or data, "
                          "which always comes out so",
               SM_FRESH_RANGE, .staple = true, .suits_wgsl = true);
