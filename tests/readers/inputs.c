#include "harness.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "run/picture.h"
#include "run/sources.h"

/* Gives the content as --inputs or --bind, and appends what --save-inputs would write. */
static bool load_and_save(sm_module *m, sm_bytes content, sm_text *saved)
{
    sm_arena arena = {0};
    sm_error error;
    int file = memfd_create("inputs", 0);
    sm_bind bind = {0, 1, 0, .path = sm_arena_format(&arena, "/proc/self/fd/%d", file)};
    if (write(file, content.items, content.count) != content.count)
        abort();
    sm_input_sources sources = {.module_name = "in.spv", .binds = &bind};
    sources.bind_count = sm_is_png(&content);
    sources.file = sources.bind_count ? NULL : bind.path;
    sm_launch launch = {0};
    sm_inputs inputs = {0};
    bool ok = sm_gather_inputs(&launch, m, &inputs, &sources, &error);
    if (ok)
        sm_inputs_to_json(&launch, saved);
    sm_interface_free(&launch.interface);
    sm_inputs_free(&inputs);
    sm_arena_free(&arena);
    close(file);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static sm_corpus corpus;
    sm_error error;
    if (!corpus.count && !sm_corpus_add_built_in(&corpus, (sm_load_options){0}, &error))
        abort();
    for (uint32_t i = 0; i < corpus.count; i++) {
        sm_shader *shader = &corpus.items[i];
        sm_text first = {0}, second = {0};
        if ((strstr(shader->name, "atomic_histogram.ssa") ||
             strstr(shader->name, "texture_kaleidoscope.ssa")) &&
            load_and_save(&shader->state.module, bytes_at(data, size), &first)) {
            sm_bytes saved = bytes_at((const uint8_t *)first.items, first.count);
            bool reloads = load_and_save(&shader->state.module, saved, &second);
            assert(reloads && strcmp(first.items, second.items) == 0);
        }
        sm_vector_free(&first);
        sm_vector_free(&second);
    }
    return 0;
}
