#include "shader/limits.h"

#include "analysis/cfg.h"
#include "base/map.h"
#include "ir/types.h"

enum {
    MOST_TYPE_PARTS = 1000000,
    MOST_FUNCTIONS = 10000,
    MOST_BLOCKS = 65535,
};

/* The validator walks a type as a tree, so sixty structs that each hold the last twice would take
 * it for ever. */
static bool check_type_sizes(sm_module *m, sm_error *error)
{
    sm_map sizes = {.arena = &m->scratch};
    sm_for_children(type, m, sm_at(m, SM_GLOBALS)) {
        if (!sm_declares_type(type))
            continue;
        uint64_t size = 1;
        for (uint32_t i = 0; i < type->arg_count; i++)
            if (sm_arg_is_id(m, type, i) && sm_is_type(m, sm_arg(m, type, i)))
                size += sm_map_get(&sizes, sm_arg(m, type, i));
        if (size > MOST_TYPE_PARTS)
            return sm_fail_input(error, "type %u, written out, has more parts than the limit of %d",
                                 type->id, MOST_TYPE_PARTS);
        sm_map_put(&sizes, type->id, (uint32_t)size);
    }
    return true;
}

/* The validator's time grows with the square of a chain of calls, or of blocks. */
static bool check_counts(const sm_module *m, sm_error *error)
{
    uint32_t functions = 0;
    sm_for_children(function, m, sm_at(m, SM_FUNCTIONS)) {
        functions += function->op == SpvOpFunction;
        if (functions > MOST_FUNCTIONS)
            return sm_fail_input(error, "more functions than the limit of %d", MOST_FUNCTIONS);
        uint32_t blocks = 0;
        sm_for_children(block, m, function)
            blocks += block->op == SpvOpLabel;
        if (blocks > MOST_BLOCKS)
            return sm_fail_input(error, "function %u has more blocks than the limit of %d",
                                 function->id, MOST_BLOCKS);
    }
    return true;
}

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

/* As analysis/flow_update.c finds constructs, but without taking the flow to be well formed. */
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

bool sm_check_limits(sm_module *m, sm_error *error)
{
    bool ok = check_declarations(m, error) && check_type_sizes(m, error) &&
              check_counts(m, error) && check_control_flow(m, error);
    sm_arena_reset(&m->scratch);
    return ok;
}
