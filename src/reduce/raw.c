#include "reduce/raw.h"

#include "ir/binary.h"

typedef struct {
    sm_words words;  /* as they were at the start */
    sm_words starts; /* of each instruction, and then the end */
    sm_bytes deleted, deleted_in_candidate;
    void (*adopt)(void *context, const sm_words *module);
    void *context;
} deleter;

static bool build(void *context, const sm_words *changes, sm_words *module)
{
    deleter *d = context;
    uint32_t count = d->deleted.count;
    sm_vector_copy(&d->deleted_in_candidate, &d->deleted);
    for (uint32_t i = 0; i < changes->count; i++)
        d->deleted_in_candidate.items[count - 1 - changes->items[i]] = true;
    module->count = 0;
    sm_vector_append(module, d->words.items, SM_HEADER_WORDS);
    for (uint32_t i = 0; i < count; i++)
        if (!d->deleted_in_candidate.items[i])
            sm_vector_append(module, d->words.items + d->starts.items[i],
                             d->starts.items[i + 1] - d->starts.items[i]);
    return true;
}

static void adopt_candidate(void *context, const sm_words *module)
{
    deleter *d = context;
    sm_vector_copy(&d->deleted, &d->deleted_in_candidate);
    d->adopt(d->context, module);
}

bool sm_delete_instructions(sm_search *search, const sm_words *module,
                            void (*adopt)(void *context, const sm_words *module), void *context)
{
    deleter d = {.adopt = adopt, .context = context};
    sm_vector_copy(&d.words, module);
    for (uint32_t at = SM_HEADER_WORDS; at < module->count;
         at += SM_MAX(module->items[at] >> SpvWordCountShift, 1))
        sm_vector_push(&d.starts, at);
    sm_vector_append(&d.deleted, NULL, d.starts.count);
    sm_vector_push(&d.starts, module->count);
    sm_changes changes = {
        .count = d.deleted.count, .context = &d, .build = build, .adopt = adopt_candidate};
    bool progressed = sm_sweep(search, &changes, changes.count / 16);
    sm_vector_free(&d.words);
    sm_vector_free(&d.starts);
    sm_vector_free(&d.deleted);
    sm_vector_free(&d.deleted_in_candidate);
    return progressed;
}
