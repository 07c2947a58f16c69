/* What the decoders of the families of instructions share. */
#ifndef SM_RUN_INTERP_DECODER_H
#define SM_RUN_INTERP_DECODER_H

#include "ir/edit.h"
#include "ir/types.h"
#include "run/interp/machine.h"

/* An instruction, or the one inside an OpSpecConstantOp. */
typedef struct {
    const sm_inst *inst;
    uint32_t op;
    const uint32_t *args;
    uint32_t count;
} sm_source;

/* Each is false if the instruction is not of its family. */
bool sm_decode_value(sm_program *p, sm_source s);
bool sm_decode_access(sm_program *p, sm_source s);
bool sm_decode_atomic(sm_program *p, sm_source s);
bool sm_decode_image(sm_program *p, sm_source s);
bool sm_decode_collective(sm_program *p, sm_source s);
bool sm_decode_subgroup(sm_program *p, sm_source s);
bool sm_decode_control(sm_program *p, sm_source s);

/* A runtime array takes no cells. These saturate past the limit on memory. */
uint32_t sm_cell_count(sm_program *p, sm_id type);
uint32_t sm_length_of(sm_program *p, sm_id composite_type);
uint32_t sm_element_offset(sm_program *p, sm_id composite_type, uint32_t index);
sm_shape sm_shape_of(const sm_module *m, sm_id type);

/* They start as exact zeros. Past the limit there are none, and the program is refused. */
sm_range sm_new_cells(sm_program *p, uint32_t count);
/* False, and the program is refused, if shared memory cannot grow by so much. */
bool sm_reserve_bytes(sm_program *p, uint64_t bytes);

/* Where a value is. A constant or a global is decoded when it is first asked for. */
sm_range sm_cells_of(sm_program *p, sm_id value);
/* Gives the instruction's result cells of its own. */
sm_range sm_define(sm_program *p, const sm_inst *inst);
/* Its content, if that is the same in every invocation and at all times. Good until more cells are
 * made. */
const sm_cell *sm_constant_cells(sm_program *p, sm_id value);
void sm_define_constant(sm_program *p, const sm_inst *inst, const sm_cell *content);
void sm_decode_variable(sm_program *p, const sm_inst *variable);
void sm_decode_constant(sm_program *p, const sm_inst *constant);

/* An op with up to four values as operands, and the instruction's result if it has one. */
sm_op sm_op_for(sm_program *p, const sm_inst *inst, sm_handler *run, sm_operands values);
void sm_emit_op(sm_program *p, sm_op op);
void sm_emit_copy(sm_program *p, const sm_inst *inst, sm_range to, uint32_t from);
void sm_emit_store_op(sm_program *p, const sm_inst *inst, sm_id pointer, sm_range value);
/* Cells that hold the value as RelaxedPrecision may leave it. */
sm_range sm_emit_relaxed(sm_program *p, const sm_inst *inst, sm_id type, sm_range value);
/* Likewise, as the variable or member behind the pointer may hold it. */
sm_range sm_emit_as_held(sm_program *p, const sm_inst *inst, sm_id pointer, sm_range value);
/* These two do nothing unless `inst` is decorated. A phi, a parameter and a function's result must
 * stay in their cells. */
void sm_relax_result(sm_program *p, const sm_inst *inst);
void sm_relax_in_place(sm_program *p, const sm_inst *inst, sm_range value);
/* Checks, if it must, that an access chain takes the same descriptor in all invocations. */
void sm_emit_uniformity_check(sm_program *p, const sm_inst *chain);
/* A cell that is as sure as that the whole quad gets here together. */
uint32_t sm_emit_quad_check(sm_program *p, const sm_inst *inst);
void sm_emit_watch(sm_program *p, const sm_inst *inst);
sm_handler sm_run_unmodelled;
/* A subgroup operation that holds only if it sees the operand of every invocation that runs it. */
sm_handler sm_run_agreement;

/* Each makes its record at the first call. A function is then decoded in its turn. */
sm_code_block *sm_code_of_block(sm_program *p, const sm_inst *label);
sm_code_function *sm_code_of_function(sm_program *p, const sm_inst *function);

#endif
