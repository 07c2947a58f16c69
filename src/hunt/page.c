#include "hunt/page.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "hunt/html.h"
#include "hunt/page_files.h"

/* The policy is a second guard: even markup that got in could run and fetch nothing. */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy"
    " content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
    "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
    "<title>spvmorph report</title>\n";

static const char style[] =
    ":root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --text: #1d2330;\n"
    "  --faint: #5d6675; --rule: #dce0e6; --link: #0b5cc4; --good: #23864b; --bad: #c42b2b;\n"
    "  --doubt: #b07800; --added: #dcf7e3; --removed: #fde4e2 }\n"
    "@media (prefers-color-scheme: dark) { :root { --page: #101319; --card: #191d26;\n"
    "  --text: #dfe3ea; --faint: #98a2b3; --rule: #2e3542; --link: #74b0ff; --good: #4cb878;\n"
    "  --bad: #ff7b72; --doubt: #dcae3c; --added: #17361f; --removed: #441f20 } }\n"
    "body { margin: 0 auto; padding: 1.5em; max-width: 68em; font: 15px/1.45 system-ui, "
    "sans-serif;\n"
    "  background: var(--page); color: var(--text); overflow-wrap: anywhere }\n"
    "h1 { margin: 0; font-size: 1.6em } h2 { margin: 1.4em 0 .5em; font-size: 1.2em }\n"
    "h3 { margin: 0; font-size: 1em } p { margin: .4em 0 }\n"
    "a { color: var(--link); text-decoration: none } a:hover { text-decoration: underline }\n"
    "code, pre { font: 13px/1.4 ui-monospace, Menlo, Consolas, monospace }\n"
    "h2 code, h3 code { font-size: 1em; font-weight: bold } .command { user-select: all }\n"
    ".target td { background: var(--page) } .target code { font-weight: bold }\n"
    "small, th, figcaption, .facts, .gap, .reason { color: var(--faint); font-weight: normal }\n"
    "table, article { background: var(--card); border: 1px solid var(--rule); border-radius: 6px "
    "}\n"
    "table { width: 100%; border-spacing: 0 } article { margin: 1em 0; padding: 1em }\n"
    "th, td { padding: .3em .7em; text-align: left; vertical-align: baseline }\n"
    "th { font-size: .85em; white-space: nowrap } td { border-top: 1px solid var(--rule) }\n"
    ".reason td { border: 0; padding-top: 0; font-size: .9em }\n"
    ".reason td:first-child { padding-left: 2em }\n"
    ".n { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }\n"
    ".kind { padding: 0 .5em; border: 1px solid; border-radius: 1em; color: var(--bad);\n"
    "  font-size: .85em; white-space: nowrap }\n"
    ".bar { display: flex; width: 8em; height: .6em; border-radius: 3px; overflow: hidden }\n"
    ".judged { background: var(--good) } .compiled { background: var(--link) }\n"
    ".skipped { background: var(--doubt) } .ignored { background: var(--faint) }\n"
    ".faults { background: var(--bad) }\n"
    "th b { display: inline-block; width: .6em; height: .6em; margin-right: .4em }\n"
    ".alarm { padding: .8em 1em; margin: 1em 0; border: 2px solid var(--bad); border-radius: 6px;\n"
    "  background: var(--removed) } .problem { color: var(--doubt) }\n"
    "#ours article { border: 2px solid var(--bad) } #ours h2 { color: var(--bad) }\n"
    "details { margin-top: .5em } summary { cursor: pointer; font-weight: 600 }\n"
    "pre { margin: .3em 0 0; padding: .5em .7em; max-height: 36em; overflow: auto;\n"
    "  background: var(--page); border-radius: 4px } .prose pre { white-space: pre-wrap }\n"
    "pre span, ins, del { display: block; width: max-content; min-width: 100%;\n"
    "  text-decoration: none } ins { background: var(--added) } del { background: var(--removed) "
    "}\n"
    ".gap::before { content: '\\22ef  ' }\n"
    "figure { display: inline-block; margin: .5em 1em 0 0; text-align: center }\n"
    "img { display: block; width: 192px; image-rendering: pixelated; border: 1px solid "
    "var(--rule);\n"
    "  background: repeating-conic-gradient(#999 0 25%, #ccc 0 50%) 0 0 / 6px 6px }\n";

