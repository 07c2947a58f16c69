/* The assembler and disassembler of SPIRV-Tools. */
#ifndef SM_TOOLS_SPIRV_TOOLS_H
#define SM_TOOLS_SPIRV_TOOLS_H

#include "tools/environment.h"

/* Numeric ids are kept. The version is that of a "; Version: 1.x" line, as the disassembler writes
 * it, if there is one. */
bool sm_assemble(const char *text, size_t size, sm_words *module, bool *has_version,
                 sm_error *error);

/* Gives the module the oldest version from 1.3 on in which it is valid. */
void sm_choose_version(sm_words *module);

typedef enum {
    SM_WITH_HEADER, /* indented, and assembles back to the same ids and version */
    SM_BARE_LINES,  /* one plain line per instruction */
} sm_disassembly;

/* Appends to `text`. */
bool sm_disassemble(const sm_words *module, sm_disassembly style, sm_text *text, sm_error *error);

const char *sm_spirv_tools_version(void);

#endif
