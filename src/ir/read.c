#include <string.h>

#include "ir/binary.h"
#include "ir/edit.h"
#include "ir/operands.h"

#define REBUILD_ADVICE                                                                         \
    "; if the module is sound, it is newer than this build's grammar (SPIR-V %s), so rebuild " \
    "with newer SPIRV-Headers and SPIRV-Tools"

/* Instruction numbers that the debug-info sets share. */
enum {
    DEBUG_SCOPE = 23,
    DEBUG_NO_SCOPE = 24,
    DEBUG_LINE = 103,
    DEBUG_NO_LINE = 104,
};

typedef struct {
    uint32_t op;
    const char *name;
    sm_id type, id;
    sm_operands operands;
} raw_inst;

typedef struct {
    sm_module *module;
    sm_error *error;
    sm_section section;
    sm_inst *function, *block;
    sm_inst *first_marker, *last_marker; /* waiting for the instruction that they precede */
    sm_handle line;
    SM_VECTOR(sm_slot) roles;
} reader;

bool sm_words_from_bytes(const uint8_t *bytes, size_t size, sm_words *words, sm_error *error)
{
    uint32_t magic = 0;
    if (size == 0)
        return sm_fail_input(error, "not SPIR-V: the file is empty");
    memcpy(&magic, bytes, SM_MIN(size, sizeof magic));
    bool swapped = magic == __builtin_bswap32(SpvMagicNumber);
    if (magic != SpvMagicNumber && !swapped)
        return sm_fail_input(error, "not SPIR-V: it does not start with the magic number (name "
                                    "assembly text .spvasm, and compile GLSL or HLSL first)");
    if (size % sizeof magic)
        return sm_fail_input(error, "truncated: %zu bytes are not a whole number of words", size);

    words->count = 0;
    sm_vector_append(words, bytes, size / sizeof magic);
    for (uint32_t i = 0; swapped && i < words->count; i++)
        words->items[i] = __builtin_bswap32(words->items[i]);
    return true;
}

static bool read_header(sm_module *m, const sm_words *words, sm_error *error)
{
    if (words->count < SM_HEADER_WORDS)
        return sm_fail_input(error, "truncated: it ends within the header");
    if (words->items[0] != SpvMagicNumber)
        return sm_fail_input(error, "not SPIR-V: it does not start with the magic number");
    m->version = words->items[1];
    m->generator = words->items[2];
    m->bound = words->items[SM_BOUND_WORD];
    m->schema = words->items[4];
    if (m->version >> 16 != 1 || sm_minor_version(m) > sm_grammar_minor_version)
        return sm_fail_input(error, "unknown SPIR-V version %u.%u" REBUILD_ADVICE, m->version >> 16,
                             sm_minor_version(m), sm_grammar_version);
    if (m->bound > SM_MAX_BOUND)
        return sm_fail_input(error, "the id bound %u is over the limit of %d", m->bound,
                             SM_MAX_BOUND);
    return true;
}

static bool check_id(const reader *r, const raw_inst *inst, sm_id id)
{
    return (id && id < r->module->bound) ||
           sm_fail_input(r->error, "%s names id %u, which is 0 or not below the bound %u",
                         inst->name, id, r->module->bound);
}

static bool check_operands(reader *r, const raw_inst *inst)
{
    sm_vector_reserve(&r->roles, inst->operands.count);
    for (uint32_t i = 0; i < inst->operands.count; i++)
        r->roles.items[i].role = SM_ROLE_LITERAL;
    sm_operand_fit fit = sm_classify_operands(r->module, inst->op, inst->operands.words,
                                              inst->operands.count, r->roles.items);
    if (fit == SM_OPERANDS_UNKNOWN)
        return sm_fail_input(r->error, "%s has an unknown operand" REBUILD_ADVICE, inst->name,
                             sm_grammar_version);
    if (fit == SM_OPERANDS_MALFORMED)
        return sm_fail_input(r->error, "%s has too few or too many operands", inst->name);
    for (uint32_t i = 0; i < inst->operands.count; i++)
        if (r->roles.items[i].role >= SM_ROLE_ID && !check_id(r, inst, inst->operands.words[i]))
            return false;
    return true;
}

static bool decode(reader *r, const uint32_t *words, uint32_t available, raw_inst *inst)
{
    uint32_t op = words[0] & SpvOpCodeMask, length = words[0] >> SpvWordCountShift;
    const sm_opcode_info *info = sm_opcode(op);
    if (!info)
        return sm_fail_input(r->error, "unknown opcode %u" REBUILD_ADVICE, op, sm_grammar_version);
    uint32_t leading = 1u + info->has_type + info->has_result;
    if (length > available)
        return sm_fail_input(r->error, "truncated: it ends within an %s", info->name);
    if (length < leading)
        return sm_fail_input(r->error, "%s is too short, at %u words", info->name, length);

    *inst = (raw_inst){op,
                       info->name,
                       info->has_type ? words[1] : 0,
                       info->has_result ? words[leading - 1] : 0,
                       {words + leading, length - leading}};
    if ((info->has_type && !check_id(r, inst, inst->type)) ||
        (info->has_result && !check_id(r, inst, inst->id)))
        return false;
    if (sm_def(r->module, inst->id))
        return sm_fail_input(r->error, "id %u is defined twice", inst->id);
    return check_operands(r, inst);
}

