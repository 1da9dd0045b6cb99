#include "run/tune/tradeoff.h"

#include "base/memory.h"
#include "base/text.h"
#include "run/tune/knobs.h"

#include <assert.h>
#include <string.h>

enum { MAX_ROUNDS = 3, MAX_KNOBS = 32 };
// A smaller gain, as a share, is not worth another setting.
static const double LEAST_GAIN = 0.005;
// Past a limit by this share, it keeps to long steps.
static const double FAR_OFF = 0.2;

typedef struct {
    Search *search;
    Knobs knobs;
    bool seeks_quality;    // it lowers the error, and not the cost
    bool inert[MAX_KNOBS]; // none of the knob's moves changed anything, so it is not tried again
} Tradeoff;

// What the search lowers, and what is limited as a share of its limit. One is of cost and the other of error.
typedef struct {
    double goal, strain;
} Outlook;

typedef struct {
    Outlook outlook;
    const cJSON *moves[MAX_KNOBS]; // NULL for a knob that stays
} Combination;

// 1 at the limit, on the trace where that is nearest. 0 without a limit.
static double error_strain(const Tradeoff *self, const Trial *trial) {
    static const double LEAST_UNIT = 0.01; // points, since a limit may be 0
    const TunePlan *plan = self->search->plan;
    double strain = 0;
    for (size_t i = 0; i < plan->trace_count && !(self->seeks_quality && isnan(plan->max_error)); i++) {
        double limit = isnan(plan->max_error) ? self->search->tuning->start->qualities[i].error : plan->max_error;
        strain = MAX(strain, 1 + (trial->qualities[i].error - limit) / MAX(limit, LEAST_UNIT));
    }
    return strain;
}

static Outlook outlook_of(const Tradeoff *self, const Trial *trial) {
    return self->seeks_quality ? (Outlook){trial->score.error, trial->load}
                               : (Outlook){score_work(&trial->score), error_strain(self, trial)};
}

static bool fits(const Search *search, const Trial *trial) {
    return trial->measured && !trial->failed && trial->score.pool <= search->plan->largest_pool;
}

// How far it is from meeting all limits; 0 if it does. Overflow is never accepted, since it shows as holes.
static double excess_of(const Tradeoff *self, const Trial *trial) {
    if (!fits(self->search, trial))
        return INFINITY;
    return trial->overrun + MAX(error_strain(self, trial) - 1, 0) + trial->score.overflow;
}

// Whether `a` is better than `b`, by more than `gain` in either measure.
static bool is_better(const Tradeoff *self, const Trial *a, const Trial *b, double gain) {
    if (excess_of(self, a) != excess_of(self, b))
        return excess_of(self, a) < excess_of(self, b);
    Outlook mine = outlook_of(self, a), other = outlook_of(self, b);
    if (mine.goal > other.goal || mine.goal < other.goal * (1 - gain))
        return mine.goal < other.goal;
    return mine.strain < other.strain * (1 - gain) || (mine.strain <= other.strain && a->score.pool < b->score.pool);
}

// Among equals the earlier trial wins, which changes fewer settings.
static const Trial *best_trial(const Tradeoff *self, const Trial *incumbent) {
    Trial **trials = self->search->tuning->trials;
    const Trial *best = incumbent;
    for (size_t i = 0; i < arrlenu(trials); i++)
        if (trials[i]->score.pool == incumbent->score.pool && is_better(self, trials[i], best, LEAST_GAIN))
            best = trials[i];
    return best;
}

static Trial *trial_after(Search *search, const Trial *center, const cJSON *const *moves, size_t count) {
    cJSON *settings = cJSON_Duplicate(center->settings, true);
    for (size_t i = 0; i < count; i++)
        if (moves[i])
            move_apply(moves[i], settings);
    return trial_of(search, settings);
}

static Trial **single_moves(const Tradeoff *self, const Trial *center, const Knob *knobs) {
    Trial **trials = NULL;
    for (size_t k = 0; k < arrlenu(knobs); k++)
        for (const cJSON *move = knobs[k].moves->child; move && !self->inert[k]; move = move->next)
            arrput(trials, trial_after(self->search, center, &move, 1));
    return trials;
}

