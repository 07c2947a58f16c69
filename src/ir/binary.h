/* Reads and writes the binary form. Reading and then writing gives the same words. */
#ifndef SM_IR_BINARY_H
#define SM_IR_BINARY_H

#include "base/error.h"
#include "ir/module.h"

enum {
    SM_BOUND_WORD = 3,
    SM_HEADER_WORDS = 5,
};

/* Checks that a file's bytes start as SPIR-V does, and puts them in this machine's byte order. */
bool sm_words_from_bytes(const uint8_t *bytes, size_t size, sm_words *words, sm_error *error);

/* Safe on any words. It checks the grammar and the nesting of functions and blocks; the rest of
 * validity is for the validator to judge. */
bool sm_module_read(sm_module *m, const sm_words *words, sm_error *error);

/* Replaces the content of `words`. */
void sm_module_write(const sm_module *m, sm_words *words);

/* How many instructions there are in a module's binary. */
uint32_t sm_count_instructions(const sm_words *words);

#endif
