#include "analysis/pointers.h"
#include "analysis/values.h"
#include "morph/define.h"
#include "morph/memory/access.h"
#include "morph/memory/clamp.h"

typedef Sm__AccessChain entry;

enum {
    MOST_INDICES = 255
};

static bool is_struct(const sm_module *m, sm_id type)
{
    return sm_op_of(m, type) == SpvOpTypeStruct;
}

/* The type that an index selects. spirv-fuzz reads a struct's index off any constant's first word.
 */
static sm_id select_type(const sm_module *m, sm_id type, sm_id index)
{
    uint32_t member = is_struct(m, type) ? sm_arg(m, sm_def(m, index), 0) : 0;
    return sm_walk_type(m, type, &member, 1);
}

static sm_id last_index_constant(const sm_module *m, sm_id composite, sm_id index)
{
    return sm_int_constant(m, sm_type_of(m, index), sm_element_count(m, composite) - 1);
}

static sm_id result_type(const sm_module *m, const entry *t, sm_id pointee)
{
    return sm_first_pointer_type(m, sm_storage_class(m, sm_type_of(m, t->pointer_id)), pointee);
}

/* Also lists the ids that clamping will take. */
static const char *why_not_path(sm_module *m, const entry *t, sm_id_list *fresh)
{
    sm_id type = sm_pointee_of(m, t->pointer_id);
    for (size_t i = 0, clamps = 0; i < t->n_index_id; i++) {
        sm_id index = t->index_id[i];
        if (!sm_is_int32_type(m, sm_type_of(m, index)))
            return "an index is not a 32-bit integer";
        if (is_struct(m, type) && !sm_is_any_constant(m, index))
            return "a struct's index is not a constant";
        if (!select_type(m, type, index))
            return "the indices do not fit the pointee";
        if (!is_struct(m, type)) {
            if (clamps == t->n_fresh_ids_for_clamping || !sm_bool_type(m) ||
                !last_index_constant(m, type, index))
                return "an id, type or constant for clamping is missing";
            const Sm__Pair *ids = t->fresh_ids_for_clamping[clamps++];
            sm_list_push(&m->scratch, fresh, ids->first);
            sm_list_push(&m->scratch, fresh, ids->second);
        }
        type = select_type(m, type, index);
    }
    return result_type(m, t, type) ? NULL : "the result's pointer type is missing";
}

static const char *why_index_is_unsound(sm_state *s, const entry *t, sm_id type, sm_id index,
                                        const sm_inst *point)
{
    sm_module *m = &s->module;
    if (sm_op_of(m, index) == SpvOpConstant)
        return NULL;
    if (is_struct(m, type))
        return "a struct's index must be an OpConstant";
    if (!sm_is_available_before(m, index, point))
        return "an index is not available there";
    if (sm_deadness_at(&s->facts, m, point) == SM_TRUSTED)
        return NULL;
    if (sm_storage_class(m, sm_type_of(m, t->pointer_id)) == SpvStorageClassPushConstant)
        return "push constants must be indexed uniformly";
    return sm_is_surely_defined(m, index) ? NULL : "an undefined index would defeat its clamp";
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->instruction_to_insert_before);
    SM_INAPPLICABLE_FOR(sm_why_not_pointer_at(m, t->pointer_id, point));
    SM_NEED(t->n_index_id <= MOST_INDICES, "there are too many indices");
    sm_id_list fresh = {0};
    sm_list_push(&m->scratch, &fresh, t->fresh_id);
    SM_INAPPLICABLE_FOR(why_not_path(m, t, &fresh));
    SM_PASS_ON(sm_check_fresh_ids(s, fresh));

    SM_UNSOUND_FOR(sm_why_not_mention(m, t->pointer_id, sm_function_of(m, point)));
    sm_id type = sm_pointee_of(m, t->pointer_id);
    SM_UNSOUND_IF(sm_has_trait(m, type, SM_TRAIT_BUILT_IN),
                  "naming a built-in member may need a capability");
    for (size_t i = 0; i < t->n_index_id; i++) {
        SM_UNSOUND_FOR(why_index_is_unsound(s, t, type, t->index_id[i], point));
        type = select_type(m, type, t->index_id[i]);
    }
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_place place = sm_before(sm_resolve(m, t->instruction_to_insert_before));
    sm_id type = sm_pointee_of(m, t->pointer_id);
    sm_id operands[1 + MOST_INDICES];
    operands[0] = t->pointer_id;
    for (size_t i = 0, clamps = 0; i < t->n_index_id; i++) {
        sm_id index = t->index_id[i];
        operands[i + 1] = is_struct(m, type)
                              ? index
                              : sm_clamp(s, place, index, last_index_constant(m, type, index),
                                         t->fresh_ids_for_clamping[clamps++]);
        type = select_type(m, type, index);
    }
    sm_insert(m, place, SpvOpAccessChain, result_type(m, t, type), t->fresh_id,
              (sm_operands){operands, (uint32_t)t->n_index_id + 1});
    sm_add_claim(&s->facts, m, SM_POINTEE_IRRELEVANT, t->fresh_id,
                 sm_claim_on(&s->facts, SM_POINTEE_IRRELEVANT, t->pointer_id));
}

