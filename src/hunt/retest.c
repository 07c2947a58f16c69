#include "hunt/retest.h"

#include <regex.h>
#include <string.h>

#include "base/file.h"
#include "hunt/html.h"
#include "hunt/record.h"

#define FIXED_MARK "/fixed"

enum {
    REPEATS = 3
};

static const sm_target *stand_in_for(const sm_target *recorded, sm_targets targets)
{
    const sm_target *alike = NULL;
    for (uint32_t i = targets.count; i--;) {
        const sm_target *target = &targets.items[i];
        if (target->type != recorded->type && !(sm_is_driver(target) && sm_is_driver(recorded)))
            continue;
        if (strcmp(target->name, recorded->name) == 0)
            return target;
        alike = target;
    }
    return alike;
}

/* The flags that the fault needs stay, and so do its settings unless the stand-in has its own. */
static void take_place(sm_stored_case *s, const sm_target *other)
{
    sm_target *target = &s->target;
    target->program = other->program;
    target->device = other->device;
    if (target->type == SM_COMMAND)
        s->c.order.flags = target->arguments = other->arguments;
    if (other->environment.count)
        target->environment = other->environment;
    if (other->seconds > 0)
        target->seconds = other->seconds;
    if (other->resident_mib)
        target->resident_mib = other->resident_mib;
}

/* Line numbers and offsets differ between builds, so a signature is too strict a test here. */
static bool is_same_fault(const sm_case *c, const sm_trial *trial)
{
    if (trial->result != c->kind)
        return false;
    if (sm_is_mute(c->kind) || strcmp(trial->signature.text, c->signature.text) == 0)
        return true;
    if (!*c->signature.pattern)
        return trial->signature.status == c->signature.status;
    regex_t pattern;
    if (regcomp(&pattern, c->signature.pattern, REG_EXTENDED | REG_NOSUB | REG_NEWLINE) != 0)
        return false;
    bool matches = regexec(&pattern, sm_text_string(&trial->outcome.output), 0, NULL, 0) == 0;
    regfree(&pattern);
    return matches;
}

/* A bare signal or a hang is also what a build that is wholly broken gives. */
static bool passes_anything(const sm_case *c, sm_trial *trial, sm_error *error)
{
    sm_shader trivial = {0};
    sm_order order = {c->order.target, c->order.flags, .environment = c->order.environment};
    bool ok = sm_load_trivial_shader(&trivial, error) &&
              sm_run_trial(trial, &order, &trivial.words, error) &&
              (!sm_is_fault(trial->result) ||
               sm_run_trial(trial, &order, &c->original->shader->words, error));
    sm_shader_free(&trivial);
    return ok && (!sm_is_fault(trial->result) ||
                  sm_fail_input(error, "it does not even pass an empty shader"));
}

static bool try_again(sm_retest *retest, sm_stored_case *s, sm_trial *trial, sm_arena *arena,
                      sm_error *error)
{
    sm_case *c = &s->c;
    if (c->order.on_device &&
        (!sm_run_on_device(trial, c->order, c->original, &s->on_device, error) ||
         (!s->on_device.count && !sm_fail_input(error, "the original gives no steady result"))))
        return false;
    /* Once is enough to see a fault, but not to call it fixed. */
    for (int run = 0; run < REPEATS && (!run || sm_has_passed(trial->result)); run++)
        if (!sm_try_case(trial, c, &c->reduced, error))
            return false;
    bool needs_judging = c->kind == SM_WRONG_RESULT && !c->order.on_device;
    retest->log = sm_arena_format(arena, "%s%s", sm_text_string(&trial->outcome.output),
                                  sm_text_string(&trial->difference));
    if (is_same_fault(c, trial)) {
        retest->verdict = SM_STILL_THERE;
        return (!c->signature.is_silent && c->kind != SM_TIMEOUT) ||
               passes_anything(c, trial, error);
    }
    retest->verdict = SM_FIXED;
    return trial->result == SM_JUDGED || (trial->result == SM_COMPILED && !needs_judging) ||
           sm_fail_input(error, "%s: %s", sm_trial_result_name(trial->result),
                         sm_trial_summary(trial));
}

static bool retest_record(sm_retest *retest, sm_stored_case *s, sm_trial *trial,
                          const sm_retest_options *options, sm_arena *arena, sm_error *error)
{
    if (!sm_load_case(s, retest->folder, error))
        return false;
    retest->title = sm_arena_format(arena, "%s, %s: %s", s->target.name,
                                    sm_trial_result_name(s->c.kind), s->c.signature.text);
    const sm_target *other = stand_in_for(&s->target, options->targets);
    if (options->targets.count && !other) {
        retest->verdict = SM_NOT_TRIED;
        return true;
    }
    if (other)
        take_place(s, other);
    if (options->program)
        s->target.program = options->program;
    if (options->seconds > 0)
        s->target.seconds = options->seconds;
    if (options->resident_mib)
        s->target.resident_mib = options->resident_mib;
    return sm_locate_target(&s->target, &s->c.arena, error) &&
           (!options->module ||
            sm_load_case_module(&s->c, options->module, &s->c.reduced, error)) &&
           try_again(retest, s, trial, arena, error);
}

