/* Cuts a case down: its flags, its pipeline, its sequence, and then the module itself. */
#include <string.h>

#include "base/clock.h"
#include "hunt/inquiry.h"
#include "hunt/trial_parts.h"
#include "reduce/reduce.h"
#include "reduce/shrink.h"

/* A candidate counts as hanging if it takes this many times as long as the original. */
static const double slowdown = 10, least_limit = 0.5;

static bool is_out_of_time(const sm_inquiry *q)
{
    return q->failed || sm_now() > q->deadline || sm_is_stopped(q->trial->limits);
}

static double limit_for_candidates(sm_inquiry *q)
{
    if (q->c->kind != SM_TIMEOUT || q->short_limit > 0)
        return q->short_limit;
    double full = sm_limits_for(q->trial, &q->c->order).seconds;
    bool original_hangs =
        !q->c->steps.count || sm_variant_shows_fault(q, &q->c->original->shader->words);
    double enough = original_hangs ? full / slowdown : q->trial->seconds * slowdown;
    return q->short_limit = SM_MIN(full, SM_MAX(enough, least_limit));
}

static sm_interest test_by(sm_inquiry *q, bool (*shows_fault)(sm_inquiry *, const sm_words *),
                           const sm_words *module)
{
    if (is_out_of_time(q))
        return SM_GIVE_UP;
    q->c->order.seconds = limit_for_candidates(q);
    bool shows = shows_fault(q, module);
    q->c->order.seconds = 0;
    if (q->failed || q->trial->result == SM_INTERRUPTED)
        return SM_GIVE_UP;
    return shows ? SM_INTERESTING : SM_BORING;
}

static sm_interest test_variant(void *context, uint32_t job, const sm_words *module)
{
    (void)job;
    return test_by(context, sm_variant_shows_fault, module);
}

static sm_interest test_reduced(void *context, uint32_t job, const sm_words *module)
{
    (void)job;
    return test_by(context, sm_shows_fault, module);
}

static bool can_do_without(sm_inquiry *q, uint32_t first, uint32_t count)
{
    sm_case *c = q->c;
    sm_pipeline all = c->pipeline;
    c->pipeline = (sm_pipeline){0};
    sm_pipeline_copy(&c->pipeline, &all);
    while (count--)
        sm_remove_step(&c->pipeline, first);
    bool can = test_variant(q, 0, &c->shrunk) == SM_INTERESTING;
    sm_pipeline_free(can ? &all : &c->pipeline);
    if (!can)
        c->pipeline = all;
    return can;
}

/* Most faults need none of them. */
static void drop_transforms(sm_inquiry *q)
{
    uint32_t count = sm_step_count(&q->c->pipeline);
    if (count > 1 && can_do_without(q, 0, count))
        return;
    while (count--)
        can_do_without(q, count, 1);
}

static void drop_passes(sm_inquiry *q, const sm_words *module)
{
    sm_order *order = &q->c->order;
    if (!sm_has_drawn_passes(q->c))
        return;
    for (uint32_t i = order->flags.count; i-- && order->flags.count > 1;) {
        sm_word_list all = order->flags;
        order->flags = (sm_word_list){0};
        for (uint32_t j = 0; j < all.count; j++)
            if (j != i)
                sm_list_push(&q->c->arena, &order->flags, all.items[j]);
        if (test_variant(q, 0, module) != SM_INTERESTING)
            order->flags = all;
    }
}

static void shrink(sm_inquiry *q)
{
    sm_case *c = q->c;
    sm_shrink_options options = {.test = {test_variant, q, 1}, .arena = &c->arena};
    drop_transforms(q);
    drop_passes(q, &c->shrunk);
    c->is_shrunk =
        !c->steps.count || sm_shrink(c->original->shader, &c->steps, &c->shrunk, &options).finished;
    drop_transforms(q);
    drop_passes(q, &c->shrunk);
    sm_restart_reduction(c, &c->shrunk);
}

static void reduce(sm_inquiry *q)
{
    sm_case *c = q->c;
    sm_definedness definedness;
    sm_baseline start = {0};
    sm_error ignored;
    sm_reduce_options options = {.test = {test_reduced, q, 1},
                                 .environment = c->order.environment,
                                 .definedness = c->order.expected ? &definedness : NULL};
    c->is_reduced = (!c->order.expected ||
                     (sm_take_baseline_of(&start, &c->reduced, sm_inputs_of_reduced(c), &ignored) &&
                      sm_demand_definedness(&definedness, &start.launch, &ignored))) &&
                    sm_reduce(&c->reduced, &options).finished;
    sm_baseline_free(&start);
}

/* A debugger is slow, so a silent crash is first followed by its signal alone. Only if that leads
 * to another crash is the search made again, by its stack. */
static void follow_one_crash(sm_inquiry *q, void (*search)(sm_inquiry *q))
{
    sm_case *c = q->c, before = {.order = c->order};
    sm_vector_copy(&before.shrunk, &c->shrunk);
    sm_vector_copy(&before.steps, &c->steps);
    sm_vector_copy(&before.reduced, &c->reduced);
    sm_pipeline_copy(&before.pipeline, &c->pipeline);
    sm_inputs_copy(&before.reduced_inputs, &c->reduced_inputs);
    q->checks_stack = false;
    search(q);
    q->checks_stack = true;
    if (c->signature.is_silent && !sm_shows_fault(q, &c->reduced)) {
        c->order = before.order;
        sm_vector_copy(&c->shrunk, &before.shrunk);
        sm_vector_copy(&c->steps, &before.steps);
        sm_vector_copy(&c->reduced, &before.reduced);
        sm_pipeline_copy(&c->pipeline, &before.pipeline);
        sm_inputs_copy(&c->reduced_inputs, &before.reduced_inputs);
        search(q);
    }
    sm_case_free(&before);
}

void sm_shrink_case(sm_inquiry *q)
{
    if (sm_goes_on(q) && !q->c->is_shrunk)
        follow_one_crash(q, shrink);
}

void sm_reduce_case(sm_inquiry *q)
{
    /* Without the interpreter nothing keeps a reduction free of undefined behaviour. */
    if (q->c->order.on_device)
        q->c->is_reduced = true;
    else if (sm_goes_on(q) && q->c->is_shrunk && !is_out_of_time(q))
        follow_one_crash(q, reduce);
}
