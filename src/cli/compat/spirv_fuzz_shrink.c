/* Shrinking as spirv-fuzz's users know it: the test goes to the shell, unquoted, with our streams
 * and no time limit, and the candidates are numbered files that stay. */
#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

#include "cli/compat/spirv_fuzz.h"
#include "reduce/shrink.h"

typedef struct {
    sm_invocation *call;
    const sm_compat_run *run;
    uint64_t tests;
    bool failed;
} tester;

static sm_interest run_test(void *context, uint32_t job, const sm_words *module)
{
    (void)job;
    tester *t = context;
    sm_invocation *call = t->call;
    if (t->tests > t->run->step_limit)
        return SM_GIVE_UP;
    /* The first test is of the whole sequence, and is no step. */
    const char *path = sm_arena_format(&call->arena, "%s%04" PRIu64 ".spv", t->run->prefix,
                                       t->tests ? t->tests - 1 : 0);
    t->tests++;
    t->failed =
        !sm_write_file(path, module->items, module->count * sizeof *module->items, &call->error);
    if (t->failed)
        return SM_GIVE_UP;

    sm_text line = {0};
    for (uint32_t i = 1; i < call->operands.count; i++)
        sm_text_format(&line, "%s ", call->operands.items[i]);
    sm_text_add(&line, path);
    fflush(stdout);
    int status = system(line.items);
    sm_vector_free(&line);
    /* While the shell runs, Ctrl-C reaches only the shell. */
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)
        raise(SIGINT);
    return status == 0 ? SM_INTERESTING : SM_BORING;
}

static bool passes_inspection(const sm_compat_run *run, sm_steps *steps, sm_inspector inspector,
                              sm_error *error)
{
    sm_state state = {0};
    sm_state_copy(&state, &run->input.shader.state);
    bool ok = sm_replay(&state, steps, UINT32_MAX, inspector, error) ||
              sm_fail_within(error, "%s", run->shrink);
    sm_state_free(&state);
    return ok;
}

bool sm_compat_shrink(sm_invocation *call, sm_compat_run *run, sm_inspector inspector)
{
    sm_shader *shader = &run->input.shader;
    if (inspector.after_step && !passes_inspection(run, &run->input.steps, inspector, &call->error))
        return false;
    tester t = {.call = call, .run = run};
    sm_shrink_result result = sm_shrink(
        &shader->state, &run->input.steps, &shader->words,
        &(sm_shrink_options){
            .test = run_test, .context = &t, .jobs = 1, .environment = shader->environment});
    if (t.failed)
        return false;
    if (result.start != SM_INTERESTING)
        return sm_fail_input(&call->error, "%s: the whole sequence is not interesting",
                             run->shrink);
    if (!result.finished)
        sm_warn(call->warnings, "shrinking did not complete; step limit %" PRIu64 " was reached",
                run->step_limit);
    return true;
}
