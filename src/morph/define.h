/* What the file of one kind includes. The file names its message type `entry`, defines static
 * `check`, `apply` and `propose` on it, and ends with SM_DEFINE_KIND. */
#ifndef SM_MORPH_DEFINE_H
#define SM_MORPH_DEFINE_H

#include "analysis/availability.h"
#include "ir/constants.h"
#include "ir/types.h"
#include "morph/descriptors.h"
#include "morph/pick.h"
#include "morph/supply.h"

/* A check states its needs first, then what would make it unsound, then returns SM_ALL_FINE. */
#define SM_ALL_FINE ((sm_verdict){SM_FINE, NULL})

#define SM_ANSWER_IF(condition, answer, reason)    \
    do {                                           \
        if (condition)                             \
            return (sm_verdict){answer, (reason)}; \
    } while (0)

#define SM_NEED(condition, reason) SM_ANSWER_IF(!(condition), SM_INAPPLICABLE, reason)
#define SM_UNSOUND_IF(condition, reason) SM_ANSWER_IF(condition, SM_UNSOUND, reason)

/* For the functions that give a reason against, or NULL. */
#define SM_ANSWER_FOR(objection, answer)          \
    do {                                          \
        const char *reason_ = (objection);        \
        if (reason_)                              \
            return (sm_verdict){answer, reason_}; \
    } while (0)

#define SM_INAPPLICABLE_FOR(objection) SM_ANSWER_FOR(objection, SM_INAPPLICABLE)
#define SM_UNSOUND_FOR(objection) SM_ANSWER_FOR(objection, SM_UNSOUND)

/* Passes on another verdict unless it is fine. */
#define SM_PASS_ON(other)               \
    do {                                \
        sm_verdict verdict_ = (other);  \
        if (verdict_.answer != SM_FINE) \
            return verdict_;            \
    } while (0)

// clang-format off
#define SM_FRESH(field) {SM_ONE_ID, offsetof(entry, field), 0, false}
#define SM_FRESH_IN(shape, field) {shape, offsetof(entry, field), offsetof(entry, n_##field), false}
#define SM_ON_DEMAND(field) {SM_ONE_ID, offsetof(entry, field), 0, true}
#define SM_ON_DEMAND_IN(shape, field) {shape, offsetof(entry, field), offsetof(entry, n_##field), true}
// clang-format on

#define SM_DEFINE_KIND(name, ...)                                                 \
    static sm_verdict check_message(sm_state *s, const ProtobufCMessage *message) \
    {                                                                             \
        return check(s, (const sm_##name##_entry *)message);                      \
    }                                                                             \
    static void apply_message(sm_state *s, const ProtobufCMessage *message)       \
    {                                                                             \
        apply(s, (const sm_##name##_entry *)message);                             \
    }                                                                             \
    const sm_behaviour sm_##name##_behaviour = {                                  \
        .check = check_message, .apply = apply_message, .propose = propose, __VA_ARGS__}

/* A repeated field as operands. */
#define SM_LIST_OF(t, field) ((sm_operands){(t)->field, (uint32_t)(t)->n_##field})

/* Adds to the end of the globals. */
static inline sm_inst *sm_declare(sm_state *s, uint32_t op, sm_id type, sm_id id,
                                  sm_operands operands)
{
    return sm_insert(&s->module, sm_end_of_section(SM_GLOBALS), op, type, id, operands);
}

#endif
