#include "base/memory.h"
#include "support/testing.h"

TEST(putting_an_entry_again_keeps_its_key) {
    enum { KEYS = 300 };
    struct {
        const char *key;
    } *names = NULL;
    sh_new_arena(names);
    for (int i = 0; i < 2 * KEYS; i++)
        shputs(names, (typeof(*names)){textf("%d", i % KEYS)});
    assert_int_equal(shlenu(names), KEYS);
    for (int i = 0; i < KEYS; i++)
        assert_string_equal(names[i].key, textf("%d", i));
    shfree(names);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(putting_an_entry_again_keeps_its_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
