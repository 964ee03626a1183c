//! The file of `phonegate selftest --capture`: a run's findings and the phone's scrubbed answers.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use phonegate_driver::capture::{Disguise, Reader};
use phonegate_driver::trail::Answer;
use serde::{Deserialize, Serialize};

use crate::Finding;

const FORMAT: u32 = 1;
/// Of each kind in each check. A screen is read many times while it settles.
const MOST_READABLE: usize = 2;
/// More are kept while they are this small in all, since some trees come as one answer for each element.
const SMALL_IN_ALL: usize = 256 << 10;

#[derive(Serialize, Deserialize)]
pub struct Capture {
    format: u32,
    /// The version that made it.
    phonegate: String,
    /// Such as "Android 16".
    pub system: String,
    pub connection: String,
    /// It came from one of our own simulations, and is no evidence about a real phone.
    pub practice: bool,
    pub checks: Vec<Finding>,
    pub answers: Vec<Kept>,
    /// How many answers could not be scrubbed.
    pub left_out: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Kept {
    pub check: String,
    pub kind: String,
    /// What the driver makes of it; `None` if it cannot read it.
    pub reads: Option<String>,
    /// The driver made something else of it before it was scrubbed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub distorted: bool,
    #[serde(flatten)]
    body: Body,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Body {
    Text(String),
    Base64(String),
}

/// Scrubs answers as they come, so that no raw one is held for long.
pub struct Recorder<'a> {
    readers: &'a [&'a Reader],
    disguise: Disguise,
    capture: Capture,
}

impl<'a> Recorder<'a> {
    pub fn new(readers: &'a [&'a Reader], system: &str, connection: &str, practice: bool) -> Self {
        let capture = Capture {
            format: FORMAT,
            phonegate: env!("CARGO_PKG_VERSION").into(),
            system: system.into(),
            connection: connection.into(),
            practice,
            checks: Vec::new(),
            answers: Vec::new(),
            left_out: 0,
        };
        Self { readers, disguise: Disguise::default(), capture }
    }

    pub fn add(&mut self, finding: &Finding, answers: &[Answer]) {
        self.capture.checks.push(Finding { cause: None, ..finding.clone() });
        let (start, mut readable) = (self.capture.answers.len(), HashMap::<&str, (usize, usize)>::new());
        for Answer { kind, bytes } in answers.iter().rev() {
            let reader = self.readers.iter().find(|reader| reader.kind == *kind);
            let Some((reader, scrubbed)) =
                reader.and_then(|reader| Some((reader, (reader.scrub)(bytes, &mut self.disguise)?)))
            else {
                self.capture.left_out += 1;
                continue;
            };
            let reads = (reader.read)(&scrubbed).ok();
            let distorted = (reader.read)(bytes).ok() != reads;
            let length = scrubbed.len();
            let body = String::from_utf8(scrubbed)
                .map_or_else(|binary| Body::Base64(STANDARD.encode(binary.as_bytes())), Body::Text);
            let (count, size) = readable.entry(kind).or_default();
            *count += usize::from(reads.is_some());
            *size += length;
            let is_new = !self.capture.answers.iter().any(|kept| kept.kind == *kind && kept.body == body);
            if is_new && (reads.is_none() || *count <= MOST_READABLE || *size <= SMALL_IN_ALL) {
                let kept = Kept { check: finding.name.clone(), kind: (*kind).into(), reads, distorted, body };
                self.capture.answers.insert(start, kept);
            }
        }
    }

    pub fn finish(self) -> Capture {
        self.capture
    }
}

impl Capture {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let damaged = |error| format!("it is not a whole capture of `phonegate selftest`: {error}");
        match serde_json::from_slice::<Version>(json).map_err(damaged)?.format {
            FORMAT => serde_json::from_slice(json).map_err(damaged),
            format => Err(format!("it has format {format}, and this phonegate reads format {FORMAT}. Update it")),
        }
    }

    /// Runs each answer through its driver's parser, and names the first that reads otherwise than it did.
    pub fn replay(&self, readers: &[&Reader]) -> Result<(), String> {
        self.answers.iter().enumerate().try_for_each(|(index, kept)| {
            let blame = |what: &str| format!("answer {} ({} in {}) {what}", index + 1, kept.kind, kept.check);
            let reader =
                readers.iter().find(|reader| reader.kind == kept.kind).ok_or_else(|| blame("has no reader"))?;
            let now = match &kept.body {
                Body::Text(text) => (reader.read)(text.as_bytes()),
                Body::Base64(text) => (reader.read)(&STANDARD.decode(text).map_err(|_| blame("is not base64"))?),
            };
            match now.as_ref().ok() == kept.reads.as_ref() {
                true => Ok(()),
                false => Err(blame(&format!("read as {:?}, and now reads as {now:?}", kept.reads))),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use phonegate_driver::Error;

    use super::*;

    const LENGTH: Reader = Reader {
        kind: "length",
        scrub: |bytes, _| (bytes != b"unknown").then(|| vec![bytes[0] & 0x80; bytes.len()]),
        read: |bytes| if bytes.len() > 1 { Ok(bytes.len().to_string()) } else { Err("short".into()) },
    };

    fn capture() -> String {
        let answer = |kind, bytes: &[u8]| Answer { kind, bytes: bytes.into() };
        let answers =
            [&b"1"[..], b"22", b"333", &[0xff; SMALL_IN_ALL], b"unknown"].map(|bytes| answer("length", bytes));
        let finding = Finding::new("read", Err(Error::Offline("SERIAL is gone".into()).into()), Duration::ZERO);
        let mut recorder = Recorder::new(&[&LENGTH], "Android 16", "usb", true);
        recorder.add(&finding, &[&answers[..], &[answer("other", b"raw")]].concat());
        serde_json::to_string_pretty(&recorder.finish()).unwrap()
    }

    #[test]
    fn it_keeps_the_unreadable_and_the_last_answers_and_nothing_unscrubbed() {
        let json = capture();
        let capture = Capture::parse(format!("\u{feff}{}", json.replace('\n', "\r\n")).as_bytes()).unwrap();
        let reads: Vec<_> = capture.answers.iter().map(|kept| kept.reads.as_deref()).collect();
        assert_eq!((reads, capture.left_out), (vec![None, Some("3"), Some("262144")], 2));
        assert!(!json.contains("SERIAL") && json.contains("base64"), "{json}");
        assert_eq!(capture.replay(&[&LENGTH]), Ok(()));
    }

    #[test]
    fn a_changed_parser_a_newer_format_and_a_cut_file_are_named() {
        let json = capture();
        let changed = Reader { read: |_| Err("short".into()), ..LENGTH };
        let complaint = Capture::parse(json.as_bytes()).unwrap().replay(&[&changed]).unwrap_err();
        assert!(complaint.starts_with("answer 2 (length in read)"), "{complaint}");
        let refusal = |json: &str| Capture::parse(json.as_bytes()).err().unwrap();
        assert!(refusal(&json.replace("\"format\": 1", "\"format\": 2")).contains("format 2"));
        assert!(refusal(&json[..json.len() / 2]).contains("not a whole capture"));
    }
}
