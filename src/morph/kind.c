#include "morph/kind.h"

#include <string.h>

const sm_kind sm_kinds[SM_KIND_COUNT] = {
#define SM_KIND(number, name, Message, least, most) \
    {number, least, most, #name, &sm__##name##__descriptor, &sm_##name##_behaviour},
#include "morph/kinds.def"
#undef SM_KIND
};

const sm_kind *sm_kind_numbered(uint32_t number)
{
    switch (number) {
#define SM_KIND(number, name, Message, least, most) \
    case number:                                    \
        return &sm_kinds[SM_ROW_##name];
#include "morph/kinds.def"
#undef SM_KIND
    default:
        return NULL;
    }
}

const sm_kind *sm_kind_named(const char *name)
{
    for (size_t i = 0; i < SM_KIND_COUNT; i++)
        if (strcmp(sm_kinds[i].name, name) == 0)
            return &sm_kinds[i];
    return NULL;
}

void sm_state_copy(sm_state *to, const sm_state *from)
{
    sm_module_copy(&to->module, &from->module);
    sm_facts_copy(&to->facts, &from->facts);
    to->first_overflow_id = from->first_overflow_id;
    to->next_overflow_id = from->next_overflow_id;
    to->validator = from->validator;
}

void sm_state_free(sm_state *state)
{
    sm_module_free(&state->module);
    sm_facts_free(&state->facts);
}
