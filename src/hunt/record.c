#include "hunt/record.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "hunt/target_file.h"
#include "ir/binary.h"
#include "run/sources.h"
#include "sequence/facts_file.h"
#include "sequence/json.h"

enum {
    FORMAT_VERSION = 1
};

static json_t *relaxations_to_json(sm_environment environment)
{
    json_t *flags = json_array();
    for (sm_relaxation flag = 0; flag < SM_RELAXATION_COUNT; flag++)
        if (environment.relaxed[flag])
            json_array_append_new(flags, json_string(sm_relaxation_flag(flag)));
    return flags;
}

bool sm_record_case(const sm_case *c, sm_text *json, sm_error *error)
{
    const char *needs = c->order.on_device  ? "comparing on the device"
                        : c->order.expected ? "running"
                                            : "compiling";
    json_t *root = json_pack(
        "{si so ss ss ss si sb ss ss so sb sb}", "format", FORMAT_VERSION, "target",
        sm_target_to_json(c->order.target, c->order.flags), "kind", sm_trial_result_name(c->kind),
        "signature", c->signature.text, "pattern", c->signature.pattern, "status",
        c->signature.status, "silent", c->signature.is_silent, "needs", needs, "environment",
        c->order.environment.name, "relaxations", relaxations_to_json(c->order.environment),
        "shrunk", c->is_shrunk, "reduced", c->is_reduced);
    char *dump = json_dumps(root, JSON_INDENT(2));
    json_decref(root);
    if (!dump)
        return sm_fail_input(error, "%s: its words are not UTF-8, so JSON cannot hold them",
                             c->order.target->name);
    sm_text_format(json, "%s\n", dump);
    free(dump);
    return true;
}

static bool read_environment(sm_case *c, const char *name, json_t *flags, sm_error *error)
{
    sm_environment *environment = &c->order.environment;
    environment->name = sm_arena_format(&c->arena, "%s", name);
    for (size_t i = 0; i < json_array_size(flags); i++) {
        const char *text = json_string_value(json_array_get(flags, i));
        for (sm_relaxation flag = 0; text && flag < SM_RELAXATION_COUNT; flag++)
            environment->relaxed[flag] |= strcmp(text, sm_relaxation_flag(flag)) == 0;
    }
    return sm_check_environment_name(name, error);
}

static bool read_record(sm_stored_case *s, json_t *root, sm_error *error)
{
    sm_case *c = &s->c;
    const char *kind, *signature, *pattern, *needs, *environment;
    json_t *target, *relaxations;
    int is_silent, is_shrunk, is_reduced;
    json_error_t complaint;
    if (json_integer_value(json_object_get(root, "format")) > FORMAT_VERSION)
        return sm_fail_input(error, "written by a newer release of spvmorph");
    if (json_unpack_ex(root, &complaint, 0, "{so ss ss ss si sb ss ss so sb sb}", "target", &target,
                       "kind", &kind, "signature", &signature, "pattern", &pattern, "status",
                       &c->signature.status, "silent", &is_silent, "needs", &needs, "environment",
                       &environment, "relaxations", &relaxations, "shrunk", &is_shrunk, "reduced",
                       &is_reduced) != 0)
        return sm_fail_input(error, "%s", complaint.text);
    for (c->kind = SM_CRASH; strcmp(kind, sm_trial_result_name(c->kind)) != 0;)
        if (++c->kind == SM_TRIAL_RESULT_COUNT)
            return sm_fail_input(error, "\"kind\" is none that this release knows");
    snprintf(c->signature.text, sizeof c->signature.text, "%s", signature);
    snprintf(c->signature.pattern, sizeof c->signature.pattern, "%s", pattern);
    c->signature.is_silent = is_silent;
    c->is_shrunk = is_shrunk;
    c->is_reduced = is_reduced;
    c->order.target = &s->target;
    c->order.expected = strcmp(needs, "compiling") ? &s->original.baseline : NULL;
    c->order.on_device = sm_starts_with(needs, "comparing") ? &s->on_device : NULL;
    bool ok = sm_target_from_json(target, &c->arena, &s->target, error) &&
              read_environment(c, environment, relaxations, error);
    c->order.flags = s->target.arguments;
    error->code = SM_ERROR_INPUT;
    return ok;
}

