#include "ir/edit.h"

#include <assert.h>
#include <string.h>

#include "ir/declarations.h"
#include "ir/operands.h"
#include "ir/touch.h"
#include "ir/types.h"

enum {
    APPEND_GAP = 1 << 14
};

/* Uses. Slot 0 ends every list, and what is written to it is never read. */

static inline uint32_t *list_head(sm_module *m, bool is_note, sm_id id)
{
    sm_vector_cover(&m->ids, id);
    return is_note ? &m->ids.items[id].first_note : &m->ids.items[id].first_use;
}

/* Both take the slots from `at` up to `end`. */
static void link_slots(sm_module *m, const sm_inst *user, uint32_t at, uint32_t end)
{
    bool is_note = sm_is_note(user->op);
    for (sm_slot *slots = m->slots.items; at < end; at++) {
        slots[at].user = user->self;
        if (slots[at].role < SM_ROLE_ID)
            continue;
        assert(m->words.items[at] < SM_MAX_BOUND);
        uint32_t *head = list_head(m, is_note, m->words.items[at]);
        slots[at].prev = 0;
        slots[at].next = *head;
        slots[*head].prev = at;
        *head = at;
    }
}

static void unlink_slots(sm_module *m, const sm_inst *user, uint32_t at, uint32_t end)
{
    for (sm_slot *slots = m->slots.items; at < end; at++) {
        if (slots[at].role < SM_ROLE_ID)
            continue;
        if (slots[at].prev)
            slots[slots[at].prev].next = slots[at].next;
        else
            *list_head(m, sm_is_note(user->op), m->words.items[at]) = slots[at].next;
        slots[slots[at].next].prev = slots[at].prev;
    }
}

/* Gives `inst` new slots, unlinked, that hold its type and `operands`, with `extra` to spare. */
static void allocate_args(sm_module *m, sm_inst *inst, sm_operands operands, uint32_t extra)
{
    uint32_t count = operands.count + extra;
    assert(operands.count <= SM_MAX_ARGS + 2);
    size_t end = (size_t)m->words.count + 1 + count;
    if (end > m->words.capacity && operands.count) {
        /* The operands may lie in the very array that is about to move. */
        size_t size = operands.count * sizeof(uint32_t);
        operands.words = memcpy(sm_arena_allocate(&m->scratch, size), operands.words, size);
    }
    sm_vector_reserve(&m->words, end);
    sm_vector_reserve(&m->slots, end);
    inst->args = m->words.count + 1;
    inst->arg_count = (uint16_t)operands.count;
    m->words.count = m->slots.count = (uint32_t)end;

    m->words.items[inst->args - 1] = inst->type;
    m->slots.items[inst->args - 1] = (sm_slot){.role = inst->type ? SM_ROLE_ID : SM_ROLE_LITERAL};
    uint32_t *words = m->words.items + inst->args;
    sm_slot *slots = m->slots.items + inst->args, blank = {.user = inst->self};
    for (uint32_t i = 0; i < count; i++) {
        words[i] = i < operands.count ? operands.words[i] : 0;
        slots[i] = blank;
    }
}

static void classify_args(sm_module *m, const sm_inst *inst)
{
    sm_classify_operands(m, inst->op, sm_args(m, inst), inst->arg_count,
                         m->slots.items + inst->args);
}

/* The tree */

static void renumber(sm_module *m, const sm_inst *parent)
{
    uint32_t count = 0;
    sm_for_children(child, m, parent)
        count++;
    uint32_t gap = UINT32_MAX / 2 / (count + 1), order = 0;
    sm_for_children(child, m, parent)
        child->order = order += gap;
}

static void link_in_tree(sm_module *m, sm_inst *inst, sm_place place)
{
    inst->parent = place.parent;
    if (place.parent == SM_MARKERS)
        return;
    sm_inst *parent = sm_at(m, place.parent), *next = sm_maybe_at(m, place.before);
    sm_inst *prev = sm_maybe_at(m, next ? next->prev : parent->last);
    inst->prev = prev ? prev->self : 0;
    inst->next = place.before;
    *(prev ? &prev->next : &parent->first) = inst->self;
    *(next ? &next->prev : &parent->last) = inst->self;

    uint32_t low = prev ? prev->order : 0;
    uint32_t gap = next ? (next->order - low) / 2 : SM_MIN(APPEND_GAP, (UINT32_MAX - low) / 2);
    inst->order = low + gap;
    if (!gap)
        renumber(m, parent);
}

