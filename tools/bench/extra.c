// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A build with peers links its own table in place of this file. */
#include "path.h"

const struct path extra_paths[] = { {} };
