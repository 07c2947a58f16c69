#include "analysis/flow.h"
#include "morph/control/preheader.h"
#include "morph/define.h"
#include "morph/function/single_return.h"
#include "morph/function/wrappers.h"
#include "morph/hazards.h"

typedef Sm__MergeFunctionReturns entry;
typedef Sm__ReturnMergingInfo merging_info;

typedef struct {
    const sm_inst *function;
    const sm_inst *first_exit; /* the first block's terminator */
    bool has_value;
    sm_id spare; /* stands for the returned value on paths that do not return */
    sm_ways_out ways;
    sm_map info_positions; /* from a merge block's id to 1 + the position of its first info */
} merging;

static sm_id first_child_of_type(const sm_module *m, const sm_inst *parent, sm_id type)
{
    sm_for_children(inst, m, parent)
        if (inst->type == type)
            return inst->id;
    return 0;
}

static sm_id default_of(const sm_module *m, const sm_inst *function, sm_id type)
{
    sm_id id = first_child_of_type(m, sm_at(m, SM_GLOBALS), type);
    id = id ? id : first_child_of_type(m, function, type);
    return id ? id : first_child_of_type(m, sm_entry_block(m, function), type);
}

/* The function has a body. */
static merging read_merging(sm_module *m, const entry *t, const sm_inst *function)
{
    merging g = {.function = function,
                 .first_exit = sm_terminator(m, sm_entry_block(m, function)),
                 .has_value = sm_returns_value(m, function),
                 .ways = sm_find_ways_out(m, sm_reachable_exits(m, function, sm_is_return)),
                 .info_positions.arena = &m->scratch};
    if (g.has_value && g.ways.loops.count)
        g.spare = sm_def(m, t->any_returnable_val_id) ? t->any_returnable_val_id
                                                      : default_of(m, function, function->type);
    for (uint32_t i = (uint32_t)t->n_return_merging_info; i > 0; i--)
        if (t->return_merging_info[i - 1]->merge_block_id)
            sm_map_put(&g.info_positions, t->return_merging_info[i - 1]->merge_block_id, i);
    return g;
}

static const merging_info *info_for(const entry *t, const merging *g, const sm_way_out *way)
{
    uint32_t position = sm_map_get(&g->info_positions, way->block->id);
    return position ? t->return_merging_info[position - 1] : NULL;
}

static sm_map given_fillers(sm_module *m, const merging_info *info)
{
    return sm_map_of_pairs(m, info ? info->opphi_to_suitable_id : NULL,
                           info ? info->n_opphi_to_suitable_id : 0);
}

/* What an old phi takes from a returner. */
static sm_id filler_for(const sm_module *m, const merging *g, const sm_map *given,
                        const sm_inst *phi)
{
    sm_id filler = sm_map_get(given, phi->id);
    return filler ? filler : default_of(m, g->function, phi->type);
}

static bool holds_only_phis(const sm_module *m, const sm_inst *block)
{
    const sm_inst *inst = sm_first(m, block);
    while (inst->op == SpvOpPhi)
        inst = sm_next(m, inst);
    return inst->op == SpvOpBranch;
}

static bool fits_in_phi(uint64_t pairs)
{
    return 2 * pairs <= SM_MAX_ARGS;
}

static const char *why_not_merge_block(sm_module *m, const merging *g, const sm_way_out *way,
                                       const merging_info *info)
{
    if (!holds_only_phis(m, way->block))
        return "a loop's merge block holds more than phis and an OpBranch";
    if (!fits_in_phi((uint64_t)sm_distinct_predecessors(m, way->block).count +
                     way->returners.count))
        return "a phi would have too many operands";
    sm_map given = given_fillers(m, info);
    sm_for_phis(phi, m, way->block) {
        sm_id filler = sm_map_get(&given, phi->id);
        bool suits =
            sm_def(m, filler)
                ? sm_type_of(m, filler) == phi->type && sm_is_available_before(m, filler, phi)
                : filler < SM_MAX_BOUND && default_of(m, g->function, phi->type);
        if (!suits || !fits_in_phi((uint64_t)phi->arg_count / 2 + 1 + way->returners.count))
            return "a phi has no available filler of its type";
    }
    return sm_why_not_bypass(m, way);
}

static void list_inner_fresh_ids(sm_arena *arena, const ProtobufCMessage *message, sm_id_list *ids)
{
    const entry *t = (const entry *)message;
    for (size_t i = 0; i < t->n_return_merging_info; i++) {
        sm_list_push(arena, ids, t->return_merging_info[i]->is_returning_id);
        sm_list_push(arena, ids, t->return_merging_info[i]->maybe_return_val_id);
    }
}

