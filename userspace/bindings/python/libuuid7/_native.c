// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The calls of libuuid7, for Python. _native.pyi lists them. The module's state
 * is written only while it is imported, so no call needs the GIL.
 *
 * uuid.UUID's constructor costs several times as much as an ID. So this module
 * can allocate the object and set its two slots itself. That relies on the
 * class's private layout, and stays off until __init__.py has tested it.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <errno.h>

#include <uuid7.h>

#include "_int128.h"

/* IDs are fetched this many at a time. */
#define CHUNK 512

/* An attribute that is set through its descriptor, past __setattr__(). */
struct slot {
	PyObject *descriptor;
	descrsetfunc set;
};

struct state {
	PyObject *uuid_type;
	PyObject *safety;
	struct slot number, is_safe;
	/* NULL while the shortcut is off. */
	int128_maker *new_int;
};

static PyObject *fail(int error)
{
	const char *text = uuid7_strerror(error);
	PyObject *args;

	if (error == -EINVAL || error == -ERANGE || error == -ENOMSG) {
		PyErr_SetString(PyExc_ValueError, text);
		return NULL;
	}
	args = Py_BuildValue("is", -error, text);
	if (args)
		PyErr_SetObject(PyExc_OSError, args);
	Py_XDECREF(args);
	return NULL;
}

static PyObject *new_text(const uuid7_t *id, unsigned int format)
{
	char text[UUID7_SIZE_TEXT];

	uuid7_format(id, format, text, sizeof(text));
	return PyUnicode_FromString(text);
}

static PyObject *new_uuid(PyObject *module, const uuid7_t *id)
{
	struct state *s = PyModule_GetState(module);
	PyObject *number, *uuid;

	if (!s->new_int)
		return PyObject_CallFunction(s->uuid_type, "N",
					     new_text(id, UUID7_FORMAT_HEX));

	number = s->new_int(id);
	if (!number)
		return NULL;
	uuid = PyType_GenericAlloc((PyTypeObject *)s->uuid_type, 0);
	if (uuid && (s->number.set(s->number.descriptor, uuid, number) ||
		     s->is_safe.set(s->is_safe.descriptor, uuid, s->safety)))
		Py_CLEAR(uuid);
	Py_DECREF(number);
	return uuid;
}

/* A converter for PyArg_ParseTuple() that reads an ID from a str. */
static int read_id(PyObject *object, void *id)
{
	Py_ssize_t length;
	const char *text = PyUnicode_AsUTF8AndSize(object, &length);
	int error;

	if (!text)
		return 0;
	error = uuid7_parse(text, length, id);
	if (error)
		fail(error);
	return !error;
}

/* Takes over @item, which is NULL after an error. Frees the list on error. */
static void append(PyObject **list, PyObject *item)
{
	if (!item || PyList_Append(*list, item))
		Py_CLEAR(*list);
	Py_XDECREF(item);
}

static PyObject *py_uuid7(PyObject *module, PyObject *Py_UNUSED(args))
{
	uuid7_t id;
	int error = uuid7_next(&id);

	return error ? fail(error) : new_uuid(module, &id);
}

static PyObject *next_text(unsigned int format)
{
	uuid7_t id;
	int error = uuid7_next(&id);

	return error ? fail(error) : new_text(&id, format);
}

static PyObject *py_uuid7_str(PyObject *Py_UNUSED(module),
			      PyObject *Py_UNUSED(args))
{
	return next_text(UUID7_FORMAT_TEXT);
}

static PyObject *py_ulid(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
	return next_text(UUID7_FORMAT_ULID);
}

static PyObject *py_fill(PyObject *module, PyObject *args)
{
	uuid7_t ids[CHUNK];
	Py_ssize_t count;
	PyObject *list;
	int error;

	if (!PyArg_ParseTuple(args, "n", &count))
		return NULL;
	count = Py_MIN(count, CHUNK);
	error = uuid7_fill(ids, Py_MAX(count, 0));
	if (error)
		return fail(error);
	list = PyList_New(0);
	for (Py_ssize_t i = 0; list && i < count; i++)
		append(&list, new_uuid(module, &ids[i]));
	return list;
}

static PyObject *py_snowflakes(PyObject *Py_UNUSED(module), PyObject *args)
{
	uint64_t ids[CHUNK];
	PyThreadState *thread;
	int error, timeout_ms;
	Py_ssize_t count;
	PyObject *list;

	if (!PyArg_ParseTuple(args, "ni", &count, &timeout_ms))
		return NULL;
	count = Py_MIN(count, CHUNK);
	thread = PyEval_SaveThread();
	error = uuid7_snowflake(ids, Py_MAX(count, 0), timeout_ms);
	PyEval_RestoreThread(thread);
	if (error && error != -ETIMEDOUT)
		return fail(error);
	list = PyList_New(0);
	for (Py_ssize_t i = 0; list && i < count && ids[i]; i++)
		append(&list, PyLong_FromUnsignedLongLong(ids[i]));
	return list;
}

