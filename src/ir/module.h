/* A SPIR-V module in memory, and the ways to walk it.
 *
 * Instructions form a tree: sections hold the module-level instructions, an OpFunction holds its
 * parameters, labels and OpFunctionEnd, and an OpLabel holds its block. They refer to each other
 * by 32-bit handles, so a module is copied with a few memcpy calls, but never move in memory, so
 * an `sm_inst *` lasts as long as its module. Only the primitives in edit.h change any of this. */
#ifndef SM_IR_MODULE_H
#define SM_IR_MODULE_H

#include "base/arena.h"
#include "base/list.h"
#include "base/vector.h"
#include "ir/opcodes.h"

typedef uint32_t sm_id;
typedef uint32_t sm_handle;

enum {
    /* Universal limits of the SPIR-V specification. */
    SM_MAX_BOUND = 0x3fffff,
    SM_MAX_ARGS = 0xffff - 3,
    SM_MAX_PARAMETERS = 255,
    SM_MAX_GLOBAL_VARIABLES = 65535,
    SM_MAX_CONSTRUCT_DEPTH = 1023,
    /* Our own: how deep types, or constants, may be made of others. */
    SM_MAX_DECLARATION_DEPTH = 1023,

    SM_CHUNK_SIZE = 256,
};

/* In the order of the binary. Each is also the handle of the node that holds the section. */
typedef enum {
    SM_CAPABILITIES = 1,
    SM_EXTENSIONS,
    SM_IMPORTS,
    SM_MEMORY_MODEL,
    SM_ENTRY_POINTS,
    SM_EXECUTION_MODES,
    SM_NAMES,
    SM_ANNOTATIONS,
    SM_GLOBALS,
    SM_DEBUG_INFO, /* debug-info instructions that follow the last global */
    SM_FUNCTIONS,
    SM_MARKERS, /* the parent of all line and scope markers, which it does not list */
} sm_section;

typedef struct {
    uint16_t op;
    uint16_t arg_count; /* words after the result id */
    sm_id type, id;     /* 0 where there is none */
    uint32_t args;      /* their first slot; the slot before it holds the result type */
    sm_handle self, parent, prev, next, first, last;
    uint32_t order;    /* grows along the parent's list, with gaps */
    sm_handle markers; /* line and scope markers written before it, chained through `next` */
    sm_handle line;    /* the OpLine in force */
    sm_handle alike;   /* of a declaration: the next in its bucket of the index */
    uint32_t info;     /* its row in `types`, `blocks` or `functions`; an import's sm_ext_set */
} sm_inst;

typedef SM_LIST(sm_inst *) sm_inst_list;
typedef SM_LIST(sm_id) sm_id_list;

typedef enum {
    SM_ROLE_LITERAL,
    SM_ROLE_LITERAL_TAIL, /* a later word of a string or a wide number */
    SM_ROLE_ID,
    SM_ROLE_CONSTANT_ID,  /* a scope or memory semantics */
    SM_ROLE_PARAMETER_ID, /* belongs to an earlier mask or enumerant */
} sm_role;

/* What is known of one operand word. Those that name the same id form a list. */
typedef struct {
    sm_handle user;
    uint32_t prev, next;
    uint8_t role;
    bool marked; /* see facts/marks.h; kept here so that it follows the operand into copies */
} sm_slot;

typedef struct {
    sm_handle definition;
    uint32_t first_use, first_note;
} sm_id_info;

typedef struct {
    uint32_t traits; /* sm_type_trait bits */
    uint16_t leaves; /* scalars within, saturating */
    uint16_t depth;
} sm_type_info;

typedef enum {
    SM_UNTOUCHED,
    SM_TOUCHED_TARGET, /* only what leads to it has changed */
    SM_TOUCHED_SOURCE,
} sm_touch;

/* These two are analysis/'s to fill in. They live here so that copies carry them, and so that
 * edits can declare them stale. */
typedef struct {
    uint64_t enter, leave; /* its interval in the dominator tree; 0 if it is unreachable */
    uint64_t spare;        /* how much at the start of that interval no descendant uses */
    sm_handle dominator;   /* the terminator of its immediate dominator */
    sm_handle construct;   /* the merge instruction of the construct around it */
    uint32_t number;       /* scratch while the above are computed */
    sm_touch touch;        /* see touch.h */
    sm_handle next_touched;
} sm_block_info;

