#include "morph/loops/span.h"

#include "analysis/flow.h"
#include "morph/pick_region.h"

enum {
    MOST_STEPS = 32,
    MOST_SKIPPED = 24,
    SAMPLES = 3,
};

static bool leads_to(sm_module *m, const sm_inst *from, const sm_inst *to)
{
    for (int steps = 0; from && from != to && steps < MOST_STEPS; steps++)
        from = sm_step_past(m, from);
    return from == to;
}

static const char *gather_across_blocks(sm_module *m, sm_inst *first, sm_inst *end, sm_part *span)
{
    const sm_inst *top = sm_at(m, first->parent), *bottom = sm_at(m, end->parent);
    if (!leads_to(m, top, bottom))
        return "the end does not follow the start in the same construct";
    const char *reason = sm_gather_insts(m, span, first, NULL);
    if (!reason)
        reason =
            sm_gather_blocks(m, span, sm_structural_successors(m, top), SM_OPERANDS(bottom->id));
    for (uint32_t i = 0; !reason && i <= span->blocks.count; i++)
        if (!sm_is_named_only_from(m, i ? span->blocks.items[i - 1] : bottom, span, NULL))
            reason = "the code has another way in or out";
    return reason ? reason : sm_gather_insts(m, span, sm_first(m, bottom), end);
}

const char *sm_find_span(sm_module *m, sm_inst *first, sm_inst *end, sm_part *span)
{
    *span = sm_empty_part(m);
    const char *reason = sm_why_not_split(m, first);
    if (reason || (reason = sm_why_not_split(m, end)))
        return reason;
    if (first->parent != end->parent)
        reason = gather_across_blocks(m, first, end, span);
    else if (first->order < end->order)
        reason = sm_gather_insts(m, span, first, end);
    else
        reason = "the end does not follow the start in the same construct";
    return reason ? reason : sm_why_not_restructure(m, span, sm_at(m, first->parent));
}

sm_span_blocks sm_cut_out_span(sm_flow_builder *f, sm_inst *first, sm_inst *end)
{
    sm_span_blocks blocks = {.before = sm_at(f->b.m, first->parent)};
    blocks.first = sm_split_before(f->s, &f->b, first);
    blocks.last = sm_at(f->b.m, end->parent);
    blocks.after = sm_split_before(f->s, &f->b, end);
    return blocks;
}

sm_inst *sm_pick_span_start(sm_proposer *p)
{
    for (int tries = 1; tries <= SAMPLES; tries++) {
        sm_inst *point = sm_pick_point(p);
        if (point && (tries == SAMPLES || sm_is_original(p->module, point)) &&
            !sm_why_not_split(p->module, point))
            return point;
    }
    return NULL;
}

/* Few values live past a store, and seldom a pointer. */
static sm_inst *pick_from(sm_proposer *p, sm_inst *inst)
{
    sm_module *m = p->module;
    const sm_inst *tail = sm_block_tail(m, sm_at(m, inst->parent));
    uint32_t least = sm_below(p, MOST_SKIPPED / 2), most = sm_chance(p, 70) ? MOST_SKIPPED : least;
    for (uint32_t i = 0; inst != tail && i < most; i++) {
        if (i >= least && inst->prev && sm_prev(m, inst)->op == SpvOpStore)
            break;
        inst = sm_next(m, inst);
    }
    return inst;
}

sm_inst *sm_pick_span_end(sm_proposer *p, sm_inst *first, uint32_t most_steps)
{
    sm_module *m = p->module;
    const sm_inst *top = sm_at(m, first->parent), *block = top, *next;
    bool is_tail = first == sm_block_tail(m, top);
    uint32_t steps = most_steps ? sm_between(p, is_tail, most_steps) : 0;
    for (; (steps || sm_loop_merge_of(m, block)) && (next = sm_step_past(m, block)); block = next)
        steps -= steps > 0;
    if (block == top)
        return is_tail ? NULL : pick_from(p, sm_next(m, first));
    return pick_from(p, sm_body_start(m, block));
}
