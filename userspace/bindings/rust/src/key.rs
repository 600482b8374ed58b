// SPDX-License-Identifier: GPL-2.0-only OR MIT
//! The key type, which turns IDs into public IDs and back.

use crate::error::{check, check_text, Error, Result, NOT_V7};
use crate::{ffi, Id};
use std::{fmt, str::FromStr};

/// A secret that turns version 7 UUIDs into public IDs, and back.
///
/// It has no `Display` and no `Serialize`, and `Debug` does not show the secret.
#[derive(Clone)]
pub struct Key(ffi::Key);

impl Key {
    /// Makes a key from 16 random bytes. It fails if they are all equal.
    pub fn from_bytes(bytes: [u8; 16]) -> Result<Self> {
        let key = ffi::Key(bytes);
        let any_v7 = Id((7_u128 << 76 | 2 << 62).to_be_bytes());
        // Try the key now, so that every `Key` is valid.
        // SAFETY: the only pointers are references.
        check(unsafe { ffi::uuid7_encrypt(&key, &any_v7, &mut Id::default()) })?;
        Ok(Self(key))
    }

    /// Returns the public ID, a version 4 UUID, of a version 7 UUID.
    #[inline]
    pub fn encrypt(&self, id: Id) -> Result<Id> {
        let mut public = Id::default();
        // SAFETY: the only pointers are references.
        check(unsafe { ffi::uuid7_encrypt(&self.0, &id, &mut public) })
            .map_err(|error| error.saying(NOT_V7))?;
        Ok(public)
    }

    /// Returns the version 7 UUID behind a public ID.
    ///
    /// A forged ID or a wrong key gives some other version 7 UUID, and no error.
    #[inline]
    pub fn decrypt(&self, public: Id) -> Result<Id> {
        let mut id = Id::default();
        // SAFETY: the only pointers are references.
        check(unsafe { ffi::uuid7_decrypt(&self.0, &public, &mut id) })?;
        Ok(id)
    }
}

/// Reads 32 hex digits, as `uuid7 keygen` writes them. It skips blanks and line
/// ends around them, so it takes the whole text of a key file.
impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut key = ffi::Key::default();
        // SAFETY: the library reads no more than the given length, and with an
        // error it points `why` at a constant string.
        unsafe {
            check_text("invalid key: ", |why| {
                ffi::uuid7_key_parse(text.as_ptr(), text.len(), &mut key, why)
            })?;
        }
        Ok(Self(key))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key").finish_non_exhaustive()
    }
}
