#include <spirv/unified1/GLSL.std.450.h>

#include "morph/observed/observed.h"
#include "morph/value/rules.h"

typedef Sm__DeriveConstantFromKnownRange entry;

enum {
    IDS = 6
};

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    SM_NEED_IDS(t, IDS);
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, use));
    const sm_inst *constant = sm_def_as(m, t->use->id_of_interest, SpvOpConstant);
    SM_NEED(constant && sm_is_int32_type(m, constant->type), "the operand is no constant word");
    const sm_interval *range = sm_range_of(&s->facts.ranges, t->source_id);
    SM_NEED(range && (range->least <= range->most || (int32_t)range->least <= (int32_t)range->most),
            "the source's range is not known, or has no greatest number");
    SM_NEED(sm_is_available_before(m, t->source_id, sm_point_for_use(m, use)) &&
                !sm_uses_may_disagree(s, t->source_id),
            "the source is not available there, or is irrelevant");
    return SM_ALL_FINE;
}

/* The greater of the source and the end of its range is that end. */
static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    const sm_inst *constant = sm_def(m, t->use->id_of_interest);
    sm_interval range = *sm_range_of(&s->facts.ranges, t->source_id);
    sm_id type = constant->type, value = sm_emit_bitcast(&b, type, t->source_id);
    if (range.least != range.most)
        value = sm_emit_glsl(&b, range.least < range.most ? GLSLstd450UMax : GLSLstd450SMax, type,
                             SM_OPERANDS(value, sm_declare_number(&b, type, range.most)));
    uint32_t rest = sm_arg(m, constant, 0) - range.most;
    if (rest)
        value = sm_emit_with_number(&b, SpvOpIAdd, value, rest);
    sm_set_arg(m, use.user, use.index, value);
}

static void propose(sm_proposer *p)
{
    enum {
        LOOK_AHEAD = 24
    };
    sm_module *m = p->module;
    sm_inst *source = sm_pick_observed(p), *inst = source;
    const sm_inst *top = source ? sm_block_of(m, source) : NULL;
    for (int steps = 0; top && steps < LOOK_AHEAD && (inst = sm_step_forward(p, inst, top));
         steps++)
        for (uint32_t i = 0; i < inst->arg_count; i++)
            if (sm_arg_is_id(m, inst, i) && sm_def_as(m, sm_arg(m, inst, i), SpvOpConstant) &&
                sm_chance(p, 40) &&
                SM_TRY(p, derive_constant_from_known_range, .use = sm_describe_use(m, inst, i),
                       .source_id = source->id, .fresh_ids = sm_fresh_range(p, IDS)))
                return;
}

SM_DEFINE_KIND(derive_constant_from_known_range,
               .summary = "Computes a constant from an integer whose range is known",
               SM_FRESH_RANGE, .suits_wgsl = true);
