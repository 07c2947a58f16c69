#include <assert.h>

#include "analysis/flow_edit.h"
#include "facts/reliance.h"
#include "morph/blocks.h"
#include "morph/control/conditions.h"
#include "morph/control/duplication.h"
#include "morph/define.h"
#include "morph/pick_region.h"
#include "morph/renaming.h"

typedef Sm__DuplicateRegionWithSelection entry;

enum {
    /* Copies of copies would otherwise grow a module exponentially. */
    MOST_PROPOSED_RESULTS = 48
};

typedef struct {
    sm_map labels, duplicates, phis;
} id_maps;

static const char *read_duplication(sm_module *m, const entry *t, sm_duplication *d)
{
    return sm_find_duplication(m, sm_def_as(m, t->entry_block_id, SpvOpLabel),
                               sm_def_as(m, t->exit_block_id, SpvOpLabel), d);
}

/* A pair that gives 0 is no gap to fill, so it gets an id that is never fresh. */
static sm_map read_map(sm_module *m, Sm__Pair *const *pairs, size_t count)
{
    sm_map map = sm_map_of_pairs(m, pairs, count);
    for (size_t i = 0; i < count; i++)
        if (pairs[i]->first && !sm_map_get(&map, pairs[i]->first))
            sm_map_put(&map, pairs[i]->first, SM_MAX_BOUND);
    return map;
}

static id_maps read_maps(sm_module *m, const entry *t)
{
    return (id_maps){
        read_map(m, t->original_label_to_duplicate_label, t->n_original_label_to_duplicate_label),
        read_map(m, t->original_id_to_duplicate_id, t->n_original_id_to_duplicate_id),
        read_map(m, t->original_id_to_phi_id, t->n_original_id_to_phi_id)};
}

/* Adds the ids that the map gives to `fresh`, and returns how many it lacks. */
static uint32_t list_mapped(sm_module *m, sm_inst_list results, const sm_map *ids,
                            sm_id_list *fresh)
{
    uint32_t before = fresh->count;
    for (uint32_t i = 0; i < results.count; i++) {
        sm_id id = sm_map_get(ids, results.items[i]->id);
        if (id)
            sm_list_push(&m->scratch, fresh, id);
    }
    return results.count - (fresh->count - before);
}

static sm_verdict check_ids(sm_state *s, const entry *t, const sm_duplication *d,
                            const id_maps *maps)
{
    sm_module *m = &s->module;
    sm_id_list fresh = {0};
    sm_list_push(&m->scratch, &fresh, t->new_entry_fresh_id);
    sm_list_push(&m->scratch, &fresh, t->merge_label_fresh_id);
    uint32_t gaps = list_mapped(m, d->region.blocks, &maps->labels, &fresh);
    gaps += list_mapped(m, d->results, &maps->duplicates, &fresh);
    gaps += list_mapped(m, d->merged, &maps->phis, &fresh);
    SM_NEED(sm_can_borrow_ids(s, gaps), "a block or result has no fresh id");
    return sm_check_fresh_ids(s, fresh);
}

/* Shrinking can leave a pair whose key has moved out of the region. spirv-fuzz renames its uses all
 * the same, to an id that nothing defines; `apply` leaves them alone. */
static bool maps_outside_operand(const sm_module *m, const sm_region *region, const id_maps *maps)
{
    for (uint32_t i = 0; i < region->blocks.count; i++) {
        sm_for_children(inst, m, region->blocks.items[i]) {
            const sm_map *map = inst->self == region->exit->last ? &maps->phis : &maps->duplicates;
            for (uint32_t arg = 0; arg < inst->arg_count; arg++)
                if (sm_arg_is_id(m, inst, arg) && sm_map_get(map, sm_arg(m, inst, arg)) &&
                    !sm_region_defines(m, region, sm_arg(m, inst, arg)))
                    return true;
        }
    }
    return false;
}

/* Facts stay true: the originals run on fewer paths and compute what they did, and a phi has the
 * value of the result that it stands for. The copy of a dead block keeps its marked guard. */
