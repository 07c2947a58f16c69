/* One shader's way through the device, for the files of this folder and run/amber/. A function
 * here that gives false has concluded the outcome. */
#ifndef SM_RUN_VULKAN_JOB_H
#define SM_RUN_VULKAN_JOB_H

#include "run/number.h"
#include "run/vulkan/device.h"

typedef struct {
    sm_resource resource; /* stands for all the variables of the binding */
    VkDescriptorType type;
    uint32_t uses; /* sm_image_use bits */
    bool captures; /* it is our own, for a vertex shader's outputs */
} sm_vk_binding;

/* Always in the general layout. */
typedef struct {
    VkImage handle;
    VkImageView view;
    sm_image_shape shape;
    VkExtent3D extent;
    VkImageSubresourceRange range;
} sm_vk_image;

typedef struct {
    VkBuffer handle;
    uint8_t *bytes; /* mapped and coherent */
} sm_vk_buffer;

/* Where a part of the result will be. An image is copied to the buffer first. */
typedef struct {
    sm_part *part;
    sm_vk_buffer buffer;
    sm_vk_image image;
} sm_vk_readback;

/* In the order of the framebuffer: those that are drawn to, and then the inputs. */
typedef struct {
    VkFormat format;
    VkSampleCountFlagBits samples;
    sm_part *part; /* NULL for an input attachment */
    const sm_vk_binding *binding;
    uint32_t element;
    VkImageView view;
} sm_vk_attachment;

typedef struct {
    sm_vk_device *device;
    const sm_vk_functions *vk;
    const sm_vk_abilities *has;
    sm_arena *arena;
    sm_module *m;
    const sm_interface *interface;
    const sm_inputs *inputs;
    bool runs;
    sm_result *result; /* there is one even if it does not run, for the attachments' formats */
    sm_device_outcome *outcome;

    SM_LIST(sm_vk_binding) bindings; /* by set and binding */
    const sm_resource *pushed;
    uint32_t set_count, push_size;
    VkSampler samplers[2]; /* the second compares */
    VkDescriptorSetLayout *set_layouts;
    VkPipelineLayout layout;
    SM_LIST(sm_vk_attachment) attachments;
    VkRenderPass pass;
    VkPipeline pipeline;
    VkCommandBuffer commands;
    SM_LIST(sm_vk_readback) readbacks;
    sm_vk_buffer captured;
    VkResult last_result;

    struct {
#define SM_VK_LIST(Type) SM_LIST(Vk##Type) Type;
        SM_VK_OBJECTS(SM_VK_LIST)
        SM_VK_LIST(DeviceMemory)
#undef SM_VK_LIST
    } owned;
} sm_vk_job;

/* execute.c */

/* Starts the result, if there is one, and fills it. */
void sm_vk_execute(sm_vk_device *device, const sm_launch *launch, sm_result *result,
                   sm_device_outcome *outcome);

#define sm_vk_conclude(outcome, how, ...)                     \
    ((outcome)->ending = (how), (outcome)->message.count = 0, \
     sm_text_format(&(outcome)->message, __VA_ARGS__))
#define sm_vk_unsupported(job, ...) \
    (sm_vk_conclude((job)->outcome, SM_DEVICE_UNSUPPORTED, __VA_ARGS__), false)

/* Also fails if the layers have complained. */
bool sm_vk_succeeded(sm_vk_job *job, VkResult result, const char *function);
#define SM_VK_CALL(job, name, ...) sm_vk_succeeded(job, (job)->vk->name(__VA_ARGS__), "vk" #name)

