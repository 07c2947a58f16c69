#include "cli/transform_flags.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/random.h"
#include "pipeline/transform.h"

void sm_list_transform_options(sm_transform_flags *flags, sm_option *options)
{
    sm_transform_flags *f = flags;
    const sm_option all[SM_TRANSFORM_OPTION_COUNT] = {
        {"--shuffle", NULL, "SEED", "permute the declarations and functions",
         .number = &f->shuffle_seed, .most = UINT64_MAX, .order = &f->order, .tag = SM_SHUFFLE},
        {"--robustness", NULL, NULL, "clamp every index and texel coordinate",
         .flag = &f->robustness, .order = &f->order, .tag = SM_ROBUSTNESS},
        {"--exempt", NULL, "uniform|storage", "  but not into such buffers; may be repeated",
         .texts = &f->exempt},
        {"--first-index-offset", NULL, "SET:BINDING",
         "add a uniform's first vertex and instance to the index built-ins",
         .text = &f->first_index_offset, .order = &f->order, .tag = SM_FIRST_INDEX_OFFSET},
        {"--remap", NULL, "SET:BINDING=SET:BINDING", "move a descriptor; may be repeated",
         .texts = &f->moves, .order = &f->order, .tag = SM_REMAP},
        {"--access", NULL, "SET:BINDING=undefined|read|write|read-write",
         "set the access of a storage buffer, by its old binding; may be repeated",
         .texts = &f->modes, .order = &f->order, .tag = SM_REMAP},
        {"--no-collisions", NULL, NULL, "  fail if two resources of an entry point come to collide",
         .flag = &f->no_collisions},
        {"--rename", NULL, NULL, "replace every name", .flag = &f->rename, .order = &f->order,
         .tag = SM_RENAME},
        {"--rename-reserved", NULL, "glsl|hlsl|msl", "replace the names that the language reserves",
         .text = &f->reserved, .order = &f->order, .tag = SM_RENAME},
        {"--single-entry-point", NULL, "NAME", "keep only this entry point, and what it needs",
         .text = &f->entry_point, .order = &f->order, .tag = SM_SINGLE_ENTRY_POINT,
         .may_be_empty = true},
        {"--stage", NULL, "STAGE", "  vertex, fragment, compute and so on, if the name repeats",
         .text = &f->stage},
        {"--vertex-pulling", NULL, "NAME",
         "read this entry point's attributes from storage buffers", .text = &f->pulled_entry_point,
         .order = &f->order, .tag = SM_VERTEX_PULLING, .may_be_empty = true},
        {"--vertex-buffer", NULL, "STRIDE:vertex|instance[,LOCATION=FORMAT@OFFSET]...",
         "  the next buffer, as in 20:vertex,0=float32x3@0,1=unorm8x4@12", .texts = &f->buffers},
        {"--pulling-set", NULL, "N", "  the descriptor set of the buffers (4)",
         .number = &f->pulling_set, .most = UINT32_MAX, .given = &f->has_pulling_set},
        {"--config", NULL, "FILE", "run the transforms that a JSON file lists", .text = &f->config,
         .order = &f->order, .tag = SM_CONFIGURED_STEPS},
        {"--random", NULL, "SEED", "draw transforms that fit the module", .number = &f->seed,
         .most = UINT64_MAX, .given = &f->has_seed, .order = &f->order, .tag = SM_DRAWN_STEPS},
        {"--random-bytes", NULL, "FILE", "the same, with a seed from a fuzzer's bytes",
         .text = &f->seed_file, .order = &f->order, .tag = SM_DRAWN_STEPS},
        {"--set", NULL, "random|all|platform-independent", "  which transforms are drawn (random)",
         .choice = &f->set, .given = &f->has_set},
        {"--draw", NULL, "TRANSFORM", "  or draw only this one's configuration; may be repeated",
         .texts = &f->drawn},
    };
    memcpy(options, all, sizeof all);
}

