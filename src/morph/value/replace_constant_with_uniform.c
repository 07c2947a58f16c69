#include "analysis/calls.h"
#include "analysis/cfg.h"
#include "analysis/pointers.h"
#include "analysis/values.h"
#include "facts/marks.h"
#include "ir/decorations.h"
#include "morph/define.h"
#include "morph/value/obfuscate.h"
#include "morph/value/rules.h"

typedef Sm__ReplaceConstantWithUniform entry;

static const sm_uniform *uniform_of(const sm_state *s, const entry *t)
{
    const Sm__UniformBufferElementDescriptor *where = t->uniform_descriptor;
    if (!where)
        return NULL;
    return sm_find_uniform(
        &s->facts.uniforms,
        (sm_uniform_element){where->descriptor_set, where->binding, SM_LIST_OF(where, index)});
}

static sm_id index_constant(const sm_module *m, uint32_t value)
{
    return sm_int_constant(m, sm_int_type(m, 32, true), value);
}

static sm_inst *load_point(const sm_module *m, sm_use use)
{
    return use.user->op == SpvOpPhi ? sm_point_of_use(m, use.user, use.index) : use.user;
}

/* The stage may come to use a binding that it did not before. The fact vouches for that: it says
 * what the binding holds in every run of the module. */
static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->id_use_descriptor);
    const sm_uniform *uniform = uniform_of(s, t);
    SM_NEED(use.user && use.user->op != SpvOpVariable,
            "there is no such use, or it is an initializer");
    SM_NEED(uniform && sm_uniform_matches(m, uniform, t->id_use_descriptor->id_of_interest),
            "the uniform is not known to hold that constant");
    SM_NEED(sm_last_pointer_type(m, SpvStorageClassUniform, uniform->type),
            "the pointer type is missing");
    SM_NEED(uniform->path_length <= SM_MAX_TYPE_DEPTH && sm_has_room_for_global(m),
            "it would pass a limit of SPIR-V");
    for (uint32_t i = 0; i < uniform->path_length; i++)
        SM_NEED(index_constant(m, t->uniform_descriptor->index[i]),
                "an index's constant is missing");

    sm_id block = sm_pointee_of(m, uniform->variable);
    SM_UNSOUND_FOR(sm_why_operand_is_fixed(m, use.user, use.index));
    SM_UNSOUND_IF(!sm_can_insert_before(m, load_point(m, use)),
                  "the load would come between a merge instruction and its branch");
    SM_UNSOUND_IF(sm_is_writable_buffer(m, uniform->variable), "the buffer can be written to");
    SM_UNSOUND_IF(sm_has_trait(m, block, SM_TRAIT_RELAXED) ||
                      sm_has_decoration(m, uniform->variable, SpvDecorationRelaxedPrecision),
                  "the uniform may have less precision than the constant");
    SM_UNSOUND_IF(sm_callers_of(m, sm_function_of(m, use.user))->promises_purity,
                  "the function is declared to keep away from global memory");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->id_use_descriptor);
    const sm_uniform *uniform = uniform_of(s, t);
    sm_place place = sm_before(load_point(m, use));

    sm_id operands[1 + SM_MAX_TYPE_DEPTH];
    operands[0] = uniform->variable;
    for (uint32_t i = 0; i < uniform->path_length; i++)
        operands[i + 1] = index_constant(m, t->uniform_descriptor->index[i]);
    const sm_inst *chain = sm_insert(
        m, place, SpvOpAccessChain, sm_last_pointer_type(m, SpvStorageClassUniform, uniform->type),
        t->fresh_id_for_access_chain, (sm_operands){operands, uniform->path_length + 1});
    sm_feed_use(m, use,
                sm_insert(m, place, SpvOpLoad, uniform->type, t->fresh_id_for_load,
                          SM_OPERANDS(chain->id)));
    if (sm_is_marked(m, use.user, use.index))
        sm_mark_operands(m, chain);
    sm_list_in_interfaces(m, sm_def(m, uniform->variable), sm_function_of(m, use.user));
}

/* From a uniform to its constant's uses, which finds rare constants; or from an instruction to its
 * operands, which reaches the old uses of common ones. */
static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_uniform *uniform = sm_pick_uniform(p);
    if (!uniform)
        return;
    if (sm_chance(p, 30)) {
        sm_use use = sm_pick_use(p, sm_find_constant(p->facts, m, SpvOpConstant, uniform->type,
                                                     sm_uniform_value(uniform), false));
        if (use.user && sm_obfuscate_number(p, use.user, use.index))
            return;
    }
    for (int tries = 0; tries < 6; tries++) {
        sm_inst *user = sm_pick(p, SM_SITE_INSTRUCTION);
        for (uint32_t i = 0; user && i < user->arg_count; i++)
            if (sm_arg_is_id(m, user, i) && sm_obfuscate_number(p, user, i))
                return;
    }
}

SM_DEFINE_KIND(replace_constant_with_uniform,
               .summary = "Replaces a constant with a load of a uniform that is known to hold it",
               .fresh = {SM_FRESH(fresh_id_for_access_chain), SM_FRESH(fresh_id_for_load)},
               .staple = true);
