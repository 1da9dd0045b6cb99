// A still camera requests the same pages in every frame, so the engine's policy shows when each is invalidated.
#include "support/patrol.h"

enum { FIRST_MOVE = 4, LAST_MOVE = 14, LAST_FRAME = 40, BUDGET = 2, MAX_PAGES = 128 };

static const Vec3 eye = {0.3, 4, 9.1};

static const char *moving_slab(void) {
    trace_begin(320, 180);
    trace_add(0, GROUND LIGHT("sun", "directional", "'direction':[0,-1,0]")
                     ADD("slab", "box", "'position':[0,1,3],'scale':[5,0.2,7]")
                         CAMERA("'position':[0.3,4,9.1],'look_at':[0,0,4]"));
    for (int frame = FIRST_MOVE; frame <= LAST_MOVE; frame++)
        trace_add(frame, UPDATE("slab", "'position':[%g,1,3]"), (frame - FIRST_MOVE + 1) * 0.4);
    return trace_end(LAST_FRAME);
}

#define NOW (-1e9)
#define LATER 1e9

// A place in the budget, lowest first; or one of the above.
typedef double RedrawRule(const PageRecord *page, int waited);

static double oldest(const PageRecord *page __attribute__((unused)), int waited) {
    return -waited;
}

static double oldest_with_deadline(const PageRecord *page, int waited) {
    return waited >= 3 ? NOW : oldest(page, waited);
}

static double closest(const PageRecord *page, int waited) {
    return distance_to_page(eye, page) / (waited + 1);
}

static double throttle(const PageRecord *page, int waited) {
    return waited >= MIN(floor(distance_to_page(eye, page) / 2), 3) ? oldest(page, waited) : LATER;
}

typedef struct {
    PageState pending[MAX_PAGES];
    int waited[MAX_PAGES];
} Backlog;

static bool is_redrawn(const double *places, size_t count, size_t index) {
    size_t ahead = 0;
    for (size_t i = 0; i < count; i++)
        ahead += places[i] != NOW && (places[i] < places[index] || (places[i] == places[index] && i < index));
    return places[index] == NOW || (places[index] != LATER && ahead < BUDGET);
}

static void check_frame(Backlog *backlog, RedrawRule *schedule, const SeenFrame *engine, const SeenFrame *deferring) {
    size_t count = arrlenu(engine->pages);
    assert_in_range(count, 1, MAX_PAGES);
    double places[MAX_PAGES];
    for (size_t i = 0; i < count; i++) {
        backlog->pending[i] = MAX(backlog->pending[i], engine->pages[i].state);
        places[i] = backlog->pending[i] == PAGE_STATE_CACHED ? LATER : schedule(&engine->pages[i], backlog->waited[i]);
    }
    uint64_t deferred = 0;
    for (size_t i = 0; i < count; i++) {
        bool redrawn = is_redrawn(places, count, i);
        assert_int_equal(deferring->pages[i].state, redrawn ? backlog->pending[i] : PAGE_STATE_CACHED);
        backlog->pending[i] = redrawn ? PAGE_STATE_CACHED : backlog->pending[i];
        backlog->waited[i] = backlog->pending[i] == PAGE_STATE_CACHED ? 0 : backlog->waited[i] + 1;
        deferred += backlog->pending[i] != PAGE_STATE_CACHED;
    }
    assert_int_equal(deferring->stats.counters[COUNTER_PAGES_DEFERRED], deferred);
}

TEST(redraws_are_those_of_a_plain_model) {
    static const struct {
        const char *settings;
        RedrawRule *schedule;
    } cases[] = {
        {"oldest", oldest},
        {"oldest sim.InvalidationPolicy.deadline=3", oldest_with_deadline},
        {"closest", closest},
        {"throttle sim.InvalidationPolicy.metres=2 sim.InvalidationPolicy.longest=3", throttle},
    };
    const char *trace = moving_slab();
    const History *engine = replay_file(trace, PATROL_SETTINGS " MaxPhysicalPages=128");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const History *deferring = replay_file(
            trace, textf(PATROL_SETTINGS " MaxPhysicalPages=128 sim.InvalidationBudget=%d sim.InvalidationPolicy=%s",
                         BUDGET, cases[i].settings));
        Backlog backlog = {0};
        for (size_t frame = FIRST_MOVE; frame <= LAST_FRAME; frame++)
            check_frame(&backlog, cases[i].schedule, &engine->frames[frame], &deferring->frames[frame]);
        assert_true(counter_max(deferring, 0, "pages.deferred") > BUDGET);
        assert_true(deferring->frames[LAST_MOVE].stats.depth_hash != engine->frames[LAST_MOVE].stats.depth_hash);
        assert_int_equal(deferring->frames[LAST_FRAME].stats.depth_hash, engine->frames[LAST_FRAME].stats.depth_hash);
    }
}

TEST(without_a_budget_nothing_waits_its_turn) {
    const char *trace = moving_slab();
    const History *engine = replay_file(trace, "MaxPhysicalPages=128");
    assert_same_frames(engine, replay_file(trace, "MaxPhysicalPages=128 sim.InvalidationPolicy=closest"));
}

TEST(a_receiver_mask_still_redraws_the_dynamic_layer) {
    const char *trace = moving_slab();
    const History *engine = replay_file(trace, "MaxPhysicalPages=128");
    const History *frozen =
        replay_file(trace, "MaxPhysicalPages=128 sim.InvalidationPolicy=oldest sim.InvalidationBudget=0");
    uint64_t invalidated = counter_at(engine, FIRST_MOVE, "pages.static_invalidated");
    assert_true(invalidated > 0);
    assert_int_equal(counter_at(frozen, LAST_FRAME, "pages.deferred"), invalidated);
    assert_int_equal(counter_total(frozen, FIRST_MOVE, "pages.static_invalidated"), 0);
    assert_int_equal(counter_total(frozen, FIRST_MOVE + 1, "causes.receiver_mask"),
                     counter_total(engine, FIRST_MOVE + 1, "pages.dynamic_invalidated"));
}

TEST(verify_puts_the_stale_pixels_down_to_deferral) {
    const char *run =
        textf("run %s -o /dev/null --verify --set UseReceiverMaskDirectional=0 --frames %d", moving_slab(), LAST_MOVE);
    assert_int_equal(number_at(vsmsim_json("%s", run), "total.stale.pixels"), 0);
    const cJSON *deferring = vsmsim_json("%s --set sim.InvalidationPolicy=oldest --set sim.InvalidationBudget=1", run);
    assert_true(number_at(deferring, "total.stale.pixels") > 0);
    assert_int_equal(number_at(deferring, "total.stale.unexplained_pixels"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(redraws_are_those_of_a_plain_model),
        cmocka_unit_test(without_a_budget_nothing_waits_its_turn),
        cmocka_unit_test(a_receiver_mask_still_redraws_the_dynamic_layer),
        cmocka_unit_test(verify_puts_the_stale_pixels_down_to_deferral),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
