#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/values.h"
#include "facts/reliance.h"
#include "ir/decorations.h"
#include "ir/features.h"
#include "morph/control/propagate.h"
#include "morph/define.h"
#include "morph/hazards.h"
#include "morph/renaming.h"

typedef Sm__PropagateInstructionUp entry;

/* Itself or through nested structs. Unlike SM_TRAIT_POINTER, this does not look into arrays. */
static bool holds_pointer(sm_module *m, sm_id type)
{
    if (!sm_has_trait(m, type, SM_TRAIT_POINTER))
        return false;
    sm_id_list found = {0};
    sm_map seen = {.arena = &m->scratch};
    sm_list_push(&m->scratch, &found, type);
    for (uint32_t i = 0; i < found.count; i++) {
        if (sm_op_of(m, found.items[i]) == SpvOpTypePointer)
            return true;
        const sm_inst *structure = sm_def_as(m, found.items[i], SpvOpTypeStruct);
        for (uint32_t j = 0; structure && j < structure->arg_count; j++)
            if (sm_map_add(&seen, sm_arg(m, structure, j)))
                sm_list_push(&m->scratch, &found, sm_arg(m, structure, j));
    }
    return false;
}

/* The operand's definition, if that lies in the instruction's own block. */
static sm_inst *local_operand(const sm_module *m, const sm_inst *inst, uint32_t index)
{
    sm_inst *used = sm_arg_is_id(m, inst, index) ? sm_def(m, sm_arg(m, inst, index)) : NULL;
    return used && used->parent == inst->parent ? used : NULL;
}

static bool is_candidate(sm_module *m, const sm_inst *inst)
{
    if (!sm_is_pure_op(inst->op))
        return false;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const sm_inst *used = local_operand(m, inst, i);
        if (used && used->op != SpvOpPhi)
            return false;
    }
    return sm_op_of(m, inst->type) != SpvOpTypeSampledImage &&
           (!holds_pointer(m, inst->type) ||
            sm_has_capability(m, SpvCapabilityVariablePointersStorageBuffer));
}

static sm_inst *find_candidate(sm_module *m, const sm_inst *block)
{
    sm_for_children(inst, m, block)
        if (is_candidate(m, inst))
            return inst;
    return NULL;
}

/* What the operand is when control comes from `source`. */
static sm_id operand_from(const sm_module *m, const sm_inst *inst, uint32_t index,
                          const sm_inst *source)
{
    const sm_inst *phi = local_operand(m, inst, index);
    return phi ? sm_arg(m, phi, sm_phi_operand_for(m, phi, source)) : sm_arg(m, inst, index);
}

/* A call may end the invocation, and so guard what follows it as a branch would. */
static bool follows_possible_end(const sm_module *m, const sm_inst *inst)
{
    for (const sm_inst *earlier = sm_prev(m, inst); earlier; earlier = sm_prev(m, earlier))
        if (sm_effects_of(m, earlier) & (SM_EFFECT_CALL | SM_EFFECT_FRAGMENT_ONLY))
            return true;
    return false;
}

