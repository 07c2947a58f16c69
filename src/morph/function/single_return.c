#include "morph/function/single_return.h"

#include "analysis/cfg.h"
#include "analysis/flow_edit.h"
#include "facts/marks.h"

/* An inner way out brings its own phi from `inner`, a returning block `on_return` or, if that is 0,
 * what it returns, and any other predecessor `otherwise`. */
typedef struct {
    sm_id id, type;
    const sm_map *inner;
    sm_id on_return, otherwise;
} new_phi;

static void add_phi(sm_module *m, const sm_inst *block, new_phi phi, sm_inst_list returners,
                    sm_inst_list others)
{
    sm_id_list pairs = {0};
    for (uint32_t i = 0; i < returners.count; i++) {
        const sm_inst *exit = sm_terminator(m, returners.items[i]);
        sm_id value = sm_map_get(phi.inner, returners.items[i]->id);
        if (!value)
            value = phi.on_return ? phi.on_return : sm_arg(m, exit, 0);
        sm_list_push(&m->scratch, &pairs, value);
        sm_list_push(&m->scratch, &pairs, returners.items[i]->id);
    }
    for (uint32_t i = 0; i < others.count; i++) {
        sm_list_push(&m->scratch, &pairs, phi.otherwise);
        sm_list_push(&m->scratch, &pairs, others.items[i]->id);
    }
    const sm_inst *inst = sm_insert(m, sm_start_of(block), SpvOpPhi, phi.type, phi.id,
                                    (sm_operands){pairs.items, pairs.count});
    for (uint32_t i = 0; !phi.on_return && i < returners.count; i++) {
        const sm_inst *exit = sm_terminator(m, returners.items[i]);
        if (exit->op == SpvOpReturnValue && sm_is_marked(m, exit, 0))
            sm_mark_use(m, inst, 2 * i);
    }
}

static void send_returners(sm_module *m, const sm_single_return *ids, sm_inst_list returners,
                           sm_id way_out)
{
    for (uint32_t i = 0; i < returners.count; i++) {
        sm_inst *exit = sm_terminator(m, returners.items[i]);
        sm_id flag = sm_map_get(&ids->flags, returners.items[i]->id), next = sm_arg(m, exit, 0);
        if (!flag)
            sm_rewrite(m, exit, SpvOpBranch, SM_OPERANDS(way_out));
        else if (next != way_out)
            sm_rewrite(m, exit, SpvOpBranchConditional, SM_OPERANDS(flag, way_out, next));
    }
}

static void fill_old_phis(sm_module *m, const sm_way_out *way, const sm_map *fillers)
{
    for (uint32_t i = 0; i < way->returners.count; i++) {
        const sm_inst *returner = way->returners.items[i];
        if (sm_sole_successor(m, returner) != way->block)
            sm_for_phis(phi, m, way->block)
                sm_append_args(m, phi, SM_OPERANDS(sm_map_get(fillers, phi->id), returner->id));
    }
}

static sm_inst_list other_predecessors(sm_module *m, const sm_way_out *way)
{
    sm_map seen = {.arena = &m->scratch};
    for (uint32_t i = 0; i < way->returners.count; i++)
        sm_map_add(&seen, way->returners.items[i]->id);
    sm_inst_list others = {0};
    sm_for_predecessors(edge, m, way->block)
        if (sm_map_add(&seen, edge.block->id))
            sm_list_push(&m->scratch, &others, edge.block);
    sm_sort_by_id(&others);
    return others;
}

static void leave_loop(sm_state *s, const sm_inst *function, const sm_way_out *way,
                       const sm_single_return *ids)
{
    sm_module *m = &s->module;
    sm_id label = way->block->id;
    sm_inst_list others = other_predecessors(m, way);
    sm_for_phis(phi, m, way->block)
        sm_forget_range(&s->facts.ranges, phi->id);
    fill_old_phis(m, way, &ids->fillers);
    new_phi value = {sm_map_get(&ids->values, label), function->type, &ids->values, 0, ids->spare};
    new_phi flag = {sm_map_get(&ids->flags, label), sm_bool_type(m), &ids->flags,
                    sm_guard_constant(&s->facts, m, true), sm_guard_constant(&s->facts, m, false)};
    if (ids->result)
        add_phi(m, way->block, value, way->returners, others);
    add_phi(m, way->block, flag, way->returners, others);
    send_returners(m, ids, way->returners, label);
}

static void add_loop_header(sm_module *m, const sm_inst *first, const sm_single_return *ids)
{
    const sm_inst *body = sm_sole_successor(m, first);
    const sm_inst *header =
        sm_insert(m, sm_after(first), SpvOpLabel, 0, ids->header, SM_NO_OPERANDS);
    sm_insert(m, sm_end_of(header), SpvOpLoopMerge, 0, 0,
              SM_OPERANDS(ids->last_block, ids->continue_target, SpvLoopControlMaskNone));
    sm_insert(m, sm_end_of(header), SpvOpBranch, 0, 0, SM_OPERANDS(body->id));
    sm_set_arg(m, sm_terminator(m, first), 0, header->id);
    sm_rename_phi_parent(m, body, first->id, header->id);
}

void sm_make_single_return(sm_state *s, const sm_inst *function, const sm_ways_out *ways,
                           const sm_single_return *ids)
{
    sm_module *m = &s->module;
    for (uint32_t i = 0; i < ways->loops.count; i++)
        leave_loop(s, function, &ways->loops.items[i], ids);
    add_loop_header(m, sm_entry_block(m, function), ids);

    sm_place end = sm_before(sm_at(m, function->last));
    const sm_inst *last = sm_insert(m, end, SpvOpLabel, 0, ids->last_block, SM_NO_OPERANDS);
    if (ids->result) {
        add_phi(m, last, (new_phi){ids->result, function->type, &ids->values, 0, 0},
                ways->outermost, (sm_inst_list){0});
        sm_insert(m, sm_end_of(last), SpvOpReturnValue, 0, 0, SM_OPERANDS(ids->result));
    } else {
        sm_insert(m, sm_end_of(last), SpvOpReturn, 0, 0, SM_NO_OPERANDS);
    }
    send_returners(m, ids, ways->outermost, last->id);

    const sm_inst *back = sm_insert(m, end, SpvOpLabel, 0, ids->continue_target, SM_NO_OPERANDS);
    sm_insert(m, sm_end_of(back), SpvOpBranch, 0, 0, SM_OPERANDS(ids->header));
}
