//! `cargo xtask dist`: a tarball for this system, and on Linux a .deb, in `target/dist`.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::io::Result;
use std::path::Path;
use std::process::Command;

use crate::licences;
use crate::programs::{built, cargo, output, root, run};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "share/bash-completion/completions/phonegate"),
    ("zsh", "share/zsh/site-functions/_phonegate"),
    ("fish", "share/fish/vendor_completions.d/phonegate.fish"),
    ("powershell", "share/doc/phonegate/completions.ps1"),
];
/// The README, and the files that the manual links to.
const BESIDE_THE_MANUAL: [&str; 7] = [
    "README.md",
    "CHANGELOG.md",
    "LICENSE",
    "companion/README.md",
    "skills/phonegate/SKILL.md",
    "crates/policy/data/apps.txt",
    "crates/policy/tests/it/cases.tsv",
];

pub fn build() -> Result<()> {
    cargo(&["build", "--release", "--locked", "--package", "phonegate"])?;
    let program = built("release", "phonegate");
    let folder = program.with_file_name("").join("../dist");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    let name = format!("phonegate-{VERSION}-{OS}-{ARCH}");
    let (work, archive) = (folder.join("work"), format!("../{name}.tar.gz"));
    lay_out(&program, &work.join(&name))?;
    set_modes(&work)?;
    run(Command::new("tar").args(["-czf", &archive, &name]).current_dir(&work))?;
    if OS == "linux" {
        debian_package(&work, &name)?;
    }
    fs::remove_dir_all(work)?;
    fs::read_dir(&folder)?.try_for_each(|file| file.map(|file| println!("target/dist/{}", file.file_name().display())))
}

fn write(file: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(file.with_file_name(""))?;
    fs::write(file, contents)
}

/// The builder's umask would otherwise reach the folders that the package is installed into.
fn set_modes(folder: &Path) -> Result<()> {
    if cfg!(unix) { run(Command::new("chmod").args(["-R", "u=rwX,go=rX"]).arg(folder)) } else { Ok(()) }
}

/// As under `/usr/local`.
fn lay_out(program: &Path, prefix: &Path) -> Result<()> {
    for folder in ["bin", "share/man/man1"] {
        fs::create_dir_all(prefix.join(folder))?;
    }
    fs::copy(program, prefix.join(format!("bin/phonegate{EXE_SUFFIX}")))?;
    run(Command::new(program).arg("manual").arg(prefix.join("share/man/man1")))?;
    for (shell, place) in COMPLETIONS {
        write(&prefix.join(place), output(Command::new(program).args(["completions", shell]))?)?;
    }
    let documents = prefix.join("share/doc/phonegate");
    write(&documents.join("third-party-licences.txt"), licences::third_party()?)?;
    write(&documents.join("copyright"), fs::read(root().join("LICENSE"))?)?;
    for file in BESIDE_THE_MANUAL {
        write(&documents.join(file), fs::read(root().join(file))?)?;
    }
    for folder in ["docs", "crates/policy/words"] {
        for file in fs::read_dir(root().join(folder))? {
            let file = file?;
            write(&documents.join(folder).join(file.file_name()), fs::read(file.path())?)?;
        }
    }
    Ok(())
}

/// It needs `dpkg-dev`, which works out the libraries' versions.
fn debian_package(work: &Path, prefix: &str) -> Result<()> {
    let tool = |program: &str, arguments: &[&str]| output(Command::new(program).args(arguments).current_dir(work));
    write(&work.join("debian/control"), "")?;
    fs::create_dir(work.join("package"))?;
    fs::rename(work.join(prefix), work.join("package/usr"))?;
    // Under /usr, Debian's zsh looks only here.
    let zsh = work.join("package/usr/share/zsh");
    fs::rename(zsh.join("site-functions"), zsh.join("vendor-completions"))?;
    tool("gzip", &["-9nr", "package/usr/share/man"])?;
    let libraries = tool("dpkg-shlibdeps", &["-O", "package/usr/bin/phonegate"])?;
    let control = format!(
        "Package: phonegate\nVersion: {VERSION}\nArchitecture: {}\nMaintainer: The phonegate project\n\
         Depends: {}\nRecommends: adb, usbmuxd, tesseract-ocr\nSection: utils\nPriority: optional\n\
         Description: lets an AI agent use your own phone over MCP\n \
         You watch, approve risky steps, take over and review.\n",
        tool("dpkg", &["--print-architecture"])?.trim(),
        libraries.trim().trim_start_matches("shlibs:Depends="),
    );
    write(&work.join("package/DEBIAN/control"), control)?;
    set_modes(work)?;
    tool("dpkg-deb", &["--root-owner-group", "--build", "package", ".."]).map(drop)
}
