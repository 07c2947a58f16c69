#include "analysis/calls.h"
#include "facts/marks.h"
#include "ir/declarations.h"
#include "morph/define.h"
#include "morph/function/signature.h"

typedef Sm__ReplaceParamsWithStruct entry;

static sm_operands types_of(sm_module *m, sm_operands values)
{
    sm_id *types = sm_arena_new(&m->scratch, sm_id, values.count);
    for (uint32_t i = 0; i < values.count; i++)
        types[i] = sm_type_of(m, values.words[i]);
    return (sm_operands){types, values.count};
}

static sm_id struct_for(sm_module *m, sm_operands parameters)
{
    return sm_first_declared(m, (sm_declaration){SpvOpTypeStruct, 0, types_of(m, parameters)});
}

static sm_inst *function_of(const sm_module *m, sm_id parameter)
{
    return sm_function_of(m, sm_def(m, parameter));
}

static sm_map composite_ids(sm_module *m, const entry *t)
{
    return sm_map_of_pairs(m, t->caller_id_to_fresh_composite_id,
                           t->n_caller_id_to_fresh_composite_id);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_NEED(t->n_parameter_id && t->n_parameter_id <= SM_MAX_PARAMETERS,
            "the list is empty, or too long");
    sm_map listed = {.arena = &m->scratch};
    for (size_t i = 0; i < t->n_parameter_id; i++) {
        SM_INAPPLICABLE_FOR(sm_why_not_data_parameter(m, t->parameter_id[i]));
        SM_NEED(sm_map_add(&listed, t->parameter_id[i]) &&
                    function_of(m, t->parameter_id[i]) == function_of(m, t->parameter_id[0]),
                "the parameters repeat, or are of several functions");
    }
    sm_id type = struct_for(m, SM_LIST_OF(t, parameter_id));
    SM_NEED(type, "the struct type is missing");
    const sm_inst *function = function_of(m, t->parameter_id[0]);
    sm_inst_list calls = sm_calls_to(m, function);
    sm_map composites = composite_ids(m, t);
    for (uint32_t i = 0; i < calls.count; i++)
        SM_NEED(sm_map_get(&composites, calls.items[i]->id), "a call has no fresh id");

    SM_UNSOUND_FOR(sm_why_signature_is_fixed(m, function));
    SM_UNSOUND_IF(!sm_is_plain_type(m, type), "the struct is unfit for ordinary values");
    SM_UNSOUND_IF(sm_has_trait(m, type, SM_TRAIT_RELAXED), "the arguments may lose precision");
    for (size_t i = 0; i < t->n_parameter_id; i++)
        SM_UNSOUND_FOR(sm_why_parameter_must_stay(m, sm_def(m, t->parameter_id[i])));
    return SM_ALL_FINE;
}

/* The operands of each call: those that go into the struct, in its order, and the rest. */
typedef struct {
    sm_id_list packed, kept;
} partition;

static partition partition_arguments(sm_module *m, const entry *t, const sm_inst *function)
{
    partition indices = {0};
    sm_map is_packed = {.arena = &m->scratch};
    for (size_t i = 0; i < t->n_parameter_id; i++) {
        uint32_t index = sm_argument_index(m, sm_def(m, t->parameter_id[i]));
        sm_list_push(&m->scratch, &indices.packed, index);
        sm_map_add(&is_packed, index);
    }
    for (uint32_t index = 1, count = sm_parameter_count(m, function); index <= count; index++)
        if (!sm_map_get(&is_packed, index))
            sm_list_push(&m->scratch, &indices.kept, index);
    return indices;
}

