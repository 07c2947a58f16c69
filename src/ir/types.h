/* Questions about types, by id. Each is safe on any id, and gives 0 or false where it does not
 * apply. */
#ifndef SM_IR_TYPES_H
#define SM_IR_TYPES_H

#include "ir/module.h"

/* What a type is or holds at any depth, short of going through a pointer. */
typedef enum {
    SM_TRAIT_OPAQUE = 1 << 0, /* void, a function, a handle, or something we have no model of */
    SM_TRAIT_POINTER = 1 << 1,
    SM_TRAIT_RUNTIME_ARRAY = 1 << 2,
    SM_TRAIT_UNKNOWN_LENGTH = 1 << 3, /* a specialization constant, or 64 bits wide */
    SM_TRAIT_STORAGE_ONLY = 1 << 4,   /* 8 or 16 bits, without the capability for arithmetic */
    SM_TRAIT_BLOCK = 1 << 5,
    SM_TRAIT_BUILT_IN = 1 << 6,
    SM_TRAIT_LAYOUT = 1 << 7, /* offsets or strides */
    SM_TRAIT_RELAXED = 1 << 8,
    SM_TRAIT_NON_READABLE = 1 << 9,
    SM_TRAIT_NON_WRITABLE = 1 << 10,
    SM_TRAIT_VOLATILE = 1 << 11,
    SM_TRAIT_OTHER_DECORATION = 1 << 12,

    /* A type with none of these can be a constant, a member, a parameter or a result. */
    SM_TRAITS_NOT_PLAIN = SM_TRAIT_OPAQUE | SM_TRAIT_POINTER | SM_TRAIT_RUNTIME_ARRAY |
                          SM_TRAIT_UNKNOWN_LENGTH | SM_TRAIT_STORAGE_ONLY | SM_TRAIT_BLOCK |
                          SM_TRAIT_BUILT_IN,
} sm_type_trait;

enum {
    SM_MAX_TYPE_DEPTH = 255
};

static inline bool sm_declares_type(const sm_inst *inst)
{
    return inst->parent == SM_GLOBALS && inst->id && !inst->type;
}

static inline bool sm_is_type(const sm_module *m, sm_id id)
{
    const sm_inst *definition = sm_def(m, id);
    return definition && sm_declares_type(definition);
}

/* Anything that is no type counts as opaque. */
sm_type_info sm_type_summary(sm_module *m, sm_id type);

static inline bool sm_has_trait(sm_module *m, sm_id type, uint32_t traits)
{
    return sm_type_summary(m, type).traits & traits;
}

static inline bool sm_is_plain_type(sm_module *m, sm_id type)
{
    return !sm_has_trait(m, type, SM_TRAITS_NOT_PLAIN);
}

/* Decorated Block or BufferBlock itself. */
bool sm_is_block_type(const sm_module *m, sm_id type);

/* Scalars and vectors. The last four look at the component of a vector. */
bool sm_is_scalar_type(const sm_module *m, sm_id type);
uint32_t sm_lane_count(const sm_module *m, sm_id type); /* 1 for a scalar */
sm_id sm_component_type(const sm_module *m, sm_id type);
uint32_t sm_component_op(const sm_module *m, sm_id type);
uint32_t sm_bit_width(const sm_module *m, sm_id type);
bool sm_is_signed_type(const sm_module *m, sm_id type);

static inline bool sm_is_int32_type(const sm_module *m, sm_id type)
{
    return sm_op_of(m, type) == SpvOpTypeInt && sm_bit_width(m, type) == 32;
}

/* The same, or integer scalars or vectors that differ only in signedness. */
bool sm_types_equal_up_to_sign(const sm_module *m, sm_id a, sm_id b);
/* The same structure and decorations throughout, though perhaps declared twice. */
bool sm_types_alike(sm_module *m, sm_id a, sm_id b);

/* Composites: vectors, matrices, structs and sized arrays. */
bool sm_is_composite_type(const sm_module *m, sm_id type);
/* 0 for an array whose length is not a one-word constant. */
uint32_t sm_element_count(const sm_module *m, sm_id type);
/* Takes any index into an array, and so also serves runtime arrays. */
sm_id sm_element_type(const sm_module *m, sm_id type, uint32_t index);
/* The type at the end of a path of in-range indices. */
sm_id sm_walk_type(const sm_module *m, sm_id type, const uint32_t *indices, size_t count);

/* Pointers. The class of anything else is SpvStorageClassMax. */
sm_id sm_pointee_type(const sm_module *m, sm_id pointer_type);
uint32_t sm_storage_class(const sm_module *m, sm_id pointer_type);

static inline bool sm_is_pointer(const sm_module *m, sm_id value)
{
    return sm_op_of(m, sm_type_of(m, value)) == SpvOpTypePointer;
}

/* The type that a value points to. */
static inline sm_id sm_pointee_of(const sm_module *m, sm_id pointer)
{
    return sm_pointee_type(m, sm_type_of(m, pointer));
}

/* The declaration of a shape, or 0. */
sm_id sm_void_type(const sm_module *m);
sm_id sm_bool_type(const sm_module *m);
sm_id sm_int_type(const sm_module *m, uint32_t width, bool is_signed);
sm_id sm_float_type(const sm_module *m, uint32_t width);
sm_id sm_vector_type(const sm_module *m, sm_id component, uint32_t lanes);
sm_id sm_first_pointer_type(const sm_module *m, uint32_t storage_class, sm_id pointee);
sm_id sm_last_pointer_type(const sm_module *m, uint32_t storage_class, sm_id pointee);
/* The type of a function that takes and returns nothing. */
sm_id sm_procedure_type(const sm_module *m);

/* For edit.c. */
void sm_add_type_info(sm_module *m, sm_inst *type);

#endif
