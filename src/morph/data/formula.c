/* Reading, evaluating and drawing formulas. */
#include "morph/data/formula.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static uint32_t given_constant(const Sm__Formula *how, uint32_t index)
{
    return how->n_constants ? how->constants[index % how->n_constants] : 0;
}

static uint32_t leaf_value(const Sm__Formula *how, const char *name, uint32_t lane)
{
    uint32_t a = given_constant(how, 2 * lane), first = given_constant(how, 0);
    switch (*name) {
    case 'a':
        return a;
    case 'b':
        return given_constant(how, 2 * lane + 1);
    case 'd':
        return a && a != UINT32_MAX ? a : 3;
    case 's':
        return first % 32 ? first % 32 : 16;
    case 'o':
        return first % 33;
    case 'n':
        return given_constant(how, 1) % (33 - first % 33);
    case 't':
    case 'f':
        return *name == 't';
    default:
        return (uint32_t)strtoll(name, NULL, 0);
    }
}

static sm_term leaf_named(const Sm__Formula *how, const char *name)
{
    if (*name == 'x' || *name == 'y')
        return (sm_term){.sort = SM_TERM_VARIABLE, .operands = {*name == 'y'}};
    sm_term leaf = {.sort = *name == 't' || *name == 'f' ? SM_TERM_BOOLEAN : SM_TERM_WORD};
    for (uint32_t lane = 0; lane < SM_FORMULA_LANES; lane++)
        leaf.constant.lanes[lane] = leaf_value(how, name, lane);
    return leaf;
}

static bool evaluate(const sm_formula *formula, const sm_term *term, const sm_lanes *variables,
                     sm_lanes *result)
{
    if (term->sort != SM_TERM_OPERATION) {
        *result = term->sort == SM_TERM_VARIABLE ? variables[term->operands[0]] : term->constant;
        return true;
    }
    sm_lanes in[SM_MOST_ARITY] = {0};
    bool defined = true;
    for (uint32_t i = 0; i < term->operation->arity; i++)
        defined &= evaluate(formula, &formula->terms[term->operands[i]], variables, &in[i]);
    for (uint32_t lane = 0; lane < SM_FORMULA_LANES; lane++) {
        const uint32_t operands[] = {in[0].lanes[lane], in[1].lanes[lane], in[2].lanes[lane],
                                     in[3].lanes[lane]};
        defined &= sm_operate(term->operation, operands, &result->lanes[lane]);
    }
    return defined;
}

/* Gives the text that follows the term. */
static const char *read_term(sm_formula *formula, const char *text)
{
    assert(formula->count < SM_MOST_TERMS);
    uint32_t own = formula->count++;
    sm_term *term = &formula->terms[own];
    size_t length = strcspn(text, " )]");
    if (*text != '(' && *text != '[') {
        *term = leaf_named(formula->how, text);
        return text + length;
    }
    *term = (sm_term){.operation = sm_operation_named(text + 1, length - 1)};
    assert(term->operation);
    text += length;
    for (uint32_t i = 0; i < term->operation->arity; i++) {
        assert(*text == ' ');
        term->operands[i] = (uint8_t)formula->count;
        text = read_term(formula, text + 1);
    }
    assert(*text == ')' || *text == ']');
    if (*text == ']') {
        sm_term folded = {.sort = term->operation->typing == SM_GIVES_BOOLEAN ? SM_TERM_BOOLEAN
                                                                              : SM_TERM_WORD};
        evaluate(formula, term, (const sm_lanes[2]){0}, &folded.constant);
        *term = folded;
        formula->count = own + 1;
    }
    return text + 1;
}

void sm_read_formula(sm_formula *formula, sm_formulas table, const Sm__Formula *how)
{
    formula->count = 0;
    formula->how = how;
    read_term(formula, table.rows[how->form]);
}

bool sm_evaluate_formula(const sm_formula *formula, sm_lanes x, sm_lanes y, sm_lanes *result)
{
    return evaluate(formula, formula->terms, (const sm_lanes[]){x, y}, result);
}

uint32_t sm_draw_edge_word(sm_proposer *p)
{
    static const uint32_t edges[] = {
        0,           0,           1,          1,          2,   31,     32,          INT32_MAX,
        0x80000000u, 0x80000000u, UINT32_MAX, UINT32_MAX, 255, 0xffff, 0x80000001u, 0xffff0000u};
    uint32_t power = 1u << sm_below(p, 32);
    switch (sm_below(p, 10)) {
    case 0:
        return power;
    case 1:
        return power - 1;
    case 2:
        return -power;
    case 3:
        return sm_below(p, 33);
    case 4:
        return sm_below(p, 17) - 8;
    case 5:
        return (uint32_t)sm_random_next(&p->random);
    default:
        return sm_one_of(p, edges);
    }
}

Sm__Formula *sm_draw_formula(sm_proposer *p, uint32_t form, uint32_t lanes)
{
    Sm__Formula *how = sm_arena_new(&p->module->scratch, Sm__Formula, 1);
    uint32_t count = sm_chance(p, 50) ? 2 : 2 * lanes;
    *how = (Sm__Formula){.base.descriptor = &sm__formula__descriptor,
                         .form = form,
                         .n_constants = count,
                         .constants = sm_new_words(p, count)};
    for (uint32_t i = 0; i < count; i++)
        how->constants[i] = sm_draw_edge_word(p);
    how->other_signs = sm_chance(p, 25) ? sm_below(p, 1u << 12) : 0;
    how->zeros_are_null = sm_chance(p, 30);
    return how;
}