static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED(sm_op_of(m, sm_type_of(m, t->condition_id)) == SpvOpTypeBool,
            "the condition is not a bool");
    sm_duplication d = {0};
    SM_INAPPLICABLE_FOR(read_duplication(m, t, &d));
    SM_NEED(!sm_merge_of(m, d.region.exit), "the exit is a header");
    id_maps maps = read_maps(m, t);
    SM_PASS_ON(check_ids(s, t, &d, &maps));

    SM_UNSOUND_FOR(sm_why_not_duplicate(m, &d));
    SM_UNSOUND_IF(maps_outside_operand(m, &d.region, &maps),
                  "a map names an operand from outside the region");
    const sm_inst *point = sm_terminator(m, d.predecessor);
    SM_UNSOUND_IF(!sm_is_available_before(m, t->condition_id, point),
                  "the condition is not available before the region");
    SM_UNSOUND_IF(sm_claim_on(&s->facts, SM_DEAD, t->entry_block_id) != SM_TRUSTED &&
                      !sm_is_safe_to_branch_on(s, t->condition_id, point),
                  "the condition may be undefined");
    SM_UNSOUND_IF(!sm_is_plain_constant(m, t->condition_id) && sm_copies_must_not_diverge(s, &d),
                  "the condition may part invocations that have to stay together");
    return SM_ALL_FINE;
}

/* Returns the new ids of the region's labels and results, and completes the map of phis. */
static sm_map complete_maps(sm_state *s, const sm_duplication *d, id_maps *maps)
{
    sm_module *m = &s->module;
    sm_map renames = {.arena = &m->scratch};
    uint32_t merged = 0;
    for (uint32_t i = 0; i < d->region.blocks.count; i++) {
        const sm_inst *block = d->region.blocks.items[i];
        sm_map_put(&renames, block->id, sm_mapped_or_borrowed(s, &maps->labels, block->id));
        sm_for_children(inst, m, block) {
            if (inst->id)
                sm_map_put(&renames, inst->id,
                           sm_mapped_or_borrowed(s, &maps->duplicates, inst->id));
            if (merged < d->merged.count && inst == d->merged.items[merged])
                sm_mapped_or_borrowed(s, &maps->phis, d->merged.items[merged++]->id);
        }
    }
    return renames;
}

static void copy_blocks(sm_module *m, const sm_region *region, const sm_map *renames,
                        sm_inst *merge)
{
    sm_place place = sm_after(merge);
    for (uint32_t i = 0; i < region->blocks.count; i++) {
        const sm_inst *original = region->blocks.items[i];
        const sm_inst *copy = sm_insert_renamed_copy(m, place, original, renames);
        sm_for_children(inst, m, original)
            sm_insert_renamed_copy(m, sm_end_of(copy), inst, renames);
        if (original == region->exit)
            sm_move(m, merge, place);
    }
}

static void merge_result(sm_module *m, const sm_region *region, const sm_map *renames,
                         const sm_inst *result, sm_id phi_id, sm_place place)
{
    sm_for_uses(use, m, result->id) {
        const sm_inst *block = sm_block_of(m, use.user);
        if (use.index != SM_RESULT_TYPE && !(block && sm_region_holds(region, block)))
            sm_set_arg(m, use.user, use.index, phi_id);
    }
    sm_for_notes(note, m, result->id)
        sm_set_arg(m, note.user, note.index, phi_id);
    sm_id exit = region->exit->id;
    const sm_inst *phi = sm_insert(
        m, place, SpvOpPhi, result->type, phi_id,
        SM_OPERANDS(result->id, exit, sm_renamed(renames, result->id), sm_renamed(renames, exit)));
    if (sm_feeds_marked_use(m, phi_id))
        sm_mark_operands(m, phi);
}

