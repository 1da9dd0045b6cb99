#include "cli/diff_blame_view.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/markdown.h"
#include "cli/table.h"

#include <string.h>

// A change that is under 1/100 of the largest is left out too.
enum { MOST_LINES = 8, LARGEST_TO_LEAST = 100 };

static const char *const kind_names[BLAME_KINDS] = {"group", "light"};

// The caller frees it.
static char *describe(const BlameChange *change) {
    int64_t rise = change->b - change->a;
    const char *verb = change->status == BLAME_NEW    ? "is new"
                       : change->status == BLAME_GONE ? "is gone"
                       : rise > 0                     ? "costs more"
                                                      : "costs less";
    char share[40] = "";
    if (change->status == BLAME_CHANGED && change->a)
        snprintf(share, sizeof share, " (%+.1f%%)", percent_change((double)change->a, (double)change->b));
    return format_text("%s`%s` %s: %c%s ns%s", change->kind == BLAME_LIGHTS ? "light " : "", change->id, verb,
                       rise > 0 ? '+' : '-', number_text_grouped((double)llabs(rise)).text, share);
}

void blame_print(const BlameChange *changes, bool markdown, FILE *stream) {
    size_t shown = 0;
    for (; shown < MOST_LINES && shown < arrlenu(changes); shown++) {
        const BlameChange *change = &changes[shown];
        if (LARGEST_TO_LEAST * llabs(change->b - change->a) < llabs(changes->b - changes->a))
            break;
        char *text = describe(change);
        if (markdown) {
            fputs("  - ", stream);
            markdown_write_prose(stream, text);
            fputc('\n', stream);
        } else {
            print_styled(stream, STYLE_HEADING, "  %s", text);
        }
        free(text);
    }
    if (shown < arrlenu(changes))
        fprintf(stream, "  %sand %zu smaller\n", markdown ? "- " : "", arrlenu(changes) - shown);
}

typedef struct {
    const BlameChange *change;
    size_t file;
} Listed;

static int compare_listed(const void *left, const void *right) {
    const Listed *a = left, *b = right;
    int order = blame_changes_compare(a->change, b->change);
    return order ? order : (a->file > b->file) - (a->file < b->file);
}

void blame_write_json(const FileDiff *files, size_t count, JsonWriter *json) {
    static const char *const statuses[] = {[BLAME_CHANGED] = "changed", [BLAME_NEW] = "new", [BLAME_GONE] = "gone"};
    Listed *listed = NULL;
    for (size_t file = 0; file < count; file++)
        for (size_t i = 0; i < arrlenu(files[file].blame); i++)
            arrput(listed, ((Listed){&files[file].blame[i], file}));
    if (listed)
        qsort(listed, arrlenu(listed), sizeof *listed, compare_listed);
    json_begin_array(json, "blame");
    for (size_t i = 0; i < arrlenu(listed); i++) {
        const BlameChange *change = listed[i].change;
        json_begin_object(json, NULL);
        json_write_text(json, "id", change->id);
        json_write_text(json, "kind", kind_names[change->kind]);
        json_write_text(json, "file", files[listed[i].file].name);
        json_write_text(json, "status", statuses[change->status]);
        json_write_integer(json, "a", change->a);
        json_write_integer(json, "b", change->b);
        json_write_integer(json, "change", change->b - change->a);
        json_end_object(json);
    }
    json_end_array(json);
    arrfree(listed);
}
