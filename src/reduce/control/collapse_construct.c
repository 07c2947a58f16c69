/* Sends the header of a selection or loop straight to its merge block. */
#include "reduce/define.h"
#include "reduce/mend.h"

static bool fits(sm_subject *s, sm_inst *inst, uint32_t way)
{
    (void)way;
    return sm_is_merge(inst->op) && !sm_is_orphan(&s->module, sm_block_of(&s->module, inst));
}

/* Mending takes a pass over the function, so it is done once for all its constructs. */
static void apply_together(sm_subject *s, const sm_words *merges)
{
    sm_module *m = &s->module;
    for (uint32_t next = 0; next < merges->count;) {
        sm_flow_change change =
            sm_begin_flow_change(m, sm_block_of(m, sm_at(m, merges->items[next])));
        for (; next < merges->count; next++) {
            const sm_inst *merge = sm_at(m, merges->items[next]);
            if (sm_function_of(m, merge) != change.function)
                break;
            sm_end_with_branch(m, sm_block_of(m, merge), sm_arg(m, merge, 0));
        }
        sm_finish_flow_change(s, change);
    }
}

static void apply(sm_subject *s, sm_inst *merge, uint32_t way)
{
    (void)way;
    apply_together(s, &(sm_words){.items = &merge->self, .count = 1});
}

const sm_reduction_behaviour sm_collapse_construct_reduction = {NULL, fits, apply, apply_together};
