/* spvmorph: variants, reducers, mutators and a reference interpreter for SPIR-V.
 *
 * Ownership. A handle that a function gives you is yours, until you pass it to its _destroy
 * function, which also takes NULL. After a failure the handle is NULL. A pointer that a handle
 * lends is good until that handle is changed or destroyed. What you pass in is copied, unless its
 * comment says otherwise. A pointer may be NULL only where that is said. Callbacks must return:
 * no exception and no longjmp. What they are lent is good until they do.
 *
 * Threads. A context and its mutators are for one thread at a time. Modules and donors may be
 * shared, as long as nothing is being added to them. A context whose mutators validate or optimise
 * has a child process; after a fork, the copy starts one of its own.
 *
 * Options. Zero the struct, set `size` to its sizeof, and then set what you need; 0 always means
 * the default. NULL gives all defaults. Later releases add fields at the end only.
 */
#ifndef SPVMORPH_SPVMORPH_H
#define SPVMORPH_SPVMORPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* "MAJOR.MINOR.PATCH" */
const char *spvmorph_version(void);

/* Contexts and errors */

typedef struct spvmorph_context spvmorph_context;

typedef enum {
    SPVMORPH_OK,
    SPVMORPH_BAD_INPUT,    /* a module, sequence or file is malformed, invalid or not interesting */
    SPVMORPH_SYSTEM_ERROR, /* a file or process operation failed */
    SPVMORPH_BAD_OPTION
} spvmorph_status;

typedef void spvmorph_warning_handler(void *user_data, const char *message);

/* `on_warning` may be NULL. */
spvmorph_context *spvmorph_context_create(spvmorph_warning_handler *on_warning, void *user_data);
/* Why the last call with this context failed. */
const char *spvmorph_context_error(const spvmorph_context *context);
void spvmorph_context_destroy(spvmorph_context *context);

/* Modules: valid shaders, with their facts */

typedef struct spvmorph_module spvmorph_module;

typedef struct {
    size_t size;
    /* As for spirv-val, with any of its flags: "vulkan1.2 --scalar-block-layout". By default it is
     * the strictest that the module passes. */
    const char *environment;
} spvmorph_module_options;

spvmorph_status spvmorph_module_create(spvmorph_context *context, const void *binary,
                                       size_t byte_count, const spvmorph_module_options *options,
                                       spvmorph_module **module);
/* A binary or, if it is named .spvasm, assembly; with the .facts file beside it, if there is one.
 * "-" is standard input.
 */
spvmorph_status spvmorph_module_load(spvmorph_context *context, const char *path,
                                     const spvmorph_module_options *options,
                                     spvmorph_module **module);
/* In the format of a .facts file. One that does not fit the module draws a warning. */
spvmorph_status spvmorph_module_add_facts(spvmorph_context *context, spvmorph_module *module,
                                          const char *json, size_t byte_count);
const uint32_t *spvmorph_module_words(const spvmorph_module *module, size_t *word_count);
void spvmorph_module_destroy(spvmorph_module *module);

/* Donors: shaders to take functions from */

typedef struct spvmorph_donors spvmorph_donors;

spvmorph_donors *spvmorph_donors_create(void);
void spvmorph_donors_add(spvmorph_donors *donors, const spvmorph_module *module);
void spvmorph_donors_destroy(spvmorph_donors *donors);

/* Outputs: what fuzzing, replaying, shrinking, reducing and transforming give */

typedef struct spvmorph_output spvmorph_output;

const uint32_t *spvmorph_output_words(const spvmorph_output *output, size_t *word_count);
/* The entries that were applied, as a .transformations file has them. Reducing leaves none. */
const void *spvmorph_output_sequence(const spvmorph_output *output, size_t *byte_count);
size_t spvmorph_output_entry_count(const spvmorph_output *output);
void spvmorph_output_destroy(spvmorph_output *output);

/* Variants */

/* What a variant may need of a device that its input does not. */
typedef enum {
    SPVMORPH_FEATURE_INT8 = 1 << 0,
    SPVMORPH_FEATURE_INT16 = 1 << 1,
    SPVMORPH_FEATURE_INT64 = 1 << 2,
    SPVMORPH_FEATURE_FLOAT64 = 1 << 3,
    SPVMORPH_FEATURE_SUBGROUPS = 1 << 4, /* votes, ballots, arithmetic, shuffles; SPIR-V 1.3 */
    SPVMORPH_FEATURE_CLUSTERS = 1 << 5,  /* clustered reductions; SPIR-V 1.3 */
    SPVMORPH_FEATURE_DEMOTE = 1 << 6,
    SPVMORPH_FEATURE_TERMINATE = 1 << 7,
    SPVMORPH_FEATURE_NON_SEMANTIC = 1 << 8,
    SPVMORPH_FEATURE_SPIRV_1_4 = 1 << 9, /* each allows the versions before it too */
    SPVMORPH_FEATURE_SPIRV_1_5 = 1 << 10,
    SPVMORPH_FEATURE_SPIRV_1_6 = 1 << 11
} spvmorph_feature;

