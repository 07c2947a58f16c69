/* Reads the JSON of a GraphicsFuzz shader job. Each uniform there is a block of its own in set 0,
 * so its numbers go to that block's scalars in order, wherever the module lays them out. */
#include <string.h>

#include "base/text.h"
#include "run/layout.h"
#include "run/sources/overrides.h"

bool sm_read_job_settings(sm_overrides *o, json_t *root)
{
    json_t *compute = json_object_get(root, "$compute");
    return !compute ||
           (sm_check_keys(compute, " num_groups buffer", o->error) &&
            sm_extent_from_json(compute, "num_groups", 3, o->inputs->groups, o->error)) ||
           sm_fail_within(o->error, "$compute");
}

/* Lays the block out with as many elements of a runtime array as the numbers fill. */
static bool lay_out_for(const sm_overrides *o, const sm_resource *resource, size_t numbers,
                        sm_layout *layout, uint32_t *size)
{
    const sm_module *m = o->launch->module;
    const sm_specializations *specializations = &o->inputs->specializations;
    const uint32_t limit = SM_MAX_BOUND_MIB << 20;
    if (!sm_lay_out_fixed_part(layout, m, specializations, resource->type, limit, o->error))
        return false;
    uint64_t start = layout->extent, stride = layout->runtime_stride, fixed = layout->fields.count;
    if (!stride || numbers <= fixed)
        return true;
    if (!sm_lay_out(layout, m, specializations, resource->type,
                    (uint32_t)SM_MIN(start + stride, limit), o->error))
        return false;
    uint64_t each = SM_MAX(layout->fields.count - fixed, 1);
    uint64_t wanted = start + (numbers - fixed + each - 1) / each * stride;
    if (wanted > limit)
        return sm_fail_input(o->error, "it exceeds the limit of %d MiB", SM_MAX_BOUND_MIB);
    *size = (uint32_t)wanted;
    return sm_lay_out(layout, m, specializations, resource->type, *size, o->error);
}

static bool set_block(sm_overrides *o, const json_t *entry, const json_t *numbers)
{
    bool is_pushed = json_is_true(json_object_get(entry, "push_constant"));
    uint32_t set = is_pushed ? SM_PUSH_SET : 0, binding = set, size = 0, index = 0;
    if (!is_pushed && !json_object_get(entry, "binding"))
        return sm_fail_input(o->error, "it has no \"binding\": the job is not prepared for Vulkan");
    if (!is_pushed && !sm_whole_from_json(entry, "binding", 0, &binding, o->error))
        return false;
    const sm_resource *resource = sm_find_taker(o, set, binding, 0);
    sm_binding_name name = sm_name_binding(set, binding, 0);
    if (!resource)
        return true;
    if (!sm_holds_block(resource))
        return sm_fail_input(o->error, "%s is an image", name.text);
    if (sm_find_bound(o->inputs, set, binding, 0))
        return sm_fail_input(o->error, "%s is given twice", name.text);

    sm_layout layout = {0};
    size_t count = json_array_size(numbers);
    bool ok = lay_out_for(o, resource, count, &layout, &size) &&
              sm_declare_bound(o, resource, 0, size, &index);
    if (ok && count > layout.fields.count)
        ok = sm_fail_input(o->error, "it has %zu numbers, but %s holds only %u", count, name.text,
                           layout.fields.count);
    for (size_t i = 0; ok && i < count; i++) {
        sm_field field = layout.fields.items[i];
        uint64_t bits;
        ok = sm_scalar_from_json(json_array_get(numbers, i), field.scalar, &bits, o->error);
        if (ok)
            sm_add_patch(o, index, field.offset, &bits, field.scalar.width / 8u);
    }
    sm_vector_free(&layout.fields);
    return ok;
}

static bool read_storage(sm_overrides *o, json_t *buffer)
{
    const json_t *fields = json_object_get(buffer, "fields");
    json_t *numbers = json_array();
    bool ok = sm_check_keys(buffer, " binding fields", o->error) &&
              (json_is_array(fields) || sm_fail_input(o->error, "\"fields\" must be a list"));
    for (size_t i = 0; ok && i < json_array_size(fields); i++) {
        json_t *field = json_array_get(fields, i);
        ok = (sm_check_keys(field, " type data", o->error) &&
              (json_array_extend(numbers, json_object_get(field, "data")) == 0 ||
               sm_fail_input(o->error, "\"data\" must be a list"))) ||
             sm_fail_within(o->error, "fields[%zu]", i);
    }
    ok = ok && set_block(o, buffer, numbers);
    json_decref(numbers);
    return ok;
}

static bool read_uniform(sm_overrides *o, json_t *entry)
{
    const char *function = json_string_value(json_object_get(entry, "func"));
    const json_t *arguments = json_object_get(entry, "args");
    if (!function)
        return sm_fail_input(o->error, "it has no \"func\", as in a GraphicsFuzz shader job, and "
                                       "the file has no \"version\", as in spvmorph's inputs");
    if (!sm_check_keys(entry, " func args binding push_constant texture", o->error))
        return false;
    /* A job only names its texture, so that stays generated. */
    if (sm_starts_with(function, "sampler"))
        return true;
    if (!sm_starts_with(function, "glUniform"))
        return sm_fail_input(o->error, "unknown \"func\" \"%.60s\"", function);
    if (!json_is_array(arguments))
        return sm_fail_input(o->error, "\"args\" must be a list");
    return set_block(o, entry, arguments);
}

bool sm_read_job_content(sm_overrides *o, json_t *root)
{
    for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at)) {
        const char *name = json_object_iter_key(at);
        json_t *entry = json_object_iter_value(at), *buffer = json_object_get(entry, "buffer");
        if (sm_starts_with(name, "$") && strcmp(name, "$compute") != 0)
            sm_warn(o->warnings, "%s: \"%.60s\" is not used", o->path, name);
        else if (*name == '$' ? buffer && !read_storage(o, buffer) : !read_uniform(o, entry))
            return sm_fail_within(o->error, "\"%.60s\"", name);
    }
    return true;
}
