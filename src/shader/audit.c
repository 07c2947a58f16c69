#include "shader/audit.h"

#include "analysis/audit.h"
#include "ir/audit.h"
#include "ir/binary.h"

static bool validate_step(void *environment, sm_state *s, sm_answer answer, sm_error *error)
{
    (void)answer;
    sm_words words = {0};
    sm_module_write(&s->module, &words);
    bool valid = sm_validate(&words, *(const sm_environment *)environment, error);
    sm_vector_free(&words);
    return valid || sm_fail_within(error, "the module is invalid");
}

sm_inspector sm_validate_steps(sm_shader *shader)
{
    return (sm_inspector){validate_step, &shader->environment};
}

static bool run_step(sm_auditor *auditor, const sm_state *s, sm_error *error)
{
    /* On a copy, since running computes analyses, and the audit must not. */
    sm_module copy = {0};
    sm_text why = {0};
    sm_tally tally;
    sm_module_copy(&copy, &s->module);
    sm_likeness likeness = sm_hold_to_baseline(auditor->baseline, &copy, &tally, &why);
    auditor->steps_run += likeness == SM_SAME;
    if (likeness == SM_DIFFERENT)
        sm_error_set(error, SM_ERROR_INPUT, "the result has changed: %.*s", (int)why.count - 1,
                     why.items);
    sm_vector_free(&why);
    sm_module_free(&copy);
    return likeness != SM_DIFFERENT;
}

static bool audit_step(void *context, sm_state *s, sm_answer answer, sm_error *error)
{
    sm_auditor *auditor = context;
    auditor->saw_unsound_step |= answer != SM_FINE;
    if (auditor->saw_unsound_step)
        return true;
    return sm_audit_module(&s->module, error) && sm_audit_analyses(&s->module, error) &&
           validate_step(&auditor->environment, s, answer, error) &&
           (!auditor->baseline || !sm_has_result(auditor->baseline) || run_step(auditor, s, error));
}

sm_inspector sm_audit_with(sm_auditor *auditor)
{
    return (sm_inspector){audit_step, auditor};
}
