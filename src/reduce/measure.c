#include "reduce/measure.h"

#include "ir/binary.h"
#include "ir/operands.h"
#include "ir/walk.h"

/* A constant weighs less than what it replaces, and a member more than a new index. */
static uint64_t weight_of(const sm_module *m, const sm_inst *inst)
{
    uint64_t weight = 40;
    if (inst->op == SpvOpLoopMerge || inst->op == SpvOpFunctionCall)
        weight = 120;
    else if (inst->op == SpvOpTypeStruct)
        weight = 40 + 30 * (uint64_t)inst->arg_count;
    else if (sm_function_of(m, inst))
        weight = 50;
    else if (inst->op == SpvOpUndef || (inst->op < SpvOpSpecConstantTrue && inst->type))
        weight = 25;
    for (sm_handle next = inst->markers; next; next = sm_at(m, next)->next)
        weight += 40;
    return weight + inst->arg_count + (inst->line != 0);
}

static uint64_t detail_of_literal(const sm_inst *inst, uint32_t word)
{
    const uint32_t one_as_float = 0x3f800000;
    if (inst->op != SpvOpConstant)
        return word;
    return word == one_as_float ? 1 : word ? 32 - (uint64_t)__builtin_clz(word) : 0;
}

sm_measure sm_measure_module(sm_module *m)
{
    /* By handle, since ids may be sparse. */
    uint32_t *positions = sm_arena_new(&m->scratch, uint32_t, m->inst_count), count = 0;
    sm_for_all(inst, m)
        positions[inst->self] = ++count;

    sm_measure measure = {.size = sm_minor_version(m) + (m->final_markers != 0)};
    sm_for_all(inst, m) {
        measure.size += weight_of(m, inst);
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            uint32_t word = sm_arg(m, inst, i);
            measure.detail += sm_arg_is_id(m, inst, i) ? positions[sm_id_entry(m, word).definition]
                                                       : detail_of_literal(inst, word);
        }
    }
    return measure;
}

void sm_write_compacted(sm_module *m, sm_words *words)
{
    sm_module_write(m, words);
    sm_id *numbers = sm_arena_new(&m->scratch, sm_id, m->bound), next = 1;
    for (int renaming = 0; renaming < 2; renaming++) {
        for (uint32_t *at = words->items + SM_HEADER_WORDS; at < words->items + words->count;
             at += *at >> SpvWordCountShift) {
            const sm_opcode_info *info = sm_opcode(*at & SpvOpCodeMask);
            uint32_t leading = 1u + info->has_type + info->has_result;
            uint32_t length = *at >> SpvWordCountShift;
            if (!renaming) {
                if (info->has_result)
                    numbers[at[leading - 1]] = next++;
                continue;
            }
            sm_slot *slots = sm_arena_new(&m->scratch, sm_slot, length);
            sm_classify_operands(m, *at & SpvOpCodeMask, at + leading, length - leading,
                                 slots + leading);
            for (uint32_t i = 1; i < length; i++) {
                if (i >= leading && slots[i].role < SM_ROLE_ID)
                    continue;
                /* An invalid module may use an id that it does not define. */
                if (!numbers[at[i]])
                    numbers[at[i]] = next++;
                at[i] = numbers[at[i]];
            }
        }
    }
    words->items[SM_BOUND_WORD] = next;
}
