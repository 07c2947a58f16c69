/* Formulas as instructions. */
#include "morph/data/formula.h"

typedef enum {
    UNSIGNED,
    SIGNED,
    BOOLEAN,
} component;

typedef struct {
    sm_formula_writer *w;
    const sm_formula *formula;
    sm_id variables[2];
} writing;

sm_formula_writer sm_writer_for(sm_builder *b, sm_id type)
{
    return (sm_formula_writer){
        .b = b, .lanes = sm_lane_count(b->m, type), .is_signed = sm_is_signed_type(b->m, type)};
}

static sm_id scalar_type(sm_formula_writer *w, component of)
{
    if (!w->scalars[of])
        w->scalars[of] = of == BOOLEAN ? sm_declare_bool_type(w->b)
                                       : sm_declare_int_type(w->b, 32, of == SIGNED);
    return w->scalars[of];
}

static sm_id full_type(sm_formula_writer *w, component of)
{
    if (!w->vectors[of])
        w->vectors[of] = sm_declare_vector_type(w->b, scalar_type(w, of), w->lanes);
    return w->vectors[of];
}

sm_id sm_writer_word_type(sm_formula_writer *w)
{
    return full_type(w, w->is_signed ? SIGNED : UNSIGNED);
}

sm_id sm_writer_bool_type(sm_formula_writer *w)
{
    return full_type(w, BOOLEAN);
}

sm_id sm_write_op(sm_formula_writer *w, SpvOp op, sm_id type, sm_operands operands)
{
    if (!w->specializes)
        return sm_emit(w->b, op, type, operands);
    uint32_t *words = sm_arena_new(&w->b->m->scratch, uint32_t, operands.count + 1);
    words[0] = op;
    for (uint32_t i = 0; i < operands.count; i++)
        words[i + 1] = operands.words[i];
    return sm_new_global(w->b, SpvOpSpecConstantOp, type, (sm_operands){words, operands.count + 1});
}

static sm_id declare_scalar(sm_formula_writer *w, sm_id type, uint32_t word, bool may_be_null)
{
    if (!word && may_be_null)
        return sm_declare_once(w->b, SpvOpConstantNull, type, SM_NO_OPERANDS);
    if (sm_op_of(w->b->m, type) == SpvOpTypeBool)
        return sm_declare_once(w->b, word ? SpvOpConstantTrue : SpvOpConstantFalse, type,
                               SM_NO_OPERANDS);
    return w->has_spec_leaves ? sm_new_global(w->b, SpvOpSpecConstant, type, SM_OPERANDS(word))
                              : sm_declare_number(w->b, type, word);
}

static sm_id write_constant(sm_formula_writer *w, sm_id type, sm_lanes words, bool may_be_null)
{
    sm_module *m = w->b->m;
    uint32_t lanes = sm_lane_count(m, type), any_bits = 0;
    for (uint32_t i = 0; i < lanes; i++)
        any_bits |= words.lanes[i];
    sm_id constant;
    if (lanes == 1 || (!any_bits && may_be_null)) {
        constant = declare_scalar(w, type, any_bits, may_be_null);
    } else {
        sm_id parts[SM_FORMULA_LANES];
        for (uint32_t i = 0; i < lanes; i++)
            parts[i] = declare_scalar(w, sm_component_type(m, type), words.lanes[i], may_be_null);
        constant = sm_declare_once(
            w->b, w->has_spec_leaves ? SpvOpSpecConstantComposite : SpvOpConstantComposite, type,
            (sm_operands){parts, lanes});
    }
    if (!w->zero || sm_component_op(m, type) == SpvOpTypeBool)
        return constant;
    return sm_emit(w->b, SpvOpBitwiseXor, type,
                   SM_OPERANDS(constant, lanes == 1 ? w->zero : w->zeros));
}

sm_id sm_write_words(sm_formula_writer *w, sm_lanes words)
{
    return write_constant(w, sm_writer_word_type(w), words, false);
}

