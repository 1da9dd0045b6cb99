#include "base/line_writer.h"

#include "base/memory.h"

#include <pthread.h>
#include <string.h>
#include <time.h>
#include <zstd.h>

enum { BLOCK_BYTES = 512 << 10, COMPRESSION_LEVEL = 3, FLUSH_NANOSECONDS = 200000000, SECOND = 1000000000 };

struct LineWriter {
    OutputFile *file;
    ZSTD_CCtx *zstd; // NULL for plain text
    pthread_t thread;
    pthread_mutex_t lock; // guards the rest
    pthread_cond_t changed;
    char *pending; // stb_ds
    bool ending, failed;
    Error error;
};

// The file is one zstd frame, because some readers stop after the first.
static bool write_block(LineWriter *writer, const char *text, size_t length, bool last, Error *error) {
    if (!writer->zstd && length > 0)
        fwrite(text, 1, length, writer->file->stream);
    ZSTD_inBuffer input = {text, length, 0};
    for (size_t remaining = writer->zstd != NULL; remaining > 0;) {
        char packed[32 << 10];
        ZSTD_outBuffer output = {packed, sizeof packed, 0};
        remaining = ZSTD_compressStream2(writer->zstd, &output, &input, last ? ZSTD_e_end : ZSTD_e_flush);
        if (ZSTD_isError(remaining))
            return fail_system(error, "cannot compress %s: %s", writer->file->path, ZSTD_getErrorName(remaining));
        fwrite(packed, 1, output.pos, writer->file->stream);
    }
    return output_flush(writer->file, error);
}

static void wait_for_block(LineWriter *writer) {
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_nsec += FLUSH_NANOSECONDS;
    deadline.tv_sec += deadline.tv_nsec / SECOND;
    deadline.tv_nsec %= SECOND;
    while (!writer->ending && arrlenu(writer->pending) < BLOCK_BYTES)
        if (pthread_cond_clockwait(&writer->changed, &writer->lock, CLOCK_MONOTONIC, &deadline) != 0)
            break;
}

static void *write_blocks(void *argument) {
    LineWriter *writer = argument;
    char *block = NULL;
    bool ok = true;
    for (bool last = false; ok && !last;) {
        pthread_mutex_lock(&writer->lock);
        wait_for_block(writer);
        char *emptied = block;
        block = writer->pending;
        writer->pending = emptied;
        last = writer->ending;
        pthread_cond_signal(&writer->changed);
        pthread_mutex_unlock(&writer->lock);
        ok = write_block(writer, block, arrlenu(block), last, &writer->error);
        arrclear(block);
    }
    arrfree(block);
    pthread_mutex_lock(&writer->lock);
    writer->failed = !ok;
    pthread_cond_signal(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
    return NULL;
}

static void free_writer(LineWriter *writer) {
    ZSTD_freeCCtx(writer->zstd);
    arrfree(writer->pending);
    free(writer);
}

LineWriter *line_writer_start(OutputFile *file, bool compress, Error *error) {
    LineWriter *writer = NEW(LineWriter);
    *writer = (LineWriter){file, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    writer->zstd = compress ? ZSTD_createCCtx() : NULL;
    if (writer->zstd) {
        ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
    }
    if ((compress && !writer->zstd) || pthread_create(&writer->thread, NULL, write_blocks, writer) != 0) {
        error_set(error, STATUS_SYSTEM_FAILED, "out of memory or threads for writing %s", file->path);
        free_writer(writer);
        return NULL;
    }
    return writer;
}

static bool report(const LineWriter *writer, Error *error) {
    if (writer->failed)
        *error = writer->error;
    return !writer->failed;
}

bool line_writer_add(LineWriter *writer, const char *lines, size_t length, Error *error) {
    pthread_mutex_lock(&writer->lock);
    while (!writer->failed && arrlenu(writer->pending) >= BLOCK_BYTES)
        pthread_cond_wait(&writer->changed, &writer->lock);
    bool ok = report(writer, error);
    if (ok)
        memcpy(arraddnptr(writer->pending, length), lines, length);
    if (arrlenu(writer->pending) >= BLOCK_BYTES)
        pthread_cond_signal(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
    return ok;
}

bool line_writer_finish(LineWriter *writer, Error *error) {
    pthread_mutex_lock(&writer->lock);
    writer->ending = true;
    pthread_cond_signal(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
    pthread_join(writer->thread, NULL);
    bool ok = report(writer, error);
    free_writer(writer);
    return ok;
}
