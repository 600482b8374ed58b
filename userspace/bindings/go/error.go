// SPDX-License-Identifier: GPL-2.0-only OR MIT

package uuid7

// #include <uuid7.h>
import "C"

import (
	"context"
	"syscall"
)

// Error is an errno with the library's text. It unwraps to a syscall.Errno.
type Error syscall.Errno

const (
	errRange    = Error(syscall.ERANGE)
	errTimedOut = Error(syscall.ETIMEDOUT)
)

func (e Error) Error() string {
	return "uuid7: " + C.GoString(C.uuid7_strerror(C.int(e)))
}

func (e Error) Unwrap() error { return syscall.Errno(e) }

// Is makes a timeout match context.DeadlineExceeded too.
func (e Error) Is(target error) bool {
	return e == errTimedOut && target == context.DeadlineExceeded
}

func check(result C.int) error {
	if result == 0 {
		return nil
	}
	return Error(-result)
}
