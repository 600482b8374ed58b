// SPDX-License-Identifier: GPL-2.0-only OR MIT
//! Makes and decodes Snowflakes.

use crate::error::{check, check_text, Error, Result};
use crate::{ffi, timeout_ms, unix_ms};
use std::ops::{Range, RangeInclusive};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Returns a Snowflake, which needs the kernel module and a grant.
pub fn snowflake(timeout: Option<Duration>) -> Result<u64> {
    let mut ids = [0];
    fill_snowflakes(&mut ids, timeout)?;
    Ok(ids[0])
}

/// Sets `ids` to rising Snowflakes.
///
/// After an error, it starts with those obtained so far, which are good to use,
/// and the rest is zero.
pub fn fill_snowflakes(ids: &mut [u64], timeout: Option<Duration>) -> Result<()> {
    // SAFETY: the library writes no more than the given count.
    check(unsafe { ffi::uuid7_snowflake(ids.as_mut_ptr(), ids.len(), timeout_ms(timeout)) })
}

/// What a Snowflake holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SnowflakeFields {
    /// The start of its time unit.
    pub time: SystemTime,
    /// The number of the host that issued it.
    pub node: u64,
    /// Its number within the unit.
    pub sequence: u64,
}

/// Reads a Snowflake under a layout, such as `"twitter"`.
pub fn decode_snowflake(id: u64, layout: &str) -> Result<SnowflakeFields> {
    let (layout, mut fields) = (parse_layout(layout)?, Default::default());
    // SAFETY: the only pointers are references.
    check(unsafe { ffi::uuid7_snowflake_decode(&layout, id, &mut fields) })?;
    let since = Duration::from_millis(fields.unix_ms);
    Ok(SnowflakeFields {
        time: UNIX_EPOCH.checked_add(since).ok_or(Error::RANGE)?,
        node: fields.node,
        sequence: fields.sequence,
    })
}

/// Returns the Snowflakes of a layout whose time lies in a range.
pub fn snowflake_bounds(times: Range<SystemTime>, layout: &str) -> Result<RangeInclusive<u64>> {
    let layout = parse_layout(layout)?;
    let (since, until) = (unix_ms(times.start.max(UNIX_EPOCH))?, unix_ms(times.end)?);
    let (mut first, mut last) = (0, 0);
    // SAFETY: the only pointers are references.
    check(unsafe { ffi::uuid7_snowflake_bounds(&layout, since, until, &mut first, &mut last) })?;
    Ok(first..=last)
}

fn parse_layout(text: &str) -> Result<ffi::Layout> {
    let mut layout = ffi::Layout::default();
    // SAFETY: the library reads no more than the given length. With an error it
    // points `why` at a constant string.
    unsafe {
        check_text("invalid layout: ", |why| {
            ffi::uuid7_layout_parse(text.as_ptr(), text.len(), &mut layout, why)
        })?;
    }
    Ok(layout)
}
