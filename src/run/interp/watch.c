/* Follows the range of each integer that a run computes. */
#include "run/interp/decoder.h"
#include "run/interp/machine.h"

struct sm_watch {
    sm_id value;
    uint32_t least[2], most[2]; /* as unsigned; and as signed, with the sign bit flipped */
    bool is_seen, is_unsure;
};

static const uint32_t flips[] = {0, UINT32_C(1) << 31};

static const sm_op *watch(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    sm_watch *w = &machine->program->watches.items[op->operands[0]];
    const sm_cell *cell = &r[op->result];
    w->is_unsure |= cell->certainty != SM_EXACT;
    for (size_t i = 0; i < SM_COUNT_OF(flips); i++) {
        uint32_t bits = (uint32_t)cell->bits ^ flips[i];
        w->least[i] = w->is_seen ? SM_MIN(w->least[i], bits) : bits;
        w->most[i] = SM_MAX(w->most[i], bits);
    }
    w->is_seen = true;
    return op + 1;
}

void sm_emit_watch(sm_program *p, const sm_inst *inst)
{
    if (!sm_is_int32_type(p->m, inst->type) || inst->op == SpvOpUndef)
        return;
    sm_emit_op(p, (sm_op){.run = watch,
                          .instruction = inst->self,
                          .result = sm_cells_of(p, inst->id).first,
                          .operands = {p->watches.count}});
    sm_list_push(&p->arena, &p->watches, (sm_watch){.value = inst->id});
}

void sm_list_watched(const sm_program *p, sm_observations *seen)
{
    for (uint32_t i = 0; i < p->watches.count; i++) {
        const sm_watch *w = &p->watches.items[i];
        bool is_signed = w->most[1] - w->least[1] < w->most[0] - w->least[0];
        if (w->is_seen && !w->is_unsure)
            sm_vector_push(&seen->ranges,
                           (sm_seen_range){w->value, w->least[is_signed] ^ flips[is_signed],
                                           w->most[is_signed] ^ flips[is_signed]});
    }
}