static void unlink_from_tree(sm_module *m, sm_inst *inst)
{
    if (inst->parent != SM_MARKERS) {
        sm_inst *parent = sm_at(m, inst->parent);
        *(inst->prev ? &sm_at(m, inst->prev)->next : &parent->first) = inst->next;
        *(inst->next ? &sm_at(m, inst->next)->prev : &parent->last) = inst->prev;
        inst->prev = inst->next = 0;
    }
    inst->parent = 0;
}

/* What follows from an instruction */

static inline bool shapes_flow(uint32_t op)
{
    return op == SpvOpLabel || sm_is_merge(op) || sm_is_terminator(op);
}

static void forget_analyses(sm_module *m, const sm_inst *inst)
{
    if (shapes_flow(inst->op))
        sm_touch_flow(m, inst);
    else if (inst->op == SpvOpFunctionCall || inst->op == SpvOpFunction)
        m->calls_known = false;
    else if (inst->parent == SM_CAPABILITIES ||
             (inst->parent == SM_ANNOTATIONS && !sm_type_of(m, sm_arg(m, inst, 0))))
        m->types_known = false;
}

static bool is_global_variable(const sm_inst *inst)
{
    return inst->op == SpvOpVariable && inst->parent == SM_GLOBALS;
}

/* Called as a pair around any change to an instruction that is in the tree. */
static void before_change(sm_module *m, sm_inst *inst)
{
    forget_analyses(m, inst);
    unlink_slots(m, inst, inst->args - 1, inst->args + inst->arg_count);
    m->global_variable_count -= is_global_variable(inst);
    m->convergent_count -= sm_is_convergent_op(inst->op);
    if (sm_is_indexed(inst))
        sm_unindex_declaration(m, inst);
}

static void after_change(sm_module *m, sm_inst *inst)
{
    forget_analyses(m, inst);
    link_slots(m, inst, inst->args - 1, inst->args + inst->arg_count);
    m->global_variable_count += is_global_variable(inst);
    m->convergent_count += sm_is_convergent_op(inst->op);
    if (sm_is_indexed(inst))
        sm_index_declaration(m, inst);
}

static void add_info(sm_module *m, sm_inst *inst)
{
    if (inst->op == SpvOpLabel) {
        inst->info = m->blocks.count;
        sm_vector_push(&m->blocks, (sm_block_info){0});
        m->functions.items[sm_at(m, inst->parent)->info].unreachable_blocks++;
    } else if (inst->op == SpvOpFunction) {
        inst->info = m->functions.count;
        sm_vector_push(&m->functions, (sm_function_info){0});
    } else if (inst->op == SpvOpExtInstImport) {
        inst->info = sm_ext_set_named(sm_string_arg(m, inst, 0));
    } else if (inst->op == SpvOpEntryPoint) {
        m->calls_known = false;
    } else if (sm_declares_type(inst)) {
        sm_add_type_info(m, inst);
    }
}

static sm_inst *create(sm_module *m, uint32_t op, sm_id type, sm_id id, sm_operands operands)
{
    sm_inst *inst = sm_allocate_inst(m);
    inst->op = (uint16_t)op;
    inst->type = type;
    sm_set_result_id(m, inst, id);
    allocate_args(m, inst, operands, 0);
    return inst;
}

/* A new function that nothing calls, or a call that brings its callee nothing new. */
static bool spares_call_graph(const sm_module *m, const sm_inst *inst)
{
    if (inst->op == SpvOpFunction)
        return !sm_is_mentioned(m, inst->id) && !sm_claims_purity(m, inst);
    const sm_inst *callee =
        inst->op == SpvOpFunctionCall ? sm_def_as(m, sm_arg(m, inst, 0), SpvOpFunction) : NULL;
    if (!callee)
        return false;
    sm_function_info after = m->functions.items[callee->info];
    return !sm_inherit_callers(&after, &m->functions.items[sm_function_of(m, inst)->info]);
}

static sm_inst *settle(sm_module *m, sm_inst *inst, sm_place place)
{
    link_in_tree(m, inst, place);
    add_info(m, inst);
    bool calls_stay_known = m->calls_known && spares_call_graph(m, inst);
    after_change(m, inst);
    m->calls_known |= calls_stay_known;
    return inst;
}

/* The primitives */

