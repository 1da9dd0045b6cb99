#include "sink.h"

#include "platform.h"

#include <stdlib.h>
#include <zstd.h>

// Digits hold few long matches: higher levels cost twice the time for a few percent.
#define COMPRESSION_LEVEL 1

struct Sink {
    Worker worker;
    size_t queue_limit;
    // The worker's own.
    FILE *file;
    ZSTD_CCtx *compressor; // NULL for plain text
    EventBlock text, compressed;
    // Under the worker's lock. A block stays at the head of the queue while it is written.
    EventBlock *first, *last;
    EventBlock *spare; // a stack, so that the caller gets memory that is already mapped
    size_t queued_bytes;
    bool closing;
    int error;
};

static bool compress_text(Sink *sink) {
    EventBlock *output = &sink->compressed;
    output->length = 0;
    if (!block_reserve(output, ZSTD_compressBound(sink->text.length))) {
        return false;
    }
    output->length =
        ZSTD_compress2(sink->compressor, output->bytes, output->capacity, sink->text.bytes, sink->text.length);
    return !ZSTD_isError(output->length);
}

static int write_block(Sink *sink, const EventBlock *block) {
    if (block->out_of_memory) {
        return ENOMEM;
    }
    sink->text.length = 0;
    vsmtrace_block_print(block, &sink->text);
    if (sink->text.out_of_memory || (sink->compressor && !compress_text(sink))) {
        return ENOMEM;
    }
    const EventBlock *output = sink->compressor ? &sink->compressed : &sink->text;
    if (fwrite(output->bytes, 1, output->length, sink->file) != output->length || fflush(sink->file) != 0) {
        return errno ? errno : EIO;
    }
    return 0;
}

static THREAD_RESULT write_queue(void *argument) {
    Sink *sink = argument;
    worker_lock(&sink->worker);
    while (sink->first || !sink->closing) {
        EventBlock *block = sink->first;
        if (!block) {
            worker_wait(&sink->worker);
            continue;
        }
        if (!sink->error) {
            worker_unlock(&sink->worker);
            int error = write_block(sink, block);
            worker_lock(&sink->worker);
            sink->error = error ? error : sink->error;
        }
        sink->first = block->next;
        sink->queued_bytes -= block->length;
        block->next = sink->spare;
        sink->spare = block;
        worker_wake(&sink->worker);
    }
    worker_unlock(&sink->worker);
    return 0;
}

static int free_sink(Sink *sink) {
    int error = sink->error;
    for (EventBlock *block = sink->spare, *next; block; block = next) {
        next = block->next;
        free(block->bytes);
        free(block);
    }
    ZSTD_freeCCtx(sink->compressor);
    free(sink->text.bytes);
    free(sink->compressed.bytes);
    free(sink);
    return error;
}

static int start_sink(Sink *sink, bool compressed) {
    if (compressed) {
        sink->compressor = ZSTD_createCCtx();
        if (!sink->compressor) {
            return ENOMEM;
        }
        ZSTD_CCtx_setParameter(sink->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(sink->compressor, ZSTD_c_checksumFlag, 1);
    }
    return worker_start(&sink->worker, write_queue, sink);
}

Sink *vsmtrace_sink_open(FILE *stream, bool compressed, size_t queue_bytes) {
    Sink *sink = calloc(1, sizeof *sink);
    if (!sink) {
        return NULL;
    }
    sink->file = stream;
    sink->queue_limit = queue_bytes;
    int error = start_sink(sink, compressed);
    if (error) {
        free_sink(sink);
        errno = error;
        return NULL;
    }
    return sink;
}

// Swaps the block's memory for a spare one's.
static void enqueue(Sink *sink, EventBlock *block) {
    EventBlock *entry = sink->spare ? sink->spare : calloc(1, sizeof *entry);
    if (!entry) {
        sink->error = ENOMEM;
        block->length = 0;
        return;
    }
    EventBlock emptied = {.bytes = entry->bytes, .capacity = entry->capacity};
    sink->spare = entry->next;
    *entry = *block;
    *block = emptied;
    *(sink->first ? &sink->last->next : &sink->first) = entry;
    sink->last = entry;
    sink->queued_bytes += entry->length;
}

void vsmtrace_sink_submit(Sink *sink, EventBlock *block) {
    if (block->length == 0 && !block->out_of_memory) {
        return;
    }
    worker_lock(&sink->worker);
    while (sink->queued_bytes >= sink->queue_limit) {
        worker_wait(&sink->worker);
    }
    enqueue(sink, block);
    worker_unlock(&sink->worker);
    worker_wake(&sink->worker);
}

void vsmtrace_sink_drain(Sink *sink) {
    worker_lock(&sink->worker);
    while (sink->first) {
        worker_wait(&sink->worker);
    }
    worker_unlock(&sink->worker);
}

int vsmtrace_sink_error(Sink *sink) {
    worker_lock(&sink->worker);
    int error = sink->error;
    worker_unlock(&sink->worker);
    return error;
}

int vsmtrace_sink_close(Sink *sink) {
    worker_lock(&sink->worker);
    sink->closing = true;
    worker_unlock(&sink->worker);
    worker_wake(&sink->worker);
    worker_join(&sink->worker);
    return free_sink(sink);
}
