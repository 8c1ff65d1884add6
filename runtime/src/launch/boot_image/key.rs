//! All that the boot can depend on. Runs that agree in it share an image.
//!
//! A short secret can be found from its hash, so the key too holds nothing that is personal.

use std::ffi::{CStr, CString, OsStr};
use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;

use oatmill_oat::OatFile;

use crate::ground::config::{Config, config, processors};
use crate::ground::platform;
use crate::library::jdk::properties;

/// The launcher has checked the code of `java.base` against the JDK, so that file stands for both.
/// The JDK's place is among the properties.
pub(super) fn of_run(base: &OatFile) -> io::Result<String> {
    let Config {
        bundle,
        properties,
        assertions,
        system_assertions,
        disables_finalization,
        flags,
        ..
    } = config();
    let switches = [*system_assertions, *disables_finalization, flags.reduce_signal_usage.get()];
    let options = (properties::impersonal(), assertions, switches, flags.vm_continuations.get());
    if bundle.is_some() {
        // Its images are its own, and must serve any machine. Each run sets right what they have of that.
        let has_two_encodings = properties.contains_key(OsStr::new("file.encoding"));
        let terminals = [1, 2].map(|descriptor| has_two_encodings && stream(descriptor)[0]);
        return Ok(format!(
            "{:?}",
            (options, platform::encoding(), terminals, platform::page_size())
        ));
    }
    let base = File::from(base.as_fd().try_clone_to_owned()?).metadata()?;
    let builds = [own_file()?, base].map(identity);
    let machine = (processors(), flags.max_heap_size.get(), kernel_release());
    let surroundings = (platform::encoding(), [0, 1, 2].map(stream));
    Ok(format!("{:?}", (builds, options, machine, surroundings)))
}

fn own_file() -> io::Result<Metadata> {
    // SAFETY: it only answers a question.
    match unsafe { libc::getauxval(libc::AT_BASE) } {
        // The dynamic linker was run as a program, and so the link below leads to that.
        0 => Err(io::ErrorKind::NotFound.into()),
        _ => fs::metadata("/proc/self/exe"),
    }
}

fn identity(file: Metadata) -> impl std::fmt::Debug {
    (file.ino(), file.size(), file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec())
}

fn kernel_release() -> CString {
    // SAFETY: zeros are empty names, and `uname` leaves C strings.
    unsafe {
        let mut names: libc::utsname = std::mem::zeroed();
        libc::uname(&raw mut names);
        CStr::from_ptr(names.release.as_ptr()).into()
    }
}

/// Whether a standard stream is a terminal, and whether it appends.
fn stream(descriptor: i32) -> [bool; 2] {
    // SAFETY: it only answers a question.
    [unsafe { libc::isatty(descriptor) } == 1, platform::appends(descriptor)]
}
