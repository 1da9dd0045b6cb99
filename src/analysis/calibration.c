#include "analysis/calibration.h"

#include "analysis/guided_fit.h"
#include "analysis/timed_frames.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "stats/cost.h"
#include "stats/engine_csv.h"
#include "stats/model_version.h"

#include <math.h>

enum { STRETCHES = MAX_FOLDS, LEAST_FRAMES = 3 * STRETCHES };
static const double LEAST_EXPLAINED = 0.5;
// A weight is uncertain if its margin is more than the first share of it, and could move a frame's time by the second.
static const double UNCERTAIN_WEIGHT = 0.5, UNCERTAIN_TIME = 0.1;
// Picoseconds of an H100, which work.cost leaves out. It is what `--fit work.cost,work.rounds,non_nanite.drawn` finds
// in the times of scripts/fit-cost, relative to the weight of work.cost.
enum { COST_OF_INSTANCE = 5500 };

// Term 0 is the constant, and term i + 1 is counters[i].
typedef struct {
    const CalibrationPlan *plan;
    Calibration *result;
    CounterSet counters;
    TimedFrame **pairs; // an stb_ds array for each
    size_t terms;
    double guesses[MAX_TERMS];
} Fit;

// In ms. The engine's time for shadow depths has no projection in it.
static double built_in_weight(CounterId id) {
    return is_cost_of_projection(id) ? 0 : 1e-9 * (id == COUNTER_NON_NANITE_DRAWN ? COST_OF_INSTANCE : cost_weight(id));
}

// Stats of an earlier release lack the later counters. A pipe can be read only once, and is taken to have them.
static void keep_recorded(CounterSet *set, const char *path) {
    StatsReader *reader = path_is_regular_file(path) ? stats_reader_open(path, &(Error){0}) : NULL;
    for (CounterId id = 0; reader && !stats_reader_is_choice(reader) && id < COUNTER_COUNT; id++)
        set->has[id] &= stats_reader_counters(reader)->has[id];
    stats_reader_close(reader);
}

static CounterSet default_counters(const CalibrationPlan *plan) {
    CounterSet set = {0};
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        set.has[id] = built_in_weight(id) > 0 || id == COUNTER_WORK_ROUNDS;
    for (size_t i = 0; i < plan->pair_count; i++)
        keep_recorded(&set, plan->paths[2 * i]);
    return set;
}

static bool read_run(const CalibrationPlan *plan, const char *path, FrameTable *table, Error *error) {
    StatsReader *reader = stats_reader_open(path, error);
    bool ok = reader;
    for (CounterId id = 0; ok && id < COUNTER_COUNT; id++)
        ok = !table->set.has[id] || measure_require((Measure){.counter = id}, stats_reader_counters(reader), error) ||
             fail_within(error, "%s", path);
    if (ok && model_version_of(stats_reader_header(reader)) != MODEL_VERSION)
        warning("%s is from another model, so weights fitted to it will not suit new runs; make it again", path);
    FrameStats frame;
    ReadStatus status = READ_FAILED;
    for (uint64_t index = 0; ok && (status = stats_reader_next(reader, &frame, error)) == READ_FRAME; index++)
        if (index >= plan->warmup)
            frame_table_add(table, &frame);
    stats_reader_close(reader);
    return status == READ_END;
}

static bool read_capture(const CalibrationPlan *plan, const char *path, FrameTable *table, Error *error) {
    EngineCsvOptions options = {.frame_offset = plan->frame_offset, .time_column = plan->time_column};
    return engine_csv_read_table(path, &options, table, error);
}

static bool add_pair(Fit *fit, size_t index, Error *error) {
    const char *const *paths = &fit->plan->paths[2 * index];
    FrameTable run = {.set = fit->counters}, capture = {0};
    bool ok = read_run(fit->plan, paths[0], &run, error) && read_capture(fit->plan, paths[1], &capture, error);
    TimedFrames timed = ok ? timed_frames_line_up(&run, &capture, fit->terms) : (TimedFrames){0};
    frame_table_free(&run);
    frame_table_free(&capture);
    fit->pairs[index] = timed.frames;
    FittedPair pair = {
        .lag = timed.lag, .lag_found = timed.lag_found, .frames = arrlenu(timed.frames), .hitches = timed.hitches};
    for (size_t i = 0; i < pair.frames; i++)
        pair.measured += timed.frames[i].time / (double)pair.frames;
    arrput(fit->result->pairs, pair);
    size_t count = arrlenu(timed.frames) + timed.hitches;
    return ok && (count >= LEAST_FRAMES ||
                  fail_input(error, "%s has a time for %zu of the frames of %s after the warm-up%s; a fit needs %d",
                             paths[1], count, paths[0], timed.lag ? " and the lag" : "", LEAST_FRAMES));
}

