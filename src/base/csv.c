#include "base/csv.h"

#include "base/line_reader.h"
#include "base/memory.h"
#include "base/pipe_copy.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_ROW_BYTES = 1 << 20, MAX_TITLE_ROWS = 100 };

typedef struct {
    char *text, *name, *unit;
} Heading;

struct Csv {
    LineReader *reader;
    char separator;
    Heading *headings;
    char **cells;
    char *joined; // holds a row that could not be split where it lay
    uint64_t line;
    Line unsplit;     // what follows a lone carriage return
    bool row_waiting; // the current row has not been delivered
    bool has_line_end, ragged;
};

// Excel's "CSV (Macintosh)" ends its rows with a carriage return alone.
static LineStatus next_line(Csv *csv, Line *line, Error *error) {
    *line = csv->unsplit;
    LineStatus status = line->length > 0 ? LINE_READ : line_reader_next(csv->reader, line, error);
    char *end = status == LINE_READ ? memchr(line->text, '\r', line->length) : NULL;
    csv->unsplit.length = 0;
    if (end) {
        *end = '\0';
        size_t length = (size_t)(end - line->text);
        csv->unsplit =
            (Line){end + 1, line->length - length - 1, .number = line->number + 1, .has_line_end = line->has_line_end};
        line->length = length;
        line->has_line_end = true;
    }
    return status;
}

static bool is_padding(char c, char separator) {
    return (c == ' ' || c == '\t') && (c != separator || separator == ' ');
}

// Removes the quotes in place. Returns what follows the closing one, or the end of the text.
static char *unquote(char *cell) {
    char *from = cell + 1;
    while (*from && (*from != '"' || *++from == '"'))
        *cell++ = *from++;
    *cell = '\0';
    return from;
}

static void split_row(Csv *csv, char *text) {
    const char separator = csv->separator;
    arrclear(csv->cells);
    for (bool more = true; more;) {
        while (is_padding(*text, separator))
            text++;
        char *cell = text;
        char *end = strchrnul(*text == '"' ? unquote(text) : text, separator);
        more = *end != '\0';
        text = end + 1;
        while (end > cell && is_padding(end[-1], separator))
            end--;
        *end = '\0';
        arrput(csv->cells, cell);
    }
    while (arrlen(csv->cells) > 0 && !arrlast(csv->cells)[0])
        (void)arrpop(csv->cells);
}

// Only a quote that begins a cell opens one: an inch mark in a name does not.
static bool ends_inside_quotes(const char *text, char separator) {
    bool inside = false;
    bool may_open = true;
    for (; *text; text++) {
        if (*text == '"' && (inside || may_open)) {
            inside = !inside;
            may_open = true;
        } else if (!is_padding(*text, separator) || *text == separator) {
            may_open = *text == separator;
        }
    }
    return inside;
}

static void append_joined(Csv *csv, const char *text) {
    size_t size = strlen(text) + 1;
    if (arrlen(csv->joined) > 0)
        arrlast(csv->joined) = '\n';
    memcpy(arraddnptr(csv->joined, size), text, size);
}

// A quoted cell may go on over several lines.
static bool join_lines(Csv *csv, const char *first, Error *error) {
    arrclear(csv->joined);
    append_joined(csv, first);
    for (size_t count = 0; ends_inside_quotes(csv->joined, csv->separator); count++) {
        Line line;
        LineStatus status = next_line(csv, &line, error);
        if (status == LINE_END || count == MAX_TITLE_ROWS) {
            error_set(error, STATUS_BAD_INPUT, "a quote opens here and never closes");
            return csv_fail(csv, error);
        }
        if (status != LINE_READ)
            return false;
        append_joined(csv, line.text);
    }
    return true;
}

static char *letters_and_digits(const char *text, size_t length) {
    char *result = NEW_ARRAY(char, length + 1);
    for (size_t i = 0, count = 0; i < length; i++)
        if (isalnum((unsigned char)text[i]))
            result[count++] = (char)tolower((unsigned char)text[i]);
    return result;
}

