/* Walks the functions that an entry point reaches, and hands each instruction to its family. */
#include "run/interp/decoder.h"

#include "analysis/flow.h"
#include "base/map.h"
#include "ir/features.h"

void sm_emit_op(sm_program *p, sm_op op)
{
    sm_vector_push(&p->ops, op);
}

sm_op sm_op_for(sm_program *p, const sm_inst *inst, sm_handler *run, sm_operands values)
{
    sm_op op = {.run = run, .instruction = inst->self};
    for (uint32_t i = 0; i < SM_MIN(values.count, SM_COUNT_OF(op.operands)); i++) {
        op.operands[i] = sm_cells_of(p, values.words[i]).first;
        op.shapes[i] = sm_shape_of(p->m, sm_type_of(p->m, values.words[i]));
    }
    if (inst->type) {
        sm_range result = sm_define(p, inst);
        op.result = result.first;
        op.count = result.count;
        op.shape = sm_shape_of(p->m, inst->type);
    }
    return op;
}

const sm_op *sm_run_unmodelled(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    (void)r;
    return sm_give_up(machine, op->instruction, "an instruction is not modelled");
}

static void emit_unmodelled(sm_program *p, const sm_inst *inst)
{
    sm_emit_op(p, sm_op_for(p, inst, sm_run_unmodelled, SM_NO_OPERANDS));
}

static bool does_nothing(const sm_module *m, const sm_inst *inst)
{
    if (inst->op == SpvOpExtInst) {
        sm_ext_set set = sm_ext_set_of(m, sm_arg(m, inst, 0));
        return set == SM_SET_NON_SEMANTIC || sm_is_debug_set(set);
    }
    return inst->op == SpvOpNop || inst->op == SpvOpPhi || inst->op == SpvOpUndef ||
           sm_is_merge(inst->op);
}

static void decode_instruction(sm_program *p, const sm_inst *inst)
{
    sm_source s = {inst, inst->op, sm_args(p->m, inst), inst->arg_count};
    if (inst->op == SpvOpPhi)
        sm_relax_in_place(p, inst, sm_cells_of(p, inst->id));
    if (does_nothing(p->m, inst))
        return;
    if (!sm_decode_access(p, s) && !sm_decode_control(p, s) && !sm_decode_atomic(p, s) &&
        !sm_decode_image(p, s) && !sm_decode_collective(p, s) && !sm_decode_subgroup(p, s) &&
        !sm_decode_value(p, s))
        emit_unmodelled(p, inst);
    sm_relax_result(p, inst);
}

sm_code_block *sm_code_of_block(sm_program *p, const sm_inst *label)
{
    sm_meaning *meaning = &p->meanings[label->self];
    if (meaning->block)
        return meaning->block;
    sm_code_block *block = meaning->block = sm_arena_new(&p->arena, sm_code_block, 1);
    block->label = label;
    block->reached = sm_arena_new(&p->arena, bool, 1);
    /* The sizes first, since finding one may make cells, and the phis' must be in one run. */
    sm_for_phis(phi, p->m, label)
        sm_cell_count(p, phi->type);
    block->phis.first = p->cells.count;
    sm_for_phis(phi, p->m, label)
        block->phis.count += sm_define(p, phi).count;
    if (sm_loop_merge_of(p->m, label))
        block->iteration = sm_new_cells(p, 1).first;
    return block;
}

sm_code_function *sm_code_of_function(sm_program *p, const sm_inst *function)
{
    sm_meaning *meaning = &p->meanings[function->self];
    if (meaning->function)
        return meaning->function;
    sm_code_function *code = meaning->function = sm_arena_new(&p->arena, sm_code_function, 1);
    code->definition = function;
    code->return_address = sm_new_cells(p, 1).first;
    code->result = sm_new_cells(p, sm_cell_count(p, function->type));
    sm_for_children(parameter, p->m, function)
        if (parameter->op == SpvOpFunctionParameter)
            sm_define(p, parameter);
    sm_list_push(&p->arena, &p->functions, code);
    return code;
}

typedef struct {
    sm_inst *block;
    uint32_t declared; /* how many of the blocks that its merge instruction names are done */
    sm_edge edge;
} visit;

static sm_inst *next_to_visit(const sm_module *m, visit *v)
{
    const sm_inst *merge = sm_merge_of(m, v->block);
    if (merge && v->declared < (merge->op == SpvOpLoopMerge ? 2 : 1))
        return sm_def(m, sm_arg(m, merge, v->declared++));
    return sm_next_successor(m, &v->edge) ? v->edge.block : NULL;
}

