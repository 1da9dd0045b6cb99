#include "cli/markdown.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

static bool has_paired_backticks(const char *text) {
    size_t count = 0;
    for (const char *backtick = text; (backtick = strchr(backtick, '`')); backtick++)
        count++;
    return count % 2 == 0 && !strstr(text, "``");
}

// Not every renderer keeps HTML out of code within a line, so a name with a tag is escaped instead.
static void write_name(FILE *stream, const char *name) {
    bool as_code = !strchr(name, '<');
    fputs(as_code ? "`" : "", stream);
    text_write(stream, name, as_code ? ESCAPE_TERMINAL : ESCAPE_MARKDOWN);
    fputs(as_code ? "`" : "", stream);
}

void markdown_write_prose(FILE *stream, const char *text) {
    if (!has_paired_backticks(text)) {
        text_write(stream, text, ESCAPE_MARKDOWN);
        return;
    }
    char *copy = copy_text(text), *rest = copy;
    for (bool is_name = false; rest; is_name = !is_name) {
        const char *part = strsep(&rest, "`");
        if (is_name)
            write_name(stream, part);
        else
            text_write(stream, part, ESCAPE_MARKDOWN);
    }
    free(copy);
}

void markdown_write_code_block(FILE *stream, const char *indent, const char *line) {
    fprintf(stream, "%s```sh\n%s", indent, indent);
    text_write(stream, line, ESCAPE_TERMINAL);
    fprintf(stream, "\n%s```\n\n", indent);
}
