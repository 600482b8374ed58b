/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* UUIDs whose bits the caller decides: versions 3, 5 and 8. */
#ifndef CLI_NAMED_H
#define CLI_NAMED_H

#include <stdint.h>

#include "../options.h"

/* From --namespace and --name or --name-file, or from --bits. */
void named_make(const struct args *args, int version, uint8_t *uuid);

#endif
