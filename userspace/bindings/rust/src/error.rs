// SPDX-License-Identifier: GPL-2.0-only OR MIT

use crate::ffi;
use std::{ffi::CStr, fmt, io, os::raw::c_int};

/// An errno, which displays as the library's advice on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Error(pub(crate) c_int);

/// The result of this crate's calls.
pub type Result<T> = std::result::Result<T, Error>;

#[inline]
pub(crate) fn check(result: c_int) -> Result<()> {
    match result {
        0 => Ok(()),
        _ => Err(Error(-result)),
    }
}

impl Error {
    /// Returns the errno, which is positive.
    pub fn raw_os_error(self) -> i32 {
        self.0
    }

    /// Returns the errno's kind, such as [`io::ErrorKind::TimedOut`].
    pub fn kind(self) -> io::ErrorKind {
        io::Error::from_raw_os_error(self.0).kind()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the library returns a constant string for any number.
        let text = unsafe { CStr::from_ptr(ffi::uuid7_strerror(self.0)) };
        f.pad(&text.to_string_lossy())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} (errno {})", self.0)
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::new(error.kind(), error)
    }
}
