#include "run/sources/overrides.h"

const sm_resource *sm_find_taker(const sm_overrides *o, uint32_t set, uint32_t binding,
                                 uint32_t element)
{
    const sm_interface *interface = &o->launch->interface;
    for (uint32_t i = 0; i < interface->resources.count; i++) {
        const sm_resource *resource = &interface->resources.items[i];
        if (resource->set == set && resource->binding == binding && element < resource->count &&
            (sm_holds_block(resource) || sm_holds_texels(resource)))
            return resource;
    }
    sm_warn(o->warnings, "%s: the shader takes nothing at %s", o->path,
            sm_name_binding(set, binding, element).text);
    return NULL;
}

bool sm_declare_bound(sm_overrides *o, const sm_resource *resource, uint32_t element, uint64_t size,
                      uint32_t *index)
{
    sm_bound *bound = sm_claim_bound(o->inputs, resource->set, resource->binding, element);
    *index = (uint32_t)(bound - o->inputs->bound.items);
    o->sized += size - bound->bytes.count;
    if (o->sized > SM_MAX_BOUND_MIB << 20)
        return sm_fail_input(o->error, "buffers and images exceed the limit of %d MiB",
                             SM_MAX_BOUND_MIB);
    bound->bytes.count = 0;
    sm_vector_append(&bound->bytes, NULL, size);
    return true;
}

void sm_add_patch(sm_overrides *o, uint32_t bound, uint32_t offset, const void *data, size_t size)
{
    uint32_t count = o->patches.count;
    sm_patch last = count ? o->patches.items[count - 1] : (sm_patch){0};
    if (count && !last.clears && last.bound == bound && last.offset + last.size == offset &&
        last.start + last.size == o->data.count)
        o->patches.items[count - 1].size += (uint32_t)size;
    else
        sm_vector_append(&o->patches,
                         (&(sm_patch){bound, offset, o->data.count, (uint32_t)size, false}), 1);
    sm_vector_append(&o->data, data, size);
}
