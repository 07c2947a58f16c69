/* Makes a vertex shader read its attributes from storage buffers. */
#include "pipeline/vertex_pulling.h"

#include "analysis/calls.h"
#include "analysis/pointers.h"
#include "ir/decorations.h"
#include "ir/features.h"
#include "ir/operands.h"
#include "ir/types.h"
#include "pipeline/fetch.h"
#include "run/number.h"

enum {
    DEFAULT_SET = 4,
    MOST_IDS_PER_BUFFER = 16,
};

typedef struct {
    const char *entry_point;
    uint32_t set;
    SM_LIST(sm_vertex_buffer) buffers;
} configuration;

typedef struct {
    sm_fetch fetch;
    uint32_t buffer;
} source;

typedef struct {
    sm_transforming *t;
    const configuration *c;
    sm_inst *entry_point;
    sm_ports ports;
    SM_LIST(source) sources; /* by location */
    sm_builder b;
    sm_id indices[SM_INDEX_COUNT];
    sm_id buffers[SM_MAX_VERTEX_BUFFERS], first_words[SM_MAX_VERTEX_BUFFERS];
} puller;

static int order_sources(const void *left, const void *right)
{
    uint32_t a = ((const source *)left)->fetch.attribute.location;
    uint32_t b = ((const source *)right)->fetch.attribute.location;
    return (a > b) - (a < b);
}

static source *source_of(const puller *p, const sm_port *port)
{
    source key = {.fetch.attribute.location = port->location};
    return p->sources.count
               ? bsearch(&key, p->sources.items, p->sources.count, sizeof key, order_sources)
               : NULL;
}

static bool list_sources(puller *p)
{
    for (uint32_t i = 0; i < p->c->buffers.count; i++) {
        const sm_vertex_buffer *buffer = &p->c->buffers.items[i];
        if (buffer->stride % 4)
            return sm_fail_input(p->t->error, "the stride %u of buffer %u is not a multiple of 4",
                                 buffer->stride, i);
        if (!sm_need_free_binding(p->t, (sm_binding_point){p->c->set, i}))
            return false;
        for (uint32_t j = 0; j < buffer->attributes.count; j++)
            sm_list_push(&p->t->m->scratch, &p->sources,
                         (source){{.attribute = buffer->attributes.items[j]}, i});
    }
    if (p->sources.count)
        qsort(p->sources.items, p->sources.count, sizeof(source), order_sources);
    for (uint32_t i = 1; i < p->sources.count; i++)
        if (!order_sources(&p->sources.items[i - 1], &p->sources.items[i]))
            return sm_fail_input(p->t->error, "location %u is given twice",
                                 p->sources.items[i].fetch.attribute.location);
    return true;
}

static bool is_shared(const sm_module *m, const sm_inst *entry_point, sm_id id)
{
    sm_for_notes(note, m, id)
        if (note.user->op == SpvOpEntryPoint && note.user != entry_point)
            return true;
    return false;
}

static const char *why_not_pull(sm_module *m, const sm_inst *entry_point, const sm_port *port)
{
    if (port->scalar.width != 32)
        return "is not of 32 bits";
    if (port->position)
        return NULL;
    sm_id type = sm_pointee_of(m, port->variable);
    if (sm_has_trait(m, type, SM_TRAIT_UNKNOWN_LENGTH))
        return "has a length that may be specialized";
    while (sm_op_of(m, type) == SpvOpTypeArray)
        type = sm_element_type(m, type, 0);
    if (sm_op_of(m, type) == SpvOpTypeStruct)
        return "is a struct";
    if (is_shared(m, entry_point, port->variable) ||
        is_shared(m, entry_point, sm_arg(m, entry_point, 1)))
        return "is shared with another entry point";
    if (!sm_are_plain_pointers(sm_derived_pointers(m, port->variable)))
        return "has a pointer that is passed on or selected";
    return NULL;
}

bool sm_list_attribute_ports(sm_module *m, const sm_inst *entry_point, sm_ports *ports,
                             sm_error *error)
{
    sm_interface interface = {.entry_point = entry_point};
    bool ok = sm_list_ports(&interface, m, &(sm_specializations){0}, error);
    for (uint32_t i = 0; ok && i < interface.inputs.count; i++) {
        const sm_port *port = &interface.inputs.items[i];
        if (port->built_in != SpvBuiltInMax)
            continue;
        const char *why = why_not_pull(m, entry_point, port);
        ok = !why || sm_fail_input(error, "the input at location %u %s", port->location, why);
        sm_vector_push(ports, *port);
    }
    sm_interface_free(&interface);
    return ok;
}

