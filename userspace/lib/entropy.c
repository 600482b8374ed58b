// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Random bits from outside the library. The kernel's CSPRNG gives keys. The CPU's
 * generator, RDRAND on x86 and RNDR on arm64, only adds to them: a snapshot of a
 * VM does not hold its state, so it gives each clone different numbers.
 */
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

#include "entropy.h"

static __hot_data atomic_bool present;

#if defined(__x86_64__) || defined(__i386__)

static bool detect(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_RDRND);
}

/* A draw that fails gives 0. */
static unsigned long draw(void)
{
	unsigned long value;

	__asm__ volatile("rdrand %0" : "=r"(value) : : "cc");
	return value;
}

#elif defined(__aarch64__)

static bool detect(void)
{
	/* HWCAP2_RNG, which older C libraries do not define. */
	return getauxval(AT_HWCAP2) & 1 << 16;
}

/* A draw that fails gives 0. */
static unsigned long draw(void)
{
	unsigned long value;

	__asm__ volatile("mrs %0, s3_3_c2_c4_0" : "=r"(value) : : "cc");
	return value;
}

#else

static bool detect(void)
{
	return false;
}

static unsigned long draw(void)
{
	return 0;
}

#endif

void uuid7_cpu_random_prepare(void)
{
	present = detect();
}

__hot uint64_t uuid7_cpu_random(void)
{
	uint64_t value = load_relaxed(&present) ? draw() : 0;

	/* A 32-bit CPU gives half of the number in each draw. */
	if (sizeof(long) < sizeof(value) && value) {
		uint32_t low = draw();

		value = low ? value << 32 | low : 0;
	}
	return value;
}

int uuid7_getrandom(void *buffer, size_t size)
{
	char *to = buffer;

	while (size) {
		long got = or_errno(syscall(SYS_getrandom, to, size, 0));

		if (got == -EINTR)
			continue;
		if (got <= 0)
			return got ? got : -EIO;
		to += got;
		size -= got;
	}
	return 0;
}
