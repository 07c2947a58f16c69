#include "analysis/values.h"
#include "ir/decorations.h"
#include "morph/define.h"
#include "morph/value/rules.h"

typedef Sm__RecordSynonymousConstants entry;

static bool is_exact(sm_module *m, sm_id constant)
{
    return !sm_is_decorated(m, constant) &&
           !sm_has_trait(m, sm_type_of(m, constant), SM_TRAIT_RELAXED);
}

/* Specialization cannot change a plain constant, so a true fact is all that this records. */
static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_id a = t->constant1_id, b = t->constant2_id;
    SM_NEED(a != b && sm_is_plain_constant(m, a) && sm_is_plain_constant(m, b),
            "the ids are not two plain constants");
    SM_NEED(!sm_irrelevance(&s->facts, m, a) && !sm_irrelevance(&s->facts, m, b),
            "a constant is irrelevant");
    SM_NEED(sm_types_equal_up_to_sign(m, sm_type_of(m, a), sm_type_of(m, b)) &&
                sm_constants_have_same_bits(m, a, b),
            "the constants differ in type or value");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_add_synonym(&s->facts, m, sm_whole(t->constant1_id), sm_whole(t->constant2_id),
                   sm_trust_if(is_exact(m, t->constant1_id) && is_exact(m, t->constant2_id)));
}

static sm_id supply_scalar_like(sm_proposer *p, sm_id type, sm_id constant)
{
    const sm_inst *model = sm_def(p->module, constant);
    const uint32_t words[] = {sm_arg(p->module, model, 0), sm_arg(p->module, model, 1)};
    return sm_supply_scalar(p, type,
                            (sm_operands){words, sm_bit_width(p->module, type) > 32 ? 2 : 1},
                            SM_RELEVANT_CONSTANT);
}

/* For an integer scalar or vector. */
static sm_id supply_other_signedness(sm_proposer *p, const sm_inst *constant)
{
    sm_module *m = p->module;
    sm_id component = sm_supply_int_type(p, sm_bit_width(m, constant->type),
                                         !sm_is_signed_type(m, constant->type));
    if (constant->op == SpvOpConstant)
        return supply_scalar_like(p, component, constant->id);
    sm_id *lanes = sm_new_words(p, constant->arg_count);
    for (uint32_t i = 0; i < constant->arg_count; i++)
        lanes[i] = supply_scalar_like(p, component, sm_arg(m, constant, i));
    return sm_supply_composite(p, sm_supply_vector_type(p, component, constant->arg_count),
                               (sm_operands){lanes, constant->arg_count}, SM_RELEVANT_CONSTANT);
}

/* A twin that could stand in that use, or 0. */
static sm_id supply_twin(sm_proposer *p, sm_use use)
{
    sm_module *m = p->module;
    const sm_inst *constant = sm_def(m, sm_arg(m, use.user, use.index));
    if (!constant || !sm_is_constant_op(constant->op) || !sm_is_plain_constant(m, constant->id) ||
        !sm_is_synonym_worthy(p->facts, m, constant->id) ||
        sm_why_operand_is_fixed(m, use.user, use.index))
        return 0;
    if (constant->op == SpvOpConstantNull)
        return sm_supply_zero(p, constant->type, SM_RELEVANT_CONSTANT);
    bool is_zero = sm_constant_is_zero(m, constant->id);
    if (sm_use_ignores_signedness(use) && !(is_zero && sm_chance(p, 50)))
        return supply_other_signedness(p, constant);
    return is_zero ? sm_supply_null(p, constant->type) : 0;
}

/* Starts from a use, so that the twin is sure to have one. */
static bool propose_once(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_use use = {.user = sm_pick(p, SM_SITE_INSTRUCTION)};
    if (!use.user || !use.user->arg_count)
        return false;
    use.index = sm_below(p, use.user->arg_count);
    sm_id constant = sm_arg(m, use.user, use.index);
    sm_id twin = sm_arg_is_id(m, use.user, use.index) ? supply_twin(p, use) : 0;
    if (!twin || sm_synonymy(p->facts, sm_whole(constant), sm_whole(twin)) == SM_TRUSTED ||
        !SM_TRY(p, record_synonymous_constants, .constant1_id = constant, .constant2_id = twin))
        return false;
    for (uint32_t uses = sm_between(p, 1, 3); uses && use.user;
         uses--, use = sm_pick_use(p, constant))
        SM_TRY(p, replace_id_with_synonym,
               .id_use_descriptor = sm_describe_use(m, use.user, use.index), .synonymous_id = twin);
    return true;
}

static void propose(sm_proposer *p)
{
    for (int tries = 0; tries < 12 && !propose_once(p); tries++)
        continue;
}

SM_DEFINE_KIND(record_synonymous_constants,
               .summary = "Notes that a constant equals a null, or one of the other signedness",
               .next = {SM_KIND_replace_id_with_synonym});
