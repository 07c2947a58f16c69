/* A compiler in outline, with a planted fault for the fuzz targets to find. */
#ifndef TOY_COMPILER_H
#define TOY_COMPILER_H

#include <stddef.h>
#include <stdint.h>

/* It refuses what the validator does. It aborts on a loop in a selection in a loop in a selection,
 * which no built-in shader has. */
void toy_compile(const uint8_t *data, size_t size);

#endif
