/* A campaign's report as one HTML page, which needs no other file and no script. */
#ifndef SM_HUNT_PAGE_H
#define SM_HUNT_PAGE_H

#include "base/text.h"
#include "hunt/store.h"

/* Appends to `html`. What a finding's folder lacks is left out. */
bool sm_report_as_page(const sm_report *report, const char *folder, sm_text *html, sm_error *error);

#endif
