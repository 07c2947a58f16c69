#include "pipeline/pipeline.h"

#include "base/file.h"
#include "ir/binary.h"
#include "pipeline/transform.h"
#include "sequence/json.h"

enum {
    FORMAT = 1,
    WILD_DRAW_IN = 64,
};

/* In the order of sm_transform_number, which is that of a WebGPU implementation. */
static const sm_transform *const transforms[SM_TRANSFORM_COUNT] = {
    &sm_shuffle_transform,        &sm_robustness_transform, &sm_first_index_offset_transform,
    &sm_remap_transform,          &sm_rename_transform,     &sm_single_entry_point_transform,
    &sm_vertex_pulling_transform,
};

const char *sm_transform_name(uint32_t number)
{
    return transforms[number]->name;
}

const char *sm_step_name(const sm_pipeline *pipeline, uint32_t index)
{
    return json_string_value(json_object_get(json_array_get(pipeline->steps, index), "transform"));
}

typedef struct {
    const sm_transform *transform;
    void *config; /* NULL if it is to be drawn */
    uint64_t seed;
} parsed_step;

static bool parse_step(json_t *json, parsed_step *step, sm_arena *arena, sm_error *error)
{
    const char *names[SM_TRANSFORM_COUNT + 1] = {0};
    uint32_t number = 0;
    for (uint32_t i = 0; i < SM_TRANSFORM_COUNT; i++)
        names[i] = transforms[i]->name;
    if (!json_is_object(json))
        return sm_fail_input(error, "a transform must be an object, whose strings are UTF-8");
    if (!sm_require_key(json, "transform", error) ||
        !sm_choice_from_json(json_object_get(json, "transform"), "transform", names, &number,
                             error))
        return false;
    const sm_transform *transform = transforms[number];
    *step = (parsed_step){.transform = transform};
    bool ok;
    if (json_object_get(json, "random")) {
        ok = sm_check_keys(json, " transform random", error) &&
             sm_seed_from_json(json, "random", &step->seed, error);
    } else {
        step->config = sm_arena_allocate(arena, transform->config_size);
        ok = sm_check_keys(json, sm_arena_format(arena, " transform%s", transform->keys), error) &&
             transform->parse(json, step->config, arena, error);
    }
    return ok || sm_fail_within(error, "%s", transform->name);
}

static void append(sm_pipeline *pipeline, json_t *step)
{
    if (!pipeline->steps)
        pipeline->steps = json_array();
    json_array_append(pipeline->steps, step);
}

bool sm_add_step(sm_pipeline *pipeline, json_t *step, sm_error *error)
{
    sm_arena arena = {0};
    parsed_step parsed;
    bool ok = sm_step_count(pipeline) < SM_MAX_TRANSFORMS
                  ? parse_step(step, &parsed, &arena, error)
                  : sm_fail_input(error, "a pipeline has at most %d transforms", SM_MAX_TRANSFORMS);
    if (ok)
        append(pipeline, step);
    json_decref(step);
    sm_arena_free(&arena);
    return ok;
}

static void truncate_steps(sm_pipeline *pipeline, uint32_t count)
{
    while (sm_step_count(pipeline) > count)
        sm_remove_step(pipeline, count);
}

static bool add_steps_of(sm_pipeline *pipeline, json_t *root, sm_error *error)
{
    uint32_t format = FORMAT;
    json_t *steps;
    if (!sm_whole_from_json(root, "format", 1, &format, error))
        return false;
    if (format > FORMAT)
        return sm_fail_input(error, "it has format %u, which needs a later spvmorph", format);
    if (!sm_check_keys(root, " format transforms", error) ||
        !sm_require_key(root, "transforms", error) ||
        !sm_list_from_json(root, "transforms", &steps, error))
        return false;
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (!sm_add_step(pipeline, json_incref(json_array_get(steps, i)), error))
            return sm_fail_within(error, "transforms[%zu]", i);
    return true;
}

bool sm_add_configured_steps(sm_pipeline *pipeline, const sm_bytes *json, sm_error *error)
{
    uint32_t count = sm_step_count(pipeline);
    json_t *root = sm_parse_json(json, error);
    bool ok = root && add_steps_of(pipeline, root, error);
    if (!ok)
        truncate_steps(pipeline, count);
    json_decref(root);
    return ok;
}

bool sm_add_steps_from_file(sm_pipeline *pipeline, const char *path, sm_error *error)
{
    sm_bytes json = {0};
    bool ok =
        sm_read_file(path, &json, error) &&
        (sm_add_configured_steps(pipeline, &json, error) || sm_fail_within(error, "%s", path));
    sm_vector_free(&json);
    return ok;
}

bool sm_add_drawn_step(sm_pipeline *pipeline, const char *name, uint64_t seed, sm_error *error)
{
    return sm_add_step(
        pipeline, json_pack("{ss so}", "transform", name, "random", sm_seed_to_json(seed)), error);
}

static uint32_t draw_order(sm_transform_set set, sm_random *random, uint32_t *order)
{
    uint32_t count = 0;
    for (uint32_t i = set == SM_PLATFORM_INDEPENDENT_SET; i < SM_TRANSFORM_COUNT; i++)
        if (set != SM_RANDOM_SET || sm_random_chance(random, 70))
            order[count++] = i;
    if (!count)
        order[count++] = sm_random_below(random, SM_TRANSFORM_COUNT);
    if (set != SM_RANDOM_SET)
        return count;
    /* Pulling adds no bounds checks of its own. */
    if (order[count - 1] == SM_VERTEX_PULLING && sm_random_chance(random, 30))
        order[count++] = SM_ROBUSTNESS;
    if (sm_random_chance(random, 20))
        sm_random_shuffle(random, order, count);
    return count;
}

