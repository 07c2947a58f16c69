#include "run/explain.h"

#include <inttypes.h>

#include "ir/binary.h"
#include "ir/operands.h"
#include "run/number.h"
#include "tools/spirv_tools.h"

void sm_name_part(const sm_part *part, sm_text *text)
{
    static const char *const kinds[] = {"buffer", "colour", "depth", "image", "built-in", "output"};
    static const char *const built_ins[] = {
        [SpvBuiltInPosition] = "Position",
        [SpvBuiltInPointSize] = "PointSize",
        [SpvBuiltInClipDistance] = "ClipDistance",
        [SpvBuiltInCullDistance] = "CullDistance",
        [SpvBuiltInLayer] = "Layer",
        [SpvBuiltInViewportIndex] = "ViewportIndex",
    };
    sm_text_add(text, kinds[part->kind]);
    if (part->kind == SM_PART_BUFFER || part->kind == SM_PART_IMAGE)
        sm_text_format(text, " %u:%u", part->set, part->binding);
    else if (part->kind == SM_PART_VERTEX_BUILT_IN && part->location < SM_COUNT_OF(built_ins) &&
             built_ins[part->location])
        sm_text_format(text, " %s", built_ins[part->location]);
    else if (part->kind != SM_PART_DEPTH)
        sm_text_format(text, " %u", part->location);
    if (part->element)
        sm_text_format(text, ":%u", part->element);
}

/* Ends the binary with the first instruction that has the same words as `inst`. */
static bool cut_after(sm_words *words, const sm_module *m, const sm_inst *inst)
{
    uint32_t head = 1u + (inst->type != 0) + (inst->id != 0), length = head + inst->arg_count;
    for (uint32_t at = SM_HEADER_WORDS; at < words->count;
         at += words->items[at] >> SpvWordCountShift) {
        const uint32_t *found = words->items + at;
        if (found[0] == (length << SpvWordCountShift | inst->op) &&
            (!inst->id || found[head - 1] == inst->id) &&
            sm_words_equal(found + head, sm_args(m, inst), inst->arg_count)) {
            words->count = at + length;
            return true;
        }
    }
    return false;
}

/* Its assembly, and its source line if an OpLine is in force. */
static void quote_instruction(const sm_module *m, sm_handle instruction, sm_text *text)
{
    const sm_inst *inst = sm_at(m, instruction), *line = sm_maybe_at(m, inst->line);
    sm_words words = {0};
    sm_text listing = {0};
    sm_error ignored;
    /* The disassembler needs what comes before an instruction, to know the types of literals. */
    sm_module_write(m, &words);
    if (cut_after(&words, m, inst) && sm_disassemble(&words, SM_BARE_LINES, &listing, &ignored)) {
        listing.items[listing.count - 1] = '\0';
        const char *last_break = strrchr(listing.items, '\n');
        sm_text_add(text, last_break ? last_break + 1 : listing.items);
    } else {
        sm_text_add(text, sm_opcode(inst->op)->name);
    }
    const sm_inst *file = line ? sm_def_as(m, sm_arg(m, line, 0), SpvOpString) : NULL;
    if (file)
        sm_text_format(text, " (%s:%u)", sm_string_arg(m, file, 0), sm_arg(m, line, 1));
    sm_vector_free(&words);
    sm_vector_free(&listing);
}

static void add_place(sm_text *text, const char *label, const sm_launch *launch,
                      sm_handle instruction, uint32_t invocation)
{
    if (!instruction && invocation == SM_NO_INVOCATION)
        return;
    sm_text_format(text, "  %s", label);
    if (instruction) {
        sm_text_add(text, " ");
        quote_instruction(launch->module, instruction, text);
    }
    if (invocation != SM_NO_INVOCATION) {
        sm_arena arena = {0};
        sm_text_format(text, "%s %s", instruction ? ", in" : "",
                       sm_describe_invocation(&arena, launch, invocation));
        sm_arena_free(&arena);
    }
    sm_text_add(text, "\n");
}

static void add_position(sm_text *text, const sm_comparison *c)
{
    const sm_part *part = c->part;
    if (part->kind == SM_PART_BUFFER) {
        sm_text_format(text, "offset %u", c->offset);
        return;
    }
    uint32_t index = c->offset / part->stride, within = c->offset % part->stride;
    if (!part->image.format) {
        sm_text_format(text, "vertex %u, component %u", index, within / 4);
        return;
    }
    uint32_t row = index / part->image.width;
    sm_text_format(text, "%s (%u, %u", part->kind == SM_PART_IMAGE ? "texel" : "pixel",
                   index % part->image.width, row % part->image.height);
    if (part->image.layers > 1)
        sm_text_format(text, ", %u", row / part->image.height);
    uint32_t channel = within / (sm_texel_format_of(part->image.format)->channel.width / 8u);
    sm_text_format(text, "), channel %c", "rgba"[channel]);
}

static void add_side(sm_text *text, const char *label, sm_side side, sm_scalar scalar,
                     const sm_launch *launch)
{
    int digits = scalar.width == 64 ? 17 : 9;
    sm_text_format(text, "  %s ", label);
    if (scalar.encoding == SM_FLOAT)
        sm_text_format(text, "%.*g", digits, sm_float_value(side.bits, scalar.width));
    else if (sm_is_twos_complement(scalar))
        sm_text_format(text, "%" PRId64, sm_sign_extended(side.bits, scalar.width));
    else
        sm_text_format(text, "%" PRIu64, side.bits);
    sm_text_format(text, " (0x%0*" PRIx64 ")", scalar.width / 4, side.bits);
    if (side.written && side.written->certainty == SM_APPROXIMATE)
        sm_text_format(text, ", or from %.*g to %.*g", digits, side.written->low, digits,
                       side.written->high);
    sm_text_add(text, launch && !side.written ? ", which the shader leaves as it was\n" : "\n");
    if (launch && side.written)
        add_place(text, "  written by", launch, side.written->store, side.written->invocation);
}

void sm_explain_difference(const sm_comparison *comparison, const sm_launch *expected,
                           const sm_launch *actual, sm_text *text)
{
    sm_name_part(comparison->part, text);
    if (comparison->sizes_differ) {
        sm_text_add(text, " differs in size\n");
        return;
    }
    sm_text_add(text, " differs at ");
    add_position(text, comparison);
    sm_text_add(text, "\n");
    add_side(text, "expected", comparison->expected, comparison->scalar, expected);
    add_side(text, "actual  ", comparison->actual, comparison->scalar, actual);
}

void sm_explain_interpretation(const sm_interpretation *interpretation, const sm_launch *launch,
                               sm_text *text)
{
    if (interpretation->conclusion == SM_UNDEFINED_BEHAVIOUR)
        sm_text_format(text, "undefined behaviour: %s", sm_fault_name(interpretation->fault));
    else if (interpretation->conclusion == SM_OUT_OF_STEPS)
        sm_text_format(text, "stopped after %" PRIu64 " steps", interpretation->steps);
    else
        sm_text_add(text, "cannot judge");
    if (interpretation->reason)
        sm_text_format(text, ": %s", interpretation->reason);
    sm_text_add(text, "\n");
    add_place(text, "at", launch, interpretation->instruction, interpretation->invocation);
    if (interpretation->fault == SM_DATA_RACE)
        add_place(text, "races with", launch, interpretation->origin,
                  interpretation->other_invocation);
    else if (interpretation->origin)
        add_place(text, "arising from", launch, interpretation->origin, SM_NO_INVOCATION);
}
