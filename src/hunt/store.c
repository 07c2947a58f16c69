#include "hunt/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include <sqlite3.h>

#include "base/file.h"

#define DATABASE_NAME "campaign.sqlite"
#define SCHEMA_VERSION 1
#define QUOTED(number) #number
#define AS_TEXT(number) QUOTED(number)
#define FINDING_COLUMNS \
    "target, kind, signature, count, dir, entries, added_instructions, fully_shrunk"
#define THIS_FAULT "target = ?1 AND kind = ?2 AND signature = ?3"

static const char schema[] =
    "BEGIN IMMEDIATE;"
    "CREATE TABLE IF NOT EXISTS campaign (id INTEGER PRIMARY KEY, variants INTEGER NOT NULL);"
    "CREATE TABLE IF NOT EXISTS findings ("
    "  target TEXT NOT NULL, kind TEXT NOT NULL, signature TEXT NOT NULL, count INTEGER NOT NULL,"
    "  dir TEXT, entries INTEGER, added_instructions INTEGER, fully_shrunk INTEGER,"
    "  followed_up INTEGER NOT NULL DEFAULT 0,"
    "  PRIMARY KEY (target, kind, signature));"
    "INSERT OR IGNORE INTO campaign VALUES (1, 0);"
    "DELETE FROM findings WHERE dir IS NULL;"
    "UPDATE findings SET followed_up = 0;"
    "PRAGMA user_version = " AS_TEXT(SCHEMA_VERSION) ";"
                                                     "COMMIT;";

struct sm_store {
    sqlite3 *database;
    const char *path;
    int lock; /* a descriptor of the folder, or -1 */
    sm_arena arena;
};

static bool fail(const sm_store *store, sm_error *error)
{
    return sm_fail(error, SM_ERROR_SYSTEM, "%s: %s", store->path, sqlite3_errmsg(store->database));
}

/* NULL on failure, which the functions that step and finish a statement then report. */
static sqlite3_stmt *prepare(sm_store *store, const char *sql, const sm_target_fault *fault)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL);
    if (statement && fault) {
        sqlite3_bind_text(statement, 1, fault->target, -1, SQLITE_STATIC);
        sqlite3_bind_text(statement, 2, fault->kind, -1, SQLITE_STATIC);
        sqlite3_bind_text(statement, 3, fault->signature, -1, SQLITE_STATIC);
    }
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

/* Runs the statement to its end. `number`, unless NULL, takes the first column of its last row. */
static bool run(const sm_store *store, sqlite3_stmt *statement, int64_t *number, sm_error *error)
{
    while (has_row(statement))
        if (number)
            *number = sqlite3_column_int64(statement, 0);
    return finish(store, statement, error);
}

static bool open_database(sm_store *store, bool create, sm_error *error)
{
    int flags = SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(store->path, &store->database, flags, NULL) != SQLITE_OK)
        return fail(store, error);
    sqlite3_busy_timeout(store->database, 10000);
    int64_t version = 0;
    if (!run(store, prepare(store, "PRAGMA user_version", NULL), &version, error))
        return false;
    if (version > SCHEMA_VERSION)
        return sm_fail_input(error, "%s: written by a newer release of spvmorph", store->path);
    /* The journal still protects against a killed process, and a hunt need not wait for the disk.
     */
    return !create ||
           (sqlite3_exec(store->database, "PRAGMA synchronous = OFF", NULL, NULL, NULL) ==
                SQLITE_OK &&
            sqlite3_exec(store->database, schema, NULL, NULL, NULL) == SQLITE_OK) ||
           fail(store, error);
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

