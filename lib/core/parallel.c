#include "core/parallel.h"

#ifdef _OPENMP
#include <omp.h>
#endif

void migrad_parallel(size_t threads, size_t tasks, parallel_task run, void *context)
{
#ifdef _OPENMP
    if (threads > 1 && tasks > 1) {
#pragma omp parallel for schedule(dynamic) num_threads((int)threads)
        for (size_t task = 0; task < tasks; task++)
            run(context, task, (size_t)omp_get_thread_num());
        return;
    }
#else
    (void)threads;
#endif
    for (size_t task = 0; task < tasks; task++)
        run(context, task, 0);
}
