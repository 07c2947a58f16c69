#include "analysis/pointers.h"

#include "analysis/calls.h"
#include "analysis/values.h"
#include "base/map.h"
#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/types.h"

enum {
    LONGEST_DERIVATION = 32
};

static bool derives_pointer(const sm_inst *inst)
{
    return sm_is_access_chain(inst->op) || inst->op == SpvOpCopyObject;
}

sm_inst *sm_pointer_root(const sm_module *m, sm_id pointer)
{
    sm_inst *inst = sm_def(m, pointer);
    for (int steps = 0; inst && derives_pointer(inst) && steps < LONGEST_DERIVATION; steps++)
        inst = sm_def(m, sm_arg(m, inst, 0));
    return inst && (inst->op == SpvOpVariable || inst->op == SpvOpFunctionParameter) ? inst : NULL;
}

static sm_inst *pointer_through(sm_module *m, sm_use use)
{
    if (use.user->op == SpvOpFunctionCall)
        return sm_parameters_of(m, sm_def(m, sm_arg(m, use.user, 0))).items[use.index - 1];
    return sm_is_pointer(m, use.user->id) && use.user->op != SpvOpLoad ? use.user : NULL;
}

sm_inst_list sm_derived_pointers(sm_module *m, sm_id variable)
{
    sm_inst_list pointers = {0};
    sm_map seen = {.arena = &m->scratch};
    sm_list_push(&m->scratch, &pointers, sm_def(m, variable));
    for (uint32_t i = 0; i < pointers.count; i++)
        sm_for_uses(use, m, pointers.items[i]->id) {
            sm_inst *derived = pointer_through(m, use);
            if (derived && sm_map_add(&seen, derived->id))
                sm_list_push(&m->scratch, &pointers, derived);
        }
    return pointers;
}

bool sm_are_plain_pointers(sm_inst_list derived)
{
    for (uint32_t i = 1; i < derived.count; i++)
        if (!derives_pointer(derived.items[i]))
            return false;
    return true;
}

static bool chain_is_in_bounds(sm_module *m, const sm_inst *chain)
{
    sm_id type = sm_pointee_of(m, sm_arg(m, chain, 0));
    for (uint32_t i = 1; i < chain->arg_count; i++) {
        uint32_t most;
        if (!sm_upper_bound(m, sm_arg(m, chain, i), &most) || most >= sm_element_count(m, type))
            return false;
        type = sm_element_type(m, type, most);
    }
    return true;
}

bool sm_pointer_is_in_bounds(sm_module *m, sm_id pointer)
{
    const sm_inst *root = sm_pointer_root(m, pointer);
    if (!root)
        return false;
    for (const sm_inst *inst = sm_def(m, pointer); inst != root;
         inst = sm_def(m, sm_arg(m, inst, 0)))
        if (!chain_is_in_bounds(m, inst))
            return false;
    return true;
}

static bool is_array(const sm_module *m, sm_id type)
{
    return sm_op_of(m, type) == SpvOpTypeArray || sm_op_of(m, type) == SpvOpTypeRuntimeArray;
}

static sm_id without_array(const sm_module *m, sm_id type)
{
    return is_array(m, type) ? sm_element_type(m, type, 0) : type;
}

bool sm_points_to_descriptor_array(const sm_module *m, sm_id pointer)
{
    sm_id type = sm_type_of(m, pointer), pointee = sm_pointee_type(m, type);
    return is_array(m, pointee) && (sm_storage_class(m, type) == SpvStorageClassUniformConstant ||
                                    sm_is_block_type(m, sm_element_type(m, pointee, 0)));
}

/* Before SPIR-V 1.3 a storage buffer is a Uniform variable whose type is a BufferBlock. */
static bool is_buffer_block(const sm_module *m, sm_id pointer_type)
{
    return sm_has_decoration(m, without_array(m, sm_pointee_type(m, pointer_type)),
                             SpvDecorationBufferBlock);
}

bool sm_is_writable_buffer(const sm_module *m, sm_id variable)
{
    sm_id type = sm_type_of(m, variable);
    return sm_storage_class(m, type) == SpvStorageClassStorageBuffer || is_buffer_block(m, type);
}

bool sm_pointer_is_read_only(const sm_module *m, sm_id pointer)
{
    enum {
        SAMPLED_OPERAND = 5
    };
    sm_id type = sm_type_of(m, pointer);
    const sm_inst *image = sm_def_as(m, without_array(m, sm_pointee_type(m, type)), SpvOpTypeImage);
    uint32_t storage_class = sm_storage_class(m, type);
    return storage_class == SpvStorageClassInput || storage_class == SpvStorageClassPushConstant ||
           (storage_class == SpvStorageClassUniform && !is_buffer_block(m, type)) ||
           (storage_class == SpvStorageClassUniformConstant &&
            (!image || sm_arg(m, image, SAMPLED_OPERAND) == 1)) ||
           sm_has_decoration(m, pointer, SpvDecorationNonWritable);
}

static bool root_has(sm_module *m, const sm_inst *root, SpvDecoration decoration, uint32_t trait)
{
    return sm_has_decoration(m, root->id, decoration) ||
           sm_has_trait(m, sm_pointee_type(m, root->type), trait);
}

static bool is_helper_invocation(const sm_module *m, const sm_inst *root)
{
    uint32_t built_in;
    return sm_find_decoration(m, root->id, SpvDecorationBuiltIn, &built_in) &&
           built_in == SpvBuiltInHelperInvocation;
}

