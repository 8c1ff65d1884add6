//! What the system says of the process's circumstances.

mod cgroups;
mod locale;

use cgroups::Cgroups;
pub(crate) use locale::encoding;
pub use locale::is_nameable;

/// What the process may use.
#[derive(Debug)]
pub(crate) struct Resources {
    /// In bytes.
    pub(crate) memory: u64,
    pub(crate) processors: u32,
    /// The most bytes that it may map, if there is a limit.
    pub(crate) address_space: Option<u64>,
}

impl Resources {
    /// The machine's, or those of a container if that has less.
    pub(crate) fn find(heeds_container: bool) -> Self {
        // SAFETY: `sysconf` only answers a question.
        let [pages, page_size] =
            [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
        let (memory, processors) = ((pages * page_size).cast_unsigned(), allowed_processors());
        let cgroups = heeds_container.then(Cgroups::of_process).flatten().unwrap_or_default();
        Self {
            memory: cgroups.memory_limits().fold(memory, u64::min),
            processors: cgroups.processor_limits().fold(processors, u32::min).max(1),
            address_space: *crate::ground::limits::ADDRESS_SPACE,
        }
    }
}

/// How many the scheduler lets the process run on.
fn allowed_processors() -> u32 {
    /// Room for the most that Linux can be built for.
    const WORDS: usize = 8192 / 64;
    let mut mask = [0_u64; WORDS];
    // SAFETY: it writes only so many bytes of the mask.
    unsafe { libc::sched_getaffinity(0, size_of_val(&mask), mask.as_mut_ptr().cast()) };
    mask.iter().map(|word| word.count_ones()).sum()
}

/// In nanoseconds.
pub(crate) fn read_clock(clock: libc::clockid_t) -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only `time`.
    unsafe { libc::clock_gettime(clock, &raw mut time) };
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}

pub(crate) fn page_size() -> usize {
    // SAFETY: it only answers a question.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Whether all that is written to a descriptor goes to the end of its file.
pub(crate) fn appends(descriptor: i32) -> bool {
    // SAFETY: it only answers a question.
    let flags = unsafe { libc::fcntl(descriptor, libc::F_GETFL) };
    flags != -1 && flags & libc::O_APPEND != 0
}
