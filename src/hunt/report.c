#include "hunt/report.h"

#include <inttypes.h>

#include <jansson.h>

static const char *const standings[] = {[SM_FINDING] = "finding",
                                        [SM_INTERMITTENT] = "intermittent",
                                        [SM_OUR_BUG] = "spvmorph-bug",
                                        [SM_UNCONFIRMED] = "unconfirmed"};

static void add_count(sm_text *text, const char *before, uint64_t count, const char *noun)
{
    sm_text_format(text, "%s%" PRIu64 " %s%s", before, count, noun, count == 1 ? "" : "s");
}

static void add_finding(const sm_finding *finding, const char *folder, sm_text *text)
{
    sm_text_format(text, "\n%s, %s: %s\n", finding->fault.target, finding->fault.kind,
                   finding->fault.signature);
    add_count(text, "    seen ", finding->count, "time");
    if (finding->entries)
        add_count(text, "; needs ", finding->entries, "transformation");
    else
        sm_text_add(text, "; the original shows it");
    if (finding->instructions)
        add_count(text, finding->is_finished ? "; reduced to " : "; so far ", finding->instructions,
                  "instruction");
    if (!finding->is_finished)
        sm_text_add(text, "\n    cut short; another hunt into this folder will go on with it");
    sm_text_format(text, "\n    %s/%s/repro.sh\n", folder, finding->dir);
}

static void add_set_apart(const sm_finding *finding, const char *folder, sm_text *text)
{
    sm_text_add(text, "\n");
    if (finding->standing == SM_INTERMITTENT)
        sm_text_format(text, "Intermittent, in %u of %u runs", finding->hits, finding->runs);
    else
        sm_text_add(text, finding->standing == SM_OUR_BUG ? "BUG IN SPVMORPH, please report it"
                                                          : "Unconfirmed");
    sm_text_format(text, ": %s, %s: %s\n    %s/%s\n", finding->fault.target, finding->fault.kind,
                   finding->fault.signature, folder, finding->dir);
}

void sm_report_as_text(const sm_report *report, const char *folder, sm_text *text)
{
    if (report->findings.count)
        add_count(text, "", report->findings.count, "finding");
    else
        sm_text_add(text, "No findings");
    add_count(text, " in ", report->variants, "variant");
    sm_text_add(text, ".\n");
    for (uint32_t i = 0; i < report->findings.count; i++)
        add_finding(&report->findings.items[i], folder, text);
    for (uint32_t i = 0; i < report->set_apart.count; i++)
        add_set_apart(&report->set_apart.items[i], folder, text);
}

/* NULL if some text is not UTF-8. */
static json_t *list_as_json(const sm_finding *findings, uint32_t count)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++) {
        const sm_finding *finding = &findings[i];
        json_t *object = json_pack("{ss ss ss sI ss}", "target", finding->fault.target, "kind",
                                   finding->fault.kind, "signature", finding->fault.signature,
                                   "count", (json_int_t)finding->count, "dir", finding->dir);
        if (object && finding->standing != SM_FINDING)
            json_object_update_new(object,
                                   json_pack("{ss si si}", "standing", standings[finding->standing],
                                             "hits", finding->hits, "runs", finding->runs));
        if (json_array_append_new(list, object) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

bool sm_report_as_json(const sm_report *report, sm_text *text, sm_error *error)
{
    json_t *root = json_pack("{sI so}", "variants", (json_int_t)report->variants, "findings",
                             list_as_json(report->findings.items, report->findings.count));
    if (root && report->set_apart.count)
        json_object_set_new(root, "set_apart",
                            list_as_json(report->set_apart.items, report->set_apart.count));
    char *dump = json_dumps(root, JSON_INDENT(2));
    json_decref(root);
    if (!dump)
        return sm_fail_input(error, "a target's name is not UTF-8, so JSON cannot hold it");
    sm_text_format(text, "%s\n", dump);
    free(dump);
    return true;
}
