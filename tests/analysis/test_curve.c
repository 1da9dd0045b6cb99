#include "support/testing.h"

#include "analysis/curve.h"
#include "base/maths.h"
#include "base/memory.h"

enum { MAX_PAGES = 200, FRAMES = 80, NEVER = 1 << 30 };

typedef struct {
    int64_t number;
    uint64_t requested[MAX_PAGES], dropped[MAX_PAGES], held[MAX_PAGES];
    size_t requested_count, dropped_count, held_count;
} Frame;

typedef struct {
    Frame frames[FRAMES];
    size_t page_count;
    int64_t max_age;
    uint64_t warmup;
} Stream;

// One pool of one size, simulated slot by slot.
typedef struct {
    bool resident[MAX_PAGES];
    int64_t last_frame[MAX_PAGES];
    int64_t keep[MAX_PAGES]; // the lowest is evicted first
    size_t used;
    uint64_t new_pages, overflow;
} Pool;

static uint64_t random_below(uint64_t *seed, uint64_t limit) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (*seed >> 33) % limit;
}

static void fill_stream(Stream *stream, uint64_t seed) {
    *stream = (Stream){.page_count = 4 + random_below(&seed, MAX_PAGES - 4)};
    stream->max_age = random_below(&seed, 2) ? 1000 : (int64_t)random_below(&seed, 12);
    stream->warmup = random_below(&seed, 3) ? 0 : 10;
    uint64_t density = 2 + random_below(&seed, 30);
    uint64_t drop_rate = random_below(&seed, 3) * 3;
    int64_t number = 5;
    for (Frame *frame = stream->frames; frame < stream->frames + FRAMES; frame++) {
        frame->number = number += random_below(&seed, 10) ? 1 : 4;
        uint64_t chance = random_below(&seed, random_below(&seed, 20) ? density : 80);
        uint64_t drop_chance = random_below(&seed, 25) ? drop_rate : 20 * drop_rate;
        for (uint64_t page = 0; page < stream->page_count; page++) {
            if (random_below(&seed, 100) < (page % 5 == 0 ? 3 * chance : chance))
                frame->requested[frame->requested_count++] = page;
            if (random_below(&seed, 100) < drop_chance)
                frame->dropped[frame->dropped_count++] = page;
            if (page % 3 == 0 && number % 16 > 5)
                frame->held[frame->held_count++] = page;
        }
    }
}

static ptrdiff_t index_in(const uint64_t *pages, size_t count, uint64_t page) {
    for (size_t i = 0; i < count; i++)
        if (pages[i] == page)
            return (ptrdiff_t)i;
    return -1;
}

// Whether a page last requested in frame `last` is lost before the requests of frame `now`.
static bool is_lost_before(const Stream *stream, size_t now, uint64_t page, int64_t last) {
    const Frame *frame = &stream->frames[now];
    bool follows_gap = now > 0 && frame->number - 1 > frame[-1].number;
    return index_in(frame->dropped, frame->dropped_count, page) >= 0 ||
           (follows_gap && frame->number - 1 - last > stream->max_age);
}

static bool expires_in(const Stream *stream, size_t now, uint64_t page, int64_t last) {
    const Frame *frame = &stream->frames[now];
    return frame->number - last > stream->max_age && index_in(frame->held, frame->held_count, page) < 0;
}

// When a page requested in frame `now` could hit again.
static int64_t next_use(const Stream *stream, size_t now, uint64_t page) {
    int64_t last = stream->frames[now].number;
    for (size_t later = now + 1; later < FRAMES && !is_lost_before(stream, later, page, last); later++) {
        ptrdiff_t index = index_in(stream->frames[later].requested, stream->frames[later].requested_count, page);
        if (index >= 0)
            return (int64_t)later * MAX_PAGES + index;
        if (expires_in(stream, later, page, last))
            break;
    }
    return NEVER;
}

static void release(Pool *pool, uint64_t page) {
    pool->used -= pool->resident[page];
    pool->resident[page] = false;
}

static void evict(Pool *pool, int64_t frame) {
    size_t victim = MAX_PAGES;
    for (size_t page = 0; page < MAX_PAGES; page++)
        if (pool->resident[page] && pool->last_frame[page] < frame &&
            (victim == MAX_PAGES || pool->keep[page] < pool->keep[victim]))
            victim = page;
    if (victim < MAX_PAGES)
        release(pool, victim);
}