char *csv_name_of(const char *heading) {
    return letters_and_digits(heading, strcspn(heading, "(["));
}

static void clear_headings(Csv *csv) {
    for (size_t i = 0; i < arrlenu(csv->headings); i++) {
        free(csv->headings[i].text);
        free(csv->headings[i].name);
        free(csv->headings[i].unit);
    }
    arrclear(csv->headings);
}

void csv_take_heading(Csv *csv, const Csv *other) {
    clear_headings(csv);
    for (size_t i = 0; i < arrlenu(other->cells); i++) {
        const char *text = other->cells[i];
        size_t bracket = strcspn(text, "([");
        Heading heading = {copy_text(text), csv_name_of(text),
                           letters_and_digits(text + bracket, strlen(text + bracket))};
        arrput(csv->headings, heading);
    }
}

static bool adopt_heading(Csv *csv, const CsvLayout *layout) {
    csv_take_heading(csv, csv);
    for (size_t i = 0; i < COUNT_OF(layout->required) && layout->required[i]; i++) {
        if (csv_column(csv, layout->required[i]) == NO_COLUMN) {
            clear_headings(csv);
            return false;
        }
    }
    return true;
}

static bool is_row_of_numbers(const Csv *csv) {
    double number;
    Error ignored;
    for (size_t i = 0; i < arrlenu(csv->cells); i++)
        if (!csv_number(csv, i, &number, &ignored))
            return false;
    return arrlen(csv->cells) > 2;
}

static bool starts_table_with(Csv *csv, char separator, const Line *line, const CsvLayout *layout) {
    csv->separator = separator;
    arrclear(csv->joined);
    append_joined(csv, line->text - line->indent);
    split_row(csv, csv->joined);
    bool is_heading = adopt_heading(csv, layout);
    csv->row_waiting = !is_heading && layout->heading_optional && is_row_of_numbers(csv);
    return is_heading || csv->row_waiting;
}

// The separator is the one under which the line makes sense, with the most cells.
static bool starts_table(Csv *csv, const Line *line, const CsvLayout *layout) {
    char best = ' ';
    size_t most_cells = 0;
    for (const char *separator = ",;\t"; *separator; separator++) {
        if (starts_table_with(csv, *separator, line, layout) && arrlenu(csv->cells) > most_cells) {
            most_cells = arrlenu(csv->cells);
            best = *separator;
        }
    }
    // Scripts put '#' before a heading, but words with only spaces between them are a comment.
    return (best != ' ' || line->text[0] != '#') && starts_table_with(csv, best, line, layout);
}

static bool find_table(Csv *csv, const CsvLayout *layout, Error *error) {
    for (size_t titles = 0; titles < MAX_TITLE_ROWS;) {
        Line line;
        LineStatus status = next_line(csv, &line, error);
        if (status == LINE_END)
            break;
        if (status != LINE_READ)
            return false;
        if (line.length >= 4 && memcmp(line.text, "PK\3\4", 4) == 0)
            return fail_input(error, "%s: this is a workbook; save it as CSV", line_reader_name(csv->reader));
        csv->line = line.number;
        if (starts_table(csv, &line, layout))
            return true;
        titles += line.text[0] != '#';
    }
    if (layout->wanted)
        return fail_input(error, "%s: found no heading row with %s", line_reader_name(csv->reader), layout->wanted);
    char names[256] = "";
    for (size_t i = 0; i < COUNT_OF(layout->required) && layout->required[i]; i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%.*s", i ? ", " : "",
                 (int)strcspn(layout->required[i], "|"), layout->required[i]);
    return fail_input(error, "%s: found no heading row with the columns %s", line_reader_name(csv->reader), names);
}

