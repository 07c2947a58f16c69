/* Finds the declarations that a proposal needs, adding any that is missing by an entry of its own.
 * Each gives 0 if that fails, and takes 0 for an id, so the proposal's own check reports it. */
#ifndef SM_MORPH_SUPPLY_H
#define SM_MORPH_SUPPLY_H

#include "morph/proposer.h"

sm_id sm_supply_bool_type(sm_proposer *p);
sm_id sm_supply_int_type(sm_proposer *p, uint32_t width, bool is_signed);
sm_id sm_supply_float_type(sm_proposer *p, uint32_t width);
/* The component itself for one lane. */
sm_id sm_supply_vector_type(sm_proposer *p, sm_id component, uint32_t lanes);
sm_id sm_supply_pointer_type(sm_proposer *p, uint32_t storage_class, sm_id pointee);
sm_id sm_supply_matrix_type(sm_proposer *p, sm_id column, uint32_t count);
sm_id sm_supply_array_type(sm_proposer *p, sm_id element, uint32_t length);
sm_id sm_supply_struct_type(sm_proposer *p, sm_operands members);
/* The result's type, then the parameters'. */
sm_id sm_supply_function_type(sm_proposer *p, sm_operands types);
sm_id sm_supply_procedure_type(sm_proposer *p);

typedef enum {
    SM_RELEVANT_CONSTANT,
    SM_IRRELEVANT_CONSTANT,
} sm_relevance;

sm_id sm_supply_bool(sm_proposer *p, bool value, sm_relevance relevance);
sm_id sm_supply_scalar(sm_proposer *p, sm_id type, sm_operands words, sm_relevance relevance);
sm_id sm_supply_composite(sm_proposer *p, sm_id type, sm_operands parts, sm_relevance relevance);
/* A signed 32-bit constant. */
sm_id sm_supply_index(sm_proposer *p, uint32_t value);
sm_id sm_supply_null(sm_proposer *p, sm_id type);
/* Of any plain type. A large one gets a null, which is never irrelevant. */
sm_id sm_supply_zero(sm_proposer *p, sm_id type, sm_relevance relevance);

/* Any value of the type that is available before `point`: a nearby one, or else a zero. */
sm_id sm_supply_value(sm_proposer *p, const sm_inst *point, sm_id type);

/* A new vector, built from `parts` just before `point`. */
sm_id sm_supply_vector(sm_proposer *p, const sm_inst *point, sm_id component, uint32_t lanes,
                       sm_operands parts);

/* A new zeroed variable with an irrelevant pointee: a Private one, or a local of `function`. */
sm_id sm_supply_variable(sm_proposer *p, sm_id pointer_type, const sm_inst *function);

/* Splits a block so that `inst` is first in the new one, which is returned; or NULL. */
sm_inst *sm_supply_split(sm_proposer *p, const sm_inst *inst);

#endif
