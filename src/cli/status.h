/* How a hunt is going: a table that changes on a terminal, and otherwise a line now and then. */
#ifndef SM_CLI_STATUS_H
#define SM_CLI_STATUS_H

#include "hunt/hunt.h"

typedef struct {
    const sm_hunt_options *hunt;
    bool is_live;
    uint32_t lines; /* of the table on the screen */
    double last_shown;
} sm_status_display;

sm_status_display sm_new_status_display(const sm_hunt_options *hunt);

/* For sm_hunt_options, with a display as the context. */
void sm_show_message(void *context, const char *message);
void sm_show_status(void *context, const sm_hunt_status *status, bool is_last);

#endif
