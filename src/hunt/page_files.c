#include "hunt/page_files.h"

#include <string.h>

#include "base/file.h"
#include "hunt/html.h"
#include "hunt/line_diff.h"
#include "run/picture.h"
#include "tools/spirv_tools.h"

enum {
    CONTEXT_LINES = 3,
    MAX_LINES = 400, /* of one file or diff */
    MAX_LINE_SIZE = 1000,
    MAX_CHANGES = 2000,
    MAX_PICTURE_SIZE = 256 << 10,
};

typedef struct {
    const char *directory;
    sm_text *html;
    sm_arena arena;
    sm_bytes file;
} viewer;

static void add_problem(viewer *v, const char *message)
{
    sm_text_add(v->html, "<p class=problem>");
    sm_html_add(v->html, message);
    sm_text_add(v->html, "</p>\n");
}

static const char *path_of(viewer *v, const char *name)
{
    return sm_arena_format(&v->arena, "%s/%s", v->directory, name);
}

/* False if there is nothing to show. */
static bool load(viewer *v, const char *name)
{
    const char *path = path_of(v, name);
    sm_error error;
    if (!sm_file_exists(path) || sm_is_stream(path))
        return false;
    if (sm_read_file(path, &v->file, &error))
        return v->file.count > 0;
    add_problem(v, error.message);
    return false;
}

static void add_line(viewer *v, sm_line line)
{
    sm_html_append(v->html, line.start, SM_MIN(line.size, MAX_LINE_SIZE));
    if (line.size > MAX_LINE_SIZE)
        sm_text_format(v->html, "<i> [%u more bytes]</i>", line.size - MAX_LINE_SIZE);
    sm_text_add(v->html, "\n");
}

static void add_gap(viewer *v, uint32_t count, const char *adjective)
{
    sm_text_format(v->html, "<span class=gap>%u %s line%s\n</span>", count, adjective,
                   count == 1 ? "" : "s");
}

/* A parser drops the first newline of a pre, so that one must be ours. */
static void begin_block(viewer *v, const char *style, const char *title, const char *note,
                        bool is_open)
{
    sm_text_format(v->html, "<details class=%s%s><summary>%s <small>%s</small></summary><pre>\n",
                   style, is_open ? " open" : "", title, note);
}

static void end_block(viewer *v)
{
    sm_text_add(v->html, "</pre></details>\n");
}

/* Of a long one, both ends: a log's last lines matter as much as its first. */
static void add_text(viewer *v, const char *name, const char *style, const char *title,
                     bool is_open)
{
    if (!load(v, name))
        return;
    sm_lines lines = {0};
    sm_split_lines((const char *)v->file.items, v->file.count, &lines);
    begin_block(v, style, title, name, is_open);
    for (uint32_t i = 0; i < lines.count; i++) {
        if (i == MAX_LINES / 2 && lines.count > MAX_LINES) {
            add_gap(v, lines.count - MAX_LINES, "more");
            i += lines.count - MAX_LINES;
        }
        add_line(v, lines.items[i]);
    }
    end_block(v);
    sm_vector_free(&lines);
}

static void add_pictures(viewer *v)
{
    static const char *const names[] = {"expected", "actual", "difference"};
    for (size_t i = 0; i < SM_COUNT_OF(names); i++) {
        const char *name = sm_arena_format(&v->arena, "%s.png", names[i]);
        if (!load(v, name))
            continue;
        if (!sm_is_png(&v->file) || v->file.count > MAX_PICTURE_SIZE) {
            add_problem(v, sm_arena_format(&v->arena, "%s is %s", name,
                                           sm_is_png(&v->file) ? "too large for this page"
                                                               : "not a PNG file"));
            continue;
        }
        sm_text_format(v->html, "<figure><img alt=%s src=\"data:image/png;base64,", names[i]);
        sm_html_add_base64(v->html, &v->file);
        sm_text_format(v->html, "\"><figcaption>%s</figcaption></figure>", names[i]);
    }
}

