/* Adds a uniform's first vertex and first instance to every read of those built-ins. */
#include "analysis/calls.h"
#include "analysis/pointers.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/types.h"
#include "pipeline/transform.h"

enum {
    MOST_IDS_PER_READ = 24,
    WHOLE = INT32_MAX, /* in place of a member: the struct itself */
};

/* A variable that is one of the built-ins, or a member of a variable's struct. */
typedef struct {
    sm_id variable;
    uint32_t member, index;
} source;

typedef SM_LIST(source) sources;

typedef struct {
    sm_transforming *t;
    sm_host_binding block;
} offsetter;

static void add_sources(sm_module *m, const sm_inst *variable, sm_id decorated, sources *found)
{
    sm_for_decorations(decoration, m, decorated)
        for (uint32_t i = 0; i < SM_INDEX_COUNT; i++)
            if (decoration.kind == SpvDecorationBuiltIn && decoration.value == sm_built_in_of(i))
                sm_list_push(&m->scratch, found, (source){variable->id, decoration.member, i});
}

static sources find_sources(sm_module *m)
{
    sources found = {0};
    bool has_vertex_stage = false;
    sm_for_children(entry_point, m, sm_at(m, SM_ENTRY_POINTS))
        has_vertex_stage |= sm_arg(m, entry_point, 0) == SpvExecutionModelVertex;
    sm_for_children(inst, m, sm_at(m, SM_GLOBALS))
        if (has_vertex_stage && inst->op == SpvOpVariable &&
            sm_storage_class(m, inst->type) == SpvStorageClassInput) {
            add_sources(m, inst, inst->id, &found);
            add_sources(m, inst, sm_pointee_type(m, inst->type), &found);
        }
    return found;
}

static void add_block(offsetter *o)
{
    static const char *const names[] = {"first_vertex_index", "first_instance_index"};
    sm_builder b = {.m = o->t->m};
    sm_host_binding *block = &o->block;
    sm_id word = sm_declare_int_type(&b, 32, false), members[] = {word, word};
    uint32_t count = block->has_index[SM_VERTEX_INDEX] + block->has_index[SM_INSTANCE_INDEX];
    sm_id type = sm_new_global(&b, SpvOpTypeStruct, 0, (sm_operands){members, count});
    sm_decorate(b.m, type, SpvDecorationBlock);
    for (uint32_t i = 0, member = 0; i < SM_INDEX_COUNT; i++) {
        if (!block->has_index[i])
            continue;
        block->index_offset[i] = 4 * member;
        sm_annotate(b.m, SpvOpMemberDecorate,
                    SM_OPERANDS(type, member, SpvDecorationOffset, block->index_offset[i]));
        sm_add_name(b.m, type, member++, names[i]);
    }
    block->variable = sm_new_global_variable(&b, SpvStorageClassUniform, type);
    sm_bind_variable(b.m, block->variable, block->at.set, block->at.binding);
    sm_list_push(&o->t->host->arena, &o->t->host->bindings, *block);
}

static sm_id with_offset(offsetter *o, sm_builder *b, source from, sm_id value)
{
    sm_id type = sm_type_of(b->m, value);
    bool is_struct = sm_op_of(b->m, type) == SpvOpTypeStruct;
    sm_id index = is_struct ? sm_emit_extract(b, value, from.member) : value;
    sm_id member = sm_declare_word(b, o->block.index_offset[from.index] / 4);
    sm_id first = sm_emit_load(
        b, sm_emit_chain(b, sm_type_of(b->m, member), SM_OPERANDS(o->block.variable, member)));
    sm_id sum = sm_emit_binary(b, SpvOpIAdd, index, first);
    return is_struct ? sm_emit(b, SpvOpCompositeInsert, type, SM_OPERANDS(sum, value, from.member))
                     : sum;
}

