#include "morph/loops/part.h"

#include "analysis/effects.h"
#include "analysis/flow.h"
#include "facts/reliance.h"
#include "ir/decorations.h"
#include "ir/features.h"
#include "morph/hazards.h"

enum {
    MOST_BLOCKS = 64,
    MOST_INSTS = 400,
    /* More than any one entry nests. */
    MOST_NEW_DEPTH = 32,
};

const char *sm_gather_insts(sm_module *m, sm_part *part, sm_inst *first, const sm_inst *end)
{
    for (sm_inst *inst = first; inst && inst != end; inst = sm_next(m, inst)) {
        if (part->insts.count == MOST_INSTS)
            return "there is too much code";
        sm_set_add(&part->members, inst);
        sm_list_push(&m->scratch, &part->insts, inst);
    }
    return NULL;
}

static void add_blocks(sm_module *m, sm_part *part, sm_inst_list blocks, sm_operands stops)
{
    for (uint32_t i = 0; i < blocks.count; i++)
        if (!sm_is_among(blocks.items[i]->id, stops) && sm_set_add(&part->members, blocks.items[i]))
            sm_list_push(&m->scratch, &part->blocks, blocks.items[i]);
}

const char *sm_gather_blocks(sm_module *m, sm_part *part, sm_inst_list starts, sm_operands stops)
{
    add_blocks(m, part, starts, stops);
    for (uint32_t i = 0; i < part->blocks.count; i++) {
        const sm_inst *block = part->blocks.items[i];
        if (part->blocks.count > MOST_BLOCKS || sm_gather_insts(m, part, sm_first(m, block), NULL))
            return "there is too much code";
        add_blocks(m, part, sm_structural_successors(m, block), stops);
    }
    return NULL;
}

const char *sm_gather_arm(sm_module *m, sm_part *arm, const sm_inst *header, sm_inst *start)
{
    const sm_inst *loop = sm_enclosing_loop(m, header);
    const sm_id stops[] = {sm_arg(m, sm_merge_of(m, header), 0), loop ? sm_arg(m, loop, 0) : 0,
                           loop ? sm_arg(m, loop, 1) : 0};
    *arm = sm_empty_part(m);
    if (start->id == stops[0])
        return NULL;
    const char *reason =
        sm_gather_blocks(m, arm, (sm_inst_list){&start, 1, 1}, (sm_operands){stops, 3});
    if (reason || !arm->blocks.count)
        return reason ? reason : "an arm is a bare break or continue";
    for (uint32_t i = 0; i < arm->blocks.count; i++)
        if (!sm_is_named_only_from(m, arm->blocks.items[i], arm,
                                   i ? NULL : sm_terminator(m, header)))
            return "an arm joins another, or breaks from an outer switch";
    return NULL;
}

bool sm_is_named_only_from(const sm_module *m, const sm_inst *block, const sm_part *part,
                           const sm_inst *also)
{
    sm_for_uses(use, m, block->id)
        if (sm_is_branch_or_merge(use.user->op) && use.user != also &&
            !sm_part_holds(part, use.user))
            return false;
    return true;
}

bool sm_part_has_dead_end(const sm_part *part)
{
    for (uint32_t i = 0; i < part->insts.count; i++)
        if (sm_is_terminator(part->insts.items[i]->op) && !sm_is_branch(part->insts.items[i]->op))
            return true;
    return false;
}

/* A block that the part only shares counts as a whole. */
static bool is_convergent(sm_module *m, const sm_part *part)
{
    sm_inst_list blocks = {0};
    for (uint32_t i = 0; i < part->insts.count; i++)
        if (!i || part->insts.items[i]->parent != part->insts.items[i - 1]->parent)
            sm_list_push(&m->scratch, &blocks, sm_at(m, part->insts.items[i]->parent));
    return sm_effects_with_callees(m, blocks) & SM_EFFECT_CONVERGENT;
}

/* Barriers and derivatives need uniform control flow, which stays uniform. Subgroup operations also
 * run where it is not, and there the shape of the constructs decides who takes part. */
const char *sm_why_not_restructure(sm_module *m, const sm_part *part, const sm_inst *block)
{
    if (sm_reconverges_maximally(m) || (sm_may_notice_divergence(m) && is_convergent(m, part)))
        return "the constructs decide which invocations run together";
    uint32_t depth = part->blocks.count + MOST_NEW_DEPTH;
    for (const sm_inst *merge = sm_enclosing_construct(m, block); merge;
         merge = sm_enclosing_construct(m, sm_at(m, merge->parent)))
        depth++;
    return depth > SM_MAX_CONSTRUCT_DEPTH ? "constructs would nest too deep" : NULL;
}

const char *sm_why_not_steer(sm_state *s, const sm_part *part, const Sm__Varying *varying,
                             const sm_inst *point)
{
    if (!varying)
        return NULL;
    if (sm_may_notice_divergence(&s->module) || is_convergent(&s->module, part))
        return "invocations have to stay together";
    return sm_why_not_vary(s, varying, point);
}

Sm__Varying *sm_draw_steering(sm_proposer *p, const sm_part *part, const sm_inst *point)
{
    Sm__Varying *varying = !p->for_wgsl && sm_chance(p, 50) ? sm_draw_varying(p, point) : NULL;
    return sm_why_not_steer(p->state, part, varying, point) ? NULL : varying;
}

static bool is_outside(const sm_module *m, const sm_part *part, sm_use use)
{
    return !sm_part_holds(part, sm_point_for_use(m, use));
}

sm_inst_list sm_part_outputs(sm_module *m, const sm_part *part)
{
    sm_inst_list outputs = {0};
    for (uint32_t i = 0; i < part->insts.count; i++) {
        sm_for_uses(use, m, part->insts.items[i]->id) {
            if (is_outside(m, part, use)) {
                sm_list_push(&m->scratch, &outputs, part->insts.items[i]);
                break;
            }
        }
    }
    return outputs;
}

const char *sm_why_not_carry(sm_module *m, sm_inst_list values, const sm_inst *block)
{
    for (uint32_t i = 0; i < values.count; i++) {
        const sm_inst *value = values.items[i];
        if (!sm_is_plain_type(m, value->type) ||
            sm_has_decoration(m, value->id, SpvDecorationNonUniform) ||
            sm_has_decoration(m, value->id, SpvDecorationFPRoundingMode))
            return "no phi can carry a value that is needed later";
        if (sm_feeds_marked_use(m, value->id))
            return "a guard or a limit rests on a value that a phi would carry";
        if (!sm_dominates(m, sm_at(m, value->parent), block))
            return "unreachable code uses a value that is not always computed";
    }
    return NULL;
}

void sm_replace_outside(sm_module *m, const sm_part *part, sm_id old, sm_id replacement)
{
    sm_for_uses(use, m, old)
        if (is_outside(m, part, use))
            sm_set_arg(m, use.user, use.index, replacement);
}
