// Workers take turns at reading a batch of lines, and then parse their batches at the same time. Batches sit in a
// ring in file order, so the result does not depend on which worker finishes first.
#include "trace/reader.h"

#include "base/line_reader.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "trace/parser.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <xxhash.h>

enum {
    MAX_WORKERS = 6, // more would only wait for their turn to read
    RING_SIZE = 2 * MAX_WORKERS,
    BATCH_BYTES = 64 << 10,      // a batch ends with the line that passes this
    READ_AHEAD_BYTES = 16 << 20, // no further batch is begun past this much text
};

typedef struct {
    ParserInput *inputs;
    TraceLine *lines; // one for each input, and one more when reading failed
    Arena texts, results;
    size_t bytes;
    Error fault;
    bool parsed, last;
} Batch;

struct TraceReader {
    LineReader *source;
    TraceHeader header;
    Arena header_arena;
    pthread_t workers[MAX_WORKERS];
    unsigned worker_count;

    pthread_mutex_t turn; // held while reading `source`
    pthread_mutex_t lock; // guards what follows, and each batch's `parsed`
    pthread_cond_t batch_parsed, batch_released;
    Batch ring[RING_SIZE];
    uint64_t begun, released; // batches so far; the consumer has, or waits for, number `released`
    size_t bytes_ahead;
    bool stopping, consumer_has_batch;
};

// NULL when there is no more to read.
static Batch *claim_batch(TraceReader *reader) {
    pthread_mutex_lock(&reader->lock);
    while (!reader->stopping &&
           (reader->begun - reader->released == RING_SIZE || reader->bytes_ahead > READ_AHEAD_BYTES))
        pthread_cond_wait(&reader->batch_released, &reader->lock);
    Batch *batch = reader->stopping ? NULL : &reader->ring[reader->begun++ % RING_SIZE];
    pthread_mutex_unlock(&reader->lock);
    return batch;
}

static void read_batch(LineReader *source, Batch *batch) {
    arrclear(batch->inputs);
    arrclear(batch->lines);
    batch->bytes = 0;
    do {
        Line line;
        LineStatus status = line_reader_next(source, &line, &batch->fault);
        batch->last = status != LINE_READ;
        if (status == LINE_READ) {
            const char *text = arena_copy(&batch->texts, line.text, line.length + 1);
            arrput(batch->inputs, ((ParserInput){text, line.length, line.indent, &batch->results}));
            arrput(batch->lines, ((TraceLine){.number = line.number, .progress = line_reader_progress(source)}));
            batch->bytes += line.length;
        } else if (status != LINE_END) {
            arrput(batch->lines, ((TraceLine){.frame = NO_FRAME, .fault = &batch->fault}));
        }
    } while (!batch->last && batch->bytes < BATCH_BYTES && !line_reader_may_wait(source));
}

static Batch *take_turn_at_reading(TraceReader *reader) {
    pthread_mutex_lock(&reader->turn);
    Batch *batch = claim_batch(reader);
    if (batch) {
        read_batch(reader->source, batch);
        pthread_mutex_lock(&reader->lock);
        reader->bytes_ahead += batch->bytes;
        reader->stopping |= batch->last;
        pthread_mutex_unlock(&reader->lock);
    }
    pthread_mutex_unlock(&reader->turn);
    return batch;
}

static void parse_batch(Parser *parser, const char *name, Batch *batch) {
    for (size_t i = 0; i < arrlenu(batch->inputs); i++) {
        TraceLine *line = &batch->lines[i];
        line->hash = XXH3_64bits(batch->inputs[i].text, batch->inputs[i].length);
        Error error;
        if (!parse_line(parser, &batch->inputs[i], line, &error)) {
            error_prefix(&error, "%s:%" PRIu64, name, line->number);
            batch->fault = error;
            batch->last = true;
            line->fault = &batch->fault;
            arrsetlen(batch->lines, i + 1);
            break;
        }
    }
    arena_reset(&batch->texts);
}

static void *work(void *context) {
    TraceReader *reader = context;
    Parser parser = {.space = (Space)reader->header.space};
    for (Batch *batch; (batch = take_turn_at_reading(reader));) {
        parse_batch(&parser, trace_reader_name(reader), batch);
        pthread_mutex_lock(&reader->lock);
        batch->parsed = true;
        reader->stopping |= batch->last;
        pthread_mutex_unlock(&reader->lock);
        pthread_cond_signal(&reader->batch_parsed);
    }
    parser_free(&parser);
    return NULL;
}

