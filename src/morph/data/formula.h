/* Formulas on words and Booleans, lane by lane, so that an identity is one row of a table.
 *
 * `(op ...)` becomes an instruction, and `[op ...]` a constant; operations.c names the operations.
 * Leaves are the variables `x` and `y`, numbers, `true`, `false`, and the entry's constants:
 *   a, b   any words, which may differ between lanes
 *   d      `a`, unless that is 0 or -1: a safe divisor
 *   s      a shift from 1 to 31
 *   o, n   the offset and count of a bit field, which may be empty or the whole word
 *
 * Sequences name formulas by their rows, so a table may only grow at its end. No divisor may depend
 * on a variable, since that may be undefined. */
#ifndef SM_MORPH_DATA_FORMULA_H
#define SM_MORPH_DATA_FORMULA_H

#include "morph/data/operations.h"
#include "morph/own.h"

enum {
    SM_FORMULA_LANES = 4,
    SM_MOST_TERMS = 32,
    /* What a writer takes for types, however many formulas it writes. */
    SM_IDS_OF_WRITER = 6,
};

typedef struct {
    const char *const *rows;
    uint32_t count;
} sm_formulas;

typedef struct {
    uint32_t lanes[SM_FORMULA_LANES];
} sm_lanes;

typedef struct {
    enum {
        SM_TERM_OPERATION,
        SM_TERM_VARIABLE,
        SM_TERM_WORD,
        SM_TERM_BOOLEAN,
    } sort;
    const sm_operation *operation;
    uint8_t operands[SM_MOST_ARITY]; /* later terms; or, of a variable, 0 for x and 1 for y */
    sm_lanes constant;
} sm_term;

/* The first term is the whole. */
typedef struct {
    sm_term terms[SM_MOST_TERMS];
    uint32_t count;
    const Sm__Formula *how;
} sm_formula;

static inline bool sm_has_formula(sm_formulas table, const Sm__Formula *how)
{
    return how && how->form < table.count;
}

void sm_read_formula(sm_formula *formula, sm_formulas table, const Sm__Formula *how);

/* False if some step of it is undefined. */
bool sm_evaluate_formula(const sm_formula *formula, sm_lanes x, sm_lanes y, sm_lanes *result);

/* Favours the numbers at which rules of folding go wrong. */
uint32_t sm_draw_edge_word(sm_proposer *p);
Sm__Formula *sm_draw_formula(sm_proposer *p, uint32_t form, uint32_t lanes);

/* Set the first three fields, and any of the next three. */
typedef struct {
    sm_builder *b;
    uint32_t lanes;
    bool is_signed;

    bool specializes;     /* it declares OpSpecConstantOp, and writes no code */
    bool has_spec_leaves; /* its numbers are OpSpecConstant */
    sm_id zero, zeros;    /* a word and a vector that it adds to constants, to hide them */

    sm_id scalars[3], vectors[3];
} sm_formula_writer;

/* For values with the lanes and signedness of this type. */
sm_formula_writer sm_writer_for(sm_builder *b, sm_id type);
sm_id sm_writer_word_type(sm_formula_writer *w);
sm_id sm_writer_bool_type(sm_formula_writer *w);

/* One instruction, or its OpSpecConstantOp. */
sm_id sm_write_op(sm_formula_writer *w, SpvOp op, sm_id type, sm_operands operands);
/* Takes up to `lanes` + 2 ids. */
sm_id sm_write_words(sm_formula_writer *w, sm_lanes words);
/* A result that is of words has the writer's type. */
sm_id sm_write_formula(sm_formula_writer *w, const sm_formula *formula, sm_id x, sm_id y);
uint32_t sm_ids_of_formula(const sm_formula *formula, uint32_t lanes);

#endif
