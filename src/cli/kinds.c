#include <stdio.h>

#include "cli/cli.h"

static bool run(sm_invocation *call)
{
    if (!sm_parse_options(call, &(sm_option){0}))
        return false;
    for (size_t i = 0; i < SM_KIND_COUNT; i++)
        printf("%-34s %4u  %s\n", sm_kinds[i].name, sm_kinds[i].number, sm_kinds[i].does->summary);
    return true;
}

const sm_command sm_kinds_command = {
    .name = "kinds",
    .usage = "kinds",
    .summary = "Lists the kinds of transformation",
    .run = run,
};
