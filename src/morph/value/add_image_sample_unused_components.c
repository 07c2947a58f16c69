#include "analysis/flow.h"
#include "analysis/values.h"
#include "ir/decorations.h"
#include "morph/define.h"
#include "morph/value/rules.h"

typedef Sm__AddImageSampleUnusedComponents entry;

enum {
    COORDINATE = 1,
    MOST_LANES = 4,
};

static bool samples(uint32_t op)
{
    return (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageSampleProjDrefExplicitLod) ||
           (op >= SpvOpImageSparseSampleImplicitLod &&
            op <= SpvOpImageSparseSampleDrefExplicitLod) ||
           op == SpvOpImageSampleFootprintNV;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *sample = sm_resolve(m, t->instruction_descriptor);
    SM_NEED(sample && samples(sample->op), "the instruction does not sample an image");
    sm_id coordinate = sm_arg(m, sample, COORDINATE);
    SM_NEED(sm_lane_count(m, sm_type_of(m, coordinate)) != MOST_LANES,
            "the coordinate has four components already");
    const sm_inst *padded =
        sm_def_as(m, t->coordinate_with_unused_components_id, SpvOpCompositeConstruct);
    SM_NEED(padded && sm_op_of(m, padded->type) == SpvOpTypeVector &&
                sm_arg(m, padded, 0) == coordinate,
            "the id does not construct a vector that starts with the coordinate");

    SM_UNSOUND_IF(!sm_is_available_before(m, padded->id, sample),
                  "the new coordinate is not available there");
    SM_UNSOUND_FOR(sm_why_operand_is_fixed(m, sample, COORDINATE));
    SM_UNSOUND_IF(sm_is_decorated(m, padded->id) ||
                      sm_claim_on(&s->facts, SM_IRRELEVANT, padded->id),
                  "the new coordinate is decorated or irrelevant");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_feed_use(m, (sm_use){.user = sm_resolve(m, t->instruction_descriptor), .index = COORDINATE},
                sm_def(m, t->coordinate_with_unused_components_id));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    const sm_inst *sample =
        SM_PICK_OP(p, SpvOpImageSampleImplicitLod, SpvOpImageSampleExplicitLod,
                   SpvOpImageSampleDrefImplicitLod, SpvOpImageSampleDrefExplicitLod,
                   SpvOpImageSampleProjImplicitLod, SpvOpImageSampleProjExplicitLod,
                   SpvOpImageSampleProjDrefImplicitLod, SpvOpImageSampleProjDrefExplicitLod);
    if (!sample || !sm_is_reachable(m, sm_block_of(m, sample)))
        return;
    sm_id parts[MOST_LANES] = {sm_arg(m, sample, COORDINATE)};
    sm_id component = sm_component_type(m, sm_type_of(m, parts[0]));
    uint32_t lanes = sm_lane_count(m, sm_type_of(m, parts[0]));
    if (!lanes || lanes >= MOST_LANES)
        return;
    uint32_t added = sm_between(p, 1, MOST_LANES - lanes);
    for (uint32_t i = 1; i <= added; i++)
        parts[i] = sm_supply_value(p, sample, component);
    sm_id padded =
        sm_supply_vector(p, sample, component, lanes + added, (sm_operands){parts, 1 + added});
    SM_TRY(p, add_image_sample_unused_components, .coordinate_with_unused_components_id = padded,
           .instruction_descriptor = sm_describe(m, sample));
}

SM_DEFINE_KIND(add_image_sample_unused_components,
               .summary = "Pads the coordinate of an image sample with components that it ignores",
               .next = {SM_KIND_replace_irrelevant_id}, .staple = true);
