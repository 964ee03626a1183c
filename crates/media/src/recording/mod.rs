//! A task's video as fragmented MP4, without re-encoding.
//!
//! ```text
//! recording.json   the parts and gaps, by wall-clock time
//! video-1.mp4      a new part begins at each turn of the screen or change of encoder
//! ```
//!
//! Within a part, video time is real time: over a still screen or a gap, the last frame stays.

mod index;
pub(crate) mod mp4;
pub(crate) mod part;

use std::path::PathBuf;
use std::time::Duration;

pub use index::{Gap, INDEX_FILE, Part, Position, Recording};
use jiff::Timestamp;
use part::PartWriter;
use phonegate_driver::{MAX_FRAME_BYTES, VideoPacket};
use tokio::time::Instant;

use crate::{Error, Passed, Result, codec_string};

/// Seeking decodes from the key frame before, and an iPhone sends one only when asked.
const MAX_FRAMES_PER_KEY: u32 = 900;

/// Writes nothing until the first key frame. After an error, stop and [`finish`](Self::finish):
/// what was written before it plays.
pub struct Recorder {
    folder: PathBuf,
    clock: (Instant, Timestamp),
    index: Recording,
    part: Option<PartWriter>,
    /// `None` while a key frame is awaited.
    frames_since_key: Option<u32>,
}

impl Recorder {
    /// `folder` exists and holds no recording. `now` and `wall_clock` are the same moment.
    pub fn new(folder: impl Into<PathBuf>, now: Instant, wall_clock: Timestamp) -> Self {
        let index = Recording::empty();
        Self { folder: folder.into(), clock: (now, wall_clock), index, part: None, frames_since_key: None }
    }

    /// Records what left the [`crate::Gate`]. All of it is in the file on return, so a crash
    /// loses only what the gate still held.
    pub fn write(&mut self, passed: impl IntoIterator<Item = Passed>) -> Result<()> {
        for item in passed {
            match item {
                Passed::Packet(packet) => self.write_packet(&packet)?,
                Passed::Gap { from, reason } => {
                    self.frames_since_key = None;
                    if self.index.gaps.last().is_none_or(|gap| gap.to.is_some()) {
                        let from = self.wall_clock(from);
                        self.index.gaps.push(Gap { from, to: None, reason });
                        self.index.save(&self.folder)?;
                    }
                }
            }
        }
        self.part.as_mut().map_or(Ok(()), PartWriter::flush)
    }

    /// Whether so many frames have passed without a key frame that seeking would be slow.
    pub fn wants_key_frame(&self) -> bool {
        self.frames_since_key.is_some_and(|frames| frames > MAX_FRAMES_PER_KEY)
    }

    /// Keeps the last frame up until `now`, and completes the index. `None` if no video came.
    pub fn finish(mut self, now: Instant) -> Result<Option<Recording>> {
        self.end_part(now)?;
        self.end_gap(now);
        self.index.save(&self.folder)?;
        Ok(Some(self.index).filter(|index| !index.parts.is_empty()))
    }

    fn write_packet(&mut self, packet: &VideoPacket) -> Result<()> {
        if packet.data.len() > MAX_FRAME_BYTES {
            return Err(Error::TooManyBytes);
        }
        let continues = self.part.as_ref().is_some_and(|part| part.config() == &*packet.config);
        self.frames_since_key = match self.frames_since_key {
            _ if packet.key => Some(0),
            Some(frames) if continues => Some(frames.saturating_add(1)),
            _ => None,
        };
        if self.frames_since_key.is_none() {
            return Ok(());
        }
        if !continues {
            self.end_part(packet.received)?;
            self.begin_part(packet)?;
        }
        if self.end_gap(packet.received) || !continues {
            self.index.save(&self.folder)?;
        }
        self.part.as_mut().map_or(Ok(()), |part| part.add(packet))
    }

    fn begin_part(&mut self, first: &VideoPacket) -> Result<()> {
        let part = Part {
            file: index::part_file(self.index.parts.len()),
            codec: codec_string(&first.config)?,
            size: first.config.size,
            started_at: self.wall_clock(first.received),
            duration_ms: None,
        };
        self.part = Some(PartWriter::create(self.folder.join(&part.file), first)?);
        self.index.parts.push(part);
        Ok(())
    }

    fn end_part(&mut self, now: Instant) -> Result<()> {
        if let Some((writer, part)) = self.part.take().zip(self.index.parts.last_mut()) {
            part.duration_ms = Some(writer.finish(now)?);
        }
        Ok(())
    }

    /// Whether there was one to end.
    fn end_gap(&mut self, now: Instant) -> bool {
        if self.index.gaps.last().is_none_or(|gap| gap.to.is_some()) {
            return false;
        }
        let to = self.wall_clock(now);
        if let Some(gap) = self.index.gaps.last_mut() {
            gap.to = Some(to);
        }
        true
    }

    fn wall_clock(&self, at: Instant) -> Timestamp {
        let (instant, wall_clock) = self.clock;
        let since: Duration = at.saturating_duration_since(instant);
        wall_clock.checked_add(since).unwrap_or(wall_clock)
    }
}
