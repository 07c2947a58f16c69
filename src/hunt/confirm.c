/* Nothing is reported unless the module is valid, means what its original does, and shows the fault
 * every time in a fresh process. */
#include <string.h>

#include "hunt/inquiry.h"
#include "ir/binary.h"

enum {
    FIRST_REPEATS = 3,
    FINAL_REPEATS = 7,
    RUNS_FOR_A_RATE = 10,
    /* A large module may take long with no fault of the compiler's. */
    MOST_INSTRUCTIONS_OF_A_TIMEOUT = 200,
};

/* Of the trial that has just run on the module. */
static bool is_same_fault(sm_inquiry *q, const sm_words *module)
{
    sm_case *c = q->c;
    sm_trial *trial = q->trial;
    if (q->failed || trial->result != c->kind)
        return false;
    if (sm_is_mute(c->kind))
        return true;
    if (c->signature.is_silent && trial->signature.is_silent) {
        if (!q->checks_stack || trial->signature.status != c->signature.status)
            return trial->signature.status == c->signature.status;
        sm_order order = c->order;
        if (order.expected && !order.on_device)
            order.expected = &c->run;
        sm_locate_crash(trial, &order, module);
    }
    return strcmp(trial->signature.text, c->signature.text) == 0;
}

bool sm_shows_fault(sm_inquiry *q, const sm_words *module)
{
    q->failed = q->failed || !sm_try_case(q->trial, q->c, module, q->error);
    return is_same_fault(q, module);
}

bool sm_variant_shows_fault(sm_inquiry *q, const sm_words *variant)
{
    q->failed = q->failed || !sm_try_variant(q->trial, q->c, variant, q->error);
    return is_same_fault(q, sm_is_piped(q->c) ? &q->c->passage.piped.words : variant);
}

static void blame_ourselves(sm_case *c, const char *signature, const char *explanation)
{
    c->standing = SM_OUR_BUG;
    c->signature = (sm_signature){0};
    strncpy(c->signature.text, signature, sizeof c->signature.text - 1);
    c->log.count = 0;
    sm_text_format(&c->log, "%s\n", explanation);
}

static bool is_valid(sm_case *c, const sm_words *module)
{
    sm_error complaint;
    if (sm_validate(module, c->order.environment, &complaint))
        return true;
    blame_ourselves(c, "spvmorph made an invalid module", complaint.message);
    return false;
}

static bool means_the_same(sm_inquiry *q)
{
    sm_case *c = q->c;
    if (!c->order.expected || c->order.on_device)
        return true;
    sm_module m = {0};
    sm_tally tally;
    sm_text why = {0};
    q->failed = !sm_module_read(&m, &c->variant, q->error);
    sm_likeness likeness =
        q->failed ? SM_NOT_JUDGED : sm_hold_to_baseline(c->order.expected, &m, &tally, &why);
    if (likeness == SM_SAME && sm_is_piped(c) && sm_pipe_variant(c, &c->variant))
        likeness = sm_judge_passage(&c->passage, &c->variant, &why);
    if (likeness == SM_DIFFERENT)
        blame_ourselves(c, "spvmorph made a variant with another result", sm_text_string(&why));
    else if (likeness == SM_NOT_JUDGED)
        q->dismissal = "the interpreter cannot judge the variant";
    sm_vector_free(&why);
    sm_module_free(&m);
    return likeness == SM_SAME;
}

/* Then there is no need of inputs, nor that the module stay defined. */
static void see_if_compiling_is_enough(sm_inquiry *q)
{
    sm_case *c = q->c;
    sm_order running = c->order;
    if (!running.expected || c->kind == SM_WRONG_RESULT)
        return;
    c->order.expected = NULL;
    c->order.on_device = NULL;
    if (!sm_shows_fault(q, &c->reduced))
        c->order = running;
}

static void see_if_original_is_enough(sm_inquiry *q)
{
    sm_case *c = q->c;
    const sm_words *original = &c->original->shader->words;
    if (!c->steps.count || !sm_variant_shows_fault(q, original))
        return;
    sm_vector_copy(&c->variant, original);
    sm_vector_copy(&c->shrunk, original);
    sm_restart_reduction(c, original);
    c->sequence.count = c->steps.count = 0;
}

