// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The calls of libuuid7, for Python's stable ABI. _native.pyi lists them.
 *
 * uuid.UUID's constructor costs several times as much as an ID. So this module
 * can allocate the object and set its two slots itself. That relies on the
 * class's private layout, and stays off until __init__.py has tested it.
 */
#define Py_LIMITED_API 0x030b0000
#include <Python.h>

#include <errno.h>

#include <uuid7.h>

/* IDs are fetched this many at a time. */
#define CHUNK 512

/* An attribute that is set through its descriptor, past __setattr__(). */
struct slot {
	PyObject *descriptor;
	descrsetfunc set;
};

struct state {
	PyObject *uuid_type;
	PyObject *from_bytes;
	PyObject *safety;
	struct slot number, is_safe;
	int shortcut;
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
	PyObject *bytes, *number, *uuid;

	if (!s->shortcut)
		return PyObject_CallFunction(s->uuid_type, "N",
					     new_text(id, UUID7_FORMAT_HEX));

	/* The stable ABI has no faster way to an integer of 128 bits. */
	bytes = PyBytes_FromStringAndSize((const char *)id, sizeof(*id));
	if (!bytes)
		return NULL;
	number = PyObject_CallFunctionObjArgs(s->from_bytes, bytes, NULL);
	Py_DECREF(bytes);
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
	uuid7_t id;
	int error;

	if (!PyArg_ParseTuple(args, "O&", read_id, &id))
		return NULL;
	error = uuid7_next_after(&id, &id, 0);
	if (error == -ETIMEDOUT)
		Py_RETURN_NONE;
	return error ? fail(error) : new_uuid(module, &id);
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

static PyObject *py_backend(PyObject *Py_UNUSED(module),
			    PyObject *Py_UNUSED(args))
{
	unsigned int backend, order;
	int reason;
	int error = uuid7_backend(&backend, &reason);

	if (!error)
		error = uuid7_order(&order);
	if (error)
		return fail(error);
	return Py_BuildValue("IIi", backend, order, -reason);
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
	Py_VISIT(s->from_bytes);
	Py_VISIT(s->safety);
	Py_VISIT(s->number.descriptor);
	Py_VISIT(s->is_safe.descriptor);
	return 0;
}

static void clear_state(void *module)
{
	struct state *s = PyModule_GetState(module);

	s->shortcut = 0;
	Py_CLEAR(s->uuid_type);
	Py_CLEAR(s->from_bytes);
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
	s->from_bytes = PyObject_GetAttrString((PyObject *)&PyLong_Type,
					       "from_bytes");
	if (!s->from_bytes || find_slot(&s->number, type, "int") ||
	    find_slot(&s->is_safe, type, "is_safe"))
		return NULL;
	s->shortcut = 1;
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
	{ "parse", py_parse, METH_O, NULL },
	{ "to_ulid", py_to_ulid, METH_O, NULL },
	{ "time_ms", py_time_ms, METH_VARARGS, NULL },
	{ "bounds", py_bounds, METH_VARARGS, NULL },
	{ "backend", py_backend, METH_NOARGS, NULL },
	{ "strerror", py_strerror, METH_VARARGS, NULL },
	{ "configure", py_configure, METH_VARARGS, NULL },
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

PyMODINIT_FUNC PyInit__native(void)
{
	return PyModuleDef_Init(&definition);
}
