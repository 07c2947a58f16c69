#include "hunt/target.h"

#include <signal.h>
#include <string.h>

#include "base/file.h"

struct sm_tool {
    const char *name, *package;
    const char *checker, *checker_package;
    sm_arguments (*arguments)(sm_phase phase, const sm_shader *shader, sm_arena *arena);
};

static sm_arguments optimiser_arguments(sm_phase phase, const sm_shader *shader, sm_arena *arena)
{
    (void)arena;
    sm_arguments arguments =
        phase == SM_COMPILE
            ? (sm_arguments){{"-O", "{in}", "-o", "{scratch}/out.spv"}}
            : (sm_arguments){{"--target-env", shader->environment.name, "{scratch}/out.spv"}};
    size_t count = phase == SM_COMPILE ? 4 : 3;
    for (sm_relaxation flag = 0; flag < SM_RELAXATION_COUNT; flag++) {
        /* spirv-opt lacks these two, and needs neither in its default environment. */
        bool only_for_vulkan =
            flag == SM_UNIFORM_BUFFER_STANDARD_LAYOUT || flag == SM_ALLOW_LOCAL_SIZE_ID;
        if (shader->environment.relaxed[flag] && !(phase == SM_COMPILE && only_for_vulkan))
            arguments.words[count++] = sm_relaxation_flag(flag);
    }
    return arguments;
}

/* glslang tells the stage from the file's name. SPIRV-Cross compiles the first entry point. */
static const char *glsl_extension(const sm_module *m)
{
    static const struct {
        SpvExecutionModel model;
        const char *extension;
    } stages[] = {
        {SpvExecutionModelVertex, "vert"},
        {SpvExecutionModelTessellationControl, "tesc"},
        {SpvExecutionModelTessellationEvaluation, "tese"},
        {SpvExecutionModelGeometry, "geom"},
        {SpvExecutionModelFragment, "frag"},
        {SpvExecutionModelRayGenerationKHR, "rgen"},
        {SpvExecutionModelIntersectionKHR, "rint"},
        {SpvExecutionModelAnyHitKHR, "rahit"},
        {SpvExecutionModelClosestHitKHR, "rchit"},
        {SpvExecutionModelMissKHR, "rmiss"},
        {SpvExecutionModelCallableKHR, "rcall"},
        {SpvExecutionModelTaskNV, "task"},
        {SpvExecutionModelTaskEXT, "task"},
        {SpvExecutionModelMeshNV, "mesh"},
        {SpvExecutionModelMeshEXT, "mesh"},
    };
    const sm_inst *entry_point = sm_first(m, sm_at(m, SM_ENTRY_POINTS));
    for (size_t i = 0; entry_point && i < SM_COUNT_OF(stages); i++)
        if (stages[i].model == sm_arg(m, entry_point, 0))
            return stages[i].extension;
    return "comp";
}

static sm_arguments cross_arguments(sm_phase phase, const sm_shader *shader, sm_arena *arena)
{
    const char *glsl =
        sm_arena_format(arena, "{scratch}/out.%s", glsl_extension(&shader->state.module));
    if (phase == SM_COMPILE)
        return (sm_arguments){{"-V", "{in}", "--output", glsl}};
    uint32_t minor = sm_minor_version(&shader->state.module);
    const char *vulkan = minor <= 3 ? "vulkan1.1" : minor <= 5 ? "vulkan1.2" : "vulkan1.3";
    return (sm_arguments){{"-V", "--target-env", vulkan, glsl, "-o", "{scratch}/back.spv"}};
}

static const sm_tool tools[] = {
    {"spirv-opt", "spirv-tools", "spirv-val", "spirv-tools", optimiser_arguments},
    {"spirv-cross", "spirv-cross", "glslangValidator", "glslang-tools", cross_arguments},
};

/* One that lies beside the compiler is of the same release, so it comes first. */
static const char *find_checker(const sm_target *target, sm_arena *arena)
{
    int folder = (int)(sm_base_name(target->compiler) - target->compiler);
    const char *beside = sm_find_program(
        arena, sm_arena_format(arena, "%.*s%s", folder, target->compiler, target->tool->checker));
    return beside ? beside : sm_find_program(arena, target->tool->checker);
}