static size_t stretch_of(const FittedPair *pair, size_t index) {
    return index * STRETCHES / pair->frames;
}

// `left_out` is a stretch, or STRETCHES for none. `all` may be NULL.
static GuidedFit fit_without(const Fit *fit, size_t left_out, NormalEquations *all) {
    // Frames of one capture are much alike, so a weight should prove itself on another where there is one.
    size_t pairs = fit->plan->pair_count, fold_count = pairs > 1 && pairs < MAX_FOLDS ? pairs : MAX_FOLDS;
    NormalEquations folds[MAX_FOLDS];
    for (size_t i = 0; i < fold_count; i++)
        folds[i] = (NormalEquations){.terms = fit->terms};
    for (size_t index = 0; index < pairs; index++) {
        const FittedPair *pair = &fit->result->pairs[index];
        const TimedFrame *frames = fit->pairs[index];
        // Each capture counts the same, however long or slow it is.
        double importance = 1 / (pair->measured * pair->measured * (double)pair->frames);
        for (size_t i = 0; i < pair->frames; i++)
            if (stretch_of(pair, i) != left_out)
                equations_add_sample(&folds[pairs > 1 ? index % MAX_FOLDS : stretch_of(pair, i)], frames[i].x,
                                     frames[i].time, importance);
    }
    for (size_t i = 0; all && i < fold_count; i++)
        equations_merge(all, &folds[i]);
    return guided_fit(folds, fold_count, fit->guesses);
}

typedef struct {
    double least, largest, mean;
} Spread;

static Spread spread_of(const Fit *fit, size_t term) {
    Spread spread = {.least = INFINITY};
    for (size_t index = 0; index < fit->plan->pair_count; index++) {
        for (size_t i = 0; i < arrlenu(fit->pairs[index]); i++) {
            double x = fit->pairs[index][i].x[term];
            spread =
                (Spread){fmin(spread.least, x), fmax(spread.largest, x), spread.mean + x / (double)fit->result->frames};
        }
    }
    return spread;
}

static void fit_model(const Fit *fit) {
    Calibration *result = fit->result;
    for (size_t i = 0; i < fit->plan->pair_count; i++)
        result->frames += result->pairs[i].frames;
    for (size_t i = 0; i < fit->plan->pair_count; i++)
        result->mean += result->pairs[i].measured * (double)result->pairs[i].frames / (double)result->frames;
    NormalEquations all = {.terms = fit->terms};
    GuidedFit found = fit_without(fit, STRETCHES, &all);
    double noise = equations_miss(&all, found.weights) / fmax(1, all.samples - (double)fit->terms);
    result->scale = found.scale;
    result->model = (CostModel){.given = true, .constant = found.weights[0]};
    for (size_t term = 1; term < fit->terms; term++) {
        FittedCounter *counter = &result->counters[term - 1];
        Spread spread = spread_of(fit, term);
        double weight = found.weights[term], own = equations_own_part(&all, term);
        counter->margin = own > 0 && !found.is_scaled[term] ? 2 * sqrt(noise / own) : INFINITY;
        if (found.is_scaled[term]) {
            counter->status = WEIGHT_SCALED;
        } else if (spread.least == spread.largest) {
            counter->status = WEIGHT_UNCHANGING;
            result->model.constant += weight * spread.largest;
            weight = 0;
        } else if (counter->margin > UNCERTAIN_WEIGHT * weight &&
                   counter->margin * spread.largest > UNCERTAIN_TIME * result->mean) {
            counter->status = WEIGHT_UNCERTAIN;
        }
        result->model.weights[counter->counter] = weight;
        counter->share = weight * spread.mean / result->mean;
    }
}