/* Makes it a load and a store, and gives the load. The first memory operands are the target's. */
static sm_inst *split_copy(sm_module *m, sm_inst *copy)
{
    const uint32_t with_parameter =
        SpvMemoryAccessAlignedMask | SpvMemoryAccessMakePointerAvailableMask;
    sm_builder b = sm_build_before(m, copy);
    uint32_t words[5] = {sm_arg(m, copy, 0), sm_emit_load(&b, sm_arg(m, copy, 1))}, count = 2;
    if (copy->arg_count > 2)
        count += 1 + (uint32_t)__builtin_popcount(sm_arg(m, copy, 2) & with_parameter);
    for (uint32_t i = 2; i < count; i++)
        words[i] = sm_arg(m, copy, i);
    sm_rewrite(m, copy, SpvOpStore, (sm_operands){words, count});
    return sm_def(m, words[1]);
}

static bool offset_read(offsetter *o, source from, sm_inst *read)
{
    sm_module *m = o->t->m;
    if (!sm_need_ids(o->t, MOST_IDS_PER_READ))
        return false;
    if (read->op == SpvOpCopyMemory)
        read = split_copy(m, read);
    sm_handle first_added = m->inst_count;
    sm_builder b = sm_build_after(m, read);
    sm_id value = with_offset(o, &b, from, read->id);
    sm_for_uses(use, m, read->id)
        if (use.user->self < first_added)
            sm_set_arg(m, use.user, use.index, value);
    sm_list_in_interfaces(m, sm_def(m, o->block.variable), sm_function_of(m, read));
    o->t->changes++;
    return true;
}

/* The member of the variable that a pointer leads into. */
static uint32_t member_reached(const sm_module *m, const sm_inst *pointer)
{
    uint32_t member = WHOLE;
    for (; pointer->op != SpvOpVariable; pointer = sm_def(m, sm_arg(m, pointer, 0)))
        if (pointer->arg_count > 1 && !sm_int_constant_value(m, sm_arg(m, pointer, 1), &member))
            member = 0;
    return member;
}

static bool offset_reads(offsetter *o, source from)
{
    sm_module *m = o->t->m;
    sm_inst_list pointers = sm_derived_pointers(m, from.variable), reads = {0};
    if (!sm_are_plain_pointers(pointers))
        return sm_fail_input(o->t->error, "a pointer to the built-in %%%u is passed on or selected",
                             from.variable);
    for (uint32_t i = 0; i < pointers.count; i++) {
        uint32_t member = member_reached(m, pointers.items[i]);
        sm_for_uses(use, m, pointers.items[i]->id)
            if ((member == WHOLE || member == from.member) &&
                (use.user->op == SpvOpLoad || use.user->op == SpvOpCopyMemory))
                sm_list_push(&m->scratch, &reads, use.user);
    }
    for (uint32_t i = 0; i < reads.count; i++)
        if (!offset_read(o, from, reads.items[i]))
            return false;
    return true;
}

static bool apply(sm_transforming *t, const void *config)
{
    offsetter o = {t, {.at = *(const sm_binding_point *)config, .content = SM_FIRST_INDICES}};
    sources found = find_sources(t->m);
    if (!found.count)
        return true;
    if (!sm_need_free_binding(t, o.block.at) || !sm_need_globals(t, 1) ||
        !sm_need_ids(t, MOST_IDS_PER_READ))
        return false;
    for (uint32_t i = 0; i < found.count; i++)
        o.block.has_index[found.items[i].index] = true;
    add_block(&o);
    t->changes++;
    for (uint32_t i = 0; i < found.count; i++)
        if (!offset_reads(&o, found.items[i]))
            return false;
    return true;
}

static bool parse(json_t *json, void *config, sm_arena *arena, sm_error *error)
{
    (void)arena;
    sm_binding_point *at = config;
    return sm_whole_from_json(json, "set", 0, &at->set, error) &&
           sm_whole_from_json(json, "binding", 0, &at->binding, error);
}

static bool draw(sm_drawing *d, json_t *json)
{
    sm_bound_variables variables = sm_list_bound_variables(d->m);
    sm_binding_point at = d->is_wild && variables.count
                              ? variables.items[sm_random_below(&d->random, variables.count)].at
                              : sm_draw_free_binding(d, &variables);
    json_object_set_new(json, "set", json_integer(at.set));
    json_object_set_new(json, "binding", json_integer(at.binding));
    return find_sources(d->m).count;
}

const sm_transform sm_first_index_offset_transform = {
    "first-index-offset", " set binding", sizeof(sm_binding_point), parse, apply, draw};
