/* Captures a vertex shader's outputs in a way that any driver takes: a new entry point calls the
 * old one, and stores two words for each port to a buffer. */
#include "ir/binary.h"
#include "ir/build.h"
#include "ir/features.h"
#include "ir/types.h"
#include "run/vulkan/job.h"

enum {
    WORDS_PER_PORT = 2
};

typedef struct {
    sm_vk_job *job;
    sm_module *m; /* a copy */
    sm_inst *entry_point;
    sm_builder b;
    sm_id word, buffer, first_word;
} wrapper;

static sm_id scalar_type(wrapper *w, sm_scalar scalar)
{
    return scalar.encoding == SM_FLOAT
               ? sm_declare_float_type(&w->b, scalar.width)
               : sm_declare_int_type(&w->b, scalar.width, scalar.encoding == SM_SIGNED);
}

static sm_id point_to(wrapper *w, sm_id variable, const sm_vk_path *path)
{
    if (!path->depth)
        return variable;
    uint32_t *operands = sm_arena_new(w->job->arena, uint32_t, path->depth + 1);
    operands[0] = variable;
    for (uint32_t i = 0; i < path->depth; i++)
        operands[i + 1] = sm_declare_word(&w->b, path->indices[i]);
    return sm_emit_chain(&w->b, path->type, (sm_operands){operands, path->depth + 1});
}

/* A pointer to a scalar built-in, which is added if the shader lacks it. */
static sm_id built_in(wrapper *w, SpvStorageClass storage, SpvBuiltIn which, sm_id type)
{
    const sm_interface *interface = w->job->interface;
    const sm_ports *ports =
        storage == SpvStorageClassInput ? &interface->inputs : &interface->outputs;
    for (uint32_t i = 0; i < ports->count; i++)
        if (ports->items[i].built_in == which)
            return point_to(w, ports->items[i].variable,
                            &sm_vk_paths_of_ports(w->job, ports).items[i]);
    sm_id id = sm_new_global_variable(&w->b, storage, type);
    sm_append_args(w->m, w->entry_point, SM_OPERANDS(id));
    sm_annotate(w->m, SpvOpDecorate, SM_OPERANDS(id, SpvDecorationBuiltIn, which));
    return id;
}

static sm_id load_as(wrapper *w, sm_id pointer, sm_id wanted)
{
    return sm_emit_bitcast(&w->b, wanted, sm_emit_load(&w->b, pointer));
}

static SpvOp conversion_of(sm_scalar scalar)
{
    return scalar.encoding == SM_FLOAT    ? SpvOpFConvert
           : scalar.encoding == SM_SIGNED ? SpvOpSConvert
                                          : SpvOpUConvert;
}

/* Front ends declare distances even without the capability that lets a shader touch them. */
static bool is_accessible(const sm_module *m, const sm_port *port)
{
    return port->built_in == SpvBuiltInClipDistance
               ? sm_has_capability(m, SpvCapabilityClipDistance)
           : port->built_in == SpvBuiltInCullDistance
               ? sm_has_capability(m, SpvCapabilityCullDistance)
               : true;
}

/* So that an output that the shader leaves alone is 0, as it is at the start of a result. */
static void clear_port(wrapper *w, const sm_port *port, const sm_vk_path *path)
{
    if (sm_def(w->m, port->variable)->arg_count > 1)
        return;
    sm_id zero = sm_declare_once(&w->b, SpvOpConstantNull,
                                 scalar_type(w, sm_vk_widened(port->scalar)), SM_NO_OPERANDS);
    if (port->scalar.width < 32)
        zero = sm_emit(&w->b, conversion_of(port->scalar), path->type, SM_OPERANDS(zero));
    sm_emit_store(&w->b, point_to(w, port->variable, path), zero);
}

static void store_word(wrapper *w, uint32_t offset, sm_id value)
{
    sm_id index = sm_emit(&w->b, SpvOpIAdd, w->word,
                          SM_OPERANDS(w->first_word, sm_declare_word(&w->b, offset)));
    sm_id pointer =
        sm_emit_chain(&w->b, w->word, SM_OPERANDS(w->buffer, sm_declare_word(&w->b, 0), index));
    sm_emit_store(&w->b, pointer, value);
}

static void store_port(wrapper *w, uint32_t offset, const sm_port *port, const sm_vk_path *path)
{
    sm_id pointer = point_to(w, port->variable, path);
    if (port->scalar.width == 32) {
        store_word(w, offset, load_as(w, pointer, w->word));
    } else if (port->scalar.width == 64) {
        sm_id pair = load_as(w, pointer, sm_declare_vector_type(&w->b, w->word, 2));
        for (uint32_t i = 0; i < 2; i++)
            store_word(w, offset + i, sm_emit_extract(&w->b, pair, i));
    } else {
        sm_id type = scalar_type(w, sm_vk_widened(port->scalar));
        sm_id wide = sm_emit(&w->b, conversion_of(port->scalar), type,
                             SM_OPERANDS(load_as(w, pointer, path->type)));
        store_word(w, offset, sm_emit_bitcast(&w->b, w->word, wide));
    }
}