static bool would_run_on_new_path(const sm_module *m, const sm_inst *inst, sm_inst_list sources)
{
    for (uint32_t i = 0; i < sources.count; i++)
        sm_for_successors(edge, m, sources.items[i])
            if (edge.block->self != inst->parent)
                return true;
    return follows_possible_end(m, inst);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *block = sm_def_as(m, t->block_id, SpvOpLabel);
    const sm_inst *inst = block ? find_candidate(m, block) : NULL;
    SM_NEED(inst, "the block is missing, or has no instruction that could move up");
    sm_inst_list sources = sm_distinct_predecessors(m, block);
    SM_NEED(sources.count && sources.count <= SM_MAX_ARGS / 2,
            "the block has no predecessor, or more than a phi can list");
    sm_map ids = sm_map_of_pairs(m, t->predecessor_id_to_fresh_id, t->n_predecessor_id_to_fresh_id);
    for (uint32_t i = 0; i < sources.count; i++)
        SM_NEED(sm_map_get(&ids, sources.items[i]->id), "a predecessor has no fresh id");

    SM_UNSOUND_FOR(sm_why_not_propagate(m, inst));
    SM_UNSOUND_FOR(sm_why_not_phi_of(m, inst->type));
    SM_UNSOUND_IF(sm_needs_its_decorations(m, inst->id), "the result would lose its decorations");
    SM_UNSOUND_IF(sm_may_trap(s, inst) && would_run_on_new_path(m, inst, sources),
                  "an instruction that may trap would leave its guard");
    /* To forget the range would not do: what rests on it, and has synonyms, could move up next. */
    SM_UNSOUND_IF(sm_range_of(&s->facts.ranges, inst->id) && follows_possible_end(m, inst),
                  "the result's range is known only of invocations that get that far");
    for (uint32_t i = 0; i < sources.count; i++) {
        SM_UNSOUND_IF(!sm_is_reachable(m, sources.items[i]),
                      "an unreachable predecessor may be laid out before the operands");
        for (uint32_t arg = 0; arg < inst->arg_count; arg++)
            SM_UNSOUND_IF(local_operand(m, inst, arg) &&
                              sm_is_undef(m, operand_from(m, inst, arg, sources.items[i])),
                          "the copy need not see the same undefined value as the phi");
    }
    return SM_ALL_FINE;
}

static void copy_into(sm_state *s, const sm_inst *inst, const sm_inst *source, sm_id id)
{
    sm_module *m = &s->module;
    sm_inst *copy = sm_insert_copy(m, sm_before(sm_block_tail(m, source)), inst, id);
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const sm_inst *phi = local_operand(m, inst, i);
        if (!phi)
            continue;
        uint32_t pair = sm_phi_operand_for(m, phi, source);
        sm_set_arg(m, copy, i, sm_arg(m, phi, pair));
        /* Facts may tie the result to the phi, so neither use may be replaced without the other. */
        if (pair < phi->arg_count &&
            (sm_is_marked(m, phi, pair) || sm_irrelevance(&s->facts, m, sm_arg(m, phi, pair)))) {
            sm_mark_use(m, phi, pair);
            sm_mark_use(m, copy, i);
        }
    }
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *block = sm_def(m, t->block_id);
    sm_inst *inst = find_candidate(m, block);
    sm_inst_list sources = sm_distinct_predecessors(m, block);
    sm_map ids = sm_map_of_pairs(m, t->predecessor_id_to_fresh_id, t->n_predecessor_id_to_fresh_id);
    sm_id_list pairs = {0};
    for (uint32_t i = 0; i < sources.count; i++) {
        sm_id copy = sm_map_get(&ids, sources.items[i]->id);
        copy_into(s, inst, sources.items[i], copy);
        sm_list_push(&m->scratch, &pairs, copy);
        sm_list_push(&m->scratch, &pairs, sources.items[i]->id);
    }

    sm_id id = inst->id, type = inst->type;
    sm_remove_names_and_decorations(m, id);
    sm_remove(m, inst);
    const sm_inst *phi = sm_insert(m, sm_start_of(block), SpvOpPhi, type, id,
                                   (sm_operands){pairs.items, pairs.count});
    if (sm_feeds_marked_use(m, id))
        sm_mark_operands(m, phi);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *block = sm_pick(p, SM_SITE_BLOCK);
    uint32_t edges = block ? sm_incoming_edge_count(m, block) : 0;
    /* A phi of one value tests less than a real join. */
    if (!edges || edges > SM_MOST_PROPOSED_EDGES || (edges == 1 && sm_chance(p, 50)))
        return;
    sm_pairs ids = sm_fresh_ids_for(p, sm_distinct_predecessors(m, block));
    SM_TRY(p, propagate_instruction_up, .block_id = block->id,
           .n_predecessor_id_to_fresh_id = ids.count, .predecessor_id_to_fresh_id = ids.items);
}

SM_DEFINE_KIND(propagate_instruction_up,
               .summary = "Moves an instruction into its block's predecessors, joined by a phi",
               .fresh = {SM_FRESH_IN(SM_MAP_VALUES, predecessor_id_to_fresh_id)});
