/* Moves descriptors to other bindings, and sets the access modes of storage buffers. */
#include "analysis/calls.h"
#include "analysis/pointers.h"
#include "base/map.h"
#include "ir/decorations.h"
#include "pipeline/access.h"

const char *const sm_access_names[] = {"undefined", "read", "write", "read-write", NULL};

/* Of an original binding. */
typedef struct {
    sm_binding_point key, to;
    uint32_t mode;
} rule;

typedef SM_LIST(rule) rules; /* by key */

typedef struct {
    rules moves, modes;
    bool allows_collisions;
} configuration;

static int order_rules(const void *a, const void *b)
{
    return sm_order_points(((const rule *)a)->key, ((const rule *)b)->key);
}

static const rule *find_rule(const rules *list, sm_binding_point key)
{
    return list->count
               ? bsearch(&(rule){.key = key}, list->items, list->count, sizeof(rule), order_rules)
               : NULL;
}

static void rebind(sm_module *m, sm_id variable, sm_binding_point to)
{
    sm_for_notes(note, m, variable) {
        uint32_t kind = note.user->op == SpvOpDecorate ? sm_arg(m, note.user, 1) : 0;
        if (kind == SpvDecorationDescriptorSet || kind == SpvDecorationBinding)
            sm_set_arg(m, note.user, 2, kind == SpvDecorationBinding ? to.binding : to.set);
    }
}

static bool matches_any(const configuration *c, const sm_bound_variables *variables)
{
    for (uint32_t i = 0; i < variables->count; i++)
        if (find_rule(&c->moves, variables->items[i].at) ||
            find_rule(&c->modes, variables->items[i].at))
            return true;
    return false;
}

static bool follow_rules(sm_transforming *t, const configuration *c, sm_bound_variable variable)
{
    const rule *move = find_rule(&c->moves, variable.at), *mode = find_rule(&c->modes, variable.at);
    if (move && sm_order_points(move->to, variable.at)) {
        rebind(t->m, variable.id, move->to);
        t->changes++;
    }
    if (mode && sm_has_untyped_pointers(t->m))
        return sm_fail_input(t->error, "an access mode cannot be checked with untyped pointers");
    if (mode && !sm_is_writable_buffer(t->m, variable.id))
        return sm_fail_input(t->error, "only a storage buffer has an access mode, and %%%u is none",
                             variable.id);
    return !mode || sm_set_access(t, variable.id, mode->mode);
}

/* As sm_function_info has them. */
static uint64_t entry_points_using(sm_module *m, sm_id variable)
{
    uint64_t entry_points = 0;
    sm_for_uses(use, m, variable) {
        const sm_inst *function = sm_function_of(m, use.user);
        entry_points |= function ? sm_callers_of(m, function)->entry_points : 0;
    }
    return entry_points;
}

/* Those that use two of the variables, from different origins. The search is by function, since
 * the last bit stands for many entry points. */
static uint64_t colliding_entry_points(sm_module *m, const sm_map *origins,
                                       const sm_bound_variable *variables, uint32_t count)
{
    sm_map reached_from = {.arena = &m->scratch};
    sm_inst_list pending = {0};
    uint64_t colliding = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t origin = sm_map_get(origins, variables[i].id);
        sm_list_push(&m->scratch, &pending, sm_def(m, variables[i].id));
        while (pending.count) {
            sm_id used = pending.items[--pending.count]->id;
            sm_for_uses(use, m, used) {
                sm_inst *function = sm_function_of(m, use.user);
                if (!function)
                    continue;
                uint32_t earlier = sm_map_get(&reached_from, function->id);
                if (!earlier) {
                    sm_map_put(&reached_from, function->id, origin);
                    sm_list_push(&m->scratch, &pending, function);
                } else if (earlier != origin) {
                    colliding |= sm_callers_of(m, function)->entry_points;
                }
            }
        }
    }
    return colliding;
}

/* Among variables that are at one binding now. `origins` numbers the bindings that they had. */
static bool settle_collisions(sm_transforming *t, const configuration *c, const sm_map *origins,
                              const sm_bound_variable *variables, uint32_t count)
{
    uint64_t colliding = colliding_entry_points(t->m, origins, variables, count);
    if (colliding && (!c->allows_collisions || sm_has_untyped_pointers(t->m)))
        return sm_fail_input(
            t->error, "two resources of an entry point collide at binding %u:%u%s",
            variables->at.set, variables->at.binding,
            c->allows_collisions ? ", and aliasing is not marked with untyped pointers" : "");
    for (uint32_t i = 0; colliding && i < count; i++)
        if ((entry_points_using(t->m, variables[i].id) & colliding) &&
            sm_is_writable_buffer(t->m, variables[i].id) && !sm_mark_aliased(t, variables[i].id))
            return false;
    return true;
}

/* The end of the run of variables that share the binding of the one at `start`. */
static uint32_t end_of_binding(const sm_bound_variables *variables, uint32_t start)
{
    uint32_t end = start + 1;
    while (end < variables->count &&
           !sm_order_points(variables->items[end].at, variables->items[start].at))
        end++;
    return end;
}

