#include "run/amber.h"

#include <ctype.h>
#include <strings.h>

#include "ir/binary.h"
#include "run/amber/writer.h"
#include "tools/spirv_tools.h"

bool sm_amber_write_shader(sm_amber_writer *w, const char *stage, const char *name,
                           const sm_words *words, uint32_t minor_version)
{
    sm_text assembly = {0};
    bool ok = sm_disassemble(words, SM_BARE_LINES, &assembly, w->error);
    sm_text_format(&w->declarations, "\nSHADER %s %s SPIRV-ASM TARGET_ENV spv1.%u\n", stage, name,
                   minor_version);
    /* Amber ends the shader at "END" even within a string, where a backslash changes nothing. */
    const char *rest = sm_text_string(&assembly);
    for (const char *end; (end = strstr(rest, "END")); rest = end + strlen("END"))
        sm_text_format(&w->declarations, "%.*sEN\\D", (int)(end - rest), rest);
    sm_text_format(&w->declarations, "%sEND\n\n", rest);
    sm_vector_free(&assembly);
    return ok;
}

static bool is_identifier(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!isalpha((unsigned char)*c) && *c != '_' && (c == name || !isdigit((unsigned char)*c)))
            return false;
    return *name && strcasecmp(name, "nan") != 0;
}

static bool attach_shader(sm_amber_writer *w, const char *stage)
{
    sm_vk_job *job = &w->job;
    if (!is_identifier(job->interface->name))
        return sm_fail_input(w->error, "Amber cannot spell the name of the entry point");
    sm_text_format(&w->pipeline, "  ATTACH shader ENTRY_POINT %s", job->interface->name);
    VkSpecializationInfo constants = sm_vk_specialization(job);
    for (uint32_t i = 0; i < constants.mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &constants.pMapEntries[i];
        if (entry->size != sizeof(uint32_t))
            return sm_fail_input(w->error,
                                 "Amber cannot specialize constant %u, which is not of 32 bits",
                                 entry->constantID);
        sm_text_format(
            &w->pipeline, " \\\n    SPECIALIZE %u AS uint32 %u", entry->constantID,
            (uint32_t)sm_read_bits((const uint8_t *)constants.pData + entry->offset, 32));
    }
    sm_text_add(&w->pipeline, "\n");
    sm_words words = {0};
    if (job->interface->stage == SpvExecutionModelVertex)
        sm_vk_write_capturing_shader(job, &job->bindings.items[job->bindings.count - 1].resource,
                                     &words);
    else
        sm_module_write(job->m, &words);
    bool ok = sm_amber_write_shader(w, stage, "shader", &words, sm_minor_version(job->m));
    sm_vector_free(&words);
    return ok;
}

static bool write_sections(sm_amber_writer *w)
{
    const uint32_t *groups = w->job.inputs->groups;
    SpvExecutionModel stage = w->job.interface->stage;
    if (stage != SpvExecutionModelGLCompute && stage != SpvExecutionModelFragment &&
        stage != SpvExecutionModelVertex)
        return sm_fail_input(w->error, "only compute, fragment and vertex shaders can be run");
    if (!sm_vk_list_bindings(&w->job))
        return sm_fail_input(w->error, "%s", sm_text_string(&w->job.outcome->message));
    if (stage == SpvExecutionModelFragment)
        return attach_shader(w, "fragment") && sm_amber_bind_resources(w) &&
               sm_amber_draw_triangle(w);
    if (stage == SpvExecutionModelVertex)
        return attach_shader(w, "vertex") && sm_amber_bind_resources(w) && sm_amber_draw_points(w);
    sm_text_format(&w->commands, "RUN pipeline %u %u %u\n", groups[0], groups[1], groups[2]);
    return attach_shader(w, "compute") && sm_amber_bind_resources(w);
}

static void join_sections(const sm_amber_writer *w, const sm_launch *launch, sm_text *script)
{
    uint32_t minor = sm_minor_version(launch->module);
    sm_text_format(script, "#!amber\n# Run it with: amber -d -v 1.%u FILE\n",
                   minor <= 3   ? 1
                   : minor <= 5 ? 2
                                : 3);
    sm_amber_request_features(launch, script);
    sm_text_format(script,
                   "SET ENGINE_DATA fence_timeout_ms 60000\n%s\nPIPELINE %s pipeline\n%sEND\n\n%s",
                   w->declarations.items,
                   launch->interface.stage == SpvExecutionModelGLCompute ? "compute" : "graphics",
                   w->pipeline.items, w->commands.items);
    if (w->checks.count)
        sm_text_format(script, "\n# IDX counts bytes. GE and LE bound what Vulkan lets vary.\n%s",
                       w->checks.items);
}

bool sm_write_amber(const sm_launch *launch, const sm_result *expected, sm_text *script,
                    sm_error *error)
{
    sm_arena arena = {0};
    sm_result start = {0};
    sm_device_outcome outcome = {0};
    sm_amber_writer w = {{.arena = &arena,
                          .m = launch->module,
                          .interface = &launch->interface,
                          .inputs = launch->inputs,
                          .runs = true,
                          .result = &start,
                          .outcome = &outcome},
                         expected,
                         .error = error};
    sm_start_result(&start, launch);
    bool ok = write_sections(&w);
    if (ok)
        join_sections(&w, launch, script);
    sm_text *texts[] = {&w.declarations, &w.pipeline, &w.commands, &w.checks, &outcome.message};
    for (size_t i = 0; i < SM_COUNT_OF(texts); i++)
        sm_vector_free(texts[i]);
    sm_result_free(&start);
    sm_arena_free(&arena);
    return ok;
}