/* In the order of the table's columns. Every other outcome is a fault. */
static const struct {
    const char *outcome, *title, *meaning;
} columns[] = {
    {"judged", "Judged", "Its result was right"},
    {"compiled", "Compiled", "Its result was not compared"},
    {"skipped", "Skipped", "It could not be tried"},
    {"ignored", "Ignored", "Its fault is on the ignore list"},
    {"faults", "Faults", "It went wrong"},
};

enum {
    COLUMN_COUNT = SM_COUNT_OF(columns),
    FAULTS = COLUMN_COUNT - 1,
    MAX_REASONS = 30, /* of one target */
};

typedef struct {
    const sm_report *report;
    const char *folder;
    sm_text *html;
} page;

static void add_code(const page *p, const char *text)
{
    sm_text_add(p->html, "<code>");
    sm_html_add(p->html, text);
    sm_text_add(p->html, "</code>");
}

/* With commas between thousands. */
static void add_number(const page *p, uint64_t number)
{
    if (number >= 1000)
        add_number(p, number / 1000);
    sm_text_format(p->html, number >= 1000 ? ",%03u" : "%u", (unsigned)(number % 1000));
}

static void add_count(const page *p, uint64_t count, const char *noun)
{
    add_number(p, count);
    sm_text_format(p->html, " %s%s", noun, count == 1 ? "" : "s");
}

static void add_cell(const page *p, uint64_t number)
{
    sm_text_add(p->html, "<td class=n>");
    add_number(p, number);
}

static void add_kind(const page *p, const sm_finding *finding)
{
    sm_text_add(p->html, "<span class=kind>");
    sm_html_add(p->html, finding->fault.kind);
    sm_text_add(p->html, "</span> ");
}

static uint32_t count_set_apart(const page *p, sm_standing standing)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < p->report->set_apart.count; i++)
        count += p->report->set_apart.items[i].standing == standing;
    return count;
}

static void add_summary(const page *p)
{
    uint32_t ours = count_set_apart(p, SM_OUR_BUG), unsteady = count_set_apart(p, SM_INTERMITTENT);
    sm_text_add(p->html, "<h1>");
    if (p->report->findings.count)
        add_count(p, p->report->findings.count, "finding");
    else
        sm_text_add(p->html, "No findings");
    sm_text_add(p->html, " in ");
    add_count(p, p->report->variants, "variant");
    sm_text_add(p->html, "</h1>\n<p class=facts>spvmorph's report on ");
    add_code(p, p->folder);
    if (unsteady) {
        sm_text_add(p->html, " &middot; <a href=#intermittent>");
        add_count(p, unsteady, "intermittent fault");
        sm_text_add(p->html, "</a> besides");
    }
    if (count_set_apart(p, SM_UNCONFIRMED)) {
        sm_text_add(p->html, " &middot; <a href=#unconfirmed>");
        add_count(p, count_set_apart(p, SM_UNCONFIRMED), "unconfirmed fault");
        sm_text_add(p->html, "</a> besides");
    }
    sm_text_add(p->html, "</p>\n");
    if (ours) {
        sm_text_add(p->html, "<p class=alarm><strong>spvmorph itself went wrong.</strong> "
                             "It met <a href=#ours>");
        add_count(p, ours, "bug");
        sm_text_add(p->html, " of its own</a>, which no compiler is to blame for.</p>\n");
    }
}

static void add_index(const page *p)
{
    if (!p->report->findings.count)
        return;
    sm_text_add(p->html, "<h2>Findings</h2>\n<table id=index><tr><th>Kind<th width=100%>Signature"
                         "<th class=n>Seen<th class=n>Instructions\n");
    for (uint32_t i = 0; i < p->report->findings.count; i++) {
        const sm_finding *finding = &p->report->findings.items[i];
        if (!i || strcmp(finding->fault.target, finding[-1].fault.target) != 0) {
            sm_text_add(p->html, "<tr class=target><td colspan=4>");
            add_code(p, finding->fault.target);
        }
        sm_text_add(p->html, "<tr><td>");
        add_kind(p, finding);
        sm_text_format(p->html, "<td><a href=#finding-%u>", i + 1);
        add_code(p, finding->fault.signature);
        sm_text_add(p->html, "</a>");
        add_cell(p, finding->count);
        add_cell(p, finding->instructions);
        sm_text_add(p->html, "\n");
    }
    sm_text_add(p->html, "</table>\n");
}

