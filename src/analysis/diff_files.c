#include "analysis/diff_files.h"

#include "analysis/diff_guards.h"
#include "analysis/diff_notes.h"
#include "base/maths.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "stats/capture.h"
#include "stats/model_version.h"
#include "stats/run_list.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const char *path;
    StatsReader *stats; // one of these two
    EngineCsv *csv;
    const CounterSet *set;
    FrameStats frame;
    ReadStatus status;
    uint64_t frames_read;
    Difference unmatched; // its frames that the other side lacks
    SummaryBuilder builder;
    BlameTotals blame;
} Side;

typedef struct {
    Side sides[SIDE_COUNT];
    const DiffRules *rules;
    CounterSet compared;
    FileDiff *file;
    Side *capture; // or NULL
} Comparison;

static bool is_csv(const char *path) {
    return text_ends_with(path, ".csv") || text_ends_with(path, ".tsv") || text_ends_with(path, ".csv.zst") ||
           (!strstr(basename(path), ".jsonl") && capture_is_file(path));
}

static bool open_sides(Comparison *comparison, const char *const paths[SIDE_COUNT], Error *error) {
    const EngineCsvOptions *csv = &comparison->rules->csv;
    bool b_must_be_csv = (csv->renames || csv->frame_offset) && !is_csv(paths[SIDE_A]);
    if (b_must_be_csv && strstr(basename(paths[SIDE_B]), ".jsonl"))
        return fail_input(error, "--map and --offset apply to a CSV, and neither side is one");
    for (int i = 0; i < SIDE_COUNT; i++) {
        Side *side = &comparison->sides[i];
        side->path = paths[i];
        output_protect(paths[i]);
        if (is_csv(paths[i]) || (i == SIDE_B && b_must_be_csv))
            side->csv = engine_csv_open(paths[i], csv, error);
        else
            side->stats = stats_reader_open_timed(paths[i], &comparison->rules->cost_model, error);
        if (!side->csv && !side->stats)
            return false;
        side->set = side->csv ? engine_csv_counters(side->csv) : stats_reader_counters(side->stats);
        if (side->csv && engine_csv_is_capture(side->csv))
            comparison->capture = side;
    }
    return true;
}

// Of a counter that `side` lacks and `other` has.
static bool may_be_too_old(const Side *side, const Side *other) {
    return side->stats && other->stats &&
           model_version_of(stats_reader_header(side->stats)) < model_version_of(stats_reader_header(other->stats));
}

// Returns whether to compare it. Beside a CSV, any subset of the counters will do.
static bool admit(Comparison *comparison, const char *name, bool in_a, bool in_b, bool noted[SIDE_COUNT]) {
    const Side *sides = comparison->sides;
    bool beside_csv = sides[in_a].csv || comparison->capture;
    if (in_a == in_b || beside_csv || noted[in_b])
        return in_a && in_b;
    noted[in_b] = true;
    bool by_choice = sides[in_a].stats && stats_reader_is_choice(sides[in_a].stats);
    bool by_age = may_be_too_old(&sides[in_a], &sides[in_b]);
    bool lost = (in_a || sides[SIDE_B].csv) && !comparison->rules->tolerances && !by_choice && !by_age;
    const char *remark = by_choice ? "; it was run with --counters, and only what both have is compared"
                         : by_age  ? "; it is from an earlier model, and only what both have is compared"
                                   : "";
    char *text = format_text("%s lacks counters that %s has, such as %s%s", sides[in_a].path, sides[in_b].path, name,
                             lost ? "; record them, or leave them out with --ignore" : remark);
    arrput(*(lost ? &comparison->file->problems : &comparison->file->notes), text);
    return false;
}

// work.cost includes the projection only in a run that has it. A tolerance on it is checked all the same.
static bool costs_are_alike(Comparison *comparison) {
    const Side *a = &comparison->sides[SIDE_A], *b = &comparison->sides[SIDE_B];
    if (comparison->rules->tolerances || a->csv || b->csv ||
        counter_set_has_any_of(a->set, "shading") == counter_set_has_any_of(b->set, "shading"))
        return true;
    arrput(comparison->file->notes, copy_text("work.cost is not compared, as only one side was run with --project"));
    return false;
}

