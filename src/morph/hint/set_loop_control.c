#include "analysis/neutral_edit.h"
#include "morph/define.h"

typedef Sm__SetLoopControl entry;

enum {
    MASK_OPERAND = 2,
    UNROLL = SpvLoopControlUnrollMask,
    DONT_UNROLL = SpvLoopControlDontUnrollMask,
    PEEL = SpvLoopControlPeelCountMask,
    PARTIAL = SpvLoopControlPartialCountMask,
    /* These state facts about the loop, so they may be dropped but never added. */
    PROMISES_WITH_LITERAL = SpvLoopControlDependencyLengthMask | SpvLoopControlMinIterationsMask |
                            SpvLoopControlMaxIterationsMask | SpvLoopControlIterationMultipleMask,
    PROMISES = SpvLoopControlDependencyInfiniteMask | PROMISES_WITH_LITERAL,
};

static sm_inst *merge_of(const sm_module *m, const entry *t)
{
    const sm_inst *block = sm_block_named_by(m, t->block_id);
    return block ? sm_loop_merge_of(m, block) : NULL;
}

static bool may_have_counts(const sm_module *m, uint32_t mask)
{
    return sm_minor_version(m) >= 4 && !(mask & DONT_UNROLL);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *merge = merge_of(m, t);
    uint32_t mask = t->loop_control;
    SM_NEED(merge, "the block does not head a loop");
    SM_NEED(mask < 2 * PARTIAL, "the mask has an unknown bit");
    SM_NEED(!(mask & PROMISES & ~sm_arg(m, merge, MASK_OPERAND)), "the mask adds a promise");
    SM_NEED(!(mask & (PEEL | PARTIAL)) || may_have_counts(m, mask),
            "counts need SPIR-V 1.4, and do not go with DontUnroll");
    SM_NEED((mask & PEEL || !t->peel_count) && (mask & PARTIAL || !t->partial_count),
            "a count lacks its bit");

    SM_UNSOUND_IF(mask & UNROLL && mask & DONT_UNROLL, "Unroll and DontUnroll exclude each other");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *merge = merge_of(m, t);
    uint32_t control[7] = {t->loop_control}, count = 1, literal = MASK_OPERAND + 1;
    for (uint32_t old = sm_arg(m, merge, MASK_OPERAND) & PROMISES_WITH_LITERAL; old;
         old &= old - 1, literal++)
        if (t->loop_control & old & -old)
            control[count++] = sm_arg(m, merge, literal);
    if (t->loop_control & PEEL)
        control[count++] = t->peel_count;
    if (t->loop_control & PARTIAL)
        control[count++] = t->partial_count;
    sm_set_merge_control(m, merge, (sm_operands){control, count});
}

/* Mostly within the trip counts that shaders have. */
static uint32_t draw_count(sm_proposer *p, bool wanted)
{
    return wanted ? sm_below(p, sm_chance(p, 75) ? 9 : 100) : 0;
}

static void propose(sm_proposer *p)
{
    static const uint32_t requests[] = {SpvLoopControlMaskNone, UNROLL, DONT_UNROLL};
    sm_module *m = p->module;
    const sm_inst *merge = SM_PICK_OP(p, SpvOpLoopMerge);
    if (!merge)
        return;
    uint32_t old = sm_arg(m, merge, MASK_OPERAND), mask = sm_one_of(p, requests);
    uint32_t optional = (old & PROMISES) | (may_have_counts(m, mask) ? PEEL | PARTIAL : 0);
    mask |= optional & sm_below(p, 2 * PARTIAL);
    uint32_t peel_count = draw_count(p, mask & PEEL), partial_count = draw_count(p, mask & PARTIAL);
    if (mask != old)
        SM_TRY(p, set_loop_control, .block_id = sm_block_of(m, merge)->id, .loop_control = mask,
               .peel_count = peel_count, .partial_count = partial_count);
}

SM_DEFINE_KIND(set_loop_control, .summary = "Asks for a loop to be unrolled or peeled, or not");