typedef struct {
    bool flow_known;
    bool is_well_nested;  /* if not, the module is invalid, and its flow is never updated in part */
    bool promises_purity; /* it, or a function that reaches it, is Pure or Const */
    sm_handle touched;    /* the first of the blocks that were touched since its flow was known */
    uint32_t unreachable_blocks;
    uint32_t stages;       /* sm_stage bits of the entry points that reach it */
    uint64_t entry_points; /* those entry points, by position; the last bit is all later ones */
} sm_function_info;

/* Whether that changed anything. */
static inline bool sm_inherit_callers(sm_function_info *callee, const sm_function_info *caller)
{
    sm_function_info before = *callee;
    callee->stages |= caller->stages;
    callee->entry_points |= caller->entry_points;
    callee->promises_purity |= caller->promises_purity;
    return callee->stages != before.stages || callee->entry_points != before.entry_points ||
           callee->promises_purity != before.promises_purity;
}

typedef struct {
    uint32_t version, generator, bound, schema;
    uint32_t inst_count; /* handles given out, removed instructions included */
    uint32_t read_count; /* how many of them the reader gave out */
    uint32_t declaration_count, global_variable_count;
    uint32_t convergent_count; /* of instructions: see sm_is_convergent_op */
    sm_handle final_markers;
    bool types_known, calls_known;

    SM_VECTOR(sm_inst *) chunks;
    sm_words words;
    SM_VECTOR(sm_slot) slots; /* parallel to `words` */
    SM_VECTOR(sm_id_info) ids;
    sm_words buckets; /* the index of declarations */
    SM_VECTOR(sm_type_info) types;
    SM_VECTOR(sm_block_info) blocks;
    SM_VECTOR(sm_function_info) functions;
    sm_arena scratch; /* for anyone's temporaries; emptied between steps */
} sm_module;

/* A zeroed module may be read into, copied to or freed. */
void sm_module_clear(sm_module *m);
void sm_module_copy(sm_module *to, const sm_module *from);
void sm_module_free(sm_module *m);
/* For edit.c: a blank node. */
sm_inst *sm_allocate_inst(sm_module *m);

static inline uint32_t sm_minor_version(const sm_module *m)
{
    return m->version >> 8 & 0xff;
}

/* For a handle that is known not to be 0. */
static inline sm_inst *sm_at(const sm_module *m, sm_handle handle)
{
    return &m->chunks.items[handle / SM_CHUNK_SIZE][handle % SM_CHUNK_SIZE];
}

static inline sm_inst *sm_maybe_at(const sm_module *m, sm_handle handle)
{
    return handle ? sm_at(m, handle) : NULL;
}

/* Ids. Every query takes any number, and gives NULL, 0 or false for an undefined id. */

static inline sm_id_info sm_id_entry(const sm_module *m, sm_id id)
{
    return id < m->ids.count ? m->ids.items[id] : (sm_id_info){0};
}

static inline sm_inst *sm_def(const sm_module *m, sm_id id)
{
    return sm_maybe_at(m, sm_id_entry(m, id).definition);
}

/* The definition, if it has this opcode. */
static inline sm_inst *sm_def_as(const sm_module *m, sm_id id, SpvOp op)
{
    sm_inst *definition = sm_def(m, id);
    return definition && definition->op == op ? definition : NULL;
}

static inline uint32_t sm_op_of(const sm_module *m, sm_id id)
{
    const sm_inst *definition = sm_def(m, id);
    return definition ? definition->op : SpvOpNop;
}

/* The type of a value. A function is not a value of its return type. */
static inline sm_id sm_type_of(const sm_module *m, sm_id id)
{
    const sm_inst *definition = sm_def(m, id);
    return definition && definition->op != SpvOpFunction ? definition->type : 0;
}

/* Operands, counted in words from the one after the result id. */

/* Good until the next edit. */
static inline const uint32_t *sm_args(const sm_module *m, const sm_inst *inst)
{
    return m->words.items + inst->args;
}

/* 0 past the end. */
static inline uint32_t sm_arg(const sm_module *m, const sm_inst *inst, uint32_t index)
{
    return index < inst->arg_count ? m->words.items[inst->args + index] : 0;
}

static inline sm_role sm_arg_role(const sm_module *m, const sm_inst *inst, uint32_t index)
{
    return (sm_role)m->slots.items[inst->args + index].role;
}

static inline bool sm_arg_is_id(const sm_module *m, const sm_inst *inst, uint32_t index)
{
    return sm_arg_role(m, inst, index) >= SM_ROLE_ID;
}

static inline bool sm_claims_purity(const sm_module *m, const sm_inst *function)
{
    return sm_arg(m, function, 0) & (SpvFunctionControlPureMask | SpvFunctionControlConstMask);
}

