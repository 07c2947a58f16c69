/* finding.json, from which a case can be tried again or made smaller. */
#ifndef SM_HUNT_RECORD_H
#define SM_HUNT_RECORD_H

#include "hunt/case.h"

#define SM_PIPELINE_NAME "pipeline.json"
#define SM_ORIGINAL_INPUTS_NAME "original.inputs.json"
#define SM_RECORD_NAME "finding.json"

/* Appends the file's content. */
bool sm_record_case(const sm_case *c, sm_text *json, sm_error *error);

/* A case with all that it refers to. A zeroed one may be loaded or freed; then it must not move. */
typedef struct {
    sm_case c;
    sm_target target; /* not located; its arguments are the case's flags */
    sm_shader shader;
    sm_original original;
    sm_result on_device; /* still to be filled, if the case's order points to it */
} sm_stored_case;

bool sm_load_case(sm_stored_case *stored, const char *folder, sm_error *error);
void sm_stored_case_free(sm_stored_case *stored);

/* It must be valid in the case's environment. */
bool sm_load_case_module(const sm_case *c, const char *path, sm_words *words, sm_error *error);

#endif
