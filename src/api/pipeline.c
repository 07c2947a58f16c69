/* Host-side transforms. Every way of adding one spells its configuration as a file would. */
#include "pipeline/pipeline.h"
#include "api/handles.h"
#include "pipeline/transform.h"

_Static_assert((int)SPVMORPH_VERTEX_PULLING == SM_VERTEX_PULLING, "the lists are in step");
_Static_assert((int)SPVMORPH_SINT32X4 + 1 == SM_VERTEX_FORMAT_COUNT, "the lists are in step");

struct spvmorph_pipeline {
    sm_pipeline steps;
};

struct spvmorph_changes {
    sm_piped piped;
    sm_text json, configuration;
    SM_VECTOR(spvmorph_host_binding) bindings;
};

spvmorph_pipeline *spvmorph_pipeline_create(void)
{
    return sm_allocate(sizeof(spvmorph_pipeline));
}

void spvmorph_pipeline_destroy(spvmorph_pipeline *pipeline)
{
    if (pipeline)
        sm_pipeline_free(&pipeline->steps);
    free(pipeline);
}

static spvmorph_status as_option(spvmorph_context *context, bool ok)
{
    if (!ok)
        context->error.code = SM_ERROR_USAGE;
    return sm_status_of(context, ok);
}

static spvmorph_status add(spvmorph_context *context, spvmorph_pipeline *pipeline,
                           sm_transform_number transform, json_t *configuration)
{
    json_t *step = json_pack("{ss}", "transform", sm_transform_name(transform));
    if (json_object_update_new(step, configuration) == 0)
        return as_option(context, sm_add_step(&pipeline->steps, step, &context->error));
    json_decref(step);
    return as_option(context, sm_fail_usage(&context->error,
                                            "%s: a name is NULL or not UTF-8, or a value is none "
                                            "of its enumeration's",
                                            sm_transform_name(transform)));
}

/* NULL if there is no such name, which fails whatever it is packed into. */
static const char *name_at(const char *const *names, uint32_t index)
{
    while (*names && index--)
        names++;
    return *names;
}

static void append(json_t **list, json_t *item)
{
    if (json_array_append_new(*list, item) != 0) {
        json_decref(*list);
        *list = NULL;
    }
}

static json_t *point_to_json(spvmorph_binding_point point)
{
    return sm_point_to_json((sm_binding_point){point.set, point.binding});
}

spvmorph_status spvmorph_pipeline_add_shuffle(spvmorph_context *context,
                                              spvmorph_pipeline *pipeline, uint64_t seed)
{
    return add(context, pipeline, SM_SHUFFLE, json_pack("{so}", "seed", sm_seed_to_json(seed)));
}

spvmorph_status spvmorph_pipeline_add_robustness(spvmorph_context *context,
                                                 spvmorph_pipeline *pipeline, bool exempt_uniform,
                                                 bool exempt_storage)
{
    return add(context, pipeline, SM_ROBUSTNESS,
               json_pack("{s[s* s*]}", "exempt", exempt_uniform ? "uniform" : NULL,
                         exempt_storage ? "storage" : NULL));
}

spvmorph_status spvmorph_pipeline_add_first_index_offset(spvmorph_context *context,
                                                         spvmorph_pipeline *pipeline,
                                                         spvmorph_binding_point at)
{
    return add(context, pipeline, SM_FIRST_INDEX_OFFSET,
               json_pack("{sI sI}", "set", (json_int_t)at.set, "binding", (json_int_t)at.binding));
}

spvmorph_status spvmorph_pipeline_add_remap(spvmorph_context *context, spvmorph_pipeline *pipeline,
                                            const spvmorph_remapping *remappings, size_t count,
                                            bool allow_collisions)
{
    json_t *moves = json_array(), *modes = json_array();
    for (size_t i = 0; i < count; i++) {
        const spvmorph_remapping *r = &remappings[i];
        append(&moves,
               json_pack("{so so}", "from", point_to_json(r->from), "to", point_to_json(r->to)));
        if (r->access != SPVMORPH_KEEP_ACCESS)
            append(&modes, json_pack("{so ss}", "at", point_to_json(r->from), "mode",
                                     name_at(sm_access_names, r->access)));
    }
    return add(context, pipeline, SM_REMAP,
               json_pack("{so so sb}", "bindings", moves, "access", modes, "allow_collisions",
                         allow_collisions));
}

spvmorph_status spvmorph_pipeline_add_rename(spvmorph_context *context, spvmorph_pipeline *pipeline,
                                             const char *language)
{
    return add(context, pipeline, SM_RENAME,
               language ? json_pack("{ss}", "reserved", language) : json_object());
}

spvmorph_status spvmorph_pipeline_add_single_entry_point(spvmorph_context *context,
                                                         spvmorph_pipeline *pipeline,
                                                         const char *name, const char *stage)
{
    return add(context, pipeline, SM_SINGLE_ENTRY_POINT,
               stage ? json_pack("{ss ss}", "name", name, "stage", stage)
                     : json_pack("{ss}", "name", name));
}

static json_t *buffer_to_json(const spvmorph_vertex_buffer *buffer)
{
    sm_vertex_buffer layout = {buffer->stride, buffer->per_instance, .attributes = {0}};
    sm_arena arena = {0};
    bool is_known = true;
    for (size_t i = 0; i < buffer->attribute_count; i++) {
        spvmorph_attribute given = buffer->attributes[i];
        is_known &= (uint32_t)given.format < SM_VERTEX_FORMAT_COUNT;
        sm_list_push(&arena, &layout.attributes,
                     (sm_attribute){given.format, given.offset, given.location});
    }
    json_t *json = is_known ? sm_vertex_buffer_to_json(&layout) : NULL;
    sm_arena_free(&arena);
    return json;
}