static bool headings_are_distinct(const Csv *csv, Error *error) {
    struct {
        char *key;
    } *seen = NULL;
    const Heading *repeat = NULL;
    for (const Heading *heading = csv->headings; heading < arrend(csv->headings); heading++) {
        if (shgeti(seen, heading->name) < 0)
            shputs(seen, (typeof(*seen)){heading->name});
        else if (heading->name[0])
            repeat = heading;
    }
    shfree(seen);
    if (repeat)
        error_set(error, STATUS_BAD_INPUT, "two columns are headed '%s'", repeat->text);
    return !repeat || csv_fail(csv, error);
}

bool csv_source(const char *path, CsvSource *source, Error *error) {
    const char *copy = NULL;
    bool ok = pipe_copy_make(path, &copy, error);
    *source = (CsvSource){copy ? copy : path, strcmp(path, "-") == 0 ? "standard input" : path};
    return ok;
}

Csv *csv_open_source(CsvSource source, const CsvLayout *layout, Error *error) {
    Csv *csv = NEW(Csv);
    csv->ragged = layout->ragged;
    csv->reader = line_reader_open(source.path, MAX_ROW_BYTES, error);
    if (csv->reader && source.name)
        line_reader_rename(csv->reader, source.name);
    if (csv->reader && find_table(csv, layout, error) && (csv->ragged || headings_are_distinct(csv, error)))
        return csv;
    csv_close(csv);
    return NULL;
}

Csv *csv_open(const char *path, const CsvLayout *layout, Error *error) {
    return csv_open_source((CsvSource){.path = path}, layout, error);
}

void csv_close(Csv *csv) {
    if (!csv)
        return;
    line_reader_close(csv->reader);
    clear_headings(csv);
    arrfree(csv->headings);
    arrfree(csv->cells);
    arrfree(csv->joined);
    free(csv);
}

size_t csv_column_count(const Csv *csv) {
    return arrlenu(csv->headings);
}

size_t csv_column(const Csv *csv, const char *names) {
    for (const char *name = names; *name;) {
        size_t length = strcspn(name, "|");
        for (size_t i = 0; i < arrlenu(csv->headings); i++)
            if (strncmp(csv->headings[i].name, name, length) == 0 && !csv->headings[i].name[length])
                return i;
        name += length + (name[length] == '|');
    }
    return NO_COLUMN;
}

size_t csv_column_headed(const Csv *csv, const char *heading) {
    for (size_t i = 0; i < arrlenu(csv->headings); i++)
        if (strcmp(csv->headings[i].text, heading) == 0)
            return i;
    char *name = csv_name_of(heading);
    size_t column = csv_column(csv, name);
    free(name);
    return column;
}

const char *csv_heading(const Csv *csv, size_t column) {
    return column < arrlenu(csv->headings) ? csv->headings[column].text : "";
}

const char *csv_unit(const Csv *csv, size_t column) {
    return column < arrlenu(csv->headings) ? csv->headings[column].unit : "";
}

// As where two files were joined.
static bool repeats_heading(const Csv *csv) {
    size_t count = arrlenu(csv->headings);
    bool same = count > 0 && count == arrlenu(csv->cells);
    for (size_t i = 0; same && i < count; i++)
        same = csv->cells[i][0] == csv->headings[i].text[0] && strcmp(csv->cells[i], csv->headings[i].text) == 0;
    return same;
}

