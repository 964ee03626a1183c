//! Every picture and frame that a home holds, and what OCR reads in them.

use std::path::Path;

use base64::Engine as _;
use image::RgbImage;
use image::imageops::{FilterType, resize};
use phonegate_ocr::{Engine, Pixels};
use phonegate_practice::model::apps::Bank;
use phonegate_screen::Size;

use super::files_under;

/// Lossy coding stays below this, and a letter goes above it.
const NOISE: u8 = 90;

pub fn has_ffmpeg() -> bool {
    let is_there = std::process::Command::new("ffmpeg").arg("-version").output().is_ok();
    assert!(is_there || std::env::var_os("CI").is_none(), "CI needs ffmpeg");
    if !is_there {
        eprintln!("skipped: ffmpeg is not installed");
    }
    is_there
}

pub fn decoded(base64: &str) -> RgbImage {
    image::load_from_memory(&base64::prelude::BASE64_STANDARD.decode(base64).unwrap()).unwrap().to_rgb8()
}

fn frames(video: &Path) -> Vec<RgbImage> {
    let folder = tempfile::tempdir().unwrap();
    let mut ffmpeg = std::process::Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-i"]).arg(video).args(["-fps_mode", "passthrough", "-compression_level", "1"]);
    let output = ffmpeg.arg(folder.path().join("%d.png")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    files_under(folder.path()).iter().map(|frame| image::open(frame).unwrap().to_rgb8()).collect()
}

/// Files, frames of recordings and pictures inside exports, each with the name of its file.
pub fn pictures_under(home: &Path) -> Vec<(String, RgbImage)> {
    let of_file = |file: std::path::PathBuf| {
        let bytes = std::fs::read(&file).unwrap();
        let pictures = match file.extension().and_then(|extension| extension.to_str()) {
            Some("mp4") => frames(&file),
            Some("html") => {
                let page = String::from_utf8(bytes).unwrap();
                let inline = page.split("data:image/jpeg;base64,").skip(1);
                inline.map(|rest| decoded(rest.split('"').next().unwrap())).collect()
            }
            _ => Vec::from_iter(image::load_from_memory(&bytes).map(|picture| picture.to_rgb8())),
        };
        pictures.into_iter().map(move |picture| (file.display().to_string(), picture))
    };
    files_under(home).into_iter().flat_map(of_file).collect()
}

pub fn shows_bank(picture: &RgbImage) -> bool {
    let [_, red, green, blue] = Bank::COLOUR.to_be_bytes();
    let is_bank = |it: &[u8]| it[1].abs_diff(green) < 16 && it[0].abs_diff(red) < 16 && it[2].abs_diff(blue) < 16;
    picture.as_raw().chunks_exact(3).any(is_bank)
}

/// Without spaces, of which OCR is unsure.
pub async fn text_in(picture: &RgbImage) -> String {
    let times = if picture.height() < 1500 { 2 } else { 1 };
    let large = resize(picture, picture.width() * times, picture.height() * times, FilterType::Triangle);
    let pixels = Pixels { size: Size::new(large.width(), large.height()), rgb: large.into_raw() };
    let lines = Engine::find().await.unwrap().read(pixels).await.unwrap();
    lines.iter().map(|line| line.text.replace(' ', "") + "\n").collect()
}

/// Checks that no picture shows the bank or one of `secrets`, and gives all that they say.
pub async fn assert_none_shows(pictures: &[(String, RgbImage)], secrets: &[&str]) -> String {
    let (mut read, mut all) = (Vec::<&RgbImage>::new(), String::new());
    for (file, picture) in pictures {
        let is_alike = |other: &&RgbImage| {
            let (one, other) = (picture.as_raw(), other.as_raw());
            one == other || (one.len() == other.len() && one.iter().zip(other).all(|(a, b)| a.abs_diff(*b) < NOISE))
        };
        if read.iter().any(is_alike) {
            continue;
        }
        read.push(picture);
        assert!(!shows_bank(picture), "{file} shows the bank");
        let text = text_in(picture).await;
        for secret in secrets {
            assert!(!text.contains(secret), "{file} shows {secret}:\n{text}");
        }
        all += &text;
    }
    all
}