typedef struct {
    size_t size;
    uint64_t seed;
    const spvmorph_donors *donors;
    uint32_t steps;    /* entries: 500, and at most 100,000 */
    bool classic;      /* keep to spirv-fuzz's kinds */
    bool for_wgsl;     /* avoid what WGSL cannot express */
    uint64_t features; /* spvmorph_feature bits */
} spvmorph_fuzz_options;

/* Makes a variant that means the same as the module, for inputs that satisfy its facts. */
spvmorph_status spvmorph_fuzz(spvmorph_context *context, const spvmorph_module *module,
                              const spvmorph_fuzz_options *options, spvmorph_output **variant);

typedef struct {
    size_t size;
    bool sound;  /* skip entries that may spoil validity or meaning */
    bool strict; /* fail if an entry is skipped */
} spvmorph_replay_options;

spvmorph_status spvmorph_replay(spvmorph_context *context, const spvmorph_module *module,
                                const void *sequence, size_t byte_count,
                                const spvmorph_replay_options *options, spvmorph_output **variant);

/* The interpreter */

typedef struct spvmorph_result spvmorph_result;

typedef struct {
    uint32_t set, binding, element;
    const void *data; /* the bytes of a buffer, or of a PNG file for an image */
    size_t byte_count;
} spvmorph_binding;

/* The inputs that these leave out are generated, and satisfy the module's facts. */
typedef struct {
    size_t size;
    uint64_t seed;
    const char *inputs_file; /* JSON, as for `spvmorph run --inputs` */
    const spvmorph_binding *bindings;
    size_t binding_count;
    const char *entry_point;
    uint32_t groups[3];
    uint32_t width, height;
    uint64_t step_limit;
} spvmorph_run_options;

typedef enum {
    SPVMORPH_FINISHED,
    SPVMORPH_UNDEFINED_BEHAVIOUR,
    SPVMORPH_OUT_OF_STEPS,
    SPVMORPH_CANNOT_JUDGE
} spvmorph_conclusion;

spvmorph_status spvmorph_run(spvmorph_context *context, const spvmorph_module *module,
                             const spvmorph_run_options *options, spvmorph_result **result);
spvmorph_conclusion spvmorph_result_conclusion(const spvmorph_result *result);
/* Why it did not finish; empty if it did. */
const char *spvmorph_result_explanation(const spvmorph_result *result);
/* The bytes of a buffer, attachment or output that a finished run left; NULL past the last. `name`
 * may be NULL, or takes a name such as "buffer 0:1". */
const void *spvmorph_result_part(const spvmorph_result *result, size_t index, const char **name,
                                 size_t *byte_count);
/* For finished runs on the same inputs. `difference` becomes NULL if they agree as far as Vulkan
 * demands, and otherwise a text that is good until the next call with this context. */
spvmorph_status spvmorph_result_compare(spvmorph_context *context, const spvmorph_result *expected,
                                        const spvmorph_result *actual, const char **difference);
void spvmorph_result_destroy(spvmorph_result *result);

/* Reducers */

typedef enum {
    SPVMORPH_BORING,
    SPVMORPH_INTERESTING,
    SPVMORPH_GIVE_UP /* end the search, with the best interesting case so far */
} spvmorph_interest;

typedef spvmorph_interest spvmorph_test(void *user_data, const uint32_t *words, size_t word_count);

typedef struct {
    size_t size;
    uint32_t jobs; /* threads that call the test at once; the result is the same for any number */
    /* For spvmorph_reduce: test only candidates that are free of undefined behaviour on the inputs
     * of this run of the module. */
    const spvmorph_result *keep_defined;
} spvmorph_search_options;

/* Cuts a sequence down while its variant is interesting. */
spvmorph_status spvmorph_shrink(spvmorph_context *context, const spvmorph_module *module,
                                const void *sequence, size_t byte_count, spvmorph_test *test,
                                void *user_data, const spvmorph_search_options *options,
                                spvmorph_output **variant);
/* Cuts a module down while it is interesting. It stays valid, but its meaning is not kept. */
spvmorph_status spvmorph_reduce(spvmorph_context *context, const spvmorph_module *module,
                                spvmorph_test *test, void *user_data,
                                const spvmorph_search_options *options, spvmorph_output **reduced);