sm_inst *sm_insert(sm_module *m, sm_place place, uint32_t op, sm_id type, sm_id id,
                   sm_operands operands)
{
    sm_inst *inst = create(m, op, type, id, operands);
    classify_args(m, inst);
    return settle(m, inst, place);
}

sm_inst *sm_insert_classified(sm_module *m, sm_place place, uint32_t op, sm_id type, sm_id id,
                              sm_operands operands, const sm_slot *roles)
{
    sm_inst *inst = create(m, op, type, id, operands);
    for (uint32_t i = 0; i < operands.count; i++)
        m->slots.items[inst->args + i].role = roles[i].role;
    return settle(m, inst, place);
}

sm_inst *sm_insert_copy(sm_module *m, sm_place place, const sm_inst *original, sm_id id)
{
    sm_inst *copy = create(m, original->op, original->type, id,
                           (sm_operands){sm_args(m, original), original->arg_count});
    memcpy(m->slots.items + copy->args, m->slots.items + original->args,
           original->arg_count * sizeof(sm_slot));
    copy->line = original->line;
    return settle(m, copy, place);
}

void sm_move(sm_module *m, sm_inst *inst, sm_place place)
{
    if (place.before == inst->self)
        return;
    bool carries_calls = inst->op == SpvOpFunctionCall || inst->op == SpvOpLabel;
    const sm_inst *old_function = carries_calls ? sm_function_of(m, inst) : NULL;
    if (shapes_flow(inst->op))
        sm_touch_flow(m, inst);
    unlink_from_tree(m, inst);
    link_in_tree(m, inst, place);
    if (shapes_flow(inst->op))
        sm_touch_flow(m, inst);
    if (!carries_calls || sm_function_of(m, inst) == old_function)
        return;
    m->calls_known = false;
    if (inst->op == SpvOpLabel) {
        sm_forget_flow(m, old_function);
        sm_forget_flow(m, sm_function_of(m, inst));
    }
}

/* Recursion is as deep as the tree: function, block, instruction, marker. */
void sm_remove(sm_module *m, sm_inst *inst)
{
    while (inst->first)
        sm_remove(m, sm_at(m, inst->first));
    sm_take_line(m, inst, NULL);
    if (inst->op == SpvOpEntryPoint)
        m->calls_known = false;
    if (inst->op == SpvOpLabel && !sm_block_entry(m, inst)->enter)
        m->functions.items[sm_at(m, inst->parent)->info].unreachable_blocks--;
    before_change(m, inst);
    unlink_from_tree(m, inst);
    if (inst->id)
        m->ids.items[inst->id].definition = 0;
}

/* A condition, a selector, a returned value, an argument and a function's type spoil nothing. */
static void forget_analyses_of_arg(sm_module *m, const sm_inst *inst, uint32_t index, uint32_t word)
{
    if (shapes_flow(inst->op)) {
        bool is_value = index == 0 && inst->op != SpvOpBranch && !sm_is_merge(inst->op);
        if (is_value || !sm_arg_is_id(m, inst, index))
            return;
        sm_touch_edge(m, inst, sm_arg(m, inst, index));
        sm_touch_edge(m, inst, word);
    } else if (index == 0 || (inst->op != SpvOpFunctionCall && inst->op != SpvOpFunction)) {
        forget_analyses(m, inst);
    }
}

void sm_set_arg(sm_module *m, sm_inst *inst, uint32_t index, uint32_t word)
{
    assert(index < inst->arg_count);
    uint32_t at = inst->args + index;
    forget_analyses_of_arg(m, inst, index, word);
    if (sm_declares_type(inst))
        m->types_known = false;
    if (inst->op == SpvOpEntryPoint)
        m->calls_known = false;
    if (sm_is_indexed(inst))
        sm_unindex_declaration(m, inst);
    unlink_slots(m, inst, at, at + 1);
    m->words.items[at] = word;
    link_slots(m, inst, at, at + 1);
    if (sm_is_indexed(inst))
        sm_index_declaration(m, inst);
}

/* Slots that were set aside for the instruction already name it as their user. */
static bool has_slots_for(const sm_module *m, const sm_inst *inst, uint32_t count)
{
    uint32_t last = inst->args + count - 1;
    return last < m->slots.count && m->slots.items[last].user == inst->self;
}

