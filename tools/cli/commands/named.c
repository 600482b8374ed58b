// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Makes UUIDs of versions 3, 5 and 8 from a name, and of version 8 from given
 * bits.
 *
 * The hash covers the namespace's 16 bytes and then the name's bytes, exactly as
 * they were given. Folding the case, trimming blanks or changing the encoding
 * would give another ID than other programs do.
 */
#include <md5.h>
#include <sha1.h>
#include <sha2.h>
#include <string.h>
#include <strings.h>

#include "../formats/id.h"
#include "../formats/uuid.h"
#include "../input/input.h"
#include "../output.h"
#include "named.h"

/* The hash that a version uses: MD5 for 3, SHA-1 for 5, and SHA-256 for 8. */
struct hash {
	int version;
	union {
		MD5_CTX md5;
		SHA1_CTX sha1;
		SHA2_CTX sha256;
	};
};

static void hash_init(struct hash *hash, int version)
{
	hash->version = version;
	if (version == 3)
		MD5Init(&hash->md5);
	else if (version == 5)
		SHA1Init(&hash->sha1);
	else
		SHA256Init(&hash->sha256);
}

static void hash_update(struct hash *hash, const void *data, size_t size)
{
	if (hash->version == 3)
		MD5Update(&hash->md5, data, size);
	else if (hash->version == 5)
		SHA1Update(&hash->sha1, data, size);
	else
		SHA256Update(&hash->sha256, data, size);
}

/* Store the first 16 bytes of the digest in @uuid. */
static void hash_final(struct hash *hash, uint8_t *uuid)
{
	uint8_t digest[SHA256_DIGEST_LENGTH];

	if (hash->version == 3)
		MD5Final(digest, &hash->md5);
	else if (hash->version == 5)
		SHA1Final(digest, &hash->sha1);
	else
		SHA256Final(digest, &hash->sha256);
	memcpy(uuid, digest, UUID_SIZE);
}

static void hash_file(struct hash *hash, const char *path)
{
	int fd = file_open(path);
	char block[16384];
	size_t got;

	while ((got = file_read(fd, path, block, sizeof(block))))
		hash_update(hash, block, got);
	file_close(fd);
}

static const char *parse_uuid(const char *text, uint8_t *uuid)
{
	struct id id;
	const char *error = id_parse(&(struct id_type){ .kind = ID_UUID }, text,
				     strlen(text), &id);

	if (!error)
		memcpy(uuid, id.bytes, UUID_SIZE);
	return error;
}

static const char *parse_namespace(const char *text, uint8_t *uuid)
{
	static const char known[][2][UUID7_SIZE_TEXT] = {
		{ "dns", "6ba7b810-9dad-11d1-80b4-00c04fd430c8" },
		{ "url", "6ba7b811-9dad-11d1-80b4-00c04fd430c8" },
		{ "oid", "6ba7b812-9dad-11d1-80b4-00c04fd430c8" },
		{ "x500", "6ba7b814-9dad-11d1-80b4-00c04fd430c8" },
	};

	/* Allow an @ before the name, because uuidgen's users write @dns. */
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!strcasecmp(text + (*text == '@'), known[i][0]))
			return parse_uuid(known[i][1], uuid);
	return parse_uuid(text, uuid) ? "not dns, url, oid, x500 or a UUID" :
					NULL;
}

static void hash_name(const struct args *args, int version, uint8_t *uuid)
{
	const char *name = args->option[OPT_NAME];
	struct hash hash;

	if (version == 8 && !args->option[OPT_NAMESPACE])
		die("a v8 needs --bits HEX, or --namespace NS and --name TEXT");
	option_require(args, OPT_NAMESPACE);
	option_exclude(args, OPT_NAME, OPT_NAME_FILE);
	if (!args->option[OPT_NAME_FILE])
		option_require(args, OPT_NAME);
	option_check(args, OPT_NAMESPACE,
		     parse_namespace(args->option[OPT_NAMESPACE], uuid));

	hash_init(&hash, version);
	hash_update(&hash, uuid, UUID_SIZE);
	if (name)
		hash_update(&hash, name, strlen(name));
	else
		hash_file(&hash, args->option[OPT_NAME_FILE]);
	hash_final(&hash, uuid);
}

void named_make(const struct args *args, int version, uint8_t *uuid)
{
	option_exclude(args, OPT_BITS, OPT_NAMESPACE);
	option_exclude(args, OPT_BITS, OPT_NAME);
	option_exclude(args, OPT_BITS, OPT_NAME_FILE);
	if (args->option[OPT_BITS])
		option_check(args, OPT_BITS,
			     parse_uuid(args->option[OPT_BITS], uuid));
	else
		hash_name(args, version, uuid);
	uuid_set_version(uuid, version);
}
