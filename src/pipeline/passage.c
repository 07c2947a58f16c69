#include "pipeline/passage.h"

#include "run/number.h"

enum {
    MOST_BYTES_OF_VERTICES = 1 << 20,
    FIRST_INDICES_SIZE = 16,
};

/* NULL if the format lacks the component. There is one instance. */
static uint8_t *place_of(const sm_vertex_buffer *layout, sm_attribute attribute, uint32_t component,
                         uint32_t vertex, const sm_bytes *bytes)
{
    sm_vertex_format format = sm_vertex_formats[attribute.format];
    size_t start = layout->per_instance ? 0 : (size_t)vertex * layout->stride;
    return component < format.components
               ? bytes->items + start + attribute.offset + component * format.scalar.width / 8u
               : NULL;
}

static void encode(double *value, sm_scalar scalar, uint8_t *place)
{
    sm_write_bits(place, scalar.width, sm_number_bits(*value * sm_channel_scale(scalar), scalar));
}

static void decode(double *value, sm_scalar scalar, uint8_t *place)
{
    *value = sm_number_value(sm_read_bits(place, scalar.width), scalar) / sm_channel_scale(scalar);
    if (scalar.encoding == SM_SNORM)
        *value = SM_MAX(*value, -1);
}

static void for_each_value(const sm_vertex_buffer *layout, sm_inputs *inputs, const sm_bytes *bytes,
                           void (*convert)(double *, sm_scalar, uint8_t *))
{
    for (uint32_t i = 0; i < layout->attributes.count; i++) {
        sm_attribute attribute = layout->attributes.items[i];
        for (uint32_t j = 0; j < inputs->stage_inputs.count; j++) {
            sm_stage_input *input = &inputs->stage_inputs.items[j];
            for (uint32_t v = 0; input->location == attribute.location && v < SM_VERTEX_COUNT;
                 v++) {
                uint8_t *place = place_of(layout, attribute, input->component, v, bytes);
                if (place)
                    convert(&input->values[v], sm_vertex_formats[attribute.format].scalar, place);
                else
                    input->values[v] = input->component == 3;
            }
        }
    }
}

/* A format may round a value, and values may overlap, so the inputs become what is read back. */
static bool fill_vertex_buffer(const sm_vertex_buffer *layout, sm_inputs *inputs, sm_bytes *bytes)
{
    uint64_t size = 1;
    for (uint32_t i = 0; i < layout->attributes.count; i++) {
        sm_attribute attribute = layout->attributes.items[i];
        size = SM_MAX(size, (uint64_t)attribute.offset +
                                sm_size_of_format(sm_vertex_formats[attribute.format]));
    }
    size += layout->per_instance ? 0 : (uint64_t)layout->stride * (SM_VERTEX_COUNT - 1);
    if (size > MOST_BYTES_OF_VERTICES)
        return false;
    sm_vector_append(bytes, NULL, (size + 3) / 4 * 4);
    for_each_value(layout, inputs, bytes, encode);
    for_each_value(layout, inputs, bytes, decode);
    return true;
}

static void copy_bound(const sm_inputs *from, sm_binding_point at, sm_inputs *to,
                       sm_binding_point new_at)
{
    for (uint32_t i = 0; i < from->bound.count; i++) {
        const sm_bound *bound = &from->bound.items[i];
        if (bound->set != at.set || bound->binding != at.binding)
            continue;
        sm_bound *copy = sm_claim_bound(to, new_at.set, new_at.binding, bound->element);
        copy->image = bound->image;
        copy->blank = bound->blank;
        sm_vector_copy(&copy->bytes, &bound->bytes);
    }
}

static bool follow_binding(sm_passage *p, const sm_host_binding *binding)
{
    if (binding->content == SM_ORIGINAL_CONTENT) {
        copy_bound(&p->before, binding->from, &p->after, binding->at);
        return true;
    }
    sm_bound *bound = sm_claim_bound(&p->after, binding->at.set, binding->at.binding, 0);
    bound->blank = false;
    if (binding->content == SM_VERTEX_BUFFER)
        return fill_vertex_buffer(&binding->layout, &p->before, &bound->bytes);
    /* Vertices and instances count from 0 already. */
    sm_vector_append(&bound->bytes, NULL, FIRST_INDICES_SIZE);
    return true;
}

static bool collide(const sm_host_binding *a, const sm_host_binding *b)
{
    return !sm_order_points(a->at, b->at) &&
           (a->content != SM_ORIGINAL_CONTENT || b->content != SM_ORIGINAL_CONTENT ||
            sm_order_points(a->from, b->from));
}

static bool follow(sm_passage *p, const sm_inputs *inputs)
{
    const sm_binding_point push_constants = {SM_PUSH_SET, SM_PUSH_SET};
    const sm_host_changes *host = &p->piped.host;
    sm_inputs settings = *inputs;
    settings.bound.count = 0;
    sm_inputs_copy(&p->before, inputs);
    sm_inputs_copy(&p->after, &settings);
    for (uint32_t i = 0; i < host->bindings.count; i++) {
        const sm_host_binding *binding = &host->bindings.items[i];
        if ((i && collide(binding - 1, binding)) || !follow_binding(p, binding))
            return false;
    }
    copy_bound(inputs, push_constants, &p->after, push_constants);
    sm_vector_copy(&p->after.stage_inputs, &p->before.stage_inputs);
    return true;
}

bool sm_pass_through(sm_passage *passage, const sm_pipeline *pipeline, const sm_words *module,
                     const sm_inputs *inputs, sm_error *error)
{
    bool ok = sm_run_pipeline(pipeline, module, &passage->piped, error);
    passage->is_followed =
        ok && inputs && passage->piped.keeps_first_entry_point && follow(passage, inputs);
    return ok;
}

/* False if its variable is gone. */
static bool move_part(const sm_host_changes *host, sm_part *part)
{
    if (part->kind != SM_PART_BUFFER && part->kind != SM_PART_IMAGE)
        return true;
    for (uint32_t i = 0; i < host->bindings.count; i++) {
        const sm_host_binding *binding = &host->bindings.items[i];
        if (binding->content == SM_ORIGINAL_CONTENT &&
            !sm_order_points(binding->from, (sm_binding_point){part->set, part->binding})) {
            part->set = binding->at.set;
            part->binding = binding->at.binding;
            return true;
        }
    }
    return false;
}

sm_likeness sm_judge_passage(const sm_passage *passage, const sm_words *module, sm_text *why)
{
    sm_baseline run = {.step_limit = SM_VARIANT_STEP_LIMIT};
    sm_likeness likeness = SM_NOT_JUDGED;
    if (sm_take_baseline_of(&run, module, &passage->before, &(sm_error){0}) &&
        sm_has_result(&run)) {
        /* It borrows all that it has. */
        sm_baseline moved = {.inputs = passage->after, .launch = run.launch};
        moved.launch.interface.name = NULL;
        for (uint32_t i = 0; i < run.result.count; i++) {
            sm_part part = run.result.items[i];
            if (move_part(&passage->piped.host, &part))
                sm_vector_push(&moved.result, part);
        }
        sm_sort_parts(&moved.result);
        sm_module m = {0};
        sm_module_copy(&m, &passage->piped.module);
        likeness = sm_hold_to_baseline(&moved, &m, &(sm_tally){0}, why);
        sm_module_free(&m);
        sm_vector_free(&moved.result);
    }
    sm_baseline_free(&run);
    return likeness;
}

void sm_passage_free(sm_passage *passage)
{
    sm_piped_free(&passage->piped);
    sm_inputs_free(&passage->before);
    sm_inputs_free(&passage->after);
}
