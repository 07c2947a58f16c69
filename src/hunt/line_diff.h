/* The shortest list of lines to remove and add that turns one text into another. */
#ifndef SM_HUNT_LINE_DIFF_H
#define SM_HUNT_LINE_DIFF_H

#include "base/vector.h"

typedef enum {
    SM_LINE_KEPT,
    SM_LINE_REMOVED,
    SM_LINE_ADDED,
} sm_line_change;

/* It points into a text, and leaves out the newline. */
typedef struct {
    const char *start;
    uint32_t size;
    sm_line_change change;
} sm_line;

typedef SM_VECTOR(sm_line) sm_lines;

/* Appends to `lines`. */
void sm_split_lines(const char *text, size_t size, sm_lines *lines);

/* Appends the lines of both, in order, to `diff`. If they differ in more than `most_changes`, this
 * is false and `diff` covers only their beginnings. Memory grows with the square of that number. */
bool sm_diff_lines(const sm_lines *before, const sm_lines *after, uint32_t most_changes,
                   sm_lines *diff);

#endif
