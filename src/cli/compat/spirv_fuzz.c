/* spirv-fuzz's command line: its flags, files and exit statuses. */
#include "cli/compat/spirv_fuzz.h"
#include "cli/compat/shell_test.h"

#include <malloc.h>
#include <string.h>

#include "engine/fuzzer.h"
#include "engine/render_red.h"
#include "ir/binary.h"
#include "sequence/json.h"
#include "shader/audit.h"

enum {
    /* A variant has from FEWEST_STEPS up to that many times 2^DOUBLINGS entries, which gives about
     * spirv-fuzz's mean of 740. */
    FEWEST_STEPS = 125,
    DOUBLINGS = 4,
    KEPT_BYTES = 16 << 20,
};

static void print_warning(void *context, const char *message)
{
    (void)context;
    printf("warning: %s\n", message);
}

/* The stem ends at the last dot, even one in a folder's name. */
static const char *beside(sm_arena *arena, const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return sm_arena_format(arena, "%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path,
                           extension);
}

/* `whole` is what `recording` holds, or NULL if that has to be read back. */
static bool write_outputs(sm_invocation *call, const sm_compat_run *run, const sm_words *module,
                          const sm_recording *recording, const Sm__TransformationSequence *whole)
{
    const char *path = run->outputs.items[0];
    sm_text json = {0};
    sm_sequence sequence = {.whole = whole};
    bool has_sequence = recording && !sm_is_stream(path);
    if (has_sequence && !whole &&
        !sm_decode_sequence(&call->arena, &recording->bytes, &sequence, &call->error))
        return false;
    if (has_sequence)
        sm_message_to_json(&sequence.whole->base, &json);
    const sm_output files[] = {
        {strcmp(path, "-") == 0 ? "/dev/stdout" : path, module->items,
         module->count * sizeof *module->items, false},
        {beside(&call->arena, path, ".transformations"),
         has_sequence ? recording->bytes.items : NULL, has_sequence ? recording->bytes.count : 0,
         false},
        {beside(&call->arena, path, ".transformations_json"), json.items, json.count, false},
    };
    bool ok = sm_write_files(files, has_sequence ? SM_COUNT_OF(files) : 1, &call->error);
    sm_vector_free(&json);
    return ok;
}

static sm_inspector validation_if(bool wanted, sm_shader *shader)
{
    return wanted ? sm_validate_steps(shader) : (sm_inspector){0};
}

static void drop_no_ops(sm_module *m)
{
    for (sm_handle handle = SM_MARKERS + 1; handle < m->inst_count; handle++)
        if (sm_at(m, handle)->op == SpvOpNop && !sm_is_removed(sm_at(m, handle)))
            sm_remove(m, sm_at(m, handle));
}

static bool fuzz(sm_invocation *call, sm_compat_run *run)
{
    sm_shader *shader = &run->input.shader;
    sm_donor_pool donors = sm_new_donor_pool(call->warnings);
    sm_fuzzer fuzzer = {0};
    bool ok = sm_add_donor_list(&donors, run->donors, &call->error);
    if (ok && !run->seed_given)
        sm_print_seed(run->seed);

    sm_random random = {run->seed};
    uint32_t least = (uint32_t)FEWEST_STEPS << sm_random_below(&random, DOUBLINGS);
    const sm_fuzz_options options = {.classic = true,
                                     .all_kinds = run->all_passes,
                                     .for_wgsl = run->language,
                                     .strategy = (sm_strategy)run->strategy,
                                     .donors = sm_donors_of(&donors),
                                     .pass_inspector =
                                         validation_if(run->validates_passes, shader)};
    ok = ok && sm_fuzz(&fuzzer, &shader->state, run->seed,
                       sm_random_between(&random, least, 2 * least), &options, &call->error);
    if (ok) {
        drop_no_ops(&fuzzer.state.module);
        sm_module_write(&fuzzer.state.module, &shader->words);
        ok = write_outputs(call, run, &shader->words, &fuzzer.recording, NULL);
    }
    sm_fuzzer_free(&fuzzer);
    sm_donor_pool_free(&donors);
    return ok;
}

static bool replay_or_shrink(sm_invocation *call, sm_compat_run *run)
{
    sm_replay_input *input = &run->input;
    sm_shader *shader = &input->shader;
    const char *path = run->replay ? run->replay : run->shrink;
    sm_inspector inspector = validation_if(run->validates_replay, shader);
    sm_recording recording = {0};
    bool ok = sm_load_sequence(call, path, true, input);
    if (ok && run->shrink) {
        ok = sm_compat_shrink(call, run, inspector);
    } else if (ok) {
        ok = sm_replay(&shader->state, &input->steps,
                       sm_entries_in_range(run->range, input->steps.count), inspector,
                       &call->error) ||
             sm_fail_within(&call->error, "%s", path);
        sm_keep_applied(&input->steps);
        sm_module_write(&shader->state.module, &shader->words);
    }
    if (ok) {
        sm_record_replayed(input, &input->steps, &recording);
        bool is_as_read = !run->shrink && input->steps.count == input->sequence.count;
        ok = write_outputs(call, run, &shader->words, &recording,
                           is_as_read ? input->sequence.whole : NULL);
    }
    sm_vector_free(&recording.bytes);
    return ok;
}

