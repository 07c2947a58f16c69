/* Whole files and their paths. Errors name the file. */
#ifndef SM_BASE_FILE_H
#define SM_BASE_FILE_H

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

enum {
    SM_MAX_FILE_MIB = 64
};

/* Replaces `bytes` with the file's content. The path "-" is standard input. */
bool sm_read_file(const char *path, sm_bytes *bytes, sm_error *error);

typedef struct {
    const char *path;
    const void *data;
    size_t size;
    bool executable;
} sm_output;

/* Writes under temporary names and renames once all are complete, so that a failure leaves no
 * partial file and spoils no earlier one. */
bool sm_write_files(const sm_output *outputs, size_t count, sm_error *error);
bool sm_write_file(const char *path, const void *data, size_t size, sm_error *error);

bool sm_file_exists(const char *path);
bool sm_is_directory(const char *path);
/* Exists but is neither a file nor a folder: /dev/null or a pipe, say. */
bool sm_is_stream(const char *path);
bool sm_is_same_file(const char *a, const char *b);
/* Like `mkdir -p`. */
bool sm_make_directories(const char *path, sm_error *error);
/* Like `rm -rf`. */
void sm_remove_tree(const char *path);

const char *sm_base_name(const char *path);
/* Ignores case, as the systems that files come from may. */
bool sm_is_named(const char *path, const char *ending);
/* `path` with its last extension, if it has one, replaced by `extension` (".facts", say). */
char *sm_with_extension(sm_arena *arena, const char *path, const char *extension);

#endif
