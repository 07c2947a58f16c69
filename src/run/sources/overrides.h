/* What the readers of input files share with gather.c. */
#ifndef SM_RUN_SOURCES_OVERRIDES_H
#define SM_RUN_SOURCES_OVERRIDES_H

#include "run/inputs.h"
#include "run/json_fields.h"

/* Bytes to write once a buffer or image has been generated. */
typedef struct {
    uint32_t bound; /* an index into the inputs */
    uint32_t offset;
    uint32_t start, size; /* in `data` */
    bool clears;          /* it zeroes all instead */
} sm_patch;

typedef struct {
    sm_launch *launch;
    sm_inputs *inputs;
    const char *path; /* of the file at hand */
    SM_VECTOR(sm_patch) patches;
    sm_bytes data;
    uint64_t sized; /* the bytes that have been set aside */
    sm_warnings warnings;
    sm_error *error;
} sm_overrides;

/* The variable that takes content at that place. Warns, and gives NULL, if there is none. */
const sm_resource *sm_find_taker(const sm_overrides *o, uint32_t set, uint32_t binding,
                                 uint32_t element);
/* Sets aside `size` bytes, unless that is 0, and gives the bound's index. */
bool sm_declare_bound(sm_overrides *o, const sm_resource *resource, uint32_t element, uint64_t size,
                      uint32_t *index);
void sm_add_patch(sm_overrides *o, uint32_t bound, uint32_t offset, const void *data, size_t size);

/* Each format is read in two steps, since reflection needs the settings and the content needs
 * reflection. */
bool sm_read_input_settings(sm_overrides *o, json_t *root);
bool sm_read_input_content(sm_overrides *o, json_t *root);
bool sm_read_job_settings(sm_overrides *o, json_t *root);
bool sm_read_job_content(sm_overrides *o, json_t *root);

#endif
