/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Exit statuses beside EXIT_FAILURE. After either, a restart does not help. */
#ifndef LEASE_EXIT_H
#define LEASE_EXIT_H

#define EXIT_USAGE    2
#define EXIT_OPERATOR 3

#endif
