/* Declares and binds descriptors and push constants. */
#include "run/amber/writer.h"

bool sm_amber_declare_buffer(sm_amber_writer *w, const char *name, sm_amber_type type,
                             bool has_texels, const sm_bytes *bytes)
{
    if (!bytes->count)
        return sm_fail_input(w->error, "Amber has no empty buffers");
    sm_text_format(&w->declarations, "BUFFER %s DATA_TYPE ", name);
    sm_amber_name_type(type, has_texels, &w->declarations);
    return sm_amber_write_content(type, bytes, false, &w->declarations, w->error);
}

static bool declare_image(sm_amber_writer *w, const char *name, const sm_vk_binding *binding,
                          const sm_bound *bound)
{
    const sm_module *m = w->job.m;
    const sm_inst *image = sm_def(m, binding->resource.type);
    uint32_t dimensions = sm_arg(m, image, SM_IMAGE_DIMENSIONS);
    if (dimensions > SpvDim3D || sm_arg(m, image, SM_IMAGE_ARRAYED) ||
        sm_arg(m, image, SM_IMAGE_MULTISAMPLED))
        return sm_fail_input(w->error,
                             "Amber cannot fill a cube, an arrayed or a multisampled image, "
                             "or an input attachment");
    sm_amber_type type = sm_amber_type_of_texel(bound->image.format);
    sm_text *text = &w->declarations;
    sm_text_format(text, "IMAGE %s FORMAT ", name);
    if (!(binding->uses & SM_USE_COMPARE))
        sm_amber_name_type(type, true, text);
    else if (bound->image.format == SpvImageFormatR32f)
        sm_text_add(text, "D32_SFLOAT");
    else
        return sm_fail_input(w->error, "depth comparison needs an r32f image");
    sm_text_format(text, " DIM_%uD WIDTH %u", dimensions + 1, bound->image.width);
    if (dimensions >= SpvDim2D)
        sm_text_format(text, " HEIGHT %u", bound->image.height);
    if (dimensions == SpvDim3D)
        sm_text_format(text, " DEPTH %u", bound->image.layers);
    return sm_amber_write_content(type, &bound->bytes, true, text, w->error);
}

static bool supply(sm_amber_writer *w, const char *name, const sm_vk_binding *binding,
                   uint32_t element)
{
    const sm_resource *resource = &binding->resource;
    const sm_bound *bound = sm_find_bound(w->job.inputs, resource->set, resource->binding, element);
    if (!bound)
        return sm_fail_input(w->error, "the inputs have nothing for it");
    const sm_part *part = w->expected ? sm_part_for_resource(w->expected, resource, element) : NULL;
    if (part)
        sm_amber_expect(name, part, SM_AMBER_ALL_CHANNELS, &w->checks);
    if (sm_holds_block(resource))
        return sm_amber_declare_buffer(w, name, sm_amber_type_of_buffer(bound->bytes.count, part),
                                       false, &bound->bytes);
    if (resource->kind == SM_UNIFORM_TEXEL_BUFFER || resource->kind == SM_STORAGE_TEXEL_BUFFER)
        return sm_amber_declare_buffer(w, name, sm_amber_type_of_texel(bound->image.format), true,
                                       &bound->bytes);
    return declare_image(w, name, binding, bound);
}

static const char *name_element(sm_amber_writer *w, const sm_vk_binding *binding, uint32_t element)
{
    const sm_resource *r = &binding->resource;
    if (binding->captures)
        return "outputs";
    const char *name = sm_arena_format(w->job.arena, "%s_%u_%u",
                                       sm_holds_block(r) ? "buffer" : "image", r->set, r->binding);
    return r->count > 1 ? sm_arena_format(w->job.arena, "%s_%u", name, element) : name;
}

static bool bind(sm_amber_writer *w, const sm_vk_binding *binding)
{
    static const char *const roles[] = {
        [SM_UNIFORM_BUFFER] = "uniform",
        [SM_STORAGE_BUFFER] = "storage",
        [SM_SAMPLED_IMAGE] = "sampled_image",
        [SM_COMBINED_IMAGE] = "combined_image_sampler",
        [SM_STORAGE_IMAGE] = "storage_image",
        [SM_UNIFORM_TEXEL_BUFFER] = "uniform_texel_buffer",
        [SM_STORAGE_TEXEL_BUFFER] = "storage_texel_buffer",
        [SM_INPUT_ATTACHMENT] = NULL, /* declare_image refuses it */
    };
    const sm_resource *r = &binding->resource;
    const char *sampler = sm_arena_format(w->job.arena, "sampler_%u_%u", r->set, r->binding);
    bool is_sampler = r->kind == SM_SAMPLER, compares = binding->uses & SM_USE_COMPARE;
    if (is_sampler || r->kind == SM_COMBINED_IMAGE) {
        if (compares && binding->uses & SM_USE_SAMPLE)
            return sm_fail_input(w->error, "it is used both with and without depth comparison");
        sm_text_format(&w->declarations, "SAMPLER %s%s\n", sampler,
                       compares ? " COMPARE on COMPARE_OP less_or_equal" : "");
    }
    sm_text_format(&w->pipeline, "  BIND %s%s", is_sampler ? "SAMPLER" : "BUFFER",
                   r->count > 1 ? "_ARRAY" : "");
    for (uint32_t element = 0; element < r->count; element++) {
        const char *name = is_sampler ? sampler : name_element(w, binding, element);
        if (!is_sampler && !binding->captures && !supply(w, name, binding, element))
            return false;
        sm_text_format(&w->pipeline, " %s", name);
    }
    if (!is_sampler)
        sm_text_format(&w->pipeline, " AS %s", roles[r->kind]);
    if (r->kind == SM_COMBINED_IMAGE)
        sm_text_format(&w->pipeline, " SAMPLER %s", sampler);
    sm_text_format(&w->pipeline, " DESCRIPTOR_SET %u BINDING %u\n", r->set, r->binding);
    return true;
}

static bool bind_push_constants(sm_amber_writer *w)
{
    const sm_resource *pushed = w->job.pushed;
    const sm_bound *bound =
        pushed ? sm_find_bound(w->job.inputs, pushed->set, pushed->binding, 0) : NULL;
    if (!bound)
        return !pushed || sm_fail_input(w->error, "the inputs have no push constants");
    sm_bytes padded = {0};
    sm_vector_copy(&padded, &bound->bytes);
    while (!padded.count || padded.count % 4)
        sm_vector_push(&padded, 0);
    sm_text_add(&w->pipeline, "  BIND BUFFER pushed AS push_constant\n");
    bool ok = sm_amber_declare_buffer(w, "pushed", sm_amber_type_of_buffer(padded.count, NULL),
                                      false, &padded);
    sm_vector_free(&padded);
    return ok;
}

bool sm_amber_bind_resources(sm_amber_writer *w)
{
    for (uint32_t i = 0; i < w->job.bindings.count; i++) {
        const sm_vk_binding *binding = &w->job.bindings.items[i];
        if (!bind(w, binding))
            return sm_fail_within(
                w->error, "%s",
                sm_name_binding(binding->resource.set, binding->resource.binding, 0).text);
    }
    return bind_push_constants(w);
}
