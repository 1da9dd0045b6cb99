// Reports as headless Chromium shows them.
#include "support/stage.h"
#include "support/stats_files.h"

#define HOSTILE "</script><b>x</b><!--"

// Opens the page with a script added, which runs `probe`, a function's body, and returns what that gives.
// The page must log nothing and fetch nothing; its content policy would log a request that it blocked.
static const cJSON *in_browser(const char *probe) {
    scratch_file(
        "probe.html",
        textf("<script>const all = (selector) => [...document.querySelectorAll(selector)];\n"
              "const rows = (node) => [...node.querySelectorAll('tbody tr')].map((row) => [...row.cells].map((c) => "
              "c.textContent));\n"
              "const part = (title) => all('section').find((s) => s.querySelector('h2').textContent === title);\n"
              "const plotted = (counter) => { for (const chart of timelines.charts) {\n"
              "  const column = drawingOrder(chart).findIndex((series) => series.counter === counter) + 1;\n"
              "  if (column) return Array.from({length: chart.graph.numRows() - 1}, (_, row) =>\n"
              "    [chart.graph.getValue(row, 0), chart.graph.getValue(row, column)]); } };\n"
              "addEventListener('load', () => { const found = (() => { %s })();\n"
              "  found.requests = performance.getEntriesByType('resource').length;\n"
              "  document.body.textContent = 'RESULT' + encodeURIComponent(JSON.stringify(found)) + ' '; });</script>",
              probe));
    Outcome browser =
        shell("cd $SCRATCH && cat report.html probe.html > probed.html && chromium --headless --no-sandbox "
              "--disable-gpu --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "
              "--user-data-dir=profile --enable-logging=stderr --window-size=1400,900 --dump-dom probed.html "
              "| sed -n 's/.*RESULT\\(%%[^ ]*\\) .*/\\1/p' | { read -r text; printf %%b \"${text//%%/\\\\x}\"; }");
    assert_lacks(browser.err, ":CONSOLE");
    const cJSON *found = parsed_json(browser.out);
    assert_near(number_at(found, "requests"), 0, 0);
    return found;
}

static void make_report(const char *arguments) {
    shell_ok("vsmsim report %s -o $SCRATCH/report.html", arguments);
}

// Every counter has values of its own.
static uint64_t value_of(int64_t frame, CounterId id) {
    return (uint64_t)((frame * 7 + id * 13) % 50 + id);
}

static void fill_varied(FrameStats *frame) {
    frame->mark = frame->frame < 120 ? "calm" : HOSTILE;
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        frame->counters[id] = value_of(frame->frame, id);
}

TEST(plotted_values_equal_the_stats) {
    make_report(stats_file("a.jsonl", (MadeUpRun){.frames = 40, .first_frame = 100, .fill = fill_varied}));
    const cJSON *found = in_browser(
        "const names = timelines.charts.flatMap((chart) => chart.series.map((series) => "
        "series.counter)).filter(Boolean);"
        "const colour = () => getComputedStyle(document.body).backgroundColor, light = colour(); themeButton.click();"
        "return {series: Object.fromEntries(names.map((name) => [name, plotted(name)])), marks: rows(part('Marks')),"
        "        worst: rows(part('Worst frames')), themed: colour() !== light, bold: all('b').some((b) => "
        "b.textContent === 'x')};");
    assert_true(cJSON_GetArraySize(json_at(found, "series")) >= 25);
    for (const cJSON *series = json_at(found, "series")->child; series; series = series->next) {
        CounterId id = counter_find(series->string);
        assert_int_equal(cJSON_GetArraySize(series), 40);
        int64_t frame = 100;
        for (const cJSON *point = series->child; point; point = point->next, frame++) {
            assert_near(number_at(point, "0"), frame, 0);
            assert_near(number_at(point, "1"), (double)value_of(frame, id) / counter_table[id].scale, 0);
        }
    }
    int64_t worst = 100;
    for (int64_t frame = 100; frame < 140; frame++)
        worst = value_of(frame, COUNTER_WORK_COST) > value_of(worst, COUNTER_WORK_COST) ? frame : worst;
    assert_string_equal(text_at(found, "worst.0.0"), textf("%d", (int)worst));
    assert_string_equal(text_at(found, "marks.1.0"), HOSTILE);
    assert_false(bool_at(found, "bold"));
    assert_true(bool_at(found, "themed"));
}

static void fill_spiky(FrameStats *frame) {
    frame->counters[COUNTER_WORK_COST] = frame->frame == 54321   ? 9000
                                         : frame->frame == 77777 ? 1
                                                                 : 100 + frame->frame % 17;
}

