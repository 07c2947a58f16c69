#include "analysis/calls.h"
#include "analysis/effects.h"
#include "analysis/pointers.h"
#include "analysis/values.h"
#include "facts/marks.h"
#include "morph/define.h"
#include "morph/function/livesafe.h"
#include "morph/hazards.h"

typedef Sm__FunctionCall entry;

static bool is_memory_object(const sm_inst *value)
{
    return value->op == SpvOpVariable || value->op == SpvOpFunctionParameter;
}

static const char *why_not_arguments(sm_state *s, const entry *t, const sm_inst *point, bool dead)
{
    sm_module *m = &s->module;
    const sm_inst *callee = sm_def(m, t->callee_id), *parameter = sm_first(m, callee);
    if (t->n_argument_id != sm_parameter_count(m, callee))
        return "there is not one argument for each parameter";
    for (size_t i = 0; i < t->n_argument_id; i++, parameter = sm_next(m, parameter)) {
        sm_id argument = t->argument_id[i];
        if (sm_type_of(m, argument) != parameter->type ||
            !sm_is_available_before(m, argument, point))
            return "an argument has another type, or is not available there";
        if (sm_is_pointer(m, argument) && !is_memory_object(sm_def(m, argument)))
            return "a pointer argument is neither a variable nor a parameter";
        if (sm_is_pointer(m, argument) && !dead &&
            !sm_claim_on(&s->facts, SM_POINTEE_IRRELEVANT, argument))
            return "the block is live and an argument points to relevant memory";
    }
    return NULL;
}

static const char *why_pointer_is_unsound(sm_state *s, const entry *t, size_t index,
                                          const sm_inst *caller, bool runs)
{
    sm_module *m = &s->module;
    sm_id pointer = t->argument_id[index];
    uint32_t storage_class = sm_storage_class(m, sm_type_of(m, pointer));
    if (storage_class != SpvStorageClassFunction && storage_class != SpvStorageClassPrivate &&
        (runs || (storage_class != SpvStorageClassWorkgroup &&
                  storage_class != SpvStorageClassUniformConstant)))
        return "a pointer of that storage class cannot be passed";
    if (runs && sm_claim_on(&s->facts, SM_POINTEE_IRRELEVANT, pointer) != SM_TRUSTED)
        return "it relies on an untrusted fact";
    if (runs && !sm_can_set_aside(s, pointer))
        return "the callee could read an undefined value through an argument";
    for (size_t earlier = 0; runs && earlier < index; earlier++)
        if (t->argument_id[earlier] == pointer)
            return "two parameters would alias";
    return sm_why_not_mention(m, pointer, caller);
}

static const char *why_not_under(sm_module *m, const sm_inst *inst, const sm_inst *caller,
                                 bool runs)
{
    uint32_t effects = sm_effects_of(m, inst);
    if (effects & SM_EFFECT_SPECIAL ||
        (effects & SM_EFFECT_FRAGMENT_ONLY && !sm_runs_only_in(m, caller, SM_STAGE_FRAGMENT)))
        return "the callee holds an instruction that the stage may not allow";
    if (runs && effects & (SM_EFFECT_CONVERGENT | SM_EFFECT_FRAGMENT_ONLY))
        return "the callee may not be run by just any invocations";
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        if (sm_arg_role(m, inst, i) == SM_ROLE_CONSTANT_ID &&
            !sm_runs_only_in(m, caller, SM_STAGE_COMPUTE))
            return "the callee names a scope that the stage may not allow";
        const sm_inst *used = sm_arg_is_id(m, inst, i) ? sm_def(m, sm_arg(m, inst, i)) : NULL;
        if (!used || used->parent != SM_GLOBALS)
            continue;
        if (used->op == SpvOpVariable ? sm_why_not_mention(m, used->id, caller) != NULL
                                      : sm_is_stage_bound_constant(m, used->id))
            return "the callee uses a global that the caller may not";
    }
    return NULL;
}

/* Even a call that never runs makes all below it part of the caller's entry points. */
static const char *why_not_call_tree(sm_module *m, sm_inst *callee, const sm_inst *caller,
                                     bool runs)
{
    sm_map seen = {.arena = &m->scratch};
    sm_inst_list pending = {0};
    sm_list_push(&m->scratch, &pending, callee);
    while (pending.count) {
        const sm_inst *function = pending.items[--pending.count];
        if ((!runs && sm_is_in_call_trees_of(m, function, caller)) ||
            !sm_map_add(&seen, function->self))
            continue;
        sm_for_blocks(block, m, function) {
            sm_for_children(inst, m, block) {
                const char *reason = why_not_under(m, inst, caller, runs);
                if (reason)
                    return reason;
                if (inst->op == SpvOpFunctionCall)
                    sm_list_push(&m->scratch, &pending, sm_def(m, sm_arg(m, inst, 0)));
            }
        }
    }
    return NULL;
}

