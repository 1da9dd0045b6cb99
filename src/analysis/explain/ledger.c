#include "analysis/explain/ledger.h"

#include "base/memory.h"
#include "stats/blame.h"

const char *const reason_names[REASON_COUNT + 1] = {"edited", "moved",        "always",    "deformation", "wpo",
                                                    "resent", "layer_change", "lod_delta", "drawn"};

const char *cause_name(size_t cause) {
    return cause < CAUSE_COUNT     ? counter_table[FIRST_CAUSE + cause].name
           : cause == CAUSE_CACHED ? "cached"
                                   : "projection";
}

size_t cause_of_reason(Reason reason) {
    CounterId counter = reason == REASON_DEFORMATION    ? COUNTER_CAUSES_DEFORMATION
                        : reason == REASON_WIND         ? COUNTER_CAUSES_WPO
                        : reason == REASON_LAYER_CHANGE ? COUNTER_CAUSES_LAYER_CHANGE
                        : reason == REASON_LOD_DELTA    ? COUNTER_CAUSES_LOD_DELTA
                        : reason == REASON_DRAWN        ? COUNTER_CAUSES_RECEIVER_MASK
                                                        : COUNTER_CAUSES_SCENE_UPDATE;
    return counter - FIRST_CAUSE;
}

uint32_t ledger_name(Ledger *ledger, const char *id) {
    if (!ledger->names)
        sh_new_arena(ledger->names);
    ptrdiff_t name = shgeti(ledger->names, id);
    if (name >= 0)
        return (uint32_t)name;
    shputs(ledger->names, (LedgerName){.key = (char *)id});
    return (uint32_t)shlenu(ledger->names) - 1;
}

static Account *account_at(Ledger *ledger, uint32_t *place, const char *id) {
    if (!*place) {
        arrput(ledger->accounts, ((Account){.id = id, .light = ledger->of_lights ? NEW(LightFigures) : NULL}));
        *place = (uint32_t)arrlenu(ledger->accounts);
    }
    return &ledger->accounts[*place - 1];
}

Account *ledger_account(Ledger *ledger, uint32_t name) {
    return account_at(ledger, &ledger->names[name].value, ledger->names[name].key);
}

Account *ledger_ownerless(Ledger *ledger, Ownerless kind) {
    Account *account =
        account_at(ledger, &ledger->ownerless[kind], kind == OWNERLESS_UPKEEP ? UPKEEP_ID : PROJECTION_ID);
    account->ownerless = true;
    return account;
}

void ledger_round(Ledger *ledger, uint64_t total) {
    Part *parts = NULL;
    for (size_t i = 0; i < arrlenu(ledger->accounts); i++)
        arrput(parts, ((Part){&ledger->accounts[i].amount, ledger->accounts[i].id}));
    round_parts(parts, total);
}

void ledger_free(Ledger *ledger) {
    for (size_t i = 0; ledger->of_lights && i < arrlenu(ledger->accounts); i++) {
        arrfree(ledger->accounts[i].light->levels);
        free(ledger->accounts[i].light);
    }
    shfree(ledger->names);
    arrfree(ledger->accounts);
}

uint64_t account_measure(const Account *account, Ranking ranking) {
    return (uint64_t[]){account->amount.picoseconds, account->triangles, account->large_jobs, account->resends,
                        account->light ? account->light->overflow_demand : 0}[ranking];
}

static int compare_accounts(const void *left, const void *right, void *ranking) {
    const Account *a = *(const Account *const *)left, *b = *(const Account *const *)right;
    if (a->ownerless != b->ownerless)
        return a->ownerless - b->ownerless;
    const Ranking order[] = {*(const Ranking *)ranking, RANK_COST};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (account_measure(a, order[i]) != account_measure(b, order[i]))
            return account_measure(a, order[i]) > account_measure(b, order[i]) ? -1 : 1;
    return strverscmp(a->id, b->id);
}

const Account **ledger_rank(const Ledger *ledger, Ranking ranking) {
    const Account **ranked = NULL;
    for (size_t i = 0; i < arrlenu(ledger->accounts); i++)
        if (ranking == RANK_COST || account_measure(&ledger->accounts[i], ranking))
            arrput(ranked, &ledger->accounts[i]);
    if (ranked)
        qsort_r(ranked, arrlenu(ranked), sizeof *ranked, compare_accounts, &ranking);
    return ranked;
}

const char *account_main_reason(const Account *account) {
    const uint64_t *costs = account->light ? account->light->cause_picoseconds : account->reason_costs;
    size_t most = 0;
    for (size_t i = 1; i < (account->light ? (size_t)COST_CAUSE_COUNT : REASON_COUNT + 1); i++)
        most = costs[i] > costs[most] ? i : most;
    return !costs[most] ? "" : account->light ? cause_name(most) : reason_names[most];
}
