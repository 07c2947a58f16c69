#include "engine/render_red.h"

#include "analysis/calls.h"
#include "analysis/cfg.h"
#include "analysis/flow_edit.h"
#include "analysis/pointers.h"
#include "ir/constants.h"
#include "ir/declarations.h"
#include "ir/features.h"
#include "morph/supply.h"

enum {
    FLOAT_ONE = 0x3f800000,
    /* Ample for the declarations and instructions that are added. */
    IDS_NEEDED = 4 * SM_MAX_TYPE_DEPTH,
};

static sm_inst *first_fragment_entry_point(const sm_module *m)
{
    sm_for_children(entry_point, m, sm_at(m, SM_ENTRY_POINTS))
        if (sm_arg(m, entry_point, 0) == SpvExecutionModelFragment)
            return entry_point;
    return NULL;
}

static const sm_inst *sole_output(const sm_module *m)
{
    const sm_inst *output = NULL;
    uint32_t count = 0;
    sm_for_children(global, m, sm_at(m, SM_GLOBALS)) {
        if (global->op == SpvOpVariable && sm_arg(m, global, 0) == SpvStorageClassOutput) {
            output = global;
            count++;
        }
    }
    return count == 1 ? output : NULL;
}

static void list_in_interface(sm_module *m, sm_inst *entry_point, const sm_inst *variable)
{
    if (!sm_lists_variable(m, entry_point, variable))
        sm_append_args(m, entry_point, SM_OPERANDS(variable->id));
}

/* The first two different values of 32-bit float uniforms that are also constants, smaller first.
 */
static bool find_uniforms(const sm_state *s, const sm_uniform *pair[2])
{
    const sm_module *m = &s->module;
    sm_id type = sm_float_type(m, 32);
    pair[0] = NULL;
    for (uint32_t i = 0; i < s->facts.uniforms.known.count; i++) {
        const sm_uniform *uniform = &s->facts.uniforms.known.items[i];
        if (!type || uniform->type != type || sm_is_writable_buffer(m, uniform->variable) ||
            !sm_first_declared(m, (sm_declaration){SpvOpConstant, type, sm_uniform_value(uniform)}))
            continue;
        int order = pair[0] ? sm_compare_numbers(m, type, uniform->words[0], pair[0]->words[0]) : 0;
        if (order) {
            pair[1] = order > 0 ? uniform : pair[0];
            pair[0] = order > 0 ? pair[0] : uniform;
            return true;
        }
        pair[0] = pair[0] ? pair[0] : uniform;
    }
    return false;
}

static sm_id load_uniform(sm_proposer *p, const sm_inst *block, const sm_uniform *uniform)
{
    sm_module *m = p->module;
    sm_operands path = sm_uniform_path(&p->facts->uniforms, uniform);
    sm_id *operands = sm_new_words(p, path.count + 1);
    operands[0] = uniform->variable;
    for (uint32_t i = 0; i < path.count; i++)
        operands[i + 1] = sm_supply_index(p, path.words[i]);
    sm_id pointer = sm_supply_pointer_type(p, SpvStorageClassUniform, uniform->type);
    sm_place place = sm_before(sm_terminator(m, block));
    sm_id chain = sm_insert(m, place, SpvOpAccessChain, pointer, sm_fresh(p),
                            (sm_operands){operands, path.count + 1})
                      ->id;
    sm_list_in_interfaces(m, sm_def(m, uniform->variable), sm_function_of(m, block));
    return sm_insert(m, place, SpvOpLoad, uniform->type, sm_fresh(p), SM_OPERANDS(chain))->id;
}

/* One that the compiler cannot fold, if the facts allow. */
static sm_id make_false(sm_proposer *p, const sm_inst *block)
{
    const sm_uniform *pair[2];
    if (!find_uniforms(p->state, pair))
        return sm_supply_bool(p, false, SM_RELEVANT_CONSTANT);
    sm_id boolean = sm_supply_bool_type(p), smaller = load_uniform(p, block, pair[0]),
          larger = load_uniform(p, block, pair[1]);
    return sm_insert(p->module, sm_before(sm_terminator(p->module, block)), SpvOpFOrdGreaterThan,
                     boolean, sm_fresh(p), SM_OPERANDS(smaller, larger))
        ->id;
}

/* Variables must stay in the first block, and so must the note that defines it for debuggers. */
static void keep_only_prologue(sm_proposer *p, const sm_inst *block)
{
    sm_module *m = p->module;
    sm_inst *rest = sm_split_block(m, sm_body_start(m, block), sm_fresh(p));
    sm_for_children_safe(inst, m, rest)
        if (sm_is_debug_function_definition(m, inst))
            sm_move(m, inst, sm_before(sm_terminator(m, block)));
}

static void render_red(sm_proposer *p, const sm_inst *function, const sm_inst *output)
{
    sm_module *m = p->module;
    sm_id colour = sm_pointee_type(m, output->type), lane = sm_component_type(m, colour);
    sm_id zero = sm_supply_zero(p, lane, SM_RELEVANT_CONSTANT);
    sm_id one = sm_supply_scalar(p, lane, SM_OPERANDS(FLOAT_ONE), SM_RELEVANT_CONSTANT);
    sm_id red =
        sm_supply_composite(p, colour, SM_OPERANDS(one, zero, zero, one), SM_RELEVANT_CONSTANT);

    const sm_inst *first = sm_entry_block(m, function);
    keep_only_prologue(p, first);
    sm_inst *branch = sm_terminator(m, first);
    sm_insert(m, sm_before(branch), SpvOpStore, 0, 0, SM_OPERANDS(output->id, red));
    sm_id never = make_false(p, first);
    const sm_inst *last = sm_insert(m, sm_before(sm_at(m, function->last)), SpvOpLabel, 0,
                                    sm_fresh(p), SM_NO_OPERANDS);
    sm_insert(m, sm_end_of(last), SpvOpReturn, 0, 0, SM_NO_OPERANDS);
    sm_insert(m, sm_before(branch), SpvOpSelectionMerge, 0, 0,
              SM_OPERANDS(last->id, SpvSelectionControlMaskNone));
    sm_rewrite(m, branch, SpvOpBranchConditional,
               SM_OPERANDS(never, sm_arg(m, branch, 0), last->id));
}

bool sm_force_render_red(sm_state *s, sm_error *error)
{
    sm_module *m = &s->module;
    sm_inst *entry_point = first_fragment_entry_point(m);
    const sm_inst *output = sole_output(m);
    sm_id colour = output ? sm_pointee_type(m, output->type) : 0;
    if (!sm_has_capability(m, SpvCapabilityShader) || !entry_point)
        return sm_fail_input(error, "rendering red needs a fragment shader");
    if (!output || sm_lane_count(m, colour) != 4 || sm_component_op(m, colour) != SpvOpTypeFloat ||
        sm_bit_width(m, colour) != 32)
        return sm_fail_input(
            error, "rendering red needs exactly one output, a vector of four 32-bit floats");
    if (m->bound > SM_MAX_BOUND - IDS_NEEDED || !sm_has_room_for_global(m))
        return sm_fail_input(error, "the module is too near SPIR-V's limits to be added to");

    sm_recording unused = {0};
    sm_proposer p = {.state = s,
                     .module = m,
                     .facts = &s->facts,
                     .next_fresh_id = m->bound,
                     .recording = &unused,
                     .steps_left = UINT32_MAX};
    list_in_interface(m, entry_point, output);
    render_red(&p, sm_def(m, sm_arg(m, entry_point, 1)), output);
    sm_vector_free(&unused.bytes);
    return true;
}
