#include "morph/donation/donor.h"

#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "morph/function/livesafe.h"
#include "morph/hazards.h"
#include "morph/wgsl.h"

enum {
    /* Buffers become Private variables, which drivers hold in registers or on a small stack. */
    MOST_ARRAY_LEAVES = 128,
    MOST_LEAVES = 1024,
    MOST_DEPTH = 8,
};

static uint16_t number_needs(const sm_module *m, const sm_inst *type)
{
    uint32_t width = sm_arg(m, type, 0);
    bool is_float = type->op == SpvOpTypeFloat;
    if (is_float && type->arg_count > 1)
        return SM_NEEDS_THE_IMPOSSIBLE;
    return width == 32   ? 0
           : width == 64 ? (is_float ? SM_NEEDS_FLOAT64 : SM_NEEDS_INT64)
           : width == 16 ? (is_float ? SM_NEEDS_FLOAT16 : SM_NEEDS_INT16)
                         : SM_NEEDS_INT8;
}

/* An array without a fixed length, or a long one, gets a short length. */
static uint32_t donated_length(const sm_donor *donor, const sm_inst *array)
{
    uint32_t length = sm_element_count(donor->module, array->id);
    uint32_t longest =
        SM_MAX(MOST_ARRAY_LEAVES /
                   SM_MAX(sm_part_defining(donor, sm_arg(donor->module, array, 0))->leaves, 1u),
               1u);
    return length && length <= longest ? length : 1 + array->id % SM_MIN(longest, 16);
}

static sm_donor_part survey_composite(const sm_donor *donor, const sm_inst *type)
{
    const sm_module *m = donor->module;
    bool is_struct = type->op == SpvOpTypeStruct,
         is_array = type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray;
    uint32_t length = is_array ? donated_length(donor, type) : sm_element_count(m, type->id),
             leaves = 0;
    sm_donor_part whole = {.length = (uint16_t)length,
                           .holds_resized_array = length != sm_element_count(m, type->id)};
    for (uint32_t i = 0; i < (is_struct ? length : 1); i++) {
        const sm_donor_part *part = sm_part_defining(donor, sm_arg(m, type, i));
        whole.needs |=
            sm_pointee_type(m, sm_arg(m, type, i)) ? SM_NEEDS_THE_IMPOSSIBLE : part->needs;
        whole.holds_resized_array |= part->holds_resized_array;
        whole.depth = (uint8_t)SM_MAX(whole.depth, part->depth + 1);
        leaves += part->leaves * (is_struct ? 1 : length);
    }
    if (!leaves || leaves > MOST_LEAVES || whole.depth > MOST_DEPTH ||
        (!is_struct && !is_array && length > 4))
        return (sm_donor_part){.needs = SM_NEEDS_THE_IMPOSSIBLE};
    whole.leaves = (uint16_t)leaves;
    return whole;
}

static sm_donor_part survey_type(const sm_donor *donor, const sm_inst *type)
{
    const sm_module *m = donor->module;
    sm_id pointee = sm_pointee_type(m, type->id);
    if (type->op == SpvOpTypeVoid)
        return (sm_donor_part){0};
    if (sm_is_scalar_type(m, type->id))
        return (sm_donor_part){.needs = type->op == SpvOpTypeBool ? 0 : number_needs(m, type),
                               .leaves = 1};
    if (sm_is_composite_type(m, type->id) || type->op == SpvOpTypeRuntimeArray)
        return survey_composite(donor, type);
    if (pointee && sm_part_defining(donor, pointee)->leaves &&
        sm_storage_class(m, type->id) != SpvStorageClassPhysicalStorageBuffer)
        return (sm_donor_part){.needs = sm_part_defining(donor, pointee)->needs};
    return (sm_donor_part){.needs = SM_NEEDS_THE_IMPOSSIBLE};
}

static bool holds_resized_array(const sm_donor *donor, sm_id type)
{
    return sm_part_defining(donor, type)->holds_resized_array;
}

/* Beyond what the types need. */
static uint16_t operation_needs(const sm_donor *donor, sm_state *s, const sm_inst *inst)
{
    sm_module *m = &s->module;
    uint32_t op = inst->op, effects = sm_effects_of(m, inst);
    sm_id first_type = sm_type_of(m, sm_arg(m, inst, 0));
    uint16_t needs = sm_wgsl_has_opcode(op) && !sm_mixes_signedness(m, inst) &&
                             (op != SpvOpVectorShuffle || !sm_is_partial(m, inst))
                         ? 0
                         : SM_NEEDS_MORE_THAN_WGSL;
    if (sm_is_partial(m, inst) || (!sm_is_access_chain(op) && sm_may_trap(s, inst)))
        needs |= SM_NEEDS_NEVER_TO_RUN;

    if (op == SpvOpExtInst)
        return effects & ~(uint32_t)SM_EFFECT_MEMORY ? SM_NEEDS_THE_IMPOSSIBLE
                                                     : needs | SM_NEEDS_GLSL;
    if (op == SpvOpKill || op == SpvOpTerminateInvocation ||
        (op >= SpvOpDPdx && op <= SpvOpFwidth && sm_bit_width(m, inst->type) == 32))
        return SM_NEEDS_FRAGMENT | SM_NEEDS_NEVER_TO_RUN | SM_NEEDS_MORE_THAN_WGSL;
    if (op == SpvOpSelect && sm_lane_count(m, first_type) != sm_lane_count(m, inst->type))
        needs |= SM_NEEDS_SPIRV_1_4;

    bool is_portable = sm_is_pure_op(op) ? op != SpvOpArrayLength && op <= SpvOpCopyLogical
                                         : (op >= SpvOpLoad && op <= SpvOpCopyMemory) ||
                                               (op >= SpvOpPhi && op <= SpvOpUnreachable) ||
                                               op == SpvOpVariable || op == SpvOpFunctionCall;
    bool depends_on_length =
        (op == SpvOpCompositeExtract && holds_resized_array(donor, first_type)) ||
        ((op == SpvOpCompositeConstruct || op == SpvOpCompositeInsert || op == SpvOpCopyLogical) &&
         holds_resized_array(donor, inst->type));
    bool needs_32_bits = op >= SpvOpBitFieldInsert && op <= SpvOpBitCount;
    bool is_variable_pointer = sm_pointee_type(m, inst->type) && op != SpvOpVariable &&
                               op != SpvOpCopyObject && !sm_is_access_chain(op);
    return !is_portable || depends_on_length || is_variable_pointer ||
                   (needs_32_bits && sm_bit_width(m, first_type) != 32)
               ? SM_NEEDS_THE_IMPOSSIBLE
               : needs;
}

