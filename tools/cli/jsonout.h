/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Helpers for building and printing JSON with json-c. They exit if memory runs out. */
#ifndef CLI_JSONOUT_H
#define CLI_JSONOUT_H

#include <json-c/json.h>

/* Returns @value, the result of a json_object_new_*() call, unless it is NULL. */
struct json_object *json_made(struct json_object *value);

/* Add a member to @object, which then owns @value. A NULL @text adds nothing. */
void json_add(json_object *object, const char *key, json_object *value);
void json_add_text(json_object *object, const char *key, const char *text);
void json_add_real(json_object *object, const char *key, double value);

/*
 * Returns @value as one line of JSON, which is valid until @value changes or is
 * freed.
 */
const char *json_text(json_object *value);

/* Print @object on one line, and free it. */
void json_print(json_object *object);

#endif
