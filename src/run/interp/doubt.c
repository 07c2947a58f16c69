/* What the ways from a branch could change before they meet again. */
#include <spirv/unified1/GLSL.std.450.h>

#include "analysis/flow.h"
#include "analysis/pointers.h"
#include "base/map.h"
#include "run/interp/decoder.h"

typedef struct {
    sm_program *p;
    sm_doubt *doubt;
    sm_map seen; /* functions, and the roots of pointers */
    sm_inst_list callees, calls;
    bool writes_through_parameter;
} survey;

/* The blocks on the ways from `start` to `join`. False if one returns first. */
static bool flood(sm_module *m, const sm_inst *start, const sm_inst *join, sm_inst_list *region)
{
    sm_map seen = {.arena = &m->scratch};
    region->count = 0;
    for (uint32_t next = 0;; start = region->items[next++]) {
        if (join && sm_is_return(sm_terminator(m, start)->op))
            return false;
        sm_for_successors(edge, m, start)
            if (edge.block != join && sm_map_add(&seen, edge.block->self))
                sm_list_push(&m->scratch, region, edge.block);
        if (next == region->count)
            return true;
    }
}

static bool is_join(sm_module *m, const sm_inst *block, const sm_inst *join, sm_inst_list *region)
{
    return join != block && sm_is_reachable(m, join) && flood(m, block, join, region);
}

/* The nearest continue target or merge block that every way passes, or NULL. */
static const sm_inst *find_join(sm_module *m, const sm_inst *block, sm_inst_list *region)
{
    const sm_inst *merge = sm_merge_of(m, block);
    for (merge = merge ? merge : sm_enclosing_construct(m, block); merge;
         merge = sm_enclosing_construct(m, sm_at(m, merge->parent))) {
        if (merge->op == SpvOpLoopMerge && is_join(m, block, sm_continue_target(m, merge), region))
            return sm_continue_target(m, merge);
        if (is_join(m, block, sm_merge_block(m, merge), region))
            return sm_merge_block(m, merge);
    }
    flood(m, block, NULL, region);
    return NULL;
}

static void add_range(survey *s, sm_range range)
{
    if (range.count)
        sm_list_push(&s->p->arena, &s->doubt->ranges, range);
}

static void add_write(survey *s, const sm_inst *inst, sm_id pointer)
{
    sm_program *p = s->p;
    sm_module *m = p->m;
    const sm_cell *fixed = sm_constant_cells(p, pointer);
    const sm_inst *root = sm_pointer_root(m, pointer);
    if (fixed && !fixed->certainty && fixed->bits >> 32 &&
        !p->objects.items[fixed->bits >> 32].cells)
        add_range(s,
                  (sm_range){(uint32_t)fixed->bits, sm_cell_count(p, sm_pointee_of(m, pointer))});
    else if (sm_storage_class(m, sm_type_of(m, pointer)) == SpvStorageClassImage)
        s->doubt->may_write_images = true;
    else if (!root)
        s->doubt->obstacle = inst;
    else if (root->op == SpvOpFunctionParameter &&
             root->parent != s->doubt->function->definition->self)
        s->writes_through_parameter = true;
    else if (sm_map_add(&s->seen, root->self))
        sm_list_push(&p->arena, &s->doubt->pointers, sm_cells_of(p, root->id).first);
}

static void add_effects(survey *s, sm_inst *inst)
{
    sm_module *m = s->p->m;
    uint32_t op = inst->op, first = sm_arg(m, inst, 0);
    if (op == SpvOpStore || op == SpvOpCopyMemory ||
        (op > SpvOpAtomicLoad && op <= SpvOpAtomicXor)) {
        add_write(s, inst, first);
    } else if (op == SpvOpExtInst && sm_ext_set_of(m, first) == SM_SET_GLSL &&
               (sm_arg(m, inst, 1) == GLSLstd450Modf || sm_arg(m, inst, 1) == GLSLstd450Frexp)) {
        add_write(s, inst, sm_arg(m, inst, 3));
    } else if (op == SpvOpFunctionCall) {
        sm_list_push(&m->scratch, &s->calls, inst);
        if (sm_map_add(&s->seen, sm_def(m, first)->self))
            sm_list_push(&m->scratch, &s->callees, sm_def(m, first));
    } else if (op == SpvOpControlBarrier) {
        s->doubt->obstacle = inst;
    }
    s->doubt->may_write_images |= op == SpvOpImageWrite;
    s->doubt->may_discard |=
        op == SpvOpKill || op == SpvOpTerminateInvocation || op == SpvOpDemoteToHelperInvocation;
}

