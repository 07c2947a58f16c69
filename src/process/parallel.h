/* Runs one function on several threads. */
#ifndef SM_PROCESS_PARALLEL_H
#define SM_PROCESS_PARALLEL_H

#include <stdint.h>

enum {
    SM_MAX_JOBS = 1024
};

typedef void sm_job(void *context, uint32_t index);

/* Calls `job` once for each index below `count`, all at once, and waits for them. */
void sm_run_parallel(uint32_t count, sm_job *job, void *context);

/* How many processors this process may use. */
uint32_t sm_processor_count(void);

#endif
