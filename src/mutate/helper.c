#include "mutate/helper.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "process/message.h"

enum {
    MOST_RESIDENT_MIB = 2048,
    MOST_QUOTED_BYTES = 1000,
};

static const char program_name[] = "spvmorph-helper";

static const char *find_near(const char *file, const char *way, sm_arena *arena)
{
    char path[PATH_MAX];
    if (!file || !realpath(file, path))
        return NULL;
    return sm_find_program(arena,
                           sm_arena_format(arena, "%.*s%s/%s", (int)(sm_base_name(path) - path),
                                           path, way, program_name));
}

/* Beside the library or program that holds this code, as built; then as installed. */
static const char *find_helper(sm_arena *arena)
{
    Dl_info holder = {0};
    dladdr(program_name, &holder);
    const char *found = find_near(holder.dli_fname, ".", arena);
    found = found ? found : find_near(holder.dli_fname, SM_FROM_LIBRARIES_TO_PROGRAMS, arena);
    found = found ? found : find_near("/proc/self/exe", ".", arena);
    return found ? found : sm_find_program(arena, program_name);
}

static bool exchange(sm_helper *helper, const sm_mutator_settings *settings,
                     sm_helper_request request, const sm_words *module, sm_words *result,
                     sm_error *error)
{
    helper->request.count = 0;
    sm_pack(&helper->request, request.errand);
    sm_pack_string(&helper->request, request.environment ? request.environment : "");
    sm_pack_string(&helper->request, request.argument ? request.argument : "");
    sm_pack_vector(&helper->request, module ? module : &(sm_words){0});
    sm_limits limits = {module ? settings->helper_seconds : 0, .resident_mib = MOST_RESIDENT_MIB};
    const sm_outcome *outcome = &helper->outcome;
    if (!sm_ask_worker(&helper->worker, &helper->request, limits, &helper->reply,
                       &helper->outcome)) {
        const char *said = sm_text_string(&outcome->output);
        said += outcome->output.count - SM_MIN(outcome->output.count, MOST_QUOTED_BYTES);
        return sm_fail_input(error, "%s %s%s%s", program_name,
                             outcome->ending == SM_TIMED_OUT       ? "did not finish in time"
                             : outcome->ending == SM_OUT_OF_MEMORY ? "ran out of memory"
                             : outcome->ending == SM_SIGNALLED     ? "crashed"
                                                                   : "ended",
                             *said ? ": " : "", said);
    }
    sm_unpacker reply = sm_start_unpacking(&helper->reply);
    uint8_t is_done;
    sm_unpack(&reply, is_done);
    helper->answer = sm_unpack_string(&reply);
    if (is_done && result)
        sm_unpack_vector(&reply, result);
    return is_done || sm_fail_input(error, "%s", helper->answer);
}

static void notice_fork(sm_helper *helper)
{
    if (helper->owner != getpid())
        sm_disown_worker(&helper->worker);
    helper->owner = getpid();
}

bool sm_start_helper(sm_helper *helper, const sm_mutator_settings *settings, sm_error *error)
{
    /* These are meant for the compiler under test, and may lead to its own SPIRV-Tools. */
    static const char *const environment[] = {"LD_PRELOAD=", "LD_LIBRARY_PATH=", NULL};
    uint64_t path_hash = sm_hash_text(0, settings->helper ? settings->helper : "");
    notice_fork(helper);
    if (helper->path_hash != path_hash)
        sm_stop_worker(&helper->worker);
    helper->path_hash = path_hash;
    if (sm_worker_is_running(&helper->worker))
        return true;
    sm_arena arena = {0};
    const char *argv[] = {settings->helper ? settings->helper : find_helper(&arena), NULL};
    sm_helper_request greeting = {SM_GREET, settings->target_env, SM_VERSION};
    bool ok =
        (*argv ||
         sm_fail_input(error,
                       "%s is not near the library, nor on PATH; the setting 'helper' can name it",
                       program_name)) &&
        sm_start_worker(&helper->worker, argv, environment, error) &&
        exchange(helper, settings, greeting, NULL, NULL, error);
    sm_arena_free(&arena);
    if (!ok) {
        error->code = SM_ERROR_SYSTEM;
        sm_stop_worker(&helper->worker);
    }
    return ok;
}

bool sm_ask_helper(sm_helper *helper, const sm_mutator_settings *settings,
                   sm_helper_request request, const sm_words *module, sm_words *result,
                   sm_error *error)
{
    return sm_start_helper(helper, settings, error) &&
           exchange(helper, settings, request, module, result, error);
}

void sm_helper_free(sm_helper *helper)
{
    notice_fork(helper);
    sm_stop_worker(&helper->worker);
    sm_vector_free(&helper->request);
    sm_vector_free(&helper->reply);
    sm_vector_free(&helper->outcome.output);
}
