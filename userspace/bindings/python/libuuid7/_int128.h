/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * An ID as a Python int. The stable ABI of 3.11 can only call int.from_bytes(),
 * which costs more than the ID. So this uses what the running version exports:
 * the public PyLongWriter from 3.14 on, and before that _PyLong_FromByteArray(),
 * which 3.11 to 3.13 all have.
 */
#ifndef INT128_H
#define INT128_H

#include <Python.h>

#include <endian.h>
#include <string.h>

#include <uuid7.h>

/* The address of such a function is NULL if this Python lacks it. */
#define IF_EXPORTED(name) __attribute__((__weakref__(#name)))

/* The start of PyLongLayout. The least significant digit comes first at -1. */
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

typedef PyObject *int128_maker(const uuid7_t *id);

/* Returns NULL if neither way is open. */
static int128_maker *choose_int128_maker(void)
{
	const struct digit_layout *layout = digit_layout ? digit_layout() :
							   NULL;

	if (layout && layout->bits == DIGIT_BITS &&
	    layout->size == sizeof(uint32_t) && layout->order == -1)
		return write_int128;
	return from_array ? copy_int128 : NULL;
}

#endif /* INT128_H */
