/* How functions report failure: they return false (or NULL) and fill in an sm_error. */
#ifndef SM_BASE_ERROR_H
#define SM_BASE_ERROR_H

#include <stdbool.h>

#include "base/memory.h"

typedef enum {
    SM_ERROR_INPUT = 1, /* something that the user supplied is malformed or invalid */
    SM_ERROR_SYSTEM,    /* a file or process operation failed */
    SM_ERROR_USAGE,     /* an option or argument makes no sense */
} sm_error_code;

typedef struct {
    sm_error_code code;
    char message[4096];
} sm_error;

/* Each of these is false, so that `return sm_fail(...)` reports the failure. */
#define sm_fail(error, code, ...) (sm_error_set(error, code, __VA_ARGS__), false)
#define sm_fail_input(error, ...) sm_fail(error, SM_ERROR_INPUT, __VA_ARGS__)
#define sm_fail_usage(error, ...) sm_fail(error, SM_ERROR_USAGE, __VA_ARGS__)
/* Adds ": " and the text for errno. */
#define sm_fail_system(error, ...) (sm_error_set_errno(error, __VA_ARGS__), false)
/* Puts "context: " before the message that is there. */
#define sm_fail_within(error, ...) (sm_error_prefix(error, __VA_ARGS__), false)

void sm_error_set(sm_error *error, sm_error_code code, const char *format, ...) SM_PRINTF(3, 4);
void sm_error_set_errno(sm_error *error, const char *format, ...) SM_PRINTF(2, 3);
void sm_error_prefix(sm_error *error, const char *format, ...) SM_PRINTF(2, 3);

/* Where warnings go. A zeroed sink drops them. */
typedef struct {
    void (*receive)(void *context, const char *message);
    void *context;
} sm_warnings;

void sm_warn(sm_warnings sink, const char *format, ...) SM_PRINTF(2, 3);

#endif
