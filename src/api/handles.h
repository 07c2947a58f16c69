/* What is behind the public handles. */
#ifndef SM_API_HANDLES_H
#define SM_API_HANDLES_H

#include <spvmorph/spvmorph.h>

#include "engine/fuzzer.h"
#include "mutate/donors.h"
#include "shader/baseline.h"

struct spvmorph_context {
    sm_warnings warnings;
    sm_error error;
    sm_text difference;
    sm_fuzzer fuzzer;
    sm_helper helper;
};

struct spvmorph_module {
    sm_shader shader;
};

struct spvmorph_donors {
    sm_valid_donors all;
};

struct spvmorph_output {
    sm_words words;
    sm_recording sequence;
};

struct spvmorph_result {
    sm_baseline run;
    const char *explanation, **names;
    sm_arena arena;
};

static inline spvmorph_status sm_status_of(const spvmorph_context *context, bool ok)
{
    static const spvmorph_status statuses[] = {[SM_ERROR_INPUT] = SPVMORPH_BAD_INPUT,
                                               [SM_ERROR_SYSTEM] = SPVMORPH_SYSTEM_ERROR,
                                               [SM_ERROR_USAGE] = SPVMORPH_BAD_OPTION};
    return ok ? SPVMORPH_OK : statuses[context->error.code];
}

/* Fills zeroed `ours` from a caller's options, which may be NULL or of an earlier or later release.
 * So a new field must start past the last release's sizeof, and never in its padding. */
bool sm_take_options(spvmorph_context *context, void *ours, size_t size, const void *theirs);

/* Copies a caller's bytes, within the limit on a file's size. */
bool sm_take_bytes(spvmorph_context *context, const void *data, size_t size, sm_bytes *bytes);

/* Gives NULL in its place unless `ok`. */
spvmorph_status sm_hand_over(spvmorph_context *context, bool ok, spvmorph_output *output,
                             spvmorph_output **place);

static inline sm_donors sm_donors_behind(const spvmorph_donors *donors)
{
    return donors ? sm_offer_donors((sm_valid_donors *)&donors->all) : (sm_donors){0};
}

static inline const uint32_t *sm_lend_words(const sm_words *words, size_t *count)
{
    *count = words->count;
    return words->items;
}

#endif
