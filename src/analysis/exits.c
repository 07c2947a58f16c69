#include "analysis/exits.h"

#include "analysis/flow.h"
#include "ir/inst_set.h"

enum {
    LAST_BLOCKS = 8
};

static bool is_way_out(const sm_module *m, const sm_inst *block)
{
    return !sm_is_branch(sm_terminator(m, block)->op);
}

/* A reachable way out among the function's last blocks, or NULL. */
static const sm_inst *usual_way_out(sm_module *m, const sm_inst *function)
{
    const sm_inst *inst = sm_at(m, function->last);
    for (int i = 0; inst && i <= LAST_BLOCKS; i++, inst = sm_prev(m, inst))
        if (inst->op == SpvOpLabel && is_way_out(m, inst) && sm_is_reachable(m, inst))
            return inst;
    return NULL;
}

/* A block has a path to each that it dominates, among those that it dominates and that one does
 * not. `avoided` may be NULL. */
static bool surely_reaches(sm_module *m, const sm_inst *from, const sm_inst *to,
                           const sm_inst *avoided)
{
    return sm_dominates(m, from, to) && to != avoided &&
           (!avoided || !sm_dominates(m, from, avoided) || sm_dominates(m, to, avoided));
}

/* The search goes on from the block that is laid out latest, which is mostly nearest a way out. */
static void put_latest_last(sm_inst **blocks, uint32_t count)
{
    for (uint32_t i = 0; i + 1 < count; i++) {
        sm_inst *block = blocks[i];
        if (block->order > blocks[count - 1]->order) {
            blocks[i] = blocks[count - 1];
            blocks[count - 1] = block;
        }
    }
}

static bool leaves_function(sm_module *m, sm_inst *block, const sm_inst *avoided)
{
    const sm_inst *way_out = usual_way_out(m, sm_at(m, block->parent));
    sm_inst_list pending = {0};
    sm_inst_set seen = sm_empty_set(m);
    if (avoided)
        sm_set_add(&seen, avoided);
    if (sm_set_add(&seen, block))
        sm_list_push(&m->scratch, &pending, block);
    while (pending.count) {
        const sm_inst *at = pending.items[--pending.count];
        if (is_way_out(m, at) || (way_out && surely_reaches(m, at, way_out, avoided)))
            return true;
        uint32_t first_new = pending.count;
        const sm_inst *merge = sm_merge_of(m, at);
        sm_inst *after = merge ? sm_merge_block(m, merge) : NULL;
        if (after && surely_reaches(m, at, after, avoided) && sm_set_add(&seen, after))
            sm_list_push(&m->scratch, &pending, after);
        sm_for_successors(edge, m, at)
            if (sm_set_add(&seen, edge.block))
                sm_list_push(&m->scratch, &pending, edge.block);
        put_latest_last(pending.items + first_new, pending.count - first_new);
    }
    return false;
}

bool sm_post_dominates(sm_module *m, const sm_inst *gate, sm_inst *block)
{
    return !leaves_function(m, block, gate);
}

bool sm_reaches_way_out(sm_module *m, sm_inst *block)
{
    return leaves_function(m, block, NULL);
}
