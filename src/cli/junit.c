#include "cli/junit.h"

#include "base/memory.h"
#include "base/text.h"

static void write_case(FILE *stream, const char *command, const JunitCase *test) {
    fprintf(stream, "    <testcase classname=\"vsmsim.%s\" name=\"", command);
    text_write(stream, test->name, ESCAPE_XML);
    fputs(test->failure ? "\">\n      <failure message=\"" : "\">\n      <system-out>", stream);
    if (test->failure) {
        text_write(stream, test->failure, ESCAPE_XML);
        fputs("\">", stream);
    }
    char *lines = copy_text(test->details);
    for (char *rest = lines; rest && *rest;) {
        text_write(stream, strsep(&rest, "\n"), ESCAPE_XML);
        fputc('\n', stream);
    }
    free(lines);
    fprintf(stream, "</%s>\n    </testcase>\n", test->failure ? "failure" : "system-out");
}

void junit_write(FILE *stream, const char *command, const char *subject, const JunitCase *cases, size_t count) {
    size_t failures = 0;
    for (size_t i = 0; i < count; i++)
        failures += cases[i].failure != NULL;
    char counts[80];
    snprintf(counts, sizeof counts, "tests=\"%zu\" failures=\"%zu\" errors=\"0\"", count, failures);
    fprintf(stream, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n", counts);
    fprintf(stream, "  <testsuite name=\"vsmsim %s%s", command, subject ? " " : "");
    text_write(stream, subject ? subject : "", ESCAPE_XML);
    fprintf(stream, "\" %s>\n", counts);
    for (size_t i = 0; i < count; i++)
        write_case(stream, command, &cases[i]);
    fputs("  </testsuite>\n</testsuites>\n", stream);
}