static void add_block(survey *s, const sm_code_block *block)
{
    bool outlives_region = block->function == s->doubt->function;
    for (const sm_op *op = block->start; op < block->start + block->ops.count; op++) {
        if (op->run == sm_run_unmodelled || op->run == sm_run_agreement)
            s->doubt->obstacle = sm_at(s->p->m, op->instruction);
        if (outlives_region)
            add_range(s, (sm_range){op->result, op->count});
    }
    if (outlives_region)
        add_range(s, block->phis);
    sm_for_children(inst, s->p->m, block->label)
        if (!s->doubt->obstacle)
            add_effects(s, inst);
}

static void add_pointer_arguments(survey *s, const sm_inst *call)
{
    const sm_module *m = s->p->m;
    for (uint32_t i = 1; i < call->arg_count; i++)
        if (sm_is_pointer(m, sm_arg(m, call, i)))
            add_write(s, call, sm_arg(m, call, i));
}

static sm_doubt *survey_branch(sm_program *p, const sm_code_block *block)
{
    sm_module *m = p->m;
    survey s = {p, sm_arena_new(&p->arena, sm_doubt, 1), .seen = {.arena = &m->scratch}};
    s.doubt->function = block->function;
    sm_inst_list region = {0};
    const sm_inst *join = find_join(m, block->label, &region);
    s.doubt->join = join ? p->meanings[join->self].block : NULL;
    add_range(&s, join ? s.doubt->join->phis : block->function->result);
    for (uint32_t i = 0; i < region.count; i++)
        add_block(&s, p->meanings[region.items[i]->self].block);
    for (uint32_t i = 0; i < s.callees.count; i++) {
        const sm_code_function *callee = p->meanings[s.callees.items[i]->self].function;
        for (uint32_t j = 0; j < callee->blocks.count; j++)
            add_block(&s, callee->blocks.items[j]);
    }
    for (uint32_t i = 0; i < s.calls.count && s.writes_through_parameter; i++)
        add_pointer_arguments(&s, s.calls.items[i]);
    return s.doubt;
}

/* Shared memory is doubted on the way in, so that what is done to it meanwhile is no race. */
static void doubt_objects(sm_machine *machine, const sm_doubt *doubt, bool shared)
{
    for (uint32_t i = 0; i < doubt->pointers.count; i++) {
        const sm_cell *pointer = machine->lane->cells + doubt->pointers.items[i];
        sm_object *object = &machine->objects[pointer->bits >> 32];
        if (shared != (object->cells != NULL))
            continue;
        if (pointer->certainty)
            sm_doubt_target(machine, object);
        for (uint32_t j = 0; j < SM_MAX(object->descriptors, 1); j++)
            sm_doubt_object(machine, object + j);
        if (!shared)
            machine->verdict.steps += object->range.count / 16;
    }
}

bool sm_enter_doubt(sm_machine *machine, const sm_op *branch)
{
    sm_program *p = machine->program;
    /* The region that it is in holds all of this one. */
    if (machine->lane->doubt)
        return true;
    sm_code_block *block = p->meanings[sm_at(p->m, branch->instruction)->parent].block;
    if (!block->doubt)
        block->doubt = survey_branch(p, block);
    const sm_doubt *doubt = block->doubt;
    if (doubt->obstacle)
        return sm_give_up(machine, doubt->obstacle->self,
                          "an inexact value decides whether an instruction runs, and the effects "
                          "of that cannot be bounded");
    machine->saw_doubt = true;
    machine->lane->doubt = doubt;
    machine->lane->may_be_discarded |= doubt->may_discard;
    doubt_objects(machine, doubt, true);
    if (doubt->may_discard)
        sm_doubt_memory(machine, SM_BUFFER_MEMORY);
    if (doubt->may_discard || doubt->may_write_images)
        sm_doubt_memory(machine, SM_IMAGE_MEMORY);
    return true;
}

void sm_leave_doubt(sm_machine *machine)
{
    sm_lane *lane = machine->lane;
    const sm_doubt *doubt = lane->doubt;
    doubt_objects(machine, doubt, false);
    uint64_t cells = 0;
    for (uint32_t i = 0; i < doubt->ranges.count; i++) {
        sm_make_unknown(lane->cells + doubt->ranges.items[i].first, doubt->ranges.items[i].count);
        cells += doubt->ranges.items[i].count;
    }
    if (doubt->may_discard && lane->helper_cell)
        sm_make_unknown(lane->cells + lane->helper_cell, 1);
    machine->verdict.steps += cells / 16;
    lane->doubt = NULL;
}
