// SPDX-License-Identifier: GPL-2.0-only OR MIT
//! UUIDv7, ULID and Snowflake IDs in one order across a Linux host.
//!
//! Any thread may make any call. Only those with a timeout wait, and they block
//! just their own thread; `None` means no limit. On an async runtime, pass
//! `Some(Duration::ZERO)` first, and after a timeout call again from its pool for
//! blocking work.
//!
//! With the feature `uuid`, [`Id`] converts to and from `uuid::Uuid`. With
//! the feature `serde`, it is text in formats such as JSON, and 16 bytes in others.
#![warn(missing_docs)]

mod error;
mod ffi;
mod id;
mod key;
#[cfg(feature = "serde")]
mod serde;
mod snowflake;

pub use error::{Error, Result};
pub use id::{bounds, ulid_bounds, Id};
pub use key::Key;
pub use snowflake::{
    decode_snowflake, fill_snowflakes, snowflake, snowflake_bounds, SnowflakeFields,
};

use error::{check, NOT_V7};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{cell::Cell, os::raw::c_int};

/// Returns a version 7 UUID, in host order.
#[inline]
pub fn uuid7() -> Result<Id> {
    let mut id = Id::default();
    // SAFETY: the only pointer is a reference.
    check(unsafe { ffi::uuid7_next(&mut id) })?;
    Ok(id)
}

/// Returns a version 7 UUID as text.
pub fn uuid7_string() -> Result<String> {
    uuid7().map(|id| id.to_string())
}

/// Returns a ULID, in the same order as [`uuid7`].
pub fn ulid() -> Result<String> {
    uuid7().map(Id::to_ulid)
}

/// Sets `ids` to rising IDs, in host order. After an error, use none of them.
pub fn fill(ids: &mut [Id]) -> Result<()> {
    // SAFETY: the library writes no more than the given count.
    check(unsafe { ffi::uuid7_fill(ids.as_mut_ptr(), ids.len()) })
}

/// Returns a version 7 UUID for a given time, as for a backfill.
///
/// Such IDs sort as their times do, to the microsecond, and a thread's
/// consecutive calls for one time rise.
pub fn uuid7_at(time: SystemTime) -> Result<Id> {
    thread_local!(static LAST: Cell<Id> = Cell::default());

    let since = time.duration_since(UNIX_EPOCH).or(Err(Error::RANGE))?;
    let unix_us = since.as_micros().try_into().or(Err(Error::RANGE))?;
    let mut id = Id::default();
    // SAFETY: the only pointers are references.
    check(unsafe { ffi::uuid7_backfill_us(unix_us, &LAST.with(Cell::get), &mut id) })?;
    LAST.with(|last| last.set(id));
    Ok(id)
}

/// Returns an ID that also sorts after `seen`, a version 7 UUID from any host.
///
/// If `seen` is ahead, it waits for this host's clock to pass it. It fails at
/// once if the wait would be too long.
pub fn uuid7_after(seen: Id, timeout: Option<Duration>) -> Result<Id> {
    seen.time().map_err(|error| error.saying(NOT_V7))?;
    let mut id = Id::default();
    // SAFETY: the only pointers are references.
    check(unsafe { ffi::uuid7_next_after(&seen, &mut id, timeout_ms(timeout)) })?;
    Ok(id)
}

/// Converts a timeout for the library, which takes at most 24 days, or -1 for none.
fn timeout_ms(timeout: Option<Duration>) -> c_int {
    timeout.map_or(-1, |t| round_up_to_ms(t).try_into().unwrap_or(c_int::MAX))
}

/// Returns the first whole unix millisecond that is not before a time.
fn unix_ms(time: SystemTime) -> Result<u64> {
    let since = time.duration_since(UNIX_EPOCH).or(Err(Error::RANGE))?;
    round_up_to_ms(since).try_into().or(Err(Error::RANGE))
}

fn round_up_to_ms(duration: Duration) -> u128 {
    duration.as_millis() + u128::from(duration.subsec_nanos() % 1_000_000 != 0)
}

/// How far the order of IDs reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// Across the host, whatever the wall clock does.
    Host,
    /// Across the host unless the wall clock steps back.
    Clock,
    /// Within this process alone.
    Process,
}

/// Where IDs come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Backend {
    /// Whether the kernel module is in use.
    pub device: bool,
    /// How far the order reaches.
    pub order: Order,
    /// What ruled the module out.
    pub reason: Option<Error>,
    /// How far the time in new IDs is ahead of the clock.
    pub lead: Duration,
}

/// Tells whether the kernel module is in use.
pub fn backend() -> Result<Backend> {
    let (mut backend, mut order, mut reason, mut lead_ms) = (0, 0, 0, 0);
    // SAFETY: the only pointers are references.
    unsafe {
        check(ffi::uuid7_backend(&mut backend, &mut reason))?;
        check(ffi::uuid7_order(&mut order))?;
        check(ffi::uuid7_lead(&mut lead_ms))?;
    }
    Ok(Backend {
        device: backend == ffi::BACKEND_DEVICE,
        order: match order {
            ffi::ORDER_HOST => Order::Host,
            ffi::ORDER_CLOCK => Order::Clock,
            _ => Order::Process,
        },
        reason: check(reason).err(),
        lead: Duration::from_millis(lead_ms),
    })
}

/// Fails, and makes later calls fail, if the kernel module cannot be used.
/// Call it before any other function.
pub fn require_device() -> Result<()> {
    // SAFETY: it takes no pointer.
    check(unsafe { ffi::uuid7_init(ffi::REQUIRE_DEVICE) })
}
