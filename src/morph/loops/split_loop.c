#include "analysis/convergence.h"
#include "facts/marks.h"
#include "morph/loops/loop_copy.h"

typedef Sm__SplitLoop entry;

enum {
    CHOICES = 4,
    MOST_ITERATIONS = 1 << 16,
    IDS_OF_LIMIT = 3 + SM_IDS_OF_VARYING + SM_IDS_OF_CHOICE,
    IDS_OF_BACK_EDGE = SM_IDS_OF_COUNTER + 2 * SM_IDS_OF_TRUTH + 6,
};

static uint32_t ids_needed(sm_module *m, const sm_loop *loop)
{
    /* Each phi between the loops takes an id for itself and one for a null. */
    uint32_t phis =
        sm_phis_of(m, loop->header).count + sm_phis_of(m, loop->merge).count + loop->outputs.count;
    return sm_ids_of_closing(m, loop) + sm_ids_of_copying(loop) + 2 * phis + IDS_OF_LIMIT +
           IDS_OF_BACK_EDGE;
}

static sm_inst *entrance_of(const sm_module *m, const sm_loop *loop)
{
    return sm_block_tail(m, loop->preheader);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_loop loop;
    SM_INAPPLICABLE_FOR(sm_find_loop(m, t->header_block, &loop));
    SM_NEED(t->iterations && t->iterations <= MOST_ITERATIONS, "the iterations are out of range");
    sm_for_successors(edge, m, loop.latch)
        SM_NEED(edge.block == loop.header || edge.block == loop.merge,
                "the back-edge block also branches within the loop");
    SM_INAPPLICABLE_FOR(sm_why_not_steer(s, &loop.part, t->varying, entrance_of(m, &loop)));
    /* Invocations that resume at different iterations run those together. */
    SM_NEED(!t->varying || !sm_may_compute_uniform_index(m),
            "an index may have to be the same in all invocations");
    SM_NEED_IDS(t, ids_needed(m, &loop));
    return SM_ALL_FINE;
}

static sm_id emit_limit(sm_builder *b, const entry *t)
{
    sm_id limit = sm_declare_word(b, t->iterations);
    if (!t->varying)
        return limit;
    sm_id more = sm_emit_choice(b, t->varying, sm_emit_varying(b, t->varying), CHOICES);
    return sm_emit(b, SpvOpIAdd, sm_type_of(b->m, limit), SM_OPERANDS(limit, more));
}

/* Whether the back edge would be taken. The condition may be irrelevant, so it is used only once.
 */
static sm_id emit_goes_round(sm_builder *b, const sm_inst *branch, sm_id header)
{
    sm_module *m = b->m;
    if (branch->op == SpvOpBranch)
        return sm_declare_truth(b, true);
    sm_id condition = sm_arg(m, branch, 0);
    sm_id result = sm_emit(b, sm_arg(m, branch, 1) == header ? SpvOpCopyObject : SpvOpLogicalNot,
                           sm_type_of(m, condition), SM_OPERANDS(condition));
    if (sm_is_marked(m, branch, 0))
        sm_mark_use(m, sm_def(m, result), 0);
    return result;
}

/* A phi that has `value` if the loop was left from its latch, and `otherwise` after a break. */
static sm_id hand_over(sm_builder *b, const sm_inst *between, const sm_inst *latch, sm_id value,
                       sm_id otherwise)
{
    sm_module *m = b->m;
    sm_inst *phi = sm_add_phi(m, between, sm_type_of(m, value), sm_take_id(b), SM_NO_OPERANDS);
    sm_inst_list sources = sm_distinct_predecessors(m, between);
    for (uint32_t i = 0; i < sources.count; i++)
        sm_append_args(
            m, phi,
            SM_OPERANDS(sources.items[i] == latch ? value : otherwise, sources.items[i]->id));
    return phi->id;
}

