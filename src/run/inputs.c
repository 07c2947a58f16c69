#include "run/inputs.h"

#include <stdio.h>

#include "run/generate.h"

enum {
    MOST_BYTES = SM_MAX_BOUND_MIB << 20
};

const sm_bound *sm_find_bound(const sm_inputs *inputs, uint32_t set, uint32_t binding,
                              uint32_t element)
{
    for (uint32_t i = 0; i < inputs->bound.count; i++) {
        const sm_bound *bound = &inputs->bound.items[i];
        if (bound->set == set && bound->binding == binding && bound->element == element)
            return bound;
    }
    return NULL;
}

sm_bound *sm_claim_bound(sm_inputs *inputs, uint32_t set, uint32_t binding, uint32_t element)
{
    const sm_bound *found = sm_find_bound(inputs, set, binding, element);
    if (found)
        return &inputs->bound.items[found - inputs->bound.items];
    sm_vector_push(&inputs->bound, (sm_bound){set, binding, element, .blank = true});
    return &inputs->bound.items[inputs->bound.count - 1];
}

const sm_stage_input *sm_find_stage_input(const sm_inputs *inputs, const sm_port *port)
{
    for (uint32_t i = 0; port->built_in == SpvBuiltInMax && i < inputs->stage_inputs.count; i++) {
        const sm_stage_input *input = &inputs->stage_inputs.items[i];
        if (input->location == port->location && input->component == port->component)
            return input;
    }
    return NULL;
}

sm_binding_name sm_name_binding(uint32_t set, uint32_t binding, uint32_t element)
{
    sm_binding_name name = {"push constants"};
    if (element)
        snprintf(name.text, sizeof name.text, "binding %u:%u:%u", set, binding, element);
    else if (set != SM_PUSH_SET)
        snprintf(name.text, sizeof name.text, "binding %u:%u", set, binding);
    return name;
}

void sm_inputs_copy(sm_inputs *to, const sm_inputs *from)
{
    sm_inputs copy = {from->seed,
                      {from->groups[0], from->groups[1], from->groups[2]},
                      from->width,
                      from->height,
                      .format = from->format};
    sm_vector_copy(&copy.specializations, &from->specializations);
    sm_vector_copy(&copy.stage_inputs, &from->stage_inputs);
    for (uint32_t i = 0; i < from->bound.count; i++) {
        sm_bound bound = from->bound.items[i];
        bound.bytes = (sm_bytes){0};
        sm_vector_copy(&bound.bytes, &from->bound.items[i].bytes);
        sm_vector_push(&copy.bound, bound);
    }
    sm_inputs_free(to);
    *to = copy;
}

void sm_inputs_free(sm_inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->bound.count; i++)
        sm_vector_free(&inputs->bound.items[i].bytes);
    sm_vector_free(&inputs->bound);
    sm_vector_free(&inputs->specializations);
    sm_vector_free(&inputs->stage_inputs);
    *inputs = (sm_inputs){0};
}

static bool check_dispatch(const sm_launch *launch, sm_error *error)
{
    const sm_interface *interface = &launch->interface;
    double invocations = 1;
    for (uint32_t i = 0; i < 3; i++)
        invocations *= (double)launch->inputs->groups[i] * interface->local_size[i];
    if (interface->stage == SpvExecutionModelGLCompute && invocations < 1)
        return sm_fail_input(error, "its workgroup has a size of 0");
    if (interface->stage == SpvExecutionModelGLCompute && invocations > SM_MAX_INVOCATIONS)
        return sm_fail_input(error, "a dispatch of %.0f invocations exceeds the limit of %d",
                             invocations, SM_MAX_INVOCATIONS);
    for (uint32_t i = 0; i < interface->outputs.count; i++)
        if (interface->stage == SpvExecutionModelFragment &&
            interface->outputs.items[i].location >= SM_MAX_ATTACHMENTS)
            return sm_fail_input(error, "location %u exceeds the limit of %d attachments",
                                 interface->outputs.items[i].location, SM_MAX_ATTACHMENTS);
    return true;
}

typedef struct {
    const sm_launch *launch;
    sm_inputs *inputs;
    uint64_t total; /* bytes bound so far */
    sm_layout layout;
    sm_error *error;
} supplier;

