// random-traces FOLDER FIRST LAST: writes the tests' two random traces for each seed to FOLDER/random.
#include "support/random_trace.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    if (count != 4) {
        fputs("usage: random-traces FOLDER FIRST LAST\n", stderr);
        return STATUS_BAD_INPUT;
    }
    for (unsigned long seed = strtoul(words[2], NULL, 10); seed <= strtoul(words[3], NULL, 10); seed++) {
        random_trace((uint32_t)seed, true);
        random_trace((uint32_t)seed, false);
    }
    setenv("FOLDER", words[1], 1);
    shell_ok("mkdir -p \"$FOLDER\" && cp -r \"$SCRATCH\"/{random,shapes.bin} \"$FOLDER\"");
    return STATUS_OK;
}
