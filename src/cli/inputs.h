/* The options that give a shader its inputs, for every command that takes them. */
#ifndef SM_CLI_INPUTS_H
#define SM_CLI_INPUTS_H

#include "cli/options.h"
#include "run/sources.h"
#include "shader/shader.h"

/* A zeroed one may be parsed into, loaded or freed. It must not move once it is loaded. */
typedef struct {
    sm_input_sources sources;
    sm_strings binds;
    const char *groups, *size, *facts;
    int format;
    bool has_format;

    sm_inputs inputs;
    sm_launch launch;
} sm_input_options;

/* Rows for a table of options. The first are those that decide the values of uniforms. */
/* clang-format off */
#define SM_UNIFORM_OPTIONS(o, seed_option)                                                         \
    {seed_option, NULL, "N", "of generated inputs (0)", .number = &(o)->sources.seed,              \
     .most = UINT64_MAX, .given = &(o)->sources.has_seed},                                         \
    {"--inputs", NULL, "FILE", "JSON: saved inputs, some of them, or a GraphicsFuzz shader job's", \
     .text = &(o)->sources.file},                                                                  \
    {"--bind", NULL, "SET:BINDING[:ELEMENT]=FILE",                                                 \
     "raw bytes for a buffer or push=FILE, a PNG for an image; may be repeated",                   \
     .texts = &(o)->binds}

#define SM_INPUT_OPTIONS(o)                                                                        \
    SM_UNIFORM_OPTIONS(o, "--seed"),                                                               \
    {"--facts", NULL, "FILE", "facts beyond those in IN.facts and IN.transformations",             \
     .text = &(o)->facts},                                                                         \
    {"--entry-point", NULL, "NAME", "default: the first", .text = &(o)->sources.entry_point},      \
    {"--groups", NULL, "X,Y,Z", "the workgroups of a dispatch (2,1,1)", .text = &(o)->groups},     \
    {"--size", NULL, "WxH", "of a fragment shader's target (32x32)", .text = &(o)->size},          \
    {"--format", NULL, "rgba8|rgba32f", "of that target (rgba8)", .choice = &(o)->format,          \
     .given = &(o)->has_format}
/* clang-format on */

/* The rest of parsing, once sm_parse_options is done. */
bool sm_parse_input_options(sm_invocation *call, sm_input_options *options);
bool sm_has_input_options(const sm_input_options *options);
/* Whether writing there would replace the shader or a file that its inputs come from. */
bool sm_is_input_file(sm_invocation *call, const sm_input_options *options, const char *path);

/* Adds the facts of a file to the shader's. NULL on failure. */
const Sm__FactSequence *sm_load_extra_facts(sm_invocation *call, sm_shader *shader,
                                            const char *path);
/* Fills `inputs` and `launch`, given the facts that the shader has. */
bool sm_load_uniforms(sm_invocation *call, sm_input_options *options, sm_shader *shader);
/* The same, after adding the facts of --facts and of the sequence beside the shader. */
bool sm_load_inputs(sm_invocation *call, sm_input_options *options, sm_shader *shader);
bool sm_save_inputs(sm_invocation *call, const sm_input_options *options, const char *path);
void sm_input_options_free(sm_input_options *options);

#endif
