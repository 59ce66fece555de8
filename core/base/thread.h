/* What the system tells of a thread. */
#ifndef WEFT_BASE_THREAD_H
#define WEFT_BASE_THREAD_H

#include <stdint.h>

/* The number by which the system's own tools know the calling thread. */
int32_t thread_id(void);

/* Opens the scheduler's statistics of the calling thread, which any thread may then read. The caller closes
 * the descriptor. It is negative if the system keeps none. */
int thread_open_statistics(void);

/* How long that thread has so far been ready to run but kept waiting; negative if that is not known. */
double thread_preempted_ms(int statistics);

#endif