bool sm_add_drawn_steps(sm_pipeline *pipeline, sm_transform_set set, uint64_t seed, sm_error *error)
{
    sm_random random = {seed};
    uint32_t order[SM_TRANSFORM_COUNT + 1], before = sm_step_count(pipeline);
    uint32_t count = draw_order(set, &random, order);
    for (uint32_t i = 0; i < count; i++)
        if (!sm_add_drawn_step(pipeline, transforms[order[i]]->name, sm_random_next(&random),
                               error)) {
            truncate_steps(pipeline, before);
            return false;
        }
    return true;
}

uint64_t sm_seed_of_bytes(const void *data, size_t size)
{
    sm_random mixer = {size};
    for (size_t i = 0; i < size; i++)
        mixer.state = sm_random_next(&mixer) ^ ((const uint8_t *)data)[i];
    return sm_random_next(&mixer);
}

void sm_pipeline_copy(sm_pipeline *to, const sm_pipeline *from)
{
    json_decref(to->steps);
    to->steps = json_deep_copy(from->steps);
}

void sm_remove_step(sm_pipeline *pipeline, uint32_t index)
{
    json_array_remove(pipeline->steps, index);
}

/* An item to a line, so that a step is easily read, moved or dropped. */
static void add_lines(sm_text *text, const json_t *list)
{
    sm_text_add(text, "[");
    for (size_t i = 0; i < json_array_size(list); i++) {
        char *line = json_dumps(json_array_get(list, i), 0);
        sm_text_format(text, "%s\n    %s", i ? "," : "", line);
        free(line);
    }
    sm_text_add(text, json_array_size(list) ? "\n  ]" : "]");
}

void sm_pipeline_to_json(const sm_pipeline *pipeline, sm_text *text)
{
    sm_text_format(text, "{\n  \"format\": %d,\n  \"transforms\": ", FORMAT);
    add_lines(text, pipeline->steps);
    sm_text_add(text, "\n}\n");
}

void sm_pipeline_free(sm_pipeline *pipeline)
{
    json_decref(pipeline->steps);
    pipeline->steps = NULL;
}

static bool run_step(json_t *json, sm_piped *piped, sm_error *error)
{
    sm_module *m = &piped->module;
    parsed_step step;
    if (!parse_step(json, &step, &piped->host.arena, error))
        return false;
    if (!step.config) {
        sm_drawing drawing = {.m = m, .random = {step.seed}};
        drawing.is_wild = !sm_random_below(&drawing.random, WILD_DRAW_IN);
        json_t *drawn = json_pack("{ss}", "transform", step.transform->name);
        bool ok = !step.transform->draw(&drawing, drawn) || run_step(drawn, piped, error);
        json_decref(drawn);
        return ok;
    }
    append(&piped->resolved, json);
    sm_transforming t = {.m = m, .host = &piped->host, .error = error};
    if (!step.transform->apply(&t, step.config))
        return sm_fail_within(error, "%s", step.transform->name);
    sm_vector_push(&piped->changes, t.changes);
    sm_arena_reset(&m->scratch);
    return true;
}

bool sm_run_pipeline(const sm_pipeline *pipeline, const sm_words *module, sm_piped *piped,
                     sm_error *error)
{
    sm_pipeline_free(&piped->resolved);
    piped->changes.count = piped->words.count = 0;
    if (!sm_module_read(&piped->module, module, error))
        return false;
    sm_start_host_changes(&piped->host, &piped->module);
    const sm_inst *entry_points = sm_at(&piped->module, SM_ENTRY_POINTS);
    sm_handle first = entry_points->first;
    for (uint32_t i = 0; i < sm_step_count(pipeline); i++)
        if (!run_step(json_array_get(pipeline->steps, i), piped, error))
            return false;
    piped->keeps_first_entry_point = entry_points->first == first;
    sm_settle_host_changes(&piped->host, &piped->module);
    sm_module_write(&piped->module, &piped->words);
    return true;
}

void sm_piped_to_json(const sm_piped *piped, sm_text *text)
{
    json_t *ran = json_array(), *host = json_object();
    for (uint32_t i = 0; i < piped->changes.count; i++)
        json_array_append_new(ran,
                              json_pack("{ss sI}", "transform", sm_step_name(&piped->resolved, i),
                                        "changes", (json_int_t)piped->changes.items[i]));
    sm_put_host_changes(&piped->host, host);
    char *names = json_dumps(json_object_get(host, "names"), 0);
    sm_text_add(text, "{\n  \"transforms\": ");
    add_lines(text, ran);
    sm_text_format(text, ",\n  \"names\": %s,\n  \"bindings\": ", names);
    add_lines(text, json_object_get(host, "bindings"));
    sm_text_add(text, "\n}\n");
    free(names);
    json_decref(ran);
    json_decref(host);
}

void sm_piped_free(sm_piped *piped)
{
    sm_module_free(&piped->module);
    sm_vector_free(&piped->words);
    sm_pipeline_free(&piped->resolved);
    sm_vector_free(&piped->changes);
    sm_host_changes_free(&piped->host);
}
