/* Reads the inputs format of docs/files.md. */
#include "ir/decorations.h"
#include "run/number.h"
#include "run/sources/overrides.h"

typedef bool item_reader(sm_overrides *o, json_t *item, uint32_t context);

static bool read_list(sm_overrides *o, json_t *object, const char *key, item_reader *read,
                      uint32_t context)
{
    json_t *list;
    if (!sm_list_from_json(object, key, &list, o->error))
        return false;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!read(o, json_array_get(list, i), context))
            return sm_fail_within(o->error, "%s[%zu]", key, i);
    return true;
}

static bool read_format(const sm_overrides *o, const json_t *object, SpvImageFormat *format)
{
    const json_t *name = json_object_get(object, "format");
    if (!name)
        return true;
    *format = sm_image_format_named(json_is_string(name) ? json_string_value(name) : "");
    return *format || sm_fail_input(o->error, "\"format\" must be a name such as \"rgba8\"");
}

static bool read_specialization(sm_overrides *o, json_t *item, uint32_t context)
{
    (void)context;
    const sm_module *m = o->launch->module;
    sm_specializations *given = &o->inputs->specializations;
    sm_specialization read = {0};
    if (!sm_check_keys(item, " id value", o->error) || !sm_require_key(item, "id", o->error) ||
        !sm_require_key(item, "value", o->error) ||
        !sm_whole_from_json(item, "id", 0, &read.id, o->error))
        return false;
    for (uint32_t i = 0; i < given->count; i++)
        if (given->items[i].id == read.id)
            return sm_fail_input(o->error, "the constant %u is given twice", read.id);
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS)) {
        uint32_t id;
        if (!sm_find_decoration(m, inst->id, SpvDecorationSpecId, &id) || id != read.id ||
            !sm_scalar_of(m, inst->type).width)
            continue;
        if (!sm_scalar_from_json(json_object_get(item, "value"), sm_scalar_of(m, inst->type),
                                 &read.bits, o->error))
            return false;
        sm_vector_push(given, read);
        return true;
    }
    sm_warn(o->warnings, "%s: the shader has no specialization constant %u", o->path, read.id);
    return true;
}

static bool read_stage_input(sm_overrides *o, json_t *item, uint32_t context)
{
    (void)context;
    sm_port port = {.built_in = SpvBuiltInMax};
    if (!sm_check_keys(item, " location component values", o->error) ||
        !sm_require_key(item, "location", o->error) ||
        !sm_whole_from_json(item, "location", 0, &port.location, o->error) ||
        !sm_whole_from_json(item, "component", 0, &port.component, o->error))
        return false;
    if (port.component > 3)
        return sm_fail_input(o->error, "\"component\" must be from 0 to 3");
    if (sm_find_stage_input(o->inputs, &port))
        return sm_fail_input(o->error, "that location and component are given twice");
    if (o->inputs->stage_inputs.count == SM_MAX_PORTS)
        return sm_fail_input(o->error, "past the limit of %d scalars", SM_MAX_PORTS);
    const json_t *values = json_object_get(item, "values");
    if (!json_array_size(values) || json_array_size(values) > SM_VERTEX_COUNT)
        return sm_fail_input(o->error, "\"values\" must be a list of 1 to %d numbers",
                             SM_VERTEX_COUNT);
    sm_stage_input input = {port.location, port.component, {0}};
    for (size_t i = 0; i < json_array_size(values); i++) {
        if (!json_is_number(json_array_get(values, i)))
            return sm_fail_input(o->error, "values[%zu] is not a number", i);
        input.values[i] = json_number_value(json_array_get(values, i));
    }
    sm_vector_push(&o->inputs->stage_inputs, input);
    return true;
}

bool sm_read_input_settings(sm_overrides *o, json_t *root)
{
    sm_inputs *inputs = o->inputs;
    const json_t *seed = json_object_get(root, "seed");
    uint32_t size[2] = {0};
    if (json_number_value(json_object_get(root, "version")) != 1)
        return sm_fail_input(o->error,
                             "\"version\" must be the number 1, the only one this release reads");
    if (!sm_check_keys(root,
                       " version seed groups size format specializations buffers push_constants"
                       " images stage_inputs",
                       o->error) ||
        !sm_extent_from_json(root, "groups", 3, inputs->groups, o->error) ||
        !sm_extent_from_json(root, "size", 2, size, o->error) ||
        !read_format(o, root, &inputs->format))
        return false;
    if (seed && !sm_scalar_from_json(seed, (sm_scalar){SM_UNSIGNED, 64}, &inputs->seed, o->error))
        return sm_fail_within(o->error, "\"seed\"");
    if (inputs->format && inputs->format != SpvImageFormatRgba8 &&
        inputs->format != SpvImageFormatRgba32f)
        return sm_fail_input(o->error, "\"format\" must be \"rgba8\" or \"rgba32f\"");
    inputs->width = size[0];
    inputs->height = size[1];
    return read_list(o, root, "specializations", read_specialization, 0) &&
           read_list(o, root, "stage_inputs", read_stage_input, 0);
}

