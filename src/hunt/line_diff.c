/* Myers's greedy algorithm. A path of `changes` changes, `added` of which add a line, ends on a
 * diagonal of its own, so it is enough to know how far into the old text the best such path gets.
 */
#include "hunt/line_diff.h"

#include <string.h>

#define UNREACHED UINT32_MAX

typedef struct {
    uint32_t changes, added;
} path;

typedef struct {
    const sm_lines *before, *after;
    sm_words reached; /* a triangle, with a row for each number of changes */
} search;

void sm_split_lines(const char *text, size_t size, sm_lines *lines)
{
    for (size_t at = 0; at < size;) {
        const char *end = memchr(text + at, '\n', size - at);
        size_t length = end ? (size_t)(end - text) - at : size - at;
        sm_vector_push(lines, (sm_line){text + at, (uint32_t)length, SM_LINE_KEPT});
        at += length + 1;
    }
}

static uint32_t reach_of(const search *s, path p)
{
    return s->reached.items[p.changes * (p.changes + 1) / 2 + p.added];
}

static uint32_t new_index(path p, uint32_t old_index)
{
    return old_index + p.added - (p.changes - p.added);
}

/* Where in the old text the path is just after its last change. */
static uint32_t last_change(const search *s, path p, sm_line_change *change)
{
    uint32_t best = p.changes ? UNREACHED : 0;
    *change = SM_LINE_KEPT;
    if (p.added < p.changes) {
        uint32_t from = reach_of(s, (path){p.changes - 1, p.added});
        if (from < s->before->count) {
            best = from + 1;
            *change = SM_LINE_REMOVED;
        }
    }
    if (p.added) {
        uint32_t from = reach_of(s, (path){p.changes - 1, p.added - 1});
        if (from != UNREACHED && new_index(p, from) <= s->after->count &&
            (best == UNREACHED || from >= best)) {
            best = from;
            *change = SM_LINE_ADDED;
        }
    }
    return best;
}

static uint32_t follow(const search *s, path p)
{
    sm_line_change change;
    uint32_t at = last_change(s, p, &change);
    for (; at < s->before->count && new_index(p, at) < s->after->count; at++) {
        sm_line a = s->before->items[at], b = s->after->items[new_index(p, at)];
        if (a.size != b.size || memcmp(a.start, b.start, a.size) != 0)
            break;
    }
    return at;
}

static void trace(const search *s, path p, sm_lines *diff)
{
    sm_lines reversed = {0};
    for (;;) {
        sm_line_change change;
        uint32_t start = last_change(s, p, &change);
        for (uint32_t at = reach_of(s, p); at > start; at--)
            sm_vector_push(&reversed, s->before->items[at - 1]);
        if (change == SM_LINE_KEPT)
            break;
        sm_line line = change == SM_LINE_ADDED ? s->after->items[new_index(p, start) - 1]
                                               : s->before->items[start - 1];
        line.change = change;
        sm_vector_push(&reversed, line);
        p = (path){p.changes - 1, p.added - (change == SM_LINE_ADDED)};
    }
    for (uint32_t i = reversed.count; i > 0; i--)
        sm_vector_push(diff, reversed.items[i - 1]);
    sm_vector_free(&reversed);
}

bool sm_diff_lines(const sm_lines *before, const sm_lines *after, uint32_t most_changes,
                   sm_lines *diff)
{
    search s = {before, .after = after};
    path best = {0};
    uint32_t covered = 0, total = before->count + after->count;
    for (uint32_t changes = 0; changes <= most_changes && (!changes || covered < total); changes++)
        for (path p = {changes, 0}; p.added <= changes; p.added++) {
            uint32_t reach = follow(&s, p);
            sm_vector_push(&s.reached, reach);
            if (reach != UNREACHED && reach + new_index(p, reach) > covered) {
                covered = reach + new_index(p, reach);
                best = p;
            }
        }
    trace(&s, best, diff);
    sm_vector_free(&s.reached);
    return covered == total;
}
