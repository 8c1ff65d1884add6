//! All that the boot can depend on. Runs that agree in it share an image.

use std::ffi::{CStr, CString, OsString, c_char};
use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;

use oatmill_oat::OatFile;

use crate::config::config;
use crate::{heap, natives};

/// The launcher has checked the code of `java.base` against the JDK, so that file stands for both.
pub(super) fn of_run(base: &OatFile) -> io::Result<String> {
    let base = File::from(base.as_fd().try_clone_to_owned()?).metadata()?;
    let builds = [own_file()?, base].map(identity);
    let options = (natives::early_properties(), &config().assertions, config().system_assertions);
    let machine = (*natives::PROCESSORS, heap::usage().max, kernel_release());
    let user = user();
    let surroundings = (locale(), &user, fallback_home(&user), [0, 1, 2].map(stream));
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

/// # Safety
///
/// It is null, or a C string.
unsafe fn copy(text: *const c_char) -> Option<CString> {
    // SAFETY: the caller vouches for it.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.into())
}

fn kernel_release() -> Option<CString> {
    // SAFETY: zeros are empty names, and `uname` leaves C strings.
    unsafe {
        let mut names: libc::utsname = std::mem::zeroed();
        libc::uname(&raw mut names);
        copy(names.release.as_ptr())
    }
}

/// The locale that the environment selects, and its encoding. The JDK is about to select it too.
fn locale() -> [Option<CString>; 2] {
    // SAFETY: both give null or a C string, and no other thread uses the locale yet.
    unsafe {
        [copy(libc::setlocale(libc::LC_ALL, c"".as_ptr())), copy(libc::nl_langinfo(libc::CODESET))]
    }
}

/// The user's name and home.
fn user() -> Option<[Option<CString>; 2]> {
    // SAFETY: the entry has C strings, and no other thread asks for one yet.
    unsafe { libc::getpwuid(libc::getuid()).as_ref().map(|it| [copy(it.pw_name), copy(it.pw_dir)]) }
}

/// What newer JDKs take for the user's home, if the system names none or only the root.
fn fallback_home(user: &Option<[Option<CString>; 2]>) -> Option<OsString> {
    let has_home = matches!(user, Some([_, Some(home)]) if home.count_bytes() > 1);
    std::env::var_os("HOME").filter(|_| !has_home)
}

/// Whether a standard stream is a terminal, and whether it appends.
fn stream(descriptor: i32) -> [bool; 2] {
    // SAFETY: both only answer a question.
    let (is_terminal, flags) =
        unsafe { (libc::isatty(descriptor), libc::fcntl(descriptor, libc::F_GETFL)) };
    [is_terminal == 1, flags != -1 && flags & libc::O_APPEND != 0]
}
