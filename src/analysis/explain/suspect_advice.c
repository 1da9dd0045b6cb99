// Findings for which groups or lights are to blame. The suspects of a kind share its cures, so they make one crowd,
// unless one of them is nearly all of it.
#include "analysis/explain/suspect_kinds.h"
#include "base/memory.h"

// Of its kind's cost: what a suspect needs to stand alone.
#define DOMINANT_SHARE 0.9

static int compare_suspects(const void *left, const void *right, void *context) {
    const Kind *kind = context;
    const Account *a = *(const Account *const *)left, *b = *(const Account *const *)right;
    uint64_t first = kind->cost(kind, a), second = kind->cost(kind, b);
    return first != second ? (first < second) - (first > second) : strverscmp(a->id, b->id);
}

// An stb_ds array of those with any of the kind's cost, costliest first; with `group`, only those that were always in
// it.
static const Account **suspects_in(const Ledger *ledger, const Kind *kind, const char *group) {
    const Account **suspects = NULL;
    for (size_t i = 0; i < arrlenu(ledger->accounts); i++) {
        const Account *account = &ledger->accounts[i];
        if ((!group || (account->group == group && !account->regrouped)) && kind->cost(kind, account))
            arrput(suspects, account);
    }
    if (suspects)
        qsort_r(suspects, arrlenu(suspects), sizeof *suspects, compare_suspects, (void *)kind);
    return suspects;
}

static void describe_costliest(const Case *found, const Account *const *accounts, FILE *stream) {
    uint64_t cost = found->kind->cost(found->kind, accounts[0]);
    fprintf(stream, " `%s` has the most (%s of this)", accounts[0]->id,
            percent_of(MIN(cost, found->cost), found->cost).text);
    for (size_t i = 1; i < MIN(arrlenu(accounts), 3); i++)
        fprintf(stream, "%s `%s`", i == 1 ? ", then" : " and", accounts[i]->id);
    fputc('.', stream);
}

// What the suspects' pages cost for the sake of instances, if the finding is about all that a light costs.
static uint64_t cost_through_instances(const Case *found) {
    uint64_t cost = 0;
    for (size_t i = 0; found->kind->is_whole_light && i < arrlenu(found->suspects); i++)
        for (CounterId cause = FIRST_CAUSE; cause < FIRST_CAUSE + CAUSE_COUNT; cause++)
            if (IS_CAUSED_BY_INSTANCES(cause) || cause == COUNTER_CAUSES_RECEIVER_MASK)
                cost += found->suspects[i]->light->cause_picoseconds[cause - FIRST_CAUSE];
    return cost;
}

static void describe_work(const Case *found, FILE *stream) {
    uint64_t triangles = 0, non_nanite = 0, pages = 0, resends = 0;
    for (size_t i = 0; i < arrlenu(found->suspects); i++) {
        triangles += found->suspects[i]->triangles;
        non_nanite += found->suspects[i]->non_nanite_triangles;
        pages += found->suspects[i]->pages;
        resends += found->suspects[i]->resends;
    }
    if (found->kind->by_instance)
        fprintf(stream, "Sent %s times to no purpose.", COUNT(resends));
    else if (found->kind->of_lights)
        fprintf(stream, "In all, %s pages are redrawn, with %s triangles.", COUNT(pages), COUNT(triangles));
    else
        fprintf(stream, "In all, %s triangles are drawn, %s of them without Nanite.", COUNT(triangles),
                percent_of(non_nanite, triangles).text);
    if (found->kind->reason == REASON_DRAWN)
        fputs(" Most of this work is for pages that are redrawn in any case.", stream);
    if (found->advice->is_symptom)
        fprintf(stream, " Instances that change in the light cause %s of this.",
                percent_of(cost_through_instances(found), found->cost).text);
}

// `members` are those of a single suspect.
static char *evidence_of(const Case *found, const Account *const *members) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_text_stream(&text, &length);
    describe_work(found, stream);
    if (arrlenu(found->suspects) > 1) {
        describe_costliest(found, found->suspects, stream);
    } else if (arrlenu(members) > 1) {
        fprintf(stream, " Among %s %s,", COUNT(arrlenu(members)), found->kind->of_lights ? "lights" : "instances");
        describe_costliest(found, members, stream);
    } else if (members && !text_equal(members[0]->id, found->suspects[0]->id)) {
        fprintf(stream, " It comes from `%s`.", members[0]->id);
    }
    fclose(stream);
    return text;
}

// A light without a group is a group of its own.
static bool are_single_lights(const Case *found) {
    const Ledger *lights = found->members;
    for (size_t i = 0; i < arrlenu(lights->accounts); i++)
        for (size_t n = 0;
             !text_equal(lights->accounts[i].id, lights->accounts[i].group) && n < arrlenu(found->suspects); n++)
            if (lights->accounts[i].group == found->suspects[n]->id)
                return false;
    return true;
}

