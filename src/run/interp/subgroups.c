/* The subgroup operations whose result is the same for every size of subgroup and every set of
 * active invocations: those that involve the invocation alone, and those on which all agree. */
#include <math.h>

#include "run/interp/decoder.h"
#include "run/number.h"

enum {
    MOST_LANES = 4
};

/* What an instruction's operand has been so far in a workgroup, which no subgroup reaches out of.
 */
typedef struct {
    bool is_set;
    uint32_t group_start;
    uint64_t bits[MOST_LANES];
} consensus;

typedef struct {
    consensus *seen; /* for sm_run_agreement */
    bool computes_floats, tests_equality;
} meaning;

/* Arithmetic need not keep a NaN, an infinity, a denormal or the sign of a zero. */
static bool survives_arithmetic(uint64_t bits, uint32_t width)
{
    double size = fabs(sm_float_value(bits, width));
    return !bits || (isfinite(size) && size >= sm_least_normal(width));
}

static const sm_op *keep_own(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)machine;
    const meaning *how = op->detail;
    for (uint32_t i = 0; i < op->shapes[0].rows; i++) {
        const sm_cell *operand = r + op->operands[0] + i;
        sm_cell *result = r + op->result + (how->tests_equality ? 0 : i);
        if (!how->tests_equality)
            *result = *operand;
        else if (i == 0)
            *result = sm_exact(1);
        if (how->computes_floats && operand->certainty == SM_EXACT &&
            !survives_arithmetic(operand->bits, op->shapes[0].width))
            sm_make_unknown(result, 1);
    }
    return op + 1;
}

static const sm_op *give_up(const sm_op *op, sm_machine *machine)
{
    return sm_give_up(machine, op->instruction,
                      "the result depends on which invocations make up a subgroup");
}

static const sm_op *shuffle_by_distance(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    const sm_cell *distance = r + op->operands[1];
    return distance->certainty || distance->bits ? give_up(op, machine) : keep_own(op, r, machine);
}

static const sm_op *shuffle_by_id(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    return sm_is_own_subgroup_id(r + op->operands[1], machine->lane->number)
               ? keep_own(op, r, machine)
               : give_up(op, machine);
}

const sm_op *sm_run_agreement(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    consensus *seen = ((const meaning *)op->detail)->seen;
    bool is_first = !seen->is_set || seen->group_start != machine->group_start;
    seen->is_set = true;
    seen->group_start = machine->group_start;
    for (uint32_t i = 0; i < op->shapes[0].rows; i++) {
        const sm_cell *operand = r + op->operands[0] + i;
        if (operand->certainty || (!is_first && seen->bits[i] != operand->bits))
            return give_up(op, machine);
        seen->bits[i] = operand->bits;
    }
    return keep_own(op, r, machine);
}

static bool is_constant(sm_program *p, sm_id id, uint64_t bits)
{
    const sm_cell *cell = sm_constant_cells(p, id);
    return cell && !cell->certainty && cell->bits == bits;
}

static bool is_exact_constant(sm_program *p, sm_id id)
{
    uint32_t count = sm_cells_of(p, id).count;
    const sm_cell *cells = sm_constant_cells(p, id);
    for (uint32_t i = 0; cells && i < count; i++)
        if (cells[i].certainty)
            return false;
    return cells;
}

static bool is_idempotent(uint32_t op)
{
    return op >= SpvOpGroupNonUniformSMin && op <= SpvOpGroupNonUniformLogicalOr &&
           op != SpvOpGroupNonUniformBitwiseXor;
}

static sm_handler *handler_for_arithmetic(sm_program *p, sm_source s)
{
    if (s.args[1] == SpvGroupOperationClusteredReduce)
        return s.count > 3 && is_constant(p, s.args[3], 1) ? keep_own : NULL;
    return is_idempotent(s.op) && (s.args[1] == SpvGroupOperationReduce ||
                                   s.args[1] == SpvGroupOperationInclusiveScan)
               ? sm_run_agreement
               : NULL;
}

static sm_handler *handler_for_exchange(uint32_t op)
{
    switch (op) {
    case SpvOpGroupNonUniformShuffle:
        return shuffle_by_id;
    case SpvOpGroupNonUniformShuffleXor:
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleDown:
        return shuffle_by_distance;
    case SpvOpGroupNonUniformAll:
    case SpvOpGroupNonUniformAny:
    case SpvOpGroupNonUniformAllEqual:
    case SpvOpGroupNonUniformBroadcastFirst:
        return sm_run_agreement;
    default:
        return NULL;
    }
}

bool sm_decode_subgroup(sm_program *p, sm_source s)
{
    if (s.op < SpvOpGroupNonUniformAll || s.op > SpvOpGroupNonUniformLogicalXor ||
        p->launch->interface.stage != SpvExecutionModelGLCompute ||
        !is_constant(p, s.args[0], SpvScopeSubgroup))
        return false;
    bool is_arithmetic = s.op >= SpvOpGroupNonUniformIAdd;
    sm_handler *run = is_arithmetic ? handler_for_arithmetic(p, s) : handler_for_exchange(s.op);
    if (!run)
        return false;
    sm_operands values = {s.args + 1 + is_arithmetic, s.count - 1 - is_arithmetic};
    sm_id type = sm_type_of(p->m, values.words[0]);
    if (!sm_is_scalar_type(p->m, sm_component_type(p->m, type)) ||
        sm_lane_count(p->m, type) > MOST_LANES)
        return false;

    meaning *how = sm_arena_new(&p->arena, meaning, 1);
    how->tests_equality = s.op == SpvOpGroupNonUniformAllEqual;
    how->computes_floats =
        (is_arithmetic || how->tests_equality) && sm_component_op(p->m, type) == SpvOpTypeFloat;
    if (run == sm_run_agreement && is_exact_constant(p, values.words[0]))
        run = keep_own;
    if (run == sm_run_agreement)
        how->seen = sm_arena_new(&p->arena, consensus, 1);
    sm_op op = sm_op_for(p, s.inst, run, values);
    op.detail = how;
    sm_emit_op(p, op);
    return true;
}
