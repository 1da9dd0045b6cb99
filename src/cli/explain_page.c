#include "cli/explain_page.h"

#include "analysis/explain/advice.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/markdown.h"

enum { LINE_WIDTH = 110 };

void print_paragraph(const View *view, Style style, const char *lead, char *text) {
    if (view->markdown) {
        fputs(lead, stdout);
        markdown_write_prose(stdout, text);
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

void print_gap(const View *view) {
    if (!view->markdown)
        putchar('\n');
}

void print_and_free(const View *view, Table *table) {
    if (arrlenu(table->rows) > 1) {
        print_gap(view);
        (view->markdown ? table_print_markdown : table_print)(table, stdout);
        if (view->markdown)
            putchar('\n');
    }
    table_free(table);
}

void add_with_share(Table *table, uint64_t part, uint64_t whole) {
    table_number(table, (double)part);
    table_cell(table, "%s", percent_of(part, whole).text);
}
