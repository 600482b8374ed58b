/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Makes the UUIDs whose bits the user decides, which are versions 3, 5 and 8. */
#ifndef CLI_NAMED_H
#define CLI_NAMED_H

#include <stdint.h>

#include "../options.h"

/* Make @uuid from --bits, or from --namespace and either --name or --name-file. */
void named_make(const struct args *args, int version, uint8_t *uuid);

#endif
