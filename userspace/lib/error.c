// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The messages of uuid7_strerror(). Each errno has only a few causes in this
 * library, so its message can say what to do. We do not call strerror() even
 * for the ordinary errors at the end of the table, because it depends on the
 * locale and is not safe in a signal handler.
 */
#include <errno.h>

#include <uuid7.h>

static const char no_driver[] =
	"the device file has no driver: run 'modprobe uuid7', and make the file anew if it was copied";

static const struct {
	int error;
	const char *text;
} messages[] = {
	{ 0, "success" },

	/*
	 * The device cannot be opened, or the process lacks a right or
	 * resource.
	 */
	{ ENOENT,
	  "the device is missing: run 'modprobe uuid7', and pass the device into any container or chroot" },
	{ ENXIO, no_driver },
	{ ENODEV, no_driver },
	{ ENOTTY,
	  "the file under /dev is not the device of that name: its number changes with each load of the module, so make it anew or restart the container" },
	{ EACCES,
	  "the device may not be opened: check its mode and the security policy" },
	{ EPERM,
	  "not permitted: check the container's device and seccomp rules, and kernel.io_uring_disabled; a grant needs root (CAP_SYS_ADMIN, outside any user namespace)" },
	{ ENOSYS,
	  "the kernel or a seccomp filter lacks a system call: allow getrandom, and for streams io_uring and MADV_WIPEONFORK" },
	{ EOPNOTSUPP,
	  "prefetching is off: load the module with hold_us above 0" },
	{ EMFILE, "out of descriptors: close some, or raise 'ulimit -n'" },
	{ ENFILE, "the host is out of open files: raise fs.file-max" },
	{ ENOMEM, "out of memory: free some, or raise the process's limit" },
	{ EAGAIN,
	  "out of locked memory, which the process needs under mlockall(): raise 'ulimit -l'" },

	/* A request for Snowflakes, or a grant, has failed. */
	{ ENODATA,
	  "no Snowflake node is set: run uuid7-lease or 'uuid7 snowflake grant', or load the module with snowflake_node=" },
	{ EKEYEXPIRED,
	  "the Snowflake lease has expired: check that uuid7-lease runs and can reach its store" },
	{ EOVERFLOW,
	  "the Snowflake time field is used up: check the clock, or grant a layout with a later epoch" },
	{ EDOM,
	  "the Snowflake epoch is in the future: check the clock and the layout" },
	{ ESTALE,
	  "the module was reloaded or the VM was cloned while the grant was being made: make it again" },
	{ EBUSY,
	  "the host has a lease, or a grant for another layout or node: only force replaces it" },

	/* The call cannot be satisfied with these arguments. */
	{ ETIMEDOUT,
	  "timed out: wait longer, ask for fewer Snowflakes, or check the clock of the host that made the ID to sort after" },
	{ EINVAL,
	  "invalid argument: check the flags, format, layout or time range; an ID is 32 hex digits, 8-4-4-4-12, or a 26-character ULID" },
	{ ERANGE,
	  "out of range: a ULID starts with 0 to 7, a time lies between 1970 and 10889, and a Snowflake, its time and its node fit their layout" },
	{ ENOMSG,
	  "not a version 7 UUID: for the time of another generator's ULID, pass UUID7_ANY_ULID" },
	{ EBADMSG,
	  "not a version 4 UUID, so not a public ID: it may have been decrypted already" },
	{ EKEYREJECTED,
	  "not a key: a key is 32 hex digits whose 16 bytes are not all equal, as 'uuid7 keygen' writes" },
	{ ENOBUFS,
	  "the buffer is too small: give each ID the format's UUID7_SIZE_* bytes, and a layout UUID7_LAYOUT_TEXT_SIZE" },
	{ E2BIG, "too many IDs for one millisecond: spread them over several" },

	/* open() and ioctl() can also give these, with their usual meanings. */
	{ EBADF, "Bad file descriptor" },
	{ EFAULT, "Bad address" },
	{ EINTR, "Interrupted system call" },
	{ EIO, "Input/output error" },
	{ ELOOP, "Too many levels of symbolic links" },
	{ ENOTDIR, "Not a directory" },
};

const char *uuid7_strerror(int error)
{
	for (size_t i = 0; i < sizeof(messages) / sizeof(messages[0]); i++)
		if (messages[i].error == error || -messages[i].error == error)
			return messages[i].text;
	return "unknown error";
}
