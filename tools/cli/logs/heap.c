// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A binary heap in an array. The children of index i are 2i + 1 and 2i + 2. */
#include "../output.h"
#include "heap.h"

void heap_push(struct heap *heap, struct record *record)
{
	size_t at = heap->count++;

	if (heap->count > heap->capacity) {
		heap->capacity = 2 * heap->count;
		heap->records = resize(heap->records, heap->capacity,
				       sizeof(struct record *));
	}
	while (at && record_is_before(record, heap->records[(at - 1) / 2])) {
		heap->records[at] = heap->records[(at - 1) / 2];
		at = (at - 1) / 2;
	}
	heap->records[at] = record;
}

void heap_replace_top(struct heap *heap, struct record *record)
{
	struct record **records = heap->records;
	size_t at = 0;

	if (!record)
		record = records[--heap->count];
	for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
		if (child + 1 < heap->count)
			child += record_is_before(records[child + 1],
						  records[child]);
		if (!record_is_before(records[child], record))
			break;
		records[at] = records[child];
		at = child;
	}
	records[at] = record;
}