static sm_store *open_store(const char *folder, bool create, sm_error *error)
{
    sm_store *store = sm_allocate(sizeof *store);
    store->lock = -1;
    /* With "./" in front, SQLite cannot take a relative path for a URI. */
    store->path =
        sm_arena_format(&store->arena, "%s%s/" DATABASE_NAME, *folder == '/' ? "" : "./", folder);
    bool ready =
        create ? claim_folder(store, folder, error)
               : sm_file_exists(store->path) ||
                     sm_fail_input(error, "%s: not the folder of a hunt: it has no " DATABASE_NAME,
                                   folder);
    if (ready && open_database(store, create, error))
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

static const char *text_in(sm_arena *arena, sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? sm_arena_format(arena, "%s", text) : NULL;
}

static sm_finding finding_in(sm_arena *arena, sqlite3_stmt *row)
{
    return (sm_finding){
        .fault = {text_in(arena, row, 0), text_in(arena, row, 1), text_in(arena, row, 2)},
        .count = (uint64_t)sqlite3_column_int64(row, 3),
        .dir = text_in(arena, row, 4),
        .entries = (uint32_t)sqlite3_column_int64(row, 5),
        .added_instructions = (uint32_t)sqlite3_column_int64(row, 6),
        .fully_shrunk = sqlite3_column_int(row, 7),
    };
}

bool sm_store_sight(sm_store *store, sm_target_fault fault, sm_arena *arena, bool *is_first,
                    sm_finding *earlier, sm_error *error)
{
    static const char count[] =
        "INSERT INTO findings (target, kind, signature, count) "
        "VALUES (?1, ?2, ?3, 1) ON CONFLICT DO UPDATE SET count = count + 1";
    static const char claim[] =
        "UPDATE findings SET followed_up = 1 "
        "WHERE NOT followed_up AND " THIS_FAULT " RETURNING " FINDING_COLUMNS;
    if (!run(store, prepare(store, count, &fault), NULL, error))
        return false;
    sqlite3_stmt *row = prepare(store, claim, &fault);
    *is_first = has_row(row);
    if (*is_first)
        *earlier = finding_in(arena, row);
    return finish(store, row, error);
}

bool sm_store_complete(sm_store *store, const sm_finding *finding, sm_error *error)
{
    static const char update[] =
        "UPDATE findings SET dir = ?4, entries = ?5, added_instructions = ?6, "
        "fully_shrunk = ?7 WHERE " THIS_FAULT;
    sqlite3_stmt *statement = prepare(store, update, &finding->fault);
    if (statement) {
        sqlite3_bind_text(statement, 4, finding->dir, -1, SQLITE_STATIC);
        sqlite3_bind_int64(statement, 5, finding->entries);
        sqlite3_bind_int64(statement, 6, finding->added_instructions);
        sqlite3_bind_int(statement, 7, finding->fully_shrunk);
    }
    return run(store, statement, NULL, error);
}

bool sm_store_retract(sm_store *store, sm_target_fault fault, sm_error *error)
{
    return run(store,
               prepare(store, "UPDATE findings SET followed_up = 0 WHERE " THIS_FAULT, &fault),
               NULL, error);
}

bool sm_store_add_variants(sm_store *store, uint64_t count, sm_error *error)
{
    sqlite3_stmt *statement = prepare(store, "UPDATE campaign SET variants = variants + ?1", NULL);
    if (statement)
        sqlite3_bind_int64(statement, 1, (sqlite3_int64)count);
    return run(store, statement, NULL, error);
}

bool sm_store_report(sm_store *store, sm_arena *arena, sm_report *report, sm_error *error)
{
    int64_t variants = 0;
    if (!run(store, prepare(store, "SELECT variants FROM campaign", NULL), &variants, error))
        return false;
    *report = (sm_report){.variants = (uint64_t)variants};
    sqlite3_stmt *rows = prepare(
        store, "SELECT " FINDING_COLUMNS " FROM findings WHERE dir IS NOT NULL ORDER BY 1, 2, 3",
        NULL);
    while (has_row(rows)) {
        sm_finding finding = finding_in(arena, rows);
        sm_list_push(arena, &report->findings, finding);
    }
    return finish(store, rows, error);
}
