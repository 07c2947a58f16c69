/* Puts what others wrote into a page so that it stays text. Each appends to `html`. */
#ifndef SM_HUNT_HTML_H
#define SM_HUNT_HTML_H

#include "base/text.h"

/* Invalid UTF-8, and characters that control or reorder others, are spelled out: \x1b, \u202e. */
void sm_html_append(sm_text *html, const char *text, size_t size);
void sm_html_add(sm_text *html, const char *string);
/* The same, but with no regard for markup. */
void sm_append_legibly(sm_text *plain, const char *text, size_t size);

void sm_html_add_base64(sm_text *html, const sm_bytes *bytes);

#endif
