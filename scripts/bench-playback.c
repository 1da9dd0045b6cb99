// What reading a trace costs without the GPU. `make bench-playback` runs it on traces that it writes itself.
#include "base/clock.h"
#include "base/line_reader.h"
#include "base/memory.h"
#include "scene/playback.h"
#include "trace/parser.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <sys/resource.h>

enum { INSTANCES = 10000, MOVING_FRAMES = 300, LONG_FRAMES = 100000 };

static void require(bool ok, const Error *error) {
    if (!ok) {
        error_print(error);
        exit(error->status);
    }
}

static double processor_seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static FILE *begin_trace(const char *path) {
    FILE *file = fopen(path, "w");
    require(file != NULL, &(Error){STATUS_SYSTEM_FAILED, "cannot write the scratch trace"});
    fputs("{\"format\":\"vsmsim-trace\",\"version\":1}\n", file);
    fputs("{\"frame\":0,\"events\":[{\"op\":\"mesh\",\"id\":\"box\",\"shape\":\"box\"}", file);
    for (int i = 0; i < INSTANCES; i++)
        fprintf(file, ",{\"op\":\"add\",\"id\":\"bit%d\",\"mesh\":\"box\"}", i);
    fputs("]}\n", file);
    return file;
}

static void write_array(FILE *file, const char *name, int count, int decimals, double size) {
    fprintf(file, ",\"%s\":[", name);
    for (int i = 0; i < count; i++)
        fprintf(file, "%s%.*f", i ? "," : "", decimals, (drand48() - 0.5) * size);
    fputs("]", file);
}

static void write_moves(const char *path, int decimals, bool rotations) {
    FILE *file = begin_trace(path);
    for (int frame = 1; frame <= MOVING_FRAMES; frame++) {
        fprintf(file, "{\"frame\":%d,\"events\":[{\"op\":\"move\",\"ids\":[", frame);
        for (int i = 0; i < INSTANCES; i++)
            fprintf(file, "%s\"bit%d\"", i ? "," : "", i);
        fputs("]", file);
        write_array(file, "positions", 3 * INSTANCES, decimals, 120);
        if (rotations)
            write_array(file, "rotations", 4 * INSTANCES, decimals, 2);
        fputs("}]}\n", file);
    }
    fclose(file);
}

// Each frame brings a mesh, an instance and a light with new ids, and removes those of 100 frames before.
static void write_streaming(const char *path) {
    FILE *file = begin_trace(path);
    for (int frame = 1; frame <= LONG_FRAMES; frame++) {
        fprintf(file,
                "{\"frame\":%d,\"events\":[{\"op\":\"mesh\",\"id\":%d,\"shape\":\"box\"},{\"op\":\"add\",\"id\":%d,"
                "\"mesh\":%d},{\"op\":\"light\",\"id\":-%d,\"type\":\"point\"}",
                frame, frame, frame, frame, frame);
        int old = frame - 100;
        if (old > 0)
            fprintf(file,
                    ",{\"op\":\"remove\",\"id\":%d},{\"op\":\"remove\",\"mesh\":%d},{\"op\":\"remove\",\"id\":-%d}",
                    old, old, old);
        fputs("]}\n", file);
    }
    fclose(file);
}

static void write_still(const char *path) {
    FILE *file = begin_trace(path);
    fprintf(file, "{\"frame\":%d}\n", LONG_FRAMES);
    fclose(file);
}

static void time_playback(const char *title, const char *path, int frames) {
    Error error;
    Playback *playback = playback_open(&(PlaybackOptions){.path = path, .without_clusters = true}, &error);
    require(playback && playback_next(playback, &error) == PLAYBACK_FRAME, &error);
    double wall = clock_seconds(), early_peak = 0;
    double caller = processor_seconds(CLOCK_THREAD_CPUTIME_ID), all = processor_seconds(CLOCK_PROCESS_CPUTIME_ID);
    for (int frame = 1; frame <= frames; frame++) {
        require(playback_next(playback, &error) == PLAYBACK_FRAME, &error);
        early_peak = frame == frames / 10 ? peak_megabytes() : early_peak;
    }
    caller = processor_seconds(CLOCK_THREAD_CPUTIME_ID) - caller;
    all = processor_seconds(CLOCK_PROCESS_CPUTIME_ID) - all;
    printf("%-36s %10.0f %10.2f %10.2f %8.1f %8.1f\n", title, frames / (clock_seconds() - wall), caller * 1e6 / frames,
           (all - caller) * 1e6 / frames, early_peak, peak_megabytes());
    playback_close(playback);
}

static Arena arena;

static void *allocate_in_arena(size_t bytes) {
    return arena_allocate(&arena, bytes);
}

static void free_nothing(void *block) {
    (void)block;
}

// cJSON only builds its tree here, while the trace's parser also checks values and hashes ids.
static void compare_parsers(const char *path) {
    Error error;
    LineReader *reader = line_reader_open(path, MAX_LINE_BYTES, &error);
    require(reader != NULL, &error);
    cJSON_InitHooks(&(cJSON_Hooks){allocate_in_arena, free_nothing});
    Parser parser = {0};
    double megabytes = 0, ours = 0, theirs = 0;
    for (Line line; line_reader_next(reader, &line, &error) == LINE_READ;) {
        if (line.number <= 2)
            continue;
        double start = processor_seconds(CLOCK_THREAD_CPUTIME_ID);
        require(parse_line(&parser, &(ParserInput){line.text, line.length, 0, &arena}, &(TraceLine){0}, &error),
                &error);
        arena_reset(&arena);
        double middle = processor_seconds(CLOCK_THREAD_CPUTIME_ID);
        require(cJSON_Parse(line.text) != NULL, &(Error){STATUS_BAD_INPUT, "cJSON refused a line"});
        arena_reset(&arena);
        ours += middle - start;
        theirs += processor_seconds(CLOCK_THREAD_CPUTIME_ID) - middle;
        megabytes += (double)line.length / 1e6;
    }
    printf("  one thread parses %.0f MB/s; cJSON with an arena %.0f MB/s\n", megabytes / ours, megabytes / theirs);
    parser_free(&parser);
    line_reader_close(reader);
}

int main(int argc, char **argv) {
    require(argc == 2, &(Error){STATUS_BAD_INPUT, "usage: bench-playback SCRATCH_FILE"});
    const char *path = argv[1];
    printf("%-36s %10s %10s %10s %8s %8s\n", "10,000 instances", "frames/s", "caller us", "parsers us", "MB, 10%",
           "MB, end");
    write_still(path);
    time_playback("still", path, LONG_FRAMES);
    write_streaming(path);
    time_playback("streaming in and out", path, LONG_FRAMES);
    write_moves(path, 4, false);
    time_playback("all move, 4 decimals", path, MOVING_FRAMES);
    compare_parsers(path);
    write_moves(path, 16, true);
    time_playback("all move and turn, 16 decimals", path, MOVING_FRAMES);
    compare_parsers(path);
    return remove(path);
}
