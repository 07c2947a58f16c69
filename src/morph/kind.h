/* What a kind of transformation is, and the table of them all. */
#ifndef SM_MORPH_KIND_H
#define SM_MORPH_KIND_H

#include "facts/facts.h"
#include "sequence/sequence.h"

typedef enum {
    SM_INAPPLICABLE, /* spirv-fuzz would skip it */
    SM_UNSOUND,      /* it would apply it, but the result may be invalid or mean something else */
    SM_FINE,
} sm_answer;

typedef struct {
    sm_answer answer;
    const char *reason; /* static; NULL when fine */
} sm_verdict;

/* The validator, for entries that bring instructions of their own. It answers fine for a module
 * that is valid where the input is, and unsound for one that is valid only as universal SPIR-V. */
typedef struct {
    sm_answer (*judge)(const void *context, const sm_module *m);
    const void *context;
    /* How many of the versions up to 1.6 are past an environment that the user named. */
    uint32_t versions_barred;
} sm_validator;

/* All that a transformation reads and changes. A zeroed one may be copied to or freed. */
typedef struct {
    sm_module module;
    sm_facts facts;
    /* Replay lends ids to an entry that lists too few: where it started, which a caller may set as
     * the least, and how far it has got. Both are 0 while fuzzing. */
    sm_id first_overflow_id, next_overflow_id;
    sm_validator validator; /* without one, such entries are inapplicable */
    bool is_donating;       /* the function at hand is our own donation, and so needs no trial */
} sm_state;

static inline bool sm_has_borrowed_ids(const sm_state *s)
{
    return s->next_overflow_id != s->first_overflow_id;
}

void sm_state_copy(sm_state *to, const sm_state *from);
void sm_state_free(sm_state *state);

/* Where a message holds ids that must be fresh and distinct. */
typedef struct {
    enum {
        SM_NO_MORE_FIELDS,
        SM_ONE_ID,
        SM_ID_LIST,
        SM_MAP_VALUES,
        SM_PAIRS,
        SM_ID_RANGE, /* then it is the only field */
    } shape;
    uint16_t offset, count_offset;
    bool on_demand; /* only `check` knows which of them are needed, so it tests those itself */
} sm_fresh_field;

typedef struct sm_proposer sm_proposer;

typedef struct {
    const char *summary;
    /* Safe on any message and any valid module. Fresh ids have been checked before it is called. */
    sm_verdict (*check)(sm_state *s, const ProtobufCMessage *message);
    /* Only after `check` has given fine or unsound. */
    void (*apply)(sm_state *s, const ProtobufCMessage *message);
    /* One attempt at one random site. It may first add the declarations and splits that it needs.
     */
    void (*propose)(sm_proposer *p);
    sm_fresh_field fresh[9];
    /* Lists the fresh ids within inner messages, which are all on demand. May be NULL. */
    void (*list_inner_fresh_ids)(sm_arena *arena, const ProtobufCMessage *message, sm_id_list *ids);
    uint16_t next[7]; /* the kinds that this one makes work for */
    bool staple;      /* swarm selection seldom leaves it out */
    bool suits_wgsl;  /* of our own kinds: all that it makes can be said in WGSL */
} sm_behaviour;

typedef struct {
    uint32_t number;
    uint8_t least_chance, most_chance;
    const char *name;
    const ProtobufCMessageDescriptor *descriptor;
    const sm_behaviour *does;
} sm_kind;

enum {
#define SM_KIND(number, name, Message, least, most) SM_KIND_##name = (number),
#include "morph/kinds.def"
#undef SM_KIND
};

enum {
#define SM_KIND(number, name, Message, least, most) SM_ROW_##name,
#include "morph/kinds.def"
#undef SM_KIND
    SM_KIND_COUNT
};

#define SM_KIND(number, name, Message, least, most) \
    typedef Sm__##Message sm_##name##_entry;        \
    extern const sm_behaviour sm_##name##_behaviour;
#include "morph/kinds.def"
#undef SM_KIND

/* Numbers from here on are our own; those below are spirv-fuzz's. */
enum {
    SM_FIRST_OWN_KIND = 1001
};

extern const sm_kind sm_kinds[SM_KIND_COUNT];

/* NULL if this build has no such kind. */
const sm_kind *sm_kind_numbered(uint32_t number);
const sm_kind *sm_kind_named(const char *name);

#endif
