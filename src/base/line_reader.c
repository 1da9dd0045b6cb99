#include "base/line_reader.h"

#include "base/file.h"
#include "base/maths.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { BLOCK_BYTES = 128 * 1024, MAGIC_BYTES = 4, CANCEL_CHECK_MILLISECONDS = 20 };

struct LineReader {
    char *name;
    int file;
    bool is_regular, started, file_ended, text_ended;
    atomic_bool cancelled;
    uint64_t file_size, file_offset;

    ZSTD_DStream *zstd; // NULL for a plain file
    ZSTD_inBuffer packed;
    bool inside_zstd_frame;
    char packed_bytes[BLOCK_BYTES];

    char *text; // [start, end) is not yet delivered, and [start, scanned) holds no line end
    size_t start, scanned, end, capacity, max_line_bytes;
    uint64_t text_bytes, lines;
};

LineReader *line_reader_open(const char *path, size_t max_line_bytes, Error *error) {
    bool is_stdin = strcmp(path, "-") == 0;
    int file = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        error_set(error, STATUS_BAD_INPUT, "%s: cannot open it: %s", path, strerror(errno));
        return NULL;
    }
    struct stat status;
    if (fstat(file, &status) != 0 || S_ISDIR(status.st_mode)) {
        error_set(error, STATUS_BAD_INPUT, "%s: this is a folder, not a file", path);
        close(file);
        return NULL;
    }
    LineReader *reader = NEW(LineReader);
    reader->name = copy_text(is_stdin ? "standard input" : path);
    reader->file = file;
    reader->is_regular = S_ISREG(status.st_mode);
    reader->file_size = reader->is_regular ? (uint64_t)status.st_size : 0;
    reader->max_line_bytes = max_line_bytes;
    reader->capacity = (size_t)2 * BLOCK_BYTES;
    reader->text = reallocate(NULL, reader->capacity);
    return reader;
}

void line_reader_close(LineReader *reader) {
    if (!reader)
        return;
    close(reader->file);
    ZSTD_freeDStream(reader->zstd);
    free(reader->text);
    free(reader->name);
    free(reader);
}

static bool wait_for_bytes(LineReader *reader, Error *error) {
    struct pollfd request = {.fd = reader->file, .events = POLLIN};
    while (!atomic_load(&reader->cancelled))
        if (reader->is_regular || poll(&request, 1, CANCEL_CHECK_MILLISECONDS) > 0)
            return true;
    return fail_system(error, "reading was cancelled");
}

// Appends up to `room` bytes of the file at `bytes + *length`.
static bool read_file(LineReader *reader, char *bytes, size_t *length, size_t room, Error *error) {
    while (!reader->file_ended) {
        if (!wait_for_bytes(reader, error))
            return false;
        ssize_t count = read(reader->file, bytes + *length, room);
        if (count >= 0) {
            *length += (size_t)count;
            reader->file_offset += (uint64_t)count;
            reader->file_ended = count == 0;
            break;
        }
        if (errno != EINTR && errno != EAGAIN)
            return fail_system(error, "cannot read the file: %s", strerror(errno));
    }
    return true;
}

