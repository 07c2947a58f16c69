#include "morph/data/carrier.h"
#include "morph/data/nest.h"
#include "morph/data/operand.h"
#include "morph/divergence/varying.h"

typedef Sm__RouteThroughArray entry;

/* Sequences hold these numbers. */
typedef enum {
    SPOIL_NEIGHBOUR,
    COPY_THEN_SPOIL,
    COPY_MEMORY_THEN_SPOIL,
    FILL_THEN_SPOIL,
    FETCH_FROM_NEIGHBOUR,
    OVERWRITE_BY_CONSTANTS,
    CONSTANT_TABLE,
    FORM_COUNT,
} form;

typedef struct {
    sm_builder b;
    const entry *t;
    sm_nest_types types;
    sm_id indices[SM_MOST_LEVELS];
} route;

static uint32_t ids_needed(size_t depth)
{
    enum {
        FOR_ACCESSES = 26
    };
    return SM_IDS_OF_VARYING + SM_IDS_OF_DECOY + FOR_ACCESSES +
           (uint32_t)depth * (SM_IDS_OF_LEVEL + SM_IDS_OF_CHOICE + 1);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_INAPPLICABLE_FOR(sm_why_not_carry_operand(s, use));
    sm_id value = t->use->id_of_interest;
    SM_INAPPLICABLE_FOR(sm_why_not_nest(m, SM_NESTING_OF(t), sm_type_of(m, value)));
    SM_NEED(t->n_levels, "there is nothing to index");
    for (size_t i = 0; i < t->n_levels; i++)
        SM_NEED(t->levels[i]->type_opcode != SpvOpTypeStruct && t->levels[i]->count >= 2,
                "a level leaves no choice of index");
    SM_NEED(t->form < FORM_COUNT, "there is no such form");
    SM_NEED(t->form != CONSTANT_TABLE || sm_is_plain_constant(m, value),
            "only a constant can be in an initializer");
    SM_NEED_IDS(t, ids_needed(t->n_levels));
    const sm_inst *point = sm_point_for_use(m, use);
    SM_INAPPLICABLE_FOR(sm_why_not_keep_in_class(s, t->storage_class, point));
    SM_INAPPLICABLE_FOR(sm_why_not_vary(s, t->varying, point));
    return SM_ALL_FINE;
}

/* The chosen element; or, if `first` is not 0, the one with that as its first index. */
static sm_id element(route *r, sm_id variable, sm_id first)
{
    uint32_t depth = (uint32_t)r->t->n_levels;
    const sm_id operands[] = {variable, first ? first : r->indices[0], r->indices[1],
                              r->indices[2]};
    return sm_emit_chain(&r->b, r->types.at[depth], (sm_operands){operands, depth + 1});
}

static sm_id neighbour(route *r, sm_id variable)
{
    sm_id word = sm_type_of(r->b.m, r->indices[0]), one = sm_declare_number(&r->b, word, 1);
    sm_id count = sm_declare_number(&r->b, word, r->t->levels[0]->count);
    sm_id next = sm_emit(&r->b, SpvOpIAdd, word, SM_OPERANDS(r->indices[0], one));
    return element(r, variable, sm_emit(&r->b, SpvOpUMod, word, SM_OPERANDS(next, count)));
}

static sm_id filled_with(route *r, sm_id value, bool is_constant)
{
    for (size_t i = r->t->n_levels; i--;) {
        const sm_id parts[SM_MOST_PARTS] = {value, value, value, value};
        sm_operands operands = {parts, r->t->levels[i]->count};
        value = is_constant
                    ? sm_declare_once(&r->b, SpvOpConstantComposite, r->types.at[i], operands)
                    : sm_emit(&r->b, SpvOpCompositeConstruct, r->types.at[i], operands);
    }
    return value;
}

/* Gives the variable whose chosen element then holds the value. */
static sm_id put_away(route *r, sm_id value)
{
    sm_builder *b = &r->b;
    if (r->t->form == CONSTANT_TABLE)
        return sm_new_carrier(b, r->t->storage_class, r->types.at[0], filled_with(r, value, true));
    sm_id array = sm_new_carrier(b, r->t->storage_class, r->types.at[0], 0), other;
    sm_id decoy = sm_declare_decoy(b, sm_type_of(b->m, value));
    switch (r->t->form) {
    case SPOIL_NEIGHBOUR:
        sm_emit_store(b, element(r, array, 0), value);
        sm_emit_store(b, neighbour(r, array), decoy);
        return array;
    case FILL_THEN_SPOIL:
        sm_emit_store(b, array, filled_with(r, value, false));
        sm_emit_store(b, neighbour(r, array), decoy);
        return array;
    case FETCH_FROM_NEIGHBOUR:
        other = neighbour(r, array);
        sm_emit_store(b, other, value);
        sm_emit_store(b, element(r, array, 0), decoy);
        value = sm_emit_load(b, other);
        sm_emit_store(b, element(r, array, 0), value);
        sm_emit_store(b, other, decoy);
        return array;
    case OVERWRITE_BY_CONSTANTS:
        sm_emit_store(b, element(r, array, 0), decoy);
        for (uint32_t i = 0; i < r->t->levels[0]->count; i++)
            sm_emit_store(b, element(r, array, sm_declare_word(b, i)), value);
        return array;
    default:
        other = sm_new_carrier(b, SpvStorageClassFunction, r->types.at[0], 0);
        sm_emit_store(b, element(r, array, 0), value);
        if (r->t->form == COPY_THEN_SPOIL)
            sm_emit_store(b, other, sm_emit_load(b, array));
        else
            sm_emit(b, SpvOpCopyMemory, 0, SM_OPERANDS(other, array));
        sm_emit_store(b, element(r, array, 0), decoy);
        return other;
    }
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    route r = {.b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use)), .t = t};
    sm_id value = t->use->id_of_interest, word = sm_emit_varying(&r.b, t->varying);
    r.types = sm_declare_nest(&r.b, SM_NESTING_OF(t), sm_type_of(m, value));
    for (size_t i = 0; i < t->n_levels; i++)
        r.indices[i] = sm_emit_choice(&r.b, t->varying, word, t->levels[i]->count);
    sm_set_arg(m, use.user, use.index, sm_emit_load(&r.b, element(&r, put_away(&r, value), 0)));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, sm_can_be_carried, 0);
    Sm__Varying *varying = use.user ? sm_draw_varying(p, sm_point_for_use(m, use)) : NULL;
    if (!varying)
        return;
    sm_id value = sm_arg(m, use.user, use.index);
    sm_nesting nesting = sm_draw_nesting(p, sm_type_of(m, value), 2, false);
    uint32_t how = sm_is_plain_constant(m, value) && sm_chance(p, 30) ? CONSTANT_TABLE
                                                                      : sm_below(p, CONSTANT_TABLE);
    SM_TRY(p, route_through_array, .use = sm_describe_use(m, use.user, use.index),
           .n_levels = nesting.depth, .levels = nesting.levels, .varying = varying,
           .storage_class = sm_draw_storage_class(p, use.user), .form = how,
           .fresh_ids = sm_fresh_range(p, ids_needed(nesting.depth)));
}

SM_DEFINE_KIND(route_through_array,
               .summary = "Passes an operand through an array, vector or matrix, at an index that "
                          "differs between invocations",
               SM_FRESH_RANGE);
