#include "hunt/target_file.h"

#include <string.h>

#include "base/file.h"
#include "sequence/json.h"

static bool read_words(json_t *array, const char *key, sm_arena *arena, sm_word_list *words,
                       sm_error *error)
{
    bool ok = !array || json_is_array(array);
    for (size_t i = 0; ok && i < json_array_size(array); i++) {
        const char *word = json_string_value(json_array_get(array, i));
        if ((ok = word))
            sm_list_push(arena, words, sm_arena_format(arena, "%s", word));
    }
    return ok || sm_fail_input(error, "\"%s\" must be a list of strings", key);
}

static bool read_environment(json_t *object, sm_arena *arena, sm_word_list *settings,
                             sm_error *error)
{
    bool ok = !object || json_is_object(object);
    for (void *at = json_object_iter(object); ok && at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        const char *value = json_string_value(json_object_iter_value(at));
        if ((ok = value && *name && !strchr(name, '=')))
            sm_list_push(arena, settings, sm_arena_format(arena, "%s=%s", name, value));
    }
    return ok ||
           sm_fail_input(error, "\"environment\" must give a string for each variable's name");
}

static bool check_key(const char *key, json_t *value, sm_error *error)
{
    static const struct {
        const char *key, *format, *what;
    } keys[] = {
        {"target", "s", "a string"},
        {"name", "s", "a string"},
        {"arguments", "[*]", "a list of strings"},
        {"environment", "{*}", "an object"},
        {"unsupported", "[*]", "a list of strings"},
        {"device", "s", "a name or an index"},
        {"timeout", "F", "a number of seconds"},
        {"memory", "I", "a whole number of MiB"},
        {"fresh", "b", "true or false"},
    };
    for (size_t i = 0; i < SM_COUNT_OF(keys); i++)
        if (strcmp(key, keys[i].key) == 0)
            return json_unpack_ex(value, NULL, JSON_VALIDATE_ONLY, keys[i].format) == 0 ||
                   sm_fail_input(error, "\"%s\" must be %s", key, keys[i].what);
    return sm_fail_input(error, "unknown key \"%s\"", key);
}

bool sm_target_from_json(json_t *object, sm_arena *arena, sm_target *target, sm_error *error)
{
    const char *spec, *name = NULL, *device = NULL;
    json_t *arguments = NULL, *environment = NULL, *unsupported = NULL;
    json_t *index = json_object_get(object, "device");
    json_int_t memory = 0;
    int is_fresh = 0;
    *target = (sm_target){0};
    if (json_is_integer(index))
        json_object_set_new(object, "device",
                            json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(index)));
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!check_key(json_object_iter_key(at), json_object_iter_value(at), error))
            return false;
    if (json_unpack(object, "{ss s?s s?o s?o s?o s?s s?F s?I s?b}", "target", &spec, "name", &name,
                    "arguments", &arguments, "environment", &environment, "unsupported",
                    &unsupported, "device", &device, "timeout", &target->seconds, "memory", &memory,
                    "fresh", &is_fresh) != 0)
        return sm_fail_input(error, "it must be an object with the key \"target\"");
    if (target->seconds < 0 || memory < 0 || memory > UINT32_MAX)
        return sm_fail_input(error, "\"timeout\" or \"memory\" is out of range");
    target->resident_mib = (uint32_t)memory;
    target->is_fresh = is_fresh;
    target->name = name && *name ? sm_arena_format(arena, "%s", name) : NULL;
    target->device = device ? sm_arena_format(arena, "%s", device) : NULL;
    bool ok = read_words(arguments, "arguments", arena, &target->arguments, error) &&
              read_words(unsupported, "unsupported", arena, &target->unsupported, error) &&
              read_environment(environment, arena, &target->environment, error) &&
              sm_parse_target(target, spec, arena, error) &&
              (!sm_is_driver(target) || !target->arguments.count ||
               sm_fail_input(error, "a driver takes no \"arguments\""));
    error->code = SM_ERROR_INPUT;
    return ok;
}

bool sm_read_targets(const char *path, sm_arena *arena, sm_targets *targets, sm_error *error)
{
    json_t *root = sm_read_json(path, error);
    if (!root)
        return false;
    json_t *list = json_is_array(root) ? root : json_object_get(root, "targets");
    bool ok = json_array_size(list) ||
              sm_fail_input(error, "%s: it needs \"targets\", a list of at least one", path);
    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        sm_target target;
        ok = sm_target_from_json(json_array_get(list, i), arena, &target, error) ||
             sm_fail_within(error, "%s: target %zu", path, i + 1);
        sm_list_push(arena, targets, target);
    }
    json_decref(root);
    return ok;
}

static json_t *words_to_json(sm_word_list words)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < words.count; i++) {
        if (json_array_append_new(array, json_string(words.items[i])) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

json_t *sm_target_to_json(const sm_target *target, sm_word_list flags)
{
    sm_text spec = {0};
    sm_text_format(&spec, "%s%s", sm_target_type_name(target->type), target->program ? "=" : "");
    if (target->type == SM_COMMAND)
        sm_text_add_shell_word(&spec, target->program);
    else if (target->program)
        sm_text_add(&spec, target->program);
    json_t *environment = json_object();
    for (uint32_t i = 0; i < target->environment.count; i++) {
        const char *setting = target->environment.items[i], *equals = strchr(setting, '=');
        json_object_setn_new(environment, setting, (size_t)(equals - setting),
                             json_string(equals + 1));
    }
    json_t *object = json_pack("{ss ss so so so ss* sf sI sb}", "name", target->name, "target",
                               spec.items, "arguments", words_to_json(flags), "environment",
                               environment, "unsupported", words_to_json(target->unsupported),
                               "device", target->device, "timeout", target->seconds, "memory",
                               (json_int_t)target->resident_mib, "fresh", target->is_fresh);
    sm_vector_free(&spec);
    return object;
}
