#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "hunt/stack.h"
#include "hunt/trial_parts.h"
#include "run/explain.h"

enum {
    DEBUGGER_SECONDS = 30,
    VERSION_SECONDS = 2,
};

const char *sm_trial_result_name(sm_trial_result result)
{
    static const char *const names[SM_TRIAL_RESULT_COUNT] = {
        [SM_JUDGED] = "judged",
        [SM_COMPILED] = "compiled",
        [SM_SKIPPED] = "skipped",
        [SM_INTERRUPTED] = "interrupted",
        [SM_CRASH] = "crash",
        [SM_ERROR] = "error",
        [SM_INVALID_OUTPUT] = "invalid-output",
        [SM_WRONG_RESULT] = "wrong-result",
        [SM_TIMEOUT] = "timeout",
    };
    return names[result];
}

sm_limits sm_limits_for(const sm_trial *trial, const sm_order *order)
{
    sm_limits limits = trial->limits;
    if (order->seconds > 0 || order->target->seconds > 0)
        limits.seconds = order->seconds > 0 ? order->seconds : order->target->seconds;
    if (order->target->resident_mib)
        limits.resident_mib = order->target->resident_mib;
    return limits;
}

const char **sm_environment_of(const sm_target *target, sm_arena *arena)
{
    const char **settings = sm_arena_new(arena, const char *, target->environment.count + 1);
    for (uint32_t i = 0; i < target->environment.count; i++)
        settings[i] = target->environment.items[i];
    return settings;
}

void sm_conclude(sm_trial *trial, sm_trial_result result, const char *text)
{
    trial->result = result;
    trial->signature = (sm_signature){0};
    snprintf(trial->signature.text, sizeof trial->signature.text, "%s", text);
}

/* Limits that the compilers document, and what one says of a module that is newer than it. */
static bool says_unsupported(const sm_target *target, const sm_trial *trial)
{
    static const char *const phrases[] = {
        "not supported",
        "unsupported",
        "not yet supported",
        "does not support",
        "not implemented",
        "unimplemented",
        "-bit switch selectors",
        "ID overflow",
        "during merge return",
        "Invalid capability operand",
        "Invalid opcode",
        "Invalid source language",
        "Invalid SPIR-V binary version",
    };
    for (size_t i = 0; i < SM_COUNT_OF(phrases); i++)
        if (strcasestr(trial->signature.text, phrases[i]))
            return true;
    for (uint32_t i = 0; i < target->unsupported.count; i++)
        if (strstr(sm_text_string(&trial->outcome.output), target->unsupported.items[i]))
            return true;
    return false;
}

void sm_judge_failure(sm_trial *trial, const sm_target *target)
{
    const sm_outcome *outcome = &trial->outcome;
    if (outcome->ending == SM_STOPPED) {
        sm_conclude(trial, SM_INTERRUPTED, "");
    } else if (outcome->ending == SM_TIMED_OUT) {
        sm_conclude(trial, SM_TIMEOUT, "it does not finish");
        trial->needs_us = true;
    } else if (outcome->ending == SM_OUT_OF_MEMORY) {
        sm_conclude(trial, SM_SKIPPED, "over the limit on memory");
    } else if (outcome->ending == SM_SIGNALLED && outcome->status == SIGKILL) {
        /* That comes from the system or a person, never from a fault of the compiler's own. */
        sm_conclude(trial, SM_SKIPPED, "killed from outside");
    } else {
        trial->signature = sm_signature_of(outcome, trial->folder);
        trial->result = trial->signature.is_crash         ? SM_CRASH
                        : says_unsupported(target, trial) ? SM_SKIPPED
                                                          : SM_ERROR;
    }
}

void sm_judge_result(sm_trial *trial, const sm_baseline *expected, const sm_launch *launch)
{
    sm_comparison comparison =
        sm_compare_results(&expected->result, &trial->actual, &expected->inputs);
    if (comparison.part) {
        sm_explain_difference(&comparison, &expected->launch, launch, &trial->difference);
        sm_conclude(trial, SM_WRONG_RESULT, "");
        trial->needs_us = true;
    } else if (comparison.tally.exact + comparison.tally.approximate) {
        sm_conclude(trial, SM_JUDGED, "");
    } else {
        sm_conclude(trial, SM_COMPILED, "none of its output can be judged");
    }
}

const char *sm_why_no_result(const sm_baseline *expected)
{
    if (!expected)
        return "its result is not asked for, or it cannot be run";
    switch (expected->interpretation.conclusion) {
    case SM_UNDEFINED_BEHAVIOUR:
        return "the original has undefined behaviour with these inputs";
    case SM_OUT_OF_STEPS:
        return "the original takes too long on the interpreter";
    default:
        return "the interpreter cannot judge the original";
    }
}