void sm_append_args(sm_module *m, sm_inst *inst, sm_operands added)
{
    uint32_t old_args = inst->args, old_count = inst->arg_count, count = old_count + added.count;
    assert(count <= SM_MAX_ARGS);
    bool calls_stay_known = m->calls_known && inst->op == SpvOpFunctionCall;
    before_change(m, inst);
    /* Doubling keeps a list that grows again and again, such as an interface, from filling memory.
     */
    if (!has_slots_for(m, inst, count))
        allocate_args(m, inst, (sm_operands){sm_args(m, inst), old_count}, count);
    memcpy(m->words.items + inst->args + old_count, added.words, added.count * sizeof(uint32_t));
    inst->arg_count = (uint16_t)count;
    for (uint32_t i = 0; i < old_count; i++)
        m->slots.items[inst->args + i].marked = m->slots.items[old_args + i].marked;
    classify_args(m, inst);
    after_change(m, inst);
    m->calls_known |= calls_stay_known;
    if (sm_declares_type(inst))
        m->types_known = false;
}

void sm_remove_operands(sm_module *m, sm_inst *inst, uint32_t first, uint32_t count)
{
    assert(first + count <= inst->arg_count);
    before_change(m, inst);
    inst->arg_count = (uint16_t)(inst->arg_count - count);
    uint32_t at = inst->args + first, moved = inst->arg_count - first;
    memmove(m->words.items + at, m->words.items + at + count, moved * sizeof *m->words.items);
    memmove(m->slots.items + at, m->slots.items + at + count, moved * sizeof *m->slots.items);
    /* sm_append_args may take these again. */
    for (uint32_t i = 0; i < count; i++)
        m->slots.items[at + moved + i] = (sm_slot){.user = inst->self};
    after_change(m, inst);
    if (sm_declares_type(inst))
        m->types_known = false;
    if (inst->op == SpvOpEntryPoint)
        m->calls_known = false;
}

void sm_set_type(sm_module *m, sm_inst *inst, sm_id type)
{
    assert(inst->type && type);
    before_change(m, inst);
    inst->type = m->words.items[inst->args - 1] = type;
    after_change(m, inst);
}

void sm_rewrite(sm_module *m, sm_inst *inst, uint32_t op, sm_operands operands)
{
    /* All function types have the same summary. */
    assert(!sm_declares_type(inst) || (inst->op == SpvOpTypeFunction && op == inst->op));
    assert(inst->op != SpvOpLabel && inst->op != SpvOpFunction);
    bool calls_stay_known = m->calls_known && inst->op == SpvOpFunctionCall && op == inst->op &&
                            operands.words[0] == sm_arg(m, inst, 0);
    /* It may be the length of an array. */
    if (sm_is_constant_op(inst->op))
        m->types_known = false;
    before_change(m, inst);
    inst->op = (uint16_t)op;
    allocate_args(m, inst, operands, 0);
    classify_args(m, inst);
    after_change(m, inst);
    m->calls_known |= calls_stay_known;
}

void sm_set_result_id(sm_module *m, sm_inst *inst, sm_id id)
{
    if (inst->id && inst->op == SpvOpLabel)
        sm_forget_flow(m, sm_at(m, inst->parent));
    if (inst->id)
        m->ids.items[inst->id].definition = 0;
    inst->id = id;
    if (!id)
        return;
    assert(!sm_def(m, id));
    sm_raise_bound(m, id);
    sm_vector_cover(&m->ids, id);
    m->ids.items[id].definition = inst->self;
}

void sm_take_line(sm_module *m, sm_inst *inst, sm_inst *source)
{
    for (sm_inst *marker = sm_maybe_at(m, inst->markers); marker; marker = sm_next(m, marker))
        sm_remove(m, marker);
    inst->markers = source ? source->markers : 0;
    inst->line = source ? source->line : 0;
    if (source)
        source->markers = 0;
}

void sm_raise_bound(sm_module *m, sm_id id)
{
    assert(id < SM_MAX_BOUND);
    m->bound = SM_MAX(m->bound, id + 1);
}

void sm_replace_mentions(sm_module *m, sm_id old, sm_id replacement)
{
    if (old == replacement)
        return;
    sm_for_uses(use, m, old)
        if (use.index != SM_RESULT_TYPE)
            sm_set_arg(m, use.user, use.index, replacement);
    sm_for_notes(note, m, old)
        sm_set_arg(m, note.user, note.index, replacement);
}