static bool is_zstd(const uint8_t *magic) {
    uint32_t word = magic[0] | magic[1] << 8U | magic[2] << 16U | (uint32_t)magic[3] << 24U;
    return word == ZSTD_MAGICNUMBER || (word & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static bool read_magic(LineReader *reader, Error *error) {
    reader->started = true;
    while (reader->end < MAGIC_BYTES && !reader->file_ended)
        if (!read_file(reader, reader->text, &reader->end, MAGIC_BYTES - reader->end, error))
            return false;
    if (reader->end < MAGIC_BYTES)
        return true;
    if (memcmp(reader->text, "\x1f\x8b", 2) == 0)
        return fail_input(error, "the file is compressed with gzip; unpack it, or compress it with zstd");
    if (is_zstd((const uint8_t *)reader->text)) {
        reader->zstd = ZSTD_createDStream();
        if (!reader->zstd)
            return fail_system(error, "out of memory");
        // `zstd --long` asks for a larger window than is allowed by default.
        ZSTD_DCtx_setParameter(reader->zstd, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
        memcpy(reader->packed_bytes, reader->text, MAGIC_BYTES);
        reader->packed = (ZSTD_inBuffer){reader->packed_bytes, MAGIC_BYTES, 0};
        reader->end = 0;
    }
    return true;
}

static bool decompress(LineReader *reader, Error *error) {
    ZSTD_outBuffer output = {reader->text + reader->end, BLOCK_BYTES, 0};
    for (;;) {
        if (reader->packed.pos < reader->packed.size || reader->inside_zstd_frame) {
            size_t result = ZSTD_decompressStream(reader->zstd, &output, &reader->packed);
            if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
                return fail_system(error, "out of memory for the zstd stream's window; compress it without --long");
            if (ZSTD_isError(result))
                return fail_input(error, "the zstd stream is damaged: %s", ZSTD_getErrorName(result));
            reader->inside_zstd_frame = result != 0;
        }
        if (output.pos > 0)
            break;
        if (reader->packed.pos < reader->packed.size)
            continue;
        reader->packed.pos = reader->packed.size = 0;
        if (!read_file(reader, reader->packed_bytes, &reader->packed.size, BLOCK_BYTES, error))
            return false;
        if (reader->file_ended)
            break;
    }
    reader->end += output.pos;
    return true;
}

static void make_room(LineReader *reader) {
    if (reader->capacity - reader->end > BLOCK_BYTES)
        return;
    memmove(reader->text, reader->text + reader->start, reader->end - reader->start);
    reader->scanned -= reader->start;
    reader->end -= reader->start;
    reader->start = 0;
    size_t wanted = MIN(2 * reader->end, reader->max_line_bytes) + (size_t)2 * BLOCK_BYTES;
    if (wanted > reader->capacity) {
        reader->text = reallocate(reader->text, wanted);
        reader->capacity = wanted;
    }
}

static bool refill(LineReader *reader, Error *error) {
    if (!reader->started)
        return read_magic(reader, error);
    make_room(reader);
    size_t before = reader->end;
    if (!(reader->zstd ? decompress(reader, error) : read_file(reader, reader->text, &reader->end, BLOCK_BYTES, error)))
        return false;
    reader->text_bytes += reader->end - before;
    reader->text_ended = reader->end == before;
    return true;
}

// Moves `scanned` to the end of the next line.
static LineStatus find_line_end(LineReader *reader, Error *error) {
    for (;;) {
        const char *line_end = memchr(reader->text + reader->scanned, '\n', reader->end - reader->scanned);
        reader->scanned = line_end ? (size_t)(line_end - reader->text) : reader->end;
        if (reader->scanned - reader->start > reader->max_line_bytes) {
            error_set(error, STATUS_BAD_INPUT, "the line is longer than the limit of %zu bytes",
                      reader->max_line_bytes);
            return LINE_FAILED;
        }
        if (line_end)
            return LINE_READ;
        if (reader->text_ended && reader->inside_zstd_frame) {
            error_set(error, STATUS_BAD_INPUT, "the zstd stream is cut off here: the file was not written to its end");
            return LINE_CUT_OFF;
        }
        if (reader->text_ended)
            return reader->start < reader->end ? LINE_READ : LINE_END;
        if (!refill(reader, error))
            return LINE_FAILED;
    }
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

static Line take_line(LineReader *reader) {
    char *first = reader->text + reader->start;
    char *last = reader->text + reader->scanned;
    Line line = {.number = ++reader->lines, .has_line_end = reader->scanned < reader->end};
    reader->start = reader->scanned += line.has_line_end;
    line.has_line_end |= first < last && last[-1] == '\r';
    // Joining files leaves byte-order marks on later lines too.
    if (last - first >= 3 && memcmp(first, "\xef\xbb\xbf", 3) == 0)
        first += 3;
    for (; first < last && is_blank(*first); first++)
        line.indent++;
    while (first < last && is_blank(last[-1]))
        last--;
    *last = '\0';
    line.text = first;
    line.length = (size_t)(last - first);
    return line;
}

static bool is_utf16(const Line *line) {
    const char *text = line->text;
    return line->length >= 2 &&
           (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0 || !text[0] != !text[1]);
}

static bool check_first_line(const LineReader *reader, const Line *line, Error *error) {
    if (is_utf16(line))
        return fail_input(error, "%s:1: the file is UTF-16; save it as UTF-8", reader->name);
    if (text_starts_with(line->text, GIT_LFS_MAGIC))
        return fail_input(error, "%s:1: this is a Git LFS pointer; fetch the file with `git lfs pull`", reader->name);
    return true;
}

LineStatus line_reader_next(LineReader *reader, Line *line, Error *error) {
    do {
        LineStatus status = find_line_end(reader, error);
        if (status == LINE_CUT_OFF || status == LINE_FAILED)
            error_prefix(error, "%s:%" PRIu64, reader->name, reader->lines + 1);
        if (status != LINE_READ)
            return status;
        *line = take_line(reader);
    } while (line->length == 0);
    return line->number > 1 || check_first_line(reader, line, error) ? LINE_READ : LINE_FAILED;
}

bool line_reader_may_wait(const LineReader *reader) {
    if (reader->is_regular)
        return false;
    size_t next = reader->start;
    while (next < reader->end && (is_blank(reader->text[next]) || reader->text[next] == '\n'))
        next++;
    return !memchr(reader->text + next, '\n', reader->end - next);
}

const char *line_reader_name(const LineReader *reader) {
    return reader->name;
}

void line_reader_rename(LineReader *reader, const char *name) {
    free(reader->name);
    reader->name = copy_text(name);
}

double line_reader_progress(const LineReader *reader) {
    if (reader->file_size == 0)
        return -1;
    double consumed = (double)(reader->file_offset - (reader->packed.size - reader->packed.pos));
    double waiting = (double)(reader->end - reader->start) / (double)(reader->text_bytes + MAGIC_BYTES);
    return MIN(1, consumed * (1 - waiting) / (double)reader->file_size);
}

void line_reader_cancel(LineReader *reader) {
    atomic_store(&reader->cancelled, true);
}
