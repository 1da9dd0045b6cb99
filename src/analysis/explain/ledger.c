#include "analysis/explain/ledger.h"

#include "base/memory.h"

const char *const reason_names[REASON_COUNT] = {"edited",       "moved",     "resent",      "always",
                                                "layer_change", "lod_delta", "deformation", "wpo"};

uint32_t ledger_name(Ledger *ledger, const char *id) {
    if (!ledger->names)
        sh_new_arena(ledger->names);
    ptrdiff_t name = shgeti(ledger->names, id);
    if (name >= 0)
        return (uint32_t)name;
    shput(ledger->names, id, 0);
    return (uint32_t)shlenu(ledger->names) - 1;
}

Account *ledger_account(Ledger *ledger, uint32_t name) {
    LedgerName *entry = &ledger->names[name];
    if (!entry->value) {
        arrput(ledger->accounts, (Account){.id = entry->key});
        entry->value = (uint32_t)arrlenu(ledger->accounts);
    }
    return &ledger->accounts[entry->value - 1];
}

void ledger_free(Ledger *ledger) {
    shfree(ledger->names);
    arrfree(ledger->accounts);
}

uint64_t account_measure(const Account *account, Ranking ranking) {
    return (uint64_t[]){account->pages, account->triangles, account->large_jobs, account->resends}[ranking];
}

enum { ORDER_LENGTH = 4 };

static int compare_accounts(const void *left, const void *right, void *context) {
    const Account *a = *(const Account *const *)left, *b = *(const Account *const *)right;
    const Ranking *order = context;
    for (size_t i = 0; i < ORDER_LENGTH; i++)
        if (account_measure(a, order[i]) != account_measure(b, order[i]))
            return account_measure(a, order[i]) > account_measure(b, order[i]) ? -1 : 1;
    return strverscmp(a->id, b->id);
}

const Account **ledger_rank(const Ledger *ledger, Ranking ranking) {
    const Account **ranked = NULL;
    for (size_t i = 0; i < arrlenu(ledger->accounts); i++)
        if (ranking == RANK_PAGES || account_measure(&ledger->accounts[i], ranking))
            arrput(ranked, &ledger->accounts[i]);
    Ranking order[ORDER_LENGTH] = {ranking, RANK_PAGES, ledger->uncached ? RANK_LARGE_JOBS : RANK_TRIANGLES,
                                   ledger->uncached ? RANK_TRIANGLES : RANK_LARGE_JOBS};
    if (ranked)
        qsort_r(ranked, arrlenu(ranked), sizeof *ranked, compare_accounts, order);
    return ranked;
}

Reason account_main_reason(const Account *account) {
    Reason most = 0;
    for (Reason reason = 1; reason < REASON_COUNT; reason++)
        if (account->reasons[reason] > account->reasons[most])
            most = reason;
    return account->reasons[most] ? most : REASON_COUNT;
}
