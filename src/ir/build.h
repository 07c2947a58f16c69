/* Writes straight-line code, and declares what that needs on the way.
 *
 * Most of these take ids, and C leaves the order of a call's arguments open: let at most one
 * argument of a call build anything, or the ids would depend on the C compiler. */
#ifndef SM_IR_BUILD_H
#define SM_IR_BUILD_H

#include "ir/edit.h"

typedef struct {
    sm_module *m;
    sm_place place; /* of code; declarations go to the end of the globals */
    sm_handle line;
    /* Where ids come from; if these are 0, from the bound. */
    sm_id next_id, end_id;
    /* Which constants must not be used again. May be NULL. */
    bool (*avoids)(const void *context, sm_id constant);
    const void *context;
} sm_builder;

/* Without a range, it must be defined before the next is taken. */
sm_id sm_take_id(sm_builder *b);

static inline sm_builder sm_build_before(sm_module *m, const sm_inst *inst)
{
    return (sm_builder){.m = m, .place = sm_before(inst), .line = inst->line};
}

static inline sm_builder sm_build_after(sm_module *m, const sm_inst *inst)
{
    return (sm_builder){.m = m, .place = sm_after(inst), .line = inst->line};
}

/* It has a result if it has a type. */
sm_id sm_emit(sm_builder *b, SpvOp op, sm_id type, sm_operands operands);
/* An instruction of GLSL.std.450, with up to four operands. */
sm_id sm_emit_glsl(sm_builder *b, uint32_t number, sm_id type, sm_operands operands);
sm_id sm_emit_load(sm_builder *b, sm_id pointer);
void sm_emit_store(sm_builder *b, sm_id pointer, sm_id value);
/* The result has the type of `left`. */
sm_id sm_emit_binary(sm_builder *b, SpvOp op, sm_id left, sm_id right);
/* Likewise, with a constant in each lane on the right. It takes up to three ids. */
sm_id sm_emit_with_number(sm_builder *b, SpvOp op, sm_id value, uint64_t number);
/* The value itself, if it has that type. */
sm_id sm_emit_bitcast(sm_builder *b, sm_id type, sm_id value);
/* Of a composite; a scalar is its own element. */
sm_id sm_emit_extract(sm_builder *b, sm_id value, uint32_t index);
/* A scalar itself, or in each lane of a vector type. */
sm_id sm_emit_splat(sm_builder *b, sm_id scalar, sm_id type);
/* Of scalars. It takes two ids. */
sm_id sm_emit_comparison(sm_builder *b, SpvOp op, sm_id left, sm_id right);
/* Between scalars or vectors, on a scalar condition, in any version of SPIR-V. */
sm_id sm_emit_select(sm_builder *b, sm_id condition, sm_id if_true, sm_id if_false);
/* `operands` are the base and the indices; `pointee` is where they lead. */
sm_id sm_emit_chain(sm_builder *b, sm_id pointee, sm_operands operands);

/* A local variable, at the start of the function. The initializer may be 0. */
sm_id sm_new_local_variable(sm_builder *b, const sm_inst *function, sm_id type, sm_id initializer);

/* Always a new one. */
sm_id sm_new_global(sm_builder *b, SpvOp op, sm_id type, sm_operands operands);
sm_id sm_new_global_variable(sm_builder *b, SpvStorageClass storage, sm_id type);
/* A storage buffer that is one array of words, in the form that the module's version has. */
sm_id sm_new_word_buffer(sm_builder *b);

/* These give the declaration that is there, or else add it. Either way they take an id from
 * the range. */
sm_id sm_declare_once(sm_builder *b, SpvOp op, sm_id type, sm_operands operands);
sm_id sm_declare_bool_type(sm_builder *b);
sm_id sm_declare_int_type(sm_builder *b, uint32_t width, bool is_signed);
sm_id sm_declare_float_type(sm_builder *b, uint32_t width);
/* The component itself for one lane. */
sm_id sm_declare_vector_type(sm_builder *b, sm_id component, uint32_t lanes);
sm_id sm_declare_pointer_type(sm_builder *b, uint32_t storage, sm_id pointee);
/* A number with the low bits of `bits`, or a vector with that in each lane. */
sm_id sm_declare_number(sm_builder *b, sm_id type, uint64_t bits);
sm_id sm_declare_truth(sm_builder *b, bool value);
sm_id sm_declare_null(sm_builder *b, sm_id type);
/* An unsigned constant of 32 bits. */
sm_id sm_declare_word(sm_builder *b, uint32_t value);
/* Of a set of extended instructions. */
sm_id sm_declare_import(sm_builder *b, const char *name);

void sm_require_capability(sm_module *m, SpvCapability capability);
void sm_annotate(sm_module *m, SpvOp op, sm_operands operands);
void sm_bind_variable(sm_module *m, sm_id variable, uint32_t set, uint32_t binding);
/* `member` may be SM_NO_MEMBER. */
void sm_add_name(sm_module *m, sm_id id, uint32_t member, const char *name);

/* `before`, the string and `after`, in the module's scratch arena. */
sm_operands sm_operands_with_string(sm_module *m, sm_operands before, const char *string,
                                    sm_operands after);

#endif
