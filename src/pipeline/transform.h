/* What a host-side transform is, and what the transforms share. */
#ifndef SM_PIPELINE_TRANSFORM_H
#define SM_PIPELINE_TRANSFORM_H

#include "base/random.h"
#include "ir/build.h"
#include "pipeline/changes.h"
#include "run/json_fields.h"

enum {
    SM_GUARANTEED_SETS = 4, /* descriptor sets that every Vulkan device can bind */
};

/* One transform at work on a valid module, which is thrown away if it fails. */
typedef struct {
    sm_module *m;
    sm_host_changes *host;
    uint32_t changes; /* how many places it has changed */
    sm_error *error;
} sm_transforming;

typedef struct {
    sm_module *m;
    sm_random random;
    bool is_wild; /* the configuration need not fit, so that errors are tried too */
} sm_drawing;

typedef struct {
    const char *name;
    const char *keys; /* of its configuration, as sm_check_keys takes them */
    size_t config_size;
    /* Into a zeroed configuration, which may borrow from the JSON. */
    bool (*parse)(json_t *json, void *config, sm_arena *arena, sm_error *error);
    bool (*apply)(sm_transforming *t, const void *config);
    /* Adds a configuration to the object. False if the module gives it nothing that it could do. */
    bool (*draw)(sm_drawing *d, json_t *json);
} sm_transform;

extern const sm_transform sm_shuffle_transform, sm_robustness_transform,
    sm_first_index_offset_transform, sm_remap_transform, sm_rename_transform,
    sm_single_entry_point_transform, sm_vertex_pulling_transform;

/* Of the remapper's modes, and then NULL. */
extern const char *const sm_access_names[];

bool sm_has_untyped_pointers(const sm_module *m);

/* Each fails if the module lacks the room. */
bool sm_need_ids(sm_transforming *t, uint64_t count);
bool sm_need_globals(sm_transforming *t, uint32_t count);

/* Fails if a variable is bound there. */
bool sm_need_free_binding(sm_transforming *t, sm_binding_point point);
/* One that no variable has, in a set that every device has. */
sm_binding_point sm_draw_free_binding(sm_drawing *d, const sm_bound_variables *variables);

/* The one with that name, and that stage unless it is SpvExecutionModelMax. NULL after an error. */
sm_inst *sm_find_entry_point(const sm_module *m, const char *name, uint32_t stage, sm_error *error);
/* Any of that stage, or NULL. */
sm_inst *sm_draw_entry_point(sm_drawing *d, uint32_t stage);
/* Sets `key` to its name, or if the draw is wild to another. False if the name is not UTF-8. */
bool sm_put_entry_point_name(sm_drawing *d, const sm_inst *entry_point, json_t *json,
                             const char *key);
/* Drops from its interface each variable for which `leaves` is true. */
void sm_filter_interface(sm_module *m, sm_inst *entry_point,
                         bool (*leaves)(const sm_module *m, sm_id variable));

#endif
