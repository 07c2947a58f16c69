#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/values.h"
#include "facts/reliance.h"
#include "ir/decorations.h"
#include "ir/features.h"
#include "morph/control/propagate.h"
#include "morph/control/receivers.h"
#include "morph/define.h"
#include "morph/hazards.h"
#include "morph/renaming.h"

typedef Sm__PropagateInstructionDown entry;

typedef struct {
    sm_inst *inst;
    sm_inst_list homes; /* of the new ids: the receivers, then the phi's block if there is one */
    uint32_t receiver_count;
} plan;

static bool makes_phi(const plan *move)
{
    return move->homes.count > move->receiver_count;
}

static bool is_used_in_own_block(const sm_module *m, const sm_inst *inst)
{
    sm_for_uses(use, m, inst->id)
        if (use.user->parent == inst->parent)
            return true;
    return false;
}

static sm_inst *find_candidate(const sm_module *m, const sm_inst *block)
{
    sm_inst *inst = sm_terminator(m, block);
    while (inst && (!sm_is_pure_op(inst->op) || is_used_in_own_block(m, inst)))
        inst = sm_prev(m, inst);
    return inst;
}

/* The position of the first home that dominates the block, or their count. */
static uint32_t home_above(sm_module *m, const plan *move, const sm_inst *block)
{
    uint32_t i = 0;
    while (i < move->homes.count && !sm_dominates(m, move->homes.items[i], block))
        i++;
    return i;
}

static uint32_t home_for_use(sm_module *m, const plan *move, sm_use use)
{
    const sm_inst *block = sm_block_of(m, sm_point_of_use(m, use.user, use.index));
    return block ? home_above(m, move, block) : move->homes.count;
}

static bool is_receiver(const plan *move, sm_handle block)
{
    for (uint32_t i = 0; i < move->receiver_count; i++)
        if (move->homes.items[i]->self == block)
            return true;
    return false;
}

static sm_inst *find_phi_block(sm_module *m, const plan *move, const sm_inst *block)
{
    const sm_inst *own = sm_merge_of(m, block);
    const sm_inst *merge = own ? own : sm_enclosing_construct(m, block);
    sm_inst *join = merge ? sm_merge_block(m, merge) : NULL;
    if (!join || !sm_dominates(m, block, join) || is_receiver(move, join->self) ||
        (sm_is_pointer(m, move->inst->id) &&
         !sm_has_capability(m, SpvCapabilityVariablePointersStorageBuffer)))
        return NULL;
    sm_for_predecessors(edge, m, join)
        if (home_above(m, move, edge.block) == move->homes.count)
            return NULL;
    return join;
}

static const char *make_plan(sm_module *m, const sm_inst *block, plan *move)
{
    if (!block || !sm_is_reachable(m, block) || !(move->inst = find_candidate(m, block)))
        return "the block is missing or unreachable, or has no instruction that could move down";
    move->homes = sm_receivers_of(m, move->inst);
    move->receiver_count = move->homes.count;
    if (!move->receiver_count)
        return "no successor has the operands";
    sm_inst *join = find_phi_block(m, move, block);
    if (join)
        sm_list_push(&m->scratch, &move->homes, join);
    sm_for_uses(use, m, move->inst->id)
        if ((use.user->op == SpvOpPhi && is_receiver(move, use.user->parent)) ||
            home_for_use(m, move, use) == move->homes.count)
            return "no copy would be available at some use";
    return NULL;
}

static bool has_name(const sm_module *m, sm_id id)
{
    sm_for_notes(note, m, id)
        if (note.user->op == SpvOpName)
            return true;
    return false;
}

static bool would_run_on_new_path(const sm_module *m, const plan *move)
{
    for (uint32_t i = 0; i < move->receiver_count; i++)
        sm_for_predecessors(edge, m, move->homes.items[i])
            if (edge.block->self != move->inst->parent)
                return true;
    return false;
}

