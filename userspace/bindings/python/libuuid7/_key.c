// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The base class of libuuid7.Key. The key's bytes are in no Python object, so
 * nothing that lists attributes or local variables can show them.
 */
#include "_native.h"

#include <string.h>

struct key_object {
	PyObject base;
	struct uuid7_key key;
};

static bool parse_key(const char *text, size_t length, struct uuid7_key *key)
{
	const char *why;

	if (!uuid7_key_parse(text, length, key, &why))
		return true;
	PyErr_Format(PyExc_ValueError, "invalid key: %s", why);
	return false;
}

/* Refuses a bad key now, by trying it, so that no later call has to. */
static bool copy_key(const void *bytes, struct uuid7_key *key)
{
	uuid7_t id = { { [6] = 0x70, [8] = 0x80 } };
	int error;

	memcpy(key, bytes, sizeof(*key));
	error = uuid7_encrypt(key, &id, &id);
	if (error)
		fail(error);
	return !error;
}

/* Exactly 16 bytes are the key itself. A str, or any other length, is text. */
static bool read_key(PyObject *secret, struct uuid7_key *key)
{
	bool is_str = PyUnicode_Check(secret), done;
	PyObject *bytes;
	size_t length;

	if (!is_str && !PyObject_CheckBuffer(secret)) {
		PyErr_SetString(
			PyExc_TypeError,
			"a key is a str or bytes: for a path, call Key.from_file()");
		return false;
	}
	/* "replace" avoids a UnicodeEncodeError, which would carry the text. */
	bytes = is_str ? PyUnicode_AsEncodedString(secret, "utf-8", "replace") :
			 PyBytes_FromObject(secret);
	if (!bytes)
		return false;
	length = PyBytes_Size(bytes);
	if (!is_str && length == sizeof(*key))
		done = copy_key(PyBytes_AsString(bytes), key);
	else
		done = parse_key(PyBytes_AsString(bytes), length, key);
	Py_DECREF(bytes);
	return done;
}

static PyObject *key_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
	static char *names[] = { "", NULL };
	PyObject *secret, *self;

	if (!PyArg_ParseTupleAndKeywords(args, keywords, "O:Key", names,
					 &secret))
		return NULL;
	self = PyType_GenericAlloc(type, 0);
	if (self && !read_key(secret, &((struct key_object *)self)->key))
		Py_CLEAR(self);
	return self;
}

typedef int cipher(const struct uuid7_key *key, const uuid7_t *from,
		   uuid7_t *to);

static PyObject *apply(cipher *direction, PyObject *self, PyTypeObject *base,
		       PyObject *const *args, size_t count, PyObject *keywords)
{
	const struct state *s = PyType_GetModuleState(base);
	uuid7_t id;
	int error;

	if (count != 1 || keywords)
		return PyErr_Format(
			PyExc_TypeError,
			"the only argument is an ID, without a keyword");
	if (!read_id(s, args[0], &id))
		return NULL;
	error = direction(&((struct key_object *)self)->key, &id, &id);
	return error ? fail(error) : new_uuid(s, &id);
}

static PyObject *key_encrypt(PyObject *self, PyTypeObject *base,
			     PyObject *const *args, size_t count,
			     PyObject *keywords)
{
	return apply(uuid7_encrypt, self, base, args, count, keywords);
}

static PyObject *key_decrypt(PyObject *self, PyTypeObject *base,
			     PyObject *const *args, size_t count,
			     PyObject *keywords)
{
	return apply(uuid7_decrypt, self, base, args, count, keywords);
}

/* Only this kind of method is told its class, which leads to the module's state. */
#define WITH_CLASS (METH_METHOD | METH_FASTCALL | METH_KEYWORDS)

static PyMethodDef key_methods[] = {
	{ "encrypt", (PyCFunction)(void *)key_encrypt, WITH_CLASS,
	  "encrypt($self, id, /)\n--\n\nReturn the public ID, a version 4 UUID, of a version 7 UUID." },
	{ "decrypt", (PyCFunction)(void *)key_decrypt, WITH_CLASS,
	  "decrypt($self, public_id, /)\n--\n\nReturn the version 7 UUID behind a public ID.\n\nA forged ID or a wrong key gives some other version 7 UUID, and no error." },
	{ 0 },
};

static PyType_Slot key_slots[] = {
	{ Py_tp_new, key_new },
	{ Py_tp_methods, key_methods },
	{ 0 },
};

PyType_Spec key_spec = {
	.name = "libuuid7._native.Key",
	.basicsize = sizeof(struct key_object),
	.flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE |
		 Py_TPFLAGS_IMMUTABLETYPE,
	.slots = key_slots,
};
