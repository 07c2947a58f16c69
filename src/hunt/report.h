/* A campaign's findings, for people and for programs. */
#ifndef SM_HUNT_REPORT_H
#define SM_HUNT_REPORT_H

#include "base/text.h"
#include "hunt/store.h"

void sm_report_as_text(const sm_report *report, const char *folder, sm_text *text);
bool sm_report_as_json(const sm_report *report, sm_text *text, sm_error *error);

#endif
