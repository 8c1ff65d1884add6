//! The functions that stand between a package's libraries and the C library.

use std::ffi::{CStr, CString};
use std::io;
use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd};
use std::path::Path;
use std::sync::OnceLock;

use super::{copies, listings};
use crate::ground::bundle::Bundle;
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::jni::export::{Pointer, bare};

/// A call's arguments. None of these functions has more, or any that is no integer.
type Words = [u64; 6];

/// What a function does. A number is the place of its argument that is a path.
#[derive(Clone, Copy)]
enum Kind {
    Opens(usize),
    /// It wants only a file's kind or size.
    Asks(usize),
    /// The same, but of a link itself. A copy's path is a link, so this function is asked about that.
    AsksOfLink(usize, &'static CStr),
    /// `statx`, for which a flag says so.
    AsksByFlags,
    Resolves,
    OpensFolder,
    AdoptsFolder,
    ReadsFolder,
    ClosesFolder,
    LoadsLibrary,
    NamesLibrary,
    FindsSymbol,
}

const HOOKS: &[(&CStr, Kind)] = {
    use Kind::*;
    &[
        (c"open", Opens(0)),
        (c"open64", Opens(0)),
        (c"__open_2", Opens(0)),
        (c"__open64_2", Opens(0)),
        (c"fopen", Opens(0)),
        (c"fopen64", Opens(0)),
        (c"posix_spawn", Opens(1)),
        (c"access", Asks(0)),
        (c"stat", Asks(0)),
        (c"stat64", Asks(0)),
        (c"__xstat64", Asks(1)),
        (c"lstat", AsksOfLink(0, c"stat")),
        (c"lstat64", AsksOfLink(0, c"stat64")),
        (c"__lxstat64", AsksOfLink(1, c"__xstat64")),
        (c"statx", AsksByFlags),
        (c"realpath", Resolves),
        (c"__realpath_chk", Resolves),
        (c"opendir", OpensFolder),
        (c"fdopendir", AdoptsFolder),
        (c"readdir", ReadsFolder),
        (c"readdir64", ReadsFolder),
        (c"closedir", ClosesFolder),
        (c"dlopen", LoadsLibrary),
        (c"dladdr", NamesLibrary),
        (c"dlsym", FindsSymbol),
    ]
};

state! {
    addresses: [OnceLock<Option<u64>>; HOOKS.len()] = [const { OnceLock::new() }; _],
}

/// What one of a library's imports is to lead to, if that is a hook.
pub(super) fn for_import(library: &Path, name: &[u8]) -> Option<u64> {
    // What `dlsym` finds depends on who calls it, and only this library asks it for any of the others.
    (name != b"dlsym" || library.ends_with("libnio.so")).then(|| hook(name)).flatten()
}

fn hook(name: &[u8]) -> Option<u64> {
    let index = HOOKS.iter().position(|row| row.0.to_bytes() == name)?;
    *LIBRARY.jni.bundled.hooks.addresses[index].get_or_init(|| {
        let (name, kind) = HOOKS[index];
        let real = Real::named(name)?;
        Some(bare(move |args| kind.call(real, std::array::from_fn(|_| args.next(false)))) as u64)
    })
}

/// A function of the C library.
#[derive(Clone, Copy)]
struct Real(unsafe extern "C" fn(u64, ...) -> u64);

impl Real {
    fn named(name: &CStr) -> Option<Self> {
        // SAFETY: the symbol is a function's, and both hosts pass integers alike to any function.
        unsafe {
            let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
            std::mem::transmute::<*mut libc::c_void, Option<_>>(address).map(Self)
        }
    }

    fn call(self, [a, b, c, d, e, f]: Words) -> u64 {
        // SAFETY: the arguments are those of C's own call, but for a path.
        unsafe { self.0(a, b, c, d, e, f) }
    }

    /// Calls it with another path.
    fn call_on(self, mut words: Words, place: usize, path: &CStr) -> u64 {
        words[place] = Pointer::to(path.as_ptr()).0;
        self.call(words)
    }
}

impl Kind {
    fn call(self, real: Real, words: Words) -> u64 {
        // If a copy cannot be made, the function finds no file.
        self.answer(real, words).unwrap_or_else(|| real.call(words))
    }

    /// There is none unless the call is about the package.
    fn answer(self, real: Real, mut words: Words) -> Option<u64> {
        let given = words;
        let text = |place: usize| Pointer(given[place]).text();
        let copy = |place: usize| copies::of(text(place)?).and_then(io::Result::ok);
        Some(match self {
            Self::Opens(place) => real.call_on(words, place, copy(place)?.filled().ok()?),
            Self::Asks(place) => real.call_on(words, place, copy(place)?.for_asking()),
            Self::AsksOfLink(place, other) => {
                let path = copy(place)?.for_asking();
                Real::named(other)?.call_on(words, place, path)
            }
            Self::AsksByFlags => {
                words[2] &= !(libc::AT_SYMLINK_NOFOLLOW as u64);
                real.call_on(words, 1, copy(1)?.for_asking())
            }
            Self::Resolves => {
                let path = [Bundle::ROOT, &copy(0)?.name].join("/");
                let path = CString::new(path.trim_end_matches('/')).ok()?;
                // SAFETY: a caller that gives no buffer frees the result.
                let allocate = || Pointer::to(unsafe { libc::strdup(path.as_ptr()) });
                let buffer = Some(Pointer(words[1])).filter(|it| !it.is_null());
                buffer.inspect(|it| it.write(path.as_bytes_with_nul())).unwrap_or_else(allocate).0
            }
            Self::OpensFolder => listings::open(&copy(0).filter(|it| it.is_folder)?.name, None).0,
            Self::AdoptsFolder => {
                let descriptor = Some(words[0] as i32).filter(|&it| it >= 0)?;
                // SAFETY: C passes a descriptor that is open, and gives it up to the listing.
                unsafe {
                    let folder = copies::folder_behind(BorrowedFd::borrow_raw(descriptor))?;
                    listings::open(&folder.name, Some(OwnedFd::from_raw_fd(descriptor))).0
                }
            }
            Self::ReadsFolder => listings::read(Pointer(words[0]))?.0,
            Self::ClosesFolder => listings::close(Pointer(words[0])).then_some(0)?,
            Self::LoadsLibrary => super::open(text(0)?, words[1] as i32)?.ok()?.0,
            Self::NamesLibrary => {
                // The library's path is the first field of the answer.
                let (is_found, field) = (real.call(words), Pointer(words[1]));
                let known = (is_found as i32 != 0).then(|| field.slice::<Pointer>(1)[0].text());
                let original = known.flatten().and_then(super::original_path);
                original.inspect(|path| field.write(&[Pointer::to(path.as_ptr())]));
                is_found
            }
            Self::FindsSymbol => hook(text(1)?.to_bytes())?,
        })
    }
}