/* A shader's OpSpecConstantOp has no bitcast. Booleans stay as they are. */
static sm_id with_type(sm_formula_writer *w, sm_id type, sm_id value)
{
    sm_id old = sm_type_of(w->b->m, value);
    if (old == type || sm_component_op(w->b->m, old) == SpvOpTypeBool)
        return value;
    return w->specializes ? sm_write_op(w, SpvOpBitwiseOr, type, SM_OPERANDS(value, value))
                          : sm_emit_bitcast(w->b, type, value);
}

static bool demands_one_type(const sm_operation *operation)
{
    return operation->typing == SM_ONE_SIGN || operation->typing == SM_NO_SIGN;
}

static component component_of(const writing *job, uint32_t index)
{
    const sm_term *term = &job->formula->terms[index];
    sm_typing typing = term->operation ? term->operation->typing : SM_ANY_SIGNS;
    if (term->sort == SM_TERM_BOOLEAN || typing == SM_GIVES_BOOLEAN)
        return BOOLEAN;
    bool flips = job->formula->how->other_signs >> index & 1;
    return typing != SM_NO_SIGN && job->w->is_signed != flips ? SIGNED : UNSIGNED;
}

static sm_id write_operation(sm_formula_writer *w, const sm_operation *operation, sm_id type,
                             sm_operands operands)
{
    if (operation->op == SpvOpExtInst)
        return sm_emit_glsl(w->b, operation->detail, type, operands);
    if (!sm_gives_pair(operation))
        return sm_write_op(w, operation->op, type, operands);
    sm_id pair = sm_declare_once(w->b, SpvOpTypeStruct, 0, SM_OPERANDS(type, type));
    return sm_emit_extract(w->b, sm_emit(w->b, operation->op, pair, operands), operation->detail);
}

/* `wanted` is the type that words must have, or 0. */
static sm_id write_term(const writing *job, uint32_t index, sm_id wanted)
{
    sm_formula_writer *w = job->w;
    const sm_term *term = &job->formula->terms[index];
    if (term->sort == SM_TERM_VARIABLE) {
        sm_id variable = job->variables[term->operands[0]];
        return wanted ? with_type(w, wanted, variable) : variable;
    }
    sm_id type =
        wanted && term->sort == SM_TERM_WORD ? wanted : full_type(w, component_of(job, index));
    if (term->sort != SM_TERM_OPERATION)
        return write_constant(w, type, term->constant, job->formula->how->zeros_are_null);

    const sm_operation *operation = term->operation;
    sm_id operands[SM_MOST_ARITY];
    for (uint32_t i = 0; i < operation->arity; i++) {
        sm_id of_operand = demands_one_type(operation) ? type : 0;
        if (sm_takes_bit_field(operation) && i + 2 >= operation->arity)
            of_operand = scalar_type(w, component_of(job, term->operands[i]));
        operands[i] = write_term(job, term->operands[i], of_operand);
    }
    sm_id result = write_operation(w, operation, type, (sm_operands){operands, operation->arity});
    return wanted ? with_type(w, wanted, result) : result;
}

sm_id sm_write_formula(sm_formula_writer *w, const sm_formula *formula, sm_id x, sm_id y)
{
    const writing job = {w, formula, {x, y}};
    return write_term(&job, 0, component_of(&job, 0) == BOOLEAN ? 0 : sm_writer_word_type(w));
}

uint32_t sm_ids_of_formula(const sm_formula *formula, uint32_t lanes)
{
    uint32_t ids = 1;
    for (uint32_t i = 0; i < formula->count; i++) {
        const sm_operation *operation = formula->terms[i].operation;
        if (operation)
            ids += 1u + (operation->op == SpvOpExtInst) + 2u * sm_gives_pair(operation) +
                   (demands_one_type(operation) ? operation->arity : 0u);
        else if (formula->terms[i].sort != SM_TERM_VARIABLE)
            ids += lanes + 1 + (lanes > 1);
    }
    return ids;
}