bool sm_pointer_may_be_volatile(sm_module *m, sm_id pointer)
{
    const sm_inst *root = sm_pointer_root(m, pointer);
    return !root || root_has(m, root, SpvDecorationVolatile, SM_TRAIT_VOLATILE) ||
           is_helper_invocation(m, root);
}

/* Arguments are whole objects, so only one of the same type can be the same memory; and two that
 * differ are surely apart if either is the caller's own variable. */
static bool may_repeat_argument(const sm_module *m, const sm_inst *call, uint32_t index)
{
    sm_id argument = sm_arg(m, call, index);
    for (uint32_t i = 1; i < call->arg_count; i++) {
        sm_id other = sm_arg(m, call, i);
        if (i != index && sm_type_of(m, other) == sm_type_of(m, argument) &&
            (other == argument ||
             (sm_op_of(m, argument) != SpvOpVariable && sm_op_of(m, other) != SpvOpVariable)))
            return true;
    }
    return false;
}

bool sm_may_be_aliased(sm_module *m, const sm_inst *root)
{
    if (root->op == SpvOpVariable) {
        if (root->parent == SM_GLOBALS)
            sm_for_uses(use, m, root->id)
                if (use.user->op == SpvOpFunctionCall)
                    return true;
        return false;
    }
    const sm_inst *function = sm_function_of(m, root);
    if (sm_storage_class(m, root->type) != SpvStorageClassFunction ||
        sm_has_decoration(m, function->id, SpvDecorationLinkageAttributes))
        return true;
    sm_inst_list calls = sm_calls_to(m, function);
    uint32_t index = sm_argument_index(m, root);
    for (uint32_t i = 0; i < calls.count; i++)
        if (may_repeat_argument(m, calls.items[i], index))
            return true;
    return false;
}

static const char *why_not_this_class(sm_module *m, const sm_inst *root, const sm_inst *function)
{
    switch (sm_storage_class(m, root->type)) {
    case SpvStorageClassInput:
    case SpvStorageClassOutput:
        if (is_helper_invocation(m, root))
            return "HelperInvocation needs volatile accesses";
        return sm_runs_only_in(m, function, SM_STAGE_VERTEX | SM_STAGE_FRAGMENT | SM_STAGE_COMPUTE)
                   ? NULL
                   : "this stage has rules of its own for inputs and outputs";
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassWorkgroup:
    case SpvStorageClassUniform:
    case SpvStorageClassUniformConstant:
    case SpvStorageClassPushConstant:
    case SpvStorageClassStorageBuffer:
        return NULL;
    default:
        return "the storage class has rules of its own";
    }
}

const char *sm_why_not_mention(sm_module *m, sm_id pointer, const sm_inst *function)
{
    const sm_inst *root = sm_pointer_root(m, pointer);
    if (!root)
        return "the pointer's origin is unknown";
    if (sm_points_to_descriptor_array(m, root->id))
        return "the pointer is into an array of descriptors";
    if (root->parent == SM_GLOBALS && !sm_may_use_global(m, function, root))
        return "an entry point would gain a use of the variable";
    return why_not_this_class(m, root, function);
}

static const char *why_not_access(sm_module *m, sm_id pointer, const sm_inst *function)
{
    const char *reason = sm_why_not_mention(m, pointer, function);
    if (reason)
        return reason;
    /* Pure forbids writes through parameters too, and Const reads. */
    if (!sm_block_of(m, sm_pointer_root(m, pointer)) && sm_callers_of(m, function)->promises_purity)
        return "the function is declared to keep away from global memory";

    sm_id pointee = sm_pointee_of(m, pointer);
    uint32_t op = sm_op_of(m, pointee);
    bool is_handle = op == SpvOpTypeImage || op == SpvOpTypeSampler || op == SpvOpTypeSampledImage;
    if (is_handle && sm_op_of(m, pointer) == SpvOpVariable &&
        sm_def(m, pointer)->parent == SM_GLOBALS)
        return NULL;
    return sm_has_trait(m, pointee, SM_TRAITS_NOT_PLAIN & ~SM_TRAIT_BLOCK)
               ? "the pointee cannot be accessed as a whole"
               : NULL;
}

const char *sm_why_not_read(sm_module *m, sm_id pointer, const sm_inst *function)
{
    const char *reason = why_not_access(m, pointer, function);
    if (!reason &&
        root_has(m, sm_pointer_root(m, pointer), SpvDecorationNonReadable, SM_TRAIT_NON_READABLE))
        return "the memory is not readable";
    return reason;
}

const char *sm_why_not_write(sm_module *m, sm_id pointer, const sm_inst *function)
{
    const char *reason = why_not_access(m, pointer, function);
    if (reason)
        return reason;
    const sm_inst *root = sm_pointer_root(m, pointer);
    if (sm_storage_class(m, root->type) == SpvStorageClassUniformConstant ||
        root_has(m, root, SpvDecorationNonWritable, SM_TRAIT_NON_WRITABLE))
        return "the memory is not writable";
    return root_has(m, root, SpvDecorationBuiltIn, SM_TRAIT_BUILT_IN)
               ? "even a write that never runs changes what a built-in output means"
               : NULL;
}

const char *sm_why_not_really_read(sm_module *m, sm_id pointer)
{
    const sm_inst *root = sm_pointer_root(m, pointer);
    if (!sm_pointer_is_in_bounds(m, pointer))
        return "the pointer may be out of bounds";
    if (sm_storage_class(m, root->type) == SpvStorageClassWorkgroup ||
        sm_is_writable_buffer(m, root->id))
        return "the read may race with another invocation's write";
    return sm_pointer_may_be_volatile(m, pointer) ? "the memory is volatile" : NULL;
}
