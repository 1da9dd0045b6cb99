#include "base/file.h"
#include "run/sweep/manifest.h"
#include "support/patrol.h"
#include "support/stage.h"
#include "support/tour.h"

#include <inttypes.h>

#define POOLS "--vary MaxPhysicalPages=48,64"
#define HERE "cd $SCRATCH && "

// Two frames of a box, which is quick.
static const char *small_trace(const char *name, const char *mesh, const char *more) {
    return quoted_file(name, textf("{'format':'vsmsim-trace','version':1,'resolution':[160,90]}\n"
                                   "{'frame':0,'events':[{'op':'mesh','id':'m',%s}," ADD("a", "m", "'scale':4")
                                       SUN ONLOOKER "{'op':'mark','label':'start'}]}\n{'frame':1}\n%s",
                                   mesh ? mesh : "'shape':'box'", more));
}

static const cJSON *index_of(const char *folder) {
    return parsed_json(file_text(scratch_path(textf("%s/index.json", folder))));
}

// `counts` is how the last line starts.
static void check_sweep(const char *arguments, const char *counts) {
    Outcome outcome = shell(HERE "vsmsim sweep %s", arguments);
    assert_fails(outcome, 0, textf("Runs: %s", counts));
}

TEST(each_run_is_a_lone_run_byte_for_byte) {
    const char *trace = tour_trace("");
    const cJSON *result =
        vsmsim_json("sweep %s --frames 6 --vary maxphysicalpages=24,64 --vary r.ScreenPercentage=50,100"
                    " -o $SCRATCH/same",
                    trace);
    assert_true(cJSON_Compare(result, index_of("same"), true));
    assert_int_equal(cJSON_GetArraySize(json_at(result, "runs")), 4);
    for (int i = 0; i < 4; i++) {
        const cJSON *run = json_at(result, textf("runs.%d", i));
        int pool = i < 2 ? 24 : 64, percentage = i % 2 ? 100 : 50;
        assert_near(number_at(run, "settings.r.Shadow.Virtual.MaxPhysicalPages"), pool, 0);
        assert_near(number_at(run, "settings.r.ScreenPercentage"), percentage, 0);
        assert_near(number_at(run, "summary.max.pages.pool"), pool, 0);
        assert_string_equal(text_at(run, "trace"), trace);
        shell_ok("vsmsim run %s --frames 6 --set MaxPhysicalPages=%d --set r.ScreenPercentage=%d -o - | "
                 "cmp - <(zstdcat $SCRATCH/same/%s)",
                 trace, pool, percentage, text_at(run, "stats"));
    }
    const char *csv = shell_ok("vsmsim show $SCRATCH/same --csv");
    assert_contains(csv, "trace,r.Shadow.Virtual.MaxPhysicalPages,r.ScreenPercentage,frame");
    assert_contains(csv, textf("\n%s,64,50,5,", trace));
}

// A run that is made is summarized by its writer, and one that is reused from its file.
TEST(long_runs_keep_their_marks_and_read_back_the_same) {
    const char *trace = small_trace("long.jsonl", NULL,
                                    "{'frame':63,'events':[{'op':'mark','label':'last held'}]}\n"
                                    "{'frame':66,'events':[{'op':'mark','label':'later'}]}\n{'frame':70}\n");
    const char *options = "--counters pages.new,lru --warmup 1 --set ResolutionLodBiasDirectional=1";
    const char *sweep =
        textf("vsmsim sweep %s %s --vary MaxPhysicalPages=2,64 -o $SCRATCH/long --json", trace, options);
    const char *made = shell_ok("%s", sweep);
    assert_string_equal(shell_ok("%s", sweep), made);
    check_sweep(textf("%s %s --vary MaxPhysicalPages=2,64 -o long", trace, options), "0 made");
    shell_ok("vsmsim run %s %s --set MaxPhysicalPages=64 -o - | cmp - <(zstdcat $SCRATCH/long/long/*=64.stats*)", trace,
             options);
}

