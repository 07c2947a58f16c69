#include "morph/declare/rules.h"
#include "morph/define.h"

typedef Sm__AddConstantScalar entry;

/* A narrow value fills its word with copies of the sign bit if it is a signed integer, otherwise
 * with zeros. */
static uint32_t extended(const sm_module *m, sm_id type, uint32_t word)
{
    uint32_t width = sm_bit_width(m, type);
    if (width >= 32)
        return word;
    uint32_t spare_bits = UINT32_MAX << width;
    bool negative = sm_is_signed_type(m, type) && (word >> (width - 1) & 1);
    return negative ? word | spare_bits : word & ~spare_bits;
}

static sm_verdict check(sm_state *s, const entry *t)
{
    sm_module *m = &s->module;
    uint32_t width = sm_is_scalar_type(m, t->type_id) ? sm_bit_width(m, t->type_id) : 0;
    SM_NEED(width, "the type is not an integer or a float");
    SM_NEED(t->n_word == (width + 31) / 32, "the number of words does not suit the type");

    SM_UNSOUND_IF(!sm_is_plain_type(m, t->type_id), "the type is for storage only");
    SM_UNSOUND_IF(t->word[0] != extended(m, t->type_id, t->word[0]),
                  "the spare bits are not extended properly");
    return SM_ALL_FINE;
}

static void apply(sm_state *s, const entry *t)
{
    sm_declare(s, SpvOpConstant, t->type_id, t->fresh_id, SM_LIST_OF(t, word));
    sm_claim_if(s, t->is_irrelevant, SM_IRRELEVANT, t->fresh_id);
}

static void propose(sm_proposer *p)
{
    static const uint32_t integers[] = {0, 1, 2, 31, 32, 255, 0x7fffffff, 0x80000000, 0xffffffff};
    static const uint32_t floats[] = {0,          0x80000000, 0x3f800000,
                                      0xbf800000, 0x3f000000, 0x4b800000};
    sm_module *m = p->module;
    sm_id type = sm_component_type(m, sm_pick_type(p));
    uint32_t width = sm_bit_width(m, type);
    if (!width)
        return;
    uint32_t word =
        sm_op_of(m, type) == SpvOpTypeFloat ? sm_one_of(p, floats) : sm_one_of(p, integers);
    sm_supply_scalar(p, type,
                     width > 32 ? SM_OPERANDS(0, word) : SM_OPERANDS(extended(m, type, word)),
                     SM_RELEVANT_CONSTANT);
}

SM_DEFINE_KIND(add_constant_scalar, .summary = "Declares an integer or floating-point constant",
               .fresh = {SM_FRESH(fresh_id)});
