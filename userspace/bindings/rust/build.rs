// SPDX-License-Identifier: GPL-2.0-only OR MIT
//! Compiles the library, which vendor/ links to, into the crate.

use std::{fs, io};

fn main() -> io::Result<()> {
    let mut sources = Vec::new();
    for entry in fs::read_dir("vendor/lib")? {
        let path = entry?.path();
        if path.extension() == Some("c".as_ref()) {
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
        .define("UUID7_NO_URING", None)
        .flag("-std=gnu11")
        .compile("uuid7");
    println!("cargo:rerun-if-changed=vendor");
    Ok(())
}
