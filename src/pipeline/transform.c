#include "pipeline/transform.h"

#include <string.h>

#include "ir/features.h"
#include "ir/operands.h"

enum {
    NAME_WORD = 2,                      /* of an OpEntryPoint */
    UNTYPED_POINTERS_CAPABILITY = 4473, /* by number, since older headers lack it */
};

bool sm_has_untyped_pointers(const sm_module *m)
{
    return sm_has_capability(m, (SpvCapability)UNTYPED_POINTERS_CAPABILITY);
}

bool sm_need_ids(sm_transforming *t, uint64_t count)
{
    return t->m->bound + count < SM_MAX_BOUND ||
           sm_fail_input(t->error, "the id bound is too near the limit of %d; compact the ids",
                         SM_MAX_BOUND);
}

bool sm_need_globals(sm_transforming *t, uint32_t count)
{
    sm_for_children(entry_point, t->m, sm_at(t->m, SM_ENTRY_POINTS))
        if (entry_point->arg_count + count > SM_MAX_ARGS)
            return sm_fail_input(t->error, "an entry point's interface has no room for more");
    return t->m->global_variable_count + count <= SM_MAX_GLOBAL_VARIABLES ||
           sm_fail_input(t->error, "there would be more than %d global variables",
                         SM_MAX_GLOBAL_VARIABLES);
}

bool sm_need_free_binding(sm_transforming *t, sm_binding_point point)
{
    sm_bound_variables variables = sm_list_bound_variables(t->m);
    const sm_bound_variable *taken = sm_first_bound_at(&variables, point);
    return !taken || sm_fail_input(t->error, "binding %u:%u is occupied, by the variable %%%u",
                                   point.set, point.binding, taken->id);
}

sm_binding_point sm_draw_free_binding(sm_drawing *d, const sm_bound_variables *variables)
{
    sm_binding_point point = {.set = sm_random_below(&d->random, SM_GUARANTEED_SETS)};
    point.binding = sm_random_below(&d->random, 8);
    while (sm_first_bound_at(variables, point))
        point.binding++;
    return point;
}

static bool has_stage(const sm_module *m, const sm_inst *entry_point, uint32_t stage)
{
    return stage == SpvExecutionModelMax || sm_arg(m, entry_point, 0) == stage;
}

sm_inst *sm_find_entry_point(const sm_module *m, const char *name, uint32_t stage, sm_error *error)
{
    sm_inst *found = NULL;
    uint32_t named = 0, fitting = 0;
    sm_for_children(entry_point, m, sm_at(m, SM_ENTRY_POINTS)) {
        if (strcmp(sm_string_arg(m, entry_point, NAME_WORD), name) != 0)
            continue;
        named++;
        if (has_stage(m, entry_point, stage) && !fitting++)
            found = entry_point;
    }
    if (fitting == 1)
        return found;
    if (fitting)
        sm_error_set(error, SM_ERROR_INPUT, "%u entry points are named '%s'; give the stage too",
                     fitting, name);
    else
        sm_error_set(error, SM_ERROR_INPUT, "no %sentry point is named '%s'",
                     stage == SpvExecutionModelVertex ? "vertex "
                     : named                          ? "such stage's "
                                                      : "",
                     name);
    return NULL;
}

sm_inst *sm_draw_entry_point(sm_drawing *d, uint32_t stage)
{
    sm_inst *chosen = NULL;
    uint32_t seen = 0;
    sm_for_children(entry_point, d->m, sm_at(d->m, SM_ENTRY_POINTS))
        if (has_stage(d->m, entry_point, stage) && !sm_random_below(&d->random, ++seen))
            chosen = entry_point;
    return chosen;
}

bool sm_put_entry_point_name(sm_drawing *d, const sm_inst *entry_point, json_t *json,
                             const char *key)
{
    bool is_other = d->is_wild && sm_random_chance(&d->random, 30);
    json_t *name = is_other ? json_sprintf("entry_%u", sm_random_below(&d->random, 100))
                            : json_string(sm_string_arg(d->m, entry_point, NAME_WORD));
    return json_object_set_new(json, key, name) == 0;
}

void sm_filter_interface(sm_module *m, sm_inst *entry_point,
                         bool (*leaves)(const sm_module *m, sm_id variable))
{
    uint32_t first = sm_word_of_operand(m, entry_point, NAME_WORD + 1), count = 0;
    uint32_t *kept = sm_arena_new(&m->scratch, uint32_t, entry_point->arg_count);
    for (uint32_t i = 0; i < entry_point->arg_count; i++)
        if (i < first || !leaves(m, sm_arg(m, entry_point, i)))
            kept[count++] = sm_arg(m, entry_point, i);
    if (count < entry_point->arg_count)
        sm_rewrite(m, entry_point, SpvOpEntryPoint, (sm_operands){kept, count});
}
