#include "cli/explain_view.h"

#include "analysis/explain/output.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/explain_analyzer.h"
#include "cli/markdown.h"

#include <inttypes.h>

#define COUNT(number) number_text_grouped((double)(number)).text

static uint64_t total_cost(const View *view) {
    return view->explanation->totals.counters[COUNTER_WORK_COST];
}

static void print_totals(const View *view, bool complete, RunSetup setup) {
    const Explanation *explanation = view->explanation;
    const Totals *totals = &explanation->totals;
    char *frames = totals->frames == 1 ? format_text("Frame %" PRId64, totals->first_frame)
                                       : format_text("%s frames, from %" PRId64 " to %" PRId64, COUNT(totals->frames),
                                                     totals->first_frame, totals->last_frame);
    print_paragraph(view, STYLE_HEADING, "",
                    format_text("%s%s: cost %s ns, %s pages redrawn, %s triangles",
                                totals->frames ? frames : "No frames", complete ? "" : " (interrupted)",
                                COUNT(total_cost(view)), COUNT(totals_redrawn(totals)),
                                COUNT(totals_triangles(totals))));
    free(frames);
    print_paragraph(view, STYLE_PLAIN, "", format_text("At %s. " COST_UNIT_NOTE, run_setup_text(setup).text));
    if (totals->timed)
        print_paragraph(view, STYLE_PLAIN, "",
                        format_text("time.shadow_ms is %s a frame.", COUNT(totals_ms_per_frame(totals))));
    if (totals->has_error)
        print_paragraph(view, STYLE_PLAIN, "",
                        format_text("The shadow error is %.3f%%. A shadow that the scene itself gives up, as with "
                                    "cast_shadow=false, counts as no error.",
                                    totals_error_percent(totals)));
    if (explanation->all.pages)
        print_paragraph(view, STYLE_PLAIN, "",
                        format_text("Instances invalidated %s of those pages; %s had more than one culprit.",
                                    COUNT(explanation->all.pages), COUNT(explanation->shared_pages)));
}

// The options are never wrapped or cut, so that they can be pasted.
static void print_options(const View *view, const Cure *cure, const char *indent) {
    char *options = cure_command_line(cure);
    if (view->markdown)
        markdown_write_code_block(stdout, indent, options);
    else
        print_styled(stdout, STYLE_PLAIN, "%s%s", indent, options);
    free(options);
}

static void print_cure(const View *view, const Cure *cure, const char *lead, const char *indent) {
    char *inner = format_text("%s%s", indent, view->markdown ? "" : "  ");
    print_paragraph(view, cure->tried && !cure->helped ? STYLE_DIM : STYLE_PLAIN, indent,
                    format_text("%s: %s", lead, cure->text));
    if (cure->arguments)
        print_options(view, cure, inner);
    if (cure->tried) {
        char *effect = trial_effect(&view->explanation->totals, &cure->trial);
        print_paragraph(view, cure->helped ? STYLE_GOOD : STYLE_DIM, inner, format_text("Tried: %s", effect));
        free(effect);
    }
    free(inner);
}

static void print_advice(const View *view, const Advice *advice) {
    for (size_t i = 0; i < arrlenu(advice); i++) {
        char number[32], indent[32];
        int width = snprintf(number, sizeof number, "%zu. ", i + 1);
        snprintf(indent, sizeof indent, "%*s", width, "");
        print_gap(view);
        if (advice_is_in_vain(&advice[i]) && (i == 0 || !advice_is_in_vain(&advice[i - 1]))) {
            print_paragraph(view, STYLE_HEADING, "", copy_text("Nothing that was tried helped with these:"));
            print_gap(view);
        }
        print_paragraph(view, STYLE_HEADING, number, format_text("%s.", advice[i].headline));
        print_paragraph(view, STYLE_PLAIN, indent, copy_text(advice[i].evidence));
        for (size_t n = 0; n < arrlenu(advice[i].cures); n++) {
            const Cure *cure = &advice[i].cures[n];
            print_cure(view, cure, cure->tried && !cure->helped ? "Did not help" : n ? "Or" : "Change", indent);
        }
    }
    if (!advice)
        print_paragraph(view, STYLE_GOOD, "", copy_text("No findings: nothing avoidable stands out."));
}

static int compare_causes(const void *left, const void *right, void *amounts) {
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    uint64_t first = ((const Amount *)amounts)[a].picoseconds, second = ((const Amount *)amounts)[b].picoseconds;
    return first != second ? (first < second) - (first > second) : (a > b) - (a < b);
}