static uint16_t instruction_needs(const sm_donor *donor, sm_state *s, const sm_inst *inst)
{
    const sm_module *m = &s->module;
    uint16_t needs = operation_needs(donor, s, inst) | sm_part_defining(donor, inst->type)->needs;
    /* Memory operands and arguments that cannot be copied are left out instead. */
    for (uint32_t i = 0; i < inst->arg_count && inst->op != SpvOpFunctionCall; i++)
        if (sm_arg_role(m, inst, i) == SM_ROLE_ID)
            needs |= sm_part_defining(donor, sm_type_of(m, sm_arg(m, inst, i)))->needs;
    return needs;
}

static bool can_limit_loop(sm_module *m, const sm_inst *loop)
{
    const sm_inst *back_edge = sm_back_edge_block(m, loop);
    sm_inst *merge_block = sm_merge_block(m, loop);
    if (!back_edge)
        return true;
    const sm_inst *branch = sm_terminator(m, back_edge);
    if (branch->op == SpvOpBranch)
        return sm_is_reachable(m, merge_block) &&
               sm_side_exit_keeps_dominance(m, back_edge, merge_block);
    return branch->op == SpvOpBranchConditional &&
           (sm_arg(m, branch, 1) == merge_block->id || sm_arg(m, branch, 2) == merge_block->id);
}

/* What the shape of a block's edges asks of the whole function. */
static uint16_t flow_needs(sm_module *m, const sm_inst *block)
{
    const sm_inst *exit = sm_terminator(m, block), *loop = sm_loop_merge_of(m, block);
    uint16_t needs = loop && !can_limit_loop(m, loop) ? SM_NEEDS_NEVER_TO_RUN : 0;
    if (exit->op == SpvOpBranchConditional && sm_arg(m, exit, 1) == sm_arg(m, exit, 2))
        needs |= SM_NEEDS_LOOSE_FLOW;
    /* A case that another falls into, for one. */
    if (!loop && !sm_is_merge_block(m, block) && !sm_is_continue_target(m, block) &&
        sm_distinct_predecessors(m, block).count > 1)
        needs |= SM_NEEDS_LOOSE_FLOW | SM_NEEDS_MORE_THAN_WGSL;
    return needs;
}

static sm_donor_part survey_function(sm_donor *donor, sm_state *s, const sm_inst *function)
{
    sm_module *m = &s->module;
    uint32_t size = 0;
    uint16_t needs = sm_part_defining(donor, function->type)->needs;
    sm_for_blocks(block, m, function)
        sm_for_children(inst, m, block)
            size++;
    if (!size || size > SM_MOST_DONATED_INSTRUCTIONS || sm_pointee_type(m, function->type))
        return (sm_donor_part){.needs = SM_NEEDS_THE_IMPOSSIBLE};

    sm_for_children(part, m, function) {
        donor->parts[part->self].needs = sm_part_defining(donor, part->type)->needs;
        sm_for_children(inst, m, part) {
            donor->parts[inst->self].needs = instruction_needs(donor, s, inst);
            if (inst->op == SpvOpSwitch)
                needs |= donor->parts[inst->self].needs;
        }
        if (part->op == SpvOpLabel)
            needs |= flow_needs(m, part);
        sm_arena_reset(&m->scratch);
    }
    return (sm_donor_part){.needs = needs, .size = (uint16_t)size};
}

bool sm_survey_donor(sm_donor *donor, sm_state *s, sm_arena *arena)
{
    sm_module *m = &s->module;
    *donor = (sm_donor){m, sm_arena_new(arena, sm_donor_part, m->inst_count), {0}};
    sm_for_children(global, m, sm_at(m, SM_GLOBALS)) {
        if (sm_declares_type(global))
            donor->parts[global->self] = survey_type(donor, global);
        else if (sm_pointee_type(m, global->type) && global->op != SpvOpVariable)
            donor->parts[global->self].needs = SM_NEEDS_THE_IMPOSSIBLE;
        else
            donor->parts[global->self].needs = sm_part_defining(donor, global->type)->needs;
    }
    sm_for_children(function, m, sm_at(m, SM_FUNCTIONS)) {
        donor->parts[function->self] = survey_function(donor, s, function);
        if (!(donor->parts[function->self].needs & SM_NEEDS_THE_IMPOSSIBLE))
            sm_list_push(arena, &donor->functions, function);
    }
    return donor->functions.count;
}