/* Merge blocks and continue targets are visited first, so that in reverse they come last. */
static sm_inst_list blocks_in_post_order(sm_module *m, const sm_inst *function)
{
    sm_inst_list finished = {0};
    SM_LIST(visit) stack = {0};
    sm_map seen = {.arena = &m->scratch};
    sm_inst *entry = sm_entry_block(m, function);
    sm_map_add(&seen, entry->self);
    sm_list_push(&m->scratch, &stack, (visit){entry, 0, sm_successors(m, entry)});
    while (stack.count) {
        sm_inst *block = next_to_visit(m, &stack.items[stack.count - 1]);
        if (!block)
            sm_list_push(&m->scratch, &finished, stack.items[--stack.count].block);
        else if (sm_is_reachable(m, block) && sm_map_add(&seen, block->self))
            sm_list_push(&m->scratch, &stack, (visit){block, 0, sm_successors(m, block)});
    }
    return finished;
}

static void decode_block(sm_program *p, sm_code_function *function, const sm_inst *label)
{
    sm_code_block *block = sm_code_of_block(p, label);
    const sm_inst *loop = sm_enclosing_loop(p->m, label);
    block->function = function;
    block->loop = loop ? p->meanings[loop->parent].block : NULL;
    block->ops.first = p->ops.count;
    sm_list_push(&p->arena, &function->blocks, block);
    if (function->blocks.count == 1)
        sm_for_children(parameter, p->m, function->definition)
            if (parameter->op == SpvOpFunctionParameter)
                sm_relax_in_place(p, parameter, sm_cells_of(p, parameter->id));
    sm_for_children(inst, p->m, label) {
        if (!p->refusal)
            decode_instruction(p, inst);
        if (!p->refusal && p->watches_ranges)
            sm_emit_watch(p, inst);
    }

    block->ops.count = p->ops.count - block->ops.first;
    /* Moving a large composite counts as many steps, so that the limit bounds the time. */
    uint64_t cost = block->phis.count / 16;
    while (p->op_blocks.count < p->ops.count) {
        cost += 1 + p->ops.items[p->op_blocks.count].count / 16;
        sm_vector_push(&p->op_blocks, block);
    }
    block->cost = (uint32_t)SM_MIN(cost, UINT32_MAX);
}

void sm_decode_program(sm_program *p, const sm_launch *launch, bool watches_ranges)
{
    sm_module *m = launch->module;
    *p = (sm_program){.m = m, .launch = launch, .watches_ranges = watches_ranges};
    p->meanings = sm_arena_new(&p->arena, sm_meaning, m->inst_count);
    p->chooses_pointers = sm_has_capability(m, SpvCapabilityVariablePointers) ||
                          sm_has_capability(m, SpvCapabilityVariablePointersStorageBuffer);
    p->has_vulkan_memory_model = sm_has_capability(m, SpvCapabilityVulkanMemoryModel);
    sm_new_cells(p, 1);
    sm_vector_append(&p->objects, NULL, 1);
    const sm_interface *interface = &launch->interface;
    for (uint32_t i = 0; i < interface->outputs.count; i++)
        sm_cells_of(p, interface->outputs.items[i].variable);

    sm_code_of_function(p, sm_def(m, sm_arg(m, interface->entry_point, 1)));
    for (uint32_t i = 0; i < p->functions.count && !p->refusal; i++) {
        sm_code_function *function = p->functions.items[i];
        if (!sm_entry_block(m, function->definition)) {
            p->refusal = "a function has no body";
            break;
        }
        sm_inst_list blocks = blocks_in_post_order(m, function->definition);
        while (blocks.count)
            decode_block(p, function, blocks.items[--blocks.count]);
    }
    for (uint32_t i = 0; i < p->ops.count; i++) {
        sm_code_block *block = p->meanings[p->op_blocks.items[i]->label->self].block;
        block->start = p->ops.items + block->ops.first;
    }
}

void sm_program_free(sm_program *p)
{
    for (uint32_t i = 0; i < p->objects.count; i++) {
        free(p->objects.items[i].cells);
        free(p->objects.items[i].histories);
        free(p->objects.items[i].atomics);
        sm_vector_free(&p->objects.items[i].layout.fields);
    }
    sm_vector_free(&p->objects);
    sm_vector_free(&p->cells);
    sm_vector_free(&p->ops);
    sm_vector_free(&p->op_blocks);
    sm_arena_free(&p->arena);
}
