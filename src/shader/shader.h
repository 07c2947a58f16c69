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

typedef struct {
    sm_environment environment; /* without a name, it follows the module */
    const char *facts_path;     /* NULL for the .facts file beside the module */
    sm_warnings warnings;
} sm_load_options;

/* Reads a binary or, if it is named .spvasm, assembly; validates it; and reads its facts if that
 * file exists. Errors and warnings name the file. */
bool sm_shader_load(sm_shader *shader, const char *path, sm_load_options options, sm_error *error);

/* The steps of that. Reading is quick; the module is fit for nothing more until it is validated. */
bool sm_shader_read_file(sm_shader *shader, const char *path, sm_error *error);
bool sm_shader_read(sm_shader *shader, const char *name, const sm_bytes *module, sm_error *error);
bool sm_shader_validate(sm_shader *shader, sm_environment wanted, sm_error *error);
bool sm_shader_add_facts(sm_shader *shader, const char *name, const sm_bytes *json,
                         sm_warnings warnings, sm_error *error);

/* Reads only `words`, which need have no more than a header. */
bool sm_shader_read_words(sm_shader *shader, const char *path, sm_error *error);

void sm_shader_free(sm_shader *shader);

#endif
