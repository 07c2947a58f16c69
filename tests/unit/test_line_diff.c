#include "support.h"

#include "base/random.h"
#include "hunt/line_diff.h"

enum {
    MOST_LINES = 14
};

static sm_lines random_lines(sm_random *random)
{
    static const char text[] = "ab";
    sm_lines lines = {0};
    for (uint32_t count = sm_random_below(random, MOST_LINES + 1); count; count--)
        sm_vector_push(&lines, (sm_line){text + sm_random_below(random, 2),
                                         sm_random_below(random, 4) > 0, SM_LINE_KEPT});
    return lines;
}

static bool is_same(sm_line a, sm_line b)
{
    return a.size == b.size && (!a.size || *a.start == *b.start);
}

static uint32_t fewest_changes(const sm_lines *a, const sm_lines *b)
{
    uint32_t cost[MOST_LINES + 1][MOST_LINES + 1];
    for (uint32_t i = 0; i <= a->count; i++)
        for (uint32_t j = 0; j <= b->count; j++)
            cost[i][j] = !i || !j ? i + j
                         : is_same(a->items[i - 1], b->items[j - 1])
                             ? cost[i - 1][j - 1]
                             : 1 + SM_MIN(cost[i - 1][j], cost[i][j - 1]);
    return cost[a->count][b->count];
}

/* Gives how many lines of `side` the diff covers. */
static uint32_t assert_begins(const sm_lines *side, const sm_lines *diff, sm_line_change absent)
{
    uint32_t at = 0;
    for (uint32_t i = 0; i < diff->count; i++)
        if (diff->items[i].change != absent)
            assert_true(at < side->count && is_same(side->items[at++], diff->items[i]));
    return at;
}

static void a_diff_is_the_shortest_or_else_a_true_beginning(void **state)
{
    (void)state;
    sm_random random = {1};
    for (uint32_t round = 0; round < 20000; round++) {
        sm_lines before = random_lines(&random), after = random_lines(&random), diff = {0};
        uint32_t limit = sm_random_below(&random, 16), fewest = fewest_changes(&before, &after);
        bool is_whole = sm_diff_lines(&before, &after, limit, &diff);
        uint32_t covered = assert_begins(&before, &diff, SM_LINE_ADDED) +
                           assert_begins(&after, &diff, SM_LINE_REMOVED);
        assert_int_equal(is_whole, fewest <= limit);
        assert_int_equal(is_whole, covered == before.count + after.count);
        assert_int_equal(2 * diff.count - covered, SM_MIN(fewest, limit));
        sm_vector_free(&before);
        sm_vector_free(&after);
        sm_vector_free(&diff);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_diff_is_the_shortest_or_else_a_true_beginning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