static uint32_t column_of(const sm_outcome_count *outcome)
{
    uint32_t column = 0;
    while (column < FAULTS && strcmp(columns[column].outcome, outcome->outcome) != 0)
        column++;
    return column;
}

static int by_falling_count(const void *a, const void *b)
{
    const sm_outcome_count *x = a, *y = b;
    int order = x->count == y->count  ? strcmp(x->outcome, y->outcome)
                : x->count > y->count ? -1
                                      : 1;
    return order ? order : strcmp(x->reason, y->reason);
}

/* Each count stands in the column that it is part of. */
static void add_reasons(const page *p, const sm_outcome_count *outcomes, uint32_t count)
{
    SM_VECTOR(sm_outcome_count) reasons = {0};
    for (uint32_t i = 0; i < count; i++)
        if (*outcomes[i].reason || column_of(&outcomes[i]) == FAULTS)
            sm_vector_push(&reasons, outcomes[i]);
    if (reasons.count)
        qsort(reasons.items, reasons.count, sizeof *reasons.items, by_falling_count);
    for (uint32_t i = 0; i < SM_MIN(reasons.count, MAX_REASONS); i++) {
        const sm_outcome_count *reason = &reasons.items[i];
        sm_text_add(p->html, "<tr class=reason><td colspan=3>");
        sm_html_add(p->html, reason->outcome);
        sm_text_add(p->html, *reason->reason ? ": " : "");
        sm_html_add(p->html, reason->reason);
        for (uint32_t column = 0; column < COLUMN_COUNT; column++)
            if (column == column_of(reason))
                add_cell(p, reason->count);
            else
                sm_text_add(p->html, "<td>");
        sm_text_add(p->html, "\n");
    }
    if (reasons.count > MAX_REASONS) {
        sm_text_add(p->html, "<tr class=reason><td colspan=3>and ");
        add_count(p, reasons.count - MAX_REASONS, "rarer reason");
    }
    sm_vector_free(&reasons);
}

static void add_target(const page *p, const sm_outcome_count *outcomes, uint32_t count)
{
    uint64_t sums[COLUMN_COUNT] = {0}, all = 0;
    for (uint32_t i = 0; i < count; i++) {
        sums[column_of(&outcomes[i])] += outcomes[i].count;
        all += outcomes[i].count;
    }
    sm_text_add(p->html, "<tr><td>");
    add_code(p, outcomes->target);
    sm_text_add(p->html, "<td><div class=bar>");
    for (uint32_t i = 0; i < COLUMN_COUNT; i++)
        if (sums[i])
            sm_text_format(p->html, "<b class=%s style=\"flex: %" PRIu64 " 0 2px\"></b>",
                           columns[i].outcome, sums[i]);
    sm_text_add(p->html, "</div>");
    add_cell(p, all);
    for (uint32_t i = 0; i < COLUMN_COUNT; i++)
        add_cell(p, sums[i]);
    sm_text_add(p->html, "\n");
    add_reasons(p, outcomes, count);
}

static void add_targets(const page *p)
{
    const sm_outcome_count *outcomes = p->report->outcomes.items;
    uint32_t count = p->report->outcomes.count;
    if (!count)
        return;
    sm_text_add(p->html, "<h2>Targets</h2>\n<table id=targets><tr><th>Target<th><th class=n>Run");
    for (uint32_t i = 0; i < COLUMN_COUNT; i++)
        sm_text_format(p->html, "<th class=n title=\"%s\"><b class=%s></b>%s", columns[i].meaning,
                       columns[i].outcome, columns[i].title);
    sm_text_add(p->html, "\n");
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(outcomes[end].target, outcomes[first].target) == 0)
            end++;
        add_target(p, outcomes + first, end - first);
    }
    sm_text_add(p->html, "</table>\n");
}

