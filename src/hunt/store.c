#include "hunt/store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include <sqlite3.h>

#include "base/file.h"
#include "base/text.h"

#define DATABASE_NAME "campaign.sqlite"

enum {
    SCHEMA_VERSION = 2,
    /* Compilers put all sorts of things in their messages, and the store must stay small. */
    MOST_REASONS = 200,
};

static const char schema[] =
    "CREATE TABLE hunts (id TEXT PRIMARY KEY, command TEXT, variants INTEGER NOT NULL DEFAULT 0,"
    "  next_index INTEGER NOT NULL DEFAULT 0, seconds REAL NOT NULL DEFAULT 0,"
    "  is_finished INTEGER NOT NULL DEFAULT 0, seed INTEGER, shard TEXT, begun TEXT);"
    "CREATE TABLE sightings (hunt TEXT, target TEXT, kind TEXT, signature TEXT, count INTEGER,"
    "  PRIMARY KEY (target, kind, signature, hunt));"
    "CREATE TABLE outcomes (hunt TEXT, target TEXT, outcome TEXT, reason TEXT, count INTEGER,"
    "  PRIMARY KEY (hunt, target, outcome, reason));"
    "CREATE TABLE cases (target TEXT NOT NULL, kind TEXT NOT NULL, signature TEXT NOT NULL,"
    "  standing INTEGER, dir TEXT NOT NULL, entries INTEGER, added_instructions INTEGER,"
    "  instructions INTEGER, is_finished INTEGER, hits INTEGER, runs INTEGER, checksum INTEGER,"
    "  PRIMARY KEY (target, kind, signature));"
    "PRAGMA user_version = 2;";

/* Version 1 had totals only, and its findings were shrunk but not reduced. The name of its one hunt
 * comes from those totals, so that merging it twice counts it once. */
static const char from_version_1[] =
    "INSERT INTO hunts (id, variants, next_index, is_finished) SELECT 'schema 1: ' || variants ||"
    "  coalesce((SELECT group_concat(' ' || count, '') FROM findings), ''), variants, variants, 1"
    "  FROM campaign;"
    "INSERT INTO sightings SELECT id, target, kind, signature, count FROM findings, hunts;"
    "INSERT INTO cases SELECT target, kind, signature, 0, dir, entries, added_instructions,"
    "  0, 0, 3, 3, 0 FROM findings WHERE dir IS NOT NULL;"
    "DROP TABLE campaign; DROP TABLE findings;";

struct sm_store {
    sqlite3 *database;
    const char *path, *hunt;
    int lock; /* a descriptor of the folder, or -1 */
    sm_arena arena;
};

static bool fail(const sm_store *store, sm_error *error)
{
    return sm_fail(error, SM_ERROR_SYSTEM, "%s: %s", store->path, sqlite3_errmsg(store->database));
}

/* `types` has a letter for each parameter: s for a string, n for a uint64_t, d for a double. NULL
 * on failure, which the functions that step and finish a statement then report. */
static sqlite3_stmt *prepare(const sm_store *store, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL);
    va_list values;
    va_start(values, types);
    for (int i = 0; statement && types[i]; i++) {
        if (types[i] == 's')
            sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, SQLITE_STATIC);
        else if (types[i] == 'n')
            sqlite3_bind_int64(statement, i + 1, (sqlite3_int64)va_arg(values, uint64_t));
        else
            sqlite3_bind_double(statement, i + 1, va_arg(values, double));
    }
    va_end(values);
    return statement;
}

static bool has_row(sqlite3_stmt *statement)
{
    return statement && sqlite3_step(statement) == SQLITE_ROW;
}

static bool finish(const sm_store *store, sqlite3_stmt *statement, sm_error *error)
{
    return (statement && sqlite3_finalize(statement) == SQLITE_OK) || fail(store, error);
}

static uint64_t number_in(sqlite3_stmt *row, int column)
{
    return (uint64_t)sqlite3_column_int64(row, column);
}

static const char *text_in(sm_arena *arena, sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return sm_arena_format(arena, "%s", text ? text : "");
}

/* Runs the statement to its end. `number`, unless NULL, takes the first column of its last row. */
static bool run(const sm_store *store, sqlite3_stmt *statement, uint64_t *number, sm_error *error)
{
    while (has_row(statement))
        if (number)
            *number = number_in(statement, 0);
    return finish(store, statement, error);
}

