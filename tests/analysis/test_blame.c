// `run --blame`, and what `diff` makes of it.
#include "support/explained.h"
#include "support/pipeline.h"
#include "support/stats_files.h"

enum { GUARDS = 1, LAMPS = 2, TURNING_SUN = 4, MOVING_CART = 8 };

// Returns the stats' path.
static const char *yard(const char *name, int extras, const char *options) {
    trace_begin(160, 90);
    trace_add(0, GROUND SUN ONLOOKER ADD("tree", "sphere", "'position':[-5,2,0],'scale':2,'group':'trees'," WIND)
                     ADD("cart", "box", "'position':[5,1,0],'group':'carts'"));
    for (int i = 0; i < 6 && extras & GUARDS; i++)
        trace_add(0, ADD("guard %d", "sphere", "'position':[%d,1,2],'group':'guards','deforming':true"), i, i - 2);
    for (int i = 0; i < 2 && extras & LAMPS; i++)
        trace_add(0, LIGHT("lamp %d", "point", "'position':[-4,5,%d],'range':9,'group':'lamps'"), i, i);
    for (int frame = 1; frame <= 5; frame++) {
        if (extras & TURNING_SUN)
            trace_add(frame, LIGHT("sun", "directional", "'direction':[%g,-1,0.3]"), 0.4 + 0.001 * frame);
        if (extras & MOVING_CART)
            trace_add(frame, UPDATE("cart", "'position':[5,1,%g]"), 0.1 * frame);
    }
    shell_ok(
        "mkdir -p $(dirname $SCRATCH/%s); cp %s $SCRATCH/yard.jsonl; vsmsim run $SCRATCH/yard.jsonl %s -o $SCRATCH/%s",
        name, trace_end(5), options, name);
    return scratch_path(name);
}

static const char *base(void) {
    return file_exists(scratch_path("a/yard.stats.jsonl")) ? scratch_path("a/yard.stats.jsonl")
                                                           : yard("a/yard.stats.jsonl", 0, "--blame");
}

static const cJSON *blame_between(const char *a, const char *b, const char *options) {
    return json_at(parsed_json(vsmsim("diff %s %s %s --json", a, b, options).out), "blame");
}

TEST(each_frames_blame_adds_up_and_changes_no_counter) {
    const char *blamed = yard("blamed", GUARDS | LAMPS, "--blame --project"),
               *plain = yard("plain", GUARDS | LAMPS, "--project");
    assert_string_equal(shell_ok("grep -v '^{\"type\":\"blame\"' %s", blamed), file_text(plain));
    assert_true(matches_stats_schema(textf("cat %s", blamed)));
    const char *costs = shell_ok("jq 'select(.type == \"frame\") | .work.cost' %s", blamed);
    assert_string_equal(shell_ok("jq 'select(.type == \"blame\") | [.groups[]] | add' %s", blamed), costs);
    assert_string_equal(shell_ok("jq 'select(.type == \"blame\") | [.lights[].cost] | add' %s", blamed), costs);
    assert_int_equal(vsmsim("diff %s %s", blamed, plain).status, 0);
    assert_string_equal(vsmsim("show %s", blamed).err, "");
    assert_int_equal(cJSON_GetArraySize(blame_between(base(), plain, "")), 0);
    assert_contains(vsmsim("diff %s %s", base(), yard("bare", GUARDS, "")).out,
                    "note: to see who changed, run B with --blame too");
    assert_lacks(vsmsim("diff %s %s", blamed, plain).out, "--blame");
}

TEST(a_failed_gate_opens_with_the_guards) {
    const char *guarded = yard("b/yard.stats.jsonl", GUARDS, "--blame");
    double cost = figure(vsmsim_json("explain $SCRATCH/yard.jsonl --warmup 2"), "groups", "guards", "cost");
    const cJSON *blame = blame_between(base(), guarded, "--warmup 2");
    assert_string_equal(text_at(blame, "0.id"), "guards");
    assert_near(number_at(blame, "0.change"), cost, 4);
    for (const cJSON *change = blame->child; change; change = change->next)
        assert_string_equal(text_at(change, "kind"), "group");
    Outcome gate =
        vsmsim("diff $SCRATCH/a $SCRATCH/b --warmup 2 --tolerance work.cost.total=+10%% --markdown $SCRATCH/gate.md");
    assert_int_equal(gate.status, 1);
    const char *line = "`guards` is new: +", *markdown = file_text(scratch_path("gate.md"));
    assert_ptr_equal(strstr(gate.out, line), strchr(gate.out, '\n') + 3);
    assert_true(strstr(markdown, line) && strstr(markdown, line) < strstr(markdown, "| work.cost"));
    assert_string_equal(text_at(blame_between("$SCRATCH/a", "$SCRATCH/b", ""), "0.id"), "guards");
    assert_contains(vsmsim("diff %s %s", guarded, base()).out, "`guards` is gone: -");
    assert_int_equal(cJSON_GetArraySize(blame_between(base(), base(), "")), 0);
}

TEST(lights_are_named_when_they_are_the_cause) {
    const cJSON *lit = blame_between(base(), yard("lit", LAMPS, "--blame"), "");
    assert_string_equal(textf("%s %s %s", text_at(lit, "0.kind"), text_at(lit, "0.id"), text_at(lit, "0.status")),
                        "light lamps new");
    assert_string_equal(text_at(blame_between(base(), yard("turning", TURNING_SUN, "--blame"), "--warmup 2"), "0.id"),
                        "sun");
    // It costs nothing after the baseline's warm-up, but it was there.
    const cJSON *cart = blame_between(base(), yard("cart", MOVING_CART, "--blame --counters pages.new"), "--warmup 2");
    assert_string_equal(textf("%s %s", text_at(cart, "0.id"), text_at(cart, "0.status")), "carts changed");
}

TEST(long_records_are_split_and_bad_ones_refused) {
    trace_begin(64, 36);
    trace_add(0, GROUND SUN ONLOOKER);
    for (int i = 0; i < 300; i++)
        trace_add(0, ADD("%d", "box", "'position':[0,%g,0],'group':'%04000d'"), i, 0.01 * i, i);
    shell_ok("vsmsim run %s --blame -o $SCRATCH/long", trace_end(0));
    assert_true(strtol(shell_ok("grep -c '^{\"type\":\"blame\"' $SCRATCH/long"), NULL, 10) > 4);
    assert_true(cJSON_GetArraySize(blame_between(base(), "$SCRATCH/long", "")) >= 300);
    shell_ok("sed '2s/\"cost\":/&-/' %s > $SCRATCH/bad", base());
    assert_fails(vsmsim("diff %s $SCRATCH/bad", base()), 2, "bad, frame 0: a blame record needs");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_frames_blame_adds_up_and_changes_no_counter),
        cmocka_unit_test(a_failed_gate_opens_with_the_guards),
        cmocka_unit_test(lights_are_named_when_they_are_the_cause),
        cmocka_unit_test(long_records_are_split_and_bad_ones_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
