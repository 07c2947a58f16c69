#include "hunt/shape.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/map.h"
#include "ir/binary.h"

/* How much it tells that a reduced module still has an operation. */
typedef enum {
    DECLARATION,
    EVERYDAY, /* any function may need it */
    PLUMBING, /* often left only to get a wrong value to the output */
    LOOPING,  /* likewise, to keep a compiler from folding that value */
    NOTABLE,
} weight;

static const char *const operations[] = {
    [DECLARATION] =
        " OpType OpConstant OpSpecConstant OpDecorate OpMember OpName OpString OpSource "
        "OpCapability OpExtension OpExtInstImport OpMemoryModel OpEntryPoint OpExecutionMode ",
    [EVERYDAY] =
        " OpFunction OpFunctionEnd OpFunctionParameter OpLabel OpBranch OpReturn OpVariable "
        "OpLoad OpStore OpAccessChain OpLine OpNoLine ",
    [PLUMBING] =
        " OpBitcast OpConvertUToF OpConvertSToF OpConvertFToU OpConvertFToS UnpackUnorm4x8 "
        "OpCompositeConstruct OpCompositeExtract OpSelect OpSelectionMerge OpBranchConditional "
        "OpPhi OpFunctionCall OpReturnValue OpUnreachable OpUndef OpConstantNull "
        "OpInBoundsAccessChain OpIEqual OpINotEqual OpULessThan OpSLessThan OpULessThanEqual "
        "OpSLessThanEqual OpUGreaterThan OpSGreaterThan OpUGreaterThanEqual OpSGreaterThanEqual ",
    [LOOPING] = " OpLoopMerge OpIAdd ",
};

typedef struct {
    const char *start;
    size_t length;
} word;

static bool next_word(word *w)
{
    w->start += w->length + strspn(w->start + w->length, " ");
    return (w->length = strcspn(w->start, " "));
}

static bool has_word(const char *text, word wanted)
{
    for (word w = {text, 0}; next_word(&w);)
        if (w.length == wanted.length && strncmp(w.start, wanted.start, w.length) == 0)
            return true;
    return false;
}

static weight weight_of(word name)
{
    for (weight level = EVERYDAY; level < NOTABLE; level++)
        if (has_word(operations[level], name))
            return level;
    for (word prefix = {operations[DECLARATION], 0}; next_word(&prefix);)
        if (strncmp(name.start, prefix.start, prefix.length) == 0)
            return DECLARATION;
    return NOTABLE;
}

static weight greatest_weight(const char *text)
{
    weight greatest = DECLARATION;
    for (word w = {text, 0}; next_word(&w);)
        greatest = SM_MAX(greatest, weight_of(w));
    return greatest;
}

typedef struct {
    uint32_t found, missing;
} overlap;

/* Of the weightiest of `words`. */
static overlap look_up(const char *words, const char *text)
{
    overlap o = {0};
    weight greatest = greatest_weight(words);
    for (word w = {words, 0}; next_word(&w);)
        if (weight_of(w) == greatest)
            ++*(has_word(text, w) ? &o.found : &o.missing);
    return o;
}

static size_t pass_length(const char *signature)
{
    return sm_starts_with(signature, "--") ? strcspn(signature, " ") : 0;
}

bool sm_may_have_shape(const char *all, const char *signature)
{
    return !look_up(signature + pass_length(signature), all).missing;
}

