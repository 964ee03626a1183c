//! Still pictures: decoding, masking, scaling and encoding.

use std::fmt;
use std::io::Cursor;
use std::ops::Range;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::codecs::png::{self, PngEncoder};
use image::metadata::Orientation;
use image::{
    DynamicImage, ExtendedColorType, GenericImageView, ImageDecoder, ImageEncoder, ImageReader, RgbImage, Rgba,
    imageops,
};
use phonegate_driver::{Framing, MAX_FRAME_BYTES, Picture, PictureFormat};
use phonegate_screen::{Rect, Size};

use crate::quarantine::Quarantine;
use crate::{Error, Result};

pub const MAX_SIDE: u32 = 16_384;
/// Above an 8K display.
pub const MAX_PIXELS: u64 = 40_000_000;
const FLAT_SLACK: u8 = 10;
/// Below the darkest grey of a dark theme.
const BLACK_SLACK: u8 = 4;

static DECODING: Quarantine = Quarantine::new("picture");

/// Rows of 8-bit RGB, never empty and always within the limits.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bitmap {
    size: Size,
    rgb: Vec<u8>,
}

impl Bitmap {
    pub fn from_rgb(size: Size, rgb: Vec<u8>) -> Result<Self> {
        if rgb.len() != rgb_len(size)? {
            return Err(Error::picture("its pixels do not match its size"));
        }
        Ok(Self { size, rgb })
    }

    /// Decodes a PNG or JPEG. Its size is checked before memory is set aside for it.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let (size, bytes) = (Self::size_of(bytes)?, bytes.to_vec());
        let rgb = match DECODING.run(move || reader(&bytes)?.decode().map_err(Error::picture))? {
            DynamicImage::ImageRgba8(image) => without_alpha(image.into_raw()),
            DynamicImage::ImageRgb8(image) => image.into_raw(),
            // `into_rgb8` would bring colour management into the program, for formats that phones hardly send.
            other => other.pixels().flat_map(|(.., Rgba([red, green, blue, _]))| [red, green, blue]).collect(),
        };
        Self::from_rgb(size, rgb)
    }

    /// The size of a PNG or JPEG, from its header alone.
    pub fn size_of(bytes: &[u8]) -> Result<Size> {
        let (width, height) = reader(bytes)?.into_dimensions().map_err(Error::picture)?;
        let size = Size::new(width, height);
        rgb_len(size)?;
        Ok(size)
    }

    /// The quarter turns clockwise that its EXIF tag asks for.
    pub fn turns_of(bytes: &[u8]) -> Result<u8> {
        let orientation = reader(bytes)?.into_decoder().and_then(|mut decoder| decoder.orientation());
        Ok(match orientation.map_err(Error::picture)? {
            Orientation::Rotate90 => 1,
            Orientation::Rotate180 => 2,
            Orientation::Rotate270 => 3,
            _ => 0,
        })
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn rgb(&self) -> &[u8] {
        &self.rgb
    }

    /// Paints the part of `area` that is in the picture black. Mask before scaling, which would
    /// smear the hidden pixels past the area's edge.
    pub fn black_out(&mut self, area: Rect) {
        rows_in(self.size, area).for_each(|row| self.rgb[row].fill(0));
    }

    /// Paints `areas` black, but for what lies in one of `kept`.
    pub fn black_out_except(&mut self, areas: impl Iterator<Item = Rect>, kept: impl Iterator<Item = Rect>) {
        let (whole, size) = (self.rgb.clone(), self.size);
        areas.for_each(|area| self.black_out(area));
        kept.flat_map(|area| rows_in(size, area)).for_each(|row| self.rgb[row.clone()].copy_from_slice(&whole[row]));
    }

    /// Whether `area` is all of one colour, give or take what lossy coding adds.
    pub fn is_flat(&self, area: Rect) -> bool {
        let mut pixels = self.pixels_in(area);
        let Some(first) = pixels.next() else { return false };
        pixels.all(|pixel| pixel.iter().zip(first).all(|(one, other)| one.abs_diff(*other) <= FLAT_SLACK))
    }

    /// How much of `area` is black, from 0 to 1.
    pub fn black_share(&self, area: Rect) -> f64 {
        let black = self.pixels_in(area).filter(|pixel| pixel.iter().all(|&part| part <= BLACK_SLACK)).count();
        black as f64 / (area.intersection(self.size.rect()).area() as f64).max(1.0)
    }

    fn pixels_in(&self, area: Rect) -> impl Iterator<Item = &[u8]> {
        rows_in(self.size, area).flat_map(|row| self.rgb[row].chunks_exact(3))
    }

    /// As much of `area` as lies in it.
    pub fn cropped(&self, area: Rect) -> Result<Self> {
        let area = area.intersection(self.size.rect());
        let size = Size::new(area.width().unsigned_abs(), area.height().unsigned_abs());
        Self::from_rgb(size, rows_in(self.size, area).flat_map(|row| &self.rgb[row]).copied().collect())
    }

    /// Cropped and turned upright.
    pub fn framed(self, Framing { visible, turns }: Framing) -> Result<Self> {
        let Size { width, height } = self.size;
        let mut image = RgbImage::from_raw(width, height, self.rgb).ok_or(Error::BadSize(self.size))?;
        if let Some(visible) = visible {
            image = imageops::crop_imm(&image, 0, 0, visible.width, visible.height).to_image();
        }
        let image = match turns % 4 {
            1 => imageops::rotate90(&image),
            2 => imageops::rotate180(&image),
            3 => imageops::rotate270(&image),
            _ => image,
        };
        Self::from_rgb(Size::new(image.width(), image.height()), image.into_raw())
    }

    /// The whole picture at exactly `size`.
    pub fn scaled(&self, size: Size) -> Result<Self> {
        if size == self.size {
            return Ok(self.clone());
        }
        let mut rgb = vec![0; rgb_len(size)?];
        // By type, since the untyped call is compiled for every kind of pixel, which takes minutes.
        let source =
            TypedImageRef::<U8x3>::from_buffer(self.size.width, self.size.height, &self.rgb).map_err(Error::picture)?;
        let mut target = TypedImage::<U8x3>::from_buffer(size.width, size.height, &mut rgb).map_err(Error::picture)?;
        // Keeps small text sharp when shrinking, at half the work of a cubic filter.
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Hamming));
        Resizer::new().resize_typed(&source, &mut target, &options).map_err(Error::picture)?;
        Self::from_rgb(size, rgb)
    }

    /// `quality` runs from 1 to 100.
    pub fn to_jpeg(&self, quality: u8) -> Result<Picture> {
        let mut bytes: Vec<u8> = Vec::new();
        // `MAX_SIDE` fits 16 bits.
        let (width, height) = (self.size.width as u16, self.size.height as u16);
        jpeg_encoder::Encoder::new(&mut bytes, quality.clamp(1, 100))
            .encode(&self.rgb, width, height, jpeg_encoder::ColorType::Rgb)
            .map_err(Error::picture)?;
        Ok(Picture { format: PictureFormat::Jpeg, bytes: bytes.into() })
    }

    pub fn to_png(&self) -> Result<Picture> {
        let mut bytes: Vec<u8> = Vec::new();
        PngEncoder::new_with_quality(&mut bytes, png::CompressionType::Fast, png::FilterType::Adaptive)
            .write_image(&self.rgb, self.size.width, self.size.height, ExtendedColorType::Rgb8)
            .map_err(Error::picture)?;
        Ok(Picture { format: PictureFormat::Png, bytes: bytes.into() })
    }
}