static bool apply(sm_transforming *t, const void *config)
{
    const configuration *c = config;
    sm_bound_variables before = sm_list_bound_variables(t->m);
    if (matches_any(c, &before))
        sm_expand_decoration_groups(t->m);
    sm_map origins = {.arena = &t->m->scratch};
    for (uint32_t i = 0; i < before.count; i++) {
        sm_bound_variable variable = before.items[i];
        sm_map_put(&origins, variable.id, sm_first_bound_at(&before, variable.at)->id);
        if (!follow_rules(t, c, variable))
            return sm_fail_within(t->error, "binding %u:%u", variable.at.set, variable.at.binding);
    }
    sm_bound_variables after = sm_list_bound_variables(t->m);
    for (uint32_t start = 0, end; start < after.count; start = end) {
        end = end_of_binding(&after, start);
        if (end - start > 1 && !settle_collisions(t, c, &origins, after.items + start, end - start))
            return false;
    }
    return true;
}

static bool read_move(json_t *json, rule *move, sm_error *error)
{
    return sm_check_keys(json, " from to", error) &&
           sm_point_from_json(json, "from", &move->key, error) &&
           sm_point_from_json(json, "to", &move->to, error);
}

static bool read_mode(json_t *json, rule *mode, sm_error *error)
{
    return sm_check_keys(json, " at mode", error) &&
           sm_point_from_json(json, "at", &mode->key, error) &&
           sm_require_key(json, "mode", error) &&
           sm_choice_from_json(json_object_get(json, "mode"), "mode", sm_access_names, &mode->mode,
                               error);
}

static bool read_rules(json_t *json, const char *key, bool (*read)(json_t *, rule *, sm_error *),
                       rules *list, sm_arena *arena, sm_error *error)
{
    json_t *items;
    if (!sm_list_from_json(json, key, &items, error))
        return false;
    list->count = (uint32_t)json_array_size(items);
    list->items = sm_arena_new(arena, rule, list->count);
    for (uint32_t i = 0; i < list->count; i++)
        if (!read(json_array_get(items, i), &list->items[i], error))
            return sm_fail_within(error, "%s[%u]", key, i);
    qsort(list->items, list->count, sizeof(rule), order_rules);
    for (uint32_t i = 1; i < list->count; i++)
        if (!order_rules(&list->items[i - 1], &list->items[i]))
            return sm_fail_input(error, "\"%s\" has %u:%u twice", key, list->items[i].key.set,
                                 list->items[i].key.binding);
    return true;
}

static bool parse(json_t *json, void *config, sm_arena *arena, sm_error *error)
{
    configuration *c = config;
    const json_t *allows = json_object_get(json, "allow_collisions");
    if (allows && !json_is_boolean(allows))
        return sm_fail_input(error, "\"allow_collisions\" must be true or false");
    c->allows_collisions = !json_is_false(allows);
    return read_rules(json, "bindings", read_move, &c->moves, arena, error) &&
           read_rules(json, "access", read_mode, &c->modes, arena, error);
}

/* One that all the variables at the binding can take, or the count of modes. */
static uint32_t draw_mode(sm_drawing *d, const sm_bound_variable *variables, uint32_t count)
{
    const uint32_t none = SM_COUNT_OF(sm_access_names) - 1;
    uint32_t mode = sm_random_below(&d->random, 2 * none);
    for (uint32_t i = 0; i < count && mode < none && !d->is_wild; i++)
        if (!sm_is_writable_buffer(d->m, variables[i].id) || sm_has_untyped_pointers(d->m))
            mode = none;
        else if (mode)
            mode |= sm_access_in_use(d->m, variables[i].id);
    return SM_MIN(mode, none);
}

/* Some bindings move, each to a place that one of them leaves or that was free. */
static bool draw(sm_drawing *d, json_t *json)
{
    sm_bound_variables variables = sm_list_bound_variables(d->m);
    sm_binding_point *places = sm_arena_new(&d->m->scratch, sm_binding_point, variables.count);
    uint32_t *movers = sm_arena_new(&d->m->scratch, uint32_t, variables.count), count = 0;
    json_t *moves = json_array(), *access = json_array();
    sm_binding_point free_place = sm_draw_free_binding(d, &variables);
    for (uint32_t start = 0, end; start < variables.count; start = end) {
        end = end_of_binding(&variables, start);
        sm_binding_point at = variables.items[start].at;
        const char *mode = sm_access_names[draw_mode(d, variables.items + start, end - start)];
        if (mode)
            json_array_append_new(access,
                                  json_pack("{so ss}", "at", sm_point_to_json(at), "mode", mode));
        if (sm_random_chance(&d->random, 25))
            continue;
        places[count] = sm_random_chance(&d->random, 40) ? at : free_place;
        movers[count++] = start;
        do
            free_place.binding += !d->is_wild;
        while (sm_first_bound_at(&variables, free_place));
    }
    sm_random_shuffle(&d->random, movers, count);
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(moves, json_pack("{so so}", "from",
                                               sm_point_to_json(variables.items[movers[i]].at),
                                               "to", sm_point_to_json(places[i])));
    json_object_set_new(json, "bindings", moves);
    json_object_set_new(json, "access", access);
    json_object_set_new(json, "allow_collisions", json_boolean(sm_random_chance(&d->random, 50)));
    return variables.count;
}

const sm_transform sm_remap_transform = {
    "remap", " bindings access allow_collisions", sizeof(configuration), parse, apply, draw};