static sm_verdict check_ids(sm_state *s, const entry *t, const merging *g)
{
    sm_arena *scratch = &s->module.scratch;
    sm_id_list fresh = {0};
    sm_list_push(scratch, &fresh, t->outer_header_id);
    sm_list_push(scratch, &fresh, t->outer_return_id);
    sm_list_push(scratch, &fresh, t->unreachable_continue_id);
    if (g->has_value)
        sm_list_push(scratch, &fresh, t->return_val_id);
    uint32_t gaps = 0;
    for (uint32_t i = 0; i < g->ways.loops.count; i++) {
        const merging_info *info = info_for(t, g, &g->ways.loops.items[i]);
        if (!info) {
            gaps += g->has_value ? 2 : 1;
            continue;
        }
        sm_list_push(scratch, &fresh, info->is_returning_id);
        if (g->has_value)
            sm_list_push(scratch, &fresh, info->maybe_return_val_id);
    }
    SM_NEED(sm_can_borrow_ids(s, gaps), "a loop's merge block has no fresh ids");
    return sm_check_fresh_ids(s, fresh);
}

/* A filler is needed at the returners, and only what the first block sees is sure to reach them. */
static bool has_late_filler(sm_module *m, const merging *g, const sm_way_out *way,
                            const merging_info *info)
{
    sm_map given = given_fillers(m, info);
    sm_for_phis(phi, m, way->block)
        if (!sm_is_available_before(m, filler_for(m, g, &given, phi), g->first_exit))
            return true;
    return false;
}

/* Convergent instructions need no rule. An invocation that breaks instead of returning passes only
 * phis and branches, and the flags part it again from the rest before anything else runs. */
static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *function = sm_def_as(m, t->function_id, SpvOpFunction);
    const sm_inst *first = function ? sm_entry_block(m, function) : NULL;
    SM_NEED(first && sm_sole_successor(m, first),
            "there is no such function whose first block ends with OpBranch");
    SM_NEED(sm_guard_constant(&s->facts, m, true) && sm_guard_constant(&s->facts, m, false),
            "a relevant true or false is missing");
    merging g = read_merging(m, t, function);
    SM_NEED(fits_in_phi(g.ways.outermost.count), "a phi would have too many operands");
    SM_NEED(!g.has_value || !g.ways.loops.count ||
                (sm_type_of(m, g.spare) == function->type &&
                 sm_is_available_before(m, g.spare, g.first_exit)),
            "there is no available spare value of the return type");
    for (uint32_t i = 0; i < g.ways.loops.count; i++) {
        const sm_way_out *way = &g.ways.loops.items[i];
        SM_INAPPLICABLE_FOR(why_not_merge_block(m, &g, way, info_for(t, &g, way)));
    }
    SM_PASS_ON(check_ids(s, t, &g));

    if (g.has_value)
        SM_UNSOUND_FOR(sm_why_not_phi_of(m, function->type));
    for (uint32_t i = 0; i < g.ways.loops.count; i++) {
        const sm_way_out *way = &g.ways.loops.items[i];
        SM_UNSOUND_FOR(sm_why_not_leave_by(s, way));
        SM_UNSOUND_IF(has_late_filler(m, &g, way, info_for(t, &g, way)),
                      "a filler may not be available where the function returns");
    }
    return SM_ALL_FINE;
}

static sm_map all_fillers(sm_module *m, const entry *t, const merging *g)
{
    sm_map fillers = {.arena = &m->scratch};
    for (uint32_t i = 0; i < g->ways.loops.count; i++) {
        const sm_way_out *way = &g->ways.loops.items[i];
        sm_map given = given_fillers(m, info_for(t, g, way));
        sm_for_phis(phi, m, way->block)
            sm_map_put(&fillers, phi->id, filler_for(m, g, &given, phi));
    }
    return fillers;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    merging g = read_merging(m, t, sm_def(m, t->function_id));
    sm_single_return ids = {.header = t->outer_header_id,
                            .last_block = t->outer_return_id,
                            .continue_target = t->unreachable_continue_id,
                            .result = g.has_value ? t->return_val_id : 0,
                            .spare = g.spare,
                            .flags.arena = &m->scratch,
                            .values.arena = &m->scratch,
                            .fillers = all_fillers(m, t, &g)};
    for (uint32_t i = 0; i < g.ways.loops.count; i++) {
        const sm_way_out *way = &g.ways.loops.items[i];
        const merging_info *info = info_for(t, &g, way);
        sm_map_put(&ids.flags, way->block->id, info ? info->is_returning_id : sm_borrow_id(s));
        if (g.has_value)
            sm_map_put(&ids.values, way->block->id,
                       info ? info->maybe_return_val_id : sm_borrow_id(s));
    }
    sm_make_single_return(s, g.function, &g.ways, &ids);
}

