/* What an invocation is given, and what it leaves in the result. */
#include <math.h>

#include "run/interp/channels.h"
#include "run/interp/machine.h"
#include "run/number.h"

/* Of an interpolated input, as a share of its largest size on the triangle. */
#define INTERPOLATION_ERROR 0x1p-18

/* The object of a variable, or NULL if no code uses it. */
static const sm_object *object_of(const sm_machine *machine, sm_id variable)
{
    uint32_t cell = sm_meaning_of(machine->program, variable)->cell;
    return cell ? &machine->objects[machine->program->cells.items[cell].bits >> 32] : NULL;
}

static uint32_t along_axis(uint32_t index, const uint32_t *sizes, uint32_t axis)
{
    for (uint32_t i = 0; i < axis; i++)
        index /= sizes[i];
    return index % sizes[axis];
}

static sm_cell near(double value, double error, uint32_t width)
{
    return (sm_cell){
        .bits = sm_float_bits(value, width), .error = (float)error, .certainty = SM_APPROXIMATE};
}

static sm_cell built_in_input(const sm_machine *machine, const sm_lane *lane, const sm_port *port)
{
    const sm_launch *launch = machine->program->launch;
    const uint32_t *size = launch->interface.local_size, *groups = launch->inputs->groups;
    uint32_t local = lane->number - machine->group_start, axis = port->component % 3;
    uint32_t group = lane->number / machine->group_size;
    switch (port->built_in) {
    case SpvBuiltInLocalInvocationIndex:
        return sm_exact(local);
    case SpvBuiltInLocalInvocationId:
        return sm_exact(along_axis(local, size, axis));
    case SpvBuiltInWorkgroupId:
        return sm_exact(along_axis(group, groups, axis));
    case SpvBuiltInGlobalInvocationId:
        return sm_exact(along_axis(group, groups, axis) * size[axis] +
                        along_axis(local, size, axis));
    case SpvBuiltInNumWorkgroups:
        return sm_exact(groups[axis]);
    case SpvBuiltInSubgroupLocalInvocationId:
        return sm_own_subgroup_id(lane->number);
    case SpvBuiltInVertexIndex:
        return sm_exact(lane->number);
    case SpvBuiltInFragCoord:
        if (port->component < 2)
            return sm_exact(sm_float_bits((axis ? lane->y : lane->x) + 0.5, 32));
        return port->component == 2 ? near(0, 0, 32) : near(1, INTERPOLATION_ERROR, 32);
    case SpvBuiltInSamplePosition:
        return sm_exact(sm_float_bits(0.5, 32));
    case SpvBuiltInHelperInvocation:
        return sm_exact(lane->is_helper);
    case SpvBuiltInFrontFacing:
        return sm_exact(1);
    case SpvBuiltInSampleMask:
        return sm_exact(port->component == 0 && !lane->is_helper);
    case SpvBuiltInInstanceIndex:
    case SpvBuiltInBaseVertex:
    case SpvBuiltInBaseInstance:
    case SpvBuiltInDrawIndex:
    case SpvBuiltInViewIndex:
    case SpvBuiltInDeviceIndex:
    case SpvBuiltInPrimitiveId:
    case SpvBuiltInSampleId:
        return sm_exact(0);
    default:
        return (sm_cell){.certainty = SM_UNKNOWN};
    }
}

static sm_cell stage_input(const sm_launch *launch, const sm_lane *lane, const sm_port *port)
{
    const sm_stage_input *input = sm_find_stage_input(launch->inputs, port);
    if (!input || port->per_vertex)
        return (sm_cell){.certainty = SM_UNKNOWN};
    const double *values = input->values;
    if (launch->interface.stage == SpvExecutionModelVertex)
        return sm_exact(sm_number_bits(values[lane->number], port->scalar));
    if (port->flat || port->scalar.encoding != SM_FLOAT)
        return sm_exact(sm_number_bits(values[0], port->scalar));
    double value = values[0] + values[1] * (lane->x + 0.5) / launch->inputs->width +
                   values[2] * (lane->y + 0.5) / launch->inputs->height;
    double largest = fabs(values[0]) + 2 * fmax(fabs(values[1]), fabs(values[2]));
    return near(value, largest * (port->scalar.width == 16 ? 0x1p-8 : INTERPOLATION_ERROR),
                port->scalar.width);
}

void sm_supply_inputs(sm_machine *machine, sm_lane *lane)
{
    const sm_launch *launch = machine->program->launch;
    for (uint32_t i = 0; i < launch->interface.inputs.count; i++) {
        const sm_port *port = &launch->interface.inputs.items[i];
        const sm_object *object = object_of(machine, port->variable);
        if (!object)
            continue;
        uint32_t cell = object->range.first + port->position;
        lane->cells[cell] = port->built_in == SpvBuiltInMax ? stage_input(launch, lane, port)
                                                            : built_in_input(machine, lane, port);
        if (port->built_in == SpvBuiltInHelperInvocation)
            lane->helper_cell = cell;
    }
}

