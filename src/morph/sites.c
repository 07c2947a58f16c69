#include "morph/sites.h"

#include "ir/types.h"

enum {
    TRIES = 4
};

void sm_sites_clear(sm_sites *sites)
{
    for (int site = 0; site < SM_SITE_COUNT; site++)
        sites->lists[site].count = 0;
    for (int op = 0; op <= SM_CORE_OPCODES; op++)
        sites->by_opcode[op].count = 0;
    sites->seen = 0;
}

void sm_sites_free(sm_sites *sites)
{
    for (int site = 0; site < SM_SITE_COUNT; site++)
        sm_vector_free(&sites->lists[site]);
    for (int op = 0; op <= SM_CORE_OPCODES; op++)
        sm_vector_free(&sites->by_opcode[op]);
}

sm_site sm_site_of_values(const sm_module *m, sm_id type)
{
    switch (sm_op_of(m, type)) {
    case SpvOpTypePointer:
        return SM_SITE_POINTER;
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        return SM_SITE_SCALAR;
    case SpvOpTypeVector:
        return SM_SITE_VECTOR;
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeStruct:
        return SM_SITE_COMPOSITE;
    default:
        return SM_SITE_COUNT;
    }
}

static sm_words *list_for(sm_sites *sites, uint32_t op)
{
    return &sites->by_opcode[SM_MIN(op, SM_CORE_OPCODES)];
}

static void enlist(sm_sites *sites, sm_site site, const sm_inst *inst)
{
    if (site != SM_SITE_COUNT)
        sm_vector_push(&sites->lists[site], inst->self);
}

static void classify(sm_sites *sites, sm_module *m, const sm_inst *inst)
{
    if (sm_block_of(m, inst))
        enlist(sites, SM_SITE_INSTRUCTION, inst);
    if (inst->op == SpvOpLabel || inst->op == SpvOpFunction)
        enlist(sites, inst->op == SpvOpLabel ? SM_SITE_BLOCK : SM_SITE_FUNCTION, inst);
    else if (sm_function_of(m, inst))
        sm_vector_push(list_for(sites, inst->op), inst->self);
    if (inst->type && inst->op != SpvOpFunction) {
        sm_site site = sm_site_of_values(m, inst->type);
        enlist(sites, site, inst);
        if (site == SM_SITE_VECTOR)
            enlist(sites, SM_SITE_COMPOSITE, inst);
    } else if (sm_declares_type(inst)) {
        sm_type_info type = sm_type_summary(m, inst->id);
        if (type.traits || !type.leaves || type.leaves > SM_MOST_LEAVES ||
            type.depth > SM_MOST_DEPTH)
            return;
        enlist(sites, SM_SITE_TYPE, inst);
        if (type.depth)
            enlist(sites, SM_SITE_COMPOSITE_TYPE, inst);
    }
}

static void catch_up(sm_sites *sites, sm_module *m)
{
    for (; sites->seen < m->inst_count; sites->seen++)
        if (!sm_is_removed(sm_at(m, sites->seen)))
            classify(sites, m, sm_at(m, sites->seen));
}

sm_inst *sm_random_site(sm_sites *sites, sm_module *m, sm_random *random, sm_site site)
{
    catch_up(sites, m);
    const sm_words *list = &sites->lists[site];
    for (int tries = 0; tries < TRIES && list->count; tries++) {
        sm_inst *inst = sm_at(m, list->items[sm_random_below(random, list->count)]);
        if (!sm_is_removed(inst))
            return inst;
    }
    return NULL;
}

sm_inst *sm_random_site_with(sm_sites *sites, sm_module *m, sm_random *random, sm_operands opcodes)
{
    catch_up(sites, m);
    uint32_t total = 0;
    for (uint32_t i = 0; i < opcodes.count; i++)
        total += list_for(sites, opcodes.words[i])->count;
    for (int tries = 0; tries < TRIES && total; tries++) {
        const uint32_t *op = opcodes.words;
        uint32_t position = sm_random_below(random, total);
        for (; position >= list_for(sites, *op)->count; op++)
            position -= list_for(sites, *op)->count;
        sm_inst *inst = sm_at(m, list_for(sites, *op)->items[position]);
        if (!sm_is_removed(inst) && inst->op == *op)
            return inst;
    }
    return NULL;
}