/* Host-side transforms, as a WebGPU or engine layer applies them */

/* An ordered list of transforms. Like a module it may be shared while nothing is added to it. A
 * call that fails adds nothing. */
typedef struct spvmorph_pipeline spvmorph_pipeline;

spvmorph_pipeline *spvmorph_pipeline_create(void);
void spvmorph_pipeline_destroy(spvmorph_pipeline *pipeline);

typedef struct {
    uint32_t set, binding;
} spvmorph_binding_point;

typedef enum {
    SPVMORPH_UNDEFINED_ACCESS,
    SPVMORPH_READ,
    SPVMORPH_WRITE,
    SPVMORPH_READ_WRITE,
    SPVMORPH_KEEP_ACCESS /* the only one for what is no storage buffer */
} spvmorph_access;

typedef struct {
    spvmorph_binding_point from, to;
    spvmorph_access access;
} spvmorph_remapping;

typedef enum {
    SPVMORPH_UINT8X2,
    SPVMORPH_UINT8X4,
    SPVMORPH_SINT8X2,
    SPVMORPH_SINT8X4,
    SPVMORPH_UNORM8X2,
    SPVMORPH_UNORM8X4,
    SPVMORPH_SNORM8X2,
    SPVMORPH_SNORM8X4,
    SPVMORPH_UINT16X2,
    SPVMORPH_UINT16X4,
    SPVMORPH_SINT16X2,
    SPVMORPH_SINT16X4,
    SPVMORPH_UNORM16X2,
    SPVMORPH_UNORM16X4,
    SPVMORPH_SNORM16X2,
    SPVMORPH_SNORM16X4,
    SPVMORPH_FLOAT16X2,
    SPVMORPH_FLOAT16X4,
    SPVMORPH_FLOAT32,
    SPVMORPH_FLOAT32X2,
    SPVMORPH_FLOAT32X3,
    SPVMORPH_FLOAT32X4,
    SPVMORPH_UINT32,
    SPVMORPH_UINT32X2,
    SPVMORPH_UINT32X3,
    SPVMORPH_UINT32X4,
    SPVMORPH_SINT32,
    SPVMORPH_SINT32X2,
    SPVMORPH_SINT32X3,
    SPVMORPH_SINT32X4
} spvmorph_vertex_format;

typedef struct {
    spvmorph_vertex_format format;
    uint32_t offset, location;
} spvmorph_attribute;

typedef struct {
    uint32_t stride;
    bool per_instance;
    const spvmorph_attribute *attributes;
    size_t attribute_count;
} spvmorph_vertex_buffer;

spvmorph_status spvmorph_pipeline_add_shuffle(spvmorph_context *context,
                                              spvmorph_pipeline *pipeline, uint64_t seed);
spvmorph_status spvmorph_pipeline_add_robustness(spvmorph_context *context,
                                                 spvmorph_pipeline *pipeline, bool exempt_uniform,
                                                 bool exempt_storage);
spvmorph_status spvmorph_pipeline_add_first_index_offset(spvmorph_context *context,
                                                         spvmorph_pipeline *pipeline,
                                                         spvmorph_binding_point at);
spvmorph_status spvmorph_pipeline_add_remap(spvmorph_context *context, spvmorph_pipeline *pipeline,
                                            const spvmorph_remapping *remappings, size_t count,
                                            bool allow_collisions);
/* `language` is NULL for every name; or "glsl", "hlsl" or "msl" for those that it reserves. */
spvmorph_status spvmorph_pipeline_add_rename(spvmorph_context *context, spvmorph_pipeline *pipeline,
                                             const char *language);
/* `stage` is "vertex", "fragment", "compute" and so on; or NULL if the name is enough. */
spvmorph_status spvmorph_pipeline_add_single_entry_point(spvmorph_context *context,
                                                         spvmorph_pipeline *pipeline,
                                                         const char *name, const char *stage);
/* Buffer i goes to binding i of `set`. */
spvmorph_status spvmorph_pipeline_add_vertex_pulling(spvmorph_context *context,
                                                     spvmorph_pipeline *pipeline,
                                                     const char *entry_point, uint32_t set,
                                                     const spvmorph_vertex_buffer *buffers,
                                                     size_t count);
/* In the format of `spvmorph transform --config`. */
spvmorph_status spvmorph_pipeline_add_json(spvmorph_context *context, spvmorph_pipeline *pipeline,
                                           const char *json, size_t byte_count);

