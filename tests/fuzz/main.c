// libFuzzer's entry. The program's name, such as fuzz-trace, picks the target, and it works in a folder of its own.
#include "base/file.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "fuzz/targets.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static FuzzTarget *chosen_target(void) {
    for (const NamedTarget *target = FUZZ_TARGETS; target->name; target++)
        if (strcmp(program_invocation_short_name + strlen("fuzz-"), target->name) == 0)
            return target->read;
    abort();
}

// The linker sends the readers' calls here, so that the paths which the fuzzer invents stay in its folder.
bool confined_file_read(const char *path, size_t limit, Bytes *bytes, Error *error) __asm__("__wrap_file_read");
bool real_file_read(const char *path, size_t limit, Bytes *bytes, Error *error) __asm__("__real_file_read");

static bool is_inside(const char *path, Error *error) {
    return (path[0] != '/' && !strstr(path, "..")) || fail_input(error, "%s: outside the fuzzer's folder", path);
}

bool confined_file_read(const char *path, size_t limit, Bytes *bytes, Error *error) {
    return is_inside(path, error) && real_file_read(path, limit, bytes, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    remove("input"); // some file systems flush a file that is truncated and written again
    FILE *file = fopen("input", "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    parallel_set_thread_count(1); // starting threads would take most of the time
    chosen_target()("input");
    return 0;
}

static bool is_in_number(uint8_t c) {
    return isdigit(c) || c == '.' || c == '-';
}

// Most changes of bytes only break the syntax. Half of the time, swap a whole number for an awkward one instead.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    static const char *const numbers[] = {"0",          "1",          "2",          "3",      "4",    "7",     "-1",
                                          "0.5",        "255",        "5120",       "5123",   "5125", "65536", "999999",
                                          "2147483647", "4294967295", "4294967296", "1e19",   "3e38", "1e99",  "-1e200",
                                          "1e308",      "1e-45",      "1e-160",     "5e-324", "null", "[]"};
    size_t start = size ? (size_t)rand_r(&seed) % size : 0;
    while (start < size && !isdigit(data[start]))
        start++;
    size_t end = start;
    while (end < size && is_in_number(data[end]))
        end++;
    while (start > 0 && is_in_number(data[start - 1]))
        start--;
    const char *number = numbers[(size_t)rand_r(&seed) % COUNT_OF(numbers)];
    size_t length = strlen(number), new_size = size - (end - start) + length;
    if (rand_r(&seed) % 2 || new_size > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    memmove(data + start + length, data + end, size - end);
    for (size_t i = 0; i < length; i++)
        data[start + i] = (uint8_t)number[i];
    return new_size;
}
