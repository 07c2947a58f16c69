#include "hunt/finding.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "hunt/record.h"
#include "ir/binary.h"
#include "run/amber.h"
#include "run/picture.h"
#include "run/sources.h"

sm_finding sm_finding_of(const sm_case *c, sm_arena *arena)
{
    static const char *const parents[] = {[SM_FINDING] = "findings",
                                          [SM_INTERMITTENT] = "intermittent",
                                          [SM_OUR_BUG] = "spvmorph-bugs",
                                          [SM_UNCONFIRMED] = "unconfirmed"};
    const sm_target *target = c->order.target;
    const char *kind = sm_trial_result_name(c->kind);
    uint64_t hash = sm_hash_text(sm_hash_text(0, target->name), c->signature.text);
    uint32_t before = sm_count_instructions(&c->original->shader->words),
             after = sm_count_instructions(&c->shrunk);
    return (sm_finding){
        .fault = {target->name, kind, sm_arena_format(arena, "%s", c->signature.text)},
        .standing = c->standing,
        .dir = sm_arena_format(arena, "%s/%s-%s-%010llx", parents[c->standing],
                               sm_target_type_name(target->type), kind,
                               (unsigned long long)(hash >> 24)),
        .entries = c->steps.count,
        .added_instructions = after > before ? after - before : 0,
        .instructions = sm_count_instructions(&c->reduced),
        .is_finished = c->is_shrunk && c->is_reduced,
        .hits = c->hits,
        .runs = c->runs,
        .checksum = (uint32_t)sm_hash_words(0, c->variant.items, c->variant.count),
    };
}

typedef struct {
    const sm_case *c;
    const char *folder;
    sm_text amber;
    sm_arena arena;
    sm_error *error;
    bool failed;
} writer;

static void put(writer *w, const char *name, const void *data, size_t size)
{
    sm_output file = {sm_arena_format(&w->arena, "%s/%s", w->folder, name), data, size,
                      .executable = sm_ends_with(name, ".sh")};
    w->failed = w->failed || !sm_write_files(&file, 1, w->error);
}

#define PUT(w, name, vector) \
    put(w, name, (vector)->items, (vector)->count * sizeof *(vector)->items)

static void put_sequences(writer *w)
{
    const sm_case *c = w->c;
    const sm_bytes *facts = &c->original->facts.bytes;
    sm_recording whole = {0}, shrunk = {0};
    sm_text words = {0};
    sm_vector_copy(&whole.bytes, &c->sequence);
    sm_vector_append(&whole.bytes, facts->items, facts->count);
    sm_record_steps(&c->steps, &shrunk);
    sm_vector_append(&shrunk.bytes, facts->items, facts->count);
    for (uint32_t i = 0; i < c->steps.count; i++)
        sm_format_entry(c->steps.items[i].entry, &words);
    PUT(w, "variant.transformations", &whole.bytes);
    PUT(w, "shrunk.transformations", &shrunk.bytes);
    PUT(w, "shrunk.txt", &words);
    sm_vector_free(&whole.bytes);
    sm_vector_free(&shrunk.bytes);
    sm_vector_free(&words);
}

/* With nothing left to draw, as it runs on the shrunk variant. */
static void put_pipeline(writer *w)
{
    sm_piped piped = {0};
    sm_text text = {0};
    if (sm_run_pipeline(&w->c->pipeline, &w->c->shrunk, &piped, &(sm_error){0}))
        PUT(w, "transformed.spv", &piped.words);
    sm_pipeline_to_json(&piped.resolved, &text);
    PUT(w, SM_PIPELINE_NAME, &text);
    sm_vector_free(&text);
    sm_piped_free(&piped);
}

static void put_picture(writer *w, const char *name, sm_image_shape image, const sm_bytes *texels)
{
    sm_bytes file = {0};
    if (sm_encode_png(image, texels, &file, &(sm_error){0}))
        PUT(w, name, &file);
    sm_vector_free(&file);
}

/* The third picture is red wherever the two differ at all, within the tolerance or not. */
static void put_pictures(writer *w, const sm_part *expected, const sm_part *actual)
{
    sm_bytes marks = {0};
    sm_image_shape shape = expected->image;
    shape.format = SpvImageFormatRgba8;
    for (uint32_t at = 0, size = sm_texel_size(expected->image.format); at < expected->bytes.count;
         at += size) {
        bool differs = memcmp(expected->bytes.items + at, actual->bytes.items + at, size) != 0;
        const uint8_t texel[] = {differs ? 255 : 0, 0, 0, 255};
        sm_vector_append(&marks, texel, sizeof texel);
    }
    put_picture(w, "expected.png", expected->image, &expected->bytes);
    put_picture(w, "actual.png", actual->image, &actual->bytes);
    put_picture(w, "difference.png", shape, &marks);
    sm_vector_free(&marks);
}