static bool can_index(sm_module *m, const sm_inst *value, uint32_t in_dead_code)
{
    return sm_is_int32_type(m, value->type) && (in_dead_code || sm_is_surely_defined(m, value->id));
}

static sm_id propose_index(sm_proposer *p, sm_id type, const sm_inst *point, sm_pairs *clamps)
{
    sm_module *m = p->module;
    uint32_t count = sm_element_count(m, type);
    if (is_struct(m, type))
        return sm_supply_index(p, sm_below(p, count));

    const sm_inst *dynamic = NULL;
    if (sm_chance(p, 50))
        dynamic = sm_pick_available(p, point, SM_SITE_SCALAR, can_index,
                                    sm_deadness_at(p->facts, m, point) == SM_TRUSTED);
    sm_id index = dynamic ? dynamic->id : sm_supply_index(p, sm_below(p, SM_MIN(count, 16)));
    sm_supply_bool_type(p);
    sm_supply_scalar(p, sm_type_of(m, index), SM_OPERANDS(count - 1), SM_RELEVANT_CONSTANT);
    sm_id test = sm_fresh(p);
    sm_add_pair(m, clamps, test, sm_fresh(p));
    return index;
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_access_site site = sm_pick_access_site(p, false);
    sm_id type = site.pointer ? sm_pointee_type(m, site.pointer->type) : 0;
    if (!type || (!sm_element_count(m, type) && sm_chance(p, 90)) ||
        sm_why_not_mention(m, site.pointer->id, sm_function_of(m, site.point)))
        return;

    sm_id indices[SM_MOST_DEPTH];
    uint32_t count = 0;
    sm_pairs clamps = {0};
    while (count < SM_MOST_DEPTH && sm_element_count(m, type) && (!count || sm_chance(p, 70))) {
        if (!(indices[count] = propose_index(p, type, site.point, &clamps)))
            return;
        type = select_type(m, type, indices[count++]);
    }
    sm_supply_pointer_type(p, sm_storage_class(m, site.pointer->type), type);
    SM_TRY(p, access_chain, .fresh_id = sm_fresh(p), .pointer_id = site.pointer->id,
           .n_index_id = count, .index_id = indices,
           .instruction_to_insert_before = sm_describe(m, site.point),
           .n_fresh_ids_for_clamping = clamps.count, .fresh_ids_for_clamping = clamps.items);
}

SM_DEFINE_KIND(access_chain, .summary = "Derives a pointer, with its indices clamped into range",
               .fresh = {SM_FRESH(fresh_id), SM_ON_DEMAND_IN(SM_PAIRS, fresh_ids_for_clamping)},
               .next = {SM_KIND_load, SM_KIND_store});
