#include <stdio.h>
#include <string.h>

#include "cli/cli.h"

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_BAD_USAGE = 2,
};

static const sm_command *const commands[] = {
    &sm_hunt_command,   &sm_report_command, &sm_fuzz_command,  &sm_replay_command,
    &sm_shrink_command, &sm_show_command,   &sm_kinds_command,
};

static void print_overview(FILE *stream)
{
    fputs("usage: spvmorph COMMAND [ARGUMENT...]\n\n"
          "Finds bugs in SPIR-V compilers, and hands each back as a small reproducer.\n\n",
          stream);
    for (size_t i = 0; i < SM_COUNT_OF(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'spvmorph COMMAND --help' lists a command's options.\n", stream);
}

static int run(const sm_command *command, int argc, char **argv)
{
    sm_invocation call = {.command = command, .argc = argc, .argv = argv};
    bool ok = command->run(&call) || call.showed_help;
    if (ok && (fflush(stdout) != 0 || ferror(stdout)))
        ok = sm_fail_system(&call.error, "standard output: cannot write");
    sm_arena_free(&call.arena);
    if (ok)
        return EXIT_DONE;
    fprintf(stderr, "spvmorph: %s\n", call.error.message);
    if (call.error.code != SM_ERROR_USAGE)
        return EXIT_FAILED;
    fprintf(stderr, "usage: spvmorph %s\n", command->usage);
    return EXIT_BAD_USAGE;
}

int main(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < SM_COUNT_OF(commands); i++)
        if (strcmp(word, commands[i]->name) == 0)
            return run(commands[i], argc - 2, argv + 2);

    if (strcmp(word, "--version") == 0) {
        printf("spvmorph %s (SPIRV-Tools %s, SPIR-V grammar %s)\n", SM_VERSION,
               sm_spirv_tools_version(), sm_grammar_version);
        return EXIT_DONE;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    if (argc > 1)
        fprintf(stderr, "spvmorph: unknown command '%s'\n", word);
    print_overview(stderr);
    return EXIT_BAD_USAGE;
}
