#include "cli/explain_view.h"

#include "analysis/explain/output.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/table.h"

#include <inttypes.h>

enum { LINE_WIDTH = 110 };

typedef struct {
    const Explanation *explanation;
    size_t top;
    bool markdown;
} View;

// Takes over `text`. Without Markdown, later lines are indented as far as `lead` is long.
static void print_paragraph(const View *view, Style style, const char *lead, char *text) {
    if (view->markdown) {
        fputs(lead, stdout);
        text_write(stdout, text, ESCAPE_MARKDOWN);
        puts("\n");
    }
    size_t indent = strlen(lead), room = LINE_WIDTH - indent;
    for (const char *rest = text; *rest && !view->markdown; lead = "") {
        const char *gap = strlen(rest) > room ? memrchr(rest, ' ', room) : NULL;
        size_t length = gap ? (size_t)(gap - rest) : strlen(rest);
        print_styled(stdout, style, "%*s%.*s", (int)indent, lead, (int)length, rest);
        rest += length + (gap != NULL);
    }
    free(text);
}

static void finish_table(const View *view, Table *table, size_t rows) {
    if (rows) {
        if (!view->markdown)
            putchar('\n');
        (view->markdown ? table_print_markdown : table_print)(table, stdout);
        if (view->markdown)
            putchar('\n');
    }
    if (rows > view->top)
        print_paragraph(view, STYLE_DIM, "",
                        format_text("and %s more", number_text_grouped((double)(rows - view->top)).text));
    table_free(table);
}

static void print_totals(const View *view, bool complete, RunSetup setup) {
    const Explanation *explanation = view->explanation;
    const Totals *totals = &explanation->totals;
    char *frames = totals->frames == 1 ? format_text("Frame %" PRId64, totals->first_frame)
                                       : format_text("%s frames, from %" PRId64 " to %" PRId64,
                                                     number_text_grouped((double)totals->frames).text,
                                                     totals->first_frame, totals->last_frame);
    print_paragraph(view, STYLE_HEADING, "",
                    format_text("%s%s: %s pages redrawn, %s triangles", totals->frames ? frames : "No frames",
                                complete ? "" : " (interrupted)",
                                number_text_grouped((double)totals_redrawn(totals)).text,
                                number_text_grouped((double)totals_triangles(totals)).text));
    free(frames);
    print_paragraph(view, STYLE_PLAIN, "", format_text("At %s.", run_setup_text(setup).text));
    if (totals->timed)
        print_paragraph(
            view, STYLE_PLAIN, "",
            format_text("time.shadow_ms is %s a frame.", number_text_grouped(totals_ms_per_frame(totals)).text));
    if (explanation->all.pages)
        print_paragraph(view, STYLE_PLAIN, "",
                        format_text("Instances invalidated %s of those pages; %s had more than one culprit.",
                                    number_text_grouped((double)explanation->all.pages).text,
                                    number_text_grouped((double)explanation->shared_pages).text));
}

static void print_advice(const View *view, const Advice *advice) {
    for (size_t i = 0; i < arrlenu(advice); i++) {
        char number[32], indent[32];
        int width = snprintf(number, sizeof number, "%zu. ", i + 1);
        snprintf(indent, sizeof indent, "%*s", width, "");
        if (!view->markdown)
            putchar('\n');
        print_paragraph(view, STYLE_HEADING, number, format_text("%s.", advice[i].headline));
        print_paragraph(view, STYLE_PLAIN, indent, copy_text(advice[i].evidence));
        print_paragraph(view, STYLE_PLAIN, indent, format_text("Change: %s", advice[i].suggestion));
        if (!advice[i].tried)
            continue;
        const Totals *before = &view->explanation->totals;
        char *effect = trial_effect(before, &advice[i].trial);
        CounterId work = before->timed ? COUNTER_TIME_SHADOW_MS : COUNTER_WORK_COST;
        bool cheaper = advice[i].trial.counters[work] < before->counters[work];
        print_paragraph(view, cheaper ? STYLE_GOOD : STYLE_PLAIN, indent, format_text("Tried: %s", effect));
        free(effect);
    }
    if (!advice)
        print_paragraph(view, STYLE_GOOD, "", copy_text("No findings: nothing avoidable stands out."));
}

static void add_with_share(Table *table, uint64_t part, uint64_t whole) {
    table_number(table, (double)part);
    table_cell(table, "%s", percent_of(part, whole).text);
}

// The costliest of those that are not in `taken`, or CAUSE_COUNT.
static size_t main_cause(const uint64_t pages[CAUSE_COUNT], uint32_t taken) {
    size_t most = CAUSE_COUNT;
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        if (!(taken >> cause & 1) && pages[cause] > (most < CAUSE_COUNT ? pages[most] : 0))
            most = cause;
    return most;
}

