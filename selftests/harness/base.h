/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Helpers for any test: time, CPUs, memory, children, files and random choices.
 *
 * These helpers work in any process or thread, so they do not return errors.
 * One that fails says why and ends the process, which fails the test.
 */
#ifndef UUID7_SELFTESTS_BASE_H
#define UUID7_SELFTESTS_BASE_H

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>
#include <sys/types.h>
#include <time.h>

#define US  1000LL
#define MS  (1000 * US)
#define SEC (1000 * MS)

/* How long to wait, on the slowest guest, for what should happen at once. */
#define PATIENCE (60 * SEC)

/* Prints a message as a TAP comment, and ends the process with a failure. */
void __attribute__((noreturn, format(printf, 1, 2))) die(const char *fmt, ...);

#define require(cond)                                                    \
	do {                                                             \
		if (!(cond))                                             \
			die("%s:%d: not true: %s (errno: %m)", __FILE__, \
			    __LINE__, #cond);                            \
	} while (0)

/* A system call's result as the kernel gave it: a count or a negative errno. */
static inline long result(long ret)
{
	return ret < 0 ? -errno : ret;
}

int64_t clock_ns(clockid_t clock);
void sleep_ns(int64_t ns);
/* Sleeps briefly. Dies, naming @what, if PATIENCE has passed since @start. */
void await_pause(int64_t start, const char *what);

static inline int64_t wall_ns(void)
{
	return clock_ns(CLOCK_REALTIME);
}

static inline int64_t wall_ms(void)
{
	return wall_ns() / MS;
}

static inline int64_t mono_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

/* Sleeps until @cond holds; dies if PATIENCE runs out first. */
#define await(cond)                                 \
	do {                                        \
		int64_t start_ = mono_ns();         \
		while (!(cond))                     \
			await_pause(start_, #cond); \
	} while (0)

/* The CPUs that the test was started on. @nth is an index into them, and wraps. */
int cpu_count(void);
int cpu_number(int nth);
void pin(int nth);
void unpin(void);

/* Zeroed memory that children share. */
void *map_shared(size_t size);
/* The same in a file, for programs that share no parent. */
void *map_file(const char *path, size_t size);
/*
 * Returns @size bytes that end at a page boundary. The next page has protection
 * @prot, or is not mapped if @prot is -1.
 */
char *map_before_edge(size_t size, int prot);

/* fork(), for a child that dies with its parent. */
pid_t spawn(void);
/* Waits for a child, and returns its exit code, or minus its fatal signal. */
int reap(pid_t pid);
void end_child(pid_t pid);
/* Whether the process is in an interruptible sleep. */
bool is_asleep(pid_t pid);

pthread_t start_thread(void *(*run)(void *), void *arg);

enum workers {
	THREADS,
	PROCESSES
};

/* Runs @count workers to their end, and dies as soon as one of them does. */
void run_workers(enum workers workers, int count, void *(*run)(void *),
		 void *arg);

/* Installs @handler without SA_RESTART. */
void handle_signal(int signal, void (*handler)(int signal));
/* Makes @signal interrupt system calls, and do nothing else. */
void catch_signal(int signal);

/* Whether a line of /proc/self/maps has @name in it. */
bool is_mapped(const char *name);

int count_entries(const char *folder);
/* The result is too high by a constant, so compare it only with another. */
int count_descriptors(void);
/* closefrom(), which not every libc has. */
void close_from(int fd);

/*
 * Returns how many system calls this thread has made since it last called this
 * function. The first call only starts the counting. It needs root and tracefs.
 */
uint64_t syscalls(void);

/* These two return a negative errno when the file refuses. */
int get_text(const char *path, char *text, size_t size);
int put_text(const char *path, const char *text);
/* The number that follows @label in a file of /proc or /sys. */
int64_t get_number(const char *path, const char *label);

/* A repeatable pseudo-random number below @limit. */
uint32_t pick(uint64_t *seed, uint32_t limit);
/* Sorts @values, and returns the one that @percent of them do not exceed. */
int64_t percentile(int64_t *values, size_t count, int percent);

#endif /* UUID7_SELFTESTS_BASE_H */