// What `base` becomes by the move that turned `before` into `after`.
static Outlook predict(const Tradeoff *self, Outlook base, Outlook before, Outlook after) {
    static const double TINY = 1e-12;
    if (self->seeks_quality)
        return (Outlook){base.goal + after.goal - before.goal,
                         base.strain * (after.strain + TINY) / (before.strain + TINY)};
    return (Outlook){base.goal * (after.goal + TINY) / (before.goal + TINY),
                     base.strain + after.strain - before.strain};
}

static int compare_strains(const void *left, const void *right) {
    const Outlook *a = &((const Combination *)left)->outlook, *b = &((const Combination *)right)->outlook;
    if (a->strain != b->strain)
        return a->strain < b->strain ? -1 : 1;
    return (a->goal > b->goal) - (a->goal < b->goal);
}

// Leaves those that gain on all with less strain, by rising strain. Asking for some gain keeps them few.
static void keep_front(Combination **front) {
    Combination *all = *front;
    qsort(all, arrlenu(all), sizeof *all, compare_strains);
    size_t kept = 1;
    for (size_t i = 1; i < arrlenu(all); i++)
        if (all[i].outlook.goal < all[kept - 1].outlook.goal - fabs(all[kept - 1].outlook.goal) * LEAST_GAIN / 2)
            all[kept++] = all[i];
    arrsetlen(*front, kept);
}

// Adds to each combination each move of one knob that gains something.
static void add_knob(Tradeoff *self, Combination **front, const Trial *center, const Knob *knob, size_t index) {
    Outlook before = outlook_of(self, center);
    size_t count = arrlenu(*front);
    bool changes = !knob->moves->child;
    for (const cJSON *move = knob->moves->child; move; move = move->next) {
        const Trial *trial = trial_after(self->search, center, &move, 1);
        Outlook after = outlook_of(self, trial);
        changes |= after.goal != before.goal || after.strain != before.strain;
        bool gains = after.goal < before.goal * (1 - LEAST_GAIN) || after.strain < before.strain * (1 - LEAST_GAIN);
        if (!gains || knob->stands_alone || trial->failed || trial->score.overflow > center->score.overflow)
            continue;
        for (size_t i = 0; i < count; i++) {
            Combination longer = (*front)[i];
            longer.outlook = predict(self, longer.outlook, before, after);
            longer.moves[index] = move;
            arrput(*front, longer);
        }
    }
    self->inert[index] = !changes;
    keep_front(front);
}

// The predictions are rough, so these lie to both sides of the limit.
static Trial **combined_moves(Tradeoff *self, const Trial *center, const Knob *knobs) {
    static const double strains[] = {0.7, 0.8, 0.9, 0.95, 0.98, 1, 1.02, 1.05, 1.1, 1.2, 1.4};
    Combination *front = NULL;
    arrput(front, (Combination){.outlook = outlook_of(self, center)});
    for (size_t k = 0; k < arrlenu(knobs); k++)
        if (!self->inert[k])
            add_knob(self, &front, center, &knobs[k], k);
    assert(front);
    Trial **trials = NULL;
    for (size_t i = 0, at = 0; i < COUNT_OF(strains); i++) {
        while (at + 1 < arrlenu(front) && front[at + 1].outlook.strain <= strains[i])
            at++;
        arrput(trials, trial_after(self->search, center, front[at].moves, arrlenu(knobs)));
    }
    arrfree(front);
    return trials;
}

static const char *light_policy_of(const Trial *trial) {
    return cJSON_GetStringValue(cJSON_GetObjectItem(trial->settings, setting_table[SETTING_SIM_LIGHT_POLICY].name));
}

