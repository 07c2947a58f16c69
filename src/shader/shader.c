#include "shader/shader.h"

#include <string.h>

#include "analysis/calls.h"
#include "analysis/flow.h"
#include "base/file.h"
#include "ir/binary.h"
#include "ir/features.h"
#include "sequence/facts_file.h"
#include "shader/limits.h"

static bool decode(sm_shader *shader, const sm_bytes *bytes, bool *has_version, sm_error *error)
{
    if (!sm_is_named(shader->name, ".spvasm") || !bytes->count)
        return sm_words_from_bytes(bytes->items, bytes->count, &shader->words, error);
    if (memchr(bytes->items, 0, bytes->count))
        return sm_fail_input(error, "not assembly: it is binary or UTF-16, not UTF-8 text");
    /* The assembler would take all of such a file for one comment. */
    if (memchr(bytes->items, '\r', bytes->count) && !memchr(bytes->items, '\n', bytes->count))
        return sm_fail_input(error,
                             "its lines end with bare carriage returns; save it with LF or CRLF");
    return sm_assemble((const char *)bytes->items, bytes->count, &shader->words, has_version,
                       error);
}

static bool validate(sm_shader *shader, sm_error *error)
{
    const char *named = shader->environment.name;
    sm_error complaint;
    if (sm_choose_environment(&shader->words, &shader->environment, &complaint))
        return true;
    /* This is how the validator's parser reports a number that it has no name for. */
    if (sm_starts_with(complaint.message, "Invalid ") && strstr(complaint.message, ": "))
        return sm_fail_input(error,
                             "%.1000s; if the module is sound, it is newer than this build's "
                             "validator (SPIRV-Tools %s), so rebuild with a newer one",
                             complaint.message, sm_spirv_tools_version());
    return sm_fail_input(error, "invalid SPIR-V%s%s: %.2000s", named ? " for " : "",
                         named ? named : "", complaint.message);
}

/* Every variant starts as a copy, so what is worked out here is worked out once. */
static void analyse(sm_module *m)
{
    sm_type_summary(m, 0);
    sm_compute_calls(m);
    sm_for_children(function, m, sm_at(m, SM_FUNCTIONS))
        if (function->op == SpvOpFunction && sm_entry_block(m, function))
            sm_update_flow(m, function);
    sm_arena_free(&m->scratch);
}

static bool read_module(sm_shader *shader, const sm_bytes *bytes, sm_error *error)
{
    sm_module *m = &shader->state.module;
    bool has_version = true;
    if (!decode(shader, bytes, &has_version, error) || !sm_module_read(m, &shader->words, error))
        return false;
    if (sm_has_capability(m, SpvCapabilityKernel))
        return sm_fail_input(error, "an OpenCL kernel; only shaders are supported");
    if (!sm_check_limits(m, error))
        return false;
    if (!has_version) {
        sm_choose_version(&shader->words);
        m->version = shader->words.items[SM_VERSION_WORD];
    }
    return true;
}

bool sm_shader_read(sm_shader *shader, const char *name, const sm_bytes *module, sm_error *error)
{
    shader->name = sm_arena_format(&shader->arena, "%s", name);
    return read_module(shader, module, error) || sm_fail_within(error, "%s", name);
}

static sm_answer judge(const void *context, const sm_module *m)
{
    const sm_environment *environment = context;
    sm_words words = {0};
    sm_module_write(m, &words);
    sm_answer answer = SM_FINE;
    if (!sm_is_valid(&words, *environment))
        answer = sm_is_vulkan(*environment) &&
                         sm_is_valid(&words, sm_universal_for(&words, *environment))
                     ? SM_UNSOUND
                     : SM_INAPPLICABLE;
    sm_vector_free(&words);
    return answer;
}

bool sm_shader_validate(sm_shader *shader, sm_environment wanted, sm_error *error)
{
    shader->environment = wanted;
    if (!validate(shader, error))
        return sm_fail_within(error, "%s", shader->name);
    analyse(&shader->state.module);
    /* The shader itself may be moved, but what its arena holds stays in place. */
    sm_environment *environment = sm_arena_new(&shader->arena, sm_environment, 1);
    *environment = shader->environment;
    shader->state.validator =
        (sm_validator){judge, environment, sm_versions_barred_by(*environment)};
    return true;
}

bool sm_shader_add_facts(sm_shader *shader, const char *name, const sm_bytes *json,
                         sm_warnings warnings, sm_error *error)
{
    const Sm__FactSequence *stated = sm_parse_facts(&shader->arena, json, name, error);
    if (!stated)
        return false;
    sm_vector_copy(&shader->facts_json, json);
    sm_assume_facts(&shader->state.facts, &shader->state.module, stated, name, warnings);
    return true;
}

bool sm_shader_read_file(sm_shader *shader, const char *path, sm_error *error)
{
    sm_bytes bytes = {0};
    bool ok =
        sm_read_file(path, &bytes, error) &&
        sm_shader_read(shader, strcmp(path, "-") == 0 ? "standard input" : path, &bytes, error);
    sm_vector_free(&bytes);
    return ok;
}

bool sm_shader_read_words(sm_shader *shader, const char *path, sm_error *error)
{
    sm_bytes bytes = {0};
    bool has_version;
    shader->name = path;
    bool ok = sm_read_file(path, &bytes, error) &&
              ((decode(shader, &bytes, &has_version, error) &&
                (shader->words.count >= SM_HEADER_WORDS ||
                 sm_fail_input(error, "truncated: it ends within the header"))) ||
               sm_fail_within(error, "%s", path));
    sm_vector_free(&bytes);
    return ok;
}

bool sm_shader_load(sm_shader *shader, const char *path, sm_load_options options, sm_error *error)
{
    const char *facts_path =
        options.facts_path ? options.facts_path : sm_with_extension(&shader->arena, path, ".facts");
    if (!sm_shader_read_file(shader, path, error) ||
        !sm_shader_validate(shader, options.environment, error))
        return false;
    if (strcmp(path, "-") == 0 || !sm_file_exists(facts_path))
        return true;
    sm_bytes facts = {0};
    bool ok = sm_read_file(facts_path, &facts, error) &&
              sm_shader_add_facts(shader, facts_path, &facts, options.warnings, error);
    sm_vector_free(&facts);
    return ok;
}

void sm_shader_free(sm_shader *shader)
{
    sm_vector_free(&shader->words);
    sm_vector_free(&shader->facts_json);
    sm_state_free(&shader->state);
    sm_arena_free(&shader->arena);
}
