#include "ir/operands.h"

#include <string.h>

typedef struct {
    const sm_module *module;
    const uint32_t *words;
    sm_slot *slots;
    uint32_t count, at;
    sm_operand_fit fit;
} cursor;

static bool take_operands(cursor *c, sm_span operands, sm_role id_role);

static bool give_up(cursor *c, sm_operand_fit fit)
{
    c->fit = fit;
    return false;
}

static bool take(cursor *c, sm_role role)
{
    if (c->at == c->count)
        return give_up(c, SM_OPERANDS_MALFORMED);
    c->slots[c->at++].role = (uint8_t)role;
    return true;
}

static uint32_t last_word(const cursor *c)
{
    return c->words[c->at - 1];
}

static bool take_rest(cursor *c, sm_role role)
{
    while (c->at < c->count)
        take(c, role);
    return true;
}

static bool take_string(cursor *c)
{
    for (sm_role role = SM_ROLE_LITERAL; take(c, role); role = SM_ROLE_LITERAL_TAIL)
        if (last_word(c) >> 24 == 0)
            return true;
    return false;
}

static bool take_case(cursor *c)
{
    const sm_inst *type = sm_def_as(c->module, sm_type_of(c->module, c->words[0]), SpvOpTypeInt);
    bool wide = type && sm_arg(c->module, type, 0) > 32;
    return take(c, SM_ROLE_LITERAL) && (!wide || take(c, SM_ROLE_LITERAL_TAIL)) &&
           take(c, SM_ROLE_ID);
}

static bool take_parameters(cursor *c, sm_span enumerants, uint32_t value)
{
    for (uint32_t i = 0; i < enumerants.count; i++) {
        const sm_enumerant *enumerant = &sm_enumerants[enumerants.first + i];
        if (enumerant->value == value)
            return take_operands(c, enumerant->parameters, SM_ROLE_PARAMETER_ID);
    }
    return give_up(c, SM_OPERANDS_UNKNOWN);
}

static bool take_mask_parameters(cursor *c, sm_span enumerants, uint32_t mask)
{
    for (; mask; mask &= mask - 1)
        if (!take_parameters(c, enumerants, mask & -mask))
            return false;
    return true;
}

static bool take_ext_inst_operands(cursor *c, uint32_t number)
{
    sm_ext_set set = sm_ext_set_of(c->module, c->words[0]);
    if (set < SM_SET_DEBUG_INFO)
        return take_rest(c, SM_ROLE_ID);
    for (uint32_t i = 0; i < sm_ext_inst_infos_count; i++)
        if (sm_ext_inst_infos[i].set == set && sm_ext_inst_infos[i].number == number)
            return take_operands(c, sm_ext_inst_infos[i].operands, SM_ROLE_ID);
    return give_up(c, SM_OPERANDS_UNKNOWN);
}

static bool take_spec_op_operands(cursor *c, uint32_t op)
{
    if (op == SpvOpSpecConstantOp)
        return give_up(c, SM_OPERANDS_MALFORMED);
    if (!sm_opcode(op))
        return give_up(c, SM_OPERANDS_UNKNOWN);
    return take_operands(c, sm_opcode(op)->operands, SM_ROLE_ID);
}

static bool take_operand(cursor *c, const sm_operand_spec *spec, sm_role id_role)
{
    switch ((sm_form)spec->form) {
    case SM_FORM_ID:
        return take(c, id_role);
    case SM_FORM_CONSTANT_ID:
        return take(c, SM_ROLE_CONSTANT_ID);
    case SM_FORM_WORD:
        return take(c, SM_ROLE_LITERAL);
    case SM_FORM_STRING:
        return take_string(c);
    case SM_FORM_NUMBER:
        return take(c, SM_ROLE_LITERAL) && take_rest(c, SM_ROLE_LITERAL_TAIL);
    case SM_FORM_EXT_INST:
        return take(c, SM_ROLE_LITERAL) && take_ext_inst_operands(c, last_word(c));
    case SM_FORM_SPEC_OP:
        return take(c, SM_ROLE_LITERAL) && take_spec_op_operands(c, last_word(c));
    case SM_FORM_ENUM:
        return take(c, SM_ROLE_LITERAL) && take_parameters(c, spec->enumerants, last_word(c));
    case SM_FORM_MASK:
        return take(c, SM_ROLE_LITERAL) && take_mask_parameters(c, spec->enumerants, last_word(c));
    case SM_FORM_CASE:
        return take_case(c);
    case SM_FORM_ID_AND_WORD:
        return take(c, id_role) && take(c, SM_ROLE_LITERAL);
    case SM_FORM_ID_AND_ID:
        return take(c, id_role) && take(c, SM_ROLE_ID);
    }
    return give_up(c, SM_OPERANDS_MALFORMED);
}

/* Recursion is as deep as the grammar nests, whatever the input. */
static bool take_operands(cursor *c, sm_span operands, sm_role id_role)
{
    for (uint32_t i = 0; i < operands.count; i++) {
        const sm_operand_spec *spec = &sm_operand_specs[operands.first + i];
        if (spec->quantifier != SM_ONCE && c->at == c->count)
            continue;
        do {
            if (!take_operand(c, spec, id_role))
                return false;
        } while (spec->quantifier == SM_REPEATED && c->at < c->count);
    }
    return true;
}

sm_operand_fit sm_classify_operands(const sm_module *m, uint32_t op, const uint32_t *args,
                                    uint32_t count, sm_slot *slots)
{
    cursor c = {.module = m, .words = args, .slots = slots, .count = count};
    if (take_operands(&c, sm_opcode(op)->operands, SM_ROLE_ID) && c.at < count)
        return SM_OPERANDS_MALFORMED;
    return c.fit;
}

uint32_t sm_word_of_operand(const sm_module *m, const sm_inst *inst, uint32_t operand)
{
    uint32_t word = 0;
    for (; word < inst->arg_count; word++)
        if (sm_arg_role(m, inst, word) != SM_ROLE_LITERAL_TAIL && operand-- == 0)
            break;
    return word;
}

uint32_t sm_operand_of_word(const sm_module *m, const sm_inst *inst, uint32_t word)
{
    uint32_t operand = 0;
    for (uint32_t i = 0; i < word; i++)
        operand += sm_arg_role(m, inst, i) != SM_ROLE_LITERAL_TAIL;
    return operand;
}

sm_ext_set sm_ext_set_named(const char *name)
{
    static const struct {
        const char *prefix;
        sm_ext_set set;
    } sets[] = {
        {"GLSL.std.450", SM_SET_GLSL},
        {"NonSemantic.Shader.DebugInfo.", SM_SET_SHADER_DEBUG_INFO},
        {"NonSemantic.", SM_SET_NON_SEMANTIC},
        {"DebugInfo", SM_SET_DEBUG_INFO},
        {"OpenCL.DebugInfo.100", SM_SET_OPENCL_DEBUG_INFO},
        {"OpenCL.std", SM_SET_OPENCL_STD},
    };
    for (size_t i = 0; i < SM_COUNT_OF(sets); i++)
        if (sm_starts_with(name, sets[i].prefix))
            return sets[i].set;
    return SM_SET_OTHER;
}
