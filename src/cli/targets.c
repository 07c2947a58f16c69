#include "cli/targets.h"

#include <limits.h>
#include <string.h>

#include "cli/status.h"
#include "hunt/target_file.h"

static bool check_target(sm_invocation *call, const sm_targets *targets, uint32_t index)
{
    const sm_target *target = &targets->items[index];
    for (uint32_t earlier = 0; earlier < index; earlier++)
        if (strcmp(targets->items[earlier].name, target->name) == 0)
            return sm_fail_usage(&call->error, "the target %s is given twice", target->name);
    json_t *record = sm_target_to_json(target, target->arguments);
    json_decref(record);
    return record ||
           sm_fail_usage(&call->error, "the target %s has text that is not UTF-8", target->name);
}

static bool complete_targets(sm_invocation *call, const sm_target_options *options,
                             sm_targets *targets, uint32_t first)
{
    for (uint32_t i = first; i < targets->count; i++) {
        sm_target *target = &targets->items[i];
        const char *flags = target->type == SM_SPIRV_OPT     ? options->opt_flags
                            : target->type == SM_SPIRV_CROSS ? options->cross_flags
                                                             : NULL;
        if ((flags && !target->arguments.count &&
             !sm_split_words(flags, &call->arena, &target->arguments, &call->error)) ||
            !sm_locate_target(target, &call->arena, &call->error) ||
            !check_target(call, targets, i))
            return false;
    }
    return true;
}

bool sm_open_targets(sm_invocation *call, const sm_target_options *options, sm_targets *targets)
{
    for (uint32_t i = 0; i < options->specs.count; i++) {
        sm_list_push(&call->arena, targets, (sm_target){0});
        if (!sm_parse_target(&targets->items[i], options->specs.items[i], &call->arena,
                             &call->error))
            return false;
    }
    bool ok = complete_targets(call, options, targets, 0);
    for (uint32_t i = 0; ok && i < options->files.count; i++) {
        const char *path = options->files.items[i];
        uint32_t first = targets->count;
        ok = sm_read_targets(path, &call->arena, targets, &call->error) &&
             (complete_targets(call, options, targets, first) ||
              sm_fail_within(&call->error, "%s", path));
    }
    return ok;
}

sm_limits sm_limits_of(const sm_target_options *options)
{
    return (sm_limits){options->seconds, (uint32_t)options->memory,
                       .stop = sm_prepare_for_children()};
}

static const char *command_line(sm_invocation *call)
{
    sm_text line = {0};
    sm_text_add(&line, call->command->name);
    for (int i = 0; i < call->argc; i++) {
        sm_text_add(&line, " ");
        sm_text_add_shell_word(&line, call->argv[i]);
    }
    const char *command = sm_arena_format(&call->arena, "%s", line.items);
    sm_vector_free(&line);
    return command;
}

bool sm_run_hunt(sm_invocation *call, const sm_target_options *targets, sm_hunt_options *hunt,
                 uint32_t *findings)
{
    char program[PATH_MAX];
    sm_status_display display = sm_new_status_display(hunt);
    hunt->command = command_line(call);
    hunt->limits = sm_limits_of(targets);
    hunt->worker = sm_worker_arguments(&call->arena);
    hunt->maker = (sm_maker){realpath(hunt->worker[0], program) ? program : "spvmorph",
                             sm_version_line(&call->arena)};
    hunt->progress = (sm_warnings){sm_show_message, &display};
    hunt->show_status = sm_show_status;
    /* So that they go into its findings. */
    for (sm_target *target = hunt->targets.items;
         target < hunt->targets.items + hunt->targets.count; target++) {
        target->seconds = target->seconds > 0 ? target->seconds : hunt->limits.seconds;
        if (!target->resident_mib)
            target->resident_mib = hunt->limits.resident_mib;
    }
    return sm_hunt(hunt, findings, &call->error) &&
           sm_print_report(call, hunt->folder, SM_TEXT_AND_PAGE, NULL);
}
