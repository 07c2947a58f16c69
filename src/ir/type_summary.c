/* Keeps a summary of each type, so that no question about one has to walk it. */
#include "ir/decorations.h"
#include "ir/features.h"
#include "ir/types.h"

static const sm_type_info opaque = {.traits = SM_TRAIT_OPAQUE, .leaves = 1};

static uint32_t decoration_trait(uint32_t decoration)
{
    switch (decoration) {
    case SpvDecorationBlock:
    case SpvDecorationBufferBlock:
        return SM_TRAIT_BLOCK;
    case SpvDecorationBuiltIn:
        return SM_TRAIT_BUILT_IN;
    case SpvDecorationOffset:
    case SpvDecorationArrayStride:
    case SpvDecorationMatrixStride:
    case SpvDecorationRowMajor:
    case SpvDecorationColMajor:
        return SM_TRAIT_LAYOUT;
    case SpvDecorationRelaxedPrecision:
        return SM_TRAIT_RELAXED;
    case SpvDecorationNonReadable:
        return SM_TRAIT_NON_READABLE;
    case SpvDecorationNonWritable:
        return SM_TRAIT_NON_WRITABLE;
    case SpvDecorationVolatile:
        return SM_TRAIT_VOLATILE;
    default:
        return SM_TRAIT_OTHER_DECORATION;
    }
}

static uint32_t number_traits(const sm_module *m, const sm_inst *type)
{
    uint32_t width = sm_arg(m, type, 0);
    bool is_float = type->op == SpvOpTypeFloat;
    if (is_float && type->arg_count > 1)
        return SM_TRAIT_OPAQUE;
    if (width == 32 || width == 64)
        return 0;
    SpvCapability narrow_int = width == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16;
    return sm_has_capability(m, is_float ? SpvCapabilityFloat16 : narrow_int)
               ? 0
               : SM_TRAIT_STORAGE_ONLY;
}

static void include(const sm_module *m, sm_type_info *whole, const sm_inst *type, uint32_t arg,
                    uint32_t times)
{
    /* A part that is declared later is a forward pointer. */
    const sm_inst *part = sm_def(m, sm_arg(m, type, arg));
    sm_type_info info = {.traits = SM_TRAIT_POINTER, .leaves = 1};
    if (part && sm_declares_type(part) && part->order < type->order)
        info = m->types.items[part->info];
    whole->traits |= info.traits;
    whole->leaves = (uint16_t)SM_MIN(whole->leaves + (uint64_t)times * info.leaves, UINT16_MAX);
    whole->depth = (uint16_t)SM_MIN(SM_MAX(whole->depth, info.depth + 1), UINT16_MAX);
}

static sm_type_info summarise(const sm_module *m, const sm_inst *type)
{
    sm_type_info info = {0};
    switch (type->op) {
    case SpvOpTypeBool:
        info.leaves = 1;
        break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        info = (sm_type_info){.traits = number_traits(m, type), .leaves = 1};
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
        include(m, &info, type, 0, sm_element_count(m, type->id));
        if (!sm_element_count(m, type->id))
            info.traits |= SM_TRAIT_UNKNOWN_LENGTH;
        if (type->op == SpvOpTypeVector && sm_element_count(m, type->id) > 4)
            info.traits |= SM_TRAIT_OPAQUE;
        break;
    case SpvOpTypeRuntimeArray:
        include(m, &info, type, 0, UINT16_MAX);
        info.traits |= SM_TRAIT_RUNTIME_ARRAY;
        break;
    case SpvOpTypeStruct:
        for (uint32_t i = 0; i < type->arg_count; i++)
            include(m, &info, type, i, 1);
        break;
    case SpvOpTypePointer:
        info = (sm_type_info){.traits = SM_TRAIT_POINTER, .leaves = 1};
        break;
    default:
        info = opaque;
    }
    sm_for_decorations(decoration, m, type->id)
        info.traits |= decoration_trait(decoration.kind);
    return info;
}

void sm_add_type_info(sm_module *m, sm_inst *type)
{
    sm_type_info info = m->types_known ? summarise(m, type) : opaque;
    type->info = m->types.count;
    sm_vector_push(&m->types, info);
}

sm_type_info sm_type_summary(sm_module *m, sm_id type)
{
    if (!m->types_known) {
        sm_for_children(global, m, sm_at(m, SM_GLOBALS))
            if (sm_declares_type(global))
                m->types.items[global->info] = summarise(m, global);
        m->types_known = true;
    }
    const sm_inst *definition = sm_def(m, type);
    return definition && sm_declares_type(definition) ? m->types.items[definition->info] : opaque;
}