static void write_body(wrapper *w, const sm_inst *original)
{
    const sm_ports *ports = &w->job->interface->outputs;
    sm_vk_paths paths = sm_vk_paths_of_ports(w->job, ports);
    for (uint32_t i = 0; i < ports->count; i++)
        if (is_accessible(w->m, &ports->items[i]))
            clear_port(w, &ports->items[i], &paths.items[i]);
    sm_emit(&w->b, SpvOpFunctionCall, original->type, SM_OPERANDS(original->id));

    sm_id vertex =
        load_as(w, built_in(w, SpvStorageClassInput, SpvBuiltInVertexIndex, w->word), w->word);
    w->first_word =
        sm_emit(&w->b, SpvOpIMul, w->word,
                SM_OPERANDS(vertex, sm_declare_word(&w->b, WORDS_PER_PORT * ports->count)));
    for (uint32_t i = 0; i < ports->count; i++)
        if (is_accessible(w->m, &ports->items[i]))
            store_port(w, WORDS_PER_PORT * i, &ports->items[i], &paths.items[i]);

    /* Points must have a size. */
    sm_id real = scalar_type(w, (sm_scalar){SM_FLOAT, 32});
    sm_id one =
        sm_declare_once(&w->b, SpvOpConstant, real, SM_OPERANDS((uint32_t)sm_float_bits(1, 32)));
    sm_emit_store(&w->b, built_in(w, SpvStorageClassOutput, SpvBuiltInPointSize, real), one);
    sm_emit(&w->b, SpvOpReturn, 0, SM_NO_OPERANDS);
}

/* An entry point cannot be called, so all that made the old function one goes to the new. */
static void take_over(wrapper *w, sm_id old, sm_id replacement)
{
    sm_for_children_safe(inst, w->m, sm_at(w->m, SM_ENTRY_POINTS))
        if (inst != w->entry_point && sm_arg(w->m, inst, 1) == old)
            sm_remove(w->m, inst);
    sm_set_arg(w->m, w->entry_point, 1, replacement);
    sm_for_children(inst, w->m, sm_at(w->m, SM_EXECUTION_MODES))
        if (sm_arg(w->m, inst, 0) == old)
            sm_set_arg(w->m, inst, 0, replacement);
}

void sm_vk_write_capturing_shader(sm_vk_job *job, const sm_resource *buffer, sm_words *words)
{
    sm_module m = {0};
    sm_module_copy(&m, job->m);
    wrapper w = {job, &m, sm_at(&m, job->interface->entry_point->self), .b.m = &m};
    w.word = scalar_type(&w, (sm_scalar){SM_UNSIGNED, 32});
    w.buffer = sm_new_word_buffer(&w.b);
    sm_bind_variable(&m, w.buffer, buffer->set, buffer->binding);
    if (sm_interfaces_list_all_globals(&m))
        sm_append_args(&m, w.entry_point, SM_OPERANDS(w.buffer));

    const sm_inst *original = sm_def(&m, sm_arg(&m, w.entry_point, 1));
    sm_inst *function =
        sm_insert(&m, sm_end_of_section(SM_FUNCTIONS), SpvOpFunction, original->type, m.bound,
                  SM_OPERANDS(SpvFunctionControlMaskNone, sm_arg(&m, original, 1)));
    w.b.place =
        sm_end_of(sm_insert(&m, sm_end_of(function), SpvOpLabel, 0, m.bound, SM_NO_OPERANDS));
    sm_insert(&m, sm_end_of(function), SpvOpFunctionEnd, 0, 0, SM_NO_OPERANDS);
    write_body(&w, original);
    take_over(&w, original->id, function->id);
    sm_module_write(&m, words);
    sm_module_free(&m);
}

size_t sm_vk_captured_size(const sm_vk_job *job)
{
    return sizeof(uint32_t) * WORDS_PER_PORT * SM_VERTEX_COUNT *
           SM_MAX(job->interface->outputs.count, 1);
}

void sm_vk_take_captured(sm_vk_job *job)
{
    const sm_ports *ports = &job->interface->outputs;
    const uint8_t *captured = job->captured.bytes;
    for (size_t vertex = 0; vertex < SM_VERTEX_COUNT; vertex++)
        for (uint32_t i = 0; i < ports->count; i++, captured += sizeof(uint32_t) * WORDS_PER_PORT) {
            const sm_port *port = &ports->items[i];
            sm_part *part = sm_part_for_port(job->result, port);
            uint64_t bits = sm_read_bits(captured, 64);
            if (port->scalar.encoding == SM_FLOAT && port->scalar.width < 32)
                bits = sm_float_bits(sm_float_value(bits, 32), port->scalar.width);
            sm_write_bits(part->bytes.items + vertex * part->stride +
                              sizeof(uint32_t) * port->component,
                          port->scalar.width, bits);
        }
}
