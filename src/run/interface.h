/* What an entry point takes from the host and gives back to it. */
#ifndef SM_RUN_INTERFACE_H
#define SM_RUN_INTERFACE_H

#include "base/error.h"
#include "ir/module.h"
#include "run/image.h"

typedef enum {
    SM_UNIFORM_BUFFER,
    SM_STORAGE_BUFFER,
    SM_PUSH_CONSTANTS,
    SM_SAMPLER,
    SM_SAMPLED_IMAGE,
    SM_COMBINED_IMAGE,
    SM_STORAGE_IMAGE,
    SM_UNIFORM_TEXEL_BUFFER,
    SM_STORAGE_TEXEL_BUFFER,
    SM_INPUT_ATTACHMENT,
    SM_ACCELERATION_STRUCTURE,
} sm_resource_kind;

/* The set and binding under which push constants are filed. */
#define SM_PUSH_SET UINT32_MAX

/* A variable that the host binds. Several may share a binding. */
typedef struct {
    sm_id variable;
    sm_id type; /* the block, or the OpTypeImage, of one element */
    sm_resource_kind kind;
    uint32_t set, binding;
    uint32_t count; /* of descriptors; a runtime array has SM_RUNTIME_DESCRIPTORS */
    bool is_array;
    bool writable; /* by its declaration */
    bool used;     /* some function that the entry point reaches mentions it */
} sm_resource;

enum {
    SM_RUNTIME_DESCRIPTORS = 8
};

/* One scalar of an Input or Output variable. */
typedef struct {
    sm_id variable;
    uint32_t position; /* among the scalars of the variable, taken depth first */
    uint32_t built_in; /* SpvBuiltInMax if it has a location */
    uint32_t location;
    uint32_t component; /* in units of 32 bits; of a built-in, its position within that */
    sm_scalar scalar;
    bool flat;
} sm_port;

typedef struct {
    uint32_t id; /* its SpecId */
    uint64_t bits;
} sm_specialization;

typedef SM_VECTOR(sm_specialization) sm_specializations;

/* A zeroed one may be filled or freed. */
typedef struct {
    const sm_inst *entry_point;
    SpvExecutionModel stage;
    const char *name;
    uint32_t local_size[3];
    SM_VECTOR(sm_resource) resources;   /* all that are declared, by set and binding */
    SM_VECTOR(sm_port) inputs, outputs; /* those that the entry point lists, by variable */
} sm_interface;

/* `entry_point` is a name, or NULL for the first. It takes any stage. */
bool sm_reflect(sm_interface *interface, sm_module *m, const char *entry_point,
                const sm_specializations *specializations, sm_error *error);
void sm_interface_free(sm_interface *interface);

/* The value of a scalar integer or Boolean constant once it is specialized, zero-extended. */
bool sm_specialized_value(const sm_module *m, const sm_specializations *specializations,
                          sm_id constant, uint64_t *bits);

/* Of a scalar type, or of the components of a vector or matrix. The width of anything else is 0. */
sm_scalar sm_scalar_of(const sm_module *m, sm_id type);

#endif