static bool execute(const sm_store *store, const char *sql, sm_error *error)
{
    return sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK || fail(store, error);
}

static bool commit(const sm_store *store, sm_error *error)
{
    return execute(store, "COMMIT; BEGIN", error);
}

/* A reader upgrades a copy, and so leaves the folder as it is. */
static bool move_into_memory(sm_store *store, sm_error *error)
{
    sqlite3 *copy = NULL;
    sqlite3_open(":memory:", &copy);
    sqlite3_backup *backup = sqlite3_backup_init(copy, "main", store->database, "main");
    bool ok = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
    sqlite3_backup_finish(backup);
    sqlite3_close(store->database);
    store->database = copy;
    return ok || sm_fail(error, SM_ERROR_SYSTEM, "%s: cannot read", store->path);
}

static bool open_database(sm_store *store, bool writes, sm_error *error)
{
    int flags = SQLITE_OPEN_READWRITE | (writes ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(store->path, &store->database, flags, NULL) != SQLITE_OK)
        return fail(store, error);
    sqlite3_busy_timeout(store->database, 10000);
    uint64_t version = 0;
    if (!run(store, prepare(store, "PRAGMA user_version", ""), &version, error))
        return false;
    if (version > SCHEMA_VERSION)
        return sm_fail_input(error, "%s: written by a newer release of spvmorph", store->path);
    if (!version && !writes)
        return sm_fail_input(error, "%s: it is empty, or no hunt wrote it", store->path);
    /* A transaction is always open, so that counting costs no write. */
    return (writes || move_into_memory(store, error)) && execute(store, "BEGIN", error) &&
           (version == SCHEMA_VERSION || execute(store, schema, error)) &&
           (version != 1 || execute(store, from_version_1, error)) && commit(store, error);
}

