/* Delta debugging: try to delete chunks of entries, last first, with ever smaller chunks. Replay
 * drops whatever depended on a deleted entry, so one deletion often takes many. */
#include "reduce/shrink.h"

#include "base/hash.h"
#include "ir/binary.h"
#include "process/parallel.h"

typedef struct {
    uint64_t module_hash;
    bool interesting;
} known_result;

/* The best sequence without the entries from `start` up to `end`. */
typedef struct {
    uint32_t start, end;
    sm_state state;
    sm_steps steps;
    sm_words module;
    uint64_t hash;
    sm_interest interest;
    bool tested;
} candidate;

typedef struct {
    const sm_state *input;
    const sm_shrink_options *options;
    sm_steps *best;
    sm_words *best_module;
    bool must_stay_valid;
    candidate *candidates; /* one for each job */
    SM_VECTOR(known_result) known;
    sm_shrink_result result;
    bool gave_up;
} search;

/* Replays until nothing is skipped: skipped entries count towards where borrowed ids start, and the
 * sequence that is written must give these very bytes. */
static void build(const search *s, candidate *c)
{
    c->steps.count = 0;
    for (uint32_t i = 0; i < s->best->count; i++)
        if (i < c->start || i >= c->end)
            sm_vector_push(&c->steps, s->best->items[i]);
    for (uint32_t before = UINT32_MAX; c->steps.count != before; sm_keep_applied(&c->steps)) {
        before = c->steps.count;
        sm_state_copy(&c->state, s->input);
        sm_replay(&c->state, &c->steps, UINT32_MAX, (sm_inspector){0}, NULL);
    }
    for (uint32_t i = 0; i < c->steps.count; i++)
        c->steps.items[i].may_be_unsound = c->steps.items[i].verdict.answer == SM_UNSOUND;
    sm_module_write(&c->state.module, &c->module);
    c->hash = sm_hash_words(c->module.count, c->module.items, c->module.count);
}

static bool has_unsound_step(const sm_steps *steps)
{
    for (uint32_t i = 0; i < steps->count; i++)
        if (steps->items[i].may_be_unsound)
            return true;
    return false;
}

/* Fine entries give a valid module by construction; only unsound ones call for the validator. */
static bool is_valid(const search *s, const candidate *c)
{
    sm_error ignored;
    return !has_unsound_step(&c->steps) ||
           sm_validate(&c->module, s->options->environment, &ignored);
}

static void evaluate(void *context, uint32_t job)
{
    const search *s = context;
    candidate *c = &s->candidates[job];
    build(s, c);
    c->tested = false;
    for (uint32_t i = 0; i < s->known.count; i++) {
        if (s->known.items[i].module_hash == c->hash) {
            c->interest = s->known.items[i].interesting ? SM_INTERESTING : SM_BORING;
            return;
        }
    }
    c->tested = !s->must_stay_valid || is_valid(s, c);
    c->interest = c->tested ? s->options->test(s->options->context, job, &c->module) : SM_BORING;
}

static void adopt(search *s, const candidate *c)
{
    sm_vector_copy(s->best, &c->steps);
    sm_vector_copy(s->best_module, &c->module);
}

/* Tries the first `count` candidates at once, and takes the first that is interesting, as trying
 * them one by one would. Returns it, or NULL. */
static const candidate *try_batch(search *s, uint32_t count)
{
    sm_run_parallel(count, evaluate, s);
    const candidate *winner = NULL;
    for (uint32_t job = 0; job < count; job++) {
        const candidate *c = &s->candidates[job];
        s->result.tests += c->tested;
        s->gave_up |= c->interest == SM_GIVE_UP;
        if (c->tested && c->interest != SM_GIVE_UP)
            sm_vector_push(&s->known, (known_result){c->hash, c->interest == SM_INTERESTING});
        if (!winner && c->interest == SM_INTERESTING)
            winner = c;
    }
    if (winner) {
        adopt(s, winner);
        if (s->options->improved)
            s->options->improved(s->options->context, s->best, s->best_module);
    }
    return winner;
}

/* Whether it deleted anything. A deletion leaves the entries before it as they were. */
static bool sweep(search *s, uint32_t chunk)
{
    bool deleted = false;
    for (uint32_t end = s->best->count; end > 0 && !s->gave_up;) {
        uint32_t count = 0;
        for (; count < s->options->jobs && end > 0; count++) {
            s->candidates[count].end = end;
            s->candidates[count].start = end -= SM_MIN(chunk, end);
        }
        const candidate *winner = try_batch(s, count);
        end = winner ? SM_MIN(winner->start, s->best->count) : end;
        deleted |= winner != NULL;
    }
    return deleted;
}

static void shrink_to_fixed_point(search *s)
{
    for (uint32_t chunk = s->best->count; s->best->count && !s->gave_up;) {
        chunk = SM_MAX(SM_MIN(chunk, s->best->count) / 2, 1);
        if (!sweep(s, chunk) && chunk == 1)
            break;
    }
    s->result.finished = !s->gave_up;
}

sm_shrink_result sm_shrink(const sm_state *input, sm_steps *steps, sm_words *module,
                           const sm_shrink_options *options)
{
    search s = {.input = input, .options = options, .best = steps, .best_module = module};
    s.candidates = sm_allocate(options->jobs * sizeof *s.candidates);
    try_batch(&s, 1);
    adopt(&s, s.candidates);
    s.result.start = s.candidates->interest;
    s.must_stay_valid = is_valid(&s, s.candidates);
    if (s.result.start == SM_INTERESTING)
        shrink_to_fixed_point(&s);

    for (uint32_t job = 0; job < options->jobs; job++) {
        sm_state_free(&s.candidates[job].state);
        sm_vector_free(&s.candidates[job].steps);
        sm_vector_free(&s.candidates[job].module);
    }
    free(s.candidates);
    sm_vector_free(&s.known);
    return s.result;
}
