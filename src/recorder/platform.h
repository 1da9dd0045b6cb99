// The little that the recorder needs from the operating system: a file, a thread and a monitor.
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define THREAD_RESULT DWORD WINAPI

typedef struct {
    HANDLE handle;
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
} Worker;

static inline int worker_start(Worker *worker, LPTHREAD_START_ROUTINE function, void *argument) {
    InitializeSRWLock(&worker->lock);
    InitializeConditionVariable(&worker->changed);
    worker->handle = CreateThread(NULL, 0, function, argument, 0, NULL);
    return worker->handle ? 0 : EAGAIN;
}

static inline void worker_join(Worker *worker) {
    WaitForSingleObject(worker->handle, INFINITE);
    CloseHandle(worker->handle);
}

#define worker_lock(worker) AcquireSRWLockExclusive(&(worker)->lock)
#define worker_unlock(worker) ReleaseSRWLockExclusive(&(worker)->lock)
#define worker_wait(worker) SleepConditionVariableSRW(&(worker)->changed, &(worker)->lock, INFINITE, 0)
#define worker_wake(worker) WakeAllConditionVariable(&(worker)->changed)

// fopen() would read the path in the system's code page.
static inline FILE *create_file(const char *path) {
    wchar_t wide[4096];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, sizeof wide / sizeof *wide)) {
        errno = EINVAL;
        return NULL;
    }
    return _wfopen(wide, L"wb");
}

#else
#include <pthread.h>

#define THREAD_RESULT void *

typedef struct {
    pthread_t handle;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} Worker;

static inline int worker_start(Worker *worker, void *(*function)(void *), void *argument) {
    pthread_mutex_init(&worker->lock, NULL);
    pthread_cond_init(&worker->changed, NULL);
    return pthread_create(&worker->handle, NULL, function, argument);
}

static inline void worker_join(Worker *worker) {
    pthread_join(worker->handle, NULL);
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
}

#define worker_lock(worker) pthread_mutex_lock(&(worker)->lock)
#define worker_unlock(worker) pthread_mutex_unlock(&(worker)->lock)
#define worker_wait(worker) pthread_cond_wait(&(worker)->changed, &(worker)->lock)
#define worker_wake(worker) pthread_cond_broadcast(&(worker)->changed)

static inline FILE *create_file(const char *path) {
    return fopen(path, "wb");
}
#endif