/* Each of these moves `*text` past what it takes. */

static bool take(const char **text, char wanted)
{
    if (**text != wanted)
        return false;
    ++*text;
    return true;
}

static json_t *take_number(const char **text)
{
    char *end;
    unsigned long long number = strtoull(*text, &end, 10);
    bool ok = isdigit((unsigned char)**text) && number <= UINT32_MAX;
    *text = end;
    return ok ? json_integer((json_int_t)number) : NULL;
}

static json_t *take_word(const char **text)
{
    size_t length = strcspn(*text, ",@");
    *text += length;
    return json_stringn(*text - length, length);
}

static json_t *take_point(const char **text)
{
    json_t *set = take_number(text);
    return json_pack("[oo]", set, take(text, ':') ? take_number(text) : NULL);
}

static json_t *take_move(const char **text)
{
    json_t *from = take_point(text);
    return json_pack("{so so}", "from", from, "to", take(text, '=') ? take_point(text) : NULL);
}

static json_t *take_mode(const char **text)
{
    json_t *at = take_point(text);
    return json_pack("{so so}", "at", at, "mode", take(text, '=') ? take_word(text) : NULL);
}

static json_t *take_attribute(const char **text)
{
    json_t *location = take_number(text);
    json_t *format = take(text, '=') ? take_word(text) : NULL;
    return json_pack("{so so so}", "format", format, "offset",
                     take(text, '@') ? take_number(text) : NULL, "location", location);
}

static json_t *take_buffer(const char **text)
{
    json_t *stride = take_number(text), *attributes = json_array();
    json_t *step = take(text, ':') ? take_word(text) : NULL;
    while (attributes && take(text, ','))
        if (json_array_append_new(attributes, take_attribute(text)) != 0) {
            json_decref(attributes);
            attributes = NULL;
        }
    return json_pack("{so so so}", "stride", stride, "step", step, "attributes", attributes);
}

typedef struct {
    sm_invocation *call;
    bool ok;
} reader;

static json_t *read_value(reader *r, const char *flag, const char *value,
                          json_t *(*take_value)(const char **))
{
    const char *text = value;
    json_t *json = take_value(&text);
    if (r->ok && (!json || *text))
        r->ok = sm_fail_usage(&r->call->error, "%s: '%s' is not in the form that --help shows",
                              flag, value);
    return json;
}

static json_t *read_values(reader *r, const char *flag, sm_strings values,
                           json_t *(*take_value)(const char **))
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < values.count; i++)
        json_array_append_new(list, read_value(r, flag, values.items[i], take_value));
    return list;
}

static json_t *configuration_of(reader *r, const sm_transform_flags *f, uint32_t transform)
{
    switch (transform) {
    case SM_SHUFFLE:
        return json_pack("{so}", "seed", sm_seed_to_json(f->shuffle_seed));
    case SM_ROBUSTNESS:
        return json_pack("{so}", "exempt", read_values(r, "--exempt", f->exempt, take_word));
    case SM_FIRST_INDEX_OFFSET: {
        json_t *at = read_value(r, "--first-index-offset", f->first_index_offset, take_point);
        json_t *json =
            json_pack("{sO sO}", "set", json_array_get(at, 0), "binding", json_array_get(at, 1));
        json_decref(at);
        return json;
    }
    case SM_REMAP:
        return json_pack("{so so sb}", "bindings", read_values(r, "--remap", f->moves, take_move),
                         "access", read_values(r, "--access", f->modes, take_mode),
                         "allow_collisions", !f->no_collisions);
    case SM_RENAME:
        return f->reserved ? json_pack("{ss}", "reserved", f->reserved) : json_object();
    case SM_SINGLE_ENTRY_POINT:
        return f->stage ? json_pack("{ss ss}", "name", f->entry_point, "stage", f->stage)
                        : json_pack("{ss}", "name", f->entry_point);
    default: {
        json_t *json = json_pack("{ss so}", "entry_point", f->pulled_entry_point, "buffers",
                                 read_values(r, "--vertex-buffer", f->buffers, take_buffer));
        if (f->has_pulling_set)
            json_object_set_new(json, "set", json_integer((json_int_t)f->pulling_set));
        return json;
    }
    }
}