static void pack_arguments(sm_module *m, sm_inst *call, const partition *indices, sm_id type,
                           sm_id id)
{
    sm_id members[SM_MAX_PARAMETERS];
    for (uint32_t i = 0; i < indices->packed.count; i++)
        members[i] = sm_arg(m, call, indices->packed.items[i]);
    const sm_inst *composite = sm_insert(m, sm_before(call), SpvOpCompositeConstruct, type, id,
                                         (sm_operands){members, indices->packed.count});
    bool any_marked = false;
    for (uint32_t i = 0; i < indices->packed.count; i++) {
        if (!sm_argument_is_marked(m, call, indices->packed.items[i]))
            continue;
        sm_mark_use(m, composite, i);
        any_marked = true;
    }
    sm_select_arguments(m, call, (sm_operands){indices->kept.items, indices->kept.count});
    sm_append_args(m, call, SM_OPERANDS(id));
    if (any_marked)
        sm_mark_use(m, call, call->arg_count - 1u);
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *function = function_of(m, t->parameter_id[0]);
    sm_id type = struct_for(m, SM_LIST_OF(t, parameter_id));
    partition indices = partition_arguments(m, t, function);
    sm_inst_list calls = sm_calls_to(m, function);
    sm_map composites = composite_ids(m, t);
    for (uint32_t i = 0; i < calls.count; i++)
        pack_arguments(m, calls.items[i], &indices, type,
                       sm_map_get(&composites, calls.items[i]->id));

    sm_append_parameter(m, function, type, t->fresh_parameter_id);
    for (uint32_t i = 0; i < t->n_parameter_id; i++)
        sm_replace_parameter(m, sm_def(m, t->parameter_id[i]), SpvOpCompositeExtract,
                             SM_OPERANDS(t->fresh_parameter_id, i));
    sm_retype_function(m, function, t->fresh_function_type_id);
}

/* Some of the function's parameters in a random order, and few enough to make a small struct. */
static sm_operands pick_members(sm_proposer *p, const sm_inst *function)
{
    enum {
        MOST_MEMBERS = 5
    };
    sm_module *m = p->module;
    sm_inst_list parameters = sm_parameters_of(m, function);
    const uint32_t *order = sm_draw_permutation(p, parameters.count);
    uint32_t wanted = sm_between(p, 1, MOST_MEMBERS), count = 0, leaves = 0;
    sm_id *ids = sm_new_words(p, wanted);
    for (uint32_t i = 0; i < parameters.count && count < wanted; i++) {
        const sm_inst *parameter = parameters.items[order[i]];
        sm_type_info type = sm_type_summary(m, parameter->type);
        if (type.traits & (SM_TRAITS_NOT_PLAIN | SM_TRAIT_RELAXED) || type.depth >= SM_MOST_DEPTH ||
            leaves + type.leaves > SM_MOST_LEAVES || sm_why_parameter_must_stay(m, parameter))
            continue;
        leaves += type.leaves;
        ids[count++] = parameter->id;
    }
    return (sm_operands){ids, count};
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *parameter = sm_pick_data_parameter(p);
    const sm_inst *function = parameter ? sm_function_of(m, parameter) : NULL;
    sm_operands members = function ? pick_members(p, function) : SM_NO_OPERANDS;
    if (!members.count)
        return;
    if (!struct_for(m, members))
        SM_TRY(p, add_type_struct, .fresh_id = sm_fresh(p), .n_member_type_id = members.count,
               .member_type_id = (uint32_t *)types_of(m, members).words);

    sm_inst_list calls = sm_calls_to(m, function);
    sm_pairs composites = {0};
    for (uint32_t i = 0; i < calls.count; i++)
        sm_add_pair(m, &composites, calls.items[i]->id, sm_fresh(p));
    const sm_id *ids = sm_fresh_list(p, 2);
    SM_TRY(p, replace_params_with_struct, .n_parameter_id = members.count,
           .parameter_id = (uint32_t *)members.words, .fresh_parameter_id = ids[0],
           .fresh_function_type_id = ids[1], .n_caller_id_to_fresh_composite_id = composites.count,
           .caller_id_to_fresh_composite_id = composites.items);
}

SM_DEFINE_KIND(replace_params_with_struct, .summary = "Passes several arguments as one struct",
               .fresh = {SM_FRESH(fresh_function_type_id), SM_FRESH(fresh_parameter_id),
                         SM_FRESH_IN(SM_MAP_VALUES, caller_id_to_fresh_composite_id)},
               .next = {SM_KIND_composite_extract, SM_KIND_permute_function_parameters});
