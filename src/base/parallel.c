#include "base/parallel.h"

#include "base/maths.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MAX_WORKERS = 63 };

typedef struct Loop {
    ParallelWork *work;
    void *context;
    size_t count;
    atomic_size_t next;
    unsigned most_workers; // that may be busy, over all loops
    unsigned workers;      // in this one
    struct Loop *older;
} Loop;

// Workers start when they are first needed, and sleep between loops until the process ends.
static struct {
    pthread_mutex_t lock; // guards the rest, and each loop's `workers` and `older`
    pthread_cond_t has_work, worker_left;
    Loop *newest;
    unsigned started, busy;
} pool = {
    .lock = PTHREAD_MUTEX_INITIALIZER, .has_work = PTHREAD_COND_INITIALIZER, .worker_left = PTHREAD_COND_INITIALIZER};

static atomic_uint chosen_thread_count;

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

static Loop *loop_to_join(void) {
    Loop *loop = pool.newest;
    while (loop && (loop->next >= loop->count || pool.busy >= loop->most_workers))
        loop = loop->older;
    return loop;
}

static void *work_for_ever(void *unused);

// Each worker that finds work calls the next, so that a short loop wakes few.
static void call_worker(void) {
    if (!loop_to_join())
        return;
    pthread_t thread;
    if (pool.busy < pool.started) {
        pthread_cond_signal(&pool.has_work);
    } else if (pthread_create(&thread, NULL, work_for_ever, NULL) == 0) {
        pthread_detach(thread);
        pool.started++;
    }
}

static void *work_for_ever(void *unused) {
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        Loop *loop = loop_to_join();
        if (!loop) {
            pthread_cond_wait(&pool.has_work, &pool.lock);
            continue;
        }
        pool.busy++;
        loop->workers++;
        call_worker();
        pthread_mutex_unlock(&pool.lock);
        drain(loop);
        pthread_mutex_lock(&pool.lock);
        pool.busy--;
        if (--loop->workers == 0)
            pthread_cond_broadcast(&pool.worker_left);
    }
    return unused;
}

void parallel_for(size_t count, ParallelWork *work, void *context) {
    Loop loop = {.work = work, .context = context, .count = count};
    if (count <= 1) {
        drain(&loop);
        return;
    }
    loop.most_workers = MIN(parallel_thread_count() - 1, MAX_WORKERS);
    pthread_mutex_lock(&pool.lock);
    loop.older = pool.newest;
    pool.newest = &loop;
    call_worker();
    pthread_mutex_unlock(&pool.lock);
    drain(&loop);
    pthread_mutex_lock(&pool.lock);
    Loop **link = &pool.newest;
    while (*link != &loop)
        link = &(*link)->older;
    *link = loop.older;
    while (loop.workers)
        pthread_cond_wait(&pool.worker_left, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

typedef struct {
    FallibleWork *work;
    void *context;
    pthread_mutex_t lock; // guards the rest
    size_t first_failed;
    Error *error;
} FallibleLoop;

static void try_one(void *context, size_t index) {
    FallibleLoop *loop = context;
    Error error;
    if (loop->work(loop->context, index, &error))
        return;
    pthread_mutex_lock(&loop->lock);
    if (index < loop->first_failed) {
        loop->first_failed = index;
        *loop->error = error;
    }
    pthread_mutex_unlock(&loop->lock);
}

bool parallel_try(size_t count, FallibleWork *work, void *context, Error *error) {
    FallibleLoop loop = {work, context, PTHREAD_MUTEX_INITIALIZER, count, error};
    parallel_for(count, try_one, &loop);
    return loop.first_failed == count;
}