TEST(a_long_run_keeps_its_spikes_and_zooms_to_every_frame) {
    make_report(stats_file("long.jsonl.zst", (MadeUpRun){.frames = 100000, .fill = fill_spiky}));
    const cJSON *found =
        in_browser("const whole = plotted('work.cost'), at = (frame) => whole.find((point) => point[0] === frame)[1];"
                   "part('Worst frames').querySelector('td button').click();"
                   "return {points: whole.length, peak: at(54321), dip: at(77777), ranges: "
                   "timelines.charts.map((chart) => chart.graph.xAxisRange()),"
                   "        near: plotted('work.cost').filter(([frame]) => Math.abs(frame - 54321) <= 20).length};");
    assert_true(number_at(found, "points") < 2000);
    assert_near(number_at(found, "peak"), 9000, 0);
    assert_near(number_at(found, "dip"), 1, 0);
    assert_near(number_at(found, "near"), 41, 0);
    for (const cJSON *range = json_at(found, "ranges")->child; range; range = range->next)
        assert_near(number_at(range, "0"), 54301, 0);
}

TEST(dragging_zooms_every_plot_and_the_pointer_reads_values) {
    make_report(stats_file("a.jsonl", (MadeUpRun){.frames = 100, .fill = fill_varied}));
    const cJSON *found = in_browser(
        "const {graph, plot, series} = timelines.charts[1], box = plot.getBoundingClientRect();"
        "const send = (type, frame) => [...plot.querySelectorAll('canvas')].at(-1).dispatchEvent(new MouseEvent(type,"
        "    {bubbles: true, clientX: box.left + graph.toDomXCoord(frame), clientY: box.top + 50}));"
        "const range = () => timelines.charts[0].graph.xAxisRange();"
        "send('mousedown', 20); send('mousemove', 40); send('mouseup', 40); send('mousemove', 30.5);"
        "const dragged = range(), value = series[0].figure.textContent; send('mousedown', 30); send('mouseup', 30); "
        "send('dblclick', 30);"
        "return {dragged, value, reset: range()};");
    assert_near(number_at(found, "dragged.0"), 20, 0.5);
    assert_near(number_at(found, "dragged.1"), 40, 0.5);
    assert_string_equal(text_at(found, "value"), textf("%d", (int)value_of(30, COUNTER_WORK_COST)));
    assert_near(number_at(found, "reset.1") - number_at(found, "reset.0"), 100, 0);
}

static void fill_changed(FrameStats *frame) {
    fill_varied(frame);
    frame->counters[COUNTER_WORK_COST] += frame->frame == 7 ? 500 : 0;
}

TEST(two_runs_show_their_differences) {
    make_report(textf(
        "%s %s", stats_file("a.jsonl", (MadeUpRun){.frames = 10, .fill = fill_varied}),
        stats_file("b.jsonl", (MadeUpRun){.frames = 12, .fill = fill_changed, .setting = "Cache", .value = "0"})));
    const cJSON *found =
        in_browser("return {differences: rows(part('Differences')), runs: rows(part('Runs')),"
                   "gaps: [...timelines.charts[1].series[0].values], notes: all('.note').map((n) => n.textContent)};");
    assert_int_equal(cJSON_GetArraySize(json_at(found, "differences")), 1);
    assert_string_equal(text_at(found, "differences.0.0"), "work.cost");
    assert_string_equal(text_at(found, "differences.0.6"), "7");
    assert_true(cJSON_Compare(json_at(found, "runs.2"), parsed_json("[\"Cache\",\"1\",\"0\"]"), true));
    for (int frame = 0; frame < 10; frame++)
        assert_near(number_at(found, textf("gaps.%d", frame)), frame == 7 ? 500 : 0, 0);
    assert_true(cJSON_IsNull(json_at(found, "gaps.10")));
    assert_contains(text_at(found, "notes.0"), "different frames");
}

static const char *windy_trace(void) {
    trace_begin(640, 360);
    trace_add(
        0, GROUND SUN ONLOOKER ADD(HOSTILE, "box", "'position':[0,1,0],'group':'" HOSTILE "','wpo':{'amplitude':0.3}"));
    return trace_end(5);
}

