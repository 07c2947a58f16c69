/* What rests on an id, for kinds that change where its value comes from. */
#ifndef SM_FACTS_RELIANCE_H
#define SM_FACTS_RELIANCE_H

#include "facts/marks.h"
#include "facts/synonyms.h"

static inline bool sm_feeds_marked_use(const sm_module *m, sm_id id)
{
    sm_for_uses(use, m, id)
        if (use.index != SM_RESULT_TYPE && sm_is_marked(m, use.user, use.index))
            return true;
    return false;
}

/* Whether a synonym or an equation mentions the value, or any part of it. */
static inline bool sm_has_synonyms_within(const sm_synonyms *synonyms, sm_id id)
{
    return id < synonyms->by_id.count && synonyms->by_id.items[id];
}

#endif
