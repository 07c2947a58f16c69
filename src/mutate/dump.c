#include "mutate/dump.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/file.h"
#include "ir/binary.h"
#include "sequence/json.h"

static const char *const labels[SM_MUTATOR_KIND_COUNT] = {"fuzzer", "opt", "reducer", "crossover"};

enum {
    MOST_DUMPS = 1000
};

static bool is_taken(const char *folder, uint32_t serial, sm_arena *arena)
{
    for (size_t kind = 0; kind < SM_COUNT_OF(labels); kind++)
        if (sm_file_exists(sm_arena_format(arena, "%s/%u.%s.log", folder, serial, labels[kind])))
            return true;
    return false;
}

/* The processes of one fuzzer share the folder. NULL on failure. */
static const char *claim_stem(const char *folder, sm_mutator_kind kind, uint32_t *serial,
                              sm_arena *arena, sm_error *error)
{
    for (; *serial < MOST_DUMPS; ++*serial) {
        if (is_taken(folder, *serial, arena))
            continue;
        const char *stem = sm_arena_format(arena, "%s/%u.%s", folder, *serial, labels[kind]);
        FILE *log = fopen(sm_arena_format(arena, "%s.log", stem), "wxe");
        if (log) {
            fclose(log);
            return stem;
        }
        if (errno != EEXIST) {
            sm_error_set_errno(error, "%s: cannot write", folder);
            return NULL;
        }
    }
    sm_error_set(error, SM_ERROR_SYSTEM, "%s: it has %d dumps already", folder, MOST_DUMPS);
    return NULL;
}

/* Those that no setting names. */
static bool has_own_donors(const sm_mutator *mutator)
{
    const sm_mutator_setup *setup = &mutator->setup;
    return sm_has_sequence(mutator) && setup->donors.count &&
           (setup->kind == SM_CROSSOVER || !setup->settings->donors);
}

static bool write_donors(sm_donors donors, const char *folder, sm_arena *arena, sm_error *error)
{
    sm_words words = {0};
    bool ok = sm_make_directories(folder, error);
    for (uint32_t i = 0; ok && i < donors.count; i++) {
        sm_module_write(donors.get(donors.context, i)->module, &words);
        ok = sm_write_file(sm_arena_format(arena, "%s/%06u.spv", folder, i), words.items,
                           words.count * sizeof *words.items, error);
    }
    sm_vector_free(&words);
    return ok;
}

static void write_log(const sm_mutator *mutator, const char *stem, sm_arena *arena, sm_text *log)
{
    const sm_mutator_setup *setup = &mutator->setup;
    sm_mutator_settings settings = *setup->settings;
    settings.error_dir = NULL;
    if (has_own_donors(mutator))
        settings.donors = sm_arena_format(arena, "%s.donors", stem);
    sm_text_format(log, "seed: %" PRIu64 "\n%s\nTo reproduce:\nspvmorph mutate ", setup->seed,
                   sm_text_string(&mutator->errors));
    sm_text_add_shell_word(log, sm_arena_format(arena, "%s.original.spv", stem));
    sm_text_format(log, " -o out.spv --mutator %s --seed %" PRIu64 " --calls %u --target-env %s",
                   sm_mutator_name(setup->kind), setup->seed, mutator->calls, setup->environment);
    sm_text value = {0};
    for (const sm_setting *setting = sm_settings; setting < sm_settings + SM_SETTING_COUNT;
         setting++) {
        value.count = 0;
        sm_format_setting(&settings, setting, &value);
        if (setting->scope == SM_OF_A_FUZZER || !value.count)
            continue;
        sm_text_add(log, " ");
        sm_add_setting_option(setting, log);
        sm_text_add(log, "=");
        sm_text_add_shell_word(log, value.items);
    }
    sm_text_add(log, "\n");
    sm_vector_free(&value);
}

#define FILE_OF(ending, vector)                                               \
    ((sm_output){sm_arena_format(arena, "%s." ending, stem), (vector)->items, \
                 (vector)->count * sizeof *(vector)->items, false})

static bool write_files(const sm_mutator *mutator, const char *stem, sm_arena *arena,
                        sm_error *error)
{
    sm_text log = {0}, json = {0};
    write_log(mutator, stem, arena, &log);
    sm_output files[5] = {FILE_OF("log", &log), FILE_OF("original.spv", &mutator->original),
                          FILE_OF("invalid.spv", &mutator->words)};
    size_t count = 3;
    const sm_bytes *recorded = &mutator->fuzzer.recording.bytes;
    sm_sequence sequence;
    if (sm_has_sequence(mutator) && sm_decode_sequence(arena, recorded, &sequence, error)) {
        sm_message_to_json(&sequence.whole->base, &json);
        files[count++] = FILE_OF("transformations.binary", recorded);
        files[count++] = FILE_OF("transformations.json", &json);
    }
    bool ok = sm_write_files(files, count, error);
    sm_vector_free(&log);
    sm_vector_free(&json);
    return ok;
}

bool sm_dump_mutator(const sm_mutator *mutator, const char *folder, uint32_t *serial,
                     sm_error *error)
{
    sm_arena arena = {0};
    folder = sm_arena_format(&arena, "%s/mutator", folder);
    const char *stem = sm_make_directories(folder, error)
                           ? claim_stem(folder, mutator->setup.kind, serial, &arena, error)
                           : NULL;
    bool ok = stem && write_files(mutator, stem, &arena, error) &&
              (!has_own_donors(mutator) ||
               write_donors(mutator->setup.donors, sm_arena_format(&arena, "%s.donors", stem),
                            &arena, error));
    sm_arena_free(&arena);
    return ok;
}