static void print_causes(const View *view) {
    const Totals *totals = &view->explanation->totals;
    const uint64_t *pages = &totals->counters[FIRST_CAUSE];
    Table table = {.alignment = "lr"};
    table_headings(&table, "Cause|Pages|Share|Triangles|Share");
    uint32_t taken = 0;
    for (size_t cause; (cause = main_cause(pages, taken)) < CAUSE_COUNT; taken |= 1u << cause) {
        table_row(&table, STYLE_PLAIN);
        table_cell(&table, "%s", counter_table[FIRST_CAUSE + cause].name);
        add_with_share(&table, pages[cause], totals_redrawn(totals));
        add_with_share(&table, view->explanation->cause_triangles[cause], totals_triangles(totals));
    }
    finish_table(view, &table, taken != 0);
}

static void print_culprits(const View *view, const Ledger *ledger, const char *headings) {
    const Account **ranked = ledger_rank(ledger, RANK_PAGES);
    Table table = {.alignment = "lrrrrl"};
    table_headings(&table, headings);
    size_t rows = 0;
    for (; rows < arrlenu(ranked) && ranked[rows]->pages; rows++) {
        if (rows >= view->top)
            continue;
        table_row(&table, STYLE_PLAIN);
        table_cell(&table, "%s", ranked[rows]->id);
        add_with_share(&table, ranked[rows]->pages, totals_redrawn(&view->explanation->totals));
        table_number(&table, (double)ranked[rows]->exclusive_pages);
        table_number(&table, (double)ranked[rows]->triangles);
        table_cell(&table, "%s", reason_names[account_main_reason(ranked[rows])]);
    }
    finish_table(view, &table, rows);
    arrfree(ranked);
}

static void print_ranking(const View *view, Ranking ranking, const char *headings) {
    const Account **ranked = ledger_rank(&view->explanation->instances, ranking);
    Table table = {.alignment = "llr"};
    table_headings(&table, headings);
    for (size_t i = 0; i < MIN(arrlenu(ranked), view->top); i++) {
        table_row(&table, STYLE_PLAIN);
        table_cell(&table, "%s", ranked[i]->id);
        table_cell(&table, "%s", ranked[i]->group);
        add_with_share(&table, account_measure(ranked[i], ranking), account_measure(&view->explanation->all, ranking));
        table_number(&table, (double)ranked[i]->pages);
    }
    finish_table(view, &table, arrlenu(ranked));
    arrfree(ranked);
}

static void print_lights(const View *view) {
    const LightAccount **ranked = explanation_rank_lights(view->explanation, false);
    Table table = {.alignment = "lrrrrl"};
    table_headings(&table, "Light|Pages|Share|Requested|Triangles|Main cause");
    for (size_t i = 0; i < MIN(arrlenu(ranked), view->top); i++) {
        size_t cause = main_cause(ranked[i]->causes, 0);
        table_row(&table, STYLE_PLAIN);
        table_cell(&table, "%s", ranked[i]->key);
        add_with_share(&table, ranked[i]->pages, totals_redrawn(&view->explanation->totals));
        table_number(&table, (double)ranked[i]->requested);
        table_number(&table, (double)ranked[i]->triangles);
        table_cell(&table, "%s", cause < CAUSE_COUNT ? counter_table[FIRST_CAUSE + cause].name : "");
    }
    finish_table(view, &table, arrlenu(ranked));
    arrfree(ranked);
}

static void print_overflow(const View *view) {
    const LightAccount **ranked = explanation_rank_lights(view->explanation, true);
    Table table = {.alignment = "lr"};
    table_headings(&table, "Light, in overflow frames|Requested|Share|Unserved");
    for (size_t i = 0; i < MIN(arrlenu(ranked), view->top); i++) {
        table_row(&table, STYLE_PLAIN);
        table_cell(&table, "%s", ranked[i]->key);
        add_with_share(&table, ranked[i]->overflow_demand, view->explanation->totals.overflow_demand);
        table_number(&table, (double)ranked[i]->overflow);
    }
    finish_table(view, &table, arrlenu(ranked));
    arrfree(ranked);
}

void explanation_print(const ExplainRun *run, size_t top, bool markdown) {
    const View view = {&run->explanation, top, markdown};
    print_totals(&view, run->complete, session_setup(run->session));
    print_advice(&view, run->advice);
    print_causes(&view);
    print_culprits(&view, &run->explanation.instances, "Instance|Pages|Share|Exclusive|Triangles|Main reason");
    print_culprits(&view, &run->explanation.groups, "Group|Pages|Share|Exclusive|Triangles|Main reason");
    print_lights(&view);
    print_overflow(&view);
    print_ranking(&view, RANK_TRIANGLES, "Most triangles|Group|Triangles|Share|Pages");
    print_ranking(&view, RANK_LARGE_JOBS, "Most large jobs|Group|Jobs|Share|Pages");
    print_ranking(&view, RANK_RESENDS, "Most unchanged transforms|Group|Sent|Share|Pages");
}
