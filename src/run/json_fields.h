/* Reads the members of the JSON objects that users write: inputs, and configurations. */
#ifndef SM_RUN_JSON_FIELDS_H
#define SM_RUN_JSON_FIELDS_H

#include <jansson.h>

#include "base/error.h"
#include "run/image.h"

/* `keys` has a space before each. */
bool sm_check_keys(json_t *object, const char *keys, sm_error *error);
bool sm_require_key(const json_t *object, const char *key, sm_error *error);
/* NULL if it is absent, which Jansson takes for an empty list. */
bool sm_list_from_json(const json_t *object, const char *key, json_t **list, sm_error *error);

/* These name `key` in their errors, and leave the value as it is if that is absent. */
bool sm_text_from_json(const json_t *object, const char *key, const char **text, sm_error *error);
bool sm_whole_from_json(const json_t *object, const char *key, uint32_t least, uint32_t *number,
                        sm_error *error);
bool sm_extent_from_json(const json_t *object, const char *key, uint32_t most_axes,
                         uint32_t *extent, sm_error *error);
bool sm_seed_from_json(const json_t *object, const char *key, uint64_t *seed, sm_error *error);
/* The position of `value` among the names, which end with NULL. */
bool sm_choice_from_json(const json_t *value, const char *key, const char *const *names,
                         uint32_t *choice, sm_error *error);

/* A number that the type can hold, true or false, or bits such as "0x7fc00000". */
bool sm_scalar_from_json(const json_t *json, sm_scalar scalar, uint64_t *bits, sm_error *error);

/* A string, since most readers of JSON would round the number. */
json_t *sm_seed_to_json(uint64_t seed);

#endif
