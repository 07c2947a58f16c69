/* Barriers and derivatives: where invocations wait for each other. */
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "ir/decorations.h"
#include "run/interp/arithmetic.h"
#include "run/interp/decoder.h"
#include "run/number.h"

/* How far a lane has come, from the inside out: its op, then the iteration and start of each loop
 * around that, then likewise for each call. Blocks are in structured order, so of two positions
 * the one that is less, read from the outside in, is behind. */
static void find_position(const sm_program *p, const sm_lane *lane, sm_words *position)
{
    position->count = 0;
    for (uint32_t at = (uint32_t)(lane->at - p->ops.items);;) {
        const sm_code_block *block = p->op_blocks.items[at];
        sm_vector_push(position, at);
        for (const sm_code_block *loop = block->iteration ? block : block->loop; loop;
             loop = loop->loop) {
            sm_vector_push(position, (uint32_t)lane->cells[loop->iteration].bits);
            sm_vector_push(position, loop->ops.first);
        }
        if (block->function == p->functions.items[0])
            return;
        at = (uint32_t)lane->cells[block->function->return_address].bits;
    }
}

static int compare_lanes(sm_machine *machine, const sm_lane *a, const sm_lane *b)
{
    sm_words *first = &machine->positions[0], *second = &machine->positions[1];
    find_position(machine->program, a, first);
    find_position(machine->program, b, second);
    for (uint32_t i = first->count, j = second->count; i-- && j--;)
        if (first->items[i] != second->items[j])
            return first->items[i] < second->items[j] ? -1 : 1;
    return 0;
}

static const sm_op *wait(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)r;
    machine->lane->at = op;
    machine->lane->status = SM_LANE_WAITING;
    return NULL;
}

static void release(sm_lane *lane)
{
    lane->at++;
    lane->status = SM_LANE_READY;
}

/* Barriers. */

static const sm_op *fence(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    uint64_t scope = r[op->operands[0]].bits, semantics = r[op->operands[1]].bits;
    if (scope == SpvScopeInvocation || scope == SpvScopeSubgroup)
        return op + 1;
    bool *fenced = machine->lane->fenced;
    fenced[SM_WORKGROUP_MEMORY] |= (semantics & SpvMemorySemanticsWorkgroupMemoryMask) != 0;
    fenced[SM_BUFFER_MEMORY] |= (semantics & SpvMemorySemanticsUniformMemoryMask) != 0;
    fenced[SM_IMAGE_MEMORY] |= (semantics & SpvMemorySemanticsImageMemoryMask) != 0;
    return op + 1;
}

bool sm_release_workgroup(sm_machine *machine)
{
    sm_lane *lanes = machine->lanes, *end = lanes + machine->lane_count, *waiting = lanes;
    while (waiting < end && waiting->status != SM_LANE_WAITING)
        waiting++;
    if (waiting == end)
        return false;
    for (const sm_lane *other = lanes; other < end; other++) {
        if (other->status == SM_LANE_WAITING && !compare_lanes(machine, waiting, other))
            continue;
        machine->lane = waiting;
        sm_stop_at_fault(machine, waiting->at, SM_DIVERGENT_BARRIER,
                         "only part of the workgroup comes to a barrier together", NULL);
        machine->verdict.other_invocation = other->number;
        return false;
    }
    machine->phase++;
    for (sm_lane *lane = lanes; lane < end; lane++) {
        for (int memory = 0; memory < SM_MEMORY_COUNT; memory++)
            if (lane->fenced[memory])
                lane->published[memory] = machine->phase;
        release(lane);
    }
    return true;
}

static bool decode_barrier(sm_program *p, sm_source s)
{
    bool waits = s.op == SpvOpControlBarrier;
    const sm_cell *scope = sm_constant_cells(p, s.args[0]);
    if (waits && (!scope || scope->bits != SpvScopeWorkgroup ||
                  p->launch->interface.stage != SpvExecutionModelGLCompute))
        return false;
    sm_emit_op(p, sm_op_for(p, s.inst, fence, (sm_operands){s.args + waits, 2}));
    if (waits)
        sm_emit_op(p, sm_op_for(p, s.inst, wait, SM_NO_OPERANDS));
    p->waits |= waits;
    return true;
}

/* Derivatives. The lanes of a quad are numbered across, then down. */

static sm_cell calculate(uint32_t opcode, bool is_glsl, sm_shape shape, sm_cell a, sm_cell b)
{
    sm_cell cells[3] = {{0}, a, b};
    sm_op op = {.operands = {1, 2}, .count = 1, .shape = shape, .shapes = {shape, shape}};
    if (is_glsl)
        sm_choose_glsl(&op, opcode);
    else
        sm_choose_arithmetic(&op, opcode);
    op.run(&op, cells, NULL);
    return cells[0];
}

