/* Boils a tool's output down to what tells one fault from another. */
#ifndef SM_HUNT_SIGNATURE_H
#define SM_HUNT_SIGNATURE_H

#include "process/command.h"

typedef struct {
    /* Printable ASCII, with the ids, names, numbers and paths of the case at hand taken out. */
    char text[240];
    /* An extended regular expression for the line that it came from; empty if there was none. */
    char pattern[960];
    bool is_crash;  /* a signal, a failed assertion or a sanitizer's report */
    bool is_silent; /* a crash that says nothing about itself */
    int status;     /* as a shell gives it */
} sm_signature;

/* UBSan, for one, lets a program go on and succeed. */
bool sm_has_sanitizer_report(const sm_outcome *outcome);

/* For a command with such a report, or that exited with an error or was killed by a signal.
 * `folder` is where its files were, and is left out. */
sm_signature sm_signature_of(const sm_outcome *outcome, const char *folder);

#endif