static void print_causes(const View *view) {
    const Explanation *explanation = view->explanation;
    size_t order[COST_CAUSE_COUNT];
    for (size_t cause = 0; cause < COST_CAUSE_COUNT; cause++)
        order[cause] = cause;
    qsort_r(order, COST_CAUSE_COUNT, sizeof *order, compare_causes, (void *)explanation->causes);
    Table table = {.alignment = "lr"};
    table_headings(&table, "Cause|Cost (ns)|Share|Pages|Triangles");
    for (size_t i = 0; i < COST_CAUSE_COUNT; i++) {
        size_t cause = order[i];
        uint64_t pages = cause < CAUSE_COUNT ? explanation->totals.counters[FIRST_CAUSE + cause] : 0;
        if (!pages && !explanation->causes[cause].cost)
            continue;
        table_row(&table, STYLE_PLAIN);
        table_cell(&table, "%s", cause_name(cause));
        add_with_share(&table, explanation->causes[cause].cost, total_cost(view));
        table_number(&table, (double)pages);
        table_number(&table, cause < CAUSE_COUNT ? (double)explanation->cause_triangles[cause] : 0);
    }
    print_and_free(view, &table);
}

static void add_costly_row(const View *view, Table *table, const Account *account) {
    table_row(table, account->ownerless ? STYLE_DIM : STYLE_PLAIN);
    table_cell(table, "%s", account->id);
    add_with_share(table, account->amount.cost, total_cost(view));
    if (account->ownerless)
        return;
    table_number(table, (double)account->pages);
    table_number(table, (double)(account->light ? account->light->requested : account->exclusive_pages));
    table_number(table, (double)account->triangles);
    table_cell(table, "%s", account_main_reason(account));
}

// The rows that are cut become one, so that the table still adds up.
static void print_costs(const View *view, const Ledger *ledger, const char *title) {
    const Account **ranked = ledger_rank(ledger, RANK_COST);
    Table table = {.alignment = "lrrrrrl"};
    char *headings =
        format_text("%s|Cost (ns)|Share|Pages|%s", title,
                    ledger->of_lights ? "Requested|Triangles|Main cause" : "Exclusive|Triangles|Main reason");
    table_headings(&table, headings);
    free(headings);
    uint64_t rest = 0, rest_count = 0;
    size_t i = 0;
    for (; i < arrlenu(ranked) && !ranked[i]->ownerless; i++) {
        bool shows = ranked[i]->amount.picoseconds || ranked[i]->pages;
        if (shows && i < view->top)
            add_costly_row(view, &table, ranked[i]);
        rest += i < view->top ? 0 : ranked[i]->amount.cost;
        rest_count += shows && i >= view->top;
    }
    if (rest_count) {
        table_row(&table, STYLE_DIM);
        table_cell(&table, "(%s more)", COUNT(rest_count));
        add_with_share(&table, rest, total_cost(view));
    }
    for (; i < arrlenu(ranked); i++)
        add_costly_row(view, &table, ranked[i]);
    print_and_free(view, &table);
    arrfree(ranked);
}

static void print_ranking(const View *view, const Ledger *ledger, Ranking ranking, uint64_t whole,
                          const char *headings) {
    const Account **ranked = ledger_rank(ledger, ranking);
    Table table = {.alignment = "llr"};
    table_headings(&table, headings);
    for (size_t i = 0; i < MIN(arrlenu(ranked), view->top); i++) {
        table_row(&table, STYLE_PLAIN);
        table_cell(&table, "%s", ranked[i]->id);
        table_cell(&table, "%s", ranked[i]->group);
        add_with_share(&table, account_measure(ranked[i], ranking), whole);
        table_number(&table, (double)(ranked[i]->light ? ranked[i]->light->overflow : ranked[i]->amount.cost));
    }
    if (arrlenu(ranked) > view->top) {
        table_row(&table, STYLE_DIM);
        table_cell(&table, "(%s more)", COUNT(arrlenu(ranked) - view->top));
    }
    print_and_free(view, &table);
    arrfree(ranked);
}

void explanation_print(const ExplainRun *run, size_t top, bool markdown) {
    const Explanation *explanation = &run->explanation;
    const View view = {explanation, top, markdown};
    const Account *all = &explanation->all;
    print_totals(&view, run->complete, session_setup(run->session));
    print_advice(&view, run->advice);
    print_causes(&view);
    print_costs(&view, &explanation->groups, "Group");
    print_costs(&view, &explanation->instances, "Instance");
    if (arrlenu(explanation->light_groups.accounts) < arrlenu(explanation->lights.accounts))
        print_costs(&view, &explanation->light_groups, "Light group");
    print_costs(&view, &explanation->lights, "Light");
    print_ranking(&view, &explanation->lights, RANK_OVERFLOW_DEMAND, explanation->totals.overflow_demand,
                  "Light, in overflow frames|Group|Requested|Share|Unserved");
    const Ledger *instances = &explanation->instances;
    print_ranking(&view, instances, RANK_TRIANGLES, all->triangles, "Most triangles|Group|Triangles|Share|Cost (ns)");
    print_ranking(&view, instances, RANK_LARGE_JOBS, all->large_jobs, "Most large jobs|Group|Jobs|Share|Cost (ns)");
    print_ranking(&view, instances, RANK_RESENDS, all->resends, "Most unchanged transforms|Group|Sent|Share|Cost (ns)");
    analyzer_print(&view);
}
