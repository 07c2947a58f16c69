#include "analysis/cfg.h"
#include "analysis/pointers.h"
#include "analysis/values.h"
#include "facts/marks.h"
#include "ir/decorations.h"
#include "morph/define.h"
#include "morph/value/rules.h"

typedef Sm__ReplaceIdWithSynonym entry;

static bool is_atomic_scope(const sm_module *m, sm_use use)
{
    return sm_is_atomic_op(use.user->op) &&
           sm_arg_role(m, use.user, use.index) == SM_ROLE_CONSTANT_ID;
}

/* The uses that spirv-fuzz protects. There are more that it should: see sm_why_operand_is_fixed. */
static bool is_protected(const sm_state *s, sm_use use)
{
    const sm_module *m = &s->module;
    uint32_t op = use.user->op;
    sm_id id = sm_arg(m, use.user, use.index);
    if (sm_is_access_chain(op) || op == SpvOpPtrAccessChain || op == SpvOpInBoundsPtrAccessChain)
        return use.index > 0 &&
               (sm_irrelevance(&s->facts, m, id) ||
                sm_op_of(m, sm_indexed_type(m, use.user, use.index)) == SpvOpTypeStruct);
    return (op == SpvOpFunctionCall && sm_is_pointer(m, id)) ||
           (op == SpvOpImageTexelPointer && use.index == 2) || is_atomic_scope(m, use);
}

static const char *why_not_use(const sm_state *s, sm_use use, sm_id synonym_type)
{
    const sm_module *m = &s->module;
    sm_id type = sm_type_of(m, sm_arg(m, use.user, use.index));
    if (!type || (type != synonym_type && !(sm_use_ignores_signedness(use) &&
                                            sm_types_equal_up_to_sign(m, type, synonym_type))))
        return "the synonym's type does not suit the use";
    return is_protected(s, use) ? "that operand cannot be replaced" : NULL;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->id_use_descriptor);
    SM_NEED(use.user, "there is no such use");
    sm_id id = t->id_use_descriptor->id_of_interest, synonym = t->synonymous_id;
    sm_trust trust = sm_synonymy(&s->facts, sm_whole(id), sm_whole(synonym));
    SM_NEED(trust, "the two are not known to be synonyms");
    SM_INAPPLICABLE_FOR(why_not_use(s, use, sm_type_of(m, synonym)));
    SM_NEED(sm_is_available_at_use(m, synonym, use.user, use.index),
            "the synonym is not available there");

    SM_UNSOUND_IF(trust != SM_TRUSTED, "it relies on an untrusted fact");
    SM_UNSOUND_FOR(sm_why_operand_is_fixed(m, use.user, use.index));
    SM_UNSOUND_IF(sm_is_marked(m, use.user, use.index) && !sm_is_plain_constant(m, synonym),
                  "the use is marked as a guard or a limit");
    SM_UNSOUND_IF(sm_is_decorated(m, id) || sm_is_decorated(m, synonym),
                  "a decoration would be gained or lost");
    SM_UNSOUND_IF(sm_is_undef(m, synonym), "uses of an undefined value need not agree");
    SM_UNSOUND_IF(sm_is_bad_index_at(m, synonym, use),
                  "an index would become a constant that is out of range");
    if (sm_is_pointer(m, synonym))
        SM_UNSOUND_FOR(sm_why_not_mention(m, synonym, sm_function_of(m, use.user)));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_use use = sm_resolve_use(&s->module, t->id_use_descriptor);
    sm_set_arg(&s->module, use.user, use.index, t->synonymous_id);
}

/* Some use, a short way on from `root`, of another id of the class. */
static sm_use find_use_after(sm_proposer *p, const sm_inst *root, sm_datum class)
{
    enum {
        LOOK_AHEAD = 16
    };
    sm_module *m = p->module;
    const sm_synonyms *synonyms = sm_trusted_synonyms(p->facts);
    const sm_inst *top = sm_at(m, root->parent);
    sm_inst *inst = sm_next(m, root);
    for (int steps = 0; inst && steps < LOOK_AHEAD; steps++, inst = sm_step_forward(p, inst, top))
        for (uint32_t i = 0; i < inst->arg_count; i++)
            if (sm_arg_is_id(m, inst, i) && sm_arg(m, inst, i) != root->id &&
                sm_class_of_id(synonyms, sm_arg(m, inst, i)) == class && sm_chance(p, 80))
                return (sm_use){.user = inst, .index = i};
    return (sm_use){0};
}

/* Some use of a whole value that is near the datum in its class. */
static sm_use find_use_in_class(sm_proposer *p, sm_datum datum)
{
    const sm_datum_info *data = sm_trusted_synonyms(p->facts)->data.items;
    sm_datum other = data[datum].next_member;
    for (int steps = 0; other != datum && steps < 4; steps++, other = data[other].next_member)
        if (!data[other].whole && sm_chance(p, 70))
            return sm_pick_use(p, data[other].root);
    return (sm_use){0};
}

/* Starts from the synonym, since uses that it dominates are few and lie close by. */
static void propose_once(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_synonyms *synonyms = sm_trusted_synonyms(p->facts);
    uint32_t count = synonyms->data.count;
    /* The newest have had the least chance to be used. */
    sm_datum datum = count - 1 - sm_below(p, sm_chance(p, 50) ? SM_MIN(count, 64) : count);
    sm_datum class = count ? sm_class_of(synonyms, datum) : 0;
    if (!class || synonyms->data.items[class].whole_values <= !synonyms->data.items[datum].whole)
        return;
    const sm_inst *root = sm_def(m, synonyms->data.items[datum].root);
    if (!root)
        return;
    sm_use use = sm_block_of(m, root) && sm_chance(p, 70) ? find_use_after(p, root, class)
                                                          : find_use_in_class(p, datum);
    if (!use.user || why_not_use(p->state, use, synonyms->data.items[datum].type) ||
        !sm_is_available_at_use(m, root->id, use.user, use.index))
        return;

    sm_data data = sm_datum_path(synonyms, m, datum);
    sm_id synonym = data.path.count ? sm_fresh(p) : root->id;
    const sm_inst *point = sm_point_of_use(m, use.user, use.index);
    if (data.path.count &&
        (sm_deadness_at(p->facts, m, point) || sm_is_marked(m, use.user, use.index) ||
         !SM_TRY(p, composite_extract, .instruction_to_insert_before = sm_describe(m, point),
                 .fresh_id = synonym, .composite_id = root->id, .n_index = data.path.count,
                 .index = (uint32_t *)data.path.words)))
        return;
    SM_TRY(p, replace_id_with_synonym, .id_use_descriptor = sm_describe_use(m, use.user, use.index),
           .synonymous_id = synonym);
}

static void propose(sm_proposer *p)
{
    uint32_t before = p->steps_left;
    for (int tries = 0; tries < 4 && p->steps_left == before; tries++)
        propose_once(p);
}

SM_DEFINE_KIND(replace_id_with_synonym,
               .summary = "Points a use at another id that is known to be equal", .staple = true);
