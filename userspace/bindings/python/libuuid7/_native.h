/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the C files of libuuid7._native share. A function that returns an object
 * returns a new reference, or NULL with an exception set.
 */
#ifndef NATIVE_H
#define NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdbool.h>

#include <uuid7.h>

/* An attribute of uuid.UUID, with the functions of its descriptor. */
struct slot {
	PyObject *descriptor;
	descrgetfunc get;
	descrsetfunc set;
};

typedef PyObject *int128_maker(const uuid7_t *id);

/*
 * Each interpreter has its own state. It is written only while the package is
 * imported, so calls may read it without the GIL.
 */
struct state {
	PyObject *datetime_type, *timedelta_type, *utc;
	/* The names of a timedelta's attributes. */
	PyObject *days, *seconds, *microseconds;

	PyObject *uuid_type;
	/* NULL if UUID's slots are left alone; the rest is then unused. */
	int128_maker *new_int;
	struct slot number, is_safe;
	/* The value that UUID's constructor gives to is_safe. */
	PyObject *safety;
};

/* _native.c */
PyObject *fail(int error);

/* _convert.c */
PyObject *new_text(const uuid7_t *id, unsigned int format);
PyObject *new_uuid(const struct state *s, const uuid7_t *id);
PyObject *new_datetime(const struct state *s, uint64_t unix_ms);
bool read_id(const struct state *s, PyObject *object, uuid7_t *id);
bool read_microseconds(const struct state *s, PyObject *delta, long long *us);
bool use_uuid_slots(struct state *s, PyObject *safety);

/* _key.c */
extern PyType_Spec key_spec;

#endif /* NATIVE_H */
