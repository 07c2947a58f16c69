/* Runs every invocation of a launch. */
#include <string.h>

#include "ir/types.h"
#include "ir/walk.h"
#include "run/interp/decoder.h"

enum {
    MOST_RUNS = 8
};

static void start_lane(sm_machine *machine, sm_lane *lane, sm_lane identity)
{
    const sm_program *p = machine->program;
    const sm_code_block *entry = p->functions.items[0]->blocks.items[0];
    identity.cells = lane->cells;
    identity.at = entry->start;
    *lane = identity;
    *entry->reached = true;
    machine->verdict.steps += entry->cost;
    for (uint32_t i = 0; i < p->globals.count; i++) {
        sm_range range = p->globals.items[i];
        memcpy(lane->cells + range.first, p->cells.items + range.first,
               range.count * sizeof(sm_cell));
        machine->verdict.steps += range.count / 16;
    }
    sm_supply_inputs(machine, lane);
}

/* Until all have ended, or the run has stopped. */
static void run_lanes(sm_machine *machine, bool (*release)(sm_machine *machine))
{
    do {
        for (uint32_t i = 0; i < machine->lane_count && !sm_has_stopped(machine); i++) {
            sm_lane *lane = machine->lane = &machine->lanes[i];
            sm_cell *cells = lane->cells;
            const sm_op *op = lane->status == SM_LANE_READY ? lane->at : NULL;
            if (machine->verdict.steps > machine->step_limit)
                op = sm_run_out_of_steps(machine, lane->at->instruction);
            while (op)
                op = op->run(op, cells, machine);
        }
    } while (!sm_has_stopped(machine) && release(machine));
}

static void run_compute(sm_machine *machine)
{
    const uint32_t *groups = machine->program->launch->inputs->groups;
    uint32_t total = groups[0] * groups[1] * groups[2] * machine->group_size;
    for (uint32_t number = 0; number < total && !sm_has_stopped(machine);) {
        if (number % machine->group_size == 0) {
            machine->group_start = number;
            machine->phase = 0;
            sm_reset_workgroup_memory(machine);
        }
        for (uint32_t i = 0; i < machine->lane_count; i++)
            start_lane(machine, &machine->lanes[i], (sm_lane){.number = number++});
        run_lanes(machine, sm_release_workgroup);
    }
}

/* Pixels go in quads if they wait for each other. Vertices are like one row of pixels. */
static void run_grid(sm_machine *machine, uint32_t width, uint32_t height, sm_result *result)
{
    uint32_t side = machine->lane_count > 1 ? 2 : 1;
    for (uint32_t top = 0; top < height; top += side) {
        for (uint32_t left = 0; left < width && !sm_has_stopped(machine); left += side) {
            for (uint32_t i = 0; i < machine->lane_count; i++) {
                uint32_t x = left + i % 2, y = top + i / 2;
                /* A helper past the edge is reported as its neighbour. */
                uint32_t number = SM_MIN(y, height - 1) * width + SM_MIN(x, width - 1);
                start_lane(
                    machine, &machine->lanes[i],
                    (sm_lane){
                        .number = number, .x = x, .y = y, .is_helper = x >= width || y >= height});
            }
            run_lanes(machine, sm_release_quad);
            for (uint32_t i = 0; i < machine->lane_count && !sm_has_stopped(machine); i++)
                if (machine->lanes[i].x < width && machine->lanes[i].y < height)
                    sm_collect_outputs(machine, &machine->lanes[i], result);
        }
    }
}

static void run_once(sm_machine *machine, sm_result *result)
{
    const sm_launch *launch = machine->program->launch;
    machine->verdict = (sm_interpretation){0};
    machine->must_repeat = machine->doubted_late = false;
    sm_start_result(result, launch);
    if (launch->interface.stage == SpvExecutionModelGLCompute)
        run_compute(machine);
    else if (launch->interface.stage == SpvExecutionModelFragment)
        run_grid(machine, launch->inputs->width, launch->inputs->height, result);
    else
        run_grid(machine, SM_VERTEX_COUNT, 1, result);
    if (!sm_has_stopped(machine))
        sm_collect_resources(machine, result);
}

