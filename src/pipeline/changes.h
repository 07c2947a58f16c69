/* What a host must do differently once a module has been transformed. */
#ifndef SM_PIPELINE_CHANGES_H
#define SM_PIPELINE_CHANGES_H

#include "pipeline/bindings.h"
#include "pipeline/vertex_format.h"

typedef enum {
    SM_ORIGINAL_CONTENT,
    SM_FIRST_INDICES,
    SM_VERTEX_BUFFER,
} sm_content;

typedef enum {
    SM_VERTEX_INDEX,
    SM_INSTANCE_INDEX,
    SM_INDEX_COUNT
} sm_draw_index;

static inline SpvBuiltIn sm_built_in_of(uint32_t draw_index)
{
    return draw_index == SM_VERTEX_INDEX ? SpvBuiltInVertexIndex : SpvBuiltInInstanceIndex;
}

/* What the host binds for one variable. No transform changes an id, so that tells them apart. */
typedef struct {
    sm_id variable;
    sm_binding_point at;
    sm_content content;

    sm_binding_point from;

    bool has_index[SM_INDEX_COUNT];
    uint32_t index_offset[SM_INDEX_COUNT];

    uint32_t buffer; /* its place in the configuration */
    sm_vertex_buffer layout;
} sm_host_binding;

/* A zeroed one may be started or freed. */
typedef struct {
    SM_LIST(sm_host_binding) bindings; /* once settled, of all that remain, by binding */
    json_t *names;                     /* from the original to the final, where they differ */
    sm_arena arena;
} sm_host_changes;

/* With none. */
void sm_start_host_changes(sm_host_changes *changes, sm_module *m);
/* Reads where the variables have gone. */
void sm_settle_host_changes(sm_host_changes *changes, const sm_module *m);
/* For settled ones: false if it stayed, or says the same as the one before it. */
bool sm_is_news(const sm_host_changes *changes, uint32_t index);
/* Adds "names" and "bindings". */
void sm_put_host_changes(const sm_host_changes *changes, json_t *object);
void sm_host_changes_free(sm_host_changes *changes);

#endif
