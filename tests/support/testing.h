// What every test needs: cmocka, scratch files, running commands and reading their JSON.
// Whatever these functions return lives until the test program ends: do not free it.
#pragma once

#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cjson/cJSON.h>
#include <cmocka.h>
#include <string.h>

// Defines a cmocka test that needs no state.
#define TEST(name) static void name(void **state __attribute__((unused)))

const char *textf(const char *format, ...) PRINTF_LIKE(1);

// A path in this program's temporary folder, which is removed at exit. Shell commands know the folder as $SCRATCH.
const char *scratch_path(const char *name);
// These write a file there, creating its folders, and return its path.
const char *scratch_file(const char *name, const char *text);
const char *scratch_bytes(const char *name, const void *bytes, size_t size);
const char *file_text(const char *path);
bool file_exists(const char *path);
// A path below VSMSIM_DATA. Skips the test when that is unset.
const char *data_path(const char *name);

typedef struct {
    int status; // 128 + the signal, if one ended it
    const char *out, *err;
} Outcome;

// Runs a bash command line with pipefail. The program under test is on its PATH as `vsmsim`.
Outcome shell(const char *format, ...) PRINTF_LIKE(1);
// The same, failing the test unless the status is 0. Returns standard output.
const char *shell_ok(const char *format, ...) PRINTF_LIKE(1);
// Runs `vsmsim ARGUMENTS`.
Outcome vsmsim(const char *format, ...) PRINTF_LIKE(1);
// Runs `vsmsim ARGUMENTS --json`, which must succeed.
const cJSON *vsmsim_json(const char *format, ...) PRINTF_LIKE(1);

const cJSON *parsed_json(const char *text);
// A path such as "total.pages.new" or "runs.0.trace"; keys may hold dots themselves. NULL if there is no such value.
const cJSON *json_at(const cJSON *root, const char *path);
// These fail the test unless the value is there and of that type.
double number_at(const cJSON *root, const char *path);
const char *text_at(const cJSON *root, const char *path);
bool bool_at(const cJSON *root, const char *path);

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance) check_near(value, expected, tolerance, __FILE__, __LINE__)
// The command ended with this status and said `part` on standard error.
#define assert_fails(outcome, status, part) check_fails(outcome, status, part, __FILE__, __LINE__)

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
void check_near(double value, double expected, double tolerance, const char *file, int line);
void check_fails(Outcome outcome, int status, const char *part, const char *file, int line);
