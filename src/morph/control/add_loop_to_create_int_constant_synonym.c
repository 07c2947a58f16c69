#include "analysis/flow.h"
#include "analysis/flow_edit.h"
#include "facts/marks.h"
#include "ir/decorations.h"
#include "morph/control/loop_depth.h"
#include "morph/define.h"
#include "morph/hazards.h"

typedef Sm__AddLoopToCreateIntConstantSynonym entry;

enum {
    MOST_ITERATIONS = 32,
    /* A proposed loop that lies d loops deep runs at most 2^(4 - d) times, so all that nest
     * multiply to no more than 16 * 8 * 4 * 2. */
    DEPTH_OF_SINGLE_ITERATION = 4,
};

/* The OpConstant that is the scalar itself or a component of the vector, or NULL. */
static const sm_inst *lane_of(const sm_module *m, sm_id constant, uint32_t lane)
{
    const sm_inst *vector = sm_def_as(m, constant, SpvOpConstantComposite);
    return sm_def_as(m, vector ? sm_arg(m, vector, lane) : constant, SpvOpConstant);
}

static bool is_int_constant(const sm_state *s, sm_id id)
{
    const sm_module *m = &s->module;
    sm_id type = sm_type_of(m, id);
    if (!lane_of(m, id, 0) || sm_component_op(m, type) != SpvOpTypeInt ||
        sm_bit_width(m, type) > 64 || sm_irrelevance(&s->facts, m, id))
        return false;
    for (uint32_t lane = 1; lane < sm_lane_count(m, type); lane++)
        if (!lane_of(m, id, lane))
            return false;
    return true;
}

static uint64_t lane_bits(const sm_module *m, sm_id constant, uint32_t lane)
{
    return sm_constant_bits(m, lane_of(m, constant, lane));
}

static uint64_t truncated(uint64_t bits, uint32_t width)
{
    return width < 64 ? bits & ((UINT64_C(1) << width) - 1) : bits;
}

static sm_id counter_constant(const sm_state *s, uint32_t value)
{
    return sm_find_constant(&s->facts, &s->module, SpvOpConstant, sm_int_type(&s->module, 32, true),
                            SM_OPERANDS(value), false);
}

static const char *why_not_block(const sm_state *s, const sm_inst *block)
{
    const sm_module *m = &s->module;
    if (!block || !sm_sole_predecessor(m, block) || sm_claim_on(&s->facts, SM_DEAD, block->id))
        return "the block is missing or dead, or does not have exactly one way in";
    return sm_is_merge_block(m, block) || sm_is_continue_target(m, block) ||
                   sm_loop_merge_of(m, block)
               ? "the block has a role already"
               : NULL;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *block = sm_def_as(m, t->block_after_loop_id, SpvOpLabel);
    SM_INAPPLICABLE_FOR(why_not_block(s, block));
    sm_id type = sm_type_of(m, t->constant_id);
    SM_NEED(is_int_constant(s, t->constant_id), "the value is no relevant integer constant");
    const sm_id operands[] = {t->initial_val_id, t->step_val_id};
    for (size_t i = 0; i < SM_COUNT_OF(operands); i++)
        SM_NEED(is_int_constant(s, operands[i]) &&
                    sm_types_equal_up_to_sign(m, type, sm_type_of(m, operands[i])) &&
                    sm_is_available_before(m, operands[i], sm_terminator(m, block)),
                "the start or the step is no relevant constant of the value's type");
    uint32_t iterations = 0;
    SM_NEED(is_int_constant(s, t->num_iterations_id) &&
                sm_is_int32_type(m, sm_type_of(m, t->num_iterations_id)) &&
                sm_int_constant_value(m, t->num_iterations_id, &iterations) && iterations >= 1 &&
                iterations <= MOST_ITERATIONS,
            "the count is no relevant 32-bit constant from 1 to 32");
    for (uint32_t lane = 0; lane < sm_lane_count(m, type); lane++) {
        uint64_t end =
            lane_bits(m, t->initial_val_id, lane) - lane_bits(m, t->step_val_id, lane) * iterations;
        SM_NEED(truncated(end, sm_bit_width(m, type)) == lane_bits(m, t->constant_id, lane),
                "the loop would not end at the value");
    }
    SM_NEED(sm_bool_type(m) && counter_constant(s, 0) && counter_constant(s, 1),
            "the bool type, 0 or 1 is missing");
    sm_id fresh[] = {t->syn_id,          t->loop_id,
                     t->ctr_id,          t->temp_id,
                     t->eventual_syn_id, t->incremented_ctr_id,
                     t->cond_id,         t->additional_block_id};
    SM_PASS_ON(sm_check_fresh_ids(
        s, (sm_id_list){.items = fresh, .count = SM_COUNT_OF(fresh) - !t->additional_block_id}));

    SM_UNSOUND_FOR(sm_why_not_phi_of(m, type));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *block = sm_def(m, t->block_after_loop_id);
    sm_id above = sm_sole_predecessor(m, block)->id;
    sm_id type = sm_type_of(m, t->initial_val_id), counter_type = sm_int_type(m, 32, true);
    const sm_inst *latch = sm_add_loop_before(
        m, block,
        (sm_new_loop){t->loop_id, t->additional_block_id ? t->additional_block_id : t->loop_id,
                      t->cond_id});

    sm_place top = sm_start_of(sm_def(m, t->loop_id)), end = sm_before(sm_block_tail(m, latch));
    const sm_inst *counter =
        sm_insert(m, top, SpvOpPhi, counter_type, t->ctr_id,
                  SM_OPERANDS(counter_constant(s, 0), above, t->incremented_ctr_id, latch->id));
    sm_insert(m, top, SpvOpPhi, type, t->temp_id,
              SM_OPERANDS(t->initial_val_id, above, t->eventual_syn_id, latch->id));
    sm_insert(m, end, SpvOpISub, type, t->eventual_syn_id, SM_OPERANDS(t->temp_id, t->step_val_id));
    const sm_inst *increment = sm_insert(m, end, SpvOpIAdd, counter_type, t->incremented_ctr_id,
                                         SM_OPERANDS(t->ctr_id, counter_constant(s, 1)));
    const sm_inst *test = sm_insert(m, end, SpvOpSLessThan, sm_bool_type(m), t->cond_id,
                                    SM_OPERANDS(t->incremented_ctr_id, t->num_iterations_id));
    sm_insert(m, sm_start_of(block), SpvOpPhi, type, t->syn_id,
              SM_OPERANDS(t->eventual_syn_id, latch->id));

    sm_mark_operands(m, counter);
    sm_mark_operands(m, increment);
    sm_mark_operands(m, test);
    sm_mark_use(m, sm_terminator(m, latch), 0);
    bool may_lose_precision = sm_is_decorated(m, t->constant_id) ||
                              sm_is_decorated(m, t->initial_val_id) ||
                              sm_is_decorated(m, t->step_val_id);
    sm_add_synonym(&s->facts, m, sm_whole(t->syn_id), sm_whole(t->constant_id),
                   sm_trust_if(!may_lose_precision));
}