static bool choose_counters(Comparison *comparison, Error *error) {
    const CounterSet *a = comparison->sides[SIDE_A].set;
    const CounterSet *b = comparison->sides[SIDE_B].set;
    const DiffRules *rules = comparison->rules;
    bool noted[SIDE_COUNT] = {0};
    bool any = comparison->compared.depth_hash =
        !rules->ignored.depth_hash && admit(comparison, DEPTH_HASH_NAME, a->depth_hash, b->depth_hash, noted);
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        any |= comparison->compared.has[id] =
            !rules->ignored.has[id] && admit(comparison, counter_table[id].full_name, a->has[id], b->has[id], noted) &&
            (id != COUNTER_WORK_COST || costs_are_alike(comparison));
    const CounterSet *beside_capture = comparison->capture == comparison->sides ? b : a;
    if (comparison->capture && !beside_capture->has[COUNTER_LRU_RETAINED] &&
        !comparison->sides[beside_capture == b].csv)
        comparison->compared.has[COUNTER_LRU_FREE] = false; // the engine's is the sum of both
    for (size_t i = 0; i < arrlenu(rules->tolerances); i++)
        for (const Side *side = comparison->sides; side < comparison->sides + SIDE_COUNT; side++)
            if (!rules->tolerances[i].implied && !measure_require(rules->tolerances[i].measure, side->set, error))
                return fail_within(error, "%s", side->path);
    return any || fail_input(error, "the two sides have no counter to compare%s",
                             comparison->capture ? "; capture with -csvCategories=VSM, or give --cost-model" : "");
}

static bool add_blame(Side *side, bool counts, Error *error) {
    return !side->stats || blame_totals_add(&side->blame, stats_reader_blame(side->stats), counts, error) ||
           fail_within(error, "%s, frame %" PRId64, side->path, side->frame.frame);
}

// Moves to the next frame that the rules select. A CSV may start anywhere, so the stats beside it set the warm-up.
static bool step(Comparison *comparison, int index, Error *error) {
    Side *side = &comparison->sides[index];
    const Selection *selection = &comparison->rules->selection;
    uint64_t warmup = side->csv && comparison->sides[!index].stats ? 0 : selection->warmup;
    bool takes_all = side == comparison->capture; // its lag is not known yet
    for (;;) {
        side->status = side->csv ? engine_csv_next(side->csv, &side->frame, error)
                                 : stats_reader_next(side->stats, &side->frame, error);
        if (side->status != READ_FRAME || takes_all ||
            (side->frames_read++ >= warmup && selection_covers(selection, &side->frame)))
            return side->status != READ_FAILED;
        if (!add_blame(side, false, error))
            return false;
    }
}

static void count(Difference *difference, int64_t frame) {
    if (difference->frames++ == 0)
        difference->first_frame = frame;
}

static void compare_frames(Comparison *comparison) {
    const FrameStats *a = &comparison->sides[SIDE_A].frame;
    const FrameStats *b = &comparison->sides[SIDE_B].frame;
    FileDiff *file = comparison->file;
    bool differs = comparison->compared.depth_hash && a->depth_hash != b->depth_hash;
    if (differs)
        count(&file->depth_hash, a->frame);
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        if (a->counters[id] != b->counters[id] && comparison->compared.has[id]) {
            count(&file->counters[id], a->frame);
            differs = true;
        }
    }
    if (differs)
        count(&file->any, a->frame);
    summary_add(&comparison->sides[SIDE_A].builder, a);
    summary_add(&comparison->sides[SIDE_B].builder, b);
}

static void pass_unmatched(Comparison *comparison, int index) {
    Side *side = &comparison->sides[index];
    const Side *other = &comparison->sides[!index];
    bool in_warmup = side->csv && other->stats && other->status == READ_FRAME && other->frames_read > 1 &&
                     other->frames_read == comparison->rules->selection.warmup + 1;
    if (in_warmup)
        return;
    count(&side->unmatched, side->frame.frame);
    count(&comparison->file->any, side->frame.frame);
}

