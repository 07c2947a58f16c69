/* An input: a module that has been read and validated, with its facts. */
#ifndef SM_SHADER_SHADER_H
#define SM_SHADER_SHADER_H

#include "morph/step.h"
#include "tools/spirv_tools.h"

/* A zeroed one may be loaded or freed. */
typedef struct {
    const char *name; /* its path, or the name of a built-in one */
    sm_words words;
    sm_bytes facts_json; /* empty if it has none */
    sm_environment environment;
    sm_state state;
    sm_arena arena;
} sm_shader;

/* Reads a binary or, if it is named .spvasm, assembly; and the .facts file beside it if there is
 * one. Errors and warnings name the file. */
bool sm_shader_load(sm_shader *shader, const char *path, sm_warnings warnings, sm_error *error);

/* Likewise from the bytes of such files. `facts_json` may be NULL. */
bool sm_shader_parse(sm_shader *shader, const char *name, const sm_bytes *module,
                     const sm_bytes *facts_json, sm_warnings warnings, sm_error *error);

void sm_shader_free(sm_shader *shader);

/* For as long as every step has been fine: after each, recomputes all that the edits keep current
 * and compares, and validates the module. It is slow. */
typedef struct {
    sm_environment environment;
    bool saw_unsound_step;
} sm_auditor;

sm_inspector sm_audit_with(sm_auditor *auditor);

#endif
