//! Sets `malloc` up for a compile.

/// By default, freeing one large block makes `malloc` keep all that are no larger in its heap. The
/// linker's tables would then leave a hole each time that they grow: a fifth of a large job's memory.
#[expect(unsafe_code, reason = "only C has these settings")]
pub(super) fn tune() {
    const SETTINGS: [(libc::c_int, libc::c_int); 3] = [
        (libc::M_MMAP_THRESHOLD, 1 << 20),
        // Fixing that also fixes these, at sizes for which the heap would shrink after each method.
        (libc::M_TOP_PAD, 4 << 20),
        (libc::M_TRIM_THRESHOLD, 32 << 20),
    ];
    for (setting, bytes) in SETTINGS {
        // SAFETY: it only sets a number.
        unsafe { libc::mallopt(setting, bytes) };
    }
}