static const char *why_not_callee(sm_module *m, const sm_inst *callee, const sm_inst *point)
{
    if (!callee || sm_is_entry_point(m, callee))
        return "the callee is no function, or is an entry point";
    return sm_reaches_by_calls(m, callee, sm_function_of(m, point)) ? "the call would recurse"
                                                                    : NULL;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *point = sm_resolve(m, t->instruction_to_insert_before);
    sm_inst *callee = sm_def_as(m, t->callee_id, SpvOpFunction);
    SM_NEED(point && sm_can_insert_before(m, point), "nothing can be inserted there");
    SM_INAPPLICABLE_FOR(why_not_callee(m, callee, point));
    sm_trust dead = sm_deadness_at(&s->facts, m, point);
    sm_trust livesafe = sm_claim_on(&s->facts, SM_LIVESAFE, t->callee_id);
    SM_NEED(dead || livesafe, "the block is live and the callee is not livesafe");
    SM_INAPPLICABLE_FOR(why_not_arguments(s, t, point, dead));

    const sm_inst *caller = sm_function_of(m, point);
    bool runs = dead != SM_TRUSTED;
    SM_UNSOUND_IF(runs && livesafe != SM_TRUSTED, "it relies on an untrusted fact");
    SM_UNSOUND_IF(sm_callers_of(m, caller)->promises_purity,
                  "the caller is declared to keep away from global memory");
    for (size_t i = 0; i < t->n_argument_id; i++) {
        SM_UNSOUND_IF(sm_op_of(m, t->argument_id[i]) == SpvOpSampledImage,
                      "an OpSampledImage cannot be passed");
        if (sm_is_pointer(m, t->argument_id[i]))
            SM_UNSOUND_FOR(why_pointer_is_unsound(s, t, i, caller, runs));
        else
            SM_UNSOUND_IF(runs && !sm_is_surely_defined(m, t->argument_id[i]),
                          "the callee could branch on an undefined argument");
    }
    SM_UNSOUND_FOR(why_not_call_tree(m, callee, caller, runs));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *call =
        sm_insert_call(m, sm_before(sm_resolve(m, t->instruction_to_insert_before)), t->fresh_id,
                       sm_def(m, t->callee_id), SM_LIST_OF(t, argument_id));
    if (sm_deadness_at(&s->facts, m, call) == SM_TRUSTED)
        return;
    for (size_t i = 0; i < t->n_argument_id; i++)
        sm_set_aside(&s->facts, t->argument_id[i]);
    /* Arguments that came to differ between invocations would part them within the callee. */
    if (sm_may_notice_divergence(m))
        sm_mark_operands(m, call);
}

static bool is_memory_object_of_type(sm_module *m, const sm_inst *value, uint32_t type)
{
    (void)m;
    return value->type == type && is_memory_object(value);
}

static sm_id propose_argument(sm_proposer *p, const sm_inst *point, sm_id type, bool dead)
{
    sm_module *m = p->module;
    if (!sm_pointee_type(m, type))
        return dead ? sm_supply_value(p, point, type)
                    : sm_supply_zero(p, type, SM_IRRELEVANT_CONSTANT);
    const sm_inst *existing =
        dead ? sm_pick_available(p, point, SM_SITE_POINTER, is_memory_object_of_type, type) : NULL;
    return existing ? existing->id : sm_supply_variable(p, type, sm_function_of(m, point));
}

static void propose(sm_proposer *p)
{
    enum {
        MOST_PROPOSED_ARGUMENTS = 8
    };
    sm_module *m = p->module;
    const sm_inst *livesafe = sm_chance(p, 50) ? sm_pick_claimed(p, SM_LIVESAFE) : NULL;
    const sm_inst *callee = livesafe ? livesafe : sm_pick(p, SM_SITE_FUNCTION);
    const sm_inst *point = livesafe ? sm_pick_point(p) : sm_pick_dead_point(p);
    if (!point || why_not_callee(m, callee, point))
        return;
    uint32_t count = sm_parameter_count(m, callee);
    if (count > MOST_PROPOSED_ARGUMENTS && sm_chance(p, 90))
        return;

    sm_id *arguments = sm_new_words(p, count);
    const sm_inst *parameter = sm_first(m, callee);
    for (uint32_t i = 0; i < count; i++, parameter = sm_next(m, parameter))
        if (!(arguments[i] = propose_argument(p, point, parameter->type, !livesafe)))
            return;
    SM_TRY(p, function_call, .fresh_id = sm_fresh(p), .callee_id = callee->id,
           .n_argument_id = count, .argument_id = arguments,
           .instruction_to_insert_before = sm_describe(m, point));
}

SM_DEFINE_KIND(function_call, .summary = "Adds a call in dead code, or to a livesafe function",
               .fresh = {SM_FRESH(fresh_id)},
               .next = {SM_KIND_inline_function, SM_KIND_replace_irrelevant_id});
