#include "analysis/effects.h"
#include "analysis/values.h"
#include "facts/marks.h"
#include "ir/features.h"
#include "morph/define.h"
#include "morph/hazards.h"

typedef Sm__ReplaceIrrelevantId entry;

/* The uses that spirv-fuzz protects. There are more that it should: see sm_why_operand_is_fixed. */
static bool is_protected(const sm_module *m, sm_use use)
{
    uint32_t op = use.user->op;
    if (sm_is_access_chain(op) || op == SpvOpPtrAccessChain || op == SpvOpInBoundsPtrAccessChain)
        return use.index > 0;
    return (op == SpvOpImageTexelPointer && use.index == 2) ||
           (sm_is_atomic_op(op) && sm_arg_role(m, use.user, use.index) == SM_ROLE_CONSTANT_ID &&
            sm_has_capability(m, SpvCapabilityShader));
}

static bool runs(const sm_state *s, sm_use use)
{
    const sm_module *m = &s->module;
    return sm_deadness_at(&s->facts, m, sm_point_of_use(m, use.user, use.index)) != SM_TRUSTED;
}

/* A selection that an entry added, on a constant that an entry added, is right either way. Its
 * condition is marked if the invocations must stay together. */
static bool is_free_choice(const sm_module *m, const sm_inst *branch)
{
    const sm_inst *merge = sm_merge_of(m, sm_block_of(m, branch));
    const sm_inst *condition = sm_def(m, sm_arg(m, branch, 0));
    return merge && merge->op == SpvOpSelectionMerge && !sm_is_original(m, merge) &&
           sm_is_constant_op(condition->op) && !sm_is_original(m, condition);
}

/* Why the instruction, if it runs, may not be right for every defined value of the operand. */
static const char *why_not_any_value(sm_state *s, const sm_inst *user)
{
    switch (user->op) {
    case SpvOpPhi:
    case SpvOpStore:
    case SpvOpVariable:
    case SpvOpFunctionCall:
    case SpvOpReturnValue:
        return NULL;
    case SpvOpBranchConditional:
    case SpvOpSwitch:
        return user->op == SpvOpBranchConditional && is_free_choice(&s->module, user)
                   ? NULL
                   : "the branch was not made to take any condition";
    default:
        return sm_is_pure_op(user->op) && !sm_may_trap(s, user) && !sm_is_partial(&s->module, user)
                   ? NULL
                   : "the instruction is not defined for all operands";
    }
}

/* Why no replacement at all is sound. */
static const char *why_use_must_stay(sm_state *s, sm_use use)
{
    sm_module *m = &s->module;
    if (sm_irrelevance(&s->facts, m, sm_arg(m, use.user, use.index)) != SM_TRUSTED)
        return "it relies on an untrusted fact";
    if (sm_is_marked(m, use.user, use.index))
        return "the use is marked as a guard or a limit";
    /* An initializer is fixed only in that it must stay a constant. */
    const char *reason =
        use.user->op == SpvOpVariable ? NULL : sm_why_operand_is_fixed(m, use.user, use.index);
    return reason || !runs(s, use) ? reason : why_not_any_value(s, use.user);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->id_use_descriptor);
    SM_NEED(use.user, "there is no such use");
    sm_id id = t->id_use_descriptor->id_of_interest, replacement = t->replacement_id;
    SM_NEED(sm_irrelevance(&s->facts, m, id), "the id is not irrelevant");
    SM_NEED(sm_type_of(m, id) && sm_type_of(m, replacement) == sm_type_of(m, id) &&
                sm_is_available_at_use(m, replacement, use.user, use.index),
            "the replacement has another type, or is not available there");
    SM_NEED(!is_protected(m, use), "that operand cannot be replaced");
    SM_NEED(use.user->op != SpvOpVariable || sm_is_any_constant(m, replacement),
            "an initializer must be a constant");

    SM_UNSOUND_FOR(why_use_must_stay(s, use));
    SM_UNSOUND_IF(sm_is_bad_index_at(m, replacement, use),
                  "an index would become a constant that is out of range");
    if (!runs(s, use) || sm_is_plain_constant(m, replacement))
        return SM_ALL_FINE;
    /* The value may flow on into a clamp, a branch or a livesafe function. */
    SM_UNSOUND_IF(!sm_is_surely_defined(m, replacement), "the replacement may be undefined");
    SM_UNSOUND_IF(sm_may_notice_divergence(m), "the replacement may part a subgroup");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_use use = sm_resolve_use(&s->module, t->id_use_descriptor);
    sm_set_arg(&s->module, use.user, use.index, t->replacement_id);
}

/* An id that is claimed to be irrelevant, or one of the last few results of a dead block. */
static const sm_inst *pick_irrelevant(sm_proposer *p)
{
    enum {
        LOOK_BACK = 8
    };
    const sm_inst *inst = sm_chance(p, 30) ? sm_pick_dead_point(p) : NULL, *chosen = NULL;
    for (uint32_t steps = 0, candidates = 0; inst && steps < LOOK_BACK; steps++) {
        if (inst->type && sm_is_mentioned(p->module, inst->id) && sm_below(p, ++candidates) == 0)
            chosen = inst;
        inst = sm_prev(p->module, inst);
    }
    return chosen ? chosen : sm_pick_claimed(p, SM_IRRELEVANT);
}

static bool is_other_of_type(sm_module *m, const sm_inst *value, uint32_t id)
{
    return value->type == sm_type_of(m, id) && value->id != id;
}

static bool is_defined_other_of_type(sm_module *m, const sm_inst *value, uint32_t id)
{
    return is_other_of_type(m, value, id) && sm_is_surely_defined(m, value->id);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *value = NULL;
    sm_use use = {0};
    for (int tries = 0; tries < 3 && !use.user && (value = pick_irrelevant(p)); tries++)
        use = sm_pick_use(p, value->id);
    if (!use.user || is_protected(m, use) || why_use_must_stay(p->state, use))
        return;
    const sm_inst *replacement = sm_pick_available(
        p, sm_point_of_use(m, use.user, use.index), sm_site_of_values(m, value->type),
        runs(p->state, use) ? is_defined_other_of_type : is_other_of_type, value->id);
    if (replacement)
        SM_TRY(p, replace_irrelevant_id,
               .id_use_descriptor = sm_describe_use(m, use.user, use.index),
               .replacement_id = replacement->id);
}

SM_DEFINE_KIND(replace_irrelevant_id,
               .summary = "Points a use whose value does not matter at another value",
               .staple = true);
