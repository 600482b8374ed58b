// SPDX-License-Identifier: GPL-2.0-only OR MIT
//! The crate's error type, and how the library's results become one.

use crate::ffi;
use std::os::raw::{c_char, c_int};
use std::{ffi::CStr, fmt, io, ptr};

/// The library's text for this error names a C flag, so the crate has its own.
pub(crate) const NOT_V7: &str = "not a version 7 UUID";

/// An errno, which displays as what went wrong and what to do about it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Error {
    errno: c_int,
    /// Replaces the library's text for the errno, unless it is empty.
    message: &'static str,
    /// Follows the message, and tells what is wrong with a layout or a key.
    detail: Option<&'static CStr>,
}

/// The result of this crate's calls.
pub type Result<T> = std::result::Result<T, Error>;

/// Converts a result of the library, which is 0 or a negative errno.
#[inline]
pub(crate) fn check(result: c_int) -> Result<()> {
    match result {
        0 => Ok(()),
        _ => Err(Error::new(-result)),
    }
}

/// As [`check`], for a parser that tells what is wrong with its text.
///
/// # Safety
///
/// If `parse` fails, it must point its argument at a constant C string.
pub(crate) unsafe fn check_text(
    message: &'static str,
    parse: impl FnOnce(&mut *const c_char) -> c_int,
) -> Result<()> {
    let mut why = ptr::null();
    check(parse(&mut why)).map_err(|error| Error {
        detail: Some(CStr::from_ptr(why)),
        ..error.saying(message)
    })
}

impl Error {
    pub(crate) const RANGE: Self = Self::new(ffi::ERANGE);

    const fn new(errno: c_int) -> Self {
        Self {
            errno,
            message: "",
            detail: None,
        }
    }

    pub(crate) fn saying(self, message: &'static str) -> Self {
        Self { message, ..self }
    }

    /// Returns the errno, which is positive.
    pub fn raw_os_error(self) -> i32 {
        self.errno
    }

    /// Returns the errno's kind, such as [`io::ErrorKind::TimedOut`].
    pub fn kind(self) -> io::ErrorKind {
        io::Error::from_raw_os_error(self.errno).kind()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(detail) = self.detail {
            return write!(f, "{}{}", self.message, detail.to_string_lossy());
        }
        if !self.message.is_empty() {
            return f.pad(self.message);
        }
        // SAFETY: the library returns a constant string for any number.
        let text = unsafe { CStr::from_ptr(ffi::uuid7_strerror(self.errno)) };
        f.pad(&text.to_string_lossy())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} (errno {})", self.errno)
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::new(error.kind(), error)
    }
}
