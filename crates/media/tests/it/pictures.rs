use phonegate_media::{Bitmap, Error};
use phonegate_screen::{Rect, Size};

use crate::{difference, plain};

const WHITE: [u8; 3] = [255; 3];

#[test]
fn masks_cover_exactly_their_part_of_the_picture() {
    let mut picture = plain(Size::new(4, 3), WHITE);
    picture.black_out(Rect::new(2, 1, i32::MAX, 2));
    picture.black_out(Rect::new(i32::MIN, -5, 1, 1));
    picture.black_out(Rect::new(3, 3, 0, 0));
    picture.black_out(Rect::new(9, 0, 12, 3));
    let drawn: String = picture.rgb().chunks(3).map(|pixel| if pixel == [0u8; 3] { '#' } else { '.' }).collect();
    assert_eq!(drawn, ["#...", "..##", "...."].concat());
}

#[test]
fn what_is_kept_shows_through_a_mask() {
    let mut picture = plain(Size::new(4, 3), WHITE);
    picture.black_out_except([Rect::new(0, 1, 9, 9)].into_iter(), [Rect::new(-1, 0, 2, 2)].into_iter());
    let drawn: String = picture.rgb().chunks(3).map(|pixel| if pixel == [0u8; 3] { '#' } else { '.' }).collect();
    assert_eq!(drawn, ["....", "..##", "####"].concat());
}

#[test]
fn a_mask_stays_in_place_through_scaling_and_both_formats() {
    let mut picture = plain(Size::new(400, 800), [250, 120, 30]);
    picture.black_out(Rect::new(0, 0, 200, 400));
    let small = picture.scaled(Size::new(100, 200)).unwrap();
    let mut expected = plain(Size::new(100, 200), [250, 120, 30]);
    expected.black_out(Rect::new(0, 0, 50, 100));
    assert!(difference(small.rgb(), expected.rgb()) < 1.0);

    assert_eq!(Bitmap::decode(&small.to_png().unwrap().bytes).unwrap(), small);
    let jpeg = Bitmap::decode(&small.to_jpeg(80).unwrap().bytes).unwrap();
    assert!(difference(jpeg.rgb(), expected.rgb()) < 4.0);
}

#[test]
fn a_png_with_alpha_is_read() {
    let mut png = std::io::Cursor::new(Vec::new());
    let screenshot = image::RgbaImage::from_pixel(3, 2, image::Rgba([1, 2, 3, 255]));
    screenshot.write_to(&mut png, image::ImageFormat::Png).unwrap();
    assert_eq!(Bitmap::decode(png.get_ref()).unwrap(), plain(Size::new(3, 2), [1, 2, 3]));
}

#[test]
fn what_is_no_whole_picture_is_refused() {
    let png = plain(Size::new(64, 64), WHITE).to_png().unwrap().bytes;
    for bytes in [&png[..png.len() / 2], &b"error: closed"[..], &b""[..]] {
        assert!(matches!(Bitmap::decode(bytes), Err(Error::Picture(_))));
    }
}

#[test]
fn sizes_past_the_limit_are_refused_from_the_header() {
    let picture = plain(Size::new(8, 8), WHITE);
    let mut jpeg = picture.to_jpeg(80).unwrap().bytes.to_vec();
    let frame_header = jpeg.windows(2).position(|marker| marker == [0xFF_u8, 0xC0]).unwrap();
    jpeg[frame_header + 5..frame_header + 9].copy_from_slice(&[0x30, 0, 0x30, 0]);
    assert!(matches!(Bitmap::decode(&jpeg), Err(Error::BadSize(_))));
    assert!(matches!(picture.scaled(Size::new(0, 8)), Err(Error::BadSize(_))));
    assert!(matches!(picture.scaled(Size::new(u32::MAX, u32::MAX)), Err(Error::BadSize(_))));
}
