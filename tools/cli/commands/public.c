// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 keygen", "uuid7 encrypt" and "uuid7 decrypt": the commands for public
 * IDs. libuuid7 has the cipher and reads the key's text; this file moves keys
 * and IDs between it and files.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../common/durable.h"
#include "../formats/maker.h"
#include "../formats/uuid.h"
#include "../input/source.h"
#include "../output.h"
#include "../settings.h"
#include "commands.h"

/* Far more than a key and its blanks, but it ends the reading of /dev/zero. */
#define KEY_FILE_LIMIT 4096

/* What differs between encrypt and decrypt. */
struct direction {
	int (*apply)(const struct uuid7_key *key, const uuid7_t *from,
		     uuid7_t *to);
	/* The version that @apply writes, and the message for such an input. */
	int result_version;
	const char *done_already;
	/* The message for any other ID that @apply cannot take. */
	const char *wrong_type;
};

static int run_keygen(const struct args *args)
{
	char text[FORM_TEXT_SIZE];
	struct uuid7_key key;
	const char *path;
	size_t length;
	int error;

	if (args->count != 1 || !strcmp(args->operands[0], "-"))
		die("name one new file for the key, as in 'uuid7 keygen orders.key'");
	path = args->operands[0];

	random_fill(key.bytes, sizeof(key.bytes));
	length = form_encode(&(struct style){ .form = FORM_HEX }, key.bytes,
			     sizeof(key.bytes), text);
	text[length++] = '\n';
	error = durable_create_secret(path, text, length);
	explicit_bzero(&key, sizeof(key));
	explicit_bzero(text, sizeof(text));

	if (error == -EEXIST)
		die("%s: exists already, and keygen never overwrites a file; the public IDs of a lost key cannot be decrypted",
		    path);
	if (error)
		die("%s: %s", path, strerror(-error));
	return EXIT_SUCCESS;
}

/* Whether @fd is standard input, under any name such as /dev/stdin. */
static bool is_standard_input(int fd)
{
	struct stat file, input;

	return !fstat(fd, &file) && !fstat(STDIN_FILENO, &input) &&
	       is_same_file(&file, &input);
}

/* Read the key from @path. @ids is where the IDs will come from afterwards. */
static void read_key(const char *path, const struct source *ids,
		     struct uuid7_key *key)
{
	char text[KEY_FILE_LIMIT + 1];
	int fd = file_try_open(path, 0);
	const char *problem = "it is far longer than a key's 32 hex digits";
	size_t size;

	if (fd < 0)
		die("--key-file %s: %s; give the name of a file that 'uuid7 keygen' made",
		    path, strerror(errno));
	if (ids->are_files && !strcmp(ids->names[0], "-") &&
	    is_standard_input(fd))
		die("the key and the IDs cannot both come from standard input");
	size = file_read_all(fd, path, text, sizeof(text));
	file_close(fd);

	if (size <= KEY_FILE_LIMIT)
		uuid7_key_parse(text, size, key, &problem);
	explicit_bzero(text, sizeof(text));
	if (problem)
		die("%s: not a key file: %s", file_name(path), problem);
}

/* Encrypt or decrypt @id in place. Returns why that cannot be done, or NULL. */
static const char *translate(const struct direction *direction,
			     const struct uuid7_key *key, struct id *id)
{
	uuid7_t *uuid = (uuid7_t *)id->bytes;

	if (id->kind == ID_NANOID)
		return "not a UUID; if it is one in base58, say --as base58";
	if (id_kinds[id->kind]->size != UUID_SIZE)
		return direction->wrong_type;
	if (!direction->apply(key, uuid, uuid))
		return NULL;
	return uuid_version(id->bytes) == direction->result_version ?
		       direction->done_already :
		       direction->wrong_type;
}

