#include <stdio.h>

#include "base/file.h"
#include "cli/cli.h"
#include "hunt/page.h"
#include "hunt/report.h"

/* A folder that is read-only still has a report, so only a page that was asked for must be written.
 */
static bool write_page(sm_invocation *call, const sm_report *report, const char *folder,
                       const char *wanted)
{
    const char *path = wanted ? wanted : sm_arena_format(&call->arena, "%s/report.html", folder);
    sm_text html = {0};
    bool ok = sm_report_as_page(report, folder, &html, &call->error) &&
              sm_write_file(path, html.items, html.count, &call->error);
    sm_vector_free(&html);
    if (ok)
        fprintf(stderr, "the full report is in %s\n", path);
    else if (!wanted)
        sm_warn(call->warnings, "%s", call->error.message);
    return ok || !wanted;
}

bool sm_print_report(sm_invocation *call, const char *folder, sm_report_form form, const char *page)
{
    sm_store *store = sm_store_open(folder, &call->error);
    sm_report report = {0};
    sm_text text = {0};
    bool ok = store && sm_store_report(store, &call->arena, &report, &call->error);
    sm_store_close(store);
    if (ok && form == SM_JSON)
        ok = sm_report_as_json(&report, &text, &call->error);
    else if (ok)
        sm_report_as_text(&report, folder, &text);
    fputs(sm_text_string(&text), stdout);
    fflush(stdout);
    sm_vector_free(&text);
    return ok && ((form == SM_JSON && !page) || write_page(call, &report, folder, page));
}

static bool run(sm_invocation *call)
{
    bool as_json = false;
    const char *page = NULL;
    const sm_option options[] = {
        {"--json", NULL, NULL, "for programs", .flag = &as_json},
        {"--html", "-o", "FILE", "where the page goes (DIR/report.html)", .text = &page},
        {0},
    };
    return sm_parse_options(call, options) &&
           sm_print_report(call, call->operands.items[0], as_json ? SM_JSON : SM_TEXT_AND_PAGE,
                           page);
}

const sm_command sm_report_command = {
    .name = "report",
    .usage = "report DIR [--json] [--html FILE]",
    .summary = "Lists the findings of a hunt, and writes them as an HTML page",
    .run = run,
    .fewest_operands = 1,
    .most_operands = 1,
};
