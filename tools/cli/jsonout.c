// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Builds and prints JSON with json-c, and checks its calls for lack of memory. */
#include <string.h>

#include "jsonout.h"
#include "output.h"

json_object *json_made(json_object *value)
{
	if (!value)
		die("out of memory");
	return value;
}

void json_add(json_object *object, const char *key, json_object *value)
{
	if (json_object_object_add(json_made(object), key, json_made(value)))
		die("out of memory");
}

void json_add_text(json_object *object, const char *key, const char *text)
{
	if (text)
		json_add(object, key, json_object_new_string(text));
}

void json_add_real(json_object *object, const char *key, double value)
{
	/* With 17 digits, 0.1 would be printed as 0.10000000000000001. */
	json_c_set_serialization_double_format("%.15g", JSON_C_OPTION_GLOBAL);
	json_add(object, key, json_object_new_double(value));
}

const char *json_text(json_object *value)
{
	const char *text = json_object_to_json_string_ext(
		value,
		JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);

	if (!text)
		die("out of memory");
	return text;
}

void json_print(json_object *object)
{
	const char *text = json_text(object);

	out_line(text, strlen(text));
	json_object_put(object);
}
