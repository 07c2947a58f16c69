#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "analysis/values.h"
#include "facts/reliance.h"
#include "ir/decorations.h"
#include "morph/define.h"
#include "morph/renaming.h"

typedef Sm__InlineFunction entry;

enum {
    /* Inlining into what was itself inlined would otherwise grow a module exponentially. */
    LARGEST_PROPOSED_CALLEE = 120
};

static sm_inst *callee_of(const sm_module *m, const sm_inst *call)
{
    return sm_def_as(m, sm_arg(m, call, 0), SpvOpFunction);
}

/* The results that a copy of the body needs new ids for, in layout order. */
static sm_inst_list results_of(sm_module *m, const sm_inst *callee, uint32_t most)
{
    sm_inst_list results = {0};
    const sm_inst *first = sm_entry_block(m, callee);
    sm_for_blocks(block, m, callee) {
        if (block != first)
            sm_list_push(&m->scratch, &results, block);
        sm_for_children(inst, m, block)
            if (inst->id)
                sm_list_push(&m->scratch, &results, inst);
        if (results.count > most)
            break;
    }
    return results;
}

/* A return must post-dominate the first block, so it can only be the function's one way out. */
static const char *find_return(sm_module *m, const sm_inst *callee, const sm_inst **returning)
{
    if (!callee || !sm_entry_block(m, callee))
        return "the callee has no body";
    uint32_t ways_out = 0;
    *returning = NULL;
    sm_for_blocks(block, m, callee) {
        uint32_t op = sm_terminator(m, block)->op;
        if (op == SpvOpKill || op == SpvOpUnreachable)
            return "the callee holds OpKill or OpUnreachable";
        if (sm_is_return(op) && !sm_is_reachable(m, block))
            return "the callee has an unreachable return";
        ways_out += !sm_is_branch(op) && sm_is_reachable(m, block);
        *returning = sm_is_return(op) ? block : *returning;
    }
    return *returning && ways_out > 1 ? "the callee returns early" : NULL;
}

/* A loop whose back edge is unreachable, as merge_function_returns makes, runs its body once. */
static bool may_run_again(sm_module *m, const sm_inst *block)
{
    const sm_inst *loop = sm_enclosing_loop(m, block);
    while (loop && !sm_back_edge_block(m, loop))
        loop = sm_enclosing_loop(m, sm_at(m, loop->parent));
    return loop;
}

static const char *why_body_is_unsound(sm_state *s, const sm_inst *call, const sm_inst *returning)
{
    sm_module *m = &s->module;
    const sm_inst *callee = callee_of(m, call);
    if (!returning || sm_enclosing_construct(m, returning))
        return "the callee does not return from outside all of its constructs";
    bool in_loop = may_run_again(m, sm_at(m, call->parent));
    sm_for_children(part, m, callee) {
        if (sm_needs_its_decorations(m, part->id))
            return "a parameter would lose its decorations";
        sm_for_children(inst, m, part) {
            if (sm_effects_of(m, inst) & SM_EFFECT_UNMODELLED)
                return "the callee holds an instruction that we have no model of";
            if (sm_needs_its_decorations(m, inst->id))
                return "a result would lose its decorations";
            if (in_loop && inst->op == SpvOpVariable && inst->arg_count > 1 &&
                sm_claim_on(&s->facts, SM_POINTEE_IRRELEVANT, inst->id) != SM_TRUSTED)
                return "a variable would no longer be initialised on each iteration";
        }
    }
    return NULL;
}

/* The copied blocks go just before the successor, and the call's id with them. */
static bool fits_before_successor(sm_module *m, const sm_inst *call)
{
    const sm_inst *block = sm_at(m, call->parent), *successor = sm_sole_successor(m, block);
    sm_for_uses(use, m, call->id) {
        const sm_inst *where = sm_block_of(m, use.user);
        if (where && use.user->op != SpvOpPhi && where->order < successor->order)
            return false;
    }
    return sm_is_reachable(m, block) && block->order < successor->order;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *call = sm_def_as(m, t->function_call_id, SpvOpFunctionCall), *returning;
    SM_NEED(call && sm_next(m, call)->op == SpvOpBranch,
            "there is no such call just before an OpBranch");
    SM_NEED(sm_op_of(m, call->type) != SpvOpTypeVoid || !sm_is_mentioned(m, call->id),
            "the void call's id is mentioned");
    const sm_inst *callee = callee_of(m, call);
    SM_INAPPLICABLE_FOR(find_return(m, callee, &returning));
    sm_map ids = sm_map_of_pairs(m, t->result_id_map, t->n_result_id_map);
    sm_for_children(part, m, callee)
        SM_NEED(part->op != SpvOpFunctionParameter || !sm_map_get(&ids, part->id),
                "the map names a parameter");
    SM_NEED(sm_can_borrow_ids(s, sm_count_unmapped(results_of(m, callee, UINT32_MAX), &ids)),
            "a result has no fresh id");

    SM_UNSOUND_FOR(why_body_is_unsound(s, call, returning));
    SM_UNSOUND_IF(sm_needs_its_decorations(m, call->id), "the call would lose its decorations");
    SM_UNSOUND_IF(sm_next_block(m, sm_entry_block(m, callee)) && !fits_before_successor(m, call),
                  "a result would be laid out after its use");
    const sm_inst *parameter = sm_first(m, callee);
    for (uint32_t i = 1; i < call->arg_count; i++, parameter = sm_next(m, parameter)) {
        SM_UNSOUND_IF(sm_is_undef(m, sm_arg(m, call, i)),
                      "the uses of an undefined argument could then differ");
        SM_UNSOUND_IF(sm_is_bad_index_for(m, sm_arg(m, call, i), parameter->id),
                      "an index would become a constant that is out of range");
    }
    return SM_ALL_FINE;
}

