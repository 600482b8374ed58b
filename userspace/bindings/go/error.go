// SPDX-License-Identifier: GPL-2.0-only OR MIT

//go:build cgo

package uuid7

import (
	"context"
	"syscall"

	"uuid7/c/userspace/lib"
)

// Error is an errno with the library's text. It unwraps to a syscall.Errno.
type Error syscall.Errno

const (
	errInvalid  = Error(syscall.EINVAL)
	errRange    = Error(syscall.ERANGE)
	errTimedOut = Error(syscall.ETIMEDOUT)
)

func (e Error) Error() string {
	return "uuid7: " + lib.Strerror(int(e))
}

func (e Error) Unwrap() error { return syscall.Errno(e) }

// Is makes a timeout match context.DeadlineExceeded too.
func (e Error) Is(target error) bool {
	return e == errTimedOut && target == context.DeadlineExceeded
}

func check(result int) error {
	if result == 0 {
		return nil
	}
	return Error(-result)
}