static bool walk(Comparison *comparison, Error *error) {
    Side *a = &comparison->sides[SIDE_A];
    Side *b = &comparison->sides[SIDE_B];
    bool ok = step(comparison, SIDE_A, error) && step(comparison, SIDE_B, error);
    while (ok && (a->status == READ_FRAME || b->status == READ_FRAME)) {
        if (a->status == b->status && a->frame.frame == b->frame.frame) {
            compare_frames(comparison);
            ok = add_blame(a, true, error) && add_blame(b, true, error) && step(comparison, SIDE_A, error) &&
                 step(comparison, SIDE_B, error);
        } else {
            int behind = a->status == READ_END || (b->status == READ_FRAME && b->frame.frame < a->frame.frame);
            pass_unmatched(comparison, behind);
            ok = step(comparison, behind, error);
        }
    }
    return ok;
}

static bool read_into_table(Comparison *comparison, int index, FrameTable *table, Error *error) {
    Side *side = &comparison->sides[index];
    table->set = comparison->compared;
    while (step(comparison, index, error) && side->status == READ_FRAME) {
        if (side->stats) // the engine counts a retained page as free
            side->frame.counters[COUNTER_LRU_FREE] += side->frame.counters[COUNTER_LRU_RETAINED];
        frame_table_add(table, &side->frame);
    }
    return side->status == READ_END;
}

static void compare_at_lags(Comparison *comparison, const FrameTable *run, const FrameTable *captured) {
    FileDiff *file = comparison->file;
    Side *capture = comparison->capture, *other = &comparison->sides[capture == comparison->sides];
    file->agreements = agreements_find(run, captured);
    for (size_t i = 0; i < arrlenu(file->agreements); i++)
        arrput(file->captured_headings, copy_text(engine_csv_heading(capture->csv, file->agreements[i].counter)));
    size_t rows = arrlenu(run->frames), left_out = 0;
    for (size_t row = 0; row < rows; row++) {
        bool whole = agreements_captured_frame(file->agreements, captured, run->frames[row], &capture->frame);
        other->frame.frame = run->frames[row];
        for (CounterId id = 0; id < COUNTER_COUNT; id++)
            if (run->set.has[id])
                whole &= (other->frame.counters[id] = run->columns[id][row]) != NO_VALUE;
        if (whole)
            compare_frames(comparison);
        left_out += !whole;
    }
    size_t longest_lag = 0; // the capture ends before it has the run's last frames
    for (size_t i = 0; i < arrlenu(file->agreements); i++)
        longest_lag = MAX(longest_lag, (size_t)file->agreements[i].lag);
    if (left_out > longest_lag || (left_out > 0 && left_out == rows))
        arrput(*(left_out == rows ? &file->problems : &file->notes),
               format_text("%s lacks values for %zu of the other side's %zu frames%s", capture->path, left_out, rows,
                           left_out > MAX_LAG ? "; --offset shifts its frames" : ""));
    if (capture->set->has[COUNTER_TIME_SHADOW_MS] && !other->set->has[COUNTER_TIME_SHADOW_MS])
        arrput(file->notes, format_text("%s is compared only with --cost-model",
                                        engine_csv_heading(capture->csv, COUNTER_TIME_SHADOW_MS)));
}

static bool walk_beside_capture(Comparison *comparison, Error *error) {
    FrameTable tables[SIDE_COUNT] = {0};
    int capture = (int)(comparison->capture - comparison->sides);
    bool ok = read_into_table(comparison, SIDE_A, &tables[SIDE_A], error) &&
              read_into_table(comparison, SIDE_B, &tables[SIDE_B], error);
    if (ok)
        compare_at_lags(comparison, &tables[!capture], &tables[capture]);
    frame_table_free(&tables[SIDE_A]);
    frame_table_free(&tables[SIDE_B]);
    return ok;
}

