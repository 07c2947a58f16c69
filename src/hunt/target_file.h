/* Targets as JSON: in the file of --targets, and in a finding's record. */
#ifndef SM_HUNT_TARGET_FILE_H
#define SM_HUNT_TARGET_FILE_H

#include <jansson.h>

#include "hunt/target.h"

/* Appends them, parsed but not located. Errors name the file. */
bool sm_read_targets(const char *path, sm_arena *arena, sm_targets *targets, sm_error *error);

bool sm_target_from_json(json_t *object, sm_arena *arena, sm_target *target, sm_error *error);
/* With `flags` as its fixed arguments. NULL if some text is not UTF-8. */
json_t *sm_target_to_json(const sm_target *target, sm_word_list flags);

#endif
