#include "mutate/starters.h"

#include "base/random.h"
#include "shader/corpus.h"

#define OP(name, length) ((length) << SpvWordCountShift | SpvOp##name)
#define MAIN 0x6e69616d, 0

/* clang-format off */
static const uint32_t empty_shader[] = {
    SpvMagicNumber, 0x10000, 0, 5, 0,
    OP(Capability, 2), SpvCapabilityShader,
    OP(MemoryModel, 3), SpvAddressingModelLogical, SpvMemoryModelGLSL450,
    OP(EntryPoint, 5), SpvExecutionModelGLCompute, 1, MAIN,
    OP(ExecutionMode, 6), 1, SpvExecutionModeLocalSize, 1, 1, 1,
    OP(TypeVoid, 2), 2,
    OP(TypeFunction, 3), 3, 2,
    OP(Function, 5), 2, 1, SpvFunctionControlMaskNone, 3,
    OP(Label, 2), 4,
    OP(Return, 1),
    OP(FunctionEnd, 1),
};
/* clang-format on */

bool sm_starter_at(uint32_t seed, uint32_t turn, const uint8_t **data, size_t *size)
{
    /* The first file holds facts. */
    const sm_embedded_file *shaders = sm_embedded_files + 1;
    uint32_t count = 0;
    while (shaders[count].name)
        count++;
    sm_random random = {seed};
    const sm_embedded_file *file =
        turn < count ? &shaders[(sm_random_below(&random, count) + turn) % count] : NULL;
    *data = file ? file->data : (const uint8_t *)empty_shader;
    *size = file ? file->size : sizeof empty_shader;
    return turn <= count;
}