static bool as_usage(sm_error *error)
{
    error->code = SM_ERROR_USAGE;
    return false;
}

static bool add_flagged(sm_invocation *call, const sm_transform_flags *f, uint32_t transform,
                        sm_pipeline *pipeline)
{
    reader r = {call, true};
    json_t *step = json_pack("{ss}", "transform", sm_transform_name(transform));
    if (json_object_update_new(step, configuration_of(&r, f, transform)) != 0 && r.ok)
        r.ok = sm_fail_usage(&call->error, "%s: a name is not UTF-8", sm_transform_name(transform));
    if (!r.ok)
        json_decref(step);
    return r.ok && (sm_add_step(pipeline, step, &call->error) || as_usage(&call->error));
}

static bool add_drawn(sm_invocation *call, const sm_transform_flags *f, sm_pipeline *pipeline)
{
    sm_bytes bytes = {0};
    bool ok = !f->seed_file || sm_read_file(f->seed_file, &bytes, &call->error);
    sm_random random = {f->seed_file ? sm_seed_of_bytes(bytes.items, bytes.count) : f->seed};
    sm_vector_free(&bytes);
    if (!f->drawn.count)
        return ok &&
               sm_add_drawn_steps(pipeline, (sm_transform_set)f->set, random.state, &call->error);
    for (uint32_t i = 0; ok && i < f->drawn.count; i++)
        ok =
            sm_add_drawn_step(pipeline, f->drawn.items[i], sm_random_next(&random), &call->error) ||
            sm_fail_within(&call->error, "--draw") || as_usage(&call->error);
    return ok;
}

static bool check_company(sm_invocation *call, const sm_transform_flags *f)
{
    const struct {
        bool is_broken;
        const char *rule;
    } rules[] = {
        {f->exempt.count && !f->robustness, "--exempt needs --robustness"},
        {f->no_collisions && !f->moves.count && !f->modes.count, "--no-collisions needs --remap"},
        {f->rename && f->reserved, "--rename excludes --rename-reserved"},
        {f->stage && !f->entry_point, "--stage needs --single-entry-point"},
        {(f->buffers.count || f->has_pulling_set) && !f->pulled_entry_point,
         "--vertex-buffer and --pulling-set need --vertex-pulling"},
        {f->has_seed && f->seed_file, "--random excludes --random-bytes"},
        {(f->has_set || f->drawn.count) && !f->has_seed && !f->seed_file,
         "--set and --draw need --random or --random-bytes"},
        {f->has_set && f->drawn.count, "--set excludes --draw"},
    };
    for (size_t i = 0; i < SM_COUNT_OF(rules); i++)
        if (rules[i].is_broken)
            return sm_fail_usage(&call->error, "%s", rules[i].rule);
    return true;
}

bool sm_pipeline_of_flags(sm_invocation *call, const sm_transform_flags *flags,
                          sm_pipeline *pipeline)
{
    bool ok = check_company(call, flags), has_remap = false;
    for (uint32_t i = 0; ok && i < flags->order.count; i++) {
        uint32_t source = flags->order.items[i];
        /* All the moves and modes make one step, so that swaps work. */
        if (source == SM_REMAP && has_remap)
            continue;
        has_remap |= source == SM_REMAP;
        ok = source == SM_CONFIGURED_STEPS
                 ? sm_add_steps_from_file(pipeline, flags->config, &call->error)
             : source == SM_DRAWN_STEPS ? add_drawn(call, flags, pipeline)
                                        : add_flagged(call, flags, source, pipeline);
    }
    return ok && (flags->order.count || sm_fail_usage(&call->error, "no transform is given"));
}
