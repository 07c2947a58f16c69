#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "cli/cli.h"
#include "cli/inputs.h"
#include "run/amber.h"
#include "run/explain.h"
#include "run/input_facts.h"
#include "run/picture.h"
#include "run/vulkan/vulkan.h"
#include "sequence/json.h"

enum {
    ON_INTERPRETER,
    ON_VULKAN,
};

enum {
    RAW,
    PNG,
    INPUTS,
    FACTS,
    AMBER,
    OUTPUT_COUNT
};

typedef struct {
    sm_invocation *call;
    sm_input_options in;
    sm_vulkan_options vulkan;
    int executor;
    bool has_executor, compare, in_process;
    uint64_t step_limit;
    const char *paths[OUTPUT_COUNT];
    FILE *summary;

    sm_shader shader;
    sm_result interpreted, from_device;
    sm_text text;
} job;

static bool settle_executor(job *j)
{
    bool compile_only = j->in.sources.pipeline_only;
    bool needs_vulkan = j->vulkan.validate || compile_only;
    if (!j->has_executor && (j->vulkan.icd || j->vulkan.device || j->in_process || needs_vulkan))
        j->executor = ON_VULKAN;
    if (needs_vulkan && j->executor == ON_INTERPRETER && !j->compare)
        return sm_fail_usage(&j->call->error, "%s is for --on vulkan",
                             compile_only ? "--compile-only" : "--validate");
    if (compile_only &&
        (j->compare || j->paths[RAW] || j->paths[PNG] || j->paths[FACTS] || j->paths[AMBER]))
        return sm_fail_usage(&j->call->error, "--compile-only gives nothing to compare or write");
    return true;
}

static bool check_outputs(job *j)
{
    j->summary = stdout;
    for (uint32_t i = 0; i < OUTPUT_COUNT; i++) {
        const char *path = j->paths[i];
        if (!path)
            continue;
        if (strcmp(path, "-") == 0)
            return sm_fail_usage(&j->call->error, "for standard output, write /dev/stdout");
        if (sm_is_input_file(j->call, &j->in, path))
            return sm_fail_usage(&j->call->error,
                                 "the output would replace %s; give it another name", path);
        for (uint32_t k = 0; k < i && !sm_is_stream(path); k++)
            if (j->paths[k] && (!strcmp(path, j->paths[k]) || sm_is_same_file(path, j->paths[k])))
                return sm_fail_usage(&j->call->error, "two outputs are named %s", path);
        if (sm_results_stream(path) == stderr)
            j->summary = stderr;
    }
    return true;
}

/* Writes those of the two files that were asked for, and frees their content. */
static bool write_pair(job *j, uint32_t first, sm_bytes content[2])
{
    sm_output outputs[2];
    size_t count = 0;
    for (uint32_t i = 0; i < 2; i++)
        if (j->paths[first + i])
            outputs[count++] =
                (sm_output){j->paths[first + i], content[i].items, content[i].count, false};
    bool ok = sm_write_files(outputs, count, &j->call->error);
    sm_vector_free(&content[0]);
    sm_vector_free(&content[1]);
    return ok;
}

/* Before the run, since they are most wanted when it goes wrong. */
static bool save_inputs(job *j)
{
    sm_bytes content[2] = {0};
    if (j->paths[INPUTS])
        sm_inputs_to_json(&j->in.launch, &j->text);
    sm_vector_copy(&content[0], &j->text);
    j->text.count = 0;
    if (j->paths[FACTS])
        sm_message_to_json(&sm_facts_of_inputs(&j->call->arena, &j->in.launch)->base, &j->text);
    sm_vector_copy(&content[1], &j->text);
    j->text.count = 0;
    return write_pair(j, INPUTS, content);
}

static bool write_result(job *j, const sm_result *result)
{
    sm_bytes content[2] = {0};
    const sm_part *picture = NULL;
    for (uint32_t i = 0; i < result->count; i++)
        if (!picture && result->items[i].image.format)
            picture = &result->items[i];
    if (j->paths[PNG] && !picture)
        return sm_fail_input(&j->call->error, "%s: it writes no attachment or image for --png",
                             j->shader.name);
    if (j->paths[PNG] &&
        !sm_encode_png(picture->image, &picture->bytes, &content[1], &j->call->error)) {
        sm_vector_free(&content[1]);
        return sm_fail_within(&j->call->error, "%s", j->paths[PNG]);
    }
    for (uint32_t i = 0; j->paths[RAW] && i < result->count; i++)
        sm_vector_append(&content[0], result->items[i].bytes.items, result->items[i].bytes.count);
    return write_pair(j, RAW, content);
}

