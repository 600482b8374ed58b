// SPDX-License-Identifier: GPL-2.0-only OR MIT
//! rate new ours|peer SECONDS: times one job, as rows_bindings.py describes.

use std::{env, time::Instant};
use uuid::Uuid;

const CHUNK: u32 = 1000;

fn main() {
    let args: Vec<String> = env::args().collect();
    let make: fn() -> Uuid = match args[2].as_str() {
        "ours" => || libuuid7::uuid7().unwrap().into(),
        _ => Uuid::now_v7,
    };
    let seconds: f64 = args[3].parse().unwrap();
    let (start, mut ids, mut made) = (Instant::now(), 0, Uuid::nil());
    while start.elapsed().as_secs_f64() < seconds {
        for _ in 0..CHUNK {
            made = make();
        }
        ids += CHUNK;
    }
    let ns = start.elapsed().as_secs_f64() * 1e9;
    println!("{} {made}", ns / f64::from(ids));
}