static PyObject *py_try_after(PyObject *module, PyObject *args)
{
	uint64_t wait_ns;
	uuid7_t id;
	int error;

	if (!PyArg_ParseTuple(args, "O&", read_id, &id))
		return NULL;
	error = uuid7_try_after(&id, &id, &wait_ns);
	if (error == -ETIMEDOUT)
		return PyFloat_FromDouble(wait_ns / 1e9);
	return error ? fail(error) : new_uuid(module, &id);
}

static PyObject *py_at(PyObject *module, PyObject *args)
{
	static _Thread_local uuid7_t last;
	long long unix_us;
	uuid7_t id;
	int error;

	if (!PyArg_ParseTuple(args, "L", &unix_us))
		return NULL;
	error = unix_us < 0 ? -ERANGE : uuid7_backfill_us(unix_us, &last, &id);
	if (error)
		return fail(error);
	last = id;
	return new_uuid(module, &id);
}

static PyObject *py_parse(PyObject *module, PyObject *text)
{
	uuid7_t id;

	return read_id(text, &id) ? new_uuid(module, &id) : NULL;
}

static PyObject *py_to_ulid(PyObject *Py_UNUSED(module), PyObject *text)
{
	uuid7_t id;

	return read_id(text, &id) ? new_text(&id, UUID7_FORMAT_ULID) : NULL;
}

static PyObject *py_time_ms(PyObject *Py_UNUSED(module), PyObject *args)
{
	int any_ulid, error;
	uint64_t ms;
	uuid7_t id;

	if (!PyArg_ParseTuple(args, "O&p", read_id, &id, &any_ulid))
		return NULL;
	error = uuid7_time(&id, any_ulid ? UUID7_ANY_ULID : 0, &ms);
	return error ? fail(error) : PyLong_FromUnsignedLongLong(ms);
}

static PyObject *py_bounds(PyObject *module, PyObject *args)
{
	long long since_ms, until_ms;
	uuid7_t ends[2];
	int any_ulid, error;
	PyObject *list;

	if (!PyArg_ParseTuple(args, "LLp", &since_ms, &until_ms, &any_ulid))
		return NULL;
	if (since_ms < 0 || until_ms < 0)
		return fail(-ERANGE);
	error = uuid7_bounds(since_ms, until_ms, any_ulid ? UUID7_ANY_ULID : 0,
			     &ends[0], &ends[1]);
	if (error)
		return fail(error);
	list = PyList_New(0);
	for (int i = 0; list && i < 2; i++)
		append(&list, new_uuid(module, &ends[i]));
	return list;
}

/* A converter for PyArg_ParseTuple() that reads a layout from a str. */
static int read_layout(PyObject *object, void *layout)
{
	Py_ssize_t length;
	const char *why, *text;

	if (!PyArg_Parse(object, "s#;a layout is a str", &text, &length))
		return 0;
	if (!uuid7_layout_parse(text, length, layout, &why))
		return 1;
	PyErr_Format(PyExc_ValueError, "invalid layout %R: %s", object, why);
	return 0;
}

static PyObject *py_decode_snowflake(PyObject *Py_UNUSED(module),
				     PyObject *args)
{
	struct uuid7_snowflake_fields fields;
	struct uuid7_layout layout;
	unsigned long long id;
	PyObject *number;
	int error;

	if (!PyArg_ParseTuple(args, "O!O&", &PyLong_Type, &number, read_layout,
			      &layout))
		return NULL;
	id = PyLong_AsUnsignedLongLong(number);
	error = PyErr_Occurred() ? -ERANGE :
				   uuid7_snowflake_decode(&layout, id, &fields);
	if (error)
		return fail(error);
	return Py_BuildValue("KKK", fields.unix_ms, fields.node,
			     fields.sequence);
}

static PyObject *py_snowflake_bounds(PyObject *Py_UNUSED(module),
				     PyObject *args)
{
	long long since_ms, until_ms;
	struct uuid7_layout layout;
	uint64_t lowest, highest;
	int error;

	if (!PyArg_ParseTuple(args, "LLO&", &since_ms, &until_ms, read_layout,
			      &layout))
		return NULL;
	if (until_ms < 0)
		return fail(-ERANGE);
	error = uuid7_snowflake_bounds(&layout, Py_MAX(since_ms, 0), until_ms,
				       &lowest, &highest);
	if (error)
		return fail(error);
	return Py_BuildValue("KK", (unsigned long long)lowest,
			     (unsigned long long)highest);
}

static PyObject *py_backend(PyObject *Py_UNUSED(module),
			    PyObject *Py_UNUSED(args))
{
	unsigned int backend, order;
	uint64_t lead_ms;
	int reason;
	int error = uuid7_backend(&backend, &reason);

	if (!error)
		error = uuid7_order(&order);
	if (!error)
		error = uuid7_lead(&lead_ms);
	if (error)
		return fail(error);
	return Py_BuildValue("IIid", backend, order, -reason, lead_ms / 1e3);
}

