//! A run in the place of the JDK's `java`. What `oatmill run` would refuse, or do only in part, is
//! declined, so that the caller can hand it to HotSpot.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use oatmill_runtime::{Config, MAX_HEAP, is_nameable};

use super::jdk::Installation;
use super::request::{Dialect, Goal, Request};
use super::{check, code, options};
use crate::console::HeldMessages;
use crate::failure::Failure;

const JAVA_HOME: &str = "java.home";
/// Start scripts look in the output of `-version` for the words after the first.
const VM_NAME: &str = "oatmill 64-Bit Server VM";

/// Why the program has not been started.
pub(crate) enum Declined {
    /// There is none: the words ask the launcher about itself.
    Question,
    Unable(Failure),
}

impl From<Failure> for Declined {
    fn from(failure: Failure) -> Self {
        Self::Unable(failure)
    }
}

/// Runs the words on `jdk`, and tells the program that the JDK is at `home`.
pub(crate) fn stand_in(
    home: &Path,
    jdk: Installation,
    words: Vec<OsString>,
    dialect: Dialect,
) -> Result<ExitCode, Declined> {
    // If HotSpot takes over, it says for itself which variables it has picked up.
    let notes = HeldMessages::hold();
    let (mut request, goal) = Request::parse(words, dialect)?;
    if let Goal::Help | Goal::FullVersion(_) = goal {
        return Err(Declined::Question);
    }
    if request.jdk.is_some() {
        return Err(Failure::usage("--jdk is only for oatmill run").into());
    }
    let mut config = request.finish(goal, &jdk)?;
    check(&config, &request)?;
    check_ability(&config)?;
    notes.release();

    // As the boot's own property it is in the key of a boot image, where a user's would rule one out.
    // The JDK could not open its own files by a path that the locale cannot spell.
    if is_nameable(home) && !config.properties.contains_key(&OsString::from(JAVA_HOME)) {
        config.boot_properties.insert(JAVA_HOME.into(), home.into());
    }
    config.boot_properties.insert("java.vm.name".into(), VM_NAME.into());

    // A script takes the first line for the version, so no warning about the cache may precede it.
    let warnings = config.preamble.version.map(|_| HeldMessages::hold());
    code::gather(&mut config, &request, jdk);
    drop(warnings);
    Ok(oatmill_runtime::run(config).map(ExitCode::from).map_err(Failure::job)?)
}

fn check_ability(config: &Config) -> Result<(), Failure> {
    if let Some(option) = config.vm_options.iter().find(|it| options::needs_hotspot(it)) {
        return Err(Failure::Job(format!("{option:?} needs HotSpot")));
    }
    let sizes = [config.flags.max_heap_size.given(), config.flags.initial_heap_size.given()];
    if sizes.iter().any(|&size| size > Some(MAX_HEAP)) {
        return Err(Failure::Job(format!("oatmill's heap is at most {} MiB", MAX_HEAP >> 20)));
    }
    Ok(())
}
