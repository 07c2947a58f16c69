/* Instructions as messages carry them, in add_function and add_spec_constant_op. What is built here
 * lives in the module's scratch arena. */
#ifndef SM_MORPH_INSTRUCTIONS_H
#define SM_MORPH_INSTRUCTIONS_H

#include "ir/edit.h"
#include "sequence/message.h"

/* SPIRV-Tools' numbers. They are written for spirv-fuzz's sake; we go by the grammar. */
typedef enum {
    SM_OPERAND_ID = 1,
    SM_OPERAND_WORD = 6,
    SM_OPERAND_EXT_INST = 7,
    SM_OPERAND_SIZED_NUMBER = 9,
    SM_OPERAND_STORAGE_CLASS = 17,
    SM_OPERAND_SELECTION_CONTROL = 37,
    SM_OPERAND_LOOP_CONTROL = 38,
    SM_OPERAND_FUNCTION_CONTROL = 39,
} sm_operand_type;

typedef SM_LIST(Sm__InstructionOperand *) sm_operand_list;

/* Of one word or two. */
void sm_add_operand(sm_module *m, sm_operand_list *list, sm_operand_type type, sm_operands words);

/* Of an instruction in a function. */
Sm__Instruction *sm_describe_instruction(sm_module *m, const sm_inst *inst);

/* The words of all the operands, after those of `prefix`. */
sm_operands sm_join_operands(sm_module *m, sm_operands prefix,
                             Sm__InstructionOperand *const *operands, size_t count);

/* Whether sm_insert can take these: they fit the grammar, and all ids are within SPIR-V's limit. */
bool sm_is_well_formed(sm_module *m, uint32_t op, sm_id type, sm_id id, sm_operands operands);

#endif
