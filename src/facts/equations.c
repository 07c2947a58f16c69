/* The rules that turn equations between values into synonyms. */
#include "facts/synonyms.h"

uint32_t sm_equation_arity(uint32_t op)
{
    switch (op) {
    case SpvOpIAdd:
    case SpvOpISub:
        return 2;
    case SpvOpSNegate:
    case SpvOpLogicalNot:
    case SpvOpBitcast:
    case SpvOpConvertSToF:
    case SpvOpConvertUToF:
        return 1;
    default:
        return 0;
    }
}

static bool same(const sm_synonyms *s, sm_datum a, sm_datum b)
{
    return sm_class_of(s, a) == sm_class_of(s, b);
}

typedef SM_LIST(sm_equation) equation_list;

/* Copies, since deductions change the rings while a rule goes through them. */
static equation_list equations_for(const sm_synonyms *s, sm_module *m, sm_datum datum, uint32_t op)
{
    equation_list found = {0};
    uint32_t first = s->data.items[sm_class_of(s, datum)].equations;
    for (uint32_t at = first; at;) {
        const sm_equation *equation = &s->equations.items[at];
        if (equation->op == op)
            sm_list_push(&m->scratch, &found, *equation);
        at = equation->next_equation == first ? 0 : equation->next_equation;
    }
    return found;
}

static bool has_member_in_module(const sm_synonyms *s, const sm_module *m, sm_datum start)
{
    sm_datum member = start;
    do {
        if (sm_def(m, s->data.items[member].root))
            return true;
        member = s->data.items[member].next_member;
    } while (member != start);
    return false;
}

/* Conversions give floats, which set off no further ones, so this cannot recurse deeply. */
void sm_relate_conversions(sm_synonyms *s, sm_module *m, sm_datum integers)
{
    SM_LIST(sm_equation) seen = {0};
    uint32_t first = s->data.items[sm_class_of(s, integers)].conversions;
    for (uint32_t at = first; at;) {
        sm_equation conversion = s->equations.items[at];
        at = conversion.next_conversion == first ? 0 : conversion.next_conversion;
        sm_id type = s->data.items[conversion.result].type;
        if (sm_component_op(m, type) != SpvOpTypeFloat ||
            !has_member_in_module(s, m, conversion.result))
            continue;
        uint32_t i = 0;
        while (i < seen.count && (seen.items[i].op != conversion.op ||
                                  s->data.items[seen.items[i].result].type != type))
            i++;
        if (i == seen.count)
            sm_list_push(&m->scratch, &seen, conversion);
        else if (!same(s, seen.items[i].result, conversion.result))
            sm_relate_data(s, m, seen.items[i].result, conversion.result);
    }
}

/* False if the result's class has this equation already. */
static bool store(sm_synonyms *s, sm_module *m, sm_equation equation)
{
    equation_list known = equations_for(s, m, equation.result, equation.op);
    for (uint32_t i = 0; i < known.count; i++)
        if (same(s, known.items[i].operands[0], equation.operands[0]) &&
            same(s, known.items[i].operands[1], equation.operands[1]))
            return false;

    sm_vector_cover(&s->equations, 0);
    uint32_t added = equation.next_equation = equation.next_conversion = s->equations.count;
    uint32_t *ring = &s->data.items[sm_class_of(s, equation.result)].equations;
    if (*ring) {
        equation.next_equation = s->equations.items[*ring].next_equation;
        s->equations.items[*ring].next_equation = added;
    }
    *ring = added;
    if (equation.op == SpvOpConvertSToF || equation.op == SpvOpConvertUToF) {
        ring = &s->data.items[sm_class_of(s, equation.operands[0])].conversions;
        if (*ring) {
            equation.next_conversion = s->equations.items[*ring].next_conversion;
            s->equations.items[*ring].next_conversion = added;
        }
        *ring = added;
    }
    sm_vector_push(&s->equations, equation);
    return true;
}

/* r = -p or r = !p, where p is the same operation on x: r is x. */
static void deduce_from_involution(sm_synonyms *s, sm_module *m, sm_datum r, uint32_t op,
                                   sm_datum p)
{
    equation_list inner = equations_for(s, m, p, op);
    for (uint32_t i = 0; i < inner.count; i++)
        sm_relate_data(s, m, r, inner.items[i].operands[0]);
}

static void add_negation(sm_synonyms *s, sm_module *m, sm_datum r, sm_datum p)
{
    if (store(s, m, (sm_equation){.op = SpvOpSNegate, .result = r, .operands = {p}}))
        deduce_from_involution(s, m, r, SpvOpSNegate, p);
}

/* r = (x - y) + y is x. */
static void deduce_from_sum(sm_synonyms *s, sm_module *m, sm_datum r, sm_datum p, sm_datum q)
{
    equation_list differences = equations_for(s, m, p, SpvOpISub);
    for (uint32_t i = 0; i < differences.count; i++)
        if (same(s, differences.items[i].operands[1], q))
            sm_relate_data(s, m, r, differences.items[i].operands[0]);
}

typedef void conclusion(sm_synonyms *s, sm_module *m, sm_datum r, sm_datum other);

/* Where `whole` is `term + x`, `x + term` or `term - x`, concludes something of r and x. */
static void cancel_term(sm_synonyms *s, sm_module *m, sm_datum r, sm_datum whole, sm_datum term,
                        conclusion *for_sum, conclusion *for_difference)
{
    equation_list sums = equations_for(s, m, whole, SpvOpIAdd);
    equation_list differences = equations_for(s, m, whole, SpvOpISub);
    for (uint32_t i = 0; i < sums.count; i++)
        for (uint32_t side = 0; side < 2; side++)
            if (same(s, sums.items[i].operands[side], term))
                for_sum(s, m, r, sums.items[i].operands[1 - side]);
    for (uint32_t i = 0; i < differences.count; i++)
        if (same(s, differences.items[i].operands[0], term))
            for_difference(s, m, r, differences.items[i].operands[1]);
}

void sm_synonyms_add_equation(sm_synonyms *s, sm_module *m, sm_id result, uint32_t op,
                              sm_operands operands)
{
    sm_equation equation = {.op = op, .result = sm_make_known(s, m, sm_whole(result))};
    for (uint32_t i = 0; i < operands.count; i++) {
        sm_datum operand = sm_make_known(s, m, sm_whole(operands.words[i]));
        if (i < SM_COUNT_OF(equation.operands))
            equation.operands[i] = operand;
    }
    if (!operands.count || sm_equation_arity(op) != operands.count || !store(s, m, equation))
        return;

    sm_datum r = equation.result, p = equation.operands[0], q = equation.operands[1];
    switch (op) {
    case SpvOpIAdd:
        deduce_from_sum(s, m, r, p, q);
        deduce_from_sum(s, m, r, q, p);
        break;
    case SpvOpISub:
        cancel_term(s, m, r, p, q, sm_relate_data, add_negation);
        cancel_term(s, m, r, q, p, add_negation, sm_relate_data);
        break;
    case SpvOpSNegate:
    case SpvOpLogicalNot:
        deduce_from_involution(s, m, r, op, p);
        break;
    case SpvOpBitcast:
        if (!same(s, r, p))
            sm_relate_data(s, m, r, p);
        break;
    default:
        sm_relate_conversions(s, m, p);
    }
}
