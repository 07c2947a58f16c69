#include "mutate/donors.h"

#include "ir/binary.h"

bool sm_load_valid_donor(sm_valid_donor *donor, const sm_words *module)
{
    sm_error ignored;
    sm_arena_reset(&donor->arena);
    return sm_module_read(&donor->state.module, module, &ignored) &&
           sm_survey_donor(&donor->donor, &donor->state, &donor->arena);
}

static void free_donor(sm_valid_donor *donor)
{
    sm_state_free(&donor->state);
    sm_arena_free(&donor->arena);
    free(donor);
}

void sm_add_valid_donor(sm_valid_donors *donors, const sm_words *module)
{
    sm_valid_donor *donor = sm_allocate(sizeof *donor);
    if (sm_load_valid_donor(donor, module))
        sm_vector_push(donors, donor);
    else
        free_donor(donor);
}

bool sm_fetch_donors(sm_valid_donors *donors, sm_helper *helper,
                     const sm_mutator_settings *settings, sm_warnings warnings, sm_error *error)
{
    sm_words all = {0};
    if (!settings->donors)
        return true;
    if (!sm_ask_helper(helper, settings,
                       (sm_helper_request){SM_LOAD_DONORS, .argument = settings->donors}, NULL,
                       &all, error))
        return false;
    if (*helper->answer)
        sm_warn(warnings, "%s", helper->answer);
    for (uint32_t at = 0; at < all.count; at += 1 + all.items[at])
        sm_add_valid_donor(donors, &(sm_words){all.items + at + 1, .count = all.items[at]});
    sm_vector_free(&all);
    return true;
}

static const sm_donor *get_donor(void *context, uint32_t index)
{
    return &((sm_valid_donors *)context)->items[index]->donor;
}

sm_donors sm_offer_donors(sm_valid_donors *donors)
{
    return (sm_donors){donors->count, get_donor, donors};
}

void sm_valid_donors_free(sm_valid_donors *donors)
{
    for (uint32_t i = 0; i < donors->count; i++)
        free_donor(donors->items[i]);
    sm_vector_free(donors);
}