static bool claim_folder(sm_store *store, const char *folder, sm_error *error)
{
    if (!sm_make_directories(folder, error))
        return false;
    if ((store->lock = open(folder, O_RDONLY | O_CLOEXEC)) < 0)
        return sm_fail_system(error, "%s: cannot read", folder);
    /* Some network file systems have no locks, and a hunt there goes without. */
    return flock(store->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           sm_fail(error, SM_ERROR_SYSTEM, "%s: another hunt is using this folder", folder);
}

static sm_store *open_store(const char *folder, bool writes, sm_error *error)
{
    sm_store *store = sm_allocate(sizeof *store);
    store->lock = -1;
    /* With "./" in front, SQLite cannot take a relative path for a URI. */
    store->path =
        sm_arena_format(&store->arena, "%s%s/" DATABASE_NAME, *folder == '/' ? "" : "./", folder);
    bool ready =
        writes ? claim_folder(store, folder, error)
               : sm_file_exists(store->path) ||
                     sm_fail_input(error, "%s: not the folder of a hunt: it has no " DATABASE_NAME,
                                   folder);
    if (ready && open_database(store, writes, error))
        return store;
    sm_store_close(store);
    return NULL;
}

sm_store *sm_store_create(const char *folder, sm_error *error)
{
    return open_store(folder, true, error);
}

sm_store *sm_store_open(const char *folder, sm_error *error)
{
    return open_store(folder, false, error);
}

void sm_store_close(sm_store *store)
{
    if (!store)
        return;
    sqlite3_close(store->database);
    if (store->lock >= 0)
        close(store->lock);
    sm_arena_free(&store->arena);
    free(store);
}

bool sm_store_begin(sm_store *store, const char *command, const char *shard, sm_progress *progress,
                    sm_error *error)
{
    static const char add[] =
        "INSERT INTO hunts (id, command, seed, shard) SELECT lower(hex(randomblob(16))), ?1, ?2, ?3"
        "  WHERE NOT EXISTS (SELECT * FROM hunts WHERE command = ?1 AND NOT is_finished)";
    /* Schema 1 kept no seeds. */
    static const char find[] =
        "SELECT id, seed, variants, (SELECT max(next_index) FROM hunts"
        "  WHERE seed IS NULL OR (seed = this.seed AND shard = this.shard)), seconds, begun "
        "FROM hunts AS this WHERE command = ?1 AND NOT is_finished";
    if (!run(store, prepare(store, add, "sns", command, progress->seed, shard), NULL, error))
        return false;
    sqlite3_stmt *row = prepare(store, find, "s", command);
    if (has_row(row)) {
        store->hunt = text_in(&store->arena, row, 0);
        *progress = (sm_progress){number_in(row, 1), number_in(row, 2), number_in(row, 3),
                                  .seconds = sqlite3_column_double(row, 4)};
        uint64_t index;
        int length;
        for (const char *rest = text_in(&store->arena, row, 5);
             sscanf(rest, "%" SCNu64 "%n", &index, &length) == 1; rest += length)
            sm_vector_push(&progress->begun, index);
    }
    return finish(store, row, error) && commit(store, error);
}

bool sm_store_sight(sm_store *store, sm_target_fault fault, sm_error *error)
{
    static const char count[] =
        "INSERT INTO sightings VALUES (?, ?, ?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1";
    return run(
        store,
        prepare(store, count, "ssss", store->hunt, fault.target, fault.kind, fault.signature), NULL,
        error);
}

bool sm_store_count(sm_store *store, sm_outcome_count outcome, sm_error *error)
{
    static const char count[] =
        "INSERT INTO outcomes SELECT ?1, ?2, ?3, CASE WHEN ?4 = '' OR EXISTS (SELECT *"
        "  FROM outcomes WHERE hunt = ?1 AND target = ?2 AND outcome = ?3 AND reason = ?4) OR"
        "  (SELECT count(*) FROM outcomes WHERE hunt = ?1 AND target = ?2) < ?6 THEN ?4"
        "  ELSE 'other reasons' END, ?5 WHERE true "
        "ON CONFLICT DO UPDATE SET count = count + ?5";
    return run(store,
               prepare(store, count, "ssssnn", store->hunt, outcome.target, outcome.outcome,
                       outcome.reason, outcome.count, (uint64_t)MOST_REASONS),
               NULL, error);
}

bool sm_store_save(sm_store *store, sm_progress progress, sm_error *error)
{
    static const char update[] = "UPDATE hunts SET variants = ?, next_index = ?, begun = ?,"
                                 "  seconds = ?, is_finished = ? WHERE id = ?";
    sm_text begun = {0};
    for (uint32_t i = 0; i < progress.begun.count; i++)
        sm_text_format(&begun, " %" PRIu64, progress.begun.items[i]);
    bool ok = run(store,
                  prepare(store, update, "nnsdns", progress.variants, progress.next_index,
                          sm_text_string(&begun), progress.seconds, (uint64_t)progress.is_finished,
                          store->hunt),
                  NULL, error);
    sm_vector_free(&begun);
    return ok && commit(store, error);
}

bool sm_store_put(sm_store *store, const sm_finding *f, sm_error *error)
{
    static const char put[] = "REPLACE INTO cases VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    return run(store,
               prepare(store, put, "sssnsnnnnnnn", f->fault.target, f->fault.kind,
                       f->fault.signature, (uint64_t)f->standing, f->dir, (uint64_t)f->entries,
                       (uint64_t)f->added_instructions, (uint64_t)f->instructions,
                       (uint64_t)f->is_finished, (uint64_t)f->hits, (uint64_t)f->runs,
                       (uint64_t)f->checksum),
               NULL, error) &&
           commit(store, error);
}

#define OF_FAULT " WHERE target = ?1 AND kind = ?2 AND signature = ?3"

static bool delete_case(sm_store *store, sm_target_fault fault, sm_error *error)
{
    return run(store,
               prepare(store, "DELETE FROM cases" OF_FAULT, "sss", fault.target, fault.kind,
                       fault.signature),
               NULL, error);
}

bool sm_store_rename(sm_store *store, sm_target_fault fault, const char *signature, sm_error *error)
{
    static const char move[] = "UPDATE OR IGNORE sightings SET signature = ?4" OF_FAULT;
    return run(store,
               prepare(store, move, "ssss", fault.target, fault.kind, fault.signature, signature),
               NULL, error) &&
           delete_case(store, fault, error);
}

bool sm_store_remove(sm_store *store, sm_target_fault fault, sm_error *error)
{
    return delete_case(store, fault, error) && commit(store, error);
}

