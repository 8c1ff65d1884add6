//! Which JDK the tests run on.
//!
//! A process tests one release. That of the usual one starts another for each newer release, which
//! runs only the tests that come nearest to what releases differ in.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use libtest_mimic::{Failed, Trial};
use oatmill_tests::jdk_home;

/// The release of the `javac` on `PATH`.
const USUAL: u16 = 17;
const NEWER: [u16; 2] = [21, 25];
/// It names the release to test, if that is not the usual one.
const CHOICE: &str = "OATMILL_RELEASE";
/// If this is set, only [`SLICE`] is run.
const ONLY_SLICE: &str = "OATMILL_SLICE";

/// How the names of tests start and end.
const SLICE: &[(&str, &str)] = &[
    ("releases/", "/class-compiled"),
    ("releases/ScopedValues/", "/class-stress"),
    ("releases/Continuations/", "/class-eager-stress"),
    ("releases/VirtualMonitors/", "/class-mixed-stress"),
    ("agents/Transformers/", "/class-compiled"),
    ("intrinsics/", "/class-compiled"),
    ("invoke/", "/class-compiled"),
    ("reflection/", "/class-compiled"),
    ("classes/HiddenClasses/", "/class-compiled"),
    ("classes/Modules/", "/class-compiled"),
    ("dalvik/Loaders/", "/dex-compiled"),
    ("heap/References/", "/class-compiled"),
    ("jni/OwnLibrary/", "/class-compiled"),
    ("management/", "/class-compiled"),
    ("threads/Lifecycle/", "/class-interpreted"),
    ("threads/Waiting/", "/class-compiled"),
    ("startup/", ""),
    ("tools/junit", ""),
];

pub(crate) fn chosen() -> u16 {
    let parse = |text: String| text.parse().ok().filter(|&it| it == USUAL || NEWER.contains(&it));
    let choice = env::var(CHOICE).map_or(Some(USUAL), parse);
    choice.unwrap_or_else(|| panic!("{CHOICE} must be {USUAL} or one of {NEWER:?}"))
}

pub(crate) fn is_usual() -> bool {
    chosen() == USUAL
}

/// The folder of the chosen JDK.
pub(crate) fn home() -> PathBuf {
    let variable = format!("OATMILL_JDK_{}", chosen());
    let given = env::var_os(&variable).map(PathBuf::from);
    let home = if is_usual() { Some(jdk_home()) } else { given };
    let home = home.filter(|home| home.join("bin/javac").exists());
    home.unwrap_or_else(|| panic!("set {variable} to a JDK's folder, or install micromamba"))
}

/// Whether this process has the test at all.
pub(crate) fn has(trial: &Trial) -> bool {
    let fits =
        |row: &(&str, &str)| trial.name().starts_with(row.0) && trial.name().ends_with(row.1);
    env::var_os(ONLY_SLICE).is_none() || SLICE.iter().any(fits)
}

/// A test for each newer release, unless one has been chosen.
pub(crate) fn trials() -> impl Iterator<Item = Trial> {
    let releases = NEWER.into_iter().filter(|_| env::var_os(CHOICE).is_none());
    releases.map(|release| Trial::test(format!("jdk-{release}"), move || run_slice(release)))
}

fn run_slice(release: u16) -> Result<(), Failed> {
    let mut tests = Command::new(env::current_exe()?);
    let output = tests.env(CHOICE, release.to_string()).env(ONLY_SLICE, "1").arg("-q").output()?;
    if output.status.success() {
        return Ok(());
    }
    Err(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}
