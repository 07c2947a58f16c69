/* The validator, assembler and disassembler of SPIRV-Tools. */
#ifndef SM_TOOLS_SPIRV_TOOLS_H
#define SM_TOOLS_SPIRV_TOOLS_H

#include "base/error.h"
#include "base/text.h"

/* The rules that a module is held to. */
typedef struct {
    uint32_t minor_version; /* of SPIR-V 1.x */
    bool vulkan;            /* the oldest Vulkan that takes this version, or else universal */
    bool scalar_layout;
} sm_environment;

/* As `--target-env` spells it. */
const char *sm_environment_name(sm_environment environment);

/* On failure the message is the validator's, on one line. */
bool sm_validate(const sm_words *module, sm_environment environment, sm_error *error);

/* Finds the strictest environment in which the module is valid. */
bool sm_choose_environment(const sm_words *module, sm_environment *environment, sm_error *error);

/* Numeric ids are kept. The version is that of a "; Version: 1.x" line, as the disassembler writes
 * it, or else the oldest from 1.3 on in which the module is valid. */
bool sm_assemble(const char *text, size_t size, sm_words *module, sm_error *error);

typedef enum {
    SM_WITH_HEADER, /* indented, and assembles back to the same ids and version */
    SM_BARE_LINES,  /* one plain line per instruction */
} sm_disassembly;

/* Appends to `text`. */
bool sm_disassemble(const sm_words *module, sm_disassembly style, sm_text *text, sm_error *error);

const char *sm_spirv_tools_version(void);

#endif
