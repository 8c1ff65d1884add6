//! The JDK's own VM, which is read as a list of flags and never loaded.

use std::fs::File;
use std::path::Path;

use memmap2::Mmap;
use object::read::elf::ElfFile64;
use object::{NativeEndian, Object, ObjectSection};

const LIBRARY: &str = "lib/server/libjvm.so";

/// The first of these flags that the JDK's HotSpot surely does not know. It has the name of each
/// that it takes, even one that it only ignores, as a C string or as the end of one.
pub fn unknown_to_hotspot<'a>(jdk_home: &Path, names: &'a [String]) -> Option<&'a str> {
    names.first()?;
    // SAFETY: an installed JDK does not change under a running program.
    let library = unsafe { Mmap::map(&File::open(jdk_home.join(LIBRARY)).ok()?) }.ok()?;
    let library = ElfFile64::<NativeEndian>::parse(&*library).ok()?;
    let strings = library.section_by_name(".rodata")?.data().ok()?;
    let has = |name: &str| {
        let name = [name.as_bytes(), b"\0"].concat();
        // SAFETY: it reads only so many bytes of each.
        let found = unsafe {
            libc::memmem(strings.as_ptr().cast(), strings.len(), name.as_ptr().cast(), name.len())
        };
        !found.is_null()
    };
    // A VM that is not HotSpot has flags of its own.
    names.iter().map(String::as_str).find(|name| !has(name)).filter(|_| has("TieredStopAtLevel"))
}
