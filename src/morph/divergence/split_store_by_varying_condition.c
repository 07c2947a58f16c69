/* if (c) store; if (!c) store; so each store must leave the other invocations' memory alone. */
#include "analysis/cfg.h"
#include "morph/blocks.h"
#include "morph/divergence/varying.h"

typedef Sm__SplitStoreByVaryingCondition entry;

enum {
    IDS = SM_IDS_OF_VARYING + SM_IDS_OF_CHOICE + 5
};

static sm_verdict check(sm_state *s, const entry *t)
{
    const sm_inst *store = sm_resolve(&s->module, t->store);
    SM_NEED_IDS(t, IDS);
    SM_NEED(store && store->op == SpvOpStore, "there is no such store");
    SM_INAPPLICABLE_FOR(sm_why_not_diverge(s, t->varying, store));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *store = sm_resolve(m, t->store);
    sm_builder b = sm_start_building(s, t->fresh_ids, store);
    sm_id condition = sm_emit_toss(&b, t->varying, sm_emit_varying(&b, t->varying));
    sm_diamond first = sm_add_diamond(s, &b, store, condition, false);
    condition = sm_emit(&b, SpvOpLogicalNot, sm_type_of(m, condition), SM_OPERANDS(condition));
    sm_diamond second = sm_add_diamond(s, &b, store, condition, false);
    sm_insert_copy(m, sm_start_of(first.arms[0]), store, 0);
    sm_move(m, store, sm_start_of(second.arms[0]));
}

static void propose(sm_proposer *p)
{
    const sm_inst *store = SM_PICK_OP(p, SpvOpStore);
    Sm__Varying *varying = store ? sm_draw_varying(p, store) : NULL;
    if (varying)
        SM_TRY(p, split_store_by_varying_condition, .store = sm_describe(p->module, store),
               .varying = varying, .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(split_store_by_varying_condition,
               .summary = "Has some invocations do a store, and then the others", SM_FRESH_RANGE,
               .suits_wgsl = true);
