// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * no_uring errno|kill COMMAND...
 *
 * Runs a command with io_uring blocked: by EPERM, as Docker's default profile
 * does, or by killing the process, as stricter sandboxes do.
 */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void block(unsigned int action)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, SYS_io_uring_setup, 0, 2),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, SYS_io_uring_register, 1,
			 0),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { sizeof(filter) / sizeof(*filter),
				      filter };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		err(2, "seccomp");
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: no_uring errno|kill COMMAND...");
	block(strcmp(argv[1], "kill") ? SECCOMP_RET_ERRNO | EPERM :
					SECCOMP_RET_KILL_PROCESS);
	execvp(argv[2], argv + 2);
	err(2, "%s", argv[2]);
}
