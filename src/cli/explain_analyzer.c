#include "cli/explain_analyzer.h"

#include "analysis/explain/advice.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

enum { BAR_WIDTH = 30, MOST_MAP_ROWS = 32, MOST_MAP_COLUMNS = 50, TOP_PER_LIGHT = 3 };

static const char SHADES[HEAT_SHADES + 2] = " .:-+*#@", PATH_MARK = 'o';

// A light takes several rows, so fewer lights are shown than in a ranking.
static void print_levels(const View *view) {
    const Account **lights = ledger_rank(&view->explanation->lights, RANK_COST);
    Table table = {.alignment = "lr"};
    table_headings(&table, "Light|Level|Requested|Hits|Share|Redrawn|Cost (ns)|Share");
    for (size_t i = 0; i < arrlenu(lights) && i <= (view->top - 1) / TOP_PER_LIGHT; i++) {
        for (size_t index = 0; index < arrlenu(lights[i]->light->levels); index++) {
            const LevelAccount *level = &lights[i]->light->levels[index];
            if (!level->requested)
                continue;
            table_row(&table, STYLE_PLAIN);
            table_cell(&table, "%s", lights[i]->id);
            table_number(&table, (double)index);
            table_number(&table, (double)level->requested);
            add_with_share(&table, level->hits, level->requested);
            table_number(&table, (double)level->redrawn);
            add_with_share(&table, level->amount.cost, view->explanation->totals.counters[COUNTER_WORK_COST]);
        }
    }
    print_and_free(view, &table);
    arrfree(lights);
}

static void add_bin(Table *table, const char *label, uint64_t count, uint64_t whole) {
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', count ? MAX(scaled(count, BAR_WIDTH, whole), 1) : 0);
    table_row(table, STYLE_PLAIN);
    table_cell(table, "%s", label);
    add_with_share(table, count, whole);
    table_cell(table, "%s", bar);
}

static void print_histogram(const View *view, const char *headings, const Histogram *histogram, uint64_t without) {
    uint64_t whole = without;
    for (size_t bin = 0; bin < BIN_COUNT; bin++)
        whole += histogram->bins[bin];
    Table table = {.alignment = "lrrl"};
    table_headings(&table, headings);
    for (size_t bin = 0; bin < histogram_length(histogram); bin++) {
        char *label = format_text("up to %s", number_text_grouped(ldexp(1, (int)bin)).text);
        if (histogram->bins[bin] || arrlenu(table.rows) > 1)
            add_bin(&table, label, histogram->bins[bin], whole);
        free(label);
    }
    if (without)
        add_bin(&table, "first request", without, whole);
    print_and_free(view, &table);
}

// A square of `step` cells each way becomes two letters, since a letter is half as wide as it is high.
typedef struct {
    uint32_t step, columns, rows;
    uint64_t costs[MOST_MAP_ROWS][MOST_MAP_COLUMNS];
    bool on_path[MOST_MAP_ROWS][MOST_MAP_COLUMNS];
} Sketch;

static void mark_path(void *context, double x, double z) {
    Sketch *sketch = context;
    if (x >= 0 && z >= 0 && x < sketch->columns * sketch->step && z < sketch->rows * sketch->step)
        sketch->on_path[(uint32_t)z / sketch->step][(uint32_t)x / sketch->step] = true;
}

static void print_sketch(const View *view, const Sketch *sketch, uint64_t most) {
    fputs(view->markdown ? "```text\n" : "", stdout);
    for (uint32_t row = 0; row < sketch->rows; row++) {
        putchar('|');
        for (uint32_t column = 0; column < sketch->columns; column++) {
            char shade = SHADES[heat_shade(sketch->costs[row][column], most)];
            printf("%c%c", shade, sketch->on_path[row][column] ? PATH_MARK : shade);
        }
        puts("|");
    }
    fputs(view->markdown ? "```\n" : "", stdout);
}

static void print_map(const View *view) {
    const HeatMap *heat = &view->explanation->heat;
    if (!heat->most)
        return;
    Sketch *sketch = NEW(Sketch);
    uint32_t step = sketch->step = 1 + MAX((heat->columns - 1) / MOST_MAP_COLUMNS, (heat->rows - 1) / MOST_MAP_ROWS);
    sketch->columns = (heat->columns + step - 1) / step;
    sketch->rows = (heat->rows + step - 1) / step;
    uint32_t hottest[2] = {0, 0};
    for (uint32_t i = 0; i < heat->columns * heat->rows; i++) {
        uint32_t row = i / heat->columns / step, column = i % heat->columns / step;
        sketch->costs[row][column] += heat->cells[i].picoseconds;
        if (sketch->costs[row][column] > sketch->costs[hottest[0]][hottest[1]])
            hottest[0] = row, hottest[1] = column;
    }
    heat_map_walk_path(heat, 1, mark_path, sketch);
    double side = step * heat->cell_size;
    print_gap(view);
    print_paragraph(view, STYLE_HEADING, "",
                    format_text("Cost from above, in squares of %g m; x runs right from %g m, and z down from %g m",
                                side, heat->x, heat->z));
    print_paragraph(
        view, STYLE_PLAIN, "",
        format_text(
            "Each of `%s` is three times the one before, and `%c` is the camera's path. The costliest square is "
            "around x = %g, z = %g. %s of the cost is off the map.",
            SHADES + 1, PATH_MARK, heat->x + (hottest[1] + 0.5) * side, heat->z + (hottest[0] + 0.5) * side,
            percent_of(heat->elsewhere.cost, view->explanation->totals.counters[COUNTER_WORK_COST]).text));
    print_sketch(view, sketch, sketch->costs[hottest[0]][hottest[1]]);
    free(sketch);
}

void analyzer_print(const View *view) {
    const Reuse *reuse = &view->explanation->reuse;
    print_levels(view);
    print_histogram(view, "Reuse distance (pages)|Requests|Share| ", &reuse->distances, reuse->first_requests);
    print_histogram(view, "Page lifetime (frames)|Pages|Share| ", &reuse->lifetimes, 0);
    print_map(view);
}
