// SPDX-License-Identifier: GPL-2.0-only OR MIT
//! The ID type: its text, its time, and the IDs of a range of times.

use crate::error::{check, Error, Result};
use crate::{ffi, unix_ms};
use std::ops::{Range, RangeInclusive};
use std::os::raw::c_uint;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fmt, str};

/// A UUID or a ULID, as big-endian bytes. It displays as 8-4-4-4-12 hex digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C)]
pub struct Id(pub [u8; 16]);

impl Id {
    /// Writes the same 128 bits as a ULID.
    pub fn to_ulid(self) -> String {
        self.format(ffi::FORMAT_ULID, &mut [0; ffi::SIZE_ULID])
            .to_owned()
    }

    /// Returns the time of a version 7 UUID, and an error for any other ID.
    pub fn time(self) -> Result<SystemTime> {
        self.time_with(0).map_err(|error| {
            error.saying(
                "not a version 7 UUID: for the time of another generator's ULID, call ulid_time",
            )
        })
    }

    /// Returns the time of any generator's ULID.
    pub fn ulid_time(self) -> SystemTime {
        self.time_with(ffi::ANY_ULID)
            .expect("every ULID has a time")
    }

    fn time_with(self, flags: c_uint) -> Result<SystemTime> {
        let mut ms = 0;
        // SAFETY: the only pointers are references.
        check(unsafe { ffi::uuid7_time(&self, flags, &mut ms) })?;
        Ok(UNIX_EPOCH + Duration::from_millis(ms))
    }

    /// Writes the ID into a buffer of exactly the format's size, which counts a NUL.
    fn format(self, format: c_uint, buffer: &mut [u8]) -> &str {
        // SAFETY: the library writes no more than the given length.
        unsafe { ffi::uuid7_format(&self, format, buffer.as_mut_ptr(), buffer.len()) };
        str::from_utf8(&buffer[..buffer.len() - 1]).expect("an ID's text is ASCII")
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.format(ffi::FORMAT_TEXT, &mut [0; ffi::SIZE_TEXT]))
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Reads a UUID of any version, or a ULID.
impl str::FromStr for Id {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut id = Self::default();
        // SAFETY: the library reads no more than the given length.
        check(unsafe { ffi::uuid7_parse(text.as_ptr(), text.len(), &mut id) })?;
        Ok(id)
    }
}

#[cfg(feature = "uuid")]
impl From<Id> for uuid::Uuid {
    #[inline]
    fn from(id: Id) -> Self {
        Self::from_bytes(id.0)
    }
}

#[cfg(feature = "uuid")]
impl From<uuid::Uuid> for Id {
    #[inline]
    fn from(uuid: uuid::Uuid) -> Self {
        Self(uuid.into_bytes())
    }
}

/// Returns the version 7 UUIDs whose time lies in a range.
pub fn bounds(times: Range<SystemTime>) -> Result<RangeInclusive<Id>> {
    bounds_with(times, 0)
}

/// As [`bounds`], but also encloses other generators' ULIDs.
pub fn ulid_bounds(times: Range<SystemTime>) -> Result<RangeInclusive<Id>> {
    bounds_with(times, ffi::ANY_ULID)
}

fn bounds_with(times: Range<SystemTime>, flags: c_uint) -> Result<RangeInclusive<Id>> {
    let (since, until) = (unix_ms(times.start)?, unix_ms(times.end)?);
    let (mut lowest, mut highest) = Default::default();
    // SAFETY: the only pointers are references.
    check(unsafe { ffi::uuid7_bounds(since, until, flags, &mut lowest, &mut highest) })?;
    Ok(lowest..=highest)
}