static bool check_ports(const puller *p)
{
    for (uint32_t i = 0; i < p->ports.count; i++) {
        const sm_port *port = &p->ports.items[i];
        const source *from = source_of(p, port);
        if (!from)
            return sm_fail_input(p->t->error, "no attribute covers the input at location %u",
                                 port->location);
        uint32_t format = from->fetch.attribute.format;
        if (sm_shader_scalar(sm_vertex_formats[format].scalar).encoding != port->scalar.encoding)
            return sm_fail_input(
                p->t->error, "the format %s differs from the type %s of the input at location %u",
                sm_vertex_format_names[format], sm_scalar_name(port->scalar), port->location);
    }
    return true;
}

static void list_variable(puller *p, sm_id variable)
{
    if (!sm_lists_variable(p->b.m, p->entry_point, sm_def(p->b.m, variable)))
        sm_append_args(p->b.m, p->entry_point, SM_OPERANDS(variable));
}

static void add_buffer(puller *p, uint32_t number)
{
    sm_module *m = p->b.m;
    sm_id buffer = p->buffers[number] = sm_new_word_buffer(&p->b);
    sm_annotate(m, SpvOpMemberDecorate,
                SM_OPERANDS(sm_pointee_of(m, buffer), 0, SpvDecorationNonWritable));
    sm_bind_variable(m, buffer, p->c->set, number);
    if (sm_interfaces_list_all_globals(m))
        list_variable(p, buffer);
    sm_list_push(&p->t->host->arena, &p->t->host->bindings,
                 (sm_host_binding){buffer, .content = SM_VERTEX_BUFFER, .buffer = number,
                                   .layout = p->c->buffers.items[number]});
}

/* A variable that the entry point does not list may belong to another. */
static sm_id point_to_built_in(puller *p, SpvBuiltIn which)
{
    sm_module *m = p->b.m;
    for (uint32_t i = sm_word_of_operand(m, p->entry_point, 3); i < p->entry_point->arg_count;
         i++) {
        sm_id variable = sm_arg(m, p->entry_point, i);
        sm_id type = sm_pointee_of(m, variable);
        uint32_t built_in;
        if (sm_find_decoration(m, variable, SpvDecorationBuiltIn, &built_in) && built_in == which)
            return variable;
        sm_for_decorations(decoration, m, type)
            if (decoration.kind == SpvDecorationBuiltIn && decoration.value == which)
                return sm_emit_chain(
                    &p->b, sm_element_type(m, type, decoration.member),
                    SM_OPERANDS(variable, sm_declare_word(&p->b, decoration.member)));
    }
    sm_id variable =
        sm_new_global_variable(&p->b, SpvStorageClassInput, sm_declare_int_type(&p->b, 32, false));
    sm_annotate(m, SpvOpDecorate, SM_OPERANDS(variable, SpvDecorationBuiltIn, which));
    list_variable(p, variable);
    return variable;
}

static sm_id first_word_of(puller *p, uint32_t number)
{
    const sm_vertex_buffer *buffer = &p->c->buffers.items[number];
    if (p->first_words[number] || !buffer->stride)
        return p->first_words[number];
    sm_id word = sm_declare_int_type(&p->b, 32, false), *index = &p->indices[buffer->per_instance];
    if (!*index)
        *index = sm_emit_bitcast(
            &p->b, word,
            sm_emit_load(&p->b, point_to_built_in(p, sm_built_in_of(buffer->per_instance))));
    return p->first_words[number] =
               sm_emit(&p->b, SpvOpIMul, word,
                       SM_OPERANDS(*index, sm_declare_word(&p->b, buffer->stride / 4)));
}