TEST(nothing_wins_by_blurring_or_overflowing) {
    const cJSON *result =
        vsmsim_json("sweep %s --frames 4 --vary ResolutionLodBiasDirectional=2,0 --vary MaxPhysicalPages=4,128 "
                    "--vary Cache=0,1 -o $SCRATCH/ranks",
                    tour_trace(""));
    for (int i = 0; i < 4; i++) {
        const cJSON *rank = json_at(result, textf("ranking.%d", i));
        assert_near(number_at(rank, "settings.r.Shadow.Virtual.ResolutionLodBiasDirectional"), i < 2 ? 0 : 2, 0);
        assert_near(number_at(rank, "mib"), 36.7, 0);
        assert_int_equal(cJSON_GetArraySize(json_at(rank, "flaws")), i >= 2);
        assert_true(i % 2 || number_at(rank, "cost") < number_at(rank->next, "cost"));
    }
    assert_string_equal(text_at(result, "ranking.4.flaws.0"), "overflows");
    assert_true(number_at(result, "ranking.2.cost") < number_at(result, "ranking.0.cost"));
    assert_true(number_at(result, "ranking.4.cost") < number_at(result, "ranking.0.cost"));
    const char *table = shell_ok("vsmsim join $SCRATCH/ranks");
    assert_contains(table, "set bias");
    assert_contains(table, "blurrier");
    assert_false(bool_at(result, "ranking.0.tied"));
}

TEST(equal_configurations_share_a_rank_and_say_so) {
    // Nothing is evicted, so the policy makes no difference.
    const cJSON *result =
        vsmsim_json("sweep %s --set MaxPhysicalPages=128 --vary sim.Policy=lru,fifo --vary Cache=0,1 -o $SCRATCH/ties",
                    small_trace("tie.jsonl", NULL, ""));
    for (int i = 0; i < 4; i++) {
        assert_near(number_at(result, textf("ranking.%d.rank", i)), i < 2 ? 1 : 3, 0);
        assert_true(bool_at(result, textf("ranking.%d.tied", i)));
    }
    assert_string_equal(shell_ok("vsmsim join $SCRATCH/ties | awk '$NF == \"tied\" { printf $1 }'"), "1133");
}

TEST(a_policy_runs_once_for_the_parameters_that_it_lacks) {
    small_trace("plain.jsonl", NULL, "");
    scratch_file("aged.glsl", "PARAMETER uint head_start = 0u;\nuint rank(Page page) { return head_start; }\n");
    const char *sweep = "plain.jsonl --set MaxPhysicalPages=64 --vary sim.Policy=lru,LRU,aged.glsl";
    Outcome outcome = shell(HERE "vsmsim sweep %s --vary sim.Policy.head_start=1,2 -o lacking --csv", sweep);
    assert_fails(outcome, 0, "Runs: 3 made");
    assert_contains(outcome.out, "\nplain.jsonl,lru,,1,1,1,");
    assert_contains(outcome.out, "\nplain.jsonl,aged.glsl,2,1,1,1,");
    assert_contains(shell_ok("vsmsim join $SCRATCH/lacking | tr -s ' '"), " 1 lru - ");
    assert_contains(shell_ok("zstdcat $SCRATCH/lacking/plain/*aged*=2*.zst"), "\"sim.Policy.head_start\":2");
    check_sweep(textf("%s --set sim.Policy.head_start=1 -o lacking", sweep), "1 made, 1 reused");
    assert_fails(shell(HERE "vsmsim sweep %s --vary sim.Policy.headstart=1,2 -o lacking", sweep), 2,
                 "4 of 4 runs failed");
    check_sweep("plain.jsonl --set MaxPhysicalPages=64 --vary sim.InvalidationPolicy=immediate,oldest "
                "--vary sim.InvalidationBudget=1,2 -o budgets",
                "3 made");
}