static char *source_of(const Case *found) {
    const Kind *kind = found->kind;
    const char *noun = kind->by_instance          ? "instance"
                       : !kind->of_lights         ? "group"
                       : are_single_lights(found) ? "light"
                                                  : "light group";
    if (arrlenu(found->suspects) > 1)
        return format_text("%s %s %ss", kind->source, COUNT(arrlenu(found->suspects)), noun);
    return format_text("%s %s `%s`", kind->source, noun, found->suspects[0]->id);
}

static void add_finding(Case *found) {
    const Kind *kind = found->kind;
    bool single = arrlenu(found->suspects) == 1;
    Advice *advice = found->advice = adviser_add(found->adviser, kind->name, found->cost, source_of(found));
    advice->is_symptom = 2 * cost_through_instances(found) > found->cost;
    advice->subject = single ? found->suspects[0]->id : NULL;
    for (size_t i = 0; i < arrlenu(found->suspects); i++)
        arrput(advice->members, found->suspects[i]->id);
    const Account **members = single && !kind->by_instance ? suspects_in(found->members, kind, advice->subject) : NULL;
    advice->evidence = evidence_of(found, members);
    arrfree(members);
    kind->add_cures(found);
    if (!advice->cures)
        arrput(advice->cures, cure_by_hand(copy_text("Split it into pieces, or let a simpler mesh cast its shadows.")));
}

static bool stands_alone(const Adviser *adviser, const Kind *kind, uint64_t cost, uint64_t of_kind) {
    return !kind->by_instance && (double)cost >= DOMINANT_SHARE * (double)of_kind && adviser_cares(adviser, cost);
}

static void advise_on_kind(Adviser *adviser, const Kind *kind) {
    const Explanation *explanation = adviser->explanation;
    Case found = {adviser, kind, kind->of_lights ? &explanation->lights : &explanation->instances,
                  .groups = kind->of_lights ? &explanation->light_groups : &explanation->groups};
    const Account **ranked = suspects_in(kind->by_instance ? found.members : found.groups, kind, NULL);
    uint64_t whole = 0;
    for (size_t i = 0; i < arrlenu(ranked); i++)
        whole += kind->cost(kind, ranked[i]);
    for (size_t i = 0; i < arrlenu(ranked); i++) {
        uint64_t cost = kind->cost(kind, ranked[i]);
        arrput(found.suspects, ranked[i]);
        found.cost += cost;
        bool alone = stands_alone(adviser, kind, cost, whole);
        if (!alone && i + 1 < arrlenu(ranked))
            continue;
        if (kind->by_instance || adviser_cares(adviser, found.cost))
            add_finding(&found);
        arrclear(found.suspects);
        found.cost = 0;
    }
    arrfree(found.suspects);
    arrfree(ranked);
}

// They add nothing to work.cost, but overflow the engine's queue of such jobs.
static void advise_on_large_jobs(Adviser *adviser) {
    const Explanation *explanation = adviser->explanation;
    uint64_t jobs = explanation->all.large_jobs;
    if (!jobs || jobs < adviser->totals->frames)
        return;
    const Account **groups = ledger_rank(&explanation->groups, RANK_LARGE_JOBS);
    const Account **instances = ledger_rank(&explanation->instances, RANK_LARGE_JOBS);
    arrsetlen(groups, 1);
    size_t worst = 0;
    while (worst < arrlenu(instances) && (instances[worst]->group != groups[0]->id || instances[worst]->regrouped))
        worst++;
    char *who = worst < arrlenu(instances) ? format_text(", and `%s` has the most (%s)", instances[worst]->id,
                                                         COUNT(instances[worst]->large_jobs))
                                           : copy_text("");
    Advice advice = {"large_jobs", .subject = groups[0]->id};
    arrput(advice.members, advice.subject);
    advice.headline = format_text("Non-Nanite group `%s` makes %s of the large marking jobs", advice.subject,
                                  percent_of(groups[0]->large_jobs, jobs).text);
    advice.evidence = format_text("It makes %s in %s frames%s. A larger pool does not help.",
                                  COUNT(groups[0]->large_jobs), COUNT(adviser->totals->frames), who);
    Case found = {adviser, NULL, &explanation->instances, &explanation->groups, groups, .advice = &advice};
    cure_large_jobs(&found);
    arrput(adviser->list, advice);
    free(who);
    arrfree(groups);
    arrfree(instances);
}

void advise_on_suspects(Adviser *adviser) {
    for (const Kind *kind = suspect_kinds; kind->name; kind++)
        advise_on_kind(adviser, kind);
    advise_on_large_jobs(adviser);
}
