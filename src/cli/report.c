#include <stdio.h>

#include "cli/cli.h"
#include "hunt/report.h"

bool sm_print_report(sm_invocation *call, const char *folder, bool as_json)
{
    sm_store *store = sm_store_open(folder, &call->error);
    sm_report report;
    sm_text text = {0};
    bool ok = store && sm_store_report(store, &call->arena, &report, &call->error);
    if (ok && as_json)
        ok = sm_report_as_json(&report, &text, &call->error);
    else if (ok)
        sm_report_as_text(&report, folder, &text);
    fputs(sm_text_string(&text), stdout);
    sm_vector_free(&text);
    sm_store_close(store);
    return ok;
}

static bool run(sm_invocation *call)
{
    bool as_json = false;
    const sm_option options[] = {
        {"--json", NULL, NULL, "for programs", .flag = &as_json},
        {0},
    };
    return sm_parse_options(call, options) &&
           sm_print_report(call, call->operands.items[0], as_json);
}

const sm_command sm_report_command = {
    .name = "report",
    .usage = "report DIR [--json]",
    .summary = "Lists the findings of a hunt",
    .run = run,
    .fewest_operands = 1,
    .most_operands = 1,
};
