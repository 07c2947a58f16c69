/* A script as it is written, for the files of this folder. The bindings and the generated stages
 * are the Vulkan executor's, so that a driver is given by Amber what it was given by us. */
#ifndef SM_RUN_AMBER_WRITER_H
#define SM_RUN_AMBER_WRITER_H

#include "run/amber/values.h"
#include "run/vulkan/job.h"

typedef struct {
    sm_vk_job job; /* without a device */
    const sm_result *expected;
    sm_error *error;
    sm_text declarations, pipeline, commands, checks;
} sm_amber_writer;

/* script.c */
bool sm_amber_write_shader(sm_amber_writer *w, const char *stage, const char *name,
                           const sm_words *words, uint32_t minor_version);

/* features.c. Appends whole lines. A feature that Amber has no name for gets a comment. */
void sm_amber_request_features(const sm_launch *launch, sm_text *script);

/* resources.c */
bool sm_amber_declare_buffer(sm_amber_writer *w, const char *name, sm_amber_type type,
                             bool has_texels, const sm_bytes *bytes);
bool sm_amber_bind_resources(sm_amber_writer *w);

/* draws.c */
bool sm_amber_draw_triangle(sm_amber_writer *w);
bool sm_amber_draw_points(sm_amber_writer *w);

#endif