/* The folders of schema 1 have only their script. Their names start with their target's type. */
static bool retest_script(sm_retest *retest, sm_trial *trial, const sm_retest_options *options,
                          sm_arena *arena, sm_error *error)
{
    sm_target recorded = {"", .type = sm_starts_with(sm_base_name(retest->folder), "spirv-opt")
                                          ? SM_SPIRV_OPT
                                          : SM_SPIRV_CROSS};
    const sm_target *other = stand_in_for(&recorded, options->targets);
    if (options->targets.count && !other) {
        retest->verdict = SM_NOT_TRIED;
        return true;
    }
    const char *program = other ? other->program : options->program;
    const char *argv[] = {sm_arena_format(arena, "%s/repro.sh", retest->folder), options->module,
                          NULL};
    const char *environment[] = {
        sm_arena_format(arena, "SPVMORPH_COMPILER=%s", program ? program : ""), NULL};
    if (!sm_run_command(argv, environment, trial->limits, &trial->outcome, error))
        return false;
    retest->log = sm_arena_format(arena, "%s", sm_text_string(&trial->outcome.output));
    retest->verdict = trial->outcome.status ? SM_FIXED : SM_STILL_THERE;
    return (trial->outcome.ending == SM_EXITED && trial->outcome.status <= 1) ||
           sm_fail_input(error, "its repro.sh cannot tell");
}

void sm_run_retest(sm_retest *retest, sm_trial *trial, const sm_retest_options *options,
                   sm_arena *arena)
{
    sm_stored_case stored = {0};
    sm_error error;
    retest->reason = retest->log = "";
    retest->was_fixed = sm_file_exists(sm_arena_format(arena, "%s" FIXED_MARK, retest->folder));
    bool is_old = !sm_file_exists(sm_arena_format(arena, "%s/" SM_RECORD_NAME, retest->folder)) &&
                  sm_file_exists(sm_arena_format(arena, "%s/summary.txt", retest->folder));
    if (is_old ? !retest_script(retest, trial, options, arena, &error)
               : !retest_record(retest, &stored, trial, options, arena, &error)) {
        retest->verdict = SM_CANNOT_TELL;
        retest->reason = sm_arena_format(arena, "%s", error.message);
    }
    sm_close_devices(trial);
    sm_stored_case_free(&stored);
}

bool sm_record_retest(const sm_retest *retest, sm_error *error)
{
    static const char text[] = "spvmorph retest --record found this fault fixed.\n";
    sm_arena arena = {0};
    const char *mark = sm_arena_format(&arena, "%s" FIXED_MARK, retest->folder);
    if (retest->verdict == SM_STILL_THERE)
        sm_remove_tree(mark);
    bool ok = retest->verdict != SM_FIXED || sm_write_file(mark, text, strlen(text), error);
    sm_arena_free(&arena);
    return ok;
}

const char *sm_retest_summary(const sm_retest *retest)
{
    static const char *const summaries[][2] = {
        [SM_STILL_THERE] = {"still there", "back again"},
        [SM_FIXED] = {"fixed", "still fixed"},
        [SM_CANNOT_TELL] = {"cannot tell", "cannot tell"},
        [SM_NOT_TRIED] = {"not tried", "not tried"},
    };
    return summaries[retest->verdict][retest->was_fixed];
}

void sm_retests_as_junit(const sm_retest *retests, uint32_t count, sm_text *xml)
{
    uint32_t failures = 0, skipped = 0;
    for (uint32_t i = 0; i < count; i++) {
        failures += sm_has_changed(&retests[i]);
        skipped += retests[i].verdict == SM_NOT_TRIED;
    }
    sm_text_format(
        xml,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "<testsuite name=\"spvmorph\" tests=\"%u\" failures=\"%u\" errors=\"0\" skipped=\"%u\">\n",
        count, failures, skipped);
    for (const sm_retest *retest = retests; retest < retests + count; retest++) {
        sm_text_add(xml, "<testcase classname=\"");
        sm_html_add(xml, sm_base_name(retest->folder));
        sm_text_add(xml, "\" name=\"");
        sm_html_add(xml, retest->title);
        sm_text_add(xml, retest->verdict == SM_NOT_TRIED ? "\"><skipped/>" : "\">");
        if (sm_has_changed(retest)) {
            sm_text_format(xml, "<failure message=\"%s\">", sm_retest_summary(retest));
            sm_html_add(xml, retest->reason);
            sm_text_add(xml, "</failure>");
        }
        sm_text_add(xml, "<system-out>");
        sm_html_add(xml, retest->log);
        sm_text_add(xml, "</system-out></testcase>\n");
    }
    sm_text_add(xml, "</testsuite>\n</testsuites>\n");
}
