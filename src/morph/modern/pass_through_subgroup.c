/* Each of these holds whichever invocations are active, and however many a subgroup has. */
#include "analysis/calls.h"
#include "analysis/pointers.h"
#include "ir/decorations.h"
#include "morph/modern/needs.h"
#include "morph/value/rules.h"

typedef Sm__PassThroughSubgroup entry;

enum {
    IDS = 10,
    CLUSTER_SIZE = 1,
    SHUFFLE_DISTANCE = 0,
    /* The bits of `types`. */
    INTS = 1,
    FLOATS = 2,
    BOOLS = 4,
    ANY = INTS | FLOATS | BOOLS,
};

/* Arithmetic need not keep the bits of a float, so floats are only moved. */
typedef struct {
    SpvOp op;
    SpvCapability capability;
    uint8_t types;
    bool needs_agreement; /* all invocations must have one value, unless each is a cluster */
} identity;

#define IDENTITY(op, capability, types, agreement)                                           \
    {                                                                                        \
        SpvOpGroupNonUniform##op, SpvCapabilityGroupNonUniform##capability, types, agreement \
    }

static const identity identities[] = {
    IDENTITY(Shuffle, Shuffle, ANY, false),
    IDENTITY(ShuffleXor, Shuffle, ANY, false),
    IDENTITY(ShuffleUp, ShuffleRelative, ANY, false),
    IDENTITY(ShuffleDown, ShuffleRelative, ANY, false),
    IDENTITY(BroadcastFirst, Ballot, ANY, true),
    IDENTITY(All, Vote, BOOLS, true),
    IDENTITY(Any, Vote, BOOLS, true),
    IDENTITY(SMin, Arithmetic, INTS, true),
    IDENTITY(SMax, Arithmetic, INTS, true),
    IDENTITY(UMin, Arithmetic, INTS, true),
    IDENTITY(UMax, Arithmetic, INTS, true),
    IDENTITY(BitwiseAnd, Arithmetic, INTS, true),
    IDENTITY(BitwiseOr, Arithmetic, INTS, true),
    IDENTITY(LogicalAnd, Arithmetic, BOOLS, true),
    IDENTITY(LogicalOr, Arithmetic, BOOLS, true),
    IDENTITY(IAdd, Clustered, INTS, false),
    IDENTITY(IMul, Clustered, INTS, false),
    IDENTITY(BitwiseXor, Clustered, INTS, false),
    IDENTITY(LogicalXor, Clustered, BOOLS, false),
};

static const identity *identity_of(uint32_t op)
{
    for (size_t i = 0; i < SM_COUNT_OF(identities); i++)
        if (identities[i].op == op)
            return &identities[i];
    return NULL;
}

static bool is_arithmetic(uint32_t op)
{
    return op >= SpvOpGroupNonUniformIAdd;
}

static bool is_clustered(const entry *t)
{
    return is_arithmetic(t->opcode) && t->group_operation == SpvGroupOperationClusteredReduce;
}

static SpvCapability capability_of(const entry *t)
{
    return is_clustered(t) ? SpvCapabilityGroupNonUniformClustered
                           : identity_of(t->opcode)->capability;
}

static bool takes(sm_module *m, const sm_inst *value, uint32_t op)
{
    uint32_t types = identity_of(op)->types, lanes = sm_lane_count(m, value->type);
    bool is_vote = op == SpvOpGroupNonUniformAll || op == SpvOpGroupNonUniformAny;
    bool is_unsigned = op == SpvOpGroupNonUniformUMin || op == SpvOpGroupNonUniformUMax;
    return lanes <= (is_vote ? 1 : 4) && !(is_unsigned && sm_is_signed_type(m, value->type)) &&
           ((types & INTS && sm_has_components(m, value, SpvOpTypeInt)) ||
            (types & FLOATS && sm_has_components(m, value, SpvOpTypeFloat)) ||
            (types & BOOLS && sm_has_components(m, value, SpvOpTypeBool)));
}

/* A constant, or a uniform at a fixed address. Later entries can give neither another value. */
static bool is_same_everywhere(sm_state *s, sm_id value)
{
    sm_module *m = &s->module;
    const sm_inst *load = sm_def_as(m, value, SpvOpLoad);
    if (!load)
        return sm_is_plain_constant(m, value);
    const sm_inst *chain = sm_def(m, sm_arg(m, load, 0));
    if (!sm_is_access_chain(chain->op) || sm_is_decorated(m, value) ||
        !sm_pointer_is_in_bounds(m, chain->id))
        return false;
    for (uint32_t i = 1; i < chain->arg_count; i++)
        if (!sm_is_plain_constant(m, sm_arg(m, chain, i)) ||
            sm_uses_may_disagree(s, sm_arg(m, chain, i)))
            return false;
    const sm_inst *variable = sm_def_as(m, sm_arg(m, chain, 0), SpvOpVariable);
    uint32_t storage = variable ? sm_arg(m, variable, 0) : SpvStorageClassMax;
    return (storage == SpvStorageClassUniform || storage == SpvStorageClassPushConstant) &&
           !sm_is_writable_buffer(m, variable->id) &&
           !sm_has_trait(m, sm_pointee_type(m, variable->type), SM_TRAIT_RELAXED) &&
           !sm_has_decoration(m, variable->id, SpvDecorationRelaxedPrecision);
}