typedef enum {
    SPVMORPH_SHUFFLE,
    SPVMORPH_ROBUSTNESS,
    SPVMORPH_FIRST_INDEX_OFFSET,
    SPVMORPH_REMAP,
    SPVMORPH_RENAME,
    SPVMORPH_SINGLE_ENTRY_POINT,
    SPVMORPH_VERTEX_PULLING
} spvmorph_transform_kind;

typedef enum {
    SPVMORPH_RANDOM_SET,
    SPVMORPH_ALL_TRANSFORMS,
    SPVMORPH_PLATFORM_INDEPENDENT_SET /* all but the shuffle */
} spvmorph_transform_set;

/* Their configurations are drawn when they run, mostly to fit the module as it then stands. */
spvmorph_status spvmorph_pipeline_add_drawn(spvmorph_context *context, spvmorph_pipeline *pipeline,
                                            spvmorph_transform_kind transform, uint64_t seed);
spvmorph_status spvmorph_pipeline_add_drawn_set(spvmorph_context *context,
                                                spvmorph_pipeline *pipeline,
                                                spvmorph_transform_set set, uint64_t seed);
/* Every byte counts. */
uint64_t spvmorph_seed_from_bytes(const void *data, size_t byte_count);

/* What the host must do differently for the transformed module. */
typedef struct spvmorph_changes spvmorph_changes;

/* A transform's own error is SPVMORPH_BAD_INPUT. `changes` may be NULL. */
spvmorph_status spvmorph_transform(spvmorph_context *context, const spvmorph_module *module,
                                   const spvmorph_pipeline *pipeline, spvmorph_output **output,
                                   spvmorph_changes **changes);

typedef enum {
    SPVMORPH_ORIGINAL_CONTENT,
    SPVMORPH_FIRST_INDICES,
    SPVMORPH_VERTEX_BUFFER
} spvmorph_content;

/* Each group of fields is for one content, in their order. */
typedef struct {
    spvmorph_binding_point at;
    spvmorph_content content;

    spvmorph_binding_point from;

    bool has_first_vertex, has_first_instance;
    uint32_t first_vertex_offset, first_instance_offset; /* in bytes */

    uint32_t buffer; /* its place among the transform's */
    spvmorph_vertex_buffer layout;
} spvmorph_host_binding;

/* The bindings that are new or have moved; NULL past the last. */
const spvmorph_host_binding *spvmorph_changes_binding(const spvmorph_changes *changes,
                                                      size_t index);
/* What a name of the module has become; `original` itself if it is unchanged. */
const char *spvmorph_changes_name(const spvmorph_changes *changes, const char *original);
/* All that, and the configuration that ran, as `spvmorph transform` prints them. */
const char *spvmorph_changes_json(const spvmorph_changes *changes);
const char *spvmorph_changes_configuration(const spvmorph_changes *changes);
void spvmorph_changes_destroy(spvmorph_changes *changes);

/* Mutators, for a fuzzing engine of your own */

typedef struct spvmorph_mutator spvmorph_mutator;

typedef enum {
    SPVMORPH_FUZZ_MUTATOR,
    SPVMORPH_OPT_MUTATOR,
    SPVMORPH_REDUCE_MUTATOR
} spvmorph_mutator_kind;

typedef enum {
    SPVMORPH_COMPLETE, /* it has changed the module, and can do more */
    SPVMORPH_LIMIT_REACHED,
    SPVMORPH_STUCK,
    SPVMORPH_INVALID /* it has failed for good; spvmorph_mutator_errors says why */
} spvmorph_mutation;

typedef struct {
    size_t size;
    uint64_t seed;
    const spvmorph_donors *donors; /* they must outlive the mutator */
    const char *const *settings;   /* such as "transformation_batch_size=10", and then NULL */
} spvmorph_mutator_options;

/* The module's facts are not used. The context must outlive the mutator. */
spvmorph_status spvmorph_mutator_create(spvmorph_context *context, const spvmorph_module *module,
                                        spvmorph_mutator_kind kind,
                                        const spvmorph_mutator_options *options,
                                        spvmorph_mutator **mutator);
/* Runs one batch. `changed` may be NULL. */
spvmorph_mutation spvmorph_mutator_mutate(spvmorph_mutator *mutator, bool *changed);
const uint32_t *spvmorph_mutator_words(const spvmorph_mutator *mutator, size_t *word_count);
const char *spvmorph_mutator_errors(const spvmorph_mutator *mutator);
/* Writes what reproduces its calls into FOLDER/mutator/, under the first free number. */
spvmorph_status spvmorph_mutator_dump(spvmorph_context *context, const spvmorph_mutator *mutator,
                                      const char *folder);
void spvmorph_mutator_destroy(spvmorph_mutator *mutator);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