/* `where` has the offset, type, store and invocation. */
static void put(sm_machine *machine, sm_part *part, sm_written where, const sm_cell *value,
                sm_scalar from)
{
    if (value->certainty == SM_UNDEFINED) {
        if (sm_has_stopped(machine))
            return;
        sm_stop_at_undefined(machine, where.store ? where.store : value->origin,
                             SM_UNDEFINED_OUTPUT, value);
        machine->verdict.invocation = where.invocation;
        return;
    }
    uint64_t bits;
    sm_written stored = sm_stored_as(value, from, where.scalar, &bits);
    sm_write_bits(part->bytes.items + where.offset, where.scalar.width, bits);
    stored.offset = where.offset;
    stored.store = where.store;
    stored.invocation = where.invocation;
    sm_vector_push(&part->written, stored);
}

static const sm_cell *output_of(const sm_machine *machine, const sm_lane *lane, const sm_port *port)
{
    return lane->cells + object_of(machine, port->variable)->range.first + port->position;
}

/* Whether the fragment's outputs are written. */
static sm_cell coverage_of(const sm_machine *machine, const sm_lane *lane)
{
    const sm_interface *interface = &machine->program->launch->interface;
    sm_cell covered = {.bits = lane->status == SM_LANE_RETURNED && !lane->is_helper,
                       .certainty = lane->may_be_discarded ? SM_UNKNOWN : SM_EXACT};
    for (uint32_t i = 0; i < interface->outputs.count && covered.bits; i++) {
        const sm_port *port = &interface->outputs.items[i];
        if (port->built_in == SpvBuiltInSampleMask && port->component == 0) {
            covered.bits &= output_of(machine, lane, port)->bits;
            sm_depend_on(&covered, 1, output_of(machine, lane, port));
        }
    }
    return covered;
}

static sm_cell clamped_depth(sm_cell depth)
{
    double value = sm_float_value(depth.bits, 32);
    if (value <= 0 && depth.certainty == SM_EXACT)
        return near(0, 0, 32);
    if (value < 0 || value > 1)
        depth.bits = sm_float_bits(value > 1, 32);
    return depth;
}

void sm_collect_outputs(sm_machine *machine, const sm_lane *lane, sm_result *result)
{
    const sm_interface *interface = &machine->program->launch->interface;
    sm_cell covered = coverage_of(machine, lane);
    bool is_dropped = !covered.bits && !covered.certainty;
    if (is_dropped && !interface->constrains_depth)
        return;
    for (uint32_t i = 0; i < interface->outputs.count; i++) {
        const sm_port *port = &interface->outputs.items[i];
        sm_part *part = sm_part_for_port(result, port);
        if (!part || (is_dropped && part->kind != SM_PART_DEPTH))
            continue;
        const sm_cell *cell = output_of(machine, lane, port);
        sm_cell value = part->kind == SM_PART_DEPTH ? clamped_depth(*cell) : *cell;
        const sm_texel_format *format = sm_texel_format_of(part->image.format);
        sm_written where = {
            .offset = lane->number * part->stride +
                      port->component * (format ? format->channel.width / 8u : 4),
            .scalar = format ? format->channel : port->scalar,
            .store = (sm_handle)cell[object_of(machine, port->variable)->range.count].bits,
            .invocation = lane->number};
        /* No later stage reads a vertex's output that was never written. */
        if (!format && !where.store && value.certainty == SM_UNDEFINED)
            value = (sm_cell){.certainty = SM_UNKNOWN};
        if (!covered.bits)
            value.bits = part->kind == SM_PART_DEPTH ? sm_float_bits(1, 32) : 0;
        sm_depend_on(&value, 1, &covered);
        if (part->kind == SM_PART_DEPTH && interface->constrains_depth)
            sm_make_unknown(&value, 1);
        put(machine, part, where, &value, port->scalar);
    }
}

static void collect_object(sm_machine *machine, const sm_object *object, sm_part *part)
{
    const sm_texel_format *format = sm_texel_format_of(object->bound->image.format);
    for (uint32_t i = 0; i < object->range.count; i++) {
        const sm_access *last = &object->histories[i].last_write;
        if ((!last->instruction && !object->doubted) || (format && i % 4 >= format->channels))
            continue;
        sm_field field = format
                             ? (sm_field){i / 4 * part->stride + i % 4 * format->channel.width / 8,
                                          .scalar = format->channel}
                             : object->layout.fields.items[i];
        sm_cell value = object->cells[i];
        if (object->doubted)
            sm_make_unknown(&value, 1);
        sm_written where = {field.offset, field.scalar, .store = last->instruction,
                            .invocation = last->invocation};
        put(machine, part, where, &value, format ? sm_shader_scalar(field.scalar) : field.scalar);
    }
}

void sm_collect_resources(sm_machine *machine, sm_result *result)
{
    for (uint32_t i = 0; i < machine->program->objects.count; i++) {
        const sm_object *object = &machine->objects[i];
        sm_part *part = object->histories && object->bound
                            ? sm_part_for_resource(result, object->resource, object->bound->element)
                            : NULL;
        if (part)
            collect_object(machine, object, part);
    }
}
