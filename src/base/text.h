/* A growable string. A zeroed one is empty; release it with sm_vector_free. */
#ifndef SM_BASE_TEXT_H
#define SM_BASE_TEXT_H

#include "base/vector.h"

/* `count` leaves out the terminating zero, which the functions below keep in place. */
typedef SM_VECTOR(char) sm_text;

void sm_text_append(sm_text *text, const char *characters, size_t count);
void sm_text_add(sm_text *text, const char *string);
void sm_text_format(sm_text *text, const char *format, ...) SM_PRINTF(2, 3);
/* Adds `word` so that a POSIX shell reads it back as one literal word. */
void sm_text_add_shell_word(sm_text *text, const char *word);

static inline const char *sm_text_string(const sm_text *text)
{
    return text->count ? text->items : "";
}

bool sm_starts_with(const char *string, const char *prefix);
bool sm_ends_with(const char *string, const char *suffix);
/* Editors on Windows begin UTF-8 files with a byte-order mark; this is its length, or 0. */
size_t sm_byte_order_mark_size(const void *data, size_t size);

/* `choices` has the form "a|b|c". The first gives it from that choice on, or NULL past the last. */
const char *sm_choice_at(const char *choices, uint32_t position);
bool sm_find_choice(const char *choices, const char *word, size_t length, uint32_t *position);

#endif
