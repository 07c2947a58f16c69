/* Asks a question in another process, since a module under reduction may be one that crashes or
 * hangs the very validator that this program is built with. */
#ifndef SM_REDUCE_APART_H
#define SM_REDUCE_APART_H

#include <stdbool.h>

/* False if the question crashes or spends more than 10 s of processor time. Whatever it changes or
 * prints is lost. */
bool sm_ask_apart(bool (*question)(void *context), void *context);

#endif
