/* Adaptive group testing. A group of changes that fails is bisected for its first bad change, and
 * the next group is about as large as the runs of good ones have been. With k bad changes among n
 * that takes some k log2(n / k) tests, half as many as delta debugging.
 *
 * The search itself is sequential. Further jobs only fill its cache, with the candidates that come
 * next if the one at hand fails, so their number cannot change the result. */
#include "reduce/search.h"

#include "base/hash.h"
#include "process/parallel.h"

enum {
    UNTESTED,
    FAILS,
    PASSES,
    VERDICT_MASK = 3,

    GUESSES_PER_JOB = 4,
};

struct sm_probe {
    sm_words module;
    uint64_t hash;
    sm_interest interest;
    bool tested;
};

typedef struct {
    uint32_t next;
    uint32_t suspects_end; /* if it is past `next`, the changes up to it fail together */
    uint32_t stride;
    uint32_t run; /* how many were good since the last bad one */
} cursor;

static uint64_t hash_of(const sm_words *module)
{
    return sm_hash_words(module->count, module->items, module->count);
}

static uint32_t recall(const sm_search *s, uint64_t hash)
{
    uint32_t entry = sm_map_get(&s->verdicts, (uint32_t)hash | 1);
    return (entry ^ hash >> 32) > VERDICT_MASK ? UNTESTED : entry & VERDICT_MASK;
}

static void remember(sm_search *s, uint64_t hash, uint32_t verdict)
{
    sm_map_put(&s->verdicts, (uint32_t)hash | 1,
               ((uint32_t)(hash >> 32) & ~(uint32_t)VERDICT_MASK) | verdict);
}

static bool is_open(const sm_changes *changes, uint32_t change)
{
    return !changes->is_open || changes->is_open(changes->context, change);
}

/* False once there are none left. */
static bool choose(const sm_changes *changes, cursor *at, sm_words *chosen)
{
    chosen->count = 0;
    for (uint32_t i = at->next; i < at->suspects_end; i++)
        if (is_open(changes, i))
            sm_vector_push(chosen, i);
    if (chosen->count) {
        chosen->count = (chosen->count + 1) / 2;
        return true;
    }
    for (uint32_t i = SM_MAX(at->next, at->suspects_end);
         i < changes->count && chosen->count < at->stride; i++)
        if (is_open(changes, i))
            sm_vector_push(chosen, i);
    return chosen->count;
}

static void advance(cursor *at, const sm_words *chosen, bool passed)
{
    uint32_t end = chosen->items[chosen->count - 1] + 1;
    if (passed) {
        at->next = end;
        at->run += chosen->count;
        if (end > at->suspects_end)
            at->stride = SM_MAX(at->stride, at->run);
    } else if (chosen->count > 1) {
        at->suspects_end = end;
    } else {
        at->next = at->suspects_end = end;
        at->stride = SM_MAX((SM_MIN(at->stride, 4 * at->run + 4) + at->run) / 3, 1);
        at->run = 0;
    }
}

/* What is known of the chosen changes without a test. */
static uint32_t build(sm_search *s, const sm_changes *changes, sm_probe *probe)
{
    if (!changes->build(changes->context, &s->chosen, &probe->module))
        return FAILS;
    probe->hash = hash_of(&probe->module);
    return recall(s, probe->hash);
}

/* Fills probes after the first, and gives how many there are in all. */
static uint32_t guess_ahead(sm_search *s, const sm_changes *changes, cursor at)
{
    uint32_t count = 1;
    for (uint32_t i = 0; count < s->test.jobs && i < GUESSES_PER_JOB * s->test.jobs; i++) {
        advance(&at, &s->chosen, false);
        if (!choose(changes, &at, &s->chosen))
            break;
        bool is_new = build(s, changes, &s->probes[count]) == UNTESTED;
        for (uint32_t other = 0; other < count; other++)
            is_new &= s->probes[other].hash != s->probes[count].hash;
        count += is_new;
    }
    return count;
}

typedef struct {
    sm_search *search;
    const sm_changes *changes;
} batch;

static void run_probe(void *context, uint32_t job)
{
    const batch *b = context;
    sm_probe *probe = &b->search->probes[job];
    sm_test test = b->search->test;
    probe->tested = !b->changes->admit || b->changes->admit(b->changes->context, &probe->module);
    probe->interest = probe->tested ? test.run(test.context, job, &probe->module) : SM_BORING;
}

static void run_probes(sm_search *s, const sm_changes *changes, uint32_t count)
{
    sm_run_parallel(count, run_probe, &(batch){s, changes});
    for (const sm_probe *probe = s->probes; probe < s->probes + count; probe++) {
        s->gave_up |= probe->interest == SM_GIVE_UP;
        if (probe->interest == SM_GIVE_UP)
            continue;
        s->result.tests += probe->tested;
        remember(s, probe->hash, probe->interest == SM_INTERESTING ? PASSES : FAILS);
    }
}

uint32_t sm_sweep(sm_search *s, const sm_changes *changes, uint32_t stride)
{
    cursor at = {.stride = SM_MAX(SM_MIN(stride, changes->count), 1)};
    uint32_t made = 0;
    while (!s->gave_up && choose(changes, &at, &s->chosen)) {
        uint32_t verdict = build(s, changes, s->probes);
        if (verdict == UNTESTED) {
            run_probes(s, changes, guess_ahead(s, changes, at));
            verdict = recall(s, s->probes->hash);
            /* Guessing has replaced the choice, and what was built from it. */
            if (s->test.jobs > 1 && choose(changes, &at, &s->chosen) && verdict == PASSES)
                build(s, changes, s->probes);
        }
        if (verdict == PASSES) {
            changes->adopt(changes->context, &s->probes->module);
            made += s->chosen.count;
        } else if (verdict == FAILS && s->chosen.count == 1 && changes->refuse) {
            changes->refuse(changes->context, s->chosen.items[0]);
        }
        advance(&at, &s->chosen, verdict == PASSES);
    }
    return made;
}

bool sm_start_search(sm_search *s, sm_test test, const sm_words *module)
{
    *s = (sm_search){.test = test, .verdicts.arena = &s->arena};
    s->probes = sm_arena_new(&s->arena, sm_probe, test.jobs);
    s->result = (sm_search_result){.start = test.run(test.context, 0, module), .tests = 1};
    s->gave_up = s->result.start != SM_INTERESTING;
    remember(s, hash_of(module), PASSES);
    return !s->gave_up;
}

sm_search_result sm_end_search(sm_search *s)
{
    for (uint32_t job = 0; job < s->test.jobs; job++)
        sm_vector_free(&s->probes[job].module);
    sm_vector_free(&s->chosen);
    sm_arena_free(&s->arena);
    s->result.finished = !s->gave_up;
    return s->result;
}
