#include "cli/inputs.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "sequence/facts_file.h"

/* Gives how many numbers there are before `end`, or 0 if something else is. */
static uint32_t parse_numbers(const char *text, char separator, char end, uint32_t most,
                              uint32_t *numbers)
{
    for (uint32_t count = 0; count < most && isdigit((unsigned char)*text);) {
        char *rest;
        unsigned long long number = strtoull(text, &rest, 10);
        if (number >= UINT32_MAX)
            return 0;
        numbers[count++] = (uint32_t)number;
        if (*rest != separator)
            return *rest == end ? count : 0;
        text = rest + 1;
    }
    return 0;
}

static bool parse_binds(sm_invocation *call, sm_input_options *options)
{
    sm_bind *binds = sm_arena_new(&call->arena, sm_bind, options->binds.count);
    for (uint32_t i = 0; i < options->binds.count; i++) {
        const char *text = options->binds.items[i], *equals = strchr(text, '=');
        uint32_t place[3] = {SM_PUSH_SET, SM_PUSH_SET, 0};
        if (!equals || !equals[1] ||
            (!sm_starts_with(text, "push=") && parse_numbers(text, ':', '=', 3, place) < 2))
            return sm_fail_usage(&call->error,
                                 "--bind takes SET:BINDING[:ELEMENT]=FILE or push=FILE, not '%s'",
                                 text);
        binds[i] = (sm_bind){place[0], place[1], place[2], .path = equals + 1};
        for (uint32_t j = 0; j < i; j++)
            if (binds[j].set == place[0] && binds[j].binding == place[1] &&
                binds[j].element == place[2])
                return sm_fail_usage(&call->error, "--bind is given twice for %s",
                                     sm_name_binding(place[0], place[1], place[2]).text);
        if (strcmp(binds[i].path, "-") == 0 && call->standard_inputs++)
            return sm_fail_usage(&call->error, "only one input can be '-', standard input");
    }
    options->sources.binds = binds;
    options->sources.bind_count = options->binds.count;
    return true;
}

bool sm_parse_input_options(sm_invocation *call, sm_input_options *options)
{
    sm_input_sources *sources = &options->sources;
    uint32_t groups[3] = {1, 1, 1}, size[2] = {0};
    if (options->groups && (!parse_numbers(options->groups, ',', '\0', 3, groups) || !groups[0] ||
                            !groups[1] || !groups[2]))
        return sm_fail_usage(&call->error, "--groups takes counts such as 4,2,1, not '%s'",
                             options->groups);
    if (options->size &&
        (!parse_numbers(options->size, 'x', '\0', 2, size) || !size[0] || !size[1]))
        return sm_fail_usage(&call->error, "--size takes a size such as 64x32, not '%s'",
                             options->size);
    if (options->groups)
        memcpy(sources->groups, groups, sizeof groups);
    sources->width = size[0];
    sources->height = size[1];
    if (options->has_format)
        sources->format = options->format ? SpvImageFormatRgba32f : SpvImageFormatRgba8;
    return parse_binds(call, options);
}

bool sm_has_input_options(const sm_input_options *options)
{
    return options->sources.has_seed || options->sources.file || options->binds.count ||
           options->facts || options->sources.entry_point || options->groups || options->size ||
           options->has_format;
}

bool sm_is_input_file(sm_invocation *call, const sm_input_options *options, const char *path)
{
    const char *shader = call->operands.items[0];
    const char *const files[] = {shader, options->sources.file, options->facts,
                                 sm_with_extension(&call->arena, shader, ".facts"),
                                 sm_with_extension(&call->arena, shader, ".transformations")};
    bool is_input = false;
    for (size_t i = 0; i < SM_COUNT_OF(files); i++)
        is_input |= files[i] && sm_is_same_file(files[i], path);
    for (uint32_t i = 0; i < options->sources.bind_count; i++)
        is_input |= sm_is_same_file(options->sources.binds[i].path, path);
    return is_input && !sm_is_stream(path);
}

const Sm__FactSequence *sm_load_extra_facts(sm_invocation *call, sm_shader *shader,
                                            const char *path)
{
    sm_bytes json = {0};
    const Sm__FactSequence *facts = sm_read_file(path, &json, &call->error)
                                        ? sm_parse_facts(&call->arena, &json, path, &call->error)
                                        : NULL;
    sm_vector_free(&json);
    if (facts)
        sm_assume_facts(&shader->state.facts, &shader->state.module, facts, path, call->warnings);
    return facts;
}

bool sm_load_uniforms(sm_invocation *call, sm_input_options *options, sm_shader *shader)
{
    options->sources.facts = &shader->state.facts.uniforms;
    options->sources.module_name = shader->name;
    options->sources.warnings = call->warnings;
    return sm_gather_inputs(&options->launch, &shader->state.module, &options->inputs,
                            &options->sources, &call->error);
}

bool sm_load_inputs(sm_invocation *call, sm_input_options *options, sm_shader *shader)
{
    const char *path = sm_with_extension(&call->arena, call->operands.items[0], ".transformations");
    sm_sequence sequence;
    if (options->facts && !sm_load_extra_facts(call, shader, options->facts))
        return false;
    if (sm_file_exists(path)) {
        if (!sm_read_sequence(&call->arena, path, &sequence, &call->error))
            return false;
        /* Facts about ids are those of the original, and need not fit its variant. */
        sm_assume_facts(&shader->state.facts, &shader->state.module, &sequence.facts, path,
                        (sm_warnings){0});
    }
    return sm_load_uniforms(call, options, shader);
}

bool sm_save_inputs(sm_invocation *call, const sm_input_options *options, const char *path)
{
    sm_text json = {0};
    sm_inputs_to_json(&options->launch, &json);
    bool ok = sm_write_file(path, json.items, json.count, &call->error);
    sm_vector_free(&json);
    return ok;
}

void sm_input_options_free(sm_input_options *options)
{
    sm_interface_free(&options->launch.interface);
    sm_inputs_free(&options->inputs);
}
