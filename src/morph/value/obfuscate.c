#include "morph/value/obfuscate.h"

#include "analysis/values.h"
#include "morph/descriptors.h"
#include "morph/supply.h"

const sm_uniform *sm_pick_uniform(sm_proposer *p)
{
    const sm_uniforms *uniforms = &p->facts->uniforms;
    return uniforms->known.count ? &uniforms->known.items[sm_below(p, uniforms->known.count)]
                                 : NULL;
}

static const sm_uniform *pick_matching_uniform(sm_proposer *p, sm_id constant)
{
    const sm_uniforms *uniforms = &p->facts->uniforms;
    uint32_t count = sm_op_of(p->module, constant) == SpvOpConstant ? uniforms->known.count : 0;
    for (uint32_t i = 0, start = sm_below(p, count); i < count; i++) {
        const sm_uniform *uniform =
            &uniforms->known.items[start + i < count ? start + i : start + i - count];
        if (sm_uniform_matches(p->module, uniform, constant))
            return uniform;
    }
    return NULL;
}

bool sm_obfuscate_number(sm_proposer *p, sm_inst *user, uint32_t index)
{
    sm_module *m = p->module;
    const sm_uniform *uniform = pick_matching_uniform(p, sm_arg(m, user, index));
    if (!uniform || sm_why_operand_is_fixed(m, user, index))
        return false;

    sm_operands path = sm_uniform_path(&p->facts->uniforms, uniform);
    for (uint32_t i = 0; i < path.count; i++)
        sm_supply_index(p, path.words[i]);
    sm_supply_pointer_type(p, SpvStorageClassUniform, uniform->type);
    Sm__UniformBufferElementDescriptor element = {
        PROTOBUF_C_MESSAGE_INIT(&sm__uniform_buffer_element_descriptor__descriptor), uniform->set,
        uniform->binding, path.count, (uint32_t *)path.words};
    const sm_id *ids = sm_fresh_list(p, 2);
    return SM_TRY(p, replace_constant_with_uniform,
                  .id_use_descriptor = sm_describe_use(m, user, index),
                  .uniform_descriptor = &element, .fresh_id_for_access_chain = ids[0],
                  .fresh_id_for_load = ids[1]);
}
