/* libFuzzer harnesses for our own readers: `./dev fuzz-readers`. Each aborts on a wrong result. */
#ifndef SM_TESTS_HARNESS_H
#define SM_TESTS_HARNESS_H

#include <assert.h>

#include "shader/corpus.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline sm_bytes bytes_at(const uint8_t *data, size_t size)
{
    return (sm_bytes){(uint8_t *)data, (uint32_t)size, (uint32_t)size};
}

/* A copy of the first built-in shader, to which facts and sequences are applied. */
static inline sm_state *fresh_state(void)
{
    static sm_corpus corpus;
    static sm_state state;
    sm_error error;
    if (!corpus.count && !sm_corpus_add_built_in(&corpus, (sm_load_options){0}, &error))
        abort();
    sm_state_copy(&state, &corpus.items[0].state);
    return &state;
}

#endif