static int translate_all(const struct args *args,
			 const struct direction *direction)
{
	const struct id_type *type = settings_type(args, OPT_AS);
	struct style style = settings_style(args, ID_UUID);
	int status = EXIT_SUCCESS;
	struct source_item item;
	struct source source;
	struct uuid7_key key;

	option_require(args, OPT_KEY_FILE);
	source_open(&source, args, type, OPERANDS_IDS);
	read_key(args->option[OPT_KEY_FILE], &source, &key);
	while (source_next(&source, &item)) {
		const char *error = item.error;

		if (!error)
			error = translate(direction, &key, &item.id);
		if (error) {
			complain("%s", source_explain(&source, &item, error));
			status = EXIT_FAULT;
		} else {
			out_ids(&style, item.id.bytes, UUID_SIZE, 1);
		}
	}
	explicit_bzero(&key, sizeof(key));
	source_close(&source);
	return status;
}

static int run_encrypt(const struct args *args)
{
	static const struct direction encrypt = {
		.apply = uuid7_encrypt,
		.result_version = 4,
		.done_already =
			"not a version 7 UUID but a version 4; if it is a public ID, use 'uuid7 decrypt'",
		.wrong_type = "not a version 7 UUID, so it has no public ID",
	};

	return translate_all(args, &encrypt);
}

static int run_decrypt(const struct args *args)
{
	static const struct direction decrypt = {
		.apply = uuid7_decrypt,
		.result_version = 7,
		.done_already =
			"not a public ID but a version 7 UUID; to get its public ID, use 'uuid7 encrypt'",
		.wrong_type = "not a public ID, which is a version 4 UUID",
	};

	return translate_all(args, &decrypt);
}

/* clang-format off */
#define TRANSLATE_OPTIONS \
	{ .id = OPT_KEY_FILE }, STYLE_OPTIONS, \
	{ .id = OPT_AS }, { .id = OPT_FILE }, { .id = OPT_SKIP }
/* clang-format on */

const struct command keygen_command = {
	.name = "keygen",
	.synopsis = "uuid7 keygen FILE",
	.summary = "Write a new key for public IDs to a file",
	.details =
		"The file holds 32 hex digits and a newline, and only its owner can read it. An\n"
		"existing file is never overwritten. Keep a copy of the key: without it, the\n"
		"public IDs that you have handed out cannot be decrypted.\n",
	.examples = "  uuid7 keygen orders.key\n",
	.operands = OPERANDS_WORDS,
	.handles_keys = true,
	.run = run_keygen,
};

const struct command encrypt_command = {
	.name = "encrypt",
	.synopsis =
		"uuid7 encrypt --key-file FILE [--to FORM] [--as TYPE] [--] [ID...]",
	.summary = "Turn v7s into public IDs, which hide their time and order",
	.details =
		"A public ID is a version 4 UUID, and 'uuid7 decrypt' with the same key gives the\n"
		"v7 back. Without IDs, read one a line from standard input. The result is written\n"
		"as text, unless --to names another form.\n\n" HELP_FORMS,
	.examples =
		"  uuid7 encrypt --key-file orders.key 017f22e2-79b0-7cc3-98c4-dc0c0c07398f\n"
		"  uuid7 -n 3 | uuid7 encrypt --key-file orders.key --to base64url\n",
	.operands = OPERANDS_IDS,
	.handles_keys = true,
	.options = { TRANSLATE_OPTIONS },
	.run = run_encrypt,
};

const struct command decrypt_command = {
	.name = "decrypt",
	.synopsis =
		"uuid7 decrypt --key-file FILE [--to FORM] [--as TYPE] [--] [ID...]",
	.summary = "Turn public IDs back into their v7s",
	.details =
		"Without IDs, read one a line from standard input. A wrong key or a forged ID\n"
		"gives no error: the result is a v7 that is in none of your tables.\n\n" HELP_FORMS,
	.examples =
		"  uuid7 decrypt --key-file orders.key 77e24cb1-d61b-4d40-ad98-150f80ad9e0d\n"
		"  uuid7 decrypt --key-file orders.key --as base64url d-JMsdYbTUCtmBUPgK2eDQ\n",
	.operands = OPERANDS_IDS,
	.handles_keys = true,
	.options = { TRANSLATE_OPTIONS },
	.run = run_decrypt,
};
