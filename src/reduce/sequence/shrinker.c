/* Builds candidates, from snapshots where it can, and runs the ways of shrinking. */
#include "reduce/sequence/shrinker.h"

#include "ir/binary.h"

enum {
    /* A snapshot has tables that reach to the highest id. */
    LARGEST_SNAPSHOT_BOUND = 100000,
    LEAST_SNAPSHOT_SPACING = 4,
    /* Real causes seldom take this many entries, beyond those that they depend on. */
    SUSPICIOUSLY_MANY = 16,
};

/* Gives how many steps the state has behind it. */
static uint32_t restore(sm_shrinker *s, uint32_t most)
{
    const sm_state *state = &s->input->state;
    uint32_t steps = 0;
    for (const sm_snapshot *snapshot = s->snapshots; snapshot < s->snapshots + SM_SNAPSHOTS;
         snapshot++) {
        if (snapshot->steps > steps && snapshot->steps <= most) {
            state = &snapshot->state;
            steps = snapshot->steps;
        }
    }
    sm_state_copy(&s->state, state);
    s->state.first_overflow_id = s->input->state.first_overflow_id;
    return steps;
}

/* In the place of the one that a search from the end backwards has least use for. */
static void take_snapshot(sm_shrinker *s, uint32_t steps)
{
    sm_snapshot *spare = s->snapshots;
    for (sm_snapshot *other = spare; spare->steps && other < s->snapshots + SM_SNAPSHOTS; other++)
        if (!other->steps || other->steps > spare->steps)
            spare = other;
    if (sm_has_borrowed_ids(&s->state) || s->state.module.bound > LARGEST_SNAPSHOT_BOUND)
        return;
    sm_state_copy(&spare->state, &s->state);
    spare->steps = steps;
}

/* A later step may name a borrowed id, and then no longer applies. */
static bool has_borrowed_other_ids(const sm_shrinker *s)
{
    return sm_has_borrowed_ids(&s->state) && s->state.first_overflow_id != s->first_borrowed;
}

/* The first `shared` of the steps are the best's, and so are known to apply until other ids are
 * borrowed. Gives how many that held for. */
static uint32_t replay(sm_shrinker *s, sm_steps *steps, uint32_t shared, uint32_t end)
{
    uint32_t at = restore(s, shared);
    sm_reserve_overflow_ids(&s->state, steps);
    while (at < shared) {
        uint32_t stop = at + SM_MAX((shared - at) / 2, SM_MIN(shared - at, LEAST_SNAPSHOT_SPACING));
        for (; at < stop && !has_borrowed_other_ids(s); at++) {
            sm_arena_reset(&s->state.module.scratch);
            sm_apply_entry(&s->state, steps->items[at].entry, steps->items[at].verdict.answer);
        }
        if (has_borrowed_other_ids(s))
            shared = at;
        else if (stop < shared)
            take_snapshot(s, stop);
    }
    for (; at < end; at++)
        sm_replay_step(&s->state, &steps->items[at]);
    return shared;
}

void sm_replay_best(sm_shrinker *s, uint32_t count)
{
    replay(s, s->best, count, count);
}

bool sm_build_candidate(sm_shrinker *s, sm_words *module)
{
    /* Where borrowed ids start depends on all entries, skipped ones too, and the sequence that is
     * written must give these very bytes. */
    uint32_t before, shared = s->shared;
    do {
        before = s->steps.count;
        shared = replay(s, &s->steps, shared, before);
        for (uint32_t i = 0; i < before; i++)
            if (s->steps.items[i].is_needed && !s->steps.items[i].applied)
                return false;
        sm_keep_applied(&s->steps);
    } while (s->steps.count != before && sm_has_borrowed_ids(&s->state));
    sm_module_write(&s->state.module, module);
    return true;
}

bool sm_has_unsound_step(const sm_steps *steps)
{
    for (uint32_t i = 0; i < steps->count; i++)
        if (steps->items[i].verdict.answer == SM_UNSOUND)
            return true;
    return false;
}

static bool gives_same_result(sm_shrinker *s, const sm_words *module)
{
    if (!s->has_baseline)
        sm_take_baseline(&s->baseline, s->input, &(sm_error){0});
    s->has_baseline = true;
    sm_tally tally;
    sm_text why = {0};
    bool is_same = sm_has_result(&s->baseline) && sm_is_valid(module, s->input->environment) &&
                   sm_hold_to_baseline(&s->baseline, &s->state.module, &tally, &why) == SM_SAME;
    sm_vector_free(&why);
    return is_same;
}

