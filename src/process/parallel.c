#include "process/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/memory.h"

typedef struct {
    pthread_t thread;
    bool started;
    sm_job *job;
    void *context;
    uint32_t index;
} worker;

static void *run_worker(void *argument)
{
    const worker *self = argument;
    self->job(self->context, self->index);
    return NULL;
}

void sm_run_parallel(uint32_t count, sm_job *job, void *context)
{
    worker *workers = sm_allocate(count * sizeof *workers);
    for (uint32_t i = 0; i < count; i++) {
        workers[i] = (worker){.job = job, .context = context, .index = i};
        if (i > 0)
            workers[i].started = !pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]);
    }
    /* The caller's thread takes the first job, and any that got no thread. */
    for (uint32_t i = 0; i < count; i++) {
        if (workers[i].started)
            pthread_join(workers[i].thread, NULL);
        else
            run_worker(&workers[i]);
    }
    free(workers);
}

uint32_t sm_processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}
