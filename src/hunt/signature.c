#include "hunt/signature.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    SHELL_SIGNAL_BASE = 128
};

typedef struct {
    const char *start, *end;
} span;

static span line_around(const char *text, const char *at)
{
    span line = {at, at + strcspn(at, "\r\n")};
    while (line.start > text && line.start[-1] != '\n')
        line.start--;
    return line;
}

static const char *find_in(span line, const char *needle)
{
    return memmem(line.start, (size_t)(line.end - line.start), needle, strlen(needle));
}

/* Past the last thing in the line that only says where the trouble is. */
static span without_location(span line, const char *folder)
{
    const char *path = find_in(line, folder);
    if (path && path - line.start <= (ptrdiff_t)strlen("error: ")) {
        line.start = path + strlen(folder);
        line.start += strcspn(line.start, " \r\n");
    }
    static const char *const labels[] = {"error:", "ERROR:", "line "};
    for (size_t i = 0; i < SM_COUNT_OF(labels); i++) {
        line.start += strspn(line.start, " \t");
        if (sm_starts_with(line.start, labels[i]))
            line.start += strlen(labels[i]);
    }
    size_t digits = strspn(line.start, "0123456789");
    if (digits && line.start[digits] == ':')
        line.start += digits + 1;
    line.start += strspn(line.start, " \t");
    return line;
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char *word_end(const char *at, span line)
{
    while (at < line.end && is_word_character(*at))
        at++;
    return at;
}

/* The end of the part that starts at `at` and varies from case to case, or NULL if none does. */
static const char *varying_part(const char *at, span line, const char *folder)
{
    static const char unexpected[] = "unexpected ";
    if (sm_starts_with(at, folder))
        return at + strlen(folder) + strspn(at + strlen(folder), "/.abcdefghijklmnopqrstuvwxyz");
    if (at > line.start && is_word_character(at[-1]))
        return NULL;
    /* glslang writes "'token' : reason: name". */
    if (word_end(at, line) == line.end && at - line.start > 2 && sm_starts_with(at - 2, ": ") &&
        find_in((span){line.start, at - 2}, "' : "))
        return line.end;
    /* A name that is a keyword trips the parser in the same way, whichever keyword it is. */
    if (at - line.start >= (ptrdiff_t)strlen(unexpected) &&
        sm_starts_with(at - strlen(unexpected), unexpected) && isupper((unsigned char)*at) &&
        sm_starts_with(word_end(at, line), ", expecting") && !sm_starts_with(at, "IDENTIFIER"))
        return word_end(at, line);
    const char *closing =
        *at == '\'' || *at == '"' ? memchr(at + 1, *at, (size_t)(line.end - at - 1)) : NULL;
    if (closing)
        return closing + 1;
    if (*at == '%' || sm_starts_with(at, "OpType"))
        return word_end(at + 1, line);
    /* An offset in a stripped binary is all that there is to go by. */
    if (!isdigit((unsigned char)at[*at == '_']) ||
        (at > line.start && at[-1] == '+' && sm_starts_with(at, "0x")))
        return NULL;
    /* The validator writes an id as 12[%name]. */
    const char *end = word_end(at, line);
    const char *bracket = *end == '[' ? memchr(end, ']', (size_t)(line.end - end)) : NULL;
    return bracket ? bracket + 1 : end;
}

static void add_generalised(sm_text *text, sm_text *pattern, span line, const char *folder)
{
    for (const char *at = line.start; at < line.end;) {
        const char *end = varying_part(at, line, folder);
        if (end || !isprint((unsigned char)*at)) {
            if (!sm_ends_with(sm_text_string(pattern), ".*")) {
                sm_text_add(text, "_");
                sm_text_add(pattern, ".*");
            }
            at = end ? end : at + 1;
            continue;
        }
        if (strchr("\\.[^$*+?(){|", *at))
            sm_text_add(pattern, "\\");
        sm_text_append(pattern, at, 1);
        sm_text_append(text, at++, 1);
    }
}

/* In "program: file:line: type scope::function(parameters): Assertion `...' failed." */
static span asserting_function(span line, const char *assertion)
{
    const char *end = memchr(line.start, '(', (size_t)(assertion - line.start));
    if (!end)
        end = assertion - line.start >= 2 ? assertion - 2 : assertion;
    const char *start = end;
    while (start > line.start && is_word_character(start[-1]))
        start--;
    return (span){start, end};
}

/* The first of the needles that is on some line other than a warning. */
static const char *find_first(const char *output, const char *const *needles)
{
    for (; *needles; needles++) {
        for (const char *at = output; (at = strcasestr(at, *needles)); at++) {
            const char *warning = strcasestr(line_around(output, at).start, "warning");
            if (!warning || warning > at)
                return at;
        }
    }
    return NULL;
}

/* The signal that ended the program, also where a wrapper script passed it on as a status. */
static int fatal_signal(const sm_outcome *outcome)
{
    static const int faults[] = {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    for (size_t i = 0; i < SM_COUNT_OF(faults); i++)
        if (outcome->ending == SM_EXITED && outcome->status == SHELL_SIGNAL_BASE + faults[i])
            return faults[i];
    return outcome->ending == SM_SIGNALLED ? outcome->status : 0;
}

static const char *undefined_behaviour_in(const char *output)
{
    const char *at = strstr(output, ": runtime error: ");
    return at && at > output && (isdigit((unsigned char)at[-1]) || at[-1] == '>') ? at : NULL;
}

bool sm_has_sanitizer_report(const sm_outcome *outcome)
{
    const char *output = sm_text_string(&outcome->output), *summary = strstr(output, "SUMMARY: ");
    return undefined_behaviour_in(output) ||
           (summary && find_in(line_around(output, summary), "Sanitizer"));
}

/* Where in the compiler's source, and what sort; the rest of the line tells of values. */
static void describe_undefined_behaviour(sm_text *text, sm_text *pattern, const char *output,
                                         const char *folder)
{
    const char *at = undefined_behaviour_in(output), *file = at;
    span line = line_around(output, at);
    while (file > line.start && file[-1] != '/' && isgraph((unsigned char)file[-1]))
        file--;
    const char *sort = at + strlen(": runtime error: ");
    sm_text_append(text, file, (size_t)(at - file));
    add_generalised(text, pattern, (span){at, sort + strcspn(sort, ":-0123456789\r\n")}, folder);
}

/* "SUMMARY: AddressSanitizer: sort /folder/file.c:12 in function", without the folder. */
static void describe_summary(sm_text *text, sm_text *pattern, span line, const char *folder)
{
    const char *path = memchr(line.start, '/', (size_t)(line.end - line.start));
    if (path && !sm_starts_with(path, folder)) {
        const char *end = path + strcspn(path, " \r\n");
        add_generalised(text, pattern, (span){line.start, path}, folder);
        sm_text_add(pattern, ".*");
        line.start = (const char *)memrchr(path, '/', (size_t)(end - path)) + 1;
    }
    const char *build = find_in(line, " (BuildId");
    add_generalised(text, pattern, (span){line.start, build ? build : line.end}, folder);
}

static bool describe_crash(sm_text *text, sm_text *pattern, const sm_outcome *outcome,
                           const char *folder)
{
    const char *output = sm_text_string(&outcome->output);
    const char *at = strstr(output, "Assertion ");
    int signal_number = fatal_signal(outcome);
    if (at) {
        span line = line_around(output, at), function = asserting_function(line, at);
        sm_text_format(text, "%.*s: ", (int)(function.end - function.start), function.start);
        sm_text_format(pattern, "%.*s.*", (int)(function.end - function.start), function.start);
        add_generalised(text, pattern, (span){at, line.end}, folder);
    } else if (undefined_behaviour_in(output)) {
        describe_undefined_behaviour(text, pattern, output, folder);
    } else if ((at = strstr(output, "SUMMARY: "))) {
        describe_summary(text, pattern, (span){at, line_around(output, at).end}, folder);
    } else if ((at = strstr(output, "panicked at "))) {
        /* Rust says where, on a line of its own. */
        size_t length = strcspn(at, "\r\n");
        for (size_t i = 0; i < length && isprint((unsigned char)at[i]); i++)
            sm_text_append(text, at + i, 1);
        sm_text unused = {0};
        add_generalised(&unused, pattern, (span){at, at + length}, folder);
        sm_vector_free(&unused);
    } else if ((at = strstr(output, "what():")) || (at = strstr(output, "LLVM ERROR: ")) ||
               (at = strstr(output, "internal compiler error"))) {
        add_generalised(text, pattern, (span){at, line_around(output, at).end}, folder);
    } else if (signal_number) {
        sm_text_format(text, "signal %d (%s)", signal_number, strsignal(signal_number));
    }
    return text->count;
}

static void describe_error(sm_text *text, sm_text *pattern, const sm_outcome *outcome,
                           const char *folder)
{
    static const char *const complaints[] = {"error:", "exception", "error", NULL};
    const char *output = sm_text_string(&outcome->output);
    const char *at = find_first(output, complaints);
    /* Without such a word, the last line is the likeliest to be the fatal one. */
    if (!at)
        for (at = output + strlen(output); at > output && isspace((unsigned char)at[-1]);)
            at--;
    add_generalised(text, pattern, without_location(line_around(output, at), folder), folder);
    if (!text->count)
        sm_text_format(text, "exit status %d", outcome->status);
}

/* A cut must not leave half of an escape, and blanks at the end mean nothing. */
static void copy_trimmed(char *to, size_t size, const sm_text *from)
{
    size_t length = SM_MIN(from->count, size - 1);
    while (length && (from->items[length - 1] == ' ' || from->items[length - 1] == '\\'))
        length--;
    snprintf(to, size, "%.*s", (int)length, sm_text_string(from));
}

sm_signature sm_signature_of(const sm_outcome *outcome, const char *folder)
{
    sm_text text = {0}, pattern = {0};
    sm_signature signature = {.is_crash = describe_crash(&text, &pattern, outcome, folder),
                              .status = outcome->status +
                                        (outcome->ending == SM_SIGNALLED ? SHELL_SIGNAL_BASE : 0)};
    signature.is_silent = signature.is_crash && !pattern.count;
    if (!signature.is_crash)
        describe_error(&text, &pattern, outcome, folder);
    copy_trimmed(signature.text, sizeof signature.text, &text);
    copy_trimmed(signature.pattern, sizeof signature.pattern, &pattern);
    sm_vector_free(&text);
    sm_vector_free(&pattern);
    return signature;
}
