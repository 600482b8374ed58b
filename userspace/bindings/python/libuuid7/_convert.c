// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Converts between the library's IDs and times and Python's objects.
 *
 * The constructor of uuid.UUID and str() of one each cost several times as much
 * as making an ID. So these functions can allocate a UUID themselves, and set
 * and read its slots directly. That relies on the class's private layout, so
 * __init__.py tests the result at import and turns it off if it differs.
 */
#include "_native.h"

#include <endian.h>
#include <string.h>

/*
 * The stable ABI of 3.11 can make a 128-bit int only through int.from_bytes(),
 * which is slow. So we use what the running version exports: the public
 * PyLongWriter from 3.14 on, and _PyLong_FromByteArray() in 3.11 to 3.13.
 * The address of a function declared like this is NULL if Python lacks it.
 */
#define IF_EXPORTED(name) __attribute__((__weakref__(#name)))

/* The start of PyLongLayout. An order of -1 puts the lowest digit first. */
struct digit_layout {
	uint8_t bits, size;
	int8_t order;
};

static const struct digit_layout *digit_layout(void)
	IF_EXPORTED(PyLong_GetNativeLayout);
static void *writer_create(int negative, Py_ssize_t count, void **digits)
	IF_EXPORTED(PyLongWriter_Create);
static PyObject *writer_finish(void *writer) IF_EXPORTED(PyLongWriter_Finish);
static PyObject *from_array(const uint8_t *bytes, size_t size,
			    int little_endian, int is_signed)
	IF_EXPORTED(_PyLong_FromByteArray);

#define DIGIT_BITS 30
#define DIGIT_MASK ((1U << DIGIT_BITS) - 1)

static PyObject *write_int128(const uuid7_t *id)
{
	uint64_t words[2], high, low;
	void *memory, *writer = writer_create(0, 5, &memory);
	uint32_t *digits = memory;

	if (!writer)
		return NULL;
	memcpy(words, id, sizeof(words));
	high = be64toh(words[0]);
	low = be64toh(words[1]);
	digits[0] = low & DIGIT_MASK;
	digits[1] = low >> 30 & DIGIT_MASK;
	digits[2] = (low >> 60 | high << 4) & DIGIT_MASK;
	digits[3] = high >> 26 & DIGIT_MASK;
	digits[4] = high >> 56;
	return writer_finish(writer);
}

static PyObject *copy_int128(const uuid7_t *id)
{
	return from_array(id->bytes, sizeof(*id), 0, 0);
}

/* Returns NULL if this Python exports neither way to make the int. */
static int128_maker *choose_int128_maker(void)
{
	const struct digit_layout *layout = digit_layout ? digit_layout() :
							   NULL;

	if (layout && layout->bits == DIGIT_BITS &&
	    layout->size == sizeof(uint32_t) && layout->order == -1)
		return write_int128;
	return from_array ? copy_int128 : NULL;
}

static bool find_slot(struct slot *slot, PyObject *type, const char *name)
{
	slot->descriptor = PyObject_GetAttrString(type, name);
	if (!slot->descriptor)
		return false;
	slot->get = PyType_GetSlot(Py_TYPE(slot->descriptor), Py_tp_descr_get);
	slot->set = PyType_GetSlot(Py_TYPE(slot->descriptor), Py_tp_descr_set);
	if (slot->get && slot->set)
		return true;
	PyErr_Format(PyExc_TypeError, "UUID.%s is not a slot", name);
	return false;
}

/* From now on, bypass UUID's constructor, and set is_safe to @safety. */
bool use_uuid_slots(struct state *s, PyObject *safety)
{
	s->safety = Py_NewRef(safety);
	if (!find_slot(&s->number, s->uuid_type, "int") ||
	    !find_slot(&s->is_safe, s->uuid_type, "is_safe"))
		return false;
	s->new_int = choose_int128_maker();
	return true;
}

PyObject *new_text(const uuid7_t *id, unsigned int format)
{
	char text[UUID7_SIZE_TEXT];

	uuid7_format(id, format, text, sizeof(text));
	return PyUnicode_FromString(text);
}

PyObject *new_uuid(const struct state *s, const uuid7_t *id)
{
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
	/*
	 * A UUID is immutable and holds only an int and a constant, so it can be
	 * in no cycle. If the garbage collector tracked it, scanning a large
	 * batch again and again would take longer than making it.
	 */
	if (uuid && PyType_IS_GC(Py_TYPE(uuid)))
		PyObject_GC_UnTrack(uuid);
	return uuid;
}