static void simulate_frame(Pool *pool, size_t size, const Stream *stream, size_t now, bool optimal) {
    const Frame *frame = &stream->frames[now];
    bool counted = frame->number - stream->frames[0].number >= (int64_t)stream->warmup;
    for (size_t page = 0; page < stream->page_count; page++)
        if (pool->resident[page] && is_lost_before(stream, now, page, pool->last_frame[page]))
            release(pool, page);
    for (size_t i = 0; i < frame->requested_count; i++) {
        uint64_t page = frame->requested[i];
        pool->last_frame[page] = frame->number;
        pool->keep[page] = optimal ? -next_use(stream, now, page) : (int64_t)(now * MAX_PAGES + i);
    }
    for (size_t page = 0; page < stream->page_count; page++)
        if (pool->resident[page] && expires_in(stream, now, page, pool->last_frame[page]))
            release(pool, page);
    for (size_t i = 0; i < frame->requested_count; i++) {
        if (pool->resident[frame->requested[i]])
            continue;
        if (pool->used == size)
            evict(pool, frame->number);
        bool fits = pool->used < size;
        pool->resident[frame->requested[i]] = fits;
        pool->used += fits;
        pool->new_pages += counted && fits;
        pool->overflow += counted && !fits;
    }
}

static Pool simulate(const Stream *stream, size_t size, bool optimal) {
    Pool pool = {0};
    for (size_t now = 0; now < FRAMES; now++)
        simulate_frame(&pool, size, stream, now, optimal);
    return pool;
}

static Curve curve_of(const Stream *stream, size_t optimal_limit) {
    RequestLog *log = request_log_create(stream->max_age);
    Error error;
    for (const Frame *frame = stream->frames; frame < stream->frames + FRAMES; frame++) {
        RequestFrame requests = {frame->number,        frame->requested, frame->requested_count, frame->dropped,
                                 frame->dropped_count, frame->held,      frame->held_count};
        assert_true(request_log_add(log, &requests, &error));
    }
    Curve curve = curve_compute(log, (CurveOptions){stream->warmup, optimal_limit});
    request_log_free(log);
    return curve;
}

TEST(every_size_equals_a_plain_simulation) {
    static Stream stream;
    for (uint64_t seed = 1; seed <= 30; seed++) {
        fill_stream(&stream, seed);
        size_t optimal_limit = seed % 4 ? MAX_PAGES : 20;
        Curve curve = curve_of(&stream, optimal_limit);
        for (size_t size = 1; size <= stream.page_count + 1; size++) {
            Pool lru = simulate(&stream, size, false);
            assert_int_equal(curve_at(curve.lru, size), lru.new_pages);
            assert_int_equal(curve_at(curve.overflow, size), lru.overflow);
            assert_int_equal(lru.overflow == 0, size >= curve.peak_requests);
            if (size <= optimal_limit && (size < 12 || size % 5 == seed % 5))
                assert_int_equal(curve_at(curve.optimal, size), simulate(&stream, size, true).new_pages);
        }
        curve_free(&curve);
    }
}

// By hand, with three slots: LRU misses 7 0 1 2 3 4 2 3 0 1 0 7, and the optimum 7 0 1 2 3 4 0 1 7.
TEST(a_small_example_holds) {
    static const uint64_t pages[] = {7, 0, 1, 2, 0, 3, 0, 4, 2, 3, 0, 3, 2, 1, 2, 0, 1, 7, 0, 1};
    RequestLog *log = request_log_create(1000);
    Error error;
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        RequestFrame frame = {.frame = (int64_t)i, .requested = &pages[i], .requested_count = 1};
        assert_true(request_log_add(log, &frame, &error));
    }
    Curve curve = curve_compute(log, (CurveOptions){.optimal_limit = 3});
    assert_int_equal(curve_at(curve.lru, 3), 12);
    assert_int_equal(curve_at(curve.optimal, 3), 9);
    assert_int_equal(curve_at(curve.lru, 1000000), 6);
    curve_free(&curve);
    request_log_free(log);
}

TEST(too_many_requests_are_refused_before_any_is_read) {
    RequestLog *log = request_log_create(3);
    Error error;
    assert_false(request_log_add(log, &(RequestFrame){.requested_count = 1000000001}, &error));
    assert_contains(error.message, "more than 1000000000 requests");
    request_log_free(log);
}

TEST(the_pool_for_a_load_is_the_smallest_within_it) {
    assert_int_equal(pool_for_load(85, 0.85), 100);
    assert_int_equal(pool_for_load(86, 0.85), 102);
    assert_int_equal(pool_for_load(86, 0), 86);
    assert_int_equal(pool_for_load(0, 0.85), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_equals_a_plain_simulation),
        cmocka_unit_test(a_small_example_holds),
        cmocka_unit_test(too_many_requests_are_refused_before_any_is_read),
        cmocka_unit_test(the_pool_for_a_load_is_the_smallest_within_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
