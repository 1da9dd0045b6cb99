#include "run/sweep/ranking.h"

#include "base/maths.h"
#include "base/memory.h"
#include "run/sweep/grid.h"
#include "settings/pool_memory.h"

#include <string.h>

const char *const flaw_names[FLAW_COUNT] = {"overflows", "blurrier", "staler"};

// What a policy gives up is not known, so it counts as just more than nothing.
static const double UNKNOWN_AMOUNT = 1e-6;

static double bias_of(const Score *score) {
    return score->dynamic_bias + score->conceded.bias + score->conceded.blurs * UNKNOWN_AMOUNT;
}

// Where staleness was not measured, pages that were left waiting stand for it.
static double staleness_of(const Score *score) {
    double amount = score->has_staleness ? score->stale_pixels : score->deferred;
    return (isnan(amount) ? 0 : amount) + score->conceded.lags * UNKNOWN_AMOUNT;
}

// Each flaw is judged among those that have no graver one, since a page that is missing or coarse is less often stale.
static void mark_worse(Rank *ranks, Flaw flaw, double (*measure)(const Score *)) {
    double best = INFINITY;
    for (size_t i = 0; i < arrlenu(ranks); i++)
        if (!memchr(ranks[i].flaws, true, flaw))
            best = MIN(best, measure(&ranks[i].score));
    for (size_t i = 0; i < arrlenu(ranks); i++)
        ranks[i].flaws[flaw] = measure(&ranks[i].score) > best;
}

// Figures that were not recorded are equal.
static int order(double a, double b) {
    return (a > b) - (a < b);
}

// Among flawed ones the lesser flaw wins, or else the blurriest would be the cheapest again.
static int compare_merits(const Rank *a, const Rank *b) {
    bool measured = a->score.has_error;
    const int orders[] = {
        measured ? order(b->on_front, a->on_front) : order(a->score.overflow, b->score.overflow),
        measured ? order(a->score.error, b->score.error) : order(bias_of(&a->score), bias_of(&b->score)),
        order(a->flaws[FLAW_STALER], b->flaws[FLAW_STALER]),
        order(score_work(&a->score), score_work(&b->score)),
        order(pool_mebibytes(a->score.pool), pool_mebibytes(b->score.pool)),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static int compare_ranks(const void *left, const void *right) {
    const Rank *a = left, *b = right;
    int merit = compare_merits(a, b);
    return merit ? merit : order((double)a->configuration, (double)b->configuration);
}

static bool competes(const Rank *rank) {
    return rank->score.has_error || (!isnan(rank->score.work) && !memchr(rank->flaws, true, FLAW_COUNT));
}

static void mark_front(Rank *ranks) {
    for (Rank *rank = ranks; rank < arrend(ranks); rank++) {
        rank->on_front = competes(rank);
        for (const Rank *other = ranks; rank->on_front && other < arrend(ranks); other++)
            rank->on_front = !score_beats(&other->score, &rank->score) || !competes(other);
    }
}

static void assign_places(Rank *sorted) {
    for (size_t i = 0; i < arrlenu(sorted); i++) {
        sorted[i].place = i + 1;
        if (i > 0 && compare_merits(&sorted[i - 1], &sorted[i]) == 0) {
            sorted[i].place = sorted[i - 1].place;
            sorted[i].tied = sorted[i - 1].tied = true;
        }
    }
}

static Rank *rank_runs(const SweepResults *results, size_t first, size_t end) {
    size_t count = results->configuration_count, traces = 0;
    Rank *all = NEW_ARRAY(Rank, count), *ranks = NULL;
    for (size_t i = 0; i < arrlenu(results->runs); i++) {
        const SweepRun *run = &results->runs[i];
        if (!run->stats || run->number < first || run->number >= end)
            continue;
        Rank *rank = &all[run->number % count];
        rank->configuration = run->number % count;
        rank->settings = run->settings;
        score_add(&rank->score, &run->summary, run->conceded);
        rank->flaws[FLAW_OVERFLOW] = rank->score.overflow > 0;
    }
    for (size_t i = 0, trace = SIZE_MAX; i < arrlenu(results->runs); i++) {
        const SweepRun *run = &results->runs[i];
        if (run->stats && run->number >= first && run->number < end && run->number / count != trace) {
            trace = run->number / count;
            traces++;
        }
    }
    BaselineChange *changes = changes_find(results, first, end);
    for (size_t i = 0; traces && i < count; i++) {
        all[i].change = changes[i];
        if (all[i].score.traces == traces)
            arrput(ranks, all[i]);
    }
    free(changes);
    free(all);
    if (ranks && !ranks->score.has_error) {
        mark_worse(ranks, FLAW_BLURRIER, bias_of);
        mark_worse(ranks, FLAW_STALER, staleness_of);
    }
    mark_front(ranks);
    if (ranks)
        qsort(ranks, arrlenu(ranks), sizeof *ranks, compare_ranks);
    assign_places(ranks);
    return ranks;
}

Rank *rank_on_trace(const SweepResults *results, size_t trace) {
    return rank_runs(results, trace * results->configuration_count, (trace + 1) * results->configuration_count);
}

const char *ranks_work_name(const Rank *ranks) {
    return ranks && ranks->score.work_counter != COUNTER_COUNT ? counter_table[ranks->score.work_counter].full_name
                                                               : NULL;
}

Rank *rank_overall(const SweepResults *results) {
    return rank_runs(results, 0, results->trace_count * results->configuration_count);
}

void ranks_write_json(const Rank *ranks, JsonWriter *json) {
    json_write_text(json, "ranked_by", ranks_work_name(ranks));
    json_begin_array(json, "ranking");
    for (size_t i = 0; i < arrlenu(ranks); i++) {
        json_begin_object(json, NULL);
        json_write_integer(json, "rank", (int64_t)ranks[i].place);
        json_write_bool(json, "tied", ranks[i].tied);
        json_write_bool(json, "front", ranks[i].on_front);
        configuration_write_json(ranks[i].settings, json, "settings");
        json_write_number(json, "work", score_work(&ranks[i].score));
        score_write_members(&ranks[i].score, json);
        json_begin_array(json, "flaws");
        for (Flaw flaw = 0; flaw < FLAW_COUNT; flaw++)
            if (ranks[i].flaws[flaw])
                json_write_text(json, NULL, flaw_names[flaw]);
        json_end_array(json);
        change_write_json(&ranks[i].change, json, "change");
        json_end_object(json);
    }
    json_end_array(json);
}
