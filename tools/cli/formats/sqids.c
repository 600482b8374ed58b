// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Encodes and decodes Sqids.
 *
 * An ID's first character selects a rotation of the alphabet. In the rotated
 * alphabet, the first letter separates numbers and the others are digits. It is
 * shuffled after each number, and two separators in a row start the padding. If
 * the result contains a blocked word, the encoder tries the next rotation.
 *
 * Every rotation decodes, and the padding is never read, so many strings give
 * the same numbers. The parser therefore encodes the numbers again, and
 * compares.
 */
#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>

#include "bytes.h"
#include "describe.h"

#define MIN_ALPHABET 3
#define MIN_WORD     3

static const char default_alphabet[] =
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

static const char default_blocklist[] =
#include "sqids_blocklist.inc"
	;

static void shuffle(char *letters, unsigned int size)
{
	for (unsigned int i = 0, j = size - 1; j > 0; i++, j--) {
		unsigned int other = (i * j + letters[i] + letters[j]) % size;
		char letter = letters[i];

		letters[i] = letters[other];
		letters[other] = letter;
	}
}

/* Set @letters to the alphabet, rotated to start at @offset and then reversed. */
static void rotate(const struct sqids *sqids, size_t offset, char *letters)
{
	for (size_t i = 0; i < sqids->size; i++)
		letters[sqids->size - 1 - i] =
			sqids->alphabet[(offset + i) % sqids->size];
}

const char *sqids_init(struct sqids *sqids, const char *alphabet,
		       size_t min_length)
{
	*sqids = (struct sqids){ .min_length = min_length };
	for (const char *p = alphabet ?: default_alphabet; *p; p++) {
		if (*p < ' ' || *p > '~')
			return "a Sqids alphabet is printable ASCII, with no multibyte characters";
		if (strchr(sqids->alphabet, *p))
			return "the alphabet repeats a character";
		sqids->alphabet[sqids->size++] = *p;
	}
	if (sqids->size < MIN_ALPHABET)
		return "the alphabet needs at least 3 characters";
	shuffle(sqids->alphabet, sqids->size);
	return NULL;
}

/* Hash the first three characters of @text, in either case, to 15 bits. */
static size_t hash_start(const char *text)
{
	return (text[0] & 31) << 10 | (text[1] & 31) << 5 | (text[2] & 31);
}

const char *sqids_block(struct sqids *sqids, const char *words)
{
	/* With the brackets, the JSON file that Sqids publishes reads too. */
	static const char between[] = " \t\r\n,;\"'[]";
	char *end;

	words = words ?: default_blocklist;
	if (!strncmp(words, "\xef\xbb\xbf", 3))
		words += 3;
	end = calloc(strlen(words) + 2, 1);
	if (!end)
		return "out of memory";
	sqids_free(sqids);
	sqids->blocklist = end;

	while (*words) {
		size_t length = strcspn(words, between);

		if (length >= MIN_WORD) {
			setbit(sqids->word_starts, hash_start(words));
			for (size_t i = 0; i < length; i++)
				*end++ = tolower((unsigned char)words[i]);
			end++;
		}
		words += length;
		words += strspn(words, between);
	}
	return NULL;
}

void sqids_free(struct sqids *sqids)
{
	free(sqids->blocklist);
	sqids->blocklist = NULL;
}

/*
 * Whether a blocked @word rules out @text. A word of three letters does so only
 * if it is the whole ID, and a word with a digit only at either end of the ID.
 */
static bool word_blocks(const char *word, size_t size, const char *text,
			size_t length)
{
	if (size > length || !strstr(text, word))
		return false;
	if (size == MIN_WORD)
		return length == size;
	if (strpbrk(word, "0123456789"))
		return !memcmp(text, word, size) ||
		       !memcmp(text + length - size, word, size);
	return true;
}

/* False for nearly every ID, which spares it the search for each blocked word. */
static bool may_hold_word(const struct sqids *sqids, const char *text,
			  size_t length)
{
	for (size_t at = 0; at + MIN_WORD <= length; at++)
		if (isset(sqids->word_starts, hash_start(text + at)))
			return true;
	return false;
}

static bool is_blocked(const struct sqids *sqids, const char *text,
		       size_t length)
{
	char lower[SQIDS_TEXT_SIZE];
	size_t size;

	if (!may_hold_word(sqids, text, length))
		return false;
	for (size_t i = 0; i <= length; i++)
		lower[i] = tolower((unsigned char)text[i]);
	for (const char *word = sqids->blocklist ?: ""; *word;
	     word += size + 1) {
		size = strlen(word);
		if (word_blocks(word, size, lower, length))
			return true;
	}
	return false;
}

