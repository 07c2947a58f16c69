/* Runs a loop's body at most once. Breaks, continues and the back edge go to the nearest merge
 * block; the continue construct stays if the body simply runs into it. */
#include "reduce/define.h"
#include "reduce/mend.h"

typedef struct {
    const sm_inst *block;
    sm_id old, target;
} detour;

typedef SM_LIST(detour) detours;

static bool fits(sm_subject *s, sm_inst *loop, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    return loop->op == SpvOpLoopMerge && !sm_is_orphan(m, sm_block_of(m, loop)) &&
           !sm_is_merge_block(m, sm_continue_target(m, loop));
}

static bool lies_within(sm_module *m, const sm_inst *block, const sm_inst *loop)
{
    return block->self == loop->parent || sm_enclosing_loop(m, block) == loop;
}

static const sm_inst *innermost_construct(sm_module *m, const sm_inst *block)
{
    return sm_merge_of(m, block) ? sm_merge_of(m, block) : sm_enclosing_construct(m, block);
}

/* With `spares_one`, one edge from the loop's own level stays as it is. */
static void plan_detours(sm_module *m, const sm_inst *loop, const sm_inst *old, bool spares_one,
                         detours *plan)
{
    sm_inst_list sources = sm_distinct_predecessors(m, old);
    for (uint32_t i = 0; i < sources.count; i++) {
        const sm_inst *source = sources.items[i];
        if (!lies_within(m, source, loop))
            continue;
        const sm_inst *construct = innermost_construct(m, source);
        bool is_only_way = sources.count == 1 && source->self == loop->parent;
        if (spares_one && construct == loop && (is_only_way || sm_sole_successor(m, source)))
            spares_one = false;
        else
            sm_list_push(&m->scratch, plan, (detour){source, old->id, sm_arg(m, construct, 0)});
    }
}

static void simplify_branch(sm_module *m, const sm_inst *block)
{
    const sm_inst *branch = sm_terminator(m, block), *merge = sm_merge_of(m, block);
    sm_id target = sm_arg(m, branch, 1);
    if (branch->op == SpvOpBranchConditional && target == sm_arg(m, branch, 2) &&
        (!merge || sm_arg(m, merge, 0) == target))
        sm_end_with_branch(m, block, target);
}

static void apply(sm_subject *s, sm_inst *loop, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    const sm_inst *header = sm_block_of(m, loop), *latch = sm_continue_target(m, loop);
    sm_id after = sm_arg(m, loop, 0);
    sm_flow_change change = sm_begin_flow_change(m, header);
    detours plan = {0};
    plan_detours(m, loop, sm_def(m, after), false, &plan);
    plan_detours(m, loop, header, false, &plan);
    if (latch != header)
        plan_detours(m, loop, latch, true, &plan);

    sm_rewrite(m, loop, SpvOpSelectionMerge, SM_OPERANDS(after, SpvSelectionControlMaskNone));
    for (uint32_t i = 0; i < plan.count; i++)
        sm_redirect(m, plan.items[i].block, plan.items[i].old, plan.items[i].target);
    for (uint32_t i = 0; i < plan.count; i++)
        simplify_branch(m, plan.items[i].block);
    const sm_inst *body = sm_sole_successor(m, header);
    if (body && !sm_is_removed(loop)) {
        if (sm_has_no_breaks(m, loop)) {
            sm_end_with_branch(m, header, body->id);
        } else {
            sm_id type = sm_find_or_declare(m, (sm_declaration){SpvOpTypeBool, 0, {0}});
            sm_rewrite(m, sm_terminator(m, header), SpvOpBranchConditional,
                       SM_OPERANDS(sm_scalar_constant(m, type, true), body->id, after));
        }
    }
    sm_finish_flow_change(s, change);
}

SM_DEFINE_REDUCTION(loop_to_selection, NULL);
