#include "analysis/calls.h"
#include "morph/data/carrier.h"
#include "morph/data/nest.h"
#include "morph/data/operand.h"

typedef Sm__RouteThroughCall entry;

/* Sequences hold these numbers. */
typedef enum {
    BY_VALUE,
    FROM_POINTER, /* which the callee then overwrites */
    TO_POINTER,
    SWAP_POINTERS,
    EARLY_RETURN, /* on a flag that is initialized anew in each call */
    FORM_COUNT,
} form;

typedef struct {
    sm_inst *function;
    sm_id parameters[2];
} helper;

static uint32_t ids_needed(size_t depth)
{
    enum {
        FOR_FUNCTION_AND_CALL = 22
    };
    return FOR_FUNCTION_AND_CALL + (uint32_t)depth * (SM_IDS_OF_LEVEL + SM_IDS_OF_DECOY + 2);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    SM_INAPPLICABLE_FOR(sm_why_not_carry_operand(s, sm_resolve_use(m, t->use)));
    SM_INAPPLICABLE_FOR(
        sm_why_not_nest(m, SM_NESTING_OF(t), sm_type_of(m, t->use->id_of_interest)));
    SM_NEED(t->form < FORM_COUNT, "there is no such form");
    SM_NEED(t->function_control <= SpvFunctionControlDontInlineMask,
            "the control is not about inlining alone");
    SM_NEED_IDS(t, ids_needed(t->n_levels));
    return SM_ALL_FINE;
}

static void start_block(sm_builder *b, const helper *h, sm_id label)
{
    sm_place before_end = sm_before(sm_at(b->m, h->function->last));
    b->place = sm_end_of(sm_insert(b->m, before_end, SpvOpLabel, 0, label, SM_NO_OPERANDS));
}

/* `signature` is the result's type and then the parameters'. */
static helper start_helper(sm_builder *b, uint32_t control, sm_operands signature)
{
    sm_id type = sm_declare_once(b, SpvOpTypeFunction, 0, signature);
    helper h = {.function =
                    sm_insert(b->m, sm_end_of_section(SM_FUNCTIONS), SpvOpFunction,
                              signature.words[0], sm_take_id(b), SM_OPERANDS(control, type))};
    b->place = sm_end_of(h.function);
    b->line = 0;
    for (uint32_t i = 1; i < signature.count; i++)
        h.parameters[i - 1] =
            sm_emit(b, SpvOpFunctionParameter, signature.words[i], SM_NO_OPERANDS);
    sm_emit(b, SpvOpFunctionEnd, 0, SM_NO_OPERANDS);
    start_block(b, &h, sm_take_id(b));
    return h;
}

static void return_early(sm_builder *b, const helper *h, sm_id decoy)
{
    sm_id boolean = sm_declare_bool_type(b);
    sm_id yes = sm_declare_once(b, SpvOpConstantTrue, boolean, SM_NO_OPERANDS);
    sm_id no = sm_declare_once(b, SpvOpConstantFalse, boolean, SM_NO_OPERANDS);
    sm_id flag = sm_new_local_variable(b, h->function, boolean, yes);
    sm_id is_fresh = sm_emit_load(b, flag), early = sm_take_id(b), late = sm_take_id(b);
    sm_emit_store(b, flag, no);
    sm_emit(b, SpvOpSelectionMerge, 0, SM_OPERANDS(late, SpvSelectionControlMaskNone));
    sm_emit(b, SpvOpBranchConditional, 0, SM_OPERANDS(is_fresh, early, late));
    start_block(b, h, early);
    sm_emit(b, SpvOpReturnValue, 0, SM_OPERANDS(h->parameters[0]));
    start_block(b, h, late);
    sm_emit(b, SpvOpReturnValue, 0, SM_OPERANDS(decoy));
}

static void write_body(sm_builder *b, const helper *h, form how, sm_id type)
{
    sm_id first = h->parameters[0], second = h->parameters[1], value = first;
    if (how == EARLY_RETURN) {
        return_early(b, h, sm_declare_decoy(b, type));
        return;
    }
    if (how == FROM_POINTER || how == SWAP_POINTERS) {
        value = sm_emit_load(b, first);
        sm_emit_store(b, first, second ? sm_emit_load(b, second) : sm_declare_decoy(b, type));
    }
    if (second)
        sm_emit_store(b, second, value);
    sm_emit(b, second ? SpvOpReturn : SpvOpReturnValue, 0, (sm_operands){&value, !second});
}

/* The first argument brings the value. A second, if there is one, takes it back. */
static sm_id pass_through(sm_builder *b, const entry *t, sm_id value)
{
    sm_module *m = b->m;
    sm_id type = sm_type_of(m, value), arguments[2] = {value, 0};
    if (t->form == FROM_POINTER || t->form == SWAP_POINTERS) {
        arguments[0] = sm_new_carrier(b, SpvStorageClassFunction, type, 0);
        sm_emit_store(b, arguments[0], value);
    }
    if (t->form == TO_POINTER || t->form == SWAP_POINTERS)
        arguments[1] = sm_new_carrier(b, SpvStorageClassFunction, type, sm_declare_decoy(b, type));
    uint32_t count = arguments[1] ? 2 : 1;
    const sm_id signature[] = {arguments[1] ? sm_declare_once(b, SpvOpTypeVoid, 0, SM_NO_OPERANDS)
                                            : type,
                               sm_type_of(m, arguments[0]), sm_type_of(m, arguments[1])};

    sm_builder inner = *b;
    helper h = start_helper(&inner, t->function_control, (sm_operands){signature, 1 + count});
    write_body(&inner, &h, t->form, type);
    b->next_id = inner.next_id;
    sm_inst *call =
        sm_insert_call(m, b->place, sm_take_id(b), h.function, (sm_operands){arguments, count});
    call->line = b->line;
    return arguments[1] ? sm_emit_load(b, arguments[1]) : call->id;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    sm_id value = t->use->id_of_interest;
    sm_nest_types types = sm_declare_nest(&b, SM_NESTING_OF(t), sm_type_of(m, value));
    for (size_t i = t->n_levels; i--;) {
        sm_id decoy = sm_declare_decoy(&b, types.at[i + 1]);
        sm_id parts[SM_MOST_PARTS] = {decoy, decoy, decoy, decoy};
        parts[t->levels[i]->count / 2] = value;
        value = sm_emit(&b, SpvOpCompositeConstruct, types.at[i],
                        (sm_operands){parts, t->levels[i]->count});
    }
    value = pass_through(&b, t, value);
    for (size_t i = 0; i < t->n_levels; i++)
        value = sm_emit_extract(&b, value, t->levels[i]->count / 2);
    sm_set_arg(m, use.user, use.index, value);
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_operand(p, sm_can_be_carried, 0);
    if (!use.user)
        return;
    sm_id type = sm_type_at_use(m, use);
    sm_nesting nesting = sm_chance(p, 50) ? sm_draw_nesting(p, type, 2, true) : (sm_nesting){0};
    uint32_t control = !p->for_wgsl && sm_chance(p, 30) ? sm_between(p, 1, 2) : 0;
    SM_TRY(p, route_through_call, .use = sm_describe_use(m, use.user, use.index),
           .n_levels = nesting.depth, .levels = nesting.levels, .form = sm_below(p, FORM_COUNT),
           .function_control = control, .fresh_ids = sm_fresh_range(p, ids_needed(nesting.depth)));
}

SM_DEFINE_KIND(route_through_call,
               .summary = "Passes an operand through a new function, by value or by pointer",
               SM_FRESH_RANGE, .suits_wgsl = true);