static const char *path_in(sm_stored_case *s, const char *folder, const char *name)
{
    return sm_arena_format(&s->c.arena, "%s/%s", folder, name);
}

bool sm_load_case_module(const sm_case *c, const char *path, sm_words *words, sm_error *error)
{
    sm_shader shader = {0};
    bool ok = sm_shader_read_file(&shader, path, error) &&
              sm_shader_validate(&shader, c->order.environment, error);
    sm_vector_copy(words, &shader.words);
    sm_shader_free(&shader);
    return ok;
}

static bool load_sequences(sm_stored_case *s, const char *folder, sm_error *error)
{
    sm_case *c = &s->c;
    sm_sequence whole, shrunk;
    if (!sm_read_sequence(&c->arena, path_in(s, folder, "variant.transformations"), &whole,
                          error) ||
        !sm_read_sequence(&c->arena, path_in(s, folder, "shrunk.transformations"), &shrunk, error))
        return false;
    sm_recording entries = {0};
    sm_steps_of(&whole, false, &c->steps);
    sm_record_steps(&c->steps, &entries);
    c->sequence = entries.bytes;
    sm_steps_of(&shrunk, false, &c->steps);
    sm_record_facts(&s->original.facts, &whole.facts);
    sm_assume_facts(&s->shader.state.facts, &s->shader.state.module, &whole.facts, folder,
                    (sm_warnings){0});
    return true;
}

static bool load_pipeline(sm_case *c, const char *path, sm_error *error)
{
    return !sm_file_exists(path) || sm_add_steps_from_file(&c->pipeline, path, error);
}

static bool load_inputs(const char *path, const sm_words *module, sm_inputs *inputs,
                        sm_error *error)
{
    sm_module m = {0};
    sm_launch launch = {0};
    sm_input_sources sources = {.file = path, .module_name = path};
    bool ok =
        sm_module_read(&m, module, error) && sm_gather_inputs(&launch, &m, inputs, &sources, error);
    sm_interface_free(&launch.interface);
    sm_module_free(&m);
    return ok;
}

static bool load_run(sm_stored_case *s, const char *folder, sm_error *error)
{
    sm_case *c = &s->c;
    const char *of_reduced = path_in(s, folder, "inputs.json");
    const char *path = path_in(s, folder, SM_ORIGINAL_INPUTS_NAME);
    /* A pipeline is saved without steps if none had anything to work on. */
    if (!sm_is_piped(c) && !sm_file_exists(path))
        path = of_reduced;
    if (!c->order.expected && !sm_file_exists(path))
        return true;
    sm_inputs inputs = {0};
    bool ok = load_inputs(path, &s->shader.words, &inputs, error) &&
              sm_take_baseline_of(&s->original.baseline, &s->shader.words, &inputs, error) &&
              (!sm_is_piped(c) || !c->order.expected ||
               load_inputs(of_reduced, &c->reduced, &c->reduced_inputs, error));
    sm_inputs_free(&inputs);
    return ok;
}

bool sm_load_case(sm_stored_case *s, const char *folder, sm_error *error)
{
    sm_case *c = &s->c;
    const char *path = path_in(s, folder, SM_RECORD_NAME);
    json_t *root = sm_read_json(path, error);
    bool ok = root && (read_record(s, root, error) || sm_fail_within(error, "%s", path));
    json_decref(root);
    s->original.shader = &s->shader;
    c->original = &s->original;
    return ok &&
           sm_shader_load(&s->shader, path_in(s, folder, "original.spv"),
                          (sm_load_options){.environment = c->order.environment}, error) &&
           sm_load_case_module(c, path_in(s, folder, "variant.spv"), &c->variant, error) &&
           sm_load_case_module(c, path_in(s, folder, "shrunk.spv"), &c->shrunk, error) &&
           sm_load_case_module(c, path_in(s, folder, "reduced.spv"), &c->reduced, error) &&
           load_sequences(s, folder, error) &&
           load_pipeline(c, path_in(s, folder, SM_PIPELINE_NAME), error) &&
           load_run(s, folder, error);
}

void sm_stored_case_free(sm_stored_case *s)
{
    sm_result_free(&s->on_device);
    sm_original_free(&s->original);
    sm_shader_free(&s->shader);
    sm_case_free(&s->c);
}
