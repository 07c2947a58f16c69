#include "morph/wgsl.h"

#include "ir/constants.h"
#include "morph/descriptors.h"
#include "morph/kind.h"

#define KIND(name) SM__TRANSFORMATION__KIND_##name

static bool is_unordered_comparison(uint32_t op)
{
    return op >= SpvOpFOrdEqual && op <= SpvOpFUnordGreaterThanEqual && (op - SpvOpFOrdEqual) % 2;
}

bool sm_wgsl_has_opcode(uint32_t op)
{
    return op != SpvOpUndef && op != SpvOpKill && op != SpvOpTerminateInvocation &&
           op != SpvOpUnreachable && !(op >= SpvOpIAddCarry && op <= SpvOpSMulExtended) &&
           !(op >= SpvOpIsNan && op <= SpvOpUnordered) && !is_unordered_comparison(op);
}

bool sm_wgsl_has_kind(uint32_t kind)
{
    switch (kind) {
    case KIND(SET_SELECTION_CONTROL):
    case KIND(SET_LOOP_CONTROL):
    case KIND(SET_FUNCTION_CONTROL):
    case KIND(SET_MEMORY_OPERANDS_MASK):
    case KIND(ADJUST_BRANCH_WEIGHTS):
    case KIND(TOGGLE_ACCESS_CHAIN_INSTRUCTION):
    case KIND(ADD_NO_CONTRACTION_DECORATION):
    case KIND(ADD_RELAXED_DECORATION):
    case KIND(ADD_GLOBAL_UNDEF):
    case KIND(ADD_SPEC_CONSTANT_OP):
    case KIND(ADD_IMAGE_SAMPLE_UNUSED_COMPONENTS):
    case KIND(REPLACE_ADD_SUB_MUL_WITH_CARRYING_EXTENDED):
    case KIND(ADD_EARLY_TERMINATOR_WRAPPER):
    case KIND(WRAP_EARLY_TERMINATOR_IN_FUNCTION):
        return false;
    default:
        return kind < SM_FIRST_OWN_KIND || sm_kind_numbered(kind)->does->suits_wgsl;
    }
}

static bool have_one_type(const sm_module *m, sm_operands values)
{
    for (uint32_t i = 1; i < values.count; i++)
        if (sm_type_of(m, values.words[i]) != sm_type_of(m, values.words[0]))
            return false;
    return true;
}

/* In WGSL the operand's type says whether an operation is signed. Unsigned comparisons of signed
 * integers pass, because recorded sequences clamp every index with one. */
static bool suits_operand(const sm_module *m, uint32_t op, sm_id operand)
{
    switch (op) {
    case SpvOpSNegate:
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSMod:
    case SpvOpSGreaterThan:
    case SpvOpSGreaterThanEqual:
    case SpvOpSLessThan:
    case SpvOpSLessThanEqual:
        return sm_is_signed_type(m, sm_type_of(m, operand));
    default:
        return true;
    }
}

bool sm_mixes_signedness(const sm_module *m, const sm_inst *inst)
{
    uint32_t op = inst->op;
    bool compares = op >= SpvOpIEqual && op <= SpvOpSLessThanEqual;
    bool computes =
        (op >= SpvOpSNegate && op <= SpvOpSMod) || (op >= SpvOpBitwiseOr && op <= SpvOpNot);
    return (compares || computes) &&
           (!have_one_type(m, (sm_operands){sm_args(m, inst), inst->arg_count}) ||
            !suits_operand(m, op, sm_arg(m, inst, 0)) ||
            (computes && inst->type != sm_type_of(m, sm_arg(m, inst, 0))));
}

static bool has_constant(const sm_module *m, const Sm__AddConstantScalar *t)
{
    return t->n_word == 1 &&
           (sm_op_of(m, t->type_id) != SpvOpTypeFloat ||
            sm_classify_float(t->word[0], sm_bit_width(m, t->type_id)) != SM_FLOAT_NOT_FINITE);
}

