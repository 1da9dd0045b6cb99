#include "analysis/calibration.h"

#include "analysis/agreement.h"
#include "analysis/least_squares.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "stats/engine_csv.h"
#include "stats/model_version.h"

#include <math.h>

enum { STRETCHES = 10, LEAST_FRAMES = 3 * STRETCHES, HITCH_ROUNDS = 3 };
static const double LEAST_EXPLAINED = 0.5;
// A weight is uncertain if its margin is more than the first share of it, and could move a frame's time by the second.
static const double UNCERTAIN_WEIGHT = 0.5, UNCERTAIN_TIME = 0.1;
// A hitch takes the first so many times its predicted time, and misses that by the second so many mean misses.
static const double HITCH_TIME = 2, HITCH_MISS = 10;

typedef struct {
    double x[MAX_TERMS], time;
    size_t stretch;
    bool is_hitch;
} Sample;

typedef struct {
    FrameTable run, capture;
    Sample *samples; // stb_ds: lined up, and without the hitches
} Pair;

// Term 0 is the constant, and term i + 1 is counters[i].
typedef struct {
    const CalibrationPlan *plan;
    Calibration *result;
    Pair *pairs;
    size_t terms;
} Fit;

// Stats of an earlier release lack the later counters. A pipe can be read only once, and is taken to have them.
static void keep_recorded(CounterSet *set, const char *path) {
    StatsReader *reader = path_is_regular_file(path) ? stats_reader_open(path, &(Error){0}) : NULL;
    for (CounterId id = 0; reader && !stats_reader_is_choice(reader) && id < COUNTER_COUNT; id++)
        set->has[id] &= stats_reader_counters(reader)->has[id];
    stats_reader_close(reader);
}

CounterSet calibration_default_counters(const CalibrationPlan *plan) {
    static const CounterId others[] = {COUNTER_PAGES_REQUESTED, COUNTER_PAGES_CLEARED, COUNTER_PAGES_SEEDED,
                                       COUNTER_PAGES_MERGED, COUNTER_NON_NANITE_DRAWN};
    CounterSet set = {0};
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        set.has[id] = text_equal(counter_table[id].group, "work") && id != COUNTER_WORK_COST;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        set.has[others[i]] = true;
    for (size_t i = 0; i < plan->pair_count; i++)
        keep_recorded(&set, plan->paths[2 * i]);
    return set;
}

