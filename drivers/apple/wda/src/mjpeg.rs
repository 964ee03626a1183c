//! The MJPEG port: an HTTP head, then one part with a length for each picture.

use std::io;

use bytes::Bytes;
use phonegate_driver::MAX_FRAME_BYTES;
use phonegate_media::Bitmap;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use crate::Stream;

/// Of all the lines before one picture.
const MOST_HEAD_BYTES: u64 = 8192;

pub(crate) struct Frames(BufReader<Box<dyn Stream>>);

impl Frames {
    /// The server sends nothing until it has heard something.
    pub async fn open(mut stream: Box<dyn Stream>) -> io::Result<Self> {
        stream.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").await?;
        stream.flush().await?;
        Ok(Self(BufReader::new(stream)))
    }

    /// It goes by the lengths alone, since the boundary is not the one that the head declares.
    pub async fn next(&mut self) -> io::Result<Bytes> {
        let invalid = |what| io::Error::new(io::ErrorKind::InvalidData, what);
        let (mut head, mut line, mut length) = ((&mut self.0).take(MOST_HEAD_BYTES), String::new(), None);
        let length = loop {
            line.clear();
            if head.read_line(&mut line).await? == 0 {
                return Err(invalid("the stream ended, or is not MJPEG"));
            }
            match (line.trim().split_once(':'), length) {
                (Some((name, value)), _) if name.eq_ignore_ascii_case("content-length") => {
                    let stated = value.trim().parse().ok().filter(|&length: &usize| length <= MAX_FRAME_BYTES);
                    length = Some(stated.ok_or_else(|| invalid("a picture is over the limit of 64 MiB"))?);
                }
                (_, Some(length)) if line.trim().is_empty() => break length,
                _ => {}
            }
        };
        let mut picture = Vec::new();
        (&mut self.0).take(length as u64).read_to_end(&mut picture).await?;
        if picture.len() < length || !picture.starts_with(&[0xFF, 0xD8]) {
            return Err(invalid("a picture is cut short, or is no JPEG"));
        }
        Ok(picture.into())
    }
}

/// A frame is the panel as it is. Its EXIF tag tells of landscape, but not of upside down.
pub(crate) fn turns_of(jpeg: &[u8], interface_turns: u8) -> u8 {
    match Bitmap::turns_of(jpeg) {
        Ok(turns @ 1..) => turns,
        _ if interface_turns == 2 => 2,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn frames_of(sent: &[u8]) -> (Vec<Bytes>, String) {
        let stream = tokio::io::join(io::Cursor::new(sent.to_vec()), tokio::io::sink());
        let (mut frames, mut all) = (Frames::open(Box::new(stream)).await.unwrap(), Vec::new());
        loop {
            match frames.next().await {
                Ok(frame) => all.push(frame),
                Err(error) => return (all, error.to_string()),
            }
        }
    }

    #[tokio::test]
    async fn parts_are_cut_by_length_and_bad_ones_end_the_stream() {
        let head = b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=--BoundaryString\r\n\r\n";
        let part = b"--BoundaryString\r\nContent-type: image/jpeg\r\nContent-Length: 6\r\n\r\n\xFF\xD8\r\n\r\n\r\n\r\n";
        let (frames, end) = frames_of(&[&head[..], part, part, &part[..part.len() - 6]].concat()).await;
        assert_eq!(frames, [&b"\xFF\xD8\r\n\r\n"[..]; 2]);
        assert!(end.contains("cut short"), "{end}");
        assert!(frames_of(b"Content-Length: 99999999999\r\n\r\n").await.1.contains("limit"));
        assert!(frames_of(&[b'x'; 100_000]).await.1.contains("not MJPEG"));
        assert!(frames_of(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}").await.1.contains("no JPEG"));
    }
}