static bool read_uuid_slot(const struct state *s, PyObject *uuid, uuid7_t *id)
{
	PyObject *number = s->number.get(s->number.descriptor, uuid, NULL);
	PyObject *shift = PyLong_FromLong(64);
	PyObject *high = number ? PyNumber_Rshift(number, shift) : NULL;
	uint64_t words[2];

	if (high) {
		words[0] = htobe64(PyLong_AsUnsignedLongLongMask(high));
		words[1] = htobe64(PyLong_AsUnsignedLongLongMask(number));
		memcpy(id, words, sizeof(*id));
	}
	Py_XDECREF(high);
	Py_DECREF(shift);
	Py_XDECREF(number);
	return !PyErr_Occurred();
}

/* Reads a uuid.UUID, or any object whose str() is a UUID or a ULID. */
bool read_id(const struct state *s, PyObject *object, uuid7_t *id)
{
	const char *text;
	Py_ssize_t length;
	PyObject *string;
	int error;

	if (s->new_int && Py_IS_TYPE(object, (PyTypeObject *)s->uuid_type))
		return read_uuid_slot(s, object, id);

	string = PyObject_Str(object);
	if (!string)
		return false;
	text = PyUnicode_AsUTF8AndSize(string, &length);
	error = text ? uuid7_parse(text, length, id) : 0;
	Py_DECREF(string);
	if (error)
		fail(error);
	return text && !error;
}

/* Takes over @number, which is NULL after an error. */
static bool take_integer(PyObject *number, long long *value)
{
	if (!number)
		return false;
	*value = PyLong_AsLongLong(number);
	Py_DECREF(number);
	return *value != -1 || !PyErr_Occurred();
}

/* Reads the time between two datetimes, rounded down to a microsecond. */
bool read_microseconds(const struct state *s, PyObject *delta, long long *us)
{
	long long days, seconds;

	/*
	 * Division is slower than reading the attributes, but a subclass such
	 * as pendulum's gives those other meanings.
	 */
	if (!Py_IS_TYPE(delta, (PyTypeObject *)s->timedelta_type)) {
		PyObject *unit = PyObject_CallFunction(s->timedelta_type, "iii",
						       0, 0, 1);
		bool done = unit &&
			    take_integer(PyNumber_FloorDivide(delta, unit), us);

		Py_XDECREF(unit);
		return done;
	}
	if (!take_integer(PyObject_GetAttr(delta, s->days), &days) ||
	    !take_integer(PyObject_GetAttr(delta, s->seconds), &seconds) ||
	    !take_integer(PyObject_GetAttr(delta, s->microseconds), us))
		return false;
	*us += (days * 86400 + seconds) * 1000000;
	return true;
}

struct date {
	unsigned int year, month, day;
};

/*
 * Gives the date that is @days after 1 January 1970. gmtime() would do it, but
 * it takes a lock, and counts leap seconds if TZ names a zone under "right/".
 *
 * The count starts on 1 March of the year 0, so that a leap day is the last of
 * its year. From March on, every five months have 153 days.
 */
static struct date date_after(unsigned int days)
{
	unsigned int quarter_days = 4 * (days + 719468) + 3;
	unsigned int century = quarter_days / 146097;
	unsigned int in_century = quarter_days % 146097 | 3;
	unsigned int day_of_year = in_century % 1461 / 4;
	unsigned int after_march = (5 * day_of_year + 2) / 153;

	return (struct date){
		.year = 100 * century + in_century / 1461 + (after_march >= 10),
		.month = (after_march + 2) % 12 + 1,
		.day = day_of_year - (153 * after_march + 2) / 5 + 1,
	};
}

#define DAY_MS	      86400000
#define YEAR_10000_MS 253402300800000

/*
 * The stable ABI has no call that makes a datetime. The fastest exact way is to
 * give the class the ten bytes of its pickled form, which every later Python
 * must go on reading. fromtimestamp() takes a float, which loses microseconds.
 */
PyObject *new_datetime(const struct state *s, uint64_t unix_ms)
{
	struct date date = date_after(unix_ms / DAY_MS);
	unsigned int second = unix_ms % DAY_MS / 1000;
	unsigned int us = unix_ms % 1000 * 1000;
	const uint8_t pickled[] = {
		date.year >> 8, date.year,
		date.month,	date.day,
		second / 3600,	second / 60 % 60,
		second % 60,	us >> 16,
		us >> 8,	us,
	};
	PyObject *bytes, *datetime;

	if (unix_ms >= YEAR_10000_MS)
		return PyErr_Format(
			PyExc_ValueError,
			"the ID is from after 9999, where datetime ends");
	bytes = PyBytes_FromStringAndSize((const char *)pickled,
					  sizeof(pickled));
	if (!bytes)
		return NULL;
	datetime = PyObject_CallFunctionObjArgs(s->datetime_type, bytes, s->utc,
						NULL);
	Py_DECREF(bytes);
	return datetime;
}
