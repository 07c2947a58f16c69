#include "run/input_facts.h"

#include "ir/decorations.h"
#include "ir/types.h"
#include "run/layout.h"
#include "run/number.h"

/* How many fields a layout has for the type, leaving out a runtime array. */
static uint64_t field_count(const sm_launch *launch, sm_id type)
{
    const sm_module *m = launch->module;
    const sm_inst *definition = sm_def(m, type);
    uint32_t length = sm_element_count(m, type);
    uint64_t count = 0;
    sm_error ignored;
    if (definition->op == SpvOpTypeStruct) {
        for (uint32_t i = 0; i < length; i++)
            count += field_count(launch, sm_arg(m, definition, i));
        return count;
    }
    if (definition->op == SpvOpTypeArray)
        sm_specialized_length(m, &launch->inputs->specializations, definition, &length, &ignored);
    else if (definition->op != SpvOpTypeRuntimeArray && !length)
        return 1;
    return length * field_count(launch, sm_arg(m, definition, 0));
}

/* Finds where facts lie, and keeps the last layout, since they come in runs. */
typedef struct {
    const sm_launch *launch;
    const sm_bound *bound;
    sm_layout layout;
} locator;

static bool lay_out(locator *l, const sm_resource *resource, uint32_t element)
{
    const sm_inputs *inputs = l->launch->inputs;
    const sm_bound *bound = sm_find_bound(inputs, resource->set, resource->binding, element);
    sm_error ignored;
    if (bound && bound != l->bound &&
        !sm_lay_out(&l->layout, l->launch->module, &inputs->specializations, resource->type,
                    bound->bytes.count, &ignored))
        bound = NULL;
    l->bound = bound;
    return bound;
}

static const sm_field *locate(locator *l, sm_id variable, sm_operands path)
{
    const sm_module *m = l->launch->module;
    const sm_interface *interface = &l->launch->interface;
    const sm_resource *resource = NULL;
    for (uint32_t i = 0; i < interface->resources.count; i++)
        if (interface->resources.items[i].variable == variable)
            resource = &interface->resources.items[i];
    if (!resource || !path.count || !lay_out(l, resource, resource->is_array ? path.words[0] : 0))
        return NULL;
    uint64_t field = 0;
    sm_id type = resource->type;
    for (uint32_t i = resource->is_array; type && i < path.count; i++) {
        uint32_t index = path.words[i];
        if (sm_op_of(m, type) != SpvOpTypeStruct)
            field += index * field_count(l->launch, sm_arg(m, sm_def(m, type), 0));
        else
            for (uint32_t member = 0; member < index; member++)
                field += field_count(l->launch, sm_element_type(m, type, member));
        type = sm_element_type(m, type, index);
    }
    return field < l->layout.fields.count ? &l->layout.fields.items[field] : NULL;
}

static uint64_t bits_of(const sm_uniform *fact, const sm_field *field)
{
    return sm_truncated((uint64_t)fact->words[1] << 32 | fact->words[0], field->scalar.width);
}

void sm_impose_facts(const sm_launch *launch, sm_inputs *inputs, const sm_uniforms *facts)
{
    locator l = {.launch = launch};
    for (uint32_t i = 0; i < facts->known.count; i++) {
        const sm_uniform *fact = &facts->known.items[i];
        const sm_field *field = locate(&l, fact->variable, sm_uniform_path(facts, fact));
        if (!field)
            continue;
        sm_bound *bound = sm_claim_bound(inputs, fact->set, fact->binding, l.bound->element);
        sm_write_bits(bound->bytes.items + field->offset, field->scalar.width,
                      bits_of(fact, field));
    }
    sm_vector_free(&l.layout.fields);
}

bool sm_check_facts(const sm_launch *launch, const sm_uniforms *facts, sm_warnings warnings)
{
    locator l = {.launch = launch};
    const sm_bound *reported = NULL;
    for (uint32_t i = 0; i < facts->known.count; i++) {
        const sm_uniform *fact = &facts->known.items[i];
        const sm_field *field = locate(&l, fact->variable, sm_uniform_path(facts, fact));
        if (!field || l.bound == reported ||
            sm_read_bits(l.bound->bytes.items + field->offset, field->scalar.width) ==
                bits_of(fact, field))
            continue;
        reported = l.bound;
        sm_warn(warnings,
                "%s: the value at offset %u contradicts a fact, which variants may rely on",
                sm_name_binding(fact->set, fact->binding, l.bound->element).text, field->offset);
    }
    sm_vector_free(&l.layout.fields);
    return !reported;
}

