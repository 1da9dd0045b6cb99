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
    pthread_cond_t block_processed, block_released;
    size_t bytes[READ_AHEAD_BLOCKS], bytes_ahead;
    bool processed[READ_AHEAD_BLOCKS];
    uint64_t begun, released; // blocks so far
    bool stopping;
};

// False when there is no more to read.
static bool claim_block(ReadAhead *ahead, size_t *block) {
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->stopping &&
           (ahead->begun - ahead->released == READ_AHEAD_BLOCKS || ahead->bytes_ahead > ahead->job.most_bytes))
        pthread_cond_wait(&ahead->block_released, &ahead->lock);
    bool claimed = !ahead->stopping;
    *block = claimed ? ahead->begun++ % READ_AHEAD_BLOCKS : 0;
    pthread_mutex_unlock(&ahead->lock);
    return claimed;
}

static bool take_turn_at_reading(ReadAhead *ahead, size_t *block) {
    pthread_mutex_lock(&ahead->turn);
    bool claimed = claim_block(ahead, block);
    if (claimed) {
        size_t bytes = 0;
        bool more = ahead->job.read(ahead->job.context, *block, &bytes);
        pthread_mutex_lock(&ahead->lock);
        ahead->bytes_ahead += ahead->bytes[*block] = bytes;
        ahead->stopping |= !more;
        pthread_mutex_unlock(&ahead->lock);
    }
    pthread_mutex_unlock(&ahead->turn);
    return claimed;
}

static void *work(void *context) {
    ReadAhead *ahead = context;
    size_t worker = ahead->numbered_workers++;
    for (size_t block; take_turn_at_reading(ahead, &block);) {
        bool more = ahead->job.process(ahead->job.context, block, worker);
        pthread_mutex_lock(&ahead->lock);
        ahead->processed[block] = true;
        ahead->stopping |= !more;
        pthread_mutex_unlock(&ahead->lock);
        pthread_cond_signal(&ahead->block_processed);
    }
    return NULL;
}

ReadAhead *read_ahead_start(ReadAheadJob job, Error *error) {
    ReadAhead *ahead = NEW(ReadAhead);
    ahead->job = job;
    pthread_mutex_init(&ahead->turn, NULL);
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->block_processed, NULL);
    pthread_cond_init(&ahead->block_released, NULL);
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
    size_t block = ahead->released % READ_AHEAD_BLOCKS;
    while (!ahead->processed[block])
        pthread_cond_wait(&ahead->block_processed, &ahead->lock);
    pthread_mutex_unlock(&ahead->lock);
    return block;
}

void read_ahead_release(ReadAhead *ahead) {
    pthread_mutex_lock(&ahead->lock);
    size_t block = ahead->released++ % READ_AHEAD_BLOCKS;
    ahead->processed[block] = false;
    ahead->bytes_ahead -= ahead->bytes[block];
    pthread_mutex_unlock(&ahead->lock);
    pthread_cond_signal(&ahead->block_released);
}

void read_ahead_stop(ReadAhead *ahead) {
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->stopping = true;
    pthread_mutex_unlock(&ahead->lock);
    pthread_cond_broadcast(&ahead->block_released);
    for (size_t i = 0; i < ahead->worker_count; i++)
        pthread_join(ahead->workers[i], NULL);
    pthread_mutex_destroy(&ahead->turn);
    pthread_mutex_destroy(&ahead->lock);
    pthread_cond_destroy(&ahead->block_processed);
    pthread_cond_destroy(&ahead->block_released);
    free(ahead);
}
