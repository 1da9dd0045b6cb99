#include "stats/identities.h"
#include "support/testing.h"

// Ten pages, four of them resident before.
static const FrameStats before = {.counters = {[COUNTER_PAGES_MAPPED] = 3, [COUNTER_LRU_RETAINED] = 1}};
static const FrameStats sound = {.counters = {
                                     [COUNTER_PAGES_POOL] = 10,
                                     [COUNTER_PAGES_REQUESTED] = 5,
                                     [COUNTER_PAGES_MAPPED] = 5,
                                     [COUNTER_PAGES_NEW] = 3,
                                     [COUNTER_PAGES_STATIC_CACHED] = 2,
                                     [COUNTER_PAGES_DYNAMIC_CACHED] = 1,
                                     [COUNTER_PAGES_DYNAMIC_INVALIDATED] = 1,
                                     [COUNTER_LRU_RETAINED] = 1,
                                     [COUNTER_LRU_FREE] = 4,
                                     [COUNTER_LRU_DROPPED] = 1,
                                     [COUNTER_CAUSES_FIRST_USE] = 3,
                                     [COUNTER_CAUSES_WPO] = 1,
                                 }};

TEST(each_identity_breaks_alone) {
    const CounterId nudged[IDENTITY_COUNT] = {
        COUNTER_PAGES_OVERFLOW,
        COUNTER_PAGES_STATIC_INVALIDATED,
        COUNTER_PAGES_DYNAMIC_CACHED,
        COUNTER_LRU_FREE,
        COUNTER_LRU_EXPIRED,
        COUNTER_CAUSES_RECEIVER_MASK,
        COUNTER_LRU_CHURN,
        COUNTER_NON_NANITE_DRAWN,
    };
    const char *broken[IDENTITY_COUNT];
    assert_int_equal(identities_broken(&sound, &before, broken), 0);
    for (size_t i = 0; i < IDENTITY_COUNT; i++) {
        FrameStats frame = sound;
        frame.counters[nudged[i]]++;
        assert_int_equal(identities_broken(&frame, &before, broken), 1);
        assert_contains(broken[0],
                        nudged[i] == COUNTER_CAUSES_RECEIVER_MASK ? "causes" : counter_table[nudged[i]].name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_identity_breaks_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
