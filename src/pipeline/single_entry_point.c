/* Keeps one entry point, and what that needs. */
#include "analysis/calls.h"
#include "ir/decorations.h"
#include "ir/features.h"
#include "ir/operands.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "pipeline/transform.h"

/* The two lists are in step. */
static const char *const stage_names[] = {"vertex",
                                          "tessellation-control",
                                          "tessellation-evaluation",
                                          "geometry",
                                          "fragment",
                                          "compute",
                                          "kernel",
                                          "task-nv",
                                          "mesh-nv",
                                          "ray-generation",
                                          "intersection",
                                          "any-hit",
                                          "closest-hit",
                                          "miss",
                                          "callable",
                                          "task",
                                          "mesh",
                                          NULL};
static const uint32_t stages[] = {SpvExecutionModelVertex,
                                  SpvExecutionModelTessellationControl,
                                  SpvExecutionModelTessellationEvaluation,
                                  SpvExecutionModelGeometry,
                                  SpvExecutionModelFragment,
                                  SpvExecutionModelGLCompute,
                                  SpvExecutionModelKernel,
                                  SpvExecutionModelTaskNV,
                                  SpvExecutionModelMeshNV,
                                  SpvExecutionModelRayGenerationKHR,
                                  SpvExecutionModelIntersectionKHR,
                                  SpvExecutionModelAnyHitKHR,
                                  SpvExecutionModelClosestHitKHR,
                                  SpvExecutionModelMissKHR,
                                  SpvExecutionModelCallableKHR,
                                  SpvExecutionModelTaskEXT,
                                  SpvExecutionModelMeshEXT,
                                  SpvExecutionModelMax};

typedef struct {
    const char *name;
    uint32_t stage;
} configuration;

typedef struct {
    sm_module *m;
    bool *is_needed; /* by handle, for what is at module level */
    sm_inst_list unread;
} marker;

static bool is_at_module_level(const sm_inst *inst)
{
    return inst && inst->parent >= SM_GLOBALS && inst->parent <= SM_FUNCTIONS;
}

static void need(marker *k, sm_id id)
{
    sm_inst *inst = sm_def(k->m, id);
    if (!is_at_module_level(inst) || k->is_needed[inst->self])
        return;
    k->is_needed[inst->self] = true;
    sm_list_push(&k->m->scratch, &k->unread, inst);
}

/* Debug and reflection data keep no variable or function alive. */
static bool only_describes(const sm_inst *inst)
{
    return inst->op == SpvOpExtInst && is_at_module_level(inst);
}

static void need_operands(marker *k, const sm_inst *inst)
{
    need(k, inst->type);
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        sm_id id = sm_arg_is_id(k->m, inst, i) ? sm_arg(k->m, inst, i) : 0;
        uint32_t op = sm_op_of(k->m, id);
        if (!only_describes(inst) || (op != SpvOpVariable && op != SpvOpFunction))
            need(k, id);
    }
}

static void need_all_within(marker *k, const sm_inst *inst)
{
    need_operands(k, inst);
    sm_for_notes(note, k->m, inst->id)
        if (note.user->op == SpvOpDecorateId)
            need_operands(k, note.user);
    for (const sm_inst *line = sm_maybe_at(k->m, inst->markers); line; line = sm_next(k->m, line))
        need_operands(k, line);
    sm_for_children(child, k->m, inst)
        need_all_within(k, child);
}

/* OpTraceNV and its like name a payload by its Location. */
static bool may_be_used_by_location(const sm_module *m, sm_id variable)
{
    return sm_has_decoration(m, variable, SpvDecorationLocation) &&
           (sm_has_capability(m, SpvCapabilityRayTracingNV) ||
            sm_has_capability(m, SpvCapabilityRayTracingMotionBlurNV));
}

static bool stays_unused(const sm_module *m, const sm_inst *inst, const sm_inst *entry_point)
{
    if (inst->op == SpvOpVariable) {
        uint32_t storage = sm_storage_class(m, inst->type);
        return storage == SpvStorageClassInput || storage == SpvStorageClassOutput
                   ? sm_lists_variable(m, entry_point, inst)
                   : may_be_used_by_location(m, inst->id);
    }
    return sm_declares_type(inst) || only_describes(inst) ||
           sm_has_decoration(m, inst->id, SpvDecorationSpecId) ||
           sm_has_decoration(m, inst->id, SpvDecorationBuiltIn);
}

