// Times `curve`'s two steps on files of six million requests. `make bench-curve` runs it.
#include "analysis/curve.h"
#include "base/maths.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum { FRAMES = 6000, FRAME_REQUESTS = 1000, REPEATS = 3, LARGEST_POOL = 32768 };

typedef void Stream(uint64_t pages[FRAME_REQUESTS], int frame, uint64_t *seed);

static double random_share(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (double)(*seed >> 11) / 0x1p53;
}

// A view that pans by 2% a frame, and every 20 frames cuts to one of 12 posts.
static void patrol(uint64_t pages[FRAME_REQUESTS], int frame, uint64_t *seed) {
    uint64_t first = frame % 20 ? pages[0] + 20 : (uint64_t)(12 * random_share(seed) * random_share(seed)) * 2000;
    for (size_t i = 0; i < FRAME_REQUESTS; i++)
        pages[i] = first + i;
}

// Each request drawn anew from 100,000 pages: far less coherent than any camera.
static void scatter(uint64_t pages[FRAME_REQUESTS], int frame, uint64_t *seed) {
    (void)frame;
    for (size_t i = 0; i < FRAME_REQUESTS; i++)
        pages[i] = 100 * i + (uint64_t)exp2(random_share(seed) * log2(100));
}

static bool write_requests(const char *path, Stream *stream) {
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    uint64_t pages[FRAME_REQUESTS];
    uint64_t seed = 1;
    fputs("frame,page\n", file);
    for (int frame = 0; frame < FRAMES; frame++) {
        stream(pages, frame, &seed);
        for (size_t i = 0; i < FRAME_REQUESTS; i++)
            fprintf(file, "%d,%" PRIu64 "\n", frame, pages[i] * UINT64_C(0xd1342543de82ef95));
    }
    return fclose(file) == 0;
}

static bool ignore_frame(void *context, const RequestFrame *frame, Error *error) {
    (void)context, (void)frame, (void)error;
    return true;
}

// Processor time, summed over threads. A negative limit only parses.
static double best_seconds(const char *path, int optimal_limit) {
    double best = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        Error error;
        clock_t start = clock();
        RequestLog *log = request_log_create(1000);
        if (!(optimal_limit < 0 ? requests_file_read(path, UINT64_MAX, ignore_frame, NULL, &error)
                                : request_log_read(log, path, UINT64_MAX, &error))) {
            error_print(&error);
            exit(error.status);
        }
        Curve curve = curve_compute(log, (CurveOptions){.optimal_limit = (size_t)MAX(optimal_limit, 0)});
        curve_free(&curve);
        request_log_free(log);
        best = fmin(best, (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    return best;
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "bench-requests.csv";
    static const struct {
        const char *name;
        Stream *stream;
    } streams[] = {{"patrol", patrol}, {"scatter", scatter}};
    printf("%-8s %12s %20s %20s\n", "stream", "parse only", "parse and LRU", "and the optimum");
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        if (!write_requests(path, streams[i].stream)) {
            perror(path);
            return STATUS_SYSTEM_FAILED;
        }
        double parse = best_seconds(path, -1);
        double lru = best_seconds(path, 0);
        double both = best_seconds(path, LARGEST_POOL);
        printf("%-8s %10.2f s %10.2f s (%.2fx) %10.2f s (%.2fx)\n", streams[i].name, parse, lru, lru / parse, both,
               both / parse);
    }
    return remove(path) == 0 ? STATUS_OK : STATUS_SYSTEM_FAILED;
}
