/* Tells apart crashes that print nothing, by where they happen. */
#ifndef SM_HUNT_STACK_H
#define SM_HUNT_STACK_H

#include "base/text.h"

/* What goes before a command's words to have gdb print its stack. Ends with NULL. */
extern const char *const sm_debugger_arguments[];

/* Appends the top two frames outside the C and C++ run-time libraries, each as its function or, in
 * a stripped binary, as module and offset. False if gdb's output has none. */
bool sm_describe_stack(const char *output, sm_text *text);

#endif
