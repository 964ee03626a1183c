//! Writing a file so that a crash leaves the old one or the new one, and never a part.

use std::fs::DirBuilder;
use std::io::{Result, Write};
use std::path::Path;

/// How the name of a file starts while it is written. One that a crash left can be deleted.
pub const UNFINISHED: &str = ".unfinished-";

/// Makes a folder and those above it, for this user only.
pub fn create_private_folder(folder: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Puts `bytes` at `path`, for this user only, and makes its folder if that is missing.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_private_folder(folder)?;
    replace_in_existing_folder(path, bytes)
}

/// For a folder that someone else may delete, and that must then stay deleted.
pub fn replace_in_existing_folder(path: &Path, bytes: &[u8]) -> Result<()> {
    written_beside(path, bytes)?.persist(path)?;
    Ok(())
}

/// Like [`replace`], but it fails where a file is already there.
pub fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    create_private_folder(path.parent().unwrap_or(Path::new(".")))?;
    written_beside(path, bytes)?.persist_noclobber(path)?;
    Ok(())
}

fn written_beside(path: &Path, bytes: &[u8]) -> Result<tempfile::NamedTempFile> {
    let mut file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_is_replaced_and_nothing_is_left_beside_it() {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("new/file");
        assert!(replace_in_existing_folder(&path, b"none").is_err());
        replace(&path, b"the first").unwrap();
        replace(&path, b"second").unwrap();
        assert!(create(&path, b"third").is_err());
        assert_eq!(fs::read(&path).unwrap(), b"second");
        assert_eq!(fs::read_dir(home.path().join("new")).unwrap().count(), 1);
    }
}
