#include "analysis/diff_blame.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/text.h"

// The share by which a light's own redraws must move. Below it, a caster that hides or shows some ground may be why.
#define LEAST_REDRAW_CHANGE 0.1

// Either may be NULL.
static void add_change(BlameChange **changes, BlameKind kind, const BlameSum *a, const BlameSum *b) {
    const char *id = (a ? a : b)->key;
    BlameChange change = {.kind = kind,
                          !a   ? BLAME_NEW
                          : !b ? BLAME_GONE
                               : BLAME_CHANGED,
                          a ? (int64_t)a->cost : 0,
                          b ? (int64_t)b->cost : 0};
    bool is_bystander =
        kind == BLAME_LIGHTS && a && b &&
        fabs((double)a->redraws - (double)b->redraws) <= LEAST_REDRAW_CHANGE * (double)MAX(a->redraws, b->redraws);
    if (change.a == change.b || is_bystander || text_equal(id, UPKEEP_ID))
        return;
    if (kind == BLAME_LIGHTS && text_equal(id, PROJECTION_ID)) // the groups have it too
        return;
    change.id = copy_text(id);
    arrput(*changes, change);
}

int blame_changes_compare(const BlameChange *first, const BlameChange *second) {
    int64_t a = llabs(first->b - first->a), b = llabs(second->b - second->a);
    if (a != b)
        return a > b ? -1 : 1;
    return first->kind != second->kind ? (int)first->kind - (int)second->kind : strverscmp(first->id, second->id);
}

static int compare_changes(const void *left, const void *right) {
    return blame_changes_compare(left, right);
}

static const BlameSum *find(BlameTotals *totals, BlameKind kind, const char *id) {
    return totals->sums[kind] ? shgetp_null(totals->sums[kind], id) : NULL;
}

BlameChange *blame_changes_between(BlameTotals *a, BlameTotals *b) {
    BlameChange *changes = NULL;
    for (BlameKind kind = 0; kind < BLAME_KINDS; kind++) {
        for (size_t i = 0; i < shlenu(a->sums[kind]); i++)
            add_change(&changes, kind, &a->sums[kind][i], find(b, kind, a->sums[kind][i].key));
        for (size_t i = 0; i < shlenu(b->sums[kind]); i++)
            if (!find(a, kind, b->sums[kind][i].key))
                add_change(&changes, kind, NULL, &b->sums[kind][i]);
    }
    if (changes)
        qsort(changes, arrlenu(changes), sizeof *changes, compare_changes);
    return changes;
}

void blame_changes_free(BlameChange *changes) {
    for (size_t i = 0; i < arrlenu(changes); i++)
        free(changes[i].id);
    arrfree(changes);
}