static bool makes_up_bits(sm_module *m, const sm_inst *inst)
{
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (sm_arg_is_id(m, inst, i)
                ? sm_is_undef(m, sm_arg(m, inst, i))
                : inst->op == SpvOpVectorShuffle && sm_arg(m, inst, i) == UINT32_MAX)
            return true;
    return false;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    plan move;
    SM_INAPPLICABLE_FOR(make_plan(m, sm_def_as(m, t->block_id, SpvOpLabel), &move));
    const sm_inst *inst = move.inst;
    SM_NEED(!has_name(m, inst->id), "the instruction has a name");
    SM_NEED(!makes_phi(&move) ||
                sm_incoming_edge_count(m, move.homes.items[move.receiver_count]) <= SM_MAX_ARGS / 2,
            "the merge block has more predecessors than a phi can list");
    sm_for_notes(note, m, inst->id)
        SM_NEED(note.user->arg_count + move.homes.count <= SM_MAX_ARGS,
                "a decoration group has no room for the copies");
    sm_map ids = sm_map_of_pairs(m, t->successor_id_to_fresh_id, t->n_successor_id_to_fresh_id);
    sm_inst_list receivers = {.items = move.homes.items, .count = move.receiver_count};
    SM_NEED(sm_can_borrow_ids(s, sm_count_unmapped(receivers, &ids)),
            "a successor has no fresh id");

    SM_UNSOUND_FOR(sm_why_not_propagate(m, inst));
    if (would_run_on_new_path(m, &move)) {
        SM_UNSOUND_IF(sm_may_trap(s, inst), "an instruction that may trap would leave its guard");
        SM_UNSOUND_IF(makes_up_bits(m, inst), "two copies of an undefined value need not agree");
    }
    if (makes_phi(&move)) {
        SM_UNSOUND_FOR(sm_why_not_phi_of(m, inst->type));
        SM_UNSOUND_IF(sm_needs_its_decorations(m, inst->id), "the decorations may not suit a phi");
    }
    sm_for_uses(use, m, inst->id)
        SM_UNSOUND_IF(use.user->op != SpvOpPhi && sm_is_in_prologue(m, use.user),
                      "debug information among phis could come before the copy that it uses");
    return SM_ALL_FINE;
}

static bool is_float(const sm_module *m, sm_id type)
{
    return sm_op_of(m, type) == SpvOpTypeMatrix || sm_component_op(m, type) == SpvOpTypeFloat;
}

/* Each copy of float arithmetic may be rounded, fused or flushed in a way of its own. */
static bool copies_agree(sm_state *s, const sm_inst *inst)
{
    sm_module *m = &s->module;
    bool only_moves_bits = (inst->op >= SpvOpVectorExtractDynamic && inst->op <= SpvOpTranspose) ||
                           inst->op == SpvOpSelect || inst->op == SpvOpBitcast;
    if (!only_moves_bits &&
        (is_float(m, inst->type) || is_float(m, sm_type_of(m, sm_arg(m, inst, 0)))))
        return false;
    return inst->op != SpvOpUndef && !makes_up_bits(m, inst) && !sm_is_decorated(m, inst->id) &&
           !sm_has_trait(m, inst->type, SM_TRAIT_RELAXED) && !sm_may_trap(s, inst);
}

static void note_facts(sm_state *s, const plan *move, const sm_id *ids)
{
    sm_module *m = &s->module;
    const sm_inst *inst = move->inst;
    sm_trust irrelevant = sm_irrelevance(&s->facts, m, inst->id);
    sm_trust pointee = sm_claim_on(&s->facts, SM_POINTEE_IRRELEVANT, inst->id);
    /* In a dead block the claim holds whatever the pointer is. */
    if (pointee && sm_deadness_at(&s->facts, m, inst) && would_run_on_new_path(m, move))
        pointee = SM_UNTRUSTED;
    sm_id_list relevant = {0};
    for (uint32_t i = 0; i < move->homes.count; i++) {
        sm_add_claim(&s->facts, m, SM_IRRELEVANT, ids[i], irrelevant);
        sm_add_claim(&s->facts, m, SM_POINTEE_IRRELEVANT, ids[i], pointee);
        if (!sm_irrelevance(&s->facts, m, ids[i]))
            sm_list_push(&m->scratch, &relevant, ids[i]);
    }
    for (uint32_t i = 0; i < relevant.count; i++)
        sm_add_synonym(&s->facts, m, sm_whole(relevant.items[i]), sm_whole(relevant.items[0]),
                       sm_trust_if(i == 0 || copies_agree(s, inst)));
}