static void take_evidence(sm_inquiry *q)
{
    sm_case *c = q->c;
    c->needs_us = q->trial->needs_us;
    /* A sanitizer may report and go on, to end well or to meet another fault. */
    c->signature.status = q->trial->signature.status;
    c->log.count = c->difference.count = 0;
    sm_text_add(&c->log, sm_text_string(&q->trial->outcome.output));
    sm_text_add(&c->difference, sm_text_string(&q->trial->difference));
    sm_take_actual(q->trial, &c->actual);
    if (c->kind == SM_WRONG_RESULT && !sm_is_driver(c->order.target) &&
        c->order.target->type != SM_SPIRV_CROSS)
        sm_module_write(&q->trial->module, &c->output);
}

/* Only the first run of a silent crash is worth the debugger's time. */
static void repeat(sm_inquiry *q, uint32_t wanted)
{
    sm_case *c = q->c;
    for (c->hits = c->runs = 0; c->runs < wanted && !q->failed; c->runs++) {
        sm_close_devices(q->trial);
        q->checks_stack = !c->hits;
        if (!sm_shows_fault(q, &c->reduced))
            wanted = c->kind == SM_TIMEOUT ? 0 : RUNS_FOR_A_RATE;
        else if (!c->hits++)
            take_evidence(q);
        if (q->trial->result == SM_INTERRUPTED) {
            q->dismissal = "the hunt was stopped";
            return;
        }
    }
    c->standing = c->hits < c->runs    ? SM_INTERMITTENT
                  : c->order.on_device ? SM_UNCONFIRMED
                                       : SM_FINDING;
}

void sm_confirm_case(sm_inquiry *q)
{
    sm_case *c = q->c;
    take_evidence(q);
    if (!is_valid(c, &c->variant) || (sm_is_piped(c) && !is_valid(c, &c->reduced)))
        return;
    q->checks_stack = true;
    see_if_compiling_is_enough(q);
    if (q->failed || !means_the_same(q))
        return;
    see_if_original_is_enough(q);
    /* Each run of a timeout is dear, and only the small case counts. */
    repeat(q, c->kind == SM_TIMEOUT ? 0 : FIRST_REPEATS);
    if (!c->hits && c->kind == SM_WRONG_RESULT && q->trial->result != SM_JUDGED &&
        !c->order.on_device)
        q->dismissal = "the interpreter is less sure of the variant";
}

static void settle_timeout(sm_inquiry *q)
{
    if (sm_count_instructions(&q->c->reduced) <= MOST_INSTRUCTIONS_OF_A_TIMEOUT) {
        repeat(q, 1);
        if (q->c->hits)
            return;
    }
    q->dismissal = "no small case takes as long";
}

static bool is_unsteady(const sm_inquiry *q)
{
    return sm_goes_on(q) && q->c->standing == SM_INTERMITTENT;
}

void sm_settle_case(sm_inquiry *q)
{
    sm_case *c = q->c;
    if (!sm_goes_on(q) || !is_valid(c, &c->shrunk) || !is_valid(c, &c->reduced))
        return;
    if (c->kind == SM_TIMEOUT) {
        settle_timeout(q);
        return;
    }
    /* These few runs go ahead even if the hunt has been stopped, or the work would be lost. */
    const atomic_bool *stop = q->trial->limits.stop;
    if (sm_is_stopped(q->trial->limits))
        q->trial->limits.stop = NULL;
    repeat(q, FINAL_REPEATS);
    /* The search may have strayed to a case that is less sure, or have followed something else:
     * what an earlier shader left in the driver, say. */
    if (is_unsteady(q)) {
        sm_restart_reduction(c, &c->shrunk);
        c->is_reduced = false;
        repeat(q, FINAL_REPEATS);
    }
    if (is_unsteady(q)) {
        sm_restart_reduction(c, &c->variant);
        repeat(q, FINAL_REPEATS);
    }
    q->trial->limits.stop = stop;
}