static bool copy_rows(sm_store *store, sm_store *other, const char *select, const char *insert,
                      sm_error *error)
{
    sqlite3_stmt *row = prepare(other, select, "");
    bool ok = true;
    while (ok && has_row(row)) {
        sqlite3_stmt *copy = prepare(store, insert, "");
        for (int i = 0; copy && i < sqlite3_column_count(row); i++)
            sqlite3_bind_value(copy, i + 1, sqlite3_column_value(row, i));
        ok = run(store, copy, NULL, error);
    }
    sm_error later;
    return finish(other, row, ok ? error : &later) && ok;
}

/* A hunt's counts only grow, so of two copies the larger is the later. */
bool sm_store_merge_counts(sm_store *store, sm_store *other, sm_error *error)
{
#define KEEP_LARGER \
    " VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = max(count, excluded.count)"
    return copy_rows(store, other,
                     "SELECT id, variants, next_index, seconds, seed, shard FROM hunts",
                     "INSERT INTO hunts VALUES (?1, NULL, ?2, ?3, ?4, 1, ?5, ?6, NULL) "
                     "ON CONFLICT DO UPDATE SET variants = max(variants, ?2),"
                     "  next_index = max(next_index, ?3), seconds = max(seconds, ?4)",
                     error) &&
           copy_rows(store, other, "SELECT * FROM sightings", "INSERT INTO sightings" KEEP_LARGER,
                     error) &&
           copy_rows(store, other, "SELECT * FROM outcomes", "INSERT INTO outcomes" KEEP_LARGER,
                     error) &&
           commit(store, error);
}

static sm_finding finding_in(sm_arena *arena, sqlite3_stmt *row)
{
    return (sm_finding){
        .fault = {text_in(arena, row, 0), text_in(arena, row, 1), text_in(arena, row, 2)},
        .standing = (sm_standing)number_in(row, 3),
        .dir = text_in(arena, row, 4),
        .entries = (uint32_t)number_in(row, 5),
        .added_instructions = (uint32_t)number_in(row, 6),
        .instructions = (uint32_t)number_in(row, 7),
        .is_finished = number_in(row, 8),
        .hits = (uint32_t)number_in(row, 9),
        .runs = (uint32_t)number_in(row, 10),
        .checksum = (uint32_t)number_in(row, 11),
        .count = number_in(row, 12),
    };
}

/* Such folders are replaced and removed, so one must lie within the campaign's. */
static bool is_well_formed(const sm_finding *finding)
{
    const char *slash = strchr(finding->dir, '/');
    return finding->standing <= SM_UNCONFIRMED && slash && slash > finding->dir && slash[1] &&
           !strchr(slash + 1, '/') && !strchr(finding->dir, '.');
}

bool sm_store_report(sm_store *store, sm_arena *arena, sm_report *report, sm_error *error)
{
    *report = (sm_report){0};
    if (!run(store, prepare(store, "SELECT sum(variants) FROM hunts", ""), &report->variants,
             error))
        return false;
    sqlite3_stmt *rows =
        prepare(store,
                "SELECT cases.*, coalesce(sum(count), 1) FROM cases LEFT JOIN sightings "
                "USING (target, kind, signature) GROUP BY 1, 2, 3 ORDER BY 1, 2, 3",
                "");
    while (has_row(rows)) {
        sm_finding finding = finding_in(arena, rows);
        if (!is_well_formed(&finding)) {
            sqlite3_finalize(rows);
            return sm_fail_input(error, "%s: damaged: a finding has no proper folder", store->path);
        }
        if (finding.standing == SM_FINDING)
            sm_list_push(arena, &report->findings, finding);
        else
            sm_list_push(arena, &report->set_apart, finding);
    }
    if (!finish(store, rows, error))
        return false;
    rows = prepare(store,
                   "SELECT target, outcome, reason, sum(count) FROM outcomes GROUP BY 1, 2, 3 "
                   "ORDER BY 1, 2, 3",
                   "");
    while (has_row(rows))
        sm_list_push(arena, &report->outcomes,
                     (sm_outcome_count){text_in(arena, rows, 0), text_in(arena, rows, 1),
                                        text_in(arena, rows, 2), number_in(rows, 3)});
    return finish(store, rows, error);
}
