// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Memory, randomness and descriptors. Calls whose libc wrappers are
 * cancellation points go through syscall(): a thread cancelled in the middle of
 * a refill would leave the batch closed for good.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <sodium/core.h>
#include <sodium/crypto_stream_chacha20.h>

#include "sys.h"

/* Below this, libsodium's vector code is no faster than its portable code. */
#define CHACHA_VECTOR_BYTES 256

int uuid7_map_wiped(size_t size, void **memory)
{
	void *map = mmap(NULL, size, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int err;

	if (map == MAP_FAILED)
		return -errno;
	err = or_errno(madvise(map, size, MADV_WIPEONFORK));
	if (err)
		munmap(map, size);
	else
		*memory = map;
	return err;
}

int uuid7_map_wiped_once(size_t size, void *_Atomic slot[static 1])
{
	void *map = NULL, *none = NULL;
	int err;

	if (load_acquire(slot))
		return 0;
	err = uuid7_map_wiped(size, &map);
	if (!err && !atomic_compare_exchange_strong(slot, &none, map))
		munmap(map, size);
	return err;
}

int uuid7_random(void *buffer, size_t size)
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

/*
 * sodium_init() selects the vector code. It takes a mutex, so only one caller
 * ever enters it and the others go on with the portable code, which gives the
 * same bytes. It aborts without getrandom(), but @key shows that to work.
 */
void uuid7_chacha20(void *buffer, size_t size, uint64_t nonce,
		    const uint8_t key[32])
{
	static atomic_bool tried;

	if (size >= CHACHA_VECTOR_BYTES && !load_relaxed(&tried) &&
	    !atomic_exchange(&tried, true)) {
		int saved __restore_errno = errno;
		int state, ignored __attribute__((__unused__));

		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
		ignored = sodium_init();
		pthread_setcancelstate(state, NULL);
	}
	crypto_stream_chacha20(buffer, size, (const uint8_t *)&nonce, key);
}

void uuid7_close(int fd)
{
	syscall(SYS_close, fd);
}

/*
 * The inode tells one ring from another, but not one opening of the device from
 * the next. So each is marked with the signal it would send under O_ASYNC,
 * which is never set.
 */
int uuid7_file_adopt(struct uuid7_file *file, int fd)
{
	static atomic_uint adopted;
	int mark = 1 + atomic_fetch_add(&adopted, 1) % (NSIG - 1);
	struct stat st;

	if (fstat(fd, &st) || fcntl(fd, F_SETSIG, mark)) {
		int err = -errno;

		uuid7_close(fd);
		return err;
	}
	*file = (struct uuid7_file){
		.fd = fd, .mark = mark, .dev = st.st_dev, .ino = st.st_ino
	};
	return 0;
}

bool uuid7_file_is_ours(const struct uuid7_file *file)
{
	struct stat st;

	return file->fd >= 0 && !fstat(file->fd, &st) &&
	       st.st_dev == file->dev && st.st_ino == file->ino &&
	       fcntl(file->fd, F_GETSIG) == file->mark;
}

void uuid7_file_close(struct uuid7_file *file)
{
	if (uuid7_file_is_ours(file))
		uuid7_close(file->fd);
	*file = UUID7_NO_FILE;
}
