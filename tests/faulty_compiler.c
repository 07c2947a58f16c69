/* A compiler that copies its input, but for the planted faults that are switched on.
 * usage: faulty_compiler FAULT,... IN OUT */
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <spirv/unified1/spirv.h>

static uint32_t words[1 << 22];
static const char *faults;

/* Volatile, so that the faults survive optimisation. */
static int *volatile nowhere;
static volatile int largest = INT_MAX, sink;

__attribute__((noinline)) static void lower_copy(void)
{
    *nowhere = 1;
}

__attribute__((noinline)) static void fold_null(void)
{
    sink = *nowhere;
}

static void overrun(void)
{
    int *volatile lanes = calloc(4, sizeof *lanes);
    sink = lanes ? lanes[largest % 5 + 2] : 0;
    free(lanes);
}

static bool meets(const uint32_t *inst, SpvOp op, const char *fault)
{
    return (inst[0] & SpvOpCodeMask) == op && strstr(faults, fault);
}

static void rewrite(uint32_t *inst, SpvOp op)
{
    inst[0] = (inst[0] & ~(uint32_t)SpvOpCodeMask) | op;
}

static void compile(uint32_t *inst)
{
    if (meets(inst, SpvOpCopyMemory, "crash-copy"))
        lower_copy();
    if (meets(inst, SpvOpConstantNull, "crash-null"))
        fold_null();
    if (meets(inst, SpvOpVectorInsertDynamic, "overrun"))
        overrun();
    if (meets(inst, SpvOpCompositeInsert, "overflow"))
        sink = largest + (int)inst[2];
    if (meets(inst, SpvOpUndef, "invalid"))
        inst[1] = inst[2];
    while (meets(inst, SpvOpSwitch, "hang") && inst[0] >> SpvWordCountShift > 15)
        pause();

    if (meets(inst, SpvOpSNegate, "wrong-negation"))
        rewrite(inst, SpvOpNot);
    if (meets(inst, SpvOpVectorExtractDynamic, "wrong-lane")) {
        rewrite(inst, SpvOpCompositeExtract);
        inst[4] = 0;
    }
    if (meets(inst, SpvOpBranchConditional, "wrong-branch") && inst[0] >> SpvWordCountShift > 4) {
        uint32_t first = inst[2];
        inst[2] = inst[3];
        inst[3] = first;
    }
}

int main(int argc, char **argv)
{
    FILE *in = argc == 4 ? fopen(argv[2], "rb") : NULL;
    if (!in)
        return 2;
    faults = argv[1];
    size_t count = fread(words, sizeof *words, sizeof words / sizeof *words, in);
    fclose(in);
    for (size_t at = 5; at < count; at += words[at] >> SpvWordCountShift)
        compile(&words[at]);
    FILE *out = fopen(argv[3], "wb");
    if (!out)
        return 2;
    bool is_written = fwrite(words, sizeof *words, count, out) == count;
    return fclose(out) != 0 || !is_written;
}