spvmorph_status spvmorph_pipeline_add_vertex_pulling(spvmorph_context *context,
                                                     spvmorph_pipeline *pipeline,
                                                     const char *entry_point, uint32_t set,
                                                     const spvmorph_vertex_buffer *buffers,
                                                     size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        append(&list, buffer_to_json(&buffers[i]));
    return add(context, pipeline, SM_VERTEX_PULLING,
               json_pack("{so sI ss}", "buffers", list, "set", (json_int_t)set, "entry_point",
                         entry_point));
}

spvmorph_status spvmorph_pipeline_add_json(spvmorph_context *context, spvmorph_pipeline *pipeline,
                                           const char *json, size_t byte_count)
{
    sm_bytes bytes = {0};
    bool ok = sm_take_bytes(context, json, byte_count, &bytes) &&
              sm_add_configured_steps(&pipeline->steps, &bytes, &context->error);
    sm_vector_free(&bytes);
    return sm_status_of(context, ok);
}

spvmorph_status spvmorph_pipeline_add_drawn(spvmorph_context *context, spvmorph_pipeline *pipeline,
                                            spvmorph_transform_kind transform, uint64_t seed)
{
    return as_option(context,
                     (uint32_t)transform < SM_TRANSFORM_COUNT
                         ? sm_add_drawn_step(&pipeline->steps, sm_transform_name(transform), seed,
                                             &context->error)
                         : sm_fail_usage(&context->error, "there is no such transform"));
}

spvmorph_status spvmorph_pipeline_add_drawn_set(spvmorph_context *context,
                                                spvmorph_pipeline *pipeline,
                                                spvmorph_transform_set set, uint64_t seed)
{
    return as_option(context, (uint32_t)set <= SM_PLATFORM_INDEPENDENT_SET
                                  ? sm_add_drawn_steps(&pipeline->steps, (sm_transform_set)set,
                                                       seed, &context->error)
                                  : sm_fail_usage(&context->error, "there is no such set"));
}

uint64_t spvmorph_seed_from_bytes(const void *data, size_t byte_count)
{
    return sm_seed_of_bytes(data, byte_count);
}

static spvmorph_host_binding publish(const sm_host_binding *b, sm_arena *arena)
{
    uint32_t count = b->layout.attributes.count;
    spvmorph_attribute *attributes = sm_arena_new(arena, spvmorph_attribute, count);
    for (uint32_t i = 0; i < count; i++) {
        sm_attribute a = b->layout.attributes.items[i];
        attributes[i] =
            (spvmorph_attribute){(spvmorph_vertex_format)a.format, a.offset, a.location};
    }
    return (spvmorph_host_binding){
        {b->at.set, b->at.binding},
        (spvmorph_content)b->content,
        {b->from.set, b->from.binding},
        b->has_index[SM_VERTEX_INDEX],
        b->has_index[SM_INSTANCE_INDEX],
        b->index_offset[SM_VERTEX_INDEX],
        b->index_offset[SM_INSTANCE_INDEX],
        b->buffer,
        {b->layout.stride, b->layout.per_instance, attributes, count},
    };
}

spvmorph_status spvmorph_transform(spvmorph_context *context, const spvmorph_module *module,
                                   const spvmorph_pipeline *pipeline, spvmorph_output **output,
                                   spvmorph_changes **changes)
{
    spvmorph_changes *made = sm_allocate(sizeof *made);
    spvmorph_output *transformed = sm_allocate(sizeof *transformed);
    sm_piped *piped = &made->piped;
    /* The run counts references to the steps, and another thread may be running them too. */
    sm_pipeline steps = {0};
    sm_pipeline_copy(&steps, &pipeline->steps);
    bool ok = sm_run_pipeline(&steps, &module->shader.words, piped, &context->error);
    sm_pipeline_free(&steps);
    if (ok)
        sm_vector_copy(&transformed->words, &piped->words);
    if (ok && changes) {
        sm_piped_to_json(piped, &made->json);
        sm_pipeline_to_json(&piped->resolved, &made->configuration);
        for (uint32_t i = 0; i < piped->host.bindings.count; i++)
            if (sm_is_news(&piped->host, i))
                sm_vector_push(&made->bindings,
                               publish(&piped->host.bindings.items[i], &piped->host.arena));
    } else {
        spvmorph_changes_destroy(made);
        made = NULL;
    }
    if (changes)
        *changes = made;
    return sm_hand_over(context, ok, transformed, output);
}

const char *spvmorph_changes_name(const spvmorph_changes *changes, const char *original)
{
    const char *name = json_string_value(json_object_get(changes->piped.host.names, original));
    return name ? name : original;
}

const spvmorph_host_binding *spvmorph_changes_binding(const spvmorph_changes *changes, size_t index)
{
    return index < changes->bindings.count ? &changes->bindings.items[index] : NULL;
}

const char *spvmorph_changes_json(const spvmorph_changes *changes)
{
    return changes->json.items;
}

const char *spvmorph_changes_configuration(const spvmorph_changes *changes)
{
    return changes->configuration.items;
}

void spvmorph_changes_destroy(spvmorph_changes *changes)
{
    if (changes) {
        sm_piped_free(&changes->piped);
        sm_vector_free(&changes->json);
        sm_vector_free(&changes->configuration);
        sm_vector_free(&changes->bindings);
    }
    free(changes);
}
