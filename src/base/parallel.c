#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { MAX_EXTRA_THREADS = 63 };

typedef struct {
    ParallelWork *work;
    void *context;
    size_t count;
    atomic_size_t next;
} Loop;

static atomic_uint chosen_thread_count;
static atomic_uint extra_threads; // running now, over all loops

unsigned parallel_thread_count(void) {
    unsigned chosen = chosen_thread_count;
    if (chosen)
        return chosen;
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

void parallel_set_thread_count(unsigned count) {
    chosen_thread_count = count;
}

static void drain(Loop *loop) {
    for (size_t index = loop->next++; index < loop->count; index = loop->next++)
        loop->work(loop->context, index);
}

static void *run_extra_thread(void *loop) {
    drain(loop);
    extra_threads--;
    return NULL;
}

static bool start_extra_thread(pthread_t *thread, Loop *loop, unsigned thread_limit) {
    if (++extra_threads < thread_limit && pthread_create(thread, NULL, run_extra_thread, loop) == 0)
        return true;
    extra_threads--;
    return false;
}

void parallel_for(size_t count, ParallelWork *work, void *context) {
    Loop loop = {.work = work, .context = context, .count = count};
    pthread_t threads[MAX_EXTRA_THREADS];
    unsigned thread_limit = parallel_thread_count();
    size_t started = 0;
    while (started + 1 < count && started < MAX_EXTRA_THREADS &&
           start_extra_thread(&threads[started], &loop, thread_limit))
        started++;
    drain(&loop);
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
}
