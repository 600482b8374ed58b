// SPDX-License-Identifier: GPL-2.0-only OR MIT
//! A recipe for tracing-subscriber: one ID for each event, in every output. Copy this file into
//! your program.
//!
//! A layer cannot add a field to an event, so the recipe has two parts. [`IdLayer`] makes the ID,
//! and [`WithId`] writes it into the line. Both run on the thread that logs, even if the writer
//! behind `WithId` only queues the line for another thread.

use std::cell::Cell;
use std::io::{self, Write};
use tracing::{span, Event, Metadata, Subscriber};
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::layer::{Context, Layer};

thread_local! {
    /// The ID of the event that this thread is logging.
    static CURRENT: Cell<Option<libuuid7::Id>> = Cell::new(None);
}

fn stamp() {
    CURRENT.with(|current| current.set(libuuid7::uuid7().ok()));
}

/// Makes each event's ID. Add it before the layers that write, because layers run in that order.
pub struct IdLayer;

impl<S: Subscriber> Layer<S> for IdLayer {
    fn on_event(&self, _: &Event<'_>, _: Context<'_, S>) {
        stamp();
    }

    // A layer that was given `with_span_events` also writes a line at these four points. Without
    // a new ID there, that line would repeat the last event's.
    fn on_new_span(&self, _: &span::Attributes<'_>, _: &span::Id, _: Context<'_, S>) {
        stamp();
    }

    fn on_enter(&self, _: &span::Id, _: Context<'_, S>) {
        stamp();
    }

    fn on_exit(&self, _: &span::Id, _: Context<'_, S>) {
        stamp();
    }

    fn on_close(&self, _: span::Id, _: Context<'_, S>) {
        stamp();
    }
}

/// Wraps the argument of `with_writer`. The ID goes in front of a line of text, or into a JSON
/// object under the key "uuid7".
pub struct WithId<W>(pub W);

impl<'a, W: MakeWriter<'a>> MakeWriter<'a> for WithId<W> {
    type Writer = WithId<W::Writer>;

    fn make_writer(&'a self) -> Self::Writer {
        WithId(self.0.make_writer())
    }

    fn make_writer_for(&'a self, metadata: &Metadata<'_>) -> Self::Writer {
        WithId(self.0.make_writer_for(metadata))
    }
}

impl<W: Write> Write for WithId<W> {
    /// A layer passes each event in one call. It is passed on in one call too, so that another
    /// thread's line cannot come between the ID and the rest.
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut stamped = Vec::with_capacity(line.len() + 64);
        let mut rest = line;
        // If there is no ID, the event is still worth having.
        if let Some(id) = CURRENT.with(Cell::get) {
            if line.starts_with(b"{\"") {
                write!(stamped, "{{\"uuid7\":\"{id}\",")?;
                rest = &line[1..];
            } else {
                write!(stamped, "{id} ")?;
            }
        }
        stamped.extend_from_slice(rest);
        self.0.write_all(&stamped)?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
