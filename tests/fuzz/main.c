// libFuzzer's entry. The program's name, such as fuzz-trace, picks the target, and it works in a folder of its own.
#include "base/file.h"
#include "fuzz/targets.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static FuzzTarget *chosen_target(void) {
    for (const NamedTarget *target = FUZZ_TARGETS; target->name; target++)
        if (strcmp(program_invocation_short_name + strlen("fuzz-"), target->name) == 0)
            return target->read;
    abort();
}

// The linker sends the readers' calls here, so that the paths which the fuzzer invents stay in its folder.
bool confined_file_read(const char *path, size_t limit, Bytes *bytes, Error *error) __asm__("__wrap_file_read");
bool real_file_read(const char *path, size_t limit, Bytes *bytes, Error *error) __asm__("__real_file_read");
int confined_file_open(const char *path, Error *error) __asm__("__wrap_file_open_regular");
int real_file_open(const char *path, Error *error) __asm__("__real_file_open_regular");

static bool is_inside(const char *path, Error *error) {
    return (path[0] != '/' && !strstr(path, "..")) || fail_input(error, "%s: outside the fuzzer's folder", path);
}

bool confined_file_read(const char *path, size_t limit, Bytes *bytes, Error *error) {
    return is_inside(path, error) && real_file_read(path, limit, bytes, error);
}

int confined_file_open(const char *path, Error *error) {
    return is_inside(path, error) ? real_file_open(path, error) : -1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *file = fopen("input", "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    chosen_target()("input");
    return 0;
}
