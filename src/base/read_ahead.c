#include "base/read_ahead.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

struct ReadAhead {
    ReadAheadJob job;
    pthread_t workers[READ_AHEAD_WORKERS];
    size_t worker_count;
    atomic_size_t numbered_workers;

    pthread_mutex_t turn; // held while reading
    pthread_mutex_t lock; // guards the rest
    pthread_cond_t batch_processed, batch_released;
    size_t bytes[READ_AHEAD_BATCHES], bytes_ahead;
    bool processed[READ_AHEAD_BATCHES];
    uint64_t begun, released; // batches so far
    bool stopping;
};

// False when there is no more to read.
static bool claim_batch(ReadAhead *ahead, size_t *batch) {
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->stopping &&
           (ahead->begun - ahead->released == READ_AHEAD_BATCHES || ahead->bytes_ahead > ahead->job.most_bytes))
        pthread_cond_wait(&ahead->batch_released, &ahead->lock);
    bool claimed = !ahead->stopping;
    *batch = claimed ? ahead->begun++ % READ_AHEAD_BATCHES : 0;
    pthread_mutex_unlock(&ahead->lock);
    return claimed;
}

static bool take_turn_at_reading(ReadAhead *ahead, size_t *batch) {
    pthread_mutex_lock(&ahead->turn);
    bool claimed = claim_batch(ahead, batch);
    if (claimed) {
        size_t bytes = 0;
        bool more = ahead->job.read(ahead->job.context, *batch, &bytes);
        pthread_mutex_lock(&ahead->lock);
        ahead->bytes_ahead += ahead->bytes[*batch] = bytes;
        ahead->stopping |= !more;
        pthread_mutex_unlock(&ahead->lock);
    }
    pthread_mutex_unlock(&ahead->turn);
    return claimed;
}

static void *work(void *context) {
    ReadAhead *ahead = context;
    size_t worker = ahead->numbered_workers++;
    for (size_t batch; take_turn_at_reading(ahead, &batch);) {
        bool more = ahead->job.process(ahead->job.context, batch, worker);
        pthread_mutex_lock(&ahead->lock);
        ahead->processed[batch] = true;
        ahead->stopping |= !more;
        pthread_mutex_unlock(&ahead->lock);
        pthread_cond_signal(&ahead->batch_processed);
    }
    return NULL;
}

ReadAhead *read_ahead_start(ReadAheadJob job, Error *error) {
    ReadAhead *ahead = NEW(ReadAhead);
    ahead->job = job;
    pthread_mutex_init(&ahead->turn, NULL);
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->batch_processed, NULL);
    pthread_cond_init(&ahead->batch_released, NULL);
    int failure = 0;
    while (ahead->worker_count < MIN(parallel_thread_count(), READ_AHEAD_WORKERS) && !failure) {
        failure = pthread_create(&ahead->workers[ahead->worker_count], NULL, work, ahead);
        ahead->worker_count += !failure;
    }
    if (ahead->worker_count)
        return ahead;
    read_ahead_stop(ahead);
    error_set(error, STATUS_SYSTEM_FAILED, "cannot start a thread: %s", strerror(failure));
    return NULL;
}

size_t read_ahead_next(ReadAhead *ahead) {
    pthread_mutex_lock(&ahead->lock);
    size_t batch = ahead->released % READ_AHEAD_BATCHES;
    while (!ahead->processed[batch])
        pthread_cond_wait(&ahead->batch_processed, &ahead->lock);
    pthread_mutex_unlock(&ahead->lock);
    return batch;
}

void read_ahead_release(ReadAhead *ahead) {
    pthread_mutex_lock(&ahead->lock);
    size_t batch = ahead->released++ % READ_AHEAD_BATCHES;
    ahead->processed[batch] = false;
    ahead->bytes_ahead -= ahead->bytes[batch];
    pthread_mutex_unlock(&ahead->lock);
    pthread_cond_signal(&ahead->batch_released);
}

void read_ahead_stop(ReadAhead *ahead) {
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->stopping = true;
    pthread_mutex_unlock(&ahead->lock);
    pthread_cond_broadcast(&ahead->batch_released);
    for (size_t i = 0; i < ahead->worker_count; i++)
        pthread_join(ahead->workers[i], NULL);
    pthread_mutex_destroy(&ahead->turn);
    pthread_mutex_destroy(&ahead->lock);
    pthread_cond_destroy(&ahead->batch_processed);
    pthread_cond_destroy(&ahead->batch_released);
    free(ahead);
}
