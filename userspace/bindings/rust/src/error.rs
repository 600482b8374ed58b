// SPDX-License-Identifier: GPL-2.0-only OR MIT

use crate::ffi;
use std::{ffi::CStr, fmt, io, os::raw::c_int};

/// An errno, which displays as the library's advice on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Error {
    errno: c_int,
    /// What is wrong with a layout, in place of the advice.
    layout: Option<&'static CStr>,
}

/// The result of this crate's calls.
pub type Result<T> = std::result::Result<T, Error>;

#[inline]
pub(crate) fn check(result: c_int) -> Result<()> {
    match result {
        0 => Ok(()),
        _ => Err(Error::new(-result)),
    }
}

impl Error {
    pub(crate) const RANGE: Self = Self::new(ffi::ERANGE);

    const fn new(errno: c_int) -> Self {
        Self {
            errno,
            layout: None,
        }
    }

    pub(crate) fn in_layout(mut self, why: &'static CStr) -> Self {
        self.layout = Some(why);
        self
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
        if let Some(why) = self.layout {
            return write!(f, "invalid layout: {}", why.to_string_lossy());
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
