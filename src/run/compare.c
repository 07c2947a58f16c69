#include "run/compare.h"

#include "run/number.h"

static void count(sm_tally *tally, uint8_t certainty)
{
    tally->exact += certainty == SM_EXACT;
    tally->approximate += certainty == SM_APPROXIMATE;
    tally->not_judged += certainty >= SM_UNKNOWN;
}

static void count_part(sm_tally *tally, const sm_part *part)
{
    for (uint32_t i = 0; i < part->written.count; i++)
        count(tally, part->written.items[i].certainty);
}

sm_tally sm_tally_result(const sm_result *result)
{
    sm_tally tally = {0};
    for (uint32_t i = 0; i < result->count; i++)
        count_part(&tally, &result->items[i]);
    return tally;
}

static uint8_t certainty_of(const sm_written *written)
{
    return written ? written->certainty : SM_EXACT;
}

static double bound_of(sm_side side, sm_scalar scalar, bool upper)
{
    if (certainty_of(side.written) == SM_APPROXIMATE)
        return upper ? side.written->high : side.written->low;
    return sm_number_value(side.bits, scalar);
}

/* Fills in the scalar around a byte that differs, and says whether the two agree on it anyway. */
static bool agree_at(sm_comparison *c, const sm_part *expected, const sm_part *actual, uint32_t at)
{
    const sm_written *ours = c->expected.written, *theirs = c->actual.written;
    const sm_written *guide = !ours || certainty_of(theirs) > ours->certainty ? theirs : ours;
    if (certainty_of(guide) >= SM_UNKNOWN)
        return true;
    if (guide) {
        c->scalar = guide->scalar;
        c->offset = guide->offset;
    } else {
        c->scalar = expected->image.format ? sm_texel_format_of(expected->image.format)->channel
                    : (at | 3) < expected->bytes.count ? (sm_scalar){SM_UNSIGNED, 32}
                                                       : (sm_scalar){SM_UNSIGNED, 8};
        c->offset = at - at % (c->scalar.width / 8u);
    }
    c->expected.bits = sm_read_bits(expected->bytes.items + c->offset, c->scalar.width);
    c->actual.bits = sm_read_bits(actual->bytes.items + c->offset, c->scalar.width);
    return certainty_of(guide) == SM_APPROXIMATE &&
           bound_of(c->expected, c->scalar, false) <= bound_of(c->actual, c->scalar, true) &&
           bound_of(c->actual, c->scalar, false) <= bound_of(c->expected, c->scalar, true);
}

static bool is_exact(const sm_part *part)
{
    sm_tally tally = {0};
    count_part(&tally, part);
    return tally.exact == part->written.count;
}

/* `named` is whichever of the two outlasts the comparison. */
static void compare_parts(sm_comparison *c, const sm_part *expected, const sm_part *actual,
                          const sm_part *named)
{
    uint32_t size = expected->bytes.count;
    if (size != actual->bytes.count && !c->part)
        *c = (sm_comparison){c->tally, named, .sizes_differ = true};
    if (size != actual->bytes.count ||
        (memcmp(expected->bytes.items, actual->bytes.items, size) == 0 && is_exact(actual))) {
        count_part(&c->tally, expected);
        return;
    }
    const sm_written **ours = sm_index_written(expected), **theirs = sm_index_written(actual);
    for (uint32_t i = 0; i < expected->written.count; i++) {
        const sm_written *written = &expected->written.items[i];
        uint8_t other = certainty_of(written->offset < size ? theirs[written->offset] : NULL);
        count(&c->tally, written->certainty > other ? written->certainty : other);
    }
    for (uint32_t at = 0; at < size && !c->part; at++) {
        if (expected->bytes.items[at] == actual->bytes.items[at])
            continue;
        c->expected.written = ours[at];
        c->actual.written = theirs[at];
        c->part = agree_at(c, expected, actual, at) ? NULL : named;
    }
    free(ours);
    free(theirs);
}

static sm_part unchanged(const sm_part *part, const sm_inputs *inputs)
{
    sm_part before = *part;
    before.written.count = 0;
    before.bytes = (sm_bytes){0};
    const sm_bound *bound = part->kind == SM_PART_BUFFER || part->kind == SM_PART_IMAGE
                                ? sm_find_bound(inputs, part->set, part->binding, part->element)
                                : NULL;
    if (bound)
        sm_vector_copy(&before.bytes, &bound->bytes);
    else
        sm_clear_part(&before, part->bytes.count);
    return before;
}

sm_comparison sm_compare_results(const sm_result *expected, const sm_result *actual,
                                 const sm_inputs *inputs)
{
    sm_comparison c = {0};
    for (uint32_t i = 0, j = 0; i < expected->count || j < actual->count;) {
        int order = i == expected->count ? 1
                    : j == actual->count ? -1
                                         : sm_order_parts(&expected->items[i], &actual->items[j]);
        const sm_part *named = order <= 0 ? &expected->items[i] : &actual->items[j];
        sm_part absent = order ? unchanged(named, inputs) : (sm_part){0};
        compare_parts(&c, order <= 0 ? &expected->items[i] : &absent,
                      order >= 0 ? &actual->items[j] : &absent, named);
        sm_vector_free(&absent.bytes);
        i += order <= 0;
        j += order >= 0;
    }
    return c;
}
