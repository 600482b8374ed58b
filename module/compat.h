/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The differences between kernels. The module is written for the newest, and
 * this file supplies what older ones lack. Kbuild defines each UUID7_HAS_* if
 * the kernel's headers declare that feature.
 */
#ifndef UUID7_COMPAT_H
#define UUID7_COMPAT_H

#include <crypto/chacha.h>
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/uio.h>

#ifndef UUID7_HAS_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*fn)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = fn;
}
#endif

#ifndef UUID7_HAS_VM_FLAGS_MOD
static inline void vm_flags_mod(struct vm_area_struct *vma, unsigned long set,
				unsigned long clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

#ifndef UUID7_HAS_COPY_SPLICE_READ
#define copy_splice_read generic_file_splice_read
#endif

#ifndef UUID7_HAS_ITER_IOV
#define iter_iov(iter) ((iter)->iov)
#endif

#ifndef ITER_DEST
#define ITER_DEST READ
#endif

#ifndef UUID7_HAS_CHACHA_STATE
struct chacha_state {
	u32 x[CHACHA_STATE_WORDS];
};

#define chacha_init(state, key, iv) chacha_init((state)->x, key, iv)
#define chacha20_crypt(state, dst, src, len) \
	chacha20_crypt((state)->x, dst, src, len)
#endif

/* A kernel that cannot unload modules does not count their users. */
#ifdef CONFIG_MODULE_UNLOAD
#define uuid7_module_references() module_refcount(THIS_MODULE)
#else
#define uuid7_module_references() 0
#endif

/*
 * An out-of-tree module cannot select the kernel's ChaCha20 library. Without
 * it, all random bytes come from get_random_bytes(), which is slower.
 */
#if IS_REACHABLE(CONFIG_CRYPTO_LIB_CHACHA) && !defined(UUID7_NO_CHACHA)
#define UUID7_CHACHA true
#else
#define UUID7_CHACHA false
#endif

/* native_cpuid_eax() has moved out of <asm/processor.h>. */
#ifdef UUID7_HAS_CPUID_API
#include <asm/cpuid/api.h>
#endif

#endif /* UUID7_COMPAT_H */
