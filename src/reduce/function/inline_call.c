/* Replaces a function's only call, or a call of a small one, with the body. A return from within a
 * construct then leaves the caller. */
#include "analysis/calls.h"
#include "analysis/flow_edit.h"
#include "reduce/define.h"
#include "reduce/mend.h"

enum {
    SMALL = 8,
    LARGEST = 100000,
};

static uint32_t size_of(const sm_module *m, const sm_inst *function)
{
    uint32_t size = 0;
    sm_for_blocks(block, m, function) {
        size++;
        sm_for_children(inst, m, block)
            size++;
    }
    return size;
}

static bool is_final_return(sm_module *m, const sm_inst *block)
{
    return sm_is_return(sm_terminator(m, block)->op) && !sm_enclosing_construct(m, block) &&
           !sm_is_orphan(m, block);
}

static bool is_straight(sm_module *m, const sm_inst *function)
{
    const sm_inst *entry = sm_entry_block(m, function);
    return !sm_next_block(m, entry) && is_final_return(m, entry);
}

static bool fits(sm_subject *s, sm_inst *call, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    const sm_inst *callee = call->op == SpvOpFunctionCall ? sm_def(m, sm_arg(m, call, 0)) : NULL;
    if (!callee || !sm_entry_block(m, callee))
        return false;
    const sm_inst *home = sm_block_of(m, call);
    uint32_t size = size_of(m, callee);
    if (callee->self == home->parent || sm_is_orphan(m, home) ||
        m->bound + 2 * size + SM_MAX_PARAMETERS >= SM_MAX_BOUND ||
        size > (sm_calls_to(m, callee).count == 1 ? LARGEST : SMALL) ||
        !(sm_is_plain_type(m, call->type) || sm_op_of(m, call->type) == SpvOpTypeVoid))
        return false;

    /* A loop's header must stay one block, and a continue construct must lead to its back edge. */
    bool must_go_on = sm_in_any_continue_construct(m, home) || sm_loop_merge_of(m, home);
    if (!is_straight(m, callee) &&
        (sm_loop_merge_of(m, home) || sm_would_part_sampled_image(m, call)))
        return false;
    sm_for_blocks(block, m, callee) {
        if (must_go_on && !sm_is_branch(sm_terminator(m, block)->op) && !is_final_return(m, block))
            return false;
        sm_for_children(inst, m, block)
            if (sm_is_debug_function_definition(m, inst))
                return false;
    }
    return true;
}

static sm_map choose_ids(sm_module *m, const sm_inst *callee)
{
    sm_map ids = {.arena = &m->scratch};
    sm_for_children(part, m, callee) {
        if (part->id)
            sm_map_put(&ids, part->id, sm_new_id(m));
        sm_for_children(inst, m, part)
            if (inst->id)
                sm_map_put(&ids, inst->id, sm_new_id(m));
    }
    return ids;
}

static sm_inst *copy(sm_module *m, sm_place place, const sm_inst *original, const sm_map *ids)
{
    if (original->op == SpvOpVariable)
        place = sm_start_of(sm_entry_block(m, sm_function_of(m, sm_at(m, place.parent))));
    sm_inst *inst =
        sm_insert_copy(m, place, original, original->id ? sm_map_get(ids, original->id) : 0);
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (sm_arg_is_id(m, inst, i) && sm_map_get(ids, sm_arg(m, inst, i)))
            sm_set_arg(m, inst, i, sm_map_get(ids, sm_arg(m, inst, i)));
    return inst;
}

/* These two give the copy of the final return, or NULL. */
static sm_inst *splice_block(sm_module *m, const sm_inst *call, const sm_inst *block,
                             const sm_map *ids)
{
    sm_inst *last = NULL;
    sm_for_children(inst, m, block)
        last = copy(m, sm_before(call), inst, ids);
    return last;
}

static sm_inst *splice_blocks(sm_subject *s, sm_inst *call, const sm_inst *callee,
                              const sm_map *ids)
{
    sm_module *m = &s->module;
    const sm_inst *home = sm_block_of(m, call), *rest = sm_split_block(m, call, sm_new_id(m));
    sm_inst *final_return = NULL;
    sm_end_with_branch(m, home, sm_map_get(ids, sm_entry_block(m, callee)->id));
    sm_for_blocks(original, m, callee) {
        const sm_inst *block = copy(m, sm_before(rest), original, ids);
        sm_for_children(inst, m, original)
            copy(m, sm_end_of(block), inst, ids);
        if (is_final_return(m, original))
            final_return = sm_terminator(m, block);
        else if (sm_is_return(sm_terminator(m, block)->op))
            sm_end_with_return(s, block);
    }
    return final_return;
}

static void apply(sm_subject *s, sm_inst *call, uint32_t way)
{
    (void)way;
    sm_module *m = &s->module;
    const sm_inst *callee = sm_def(m, sm_arg(m, call, 0)), *entry = sm_entry_block(m, callee);
    sm_flow_change change = sm_begin_flow_change(m, sm_block_of(m, call));
    sm_map ids = choose_ids(m, callee);
    bool stays_one_block = is_straight(m, callee);
    sm_inst *exit =
        stays_one_block ? splice_block(m, call, entry, &ids) : splice_blocks(s, call, callee, &ids);

    const sm_inst *parameter = sm_first(m, callee);
    for (uint32_t i = 1; i < call->arg_count; i++, parameter = sm_next(m, parameter))
        sm_substitute(m, sm_map_get(&ids, parameter->id), sm_arg(m, call, i));
    if (exit && exit->op == SpvOpReturnValue)
        sm_substitute(m, call->id, sm_arg(m, exit, 0));
    if (stays_one_block)
        sm_remove(m, exit);
    else if (exit)
        sm_rewrite(m, exit, SpvOpBranch, SM_OPERANDS(sm_block_of(m, call)->id));
    sm_cut(s, call);
    sm_finish_flow_change(s, change);
}

SM_DEFINE_REDUCTION(inline_call, NULL);
