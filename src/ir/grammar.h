/* The SPIR-V grammar, as tables that are generated from SPIRV-Headers at build time. */
#ifndef SM_IR_GRAMMAR_H
#define SM_IR_GRAMMAR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <spirv/unified1/spirv.h>

/* How an operand is laid out in words. */
typedef enum {
    SM_FORM_ID,
    SM_FORM_CONSTANT_ID, /* a scope or memory semantics */
    SM_FORM_WORD,
    SM_FORM_STRING,
    SM_FORM_NUMBER,   /* as wide as the result type */
    SM_FORM_EXT_INST, /* an instruction number, followed by that instruction's operands */
    SM_FORM_SPEC_OP,  /* an opcode, likewise */
    SM_FORM_ENUM,     /* a value, followed by its parameters */
    SM_FORM_MASK,     /* bits, followed by the parameters of each */
    SM_FORM_CASE,     /* a literal as wide as the selector, and a label */
    SM_FORM_ID_AND_WORD,
    SM_FORM_ID_AND_ID,
} sm_form;

typedef enum {
    SM_ONCE,
    SM_OPTIONAL,
    SM_REPEATED,
} sm_quantifier;

typedef enum {
    SM_SET_OTHER,
    SM_SET_GLSL,
    SM_SET_NON_SEMANTIC,
    SM_SET_SHADER_DEBUG_INFO,
    SM_SET_DEBUG_INFO,
    SM_SET_OPENCL_DEBUG_INFO,
    SM_SET_OPENCL_STD,
} sm_ext_set;

/* A run of rows in another table. */
typedef struct {
    uint16_t first, count;
} sm_span;

typedef struct {
    uint8_t form, quantifier;
    sm_span enumerants; /* sorted by value */
} sm_operand_spec;

typedef struct {
    uint32_t value;
    sm_span parameters;
} sm_enumerant;

typedef struct {
    const char *name;
    bool has_type, has_result;
    sm_span operands; /* without the result type and id */
} sm_opcode_info;

typedef struct {
    sm_ext_set set;
    uint32_t number;
    sm_span operands;
} sm_ext_inst_info;

typedef struct {
    uint32_t capability, implied;
} sm_implication;

extern const char sm_grammar_version[];
extern const uint32_t sm_grammar_minor_version;
extern const sm_operand_spec sm_operand_specs[];
extern const sm_enumerant sm_enumerants[];
extern const sm_opcode_info sm_opcode_infos[];
extern const uint16_t sm_opcode_rows[];
extern const uint32_t sm_opcode_rows_count;
extern const sm_ext_inst_info sm_ext_inst_infos[];
extern const uint32_t sm_ext_inst_infos_count;
extern const sm_implication sm_implications[];
extern const uint32_t sm_implications_count;

/* NULL for an opcode that the grammar lacks. */
static inline const sm_opcode_info *sm_opcode(uint32_t op)
{
    uint32_t row = op < sm_opcode_rows_count ? sm_opcode_rows[op] : 0;
    return row ? &sm_opcode_infos[row] : NULL;
}

#endif