static size_t put_number(char *text, uint64_t number, const char *digits,
			 size_t base)
{
	size_t length = 1;

	for (uint64_t rest = number; rest >= base; rest /= base)
		length++;
	for (size_t i = length; i--; number /= base)
		text[i] = digits[number % base];
	return length;
}

/* Encode the numbers with the rotation @offset, and pad them. Returns the length. */
static size_t encode_at(const struct sqids *sqids, size_t offset,
			const uint8_t *numbers, size_t count, char *text)
{
	char letters[sizeof(sqids->alphabet)];
	size_t length = 0;

	rotate(sqids, offset, letters);
	text[length++] = sqids->alphabet[offset];
	for (size_t i = 0; i < count; i++) {
		if (i) {
			text[length++] = letters[0];
			shuffle(letters, sqids->size);
		}
		length += put_number(text + length, load64(numbers + 8 * i),
				     letters + 1, sqids->size - 1);
	}

	if (length < sqids->min_length)
		text[length++] = letters[0];
	for (size_t i = 0; length < sqids->min_length;
	     i = (i + 1) % sqids->size) {
		if (!i)
			shuffle(letters, sqids->size);
		text[length++] = letters[i];
	}
	text[length] = '\0';
	return length;
}

const char *sqids_encode(const struct sqids *sqids, const uint8_t *numbers,
			 size_t count, char text[SQIDS_TEXT_SIZE])
{
	size_t offset = count;

	if (sqids->size < MIN_ALPHABET)
		return "there is no alphabet";
	for (size_t i = 0; i < count; i++)
		offset +=
			sqids->alphabet[load64(numbers + 8 * i) % sqids->size] +
			i;
	for (size_t tries = 0; tries < sqids->size; tries++) {
		size_t length = encode_at(sqids, (offset + tries) % sqids->size,
					  numbers, count, text);

		if (!is_blocked(sqids, text, length))
			return NULL;
	}
	return "the blocklist rules out every ID for these numbers";
}

/* The caller has checked that @text is not empty, and is all in the alphabet. */
static const char *decode(const struct sqids *sqids, const char *text,
			  const char *end, uint8_t *numbers, size_t *count)
{
	char letters[sizeof(sqids->alphabet)] = { 0 };

	rotate(sqids, strchr(sqids->alphabet, *text++) - sqids->alphabet,
	       letters);
	for (*count = 0; text < end && *text != letters[0]; (*count)++) {
		uint64_t number = 0;

		if (*count == SQIDS_MAX_NUMBERS)
			return "a Sqid of more than 1000 numbers";
		for (; text < end && *text != letters[0]; text++)
			if (__builtin_mul_overflow(number, sqids->size - 1,
						   &number) ||
			    __builtin_add_overflow(number,
						   strchr(letters, *text) -
							   letters - 1,
						   &number))
				return "not a Sqid: a number in it is above 64 bits";
		store64(numbers + 8 * *count, number);
		text += text < end;
		shuffle(letters, sqids->size);
	}
	return NULL;
}

const char *sqids_parse(const struct sqids *sqids, const char *text,
			size_t length, uint8_t *numbers, size_t *size)
{
	char again[SQIDS_TEXT_SIZE];
	const char *error = NULL;
	size_t count = 0;

	for (size_t i = 0; i < length; i++)
		if (!memchr(sqids->alphabet, text[i], sqids->size))
			return "not a Sqid: it holds a character outside the alphabet";
	if (length)
		error = decode(sqids, text, text + length, numbers, &count);
	if (error || !count)
		return error ?: "not a Sqid: it holds no number";

	if (sqids_encode(sqids, numbers, count, again) ||
	    strlen(again) != length || memcmp(again, text, length))
		return "not the Sqid that its numbers encode to; give the --alphabet, --min-length and --blocklist that made it";
	*size = 8 * count;
	return NULL;
}

static const char *parse(const struct id_type *type, struct id *id)
{
	return sqids_parse(&type->sqids, id->text, id->length, id->bytes,
			   &id->size);
}

static void describe_sqid(struct description *to, const struct id *id)
{
	add_text(to, "canonical", id->text, id->length);
	for (size_t at = 0; at < id->size; at += 8)
		add_item(to, "numbers", load64(id->bytes + at));
}

const struct kind sqids_kind = {
	.name = "sqids",
	.phrase = "a Sqid",
	.parse = parse,
	.describe = describe_sqid,
};