/* Takes a port for each scalar of the type. */
static sm_id pull_value(puller *p, sm_id type, uint32_t *next)
{
    sm_module *m = p->b.m;
    if (sm_is_scalar_type(m, type)) {
        const sm_port *port = &p->ports.items[(*next)++];
        source *from = source_of(p, port);
        from->fetch.buffer = p->buffers[from->buffer];
        from->fetch.first_word = first_word_of(p, from->buffer);
        return sm_fetch_component(&p->b, &from->fetch, port->component);
    }
    uint32_t count = sm_element_count(m, type);
    sm_id *parts = sm_arena_new(&m->scratch, sm_id, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = pull_value(p, sm_element_type(m, type, i), next);
    return sm_emit(&p->b, SpvOpCompositeConstruct, type, (sm_operands){parts, count});
}

static bool make_private(puller *p, sm_inst *variable)
{
    sm_module *m = p->b.m;
    sm_inst_list pointers = sm_derived_pointers(m, variable->id);
    if (!sm_need_ids(p->t, pointers.count))
        return false;
    for (uint32_t i = 0; i < pointers.count; i++) {
        sm_id pointee = sm_pointee_type(m, pointers.items[i]->type);
        sm_set_type(m, pointers.items[i],
                    sm_declare_pointer_type(&p->b, SpvStorageClassPrivate, pointee));
    }
    sm_set_arg(m, variable, 0, SpvStorageClassPrivate);
    if (sm_def(m, variable->type)->order > variable->order)
        sm_move(m, sm_def(m, variable->type), sm_before(variable));
    sm_for_notes(note, m, variable->id)
        if (note.user->parent == SM_ANNOTATIONS && note.index == 0 &&
            sm_arg(m, note.user, 1) != SpvDecorationRelaxedPrecision)
            sm_remove(m, note.user);
    return true;
}

static bool is_private(const sm_module *m, sm_id variable)
{
    return sm_storage_class(m, sm_type_of(m, variable)) == SpvStorageClassPrivate;
}

/* After the variables, among which debug information may stand. */
static sm_builder start_of_code(sm_module *m, const sm_inst *entry_point)
{
    const sm_inst *block = sm_entry_block(m, sm_def(m, sm_arg(m, entry_point, 1)));
    const sm_inst *first = sm_first(m, block);
    sm_for_children(inst, m, block)
        if (inst->op == SpvOpVariable)
            first = sm_next(m, inst);
    return sm_build_before(m, first);
}

static bool pull(puller *p)
{
    sm_module *m = p->t->m;
    uint32_t buffers = p->c->buffers.count;
    if (!sm_need_globals(p->t, buffers + SM_INDEX_COUNT) ||
        !sm_need_ids(p->t, (uint64_t)SM_MOST_IDS_PER_COMPONENT * p->ports.count +
                               (uint64_t)MOST_IDS_PER_BUFFER * (buffers + SM_INDEX_COUNT)))
        return false;
    sm_expand_decoration_groups(m);
    p->b = start_of_code(m, p->entry_point);
    for (uint32_t i = 0; i < buffers; i++, p->t->changes++)
        add_buffer(p, i);
    for (uint32_t next = 0; next < p->ports.count;) {
        sm_id variable = p->ports.items[next].variable;
        sm_id value = pull_value(p, sm_pointee_of(m, variable), &next);
        sm_emit_store(&p->b, variable, value);
    }
    for (uint32_t i = 0; i < p->ports.count; i++) {
        if (p->ports.items[i].position)
            continue;
        if (!make_private(p, sm_def(m, p->ports.items[i].variable)))
            return false;
        p->t->changes++;
    }
    if (!sm_interfaces_list_all_globals(m))
        sm_filter_interface(m, p->entry_point, is_private);
    return true;
}

static bool apply(sm_transforming *t, const void *config)
{
    puller p = {t, config, .entry_point = NULL};
    p.entry_point = sm_find_entry_point(t->m, p.c->entry_point, SpvExecutionModelVertex, t->error);
    bool ok = p.entry_point && list_sources(&p) &&
              sm_list_attribute_ports(t->m, p.entry_point, &p.ports, t->error) && check_ports(&p) &&
              pull(&p);
    sm_vector_free(&p.ports);
    return ok;
}

static bool parse(json_t *json, void *config, sm_arena *arena, sm_error *error)
{
    configuration *c = config;
    json_t *buffers;
    c->set = DEFAULT_SET;
    if (!sm_require_key(json, "entry_point", error) ||
        !sm_text_from_json(json, "entry_point", &c->entry_point, error) ||
        !sm_whole_from_json(json, "set", 0, &c->set, error) ||
        !sm_list_from_json(json, "buffers", &buffers, error))
        return false;
    if (json_array_size(buffers) > SM_MAX_VERTEX_BUFFERS)
        return sm_fail_input(error, "it exceeds the limit of %d buffers", SM_MAX_VERTEX_BUFFERS);
    for (size_t i = 0; i < json_array_size(buffers); i++) {
        sm_vertex_buffer buffer = {0};
        if (!sm_vertex_buffer_from_json(json_array_get(buffers, i), &buffer, arena, error))
            return sm_fail_within(error, "buffers[%zu]", i);
        sm_list_push(arena, &c->buffers, buffer);
    }
    return true;
}

const sm_transform sm_vertex_pulling_transform = {
    "vertex-pulling",      " entry_point set buffers", sizeof(configuration), parse, apply,
    sm_draw_vertex_pulling};
