#include "base/interrupt.h"

#include "base/memory.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static atomic_int caught;
static atomic_long caught_at;

// Tools such as timeout send one signal twice, which must not count as insisting.
static void note_signal(int number) {
    if (!caught) {
        caught_at = time(NULL);
        caught = number;
    } else if (time(NULL) > caught_at + 1) {
        interrupt_resume();
    }
}

void interrupt_catch(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction before;
        sigaction(numbers[i], &action, &before);
        if (numbers[i] == SIGHUP && before.sa_handler == SIG_IGN) // under nohup
            sigaction(SIGHUP, &before, NULL);
    }
}

bool interrupt_requested(void) {
    return caught != 0;
}

void interrupt_resume(void) {
    if (caught) {
        signal(caught, SIG_DFL);
        raise(caught);
    }
}