static void mark(marker *k, const sm_inst *entry_point)
{
    sm_module *m = k->m;
    need(k, sm_arg(m, entry_point, 1));
    sm_for_children(mode, m, sm_at(m, SM_EXECUTION_MODES))
        need_operands(k, mode);
    sm_for_children(note, m, sm_at(m, SM_ANNOTATIONS))
        if (note->op == SpvOpDecorationGroup)
            need_all_within(k, note);
    for (sm_section section = SM_GLOBALS; section <= SM_FUNCTIONS; section++)
        sm_for_children(inst, m, sm_at(m, section))
            if (stays_unused(m, inst, entry_point))
                need(k, inst->id);
    while (k->unread.count)
        need_all_within(k, k->unread.items[--k->unread.count]);
}

static void remove_notes_within(sm_module *m, const sm_inst *inst)
{
    sm_remove_names_and_decorations(m, inst->id);
    for (const sm_inst *line = sm_maybe_at(m, inst->markers); line; line = sm_next(m, line))
        sm_remove_names_and_decorations(m, line->id);
    sm_for_children(child, m, inst)
        remove_notes_within(m, child);
}

static void remove_with_notes(sm_transforming *t, sm_inst *inst)
{
    remove_notes_within(t->m, inst);
    sm_remove(t->m, inst);
    t->changes++;
}

static bool is_gone(const sm_module *m, sm_id id)
{
    return !sm_def(m, id);
}

/* Instruction 0 of each debug set is DebugInfoNone. In another set the description must go. */
static bool mend_description(sm_transforming *t, sm_inst *inst)
{
    sm_module *m = t->m;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        if (!sm_arg_is_id(m, inst, i) || !is_gone(m, sm_arg(m, inst, i)))
            continue;
        if (!sm_is_debug_set(sm_ext_set_of(m, sm_arg(m, inst, 0)))) {
            remove_with_notes(t, inst);
            break;
        }
        if (!sm_need_ids(t, 1))
            return false;
        sm_builder b = sm_build_before(m, inst);
        sm_set_arg(m, inst, i,
                   sm_emit(&b, SpvOpExtInst, inst->type, SM_OPERANDS(sm_arg(m, inst, 0), 0)));
    }
    return true;
}

static bool apply(sm_transforming *t, const void *config)
{
    const configuration *c = config;
    sm_module *m = t->m;
    sm_inst *entry_point = sm_find_entry_point(m, c->name, stages[c->stage], t->error);
    if (!entry_point)
        return false;
    for (sm_section section = SM_ENTRY_POINTS; section <= SM_EXECUTION_MODES; section++)
        sm_for_children_safe(inst, m, sm_at(m, section))
            if (section == SM_ENTRY_POINTS ? inst != entry_point
                                           : sm_arg(m, inst, 0) != sm_arg(m, entry_point, 1)) {
                sm_remove(m, inst);
                t->changes++;
            }
    marker k = {m, .is_needed = sm_arena_new(&m->scratch, bool, m->inst_count)};
    mark(&k, entry_point);
    for (sm_section section = SM_GLOBALS; section <= SM_FUNCTIONS; section++)
        sm_for_children_safe(inst, m, sm_at(m, section))
            if (inst->id && !k.is_needed[inst->self])
                remove_with_notes(t, inst);
    sm_filter_interface(m, entry_point, is_gone);
    for (sm_inst *inst = sm_following(m, sm_at(m, SM_GLOBALS)), *next; inst; inst = next) {
        next = sm_following(m, inst);
        if (inst->op == SpvOpExtInst && !mend_description(t, inst))
            return false;
    }
    return true;
}

static bool parse(json_t *json, void *config, sm_arena *arena, sm_error *error)
{
    (void)arena;
    configuration *c = config;
    c->stage = SM_COUNT_OF(stages) - 1;
    return sm_require_key(json, "name", error) &&
           sm_text_from_json(json, "name", &c->name, error) &&
           sm_choice_from_json(json_object_get(json, "stage"), "stage", stage_names, &c->stage,
                               error);
}

static bool draw(sm_drawing *d, json_t *json)
{
    const sm_inst *entry_point = sm_draw_entry_point(d, SpvExecutionModelMax);
    if (!entry_point || !sm_put_entry_point_name(d, entry_point, json, "name"))
        return false;
    for (uint32_t i = 0; stage_names[i] && !d->is_wild; i++)
        if (stages[i] == sm_arg(d->m, entry_point, 0))
            json_object_set_new(json, "stage", json_string(stage_names[i]));
    return true;
}

const sm_transform sm_single_entry_point_transform = {
    "single-entry-point", " name stage", sizeof(configuration), parse, apply, draw};
