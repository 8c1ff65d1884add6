//! The limits on the process: the system's, and those of its address space.

use std::sync::LazyLock;

use oatmill_model::layout::REFERENCE_REACH;

/// The greatest size of the heap that may be asked for.
pub const MAX_HEAP: u64 = REFERENCE_REACH;
/// The greatest size of the JIT's code. On aarch64, a call must reach across it and well beyond.
pub(crate) const MAX_JIT_CODE: u32 =
    if cfg!(target_arch = "aarch64") { 96 << 20 } else { 240 << 20 };

/// The most bytes that may be mapped, used or not, if there is a limit (`ulimit -v`).
pub(crate) static ADDRESS_SPACE: LazyLock<Option<u64>> = LazyLock::new(|| {
    Some(read(libc::RLIMIT_AS).rlim_cur).filter(|&size| size != libc::RLIM_INFINITY)
});

/// How much of a range of this size to map, if it may take one part in so many of the address space.
pub(crate) fn share(size: u32, parts: u64) -> u32 {
    ADDRESS_SPACE.map_or(size, |limit| ((limit / parts) >> 20 << 20).min(size.into()) as u32)
}

fn read(resource: libc::__rlimit_resource_t) -> libc::rlimit {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: it writes only `limit`.
    unsafe { libc::getrlimit(resource, &raw mut limit) };
    limit
}

/// Raises the soft limit on open files to the hard one, as `java` does.
pub(crate) fn allow_most_files() {
    let most = read(libc::RLIMIT_NOFILE).rlim_max;
    // SAFETY: it only reads the numbers. If it fails, the program has the limit that it was given.
    unsafe {
        libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: most, rlim_max: most })
    };
}

/// Whether so many more bytes may be mapped, and leave some for `malloc`, whose failure is fatal.
pub(crate) fn can_spare(size: usize) -> bool {
    const MOST_HEADROOM: u64 = 128 << 20;
    ADDRESS_SPACE.is_none_or(|limit| {
        let headroom = MOST_HEADROOM.min(limit / 16);
        size as u64 <= limit.saturating_sub(mapped().unwrap_or(0) + headroom)
    })
}

/// The bytes that count against [`ADDRESS_SPACE`].
fn mapped() -> Option<u64> {
    let sizes = std::fs::read_to_string("/proc/self/statm").ok()?;
    let pages: u64 = sizes.split(' ').next()?.parse().ok()?;
    Some(pages * super::platform::page_size() as u64)
}
