/* Branches, phis, calls and the ends of an invocation. */
#include "analysis/flow.h"
#include "run/interp/decoder.h"
#include "run/number.h"

typedef struct {
    sm_range to;
    uint32_t from;
} move;

typedef struct {
    const sm_code_block *target;
    SM_LIST(move) moves;
    bool goes_back;
    uint64_t literal; /* of a case */
} edge;

static inline const sm_op *take(const edge *e, sm_cell *r, sm_machine *machine)
{
    for (const move *mv = e->moves.items, *end = mv ? mv + e->moves.count : mv; mv != end; mv++)
        for (uint32_t i = 0, count = mv->to.count; i < count; i++)
            r[mv->to.first + i] = r[mv->from + i];
    const sm_code_block *target = e->target;
    if (target->iteration)
        r[target->iteration].bits = e->goes_back ? r[target->iteration].bits + 1 : 0;
    if (machine->lane->doubt && machine->lane->doubt->join == target)
        sm_leave_doubt(machine);
    *target->reached = true;
    if ((machine->verdict.steps += target->cost) <= machine->step_limit)
        return target->start;
    return sm_run_out_of_steps(machine, target->label->self);
}

static const sm_op *jump(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    return take(op->detail, r, machine);
}

static bool may_branch_on(const sm_op *op, const sm_cell *condition, sm_machine *machine)
{
    if (condition->certainty == SM_UNDEFINED)
        return sm_stop_at_undefined(machine, op->instruction, SM_UNDEFINED_BRANCH, condition);
    return sm_enter_doubt(machine, op);
}

static const sm_op *branch(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    const sm_cell *condition = r + op->operands[0];
    if (condition->certainty && !may_branch_on(op, condition, machine))
        return NULL;
    const edge *edges = op->detail;
    return take(condition->bits ? edges : edges + 1, r, machine);
}

/* The default comes first, and its literal is the number of cases. */
static const sm_op *choose_case(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    const sm_cell *selector = r + op->operands[0];
    if (selector->certainty && !may_branch_on(op, selector, machine))
        return NULL;
    const edge *edges = op->detail, *chosen = edges + edges->literal;
    while (chosen != edges && chosen->literal != selector->bits)
        chosen--;
    machine->verdict.steps += edges->literal / 16;
    return take(chosen, r, machine);
}

static void add_move(sm_program *p, edge *e, sm_range to, uint32_t from)
{
    sm_list_push(&p->arena, &e->moves, (move){to, from});
}

static edge edge_to(sm_program *p, const sm_inst *terminator, sm_id label)
{
    sm_module *m = p->m;
    const sm_inst *source = sm_block_of(m, terminator), *target = sm_def(m, label);
    edge e = {.target = sm_code_of_block(p, target), .goes_back = sm_dominates(m, target, source)};
    sm_range phis = e.target->phis;
    bool reads_phi = false;
    sm_for_phis(phi, m, target) {
        uint32_t from = sm_cells_of(p, sm_arg(m, phi, sm_phi_operand_for(m, phi, source))).first;
        add_move(p, &e, sm_cells_of(p, phi->id), from);
        reads_phi |= from - phis.first < phis.count;
    }
    /* All phis take their values at once. */
    if (reads_phi) {
        uint32_t spare = sm_new_cells(p, phis.count).first;
        for (uint32_t i = 0; i < e.moves.count; i++)
            e.moves.items[i].to.first += spare - phis.first;
        add_move(p, &e, phis, spare);
    }
    return e;
}

static void emit_edges(sm_program *p, const sm_inst *inst, sm_handler *run, sm_id condition,
                       const edge *edges)
{
    uint32_t cell = condition ? sm_cells_of(p, condition).first : 0;
    sm_emit_op(p, (sm_op){run, .operands = {cell}, .instruction = inst->self, .detail = edges});
}

static void decode_switch(sm_program *p, sm_source s)
{
    uint32_t width = sm_bit_width(p->m, sm_type_of(p->m, s.args[0]));
    uint32_t words = width > 32 ? 3 : 2, cases = (s.count - 2) / words;
    edge *edges = sm_arena_new(&p->arena, edge, cases + 1);
    edges[0] = edge_to(p, s.inst, s.args[1]);
    edges[0].literal = cases;
    const uint32_t *pair = s.args + 2;
    for (uint32_t i = 1; i <= cases; i++, pair += words) {
        edges[i] = edge_to(p, s.inst, pair[words - 1]);
        edges[i].literal = sm_truncated((uint64_t)pair[1] << 32 | pair[0], width);
    }
    emit_edges(p, s.inst, choose_case, s.args[0], edges);
}

