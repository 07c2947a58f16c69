/* What the files behind arithmetic.h share. */
#ifndef SM_RUN_INTERP_COMPUTING_H
#define SM_RUN_INTERP_COMPUTING_H

#include <spirv/unified1/GLSL.std.450.h>

#include "ir/grammar.h"
#include "run/interp/arithmetic.h"
#include "run/number.h"

enum {
    SM_MAX_ROWS = 4,
};

/* Defines a handler that cannot stop the run, from a statement in `op` and `r`. All that it calls
 * is inlined, so that constant widths, counts and functions fold. */
#define SM_HANDLER(name, ...)                                                      \
    __attribute__((flatten)) static const sm_op *name(const sm_op *op, sm_cell *r, \
                                                      sm_machine *machine)         \
    {                                                                              \
        (void)machine;                                                             \
        __VA_ARGS__;                                                               \
        return op + 1;                                                             \
    }

static inline bool sm_use_handler(sm_op *op, sm_handler *run, const void *detail)
{
    op->run = run;
    op->detail = detail;
    return true;
}

static inline uint32_t sm_shape_cells(sm_shape shape)
{
    return (uint32_t)shape.rows * shape.columns;
}

/* A scalar operand serves every component. */
static inline const sm_cell *sm_component(const sm_op *op, const sm_cell *r, uint32_t operand,
                                          uint32_t component)
{
    return r + op->operands[operand] + (op->shapes[operand].rows > 1 ? component : 0);
}

static inline sm_cell sm_undefined_by(const sm_op *op, uint64_t bits)
{
    return (sm_cell){.bits = bits, .origin = op->instruction, .certainty = SM_UNDEFINED};
}

static inline void sm_inherit_undefined(sm_cell *result, const sm_cell *operand)
{
    if (operand->certainty == SM_UNDEFINED && result->certainty != SM_UNDEFINED)
        *result =
            (sm_cell){.bits = result->bits, .origin = operand->origin, .certainty = SM_UNDEFINED};
}

/* For a result that hangs on every bit of the operand. */
static inline void sm_inherit_doubt(sm_cell *result, const sm_cell *operand)
{
    if (operand->certainty != SM_EXACT && result->certainty != SM_UNDEFINED)
        *result = (sm_cell){.bits = result->bits, .certainty = SM_UNKNOWN};
    sm_inherit_undefined(result, operand);
}

/* The parts of sm_choose_arithmetic and sm_choose_glsl. */
bool sm_choose_integer(sm_op *op, uint32_t opcode);
bool sm_choose_conversion(sm_op *op, uint32_t opcode);
bool sm_choose_linear(sm_op *op, uint32_t opcode);
bool sm_choose_glsl_integer(sm_op *op, uint32_t instruction);
bool sm_choose_glsl_packing(sm_op *op, uint32_t instruction);
bool sm_choose_glsl_linear(sm_op *op, uint32_t instruction);

#endif