TEST(changes_are_against_the_baseline_that_is_otherwise_equal) {
    small_trace("plain.jsonl", NULL, "");
    small_trace("longer.jsonl", NULL, "{'frame':4}");
    check_sweep("plain.jsonl longer.jsonl --vary ResolutionLodBiasDirectional=0,1 --vary Cache=0,1 "
                "--set MaxPhysicalPages=64 --baseline cache=1 -o changes",
                "8 made");
    const cJSON *index = index_of("changes");
    for (int i = 0; i < 4; i++) {
        const cJSON *rank = json_at(index, textf("ranking.%d", i));
        int bias = (int)number_at(rank, "settings.r.Shadow.Virtual.ResolutionLodBiasDirectional");
        int own = 2 * bias + (int)number_at(rank, "settings.r.Shadow.Virtual.Cache");
        double changes[2];
        for (int trace = 0; trace < 2; trace++)
            changes[trace] = 100 * number_at(index, textf("runs.%d.summary.mean.work.cost", 4 * trace + own)) /
                                 number_at(index, textf("runs.%d.summary.mean.work.cost", 4 * trace + 2 * bias + 1)) -
                             100;
        assert_true(own % 2 || changes[1] > changes[0]);
        assert_near(number_at(rank, "change.work_percent.mean"), (changes[0] + changes[1]) / 2, 1e-9);
        assert_near(number_at(rank, "change.work_percent.deviation"), (changes[1] - changes[0]) / sqrt(2), 1e-9);
        assert_near(number_at(rank, "change.work_percent.min"), changes[0], 1e-9);
        assert_near(number_at(rank, "change.work_percent.max"), changes[1], 1e-9);
    }
    assert_contains(shell_ok("vsmsim join $SCRATCH/changes"), "Change against Cache=1, with the other settings equal");
    const cJSON *other = vsmsim_json("join $SCRATCH/changes --baseline Cache=0,ResolutionLodBiasDirectional=0");
    assert_near(number_at(other, "ranking.3.change.baseline.r.Shadow.Virtual.ResolutionLodBiasDirectional"), 0, 0);
    assert_near(number_at(other, "ranking.3.change.baseline.r.Shadow.Virtual.Cache"), 0, 0);
    assert_fails(vsmsim("join $SCRATCH/changes --baseline UseHZB=1"), 2, "does not vary r.Shadow.Virtual.UseHZB");
}

TEST(a_stale_configuration_ranks_behind_a_fresh_one) {
    const cJSON *result =
        vsmsim_json("sweep %s --frames 4 --verify --set MaxPhysicalPages=128 --set sim.InvalidationBudget=0 "
                    "--vary sim.InvalidationPolicy=oldest,immediate -o $SCRATCH/stale",
                    tour_trace(""));
    assert_string_equal(text_at(result, "ranking.1.settings.sim.InvalidationPolicy"), "oldest");
    assert_string_equal(text_at(result, "ranking.1.flaws.0"), "staler");
    assert_true(number_at(result, "ranking.1.stale_pixels") > number_at(result, "ranking.0.stale_pixels"));
}

TEST(a_lagging_light_is_a_flaw_until_the_error_prices_it) {
    trace_begin(160, 90);
    trace_add(0, GROUND SUN ONLOOKER ADD("ball", "sphere", "'scale':4,'position':[0,3,0]"));
    trace_add(2, LIGHT("sun", "directional", "'direction':[-2,-1,0.3]"));
    const char *sweep = textf("%s --warmup 2 --vary sim.LightPolicy=step,immediate --set sim.LightPolicy.texels=1e9 "
                              "--vary MaxPhysicalPages=128,256 -o $SCRATCH/lag",
                              trace_end(2));
    const cJSON *guessed = vsmsim_json("sweep %s", sweep), *measured = vsmsim_json("sweep %s --error", sweep);
    assert_string_equal(text_at(guessed, "ranking.0.settings.sim.LightPolicy"), "immediate");
    assert_string_equal(text_at(guessed, "ranking.2.flaws.0"), "staler");
    assert_false(bool_at(guessed, "ranking.2.front"));
    for (int i = 0; i < 4; i++) {
        const cJSON *rank = json_at(measured, textf("ranking.%d", i));
        const cJSON *total = json_at(measured, textf("runs.%d.summary.total", (i % 2 ? 0 : 2) + i / 2));
        assert_string_equal(text_at(rank, "settings.sim.LightPolicy"), i % 2 ? "step" : "immediate");
        assert_int_equal(bool_at(rank, "front"), i < 2); // the larger pool gains nothing
        assert_null(json_at(rank, "flaws.0"));
        assert_near(number_at(rank, "error_percent"),
                    100 * number_at(total, "error.wrong") / number_at(total, "error.pairs"), 1e-9);
    }
    assert_near(number_at(measured, "ranking.1.cost"), 0, number_at(measured, "ranking.0.cost") / 2);
    assert_string_equal(shell_ok("vsmsim join $SCRATCH/lag | awk '$NF == \"front\" { printf $1 }'"), "12");
}

