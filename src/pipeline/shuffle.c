/* Permutes a module's declarations and functions, and keeps its ids. */
#include "pipeline/transform.h"

typedef SM_LIST(sm_handle) handles;

typedef struct {
    sm_module *m;
    sm_random random;
    uint32_t *waiting; /* by handle: how many of a global's operands are yet to be placed */
    handles ready;
} shuffler;

static bool may_move(const sm_module *m, const sm_inst *inst)
{
    switch (inst->parent) {
    case SM_NAMES:
        return inst->op == SpvOpName || inst->op == SpvOpMemberName;
    case SM_ANNOTATIONS:
        return inst->op != SpvOpDecorationGroup &&
               !sm_def_as(m, sm_arg(m, inst, 0), SpvOpDecorationGroup);
    case SM_FUNCTIONS:
        return inst->op == SpvOpFunction && sm_entry_block(m, inst);
    default:
        return true;
    }
}

/* What may not move stays between the same neighbours. */
static handles order_runs(shuffler *s, sm_section section)
{
    handles order = {0};
    uint32_t start = 0;
    sm_for_children(inst, s->m, sm_at(s->m, section)) {
        sm_list_push(&s->m->scratch, &order, inst->self);
        if (!may_move(s->m, inst)) {
            sm_random_shuffle(&s->random, order.items + start, order.count - 1 - start);
            start = order.count;
        } else if (!inst->next) {
            sm_random_shuffle(&s->random, order.items + start, order.count - start);
        }
    }
    return order;
}

static bool is_sorted_global(const sm_inst *inst)
{
    return inst && inst->parent == SM_GLOBALS && inst->op != SpvOpTypeForwardPointer &&
           inst->op != SpvOpExtInst;
}

static void wait_for(shuffler *s, const sm_inst *user)
{
    s->waiting[user->self]++;
}

static void release(shuffler *s, const sm_inst *user)
{
    if (!--s->waiting[user->self])
        sm_list_push(&s->m->scratch, &s->ready, user->self);
}

/* A use that comes first is through a forward pointer, and may go anywhere. */
static void visit_dependents(shuffler *s, const sm_inst *global,
                             void (*visit)(shuffler *, const sm_inst *))
{
    sm_for_uses(use, s->m, global->id)
        if (is_sorted_global(use.user) && use.user->order > global->order)
            visit(s, use.user);
    sm_for_notes(note, s->m, global->id) {
        const sm_inst *target = sm_def(s->m, sm_arg(s->m, note.user, 0));
        if (note.user->op == SpvOpDecorateId && is_sorted_global(target) &&
            target->order > global->order)
            visit(s, target);
    }
}

static void add_all_of(shuffler *s, SpvOp op, handles *order)
{
    sm_for_children(inst, s->m, sm_at(s->m, SM_GLOBALS))
        if (inst->op == op)
            sm_list_push(&s->m->scratch, order, inst->self);
}

static handles order_globals(shuffler *s)
{
    sm_module *m = s->m;
    handles order = {0};
    s->waiting = sm_arena_new(&m->scratch, uint32_t, m->inst_count);
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS)) {
        if (!is_sorted_global(inst))
            continue;
        visit_dependents(s, inst, wait_for);
        if (!s->waiting[inst->self])
            sm_list_push(&m->scratch, &s->ready, inst->self);
    }
    add_all_of(s, SpvOpTypeForwardPointer, &order);
    while (s->ready.count) {
        sm_handle *chosen = &s->ready.items[sm_random_below(&s->random, s->ready.count)];
        const sm_inst *inst = sm_at(m, *chosen);
        *chosen = s->ready.items[--s->ready.count];
        sm_list_push(&m->scratch, &order, inst->self);
        visit_dependents(s, inst, release);
    }
    add_all_of(s, SpvOpExtInst, &order);
    return order;
}

static void arrange(sm_transforming *t, sm_section section, handles order)
{
    uint32_t position = 0;
    sm_for_children(inst, t->m, sm_at(t->m, section))
        t->changes += position < order.count && inst->self != order.items[position++];
    for (uint32_t i = 0; i < order.count; i++)
        sm_move(t->m, sm_at(t->m, order.items[i]), sm_end_of_section(section));
}

static bool apply(sm_transforming *t, const void *config)
{
    shuffler s = {.m = t->m, .random = {*(const uint64_t *)config}};
    for (sm_section section = SM_CAPABILITIES; section <= SM_FUNCTIONS; section++)
        if (section != SM_MEMORY_MODEL && section != SM_DEBUG_INFO)
            arrange(t, section,
                    section == SM_GLOBALS ? order_globals(&s) : order_runs(&s, section));
    /* That analysis knows entry points by their position. */
    t->m->calls_known = false;
    return true;
}

static bool parse(json_t *json, void *config, sm_arena *arena, sm_error *error)
{
    (void)arena;
    return sm_require_key(json, "seed", error) && sm_seed_from_json(json, "seed", config, error);
}

static bool draw(sm_drawing *d, json_t *json)
{
    json_object_set_new(json, "seed", sm_seed_to_json(sm_random_next(&d->random)));
    return true;
}

const sm_transform sm_shuffle_transform = {"shuffle", " seed", sizeof(uint64_t),
                                           parse,     apply,   draw};
