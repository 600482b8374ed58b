/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Exit statuses beside EXIT_FAILURE. Starting again cures neither. */
#ifndef LEASE_EXIT_H
#define LEASE_EXIT_H

#define EXIT_USAGE    2
#define EXIT_OPERATOR 3

#endif
