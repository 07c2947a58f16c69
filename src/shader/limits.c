#include "shader/limits.h"

#include "analysis/cfg.h"
#include "base/map.h"
#include "ir/types.h"

/* Pointers, images and function types count as levels too, and so do the operations and composites
 * that constants are made of. */
static bool check_declarations(sm_module *m, sm_error *error)
{
    sm_map depths = {.arena = &m->scratch};
    sm_for_children(global, m, sm_at(m, SM_GLOBALS)) {
        bool is_type = sm_declares_type(global);
        uint32_t depth = 0;
        for (uint32_t i = 0; global->id && global->op != SpvOpExtInst && i < global->arg_count;
             i++) {
            sm_id part = sm_arg_is_id(m, global, i) ? sm_arg(m, global, i) : 0;
            if (part && sm_is_type(m, part) == is_type)
                depth = SM_MAX(depth, sm_map_get(&depths, part) + 1);
        }
        if (depth > SM_MAX_DECLARATION_DEPTH)
            return sm_fail_input(error, "%s nest deeper than the limit of %d, at id %u",
                                 is_type ? "types" : "constants", SM_MAX_DECLARATION_DEPTH,
                                 global->id);
        if (depth)
            sm_map_put(&depths, global->id, depth);
    }
    return true;
}

typedef struct {
    sm_inst *block;
    uint32_t depth;
} nested_block;

typedef struct {
    sm_module *module;
    sm_map seen;
    SM_LIST(nested_block) pending;
} walk;

static void reach(walk *w, sm_inst *block, uint32_t depth)
{
    if (block && block->op == SpvOpLabel && sm_map_add(&w->seen, block->self))
        sm_list_push(&w->module->scratch, &w->pending, (nested_block){block, depth});
}

/* As analysis/flow.c finds constructs, but without taking the control flow to be well formed. */
static bool check_control_flow(sm_module *m, sm_error *error)
{
    walk w = {m, {.arena = &m->scratch}, {0}};
    sm_for_children(function, m, sm_at(m, SM_FUNCTIONS))
        reach(&w, sm_entry_block(m, function), 0);
    while (w.pending.count) {
        nested_block at = w.pending.items[--w.pending.count];
        if (at.depth > SM_MAX_CONSTRUCT_DEPTH)
            return sm_fail_input(error,
                                 "control flow nests deeper than the limit of %d, at block %u",
                                 SM_MAX_CONSTRUCT_DEPTH, at.block->id);
        const sm_inst *merge = sm_merge_of(m, at.block);
        if (merge)
            reach(&w, sm_merge_block(m, merge), at.depth);
        if (merge && merge->op == SpvOpLoopMerge)
            reach(&w, sm_continue_target(m, merge), at.depth + 1);
        sm_for_successors(edge, m, at.block)
            reach(&w, edge.block, at.depth + (merge != NULL));
    }
    return true;
}

bool sm_check_nesting(sm_module *m, sm_error *error)
{
    bool ok = check_declarations(m, error) && check_control_flow(m, error);
    sm_arena_reset(&m->scratch);
    return ok;
}
