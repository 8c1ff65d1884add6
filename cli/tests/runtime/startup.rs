//! Each release's boot must be one that can be kept.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use libtest_mimic::{Failed, Trial};
use oatmill_tests::output_of;

use crate::subject::{cache, oatmill};

pub(crate) fn trial(folder: &Path) -> Trial {
    let folder = folder.to_owned();
    Trial::test("startup/boot-image", move || keeps_an_image(&folder))
}

/// A property of the JDK's is part of an image's key, so this one asks for an image that is new.
fn keeps_an_image(folder: &Path) -> Result<(), Failed> {
    let mark = format!("{}/mark", folder.display());
    let run = || output_of(&mut oatmill(&["--aot", &format!("-Djdk.mark={mark}"), "--version"]));
    let (afresh, kept) = (run(), images_holding(&mark));
    assert_eq!(kept.len(), 1, "{kept:?}");
    assert_eq!((run(), images_holding(&mark)), (afresh, kept));
    Ok(())
}

/// With the times of their writing.
fn images_holding(text: &str) -> BTreeSet<(PathBuf, SystemTime)> {
    let list =
        |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
    let files = list(cache()).flat_map(list);
    let describe = |image: PathBuf| {
        let (bytes, time) = (fs::read(&image).ok()?, image.metadata().ok()?.modified().ok()?);
        bytes.windows(text.len()).any(|it| it == text.as_bytes()).then_some((image, time))
    };
    files.filter(|file| file.extension() == Some("image".as_ref())).filter_map(describe).collect()
}
