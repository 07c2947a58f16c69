#include "morph/declare/rules.h"
#include "morph/define.h"

typedef Sm__AddTypeStruct entry;

enum {
    MOST_MEMBERS = 16383
};

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED(t->n_member_type_id <= MOST_MEMBERS, "there are too many members");
    for (size_t i = 0; i < t->n_member_type_id; i++) {
        SM_INAPPLICABLE_FOR(sm_why_not_part(m, t->member_type_id[i]));
        SM_NEED(sm_op_of(m, t->member_type_id[i]) != SpvOpTypeStruct ||
                    !sm_has_trait(m, t->member_type_id[i], SM_TRAIT_BUILT_IN),
                "a member holds built-ins");
    }

    for (size_t i = 0; i < t->n_member_type_id; i++)
        SM_UNSOUND_FOR(sm_why_not_sound_part(m, t->member_type_id[i]));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_declare(s, SpvOpTypeStruct, 0, t->fresh_id, SM_LIST_OF(t, member_type_id));
}

static void propose(sm_proposer *p)
{
    sm_id members[5];
    uint32_t count = 0, leaves = 0;
    for (uint32_t tries = sm_between(p, 1, SM_COUNT_OF(members)); tries; tries--) {
        sm_id member = sm_pick_type(p);
        uint32_t added = sm_type_summary(p->module, member).leaves;
        if (leaves + added > SM_MOST_LEAVES)
            continue;
        leaves += added;
        members[count++] = member;
    }
    SM_TRY(p, add_type_struct, .fresh_id = sm_fresh(p), .n_member_type_id = count,
           .member_type_id = members);
}

SM_DEFINE_KIND(add_type_struct, .summary = "Declares a struct type", .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_composite_construct, SM_KIND_add_local_variable});
