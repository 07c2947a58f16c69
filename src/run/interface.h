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
    bool compared; /* an image that is declared, or used, for depth comparison */
} sm_resource;

static inline bool sm_holds_block(const sm_resource *resource)
{
    return resource->kind <= SM_PUSH_CONSTANTS;
}

static inline bool sm_holds_texels(const sm_resource *resource)
{
    return resource->kind >= SM_SAMPLED_IMAGE && resource->kind <= SM_INPUT_ATTACHMENT;
}

static inline bool sm_share_binding(const sm_resource *a, const sm_resource *b)
{
    return a->set == b->set && a->binding == b->binding;
}

/* What a module does with an image or a sampler. */
typedef enum {
    SM_USE_SAMPLE = 1 << 0,
    SM_USE_COMPARE = 1 << 1,
    SM_USE_READ = 1 << 2,
    SM_USE_WRITE = 1 << 3,
    SM_USE_ATOMIC = 1 << 4,
} sm_image_use;

/* Those bits, for any function of the module. */
uint32_t sm_image_uses(sm_arena *arena, sm_module *m, const sm_resource *resource);

enum {
    SM_RUNTIME_DESCRIPTORS = 8,

    SM_MAX_DESCRIPTORS = 4096, /* of all resources together */
    SM_MAX_PORTS = 4096,       /* of inputs, and of outputs */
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
    bool per_vertex; /* a fragment's input that is not interpolated, but given for each vertex */
} sm_port;

typedef struct {
    uint32_t id; /* its SpecId */
    uint64_t bits;
} sm_specialization;

typedef SM_VECTOR(sm_specialization) sm_specializations;

typedef SM_VECTOR(sm_port) sm_ports;

/* A zeroed one may be filled or freed. */
typedef struct {
    const sm_inst *entry_point;
    SpvExecutionModel stage;
    const char *name;
    uint32_t local_size[3];
    bool constrains_depth; /* its modes let a device store the triangle's depth, not FragDepth */
    /* All that are declared, by set and binding and then the used first; but not an unused one
     * whose binding another takes for something else. */
    SM_VECTOR(sm_resource) resources;
    /* Those that a vertex or fragment entry point lists, by variable. The second source of a blend
     * (Index 1) reaches no attachment, and is left out. */
    sm_ports inputs, outputs;
} sm_interface;

/* `entry_point` is a name, or NULL for the first. It takes any stage. */
bool sm_reflect(sm_interface *interface, sm_module *m, const char *entry_point,
                const sm_specializations *specializations, sm_error *error);
void sm_interface_free(sm_interface *interface);

/* For interface.c. */
bool sm_list_ports(sm_interface *interface, const sm_module *m,
                   const sm_specializations *specializations, sm_error *error);

/* Of a constant that is made from no other. The bits beyond its width may be anything. */
uint64_t sm_specialized_literal(const sm_module *m, const sm_specializations *specializations,
                                const sm_inst *constant);

/* The value of a scalar integer or Boolean constant once it is specialized, zero-extended. */
bool sm_specialized_value(const sm_module *m, const sm_specializations *specializations,
                          sm_id constant, uint64_t *bits);

/* The length of an OpTypeArray, saturating. */
bool sm_specialized_length(const sm_module *m, const sm_specializations *specializations,
                           const sm_inst *array, uint32_t *length, sm_error *error);

/* Of a scalar type, or of the components of a vector or matrix. The width of anything else is 0. */
sm_scalar sm_scalar_of(const sm_module *m, sm_id type);

#endif
