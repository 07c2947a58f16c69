#include "hunt/merge.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"
#include "hunt/finding.h"

/* A finding's folder, in memory. */
typedef SM_LIST(sm_output) folder_files;

static bool read_folder(const char *path, sm_arena *arena, folder_files *files, sm_error *error)
{
    DIR *folder = opendir(path);
    if (!folder)
        return sm_fail_system(error, "%s: cannot read", path);
    sm_bytes bytes = {0};
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(folder));) {
        const char *file = sm_arena_format(arena, "%s/%s", path, entry->d_name);
        struct stat status;
        if (stat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
            !(ok = sm_read_file(file, &bytes, error)))
            continue;
        void *data = sm_arena_allocate(arena, bytes.count + 1);
        if (bytes.count)
            memcpy(data, bytes.items, bytes.count);
        sm_list_push(arena, files,
                     (sm_output){sm_base_name(file), data, bytes.count,
                                 .executable = status.st_mode & S_IXUSR});
    }
    closedir(folder);
    sm_vector_free(&bytes);
    return ok;
}

static bool write_folder(const char *path, folder_files files, sm_arena *arena, sm_error *error)
{
    sm_remove_tree(path);
    for (uint32_t i = 0; i < files.count; i++)
        files.items[i].path = sm_arena_format(arena, "%s/%s", path, files.items[i].path);
    bool ok = sm_make_directories(path, error);
    for (uint32_t i = 0; ok && i < files.count; i++)
        ok = sm_write_files(&files.items[i], 1, error);
    return ok;
}

static uint64_t hash_folder(folder_files files)
{
    uint64_t sum = 0;
    for (const sm_output *file = files.items; file < files.items + files.count; file++) {
        uint64_t hash = sm_hash_text(0, file->path);
        for (size_t i = 0; i < file->size; i++)
            hash = sm_hash_word(hash, ((const uint8_t *)file->data)[i]);
        sum += hash;
    }
    return sum;
}

/* No two that differ tie, so the order of merging does not matter. One with more files has what was
 * added since the hunt: that it is fixed, or somebody's notes. */
static bool is_better(const sm_finding *a, folder_files a_files, const sm_finding *b,
                      folder_files b_files)
{
    const uint64_t keys[][2] = {
        {a->standing, b->standing},
        {!a->is_finished, !b->is_finished},
        {!a->instructions, !b->instructions},
        {a->instructions, b->instructions},
        {a->entries, b->entries},
        {a->checksum, b->checksum},
        {b->hits, a->hits},
        {b_files.count, a_files.count},
        {hash_folder(a_files), hash_folder(b_files)},
    };
    for (size_t i = 0; i < SM_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1];
    return false;
}

static const sm_finding *find(const sm_finding *list, uint32_t count, sm_target_fault fault)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(list[i].fault.target, fault.target) == 0 &&
            strcmp(list[i].fault.kind, fault.kind) == 0 &&
            strcmp(list[i].fault.signature, fault.signature) == 0)
            return &list[i];
    return NULL;
}

typedef struct {
    sm_store *store;
    const char *folder, *from;
    sm_report ours;
    sm_arena arena;
    sm_arena files; /* of one finding */
} merger;

static bool take(merger *m, const sm_finding *theirs, sm_error *error)
{
    const sm_finding *ours = find(m->ours.findings.items, m->ours.findings.count, theirs->fault);
    if (!ours)
        ours = find(m->ours.set_apart.items, m->ours.set_apart.count, theirs->fault);
    const char *source = sm_arena_format(&m->arena, "%s/%s", m->from, theirs->dir),
               *staging = sm_arena_format(&m->arena, "%s/" SM_STAGING, m->folder),
               *old = ours ? sm_arena_format(&m->arena, "%s/%s", m->folder, ours->dir) : "";
    /* One whose folder has been thrown away is not wanted any more. */
    if (!sm_is_directory(source))
        return true;
    folder_files their_files = {0}, our_files = {0};
    sm_arena_reset(&m->files);
    if (!read_folder(source, &m->files, &their_files, error) ||
        (sm_is_directory(old) && !read_folder(old, &m->files, &our_files, error)))
        return false;
    if (ours && our_files.count && !is_better(theirs, their_files, ours, our_files))
        return true;
    if (!write_folder(staging, their_files, &m->files, error) ||
        !sm_place_folder(staging, sm_arena_format(&m->arena, "%s/%s", m->folder, theirs->dir),
                         error) ||
        !sm_store_put(m->store, theirs, error))
        return false;
    if (ours && strcmp(ours->dir, theirs->dir) != 0)
        sm_remove_tree(old);
    return true;
}

bool sm_merge_campaign(sm_store *store, const char *folder, const char *from, sm_error *error)
{
    merger m = {store, folder, .from = from};
    sm_report theirs = {0};
    sm_store *other = sm_store_open(from, error);
    bool ok = other && sm_store_report(other, &m.arena, &theirs, error) &&
              sm_store_report(store, &m.arena, &m.ours, error);
    for (uint32_t i = 0; ok && i < theirs.findings.count; i++)
        ok = take(&m, &theirs.findings.items[i], error);
    for (uint32_t i = 0; ok && i < theirs.set_apart.count; i++)
        ok = take(&m, &theirs.set_apart.items[i], error);
    ok = ok && sm_store_merge_counts(store, other, error);
    sm_store_close(other);
    sm_arena_free(&m.arena);
    sm_arena_free(&m.files);
    return ok;
}
