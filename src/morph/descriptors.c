#include "morph/descriptors.h"

#include "ir/operands.h"

sm_inst *sm_resolve(const sm_module *m, const Sm__InstructionDescriptor *descriptor)
{
    sm_inst *inst = descriptor ? sm_def(m, descriptor->base_instruction_result_id) : NULL;
    if (!inst || (inst->op != SpvOpLabel && !sm_block_of(m, inst)))
        return NULL;
    if (inst->op == SpvOpLabel)
        inst = sm_first(m, inst);
    for (uint32_t to_pass = descriptor->num_opcodes_to_ignore; inst; inst = sm_next(m, inst))
        if (inst->op == descriptor->target_instruction_opcode && to_pass-- == 0)
            break;
    return inst;
}

/* An entry stops applying when shrinking removes its base, so look a little further back for a
 * base that was there from the start. The count must not come to depend on added code instead. */
static const sm_inst *lasting_base(const sm_module *m, const sm_inst *nearest, uint32_t op)
{
    const sm_inst *base = nearest;
    for (int steps = 0; steps < 8 && base->op != op; steps++) {
        if (base->op == SpvOpLabel || (base->id && sm_is_original(m, base)))
            return base;
        base = sm_at(m, base->prev ? base->prev : base->parent);
    }
    return nearest;
}

Sm__InstructionDescriptor *sm_describe(sm_module *m, const sm_inst *inst)
{
    Sm__InstructionDescriptor *descriptor = sm_arena_new(&m->scratch, Sm__InstructionDescriptor, 1);
    descriptor->base.descriptor = &sm__instruction_descriptor__descriptor;
    descriptor->target_instruction_opcode = inst->op;
    const sm_inst *base = inst;
    while (!base->id) {
        base = sm_at(m, base->prev ? base->prev : base->parent);
        descriptor->num_opcodes_to_ignore += base->op == inst->op;
    }
    descriptor->base_instruction_result_id = lasting_base(m, base, inst->op)->id;
    return descriptor;
}

sm_use sm_resolve_use(const sm_module *m, const Sm__IdUseDescriptor *descriptor)
{
    sm_inst *user = descriptor ? sm_resolve(m, descriptor->enclosing_instruction) : NULL;
    if (!user)
        return (sm_use){0};
    uint32_t index = sm_word_of_operand(m, user, descriptor->in_operand_index);
    if (index == user->arg_count || !sm_arg_is_id(m, user, index) ||
        sm_arg(m, user, index) != descriptor->id_of_interest)
        return (sm_use){0};
    return (sm_use){.user = user, .index = index};
}

Sm__IdUseDescriptor *sm_describe_use(sm_module *m, const sm_inst *user, uint32_t index)
{
    Sm__IdUseDescriptor *descriptor = sm_arena_new(&m->scratch, Sm__IdUseDescriptor, 1);
    descriptor->base.descriptor = &sm__id_use_descriptor__descriptor;
    descriptor->id_of_interest = sm_arg(m, user, index);
    descriptor->enclosing_instruction = sm_describe(m, user);
    descriptor->in_operand_index = sm_operand_of_word(m, user, index);
    return descriptor;
}

void sm_add_pair(sm_module *m, sm_pairs *pairs, uint32_t first, uint32_t second)
{
    Sm__Pair *pair = sm_arena_new(&m->scratch, Sm__Pair, 1);
    *pair = (Sm__Pair){PROTOBUF_C_MESSAGE_INIT(&sm__pair__descriptor), first, second};
    sm_list_push(&m->scratch, pairs, pair);
}

sm_map sm_map_of_pairs(sm_module *m, Sm__Pair *const *pairs, size_t count)
{
    sm_map map = {.arena = &m->scratch};
    sm_map_reserve(&map, count);
    for (size_t i = 0; i < count; i++)
        if (pairs[i]->first)
            sm_map_put(&map, pairs[i]->first, pairs[i]->second);
    return map;
}

bool sm_is_permutation(sm_module *m, sm_operands list, uint32_t count)
{
    bool *seen = sm_arena_new(&m->scratch, bool, count);
    for (uint32_t i = 0; i < list.count; i++) {
        if (list.words[i] >= count || seen[list.words[i]])
            return false;
        seen[list.words[i]] = true;
    }
    return list.count == count;
}
