#include "hunt/merge.h"
#include "base/file.h"
#include "cli/cli.h"

static bool run(sm_invocation *call)
{
    const char *folder = NULL;
    const sm_option options[] = {
        {"--out", NULL, "DIR", "a new folder, or a hunt's to add to", .text = &folder,
         .required = true},
        {0},
    };
    bool ok = sm_parse_options(call, options);
    /* A name that is wrong should leave no half-merged folder. */
    for (uint32_t i = 0; ok && i < call->operands.count; i++) {
        sm_store *source = sm_store_open(call->operands.items[i], &call->error);
        ok = source;
        sm_store_close(source);
    }
    sm_store *store = ok ? sm_store_create(folder, &call->error) : NULL;
    ok = store;
    for (uint32_t i = 0; ok && i < call->operands.count; i++)
        ok = sm_is_same_file(folder, call->operands.items[i]) ||
             sm_merge_campaign(store, folder, call->operands.items[i], &call->error);
    sm_store_close(store);
    return ok && sm_print_report(call, folder, SM_TEXT_AND_PAGE, NULL);
}

const sm_command sm_merge_command = {
    .name = "merge",
    .usage = "merge DIR... --out DIR",
    .summary = "Brings the findings and counts of many hunts together",
    .run = run,
    .fewest_operands = 1,
    .most_operands = UINT32_MAX,
};
