#include "sequence/facts_file.h"

#include "analysis/calls.h"
#include "ir/types.h"
#include "sequence/json.h"

const Sm__FactSequence *sm_parse_facts(sm_arena *arena, const sm_bytes *json, const char *path,
                                       sm_error *error)
{
    const ProtobufCMessage *facts =
        sm_message_from_json(arena, &sm__fact_sequence__descriptor, json, error);
    if (!facts)
        sm_error_prefix(error, "%s", path);
    return (const Sm__FactSequence *)facts;
}

static const char *assume_uniform(sm_facts *facts, sm_module *m,
                                  const Sm__FactConstantUniform *fact)
{
    const Sm__UniformBufferElementDescriptor *where = fact->uniform_buffer_element_descriptor;
    if (!where)
        return "it names no uniform";
    sm_uniform_element element = {
        where->descriptor_set, where->binding, {where->index, (uint32_t)where->n_index}};
    return sm_add_uniform(&facts->uniforms, m, element,
                          (sm_operands){fact->constant_word, (uint32_t)fact->n_constant_word});
}

static sm_data data_of(const Sm__DataDescriptor *descriptor)
{
    if (!descriptor)
        return sm_whole(0);
    return (sm_data){descriptor->object, {descriptor->index, (uint32_t)descriptor->n_index}};
}

static bool are_numbers_of_one_shape(const sm_module *m, sm_id a, sm_id b)
{
    return sm_bit_width(m, a) && sm_bit_width(m, a) == sm_bit_width(m, b) &&
           sm_lane_count(m, a) == sm_lane_count(m, b);
}

static const char *assume_synonym(sm_facts *facts, sm_module *m, const Sm__FactDataSynonym *fact)
{
    sm_data a = data_of(fact->data1), b = data_of(fact->data2);
    sm_id a_type = sm_data_type(m, a), b_type = sm_data_type(m, b);
    if (!a_type || !b_type)
        return "it names no value, or no part of one";
    if (!sm_types_alike(m, a_type, b_type) && !are_numbers_of_one_shape(m, a_type, b_type))
        return "the two differ in shape";
    return sm_add_synonym(facts, m, a, b, SM_TRUSTED) ? NULL : "one of the two is irrelevant";
}

static const char *assume_equation(sm_facts *facts, sm_module *m, const Sm__FactIdEquation *fact)
{
    sm_id type = sm_type_of(m, fact->lhs_id);
    uint32_t arity = sm_equation_arity(fact->opcode);
    if (!type || (arity && arity != fact->n_rhs_id))
        return "it names no value, or has the wrong number of operands";
    for (size_t i = 0; i < fact->n_rhs_id; i++) {
        sm_id operand_type = sm_type_of(m, fact->rhs_id[i]);
        if (!operand_type || (arity && sm_lane_count(m, operand_type) != sm_lane_count(m, type)))
            return "an operand is no value, or differs in shape";
    }
    sm_operands operands = {fact->rhs_id, (uint32_t)fact->n_rhs_id};
    return sm_add_equation(facts, m, fact->lhs_id, fact->opcode, operands, SM_TRUSTED)
               ? NULL
               : "one of its ids is irrelevant";
}

static const char *assume_claim(sm_facts *facts, sm_module *m, sm_claim claim, sm_id id)
{
    static const char *const misfits[SM_CLAIM_COUNT] = {
        [SM_DEAD] = "it names no block",
        [SM_LIVESAFE] = "it names no function, or an entry point",
        [SM_IRRELEVANT] = "it names no value, a pointer, or an id that has synonyms",
        [SM_POINTEE_IRRELEVANT] = "it names no pointer, or one that has synonyms",
    };
    if (claim == SM_LIVESAFE && sm_def(m, id) && sm_is_entry_point(m, sm_def(m, id)))
        return misfits[claim];
    return sm_add_claim(facts, m, claim, id, SM_TRUSTED) ? NULL : misfits[claim];
}

static const char *assume_range(sm_facts *facts, sm_module *m, const Sm__FactValueRange *fact)
{
    const sm_inst *value = sm_def(m, fact->result_id);
    if (!sm_is_int32_type(m, sm_type_of(m, fact->result_id)) || !sm_function_of(m, value))
        return "it names no integer of 32 bits in a function";
    sm_add_range(&facts->ranges, value->id, (sm_interval){fact->least, fact->most});
    return NULL;
}

static const char *assume(sm_facts *facts, sm_module *m, const Sm__Fact *fact)
{
    switch (fact->kind_case) {
    case SM__FACT__KIND_CONSTANT_UNIFORM_FACT:
        return assume_uniform(facts, m, fact->constant_uniform_fact);
    case SM__FACT__KIND_DATA_SYNONYM_FACT:
        return assume_synonym(facts, m, fact->data_synonym_fact);
    case SM__FACT__KIND_ID_EQUATION_FACT:
        return assume_equation(facts, m, fact->id_equation_fact);
    case SM__FACT__KIND_BLOCK_IS_DEAD_FACT:
        return assume_claim(facts, m, SM_DEAD, fact->block_is_dead_fact->block_id);
    case SM__FACT__KIND_FUNCTION_IS_LIVESAFE_FACT:
        return assume_claim(facts, m, SM_LIVESAFE, fact->function_is_livesafe_fact->function_id);
    case SM__FACT__KIND_POINTEE_VALUE_IS_IRRELEVANT_FACT:
        return assume_claim(facts, m, SM_POINTEE_IRRELEVANT,
                            fact->pointee_value_is_irrelevant_fact->pointer_id);
    case SM__FACT__KIND_ID_IS_IRRELEVANT:
        return assume_claim(facts, m, SM_IRRELEVANT, fact->id_is_irrelevant->result_id);
    case SM__FACT__KIND_VALUE_RANGE_FACT:
        return assume_range(facts, m, fact->value_range_fact);
    default:
        return "it is empty, or of a kind that this release does not know";
    }
}

void sm_assume_facts(sm_facts *facts, sm_module *m, const Sm__FactSequence *stated,
                     const char *path, sm_warnings warnings)
{
    for (size_t i = 0; i < stated->n_fact; i++) {
        const char *misfit = assume(facts, m, stated->fact[i]);
        if (misfit)
            sm_warn(warnings, "%s: fact[%zu] is skipped: %s", path, i, misfit);
        sm_arena_reset(&m->scratch);
    }
}
