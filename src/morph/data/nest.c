#include "morph/data/nest.h"

enum {
    MOST_SCALARS = 128,
    DECOY_WORD = 0x3f400000, /* as a float, 0.75 */
};

/* `inner` is the opcode of the parts' type. */
static bool can_hold(const sm_module *m, uint32_t outer, uint32_t inner, sm_id carried)
{
    switch (outer) {
    case SpvOpTypeVector:
        return inner == SpvOpTypeBool || inner == SpvOpTypeInt || inner == SpvOpTypeFloat;
    case SpvOpTypeMatrix:
        return inner == SpvOpTypeVector && sm_component_op(m, carried) == SpvOpTypeFloat;
    default:
        return outer == SpvOpTypeArray || outer == SpvOpTypeStruct;
    }
}

static uint32_t fewest_parts(uint32_t op)
{
    return op == SpvOpTypeArray || op == SpvOpTypeStruct ? 1 : 2;
}

const char *sm_why_not_nest(sm_module *m, sm_nesting nesting, sm_id carried)
{
    if (nesting.depth > SM_MOST_LEVELS)
        return "there are too many levels";
    uint32_t inner = sm_op_of(m, carried), scalars = sm_type_summary(m, carried).leaves;
    for (size_t i = nesting.depth; i--;) {
        const Sm__NestLevel *level = nesting.levels[i];
        if (!can_hold(m, level->type_opcode, inner, carried) ||
            level->count < fewest_parts(level->type_opcode) || level->count > SM_MOST_PARTS)
            return "a level cannot have such parts, or that many";
        inner = level->type_opcode;
        scalars *= level->count;
    }
    return scalars > MOST_SCALARS ? "the nest is too large" : NULL;
}

sm_nest_types sm_declare_nest(sm_builder *b, sm_nesting nesting, sm_id carried)
{
    sm_nest_types types = {0};
    types.at[nesting.depth] = carried;
    for (size_t i = nesting.depth; i--;) {
        uint32_t op = nesting.levels[i]->type_opcode, count = nesting.levels[i]->count;
        sm_id part = types.at[i + 1], operands[SM_MOST_PARTS] = {part, part, part, part};
        if (op != SpvOpTypeStruct) {
            operands[1] = op == SpvOpTypeArray ? sm_declare_word(b, count) : count;
            count = 2;
        }
        types.at[i] = sm_declare_once(b, op, 0, (sm_operands){operands, count});
    }
    return types;
}

sm_nesting sm_draw_nesting(sm_proposer *p, sm_id carried, uint32_t most_depth, bool has_structs)
{
    sm_module *m = p->module;
    uint32_t depth = sm_between(p, 1, most_depth), inner = sm_op_of(m, carried);
    uint32_t room = MOST_SCALARS / 2 / (uint32_t)sm_type_summary(m, carried).leaves;
    Sm__NestLevel **levels = sm_arena_new(&m->scratch, Sm__NestLevel *, depth);
    uint32_t first = depth;
    while (first && room >= 2) {
        uint32_t op = inner == SpvOpTypeVector ? SpvOpTypeMatrix : SpvOpTypeVector;
        if (sm_chance(p, 65) || !can_hold(m, op, inner, carried))
            op = has_structs && sm_chance(p, 50) ? SpvOpTypeStruct : SpvOpTypeArray;
        uint32_t fewest = has_structs && sm_chance(p, 20) ? fewest_parts(op) : 2;
        uint32_t count = sm_between(p, fewest, SM_MIN(room, (uint32_t)SM_MOST_PARTS));
        levels[--first] = sm_arena_new(&m->scratch, Sm__NestLevel, 1);
        *levels[first] = (Sm__NestLevel){
            .base.descriptor = &sm__nest_level__descriptor, .type_opcode = op, .count = count};
        inner = op;
        room /= count;
    }
    return (sm_nesting){levels + first, depth - first};
}

sm_id sm_declare_decoy(sm_builder *b, sm_id type)
{
    uint32_t component = sm_component_op(b->m, type);
    bool is_number = component == SpvOpTypeInt || component == SpvOpTypeFloat;
    return is_number && sm_bit_width(b->m, type) == 32
               ? sm_declare_number(b, type, DECOY_WORD)
               : sm_declare_once(b, SpvOpConstantNull, type, SM_NO_OPERANDS);
}