typedef struct {
    sm_map renames;
    sm_map marked_parameters;
    sm_inst *block, *next_block;
    sm_id call_id, call_type;
} inlining;

/* An irrelevant argument may have any value, but the uses of a parameter have to agree on one. */
static bool must_keep_argument(const sm_state *s, const sm_inst *call, uint32_t index,
                               const sm_inst *parameter)
{
    return sm_is_marked(&s->module, call, index) ||
           (sm_irrelevance(&s->facts, &s->module, sm_arg(&s->module, call, index)) &&
            sm_claim_on(&s->facts, SM_IRRELEVANT, parameter->id) != SM_TRUSTED &&
            sm_deadness_at(&s->facts, &s->module, call) != SM_TRUSTED);
}

static void map_ids(sm_state *s, const entry *t, const sm_inst *call, inlining *in)
{
    sm_module *m = &s->module;
    const sm_inst *callee = callee_of(m, call);
    sm_map given = sm_map_of_pairs(m, t->result_id_map, t->n_result_id_map);
    sm_inst_list results = results_of(m, callee, UINT32_MAX);
    sm_map_reserve(&in->renames, results.count + call->arg_count);
    for (uint32_t i = 0; i < results.count; i++)
        sm_map_put(&in->renames, results.items[i]->id,
                   sm_mapped_or_borrowed(s, &given, results.items[i]->id));
    sm_map_put(&in->renames, sm_entry_block(m, callee)->id, in->block->id);
    const sm_inst *parameter = sm_first(m, callee);
    for (uint32_t i = 1; i < call->arg_count; i++, parameter = sm_next(m, parameter)) {
        sm_map_put(&in->renames, parameter->id, sm_arg(m, call, i));
        if (must_keep_argument(s, call, i, parameter))
            sm_map_add(&in->marked_parameters, parameter->id);
    }
}

static void copy_instruction(sm_module *m, const inlining *in, const sm_inst *inst,
                             const sm_inst *block)
{
    sm_place place = inst->op == SpvOpVariable
                         ? sm_start_of(sm_entry_block(m, sm_at(m, block->parent)))
                         : sm_end_of(block);
    sm_inst *copy = sm_insert_renamed_copy(m, place, inst, &in->renames);
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (sm_arg_is_id(m, inst, i) && sm_map_get(&in->marked_parameters, sm_arg(m, inst, i)))
            sm_mark_use(m, copy, i);
    if (!sm_is_return(copy->op))
        return;
    if (copy->op == SpvOpReturnValue) {
        const sm_inst *result = sm_insert(m, sm_before(copy), SpvOpCopyObject, in->call_type,
                                          in->call_id, SM_OPERANDS(sm_arg(m, copy, 0)));
        if (sm_is_marked(m, copy, 0) || sm_feeds_marked_use(m, result->id))
            sm_mark_operands(m, result);
    }
    sm_rewrite(m, copy, SpvOpBranch, SM_OPERANDS(in->next_block->id));
    sm_rename_phi_parent(m, in->next_block, in->block->id, block->id);
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *call = sm_def(m, t->function_call_id), *block = sm_at(m, call->parent);
    const sm_inst *callee = callee_of(m, call);
    inlining in = {{.arena = &m->scratch},
                   {.arena = &m->scratch},
                   block,
                   sm_sole_successor(m, block),
                   call->id,
                   call->type};
    map_ids(s, t, call, &in);
    sm_remove_names_and_decorations(m, call->id);
    sm_remove(m, sm_next(m, call));
    sm_remove(m, call);

    sm_for_blocks(original, m, callee) {
        if (original != sm_entry_block(m, callee))
            block = sm_insert_renamed_copy(m, sm_before(in.next_block), original, &in.renames);
        sm_for_children(inst, m, original)
            copy_instruction(m, &in, inst, block);
    }
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *call = SM_PICK_OP(p, SpvOpFunctionCall), *returning;
    if (!call || !callee_of(m, call))
        return;
    sm_inst_list results = results_of(m, callee_of(m, call), LARGEST_PROPOSED_CALLEE);
    if (results.count > LARGEST_PROPOSED_CALLEE || find_return(m, callee_of(m, call), &returning))
        return;
    const sm_inst *block = sm_at(m, call->parent), *next = sm_sole_successor(m, block);
    bool ends_block = sm_next(m, call)->op == SpvOpBranch && next->order > block->order;
    if (!ends_block && !sm_supply_split(p, sm_next(m, call)))
        return;
    sm_pairs ids = sm_fresh_ids_for(p, results);
    SM_TRY(p, inline_function, .function_call_id = call->id, .n_result_id_map = ids.count,
           .result_id_map = ids.items);
}

SM_DEFINE_KIND(inline_function, .summary = "Replaces a call with a copy of the callee's body",
               .fresh = {SM_FRESH_IN(SM_MAP_VALUES, result_id_map)},
               .next = {SM_KIND_outline_function, SM_KIND_merge_blocks});
