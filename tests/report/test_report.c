// Reports as headless Chromium shows them.
#include "base/text.h"
#include "report/browser.h"
#include "support/stage.h"
#include "support/stats_files.h"

#define HOSTILE "</script><b>x</b><!--"

#define WORST_LINK "part('Worst frames').querySelector('td button')"

// Opens the report, and returns what `probe`, a function's body, gives there.
static const cJSON *in_browser(const char *probe) {
    browser_open("report.html", DESKTOP);
    return page_value("(() => { %s })()", probe);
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

static const char *page_of(const char *arguments) {
    make_report(arguments);
    browser_open("report.html", DESKTOP);
    const char *text = page_text("document.querySelector('main').textContent");
    assert_lacks(text, "NaN");
    assert_lacks(text, "undefined");
    assert_lacks(text, "null");
    assert_lacks(text, "Cost");
    return text;
}

TEST(counters_that_were_not_recorded_are_not_shown) {
    MadeUpRun run = {.frames = 40, .fill = fill_varied};
    const char *full = stats_file("full.jsonl", run);
    run.parts.only.has[COUNTER_PAGES_NEW] = true;
    const char *few = stats_file("few.jsonl", run);
    const char *text = page_of(few);
    assert_contains(text, "requests unserved");
    assert_lacks(text, "Churn");
    int64_t worst = 0;
    for (int64_t frame = 0; frame < 40; frame++)
        worst = value_of(frame, COUNTER_PAGES_NEW) > value_of(worst, COUNTER_PAGES_NEW) ? frame : worst;
    assert_string_equal(page_text("rows(part('Worst frames'))[0][0]"), textf("%d", (int)worst));
    assert_lacks(page_of(textf("%s %s", full, few)), "Overflow");

    run.parts.only = (CounterSet){.has[COUNTER_MAPS_FULL] = true};
    const char *maps = stats_file("maps.jsonl", run);
    assert_lacks(page_of(maps), "Worst frames");
    assert_fails(vsmsim("report %s %s -o $SCRATCH/none.html", few, maps), 2, "no counter in common");

    shell_ok("vsmsim sweep traces/pinned-setting.jsonl --resolution 64x36 --frames 2 --vary MaxPhysicalPages=256,512 "
             "--counters pages.new -o $SCRATCH/few");
    assert_contains(page_of("$SCRATCH/few"), "Then pages.new decides");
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

// A costly start, a spike soon after it, and two marks of different costs.
static void fill_level(FrameStats *frame) {
    int64_t at = frame->frame;
    frame->mark = at < 60 ? "street" : "square";
    frame->counters[COUNTER_WORK_COST] = at == 0 ? 90000 : at == 1 ? 800 : at == 5 ? 900 : at < 60 ? 100 + at : 600;
}

static void open_level(const char *options, Screen screen) {
    make_report(textf("%s %s", stats_file("a.jsonl", (MadeUpRun){.frames = 100, .fill = fill_level}), options));
    browser_open("report.html", screen);
}

static void check_chosen(int frame, const char *cost) {
    assert_string_equal(page_text("costLegend()"), cost);
    assert_page(textf("markedFrames().filter((frame) => frame === %d).length === timelines.charts.length", frame));
}

TEST(dragging_zooms_every_plot_and_the_pointer_reads_values) {
    open_level("--warmup 2", DESKTOP);
    mouse_drag("await onCostPlot(20)", "await onCostPlot(40)");
    assert_page("timelines.charts.every((chart) => chart.graph.xAxisRange().join() === '20,40')");
    mouse_move("await onCostPlot(30.5)");
    assert_string_equal(page_text("costLegend()"), "130");
    mouse_click("await onCostPlot(30.5)", 2);
    assert_string_equal(page_text("shownFrames()"), "0:100");
    assert_near(page_number("markedFrames().length"), 0, 0);
}

TEST(a_chosen_frame_stays_chosen_and_marked_until_it_is_cleared) {
    open_level("--warmup 2", DESKTOP);
    mouse_click(WORST_LINK, 1);
    mouse_nudge(2);
    check_chosen(5, "900");
    mouse_move("await onCostPlot(10.5)");
    mouse_click("labelled('Reset zoom')", 1);
    check_chosen(5, "900");
    mouse_click("await onCostPlot(30.5)", 1);
    mouse_move("all('h1')[0]");
    check_chosen(30, "130");
    mouse_click("labelled('Clear frame')", 1);
    assert_near(page_number("markedFrames().length"), 0, 0);
    assert_string_equal(page_text("costLegend()"), page_text("all('.tiles b')[0].textContent"));
}

TEST(an_early_spike_fills_the_plot_with_or_without_a_warm_up) {
    const char *options[] = {"--warmup 2", ""}, *frames[] = {"2:26", "1:26"};
    for (int i = 0; i < 2; i++) {
        open_level(options[i], DESKTOP);
        mouse_click("labelled('5', part('Worst frames'))", 1);
        assert_true(900 / page_number("costChart().graph.yAxisRange()[1]") > 0.8);
        assert_string_equal(page_text("shownFrames()"), frames[i]);
    }
}

TEST(legends_give_the_means_of_the_frames_shown) {
    open_level("--warmup 2", DESKTOP);
    mouse_click(WORST_LINK, 1);
    for (int i = 0; i < 2; i++) {
        mouse_click(textf("all('td button', part('Marks'))[%d]", i), 1);
        // Wherever the layout leaves the pointer, it is to be over a plot.
        page_value("costChart().plot.style = 'position: fixed; inset: 0; z-index: 99'");
        mouse_nudge(2);
        assert_string_equal(page_text("costLegend()"), page_text(textf("rows(part('Marks'))[%d][3]", i)));
        page_value("costChart().plot.style = ''");
    }
    mouse_click("labelled('Reset zoom')", 1);
    mouse_drag("await onCostPlot(20)", "await onCostPlot(41)");
    mouse_move("all('h1')[0]");
    assert_string_equal(page_text("costLegend()"), "130");
}

TEST(focus_follows_a_link_and_keys_move_among_frames) {
    open_level("--warmup 2", DESKTOP);
    page_value("all('th button', part('Worst frames')).at(-1).focus()");
    key_press("Tab");
    key_press("Enter");
    assert_page("document.activeElement.matches('.plot') && box(document.activeElement).top > 0");
    key_press("ArrowRight");
    check_chosen(6, "106");
    key_press("End");
    key_press("ArrowRight");
    check_chosen(26, "126");
    assert_string_equal(page_text("shownFrames()"), "3:27");
    key_press("+");
    assert_string_equal(page_text("shownFrames()"), "20:32");
    key_press("0");
    assert_string_equal(page_text("shownFrames()"), "0:100");
    key_press("Escape");
    assert_near(page_number("markedFrames().length"), 0, 0);
    page_value("labelled('square').focus()");
    key_press("Enter");
    assert_page("document.activeElement.matches('.plot')");
}

// The last table scrolls sideways under a finger, and its first columns do not.
static void check_pinned(const char *title, int columns) {
    page_value("void (cells = all('tbody tr', part('%s'))[0].cells)", title);
    double first = page_number(textf("box(cells[%d]).left", columns - 1));
    double next = page_number(textf("box(cells[%d]).left", columns));
    touch_swipe("cells[0].closest('.scroll')", -120, 0);
    assert_true(cJSON_IsTrue(page_value("eventually(() => box(cells[%d]).left < %f)", columns, next - 50)));
    assert_near(page_number(textf("box(cells[%d]).left", columns - 1)), first, 1);
    assert_page("document.documentElement.scrollWidth <= 375");
}

TEST(a_finger_scrolls_the_page_chooses_and_zooms) {
    open_level("--warmup 2", PHONE);
    page_value("reach(costChart().plot)");
    double top = page_number("scrollY"), scale = page_number("costChart().graph.yAxisRange()[1]");
    touch_swipe("costChart().plot", 10, -150);
    assert_true(cJSON_IsTrue(page_value("eventually(() => scrollY > %f)", top + 100)));
    assert_string_equal(page_text("shownFrames()"), "0:100");
    assert_near(page_number("costChart().graph.yAxisRange()[1]"), scale, 0);
    touch_swipe("await onCostPlot(20)", 100, 0);
    assert_near(page_number("costChart().graph.xAxisRange()[0]"), 20, 1);
    touch_tap("await onCostPlot(30.5)");
    check_chosen(30, "130");
    check_pinned("Worst frames", 1);
}

#define LONG_NAME(middle, end) \
    "/Game/Maps/Harbour/Sublevels/Lighting/Day/" middle "/Props/Generated/Clusters/Crates_" end

static void fill_long_marks(FrameStats *frame) {
    static const char *const marks[] = {LONG_NAME("East", "1"), LONG_NAME("East", "2"), LONG_NAME("West", "1"),
                                        LONG_NAME("West", "2")};
    frame->mark = marks[frame->frame / 10];
}

TEST(long_names_can_be_told_apart) {
    make_report(stats_file("a.jsonl", (MadeUpRun){.frames = 40, .fill = fill_long_marks}));
    browser_open("report.html", DESKTOP);
    assert_near(page_number("textsPainted(() => drawChart(costChart())).filter(Boolean).length"), 4, 0);
    const char *whole = "all('td:first-child', part('Marks')).every((c) => c.scrollWidth <= c.clientWidth && "
                        "box(c.querySelector('button')).right <= Math.min(box(c).right, innerWidth))";
    assert_page(whole);
    browser_open("report.html", PHONE);
    assert_page(whole);
}

// Any XML parser reads it, and it needs nothing of the page.
static const char *saved_svg(const char *within) {
    const char *path = browser_download(textf("labelled('Save SVG', %s)", within));
    assert_lacks(file_text(path), "var(");
    return shell_ok("$PYTHON -c 'import sys, xml.etree.ElementTree as tree\n"
                    "for node in tree.parse(sys.argv[1]).iter(): print(node.tag.split(\"}\")[1], node.text, "
                    "len(node.get(\"points\", \"\").split()))' %s",
                    path);
}

TEST(a_timeline_is_saved_as_it_is_shown) {
    open_level("--warmup 2", DESKTOP);
    mouse_click("labelled('square')", 1);
    const char *saved = saved_svg("costChart().card");
    assert_contains(saved, "text Cost (ns of an H100)");
    assert_contains(saved, "text 600 ");
    assert_contains(saved, "text 70 ");
    assert_lacks(saved, "text 50 ");
    assert_contains(saved, "polyline None 80\n");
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

TEST(a_comparison_has_every_note_of_diff) {
    stats_file("a.jsonl", (MadeUpRun){.frames = 3, .fill = fill_varied, .end.trace_hash = 1});
    stats_file("b.jsonl", (MadeUpRun){.frames = 3, .setting = "Cache", .value = "0", .end.trace_hash = 2});
    shell_ok("sed -i '1{s/\\[640,360\\]/[320,180]/; s/no device/<b>x<\\/b>/}' $SCRATCH/b.jsonl");
    const char *both = "$SCRATCH/a.jsonl $SCRATCH/b.jsonl";
    const cJSON *notes = json_at(parsed_json(vsmsim("diff %s --json", both).out), "notes");
    assert_int_equal(cJSON_GetArraySize(notes), 5);
    make_report(both);
    assert_true(cJSON_Compare(in_browser("return all('li', part('Runs')).map((li) => li.textContent);"), notes, true));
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
    const cJSON *explained = vsmsim_json("explain %s %s --warmup 2", trace, options);
    make_report(textf("$SCRATCH/run.jsonl %s --pictures 1 --try --warmup 2", trace));
    const cJSON *found = in_browser(
        "return {culprits: rows(part('Culprits')), findings: part('Findings').textContent, notes: all('.note').length,"
        "widths: all('img').map((image) => image.naturalWidth), bold: all('b').some((b) => b.textContent === 'x')};");
    assert_string_equal(text_at(found, "culprits.0.0"), HOSTILE);
    assert_string_equal(text_at(found, "culprits.0.1"),
                        number_text_grouped(number_at(explained, "groups.0.cost")).text);
    assert_contains(text_at(found, "findings"), "wind on group " HOSTILE);
    assert_contains(text_at(found, "findings"), "Tried: cost down");
    assert_false(bool_at(found, "bold"));
    assert_near(number_at(found, "notes"), 0, 0);
    assert_near(number_at(found, "widths.0") + number_at(found, "widths.1"), 2 * 160, 0);

    shell_ok("vsmsim run %s %s --project -o $SCRATCH/projected.jsonl", trace, options);
    assert_string_equal(vsmsim("report $SCRATCH/projected.jsonl %s --pictures 0 -o /dev/null", trace).err, "");
    assert_contains(vsmsim("report $SCRATCH/run.jsonl --trace %s --set Cache=0 --pictures 0 -o /dev/null", trace).err,
                    "differs from the stats from frame 0");
    const char *columns = "grep -o '\"columns\":.*'";
    assert_string_equal(
        shell_ok("vsmsim report --trace - %s --warmup 2 --pictures 0 -o - < %s | %s", options, trace, columns),
        shell_ok("%s $SCRATCH/report.html", columns));
}

static const cJSON *open_analyzed(Screen screen) {
    static const cJSON *explained;
    if (!explained) {
        const char *arguments = "traces/who-invalidates.jsonl --resolution 320x180";
        explained = vsmsim_json("explain %s", arguments);
        shell_ok("vsmsim report %s --pictures 0 -o $SCRATCH/analyzed.html", arguments);
    }
    browser_open("analyzed.html", screen);
    return explained;
}

static void check_readout(const cJSON *explained, int column, int row) {
    double cost = number_at(explained, textf("map.rows.%d.%d", row, column));
    assert_contains(page_text("all('.readout')[0].textContent"), textf(" m: %s ns", number_text_grouped(cost).text));
    assert_string_equal(page_text("markedCell()"), textf("%d,%d", column, row));
}

TEST(the_map_reads_out_the_cell_under_the_mouse_or_chosen_by_keys) {
    const cJSON *explained = open_analyzed(DESKTOP);
    mouse_move("await onMap(20, 30)");
    check_readout(explained, 20, 30);
    mouse_click("await onMap(31, 22)", 1);
    mouse_move("await onMap(5, 5)");
    mouse_move("all('h1')[0]");
    check_readout(explained, 31, 22);
    key_press("ArrowRight");
    key_press("ArrowUp");
    check_readout(explained, 32, 21);
    // The camera stands at x = 0, z = 9.
    double side = number_at(explained, "map.cell_size");
    assert_near(page_number("all('.route')[0].getBBox().x"), -number_at(explained, "map.x") / side, 0.01);
    assert_near(page_number("all('.route')[0].getBBox().y"), (9 - number_at(explained, "map.z")) / side, 0.01);
}

TEST(the_map_has_the_colours_of_the_heat_picture) {
    open_analyzed(DESKTOP);
    const char *legend = shell_ok("vsmsim render traces/who-invalidates.jsonl --resolution 64x36 --frames 2 --mode "
                                  "heat -o $SCRATCH/heat.png --json | jq -j '.legend | join(\",\")'");
    assert_string_equal(
        page_text("all('.map path').map((path) => path.getAttribute('fill') ?? path.getAttribute('stroke')).join()"),
        legend);
}

TEST(the_analyzers_tables_add_up_and_fit_a_phone) {
    const cJSON *explained = open_analyzed(PHONE);
    touch_tap("await onMap(31, 22)");
    check_readout(explained, 31, 22);
    double top = page_number("scrollY");
    touch_swipe("all('.map')[0]", 10, -150);
    assert_true(cJSON_IsTrue(page_value("eventually(() => scrollY > %f)", top + 100)));
    assert_page("document.documentElement.scrollWidth <= 375");
    const char *tables[] = {"Groups", "Instances", "Causes", "Lights", "Lights and levels"};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        assert_near(page_number(textf("columnSum('%s', 'Cost (ns)')", tables[i])), number_at(explained, "total.cost"),
                    0);
    assert_near(page_number("columnSum('Reuse distance', 'Requests')"), number_at(explained, "lights.0.requested"), 0);
    assert_true(page_number("columnSum('Page lifetime', 'Pages')") > 0);
    assert_string_equal(page_text("all('pre')[0].textContent"), text_at(explained, "findings.0.options"));
}

TEST(a_sweep_is_ranked_plotted_and_sortable) {
    const cJSON *sweep =
        vsmsim_json("sweep %s --resolution 160x90 --vary MaxPhysicalPages=8,128,256 --vary Cache=0,1 -o $SCRATCH/sweep",
                    windy_trace());
    make_report("$SCRATCH/sweep");
    const cJSON *found = in_browser(
        "const ranked = rows(part('Ranking')); all('th button').find((b) => b.textContent === 'MiB').click();"
        "return {ranked, sorted: rows(part('Ranking')), front: ranked.filter((row) => row.at(-1) === 'on the front'),"
        "        points: all('svg').map((plot) => all('title', plot).flatMap((t) => "
        "t.textContent.match(/^Rank/gm)).length),"
        "        lines: coloursOnTop(all('svg')[1]).length};");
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

// The pools are roomy, so the policies are equal. The traces differ in cost, and in name only at the end.
static void open_tied_sweep(Screen screen) {
    if (!file_exists(scratch_path("tied"))) {
        const char *folder = "$SCRATCH/a-folder-with-a-name-that-is-much-too-long-for-a-phone";
        shell_ok("mkdir %s && cp %s %s/1.jsonl && sed 's/\"amplitude\":0.3/\"amplitude\":0/' %s/1.jsonl > %s/2.jsonl",
                 folder, windy_trace(), folder, folder, folder);
        shell_ok("vsmsim sweep %s/*.jsonl --resolution 160x90 --vary MaxPhysicalPages=128,256 "
                 "--vary sim.Policy=lru,fifo -o $SCRATCH/tied",
                 folder);
    }
    make_report("$SCRATCH/tied");
    browser_open("report.html", screen);
}

TEST(a_tie_is_said_and_drawn) {
    open_tied_sweep(DESKTOP);
    assert_string_equal(page_text("rows(part('Ranking')).map((row) => row[0].replace(/\\s/, ' ')).join()"),
                        "1 tied,1 tied,3 tied,3 tied");
    assert_near(page_number("rows(part('Ranking')).filter((row) => row.at(-1) === 'on the front').length"), 2, 0);
    assert_contains(page_text("part('Trade-offs').textContent"),
                    "Tied in new pages at every size: sim.Policy=lru; sim.Policy=fifo");
    assert_near(page_number("coloursOnTop(all('svg')[1]).length"), 2, 0);
    assert_contains(saved_svg("all('.card', part('Trade-offs'))[1]"), "text sim.Policy=fifo");
}

TEST(a_sweep_shows_its_time_and_its_changes) {
    open_tied_sweep(DESKTOP);
    const char *model = quoted_file("pool.json", "{'format':'vsmsim-cost-model','version':1,'constant_ms':0,"
                                                 "'weights_ms':{'pages.pool':0.01}}");
    make_report(textf("$SCRATCH/tied --cost-model %s --baseline MaxPhysicalPages=128", model));
    browser_open("report.html", DESKTOP);
    assert_string_equal(page_text("all('th', part('Ranking'))[3].textContent"), "time.shadow_ms");
    assert_string_equal(page_text("rows(part('Ranking')).map((row) => row[3]).join()"), "1.28,1.28,2.56,2.56");
    assert_string_equal(page_text("rows(part('Change')).at(-1).slice(1).join()"), "256,fifo,+100%,0%,+100%,+100%");
    assert_contains(page_text("part('Change').textContent"), "Against MaxPhysicalPages=128, with the other settings");
}

TEST(a_sweep_plots_cost_against_error_and_marks_the_front) {
    const cJSON *sweep =
        vsmsim_json("sweep %s --resolution 160x90 --frames 3 --error --set MaxPhysicalPages=128 "
                    "--vary ResolutionLodBiasDirectional=0,3 --vary ForceFullHZBUpdate=0,1 -o $SCRATCH/front",
                    windy_trace());
    make_report("$SCRATCH/front");
    const cJSON *points =
        in_browser("return all('.point', all('svg')[0]).map((p) => ({hint: p.textContent, x: box(p).x,"
                   "y: box(p).y, front: p.querySelector('[style*=blue]') !== null}));");
    assert_int_equal(cJSON_GetArraySize(points), 4);
    const cJSON *first = NULL; // the point of rank 1
    for (const cJSON *point = points->child; point; point = point->next) {
        const cJSON *rank = json_at(sweep, textf("ranking.%d", text_at(point, "hint")[strlen("Rank ")] - '1'));
        first = first ? first : point;
        assert_int_equal(bool_at(point, "front"), bool_at(rank, "front"));
        assert_int_equal(number_at(point, "x") > number_at(first, "x"),
                         number_at(rank, "error_percent") > number_at(sweep, "ranking.0.error_percent"));
        assert_int_equal(number_at(point, "y") < number_at(first, "y"),
                         number_at(rank, "cost") > number_at(sweep, "ranking.0.cost"));
    }
    assert_false(bool_at(sweep, "ranking.3.front"));
    assert_contains(saved_svg("all('.card', part('Trade-offs'))[0]"), "text Error (% of pairs)");
}

TEST(the_chosen_trace_and_its_numbers_come_back_together) {
    open_tied_sweep(DESKTOP);
    const char *numbers = "rows(part('Ranking')).join()", *overall = page_text(numbers);
    page_value("all('select')[0].focus()");
    key_press("ArrowDown");
    const char *chosen = page_text(numbers);
    assert_string_not_equal(chosen, overall);
    browser_leave_and_return();
    assert_near(page_number("all('select')[0].selectedIndex"), 1, 0);
    assert_string_equal(page_text(numbers), chosen);
}

TEST(a_sweep_is_legible_on_a_phone) {
    open_tied_sweep(PHONE);
    assert_true(page_number("Math.min(...all('svg text').map((text) => Math.min(box(text).height, 99)))") >= 12);
    assert_page(
        "all('option').every((o) => o.text.length < 40) && new Set(all('option').map((o) => o.text)).size === 3");
    check_pinned("Ranking", 3);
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
        cmocka_unit_test(counters_that_were_not_recorded_are_not_shown),
        cmocka_unit_test(a_long_run_keeps_its_spikes_and_zooms_to_every_frame),
        cmocka_unit_test(dragging_zooms_every_plot_and_the_pointer_reads_values),
        cmocka_unit_test(a_chosen_frame_stays_chosen_and_marked_until_it_is_cleared),
        cmocka_unit_test(an_early_spike_fills_the_plot_with_or_without_a_warm_up),
        cmocka_unit_test(legends_give_the_means_of_the_frames_shown),
        cmocka_unit_test(focus_follows_a_link_and_keys_move_among_frames),
        cmocka_unit_test(a_finger_scrolls_the_page_chooses_and_zooms),
        cmocka_unit_test(long_names_can_be_told_apart),
        cmocka_unit_test(a_timeline_is_saved_as_it_is_shown),
        cmocka_unit_test(two_runs_show_their_differences),
        cmocka_unit_test(a_comparison_has_every_note_of_diff),
        cmocka_unit_test(a_trace_adds_culprits_and_pictures_under_the_runs_own_settings),
        cmocka_unit_test(the_map_reads_out_the_cell_under_the_mouse_or_chosen_by_keys),
        cmocka_unit_test(the_map_has_the_colours_of_the_heat_picture),
        cmocka_unit_test(the_analyzers_tables_add_up_and_fit_a_phone),
        cmocka_unit_test(a_sweep_is_ranked_plotted_and_sortable),
        cmocka_unit_test(a_tie_is_said_and_drawn),
        cmocka_unit_test(a_sweep_shows_its_time_and_its_changes),
        cmocka_unit_test(a_sweep_plots_cost_against_error_and_marks_the_front),
        cmocka_unit_test(the_chosen_trace_and_its_numbers_come_back_together),
        cmocka_unit_test(a_sweep_is_legible_on_a_phone),
        cmocka_unit_test(mistakes_are_refused_and_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
