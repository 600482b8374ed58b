// SPDX-License-Identifier: GPL-2.0-only OR MIT
//! Serializes an `Id` as `uuid::Uuid` does, so either type reads what the other wrote.

use crate::Id;
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde::{Serialize, Serializer};
use std::fmt;

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            serializer.serialize_bytes(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_str(IdVisitor)
        } else {
            deserializer.deserialize_bytes(IdVisitor)
        }
    }
}

struct IdVisitor;

impl<'de> Visitor<'de> for IdVisitor {
    type Value = Id;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a UUID, a ULID or 16 bytes")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Id, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Id, E> {
        let wrong = |_| E::invalid_length(bytes.len(), &self);
        bytes.try_into().map(Id).map_err(wrong)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, bytes: A) -> Result<Id, A::Error> {
        Deserialize::deserialize(de::value::SeqAccessDeserializer::new(bytes)).map(Id)
    }
}