typedef struct {
    sm_arena *arena;
    locator locator;
    const sm_resource *resource;
    sm_words path;
    uint32_t scalars_left;
    sm_uniforms accepted;
    SM_LIST(Sm__Fact *) facts;
} collector;

static uint32_t *copy_words(sm_arena *arena, sm_operands words)
{
    uint32_t *copy = sm_arena_new(arena, uint32_t, words.count);
    for (uint32_t i = 0; i < words.count; i++)
        copy[i] = words.words[i];
    return copy;
}

static void collect_scalar(collector *c)
{
    sm_uniform_element element = {
        c->resource->set, c->resource->binding, {c->path.items, c->path.count}};
    const sm_field *field = locate(&c->locator, c->resource->variable, element.path);
    if (!field)
        return;
    uint32_t width = field->scalar.width;
    uint64_t bits = sm_read_bits(c->locator.bound->bytes.items + field->offset, width);
    if (field->scalar.encoding == SM_SIGNED)
        bits = (uint64_t)sm_sign_extended(bits, width);
    const uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    sm_operands value = {words, width == 64 ? 2 : 1};
    if (sm_add_uniform(&c->accepted, c->locator.launch->module, element, value))
        return;

    Sm__UniformBufferElementDescriptor *where =
        (void *)sm_new_message(c->arena, &sm__uniform_buffer_element_descriptor__descriptor);
    where->descriptor_set = element.set;
    where->binding = element.binding;
    where->n_index = element.path.count;
    where->index = copy_words(c->arena, element.path);
    Sm__FactConstantUniform *uniform =
        (void *)sm_new_message(c->arena, &sm__fact_constant_uniform__descriptor);
    uniform->uniform_buffer_element_descriptor = where;
    uniform->n_constant_word = value.count;
    uniform->constant_word = copy_words(c->arena, value);
    Sm__Fact *fact = (void *)sm_new_message(c->arena, &sm__fact__descriptor);
    fact->kind_case = SM__FACT__KIND_CONSTANT_UNIFORM_FACT;
    fact->constant_uniform_fact = uniform;
    sm_list_push(c->arena, &c->facts, fact);
}

static void collect(collector *c, sm_id type)
{
    sm_module *m = c->locator.launch->module;
    uint32_t count = sm_element_count(m, type);
    c->scalars_left -= !count;
    /* No constant can have a type that is only for storage. */
    if (sm_is_scalar_type(m, type) && !sm_has_trait(m, type, SM_TRAIT_STORAGE_ONLY))
        collect_scalar(c);
    for (uint32_t i = 0; i < count && c->scalars_left; i++) {
        sm_vector_push(&c->path, i);
        collect(c, sm_element_type(m, type, i));
        c->path.count--;
    }
}

/* It asks the module, since the interface leaves out what only other entry points use. */
static bool is_aliased(const sm_module *m, const sm_resource *resource)
{
    uint32_t set, binding;
    sm_for_children(global, m, sm_at(m, SM_GLOBALS))
        if (global->id != resource->variable &&
            sm_find_decoration(m, global->id, SpvDecorationBinding, &binding) &&
            sm_find_decoration(m, global->id, SpvDecorationDescriptorSet, &set) &&
            set == resource->set && binding == resource->binding)
            return true;
    return false;
}

Sm__FactSequence *sm_facts_of_inputs(sm_arena *arena, const sm_launch *launch)
{
    const sm_module *m = launch->module;
    collector c = {arena, .locator = {.launch = launch}};
    for (uint32_t i = 0; i < launch->interface.resources.count; i++) {
        c.resource = &launch->interface.resources.items[i];
        c.scalars_left = SM_MIN(SM_MAX_BUFFER_FACTS, SM_MAX_INPUT_FACTS - c.facts.count);
        if (c.resource->kind == SM_UNIFORM_BUFFER && c.scalars_left && !is_aliased(m, c.resource))
            collect(&c, sm_pointee_of(m, c.resource->variable));
    }
    sm_vector_free(&c.locator.layout.fields);
    sm_vector_free(&c.path);
    sm_vector_free(&c.accepted.known);
    sm_vector_free(&c.accepted.paths);
    Sm__FactSequence *sequence = (void *)sm_new_message(arena, &sm__fact_sequence__descriptor);
    sequence->n_fact = c.facts.count;
    sequence->fact = c.facts.items;
    return sequence;
}
