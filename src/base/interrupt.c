#include "base/interrupt.h"

#include "base/memory.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static atomic_int caught;
static atomic_long caught_at;
static bool catching;
static sem_t news; // of a signal, or of the work's end

// Static, since it may outlive the call that started it.
static struct {
    Interruptible *work;
    void *context;
    pthread_mutex_t turn; // the worker's, except during slow calls
    bool ended, ok;
    Error error;
} task = {.turn = PTHREAD_MUTEX_INITIALIZER};
static _Thread_local bool is_worker;

// Tools such as timeout send one signal twice, which must not count as insisting.
static void catch_signal(int number) {
    if (!caught) {
        caught_at = time(NULL);
        caught = number;
        sem_post(&news);
    } else if (time(NULL) > caught_at + 1) {
        interrupt_resume();
    }
}

void interrupt_catch(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    if (catching)
        return;
    catching = true;
    sem_init(&news, 0, 0);
    struct sigaction action = {.sa_handler = catch_signal, .sa_flags = SA_RESTART};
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
        sigset_t all; // within its handler, the signal is blocked
        sigfillset(&all);
        pthread_sigmask(SIG_UNBLOCK, &all, NULL);
        raise(caught);
        _exit(128 + caught); // the first process of a container survives its own signals
    }
}

void slow_call_begin(void) {
    if (is_worker)
        pthread_mutex_unlock(&task.turn);
}

void slow_call_end(void) {
    if (!is_worker)
        return;
    while (caught)
        pause();
    pthread_mutex_lock(&task.turn);
}

static void *run_task(void *unused) {
    is_worker = true;
    slow_call_end();
    task.ok = task.work(task.context, &task.error);
    task.ended = true;
    slow_call_begin();
    sem_post(&news);
    return unused;
}

bool interruptible_run(Interruptible *work, void *context, Error *error) {
    if (!catching || is_worker)
        return work(context, error);
    if (caught)
        return fail_check(error, "interrupted");
    task.work = work;
    task.context = context;
    task.ended = false;
    pthread_t worker;
    if (pthread_create(&worker, NULL, run_task, NULL) != 0)
        return fail_system(error, "out of memory or threads");
    while (sem_wait(&news) != 0)
        continue;
    pthread_mutex_lock(&task.turn);
    if (!task.ended) // the turn is never given back
        return fail_check(error, "interrupted");
    pthread_mutex_unlock(&task.turn);
    pthread_join(worker, NULL);
    if (!task.ok)
        *error = task.error;
    return task.ok;
}