/* A value keeps its cells from one invocation to the next. */
static void observe(sm_program *p, const sm_cell *cells, sm_observations *seen)
{
    seen->starts.count = seen->scalars.count = 0;
    sm_for_all(inst, p->m) {
        uint32_t first = p->meanings[inst->self].cell;
        if (!inst->type || !first || !sm_function_of(p->m, inst) ||
            !sm_is_plain_type(p->m, inst->type))
            continue;
        uint32_t count = sm_type_summary(p->m, inst->type).leaves;
        if (!count || count > SM_MAX_OBSERVED_SCALARS)
            continue;
        sm_vector_cover(&seen->starts, inst->id);
        seen->starts.items[inst->id] = seen->scalars.count + 1;
        for (uint32_t i = 0; i < count; i++)
            sm_vector_push(&seen->scalars, cells[first + i].bits);
    }
}

static void list_unreached(const sm_machine *machine, sm_words *labels)
{
    const sm_program *p = machine->program;
    labels->count = 0;
    for (uint32_t i = 0; i < p->functions.count && !machine->saw_doubt; i++)
        for (uint32_t j = 0; j < p->functions.items[i]->blocks.count; j++)
            if (!*p->functions.items[i]->blocks.items[j]->reached)
                sm_vector_push(labels, p->functions.items[i]->blocks.items[j]->label->id);
}

static void run(sm_machine *machine, sm_result *result, sm_observations *seen)
{
    const sm_program *p = machine->program;
    machine->objects = p->objects.items;
    machine->lanes = sm_allocate(machine->lane_count * sizeof(sm_lane));
    size_t size = p->cells.count * sizeof(sm_cell);
    for (uint32_t i = 0; i < machine->lane_count; i++)
        machine->lanes[i].cells = memcpy(sm_reallocate(NULL, size), p->cells.items, size);
    machine->lane = machine->lanes;

    /* Each run takes the same ways, and knows from its start what the last found unknown. */
    run_once(machine, result);
    for (int runs = 1; machine->must_repeat || (machine->doubted_late && !sm_has_stopped(machine));
         runs++) {
        if (runs == MOST_RUNS) {
            sm_give_up(machine, 0, "inexact values spread between invocations without settling");
            break;
        }
        sm_reset_resources(machine);
        run_once(machine, result);
    }
    if (seen) {
        observe(machine->program, machine->lanes->cells, seen);
        list_unreached(machine, &seen->unreached);
        seen->ranges.count = 0;
        if (!machine->saw_doubt)
            sm_list_watched(machine->program, seen);
    }

    for (uint32_t i = 0; i < machine->lane_count; i++)
        free(machine->lanes[i].cells);
    free(machine->lanes);
    sm_vector_free(&machine->positions[0]);
    sm_vector_free(&machine->positions[1]);
}

sm_interpretation sm_interpret(const sm_launch *launch, uint64_t step_limit, sm_result *result)
{
    return sm_observe(launch, step_limit, result, NULL);
}

sm_interpretation sm_observe(const sm_launch *launch, uint64_t step_limit, sm_result *result,
                             sm_observations *seen)
{
    SpvExecutionModel stage = launch->interface.stage;
    const uint32_t *size = launch->interface.local_size;
    bool is_compute = stage == SpvExecutionModelGLCompute;
    sm_program p = {.refusal = "only compute, fragment and vertex shaders are modelled"};
    if (is_compute || stage == SpvExecutionModelFragment || stage == SpvExecutionModelVertex)
        sm_decode_program(&p, launch, seen && seen->wants_ranges);

    sm_machine machine = {.program = &p,
                          .lane = &(sm_lane){.number = SM_NO_INVOCATION},
                          .group_size = is_compute ? size[0] * size[1] * size[2] : 1,
                          .step_limit = step_limit};
    machine.lane_count = !p.waits ? 1 : is_compute ? machine.group_size : 4;
    if (sm_reserve_bytes(&p, (machine.lane_count + UINT64_C(1)) * p.cells.count * sizeof(sm_cell)))
        run(&machine, result, seen);
    else
        sm_give_up(&machine, 0, p.refusal);
    sm_program_free(&p);
    return machine.verdict;
}
