/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counts the system calls of the workers. It needs root, and tracefs. */
#ifndef BENCH_SYSCALLS_H
#define BENCH_SYSCALLS_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Both patch the kernel's code, so call them while no worker runs. In between,
 * every system call on the machine is a little slower.
 */
bool syscalls_open(void);
void syscalls_close(void);

/* A worker's calls count between these two, and so does syscalls_end(). */
void syscalls_begin(void);
void syscalls_end(void);

/* The count of all workers since syscalls_open(), or -1. */
int64_t syscalls_read(void);

#endif