/* The tree. */

static inline sm_inst *sm_next(const sm_module *m, const sm_inst *inst)
{
    return sm_maybe_at(m, inst->next);
}

static inline sm_inst *sm_prev(const sm_module *m, const sm_inst *inst)
{
    return sm_maybe_at(m, inst->prev);
}

static inline sm_inst *sm_first(const sm_module *m, const sm_inst *parent)
{
    return sm_maybe_at(m, parent->first);
}

static inline bool sm_is_removed(const sm_inst *inst)
{
    return !inst->parent;
}

/* Whether it came from the binary, and not from an edit. */
static inline bool sm_is_original(const sm_module *m, const sm_inst *inst)
{
    return inst->self < m->read_count;
}

/* The label of the block that holds `inst`; NULL for labels, parameters and globals. */
static inline sm_inst *sm_block_of(const sm_module *m, const sm_inst *inst)
{
    sm_inst *parent = sm_at(m, inst->parent);
    return parent->op == SpvOpLabel ? parent : NULL;
}

/* The function that holds an instruction, label or parameter; NULL for anything else. */
static inline sm_inst *sm_function_of(const sm_module *m, const sm_inst *inst)
{
    sm_inst *parent = sm_at(m, inst->parent);
    if (parent->op == SpvOpLabel)
        return sm_at(m, parent->parent);
    return parent->op == SpvOpFunction ? parent : NULL;
}

static inline sm_inst *sm_terminator(const sm_module *m, const sm_inst *block)
{
    return sm_at(m, block->last);
}

/* The block's OpSelectionMerge or OpLoopMerge, if it is a header. */
static inline sm_inst *sm_merge_of(const sm_module *m, const sm_inst *block)
{
    sm_inst *merge = sm_prev(m, sm_terminator(m, block));
    return merge && sm_is_merge(merge->op) ? merge : NULL;
}

/* As it stands, which may be stale: analysis/flow.h has the questions to ask. */
static inline sm_block_info *sm_block_entry(const sm_module *m, const sm_inst *block)
{
    return &m->blocks.items[block->info];
}

/* The first label from `inst` on, among a function's children. */
static inline sm_inst *sm_block_from(const sm_module *m, sm_inst *inst)
{
    while (inst && inst->op != SpvOpLabel)
        inst = sm_next(m, inst);
    return inst;
}

/* NULL if the function is only declared. */
static inline sm_inst *sm_entry_block(const sm_module *m, const sm_inst *function)
{
    return sm_block_from(m, sm_first(m, function));
}

static inline sm_inst *sm_next_block(const sm_module *m, const sm_inst *block)
{
    return sm_block_from(m, sm_next(m, block));
}

#define sm_for_children(inst, m, parent) \
    for (sm_inst *inst = sm_first(m, parent); inst; inst = sm_next(m, inst))

/* The body may move or remove `inst`. */
#define sm_for_children_safe(inst, m, parent)               \
    for (sm_inst *inst = sm_first(m, parent), *inst##_next; \
         inst && (inst##_next = sm_next(m, inst), true); inst = inst##_next)

#define sm_for_blocks(block, m, function) \
    for (sm_inst *block = sm_entry_block(m, function); block; block = sm_next_block(m, block))

/* Uses, newest first. */

#define SM_RESULT_TYPE UINT32_MAX

typedef struct {
    sm_inst *user;
    uint32_t index; /* or SM_RESULT_TYPE */
    uint32_t next;
} sm_use;

static inline sm_use sm_use_at(const sm_module *m, uint32_t slot)
{
    if (!slot)
        return (sm_use){0};
    sm_inst *user = sm_at(m, m->slots.items[slot].user);
    return (sm_use){user, slot - user->args, m->slots.items[slot].next};
}

/* The body may overwrite the operand at hand. Notes (sm_is_note) have a list of their own, so
 * that asking about the decorations of a much-used id is cheap. */
#define sm_for_uses(use, m, id)                                             \
    for (sm_use use = sm_use_at(m, sm_id_entry(m, id).first_use); use.user; \
         use = sm_use_at(m, use.next))

#define sm_for_notes(note, m, id)                                              \
    for (sm_use note = sm_use_at(m, sm_id_entry(m, id).first_note); note.user; \
         note = sm_use_at(m, note.next))

static inline bool sm_is_mentioned(const sm_module *m, sm_id id)
{
    return sm_id_entry(m, id).first_use || sm_id_entry(m, id).first_note;
}

#endif
