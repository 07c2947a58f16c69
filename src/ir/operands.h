/* Tells ids from literals among an instruction's operands, by the grammar. */
#ifndef SM_IR_OPERANDS_H
#define SM_IR_OPERANDS_H

#include "base/text.h"
#include "ir/module.h"

typedef enum {
    SM_OPERANDS_FIT,
    SM_OPERANDS_MALFORMED,
    SM_OPERANDS_UNKNOWN, /* an enumerant or instruction that the grammar lacks */
} sm_operand_fit;

/* Sets the role in each of `count` zeroed slots. */
sm_operand_fit sm_classify_operands(const sm_module *m, uint32_t op, const uint32_t *args,
                                    uint32_t count, sm_slot *slots);

/* Sequences number operands logically: a string or a wide literal is one. These convert between
 * that and word positions; the first gives `arg_count` if there is no such operand. */
uint32_t sm_word_of_operand(const sm_module *m, const sm_inst *inst, uint32_t operand);
uint32_t sm_operand_of_word(const sm_module *m, const sm_inst *inst, uint32_t word);

/* The string that starts at word `index`, which the grammar says is one. */
static inline const char *sm_string_arg(const sm_module *m, const sm_inst *inst, uint32_t index)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "strings are read in place");
    return (const char *)(sm_args(m, inst) + index);
}

sm_ext_set sm_ext_set_named(const char *name);

/* The set that the OpExtInstImport `import` names. */
static inline sm_ext_set sm_ext_set_of(const sm_module *m, sm_id import)
{
    const sm_inst *definition = sm_def_as(m, import, SpvOpExtInstImport);
    return definition ? (sm_ext_set)definition->info : SM_SET_OTHER;
}

static inline bool sm_is_old_debug_set(sm_ext_set set)
{
    return set == SM_SET_DEBUG_INFO || set == SM_SET_OPENCL_DEBUG_INFO;
}

static inline bool sm_is_debug_set(sm_ext_set set)
{
    return set == SM_SET_SHADER_DEBUG_INFO || sm_is_old_debug_set(set);
}

static inline bool sm_is_debug_function_definition(const sm_module *m, const sm_inst *inst)
{
    const uint32_t debug_function_definition = 101;
    return inst->op == SpvOpExtInst && sm_arg(m, inst, 1) == debug_function_definition &&
           sm_ext_set_of(m, sm_arg(m, inst, 0)) == SM_SET_SHADER_DEBUG_INFO;
}

#endif
