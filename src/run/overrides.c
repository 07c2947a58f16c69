#include "run/overrides.h"

#include <math.h>

#include "run/number.h"

const sm_resource *sm_find_taker(const sm_overrides *o, uint32_t set, uint32_t binding,
                                 uint32_t element)
{
    const sm_interface *interface = &o->launch->interface;
    for (uint32_t i = 0; i < interface->resources.count; i++) {
        const sm_resource *resource = &interface->resources.items[i];
        if (resource->set == set && resource->binding == binding && element < resource->count &&
            (sm_holds_block(resource) || sm_holds_texels(resource)))
            return resource;
    }
    sm_warn(o->warnings, "%s: the shader takes nothing at %s", o->path,
            sm_name_binding(set, binding, element).text);
    return NULL;
}

bool sm_declare_bound(sm_overrides *o, const sm_resource *resource, uint32_t element, uint64_t size,
                      uint32_t *index)
{
    sm_bound *bound = sm_claim_bound(o->inputs, resource->set, resource->binding, element);
    *index = (uint32_t)(bound - o->inputs->bound.items);
    o->sized += size - bound->bytes.count;
    if (o->sized > SM_MAX_BOUND_MIB << 20)
        return sm_fail_input(o->error, "buffers and images exceed the limit of %d MiB",
                             SM_MAX_BOUND_MIB);
    bound->bytes.count = 0;
    sm_vector_append(&bound->bytes, NULL, size);
    return true;
}

void sm_add_patch(sm_overrides *o, uint32_t bound, uint32_t offset, const void *data, size_t size)
{
    uint32_t count = o->patches.count;
    sm_patch last = count ? o->patches.items[count - 1] : (sm_patch){0};
    if (count && !last.clears && last.bound == bound && last.offset + last.size == offset &&
        last.start + last.size == o->data.count)
        o->patches.items[count - 1].size += (uint32_t)size;
    else
        sm_vector_append(&o->patches,
                         (&(sm_patch){bound, offset, o->data.count, (uint32_t)size, false}), 1);
    sm_vector_append(&o->data, data, size);
}

const char *sm_scalar_name(sm_scalar scalar)
{
    static const char *const names[][4] = {
        [SM_UNSIGNED] = {"u8", "u16", "u32", "u64"},
        [SM_SIGNED] = {"i8", "i16", "i32", "i64"},
        [SM_FLOAT] = {"", "f16", "f32", "f64"},
        [SM_BOOLEAN] = {"bool"},
        [SM_UNORM] = {"u8", "u16"},
        [SM_SNORM] = {"i8", "i16"},
    };
    return names[scalar.encoding][scalar.width == 64 ? 3 : scalar.width / 16];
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