bool sm_write_input(sm_trial *trial, const sm_words *module, sm_error *error)
{
    /* An output left by an earlier run must never pass for this one's. */
    sm_remove_tree(trial->folder);
    return sm_make_directories(trial->folder, error) &&
           sm_write_file(sm_arena_format(&trial->arena, "%s/in.spv", trial->folder), module->items,
                         module->count * sizeof *module->items, error);
}

bool sm_run_trial(sm_trial *trial, const sm_order *order, const sm_words *module, sm_error *error)
{
    double start = sm_now();
    sm_arena_reset(&trial->arena);
    sm_result_free(&trial->actual);
    trial->difference.count = 0;
    trial->needs_us = sm_is_driver(order->target);
    bool ok =
        (sm_is_driver(order->target) ? sm_try_driver : sm_try_program)(trial, order, module, error);
    trial->seconds = sm_now() - start;
    return ok && (sm_has_passed(trial->result) ||
                  !strstr(sm_text_string(&trial->outcome.output), "No space left on device") ||
                  sm_fail(error, SM_ERROR_SYSTEM, "%s: the disk is full", order->target->name));
}

void sm_locate_crash(sm_trial *trial, const sm_order *order, const sm_words *module)
{
    sm_arena *arena = &trial->arena;
    sm_error ignored;
    if (!sm_write_input(trial, module, &ignored))
        return;
    sm_word_list words = {0}, command = sm_is_driver(order->target)
                                            ? sm_in_process_command(trial, order)
                                            : sm_commands_for(order->target, order->flags,
                                                              order->environment, module, arena)
                                                  .compile;
    for (const char *const *word = sm_debugger_arguments; *word; word++)
        sm_list_push(arena, &words, *word);
    /* The target's environment is not for gdb itself. */
    for (uint32_t i = 0; i < order->target->environment.count; i++)
        sm_list_push(arena, &words, order->target->environment.items[i]);
    for (uint32_t i = 0; i < command.count; i++)
        sm_list_push(arena, &words, command.items[i]);
    sm_limits limits = sm_limits_for(trial, order);
    limits.seconds += DEBUGGER_SECONDS;
    sm_outcome outcome = {0};
    sm_text signature = {0};
    sm_text_add(&signature, trial->signature.text);
    if (sm_run_command(sm_fill_in(words, trial->folder, arena), NULL, limits, &outcome, &ignored) &&
        sm_describe_stack(sm_text_string(&outcome.output), &signature)) {
        snprintf(trial->signature.text, sizeof trial->signature.text, "%s", signature.items);
        const char *stack = strstr(outcome.output.items, "\nStack:\n"),
                   *end = strstr(stack, "\nprocess ");
        sm_text_append(&trial->outcome.output, stack,
                       end ? (size_t)(end + 1 - stack) : strlen(stack));
    }
    sm_vector_free(&signature);
    sm_vector_free(&outcome.output);
}

const char *sm_ask_version(sm_trial *trial, const sm_target *target, sm_arena *arena,
                           sm_error *error)
{
    sm_order order = {.target = target, .seconds = sm_is_driver(target) ? 0 : VERSION_SECONDS};
    if (sm_is_driver(target)) {
        sm_vulkan *vulkan = sm_device_for(trial, &order, error);
        return vulkan ? sm_arena_format(arena, "%s", sm_vulkan_description(vulkan)) : NULL;
    }
    /* We do not know how to ask a command, nor what it would do with a flag that it lacks. */
    const char *argv[] = {target->program,
                          target->type == SM_SPIRV_OPT ? "--version" : "--revision", NULL};
    if (target->type == SM_COMMAND ||
        !sm_run_command(argv, sm_environment_of(target, arena), sm_limits_for(trial, &order),
                        &trial->outcome, error) ||
        !sm_succeeded(&trial->outcome) || !trial->outcome.output.count)
        return "unknown";
    const char *said = trial->outcome.output.items;
    return sm_arena_format(arena, "%.*s", (int)SM_MIN(strcspn(said, "\r\n"), 200), said);
}

void sm_take_actual(sm_trial *trial, sm_result *result)
{
    sm_result_free(result);
    *result = trial->actual;
    trial->actual = (sm_result){0};
}

const char *sm_trial_summary(const sm_trial *trial)
{
    return *trial->signature.text ? trial->signature.text : sm_trial_result_name(trial->result);
}

void sm_trial_free(sm_trial *trial)
{
    sm_close_devices(trial);
    sm_vector_free(&trial->devices);
    sm_vector_free(&trial->outcome.output);
    sm_vector_free(&trial->difference);
    sm_result_free(&trial->actual);
    sm_module_free(&trial->module);
    sm_arena_free(&trial->arena);
}
