#include "run/json_fields.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "run/number.h"

bool sm_check_keys(json_t *object, const char *keys, sm_error *error)
{
    if (!json_is_object(object))
        return sm_fail_input(error, "it must be an object");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at), *found = keys;
        size_t length = strlen(key);
        while ((found = strchr(found, ' ')) &&
               (strcspn(++found, " ") != length || strncmp(found, key, length) != 0))
            continue;
        if (!found || !length)
            return sm_fail_input(error, "unknown key \"%.60s\"; the keys are:%s", key, keys);
    }
    return true;
}

bool sm_require_key(const json_t *object, const char *key, sm_error *error)
{
    return json_object_get(object, key) || sm_fail_input(error, "\"%s\" is missing", key);
}

bool sm_text_from_json(const json_t *object, const char *key, const char **text, sm_error *error)
{
    const json_t *value = json_object_get(object, key);
    if (value)
        *text = json_string_value(value);
    return !value || *text || sm_fail_input(error, "\"%s\" must be a string", key);
}

bool sm_list_from_json(const json_t *object, const char *key, json_t **list, sm_error *error)
{
    *list = json_object_get(object, key);
    return !*list || json_is_array(*list) || sm_fail_input(error, "\"%s\" must be a list", key);
}

bool sm_choice_from_json(const json_t *value, const char *key, const char *const *names,
                         uint32_t *choice, sm_error *error)
{
    const char *given = json_string_value(value);
    if (!value)
        return true;
    for (*choice = 0; given && names[*choice]; ++*choice)
        if (strcmp(given, names[*choice]) == 0)
            return true;
    sm_text all = {0};
    for (uint32_t i = 0; names[i]; i++)
        sm_text_format(&all, "%s%s", i ? ", " : "", names[i]);
    if (given)
        sm_text_format(&all, "; not '%.80s'", given);
    sm_error_set(error, SM_ERROR_INPUT, "\"%s\" must be one of %s", key, all.items);
    sm_vector_free(&all);
    return false;
}

static bool bits_from_text(const char *text, uint32_t width, uint64_t *bits)
{
    size_t digits = strncmp(text, "0x", 2) ? 0 : strspn(text + 2, "0123456789abcdefABCDEF");
    *bits = strtoull(text, NULL, 16);
    return digits && digits <= 16 && !text[2 + digits] && *bits == sm_truncated(*bits, width);
}

static bool bits_from_number(const json_t *json, sm_scalar scalar, uint64_t *bits)
{
    double value = json_is_true(json) ? 1 : json_number_value(json);
    *bits = sm_number_bits(value, scalar);
    if (scalar.encoding == SM_FLOAT)
        return isfinite(sm_float_value(*bits, scalar.width));
    /* A double would round these. */
    if (scalar.width == 64 && json_is_integer(json)) {
        *bits = (uint64_t)json_integer_value(json);
        return scalar.encoding == SM_SIGNED || value >= 0;
    }
    return sm_number_value(*bits, scalar) == value;
}

bool sm_scalar_from_json(const json_t *json, sm_scalar scalar, uint64_t *bits, sm_error *error)
{
    if (json_is_string(json) ? bits_from_text(json_string_value(json), scalar.width, bits)
                             : (json_is_number(json) || json_is_boolean(json)) &&
                                   bits_from_number(json, scalar, bits))
        return true;
    char *text = json_dumps(json, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    sm_error_set(error, SM_ERROR_INPUT, "%.60s is not a value of type %s", text ? text : "nothing",
                 sm_scalar_name(scalar));
    free(text);
    return false;
}

static bool read_whole(const json_t *json, uint32_t least, uint32_t *number, sm_error *error)
{
    uint64_t bits;
    if (!sm_scalar_from_json(json, (sm_scalar){SM_UNSIGNED, 32}, &bits, error))
        return false;
    *number = (uint32_t)bits;
    return *number >= least || sm_fail_input(error, "it must be at least %u", least);
}

bool sm_whole_from_json(const json_t *object, const char *key, uint32_t least, uint32_t *number,
                        sm_error *error)
{
    const json_t *json = json_object_get(object, key);
    return !json || read_whole(json, least, number, error) || sm_fail_within(error, "\"%s\"", key);
}

bool sm_extent_from_json(const json_t *object, const char *key, uint32_t most_axes,
                         uint32_t *extent, sm_error *error)
{
    const json_t *list = json_object_get(object, key);
    size_t count = json_array_size(list);
    if (list && (!count || count > most_axes))
        return sm_fail_input(error, "\"%s\" must be a list of 1 to %u numbers", key, most_axes);
    for (size_t i = 0; i < count; i++)
        if (!read_whole(json_array_get(list, i), 1, &extent[i], error))
            return sm_fail_within(error, "\"%s\"", key);
    return true;
}

bool sm_seed_from_json(const json_t *object, const char *key, uint64_t *seed, sm_error *error)
{
    const json_t *value = json_object_get(object, key);
    const char *digits = json_string_value(value);
    if (!value)
        return true;
    if (json_is_integer(value) && json_integer_value(value) >= 0) {
        *seed = (uint64_t)json_integer_value(value);
        return true;
    }
    if (digits && *digits && !digits[strspn(digits, "0123456789")]) {
        errno = 0;
        *seed = strtoull(digits, NULL, 10);
        if (!errno)
            return true;
    }
    return sm_fail_input(error, "\"%s\" must be a whole number of 64 bits, plain or quoted", key);
}

json_t *sm_seed_to_json(uint64_t seed)
{
    return json_sprintf("%" PRIu64, seed);
}
