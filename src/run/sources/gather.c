#include "run/sources.h"

#include <string.h>

#include "base/file.h"
#include "run/generate.h"
#include "run/input_facts.h"
#include "run/picture.h"
#include "run/sources/overrides.h"
#include "sequence/json.h"

/* In a shader job every member is an object, even a uniform that is named "version". */
static bool is_shader_job(const json_t *root)
{
    const json_t *version = json_object_get(root, "version");
    return !version || json_is_object(version);
}

static void impose_settings(sm_inputs *inputs, const sm_input_sources *sources)
{
    if (sources->has_seed)
        inputs->seed = sources->seed;
    if (sources->groups[0])
        memcpy(inputs->groups, sources->groups, sizeof inputs->groups);
    inputs->width = sources->width ? sources->width : inputs->width;
    inputs->height = sources->height ? sources->height : inputs->height;
    inputs->format = sources->format ? sources->format : inputs->format;
}

/* Turns the file into the bytes of the resource. */
static bool decode(sm_overrides *o, const sm_resource *resource, const sm_bind *bind,
                   sm_bytes *bytes, sm_image_shape *image)
{
    sm_binding_name name = sm_name_binding(bind->set, bind->binding, bind->element);
    bool takes_png = sm_holds_texels(resource) && resource->kind != SM_UNIFORM_TEXEL_BUFFER &&
                     resource->kind != SM_STORAGE_TEXEL_BUFFER;
    if (!bytes->count)
        return sm_fail_input(o->error, "it is empty");
    if (takes_png != sm_is_png(bytes))
        return sm_fail_input(o->error, "it is %s PNG, and %s is %s", takes_png ? "not a" : "a",
                             name.text, takes_png ? "an image" : "a buffer, which takes raw bytes");
    if (sm_holds_block(resource))
        return true;
    const sm_bound *earlier = sm_find_bound(o->inputs, bind->set, bind->binding, bind->element);
    *image = sm_default_image(o->launch, resource);
    if (earlier && earlier->image.format)
        image->format = earlier->image.format;
    if (!sm_texel_size(image->format))
        return sm_fail_input(o->error, "we cannot supply the format of %s", name.text);
    if (!takes_png) {
        image->width = SM_MAX(bytes->count / sm_texel_size(image->format), 1);
        return true;
    }
    sm_bytes file = *bytes;
    *bytes = (sm_bytes){0};
    bool ok = sm_decode_png(&file, image, bytes, o->error);
    sm_vector_free(&file);
    return ok;
}

static bool replace_content(sm_overrides *o, const sm_resource *resource, const sm_bind *bind,
                            sm_bytes *bytes)
{
    sm_image_shape image = {0};
    uint32_t index, kept = 0;
    if (!decode(o, resource, bind, bytes, &image) ||
        !sm_declare_bound(o, resource, bind->element, bytes->count, &index))
        return false;
    o->inputs->bound.items[index].image = image;
    for (uint32_t i = 0; i < o->patches.count; i++)
        if (o->patches.items[i].bound != index)
            o->patches.items[kept++] = o->patches.items[i];
    o->patches.count = kept;
    sm_add_patch(o, index, 0, bytes->items, bytes->count);
    return true;
}

static bool bind_file(sm_overrides *o, const sm_bind *bind)
{
    sm_bytes bytes = {0};
    o->path = bind->path;
    bool ok = bind->data || sm_read_file(bind->path, &bytes, o->error);
    if (bind->data)
        sm_vector_append(&bytes, bind->data, bind->size);
    const sm_resource *resource =
        ok ? sm_find_taker(o, bind->set, bind->binding, bind->element) : NULL;
    if (resource && !replace_content(o, resource, bind, &bytes))
        ok = sm_fail_within(o->error, "%s", bind->path);
    sm_vector_free(&bytes);
    return ok;
}

static bool apply_patches(const sm_overrides *o)
{
    for (uint32_t i = 0; i < o->patches.count; i++) {
        sm_patch patch = o->patches.items[i];
        sm_bound *bound = &o->inputs->bound.items[patch.bound];
        if (patch.offset + patch.size > bound->bytes.count)
            return sm_fail_input(o->error, "%s has %u bytes, but its data reach to %u",
                                 sm_name_binding(bound->set, bound->binding, bound->element).text,
                                 bound->bytes.count, patch.offset + patch.size);
        if (patch.clears)
            memset(bound->bytes.items, 0, bound->bytes.count);
        else
            memcpy(bound->bytes.items + patch.offset, o->data.items + patch.start, patch.size);
    }
    return true;
}

/* Names the file that gave the binding its size or shape, or else the module. */
static bool fail_to_prepare(const sm_input_sources *sources, sm_error *error)
{
    for (uint32_t i = sources->bind_count; i-- > 0;) {
        const sm_bind *bind = &sources->binds[i];
        sm_binding_name name = sm_name_binding(bind->set, bind->binding, bind->element);
        if (sm_starts_with(error->message, name.text) &&
            sm_starts_with(error->message + strlen(name.text), ": "))
            return sm_fail_within(error, "%s with %s", sources->module_name, bind->path);
    }
    return sources->file ? sm_fail_within(error, "%s with %s", sources->module_name, sources->file)
                         : sm_fail_within(error, "%s", sources->module_name);
}

static bool gather(sm_overrides *o, const sm_input_sources *sources, json_t *root)
{
    sm_module *m = o->launch->module;
    bool is_job = is_shader_job(root);
    if (root && !json_is_object(root))
        return sm_fail_input(o->error, "%s: it must be a JSON object", sources->file);
    if (root && !(is_job ? sm_read_job_settings : sm_read_input_settings)(o, root))
        return sm_fail_within(o->error, "%s", sources->file);
    impose_settings(o->inputs, sources);
    if (!sm_prepare_pipeline(o->launch, m, sources->entry_point, o->inputs, o->error))
        return fail_to_prepare(sources, o->error);
    if (root && !(is_job ? sm_read_job_content : sm_read_input_content)(o, root))
        return sm_fail_within(o->error, "%s", sources->file);
    for (uint32_t i = 0; i < sources->bind_count; i++)
        if (!bind_file(o, &sources->binds[i]))
            return false;
    if (sources->pipeline_only)
        return true;
    if (!sm_prepare_launch(o->launch, m, sources->entry_point, o->inputs, o->error))
        return fail_to_prepare(sources, o->error);
    if (sources->facts)
        sm_impose_facts(o->launch, o->inputs, sources->facts);
    if (!apply_patches(o))
        return sm_fail_within(o->error, "%s", sources->file);
    if (sources->facts)
        sm_check_facts(o->launch, sources->facts, sources->warnings);
    return true;
}

bool sm_gather_inputs(sm_launch *launch, sm_module *m, sm_inputs *inputs,
                      const sm_input_sources *sources, sm_error *error)
{
    sm_overrides o = {launch, inputs, sources->file, .warnings = sources->warnings, .error = error};
    json_t *root = sources->file ? sm_read_json(sources->file, error) : NULL;
    launch->module = m;
    bool ok = (root || !sources->file) && gather(&o, sources, root);
    json_decref(root);
    sm_vector_free(&o.patches);
    sm_vector_free(&o.data);
    return ok;
}