static sm_cell either(sm_cell a, sm_cell b, uint32_t width)
{
    if (a.certainty > SM_APPROXIMATE || b.certainty > SM_APPROXIMATE) {
        sm_depend_on(&a, 1, b.certainty > a.certainty ? &b : &(sm_cell){0});
        return a;
    }
    if (a.certainty == SM_EXACT && b.certainty == SM_EXACT && a.bits == b.bits)
        return a;
    double apart = fabs(sm_float_value(a.bits, width) - sm_float_value(b.bits, width));
    double error = fmax(a.certainty ? a.error : 0, apart + (b.certainty ? b.error : 0));
    return (sm_cell){.bits = a.bits,
                     .error = (float)(error * (1 + 0x1p-20)),
                     .certainty = isfinite((float)(2 * error)) ? SM_APPROXIMATE : SM_UNKNOWN};
}

/* `axis` is 1 across and 2 down. Unless it is fine, a device may use either row or column. */
static sm_cell difference(const sm_cell *quad, uint32_t lane, uint32_t axis, bool is_fine,
                          sm_shape shape)
{
    uint32_t own = lane & ~axis, other = own ^ axis ^ 3;
    sm_cell near = calculate(SpvOpFSub, false, shape, quad[own | axis], quad[own]);
    if (is_fine)
        return near;
    return either(near, calculate(SpvOpFSub, false, shape, quad[other | axis], quad[other]),
                  shape.width);
}

static sm_cell derivative(const sm_cell *quad, uint32_t lane, uint32_t opcode, sm_shape shape)
{
    bool is_fine = opcode >= SpvOpDPdxFine && opcode <= SpvOpFwidthFine;
    uint32_t axis = 1 + (opcode - SpvOpDPdx) % 3;
    if (axis < 3)
        return difference(quad, lane, axis, is_fine, shape);
    sm_cell sizes[2];
    for (axis = 1; axis < 3; axis++)
        sizes[axis - 1] = calculate(GLSLstd450FAbs, true, shape,
                                    difference(quad, lane, axis, is_fine, shape), sm_exact(0));
    return calculate(SpvOpFAdd, false, shape, sizes[0], sizes[1]);
}

static bool is_derivative(uint32_t opcode)
{
    return opcode >= SpvOpDPdx && opcode <= SpvOpFwidthCoarse;
}

static void differentiate(sm_machine *machine, const sm_op *op, uint32_t lane)
{
    uint32_t opcode = sm_at(machine->program->m, op->instruction)->op;
    for (uint32_t i = 0; i < op->count; i++) {
        sm_cell quad[4];
        for (uint32_t j = 0; j < 4; j++)
            quad[j] = machine->lanes[j].cells[op->operands[0] + i];
        machine->lanes[lane].cells[op->result + i] =
            is_derivative(opcode)
                ? derivative(quad, lane, opcode, (sm_shape){op->shape.width, 1, 1})
                : sm_exact(0);
    }
}

bool sm_release_quad(sm_machine *machine)
{
    sm_lane *lanes = machine->lanes;
    uint32_t hindmost = 0; /* a bit for each lane */
    bool in_doubt = false;
    for (uint32_t i = 0; i < machine->lane_count; i++) {
        in_doubt |= lanes[i].doubt || lanes[i].may_be_discarded;
        if (lanes[i].status != SM_LANE_WAITING)
            continue;
        int order =
            hindmost ? compare_lanes(machine, &lanes[i], &lanes[__builtin_ctz(hindmost)]) : -1;
        hindmost = order < 0 ? 1u << i : order == 0 ? hindmost | 1u << i : hindmost;
    }
    for (uint32_t i = 0; i < machine->lane_count; i++) {
        if (!(hindmost >> i & 1))
            continue;
        const sm_op *op = lanes[i].at;
        sm_cell *result = lanes[i].cells + op->result;
        differentiate(machine, op, i);
        sm_cell together = in_doubt         ? (sm_cell){.certainty = SM_UNKNOWN}
                           : hindmost == 15 ? sm_exact(0)
                                            : sm_undefined(op->instruction);
        sm_depend_on(result, op->count, &together);
        release(&lanes[i]);
    }
    return hindmost;
}

uint32_t sm_emit_quad_check(sm_program *p, const sm_inst *inst)
{
    uint32_t cell = sm_new_cells(p, 1).first;
    sm_emit_op(p, (sm_op){wait, cell, .count = 1, .instruction = inst->self});
    p->waits = true;
    return cell;
}

bool sm_decode_collective(sm_program *p, sm_source s)
{
    if (s.op == SpvOpControlBarrier || s.op == SpvOpMemoryBarrier)
        return decode_barrier(p, s);
    if (!is_derivative(s.op) || p->launch->interface.stage != SpvExecutionModelFragment)
        return false;
    sm_op op = sm_op_for(p, s.inst, wait, SM_OPERANDS(s.args[0]));
    if (sm_has_decoration(p->m, s.inst->id, SpvDecorationRelaxedPrecision))
        op.operands[0] = sm_emit_relaxed(p, s.inst, s.inst->type, sm_cells_of(p, s.args[0])).first;
    sm_emit_op(p, op);
    p->waits = true;
    return true;
}
