/* Boils a tool's output down to what tells one fault from another. */
#ifndef SM_HUNT_SIGNATURE_H
#define SM_HUNT_SIGNATURE_H

#include "process/command.h"

typedef struct {
    /* Printable ASCII, with the ids, names, numbers and paths of the case at hand taken out. */
    char text[240];
    /* An extended regular expression for the line that it came from; empty if there was none. */
    char pattern[960];
    bool is_crash; /* a signal, a failed assertion or a sanitizer's report */
    int status;    /* as a shell gives it */
} sm_signature;

/* For a command that exited with an error or was killed by a signal. `folder` is where its files
 * were, and is left out. */
sm_signature sm_signature_of(const sm_outcome *outcome, const char *folder);

#endif