static bool read_header(TraceReader *reader, Error *error) {
    Line line;
    LineStatus status = line_reader_next(reader->source, &line, error);
    if (status == LINE_END)
        return fail_input(error, "%s:1: the file is empty; a trace starts with a header", trace_reader_name(reader));
    if (status != LINE_READ)
        return false;
    Parser parser = {0};
    ParserInput input = {line.text, line.length, line.indent, &reader->header_arena};
    bool ok = parse_header(&parser, &input, &reader->header, error);
    parser_free(&parser);
    reader->header.number = line.number;
    reader->header.hash = XXH3_64bits(line.text, line.length);
    return ok || fail_within(error, "%s:%" PRIu64, trace_reader_name(reader), line.number);
}

static bool start_workers(TraceReader *reader, Error *error) {
    unsigned wanted = MIN(parallel_thread_count(), MAX_WORKERS);
    int failure = 0;
    while (reader->worker_count < wanted && !failure) {
        failure = pthread_create(&reader->workers[reader->worker_count], NULL, work, reader);
        reader->worker_count += !failure;
    }
    return reader->worker_count > 0 || fail_system(error, "cannot start a thread: %s", strerror(failure));
}

TraceReader *trace_reader_open(const char *path, const char *lines_path, Error *error) {
    LineReader *source = line_reader_open(lines_path ? lines_path : path, MAX_LINE_BYTES, error);
    if (!source)
        return NULL;
    if (lines_path)
        line_reader_rename(source, path);
    TraceReader *reader = NEW(TraceReader);
    reader->source = source;
    pthread_mutex_init(&reader->turn, NULL);
    pthread_mutex_init(&reader->lock, NULL);
    pthread_cond_init(&reader->batch_parsed, NULL);
    pthread_cond_init(&reader->batch_released, NULL);
    if (read_header(reader, error) && start_workers(reader, error))
        return reader;
    trace_reader_close(reader);
    return NULL;
}

static void stop_workers(TraceReader *reader) {
    pthread_mutex_lock(&reader->lock);
    reader->stopping = true;
    pthread_mutex_unlock(&reader->lock);
    pthread_cond_broadcast(&reader->batch_released);
    line_reader_cancel(reader->source);
    for (unsigned i = 0; i < reader->worker_count; i++)
        pthread_join(reader->workers[i], NULL);
}

void trace_reader_close(TraceReader *reader) {
    if (!reader)
        return;
    stop_workers(reader);
    for (Batch *batch = reader->ring; batch < reader->ring + RING_SIZE; batch++) {
        arrfree(batch->inputs);
        arrfree(batch->lines);
        arena_free(&batch->texts);
        arena_free(&batch->results);
    }
    pthread_mutex_destroy(&reader->turn);
    pthread_mutex_destroy(&reader->lock);
    pthread_cond_destroy(&reader->batch_parsed);
    pthread_cond_destroy(&reader->batch_released);
    arena_free(&reader->header_arena);
    line_reader_close(reader->source);
    free(reader);
}

const TraceHeader *trace_reader_header(const TraceReader *reader) {
    return &reader->header;
}

const char *trace_reader_name(const TraceReader *reader) {
    return line_reader_name(reader->source);
}

static void release_batch(TraceReader *reader, Batch *batch) {
    arena_reset(&batch->results);
    pthread_mutex_lock(&reader->lock);
    batch->parsed = false;
    reader->bytes_ahead -= batch->bytes;
    reader->released++;
    pthread_mutex_unlock(&reader->lock);
    pthread_cond_signal(&reader->batch_released);
}

List trace_reader_next(TraceReader *reader) {
    Batch *batch = &reader->ring[reader->released % RING_SIZE];
    if (reader->consumer_has_batch) {
        if (batch->last)
            return (List){0};
        release_batch(reader, batch);
        batch = &reader->ring[reader->released % RING_SIZE];
    }
    pthread_mutex_lock(&reader->lock);
    while (!batch->parsed)
        pthread_cond_wait(&reader->batch_parsed, &reader->lock);
    pthread_mutex_unlock(&reader->lock);
    reader->consumer_has_batch = true;
    return (List){batch->lines, arrlenu(batch->lines)};
}
