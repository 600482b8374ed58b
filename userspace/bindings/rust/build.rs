// SPDX-License-Identifier: GPL-2.0-only OR MIT
//! Compiles the library, which vendor/ links to, into the crate.

use std::{fs, io};

/// Streams need liburing, and this crate does not offer them.
const STREAMS: [&str; 2] = ["ring.c", "stream.c"];

fn main() -> io::Result<()> {
    let mut sources = Vec::new();
    for entry in fs::read_dir("vendor/lib")? {
        let path = entry?.path();
        if path.extension() == Some("c".as_ref()) && !STREAMS.iter().any(|s| path.ends_with(s)) {
            sources.push(path);
        }
    }
    sources.sort();
    cc::Build::new()
        .files(sources)
        .includes(["vendor", "vendor/include", "vendor/uapi"])
        .define("_GNU_SOURCE", None)
        .define("_FILE_OFFSET_BITS", "64")
        .define("_TIME_BITS", "64")
        .flag("-std=gnu11")
        .compile("uuid7");
    println!("cargo:rerun-if-changed=vendor");
    Ok(())
}