static bool fail_on_total(sm_error *error)
{
    return sm_fail_input(error, "buffers and images exceed the limit of %d MiB", SM_MAX_BOUND_MIB);
}

/* Counts the bound against the limit, and gives it `size` bytes if it has none yet. */
static bool make_room(supplier *s, sm_bound *bound, uint64_t size)
{
    bool is_sized = bound->bytes.count || !bound->blank;
    s->total += is_sized ? bound->bytes.count : size;
    if (s->total > MOST_BYTES)
        return fail_on_total(s->error);
    if (!is_sized)
        sm_vector_append(&bound->bytes, NULL, size);
    return true;
}

/* `aliases` are the variables of one binding. */
static bool supply_buffer(supplier *s, const sm_resource *aliases, uint32_t count, sm_bound *bound)
{
    const sm_module *m = s->launch->module;
    const sm_specializations *specializations = &s->inputs->specializations;
    if (bound->image.format || bound->image.width)
        return sm_fail_input(s->error, "it is a buffer, but is given an image");
    uint64_t size = 0;
    for (const sm_resource *alias = aliases; alias < aliases + count; alias++) {
        if (!sm_holds_block(alias))
            return sm_fail_input(s->error, "it is used both as a buffer and as something else");
        if (!sm_lay_out_fixed_part(&s->layout, m, specializations, alias->type, MOST_BYTES,
                                   s->error))
            return sm_fail_within(s->error, "within the limit of %d MiB", SM_MAX_BOUND_MIB);
        if ((bound->bytes.count || !bound->blank) &&
            bound->bytes.count < SM_MAX(s->layout.extent, 1))
            return sm_fail_input(s->error, "it is given %u bytes, but needs at least %u",
                                 bound->bytes.count, SM_MAX(s->layout.extent, 1));
        size = SM_MAX(size, sm_default_buffer_size(s->launch, alias, &s->layout));
    }
    if (!make_room(s, bound, size))
        return false;
    /* Backwards, so that the used have the last word. */
    for (uint32_t i = count; bound->blank && i-- > 0;) {
        if (!sm_lay_out(&s->layout, m, specializations, aliases[i].type, bound->bytes.count,
                        s->error))
            return false;
        sm_generate_fields(s->inputs->seed, &s->layout, aliases[i].kind == SM_STORAGE_BUFFER,
                           bound);
    }
    return true;
}

static sm_encoding class_of(SpvImageFormat format)
{
    return sm_shader_scalar(sm_texel_format_of(format)->channel).encoding;
}

static bool check_image(const supplier *s, const sm_resource *resource, sm_image_shape image,
                        sm_image_shape usual)
{
    const sm_module *m = s->launch->module;
    const sm_inst *type = sm_def(m, resource->type);
    uint32_t dim = sm_arg(m, type, SM_IMAGE_DIMENSIONS);
    bool arrayed = sm_arg(m, type, SM_IMAGE_ARRAYED);
    bool is_fixed = sm_arg(m, type, SM_IMAGE_FORMAT) != SpvImageFormatUnknown || resource->compared;
    if (is_fixed ? image.format != usual.format : class_of(image.format) != class_of(usual.format))
        return sm_fail_input(s->error, "it is given %s texels, but needs %s%s",
                             sm_texel_format_of(image.format)->name, is_fixed ? "" : "such as ",
                             sm_texel_format_of(usual.format)->name);
    if ((dim != SpvDimBuffer && image.width > SM_MAX_IMAGE_SIDE) ||
        SM_MAX(image.height, image.layers) > SM_MAX_IMAGE_SIDE)
        return sm_fail_input(s->error, "an image of %ux%ux%u exceeds the limit of %d a side",
                             image.width, image.height, image.layers, SM_MAX_IMAGE_SIDE);
    const char *need = NULL;
    if (dim == SpvDimSubpassData && (image.width != usual.width || image.height != usual.height))
        need = "the size of the target";
    else if ((dim == SpvDim1D || dim == SpvDimBuffer) && image.height != 1)
        need = "one row";
    else if (dim == SpvDimCube &&
             (image.width != image.height || (arrayed ? image.layers % 6 : image.layers != 6)))
        need = "six square layers for each cube";
    else if (usual.layers == 1 && image.layers != 1)
        need = "one layer";
    return !need || sm_fail_input(s->error, "it is given %ux%ux%u texels, but needs %s",
                                  image.width, image.height, image.layers, need);
}

