#include "hunt/merge.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "hunt/finding.h"

static bool is_better(const sm_finding *a, const sm_finding *b)
{
    const uint32_t keys[][2] = {
        {a->standing, b->standing},
        {!a->is_finished, !b->is_finished},
        {!a->instructions, !b->instructions},
        {a->instructions, b->instructions},
        {a->entries, b->entries},
        {a->checksum, b->checksum},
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

static bool copy_files(const char *from, const char *to, sm_arena *arena, sm_error *error)
{
    DIR *folder = opendir(from);
    if (!folder)
        return sm_fail_system(error, "%s: cannot read", from);
    sm_bytes bytes = {0};
    sm_remove_tree(to);
    bool ok = sm_make_directories(to, error);
    for (const struct dirent *entry; ok && (entry = readdir(folder));) {
        const char *path = sm_arena_format(arena, "%s/%s", from, entry->d_name);
        struct stat status;
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        ok = sm_read_file(path, &bytes, error) &&
             sm_write_files(&(sm_output){sm_arena_format(arena, "%s/%s", to, entry->d_name),
                                         bytes.items, bytes.count,
                                         .executable = status.st_mode & S_IXUSR},
                            1, error);
    }
    closedir(folder);
    sm_vector_free(&bytes);
    return ok;
}

typedef struct {
    sm_store *store;
    const char *folder, *from;
    sm_report ours;
    sm_arena arena;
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
    if (!sm_is_directory(source) || (ours && sm_is_directory(old) && !is_better(theirs, ours)))
        return true;
    if (!copy_files(source, staging, &m->arena, error) ||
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
    return ok;
}
