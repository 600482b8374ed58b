/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The macros that the kernel's ChaCha20 assembly needs, outside the kernel. */
#ifndef UUID7_STANDIN_LINKAGE_H
#define UUID7_STANDIN_LINKAGE_H

/* clang-format off */
#define SYM_FUNC_START(name)	.globl name; .type name, @function; .balign 16; name:
#define SYM_FUNC_END(name)	.size name, . - name
#define RET			ret
/* clang-format on */

#endif