CsvStatus csv_next(Csv *csv, Error *error) {
    while (!csv->row_waiting) {
        Line line;
        LineStatus status = next_line(csv, &line, error);
        if (status != LINE_READ)
            return status == LINE_END ? CSV_END : CSV_FAILED;
        if (line.text[0] == '#' && (line.text[1] == ' ' || !strchr(line.text, csv->separator)))
            continue;
        csv->line = line.number;
        csv->has_line_end = line.has_line_end;
        char *text = line.text - line.indent; // a leading tab is an empty cell
        bool quoted = !csv->ragged && memchr(line.text, '"', line.length) != NULL;
        if (quoted && !join_lines(csv, text, error))
            return CSV_FAILED;
        split_row(csv, quoted ? csv->joined : text);
        csv->row_waiting = arrlen(csv->cells) > 0 && (csv->ragged || !repeats_heading(csv));
    }
    csv->row_waiting = false;
    if (!csv->ragged && arrlen(csv->headings) > 0 && arrlen(csv->cells) > arrlen(csv->headings)) {
        error_set(error, STATUS_BAD_INPUT, "the row has %zu cells but the heading has %zu", arrlenu(csv->cells),
                  arrlenu(csv->headings));
        csv_fail(csv, error);
        return CSV_FAILED;
    }
    return CSV_ROW;
}

bool csv_row_has_line_end(const Csv *csv) {
    return csv->has_line_end;
}

size_t csv_cell_count(const Csv *csv) {
    return arrlenu(csv->cells);
}

const char *csv_cell(const Csv *csv, size_t column) {
    return column < arrlenu(csv->cells) ? csv->cells[column] : "";
}

// Such as 1,250. Where commas do not separate cells, they are the decimal mark.
static bool may_group_thousands(const Csv *csv, const char *text, const char *comma) {
    text += *text == '-' || *text == '+';
    return csv->separator != ';' && *text != '0' && comma - text <= 3 && strlen(comma + 1) == 3;
}

bool csv_number(const Csv *csv, size_t column, double *number, Error *error) {
    const char *cell = csv_cell(csv, column);
    if (text_to_number(cell, number))
        return true;
    const char *comma = strchr(cell, ',');
    const char *problem = *cell ? "is not a number" : "is empty, and must be a number";
    if (comma && may_group_thousands(csv, cell, comma)) {
        problem = "could hold a decimal comma or a thousands separator; write it with a decimal point";
    } else if (comma) {
        char *with_point = copy_text(cell);
        with_point[comma - cell] = '.';
        bool is_number = text_to_number(with_point, number);
        free(with_point);
        if (is_number)
            return true;
    }
    if (column < arrlenu(csv->headings))
        error_set(error, STATUS_BAD_INPUT, "%s: '%s' %s", csv_heading(csv, column), cell, problem);
    else
        error_set(error, STATUS_BAD_INPUT, "column %zu: '%s' %s", column + 1, cell, problem);
    return csv_fail(csv, error);
}

// Reads the like of 12,345,678, and returns how many groups follow the first. 0 for any other text.
static int read_groups(const char *text, double *number) {
    static const char *const marks[] = {",", ".", " ", "'", "\u00A0", "\u202F"};
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 3 || text[0] == '0' || !text[digits])
        return 0;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        int groups = 0;
        const char *at = text;
        *number = 0;
        for (size_t count = digits; strspn(at, "0123456789") == count; count = 3, groups++) {
            for (; count > 0; count--)
                *number = *number * 10 + (*at++ - '0');
            if (!*at)
                return groups;
            if (!text_starts_with(at, marks[i]))
                break;
            at += strlen(marks[i]);
        }
    }
    return 0;
}

bool csv_count(const Csv *csv, size_t column, double *number, Error *error) {
    const char *cell = csv_cell(csv, column);
    int groups = read_groups(cell, number);
    bool semicolons = csv->separator == ';';
    if (groups == 1 && semicolons && (text_ends_with(cell, ".000") || text_ends_with(cell, ",000"))) {
        error_set(error, STATUS_BAD_INPUT, "%s: '%s' could be thousands or decimals; write plain digits",
                  csv_heading(csv, column), cell);
        return csv_fail(csv, error);
    }
    bool has_decimals = groups == 1 && !semicolons && strchr(cell, '.');
    return (groups > 0 && !has_decimals) || csv_number(csv, column, number, error);
}

bool csv_fail(const Csv *csv, Error *error) {
    return fail_within(error, "%s:%" PRIu64, line_reader_name(csv->reader), csv->line);
}
