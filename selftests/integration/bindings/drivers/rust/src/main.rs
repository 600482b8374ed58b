// SPDX-License-Identifier: GPL-2.0-only OR MIT
//! The Rust driver; ../../../driver.py describes the commands.

use libuuid7::{Id, Key, Result};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{io, thread};
use uuid::Uuid;

fn timeout(ms: &str) -> Option<Duration> {
    ms.parse().ok().map(Duration::from_millis)
}

fn moment(us: &str) -> SystemTime {
    match us.parse() {
        Ok(us) => UNIX_EPOCH + Duration::from_micros(us),
        Err(_) => UNIX_EPOCH - Duration::from_secs(1),
    }
}

fn ms(time: SystemTime) -> String {
    let since = time.duration_since(UNIX_EPOCH).unwrap();
    since.as_millis().to_string()
}

fn join<T: ToString>(items: &[T]) -> String {
    items.iter().map(|item| item.to_string() + " ").collect()
}

fn in_threads(count: usize) -> String {
    let ended = AtomicU64::new(0);
    let call = |_| {
        let start = ended.load(SeqCst);
        let id = libuuid7::uuid7().unwrap();
        format!("{start},{},{id} ", ended.fetch_add(1, SeqCst))
    };
    thread::scope(|scope| {
        [(); 4]
            .map(|_| scope.spawn(|| (0..count).map(call).collect::<String>()))
            .map(|thread| thread.join().unwrap())
            .concat()
    })
}

/// Reads JSON, and writes it again. Its bytes must be those of `Uuid`.
fn serde(json: &str) -> String {
    match serde_json::from_str::<Id>(json) {
        Ok(id) => {
            let bytes = bincode::serialize(&id).unwrap();
            assert_eq!(bytes, bincode::serialize(&Uuid::from(id)).unwrap());
            serde_json::to_string(&bincode::deserialize::<Id>(&bytes).unwrap()).unwrap()
        }
        Err(error) => format!("refused {error}"),
    }
}

fn key(form: &str, hex: &str) -> Result<Key> {
    let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
    let secret: Vec<u8> = (0..hex.len()).step_by(2).map(byte).collect();
    match form {
        "text" => String::from_utf8(secret).unwrap().parse(),
        _ => Key::from_bytes(secret.try_into().unwrap()),
    }
}

fn run(words: &[&str]) -> Result<String> {
    Ok(match *words {
        ["id"] => Uuid::from(libuuid7::uuid7()?).to_string(),
        ["text"] => libuuid7::uuid7_string()?,
        ["ulid"] => libuuid7::ulid()?,
        ["batch", count] => {
            let mut ids = vec![Id::default(); count.parse().unwrap()];
            libuuid7::fill(&mut ids)?;
            join(&ids)
        }
        ["after", id, ms] => libuuid7::uuid7_after(id.parse()?, timeout(ms))?.to_string(),
        ["snowflake", ms] => libuuid7::snowflake(timeout(ms))?.to_string(),
        ["snowflakes", count, ms] => {
            let mut ids = vec![0; count.parse().unwrap()];
            libuuid7::fill_snowflakes(&mut ids, timeout(ms))?;
            join(&ids)
        }
        ["parse", id] => {
            let id = Id::from(Uuid::from(id.parse::<Id>()?));
            format!("{id} {}", id.to_ulid())
        }
        ["time", id, "ulid"] => ms(id.parse::<Id>()?.ulid_time()),
        ["time", id, _] => ms(id.parse::<Id>()?.time()?),
        ["bounds", since, until, kind] => {
            let range = match kind {
                "ulid" => libuuid7::ulid_bounds(moment(since)..moment(until))?,
                _ => libuuid7::bounds(moment(since)..moment(until))?,
            };
            join(&[range.start(), range.end()])
        }
        ["at", ref times @ ..] => {
            let ids = times.iter().map(|us| libuuid7::uuid7_at(moment(us)));
            join(&ids.collect::<Result<Vec<_>>>()?)
        }
        ["decode", id, layout] => {
            let fields = libuuid7::decode_snowflake(id.parse().unwrap(), layout)?;
            format!("{} {} {}", ms(fields.time), fields.node, fields.sequence)
        }
        ["range", since, until, layout] => {
            let range = libuuid7::snowflake_bounds(moment(since)..moment(until), layout)?;
            join(&[range.start(), range.end()])
        }
        ["encrypt", form, hex, id] => key(form, hex)?.encrypt(id.parse()?)?.to_string(),
        ["decrypt", form, hex, id] => key(form, hex)?.decrypt(id.parse()?)?.to_string(),
        ["debug", form, hex] => format!("{:?}", key(form, hex)?),
        ["lead"] => libuuid7::backend()?.lead.as_millis().to_string(),
        ["serde", json] => serde(json),
        ["backend"] => {
            let backend = libuuid7::backend()?;
            join(&[
                if backend.device { "device" } else { "process" }.into(),
                format!("{:?}", backend.order).to_lowercase(),
                backend.reason.map_or(String::new(), |why| why.to_string()),
            ])
        }
        ["require"] => libuuid7::require_device().map(|_| String::new())?,
        ["in_threads", count] => in_threads(count.parse().unwrap()),
        _ => panic!("unknown command {words:?}"),
    })
}

fn main() {
    for line in io::stdin().lines() {
        match run(&line.unwrap().split(' ').collect::<Vec<_>>()) {
            Ok(answer) => println!("ok {answer}"),
            Err(error) => println!("error {} {error}", error.raw_os_error()),
        }
    }
}
