#include "settings/pool_memory.h"
#include "support/testing.h"

// The engine's pool of 4,096 pages is two layers of 16,384 by 4,096 depths, and its HZB is 8,192 by 2,048 with mips.
TEST(memory_has_the_layers_the_hzb_and_three_tables) {
    double bytes = 2.0 * 16384 * 4096 * 4 + 3 * (6 << 20);
    for (int mip = 0; mip < 7; mip++)
        bytes += (8192 >> mip) * (2048 >> mip) * 4;
    assert_near(pool_mebibytes(4096), bytes / (1 << 20), 0.05);
    assert_near(pool_mebibytes(4096 - 127), pool_mebibytes(4096), 0);
    assert_near(pool_mebibytes(0), 0, 0);
}

TEST(a_budget_holds_whole_rows) {
    assert_near(pool_in_whole_rows(128), 128, 0);
    assert_near(pool_in_whole_rows(129), 256, 0);
    assert_near(pool_within(1), 0, 0);
    for (int pages = 128; pages <= 32768; pages += 128) {
        assert_near(pool_within(pool_mebibytes(pages)), pages, 0);
        assert_near(pool_within(pool_mebibytes(pages) - 0.1), pages - 128, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_has_the_layers_the_hzb_and_three_tables),
        cmocka_unit_test(a_budget_holds_whole_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
