#include <inttypes.h>

#include "cli/compat/shell_test.h"
#include "cli/compat/spirv_fuzz.h"
#include "reduce/shrink.h"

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
    sm_shell_test t = {.call = call, .prefix = run->prefix, .step_limit = run->step_limit};
    sm_search_result result =
        sm_shrink(shader, &run->input.steps, &shader->words,
                  &(sm_shrink_options){.test = sm_test_in_shell(&t), .arena = &call->arena});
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