/* Calls a function whose last argument is `made`, and has the job own what it makes. */
#define SM_VK_MAKE(job, Type, made, name, ...)                                                  \
    (*(made) = VK_NULL_HANDLE,                                                                  \
     (job)->last_result = (job)->vk->name((job)->device->handle, __VA_ARGS__, NULL, made),      \
     (job)->last_result == VK_SUCCESS ? sm_list_push((job)->arena, &(job)->owned.Type, *(made)) \
                                      : (void)0,                                                \
     sm_vk_succeeded(job, (job)->last_result, "vk" #name))
#define SM_VK_CREATE(job, Type, info, made) SM_VK_MAKE(job, Type, made, Create##Type, info)

/* needs.c and limits.c */

bool sm_vk_check_features(sm_vk_job *job);
bool sm_vk_check_limits(sm_vk_job *job);
/* `what` is plural, and `limit` is Vulkan's name. */
bool sm_vk_within(sm_vk_job *job, uint64_t wanted, const char *what, uint64_t most,
                  const char *limit);
#define SM_VK_WITHIN(job, wanted, what, limit) \
    sm_vk_within(job, wanted, what, (job)->has->limits.limit, #limit)

/* variables.c */

/* An Input or Output variable of the entry point, or a built-in member of one. */
typedef struct {
    sm_id id;
    sm_id type;        /* for one vertex */
    uint32_t vertices; /* 0 unless it is an array with an element for each vertex or primitive */
    uint32_t built_in; /* or SpvBuiltInMax */
} sm_vk_variable;

typedef SM_LIST(sm_vk_variable) sm_vk_variables;
sm_vk_variables sm_vk_list_variables(sm_vk_job *job, SpvStorageClass storage);

/* The way to a scalar within a type. */
typedef struct {
    sm_id type;
    uint32_t depth;
    const uint32_t *indices;
    uint32_t lane; /* within its vector */
} sm_vk_path;

/* Depth first, as ports are. The type must have passed sm_vk_check_limits. */
typedef SM_LIST(sm_vk_path) sm_vk_paths;
sm_vk_paths sm_vk_list_paths(sm_vk_job *job, sm_id type);
/* One for each port. */
sm_vk_paths sm_vk_paths_of_ports(sm_vk_job *job, const sm_ports *ports);

/* Of a composite once it is specialized; 0 for a scalar. */
uint32_t sm_vk_element_count(const sm_vk_job *job, sm_id type);
bool sm_vk_is_listed(const sm_vk_job *job, sm_id variable);
/* The entry point's OpExecutionMode, or NULL. */
const sm_inst *sm_vk_mode(const sm_vk_job *job, SpvExecutionMode mode);
/* The vertices of each patch that a tessellation shader takes. */
uint32_t sm_vk_patch_size(sm_vk_job *job);
VkShaderStageFlagBits sm_vk_stage_bit(SpvExecutionModel stage);

static inline bool sm_vk_traces_rays(const sm_vk_job *job)
{
    return job->interface->stage >= SpvExecutionModelRayGenerationKHR &&
           job->interface->stage <= SpvExecutionModelCallableKHR;
}

/* Numbers pass in and out of a stage in at least 32 bits, which every device can handle. */
static inline sm_scalar sm_vk_widened(sm_scalar scalar)
{
    return (sm_scalar){scalar.encoding, scalar.width < 32 ? 32 : scalar.width};
}

/* Rounds to the scalar first, so that the device has no rounding to do. */
static inline uint64_t sm_vk_widened_bits(double value, sm_scalar scalar)
{
    return sm_number_bits(sm_number_value(sm_number_bits(value, scalar), scalar),
                          sm_vk_widened(scalar));
}

/* bindings.c and descriptors.c */

/* Fills `bindings` and `pushed`. It needs no device. */
bool sm_vk_list_bindings(sm_vk_job *job);
bool sm_vk_create_layout(sm_vk_job *job);
/* Makes and fills all that is bound, and records the commands that bind it. */
bool sm_vk_bind_resources(sm_vk_job *job, VkPipelineBindPoint point);

/* memory.c */

VkFormat sm_vk_format(SpvImageFormat format);
/* The device's features for a format: in buffers, or else in images. */
VkFormatFeatureFlags2 sm_vk_format_features(const sm_vk_job *job, VkFormat format, bool in_buffer);
/* `content` may be NULL, for zeros. */
bool sm_vk_create_buffer(sm_vk_job *job, VkBufferUsageFlags usage, const void *content, size_t size,
                         sm_vk_buffer *buffer);

typedef struct {
    sm_image_shape shape;
    VkImageViewType view_type;
    VkImageUsageFlags usage;
    VkFormatFeatureFlags2 features; /* that its format must have */
    bool is_depth, multisampled;
    const uint8_t *texels;
} sm_vk_image_plan;

/* Records the commands that fill it. */
bool sm_vk_create_image(sm_vk_job *job, sm_vk_image_plan plan, sm_vk_image *image);
bool sm_vk_read_image_back(sm_vk_job *job, const sm_vk_image *image, sm_part *part);
void sm_vk_record_readbacks(sm_vk_job *job);
/* Orders all that is before with all that is after, the host included. */
void sm_vk_record_barrier(sm_vk_job *job);
/* Creates a framebuffer, and records the start of the pass. */
bool sm_vk_begin_pass(sm_vk_job *job, VkRenderPass pass, const VkImageView *views, uint32_t count,
                      VkExtent2D size);

/* pipeline.c and attributes.c */

VkSpecializationInfo sm_vk_specialization(sm_vk_job *job);
bool sm_vk_create_pipeline(sm_vk_job *job);
bool sm_vk_describe_attributes(sm_vk_job *job, VkPipelineVertexInputStateCreateInfo *info);
bool sm_vk_bind_vertices(sm_vk_job *job);

/* companion.c */

/* A shader for `stage`, with the entry point "main", that completes the job's pipeline: it feeds
 * every input of the job's shader if it comes just before, and uses every output if just after. */
void sm_vk_write_companion(sm_vk_job *job, SpvExecutionModel stage, sm_words *words);

/* capture.c */

/* Writes the vertex shader with an entry point that stores its outputs to a buffer. */
void sm_vk_write_capturing_shader(sm_vk_job *job, const sm_resource *buffer, sm_words *words);
size_t sm_vk_captured_size(const sm_vk_job *job);
void sm_vk_take_captured(sm_vk_job *job);

#endif