static void add_facts(const page *p, const sm_finding *finding)
{
    sm_text_add(p->html, "<p class=facts>");
    if (finding->standing != SM_FINDING) {
        add_code(p, finding->fault.target);
        sm_text_add(p->html, " &middot; ");
    }
    sm_text_add(p->html, "seen ");
    add_count(p, finding->count, "time");
    if (finding->standing == SM_INTERMITTENT) {
        sm_text_format(p->html, " &middot; <strong>showed in %u of ", finding->hits);
        add_count(p, finding->runs, "fresh run");
        sm_text_add(p->html, "</strong>");
    }
    if (finding->entries) {
        sm_text_add(p->html, " &middot; needs ");
        add_count(p, finding->entries, "transformation");
        sm_text_add(p->html, ", adding ");
        add_count(p, finding->added_instructions, "instruction");
    } else {
        sm_text_add(p->html, " &middot; the original shows it");
    }
    if (finding->instructions) {
        sm_text_add(p->html, " &middot; reduced to ");
        add_count(p, finding->instructions, "instruction");
    }
    if (!finding->is_finished && finding->standing == SM_FINDING)
        sm_text_add(p->html,
                    " &middot; <span class=problem>shrinking or reducing was cut short</span>");
    sm_text_add(p->html, "</p>\n");
}

static void add_finding(const page *p, const sm_finding *finding, const char *list, uint32_t index)
{
    sm_text directory = {0};
    sm_text_format(&directory, "%s%s%s", p->folder, sm_ends_with(p->folder, "/") ? "" : "/",
                   finding->dir);
    sm_text_format(p->html, "<article id=%s-%u><h3>", list, index + 1);
    add_kind(p, finding);
    add_code(p, finding->fault.signature);
    sm_text_add(p->html, "</h3>\n");
    add_facts(p, finding);
    sm_page_add_files(directory.items, p->html);
    sm_text_add(p->html, "</article>\n");
    sm_vector_free(&directory);
}

static void add_findings(const page *p)
{
    for (uint32_t i = 0; i < p->report->findings.count; i++) {
        const sm_finding *finding = &p->report->findings.items[i];
        if (!i || strcmp(finding->fault.target, finding[-1].fault.target) != 0) {
            sm_text_add(p->html, "<h2>");
            add_code(p, finding->fault.target);
            sm_text_add(p->html, "</h2>\n");
        }
        add_finding(p, finding, "finding", i);
    }
}

static void add_set_apart(const page *p, sm_standing standing, const char *id, const char *title,
                          const char *explanation)
{
    if (!count_set_apart(p, standing))
        return;
    sm_text_format(p->html, "<section id=%s><h2>%s</h2>\n<p>%s</p>\n", id, title, explanation);
    for (uint32_t i = 0; i < p->report->set_apart.count; i++)
        if (p->report->set_apart.items[i].standing == standing)
            add_finding(p, &p->report->set_apart.items[i], "apart", i);
    sm_text_add(p->html, "</section>\n");
}

bool sm_report_as_page(const sm_report *report, const char *folder, sm_text *html, sm_error *error)
{
    if (!sm_is_directory(folder))
        return sm_fail_input(error, "%s: it is not a folder", folder);
    const page p = {report, folder, html};
    sm_text_format(html, "%s<style>\n%s</style></head><body>\n", head, style);
    add_summary(&p);
    add_index(&p);
    add_targets(&p);
    add_findings(&p);
    add_set_apart(&p, SM_INTERMITTENT, "intermittent", "Intermittent faults",
                  "These do not show every time, so they are not counted as findings.");
    add_set_apart(&p, SM_UNCONFIRMED, "unconfirmed", "Unconfirmed",
                  "A variant and its original differ on the device, but the interpreter cannot "
                  "judge them, so these are not counted as findings.");
    add_set_apart(&p, SM_OUR_BUG, "ours", "Bugs in spvmorph",
                  "The variant was invalid, or did not mean the same as its original. Report these "
                  "to spvmorph, with their folders, and not to the compiler's authors.");
    sm_text_add(html, "</body></html>\n");
    return true;
}
