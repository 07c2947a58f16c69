/* The operations on words and Booleans that formulas are made of. */
#ifndef SM_MORPH_DATA_OPERATIONS_H
#define SM_MORPH_DATA_OPERATIONS_H

#include "ir/module.h"

enum {
    SM_MOST_ARITY = 4
};

/* What SPIR-V asks of the types of an operation's operands and result. */
typedef enum {
    SM_ANY_SIGNS,
    SM_ONE_SIGN,
    SM_NO_SIGN,
    SM_GIVES_BOOLEAN,
} sm_typing;

typedef struct {
    const char *name;
    SpvOp op; /* OpNop if it only serves to work out constants */
    uint8_t arity;
    sm_typing typing;
    uint32_t detail; /* the number in GLSL.std.450, or the member of a result that is a pair */
} sm_operation;

/* NULL if there is none. */
const sm_operation *sm_operation_named(const char *name, size_t length);

static inline bool sm_gives_pair(const sm_operation *operation)
{
    return operation->op >= SpvOpIAddCarry && operation->op <= SpvOpSMulExtended;
}

/* Its last two operands, an offset and a count, are then scalars. */
static inline bool sm_takes_bit_field(const sm_operation *operation)
{
    return operation->op >= SpvOpBitFieldInsert && operation->op <= SpvOpBitFieldUExtract;
}

/* Whether a shader's OpSpecConstantOp can do it. */
bool sm_can_specialize(const sm_operation *operation);

/* Booleans are 0 and 1. False if Vulkan leaves the result undefined. */
bool sm_operate(const sm_operation *operation, const uint32_t operands[SM_MOST_ARITY],
                uint32_t *result);

#endif