static bool supply_image(supplier *s, const sm_resource *resource, sm_bound *bound)
{
    sm_image_shape usual = sm_default_image(s->launch, resource), *image = &bound->image;
    if (!sm_texel_format_of(usual.format))
        return sm_fail_input(s->error,
                             "we cannot supply its format, whose channels differ in width");
    if (!image->format && (bound->bytes.count || !bound->blank))
        return sm_fail_input(s->error, "it is an image, but is given a buffer");
    image->format = image->format ? image->format : usual.format;
    image->width = image->width ? image->width : usual.width;
    image->height = image->height ? image->height : usual.height;
    image->layers = image->layers ? image->layers : usual.layers;
    if (!check_image(s, resource, *image, usual) || !make_room(s, bound, sm_image_size(*image)))
        return false;
    if (bound->bytes.count != sm_image_size(*image))
        return sm_fail_input(s->error, "its %u bytes are not %ux%ux%u texels", bound->bytes.count,
                             image->width, image->height, image->layers);
    if (bound->blank)
        sm_generate_texels(s->inputs->seed, bound);
    return true;
}

static bool supply_binding(supplier *s, const sm_resource *aliases, uint32_t count)
{
    const sm_resource *owner = NULL;
    uint32_t elements = 0;
    for (const sm_resource *alias = aliases; alias < aliases + count; alias++)
        if (sm_holds_block(alias) || sm_holds_texels(alias)) {
            owner = owner ? owner : alias;
            elements = SM_MAX(elements, alias->count);
        }
    for (uint32_t element = 0; element < elements; element++) {
        sm_bound *bound = sm_claim_bound(s->inputs, owner->set, owner->binding, element);
        if (!(sm_holds_block(owner) ? supply_buffer(s, aliases, count, bound)
                                    : supply_image(s, owner, bound)))
            return sm_fail_within(s->error, "%s",
                                  sm_name_binding(owner->set, owner->binding, element).text);
        bound->blank = false;
    }
    return true;
}

bool sm_prepare_pipeline(sm_launch *launch, sm_module *m, const char *entry_point,
                         sm_inputs *inputs, sm_error *error)
{
    launch->module = m;
    launch->inputs = inputs;
    for (uint32_t i = 0; i < 3; i++)
        if (!inputs->groups[i])
            inputs->groups[i] = i == 0 ? 2 : 1;
    inputs->width = inputs->width ? inputs->width : 32;
    inputs->height = inputs->height ? inputs->height : 32;
    inputs->format = inputs->format ? inputs->format : SpvImageFormatRgba8;
    if (SM_MAX(inputs->width, inputs->height) > SM_MAX_IMAGE_SIDE)
        return sm_fail_input(error, "a target of %ux%u exceeds the limit of %d a side",
                             inputs->width, inputs->height, SM_MAX_IMAGE_SIDE);
    sm_generate_specializations(inputs, m);
    const sm_interface *interface = &launch->interface;
    if (!sm_reflect(&launch->interface, m, entry_point, &inputs->specializations, error))
        return false;
    for (uint32_t i = 0; i < interface->inputs.count; i++) {
        const sm_port *port = &interface->inputs.items[i];
        if (port->built_in == SpvBuiltInMax && !sm_find_stage_input(inputs, port))
            sm_vector_push(&inputs->stage_inputs,
                           sm_generate_stage_input(inputs->seed, interface->stage, port));
    }
    return true;
}

bool sm_prepare_launch(sm_launch *launch, sm_module *m, const char *entry_point, sm_inputs *inputs,
                       sm_error *error)
{
    bool done =
        sm_prepare_pipeline(launch, m, entry_point, inputs, error) && check_dispatch(launch, error);
    const sm_resource *resources = launch->interface.resources.items;
    uint32_t count = launch->interface.resources.count;
    supplier s = {launch, inputs, .error = error};
    for (uint32_t first = 0, end = 0; done && first < count; first = end) {
        while (end < count && sm_share_binding(&resources[first], &resources[end]))
            end++;
        done = supply_binding(&s, &resources[first], end - first);
    }
    sm_vector_free(&s.layout.fields);
    return done;
}
