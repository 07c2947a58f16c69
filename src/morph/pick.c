#include "morph/pick.h"

#include "analysis/availability.h"
#include "analysis/flow.h"

enum {
    SHORT_WALK = 8,
    LONG_WALK = 24,
    SAMPLES = 4,
};

sm_id sm_pick_type(sm_proposer *p)
{
    const sm_inst *type = sm_pick(p, SM_SITE_TYPE);
    return type ? type->id : 0;
}

sm_inst *sm_pick_claimed(sm_proposer *p, sm_claim claim)
{
    const sm_words *ids = &p->facts->claimed[claim];
    sm_id id = ids->count ? ids->items[sm_below(p, ids->count)] : 0;
    return sm_claim_on(p->facts, claim, id) == SM_TRUSTED ? sm_def(p->module, id) : NULL;
}

/* The nearest point to an instruction in a block. */
static sm_inst *point_near(sm_module *m, sm_inst *inst)
{
    const sm_inst *block = sm_at(m, inst->parent);
    if (!sm_is_reachable(m, block))
        return NULL;
    if (sm_can_insert_before(m, inst))
        return inst;
    return sm_is_branch(inst->op) ? sm_block_tail(m, block) : sm_body_start(m, block);
}

/* Where any later point would do as well. An entry that names an added instruction as its place
 * keeps the entry that added it from being shrunk away, so move on to an original one. */
static sm_inst *lasting_point_from(sm_module *m, sm_inst *inst)
{
    for (int steps = 0; steps < LONG_WALK && inst->next && !sm_is_original(m, inst); steps++)
        inst = sm_at(m, inst->next);
    return point_near(m, inst);
}

sm_inst *sm_pick_point(sm_proposer *p)
{
    sm_inst *inst = sm_pick(p, SM_SITE_INSTRUCTION);
    return inst ? lasting_point_from(p->module, inst) : NULL;
}

sm_inst *sm_pick_dead_point(sm_proposer *p)
{
    const sm_inst *block = sm_pick_claimed(p, SM_DEAD);
    if (!block || block->op != SpvOpLabel)
        return NULL;
    return point_near(p->module, sm_terminator(p->module, block));
}

sm_inst *sm_step_forward(sm_proposer *p, const sm_inst *inst, const sm_inst *top)
{
    sm_module *m = p->module;
    if (inst->next)
        return sm_at(m, inst->next);
    const sm_inst *chosen = NULL;
    uint32_t candidates = 0;
    sm_for_successors(edge, m, sm_at(m, inst->parent))
        if (edge.block != top && sm_dominates(m, top, edge.block) && sm_below(p, ++candidates) == 0)
            chosen = edge.block;
    return chosen ? sm_at(m, chosen->first) : NULL;
}

sm_inst *sm_pick_point_for(sm_proposer *p, const sm_inst *value)
{
    sm_module *m = p->module;
    const sm_inst *function = sm_function_of(m, value), *top = sm_block_of(m, value);
    if (!function)
        return sm_pick_point(p);
    if (!top && !(top = sm_entry_block(m, function)))
        return NULL;
    sm_inst *inst = sm_at(m, value->parent == top->self ? value->next : top->first);
    if (inst->op == SpvOpVariable || value->op == SpvOpVariable) {
        /* Jump rather than walk, or a variable's uses would all crowd into the entry block. */
        for (int tries = 0; tries < SAMPLES; tries++) {
            sm_inst *far = sm_pick(p, SM_SITE_INSTRUCTION);
            if (far && far->op != SpvOpVariable && sm_function_of(m, far) == function)
                return lasting_point_from(m, far);
        }
        inst = sm_terminator(m, top);
    }
    for (uint32_t steps = sm_below(p, sm_chance(p, 70) ? SHORT_WALK : LONG_WALK); steps; steps--) {
        sm_inst *next = sm_step_forward(p, inst, top);
        inst = next ? next : inst;
    }
    return lasting_point_from(m, inst);
}

sm_use sm_pick_use(sm_proposer *p, sm_id id)
{
    sm_use chosen = {0};
    uint32_t looked_at = 0, candidates = 0;
    sm_for_uses(use, p->module, id) {
        if (sm_block_of(p->module, use.user) && sm_below(p, ++candidates) == 0)
            chosen = use;
        if (++looked_at == (candidates ? SHORT_WALK : LONG_WALK) || looked_at > LONG_WALK)
            break;
    }
    return chosen;
}

sm_inst *sm_pick_point_before_use(sm_proposer *p, const sm_inst *value)
{
    sm_module *m = p->module;
    sm_use use = sm_pick_use(p, value->id);
    if (!use.user)
        return sm_pick_point_for(p, value);
    sm_inst *point = sm_point_of_use(m, use.user, use.index);
    for (uint32_t steps = sm_below(p, 4); steps && point->prev && point->prev != value->self &&
                                          sm_is_original(m, sm_at(m, point->prev));
         steps--)
        point = sm_at(m, point->prev);
    return point_near(m, point);
}

/* The previous instruction that dominates this one; parameters come after the entry block's. */
static sm_inst *step_back(sm_module *m, const sm_inst *inst)
{
    const sm_inst *block = sm_block_of(m, inst);
    if (inst->prev || !block)
        return sm_prev(m, inst);
    const sm_inst *dominator = sm_immediate_dominator(m, block);
    if (dominator)
        return sm_terminator(m, dominator);
    sm_inst *parameter = sm_prev(m, block);
    return parameter && parameter->op == SpvOpFunctionParameter ? parameter : NULL;
}

static sm_inst *pick_nearby(sm_proposer *p, const sm_inst *point, sm_filter *filter,
                            uint32_t argument)
{
    sm_inst *found = NULL, *inst = step_back(p->module, point);
    for (int steps = 0; inst && steps < LONG_WALK; steps++, inst = step_back(p->module, inst)) {
        if (!inst->type || !filter(p->module, inst, argument))
            continue;
        found = inst;
        if (sm_chance(p, 40))
            break;
    }
    return found;
}

static sm_inst *pick_from_afar(sm_proposer *p, const sm_inst *point, sm_site site,
                               sm_filter *filter, uint32_t argument)
{
    for (int tries = 0; tries < SAMPLES && site != SM_SITE_COUNT; tries++) {
        sm_inst *value = sm_pick(p, site);
        if (value && filter(p->module, value, argument) &&
            sm_is_available_before(p->module, value->id, point))
            return value;
    }
    return NULL;
}

sm_inst *sm_pick_available(sm_proposer *p, const sm_inst *point, sm_site site, sm_filter *filter,
                           uint32_t argument)
{
    bool afar_first = sm_chance(p, 30);
    sm_inst *value = afar_first ? pick_from_afar(p, point, site, filter, argument) : NULL;
    if (!value)
        value = pick_nearby(p, point, filter, argument);
    return value || afar_first ? value : pick_from_afar(p, point, site, filter, argument);
}

static bool has_type(sm_module *m, const sm_inst *value, uint32_t type)
{
    (void)m;
    return value->type == type && value->op != SpvOpUndef;
}

sm_inst *sm_pick_of_type(sm_proposer *p, const sm_inst *point, sm_id type)
{
    return sm_pick_available(p, point, sm_site_of_values(p->module, type), has_type, type);
}
