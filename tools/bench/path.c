// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The lists of paths and formats. */
#include "path.h"

const struct format formats[] = {
	[UUID7_FORMAT_RAW] = { "raw", UUID7_SIZE_RAW },
	[UUID7_FORMAT_TEXT] = { "text", UUID7_SIZE_TEXT },
	[UUID7_FORMAT_HEX] = { "hex", UUID7_SIZE_HEX },
	[UUID7_FORMAT_ULID] = { "ulid", UUID7_SIZE_ULID },
	[UUID7_FORMAT_U64] = { "u64", UUID7_SIZE_U64 },
	[UUID7_FORMAT_DECIMAL] = { "decimal", UUID7_SIZE_DECIMAL },
	{},
};

const struct path *path_at(size_t index)
{
	static const struct path *const tables[] = {
		library_paths, device_paths, baseline_paths, extra_paths, NULL,
	};

	for (size_t i = 0; tables[i]; i++) {
		for (const struct path *path = tables[i]; path->name; path++) {
			if (!index--)
				return path;
		}
	}
	return NULL;
}
