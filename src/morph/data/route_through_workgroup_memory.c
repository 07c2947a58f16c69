/* Each invocation keeps to slots of its own, so there is no race and no need for a barrier. */
#include "analysis/calls.h"
#include "ir/decorations.h"
#include "morph/data/carrier.h"
#include "morph/data/nest.h"
#include "morph/data/operand.h"
#include "morph/divergence/varying.h"

typedef Sm__RouteThroughWorkgroupMemory entry;

/* Sequences hold these numbers. */
typedef enum {
    OWN_SLOT,
    MIRRORED_SLOT,
    ADJACENT_SLOTS,
    DISTANT_SLOTS,
    ATOMICS,
    FORM_COUNT,
} form;

enum {
    IDS = SM_IDS_OF_VARYING + SM_IDS_OF_LEVEL + SM_IDS_OF_CARRIER + SM_IDS_OF_DECOY + 12,
    GUARANTEED_BYTES = 16384,
    MOST_ALIGNMENT = 32,
};

static const Sm__Varying own_index = {.built_in = SpvBuiltInLocalInvocationIndex};

/* 0 if it may be specialized, or is more than could have slots. */
static uint32_t product_of(const sm_module *m, const sm_inst *sizes, uint32_t first)
{
    uint64_t product = 1;
    for (uint32_t i = first; i < first + 3; i++) {
        uint32_t size = sm_arg(m, sizes, i);
        if (sizes->op != SpvOpExecutionMode && !sm_int_constant_value(m, size, &size))
            return 0;
        product = product * size <= GUARANTEED_BYTES ? product * size : 0;
    }
    return (uint32_t)product;
}

/* For a module with one entry point. The built-in overrides the mode. */
static uint32_t invocation_count(const sm_module *m)
{
    const sm_inst *built_in = sm_def(m, sm_holder_of_built_in(m, SpvBuiltInWorkgroupSize));
    if (built_in)
        return product_of(m, built_in, 0);
    sm_for_children(mode, m, sm_at(m, SM_EXECUTION_MODES))
        if (sm_arg(m, mode, 1) == SpvExecutionModeLocalSize ||
            sm_arg(m, mode, 1) == SpvExecutionModeLocalSizeId)
            return product_of(m, mode, 2);
    return 0;
}

/* At most, with padding. */
static uint64_t bytes_of(sm_module *m, sm_id type)
{
    uint64_t leaves = sm_type_summary(m, type).leaves;
    while (sm_op_of(m, type) == SpvOpTypeArray)
        type = sm_element_type(m, type, 0);
    if (!sm_is_scalar_type(m, sm_component_type(m, type)))
        return leaves * MOST_ALIGNMENT;
    uint64_t bytes = leaves * (sm_bit_width(m, type) > 32 ? 8 : 4);
    return sm_lane_count(m, type) == 3 ? bytes / 3 * 4 : bytes;
}

static bool has_room_for(sm_module *m, uint64_t bytes)
{
    sm_for_children(global, m, sm_at(m, SM_GLOBALS)) {
        if (global->op != SpvOpVariable || sm_arg(m, global, 0) != SpvStorageClassWorkgroup)
            continue;
        /* Blocks there alias each other, and may not be mixed with plain variables. */
        sm_id held = sm_pointee_type(m, global->type);
        if (!sm_is_plain_type(m, held))
            return false;
        bytes += bytes_of(m, held) + MOST_ALIGNMENT;
    }
    return bytes + MOST_ALIGNMENT <= GUARANTEED_BYTES;
}