TEST(names_do_not_collide_or_leave_the_folder) {
    small_trace("a/level.jsonl", NULL, "");
    small_trace("b/level.jsonl", NULL, "{'frame':2}");
    small_trace("c/b/level.jsonl", NULL, "{'frame':3}");
    small_trace("...jsonl", NULL, "{'frame':4}");
    check_sweep("a/level.jsonl b/level.jsonl c/b/level.jsonl ...jsonl a/level.jsonl - -o names "
                "--set MaxPhysicalPages=64 --vary r.ScreenPercentage=50,100 < <(cat a/level.jsonl)",
                "10 made");
    const cJSON *index = index_of("names");
    assert_string_equal(text_at(index, "runs.0.stats"), "a-level/r.ScreenPercentage=50.stats.jsonl.zst");
    for (int i = 0; i < 10; i++) {
        const char *stats = text_at(index, textf("runs.%d.stats", i));
        assert_near(number_at(vsmsim_json("show $SCRATCH/names/%s", stats), "frames"), 2 + i / 2 % 4, 0);
    }
    assert_string_equal(shell_ok("find $SCRATCH/names -name '*.zst' | wc -l"), "10\n");
}

static void write_mesh(const char *name, float size) {
    const float corners[] = {-size, 0, size, size, 0, size, 0, 0, -size};
    scratch_bytes(textf("%s.bin", name), corners, sizeof corners);
    quoted_file(textf("%s.gltf", name),
                textf("{'asset':{'version':'2.0'},'buffers':[{'uri':'%s.bin','byteLength':36}],"
                      "'bufferViews':[{'buffer':0,'byteLength':36}],"
                      "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'}],"
                      "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],'nodes':[{'mesh':0}],"
                      "'scenes':[{'nodes':[0]}]}",
                      name));
}

TEST(results_are_reused_only_while_their_inputs_hold) {
    write_mesh("floor", 1);
    small_trace("meshed.jsonl", "'file':'floor.gltf'", "");
    small_trace("plain.jsonl", NULL, "");
    scratch_file("own.ini", "[SystemSettings]\nr.Shadow.Virtual.Cache=1\n");
    const char *sweep = "meshed.jsonl plain.jsonl --ini own.ini -o again " POOLS;
    check_sweep(sweep, "4 made, 0 reused");
    const cJSON *first = index_of("again");
    check_sweep(textf("%s --device none-is-needed", sweep), "0 made, 4 reused");
    assert_true(cJSON_Compare(first, index_of("again"), true));
    check_sweep(textf("%s,80", sweep), "2 made, 4 reused");

    write_mesh("floor", 2); // only the buffer changes
    check_sweep(sweep, "2 made, 2 reused");
    small_trace("plain.jsonl", "'shape':'plane'", "");
    check_sweep(sweep, "2 made, 2 reused");
    shell_ok(HERE "truncate -s 100 again/plain/*=48.stats.*; rm again/meshed/*=64.stats.*");
    check_sweep(sweep, "2 made, 2 reused");
    scratch_file("own.ini", "[SystemSettings]\nr.Shadow.Virtual.Cache=0\n");
    check_sweep(sweep, "4 made, 0 reused");
    check_sweep(textf("%s --frames 1", sweep), "4 made, 0 reused");

    // The results for 80 pages are still on disk, but no longer part of the sweep.
    check_sweep("meshed.jsonl plain.jsonl --ini own.ini --frames 1 -o fresh " POOLS, "4 made");
    shell_ok(HERE "vsmsim diff again fresh");
}

TEST(editing_a_policy_redoes_only_its_own_runs) {
    small_trace("plain.jsonl", NULL, "");
    shell_ok("mkdir -p $SCRATCH/a; cp shaders/features/policy/eviction/fifo.glsl $SCRATCH/a/own.glsl");
    const char *sweep = "plain.jsonl --set MaxPhysicalPages=64 --vary sim.Policy=lru,a/own.glsl -o edited";
    check_sweep(sweep, "2 made");
    check_sweep(sweep, "0 made");
    shell_ok("echo '// edited' >> $SCRATCH/a/own.glsl");
    check_sweep(sweep, "1 made, 1 reused");
}

TEST(a_killed_sweep_goes_on) {
    small_trace("plain.jsonl", NULL, "");
    small_trace("long.jsonl", NULL, "{'frame':60}");
    const char *sweep = "plain.jsonl long.jsonl -o killed " POOLS;
    shell_ok(HERE "{ vsmsim sweep %s & while ! compgen -G 'killed/long/*.partial'; do kill -0 $! || exit; sleep 0.01; "
                  "done; kill -KILL $!; wait; }",
             sweep);
    check_sweep(sweep, "2 made, 2 reused");
    assert_string_equal(shell_ok("find $SCRATCH/killed -name '*.partial'"), "");
    assert_true(bool_at(index_of("killed"), "complete"));
}