static PyObject *py_require_device(PyObject *Py_UNUSED(module),
				   PyObject *Py_UNUSED(args))
{
	int error = uuid7_init(UUID7_REQUIRE_DEVICE);

	return error ? fail(error) : Py_NewRef(Py_None);
}

static PyObject *py_strerror(PyObject *Py_UNUSED(module), PyObject *args)
{
	int error;

	if (!PyArg_ParseTuple(args, "i", &error))
		return NULL;
	return PyUnicode_FromString(uuid7_strerror(error));
}

static int find_slot(struct slot *slot, PyObject *type, const char *name)
{
	slot->descriptor = PyObject_GetAttrString(type, name);
	if (!slot->descriptor)
		return -1;
	slot->set = PyType_GetSlot(Py_TYPE(slot->descriptor), Py_tp_descr_set);
	if (!slot->set)
		PyErr_Format(PyExc_TypeError, "UUID.%s is not a slot", name);
	return slot->set ? 0 : -1;
}

static int traverse(PyObject *module, visitproc visit, void *arg)
{
	struct state *s = PyModule_GetState(module);

	Py_VISIT(s->uuid_type);
	Py_VISIT(s->safety);
	Py_VISIT(s->number.descriptor);
	Py_VISIT(s->is_safe.descriptor);
	return 0;
}

static void clear_state(void *module)
{
	struct state *s = PyModule_GetState(module);

	s->new_int = NULL;
	Py_CLEAR(s->uuid_type);
	Py_CLEAR(s->safety);
	Py_CLEAR(s->number.descriptor);
	Py_CLEAR(s->is_safe.descriptor);
}

static PyObject *py_configure(PyObject *module, PyObject *args)
{
	struct state *s = PyModule_GetState(module);
	PyObject *type, *safety;

	if (!PyArg_ParseTuple(args, "O!O", &PyType_Type, &type, &safety))
		return NULL;
	clear_state(module);
	s->uuid_type = Py_NewRef(type);
	if (safety == Py_None)
		Py_RETURN_NONE;
	s->safety = Py_NewRef(safety);
	if (find_slot(&s->number, type, "int") ||
	    find_slot(&s->is_safe, type, "is_safe"))
		return NULL;
	s->new_int = choose_int128_maker();
	Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
	{ "uuid7", py_uuid7, METH_NOARGS,
	  "uuid7($module)\n--\n\nReturn a version 7 UUID, in host order." },
	{ "uuid7_str", py_uuid7_str, METH_NOARGS,
	  "uuid7_str($module)\n--\n\nReturn str(uuid7()), but faster." },
	{ "ulid", py_ulid, METH_NOARGS,
	  "ulid($module)\n--\n\nReturn a ULID, in the same order as uuid7()." },
	{ "require_device", py_require_device, METH_NOARGS,
	  "require_device($module)\n--\n\nRaise OSError, now and in later calls, if the module cannot be used." },
	{ "fill", py_fill, METH_VARARGS, NULL },
	{ "snowflakes", py_snowflakes, METH_VARARGS, NULL },
	{ "try_after", py_try_after, METH_VARARGS, NULL },
	{ "at", py_at, METH_VARARGS, NULL },
	{ "parse", py_parse, METH_O, NULL },
	{ "to_ulid", py_to_ulid, METH_O, NULL },
	{ "time_ms", py_time_ms, METH_VARARGS, NULL },
	{ "bounds", py_bounds, METH_VARARGS, NULL },
	{ "decode_snowflake", py_decode_snowflake, METH_VARARGS, NULL },
	{ "snowflake_bounds", py_snowflake_bounds, METH_VARARGS, NULL },
	{ "backend", py_backend, METH_NOARGS, NULL },
	{ "strerror", py_strerror, METH_VARARGS, NULL },
	{ "configure", py_configure, METH_VARARGS, NULL },
	{ 0 },
};

/* The stable ABI of 3.11 has no names for these. */
static PyModuleDef_Slot slots[] = {
	{ 4, (void *)1 }, /* 3.13: Py_mod_gil, Py_MOD_GIL_NOT_USED */
	{ 3, (void *)2 }, /* 3.12: Py_mod_multiple_interpreters, a GIL each */
	{ 0 },
};

static PyModuleDef definition = {
	.m_base = PyModuleDef_HEAD_INIT,
	.m_name = "libuuid7._native",
	.m_size = sizeof(struct state),
	.m_methods = methods,
	.m_traverse = traverse,
	.m_free = clear_state,
};

/* A version of Python refuses the slots of later ones. */
__attribute__((__constructor__)) static void choose_slots(void)
{
	definition.m_slots = slots + (Py_Version < 0x030d0000) +
			     (Py_Version < 0x030c0000);
}

PyMODINIT_FUNC PyInit__native(void)
{
	return PyModuleDef_Init(&definition);
}
