// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The extension module libuuid7._native: the library's calls, for Python.
 * _native.pyi lists them, and __init__.py builds the public functions on them.
 */
#include "_native.h"

#include <errno.h>

/* IDs are fetched this many at a time. */
#define CHUNK 512

/* The library's text for ENOMSG names a C flag, so we have our own. */
#define NOT_V7 "not a version 7 UUID"

/* Raises ValueError for a bad argument and OSError otherwise. Returns NULL. */
PyObject *fail(int error)
{
	const char *text = error == -ENOMSG ? NOT_V7 : uuid7_strerror(error);
	PyObject *args;

	if (error == -EINVAL || error == -ERANGE || error == -ENOMSG ||
	    error == -EBADMSG || error == -EKEYREJECTED) {
		PyErr_SetString(PyExc_ValueError, text);
		return NULL;
	}
	args = Py_BuildValue("is", -error, text);
	if (args)
		PyErr_SetObject(PyExc_OSError, args);
	Py_XDECREF(args);
	return NULL;
}

static struct state *state_of(PyObject *module)
{
	return PyModule_GetState(module);
}

/*
 * Appends @item and drops the reference to it. If @item is NULL or cannot be
 * appended, frees the list and sets it to NULL.
 */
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

	return error ? fail(error) : new_uuid(state_of(module), &id);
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

/* Returns a list of at most CHUNK IDs. The caller asks again for the rest. */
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
		append(&list, new_uuid(state_of(module), &ids[i]));
	return list;
}

/*
 * Returns the Snowflakes that came in time, at most CHUNK of them. A timeout is
 * no error here. Other threads run during the wait.
 */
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

/* Returns an ID that sorts after @seen, or the seconds to wait for one. */
static PyObject *py_try_after(PyObject *module, PyObject *seen)
{
	uint64_t wait_ns;
	uuid7_t id;
	int error;

	if (!read_id(state_of(module), seen, &id))
		return NULL;
	error = uuid7_try_after(&id, &id, &wait_ns);
	if (error == -ETIMEDOUT)
		return PyFloat_FromDouble(wait_ns / 1e9);
	return error ? fail(error) : new_uuid(state_of(module), &id);
}

static PyObject *py_at(PyObject *module, PyObject *since_1970)
{
	/* The next ID for the same time must sort after this thread's last. */
	static _Thread_local uuid7_t last;
	long long unix_us;
	uuid7_t id;
	int error;

	if (!read_microseconds(state_of(module), since_1970, &unix_us))
		return NULL;
	error = unix_us < 0 ? -ERANGE : uuid7_backfill_us(unix_us, &last, &id);
	if (error)
		return fail(error);
	last = id;
	return new_uuid(state_of(module), &id);
}

static PyObject *py_parse(PyObject *module, PyObject *object)
{
	const struct state *s = state_of(module);
	uuid7_t id;

	return read_id(s, object, &id) ? new_uuid(s, &id) : NULL;
}

static PyObject *py_to_ulid(PyObject *module, PyObject *object)
{
	uuid7_t id;

	if (!read_id(state_of(module), object, &id))
		return NULL;
	return new_text(&id, UUID7_FORMAT_ULID);
}

static PyObject *time_of(PyObject *module, PyObject *object, unsigned int flags)
{
	const struct state *s = state_of(module);
	uint64_t unix_ms;
	uuid7_t id;

	if (!read_id(s, object, &id))
		return NULL;
	if (uuid7_time(&id, flags, &unix_ms))
		return PyErr_Format(
			PyExc_ValueError, NOT_V7
			": for the time of another generator's ULID, pass any_ulid=True");
	return new_datetime(s, unix_ms);
}

static PyObject *py_time(PyObject *module, PyObject *object)
{
	return time_of(module, object, 0);
}

