// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Only the RFC's variant has a version, and so only it has a time. Version 1
 * stores its ticks low part first; version 6 stores the same ticks in order.
 */
#include <strings.h>

#include "bytes.h"
#include "uuid.h"

int uuid_parse_version(const char *name)
{
	if (!strcasecmp(name, "nil"))
		return UUID_NIL;
	if (!strcasecmp(name, "max"))
		return UUID_MAX;
	name += *name == 'v' || *name == 'V';
	return *name >= '1' && *name <= '8' && !name[1] ? *name - '0' : 0;
}

int uuid_version(const uint8_t *uuid)
{
	uint64_t high = load64(uuid), low = load64(uuid + 8);

	if (low >> 62 == 2)
		return uuid[6] >> 4;
	if (!(high | low))
		return UUID_NIL;
	return ~(high & low) ? UUID_OTHER_VARIANT : UUID_MAX;
}

const char *uuid_variant(const uint8_t *uuid)
{
	if (uuid[8] < 0x80)
		return "ncs";
	if (uuid[8] < 0xc0)
		return "rfc9562";
	return uuid[8] < 0xe0 ? "microsoft" : "future";
}

void uuid_set_version(uint8_t *uuid, int version)
{
	uuid[6] = version << 4 | (uuid[6] & 0x0f);
	uuid[8] = 0x80 | (uuid[8] & 0x3f);
}

void uuid_set_ticks(uint8_t *uuid, int version, uint64_t ticks)
{
	if (version == 1)
		store64(uuid, ticks << 32 | (ticks >> 32 & 0xffff) << 16 |
				      ticks >> 48);
	else
		store64(uuid, ticks >> 12 << 16 | (ticks & 0xfff));
	uuid_set_version(uuid, version);
}

static uint64_t ticks_of(const uint8_t *uuid)
{
	uint64_t high = load64(uuid);

	if (uuid_version(uuid) == 1)
		return (high & 0xfff) << 48 | (high >> 16 & 0xffff) << 32 |
		       high >> 32;
	return high >> 16 << 12 | (high & 0xfff);
}

bool uuid_time_ms(const uint8_t *uuid, int64_t *unix_ms)
{
	switch (uuid_version(uuid)) {
	case 1:
	case 6:
		*unix_ms = UUID_EPOCH_MS +
			   (int64_t)(ticks_of(uuid) / UUID_TICKS_PER_MS);
		return true;
	case 7:
		*unix_ms = load64(uuid) >> 16;
		return true;
	default:
		return false;
	}
}

uint32_t uuid_fraction_ns(const uint8_t *uuid)
{
	if (uuid_version(uuid) == 7)
		return (load64(uuid) & 0xfff) * 1000000 >> 12;
	return ticks_of(uuid) % UUID_TICKS_PER_MS * 100;
}
