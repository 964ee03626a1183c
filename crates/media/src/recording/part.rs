//! One MP4 file, which is complete after every fragment.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use phonegate_driver::{VideoConfig, VideoPacket};
use tokio::time::Instant;

use super::mp4::{self, BOX_HEADER_BYTES, Sample};
use crate::annex_b::{self, UnitKind};
use crate::{Error, Result};

/// The phone's clock spaces frames evenly, but may jump or start again. Frames are kept this
/// close to their arrival, which is what the steps' times are measured against.
const MAX_DRIFT_MS: u64 = 250;
const FRAGMENT_BYTES: usize = 4 << 20;
const FRAGMENT_SAMPLES: usize = 1000;
/// Far above the header of the largest fragment that is written.
const MAX_MOOF_BYTES: u64 = 1 << 20;

pub(super) struct PartWriter {
    path: PathBuf,
    file: File,
    /// Up to the end of the last whole fragment.
    length: u64,
    config: Arc<VideoConfig>,
    began: Instant,
    fragments: u32,
    /// The latest frame's time in this part, and by the phone's clock.
    latest: Option<(u64, Duration)>,
    /// The last frame in the file: its time, and where its duration is. How long it lasts is known
    /// only when the next comes, on a still screen much later, so that is filled in afterwards.
    open_ended: Option<(u64, u64)>,
    samples: Vec<Sample>,
    data: Vec<u8>,
}

impl PartWriter {
    pub fn create(path: PathBuf, first: &VideoPacket) -> Result<Self> {
        let header = mp4::file_header(&first.config)?;
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.open(&path).map_err(|error| Error::storage(&path, &error))?;
        file.write_all(&header).map_err(|error| Error::storage(&path, &error))?;
        Ok(Self {
            path,
            file,
            length: header.len() as u64,
            config: first.config.clone(),
            began: first.received,
            fragments: 0,
            latest: None,
            open_ended: None,
            samples: Vec::new(),
            data: Vec::new(),
        })
    }

    pub fn config(&self) -> &VideoConfig {
        &self.config
    }

    pub fn add(&mut self, packet: &VideoPacket) -> Result<()> {
        if packet.key || self.data.len() >= FRAGMENT_BYTES || self.samples.len() >= FRAGMENT_SAMPLES {
            self.flush()?;
        }
        let start = self.data.len();
        // An `hvc1` track may hold parameter sets only in its header.
        for unit in annex_b::units(&packet.data) {
            if !UnitKind::of(self.config.codec, unit).is_parameter_set() {
                self.data.extend_from_slice(&(unit.len() as u32).to_be_bytes());
                self.data.extend_from_slice(unit);
            }
        }
        if self.data.len() > start {
            let at_ms = self.time_of(packet);
            self.latest = Some((at_ms, packet.pts));
            self.samples.push(Sample { at_ms, bytes: (self.data.len() - start) as u32, key: packet.key });
        }
        Ok(())
    }

    /// Writes the frames added so far as one fragment.
    pub fn flush(&mut self) -> Result<()> {
        let (samples, data) = (mem::take(&mut self.samples), mem::take(&mut self.data));
        let Some((first, last)) = samples.first().zip(samples.last()) else { return Ok(()) };
        self.fragments = self.fragments.saturating_add(1);
        let header = mp4::fragment_header(self.fragments, &samples, last.at_ms + 1)?;
        if let Err(error) = self.end_last_frame(first.at_ms).and_then(|()| self.append(&header, &data)) {
            // If this fails too, `repair` cuts the half-written fragment off.
            let _ = self.file.set_len(self.length);
            return Err(Error::storage(&self.path, &error));
        }
        let header_end = self.length + header.len() as u64;
        self.open_ended = Some((last.at_ms, header_end - mp4::last_duration_from_end(samples.len())));
        self.length = header_end + data.len() as u64;
        Ok(())
    }

    /// Gives the part's length in milliseconds.
    pub fn finish(mut self, now: Instant) -> Result<u64> {
        self.flush()?;
        let Some((last_ms, _)) = self.open_ended else { return Ok(0) };
        let end_ms = millis(now.saturating_duration_since(self.began)).max(last_ms + 1);
        self.end_last_frame(end_ms).map_err(|error| Error::storage(&self.path, &error))?;
        Ok(end_ms)
    }

    fn time_of(&self, packet: &VideoPacket) -> u64 {
        let Some((latest_ms, latest_pts)) = self.latest else { return 0 };
        let arrival = millis(packet.received.saturating_duration_since(self.began));
        let step = millis(packet.pts).checked_sub(millis(latest_pts));
        let by_phone = step.map_or(arrival, |step| latest_ms.saturating_add(step));
        by_phone.clamp(arrival.saturating_sub(MAX_DRIFT_MS), arrival.saturating_add(MAX_DRIFT_MS)).max(latest_ms + 1)
    }

    fn end_last_frame(&mut self, end_ms: u64) -> io::Result<()> {
        let Some((at_ms, position)) = self.open_ended else { return Ok(()) };
        self.file.seek(SeekFrom::Start(position))?;
        self.file.write_all(&mp4::duration(at_ms, end_ms).to_be_bytes())
    }

    fn append(&mut self, header: &[u8], data: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.length))?;
        self.file.write_all(header)?;
        self.file.write_all(data)
    }
}

/// Cuts a file back to its last whole fragment, and gives its length in milliseconds.
pub(super) fn repair(path: &Path) -> io::Result<u64> {
    let mut file = OpenOptions::new().read(true).write(true).open(path)?;
    let (whole, end_ms) = whole_fragments(&mut file)?;
    // A file that does not even begin as ours is left as it is.
    if whole > 0 {
        file.set_len(whole)?;
    }
    Ok(end_ms)
}

/// Where the last whole fragment ends, in bytes and in milliseconds.
pub(crate) fn whole_fragments(file: &mut (impl Read + Seek)) -> io::Result<(u64, u64)> {
    let length = file.seek(SeekFrom::End(0))?;
    let (mut position, mut whole, mut end_ms) = (0u64, 0u64, 0u64);
    let mut fragment_end_ms = None;
    while position + BOX_HEADER_BYTES as u64 <= length {
        let mut header = [0u8; BOX_HEADER_BYTES];
        file.seek(SeekFrom::Start(position))?;
        file.read_exact(&mut header)?;
        let size = u64::from(u32::from_be_bytes([header[0], header[1], header[2], header[3]]));
        position += size;
        if size < BOX_HEADER_BYTES as u64 || position > length {
            break;
        }
        match (&header[4..], fragment_end_ms.take()) {
            (b"ftyp" | b"moov", _) => whole = position,
            (b"moof", _) if size <= MAX_MOOF_BYTES => {
                let mut moof = header.to_vec();
                moof.resize(size as usize, 0);
                file.read_exact(&mut moof[BOX_HEADER_BYTES..])?;
                fragment_end_ms = mp4::fragment_end_ms(&moof);
            }
            (b"mdat", Some(end)) => (whole, end_ms) = (position, end),
            _ => break,
        }
    }
    Ok((whole, end_ms))
}

fn millis(duration: Duration) -> u64 {
    u64::try_from(duration.as_millis()).unwrap_or(u64::MAX)
}
