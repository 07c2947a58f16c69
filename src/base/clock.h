#ifndef SM_BASE_CLOCK_H
#define SM_BASE_CLOCK_H

#include <time.h>

/* Seconds from an arbitrary start; never goes back. */
static inline double sm_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* The processor time that this thread has taken. */
static inline double sm_thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