static bool descend(Tradeoff *self, const Trial **center, Error *error) {
    bool ok = true;
    const Trial *previous = NULL;
    // A first round without gain may only have taken steps that were too long.
    for (int round = 0; ok && round < MAX_ROUNDS && (*center != previous || round == 1); round++) {
        Stride stride = round == 0 ? STRIDE_FIRST : excess_of(self, *center) > FAR_OFF ? STRIDE_LONG : STRIDE_SHORT;
        Knob *knobs = knobs_around(&self->knobs, *center, stride);
        assert(arrlenu(knobs) <= MAX_KNOBS);
        ok = search_measure(self->search, single_moves(self, *center, knobs), MEASURE_TENTATIVE, error) &&
             search_measure(self->search, combined_moves(self, *center, knobs), MEASURE_TENTATIVE, error);
        knob_array_free(knobs);
        previous = *center;
        *center = best_trial(self, *center);
        if (!text_equal(light_policy_of(previous), light_policy_of(*center))) // other pages are cached now
            memset(self->inert, 0, sizeof self->inert);
    }
    return ok;
}

// The smallest pool that meets the limits and is no worse than the largest.
static const Trial *smallest_as_good(const Tradeoff *self, const Trial *center) {
    Trial **trials = self->search->tuning->trials;
    const Trial *best = center;
    for (size_t i = 0; i < arrlenu(trials); i++)
        if (trials[i]->score.pool < center->score.pool && excess_of(self, trials[i]) == 0 &&
            is_better(self, trials[i], best, LEAST_GAIN))
            best = trials[i];
    return best;
}

static bool is_candidate(const Search *search, const Trial *trial) {
    return fits(search, trial) && trial->score.overflow == 0;
}

// Of equal trials the first stands for all.
static void find_front(const Search *search) {
    Tuning *tuning = search->tuning;
    for (size_t i = 0; i < arrlenu(tuning->trials); i++) {
        const Score *own = &tuning->trials[i]->score;
        bool belongs = is_candidate(search, tuning->trials[i]);
        for (size_t j = 0; belongs && j < arrlenu(tuning->trials); j++) {
            const Score *other = &tuning->trials[j]->score;
            bool equal = other->work == own->work && other->error == own->error && other->pool == own->pool;
            belongs = !is_candidate(search, tuning->trials[j]) || !(score_beats(other, own) || (equal && j < i));
        }
        size_t at = 0;
        while (at < arrlenu(tuning->front) && tuning->front[at]->score.work >= own->work)
            at++;
        if (belongs)
            arrins(tuning->front, at, tuning->trials[i]);
    }
}

static bool fail_for_limits(const Tuning *tuning, const Trial *nearest, Error *error) {
    const Score *score = &nearest->score;
    char *text = configuration_text(nearest->settings);
    error_set(error, STATUS_CHECK_FAILED,
              "none of %zu configurations meets the limits. The nearest%s has an error of up to %.3g%% and a mean %s "
              "of %s: %s",
              arrlenu(tuning->trials), score->overflow > 0 ? " overflows, and" : "", score->worst_error,
              counter_table[score->work_counter].full_name, number_text_grouped(score_work(score)).text, text);
    free(text);
    return false;
}

static bool run_search(Tradeoff *self, Error *error) {
    Search *search = self->search;
    Trial **first = first_trials(search);
    const Trial *center = arrlast(first);
    if (!search_measure(search, first, MEASURE_PLAIN, error) || !descend(self, &center, error) ||
        !search_measure(search, trials_with_smaller_pools(search, center), MEASURE_TENTATIVE, error))
        return false;
    const Trial *best = smallest_as_good(self, center);
    if (excess_of(self, best) > 0)
        return fail_for_limits(search->tuning, best, error);
    search->tuning->best = best;
    find_front(search);
    return true;
}

bool search_tradeoffs(Search *search, Error *error) {
    Tradeoff self = {.search = search};
    for (size_t i = 0; i < arrlenu(search->plan->budgets.items); i++)
        self.seeks_quality |= budget_is_on_cost(&search->plan->budgets.items[i]);
    bool ok = knobs_open(&self.knobs, search, error) && run_search(&self, error);
    knobs_close(&self.knobs);
    return ok;
}