static sm_id supply_integer(sm_proposer *p, sm_id type, uint64_t bits)
{
    uint32_t width = sm_bit_width(p->module, type);
    bits = truncated(bits, width);
    if (width < 32 && sm_is_signed_type(p->module, type) && bits >> (width - 1))
        bits |= UINT64_MAX << width;
    const uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return sm_supply_scalar(p, type, (sm_operands){words, width > 32 ? 2 : 1},
                            SM_RELEVANT_CONSTANT);
}

/* A constant whose lanes are those of `base` plus `offset`; without a base, `offset` in each. */
static sm_id supply_lanes(sm_proposer *p, sm_id type, sm_id base, uint64_t offset)
{
    sm_module *m = p->module;
    uint32_t count = sm_lane_count(m, type);
    sm_id *lanes = sm_new_words(p, count);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = supply_integer(p, sm_component_type(m, type),
                                  offset + (base ? lane_bits(m, base, i) : 0));
    return count == 1
               ? lanes[0]
               : sm_supply_composite(p, type, (sm_operands){lanes, count}, SM_RELEVANT_CONSTANT);
}

/* One that the instruction uses, so that the synonym has a use to take over. */
static sm_id constant_operand(sm_proposer *p, const sm_inst *inst)
{
    sm_module *m = p->module;
    for (uint32_t i = SM_MIN(inst->arg_count, 4); i-- > 0;) {
        sm_id id = sm_arg(m, inst, i);
        if (sm_arg_is_id(m, inst, i) && is_int_constant(p->state, id) && !sm_is_decorated(m, id) &&
            !sm_why_not_phi_of(m, sm_type_of(m, id)) &&
            truncated(lane_bits(m, id, 0), sm_bit_width(m, sm_type_of(m, id))) ==
                lane_bits(m, id, 0))
            return id;
    }
    return 0;
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *user = sm_pick(p, SM_SITE_INSTRUCTION);
    sm_id constant = user && sm_can_insert_before(m, user) ? constant_operand(p, user) : 0;
    if (!constant || sm_deadness_at(p->facts, m, user))
        return;
    const sm_inst *block = sm_at(m, user->parent);
    if (why_not_block(p->state, block) && !(block = sm_supply_split(p, user)))
        return;

    uint32_t depth = sm_loop_depth(p->state, block, DEPTH_OF_SINGLE_ITERATION);
    uint32_t iterations = sm_between(p, 1, 1u << (DEPTH_OF_SINGLE_ITERATION - depth));
    /* Small steps mostly find their constants declared already; large ones wrap around. */
    uint64_t step = sm_below(p, sm_chance(p, 70) ? 8 : UINT32_MAX);
    sm_id type = sm_type_of(m, constant), step_id = supply_lanes(p, type, 0, step);
    sm_id initial = supply_lanes(p, type, constant, step * iterations);
    sm_id count = sm_supply_index(p, iterations);
    sm_supply_index(p, 0);
    sm_supply_index(p, 1);
    sm_supply_bool_type(p);
    const sm_id *ids = sm_fresh_list(p, 8);
    SM_TRY(p, add_loop_to_create_int_constant_synonym, .constant_id = constant,
           .initial_val_id = initial, .step_val_id = step_id, .num_iterations_id = count,
           .block_after_loop_id = block->id, .syn_id = ids[0], .loop_id = ids[1], .ctr_id = ids[2],
           .temp_id = ids[3], .eventual_syn_id = ids[4], .incremented_ctr_id = ids[5],
           .cond_id = ids[6], .additional_block_id = sm_chance(p, 65) ? ids[7] : 0);
}

SM_DEFINE_KIND(add_loop_to_create_int_constant_synonym,
               .summary = "Adds a short loop that computes an integer constant",
               .fresh = {SM_ON_DEMAND(syn_id), SM_ON_DEMAND(loop_id), SM_ON_DEMAND(ctr_id),
                         SM_ON_DEMAND(temp_id), SM_ON_DEMAND(eventual_syn_id),
                         SM_ON_DEMAND(incremented_ctr_id), SM_ON_DEMAND(cond_id),
                         SM_ON_DEMAND(additional_block_id)},
               .next = {SM_KIND_replace_id_with_synonym});
