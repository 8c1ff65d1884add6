//! The locale's encoding, in which the JDK reads arguments and names files.

use std::ffi::{CStr, CString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::LazyLock;

/// The C library's name for it. The first call selects the locale, as the JDK is about to.
pub(crate) fn encoding() -> &'static CStr {
    // SAFETY: no other thread uses the locale before the JDK starts, and the answer is a C string.
    static ENCODING: LazyLock<CString> = LazyLock::new(|| unsafe {
        libc::setlocale(libc::LC_ALL, c"".as_ptr());
        CStr::from_ptr(libc::nl_langinfo(libc::CODESET)).into()
    });
    &ENCODING
}

/// Whether a path is text in that encoding. No `java.io.File` leads to any other.
pub fn is_nameable(path: &Path) -> bool {
    let bytes = path.as_os_str().as_bytes();
    if bytes.is_ascii() {
        return true;
    }
    // No byte makes more than two characters.
    let mut text = vec![0_u8; 2 * size_of::<char>() * bytes.len()];
    let (mut input, mut left) = (bytes.as_ptr().cast_mut().cast(), bytes.len());
    let (mut output, mut room) = (text.as_mut_ptr().cast(), text.len());
    // SAFETY: it reads and writes only so many bytes, and the converter is used only if it is open.
    unsafe {
        let converter = libc::iconv_open(c"UTF-8".as_ptr(), encoding().as_ptr());
        if converter.addr() == usize::MAX {
            return false;
        }
        libc::iconv(converter, &raw mut input, &raw mut left, &raw mut output, &raw mut room);
        libc::iconv_close(converter);
    }
    left == 0
}