static bool render_red(sm_invocation *call, sm_compat_run *run)
{
    sm_shader *shader = &run->input.shader;
    if (!sm_force_render_red(&shader->state, &call->error))
        return sm_fail_within(&call->error, "%s", shader->name);
    sm_module_write(&shader->state.module, &shader->words);
    return write_outputs(call, run, &shader->words, NULL, NULL);
}

static const char *why_not_mode(const sm_invocation *call, const sm_compat_run *run)
{
    bool has_sequence = run->replay || run->shrink, has_test = call->operands.count > 1;
    if (run->outputs.count > 1)
        return "-o is given twice";
    if (run->replay && run->shrink)
        return "--replay and --shrink exclude each other";
    if (run->renders_red)
        return has_sequence || run->validates_replay
                   ? "--force-render-red does not go with --replay, --shrink or --replay-validation"
                   : NULL;
    if (run->validates_replay && !has_sequence)
        return "--replay-validation needs --replay or --shrink";
    if (has_test != (run->shrink != NULL))
        return has_test ? "only --shrink takes a test, or any argument beyond the input"
                        : "--shrink needs a test";
    if (has_sequence == (run->donors != NULL))
        return has_sequence ? "--donors does not go with --replay or --shrink"
                            : "fuzzing needs --donors; the list may be empty";
    return NULL;
}

static bool run_program(sm_invocation *call)
{
    sm_compat_run run = {.strategy = SM_STRATEGY_LOOPED, .prefix = "temp_"};
    int64_t seed = (int64_t)sm_draw_seed(), step_limit = 250;
    const sm_option options[] = {
        {"-o", NULL, "FILE", "the module; .transformations and .transformations_json go beside it",
         .texts = &run.outputs, .required = true},
        {"--donors", NULL, "LIST", "fuzz; the file has a module's path on each line",
         .text = &run.donors, .may_be_empty = true},
        {"--seed", NULL, "N", "default: drawn, and printed", .signed_number = &seed,
         .given = &run.seed_given},
        {"--enable-all-passes", NULL, NULL, "by default each run draws about half",
         .flag = &run.all_passes},
        {"--repeated-pass-strategy", NULL, SM_STRATEGIES, "how the next pass is chosen (looped)",
         .choice = &run.strategy},
        {"--fuzzing-target", NULL, SM_LANGUAGES, "wgsl avoids what WGSL cannot express",
         .choice = &run.language},
        {"--fuzzer-pass-validation", NULL, NULL, "validate after each pass",
         .flag = &run.validates_passes},
        {"--replay", NULL, "SEQ", "apply a recorded sequence", .text = &run.replay},
        {"--replay-range", NULL, "N",
         "the first N entries; if negative, all but the last -N; 0 is all",
         .signed_number = &run.range},
        {"--replay-validation", NULL, NULL, "validate after each entry",
         .flag = &run.validates_replay},
        {"--shrink", NULL, "SEQ", "drop entries while TEST, given the variant's path, exits 0",
         .text = &run.shrink},
        {"--shrinker-step-limit", NULL, "N", "the most tests to run (250)",
         .signed_number = &step_limit},
        {"--shrinker-temp-file-prefix", NULL, "P", "candidates are P0000.spv and so on (temp_)",
         .text = &run.prefix, .may_be_empty = true},
        {"--force-render-red", NULL, NULL, "make a fragment shader put out red, and keep its code",
         .flag = &run.renders_red},
        {0},
    };
    call->warnings = (sm_warnings){print_warning, NULL};
    if (!sm_parse_options(call, options))
        return false;
    /* Scripts rely on these: a signed seed from Java, -1 for no limit, a variable left empty. */
    run.seed = (uint32_t)seed;
    run.step_limit = (uint32_t)step_limit;
    if (run.donors && !*run.donors)
        run.donors = NULL;
    const char *objection = why_not_mode(call, &run), *input = call->operands.items[0];
    if (objection)
        return sm_fail_usage(&call->error, "%s", objection);

    sm_load_options loading = sm_load_options_of(call);
    loading.environment.universal = true;
    loading.facts_path = beside(&call->arena, input, ".facts");
    bool ok = sm_shader_load(&run.input.shader, input, loading, &call->error) &&
              (run.renders_red ? render_red
               : run.donors    ? fuzz
                               : replay_or_shrink)(call, &run);
    sm_replay_input_free(&run.input);
    return ok;
}

static const sm_command command = {
    .program = "spirv-fuzz",
    .usage = "[OPTION...] IN -o OUT (--donors=LIST | --replay=SEQ | --force-render-red |\n"
             "                  --shrink=SEQ [--] TEST [ARG...])",
    .summary = "spvmorph behind the command line of spirv-fuzz",
    .run = run_program,
    .fewest_operands = 1,
    .most_operands = UINT32_MAX,
    .validates = true,
    .last_value_wins = true,
};

int main(int argc, char **argv)
{
    /* A run is over in milliseconds, and memory that is given back has to be faulted in again. */
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    return sm_run_compat_program(&command, argc, argv);
}
