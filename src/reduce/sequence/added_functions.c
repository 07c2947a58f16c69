/* Runs the module reducer's reductions on the functions that entries bring with them. Nothing
 * depends on what such a function computes, and the entry's check sees to the rest. */
#include "ir/constants.h"
#include "morph/instructions.h"
#include "reduce/prune.h"
#include "reduce/reduction.h"
#include "reduce/sequence/shrinker.h"

typedef struct {
    sm_shrinker *s;
    uint32_t position;
    sm_id function;
    sm_subject best, candidate; /* the module just after the entry, but not made livesafe */
    sm_words idle;
    uint32_t declared; /* how many entries the candidate has put before this one */
    const sm_reduction *reduction;
    sm_opportunities opportunities;
} function_reducer;

static const uint32_t reductions[] = {
    SM_REDUCTION_empty_function, SM_REDUCTION_collapse_construct, SM_REDUCTION_remove_statement,
    SM_REDUCTION_take_branch,    SM_REDUCTION_value_to_constant,  SM_REDUCTION_merge_blocks,
    SM_REDUCTION_bypass_value,
};

static const Sm__AddFunction *message_of(const function_reducer *f)
{
    return (const Sm__AddFunction *)f->s->best->items[f->position].entry.message;
}

static void describe_function(sm_module *m, const sm_inst *function, Sm__AddFunction *message)
{
    SM_LIST(Sm__Instruction *) all = {0};
    sm_list_push(&m->scratch, &all, sm_describe_instruction(m, function));
    sm_for_children(part, m, function) {
        sm_list_push(&m->scratch, &all, sm_describe_instruction(m, part));
        sm_for_children(inst, m, part)
            sm_list_push(&m->scratch, &all, sm_describe_instruction(m, inst));
    }
    message->n_instruction = all.count;
    message->instruction = all.items;
}

static void add_step(sm_shrinker *s, uint32_t kind, const ProtobufCMessage *message,
                     bool may_be_unsound)
{
    sm_vector_push(&s->steps, (sm_step){.entry = {kind, sm_copy_message(&s->arena, message)},
                                        .may_be_unsound = may_be_unsound,
                                        .is_rewritten = true});
}

/* The stand-ins that the reductions have declared. False if no entry can. */
static bool declare_constants(function_reducer *f)
{
    sm_module *m = &f->candidate.module;
    for (sm_handle handle = f->best.module.inst_count; handle < m->inst_count; handle++) {
        const sm_inst *inst = sm_at(m, handle);
        if (inst->parent != SM_GLOBALS || !sm_is_mentioned(m, inst->id))
            continue;
        if (!sm_is_plain_constant(m, inst->id))
            return false;
        Sm__AddConstantNull null = {PROTOBUF_C_MESSAGE_INIT(&sm__add_constant_null__descriptor),
                                    inst->id, inst->type};
        if (inst->op == SpvOpConstantTrue) {
            Sm__AddConstantBoolean truth = {
                PROTOBUF_C_MESSAGE_INIT(&sm__add_constant_boolean__descriptor), inst->id, true,
                false};
            add_step(f->s, SM_KIND_add_constant_boolean, &truth.base, false);
        } else {
            add_step(f->s, SM_KIND_add_constant_null, &null.base, false);
        }
    }
    return true;
}

static bool is_open(void *context, uint32_t change)
{
    function_reducer *f = context;
    return sm_still_fits(&f->best, f->reduction, f->opportunities.items[change]);
}

static bool build(void *context, const sm_words *changes, sm_words *module)
{
    function_reducer *f = context;
    sm_shrinker *s = f->s;
    sm_module *m = &f->candidate.module;
    sm_module_copy(m, &f->best.module);
    sm_take_opportunities(&f->candidate, f->reduction, &f->opportunities, changes);
    sm_prune(m, &f->idle, SM_PRUNE_LOCALS);

    sm_arena_reset(&s->arena);
    s->shared = f->position;
    s->steps.count = 0;
    sm_vector_append(&s->steps, s->best->items, s->shared);
    if (!declare_constants(f))
        return false;
    f->declared = s->steps.count - s->shared;
    Sm__AddFunction message = *message_of(f);
    describe_function(m, sm_def(m, f->function), &message);
    add_step(s, SM_KIND_add_function, &message.base, s->best->items[f->position].may_be_unsound);
    for (uint32_t i = s->shared; i < s->steps.count; i++)
        s->steps.items[i].is_needed = true;
    uint32_t end = s->steps.count;
    sm_vector_append(&s->steps, s->best->items + f->position + 1, s->best->count - f->position - 1);
    if (!sm_build_rewritten(s, module))
        return false;
    for (uint32_t i = f->position; i < end; i++)
        s->steps.items[i].is_needed = false;
    return true;
}

static void adopt(void *context, const sm_words *module)
{
    function_reducer *f = context;
    sm_adopt_candidate(f, module);
    f->position += f->declared;
    /* Pruning leaves declarations alone, but no entry has declared those that went unused. */
    sm_module *m = &f->candidate.module;
    for (sm_handle handle = f->best.module.inst_count; handle < m->inst_count; handle++)
        if (sm_at(m, handle)->parent == SM_GLOBALS && !sm_is_mentioned(m, sm_at(m, handle)->id))
            sm_remove(m, sm_at(m, handle));
    sm_module_copy(&f->best.module, m);
    sm_find_idle(&f->best.module, &f->idle);
}

static bool reduce_function(function_reducer *f)
{
    sm_shrinker *s = f->s;
    sm_module *m = &f->best.module;
    Sm__AddFunction as_given = *message_of(f);
    as_given.is_livesafe = false;
    sm_replay_best(s, f->position);
    sm_apply_entry(&s->state, (sm_entry){SM_KIND_add_function, &as_given.base}, SM_FINE);
    sm_module_copy(m, &s->state.module);
    /* New ids must clash with none that later entries define or borrow. */
    m->bound = SM_MAX(m->bound, s->state.first_overflow_id);
    f->function = as_given.instruction[0]->result_id;
    sm_find_idle(m, &f->idle);

    bool progressed = false;
    for (size_t i = 0; i < SM_COUNT_OF(reductions); i++) {
        f->reduction = &sm_reductions[reductions[i]];
        sm_find_opportunities(&f->best, f->reduction, sm_def(m, f->function), &f->opportunities);
        sm_changes changes = {f->opportunities.count, f,     is_open, build,
                              sm_admit_candidate,     adopt, NULL};
        progressed |= sm_sweep(&s->search, &changes, UINT32_MAX) > 0;
    }
    return progressed;
}

bool sm_reduce_added_functions(sm_shrinker *s)
{
    function_reducer f = {.s = s};
    bool progressed = false;
    for (uint32_t position = s->best->count; position-- && !s->search.gave_up;) {
        f.position = position;
        if (s->best->items[position].entry.kind == SM_KIND_add_function)
            progressed |= reduce_function(&f);
    }
    sm_module_free(&f.best.module);
    sm_module_free(&f.candidate.module);
    sm_vector_free(&f.idle);
    sm_vector_free(&f.opportunities);
    return progressed;
}
