/* Mark and sweep. A store to a variable that only this shader can see counts only once something
 * that counts reads the variable. */
#include "reduce/prune.h"

#include "analysis/effects.h"
#include "ir/decorations.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "reduce/cut.h"

enum {
    LIVE = 1 << 0,
    IDLE = 1 << 1,   /* it lives as long as its block does */
    STORED = 1 << 2, /* of a pointer: the stores through it are live */

    LONGEST_DERIVATION = 64,
};

typedef struct {
    sm_module *m;
    uint8_t *marks; /* by handle */
    sm_inst_list pending;
    sm_pruning pruning;
} marker;

static bool derives_pointer(const sm_module *m, const sm_inst *inst)
{
    return sm_is_access_chain(inst->op) ||
           (inst->op == SpvOpCopyObject && sm_is_pointer(m, inst->id));
}

static bool writes_through_first(const sm_inst *inst)
{
    return inst->op == SpvOpStore || inst->op == SpvOpCopyMemory;
}

/* The shader's own variable behind a pointer, or NULL. */
static sm_inst *own_variable(const sm_module *m, sm_id pointer)
{
    sm_inst *root = sm_def(m, pointer);
    /* In an invalid module this may go round in a circle. */
    for (uint32_t steps = 0; root && steps < LONGEST_DERIVATION && derives_pointer(m, root);
         steps++)
        root = sm_def(m, sm_arg(m, root, 0));
    uint32_t storage = root ? sm_arg(m, root, 0) : 0;
    return root && root->op == SpvOpVariable &&
                   (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate)
               ? root
               : NULL;
}

static void mark(marker *k, sm_inst *inst, uint8_t bits)
{
    if (inst && !sm_is_removed(inst) && bits & ~k->marks[inst->self]) {
        k->marks[inst->self] |= bits;
        sm_list_push(&k->m->scratch, &k->pending, inst);
    }
}

static bool has_effect(const sm_module *m, const sm_inst *inst)
{
    if (writes_through_first(inst))
        return !own_variable(m, sm_arg(m, inst, 0));
    bool only_reads =
        inst->op == SpvOpLoad || (inst->op >= SpvOpSampledImage && inst->op <= SpvOpFwidthCoarse);
    return !inst->id || (!only_reads && sm_effects_of(m, inst));
}

static void mark_operands(marker *k, const sm_inst *inst)
{
    const sm_module *m = k->m;
    mark(k, sm_def(m, inst->type), LIVE);
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        if (!sm_arg_is_id(m, inst, i) || (inst->op == SpvOpEntryPoint && i > 1))
            continue;
        mark(k, sm_def(m, sm_arg(m, inst, i)), LIVE);
        if (i > 0 || !(writes_through_first(inst) || derives_pointer(m, inst)))
            mark(k, own_variable(m, sm_arg(m, inst, i)), STORED);
    }
}

static void follow(marker *k, sm_inst *inst)
{
    const sm_module *m = k->m;
    if (k->marks[inst->self] & STORED) {
        sm_for_uses(use, m, inst->id)
            if (use.index == 0 && (writes_through_first(use.user) || derives_pointer(m, use.user)))
                mark(k, use.user, use.user->id ? STORED : LIVE);
    }
    if (!(k->marks[inst->self] & LIVE))
        return;
    mark_operands(k, inst);
    if (inst->line)
        mark_operands(k, sm_at(m, inst->line));
    for (sm_handle next = inst->markers; next; next = sm_at(m, next)->next)
        mark_operands(k, sm_at(m, next));
    sm_for_notes(note, m, inst->id)
        if (note.user->op == SpvOpDecorateId && note.index == 0)
            mark_operands(k, note.user);
    if (inst->op == SpvOpTypePointer) {
        sm_for_uses(use, m, inst->id)
            if (use.user->op == SpvOpTypeForwardPointer)
                mark(k, use.user, LIVE);
    }
    sm_for_children(child, m, inst)
        if (inst->op == SpvOpFunction || k->pruning == SM_PRUNE_DECLARATIONS ||
            k->marks[child->self] & IDLE || has_effect(m, child))
            mark(k, child, LIVE);
}

static bool is_root(const marker *k, const sm_inst *inst)
{
    if (inst->op == SpvOpFunction || (inst->op == SpvOpVariable && inst->parent == SM_GLOBALS))
        return k->pruning != SM_PRUNE_ALL;
    if (inst->parent == SM_GLOBALS || inst->parent == SM_DEBUG_INFO)
        return k->pruning == SM_PRUNE_LOCALS || inst->op == SpvOpExtInst ||
               (inst->type && sm_has_decoration(k->m, inst->id, SpvDecorationBuiltIn));
    if (inst->op == SpvOpString || inst->op == SpvOpExtInstImport)
        return k->pruning == SM_PRUNE_LOCALS;
    return inst->parent < SM_GLOBALS && (!sm_is_note(inst->op) || inst->parent == SM_ENTRY_POINTS ||
                                         inst->parent == SM_EXECUTION_MODES);
}

static marker mark_live(sm_module *m, const sm_words *idle, sm_pruning pruning)
{
    marker k = {m, sm_arena_new(&m->scratch, uint8_t, m->inst_count), {0}, pruning};
    for (uint32_t i = 0; i < idle->count; i++) {
        sm_inst *inst = sm_at(m, idle->items[i]);
        if (!sm_is_removed(inst) && sm_block_of(m, inst))
            k.marks[inst->self] = IDLE;
        else
            mark(&k, inst, LIVE);
    }
    for (sm_handle section = SM_CAPABILITIES; section <= SM_FUNCTIONS; section++)
        sm_for_children(inst, m, sm_at(m, section))
            if (is_root(&k, inst))
                mark(&k, inst, LIVE);
    for (sm_handle next = m->final_markers; next; next = sm_at(m, next)->next)
        mark_operands(&k, sm_at(m, next));
    while (k.pending.count)
        follow(&k, k.pending.items[--k.pending.count]);
    return k;
}

void sm_find_idle(sm_module *m, sm_words *idle)
{
    idle->count = 0;
    sm_for_all(inst, m)
        if (inst->id && inst->op != SpvOpString && !sm_is_used(m, inst->id) &&
            (sm_block_of(m, inst) || !sm_function_of(m, inst)))
            sm_vector_push(idle, inst->self);
    /* Stores that nothing reads, and cycles, have users and yet serve nothing. */
    marker k = mark_live(m, idle, SM_PRUNE_ALL);
    sm_for_all(inst, m)
        if (!(k.marks[inst->self] & LIVE) && (writes_through_first(inst) || inst->op == SpvOpPhi))
            sm_vector_push(idle, inst->self);
}

void sm_prune(sm_module *m, const sm_words *idle, sm_pruning pruning)
{
    if (pruning == SM_PRUNE_NOTHING)
        return;
    marker k = mark_live(m, idle, pruning);
    sm_inst_list dead = {0};
    sm_for_all(inst, m)
        if (!(k.marks[inst->self] & LIVE) && (inst->id || !sm_is_note(inst->op)))
            sm_list_push(&m->scratch, &dead, inst);
    for (uint32_t i = 0; i < dead.count; i++)
        if (!sm_is_removed(dead.items[i]))
            sm_erase(m, dead.items[i]);
}
