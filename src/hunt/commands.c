#include "hunt/commands.h"

#include <string.h>

#include "ir/binary.h"

#define ADD(arena, list, ...) add_words(arena, list, (const char *const[]){__VA_ARGS__, NULL})

static void add_words(sm_arena *arena, sm_word_list *list, const char *const *words)
{
    for (; *words; words++)
        sm_list_push(arena, list, *words);
}

static bool has_word(sm_word_list words, const char *part)
{
    for (uint32_t i = 0; i < words.count; i++)
        if (strstr(words.items[i], part))
            return true;
    return false;
}

static void add_optimiser(sm_commands *c, const sm_target *target, sm_environment environment,
                          sm_arena *arena)
{
    ADD(arena, &c->compile, "{in}", "-o", "{out}");
    ADD(arena, &c->check, target->checker, "--target-env", environment.name, "{out}");
    for (sm_relaxation flag = 0; flag < SM_RELAXATION_COUNT; flag++) {
        if (!environment.relaxed[flag])
            continue;
        ADD(arena, &c->check, sm_relaxation_flag(flag));
        /* spirv-opt lacks these two, and needs neither in its default environment. */
        if (flag != SM_UNIFORM_BUFFER_STANDARD_LAYOUT && flag != SM_ALLOW_LOCAL_SIZE_ID)
            ADD(arena, &c->compile, sm_relaxation_flag(flag));
    }
}

static uint32_t first_stage(const sm_words *module)
{
    for (uint32_t at = SM_HEADER_WORDS; at + 1 < module->count;
         at += SM_MAX(module->items[at] >> SpvWordCountShift, 1))
        if ((module->items[at] & SpvOpCodeMask) == SpvOpEntryPoint)
            return module->items[at + 1];
    return SpvExecutionModelGLCompute;
}

/* glslang tells the stage from the file's name. SPIRV-Cross compiles the first entry point. */
static const char *glsl_extension(const sm_words *module)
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
    for (size_t i = 0; i < SM_COUNT_OF(stages); i++)
        if (stages[i].model == first_stage(module))
            return stages[i].extension;
    return "comp";
}

static void add_cross_compiler(sm_commands *c, const sm_target *target, const sm_words *module,
                               sm_arena *arena)
{
    const char *source = sm_arena_format(arena, "{scratch}/out.%s", glsl_extension(module));
    uint32_t minor = sm_minor_version_of(module);
    ADD(arena, &c->compile, "{in}", "--output", source);
    if (c->gives_module)
        ADD(arena, &c->check, target->checker, "-V", "--target-env",
            minor <= 3   ? "vulkan1.1"
            : minor <= 5 ? "vulkan1.2"
                         : "vulkan1.3",
            source, "-o", "{out}");
}

static bool writes_vulkan_glsl(sm_word_list flags)
{
    bool for_vulkan = false;
    for (uint32_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        if (strcmp(flag, "--hlsl") == 0 || strcmp(flag, "--msl") == 0)
            return false;
        for_vulkan |= strcmp(flag, "-V") == 0 || strcmp(flag, "--vulkan-semantics") == 0;
    }
    return for_vulkan;
}

sm_commands sm_commands_for(const sm_target *target, sm_word_list flags, sm_environment environment,
                            const sm_words *module, sm_arena *arena)
{
    sm_commands c = {.gives_module = target->type == SM_COMMAND ? has_word(flags, "{out}")
                                                                : target->type == SM_SPIRV_OPT ||
                                                                      writes_vulkan_glsl(flags)};
    ADD(arena, &c.compile, target->program);
    for (uint32_t i = 0; i < flags.count; i++)
        ADD(arena, &c.compile, flags.items[i]);
    if (target->type == SM_SPIRV_OPT)
        add_optimiser(&c, target, sm_environment_for(module, environment), arena);
    else if (target->type == SM_SPIRV_CROSS)
        add_cross_compiler(&c, target, module, arena);
    return c;
}

const char *sm_placeholder_at(const char *at, const char **file)
{
    static const char *const placeholders[][2] = {
        {"{in}", "/in.spv"}, {"{out}", "/out.spv"}, {"{scratch}", ""}};
    for (size_t i = 0; i < SM_COUNT_OF(placeholders); i++) {
        *file = placeholders[i][1];
        if (sm_starts_with(at, placeholders[i][0]))
            return placeholders[i][0];
    }
    return NULL;
}

const char **sm_fill_in(sm_word_list words, const char *folder, sm_arena *arena)
{
    const char **argv = sm_arena_new(arena, const char *, words.count + 1);
    sm_text word = {0};
    for (uint32_t i = 0; i < words.count; i++) {
        word.count = 0;
        for (const char *at = words.items[i], *file; *at;) {
            const char *placeholder = i ? sm_placeholder_at(at, &file) : NULL;
            if (placeholder)
                sm_text_format(&word, "%s%s", folder, file);
            else
                sm_text_append(&word, at, 1);
            at += placeholder ? strlen(placeholder) : 1;
        }
        argv[i] = sm_arena_format(arena, "%s", sm_text_string(&word));
    }
    sm_vector_free(&word);
    return argv;
}