static bool read_run(const CalibrationPlan *plan, const char *path, FrameTable *table, Error *error) {
    table->set = plan->counters;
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

// False where the capture has no time, or 0.
static bool take_sample(const Fit *fit, const Pair *pair, size_t row, int lag, Sample *sample) {
    int64_t frame = pair->run.frames[row];
    sample->time = frame_table_value(&pair->capture, COUNTER_TIME_SHADOW_MS, frame + lag);
    sample->x[0] = 1;
    bool whole = sample->time > 0;
    for (size_t term = 1; term < fit->terms; term++) {
        sample->x[term] = frame_table_value(&pair->run, fit->result->counters[term - 1].counter, frame);
        whole &= !isnan(sample->x[term]);
    }
    return whole;
}

// An stb_ds array, for the capture's frames from `first` to `last`.
static Sample *samples_at_lag(const Fit *fit, const Pair *pair, int lag, int64_t first, int64_t last) {
    Sample *samples = NULL, sample = {0};
    for (size_t row = 0; row < arrlenu(pair->run.frames); row++)
        if (pair->run.frames[row] + lag >= first && pair->run.frames[row] + lag <= last &&
            take_sample(fit, pair, row, lag, &sample))
            arrput(samples, sample);
    return samples;
}

static double predict(const Fit *fit, const double weights[MAX_TERMS], const Sample *sample) {
    double time = 0;
    for (size_t term = 0; term < fit->terms; term++)
        time += weights[term] * sample->x[term];
    return time;
}

// A game stalls now and then, as when it compiles a shader, and one such frame would outweigh all others in a sum of
// squares. Returns the mean absolute miss over all samples, of a fit that leaves the hitches out.
static double mark_hitches(const Fit *fit, Sample *samples) {
    Sample *end = samples + arrlenu(samples);
    double miss_of_all = 0;
    for (int round = 0, found = 1; found && round <= HITCH_ROUNDS; round++) {
        NormalEquations equations = {.terms = fit->terms};
        for (const Sample *sample = samples; sample < end; sample++)
            if (!sample->is_hitch)
                equations_add_sample(&equations, sample->x, sample->time);
        double weights[MAX_TERMS], usual_miss = miss_of_all = 0;
        equations_solve(&equations, weights);
        for (const Sample *sample = samples; sample < end; sample++) {
            double miss = fabs(sample->time - predict(fit, weights, sample));
            miss_of_all += miss / (double)arrlenu(samples);
            usual_miss += sample->is_hitch ? 0 : miss / equations.samples;
        }
        found = 0;
        for (Sample *sample = samples; round < HITCH_ROUNDS && sample < end; sample++) {
            double time = predict(fit, weights, sample);
            if (!sample->is_hitch && sample->time > fmax(HITCH_TIME * time, time + HITCH_MISS * usual_miss))
                found = sample->is_hitch = true;
        }
    }
    return miss_of_all;
}

// The one under which this pair alone is fitted best. Each gets the same times, so that none wins by losing a hitch.
static int find_lag(const Fit *fit, const Pair *pair) {
    int best = 0;
    double least = INFINITY;
    for (int lag = 0; lag <= MAX_LAG && pair->run.frames; lag++) {
        Sample *samples = samples_at_lag(fit, pair, lag, pair->run.frames[0] + MAX_LAG, arrlast(pair->run.frames));
        size_t count = arrlenu(samples);
        double miss = count >= LEAST_FRAMES - MAX_LAG ? mark_hitches(fit, samples) : INFINITY;
        if (miss < least * (1 - 1 / (double)count)) { // a longer lag must gain more than chance would
            least = miss;
            best = lag;
        }
        arrfree(samples);
    }
    return best;
}

static FittedPair line_up(const Fit *fit, Pair *pair) {
    FittedPair fitted = {.lag = find_lag(fit, pair)};
    Sample *all = samples_at_lag(fit, pair, fitted.lag, INT64_MIN, INT64_MAX);
    if (arrlenu(all) >= LEAST_FRAMES)
        mark_hitches(fit, all);
    for (size_t i = 0; i < arrlenu(all); i++)
        if (!all[i].is_hitch)
            arrput(pair->samples, all[i]);
    fitted.frames = arrlenu(pair->samples);
    fitted.hitches = arrlenu(all) - fitted.frames;
    for (size_t i = 0; i < fitted.frames; i++)
        pair->samples[i].stretch = i * STRETCHES / fitted.frames;
    arrfree(all);
    return fitted;
}

static bool add_pair(Fit *fit, size_t index, NormalEquations stretches[STRETCHES], Error *error) {
    const char *const *paths = &fit->plan->paths[2 * index];
    Pair *pair = &fit->pairs[index];
    if (!read_run(fit->plan, paths[0], &pair->run, error) || !read_capture(fit->plan, paths[1], &pair->capture, error))
        return false;
    arrput(fit->result->pairs, line_up(fit, pair));
    size_t count = arrlenu(pair->samples);
    for (const Sample *sample = pair->samples; sample < pair->samples + count; sample++)
        equations_add_sample(&stretches[sample->stretch], sample->x, sample->time);
    return count >= LEAST_FRAMES ||
           fail_input(error, "%s has a time for %zu of the frames of %s after the warm-up; a fit needs %d", paths[1],
                      count, paths[0], LEAST_FRAMES);
}

// Among the frames that are fitted.
static bool ever_changes(const Fit *fit, size_t term, double *largest) {
    double least = INFINITY;
    *largest = 0;
    for (const Pair *pair = fit->pairs; pair < fit->pairs + fit->plan->pair_count; pair++) {
        for (size_t i = 0; i < arrlenu(pair->samples); i++) {
            least = fmin(least, pair->samples[i].x[term]);
            *largest = fmax(*largest, pair->samples[i].x[term]);
        }
    }
    return *largest > least;
}

// `left_out` may be STRETCHES, for none.
static NormalEquations all_but(const NormalEquations stretches[STRETCHES], size_t left_out) {
    NormalEquations sum = {.terms = stretches[0].terms};
    for (size_t i = 0; i < STRETCHES; i++)
        if (i != left_out)
            equations_merge(&sum, &stretches[i]);
    return sum;
}

static void fit_model(const Fit *fit, const NormalEquations *all) {
    Calibration *result = fit->result;
    double weights[MAX_TERMS];
    double noise = equations_solve(all, weights) / (all->samples - (double)fit->terms);
    result->frames = (uint64_t)all->samples;
    result->mean = all->xy[0] / all->samples;
    result->model = (CostModel){.given = true, .constant = weights[0]};
    for (size_t term = 1; term < fit->terms; term++) {
        FittedCounter *counter = &result->counters[term - 1];
        double largest, own = equations_own_part(all, term);
        if (!ever_changes(fit, term, &largest)) {
            result->model.constant += weights[term] * largest;
            *counter = (FittedCounter){counter->counter, INFINITY, .status = WEIGHT_UNCHANGING};
            continue;
        }
        result->model.weights[counter->counter] = weights[term];
        counter->margin = own > 0 ? 2 * sqrt(noise / own) : INFINITY;
        counter->share = weights[term] * all->xx[0][term] / all->xy[0];
        if (counter->margin > UNCERTAIN_WEIGHT * weights[term] &&
            counter->margin * largest > UNCERTAIN_TIME * result->mean)
            counter->status = WEIGHT_UNCERTAIN;
    }
}

static void cross_validate(const Fit *fit, const NormalEquations stretches[STRETCHES]) {
    Calibration *result = fit->result;
    double weights[STRETCHES][MAX_TERMS], missed = 0, spread = 0;
    for (size_t i = 0; i < STRETCHES; i++) {
        NormalEquations others = all_but(stretches, i);
        equations_solve(&others, weights[i]);
    }
    for (size_t index = 0; index < fit->plan->pair_count; index++) {
        FittedPair *pair = &result->pairs[index];
        double errors[STRETCHES] = {0}, counts[STRETCHES] = {0};
        for (size_t i = 0; i < pair->frames; i++) {
            const Sample *sample = &fit->pairs[index].samples[i];
            double predicted = predict(fit, weights[sample->stretch], sample);
            double miss = predicted - sample->time;
            pair->measured += sample->time / (double)pair->frames;
            pair->predicted += predicted / (double)pair->frames;
            result->frame_error += fabs(miss) / (double)result->frames;
            errors[sample->stretch] += miss;
            counts[sample->stretch]++;
            missed += miss * miss;
            spread += (sample->time - result->mean) * (sample->time - result->mean);
        }
        for (size_t i = 0; i < STRETCHES; i++)
            result->worst_stretch_error = fmax(result->worst_stretch_error, fabs(errors[i]) / counts[i]);
    }
    // Times are kept in nanoseconds, so less spread than that is rounding.
    result->explained = spread > 1e-14 * (double)result->frames ? 1 - missed / spread : 0;
}

bool calibrate(const CalibrationPlan *plan, Calibration *calibration, Error *error) {
    *calibration = (Calibration){0};
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (plan->counters.has[id])
            arrput(calibration->counters, ((FittedCounter){.counter = id}));
    if (plan->counters.has[COUNTER_TIME_SHADOW_MS] || arrlenu(calibration->counters) >= MAX_TERMS)
        return fail_input(error, "a fit takes up to %d counters, and not the time itself", MAX_TERMS - 1);
    Fit fit = {plan, calibration, NEW_ARRAY(Pair, plan->pair_count), arrlenu(calibration->counters) + 1};
    NormalEquations stretches[STRETCHES];
    for (size_t i = 0; i < STRETCHES; i++)
        stretches[i] = (NormalEquations){.terms = fit.terms};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->pair_count; i++)
        ok = add_pair(&fit, i, stretches, error);
    if (ok) {
        NormalEquations all = all_but(stretches, STRETCHES);
        fit_model(&fit, &all);
        cross_validate(&fit, stretches);
    }
    for (size_t i = 0; i < plan->pair_count; i++) {
        frame_table_free(&fit.pairs[i].run);
        frame_table_free(&fit.pairs[i].capture);
        arrfree(fit.pairs[i].samples);
    }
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
        json_write_number(json, "measured_ms", pair->measured);
        json_write_number(json, "predicted_ms", pair->predicted);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    json_end_object(json);
}

void calibration_free(Calibration *calibration) {
    arrfree(calibration->counters);
    arrfree(calibration->pairs);
}
