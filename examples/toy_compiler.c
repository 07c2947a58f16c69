#include "toy_compiler.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>

enum {
    HEADER_WORDS = 5,
    MOST_IDS = 1 << 16,
};

typedef struct construct {
    SpvOp merge;
    const struct construct *outer;
} construct;

typedef struct {
    const uint32_t **blocks; /* by id, until each has been visited */
} module;

static SpvOp op_of(const uint32_t *inst)
{
    return (SpvOp)(*inst & SpvOpCodeMask);
}

static const uint32_t *next(const uint32_t *inst)
{
    return inst + (*inst >> SpvWordCountShift);
}

static void lower_loop(const construct *around)
{
    static const SpvOp fatal[] = {SpvOpSelectionMerge, SpvOpLoopMerge, SpvOpSelectionMerge};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++, around = around->outer)
        if (!around || around->merge != fatal[i])
            return;
    fputs("toy compiler: out of loop registers\n", stderr);
    abort();
}

static void lower_block(module *m, uint32_t label, const construct *around)
{
    const uint32_t *inst = m->blocks[label], *merge = NULL;
    if (!inst)
        return;
    m->blocks[label] = NULL;
    for (; op_of(next(inst)) != SpvOpLabel && op_of(next(inst)) != SpvOpFunctionEnd;
         inst = next(inst))
        if (op_of(inst) == SpvOpLoopMerge || op_of(inst) == SpvOpSelectionMerge)
            merge = inst;
    construct own = {merge ? op_of(merge) : SpvOpNop, around};
    if (merge)
        lower_block(m, merge[1], around);
    if (own.merge == SpvOpLoopMerge) {
        lower_loop(around);
        lower_block(m, merge[2], &own);
    }
    /* Of a switch it takes only the default. */
    const construct *inside = merge ? &own : around;
    if (op_of(inst) == SpvOpBranch)
        lower_block(m, inst[1], inside);
    if (op_of(inst) == SpvOpBranchConditional || op_of(inst) == SpvOpSwitch)
        lower_block(m, inst[2], inside);
    if (op_of(inst) == SpvOpBranchConditional)
        lower_block(m, inst[3], inside);
}

static bool is_valid(const uint32_t *words, size_t count)
{
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_1);
    bool valid = spvValidateBinary(context, words, count, NULL) == SPV_SUCCESS;
    spvContextDestroy(context);
    return valid;
}

void toy_compile(const uint8_t *data, size_t size)
{
    size_t count = size / sizeof(uint32_t);
    if (count < HEADER_WORDS || size % sizeof(uint32_t))
        return;
    uint32_t *words = memcpy(malloc(size), data, size);
    if (words[0] == SpvMagicNumber && words[3] <= MOST_IDS && is_valid(words, count)) {
        module m = {calloc(words[3], sizeof *m.blocks)};
        for (const uint32_t *inst = words + HEADER_WORDS; inst < words + count; inst = next(inst))
            if (op_of(inst) == SpvOpLabel)
                m.blocks[inst[1]] = inst;
        for (const uint32_t *inst = words + HEADER_WORDS; inst < words + count; inst = next(inst))
            if (op_of(inst) == SpvOpLabel)
                lower_block(&m, inst[1], NULL);
        free((void *)m.blocks);
    }
    free(words);
}
