#include "cli/status.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* Lines get rarer as a hunt goes on, so that a night's log stays short. */
    LEAST_SECONDS_PER_LINE = 5,
    MOST_SECONDS_PER_LINE = 300,
    NAME_WIDTH = 28,
};

sm_status_display sm_new_status_display(const sm_hunt_options *hunt)
{
    const char *terminal = getenv("TERM");
    return (sm_status_display){hunt, .is_live = isatty(STDERR_FILENO) && terminal &&
                                                strcmp(terminal, "dumb") != 0};
}

static void erase(sm_status_display *display)
{
    if (display->lines)
        fprintf(stderr, "\033[%uA\r\033[J", display->lines);
    display->lines = 0;
}

void sm_show_message(void *context, const char *message)
{
    erase(context);
    fprintf(stderr, "%s\n", message);
}

static uint64_t count_faults(const sm_target_status *target)
{
    uint64_t faults = 0;
    for (sm_trial_result result = SM_CRASH; result < SM_TRIAL_RESULT_COUNT; result++)
        faults += target->results[result];
    return faults;
}

static void add_headline(const sm_status_display *display, const sm_hunt_status *status,
                         sm_text *text)
{
    const sm_progress *progress = &status->progress;
    sm_text_format(text, "%4.0f s", progress->seconds);
    if (display->hunt->seconds > 0)
        sm_text_format(text, " of %.0f", display->hunt->seconds);
    if (!display->hunt->is_triage)
        sm_text_format(text, "  variants: %" PRIu64 " (%.1f/s)", progress->variants,
                       (double)progress->variants / SM_MAX(progress->seconds, 0.001));
    if (status->inquiries)
        sm_text_format(text, "  examining: %u", status->inquiries);
}

static void add_totals(const sm_hunt_status *status, sm_text *text)
{
    uint64_t judged = 0, skipped = 0, faults = 0, findings = 0;
    for (uint32_t i = 0; i < status->target_count; i++) {
        judged += status->targets[i].results[SM_JUDGED];
        skipped += status->targets[i].results[SM_SKIPPED];
        faults += count_faults(&status->targets[i]);
        findings += status->targets[i].findings;
    }
    sm_text_format(text,
                   "  judged: %" PRIu64 "  skipped: %" PRIu64 "  faults: %" PRIu64
                   "  new findings: %" PRIu64,
                   judged, skipped, faults, findings);
}

static uint32_t add_table(const sm_hunt_status *status, sm_text *text)
{
    struct winsize screen = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &screen);
    uint32_t rows =
        screen.ws_row > 3 ? SM_MIN(status->target_count, screen.ws_row - 3u) : status->target_count;
    sm_text_format(text, "\n%-*s    judged  compiled   skipped    faults  findings", NAME_WIDTH,
                   "");
    for (const sm_target_status *target = status->targets; target < status->targets + rows;
         target++) {
        size_t length = strlen(target->name);
        sm_text_add(text, "\n");
        for (const char *at = target->name + length - SM_MIN(length, NAME_WIDTH); *at; at++)
            sm_text_append(text, (unsigned char)*at < ' ' ? " " : at, 1);
        sm_text_format(text, "%*s%10" PRIu64 "%10" PRIu64 "%10" PRIu64 "%10" PRIu64 "%10u",
                       (int)(NAME_WIDTH - SM_MIN(length, NAME_WIDTH)), "",
                       target->results[SM_JUDGED], target->results[SM_COMPILED],
                       target->results[SM_SKIPPED], count_faults(target), target->findings);
    }
    return rows + 1;
}

/* Ours, and that of the compilers. */
static double processor_seconds(void)
{
    double seconds = 0;
    for (int i = 0; i < 2; i++) {
        struct rusage usage;
        getrusage(i ? RUSAGE_CHILDREN : RUSAGE_SELF, &usage);
        seconds += (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
    }
    return seconds;
}

void sm_show_status(void *context, const sm_hunt_status *status, bool is_last)
{
    sm_status_display *display = context;
    double now = status->progress.seconds;
    bool draws = display->is_live && !is_last;
    if (!draws && !is_last &&
        now - display->last_shown <
            SM_MIN(SM_MAX(now / 20, LEAST_SECONDS_PER_LINE), MOST_SECONDS_PER_LINE))
        return;
    display->last_shown = now;
    sm_text text = {0};
    add_headline(display, status, &text);
    erase(display);
    if (draws)
        display->lines = 1 + (display->hunt->is_triage ? 0 : add_table(status, &text));
    else if (!display->hunt->is_triage)
        add_totals(status, &text);
    if (is_last && !display->hunt->is_triage)
        sm_text_format(&text, "  generating: %.1f%% of processor time",
                       100 * status->generation_seconds / processor_seconds());
    /* A line that wrapped would not be erased. */
    fprintf(stderr, draws ? "\033[?7l%s\033[?7h\n" : "%s\n", text.items);
    sm_vector_free(&text);
}
