#include "analysis/explain/blame_log.h"

#include "base/memory.h"
#include "base/text.h"

typedef struct {
    BlameRow row;
    Amount amount;
} Entry;

BlameLog *blame_log_create(bool projects) {
    BlameLog *log = NEW(BlameLog);
    log->explanation = (Explanation){.selection = {INT64_MIN, .last = INT64_MAX}, .projects = projects};
    return log;
}

static uint64_t own_redraws(const Account *account) {
    uint64_t pages = 0;
    for (CounterId cause = FIRST_CAUSE; account->light && cause < COUNTER_CAUSES_RECEIVER_MASK; cause++)
        pages += IS_CAUSED_BY_INSTANCES(cause) ? 0 : account->light->causes[cause - FIRST_CAUSE];
    return pages;
}

// The accounts' own order depends on the device.
static int compare_entries(const void *left, const void *right) {
    return strverscmp(((const Entry *)left)->row.id, ((const Entry *)right)->row.id);
}

// An stb_ds array of what is new, which adds up to `cost`.
static BlameRow *take_rows(const Ledger *ledger, Logged **logged, uint64_t cost) {
    Entry *entries = NULL;
    for (size_t i = 0; i < arrlenu(ledger->accounts); i++) {
        const Account *account = &ledger->accounts[i];
        if (i == arrlenu(*logged))
            arrput(*logged, (Logged){0});
        Logged before = (*logged)[i], now = {account->amount.picoseconds, own_redraws(account)};
        (*logged)[i] = now;
        BlameRow row = {account->id, text_equal(account->group, account->id) ? NULL : account->group,
                        .redraws = now.redraws - before.redraws};
        if (now.picoseconds > before.picoseconds || row.redraws)
            arrput(entries, ((Entry){row, {.picoseconds = now.picoseconds - before.picoseconds}}));
    }
    if (entries)
        qsort(entries, arrlenu(entries), sizeof *entries, compare_entries);
    Part *parts = NULL;
    for (size_t i = 0; i < arrlenu(entries); i++)
        arrput(parts, (Part){.amount = &entries[i].amount});
    round_parts(parts, cost);
    BlameRow *rows = NULL;
    for (size_t i = 0; i < arrlenu(entries); i++) {
        entries[i].row.cost = entries[i].amount.cost;
        arrput(rows, entries[i].row);
    }
    arrfree(entries);
    return rows;
}

bool blame_log_add(BlameLog *log, const Scene *scene, const FrameResult *frame, StatsWriter *writer, Error *error) {
    explanation_add(&log->explanation, scene, frame);
    uint64_t cost = frame->stats.counters[COUNTER_WORK_COST];
    BlameRow *rows[BLAME_KINDS] = {take_rows(&log->explanation.groups, &log->logged[BLAME_GROUPS], cost),
                                   take_rows(&log->explanation.lights, &log->logged[BLAME_LIGHTS], cost)};
    bool ok = blame_write(writer, frame->stats.frame, rows, error);
    for (BlameKind kind = 0; kind < BLAME_KINDS; kind++)
        arrfree(rows[kind]);
    return ok;
}

void blame_log_free(BlameLog *log) {
    if (!log)
        return;
    explanation_free(&log->explanation);
    for (BlameKind kind = 0; kind < BLAME_KINDS; kind++)
        arrfree(log->logged[kind]);
    free(log);
}
