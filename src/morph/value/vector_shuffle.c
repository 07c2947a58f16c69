#include "morph/define.h"
#include "morph/value/rules.h"

typedef Sm__VectorShuffle entry;

#define UNDEFINED_LANE UINT32_MAX

enum {
    MOST_LANES = 4
};

static sm_id result_type(const sm_module *m, const entry *t)
{
    return sm_vector_type(m, sm_component_type(m, sm_type_of(m, t->vector1)),
                          (uint32_t)t->n_component);
}

/* spirv-fuzz's test here is weaker than availability. */
static bool dominates_or_is_outside(sm_module *m, sm_id vector, const sm_inst *point)
{
    const sm_inst *definition = sm_def(m, vector);
    return !sm_block_of(m, definition) || definition == point ||
           sm_is_available_before(m, vector, point);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->instruction_to_insert_before);
    sm_id first = sm_type_of(m, t->vector1), second = sm_type_of(m, t->vector2);
    SM_NEED(point && sm_can_insert_before(m, point), "nothing can be inserted there");
    SM_NEED(sm_op_of(m, first) == SpvOpTypeVector && sm_op_of(m, second) == SpvOpTypeVector &&
                sm_component_type(m, first) == sm_component_type(m, second),
            "the operands are not vectors of one component type");
    SM_NEED(t->n_component <= MOST_LANES && result_type(m, t), "the result's type is missing");
    for (size_t i = 0; i < t->n_component; i++)
        SM_NEED(t->component[i] == UNDEFINED_LANE ||
                    t->component[i] < sm_lane_count(m, first) + sm_lane_count(m, second),
                "a component is out of range");
    SM_NEED(dominates_or_is_outside(m, t->vector1, point) &&
                dominates_or_is_outside(m, t->vector2, point),
            "an operand does not dominate that point");

    SM_UNSOUND_IF(!sm_is_available_before(m, t->vector1, point) ||
                      !sm_is_available_before(m, t->vector2, point),
                  "an operand is not available there");
    SM_UNSOUND_FOR(sm_why_not_value_type(m, first));
    SM_UNSOUND_FOR(sm_why_not_value_type(m, second));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    uint32_t operands[2 + MOST_LANES] = {t->vector1, t->vector2};
    for (size_t i = 0; i < t->n_component; i++)
        operands[2 + i] = t->component[i];
    sm_insert(m, sm_before(sm_resolve(m, t->instruction_to_insert_before)), SpvOpVectorShuffle,
              result_type(m, t), t->fresh_id,
              (sm_operands){operands, 2 + (uint32_t)t->n_component});

    uint32_t first_lanes = sm_lane_count(m, sm_type_of(m, t->vector1));
    for (uint32_t i = 0; i < t->n_component; i++) {
        bool from_first = t->component[i] < first_lanes;
        uint32_t lane = from_first ? t->component[i] : t->component[i] - first_lanes;
        if (t->component[i] != UNDEFINED_LANE)
            sm_note_copy(s, sm_part_of(from_first ? t->vector1 : t->vector2, &lane),
                         sm_part_of(t->fresh_id, &i));
    }
}

static bool is_vector_of(sm_module *m, const sm_inst *value, uint32_t component)
{
    return value->op != SpvOpUndef && value->type != component &&
           sm_component_type(m, value->type) == component;
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *first = sm_pick(p, SM_SITE_VECTOR);
    const sm_inst *point =
        first && first->op != SpvOpUndef ? sm_pick_point_before_use(p, first) : NULL;
    if (!point)
        return;
    sm_id component = sm_component_type(m, first->type);
    const sm_inst *second = sm_pick_available(p, point, SM_SITE_VECTOR, is_vector_of, component);
    second = second ? second : first;

    uint32_t lanes[MOST_LANES], count = sm_between(p, 2, MOST_LANES);
    uint32_t sources = sm_lane_count(m, first->type) + sm_lane_count(m, second->type);
    /* A shuffle that changes nothing gives a synonym of the whole vector, after a closure. */
    bool keep_order = count == sm_lane_count(m, first->type) && sm_chance(p, 25);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = keep_order ? i : sm_chance(p, 4) ? UNDEFINED_LANE : sm_below(p, sources);
    sm_supply_vector_type(p, component, count);
    SM_TRY(p, vector_shuffle, .instruction_to_insert_before = sm_describe(m, point),
           .fresh_id = sm_fresh(p), .vector1 = first->id, .vector2 = second->id,
           .n_component = count, .component = lanes);
}

SM_DEFINE_KIND(vector_shuffle, .summary = "Shuffles two vectors into one of 2, 3 or 4 lanes",
               .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_compute_data_synonym_fact_closure,
                        SM_KIND_replace_id_with_synonym});
