#include "morph/define.h"
#include "morph/rewrite.h"
#include "morph/value/obfuscate.h"
#include "morph/value/rules.h"

typedef Sm__MakeVectorOperationDynamic entry;

/* Which operand is the literal index. The composite comes just before it. */
static uint32_t index_operand(const sm_inst *inst)
{
    return inst->op == SpvOpCompositeInsert ? 2 : 1;
}

static sm_id composite_type(const sm_module *m, const sm_inst *inst)
{
    return sm_type_of(m, sm_arg(m, inst, index_operand(inst) - 1));
}

static bool works_on_vector(const sm_module *m, const sm_inst *inst)
{
    return inst && (inst->op == SpvOpCompositeExtract || inst->op == SpvOpCompositeInsert) &&
           sm_op_of(m, composite_type(m, inst)) == SpvOpTypeVector;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    const sm_inst *inst = sm_def(m, t->instruction_result_id);
    SM_NEED(works_on_vector(m, inst), "the id is no extraction from, or insertion into, a vector");
    SM_NEED(sm_op_of(m, sm_type_of(m, t->constant_index_id)) == SpvOpTypeInt,
            "the index is not an integer");

    const sm_inst *index = sm_def(m, t->constant_index_id);
    SM_UNSOUND_IF((index->op != SpvOpConstant && index->op != SpvOpConstantNull) ||
                      sm_constant_bits(m, index) != sm_arg(m, inst, index_operand(inst)),
                  "the index is not a constant that equals the literal");
    SM_UNSOUND_IF(sm_irrelevance(&s->facts, m, index->id), "the index is irrelevant");
    SM_UNSOUND_FOR(sm_why_not_value_type(m, composite_type(m, inst)));
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    sm_inst *inst = sm_def(m, t->instruction_result_id);
    if (inst->op == SpvOpCompositeExtract)
        sm_rewrite_as_last_step(m, inst, inst, SpvOpVectorExtractDynamic,
                                SM_OPERANDS(sm_arg(m, inst, 0), t->constant_index_id));
    else
        sm_rewrite_as_last_step(
            m, inst, inst, SpvOpVectorInsertDynamic,
            SM_OPERANDS(sm_arg(m, inst, 1), sm_arg(m, inst, 0), t->constant_index_id));
}

static void propose(sm_proposer *p)
{
    sm_module *m = p->module;
    sm_inst *inst = SM_PICK_OP(p, SpvOpCompositeExtract, SpvOpCompositeInsert);
    if (!works_on_vector(m, inst))
        return;
    sm_id type = sm_supply_int_type(p, 32, sm_chance(p, 50));
    sm_id index = sm_supply_scalar(p, type, SM_OPERANDS(sm_arg(m, inst, index_operand(inst))),
                                   SM_RELEVANT_CONSTANT);
    if (SM_TRY(p, make_vector_operation_dynamic, .instruction_result_id = inst->id,
               .constant_index_id = index) &&
        sm_chance(p, 50))
        sm_obfuscate_number(p, inst, inst->arg_count - 1u);
}

SM_DEFINE_KIND(make_vector_operation_dynamic,
               .summary = "Picks a vector's lane by an id instead of a literal");
