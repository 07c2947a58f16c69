#include <assert.h>

#include "analysis/calls.h"
#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "analysis/region.h"
#include "facts/reliance.h"
#include "ir/declarations.h"
#include "ir/decorations.h"
#include "morph/declare/rules.h"
#include "morph/define.h"
#include "morph/pick_region.h"
#include "morph/renaming.h"

typedef Sm__OutlineFunction entry;

typedef struct {
    sm_region region;
    sm_inst_list inputs, outputs;
    sm_map input_ids, output_ids;
} outline;

static const char *find_outline(sm_module *m, sm_inst *first, sm_inst *last, outline *o)
{
    if (!first || !last)
        return "a block is missing";
    if (sm_body_start(m, first)->prev)
        return "the entry begins with a phi or a variable";
    if (sm_loop_merge_of(m, first) || sm_loop_merge_of(m, last) || sm_is_merge_block(m, last) ||
        sm_is_continue_target(m, last))
        return "the entry or the exit has a role in a construct";
    const char *reason = sm_find_region(m, first, last, &o->region);
    if (reason)
        return reason;
    if (sm_region_is_entered_from_unreachable_block(m, &o->region))
        return "an unreachable block branches into the region";

    o->inputs = sm_region_inputs(m, &o->region);
    o->outputs = sm_region_outputs(m, &o->region);
    for (uint32_t i = 0; i < o->inputs.count; i++) {
        const sm_inst *input = o->inputs.items[i];
        if (sm_is_pointer(m, input->id) && input->op != SpvOpVariable &&
            input->op != SpvOpFunctionParameter)
            return "a pointer that the region uses could not be an argument";
    }
    for (uint32_t i = 0; i < o->outputs.count; i++)
        if (sm_is_pointer(m, o->outputs.items[i]->id))
            return "a pointer that the region makes is used outside it";
    return NULL;
}

static const char *read_outline(sm_module *m, const entry *t, outline *o)
{
    o->input_ids = sm_map_of_pairs(m, t->input_id_to_fresh_id, t->n_input_id_to_fresh_id);
    o->output_ids = sm_map_of_pairs(m, t->output_id_to_fresh_id, t->n_output_id_to_fresh_id);
    return find_outline(m, sm_def_as(m, t->entry_block, SpvOpLabel),
                        sm_def_as(m, t->exit_block, SpvOpLabel), o);
}

static const char *why_not_pass(sm_module *m, sm_inst_list values)
{
    if (values.count > SM_MAX_PARAMETERS)
        return "too many values cross the region's boundary";
    for (uint32_t i = 0; i < values.count; i++) {
        const sm_inst *value = values.items[i];
        sm_id pointee = sm_pointee_type(m, value->type);
        if (sm_why_not_sound_part(m, pointee ? pointee : value->type) ||
            sm_storage_class(m, value->type) == SpvStorageClassPhysicalStorageBuffer)
            return "a value of that type cannot cross the region's boundary";
        if (sm_needs_its_decorations(m, value->id))
            return "a value would lose its decorations";
    }
    return NULL;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    outline o = {0};
    SM_INAPPLICABLE_FOR(read_outline(m, t, &o));
    SM_NEED(o.outputs.count || sm_void_type(m), "there is no void type");
    SM_NEED(o.inputs.count < SM_MAX_ARGS && o.outputs.count < SM_MAX_ARGS,
            "the region is too large");
    SM_NEED(sm_can_borrow_ids(s, sm_count_unmapped(o.inputs, &o.input_ids) +
                                     sm_count_unmapped(o.outputs, &o.output_ids)),
            "an input or output has no fresh id");

    SM_UNSOUND_FOR(why_not_pass(m, o.inputs));
    SM_UNSOUND_FOR(why_not_pass(m, o.outputs));
    for (uint32_t i = 0; i < o.outputs.count; i++)
        SM_UNSOUND_IF(!sm_dominates(m, sm_at(m, o.outputs.items[i]->parent), o.region.exit),
                      "an output that only unreachable code uses does not dominate the exit");
    for (uint32_t i = 0; i < o.region.blocks.count; i++)
        SM_UNSOUND_IF(sm_effects_of_block(m, o.region.blocks.items[i]) & SM_EFFECT_UNMODELLED,
                      "the region holds an instruction that we have no model of");
    return SM_ALL_FINE;
}

