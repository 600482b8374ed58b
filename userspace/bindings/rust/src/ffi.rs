// SPDX-License-Identifier: GPL-2.0-only OR MIT
//! The part of uuid7.h that this crate uses. Any thread may make these calls,
//! and none keeps a pointer.

use crate::Id;
use std::os::raw::{c_char, c_int, c_uint};

pub const REQUIRE_DEVICE: c_uint = 1;
pub const BACKEND_DEVICE: c_uint = 1;
pub const ORDER_HOST: c_uint = 1;
pub const ORDER_CLOCK: c_uint = 2;
pub const FORMAT_TEXT: c_uint = 1;
pub const FORMAT_ULID: c_uint = 3;
pub const SIZE_TEXT: usize = 37;
pub const SIZE_ULID: usize = 27;
pub const ANY_ULID: c_uint = 1;
/// This is the same on every architecture that Linux has.
pub const ERANGE: c_int = 34;

/// struct uuid7_layout, which only the library looks into.
#[derive(Default)]
#[repr(C, align(8))]
pub struct Layout([u64; 2]);

#[derive(Default)]
#[repr(C, align(8))]
pub struct SnowflakeFields {
    pub unix_ms: u64,
    pub node: u64,
    pub sequence: u64,
}

/// struct uuid7_key. It has no `Debug`, so that nothing can print it.
#[derive(Clone, Default)]
#[repr(C)]
pub struct Key(pub [u8; 16]);

extern "C" {
    pub fn uuid7_init(flags: c_uint) -> c_int;
    pub fn uuid7_backend(backend: &mut c_uint, reason: &mut c_int) -> c_int;
    pub fn uuid7_order(order: &mut c_uint) -> c_int;
    pub fn uuid7_lead(lead_ms: &mut u64) -> c_int;
    pub fn uuid7_next(id: &mut Id) -> c_int;
    pub fn uuid7_next_after(seen: &Id, id: &mut Id, timeout_ms: c_int) -> c_int;
    pub fn uuid7_fill(ids: *mut Id, count: usize) -> c_int;
    pub fn uuid7_snowflake(ids: *mut u64, count: usize, timeout_ms: c_int) -> c_int;
    pub fn uuid7_format(id: &Id, format: c_uint, text: *mut u8, size: usize) -> c_int;
    pub fn uuid7_parse(text: *const u8, length: usize, id: &mut Id) -> c_int;
    pub fn uuid7_time(id: &Id, flags: c_uint, unix_ms: &mut u64) -> c_int;
    pub fn uuid7_bounds(
        since_ms: u64,
        until_ms: u64,
        flags: c_uint,
        lowest: &mut Id,
        highest: &mut Id,
    ) -> c_int;
    pub fn uuid7_backfill_us(unix_us: u64, previous: &Id, id: &mut Id) -> c_int;
    pub fn uuid7_layout_parse(
        text: *const u8,
        length: usize,
        layout: &mut Layout,
        why: &mut *const c_char,
    ) -> c_int;
    pub fn uuid7_snowflake_decode(layout: &Layout, id: u64, fields: &mut SnowflakeFields) -> c_int;
    pub fn uuid7_snowflake_bounds(
        layout: &Layout,
        since_ms: u64,
        until_ms: u64,
        lowest: &mut u64,
        highest: &mut u64,
    ) -> c_int;
    pub fn uuid7_key_parse(
        text: *const u8,
        length: usize,
        key: &mut Key,
        why: &mut *const c_char,
    ) -> c_int;
    pub fn uuid7_encrypt(key: &Key, id: &Id, public_id: &mut Id) -> c_int;
    pub fn uuid7_decrypt(key: &Key, public_id: &Id, id: &mut Id) -> c_int;
    pub fn uuid7_strerror(error: c_int) -> *const c_char;
}
