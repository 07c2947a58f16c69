/* Every row of the tables of formulas does what its table promises, at the edges above all. */
#include "morph/data/expression.h"
#include "morph/data/identity.h"
#include "support.h"

enum {
    TRIALS = 1500
};

typedef uint32_t promise(uint32_t x, uint32_t y);

/* Often at or next to one of the numbers that it will meet. */
static uint32_t draw_operand(sm_proposer *p, uint32_t near)
{
    const uint32_t related[] = {near, near + 1, near - 1, ~near, -near, 0x80000000u - near};
    return sm_chance(p, 40) ? sm_one_of(p, related) : sm_draw_edge_word(p);
}

/* Without a promise, a row need only be defined. */
static void check_rows(sm_formulas table, uint32_t mask, promise *expected)
{
    sm_module m = {0};
    sm_proposer p = {.module = &m, .random = {1}};
    for (uint32_t trial = 0; trial < TRIALS * table.count; trial++) {
        const Sm__Formula *how = sm_draw_formula(&p, trial % table.count, SM_FORMULA_LANES);
        sm_formula formula;
        sm_read_formula(&formula, table, how);
        sm_lanes x, y, result;
        for (size_t i = 0; i < SM_FORMULA_LANES; i++) {
            x.lanes[i] = draw_operand(&p, how->constants[2 * i % how->n_constants]) & mask;
            y.lanes[i] = draw_operand(&p, x.lanes[i]);
        }
        if (!sm_evaluate_formula(&formula, x, y, &result))
            fail_msg("%s may be undefined", table.rows[how->form]);
        for (uint32_t i = 0; expected && i < SM_FORMULA_LANES; i++)
            if (result.lanes[i] != expected(x.lanes[i], y.lanes[i]))
                fail_msg("%s gives %#x for x = %#x, y = %#x", table.rows[how->form],
                         result.lanes[i], x.lanes[i], y.lanes[i]);
        sm_arena_reset(&m.scratch);
    }
    sm_module_free(&m);
}

static uint32_t first(uint32_t x, uint32_t y)
{
    (void)y;
    return x;
}

static uint32_t unsigned_less(uint32_t x, uint32_t y)
{
    return x < y;
}

static uint32_t signed_less(uint32_t x, uint32_t y)
{
    return (int32_t)x < (int32_t)y;
}

static uint32_t equal(uint32_t x, uint32_t y)
{
    return x == y;
}

static void identities_give_their_operand(void **state)
{
    (void)state;
    check_rows(sm_arithmetic_identities.table, UINT32_MAX, first);
    check_rows(sm_bit_identities.table, UINT32_MAX, first);
    check_rows(sm_order_identities.table, UINT32_MAX, first);
    check_rows(sm_boolean_identities.table, 1, first);
}

static void comparisons_keep_their_meaning(void **state)
{
    (void)state;
    check_rows(sm_unsigned_less_forms, UINT32_MAX, unsigned_less);
    check_rows(sm_signed_less_forms, UINT32_MAX, signed_less);
    check_rows(sm_equal_forms, UINT32_MAX, equal);
}

static void steps_of_expressions_are_always_defined(void **state)
{
    (void)state;
    check_rows(sm_expression_steps, UINT32_MAX, NULL);
}

static void what_vulkan_leaves_undefined_is_not_evaluated(void **state)
{
    (void)state;
    static const char *const rows[] = {"(udiv 1 0)",      "(sdiv 0x80000000 -1)", "(srem -1 2)",
                                       "(smod 1 -2)",     "(+ 1 (<< 1 32))",      "(ufield 1 1 32)",
                                       "(uclamp 1 -1 0)", "(sclamp 1 0 -1)"};
    for (uint32_t i = 0; i < SM_COUNT_OF(rows); i++) {
        const Sm__Formula how = {.form = i};
        sm_formula formula;
        sm_lanes result = {0};
        sm_read_formula(&formula, (sm_formulas){rows, SM_COUNT_OF(rows)}, &how);
        assert_false(sm_evaluate_formula(&formula, result, result, &result));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identities_give_their_operand),
        cmocka_unit_test(comparisons_keep_their_meaning),
        cmocka_unit_test(steps_of_expressions_are_always_defined),
        cmocka_unit_test(what_vulkan_leaves_undefined_is_not_evaluated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