static bool read_hex(sm_overrides *o, const char *text, uint32_t bound, uint32_t offset)
{
    size_t length = text ? strlen(text) : 0;
    if (!text || length % 2 || strspn(text, "0123456789abcdefABCDEF") != length)
        return sm_fail_input(o->error, "\"hex\" must be a string with two digits for each byte");
    for (size_t i = 0; i < length; i += 2) {
        uint8_t byte = (uint8_t)strtoul((char[]){text[i], text[i + 1], 0}, NULL, 16);
        sm_add_patch(o, bound, offset++, &byte, 1);
    }
    return true;
}

static bool read_run(sm_overrides *o, json_t *run, uint32_t bound)
{
    uint32_t offset = 0;
    if (!sm_check_keys(run, " offset hex u8 u16 u32 u64 i8 i16 i32 i64 f16 f32 f64", o->error) ||
        !sm_require_key(run, "offset", o->error) ||
        !sm_whole_from_json(run, "offset", 0, &offset, o->error))
        return false;
    if (json_object_size(run) != 2)
        return sm_fail_input(o->error, "it must have one type, such as \"f32\", beside \"offset\"");
    if (offset > SM_MAX_BOUND_MIB << 20)
        return sm_fail_input(o->error, "its offset exceeds the limit of %d MiB", SM_MAX_BOUND_MIB);
    /* Unsigned, signed and float, each in four widths. */
    for (uint8_t i = 0; i < 3 * 4; i++) {
        sm_scalar scalar = {(uint8_t)(i / 4), (uint8_t)(8 << i % 4)};
        json_t *values;
        if (!sm_list_from_json(run, sm_scalar_name(scalar), &values, o->error))
            return false;
        if (!values)
            continue;
        for (size_t j = 0; j < json_array_size(values); j++, offset += scalar.width / 8u) {
            uint64_t bits;
            if (!sm_scalar_from_json(json_array_get(values, j), scalar, &bits, o->error))
                return false;
            sm_add_patch(o, bound, offset, &bits, scalar.width / 8u);
        }
        return true;
    }
    return read_hex(o, json_string_value(json_object_get(run, "hex")), bound, offset);
}

typedef enum {
    BUFFER,
    PUSH_CONSTANTS,
    IMAGE,
} bound_kind;

static bool read_bound(sm_overrides *o, json_t *item, uint32_t kind)
{
    static const char *const keys[] = {" set binding element size rest data", " size rest data",
                                       " set binding element format size rest data"};
    uint32_t set = kind == PUSH_CONSTANTS ? SM_PUSH_SET : 0, binding = set, element = 0;
    uint32_t size = 0, extent[3] = {0}, index;
    SpvImageFormat format = SpvImageFormatUnknown;
    if (!sm_check_keys(item, keys[kind], o->error) ||
        (kind != PUSH_CONSTANTS && !sm_require_key(item, "binding", o->error)) ||
        !sm_whole_from_json(item, "set", 0, &set, o->error) ||
        !sm_whole_from_json(item, "binding", 0, &binding, o->error) ||
        !sm_whole_from_json(item, "element", 0, &element, o->error) ||
        !read_format(o, item, &format) ||
        !(kind == IMAGE ? sm_extent_from_json(item, "size", 3, extent, o->error)
                        : sm_whole_from_json(item, "size", 1, &size, o->error)))
        return false;
    const json_t *rest = json_object_get(item, "rest");
    const char *filler = json_is_string(rest) ? json_string_value(rest) : "";
    bool clears = strcmp(filler, "zeros") == 0;
    if (rest && !clears && strcmp(filler, "generated") != 0)
        return sm_fail_input(o->error, "\"rest\" must be \"generated\" or \"zeros\"");

    const sm_resource *resource = sm_find_taker(o, set, binding, element);
    sm_binding_name name = sm_name_binding(set, binding, element);
    if (!resource)
        return true;
    if (sm_find_bound(o->inputs, set, binding, element))
        return sm_fail_input(o->error, "%s is given twice", name.text);
    if (sm_holds_texels(resource) != (kind == IMAGE))
        return sm_fail_input(o->error, "%s is %s", name.text,
                             kind == IMAGE ? "a buffer" : "an image");
    if (!sm_declare_bound(o, resource, element, size, &index))
        return false;
    o->inputs->bound.items[index].image = (sm_image_shape){format, extent[0], extent[1], extent[2]};
    if (clears)
        sm_vector_push(&o->patches, (sm_patch){index, .clears = true});
    return read_list(o, item, "data", read_run, index);
}

bool sm_read_input_content(sm_overrides *o, json_t *root)
{
    json_t *push = json_object_get(root, "push_constants");
    if (push && !read_bound(o, push, PUSH_CONSTANTS))
        return sm_fail_within(o->error, "push_constants");
    return read_list(o, root, "buffers", read_bound, BUFFER) &&
           read_list(o, root, "images", read_bound, IMAGE);
}