static bool has_shuffle(const Sm__VectorShuffle *t)
{
    for (size_t i = 0; i < t->n_component; i++)
        if (t->component[i] == UINT32_MAX)
            return false;
    return true;
}

static bool has_equation(const sm_module *m, const Sm__EquationInstruction *t)
{
    return t->n_in_operand_id && suits_operand(m, t->opcode, t->in_operand_id[0]) &&
           have_one_type(m, (sm_operands){t->in_operand_id, (uint32_t)t->n_in_operand_id});
}

static bool has_copy_of(const sm_module *m, sm_id value)
{
    sm_id type = sm_type_of(m, value), pointee = sm_pointee_type(m, type);
    type = pointee ? pointee : type;
    return sm_is_scalar_type(m, type) || sm_is_composite_type(m, type);
}

bool sm_wgsl_has_entry(sm_module *m, sm_entry entry)
{
#define AS(Message) ((const Sm__##Message *)entry.message)
    switch (entry.kind) {
    case KIND(ADD_TYPE_INT):
        return AS(AddTypeInt)->width == 32;
    case KIND(ADD_TYPE_FLOAT):
        return AS(AddTypeFloat)->width == 32;
    case KIND(ADD_TYPE_STRUCT):
        return AS(AddTypeStruct)->n_member_type_id;
    case KIND(ADD_CONSTANT_SCALAR):
        return has_constant(m, AS(AddConstantScalar));
    case KIND(VECTOR_SHUFFLE):
        return has_shuffle(AS(VectorShuffle));
    case KIND(ADD_SYNONYM):
        return has_copy_of(m, AS(AddSynonym)->result_id);
    case KIND(REPLACE_BOOLEAN_CONSTANT_WITH_CONSTANT_BINARY):
        return sm_wgsl_has_opcode(AS(ReplaceBooleanConstantWithConstantBinary)->opcode) &&
               suits_operand(m, AS(ReplaceBooleanConstantWithConstantBinary)->opcode,
                             AS(ReplaceBooleanConstantWithConstantBinary)->lhs_id);
    case KIND(REPLACE_BRANCH_FROM_DEAD_BLOCK_WITH_EXIT):
        return sm_wgsl_has_opcode(AS(ReplaceBranchFromDeadBlockWithExit)->opcode);
    case KIND(INVERT_COMPARISON_OPERATOR):
        return sm_op_of(m, AS(InvertComparisonOperator)->operator_id) < SpvOpFOrdEqual;
    case KIND(REPLACE_ID_WITH_SYNONYM):
        return have_one_type(
            m, SM_OPERANDS(AS(ReplaceIdWithSynonym)->id_use_descriptor->id_of_interest,
                           AS(ReplaceIdWithSynonym)->synonymous_id));
    case KIND(RECORD_SYNONYMOUS_CONSTANTS):
        return have_one_type(m, SM_OPERANDS(AS(RecordSynonymousConstants)->constant1_id,
                                            AS(RecordSynonymousConstants)->constant2_id));
    case KIND(EQUATION_INSTRUCTION):
        return has_equation(m, AS(EquationInstruction));
    case KIND(ADD_LOOP_TO_CREATE_INT_CONSTANT_SYNONYM):
        return have_one_type(m, SM_OPERANDS(AS(AddLoopToCreateIntConstantSynonym)->initial_val_id,
                                            AS(AddLoopToCreateIntConstantSynonym)->step_val_id)) &&
               sm_is_signed_type(
                   m, sm_type_of(m, AS(AddLoopToCreateIntConstantSynonym)->num_iterations_id));
    case KIND(WRAP_VECTOR_SYNONYM):
        return have_one_type(m, SM_OPERANDS(AS(WrapVectorSynonym)->vector_operand1,
                                            AS(WrapVectorSynonym)->vector_operand2)) &&
               sm_component_type(m, sm_type_of(m, AS(WrapVectorSynonym)->vector_operand1)) ==
                   sm_type_of(m, AS(WrapVectorSynonym)->instruction_id);
    default:
        return sm_wgsl_has_kind(entry.kind);
    }
#undef AS
}