/* Returns its branch. */
static sm_inst *add_header(sm_module *m, const entry *t, const sm_duplication *d,
                           sm_id second_entry)
{
    sm_retarget(m, sm_terminator(m, d->predecessor), t->entry_block_id, t->new_entry_fresh_id);
    const sm_inst *header = sm_insert(m, sm_before(d->region.entry), SpvOpLabel, 0,
                                      t->new_entry_fresh_id, SM_NO_OPERANDS);
    sm_insert(m, sm_end_of(header), SpvOpSelectionMerge, 0, 0,
              SM_OPERANDS(t->merge_label_fresh_id, SpvSelectionControlMaskNone));
    return sm_insert(m, sm_end_of(header), SpvOpBranchConditional, 0, 0,
                     SM_OPERANDS(t->condition_id, t->entry_block_id, second_entry));
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_duplication d = {0};
    const char *objection = read_duplication(m, t, &d);
    assert(!objection);
    bool stays_uniform = sm_copies_must_not_diverge(s, &d);
    id_maps maps = read_maps(m, t);
    sm_map renames = complete_maps(s, &d, &maps);

    sm_inst *merge = sm_split_block(m, sm_terminator(m, d.region.exit), t->merge_label_fresh_id);
    sm_rename_phi_parent(m, d.region.entry, d.predecessor->id, t->new_entry_fresh_id);
    copy_blocks(m, &d.region, &renames, merge);
    sm_place phis = sm_start_of(merge);
    for (uint32_t i = 0; i < d.merged.count; i++)
        merge_result(m, &d.region, &renames, d.merged.items[i],
                     sm_renamed(&maps.phis, d.merged.items[i]->id), phis);
    const sm_inst *branch = add_header(m, t, &d, sm_renamed(&renames, t->entry_block_id));
    if (stays_uniform)
        sm_mark_use(m, branch, 0);
}

/* A computed condition makes invocations really differ, an irrelevant constant may become one, and
 * a relevant constant lets the selection be flattened. */
static sm_id propose_condition(sm_proposer *p, const sm_duplication *d)
{
    sm_module *m = p->module;
    const sm_inst *point = sm_terminator(m, d->predecessor);
    const sm_inst *computed =
        sm_chance(p, 60) && sm_bool_type(m) ? sm_pick_of_type(p, point, sm_bool_type(m)) : NULL;
    if (computed && sm_is_safe_to_branch_on(p->state, computed->id, point) &&
        !sm_copies_must_not_diverge(p->state, d))
        return computed->id;
    sm_relevance relevance = sm_chance(p, 60) ? SM_IRRELEVANT_CONSTANT : SM_RELEVANT_CONSTANT;
    return sm_supply_bool(p, sm_chance(p, 50), relevance);
}

bool sm_supply_duplicable_region(sm_proposer *p, sm_duplication *d)
{
    sm_module *m = p->module;
    sm_inst *first = sm_pick_region_entry(p);
    if (!first || sm_find_duplication(m, first, sm_pick_region_exit(p, first), d) ||
        !d->results.count || d->results.count + d->region.blocks.count > MOST_PROPOSED_RESULTS ||
        sm_why_not_duplicate(m, d))
        return false;
    const sm_inst *merge = sm_merge_of(m, d->region.exit);
    return !merge || sm_supply_split(p, merge);
}

void sm_try_duplication(sm_proposer *p, const sm_duplication *d, sm_id condition)
{
    const sm_id *ids = sm_fresh_list(p, 2);
    sm_pairs labels = sm_fresh_ids_for(p, d->region.blocks);
    sm_pairs duplicates = sm_fresh_ids_for(p, d->results);
    sm_pairs phis = sm_fresh_ids_for(p, d->merged);
    SM_TRY(p, duplicate_region_with_selection, .new_entry_fresh_id = ids[0],
           .condition_id = condition, .merge_label_fresh_id = ids[1],
           .entry_block_id = d->region.entry->id, .exit_block_id = d->region.exit->id,
           .n_original_label_to_duplicate_label = labels.count,
           .original_label_to_duplicate_label = labels.items,
           .n_original_id_to_duplicate_id = duplicates.count,
           .original_id_to_duplicate_id = duplicates.items, .n_original_id_to_phi_id = phis.count,
           .original_id_to_phi_id = phis.items);
}

static void propose(sm_proposer *p)
{
    sm_duplication d = {0};
    if (sm_supply_duplicable_region(p, &d))
        sm_try_duplication(p, &d, propose_condition(p, &d));
}

SM_DEFINE_KIND(duplicate_region_with_selection,
               .summary = "Copies a region, and branches to either the original or the copy",
               .fresh = {SM_FRESH(new_entry_fresh_id), SM_FRESH(merge_label_fresh_id),
                         SM_ON_DEMAND_IN(SM_MAP_VALUES, original_label_to_duplicate_label),
                         SM_ON_DEMAND_IN(SM_MAP_VALUES, original_id_to_duplicate_id),
                         SM_ON_DEMAND_IN(SM_MAP_VALUES, original_id_to_phi_id)},
               .next = {SM_KIND_outline_function, SM_KIND_flatten_conditional_branch,
                        SM_KIND_replace_irrelevant_id});
