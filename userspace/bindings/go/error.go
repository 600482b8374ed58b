// SPDX-License-Identifier: GPL-2.0-only OR MIT

//go:build cgo

// This file has the package's errors.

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
	errNotV7    = Error(syscall.ENOMSG)
	errRange    = Error(syscall.ERANGE)
	errTimedOut = Error(syscall.ETIMEDOUT)
)

func (e Error) Error() string {
	// The library's text for this one names a C flag.
	if e == errNotV7 {
		return "uuid7: not a version 7 UUID"
	}
	return "uuid7: " + lib.Strerror(int(e))
}

func (e Error) Unwrap() error { return syscall.Errno(e) }

// Is makes a timeout match context.DeadlineExceeded too.
func (e Error) Is(target error) bool {
	return e == errTimedOut && target == context.DeadlineExceeded
}

// explainedError is an Error with a text that fits one call better.
type explainedError struct {
	errno Error
	text  string
}

func (e explainedError) Error() string { return "uuid7: " + e.text }
func (e explainedError) Unwrap() error { return e.errno }

// check turns a result of the library, 0 or a negative errno, into an error.
func check(result int) error {
	if result == 0 {
		return nil
	}
	return Error(-result)
}
