//! Each release's boot must be one that can be kept.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use libtest_mimic::{Failed, Trial};
use oatmill_tests::output_of;

use crate::subject::{cache, oatmill};

pub(crate) fn trial(folder: &Path) -> Trial {
    let own = folder.join("boot-image");
    Trial::test("startup/boot-image", move || keeps_an_image(&own))
}

/// It has a cache of its own, which starts with only the code of `java.base`.
fn keeps_an_image(own: &Path) -> Result<(), Failed> {
    let run = |cache: &Path| output_of(oatmill(&["--version"]).env("OATMILL_CACHE", cache));
    run(&cache());
    let is_base = |file: &PathBuf| file.to_string_lossy().contains("/java.base-");
    for file in files(&cache(), "oat").filter(is_base) {
        let copy = own.join(file.strip_prefix(cache())?);
        fs::create_dir_all(copy.parent().expect("it is in a folder"))?;
        fs::copy(file, copy)?;
    }
    let (afresh, kept) = (run(own), images(own));
    assert_eq!(kept.len(), 1, "{kept:?}");
    assert_eq!((run(own), images(own)), (afresh, kept));
    Ok(())
}

/// With the times of their writing.
fn images(cache: &Path) -> Vec<(SystemTime, PathBuf)> {
    files(cache, "image").map(|it| (it.metadata().unwrap().modified().unwrap(), it)).collect()
}

fn files(cache: &Path, ending: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    let list =
        |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
    list(cache.into()).flat_map(list).filter(move |file| file.extension() == Some(ending.as_ref()))
}