static bool is_void(const sm_module *m, const sm_inst *value)
{
    return sm_op_of(m, value->type) == SpvOpTypeVoid;
}

static sm_inst *declare_function(sm_state *s, const entry *t, const outline *o)
{
    sm_module *m = &s->module;
    sm_id_list members = {0}, signature = {0};
    for (uint32_t i = 0; i < o->outputs.count; i++)
        if (!is_void(m, o->outputs.items[i]))
            sm_list_push(&m->scratch, &members, o->outputs.items[i]->type);
    sm_id result = o->outputs.count ? t->new_function_struct_return_type_id : sm_void_type(m);
    if (o->outputs.count)
        sm_declare(s, SpvOpTypeStruct, 0, result, (sm_operands){members.items, members.count});

    sm_list_push(&m->scratch, &signature, result);
    for (uint32_t i = 0; i < o->inputs.count; i++)
        sm_list_push(&m->scratch, &signature, o->inputs.items[i]->type);
    sm_operands types = {signature.items, signature.count};
    sm_id type = sm_first_declared(m, (sm_declaration){SpvOpTypeFunction, 0, types});
    if (!type)
        type = sm_declare(s, SpvOpTypeFunction, 0, t->new_function_type_id, types)->id;

    sm_inst *function =
        sm_insert(m, sm_end_of_section(SM_FUNCTIONS), SpvOpFunction, result, t->new_function_id,
                  SM_OPERANDS(SpvFunctionControlMaskNone, type));
    for (uint32_t i = 0; i < o->inputs.count; i++) {
        const sm_inst *input = o->inputs.items[i];
        sm_id parameter = sm_map_get(&o->input_ids, input->id);
        sm_insert(m, sm_end_of(function), SpvOpFunctionParameter, input->type, parameter,
                  SM_NO_OPERANDS);
        sm_add_claim(&s->facts, m, SM_POINTEE_IRRELEVANT, parameter,
                     sm_claim_on(&s->facts, SM_POINTEE_IRRELEVANT, input->id));
    }
    return function;
}

/* Leaves the entry block with only the exit's merge instruction and terminator. Returns the block
 * of the new function that now lacks a terminator. */
static sm_inst *move_region(sm_module *m, const entry *t, const sm_region *region,
                            sm_inst *function)
{
    sm_inst *tail = sm_block_tail(m, region->exit);
    sm_inst *first = sm_insert(m, sm_end_of(function), SpvOpLabel, 0,
                               t->new_function_region_entry_block, SM_NO_OPERANDS);
    sm_for_children_safe(inst, m, region->entry)
        sm_move(m, inst, sm_end_of(first));
    for (sm_inst *next; tail; tail = next) {
        next = sm_next(m, tail);
        sm_move(m, tail, sm_end_of(region->entry));
    }
    for (uint32_t i = 0; i < region->blocks.count; i++)
        if (region->blocks.items[i] != region->entry)
            sm_move(m, region->blocks.items[i], sm_end_of(function));
    sm_insert(m, sm_end_of(function), SpvOpFunctionEnd, 0, 0, SM_NO_OPERANDS);
    return region->exit == region->entry ? first : region->exit;
}