/// Leaves the pixels out, so that they cannot reach a log.
impl fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bitmap({}x{})", self.size.width, self.size.height)
    }
}

/// In place, since fresh memory for a screen costs more than the copying.
fn without_alpha(mut pixels: Vec<u8>) -> Vec<u8> {
    const AT_ONCE: usize = 1024;
    let (count, mut rgb) = (pixels.len() / 4, [[0; 3]; AT_ONCE]);
    for start in (0..count).step_by(AT_ONCE) {
        let end = count.min(start + AT_ONCE);
        for (to, &[red, green, blue, _]) in rgb.iter_mut().zip(pixels[start * 4..end * 4].as_chunks().0) {
            *to = [red, green, blue];
        }
        pixels[start * 3..end * 3].copy_from_slice(rgb[..end - start].as_flattened());
    }
    pixels.truncate(count * 3);
    pixels
}

/// The bytes of each row of `area`, as far as it lies in a bitmap of this size.
fn rows_in(size: Size, area: Rect) -> impl Iterator<Item = Range<usize>> {
    let area = Some(area.intersection(size.rect())).filter(|area| !area.is_empty()).unwrap_or_default();
    let at = move |x: i32, y: i32| (y as usize * size.width as usize + x as usize) * 3;
    (area.top..area.bottom).map(move |y| at(area.left, y)..at(area.right, y))
}

/// How many bytes a bitmap of this size holds, if it is within the limits.
pub(crate) fn rgb_len(size: Size) -> Result<usize> {
    let pixels = u64::from(size.width) * u64::from(size.height);
    if pixels == 0 || pixels > MAX_PIXELS || size.width.max(size.height) > MAX_SIDE {
        return Err(Error::BadSize(size));
    }
    Ok(pixels as usize * 3)
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>> {
    if bytes.len() > MAX_FRAME_BYTES {
        return Err(Error::TooManyBytes);
    }
    ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(Error::picture)
}
