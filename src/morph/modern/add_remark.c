/* An instruction of a non-semantic set that no compiler knows. */
#include "analysis/calls.h"
#include "morph/modern/needs.h"

typedef Sm__AddRemark entry;

enum {
    IDS = 3,
    MOST_OPERANDS = 4,
    /* Each keeps its block from being copied or moved to another function. */
    MOST_PER_VARIANT = 12,
};

/* A global variable would have to be in the interfaces. */
static bool can_be_mentioned(sm_module *m, const sm_inst *value, uint32_t unused)
{
    (void)unused;
    if (value->op == SpvOpVariable)
        return sm_block_of(m, value);
    return sm_type_of(m, value->id) && sm_is_plain_type(m, value->type) &&
           !sm_is_stage_bound_constant(m, value->id);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->insert_before);
    SM_NEED_IDS(t, IDS);
    SM_NEED(!t->insert_before || (point && sm_can_insert_before(m, point)), "nothing can go there");
    SM_NEED(t->n_operand_id <= MOST_OPERANDS, "it has too many operands");
    for (size_t i = 0; i < t->n_operand_id; i++) {
        const sm_inst *value = sm_def(m, t->operand_id[i]);
        SM_NEED(value && can_be_mentioned(m, value, 0),
                "an operand is no plain value or local variable");
        SM_NEED(point ? sm_is_available_before(m, value->id, point) : value->parent == SM_GLOBALS,
                "an operand is not available there");
    }
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_resolve(m, t->insert_before));
    if (!t->insert_before)
        b.place = sm_end_of_section(SM_GLOBALS);
    uint32_t operands[2 + MOST_OPERANDS] = {sm_import_non_semantic(&b, "NonSemantic.Remarks"),
                                            t->number};
    for (size_t i = 0; i < t->n_operand_id; i++)
        operands[2 + i] = t->operand_id[i];
    sm_id none = sm_declare_once(&b, SpvOpTypeVoid, 0, SM_NO_OPERANDS);
    sm_emit(&b, SpvOpExtInst, none, (sm_operands){operands, 2 + (uint32_t)t->n_operand_id});
}

static void propose(sm_proposer *p)
{
    static const sm_site sites[] = {SM_SITE_SCALAR, SM_SITE_POINTER, SM_SITE_COMPOSITE};
    sm_module *m = p->module;
    if (!sm_may_have_extension(p, SM_FEATURE_NON_SEMANTIC) ||
        SM_TIMES_APPLIED(p, add_remark) >= MOST_PER_VARIANT)
        return;
    const sm_inst *point = sm_pick_point(p);
    if (!point)
        return;
    bool is_global = sm_chance(p, 15);
    uint32_t *operands = sm_new_words(p, MOST_OPERANDS), count = 0;
    for (uint32_t left = sm_between(p, 1, MOST_OPERANDS); left; left--) {
        const sm_inst *value =
            sm_pick_available(p, point, sm_one_of(p, sites), can_be_mentioned, 0);
        if (value && (!is_global || value->parent == SM_GLOBALS))
            operands[count++] = value->id;
    }
    /* A careless reader takes these for the numbers of a set that it knows. */
    uint32_t number = sm_below(p, 110);
    SM_TRY(p, add_remark, .insert_before = is_global ? NULL : sm_describe(m, point),
           .number = number, .n_operand_id = count, .operand_id = operands,
           .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(add_remark,
               .summary = "Mentions values in an instruction of an unknown non-semantic set, in a "
                          "block or among the globals",
               SM_FRESH_RANGE);
