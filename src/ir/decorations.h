/* What notes say about an id: its decorations, whether applied directly or through a group. */
#ifndef SM_IR_DECORATIONS_H
#define SM_IR_DECORATIONS_H

#include "ir/module.h"

#define SM_NO_MEMBER UINT32_MAX

typedef struct {
    uint32_t kind;   /* an SpvDecoration */
    uint32_t value;  /* its first parameter, or 0 */
    uint32_t member; /* or SM_NO_MEMBER */

    uint32_t next_note, next_in_group, group_member;
} sm_decoration;

static inline sm_decoration sm_decorations_of(const sm_module *m, sm_id id)
{
    return (sm_decoration){.next_note = sm_id_entry(m, id).first_note};
}

bool sm_next_decoration(const sm_module *m, sm_decoration *cursor);

/* Those of a struct's members too. */
#define sm_for_decorations(decoration, m, id) \
    for (sm_decoration decoration = sm_decorations_of(m, id); sm_next_decoration(m, &decoration);)

bool sm_is_decorated(const sm_module *m, sm_id id);
/* On the id itself, not on a member. `value` may be NULL. */
bool sm_find_decoration(const sm_module *m, sm_id id, SpvDecoration kind, uint32_t *value);

static inline bool sm_has_decoration(const sm_module *m, sm_id id, SpvDecoration kind)
{
    return sm_find_decoration(m, id, kind, NULL);
}

/* Whether dropping the id's decorations could change what the module may do. RelaxedPrecision
 * only permits more, so that one can go. */
bool sm_needs_its_decorations(const sm_module *m, sm_id id);

/* The first variable, constant, struct or group that has the decoration, or 0. */
sm_id sm_holder_of_built_in(const sm_module *m, SpvBuiltIn built_in);

/* At the end of the annotations. */
void sm_decorate(sm_module *m, sm_id id, SpvDecoration kind);
void sm_remove_names_and_decorations(sm_module *m, sm_id id);

/* Applies each group's decorations directly, and removes the groups. */
void sm_expand_decoration_groups(sm_module *m);
/* From the id and its members, unless it comes through a group. */
void sm_remove_decoration(sm_module *m, sm_id id, SpvDecoration kind);

#endif