static void put_first_differing_image(writer *w, const sm_result *expected)
{
    const sm_result *actual = &w->c->actual;
    for (const sm_part *a = expected->items; a < expected->items + expected->count; a++) {
        for (const sm_part *b = actual->items; b < actual->items + actual->count; b++) {
            if (a->image.format && !sm_order_parts(a, b) && a->bytes.count == b->bytes.count &&
                memcmp(a->bytes.items, b->bytes.items, a->bytes.count) != 0) {
                put_pictures(w, a, b);
                return;
            }
        }
    }
}

/* All that takes inputs. */
static void put_run(writer *w, const sm_baseline *original)
{
    const sm_case *c = w->c;
    sm_baseline run = {0};
    sm_text inputs = {0};
    sm_error ignored;
    sm_inputs_to_json(&original->launch, &inputs);
    PUT(w, sm_is_piped(c) ? SM_ORIGINAL_INPUTS_NAME : "inputs.json", &inputs);
    if (c->standing != SM_OUR_BUG &&
        sm_take_baseline_of(&run, &c->reduced, sm_inputs_of_reduced(c), &ignored)) {
        if (sm_is_piped(c)) {
            inputs.count = 0;
            sm_inputs_to_json(&run.launch, &inputs);
            PUT(w, "inputs.json", &inputs);
        }
        bool is_judged = c->order.expected && sm_has_result(&run);
        if (c->kind == SM_WRONG_RESULT)
            put_first_differing_image(w, c->order.on_device ? c->order.on_device : &run.result);
        if (sm_is_driver(c->order.target) &&
            sm_write_amber(&run.launch, is_judged ? &run.result : NULL, &w->amber, &ignored))
            PUT(w, "reduced.amber", &w->amber);
    }
    sm_vector_free(&inputs);
    sm_baseline_free(&run);
}

static void describe_versions(const sm_case *c, sm_maker maker, sm_text *text)
{
    const sm_target *target = c->order.target;
    sm_text_format(text, "%s: %s\n", sm_target_type_name(target->type), target->version);
    if (target->program)
        sm_text_format(text, "path: %s\n", target->program);
    for (uint32_t i = 0; i < target->environment.count; i++)
        sm_text_format(text, "environment: %s\n", target->environment.items[i]);
    sm_text_format(text, "found by: %s\n", maker.version);
}

static void put_texts(writer *w, sm_maker maker)
{
    const sm_case *c = w->c;
    sm_text assembly = {0}, versions = {0}, issue = {0}, script = {0}, record = {0};
    /* Our own bug may be a module that cannot even be disassembled. */
    sm_disassemble(&c->reduced, SM_WITH_HEADER, &assembly, &(sm_error){0});
    describe_versions(c, maker, &versions);
    PUT(w, "reduced.spvasm", &assembly);
    PUT(w, "versions.txt", &versions);
    PUT(w, "log.txt", &c->log);
    if (c->difference.count)
        PUT(w, "difference.txt", &c->difference);
    if (c->standing != SM_OUR_BUG) {
        sm_write_issue(c, versions.items, sm_text_string(&assembly), sm_text_string(&w->amber),
                       &issue);
        sm_write_script(c, maker, &script);
        w->failed = w->failed || !sm_record_case(c, &record, w->error);
        PUT(w, "issue.md", &issue);
        PUT(w, "repro.sh", &script);
        PUT(w, SM_RECORD_NAME, &record);
    }
    sm_vector_free(&assembly);
    sm_vector_free(&versions);
    sm_vector_free(&issue);
    sm_vector_free(&script);
    sm_vector_free(&record);
}

bool sm_write_case(const sm_case *c, sm_maker maker, const char *folder, sm_error *error)
{
    const sm_shader *shader = c->original->shader;
    writer w = {c, folder, .error = error, .failed = !sm_make_directories(folder, error)};
    PUT(&w, "original.spv", &shader->words);
    if (shader->facts_json.count)
        PUT(&w, "original.facts", &shader->facts_json);
    PUT(&w, "variant.spv", &c->variant);
    PUT(&w, "shrunk.spv", &c->shrunk);
    PUT(&w, "reduced.spv", &c->reduced);
    if (c->output.count)
        PUT(&w, "output.spv", &c->output);
    put_sequences(&w);
    if (sm_is_piped(c))
        put_pipeline(&w);
    if (sm_run_of(c->original))
        put_run(&w, sm_run_of(c->original));
    put_texts(&w, maker);
    sm_vector_free(&w.amber);
    sm_arena_free(&w.arena);
    return !w.failed;
}

bool sm_place_folder(const char *complete, const char *path, sm_error *error)
{
    sm_arena arena = {0};
    bool ok = sm_make_directories(
        sm_arena_format(&arena, "%.*s", (int)(sm_base_name(path) - path), path), error);
    sm_arena_free(&arena);
    /* After an exchange there is no moment without a folder. */
    if (ok && renameat2(AT_FDCWD, complete, AT_FDCWD, path, RENAME_EXCHANGE) != 0) {
        sm_remove_tree(path);
        ok = rename(complete, path) == 0 || sm_fail_system(error, "%s: cannot write", path);
    }
    sm_remove_tree(complete);
    return ok;
}