static bool is_marker(const reader *r, const raw_inst *inst)
{
    if (inst->op == SpvOpLine || inst->op == SpvOpNoLine)
        return true;
    if (inst->op != SpvOpExtInst || !r->function ||
        !sm_is_debug_set(sm_ext_set_of(r->module, inst->operands.words[0])))
        return false;
    uint32_t number = inst->operands.words[1];
    return number == DEBUG_SCOPE || number == DEBUG_NO_SCOPE || number == DEBUG_LINE ||
           number == DEBUG_NO_LINE;
}

/* The earliest section that can hold the instruction. */
static sm_section section_for(const raw_inst *inst)
{
    switch (inst->op) {
    case SpvOpExtension:
        return SM_EXTENSIONS;
    case SpvOpExtInstImport:
        return SM_IMPORTS;
    case SpvOpMemoryModel:
        return SM_MEMORY_MODEL;
    case SpvOpEntryPoint:
        return SM_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return SM_EXECUTION_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceExtension:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
        return SM_NAMES;
    case SpvOpTypeForwardPointer:
        return SM_GLOBALS;
    case SpvOpFunction:
        return SM_FUNCTIONS;
    default:
        if (sm_is_annotation(inst->op))
            return SM_ANNOTATIONS;
        return inst->id ? SM_GLOBALS : SM_CAPABILITIES;
    }
}

static bool nests_properly(const reader *r, uint32_t op)
{
    bool frames_blocks = op == SpvOpFunctionParameter || op == SpvOpLabel || op == SpvOpFunctionEnd;
    if (r->block)
        return !frames_blocks && op != SpvOpFunction;
    if (r->function)
        return frames_blocks &&
               (op != SpvOpFunctionParameter || !sm_entry_block(r->module, r->function));
    return !frames_blocks && !sm_is_terminator(op) && !sm_is_merge(op);
}

static void add_marker(reader *r, const raw_inst *raw)
{
    sm_inst *marker = sm_insert(r->module, sm_end_of_section(SM_MARKERS), raw->op, raw->type,
                                raw->id, raw->operands);
    if (r->first_marker)
        r->last_marker->next = marker->self;
    else
        r->first_marker = marker;
    r->last_marker = marker;
    if (raw->op != SpvOpExtInst)
        r->line = raw->op == SpvOpLine ? marker->self : 0;
}

static sm_handle take_markers(reader *r)
{
    sm_handle first = r->first_marker ? r->first_marker->self : 0;
    r->first_marker = NULL;
    return first;
}

static bool add_instruction(reader *r, const raw_inst *raw)
{
    if (!nests_properly(r, raw->op))
        return sm_fail_input(r->error, "%s is out of place %s", raw->name,
                             r->block      ? "in a block that has no terminator yet"
                             : r->function ? "between blocks"
                                           : "outside a function");
    if (!r->function)
        r->section = SM_MAX(r->section, section_for(raw));
    const sm_inst *parent = r->block ? r->block : r->function;
    sm_inst *inst =
        sm_insert_classified(r->module, parent ? sm_end_of(parent) : sm_end_of_section(r->section),
                             raw->op, raw->type, raw->id, raw->operands, r->roles.items);
    inst->markers = take_markers(r);
    inst->line = r->line;

    if (inst->op == SpvOpFunction || inst->op == SpvOpFunctionEnd)
        r->function = inst->op == SpvOpFunction ? inst : NULL;
    if (inst->op == SpvOpLabel)
        r->block = inst;
    if (sm_is_terminator(inst->op)) {
        r->block = NULL;
        r->line = 0;
    }
    return true;
}

/* New declarations go before these, as they do in spirv-fuzz. */
static void set_debug_info_apart(sm_module *m)
{
    for (;;) {
        sm_inst *last = sm_maybe_at(m, sm_at(m, SM_GLOBALS)->last);
        if (!last || last->op != SpvOpExtInst ||
            !sm_is_debug_set(sm_ext_set_of(m, sm_arg(m, last, 0))))
            return;
        sm_move(m, last, sm_start_of(sm_at(m, SM_DEBUG_INFO)));
    }
}

static bool read_instructions(reader *r, const sm_words *words)
{
    for (uint32_t at = SM_HEADER_WORDS; at < words->count;
         at += words->items[at] >> SpvWordCountShift) {
        raw_inst raw;
        bool ok = decode(r, words->items + at, words->count - at, &raw);
        if (ok && is_marker(r, &raw))
            add_marker(r, &raw);
        else if (!ok || !add_instruction(r, &raw))
            return sm_fail_within(r->error, "at byte %zu", at * sizeof(uint32_t));
    }
    if (r->function)
        return sm_fail_input(r->error, "truncated: it ends within function %u", r->function->id);
    r->module->final_markers = take_markers(r);
    set_debug_info_apart(r->module);
    return true;
}

bool sm_module_read(sm_module *m, const sm_words *words, sm_error *error)
{
    sm_module_clear(m);
    reader r = {.module = m, .error = error, .section = SM_CAPABILITIES};
    bool ok = read_header(m, words, error) && read_instructions(&r, words);
    m->read_count = m->inst_count;
    sm_vector_free(&r.roles);
    sm_arena_reset(&m->scratch);
    return ok;
}