bool sm_target_open(sm_target *target, const char *spec, sm_arena *arena, sm_error *error)
{
    size_t length = strcspn(spec, "=");
    *target = (sm_target){.spec = spec};
    for (size_t i = 0; i < SM_COUNT_OF(tools); i++)
        if (strlen(tools[i].name) == length && strncmp(spec, tools[i].name, length) == 0)
            target->tool = &tools[i];
    const sm_tool *tool = target->tool;
    if (!tool || (spec[length] && !spec[length + 1]))
        return sm_fail_usage(
            error, "unknown target '%s'; use spirv-opt[=PATH] or spirv-cross[=PATH]", spec);

    const char *program = spec[length] ? spec + length + 1 : tool->name;
    if (!(target->compiler = sm_find_program(arena, program)))
        return sm_fail(error, SM_ERROR_SYSTEM,
                       "%s: no such program (Debian has %s in the package %s)", program, tool->name,
                       tool->package);
    if (!(target->checker = find_checker(target, arena)))
        return sm_fail(
            error, SM_ERROR_SYSTEM,
            "%s: no such program, and it checks what %s writes (Debian has it in the package %s)",
            tool->checker, tool->name, tool->checker_package);
    return true;
}

const char *sm_target_tool_name(const sm_target *target)
{
    return target->tool->name;
}

sm_arguments sm_target_arguments(const sm_target *target, sm_phase phase, const sm_shader *shader,
                                 sm_arena *arena)
{
    return target->tool->arguments(phase, shader, arena);
}

const char *sm_trial_result_name(sm_trial_result result)
{
    static const char *const names[] = {
        [SM_PASSED] = "passed",
        [SM_UNSUPPORTED] = "unsupported",
        [SM_OVER_LIMIT] = "over the limits",
        [SM_UNJUDGED] = "unjudged",
        [SM_CRASH] = "crash",
        [SM_ERROR] = "error",
        [SM_INVALID_OUTPUT] = "invalid-output",
    };
    return names[result];
}

static sm_trial_result judge(sm_trial *trial, sm_phase phase)
{
    sm_ending ending = trial->outcome.ending;
    if (sm_succeeded(&trial->outcome))
        return SM_PASSED;
    if (ending == SM_TIMED_OUT || ending == SM_OUT_OF_MEMORY)
        return SM_OVER_LIMIT;
    /* SIGKILL comes from the system or a person, never from a fault of the compiler's own. */
    if (ending == SM_STOPPED || (ending == SM_SIGNALLED && trial->outcome.status == SIGKILL))
        return SM_UNJUDGED;

    trial->signature = sm_signature_of(&trial->outcome, trial->folder);
    if (phase == SM_CHECK)
        return trial->signature.is_crash ? SM_UNJUDGED : SM_INVALID_OUTPUT;
    if (trial->signature.is_crash)
        return SM_CRASH;
    const char *complaint = trial->signature.text;
    return strcasestr(complaint, "not supported") || strcasestr(complaint, "unsupported")
               ? SM_UNSUPPORTED
               : SM_ERROR;
}

static bool run_phase(sm_trial *trial, const char *program, sm_arguments arguments,
                      const char *input, sm_error *error)
{
    const char *argv[1 + SM_COUNT_OF(arguments.words)] = {program};
    for (size_t i = 0; arguments.words[i]; i++) {
        const char *word = arguments.words[i];
        if (sm_starts_with(word, "{scratch}"))
            word =
                sm_arena_format(&trial->arena, "%s%s", trial->folder, word + strlen("{scratch}"));
        argv[i + 1] = strcmp(word, "{in}") == 0 ? input : word;
    }
    return sm_run_command(argv, NULL, trial->limits, &trial->outcome, error);
}

bool sm_run_trial(sm_trial *trial, const sm_target *target, const sm_shader *shader,
                  const sm_words *module, sm_error *error)
{
    sm_arena_reset(&trial->arena);
    const char *input = sm_arena_format(&trial->arena, "%s/in.spv", trial->folder);
    /* An output left by an earlier run must never pass for this one's. */
    sm_remove_tree(trial->folder);
    if (!sm_make_directories(trial->folder, error) ||
        !sm_write_file(input, module->items, module->count * sizeof *module->items, error))
        return false;

    trial->result = SM_PASSED;
    for (sm_phase phase = SM_COMPILE; phase < SM_PHASE_COUNT && trial->result == SM_PASSED;
         phase++) {
        if (!run_phase(trial, phase == SM_COMPILE ? target->compiler : target->checker,
                       sm_target_arguments(target, phase, shader, &trial->arena), input, error))
            return false;
        trial->result = judge(trial, phase);
    }
    return true;
}

const char *sm_trial_summary(const sm_trial *trial)
{
    bool has_signature = sm_is_fault(trial->result) || trial->result == SM_UNSUPPORTED;
    return has_signature ? trial->signature.text : sm_trial_result_name(trial->result);
}

void sm_trial_free(sm_trial *trial)
{
    sm_arena_free(&trial->arena);
    sm_vector_free(&trial->outcome.output);
}