static void print_parts(job *j, const sm_result *result)
{
    for (uint32_t i = 0; i < result->count; i++) {
        const sm_part *part = &result->items[i];
        uint64_t hash = 0xcbf29ce484222325u;
        for (uint32_t at = 0; at < part->bytes.count; at++)
            hash = (hash ^ part->bytes.items[at]) * 0x100000001b3u;
        j->text.count = 0;
        sm_name_part(part, &j->text);
        fprintf(j->summary, "%s: %u bytes, fnv1a %016" PRIx64 "\n", j->text.items,
                part->bytes.count, hash);
    }
    j->text.count = 0;
}

static void print_tally(const job *j, sm_tally tally)
{
    fprintf(j->summary, "written: %u exact, %u approximate, %u not judged\n", tally.exact,
            tally.approximate, tally.not_judged);
}

static bool interpret(job *j)
{
    sm_interpretation run = sm_interpret(&j->in.launch, j->step_limit, &j->interpreted);
    if (run.conclusion == SM_FINISHED)
        return true;
    if (run.conclusion == SM_UNDEFINED_BEHAVIOUR)
        j->call->failure_status = SM_EXIT_UNDEFINED_BEHAVIOUR;
    sm_explain_interpretation(&run, &j->in.launch, &j->text);
    return sm_fail_input(&j->call->error, "%s: %.*s", j->shader.name, (int)j->text.count - 1,
                         j->text.items);
}

/* Before the device runs, since that may crash. */
static bool save_script(job *j, const sm_result *expected)
{
    sm_error *error = &j->call->error;
    if (!j->paths[AMBER])
        return true;
    if (!sm_write_amber(&j->in.launch, expected, &j->text, error))
        return sm_fail_within(error, "%s: no Amber script", j->shader.name);
    bool ok = sm_write_file(j->paths[AMBER], j->text.items, j->text.count, error);
    j->text.count = 0;
    return ok;
}

static bool run_on_device(job *j)
{
    sm_error *error = &j->call->error;
    if (!sm_is_vulkan(j->shader.environment))
        return sm_fail_input(error, "%s: it is not valid for Vulkan, only for %s", j->shader.name,
                             j->shader.environment.name);
    if (!j->in_process) {
        j->vulkan.worker = sm_worker_arguments(&j->call->arena);
        j->vulkan.limits.stop = sm_prepare_for_children();
    }
    sm_vulkan *vulkan = sm_open_vulkan(&j->vulkan, error);
    if (!vulkan)
        return false;
    fprintf(j->summary, "device: %s\n", sm_vulkan_description(vulkan));
    fflush(j->summary);
    sm_device_outcome outcome = {0};
    bool ok =
        sm_run_on_vulkan(vulkan, &j->in.launch,
                         j->in.sources.pipeline_only ? NULL : &j->from_device, &outcome, error);
    sm_close_vulkan(vulkan);
    if (outcome.log.count)
        fprintf(stderr, "%s%s", outcome.log.items,
                sm_ends_with(outcome.log.items, "\n") ? "" : "\n");
    if (ok && outcome.ending != SM_DEVICE_DONE)
        ok = sm_fail_input(error, "%s: %s", j->shader.name, sm_text_string(&outcome.message));
    sm_vector_free(&outcome.message);
    sm_vector_free(&outcome.log);
    return ok;
}

static bool judge(job *j)
{
    sm_comparison comparison = sm_compare_results(&j->interpreted, &j->from_device, &j->in.inputs);
    print_tally(j, comparison.tally);
    if (!comparison.part) {
        fputs("the device agrees with the interpreter\n", j->summary);
        return true;
    }
    sm_explain_difference(&comparison, &j->in.launch, NULL, &j->text);
    fputs(j->text.items, j->summary);
    fflush(j->summary);
    return sm_fail_input(&j->call->error, "%s: the device's result differs from the interpreter's",
                         j->shader.name);
}