TEST(failing_runs_do_not_stop_the_rest) {
    small_trace("plain.jsonl", NULL, "");
    small_trace("faulty.jsonl", NULL, "{'frame':2,'events':[{'op':'remove','id':'nobody'}]}");
    scratch_file("broken.glsl", "this is not GLSL\n");
    Outcome outcome = shell(HERE "vsmsim sweep faulty.jsonl missing.jsonl plain.jsonl --set MaxPhysicalPages=64 "
                                 "--vary sim.Policy=broken.glsl,lru --vary Clipmap.FirstLevel=6,25 -o failing");
    assert_fails(outcome, 2, "11 of 12 runs failed");
    assert_contains(outcome.out, "plain.jsonl (means per frame)");
    const cJSON *index = index_of("failing");
    assert_false(bool_at(index, "complete"));
    assert_contains(text_at(index, "runs.2.error"), "faulty.jsonl:4");
    assert_contains(text_at(index, "runs.4.error"), "missing.jsonl");
    assert_contains(text_at(index, "runs.8.error"), "broken.glsl");
    assert_contains(text_at(index, "runs.11.error"), "Clipmap.FirstLevel");
    assert_true(bool_at(index, "runs.10.summary.complete"));
    assert_string_equal(shell_ok("find $SCRATCH/failing -name '*.zst*' | wc -l"), "1\n");
}

TEST(pools_that_do_not_fit_together_take_turns) {
    small_trace("plain.jsonl", NULL, "");
    check_sweep("plain.jsonl --vary MaxPhysicalPages=61,62,63,64 -o roomy", "4 made, 0 reused, of 4. Replays: 1,");
    check_sweep("plain.jsonl --vary MaxPhysicalPages=61,62,63,64 -o tight --device-memory 100M",
                "4 made, 0 reused, of 4. Replays: 2,");
    shell_ok(HERE "vsmsim diff roomy tight");
}

// 100M holds two of the small pools, or three configurations that have none.
TEST(replays_that_take_turns_get_their_own_futures) {
    const char *trace = patrol_trace("");
    const char *sweep = "--frames 30 --vary MaxPhysicalPages=40,56,200 --vary sim.Policy=optimal,lru";
    check_sweep(textf("%s %s -o at-once", trace, sweep), "6 made, 0 reused, of 6. Replays: 1,");
    check_sweep(textf("%s %s -o in-turns --device-memory 100M", trace, sweep), "6 made, 0 reused, of 6. Replays: 4,");
    shell_ok(HERE "vsmsim diff at-once in-turns");
    const cJSON *index = index_of("in-turns");
    assert_true(number_at(index, "runs.2.summary.total.pages.new") <
                number_at(index, "runs.3.summary.total.pages.new"));
}

// As when a twin of the sweep, on another machine, finishes a run last.
TEST(the_same_run_in_other_bytes_still_counts) {
    small_trace("plain.jsonl", NULL, "");
    check_sweep("plain.jsonl -o twin " POOLS, "2 made");
    const char *const changes[] = {"1s/\"device\":\"/&Other /", "1s/\"plain.jsonl/\"other.jsonl/"};
    for (int i = 0; i < 2; i++) {
        shell_ok(HERE "for f in twin/plain/*.zst; do zstdcat $f | sed '%s' | zstd -1 > new && mv new $f; done",
                 changes[i]);
        assert_int_equal(shell(HERE "vsmsim join twin").status, i);
        check_sweep("plain.jsonl -o twin " POOLS, i ? "2 made" : "0 made");
    }
}

TEST(an_index_with_hashes_of_bytes_still_opens) {
    small_trace("plain.jsonl", NULL, "");
    check_sweep("plain.jsonl --set MaxPhysicalPages=64 -o bytes", "1 made");
    uint64_t hash = file_hash(scratch_path(textf("bytes/%s", text_at(index_of("bytes"), "runs.0.stats"))));
    shell_ok(HERE "jq '.runs[0].stats_hash = \"%016" PRIx64 "\"' bytes/index.json > new && mv new bytes/index.json &&"
                  "vsmsim report bytes -o bytes.html && vsmsim join bytes",
             hash);
}

static void check_same_as_whole(const char *folder) {
    shell_ok(HERE "diff whole/index.json %s/index.json && vsmsim diff whole %s", folder, folder);
}

