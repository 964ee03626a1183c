//! For the `screen` target: the reader of tesseract's table, on the systems that use it.

#[cfg(not(any(target_os = "macos", windows)))]
pub fn lines(table: &str) -> Vec<phonegate_screen::OcrLine> {
    crate::system::lines(table)
}

#[cfg(any(target_os = "macos", windows))]
pub fn lines(_: &str) -> Vec<phonegate_screen::OcrLine> {
    Vec::new()
}