static uint32_t slot_count(const sm_module *m, const entry *t)
{
    return invocation_count(m) * (t->form == ADJACENT_SLOTS || t->form == DISTANT_SLOTS ? 2 : 1);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_NEED_IDS(t, IDS);
    SM_INAPPLICABLE_FOR(sm_why_not_carry_operand(s, use));
    sm_id type = sm_type_of(m, t->use->id_of_interest);
    SM_NEED(t->form < FORM_COUNT, "there is no such form");
    SM_NEED(t->form != ATOMICS || sm_is_int32_type(m, type), "atomics need a word");
    SM_INAPPLICABLE_FOR(sm_why_not_vary(s, &own_index, sm_point_for_use(m, use)));
    SM_INAPPLICABLE_FOR(sm_why_not_keep_in_global(s, use.user));
    uint32_t slots = slot_count(m, t);
    SM_NEED(slots, "the workgroup's size may be specialized");
    SM_NEED(has_room_for(m, slots * bytes_of(m, type)), "workgroup memory may have no room");
    return SM_ALL_FINE;
}

static sm_id with_word(sm_builder *b, SpvOp op, uint32_t number, sm_id index)
{
    return sm_emit_binary(b, op, sm_declare_number(b, sm_type_of(b->m, index), number), index);
}

static sm_id exchange_twice(sm_builder *b, sm_id slot, sm_id value)
{
    sm_id type = sm_type_of(b->m, value), scope = sm_declare_word(b, SpvScopeWorkgroup);
    sm_id relaxed = sm_declare_word(b, SpvMemorySemanticsMaskNone);
    sm_id decoy = sm_declare_decoy(b, type);
    sm_emit_store(b, slot, decoy);
    sm_emit(b, SpvOpAtomicExchange, type, SM_OPERANDS(slot, scope, relaxed, value));
    return sm_emit(b, SpvOpAtomicIAdd, type, SM_OPERANDS(slot, scope, relaxed, decoy));
}

static sm_id pass_through(sm_builder *b, const entry *t, sm_id array, sm_id value)
{
    sm_id type = sm_type_of(b->m, value), index = sm_emit_varying(b, &own_index);
    uint32_t invocations = invocation_count(b->m);
    if (t->form == MIRRORED_SLOT)
        index = with_word(b, SpvOpISub, invocations - 1, index);
    if (t->form == ADJACENT_SLOTS)
        index = with_word(b, SpvOpIMul, 2, index);
    sm_id slot = sm_emit_chain(b, type, SM_OPERANDS(array, index));
    if (t->form == ATOMICS)
        return exchange_twice(b, slot, value);
    sm_emit_store(b, slot, value);
    if (t->form == ADJACENT_SLOTS || t->form == DISTANT_SLOTS) {
        index = with_word(b, SpvOpIAdd, t->form == ADJACENT_SLOTS ? 1 : invocations, index);
        sm_id second = sm_emit_chain(b, type, SM_OPERANDS(array, index));
        sm_emit_store(b, second, sm_emit_load(b, slot));
        sm_emit_store(b, slot, sm_declare_decoy(b, type));
        slot = second;
    }
    return sm_emit_load(b, slot);
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    sm_id value = t->use->id_of_interest, length = sm_declare_word(&b, slot_count(m, t));
    sm_id type = sm_declare_once(&b, SpvOpTypeArray, 0, SM_OPERANDS(sm_type_of(m, value), length));
    sm_id array = sm_new_carrier(&b, SpvStorageClassWorkgroup, type, 0);
    sm_set_arg(m, use.user, use.index, pass_through(&b, t, array, value));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    if (!sm_module_is_only(m, SM_STAGE_COMPUTE))
        return;
    sm_use use = sm_pick_operand(p, sm_can_be_carried, 0);
    if (!use.user)
        return;
    bool is_word = sm_is_int32_type(m, sm_type_at_use(m, use));
    SM_TRY(p, route_through_workgroup_memory, .use = sm_describe_use(m, use.user, use.index),
           .form = sm_below(p, is_word ? FORM_COUNT : ATOMICS),
           .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(route_through_workgroup_memory,
               .summary = "Passes an operand through the invocation's own slot of workgroup memory",
               SM_FRESH_RANGE);