/* Copies that are synonyms must not have their irrelevant operands replaced one by one. */
static void fix_irrelevant_operands(sm_state *s, const sm_inst *inst)
{
    sm_module *m = &s->module;
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (sm_arg_is_id(m, inst, i) && sm_irrelevance(&s->facts, m, sm_arg(m, inst, i)))
            sm_mark_use(m, inst, i);
}

static void add_phi(sm_module *m, const plan *move, const sm_id *ids)
{
    const sm_inst *join = move->homes.items[move->receiver_count];
    sm_inst_list sources = sm_distinct_predecessors(m, join);
    sm_id_list pairs = {0};
    for (uint32_t i = 0; i < sources.count; i++) {
        sm_list_push(&m->scratch, &pairs, ids[home_above(m, move, sources.items[i])]);
        sm_list_push(&m->scratch, &pairs, sources.items[i]->id);
    }
    const sm_inst *phi =
        sm_insert(m, sm_start_of(join), SpvOpPhi, move->inst->type, ids[move->receiver_count],
                  (sm_operands){pairs.items, pairs.count});
    if (sm_feeds_marked_use(m, move->inst->id))
        sm_mark_operands(m, phi);
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    plan move;
    if (make_plan(m, sm_def(m, t->block_id), &move))
        return;
    if (move.receiver_count > 1 && !sm_irrelevance(&s->facts, m, move.inst->id))
        fix_irrelevant_operands(s, move.inst);
    sm_map given = sm_map_of_pairs(m, t->successor_id_to_fresh_id, t->n_successor_id_to_fresh_id);
    sm_id *ids = sm_arena_new(&m->scratch, sm_id, move.receiver_count + 1);
    for (uint32_t i = 0; i < move.receiver_count; i++) {
        ids[i] = sm_mapped_or_borrowed(s, &given, move.homes.items[i]->id);
        sm_insert_copy(m, sm_before(sm_body_start(m, move.homes.items[i])), move.inst, ids[i]);
    }
    ids[move.receiver_count] = t->phi_fresh_id;
    if (makes_phi(&move))
        add_phi(m, &move, ids);

    for (uint32_t i = 0; i < move.homes.count; i++)
        sm_copy_decorations(m, move.inst->id, ids[i]);
    note_facts(s, &move, ids);
    sm_for_uses(use, m, move.inst->id)
        sm_set_arg(m, use.user, use.index, ids[home_for_use(m, &move, use)]);
    sm_remove_names_and_decorations(m, move.inst->id);
    sm_remove(m, move.inst);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *block = sm_pick(p, SM_SITE_BLOCK);
    if (!block)
        return;
    sm_inst_list targets = {0};
    sm_for_successors(edge, m, block) {
        if (targets.count == SM_MOST_PROPOSED_EDGES)
            return;
        sm_list_push(&m->scratch, &targets, edge.block);
    }
    if (targets.count == 2 && targets.items[0] == targets.items[1])
        targets.count = 1;
    /* Moving along a straight line tests less than a real fork. */
    if (!targets.count || (targets.count == 1 && sm_chance(p, 60)))
        return;
    sm_pairs ids = sm_fresh_ids_for(p, targets);
    SM_TRY(p, propagate_instruction_down, .block_id = block->id, .phi_fresh_id = sm_fresh(p),
           .n_successor_id_to_fresh_id = ids.count, .successor_id_to_fresh_id = ids.items);
}

SM_DEFINE_KIND(propagate_instruction_down,
               .summary = "Moves an instruction into its block's successors",
               .fresh = {SM_FRESH(phi_fresh_id),
                         SM_FRESH_IN(SM_MAP_VALUES, successor_id_to_fresh_id)},
               .next = {SM_KIND_replace_id_with_synonym, SM_KIND_replace_irrelevant_id});
