#include "analysis/effects.h"
#include "analysis/pointers.h"
#include "analysis/values.h"
#include "facts/marks.h"
#include "morph/define.h"
#include "morph/memory/access.h"
#include "morph/value/rules.h"

typedef Sm__ReplaceLoadStoreWithCopyMemory entry;

static bool is_memory_barrier(uint32_t op)
{
    return op == SpvOpMemoryBarrier || op == SpvOpMemoryNamedBarrier;
}

static bool is_unshared(uint32_t storage_class)
{
    return storage_class == SpvStorageClassFunction || storage_class == SpvStorageClassPrivate ||
           storage_class == SpvStorageClassInput || storage_class == SpvStorageClassUniformConstant;
}

/* By spirv-fuzz's rule, which misses much. */
static bool plainly_interferes(uint32_t op, uint32_t source_class)
{
    if (is_memory_barrier(op))
        return !is_unshared(source_class) && source_class != SpvStorageClassUniform;
    return op == SpvOpStore || op == SpvOpCopyMemory || op == SpvOpCopyMemorySized ||
           (sm_is_atomic_op(op) && op != SpvOpAtomicLoad);
}

static bool may_interfere(const sm_module *m, const sm_inst *inst, uint32_t source_class)
{
    uint32_t op = inst->op;
    if (op == SpvOpLoad ||
        (op >= SpvOpSampledImage && op <= SpvOpImageQuerySamples && op != SpvOpImageWrite))
        return false;
    if (op == SpvOpMemoryBarrier || op == SpvOpControlBarrier || op == SpvOpAtomicLoad)
        return !is_unshared(source_class);
    return sm_effects_of(m, inst) & (SM_EFFECT_MEMORY | SM_EFFECT_CALL);
}

static bool has_irrelevant_root(const sm_state *s, sm_id pointer)
{
    const sm_inst *root = sm_pointer_root(&s->module, pointer);
    return root && sm_claim_on(&s->facts, SM_POINTEE_IRRELEVANT, root->id);
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *load = sm_resolve(m, t->load_instruction_descriptor);
    const sm_inst *store = sm_resolve(m, t->store_instruction_descriptor);
    SM_NEED(load && store && load->op == SpvOpLoad && store->op == SpvOpStore &&
                sm_arg(m, store, 1) == load->id,
            "they are not a load and a store of its value");
    SM_NEED(load->parent == store->parent && load->order < store->order,
            "the store does not follow the load in its block");
    sm_id source = sm_arg(m, load, 0), target = sm_arg(m, store, 0);
    uint32_t source_class = sm_storage_class(m, sm_type_of(m, source));
    bool may_change = false;
    for (const sm_inst *inst = sm_next(m, load); inst != store; inst = sm_next(m, inst)) {
        SM_NEED(!plainly_interferes(inst->op, source_class), "a write or barrier lies between");
        may_change |= may_interfere(m, inst, source_class);
    }

    SM_UNSOUND_IF(may_change, "the source may change between the two");
    SM_UNSOUND_IF(sm_needs_its_memory_operands(m, load) || sm_needs_its_memory_operands(m, store),
                  "memory operands would be lost");
    SM_UNSOUND_IF(sm_pointer_may_be_volatile(m, source), "the source may be volatile");
    SM_UNSOUND_FOR(sm_why_not_value_type(m, load->type));
    /* The target may be known to hold just what was loaded. */
    SM_UNSOUND_IF(has_irrelevant_root(s, source) && !has_irrelevant_root(s, target),
                  "a later entry may overwrite the source between the two");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *load = sm_resolve(m, t->load_instruction_descriptor);
    sm_inst *store = sm_resolve(m, t->store_instruction_descriptor);
    const sm_inst *copy = sm_insert(m, sm_before(store), SpvOpCopyMemory, 0, 0,
                                    SM_OPERANDS(sm_arg(m, store, 0), sm_arg(m, load, 0)));
    if (sm_is_marked(m, store, 1))
        sm_mark_operands(m, copy);
    sm_remove(m, store);
}

/* The load of the stored value, if it comes shortly before with no other store between. */
static const sm_inst *load_before(const sm_module *m, const sm_inst *store)
{
    enum {
        LOOK_BACK = 16
    };
    const sm_inst *load = sm_def_as(m, sm_arg(m, store, 1), SpvOpLoad), *inst = sm_prev(m, store);
    for (int steps = 0; load && inst && inst->op != SpvOpStore && steps < LOOK_BACK; steps++) {
        if (inst == load)
            return load;
        inst = sm_prev(m, inst);
    }
    return NULL;
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *load = NULL, *store = NULL;
    for (int tries = 0; tries < 3 && !load; tries++)
        load = (store = SM_PICK_OP(p, SpvOpStore)) ? load_before(m, store) : NULL;
    if (load)
        SM_TRY(p, replace_load_store_with_copy_memory,
               .load_instruction_descriptor = sm_describe(m, load),
               .store_instruction_descriptor = sm_describe(m, store));
}

SM_DEFINE_KIND(replace_load_store_with_copy_memory,
               .summary = "Turns the store of a loaded value into an OpCopyMemory");