static PyObject *py_ulid_time(PyObject *module, PyObject *object)
{
	return time_of(module, object, UUID7_ANY_ULID);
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
		append(&list, new_uuid(state_of(module), &ends[i]));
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

static PyObject *py_decode_snowflake(PyObject *module, PyObject *args)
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
	return Py_BuildValue("NKK",
			     new_datetime(state_of(module), fields.unix_ms),
			     fields.node, fields.sequence);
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

static void forget_uuid_type(struct state *s)
{
	s->new_int = NULL;
	Py_CLEAR(s->uuid_type);
	Py_CLEAR(s->safety);
	Py_CLEAR(s->number.descriptor);
	Py_CLEAR(s->is_safe.descriptor);
}

/* Sets the UUID class, and with a value for is_safe bypasses its constructor. */
static PyObject *py_configure(PyObject *module, PyObject *args)
{
	struct state *s = state_of(module);
	PyObject *type, *safety;

	if (!PyArg_ParseTuple(args, "O!O", &PyType_Type, &type, &safety))
		return NULL;
	forget_uuid_type(s);
	s->uuid_type = Py_NewRef(type);
	if (safety != Py_None && !use_uuid_slots(s, safety))
		return NULL;
	Py_RETURN_NONE;
}

static bool import_datetime(struct state *s)
{
	PyObject *datetime = PyImport_ImportModule("datetime");

	if (!datetime)
		return false;
	s->datetime_type = PyObject_GetAttrString(datetime, "datetime");
	if (s->datetime_type)
		s->timedelta_type = PyObject_GetAttrString(datetime,
							   "timedelta");
	if (s->timedelta_type)
		s->utc = PyObject_GetAttrString(datetime, "UTC");
	Py_DECREF(datetime);
	return s->utc;
}

static int exec_module(PyObject *module)
{
	struct state *s = state_of(module);
	PyObject *key_type;
	int result;

	s->days = PyUnicode_InternFromString("days");
	s->seconds = PyUnicode_InternFromString("seconds");
	s->microseconds = PyUnicode_InternFromString("microseconds");
	if (!s->days || !s->seconds || !s->microseconds || !import_datetime(s))
		return -1;
	key_type = PyType_FromModuleAndSpec(module, &key_spec, NULL);
	result = PyModule_AddObjectRef(module, "Key", key_type);
	Py_XDECREF(key_type);
	return result;
}

static int traverse_module(PyObject *module, visitproc visit, void *arg)
{
	struct state *s = state_of(module);

	Py_VISIT(s->datetime_type);
	Py_VISIT(s->timedelta_type);
	Py_VISIT(s->utc);
	Py_VISIT(s->uuid_type);
	Py_VISIT(s->safety);
	Py_VISIT(s->number.descriptor);
	Py_VISIT(s->is_safe.descriptor);
	return 0;
}

static void free_module(void *module)
{
	struct state *s = state_of(module);

	forget_uuid_type(s);
	Py_CLEAR(s->datetime_type);
	Py_CLEAR(s->timedelta_type);
	Py_CLEAR(s->utc);
	Py_CLEAR(s->days);
	Py_CLEAR(s->seconds);
	Py_CLEAR(s->microseconds);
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
	{ "try_after", py_try_after, METH_O, NULL },
	{ "at", py_at, METH_O, NULL },
	{ "parse", py_parse, METH_O, NULL },
	{ "to_ulid", py_to_ulid, METH_O, NULL },
	{ "time", py_time, METH_O, NULL },
	{ "ulid_time", py_ulid_time, METH_O, NULL },
	{ "bounds", py_bounds, METH_VARARGS, NULL },
	{ "decode_snowflake", py_decode_snowflake, METH_VARARGS, NULL },
	{ "snowflake_bounds", py_snowflake_bounds, METH_VARARGS, NULL },
	{ "backend", py_backend, METH_NOARGS, NULL },
	{ "strerror", py_strerror, METH_VARARGS, NULL },
	{ "configure", py_configure, METH_VARARGS, NULL },
	{ 0 },
};

/* Newest first. The stable ABI of 3.11 has no names for the first two. */
static PyModuleDef_Slot slots[] = {
	{ 4, (void *)1 }, /* 3.13: Py_mod_gil, Py_MOD_GIL_NOT_USED */
	{ 3, (void *)2 }, /* 3.12: Py_mod_multiple_interpreters, a GIL each */
	{ Py_mod_exec, exec_module },
	{ 0 },
};

static PyModuleDef definition = {
	.m_base = PyModuleDef_HEAD_INIT,
	.m_name = "libuuid7._native",
	.m_size = sizeof(struct state),
	.m_methods = methods,
	.m_traverse = traverse_module,
	.m_free = free_module,
};

/* Python refuses a slot that it does not know, so skip those of later versions. */
__attribute__((__constructor__)) static void choose_slots(void)
{
	definition.m_slots = slots + (Py_Version < 0x030d0000) +
			     (Py_Version < 0x030c0000);
}

PyMODINIT_FUNC PyInit__native(void)
{
	return PyModuleDef_Init(&definition);
}
