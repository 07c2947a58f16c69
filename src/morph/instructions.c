#include "morph/instructions.h"

#include <assert.h>

#include "ir/operands.h"

void sm_add_operand(sm_module *m, sm_operand_list *list, sm_operand_type type, sm_operands words)
{
    struct {
        Sm__InstructionOperand message;
        uint32_t words[2];
    } *operand = sm_arena_allocate(&m->scratch, sizeof *operand);
    assert(words.count <= SM_COUNT_OF(operand->words));
    for (uint32_t i = 0; i < words.count; i++)
        operand->words[i] = words.words[i];
    operand->message =
        (Sm__InstructionOperand){PROTOBUF_C_MESSAGE_INIT(&sm__instruction_operand__descriptor),
                                 type, words.count, operand->words};
    sm_list_push(&m->scratch, list, &operand->message);
}

Sm__Instruction *sm_describe_instruction(sm_module *m, const sm_inst *inst)
{
    sm_operand_list operands = {0};
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        bool is_case = inst->op == SpvOpSwitch && !sm_arg_is_id(m, inst, i);
        sm_operands words = {sm_args(m, inst) + i,
                             is_case && !sm_arg_is_id(m, inst, i + 1) ? 2 : 1};
        sm_operand_type type = is_case ? SM_OPERAND_SIZED_NUMBER : SM_OPERAND_WORD;
        sm_add_operand(m, &operands, sm_arg_is_id(m, inst, i) ? SM_OPERAND_ID : type, words);
        i += words.count - 1;
    }
    Sm__Instruction *message = sm_arena_new(&m->scratch, Sm__Instruction, 1);
    *message = (Sm__Instruction){PROTOBUF_C_MESSAGE_INIT(&sm__instruction__descriptor),
                                 inst->op,
                                 inst->type,
                                 inst->id,
                                 operands.count,
                                 operands.items};
    return message;
}

sm_operands sm_join_operands(sm_module *m, sm_operands prefix,
                             Sm__InstructionOperand *const *operands, size_t count)
{
    sm_id_list words = {0};
    for (uint32_t i = 0; i < prefix.count; i++)
        sm_list_push(&m->scratch, &words, prefix.words[i]);
    for (size_t i = 0; i < count; i++)
        for (size_t word = 0; word < operands[i]->n_operand_data; word++)
            sm_list_push(&m->scratch, &words, operands[i]->operand_data[word]);
    return (sm_operands){words.items, words.count};
}

bool sm_is_well_formed(sm_module *m, uint32_t op, sm_id type, sm_id id, sm_operands operands)
{
    const sm_opcode_info *info = sm_opcode(op);
    if (!info || info->has_type != (type != 0) || info->has_result != (id != 0) ||
        type >= SM_MAX_BOUND || operands.count > SM_MAX_ARGS)
        return false;
    sm_slot *slots = sm_arena_new(&m->scratch, sm_slot, operands.count);
    if (sm_classify_operands(m, op, operands.words, operands.count, slots) != SM_OPERANDS_FIT)
        return false;
    for (uint32_t i = 0; i < operands.count; i++)
        if (slots[i].role >= SM_ROLE_ID &&
            (!operands.words[i] || operands.words[i] >= SM_MAX_BOUND))
            return false;
    return true;
}
