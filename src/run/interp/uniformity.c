/* Without NonUniform, an index into an array of descriptors must be the same in a whole workgroup
 * or draw. Each invocation's indices at an instruction are compared, in order, with the others'. */
#include "analysis/pointers.h"
#include "ir/decorations.h"
#include "run/interp/decoder.h"

enum {
    MOST_INDICES = 1 << 20
};

typedef struct {
    uint32_t group_start;
    SM_LIST(uint32_t) indices;
} trail;

typedef struct {
    trail *seen;
} uniformity_check;

/* Its second operand counts how often this invocation has come here. */
static const sm_op *check_index(const sm_op *op, sm_cell *r, sm_machine *machine)
{
    trail *seen = ((const uniformity_check *)op->detail)->seen;
    const sm_cell *index = r + op->operands[0];
    uint64_t visit = r[op->operands[1]].bits++;
    if (seen->group_start != machine->group_start)
        seen->indices.count = 0;
    seen->group_start = machine->group_start;
    if (visit == seen->indices.count && visit < MOST_INDICES)
        sm_list_push(&machine->program->arena, &seen->indices, (uint32_t)index->bits);
    /* One that is undefined is reported when it is followed. */
    if (index->certainty == SM_UNDEFINED ||
        (visit < seen->indices.count && seen->indices.items[visit] == (uint32_t)index->bits))
        return op + 1;
    /* They may yet agree among those that come here together, so this is not called a fault. */
    return sm_give_up(machine, op->instruction,
                      "invocations may choose different descriptors, without NonUniform");
}

/* Front ends differ on what they decorate: the index, the pointer or what is made of that. */
static bool says_non_uniform(sm_module *m, const sm_inst *chain)
{
    sm_for_uses(use, m, chain->id)
        if (use.user->id && sm_has_decoration(m, use.user->id, SpvDecorationNonUniform))
            return true;
    return sm_has_decoration(m, chain->id, SpvDecorationNonUniform) ||
           sm_has_decoration(m, sm_arg(m, chain, 1), SpvDecorationNonUniform);
}

void sm_emit_uniformity_check(sm_program *p, const sm_inst *chain)
{
    sm_module *m = p->m;
    if (chain->arg_count < 2 || !sm_points_to_descriptor_array(m, sm_arg(m, chain, 0)) ||
        sm_constant_cells(p, sm_arg(m, chain, 1)) || says_non_uniform(m, chain))
        return;
    sm_range visits = sm_new_cells(p, 1);
    sm_list_push(&p->arena, &p->globals, visits);
    uniformity_check *check = sm_arena_new(&p->arena, uniformity_check, 1);
    check->seen = sm_arena_new(&p->arena, trail, 1);
    sm_emit_op(p, (sm_op){check_index,
                          .operands = {sm_cells_of(p, sm_arg(m, chain, 1)).first, visits.first},
                          .instruction = chain->self, .detail = check});
}