bool sm_is_same_shape(sm_shape a, sm_shape b)
{
    size_t a_pass = pass_length(a.signature), b_pass = pass_length(b.signature);
    bool have_passes = a_pass && b_pass;
    if (have_passes && strncmp(a.signature, b.signature, SM_MAX(a_pass, b_pass)) != 0)
        return false;
    const char *x = a.signature + a_pass, *y = b.signature + b_pass;
    overlap x_in_y = look_up(x, y), y_in_x = look_up(y, x);
    return greatest_weight(x) == greatest_weight(y) &&
           (!x_in_y.missing || !y_in_x.missing ||
            (x_in_y.found && (have_passes || look_up(a.kinds, b.kinds).found)));
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static sm_word_list sorted(sm_word_list names)
{
    if (names.count)
        qsort((void *)names.items, names.count, sizeof *names.items, by_name);
    return names;
}

static sm_word_list lines_of(const sm_words *module, sm_arena *arena)
{
    sm_word_list lines = {0};
    sm_text text = {0};
    if (module->count)
        sm_disassemble(module, SM_BARE_LINES, &text, &(sm_error){0});
    for (char *rest = sm_arena_format(arena, "%s", sm_text_string(&text)), *line;
         (line = strsep(&rest, "\n"));)
        sm_list_push(arena, &lines, line);
    sm_vector_free(&text);
    return lines;
}

/* One name for each instruction that `other` lacks, with an extended one by its own name. */
static sm_word_list operations_of(const sm_words *module, const sm_words *other, sm_arena *arena)
{
    sm_word_list lines = lines_of(other, arena), names = {0};
    sm_map unchanged = {.arena = arena};
    for (uint32_t i = 0; i < lines.count; i++)
        sm_map_add(&unchanged, (uint32_t)sm_hash_text(0, lines.items[i]) | 1);
    lines = lines_of(module, arena);
    for (uint32_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        char name[64];
        if (!sm_map_get(&unchanged, (uint32_t)sm_hash_text(0, line) | 1) &&
            (sscanf(line, " %%%*s = OpExtInst %*s %*s %63s", name) == 1 ||
             sscanf(line, " %%%*s = %63s", name) == 1 || sscanf(line, "%63s", name) == 1) &&
            name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")] ==
                '\0')
            sm_list_push(arena, &names, sm_arena_format(arena, "%s", name));
    }
    return sorted(names);
}

static const sm_words nothing;

static void add_distinct(sm_text *text, sm_word_list names, weight least, size_t room)
{
    for (uint32_t i = 0; i < names.count; i++) {
        word name = {names.items[i], strlen(names.items[i])};
        if ((!i || strcmp(name.start, names.items[i - 1]) != 0) && weight_of(name) >= least &&
            text->count + name.length + 1 < room)
            sm_text_format(text, "%s%s", text->count ? " " : "", name.start);
    }
}

void sm_list_operations(const sm_words *module, sm_text *text)
{
    sm_arena arena = {0};
    add_distinct(text, operations_of(module, &nothing, &arena), DECLARATION, SIZE_MAX);
    sm_arena_free(&arena);
}

const char *sm_kinds_of_case(const sm_case *c, sm_arena *arena)
{
    static const char *const preparing[] = {"add_type_", "add_constant_", "add_global_",
                                            "add_local_", "split_block"};
    sm_word_list names = {0};
    for (uint32_t i = 0; i < c->steps.count; i++) {
        const char *name = sm_kind_name(c->steps.items[i].entry.kind);
        bool prepares = false;
        for (size_t j = 0; j < SM_COUNT_OF(preparing); j++)
            prepares |= sm_starts_with(name, preparing[j]);
        if (!prepares)
            sm_list_push(arena, &names, name);
    }
    sm_text text = {0};
    add_distinct(&text, sorted(names), DECLARATION, sizeof c->signature.text);
    const char *kinds = sm_arena_format(arena, "%s", text.count ? text.items : "none");
    sm_vector_free(&text);
    return kinds;
}

static bool only_makes_addresses(const sm_module *m, const sm_inst *inst, uint32_t depth)
{
    bool only = depth && (inst->op == SpvOpIAdd || inst->op == SpvOpIMul);
    sm_for_uses(use, m, inst->id)
        only = only &&
               (sm_is_access_chain(use.user->op) || only_makes_addresses(m, use.user, depth - 1));
    return only;
}

/* Invocations need such arithmetic to keep out of each other's way, whatever the fault is. */
static sm_word_list operations_bar_addressing(const sm_words *module, sm_arena *arena)
{
    sm_module m = {0};
    sm_words addressing = {0};
    sm_vector_append(&addressing, module->items, SM_HEADER_WORDS);
    bool is_read = sm_module_read(&m, module, &(sm_error){0});
    for (uint32_t at = SM_HEADER_WORDS; is_read && at < module->count;
         at += module->items[at] >> SpvWordCountShift) {
        const uint32_t *words = &module->items[at];
        uint32_t op = *words & SpvOpCodeMask;
        if ((op == SpvOpIAdd || op == SpvOpIMul) &&
            only_makes_addresses(&m, sm_def(&m, words[2]), 3))
            sm_vector_append(&addressing, words, *words >> SpvWordCountShift);
    }
    sm_word_list names = operations_of(module, &addressing, arena);
    sm_vector_free(&addressing);
    sm_module_free(&m);
    return names;
}

void sm_name_by_shape(sm_case *c)
{
    sm_text text = {0};
    sm_word_list names =
        c->output.count ? operations_of(&c->reduced, &c->output, &c->arena) : (sm_word_list){0};
    if (!names.count)
        names = operations_bar_addressing(&c->reduced, &c->arena);
    if (c->order.on_device)
        sm_text_add(&text, sm_kinds_of_case(c, &c->arena));
    for (int least = LOOPING; !text.count && least >= DECLARATION; least--)
        add_distinct(&text, names, (weight)least, sizeof c->signature.text);
    const char *pass = sm_has_drawn_passes(c) ? c->order.flags.items[c->order.flags.count - 1] : "";
    snprintf(c->signature.text, sizeof c->signature.text, "%s%s%s", pass, *pass ? ": " : "",
             sm_text_string(&text));
    sm_vector_free(&text);
}

uint32_t sm_hash_shrunk(const sm_case *c)
{
    sm_arena arena = {0};
    sm_text text = {0};
    add_distinct(&text, operations_of(&c->shrunk, &c->original->shader->words, &arena), PLUMBING,
                 SIZE_MAX);
    /* What the original has may be the real cause, if the sequence adds nothing that tells. */
    if (greatest_weight(sm_text_string(&text)) < PLUMBING)
        sm_text_add(&text, c->original->shader->name);
    for (uint32_t i = 0; i < c->order.flags.count; i++)
        sm_text_add(&text, c->order.flags.items[i]);
    for (uint32_t i = 0; i < sm_step_count(&c->pipeline); i++)
        sm_text_add(&text, sm_step_name(&c->pipeline, i));
    sm_text_format(&text, "%s %s %d", c->order.target->name, sm_kinds_of_case(c, &arena), c->kind);
    uint64_t hash = sm_hash_text(0, text.items);
    sm_vector_free(&text);
    sm_arena_free(&arena);
    return (uint32_t)hash | 1;
}
