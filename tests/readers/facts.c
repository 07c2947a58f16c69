#include "harness.h"

#include "sequence/facts_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sm_arena arena = {0};
    sm_bytes bytes = bytes_at(data, size);
    sm_error error;
    const Sm__FactSequence *stated = sm_parse_facts(&arena, &bytes, "in.facts", &error);
    if (stated) {
        sm_state *s = fresh_state();
        sm_assume_facts(&s->facts, &s->module, stated, "in.facts", (sm_warnings){0});
        sm_close_synonyms(&s->facts, &s->module, 1000);
    }
    sm_arena_free(&arena);
    return 0;
}
