/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Building and printing JSON. Lack of memory ends the run. */
#ifndef CLI_JSONOUT_H
#define CLI_JSONOUT_H

#include <json-c/json.h>

/* Returns @value, which one of json-c's calls has just made. */
struct json_object *json_made(struct json_object *value);

/* @object takes over @value. A NULL @text adds nothing. */
void json_add(json_object *object, const char *key, json_object *value);
void json_add_text(json_object *object, const char *key, const char *text);
void json_add_real(json_object *object, const char *key, double value);

/* On one line, and good until @value is freed. */
const char *json_text(json_object *value);

/* Print @object on one line, and free it. */
void json_print(json_object *object);

#endif
