// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sodium.h>
#include <string.h>

#include "digits.h"
#include "forms.h"

#define BASE64URL sodium_base64_VARIANT_URLSAFE_NO_PADDING

bool hex_read(const char *text, size_t length, const char *ignored,
	      uint8_t *bytes, size_t size)
{
	size_t found;

	return !memchr(text, '\0', length) &&
	       !sodium_hex2bin(bytes, size, text, length, ignored, &found,
			       NULL) &&
	       found == size;
}

bool base64url_read(const char *text, size_t length, uint8_t *bytes,
		    size_t size)
{
	size_t found;

	return !sodium_base642bin(bytes, size, text, length, NULL, &found, NULL,
				  BASE64URL) &&
	       found == size;
}

size_t hex_write(const uint8_t *bytes, size_t size, char *text)
{
	return strlen(sodium_bin2hex(text, FORM_TEXT_SIZE, bytes, size));
}

size_t base64_write(const uint8_t *bytes, size_t size, bool for_url, char *text)
{
	return strlen(sodium_bin2base64(
		text, FORM_TEXT_SIZE, bytes, size,
		for_url ? BASE64URL : sodium_base64_VARIANT_ORIGINAL));
}