bool sm_build_rewritten(sm_shrinker *s, sm_words *module)
{
    if (!sm_build_candidate(s, module))
        return false;
    uint32_t count = sm_count_instructions(module), before = sm_count_instructions(s->best_module);
    return (count != before ? count < before : s->steps.count < s->best->count) &&
           (!sm_has_unsound_step(&s->steps) || gives_same_result(s, module));
}

bool sm_admit_candidate(void *context, const sm_words *module)
{
    const sm_shrinker *s = *(sm_shrinker **)context;
    return !s->must_stay_valid || sm_is_valid(module, s->input->environment);
}

static void take_candidate(sm_shrinker *s, const sm_words *module)
{
    for (sm_step *step = s->steps.items; step < s->steps.items + s->steps.count; step++) {
        step->may_be_unsound = step->verdict.answer == SM_UNSOUND;
        if (step->is_rewritten)
            step->entry.message = sm_copy_message(s->options->arena, step->entry.message);
        step->is_rewritten = false;
    }
    sm_vector_copy(s->best, &s->steps);
    sm_vector_copy(s->best_module, module);
    s->first_borrowed = s->state.first_overflow_id;
    /* Fine entries give a valid module by construction. */
    s->must_stay_valid &= sm_has_unsound_step(s->best);
    for (uint32_t i = 0; i < SM_SNAPSHOTS; i++)
        if (s->snapshots[i].steps > s->shared)
            s->snapshots[i].steps = 0;
}

void sm_adopt_candidate(void *context, const sm_words *module)
{
    sm_shrinker *s = *(sm_shrinker **)context;
    take_candidate(s, module);
    if (s->options->improved)
        s->options->improved(s->options->test.context, s->best, s->best_module);
}

static void note_number(void *mentioned, uint32_t *number)
{
    if (*number)
        sm_map_add(mentioned, *number);
}

void sm_note_mentions(sm_entry entry, sm_map *mentioned)
{
    sm_visit_ids((ProtobufCMessage *)entry.message, note_number, mentioned);
}

bool sm_supplies(sm_arena *scratch, sm_entry entry, const sm_map *mentioned)
{
    sm_id_list fresh = sm_fresh_ids_of(scratch, entry);
    for (uint32_t i = 0; i < fresh.count; i++)
        if (fresh.items[i] && sm_map_get(mentioned, fresh.items[i]))
            return true;
    return false;
}

static uint32_t count_needed(const sm_steps *steps)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < steps->count; i++)
        count += steps->items[i].is_needed;
    return count;
}

static bool rewrite_entries(sm_shrinker *s)
{
    bool has_bypassed = sm_bypass_entries(s);
    return sm_reduce_added_functions(s) || has_bypassed;
}

static void shrink(sm_shrinker *s)
{
    sm_drop_dear_kinds(s);
    sm_vector_copy(&s->whole, s->best);
    sm_drop_entries(s, SUSPICIOUSLY_MANY);
    if (count_needed(s->best) == SUSPICIOUSLY_MANY)
        sm_gamble(s);
    do {
        sm_drop_entries(s, UINT32_MAX);
        while (rewrite_entries(s))
            sm_drop_entries(s, UINT32_MAX);
    } while (sm_drop_entries(s, SM_TRUST_NOTHING));
}

sm_search_result sm_shrink(const sm_shader *input, sm_steps *steps, sm_words *module,
                           const sm_shrink_options *options)
{
    sm_shrinker s = {.input = input,
                     .options = options,
                     .best = steps,
                     .best_module = module,
                     .must_stay_valid = true};
    sm_words whole = {0};
    sm_vector_copy(&s.steps, steps);
    sm_build_candidate(&s, &whole);
    take_candidate(&s, &whole);
    s.must_stay_valid = s.must_stay_valid && sm_is_valid(&whole, input->environment);
    if (sm_start_search(&s.search, options->test, module))
        shrink(&s);

    for (uint32_t i = 0; i < SM_SNAPSHOTS; i++)
        sm_state_free(&s.snapshots[i].state);
    sm_baseline_free(&s.baseline);
    sm_state_free(&s.state);
    sm_vector_free(&s.steps);
    sm_vector_free(&s.whole);
    sm_vector_free(&whole);
    sm_arena_free(&s.arena);
    return sm_end_search(&s.search);
}