static const char *why_not_own_id(sm_module *m)
{
    const sm_inst *entry_points = sm_at(m, SM_ENTRY_POINTS);
    sm_id holder = sm_holder_of_built_in(m, SpvBuiltInSubgroupLocalInvocationId);
    if (entry_points->first != entry_points->last)
        return "the module has several entry points";
    if (!holder)
        return sm_has_room_for_global(m) ? NULL : "there is no room for another global";
    const sm_inst *variable = sm_def_as(m, holder, SpvOpVariable);
    return variable && sm_lists_variable(m, sm_first(m, entry_points), variable) &&
                   !sm_is_signed_type(m, sm_pointee_type(m, variable->type)) &&
                   !sm_has_decoration(m, holder, SpvDecorationRelaxedPrecision)
               ? NULL
               : "the module's own SubgroupLocalInvocationId does not suit";
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    const identity *how = identity_of(t->opcode);
    SM_NEED_IDS(t, IDS);
    SM_NEED(sm_minor_version(m) >= 3 && sm_module_is_only(m, SM_STAGE_COMPUTE),
            "it needs a compute shader of SPIR-V 1.3");
    SM_INAPPLICABLE_FOR(sm_why_not_reroute(s, use));
    SM_NEED(!sm_callers_of(m, sm_function_of(m, use.user))->promises_purity,
            "the function is declared to depend on its arguments alone");
    SM_NEED(how && takes(m, sm_def(m, t->use->id_of_interest), t->opcode),
            "the operation is no identity on that type");
    SM_NEED(!is_arithmetic(t->opcode) || is_clustered(t) ||
                (how->needs_agreement && t->group_operation <= SpvGroupOperationInclusiveScan),
            "the group operation would change the value");
    SM_NEED(!how->needs_agreement || is_clustered(t) ||
                is_same_everywhere(s, t->use->id_of_interest),
            "the value may differ between invocations");
    SM_INAPPLICABLE_FOR(t->opcode == SpvOpGroupNonUniformShuffle ? why_not_own_id(m) : NULL);
    return SM_ALL_FINE;
}

static sm_id emit_own_id(sm_builder *b)
{
    sm_module *m = b->m;
    sm_id variable = sm_holder_of_built_in(m, SpvBuiltInSubgroupLocalInvocationId);
    sm_id end = b->next_id + 3;
    if (!variable) {
        variable =
            sm_new_global_variable(b, SpvStorageClassInput, sm_declare_int_type(b, 32, false));
        sm_annotate(
            m, SpvOpDecorate,
            SM_OPERANDS(variable, SpvDecorationBuiltIn, SpvBuiltInSubgroupLocalInvocationId));
        sm_append_args(m, sm_first(m, sm_at(m, SM_ENTRY_POINTS)), SM_OPERANDS(variable));
    }
    b->next_id = end;
    return sm_emit_load(b, variable);
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_use use = sm_resolve_use(m, t->use);
    sm_builder b = sm_start_building(s, t->fresh_ids, sm_point_for_use(m, use));
    sm_require_capability(m, capability_of(t));
    uint32_t operands[4] = {sm_declare_word(&b, SpvScopeSubgroup)}, count = 1;
    if (is_arithmetic(t->opcode))
        operands[count++] = t->group_operation;
    operands[count++] = t->use->id_of_interest;
    if (t->opcode == SpvOpGroupNonUniformShuffle)
        operands[count++] = emit_own_id(&b);
    else if (is_clustered(t))
        operands[count++] = sm_declare_word(&b, CLUSTER_SIZE);
    else if (!identity_of(t->opcode)->needs_agreement)
        operands[count++] = sm_declare_word(&b, SHUFFLE_DISTANCE);
    sm_id type = sm_type_of(m, t->use->id_of_interest);
    sm_set_arg(m, use.user, use.index,
               sm_emit(&b, t->opcode, type, (sm_operands){operands, count}));
}

static void propose(sm_proposer *p)
{
    enum {
        SHUFFLES = 4
    };
    if (sm_minor_version(p->module) < 3)
        return;
    const identity *how =
        &identities[sm_below(p, sm_chance(p, 35) ? SHUFFLES : SM_COUNT_OF(identities))];
    entry t = {.opcode = how->op};
    if (is_arithmetic(how->op))
        t.group_operation =
            !how->needs_agreement || sm_chance(p, 30)
                ? SpvGroupOperationClusteredReduce
                : sm_between(p, SpvGroupOperationReduce, SpvGroupOperationInclusiveScan);
    if (!sm_may_have_capability(p, capability_of(&t)))
        return;
    sm_use use = sm_pick_operand(p, takes, how->op);
    if (use.user)
        SM_TRY(p, pass_through_subgroup, .use = sm_describe_use(p->module, use.user, use.index),
               .opcode = t.opcode, .group_operation = t.group_operation,
               .fresh_ids = sm_fresh_range(p, IDS));
}

SM_DEFINE_KIND(pass_through_subgroup,
               .summary = "Sends a value through a subgroup operation that gives it back",
               SM_FRESH_RANGE);
