#include "analysis/calls.h"
#include "base/map.h"
#include "ir/decorations.h"
#include "ir/walk.h"
#include "morph/hazards.h"
#include "morph/modern/needs.h"
#include "morph/modern/storage_buffers.h"

typedef Sm__RaiseVersion entry;

enum {
    NEWEST_MINOR = 6,
    /* The call graph tells no more of them apart. */
    MOST_ENTRY_POINTS = 63,
};

static bool passes(const sm_module *m, uint32_t wanted, uint32_t minor)
{
    return sm_minor_version(m) < minor && minor <= wanted;
}

static const char *why_not_1_4(sm_module *m)
{
    uint32_t count = 0;
    sm_for_children(entry_point, m, sm_at(m, SM_ENTRY_POINTS)) {
        sm_map listed = {.arena = &m->scratch};
        for (uint32_t i = 2; i < entry_point->arg_count; i++)
            if (sm_arg_is_id(m, entry_point, i) && !sm_map_add(&listed, sm_arg(m, entry_point, i)))
                return "an interface lists a variable twice";
        if (++count > MOST_ENTRY_POINTS ||
            entry_point->arg_count + m->global_variable_count > SM_MAX_ARGS)
            return "the interfaces would be too many or too long";
    }
    sm_for_children(global, m, sm_at(m, SM_GLOBALS))
        if (global->op == SpvOpVariable && sm_op_of(m, sm_arg(m, global, 1)) == SpvOpVariable)
            return "a variable is another's initializer";
    return NULL;
}

static const char *why_not_1_5(sm_module *m)
{
    sm_for_children(type, m, sm_at(m, SM_GLOBALS)) {
        uint32_t storage = sm_storage_class(m, type->id);
        if ((storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate) &&
            (sm_has_trait(m, sm_pointee_type(m, type->id), SM_TRAIT_LAYOUT | SM_TRAIT_BLOCK) ||
             sm_has_trait(m, type->id, SM_TRAIT_LAYOUT)))
            return "an invocation's own memory has an explicit layout";
    }
    return NULL;
}

static const char *why_not_1_6(sm_module *m)
{
    if (sm_may_notice_divergence(m) || sm_reconverges_maximally(m))
        return "Vulkan lets the size of a subgroup vary from SPIR-V 1.6";
    if (sm_holder_of_built_in(m, SpvBuiltInHelperInvocation))
        return "HelperInvocation would have to be volatile";
    sm_for_all(inst, m) {
        if (inst->op == SpvOpBranchConditional && sm_arg(m, inst, 1) == sm_arg(m, inst, 2))
            return "a branch has equal targets";
        if (inst->op == SpvOpTypeSampledImage &&
            sm_arg(m, sm_def(m, sm_arg(m, inst, 0)), 1) == SpvDimBuffer)
            return "a sampled image is of a texel buffer";
    }
    return NULL;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    uint32_t wanted = t->minor_version, ids = 0;
    SM_NEED(wanted > sm_minor_version(m) && wanted <= NEWEST_MINOR, "that is no later version");
    SM_NEED(wanted + s->validator.versions_barred <= NEWEST_MINOR,
            "the environment that was named does not take that version");
    if (passes(m, wanted, 4)) {
        SM_INAPPLICABLE_FOR(why_not_1_4(m));
        SM_INAPPLICABLE_FOR(sm_why_not_convert_buffers(m, &ids));
    }
    SM_INAPPLICABLE_FOR(passes(m, wanted, 5) ? why_not_1_5(m) : NULL);
    SM_INAPPLICABLE_FOR(passes(m, wanted, 6) ? why_not_1_6(m) : NULL);
    SM_NEED_IDS(t, ids);
    return SM_ALL_FINE;
}

/* What any entry point may list at no cost is listed in all, so that later entries may use it. */
static void complete_interfaces(sm_module *m)
{
    sm_for_children(global, m, sm_at(m, SM_GLOBALS)) {
        if (global->op != SpvOpVariable)
            continue;
        uint32_t storage = sm_arg(m, global, 0);
        if (storage == SpvStorageClassPrivate ||
            (storage == SpvStorageClassWorkgroup && sm_module_is_only(m, SM_STAGE_COMPUTE) &&
             !sm_has_capability(m, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR))) {
            sm_list_in_interfaces(m, global, NULL);
            continue;
        }
        sm_for_uses(use, m, global->id)
            if (sm_function_of(m, use.user))
                sm_list_in_interfaces(m, global, sm_function_of(m, use.user));
    }
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_builder b = sm_start_building(s, t->fresh_ids, NULL);
    bool passes_1_4 = passes(m, t->minor_version, 4);
    m->version = 0x10000 | t->minor_version << 8;
    if (passes_1_4) {
        sm_convert_buffers(&b);
        complete_interfaces(m);
    }
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    uint32_t now = sm_minor_version(m), ids = 1;
    uint32_t newest = SM_MIN(sm_newest_minor_with(p->features),
                             NEWEST_MINOR - p->state->validator.versions_barred);
    /* The checks look at the whole module, so a variant gets few tries. */
    if (newest <= now || SM_TIMES_APPLIED(p, raise_version) || p->tries_at_raising++ > 2)
        return;
    if (now < 4 && sm_why_not_convert_buffers(m, &ids))
        newest = SM_MIN(newest, 3);
    if (newest > 4 && now < 4 && sm_chance(p, 25))
        newest = sm_between(p, 4, newest);
    Sm__IdRange *range = sm_fresh_range(p, ids);
    for (uint32_t minor = newest; minor > now && minor >= 3; minor--)
        if (SM_TRY(p, raise_version, .minor_version = minor, .fresh_ids = range))
            return;
}

SM_DEFINE_KIND(raise_version,
               .summary = "Moves the module to a later SPIR-V, with the interfaces and storage "
                          "buffers that this needs",
               SM_FRESH_RANGE, .next = {SM_KIND_copy_logically, SM_KIND_pass_through_subgroup},
               .staple = true);
