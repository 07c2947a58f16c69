#include "morph/define.h"
#include "morph/value/rules.h"

typedef Sm__CompositeConstruct entry;

static bool fills_vector(const sm_module *m, const entry *t)
{
    size_t lanes = 0;
    for (size_t i = 0; i < t->n_component; i++) {
        sm_id type = sm_type_of(m, t->component[i]);
        if (sm_component_type(m, type) != sm_component_type(m, t->composite_type_id))
            return false;
        lanes += sm_lane_count(m, type);
    }
    return lanes == sm_lane_count(m, t->composite_type_id);
}

static bool fills_aggregate(sm_module *m, const entry *t, bool exactly)
{
    for (uint32_t i = 0; i < t->n_component; i++) {
        sm_id type = sm_type_of(m, t->component[i]),
              wanted = sm_element_type(m, t->composite_type_id, i);
        if (exactly ? type != wanted : !sm_types_alike(m, type, wanted))
            return false;
    }
    return t->n_component == sm_element_count(m, t->composite_type_id) &&
           t->n_component <= SM_MAX_ARGS;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->instruction_to_insert_before);
    bool is_vector = sm_op_of(m, t->composite_type_id) == SpvOpTypeVector;
    SM_NEED(point, "there is no such instruction");
    SM_NEED(sm_is_composite_type(m, t->composite_type_id), "the type is not a composite");
    SM_NEED(is_vector ? fills_vector(m, t) : fills_aggregate(m, t, false),
            "the components do not fill the type");
    for (size_t i = 0; i < t->n_component; i++)
        SM_NEED(sm_is_available_before(m, t->component[i], point),
                "a component is not available there");

    SM_UNSOUND_IF(!sm_can_insert_before(m, point), "nothing can be inserted there");
    SM_UNSOUND_IF(!sm_is_plain_type(m, t->composite_type_id),
                  "values of that type cannot be built");
    SM_UNSOUND_IF(is_vector && t->n_component < 2, "a vector needs two components or more");
    SM_UNSOUND_IF(!is_vector && !fills_aggregate(m, t, true),
                  "a component's type is only a look-alike");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_insert(m, sm_before(sm_resolve(m, t->instruction_to_insert_before)), SpvOpCompositeConstruct,
              t->composite_type_id, t->fresh_id, SM_LIST_OF(t, component));

    bool is_vector = sm_op_of(m, t->composite_type_id) == SpvOpTypeVector;
    for (uint32_t i = 0, position = 0; i < t->n_component; i++) {
        sm_id component = t->component[i];
        uint32_t lanes = is_vector ? sm_lane_count(m, sm_type_of(m, component)) : 1;
        for (uint32_t lane = 0; lane < lanes; lane++, position++)
            sm_note_copy(s, lanes > 1 ? sm_part_of(component, &lane) : sm_whole(component),
                         sm_part_of(t->fresh_id, &position));
    }
}

/* Now and then a shorter vector, to fill several lanes at once. */
static sm_id pick_lanes(sm_proposer *p, const sm_inst *point, sm_id component, uint32_t most)
{
    sm_id type = most > 1 && sm_chance(p, 30)
                     ? sm_vector_type(p->module, component, sm_between(p, 2, most))
                     : 0;
    const sm_inst *vector = type ? sm_pick_of_type(p, point, type) : NULL;
    return vector ? vector->id : sm_supply_value(p, point, component);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *type = sm_pick(p, SM_SITE_COMPOSITE_TYPE), *point = sm_pick_point(p);
    if (!type || !point)
        return;
    uint32_t size = sm_element_count(m, type->id), count = 0;
    sm_id *parts = sm_new_words(p, size);
    for (uint32_t filled = 0; filled < size; count++) {
        sm_id part_type = sm_element_type(m, type->id, filled);
        if (type->op == SpvOpTypeVector) {
            parts[count] = pick_lanes(p, point, part_type, SM_MIN(size - filled, size - 1));
            filled += SM_MAX(sm_lane_count(m, sm_type_of(m, parts[count])), 1);
        } else {
            bool repeat = type->op == SpvOpTypeArray && count >= 4;
            parts[count] = repeat ? parts[sm_below(p, 4)] : sm_supply_value(p, point, part_type);
            filled++;
        }
    }
    SM_TRY(p, composite_construct, .composite_type_id = type->id, .n_component = count,
           .component = parts, .instruction_to_insert_before = sm_describe(m, point),
           .fresh_id = sm_fresh(p));
}

SM_DEFINE_KIND(composite_construct, .summary = "Builds a composite from available values",
               .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_replace_id_with_synonym, SM_KIND_vector_shuffle,
                        SM_KIND_composite_extract, SM_KIND_compute_data_synonym_fact_closure});
