#include "analysis/values.h"
#include "morph/define.h"
#include "morph/value/rules.h"

typedef Sm__CompositeInsert entry;

enum {
    /* An array may be of any length. Knowing less of it is always sound. */
    MOST_NEW_DATA = 1 << 14
};

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->instruction_to_insert_before);
    sm_id type = sm_type_of(m, t->composite_id), object_type = sm_type_of(m, t->object_id);
    SM_NEED(point && sm_can_insert_before(m, point), "nothing can be inserted there");
    SM_NEED(sm_element_count(m, type), "the operand is no composite");
    SM_NEED(object_type && !sm_is_pointer(m, t->object_id) && t->n_index <= SM_MAX_TYPE_DEPTH &&
                sm_walk_type(m, type, t->index, t->n_index) == object_type,
            "the indices do not lead to the object's type, or it is a pointer");
    SM_NEED(sm_is_available_before(m, t->composite_id, point) &&
                sm_is_available_before(m, t->object_id, point),
            "an operand is not available there");

    SM_UNSOUND_IF(!t->n_index, "an insertion needs an index");
    SM_UNSOUND_FOR(sm_why_not_value_type(m, type));
    return SM_ALL_FINE;
}

static void note_untouched_parts(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    uint32_t path[SM_MAX_TYPE_DEPTH], limit = s->facts.synonyms.data.count + MOST_NEW_DATA;
    sm_id type = sm_type_of(m, t->composite_id);
    sm_trust trust = sm_trust_in_copy(s, t->composite_id, t->fresh_id);
    for (uint32_t level = 0; trust && level < t->n_index; level++) {
        sm_operands sibling = {path, level + 1};
        uint32_t count = sm_element_count(m, type);
        for (uint32_t i = 0; i < count && s->facts.synonyms.data.count < limit; i++) {
            path[level] = i;
            if (i != t->index[level])
                sm_add_synonym(&s->facts, m, (sm_data){t->composite_id, sibling},
                               (sm_data){t->fresh_id, sibling}, trust);
        }
        path[level] = t->index[level];
        type = sm_element_type(m, type, path[level]);
    }
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    uint32_t operands[2 + SM_MAX_TYPE_DEPTH] = {t->object_id, t->composite_id};
    for (size_t i = 0; i < t->n_index; i++)
        operands[i + 2] = t->index[i];
    sm_insert(m, sm_before(sm_resolve(m, t->instruction_to_insert_before)), SpvOpCompositeInsert,
              sm_type_of(m, t->composite_id), t->fresh_id,
              (sm_operands){operands, (uint32_t)t->n_index + 2});

    if (sm_irrelevance(&s->facts, m, t->fresh_id))
        return;
    if (sm_is_synonym_worthy(&s->facts, m, t->composite_id))
        note_untouched_parts(s, t);
    sm_note_copy(s, sm_whole(t->object_id), (sm_data){t->fresh_id, SM_LIST_OF(t, index)});
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *composite = sm_pick(p, SM_SITE_COMPOSITE);
    /* Each part that is left alone becomes a fact, so a large composite is slow. */
    if (!composite || sm_type_summary(m, composite->type).leaves > SM_MOST_LEAVES ||
        sm_why_not_value_type(m, composite->type) || sm_is_undef(m, composite->id))
        return;
    const sm_inst *point = sm_pick_point_for(p, composite);
    if (!point)
        return;
    sm_operands path = sm_draw_path(p, composite->type);
    sm_id object =
        sm_supply_value(p, point, sm_walk_type(m, composite->type, path.words, path.count));
    SM_TRY(p, composite_insert, .instruction_to_insert_before = sm_describe(m, point),
           .fresh_id = sm_fresh(p), .composite_id = composite->id, .object_id = object,
           .n_index = path.count, .index = (uint32_t *)path.words);
}

SM_DEFINE_KIND(composite_insert, .summary = "Copies a composite with one part replaced",
               .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_replace_id_with_synonym, SM_KIND_vector_shuffle,
                        SM_KIND_make_vector_operation_dynamic});
