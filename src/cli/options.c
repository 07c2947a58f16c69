#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_help(sm_invocation *call, const sm_option *options)
{
    printf("usage: %s %s\n\n%s.\n%s", sm_program_of(call->command), call->command->usage,
           call->command->summary, options->name ? "\n" : "");
    for (const sm_option *option = options; option->name; option++) {
        const char *spelling = sm_arena_format(
            &call->arena, "%s%s%s %s", option->alias ? option->alias : "",
            option->alias ? ", " : "", option->name, option->argument ? option->argument : "");
        if (!option->help)
            printf("  %s\n", spelling);
        else if (strlen(spelling) > 20)
            printf("  %s\n  %-20s %s\n", spelling, "", option->help);
        else
            printf("  %-20s %s\n", spelling, option->help);
    }
    call->showed_help = true;
}

static bool parse_number(const char *text, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static bool parse_seconds(const char *text, double *seconds)
{
    size_t length = strspn(text, "0123456789.");
    const char *unit = text + length;
    char *end;
    double scale = !*unit || !strcmp(unit, "s") ? 1
                   : !strcmp(unit, "m")         ? 60
                   : !strcmp(unit, "h")         ? 3600
                                                : 0;
    *seconds = strtod(text, &end) * scale;
    return end == unit && *seconds > 0;
}

static bool store_value(sm_invocation *call, const sm_option *option, const char *value)
{
    uint64_t magnitude;
    if (option->number && !(parse_number(value, option->number) &&
                            *option->number >= option->least && *option->number <= option->most))
        return sm_fail_usage(&call->error,
                             "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                             option->name, option->least, option->most, value);
    if (option->signed_number) {
        if (!parse_number(value + (*value == '-' || *value == '+'), &magnitude) ||
            magnitude > INT64_MAX)
            return sm_fail_usage(&call->error, "%s takes a whole number, not '%s'", option->name,
                                 value);
        *option->signed_number = *value == '-' ? -(int64_t)magnitude : (int64_t)magnitude;
    }
    if (option->seconds && !parse_seconds(value, option->seconds))
        return sm_fail_usage(&call->error, "%s takes a time such as 30, 90s, 15m or 8h, not '%s'",
                             option->name, value);
    uint32_t position;
    if (option->choice && !sm_find_choice(option->argument, value, strlen(value), &position))
        return sm_fail_usage(&call->error, "%s takes one of %s, not '%s'", option->name,
                             option->argument, value);
    if (option->choice)
        *option->choice = (int)position;
    if (option->text)
        *option->text = value;
    if (option->texts) {
        if (!option->texts->items)
            option->texts->items = sm_arena_new(&call->arena, const char *, (size_t)call->argc);
        option->texts->items[option->texts->count++] = value;
    }
    return true;
}

/* `attached` is the value in "--name=value" or "-j2", or NULL. */
static const sm_option *find_option(const sm_option *options, const char *word,
                                    const char **attached)
{
    for (const sm_option *option = options; option->name; option++) {
        size_t length = strlen(option->name);
        if (strncmp(word, option->name, length) == 0 && (!word[length] || word[length] == '=')) {
            *attached = word[length] ? word + length + 1 : NULL;
            return option;
        }
        if (option->alias && strncmp(word, option->alias, 2) == 0 && (!word[2] || option->number)) {
            *attached = word[2] ? word + 2 : NULL;
            return option;
        }
    }
    return NULL;
}

/* Takes the option at `*at`, and its value. */
static bool parse_option(sm_invocation *call, const sm_option *options, bool *seen, int *at)
{
    const char *word = call->argv[(*at)++], *value;
    const sm_option *option = find_option(options, word, &value);
    if (!option)
        return sm_fail_usage(&call->error, "unknown option '%s'", word);
    if (seen[option - options] && !option->texts && !option->flag &&
        !call->command->last_value_wins)
        return sm_fail_usage(&call->error, "%s is given twice", option->name);
    seen[option - options] = true;
    if (option->given)
        *option->given = true;
    if (option->order)
        sm_list_push(&call->arena, option->order, option->tag);
    if (option->flag) {
        *option->flag = true;
        return !value || sm_fail_usage(&call->error, "%s takes no value", option->name);
    }
    if (!value && *at < call->argc && strncmp(call->argv[*at], "--", 2) != 0)
        value = call->argv[(*at)++];
    if (!value || (!*value && !option->may_be_empty))
        return sm_fail_usage(&call->error, "%s needs a value", option->name);
    bool is_output = strcmp(option->alias ? option->alias : option->name, "-o") == 0;
    call->standard_inputs += !is_output && strcmp(value, "-") == 0;
    return store_value(call, option, value);
}

static bool check_complete(sm_invocation *call, const sm_option *options, const bool *seen)
{
    const sm_command *command = call->command;
    if (call->operands.count < command->fewest_operands)
        return sm_fail_usage(&call->error, "an argument is missing");
    if (call->operands.count > command->most_operands)
        return sm_fail_usage(&call->error, "unexpected argument '%s'",
                             call->operands.items[command->most_operands]);
    if (call->standard_inputs > 1)
        return sm_fail_usage(&call->error, "only one input can be '-', standard input");
    for (const sm_option *option = options; option->name; option++)
        if (option->required && !seen[option - options])
            return sm_fail_usage(&call->error, "%s is required",
                                 option->alias ? option->alias : option->name);
    return !command->takes_test || call->test.count ||
           sm_fail_usage(&call->error, "the test is missing; it goes after --");
}

static const sm_option *with_validator_options(sm_invocation *call, const sm_option *own,
                                               size_t *count)
{
    sm_option *all = sm_arena_new(&call->arena, sm_option, *count + SM_RELAXATION_COUNT + 2);
    memcpy(all, own, *count * sizeof *own);
    all[(*count)++] =
        (sm_option){"--target-env", NULL, "ENV",
                    "by default it follows the module; this and the rest are as in spirv-val",
                    .text = &call->environment.name};
    for (sm_relaxation flag = 0; flag < SM_RELAXATION_COUNT; flag++)
        all[(*count)++] =
            (sm_option){sm_relaxation_flag(flag), .flag = &call->environment.relaxed[flag]};
    return all;
}

bool sm_parse_options(sm_invocation *call, const sm_option *options)
{
    size_t option_count = 0;
    while (options[option_count].name)
        option_count++;
    if (call->command->validates)
        options = with_validator_options(call, options, &option_count);
    bool *seen = sm_arena_new(&call->arena, bool, option_count);
    call->operands.items = sm_arena_new(&call->arena, const char *, (size_t)call->argc);
    call->test.items = sm_arena_new(&call->arena, const char *, (size_t)call->argc);

    sm_strings *rest = NULL;
    for (int at = 0; at < call->argc;) {
        const char *word = call->argv[at];
        if (rest || word[0] != '-' || !word[1]) {
            sm_strings *list = rest ? rest : &call->operands;
            call->standard_inputs += !rest && strcmp(word, "-") == 0;
            list->items[list->count++] = call->argv[at++];
        } else if (strcmp(word, "--") == 0) {
            rest = call->command->takes_test ? &call->test : &call->operands;
            at++;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(call, options);
            return false;
        } else if (!parse_option(call, options, seen, &at)) {
            return false;
        }
    }
    if (call->environment.name && !sm_check_environment_name(call->environment.name, &call->error))
        return sm_fail_within(&call->error, "--target-env");
    return check_complete(call, options, seen);
}