TEST(shards_join_into_the_whole) {
    small_trace("plain.jsonl", NULL, "");
    small_trace("other.jsonl", NULL, "{'frame':2}");
    const char *sweep = "plain.jsonl other.jsonl " POOLS;
    check_sweep(textf("%s -o whole", sweep), "4 made");
    for (int i = 0; i < 3; i++)
        check_sweep(textf("%s --shard %d/3 -o part%d", sweep, i, i), i ? "1 made" : "2 made");
    assert_fails(shell(HERE "vsmsim join part0 part1 -o joined"), 1, "1 of the sweep's 4 runs are missing");
    shell_ok(HERE "vsmsim join part2 part1 part0 -o joined");
    check_same_as_whole("joined");
    check_sweep(textf("%s -o joined", sweep), "0 made, 4 reused");
    shell_ok(HERE "mkdir copied; for i in 0 1 2; do cp -r part$i/* copied; done; "
                  "vsmsim join copied");
    check_same_as_whole("copied");

    shell_ok(HERE "for i in 1 2; do vsmsim sweep %s --shard $i/2 -o shared & done; wait", sweep);
    check_same_as_whole("shared");
    // Another sweep replaces the second shard's stats, but not its list.
    check_sweep("other.jsonl --frames 1 -o shared " POOLS, "2 made");
    check_sweep(textf("%s --shard 1/2 -o shared", sweep), "0 made");
    assert_fails(shell(HERE "vsmsim join shared"), 1, "2 of the sweep's 4 runs are missing");

    check_sweep(textf("%s --shard 1/3 --frames 1 -o part1", sweep), "1 made");
    assert_fails(shell(HERE "vsmsim join part0 part1 -o joined"), 2, "different sweeps");
}

TEST(bad_usage_is_refused_before_anything_is_written) {
    const char *const cases[][2] = {
        {"--vary MaxPhysicalPage=1,2", "did you mean r.Shadow.Virtual.MaxPhysicalPages"},
        {"--vary MaxPhysicalPages=512,,1024", "takes a whole number"},
        {"--vary MaxPhysicalPages", "NAME=a,b,c"},
        {"--vary Cache=0 --vary cache=1", "varied twice"},
        {"--vary MaxPhysicalPages=$(seq -s, 200) --vary sim.LargeJobPages=$(seq -s, 200)", "limit of 30000"},
        {"--vary Cache=0 --baseline Cache=1", "no configuration of the sweep has these values"},
        {"--vary Cache=0 --baseline lru", "is not NAME=VALUE"},
        {"--csv --json", "not both"},
        {"--shard 3/2", "--shard takes I/N"},
        {"--shard 1", "--shard takes I/N"},
        {"--device-memory 8", "with its unit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(vsmsim("sweep any.jsonl -o $SCRATCH/refused %s", cases[i][0]), 2, cases[i][1]);
    assert_false(file_exists(scratch_path("refused")));
    assert_fails(vsmsim("join $SCRATCH/refused"), 2, "index.json");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_run_is_a_lone_run_byte_for_byte),
        cmocka_unit_test(long_runs_keep_their_marks_and_read_back_the_same),
        cmocka_unit_test(nothing_wins_by_blurring_or_overflowing),
        cmocka_unit_test(equal_configurations_share_a_rank_and_say_so),
        cmocka_unit_test(a_policy_runs_once_for_the_parameters_that_it_lacks),
        cmocka_unit_test(changes_are_against_the_baseline_that_is_otherwise_equal),
        cmocka_unit_test(a_stale_configuration_ranks_behind_a_fresh_one),
        cmocka_unit_test(a_lagging_light_is_a_flaw_until_the_error_prices_it),
        cmocka_unit_test(names_do_not_collide_or_leave_the_folder),
        cmocka_unit_test(results_are_reused_only_while_their_inputs_hold),
        cmocka_unit_test(editing_a_policy_redoes_only_its_own_runs),
        cmocka_unit_test(a_killed_sweep_goes_on),
        cmocka_unit_test(failing_runs_do_not_stop_the_rest),
        cmocka_unit_test(pools_that_do_not_fit_together_take_turns),
        cmocka_unit_test(replays_that_take_turns_get_their_own_futures),
        cmocka_unit_test(the_same_run_in_other_bytes_still_counts),
        cmocka_unit_test(an_index_with_hashes_of_bytes_still_opens),
        cmocka_unit_test(shards_join_into_the_whole),
        cmocka_unit_test(bad_usage_is_refused_before_anything_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
