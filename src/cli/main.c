#include <stdio.h>
#include <string.h>

#include "cli/cli.h"

static const sm_command *const commands[] = {
    &sm_hunt_command,   &sm_triage_command,     &sm_report_command,        &sm_retest_command,
    &sm_merge_command,  &sm_fuzz_command,       &sm_replay_command,        &sm_shrink_command,
    &sm_reduce_command, &sm_run_shader_command, &sm_transform_command,     &sm_mutate_command,
    &sm_show_command,   &sm_kinds_command,      &sm_vulkan_worker_command,
};

static void print_overview(FILE *stream)
{
    fputs("usage: spvmorph COMMAND [ARGUMENT...]\n\n"
          "Finds bugs in SPIR-V compilers, and hands each back as a small reproducer.\n\n",
          stream);
    for (size_t i = 0; i < SM_COUNT_OF(commands); i++)
        if (!commands[i]->is_hidden)
            fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'spvmorph COMMAND --help' lists a command's options.\n", stream);
}

int main(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < SM_COUNT_OF(commands); i++)
        if (strcmp(word, commands[i]->name) == 0)
            return sm_run_program(commands[i], argc - 2, argv + 2);

    if (strcmp(word, "--version") == 0) {
        sm_print_version(stdout);
        return SM_EXIT_DONE;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_overview(stdout);
        return SM_EXIT_DONE;
    }
    if (argc > 1)
        fprintf(stderr, "spvmorph: unknown command '%s'\n", word);
    print_overview(stderr);
    return SM_EXIT_BAD_USAGE;
}