/* Without the header, whose bound always differs. */
static bool disassemble(viewer *v, const char *name, sm_text *text, sm_lines *lines)
{
    if (!load(v, name))
        return false;
    sm_words words = {0};
    sm_error error;
    sm_vector_append(&words, v->file.items, v->file.count / sizeof(uint32_t));
    bool ok = sm_disassemble(&words, SM_WITH_HEADER, text, &error);
    sm_vector_free(&words);
    if (!ok) {
        add_problem(v, sm_arena_format(&v->arena, "%s: %s", name, error.message));
        return false;
    }
    const char *start = sm_text_string(text);
    while (*start == ';')
        start += strcspn(start, "\n") + (strchr(start, '\n') != NULL);
    sm_split_lines(start, strlen(start), lines);
    return true;
}

static bool is_near_change(const sm_lines *diff, uint32_t index)
{
    uint32_t end = SM_MIN(index + CONTEXT_LINES + 1, diff->count);
    for (uint32_t i = index - SM_MIN(index, CONTEXT_LINES); i < end; i++)
        if (diff->items[i].change != SM_LINE_KEPT)
            return true;
    return false;
}

static void add_hunks(viewer *v, const sm_lines *diff, bool is_whole)
{
    static const char *const tags[] = {
        [SM_LINE_KEPT] = "span", [SM_LINE_REMOVED] = "del", [SM_LINE_ADDED] = "ins"};
    uint32_t shown = 0, skipped = 0;
    for (uint32_t i = 0; i < diff->count; i++) {
        if (!is_near_change(diff, i)) {
            skipped++;
            continue;
        }
        if (shown++ == MAX_LINES) {
            is_whole = false;
            break;
        }
        if (skipped)
            add_gap(v, skipped, "unchanged");
        skipped = 0;
        sm_line line = diff->items[i];
        sm_text_format(v->html, "<%s>%c", tags[line.change], " -+"[line.change]);
        add_line(v, line);
        sm_text_format(v->html, "</%s>", tags[line.change]);
    }
    if (!is_whole)
        sm_text_add(v->html, "<span class=gap>the rest is too long for this page\n</span>");
    else if (skipped)
        add_gap(v, skipped, "unchanged");
}

static void add_diff(viewer *v)
{
    sm_text texts[2] = {0};
    sm_lines before = {0}, after = {0}, diff = {0};
    bool is_whole = disassemble(v, "original.spv", &texts[0], &before) &&
                    disassemble(v, "shrunk.spv", &texts[1], &after) &&
                    sm_diff_lines(&before, &after, MAX_CHANGES, &diff);
    uint32_t counts[SM_LINE_ADDED + 1] = {0};
    for (uint32_t i = 0; i < diff.count; i++)
        counts[diff.items[i].change]++;
    if (counts[SM_LINE_KEPT] < diff.count) {
        begin_block(v, "diff", "Original to variant",
                    sm_arena_format(&v->arena, "original.spv to shrunk.spv: %s%u added, %u removed",
                                    is_whole ? "" : "at least ", counts[SM_LINE_ADDED],
                                    counts[SM_LINE_REMOVED]),
                    true);
        add_hunks(v, &diff, is_whole);
        end_block(v);
    }
    sm_vector_free(&texts[0]);
    sm_vector_free(&texts[1]);
    sm_vector_free(&before);
    sm_vector_free(&after);
    sm_vector_free(&diff);
}

void sm_page_add_files(const char *directory, sm_text *html)
{
    viewer v = {directory, .html = html};
    if (sm_file_exists(path_of(&v, "repro.sh"))) {
        sm_text word = {0};
        sm_text_add_shell_word(&word, path_of(&v, "repro.sh"));
        sm_text_add(html, "<p>To reproduce: <code class=command>");
        sm_html_add(html, word.items);
        sm_text_add(html, "</code></p>\n");
        sm_vector_free(&word);
    }
    add_pictures(&v);
    add_text(&v, "difference.txt", "prose", "Expected and actual", true);
    add_text(&v, "log.txt", "prose", "Log", true);
    add_diff(&v);
    add_text(&v, "shrunk.txt", "prose", "Transformations", false);
    add_text(&v, "pipeline.json", "prose", "Host-side transforms", false);
    add_text(&v, "reduced.spvasm", "assembly", "Reduced module", false);
    add_text(&v, "versions.txt", "prose", "Versions", false);
    add_text(&v, "issue.md", "prose", "Text for a bug report", false);
    sm_vector_free(&v.file);
    sm_arena_free(&v.arena);
}