/* The merge block of the copy, with its phis but as yet no terminator. */
static sm_inst *add_block_between(sm_flow_builder *f, const sm_loop *loop, const sm_inst *inner,
                                  const sm_map *renames)
{
    sm_module *m = f->b.m;
    sm_inst *between = sm_begin_new_block(f, sm_before(loop->header));
    sm_divert_copy_exits(m, loop, inner, between->id);
    sm_inst_list outer = sm_phis_of(m, loop->merge), phis = sm_phis_of(m, inner);
    for (uint32_t i = 0; i < phis.count; i++) {
        sm_inst *copy = sm_insert_copy(m, sm_end_of(between), phis.items[i], sm_take_id(&f->b));
        sm_rename_operands(m, copy, renames);
        sm_append_args(m, outer.items[i], SM_OPERANDS(copy->id, between->id));
        if (sm_sole_successor(m, loop->latch))
            sm_append_args(m, copy,
                           SM_OPERANDS(sm_declare_null(&f->b, copy->type),
                                       sm_renamed(renames, loop->latch->id)));
    }
    return between;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_loop loop;
    sm_find_loop(m, t->header_block, &loop);
    sm_flow_builder f = sm_start_flow(s, t->fresh_ids, loop.header);
    sm_builder *b = &f.b;
    sm_close_loop(&f, &loop);
    const sm_inst *inner = sm_add_inner_merge(&f, &loop);
    sm_map renames = sm_copy_loop(&f, &loop);
    const sm_inst *between = add_block_between(&f, &loop, inner, &renames);
    const sm_inst *header = sm_copy_of(m, &renames, loop.header);
    const sm_inst *latch = sm_copy_of(m, &renames, loop.latch);

    b->place = sm_before(entrance_of(m, &loop));
    sm_id limit = emit_limit(b, t);
    b->place = sm_before(sm_block_tail(m, latch));
    sm_counter done =
        sm_emit_counter(b, sm_type_of(m, limit), header, loop.preheader->id, latch->id);
    sm_id stays = sm_emit_comparison(b, SpvOpULessThan, done.next, limit);
    sm_id goes_round = emit_goes_round(b, sm_terminator(m, latch), header->id);
    if (!sm_sole_successor(m, latch))
        stays = sm_emit(b, SpvOpLogicalAnd, sm_type_of(m, stays), SM_OPERANDS(goes_round, stays));
    sm_reopen_block(&f, latch);
    sm_emit_fork(&f, stays, header->id, between->id);

    sm_for_phis(phi, m, loop.header) {
        sm_id next = sm_renamed(&renames, sm_phi_value(m, phi, loop.latch));
        next = hand_over(b, between, latch, next, sm_declare_null(b, phi->type));
        sm_set_phi_pair(m, phi, loop.preheader, next, between->id);
    }
    sm_id resumes = hand_over(b, between, latch, goes_round, sm_declare_truth(b, false));
    b->place = sm_end_of(between);
    sm_emit_selection_merge(&f, loop.merge->id);
    sm_emit_fork(&f, resumes, loop.header->id, loop.merge->id);
}

static void propose(sm_proposer *p)
{
    sm_loop loop;
    if (!sm_pick_loop(p, &loop))
        return;
    Sm__Varying *varying = sm_draw_steering(p, &loop.part, entrance_of(p->module, &loop));
    if (varying && sm_may_compute_uniform_index(p->module))
        varying = NULL;
    uint32_t iterations = sm_between(p, 1, sm_chance(p, 80) ? 3 : 9);
    SM_TRY(p, split_loop, .header_block = loop.header->id, .iterations = iterations,
           .varying = varying, .fresh_ids = sm_fresh_range(p, ids_needed(p->module, &loop)));
}

SM_DEFINE_KIND(split_loop,
               .summary = "Runs a loop's first few iterations in a copy, and the rest in the loop",
               SM_FRESH_RANGE, .next = {SM_KIND_unroll_loop, SM_KIND_rotate_loop},
               .suits_wgsl = true);
