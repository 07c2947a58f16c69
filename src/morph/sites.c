#include "morph/sites.h"

#include "ir/types.h"

void sm_sites_clear(sm_sites *sites)
{
    for (int site = 0; site < SM_SITE_COUNT; site++)
        sites->lists[site].count = 0;
    sites->seen = 0;
}

void sm_sites_free(sm_sites *sites)
{
    for (int site = 0; site < SM_SITE_COUNT; site++)
        sm_vector_free(&sites->lists[site]);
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

static sm_site site_of_opcode(uint32_t op)
{
    if (op == SpvOpLabel)
        return SM_SITE_BLOCK;
    if (op == SpvOpFunction)
        return SM_SITE_FUNCTION;
    if (op == SpvOpFunctionCall)
        return SM_SITE_CALL;
    if (op == SpvOpAny || op == SpvOpAll)
        return SM_SITE_VECTOR_REDUCTION;
    return sm_is_early_terminator(op) ? SM_SITE_EARLY_TERMINATOR : SM_SITE_COUNT;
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
    enlist(sites, site_of_opcode(inst->op), inst);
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

sm_inst *sm_random_site(sm_sites *sites, sm_module *m, sm_random *random, sm_site site)
{
    for (; sites->seen < m->inst_count; sites->seen++)
        if (!sm_is_removed(sm_at(m, sites->seen)))
            classify(sites, m, sm_at(m, sites->seen));

    const sm_words *list = &sites->lists[site];
    for (int tries = 0; tries < 4 && list->count; tries++) {
        sm_inst *inst = sm_at(m, list->items[sm_random_below(random, list->count)]);
        if (!sm_is_removed(inst))
            return inst;
    }
    return NULL;
}
