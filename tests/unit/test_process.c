#include "support.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "process/command.h"

static sm_outcome run_script(const char *script, sm_limits limits)
{
    sm_outcome outcome = {0};
    sm_error error;
    require(
        sm_run_command((const char *[]){"sh", "-c", script, NULL}, NULL, limits, &outcome, &error),
        &error);
    return outcome;
}

static void assert_ends(const char *script, sm_limits limits, sm_ending ending, int status,
                        const char *output)
{
    sm_outcome outcome = run_script(script, limits);
    assert_int_equal(outcome.ending, ending);
    assert_int_equal(outcome.status, status);
    assert_string_equal(sm_text_string(&outcome.output), output);
    sm_vector_free(&outcome.output);
}

TEST(each_ending_is_told_apart)
{
    atomic_bool stop = true;
    assert_ends("echo a; echo b >&2; exit 3", (sm_limits){0}, SM_EXITED, 3, "a\nb\n");
    assert_ends("kill -USR1 $$", (sm_limits){0}, SM_SIGNALLED, SIGUSR1, "");
    assert_ends("exec sleep 600 >&- 2>&-", (sm_limits){.seconds = 0.1}, SM_TIMED_OUT, SIGKILL, "");
    assert_ends("sleep 600", (sm_limits){.stop = &stop}, SM_STOPPED, SIGKILL, "");
    assert_ends("(x=$(head -c 30000000 /dev/zero | tr '\\0' x); sleep 600; : \"$x\"); exit",
                (sm_limits){.seconds = 120, .resident_mib = 20}, SM_OUT_OF_MEMORY, SIGKILL, "");
}

/* Whether it is gone, or only waits to be reaped by whoever inherited it. */
static bool has_died(long process)
{
    sm_arena arena = {0};
    sm_bytes status = {0};
    sm_error ignored;
    bool died =
        !sm_read_file(sm_arena_format(&arena, "/proc/%ld/stat", process), &status, &ignored) ||
        memmem(status.items, status.count, ") Z ", 4);
    sm_vector_free(&status);
    sm_arena_free(&arena);
    return died;
}

TEST(what_a_command_leaves_running_is_ended)
{
    sm_outcome outcome = run_script("sleep 600 & echo $!", (sm_limits){0});
    long left = strtol(sm_text_string(&outcome.output), NULL, 10);
    assert_true(sm_succeeded(&outcome) && left > 0);
    for (int tries = 0; tries < 3000 && !has_died(left); tries++)
        usleep(10000);
    assert_true(has_died(left));
    sm_vector_free(&outcome.output);
}

TEST(a_flood_of_output_keeps_its_start_and_end)
{
    sm_outcome outcome =
        run_script("echo first; head -c 5000000 /dev/zero; echo last", (sm_limits){0});
    assert_in_range(outcome.output.count, 1000, 300000);
    assert_true(sm_starts_with(sm_text_string(&outcome.output), "first\n"));
    assert_true(sm_ends_with(sm_text_string(&outcome.output), "last\n"));
    sm_vector_free(&outcome.output);
}

TEST(a_quoted_word_survives_the_shell)
{
    const char *word = "it's $(a) `b` \"c\" \\ *\n;";
    sm_text script = {0};
    sm_text_add(&script, "printf %s ");
    sm_text_add_shell_word(&script, word);
    assert_ends(sm_text_string(&script), (sm_limits){0}, SM_EXITED, 0, word);
    sm_vector_free(&script);
}

RUN_TESTS(cmocka_unit_test(each_ending_is_told_apart),
          cmocka_unit_test(what_a_command_leaves_running_is_ended),
          cmocka_unit_test(a_flood_of_output_keeps_its_start_and_end),
          cmocka_unit_test(a_quoted_word_survives_the_shell))