/* Each output moves to its fresh id, and its old id goes to the caller's extraction of it. */
static void return_outputs(sm_module *m, const entry *t, const outline *o,
                           const sm_inst *last_block, sm_place after_call)
{
    sm_id_list members = {0};
    for (uint32_t i = 0; i < o->outputs.count; i++) {
        sm_inst *output = o->outputs.items[i];
        sm_id old = output->id;
        sm_set_result_id(m, output, sm_map_get(&o->output_ids, old));
        if (is_void(m, output)) {
            sm_insert(m, after_call, SpvOpUndef, output->type, old, SM_NO_OPERANDS);
            continue;
        }
        sm_insert(m, after_call, SpvOpCompositeExtract, output->type, old,
                  SM_OPERANDS(t->new_caller_result_id, members.count));
        sm_list_push(&m->scratch, &members, output->id);
    }
    if (!o->outputs.count) {
        sm_insert(m, sm_end_of(last_block), SpvOpReturn, 0, 0, SM_NO_OPERANDS);
        return;
    }
    sm_insert(m, sm_end_of(last_block), SpvOpCompositeConstruct,
              t->new_function_struct_return_type_id, t->new_callee_result_id,
              (sm_operands){members.items, members.count});
    sm_insert(m, sm_end_of(last_block), SpvOpReturnValue, 0, 0,
              SM_OPERANDS(t->new_callee_result_id));
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    outline o = {0};
    const char *objection = read_outline(m, t, &o);
    assert(!objection);
    sm_borrow_missing_ids(s, o.inputs, &o.input_ids);
    sm_borrow_missing_ids(s, o.outputs, &o.output_ids);
    sm_raise_bound(
        m, sm_highest_fresh_id(&m->scratch, (sm_entry){SM_KIND_outline_function, &t->base}));

    sm_map renames = {.arena = &m->scratch};
    sm_id *arguments = sm_arena_new(&m->scratch, sm_id, o.inputs.count);
    for (uint32_t i = 0; i < o.inputs.count; i++) {
        arguments[i] = o.inputs.items[i]->id;
        sm_map_put(&renames, arguments[i], sm_map_get(&o.input_ids, arguments[i]));
    }
    for (uint32_t i = 0; i < o.outputs.count; i++)
        sm_map_put(&renames, o.outputs.items[i]->id,
                   sm_map_get(&o.output_ids, o.outputs.items[i]->id));
    sm_map_put(&renames, t->entry_block, t->new_function_region_entry_block);

    const sm_inst *caller = sm_at(m, o.region.entry->parent);
    sm_inst *function = declare_function(s, t, &o);
    const sm_inst *last_block = move_region(m, t, &o.region, function);
    sm_for_blocks(block, m, function)
        sm_for_children(inst, m, block)
            sm_rename_operands(m, inst, &renames);
    sm_for_successors(edge, m, o.region.entry)
        sm_rename_phi_parent(m, edge.block, t->exit_block, t->entry_block);

    sm_place place = sm_start_of(o.region.entry);
    const sm_inst *call = sm_insert_call(m, place, t->new_caller_result_id, function,
                                         (sm_operands){arguments, o.inputs.count});
    for (uint32_t i = 0; i < o.inputs.count; i++)
        if (sm_feeds_marked_use(m, sm_renamed(&renames, arguments[i])))
            sm_mark_use(m, call, i + 1);
    return_outputs(m, t, &o, last_block, place);

    sm_add_claim(&s->facts, m, SM_DEAD, t->new_function_region_entry_block,
                 sm_claim_on(&s->facts, SM_DEAD, t->entry_block));
    /* What made the whole harmless, a guard or a clamp, may have stayed behind. */
    if (sm_claim_on(&s->facts, SM_LIVESAFE, caller->id))
        sm_add_claim(&s->facts, m, SM_LIVESAFE, function->id, SM_UNTRUSTED);
}

static void propose(sm_proposer *p)
{
    sm_inst *first = sm_pick_region_entry(p);
    if (!first)
        return;
    sm_inst *last = sm_supply_body_block(p, sm_pick_region_exit(p, first));
    outline o = {0};
    if (find_outline(p->module, first, last, &o))
        return;
    sm_pairs inputs = sm_fresh_ids_for(p, o.inputs), outputs = sm_fresh_ids_for(p, o.outputs);
    const sm_id *ids = sm_fresh_list(p, 6);
    SM_TRY(p, outline_function, .entry_block = first->id, .exit_block = o.region.exit->id,
           .new_function_struct_return_type_id = ids[0], .new_function_type_id = ids[1],
           .new_function_id = ids[2], .new_function_region_entry_block = ids[3],
           .new_caller_result_id = ids[4], .new_callee_result_id = ids[5],
           .n_input_id_to_fresh_id = inputs.count, .input_id_to_fresh_id = inputs.items,
           .n_output_id_to_fresh_id = outputs.count, .output_id_to_fresh_id = outputs.items);
}

SM_DEFINE_KIND(outline_function, .summary = "Moves a region into a new function",
               .fresh = {SM_FRESH(new_function_struct_return_type_id),
                         SM_FRESH(new_function_type_id), SM_FRESH(new_function_id),
                         SM_FRESH(new_function_region_entry_block), SM_FRESH(new_caller_result_id),
                         SM_FRESH(new_callee_result_id),
                         SM_FRESH_IN(SM_MAP_VALUES, input_id_to_fresh_id),
                         SM_FRESH_IN(SM_MAP_VALUES, output_id_to_fresh_id)},
               .next = {SM_KIND_function_call, SM_KIND_inline_function});
