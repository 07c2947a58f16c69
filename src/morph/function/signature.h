/* What the kinds that change a function's parameters share. Each sm_why_ function gives the reason
 * against, or NULL. */
#ifndef SM_MORPH_FUNCTION_SIGNATURE_H
#define SM_MORPH_FUNCTION_SIGNATURE_H

#include "morph/proposer.h"

/* The function, unless the id names something else or an entry point. */
sm_inst *sm_non_entry_function(const sm_module *m, sm_id id);

/* Why a change of signature is unsound, though every OpFunctionCall is brought into line. */
const char *sm_why_signature_is_fixed(const sm_module *m, const sm_inst *function);

/* Why it is inapplicable, and why unsound, for an instruction to take over a parameter's id. */
const char *sm_why_not_data_parameter(sm_module *m, sm_id id);
const char *sm_why_parameter_must_stay(sm_module *m, const sm_inst *parameter);

void sm_append_parameter(sm_module *m, const sm_inst *function, sm_id type, sm_id id);

/* Removes the parameter, and gives its id, names and decorations to a new instruction at the start
 * of the function's body. */
void sm_replace_parameter(sm_module *m, sm_inst *parameter, uint32_t op, sm_operands operands);

/* False for an argument that the call lacks, as one in an invalid module may. */
bool sm_argument_is_marked(const sm_module *m, const sm_inst *call, uint32_t index);

/* Leaves the call with the arguments at these operand indices, in this order, and their marks. */
void sm_select_arguments(sm_module *m, sm_inst *call, sm_operands indices);

/* Gives the function the type that its parameters now call for. `fresh_id` is used only if that
 * type is missing and the old one cannot be rewritten. */
void sm_retype_function(sm_module *m, sm_inst *function, sm_id fresh_id);

/* Whether a proposal should change the function's signature: it may, and its calls are few. */
bool sm_is_worth_retyping(const sm_module *m, const sm_inst *function);

/* A parameter of a plain type, of such a function; or NULL. */
sm_inst *sm_pick_data_parameter(sm_proposer *p);

#endif