TEST(a_trace_adds_culprits_and_pictures_under_the_runs_own_settings) {
    const char *trace = windy_trace(), *options = "--resolution 160x90 --set UseReceiverMaskDirectional=0";
    shell_ok("vsmsim run %s %s -o $SCRATCH/run.jsonl", trace, options);
    const cJSON *explained = vsmsim_json("explain %s %s", trace, options);
    make_report(textf("$SCRATCH/run.jsonl %s --pictures 1 --try", trace));
    const cJSON *found = in_browser(
        "return {culprits: rows(part('Culprits')), findings: part('Findings').textContent, notes: all('.note').length,"
        "widths: all('img').map((image) => image.naturalWidth), bold: all('b').some((b) => b.textContent === 'x')};");
    assert_string_equal(text_at(found, "culprits.0.0"), HOSTILE);
    assert_string_equal(text_at(found, "culprits.0.1"), textf("%g", number_at(explained, "instances.0.pages")));
    assert_contains(text_at(found, "findings"), "wind on group " HOSTILE);
    assert_contains(text_at(found, "findings"), "Tried: redrawn pages down");
    assert_false(bool_at(found, "bold"));
    assert_near(number_at(found, "notes"), 0, 0);
    assert_near(number_at(found, "widths.0") + number_at(found, "widths.1"), 2 * 160, 0);

    assert_contains(vsmsim("report $SCRATCH/run.jsonl --trace %s --set Cache=0 --pictures 0 -o /dev/null", trace).err,
                    "differs from the stats from frame 0");
    const char *columns = "grep -o '\"columns\":.*'";
    assert_string_equal(shell_ok("vsmsim report --trace - %s --pictures 0 -o - < %s | %s", options, trace, columns),
                        shell_ok("%s $SCRATCH/report.html", columns));
}

TEST(a_sweep_is_ranked_plotted_and_sortable) {
    const cJSON *sweep =
        vsmsim_json("sweep %s --resolution 160x90 --vary MaxPhysicalPages=8,128,256 --vary Cache=0,1 -o $SCRATCH/sweep",
                    windy_trace());
    make_report("$SCRATCH/sweep");
    const cJSON *found = in_browser(
        "const ranked = rows(part('Ranking')); all('th button').find((b) => b.textContent === 'MiB').click();"
        "return {ranked, sorted: rows(part('Ranking')), front: ranked.filter((row) => row.at(-1) === 'on the front'),"
        "        points: all('svg').map((plot) => plot.querySelectorAll('circle').length), lines: "
        "all('svg')[1].querySelectorAll('polyline').length};");
    for (int i = 0; i < 6; i++) {
        assert_string_equal(text_at(found, textf("ranked.%d.1", i)),
                            textf("%g", number_at(sweep, textf("ranking.%d.pool", i))));
        assert_string_equal(text_at(found, textf("sorted.%d.1", i)), i < 2 ? "256" : i < 4 ? "128" : "8");
    }
    // The smallest pool overflows, and the largest saves nothing.
    assert_int_equal(cJSON_GetArraySize(json_at(found, "front")), 1);
    assert_string_equal(text_at(found, "front.0.1"), "128");
    assert_near(number_at(found, "points.0") + number_at(found, "points.1"), 12, 0);
    assert_near(number_at(found, "lines"), 2, 0);
}

TEST(mistakes_are_refused_and_lose_nothing) {
    const char *stats = stats_file("kept.jsonl", (MadeUpRun){.frames = 3, .fill = fill_varied}),
               *before = file_text(stats);
    assert_fails(vsmsim("report %s -o %s", stats, stats), 2, "kept.jsonl");
    assert_string_equal(file_text(stats), before);
    assert_fails(vsmsim("report -o $SCRATCH/no.html"), 2, "needs stats files");
    assert_fails(vsmsim("report %s --try -o $SCRATCH/no.html", stats), 2, "--try needs a trace");
    assert_fails(vsmsim("report %s --range 9: -o $SCRATCH/no.html", stats), 2, "no frames in that range");
    assert_fails(vsmsim("report %s --warmup 3 -o $SCRATCH/no.html", stats), 2, "leaves no frame");
    assert_fails(vsmsim("report %s %s %s -o $SCRATCH/no.html", stats, stats, windy_trace()), 2, "one stats file");
    assert_false(file_exists(scratch_path("no.html")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plotted_values_equal_the_stats),
        cmocka_unit_test(a_long_run_keeps_its_spikes_and_zooms_to_every_frame),
        cmocka_unit_test(dragging_zooms_every_plot_and_the_pointer_reads_values),
        cmocka_unit_test(two_runs_show_their_differences),
        cmocka_unit_test(a_trace_adds_culprits_and_pictures_under_the_runs_own_settings),
        cmocka_unit_test(a_sweep_is_ranked_plotted_and_sortable),
        cmocka_unit_test(mistakes_are_refused_and_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
