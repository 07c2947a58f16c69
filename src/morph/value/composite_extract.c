#include "analysis/values.h"
#include "morph/define.h"
#include "morph/value/rules.h"

typedef Sm__CompositeExtract entry;

static sm_data source_of(const entry *t)
{
    return (sm_data){t->composite_id, SM_LIST_OF(t, index)};
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->instruction_to_insert_before);
    sm_id type = sm_type_of(m, t->composite_id);
    SM_NEED(point && sm_can_insert_before(m, point), "nothing can be inserted there");
    SM_NEED(sm_is_composite_type(m, type) && sm_is_available_before(m, t->composite_id, point),
            "the operand is no composite, or is not available there");
    SM_NEED(t->n_index <= SM_MAX_TYPE_DEPTH && sm_data_type(m, source_of(t)),
            "the indices do not fit the type");

    SM_UNSOUND_IF(!t->n_index, "an extraction needs an index");
    SM_UNSOUND_FOR(sm_why_not_value_type(m, type));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    uint32_t operands[1 + SM_MAX_TYPE_DEPTH];
    operands[0] = t->composite_id;
    for (size_t i = 0; i < t->n_index; i++)
        operands[i + 1] = t->index[i];
    sm_insert(m, sm_before(sm_resolve(m, t->instruction_to_insert_before)), SpvOpCompositeExtract,
              sm_data_type(m, source_of(t)), t->fresh_id,
              (sm_operands){operands, (uint32_t)t->n_index + 1});
    sm_note_copy(s, source_of(t), sm_whole(t->fresh_id));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *composite = sm_pick(p, SM_SITE_COMPOSITE);
    const sm_inst *point =
        composite && !sm_is_undef(m, composite->id) ? sm_pick_point_for(p, composite) : NULL;
    if (!point)
        return;
    sm_operands path = sm_draw_path(p, composite->type);
    SM_TRY(p, composite_extract, .instruction_to_insert_before = sm_describe(m, point),
           .fresh_id = sm_fresh(p), .composite_id = composite->id, .n_index = path.count,
           .index = (uint32_t *)path.words);
}

SM_DEFINE_KIND(composite_extract, .summary = "Extracts a part of a composite",
               .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_replace_id_with_synonym, SM_KIND_composite_construct});
