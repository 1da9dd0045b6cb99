#include "trace/reader.h"

#include "base/line_reader.h"
#include "base/memory.h"
#include "base/read_ahead.h"
#include "trace/parser.h"

#include <inttypes.h>
#include <xxhash.h>

enum {
    BLOCK_BYTES = 64 << 10,      // a block ends with the line that passes this
    READ_AHEAD_BYTES = 16 << 20, // no further block is begun past this much text
};

typedef struct {
    ParserInput *inputs;
    TraceLine *lines; // one for each input, and one more when reading failed
    Arena texts, results;
    Error fault;
    bool last;
} LineBlock;

struct TraceReader {
    LineReader *source;
    TraceHeader header;
    Arena header_arena;
    ReadAhead *ahead;
    Parser parsers[READ_AHEAD_WORKERS];
    LineBlock blocks[READ_AHEAD_BLOCKS];
    LineBlock *taken; // by the consumer
};

static bool read_block(void *context, size_t index, size_t *bytes) {
    TraceReader *reader = context;
    LineReader *source = reader->source;
    LineBlock *block = &reader->blocks[index];
    arrclear(block->inputs);
    arrclear(block->lines);
    do {
        Line line;
        LineStatus status = line_reader_next(source, &line, &block->fault);
        block->last = status != LINE_READ;
        if (status == LINE_READ) {
            const char *text = arena_copy(&block->texts, line.text, line.length + 1);
            arrput(block->inputs, ((ParserInput){text, line.length, line.indent, &block->results}));
            arrput(block->lines, ((TraceLine){.number = line.number, .progress = line_reader_progress(source)}));
            *bytes += line.length;
        } else if (status != LINE_END) {
            arrput(block->lines, ((TraceLine){.frame = NO_FRAME, .fault = &block->fault}));
        }
    } while (!block->last && *bytes < BLOCK_BYTES && !line_reader_may_wait(source));
    return !block->last;
}

static bool parse_block(void *context, size_t index, size_t worker) {
    TraceReader *reader = context;
    Parser *parser = &reader->parsers[worker];
    LineBlock *block = &reader->blocks[index];
    for (size_t i = 0; i < arrlenu(block->inputs); i++) {
        TraceLine *line = &block->lines[i];
        line->hash = XXH3_64bits(block->inputs[i].text, block->inputs[i].length);
        Error error;
        if (!parse_line(parser, &block->inputs[i], line, &error)) {
            error_prefix(&error, "%s:%" PRIu64, trace_reader_name(reader), line->number);
            block->fault = error;
            block->last = true;
            line->fault = &block->fault;
            arrsetlen(block->lines, i + 1);
            break;
        }
    }
    arena_reset(&block->texts);
    return !block->last;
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
    for (size_t i = 0; i < READ_AHEAD_WORKERS; i++)
        reader->parsers[i].space = (Space)reader->header.space;
    reader->ahead = read_ahead_start((ReadAheadJob){reader, read_block, parse_block, READ_AHEAD_BYTES}, error);
    return reader->ahead;
}

TraceReader *trace_reader_open(const char *path, const char *lines_path, Error *error) {
    LineReader *source = line_reader_open(lines_path ? lines_path : path, MAX_LINE_BYTES, error);
    if (!source)
        return NULL;
    if (lines_path)
        line_reader_rename(source, path);
    TraceReader *reader = NEW(TraceReader);
    reader->source = source;
    if (read_header(reader, error) && start_workers(reader, error))
        return reader;
    trace_reader_close(reader);
    return NULL;
}

void trace_reader_close(TraceReader *reader) {
    if (!reader)
        return;
    line_reader_cancel(reader->source);
    read_ahead_stop(reader->ahead);
    for (size_t i = 0; i < READ_AHEAD_WORKERS; i++)
        parser_free(&reader->parsers[i]);
    for (LineBlock *block = reader->blocks; block < reader->blocks + READ_AHEAD_BLOCKS; block++) {
        arrfree(block->inputs);
        arrfree(block->lines);
        arena_free(&block->texts);
        arena_free(&block->results);
    }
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

List trace_reader_next(TraceReader *reader) {
    if (reader->taken && reader->taken->last)
        return (List){0};
    if (reader->taken) {
        arena_reset(&reader->taken->results);
        read_ahead_release(reader->ahead);
    }
    reader->taken = &reader->blocks[read_ahead_next(reader->ahead)];
    return (List){reader->taken->lines, arrlenu(reader->taken->lines)};
}
