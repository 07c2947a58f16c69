#include "shader/corpus.h"

#include <dirent.h>
#include <string.h>

#include "base/file.h"

static bool keep_if(bool loaded, sm_corpus *corpus, sm_shader *shader)
{
    if (loaded)
        sm_vector_push(corpus, *shader);
    else
        sm_shader_free(shader);
    return loaded;
}

static bool add_file(sm_corpus *corpus, const char *path, sm_warnings warnings, sm_error *error)
{
    sm_shader shader = {0};
    return keep_if(sm_shader_load(&shader, path, warnings, error), corpus, &shader);
}

/* Recursion is as deep as the folders nest; links to folders are not followed. */
static bool add_folder(sm_corpus *corpus, const char *folder, sm_warnings warnings, sm_error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return sm_fail_system(error, "%s: cannot read", folder);
    sm_arena arena = {0};
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *path = sm_arena_format(&arena, "%s/%s", folder, name);
        bool ok = true;
        if (name[0] != '.' && entries[i]->d_type != DT_LNK && sm_is_directory(path))
            ok = add_folder(corpus, path, warnings, error);
        else if (name[0] != '.' && !sm_is_stream(path) &&
                 (sm_is_named(name, ".spv") || sm_is_named(name, ".spvasm")))
            ok = add_file(corpus, path, warnings, error);
        if (!ok)
            sm_warn(warnings, "passing over %s", error->message);
        free(entries[i]);
    }
    free((void *)entries);
    sm_arena_free(&arena);
    return true;
}

bool sm_corpus_add_path(sm_corpus *corpus, const char *path, sm_warnings warnings, sm_error *error)
{
    if (!sm_is_directory(path))
        return add_file(corpus, path, warnings, error);
    uint32_t before = corpus->count;
    return add_folder(corpus, path, warnings, error) &&
           (corpus->count > before ||
            sm_fail_input(error, "%s: no usable .spv or .spvasm file", path));
}

static sm_bytes bytes_of(const sm_embedded_file *file)
{
    return (sm_bytes){(uint8_t *)file->data, file->size, file->size};
}

/* The built-in shaders have one uniform buffer in common, and so one facts file, which is first. */
bool sm_corpus_add_built_in(sm_corpus *corpus, sm_error *error)
{
    sm_bytes facts = bytes_of(sm_embedded_files);
    for (const sm_embedded_file *file = sm_embedded_files + 1; file->name; file++) {
        sm_shader shader = {0};
        sm_bytes module = bytes_of(file);
        if (!keep_if(sm_shader_parse(&shader, file->name, &module, &facts, (sm_warnings){0}, error),
                     corpus, &shader))
            return false;
    }
    return true;
}

void sm_corpus_free(sm_corpus *corpus)
{
    for (uint32_t i = 0; i < corpus->count; i++)
        sm_shader_free(&corpus->items[i]);
    sm_vector_free(corpus);
}
