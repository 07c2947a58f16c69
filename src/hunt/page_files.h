/* The part of the page that shows a finding's files. */
#ifndef SM_HUNT_PAGE_FILES_H
#define SM_HUNT_PAGE_FILES_H

#include "base/text.h"

/* Appends a bounded amount, however large the files in `directory` are. */
void sm_page_add_files(const char *directory, sm_text *html);

#endif