static const sm_op *call(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    r[op->operands[0]].bits = (uint64_t)(op - machine->program->ops.items);
    return take(op->detail, r, machine);
}

static void decode_call(sm_program *p, sm_source s)
{
    const sm_module *m = p->m;
    const sm_inst *callee = sm_def(m, s.args[0]);
    const sm_code_function *code = sm_code_of_function(p, callee);
    if (!sm_entry_block(m, callee))
        return;
    edge *e = sm_arena_new(&p->arena, edge, 1);
    e->target = sm_code_of_block(p, sm_entry_block(m, callee));
    uint32_t argument = 1;
    sm_for_children(parameter, m, callee)
        if (parameter->op == SpvOpFunctionParameter)
            add_move(p, e, sm_cells_of(p, parameter->id), sm_cells_of(p, s.args[argument++]).first);
    sm_emit_op(p, (sm_op){call, .operands = {code->return_address}, .instruction = s.inst->self,
                          .detail = e});
    sm_range result = sm_define(p, s.inst);
    if (result.count)
        sm_emit_copy(p, s.inst, result, code->result.first);
}

static const sm_op *end_invocation(sm_machine *machine, sm_lane_status status)
{
    if (machine->lane->doubt)
        sm_leave_doubt(machine);
    machine->lane->status = status;
    return NULL;
}

static const sm_op *leave_function(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    const sm_code_function *function = op->detail;
    if (function == machine->program->functions.items[0])
        return end_invocation(machine, SM_LANE_RETURNED);
    if (machine->lane->doubt && machine->lane->doubt->function == function)
        sm_leave_doubt(machine);
    return machine->program->ops.items + r[function->return_address].bits + 1;
}

static void decode_return(sm_program *p, sm_source s)
{
    const sm_code_function *function = sm_code_of_function(p, sm_function_of(p->m, s.inst));
    if (s.count)
        sm_emit_copy(p, s.inst, function->result, sm_cells_of(p, s.args[0]).first);
    sm_relax_in_place(p, function->definition, function->result);
    sm_emit_op(p, (sm_op){leave_function, .instruction = s.inst->self, .detail = function});
}

static const sm_op *discard(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)op, (void)r;
    return end_invocation(machine, SM_LANE_KILLED);
}

static const sm_op *demote(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    machine->lane->is_helper = true;
    /* Only from SPIR-V 1.6 must the built-in follow. */
    if (machine->lane->helper_cell)
        r[machine->lane->helper_cell] = (sm_cell){
            .bits = 1,
            .certainty = sm_minor_version(machine->program->m) < 6 ? SM_UNKNOWN : SM_EXACT};
    return op + 1;
}

static const sm_op *ask_if_helper(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    r[op->result] = (sm_cell){.bits = machine->lane->is_helper,
                              .certainty = machine->lane->may_be_discarded ? SM_UNKNOWN : SM_EXACT};
    return op + 1;
}

static const sm_op *reach_unreachable(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)r;
    return sm_stop_at_fault(machine, op, SM_REACHED_UNREACHABLE, "OpUnreachable is reached", NULL);
}

static bool emit_plain(sm_program *p, sm_source s, sm_handler *run)
{
    sm_emit_op(p, sm_op_for(p, s.inst, run, SM_NO_OPERANDS));
    return true;
}

bool sm_decode_control(sm_program *p, sm_source s)
{
    edge *edges;
    switch (s.op) {
    case SpvOpBranch:
        edges = sm_arena_new(&p->arena, edge, 1);
        edges[0] = edge_to(p, s.inst, s.args[0]);
        emit_edges(p, s.inst, jump, 0, edges);
        return true;
    case SpvOpBranchConditional:
        edges = sm_arena_new(&p->arena, edge, 2);
        edges[0] = edge_to(p, s.inst, s.args[1]);
        edges[1] = edge_to(p, s.inst, s.args[2]);
        emit_edges(p, s.inst, branch, s.args[0], edges);
        return true;
    case SpvOpSwitch:
        decode_switch(p, s);
        return true;
    case SpvOpFunctionCall:
        decode_call(p, s);
        return true;
    case SpvOpReturn:
    case SpvOpReturnValue:
        decode_return(p, s);
        return true;
    case SpvOpKill:
    case SpvOpTerminateInvocation:
        return emit_plain(p, s, discard);
    case SpvOpDemoteToHelperInvocation:
        return emit_plain(p, s, demote);
    case SpvOpIsHelperInvocationEXT:
        return emit_plain(p, s, ask_if_helper);
    case SpvOpUnreachable:
        return emit_plain(p, s, reach_unreachable);
    default:
        return false;
    }
}
