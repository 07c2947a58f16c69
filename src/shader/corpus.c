#include "shader/corpus.h"

#include <dirent.h>
#include <string.h>

static bool keep_if(bool loaded, sm_corpus *corpus, sm_shader *shader)
{
    if (loaded)
        sm_vector_push(corpus, *shader);
    else
        sm_shader_free(shader);
    return loaded;
}

static bool add_file(sm_corpus *corpus, const char *path, sm_load_options options, sm_error *error)
{
    sm_shader shader = {0};
    return keep_if(sm_shader_load(&shader, path, options, error), corpus, &shader);
}

/* Recursion is as deep as the folders nest; links to folders are not followed. */
bool sm_find_modules(const char *folder, sm_arena *arena, sm_paths *paths, sm_warnings warnings,
                     sm_error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return sm_fail_system(error, "%s: cannot read", folder);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *path = sm_arena_format(arena, "%s/%s", folder, name);
        if (name[0] != '.' && entries[i]->d_type != DT_LNK && sm_is_directory(path)) {
            if (!sm_find_modules(path, arena, paths, warnings, error))
                sm_warn(warnings, "passing over %s", error->message);
        } else if (name[0] != '.' && !sm_is_stream(path) && sm_is_named_as_module(name)) {
            sm_list_push(arena, paths, path);
        }
        free(entries[i]);
    }
    free((void *)entries);
    return true;
}

bool sm_corpus_add_path(sm_corpus *corpus, const char *path, sm_load_options options,
                        sm_error *error)
{
    if (!sm_is_directory(path))
        return add_file(corpus, path, options, error);
    sm_arena arena = {0};
    sm_paths paths = {0};
    uint32_t before = corpus->count;
    bool ok = sm_find_modules(path, &arena, &paths, options.warnings, error);
    for (uint32_t i = 0; i < paths.count; i++)
        if (!add_file(corpus, paths.items[i], options, error))
            sm_warn(options.warnings, "passing over %s", error->message);
    sm_arena_free(&arena);
    return ok && (corpus->count > before ||
                  sm_fail_input(error, "%s: no usable .spv or .spvasm file", path));
}

static sm_bytes bytes_of(const sm_embedded_file *file)
{
    return (sm_bytes){(uint8_t *)file->data, file->size, file->size};
}

/* The built-in shaders have one uniform buffer in common, and so one facts file, which is first. */
bool sm_corpus_add_built_in(sm_corpus *corpus, sm_load_options options, sm_error *error)
{
    sm_bytes facts = bytes_of(sm_embedded_files);
    uint32_t before = corpus->count;
    for (const sm_embedded_file *file = sm_embedded_files + 1; file->name; file++) {
        sm_shader shader = {0};
        sm_bytes module = bytes_of(file);
        if (!keep_if(sm_shader_read(&shader, file->name, &module, error) &&
                         sm_shader_validate(&shader, options.environment, error) &&
                         sm_shader_add_facts(&shader, sm_embedded_files->name, &facts,
                                             options.warnings, error),
                     corpus, &shader))
            sm_warn(options.warnings, "passing over %s", error->message);
    }
    return corpus->count > before ||
           sm_fail_input(error, "none of the built-in shaders is valid in that environment");
}

void sm_corpus_free(sm_corpus *corpus)
{
    for (uint32_t i = 0; i < corpus->count; i++)
        sm_shader_free(&corpus->items[i]);
    sm_vector_free(corpus);
}
