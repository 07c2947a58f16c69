#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_cause(sm_error *error, const char *cause)
{
    size_t length = strlen(error->message);
    size_t room = sizeof error->message - length;
    if (room > 3)
        snprintf(error->message + length, room, ": %.*s", (int)(room - 3), cause);
}

void sm_error_set(sm_error *error, sm_error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = code;
}

void sm_error_set_errno(sm_error *error, const char *format, ...)
{
    const char *cause = strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append_cause(error, cause);
    error->code = SM_ERROR_SYSTEM;
}

void sm_error_prefix(sm_error *error, const char *format, ...)
{
    sm_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append_cause(error, cause.message);
}

void sm_warn(sm_warnings sink, const char *format, ...)
{
    if (!sink.receive)
        return;
    sm_error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    sink.receive(sink.context, warning.message);
}
