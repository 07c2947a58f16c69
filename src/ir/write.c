#include "ir/binary.h"

typedef struct {
    const sm_module *module;
    sm_words *words;
    sm_handle line; /* the OpLine in force in the output */
    bool after_merge;
} writer;

static void write_words(writer *w, const sm_inst *inst)
{
    uint32_t length = 1u + (inst->type != 0) + (inst->id != 0) + inst->arg_count;
    sm_vector_reserve(w->words, (size_t)w->words->count + length);
    uint32_t *out = w->words->items + w->words->count;
    w->words->count += length;

    *out++ = length << SpvWordCountShift | inst->op;
    if (inst->type)
        *out++ = inst->type;
    if (inst->id)
        *out++ = inst->id;
    const uint32_t *args = sm_args(w->module, inst);
    for (uint32_t i = 0; i < inst->arg_count; i++)
        out[i] = args[i];
}

static void write_markers(writer *w, sm_handle first)
{
    for (const sm_inst *marker = sm_maybe_at(w->module, first); marker;
         marker = sm_next(w->module, marker)) {
        write_words(w, marker);
        if (marker->op != SpvOpExtInst)
            w->line = marker->op == SpvOpLine ? marker->self : 0;
    }
}

/* Edits part instructions from the OpLine that they were read under. */
static void restore_line(writer *w, sm_handle line)
{
    if (line == w->line)
        return;
    if (line)
        write_words(w, sm_at(w->module, line));
    else
        sm_vector_push(w->words, 1u << SpvWordCountShift | SpvOpNoLine);
    w->line = line;
}

/* Recursion is as deep as the tree: section, function, block. */
static void write_children(writer *w, const sm_inst *parent)
{
    sm_for_children(inst, w->module, parent) {
        /* Nothing may come between a merge instruction and its branch. */
        if (!w->after_merge) {
            write_markers(w, inst->markers);
            restore_line(w, inst->line);
        }
        write_words(w, inst);
        w->after_merge = sm_is_merge(inst->op);
        if (w->line && sm_is_terminator(inst->op))
            w->line = 0;
        if (inst->first)
            write_children(w, inst);
    }
}

void sm_module_write(const sm_module *m, sm_words *words)
{
    const uint32_t header[SM_HEADER_WORDS] = {SpvMagicNumber, m->version, m->generator, m->bound,
                                              m->schema};
    words->count = 0;
    sm_vector_append(words, header, SM_HEADER_WORDS);
    writer w = {.module = m, .words = words};
    for (sm_handle section = SM_CAPABILITIES; section <= SM_FUNCTIONS; section++)
        write_children(&w, sm_at(m, section));
    write_markers(&w, m->final_markers);
}

uint32_t sm_count_instructions(const sm_words *words)
{
    uint32_t count = 0;
    for (uint32_t at = SM_HEADER_WORDS; at < words->count; count++)
        at += SM_MAX(words->items[at] >> SpvWordCountShift, 1);
    return count;
}