static void cross_validate(const Fit *fit) {
    Calibration *result = fit->result;
    GuidedFit without[STRETCHES];
    for (size_t i = 0; i < STRETCHES; i++)
        without[i] = fit_without(fit, i, NULL);
    double missed = 0, spread = 0;
    for (size_t index = 0; index < fit->plan->pair_count; index++) {
        FittedPair *pair = &result->pairs[index];
        double errors[STRETCHES] = {0}, counts[STRETCHES] = {0};
        for (size_t i = 0; i < pair->frames; i++) {
            const TimedFrame *frame = &fit->pairs[index][i];
            size_t stretch = stretch_of(pair, i);
            double predicted = weighted_sum(without[stretch].weights, frame->x, fit->terms);
            double miss = predicted - frame->time;
            pair->predicted += predicted / (double)pair->frames;
            result->frame_error += fabs(miss) / (double)result->frames;
            errors[stretch] += miss;
            counts[stretch]++;
            missed += miss * miss;
            spread += (frame->time - result->mean) * (frame->time - result->mean);
        }
        for (size_t i = 0; i < STRETCHES; i++)
            result->worst_stretch_error = fmax(result->worst_stretch_error, fabs(errors[i]) / counts[i]);
    }
    // Times are kept in nanoseconds, so less spread than that is rounding.
    result->explained = spread > 1e-14 * (double)result->frames ? 1 - missed / spread : 0;
}

bool calibrate(const CalibrationPlan *plan, Calibration *calibration, Error *error) {
    *calibration = (Calibration){0};
    Fit fit = {
        .plan = plan, .result = calibration, .counters = plan->counters ? *plan->counters : default_counters(plan)};
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (fit.counters.has[id])
            arrput(calibration->counters, ((FittedCounter){.counter = id}));
    fit.terms = arrlenu(calibration->counters) + 1;
    if (fit.counters.has[COUNTER_TIME_SHADOW_MS] || fit.terms > MAX_TERMS)
        return fail_input(error, "a fit takes up to %d counters, and not the time itself", MAX_TERMS - 1);
    for (size_t term = 1; !plan->counters && term < fit.terms; term++)
        fit.guesses[term] = built_in_weight(calibration->counters[term - 1].counter);
    fit.pairs = NEW_ARRAY(TimedFrame *, plan->pair_count);
    bool ok = true;
    for (size_t i = 0; ok && i < plan->pair_count; i++)
        ok = add_pair(&fit, i, error);
    if (ok) {
        fit_model(&fit);
        cross_validate(&fit);
    }
    for (size_t i = 0; i < plan->pair_count; i++)
        arrfree(fit.pairs[i]);
    free(fit.pairs);
    return ok;
}

bool calibration_check(const Calibration *calibration, Error *error) {
    return calibration->explained >= LEAST_EXPLAINED ||
           fail_check(error,
                      "the counters explain %.0f%% of how the time varies, and a model needs %.0f%%. Check that the "
                      "run replays this capture, and capture a stretch in which the shadow work changes",
                      floor(100 * fmax(0, calibration->explained)), 100 * LEAST_EXPLAINED);
}

void calibration_write_json(const Calibration *calibration, JsonWriter *json) {
    json_begin_object(json, NULL);
    cost_model_write_members(&calibration->model, json);
    json_begin_object(json, "fit");
    json_write_integer(json, "frames", (int64_t)calibration->frames);
    json_write_number(json, "mean_ms", calibration->mean);
    json_write_number(json, "frame_error_ms", calibration->frame_error);
    json_write_number(json, "worst_stretch_error_ms", calibration->worst_stretch_error);
    json_write_number(json, "r_squared", calibration->explained);
    json_begin_array(json, "not_pinned_down");
    for (size_t i = 0; i < arrlenu(calibration->counters); i++)
        if (calibration->counters[i].status != WEIGHT_PINNED)
            json_write_text(json, NULL, counter_table[calibration->counters[i].counter].full_name);
    json_end_array(json);
    json_begin_array(json, "pairs");
    for (size_t i = 0; i < arrlenu(calibration->pairs); i++) {
        const FittedPair *pair = &calibration->pairs[i];
        json_begin_object(json, NULL);
        json_write_integer(json, "frames", (int64_t)pair->frames);
        json_write_integer(json, "hitches", (int64_t)pair->hitches);
        json_write_integer(json, "lag", pair->lag);
        json_write_bool(json, "lag_found", pair->lag_found);
        json_write_number(json, "measured_ms", pair->measured);
        json_write_number(json, "predicted_ms", pair->predicted);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    json_end_object(json);
}

bool calibration_save(const Calibration *calibration, const char *path, Error *error) {
    OutputFile file;
    if (!output_open(&file, path, error))
        return false;
    calibration_write_json(calibration, &(JsonWriter){.stream = file.stream, .indented = true});
    return output_commit(&file, error);
}

void calibration_free(Calibration *calibration) {
    arrfree(calibration->counters);
    arrfree(calibration->pairs);
}
