#include "support/testing.h"

#include "base/csv.h"
#include "base/memory.h"

static const CsvLayout layout = {.required = {"name", "size|length"}};

// The rows as "name=size;", or the error.
static const char *read_table(const char *text) {
    Error error;
    Csv *csv = csv_open(scratch_file("table.csv", text), &layout, &error);
    const char *rows = "";
    CsvStatus status = CSV_FAILED;
    double size;
    while (csv && (status = csv_next(csv, &error)) == CSV_ROW &&
           csv_number(csv, csv_column(csv, "size|length"), &size, &error))
        rows = textf("%s%s=%g;", rows, csv_cell(csv, csv_column(csv, "name")), size);
    csv_close(csv);
    return status == CSV_END ? rows : textf("%s", error.message);
}

TEST(a_table_reads_the_same_however_it_was_saved) {
    static const char *const forms[] = {
        "name,size\noak,1.5\nelm,20\n",
        "\xef\xbb\xbf\"Name\",\"Size (m)\"\r\n\"oak\",\"1,5\"\r\n\"elm\",\"20\"",
        "sep=;\nTrees, as counted;;\n;;\n LENGTH ; name ;\n1,500; oak;\n;;\n20;elm;\n",
        "\tname\tsize\n\toak\t1.5\n# a remark\n\tname\tsize\n\telm\t2e1\n",
        "\"name\",\"size\"\r\roak,1.5\relm,20\r",
        "# name,size\noak,1.5\nelm,+20\n",
        "name   size\n  oak  1.5\nelm\t 20\n",
        "name,note,size\noak,\"two\nlines, \"\"quoted\"\"\",1.5\nelm,3\" thick,20\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_string_equal(read_table(forms[i]), "oak=1.5;elm=20;");
}

TEST(faults_are_named_with_their_line) {
    assert_contains(read_table("name,width\noak,1\n"), "no heading row with the columns name, size");
    assert_contains(read_table("name,size\n\noak,tall\n"), "table.csv:3: size: 'tall' is not a number");
    assert_contains(read_table("name,size\noak\n"), "table.csv:2: size: '' is empty");
    assert_contains(read_table("name,size\noak,\"1,250\"\n"), "thousands separator");
    assert_contains(read_table("name,size\noak,1,5\n"), "table.csv:2: the row has 3 cells but the heading has 2");
    assert_contains(read_table("name,size\n\"oak,1\nelm,2\n"), "table.csv:2: a quote opens here and never closes");
    assert_contains(read_table("name,size,Size\n"), "two columns are headed 'Size'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_reads_the_same_however_it_was_saved),
        cmocka_unit_test(faults_are_named_with_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
