//! Arguments, properties and paths, which are bytes in the locale's encoding.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use super::properties::platform_encoding;
use crate::classes::jdk::KnownMethod;
use crate::classes::jdk::lang::STRING;
use crate::classes::{instances, strings};
use crate::library::prelude::*;
use crate::library::reflect;

static GET_BYTES: KnownMethod = STRING.method("getBytes", "(Ljava/lang/String;)[B");

/// The string that `java` makes of such bytes.
pub(crate) fn decode(thread: &Thread, text: impl AsRef<OsStr>) -> Result<Object<'_>> {
    let text = text.as_ref();
    if let Some(ascii) = text.to_str().filter(|text| text.is_ascii()) {
        return strings::new(thread, ascii);
    }
    let bytes = instances::new_primitive_array(thread, Storage::Byte, text.as_bytes())?;
    let args = [bytes.into(), platform_encoding(thread)?.into()];
    STRING.construct(thread, "([BLjava/lang/String;)V", &args).or_else(|thrown| {
        // The JDK too takes UTF-8 for an encoding that it lacks.
        thread.catch(thrown);
        strings::new(thread, &text.to_string_lossy())
    })
}

/// A `String[]`.
pub(crate) fn decode_all<'t>(
    thread: &'t Thread,
    texts: &[impl AsRef<OsStr>],
) -> Result<Object<'t>> {
    reflect::array_of(
        thread,
        STRING.load(thread)?,
        texts.iter().map(AsRef::<OsStr>::as_ref),
        decode,
    )
}

/// The bytes by which the JDK would name a file of this name.
pub(crate) fn encode(thread: &Thread, string: Object) -> Result<OsString> {
    let text = strings::to_rust(thread, string);
    if text.is_ascii() {
        return Ok(text.into());
    }
    let bytes = GET_BYTES.call(thread, &[string.into(), platform_encoding(thread)?.into()])?;
    Ok(OsString::from_vec(bytes.object().expect("it throws if it fails").to_vec()))
}
