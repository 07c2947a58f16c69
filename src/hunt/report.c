#include "hunt/report.h"

#include <inttypes.h>

#include <jansson.h>

static const char *plural(uint64_t count, const char *one, const char *many)
{
    return count == 1 ? one : many;
}

void sm_report_as_text(const sm_report *report, const char *folder, sm_text *text)
{
    uint32_t count = report->findings.count;
    if (count)
        sm_text_format(text, "%u %s", count, plural(count, "finding", "findings"));
    else
        sm_text_add(text, "No findings");
    sm_text_format(text, " in %" PRIu64 " %s.\n", report->variants,
                   plural(report->variants, "variant", "variants"));

    for (uint32_t i = 0; i < count; i++) {
        const sm_finding *finding = &report->findings.items[i];
        sm_text_format(text, "\n%s, %s: %s\n", finding->fault.target, finding->fault.kind,
                       finding->fault.signature);
        sm_text_format(text, "    seen %" PRIu64 " %s; needs %u %s, adding %u %s\n", finding->count,
                       plural(finding->count, "time", "times"), finding->entries,
                       plural(finding->entries, "transformation", "transformations"),
                       finding->added_instructions,
                       plural(finding->added_instructions, "instruction", "instructions"));
        if (!finding->fully_shrunk)
            sm_text_add(
                text,
                "    shrinking was cut short; another hunt into this folder will try again\n");
        sm_text_format(text, "    %s/%s/repro.sh\n", folder, finding->dir);
    }
}

bool sm_report_as_json(const sm_report *report, sm_text *text, sm_error *error)
{
    json_t *findings = json_array();
    bool ok = true;
    for (uint32_t i = 0; ok && i < report->findings.count; i++) {
        const sm_finding *finding = &report->findings.items[i];
        json_t *object = json_pack("{ss ss ss sI ss}", "target", finding->fault.target, "kind",
                                   finding->fault.kind, "signature", finding->fault.signature,
                                   "count", (json_int_t)finding->count, "dir", finding->dir);
        ok = json_array_append_new(findings, object) == 0;
    }
    json_t *root =
        json_pack("{sI so}", "variants", (json_int_t)report->variants, "findings", findings);
    char *dump = ok ? json_dumps(root, JSON_INDENT(2)) : NULL;
    json_decref(root);
    if (!dump)
        return sm_fail_input(error, "a target's name is not UTF-8, so JSON cannot hold it");
    sm_text_format(text, "%s\n", dump);
    free(dump);
    return true;
}
