// random-traces FOLDER FIRST LAST FRAMES: writes the tests' two random traces for each seed to FOLDER/random.
#include "support/random_trace.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    if (count != 5) {
        fputs("usage: random-traces FOLDER FIRST LAST FRAMES\n", stderr);
        return STATUS_BAD_INPUT;
    }
    uint32_t frames = (uint32_t)strtoul(words[4], NULL, 10);
    for (unsigned long seed = strtoul(words[2], NULL, 10); seed <= strtoul(words[3], NULL, 10); seed++) {
        random_trace_of_length((uint32_t)seed, true, frames);
        random_trace_of_length((uint32_t)seed, false, frames);
    }
    setenv("FOLDER", words[1], 1);
    shell_ok("mkdir -p \"$FOLDER\" && cp -r \"$SCRATCH\"/{random,shapes.bin} \"$FOLDER\"");
    return STATUS_OK;
}
