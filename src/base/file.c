#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_all(int descriptor, const char *path, sm_bytes *bytes, sm_error *error)
{
    bytes->count = 0;
    for (;;) {
        sm_vector_reserve(bytes, (size_t)bytes->count + 16384);
        ssize_t got = read(descriptor, bytes->items + bytes->count, bytes->capacity - bytes->count);
        if (got == 0)
            return true;
        if (got < 0)
            return sm_fail_system(error, "%s: cannot read", path);
        bytes->count += (uint32_t)got;
        if (bytes->count > (uint32_t)SM_MAX_FILE_MIB << 20)
            return sm_fail_input(error, "%s: larger than the limit of %d MiB", path,
                                 SM_MAX_FILE_MIB);
    }
}

bool sm_read_file(const char *path, sm_bytes *bytes, sm_error *error)
{
    if (strcmp(path, "-") == 0)
        return read_all(STDIN_FILENO, "standard input", bytes, error);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return sm_fail_system(error, "%s: cannot read", path);
    bool ok = read_all(descriptor, path, bytes, error);
    close(descriptor);
    return ok;
}

static bool write_as(const sm_output *output, const char *path, sm_error *error)
{
    int descriptor =
        open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, output->executable ? 0777 : 0666);
    bool ok = descriptor >= 0;
    for (size_t done = 0; ok && done < output->size;) {
        ssize_t put = write(descriptor, (const char *)output->data + done, output->size - done);
        ok = put >= 0;
        done += (size_t)put;
    }
    if (descriptor >= 0)
        ok = close(descriptor) == 0 && ok;
    return ok || sm_fail_system(error, "%s: cannot write", output->path);
}

static mode_t file_type(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

static bool is_stream(const char *path, mode_t type)
{
    return (type && type != S_IFREG && type != S_IFDIR) || strcmp(path, "/dev/stdout") == 0;
}

/* Where a link leads, so that renaming replaces the file and not the link. */
static const char *resolved(sm_arena *arena, const char *path)
{
    char *real = realpath(path, NULL);
    path = real ? sm_arena_format(arena, "%s", real) : path;
    free(real);
    return path;
}

bool sm_write_files(const sm_output *outputs, size_t count, sm_error *error)
{
    sm_arena arena = {0};
    const char **drafts = sm_arena_new(&arena, const char *, count);
    const char **places = sm_arena_new(&arena, const char *, count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const char *path = outputs[i].path;
        mode_t type = file_type(path);
        /* A stream cannot be drafted, and opening a folder gives the right error. */
        if (!type || (type == S_IFREG && !is_stream(path, type))) {
            places[i] = type ? resolved(&arena, path) : path;
            drafts[i] = sm_arena_format(&arena, "%s.%d.part", places[i], (int)getpid());
        }
        ok = write_as(&outputs[i], drafts[i] ? drafts[i] : path, error);
    }
    for (size_t i = 0; i < count; i++) {
        if (ok && drafts[i] && rename(drafts[i], places[i]) != 0)
            ok = sm_fail_system(error, "%s: cannot write", outputs[i].path);
        if (!ok && drafts[i])
            unlink(drafts[i]);
    }
    sm_arena_free(&arena);
    return ok;
}

bool sm_write_file(const char *path, const void *data, size_t size, sm_error *error)
{
    return sm_write_files(&(sm_output){.path = path, .data = data, .size = size}, 1, error);
}

bool sm_file_exists(const char *path)
{
    return file_type(path) != 0;
}

bool sm_is_directory(const char *path)
{
    return file_type(path) == S_IFDIR;
}

bool sm_is_stream(const char *path)
{
    return is_stream(path, file_type(path));
}

bool sm_is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool sm_make_directories(const char *path, sm_error *error)
{
    char *parent = sm_duplicate(path);
    for (char *slash = strchr(parent, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(parent, 0777);
        *slash = '/';
    }
    free(parent);
    if (mkdir(path, 0777) == 0 || (errno == EEXIST && sm_is_directory(path)))
        return true;
    return sm_fail_system(error, "%s: cannot make the folder", path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void sm_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

const char *sm_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool sm_is_named(const char *path, const char *ending)
{
    size_t length = strlen(path), ending_length = strlen(ending);
    return length >= ending_length && strcasecmp(path + length - ending_length, ending) == 0;
}

char *sm_with_extension(sm_arena *arena, const char *path, const char *extension)
{
    const char *dot = strrchr(sm_base_name(path), '.');
    int stem = (int)(dot ? (size_t)(dot - path) : strlen(path));
    return sm_arena_format(arena, "%.*s%s", stem, path, extension);
}
