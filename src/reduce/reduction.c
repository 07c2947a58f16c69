#include "reduce/reduction.h"

#include <string.h>

#include "ir/walk.h"

const sm_reduction sm_reductions[SM_REDUCTION_COUNT] = {
#define SM_REDUCTION(name, traits) {#name, traits, &sm_##name##_reduction},
#include "reduce/reductions.def"
#undef SM_REDUCTION
};

bool sm_still_fits(sm_subject *s, const sm_reduction *reduction, sm_opportunity opportunity)
{
    sm_inst *inst = sm_at(&s->module, opportunity.at);
    sm_arena_reset(&s->module.scratch);
    return !sm_is_removed(inst) && reduction->does->fits(s, inst, opportunity.way);
}

bool sm_take_opportunity(sm_subject *s, const sm_reduction *reduction, sm_opportunity opportunity)
{
    if (!sm_still_fits(s, reduction, opportunity))
        return false;
    reduction->does->apply(s, sm_at(&s->module, opportunity.at), opportunity.way);
    return true;
}

void sm_take_opportunities(sm_subject *s, const sm_reduction *reduction,
                           const sm_opportunities *list, const sm_words *chosen)
{
    sm_words handles = {0};
    for (uint32_t i = 0; i < chosen->count; i++) {
        sm_opportunity opportunity = list->items[chosen->items[i]];
        if (!reduction->does->apply_together)
            sm_take_opportunity(s, reduction, opportunity);
        else if (sm_still_fits(s, reduction, opportunity))
            sm_vector_push(&handles, opportunity.at);
    }
    if (handles.count)
        reduction->does->apply_together(s, &handles);
    sm_vector_free(&handles);
}

static void reverse(void *items, uint32_t count, size_t size)
{
    uint8_t *bytes = items, swapped[sizeof(sm_opportunity)];
    for (uint32_t first = 0, last = count; first + 1 < last--; first++) {
        memcpy(swapped, bytes + first * size, size);
        memcpy(bytes + first * size, bytes + last * size, size);
        memcpy(bytes + last * size, swapped, size);
    }
}

void sm_find_opportunities(sm_subject *s, const sm_reduction *reduction, const sm_inst *function,
                           sm_opportunities *found)
{
    const sm_module *m = &s->module;
    found->count = 0;
    if ((function && !(reduction->traits & SM_LOCAL)) ||
        (s->seen && reduction->traits & SM_UNDEFINES))
        return;
    sm_words places = {0};
    sm_for_all(inst, m)
        if (!function || inst == function || sm_function_of(m, inst) == function)
            sm_vector_push(&places, inst->self);
    if (reduction->traits & SM_BACKWARDS)
        reverse(places.items, places.count, sizeof *places.items);
    /* Each round keeps only the places that have further ways. */
    for (uint32_t way = 0; places.count; way++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < places.count; i++) {
            sm_opportunity opportunity = {places.items[i], way};
            if (sm_still_fits(s, reduction, opportunity))
                sm_vector_push(found, opportunity);
            if (reduction->does->count_ways &&
                reduction->does->count_ways(sm_at(m, opportunity.at)) > way + 1)
                places.items[kept++] = opportunity.at;
        }
        places.count = kept;
    }
    if (reduction->traits & SM_LAST_WAY_FIRST)
        reverse(found->items, found->count, sizeof *found->items);
    sm_vector_free(&places);
}
