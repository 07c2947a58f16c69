/* Slow checks after each step of fuzzing or replay. */
#ifndef SM_SHADER_AUDIT_H
#define SM_SHADER_AUDIT_H

#include "shader/baseline.h"

/* Validates the module. */
sm_inspector sm_validate_steps(sm_shader *shader);

/* For as long as every step has been fine: recomputes all that the edits keep current and compares,
 * validates the module, and holds it to the baseline if that has a result. */
typedef struct {
    sm_environment environment;
    const sm_baseline *baseline; /* may be NULL */
    bool saw_unsound_step;
    uint32_t steps_run; /* after how many the result was found the same */
} sm_auditor;

sm_inspector sm_audit_with(sm_auditor *auditor);

#endif
