/* Integers of 8, 16 and 64 bits. */
#ifndef SM_MORPH_MODERN_WIDTHS_H
#define SM_MORPH_MODERN_WIDTHS_H

#include "morph/modern/needs.h"

enum {
    SM_IDS_OF_RESIZING = 3,
    SM_IDS_OF_DETOUR = 16,
    SM_DETOUR_FORMS = 8, /* a sequence's form counts modulo this, so it cannot grow */
};

/* The integer type that has as many lanes as `like`. It takes up to two ids. */
sm_id sm_declare_int_like(sm_builder *b, sm_id like, uint32_t width, bool is_signed);
/* To another width and that signedness, which also says how it is extended. */
sm_id sm_emit_resize(sm_builder *b, sm_id value, uint32_t width, bool is_signed);
/* The conversion that cuts a wider integer down to `type`. */
SpvOp sm_truncation_to(const sm_module *m, sm_id type);

/* The same value again, by way of arithmetic that wraps at its width. Any form and salt do. */
sm_id sm_emit_detour(sm_builder *b, sm_id value, uint32_t form, uint32_t salt);

/* For a bitcast of the operand. Translators to GLSL mostly refuse one that changes signedness,
 * which would hide their other faults, so that is rare. */
bool sm_draw_signedness_for_bitcast(sm_proposer *p, sm_use use);
uint32_t sm_draw_salt(sm_proposer *p);

#endif
