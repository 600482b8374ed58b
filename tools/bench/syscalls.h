/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counts the system calls that the workers make. */
#ifndef BENCH_SYSCALLS_H
#define BENCH_SYSCALLS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/*
 * syscalls_open() returns false if there is no way to count here. Both may
 * patch the kernel's code, so call them while no worker runs. In between, every
 * system call on the machine may be a little slower.
 */
bool syscalls_open(void);
void syscalls_close(void);

/* A worker's calls count between these two. syscalls_end() adds one of its own. */
void syscalls_begin(void);
void syscalls_end(void);

/* wait() for the workers' parent, which may have to do the counting meanwhile. */
pid_t syscalls_wait(int *status);

/* The count of all workers since syscalls_open(), or -1. */
int64_t syscalls_read(void);

#endif