static bool execute(job *j)
{
    bool interprets = j->compare || j->executor == ON_INTERPRETER;
    bool uses_device = j->compare || j->executor == ON_VULKAN;
    if ((interprets && !interpret(j)) || !save_script(j, interprets ? &j->interpreted : NULL) ||
        (uses_device && !run_on_device(j)))
        return false;
    if (j->in.sources.pipeline_only) {
        fputs("compiled\n", j->summary);
        return true;
    }
    const sm_result *result = uses_device ? &j->from_device : &j->interpreted;
    if (!write_result(j, result))
        return false;
    print_parts(j, result);
    if (!uses_device)
        print_tally(j, sm_tally_result(result));
    return !j->compare || judge(j);
}

static bool run(sm_invocation *call)
{
    job j = {call, .vulkan = {.limits = {.seconds = 60}}, .step_limit = SM_DEFAULT_STEP_LIMIT};
    const sm_option options[] = {
        {"--on", NULL, "interp|vulkan", "default: vulkan if an option needs it, or else interp",
         .choice = &j.executor, .given = &j.has_executor},
        {"--compare", NULL, NULL, "run on both, and explain the first difference",
         .flag = &j.compare},
        SM_INPUT_OPTIONS(&j.in),
        {"--raw", NULL, "FILE", "write the writable buffers, then attachments and other outputs",
         .text = &j.paths[RAW]},
        {"--png", NULL, "FILE", "write the first attachment or storage image",
         .text = &j.paths[PNG]},
        {"--save-inputs", NULL, "FILE", "write all inputs, for --inputs", .text = &j.paths[INPUTS]},
        {"--save-facts", NULL, "FILE", "write the values of uniforms as facts",
         .text = &j.paths[FACTS]},
        {"--amber", NULL, "FILE", "write an Amber script that checks the interpreter's result",
         .text = &j.paths[AMBER]},
        {"--step-limit", NULL, "N", "instructions that the interpreter may run (200000000)",
         .number = &j.step_limit, .least = 1, .most = INT64_MAX},
        {"--icd", NULL, "FILE", "a driver's JSON file; default: those installed",
         .text = &j.vulkan.icd},
        {"--device", NULL, "NAME|INDEX", "part of a name will do; default: the first",
         .text = &j.vulkan.device},
        {"--timeout", NULL, "SECONDS", "for the driver (60)", .seconds = &j.vulkan.limits.seconds},
        {"--validate", NULL, NULL, "use the Khronos validation layers", .flag = &j.vulkan.validate},
        {"--compile-only", NULL, NULL, "only create the pipeline; takes any stage",
         .flag = &j.in.sources.pipeline_only},
        {"--in-process", NULL, NULL, "load the driver into this process, for a debugger",
         .flag = &j.in_process},
        {0},
    };
    bool ok = sm_parse_options(call, options) && sm_parse_input_options(call, &j.in) &&
              settle_executor(&j) && check_outputs(&j) &&
              sm_shader_load(&j.shader, call->operands.items[0], sm_load_options_of(call),
                             &call->error) &&
              sm_load_inputs(call, &j.in, &j.shader) && save_inputs(&j) && execute(&j);
    sm_result_free(&j.interpreted);
    sm_result_free(&j.from_device);
    sm_vector_free(&j.text);
    sm_input_options_free(&j.in);
    sm_shader_free(&j.shader);
    return ok;
}

const sm_command sm_run_shader_command = {
    .name = "run",
    .usage = "run IN [--on interp|vulkan | --compare] [OPTION...]",
    .summary = "Runs a shader on the interpreter or on a Vulkan driver",
    .run = run,
    .validates = true,
    .fewest_operands = 1,
    .most_operands = 1,
};

static bool serve(sm_invocation *call)
{
    return sm_parse_options(call, (const sm_option[]){{0}}) && sm_serve_vulkan(&call->error);
}

const sm_command sm_vulkan_worker_command = {
    .name = "vulkan-worker",
    .usage = "vulkan-worker",
    .summary = "Holds a Vulkan driver for the command that started it",
    .run = serve,
    .is_hidden = true,
};
