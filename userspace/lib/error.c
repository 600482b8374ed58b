// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Error text. Each errno has one meaning in this library, so the text can name
 * the cure. It is all constant, and thus safe in a signal handler.
 */
#include <errno.h>
#include <string.h>

#include <uuid7.h>

static const struct {
	int error;
	const char *text;
} messages[] = {
	{ 0, "success" },
	{ ENOENT,
	  "the device is missing: run 'modprobe uuid7', and pass the device into any container or chroot" },
	{ ENXIO,
	  "the device node has no driver: run 'modprobe uuid7', and make the node anew if it was copied" },
	{ ENODEV,
	  "the device node has no driver: run 'modprobe uuid7', and make the node anew if it was copied" },
	{ ENOTTY,
	  "the file under /dev is not the uuid7 module's: remove it and load the module again" },
	{ EACCES,
	  "the device may not be read: check its mode and the security policy" },
	{ EPERM,
	  "not permitted: check the container's device and seccomp rules, and kernel.io_uring_disabled" },
	{ ENOSYS,
	  "the kernel or a seccomp filter lacks a system call: allow getrandom, and io_uring for streams" },
	{ EOPNOTSUPP,
	  "prefetching is off: load the module with hold_us above 0" },
	{ EMFILE, "out of descriptors: close some, or raise 'ulimit -n'" },
	{ ENFILE, "the host is out of open files: raise fs.file-max" },
	{ ENOMEM, "out of memory: free some, or raise the process's limit" },
	{ ENODATA,
	  "no Snowflake node is set: run uuid7-lease or 'uuid7 snowflake grant', or load the module with snowflake_node=" },
	{ EKEYEXPIRED,
	  "the Snowflake lease has run out: check that uuid7-lease runs and can reach its store" },
	{ EOVERFLOW,
	  "the Snowflake time field is used up: check the clock, or grant a layout with a later epoch" },
	{ EDOM,
	  "the Snowflake epoch is in the future: check the clock and the layout" },
	{ ETIMEDOUT,
	  "timed out waiting for Snowflakes: ask for fewer, or wait longer" },
	{ EINVAL,
	  "invalid argument: check the flags, format or time range; an ID is 32 hex digits, 8-4-4-4-12, or a 26-character ULID" },
	{ ERANGE,
	  "out of range: a ULID starts with 0 to 7, and a time lies between 1970 and 10889" },
	{ ENOMSG,
	  "not a version 7 UUID: for another generator's ULID, pass UUID7_ANY_ULID" },
	{ ENOBUFS,
	  "the buffer is too small: give each ID the format's UUID7_SIZE_* bytes" },
};

const char *uuid7_strerror(int error)
{
	int negative = error > 0 ? -error : error;
	const char *text = NULL;

	for (size_t i = 0; i < sizeof(messages) / sizeof(messages[0]); i++)
		if (-messages[i].error == negative)
			return messages[i].text;
	if (negative > -4096)
		text = strerrordesc_np(-negative);
	return text ? text : "unknown error";
}