static bool is_return_or_early_terminator(uint32_t op)
{
    return sm_is_return(op) || sm_is_early_terminator(op);
}

/* Whether the attempt can succeed once the early terminators return and the blocks are split. */
static bool is_promising(sm_state *s, const sm_inst *function, const sm_ways_out *ways)
{
    sm_module *m = &s->module;
    for (uint32_t i = 0; i < ways->loops.count; i++) {
        const sm_way_out *way = &ways->loops.items[i];
        if (sm_why_not_bypass(m, way) || sm_why_not_leave_by(s, way))
            return false;
    }
    return !sm_returns_value(m, function) || sm_is_plain_type(m, function->type);
}

static bool supply_shape(sm_proposer *p, const sm_inst *function, sm_inst_list exits,
                         const sm_ways_out *ways)
{
    sm_module *m = p->module;
    for (uint32_t i = 0; i < exits.count; i++) {
        const sm_inst *exit = sm_terminator(m, exits.items[i]);
        if (sm_is_early_terminator(exit->op) && !sm_propose_wrapping(p, exit))
            return false;
    }
    for (uint32_t i = 0; i < ways->loops.count; i++) {
        const sm_way_out *way = &ways->loops.items[i];
        if (sm_loop_merge_of(m, way->block))
            sm_supply_preheader(p, way->block);
        const sm_inst *block = sm_merge_block(m, way->loop);
        if (!holds_only_phis(m, block) && !sm_supply_split(p, sm_body_start(m, block)))
            return false;
    }
    const sm_inst *first = sm_entry_block(m, function);
    return (sm_sole_successor(m, first) || sm_supply_split(p, sm_block_tail(m, first))) &&
           sm_supply_bool(p, true, SM_RELEVANT_CONSTANT) &&
           sm_supply_bool(p, false, SM_RELEVANT_CONSTANT);
}

static merging_info *propose_info(sm_proposer *p, const sm_inst *block, bool has_value)
{
    sm_module *m = p->module;
    sm_pairs fillers = {0};
    sm_for_phis(phi, m, block)
        sm_add_pair(m, &fillers, phi->id, sm_supply_zero(p, phi->type, SM_IRRELEVANT_CONSTANT));
    merging_info *info = sm_arena_new(&m->scratch, merging_info, 1);
    info->base.descriptor = &sm__return_merging_info__descriptor;
    info->merge_block_id = block->id;
    info->is_returning_id = sm_fresh(p);
    info->maybe_return_val_id = has_value ? sm_fresh(p) : 0;
    info->n_opphi_to_suitable_id = fillers.count;
    info->opphi_to_suitable_id = fillers.items;
    return info;
}

/* Other kinds rewrite terminators, so no list of sites holds every return: this has to look at the
 * end of each block of a function. */
static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *function = sm_pick(p, SM_SITE_FUNCTION);
    if (!function)
        return;
    sm_inst_list exits = sm_reachable_exits(m, function, is_return_or_early_terminator);
    if (!exits.count || (exits.count == 1 && !sm_enclosing_construct(m, exits.items[0])))
        return;
    sm_ways_out ways = sm_find_ways_out(m, exits);
    if (!is_promising(p->state, function, &ways) || !supply_shape(p, function, exits, &ways))
        return;

    bool has_value = sm_returns_value(m, function);
    merging_info **infos = sm_arena_new(&m->scratch, merging_info *, ways.loops.count);
    /* A preheader may have taken a merge block's role since. */
    for (uint32_t i = 0; i < ways.loops.count; i++)
        infos[i] = propose_info(p, sm_merge_block(m, ways.loops.items[i].loop), has_value);
    sm_id spare = has_value && ways.loops.count
                      ? sm_supply_zero(p, function->type, SM_IRRELEVANT_CONSTANT)
                      : 0;
    const sm_id *ids = sm_fresh_list(p, has_value ? 4 : 3);
    SM_TRY(p, merge_function_returns, .function_id = function->id, .outer_header_id = ids[0],
           .outer_return_id = ids[1], .unreachable_continue_id = ids[2],
           .return_val_id = has_value ? ids[3] : 0, .any_returnable_val_id = spare,
           .n_return_merging_info = ways.loops.count, .return_merging_info = infos);
}

SM_DEFINE_KIND(merge_function_returns,
               .summary = "Turns a function's returns into breaks from a loop that runs once",
               .fresh = {SM_FRESH(outer_header_id), SM_FRESH(outer_return_id),
                         SM_FRESH(unreachable_continue_id), SM_ON_DEMAND(return_val_id)},
               .list_inner_fresh_ids = list_inner_fresh_ids, .next = {SM_KIND_inline_function});
