#include "analysis/flow.h"
#include "morph/loops/span.h"

typedef Sm__ExtendContinueConstruct entry;

enum {
    IDS = 1,
    MOST_STEPS_BACK = 4,
};

/* The one block that goes to the continue target, if it does nothing else. */
static sm_inst *end_of_body(const sm_module *m, const sm_inst *loop)
{
    const sm_inst *target = sm_continue_target(m, loop);
    sm_inst *source = sm_sole_predecessor(m, target);
    return source && sm_sole_successor(m, source) && !sm_is_merge_block(m, target) ? source : NULL;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *first = sm_resolve(m, t->first);
    SM_NEED_IDS(t, IDS);
    SM_INAPPLICABLE_FOR(sm_why_not_split(m, first));
    const sm_inst *loop = sm_enclosing_construct(m, sm_at(m, first->parent));
    SM_NEED(loop && loop->op == SpvOpLoopMerge, "the code is not directly in a loop");
    const sm_inst *last = end_of_body(m, loop);
    SM_NEED(last, "the continue target is not reached by one plain branch alone");
    sm_part span;
    SM_INAPPLICABLE_FOR(sm_find_span(m, first, sm_terminator(m, last), &span));
    SM_NEED(!sm_part_has_dead_end(&span), "a continue construct cannot leave the function");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *first = sm_resolve(m, t->first);
    sm_inst *loop = sm_enclosing_construct(m, sm_at(m, first->parent));
    sm_builder b = sm_start_building(s, t->fresh_ids, NULL);
    sm_set_arg(m, loop, 1, sm_split_before(s, &b, first)->id);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *loop = SM_PICK_OP(p, SpvOpLoopMerge);
    const sm_inst *block = loop ? end_of_body(m, loop) : NULL;
    if (!block || !sm_is_reachable(m, block))
        return;
    /* The dominators that lie directly in the loop are those on the body's straight path. */
    const sm_inst *above = block;
    for (uint32_t steps = sm_below(p, MOST_STEPS_BACK + 1); steps; steps--) {
        above = sm_immediate_dominator(m, above);
        if (!above || above->self == loop->parent)
            break;
        if (sm_enclosing_construct(m, above) != loop || sm_loop_merge_of(m, above))
            continue;
        if (!sm_merge_of(m, above) && !sm_sole_successor(m, above))
            break;
        block = above;
    }
    const sm_inst *first = sm_body_start(m, block), *tail = sm_block_tail(m, block);
    for (uint32_t skipped = sm_chance(p, 50) ? sm_below(p, 8) : 0; skipped && first != tail;
         skipped--)
        first = sm_next(m, first);
    SM_TRY(p, extend_continue_construct, .first = sm_describe(m, first),
           .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(extend_continue_construct,
               .summary = "Moves the end of a loop's body into its continue construct",
               SM_FRESH_RANGE, .next = {SM_KIND_merge_blocks, SM_KIND_inline_function},
               .suits_wgsl = true);