static void find_problems(const Comparison *comparison) {
    FileDiff *file = comparison->file;
    const Side *sides = comparison->sides;
    for (int i = 0; i < SIDE_COUNT; i++) {
        const Difference *lacking = &sides[!i].unmatched;
        if (!file->summaries[i].complete)
            arrput(file->problems, format_text("%s is incomplete", sides[i].path));
        if (lacking->frames)
            arrput(file->problems,
                   format_text("%s lacks %" PRIu64 " of the other side's frames, from frame %" PRId64 "%s",
                               sides[i].path, lacking->frames, lacking->first_frame,
                               sides[i].csv || sides[!i].csv ? "; --offset shifts frames and --range picks them" : ""));
    }
    if (!file->problems && file->summaries[SIDE_A].frames == 0 &&
        (sides[SIDE_A].frames_read > 0 || comparison->capture))
        arrput(file->problems, copy_text("--warmup and --range leave no frame to compare"));
}

static void find_notes(const Comparison *comparison) {
    FileDiff *file = comparison->file;
    const Side *sides = comparison->sides;
    if (sides[SIDE_A].stats && sides[SIDE_B].stats) {
        diff_note_hashes(file, (uint64_t[]){sides[SIDE_A].frames_read, sides[SIDE_B].frames_read});
        diff_note_headers(file, stats_reader_header(sides[SIDE_A].stats), stats_reader_header(sides[SIDE_B].stats));
    }
    for (int i = 0; i < SIDE_COUNT; i++)
        if (sides[i].csv && *engine_csv_unused_columns(sides[i].csv))
            arrput(file->notes, format_text("columns that name no counter are not compared (see --map): %s",
                                            engine_csv_unused_columns(sides[i].csv)));
}

static void judge(const Comparison *comparison) {
    FileDiff *file = comparison->file;
    const Tolerance *tolerances = comparison->rules->tolerances;
    const StatsReader *a = comparison->sides[SIDE_A].stats, *b = comparison->sides[SIDE_B].stats;
    if (a && b)
        diff_guard_quality(file, (const StatsReader *[]){a, b}, comparison->rules);
    file->passed = !file->problems && (tolerances || comparison->capture || file->any.frames == 0);
    for (size_t i = 0; i < arrlenu(tolerances); i++) {
        if (!comparison->compared.has[tolerances[i].measure.counter])
            continue;
        Check check = {.tolerance = tolerances[i]};
        for (int side = 0; side < SIDE_COUNT; side++)
            check.values[side] = summary_value(&file->summaries[side], tolerances[i].measure);
        check.passed = tolerance_allows(&tolerances[i], check.values[SIDE_A], check.values[SIDE_B]);
        file->passed &= check.passed;
        arrput(file->checks, check);
    }
}

static void find_blame(Comparison *comparison) {
    FileDiff *file = comparison->file;
    BlameTotals *a = &comparison->sides[SIDE_A].blame, *b = &comparison->sides[SIDE_B].blame;
    if (comparison->rules->ignored.has[COUNTER_WORK_COST])
        return;
    if (a->recorded && b->recorded)
        file->blame = blame_changes_between(a, b);
    else if ((a->recorded || b->recorded) && file->counters[COUNTER_WORK_COST].frames)
        arrput(file->notes, format_text("to see who changed, run %s with --blame too", a->recorded ? "B" : "A"));
}

bool diff_files(FileDiff *file, const char *const paths[SIDE_COUNT], const DiffRules *rules, Error *error) {
    Comparison comparison = {.rules = rules, .file = file};
    bool ok = open_sides(&comparison, paths, error) && choose_counters(&comparison, error) &&
              (comparison.capture ? walk_beside_capture : walk)(&comparison, error);
    for (int i = 0; i < SIDE_COUNT; i++) {
        file->summaries[i] = summary_finish(&comparison.sides[i].builder, &comparison.compared);
        file->summaries[i].complete = true;
        if (ok && pressure_follows_from(comparison.sides[i].set))
            file->summaries[i].pressure = summary_pressure(&file->summaries[i]);
        if (comparison.sides[i].stats)
            stats_reader_ending(comparison.sides[i].stats, &file->summaries[i]);
    }
    if (ok) {
        find_problems(&comparison);
        find_notes(&comparison);
        find_blame(&comparison);
        judge(&comparison);
    }
    for (int i = 0; i < SIDE_COUNT; i++) {
        blame_totals_free(&comparison.sides[i].blame);
        stats_reader_close(comparison.sides[i].stats);
        engine_csv_close(comparison.sides[i].csv);
    }
    return ok;
}
