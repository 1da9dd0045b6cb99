#include "cli/table.h"

#include "base/memory.h"
#include "base/system.h"
#include "base/text.h"

#include <stdarg.h>
#include <string.h>

// A wider cell pushes the rest of its own row aside, and leaves the other rows as they are.
enum { WIDEST_COLUMN = 120, COLUMN_GAP = 2 };

// Whole, however long a name in it is. The caller frees it.
__attribute__((format(printf, 1, 0))) static char *visible_text(const char *format, va_list arguments) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_text_stream(&text, &length);
    vfprintf(stream, format, arguments);
    fclose(stream);
    char *visible = text_escape(text, ESCAPE_TERMINAL);
    free(text);
    return visible;
}

void table_row(Table *table, Style style) {
    arrput(table->rows, ((TableRow){.style = style}));
}

void table_cell(Table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = visible_text(format, arguments);
    va_end(arguments);
    arrput(arrlast(table->rows).cells, text);
}

void table_number(Table *table, double number) {
    table_cell(table, "%s", number_text_grouped(number).text);
}

void table_headings(Table *table, const char *headings) {
    table_row(table, STYLE_HEADING);
    while (*headings) {
        int length = (int)strcspn(headings, "|");
        table_cell(table, "%.*s", length, headings);
        headings += length + (headings[length] == '|');
    }
}

static bool is_right_aligned(const Table *table, size_t column) {
    size_t last = strlen(table->alignment) - 1;
    return table->alignment[column < last ? column : last] == 'r';
}

static void set_style(FILE *stream, Style style) {
    static const char *const codes[] = {
        [STYLE_PLAIN] = "0", [STYLE_HEADING] = "1", [STYLE_DIM] = "2", [STYLE_GOOD] = "32", [STYLE_BAD] = "31"};
    const char *no_color = environment_variable("NO_COLOR");
    if (stream_is_terminal(stream) && !(no_color && *no_color))
        fprintf(stream, "\033[%sm", codes[style]);
}

static size_t *measure_columns(const Table *table) {
    size_t count = 0;
    for (size_t row = 0; row < arrlenu(table->rows); row++)
        if (arrlenu(table->rows[row].cells) > count)
            count = arrlenu(table->rows[row].cells);
    size_t *widths = NEW_ARRAY(size_t, count);
    for (size_t row = 0; row < arrlenu(table->rows); row++)
        for (size_t column = 0; column < arrlenu(table->rows[row].cells); column++) {
            size_t width = text_width(table->rows[row].cells[column]);
            if (width > widths[column] && width <= WIDEST_COLUMN)
                widths[column] = width;
        }
    return widths;
}

static void print_row(const Table *table, const TableRow *row, const size_t *widths, FILE *stream) {
    set_style(stream, row->style);
    size_t owed = 0; // spaces are held back so that no line ends in them
    for (size_t column = 0; column < arrlenu(row->cells); column++) {
        const char *cell = row->cells[column];
        size_t width = text_width(cell), padding = width < widths[column] ? widths[column] - width : 0;
        size_t before = is_right_aligned(table, column) ? padding : 0;
        owed += before;
        if (*cell) {
            fprintf(stream, "%*s%s", (int)owed, "", cell);
            owed = 0;
        }
        owed += padding - before + COLUMN_GAP;
    }
    set_style(stream, STYLE_PLAIN);
    fputc('\n', stream);
}

void table_print(const Table *table, FILE *stream) {
    size_t *widths = measure_columns(table);
    for (size_t row = 0; row < arrlenu(table->rows); row++)
        print_row(table, &table->rows[row], widths, stream);
    free(widths);
}

void table_print_markdown(const Table *table, FILE *stream) {
    for (size_t row = 0; row < arrlenu(table->rows); row++) {
        char **cells = table->rows[row].cells;
        for (size_t column = 0; column < arrlenu(cells); column++) {
            fputs("| ", stream);
            text_write(stream, cells[column], ESCAPE_MARKDOWN);
            fputc(' ', stream);
        }
        fputs("|\n", stream);
        if (row > 0)
            continue;
        for (size_t column = 0; column < arrlenu(cells); column++)
            fputs(is_right_aligned(table, column) ? "|--:" : "|---", stream);
        fputs("|\n", stream);
    }
}

void table_free(Table *table) {
    for (size_t row = 0; row < arrlenu(table->rows); row++) {
        for (size_t column = 0; column < arrlenu(table->rows[row].cells); column++)
            free(table->rows[row].cells[column]);
        arrfree(table->rows[row].cells);
    }
    arrfree(table->rows);
}

void print_styled(FILE *stream, Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = visible_text(format, arguments);
    va_end(arguments);
    set_style(stream, style);
    fputs(text, stream);
    free(text);
    set_style(stream, STYLE_PLAIN);
    fputc('\n', stream);
}
