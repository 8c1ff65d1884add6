//! Reads a class file that a loader wants to define, with `java`'s errors (JVMS 5.3.5).

use std::sync::Arc;

use oatmill_classpath::classfile::{Bytes, Refusal, check_format};
use oatmill_classpath::{AccessFlags, Class as Parsed};

use super::errors::text;
use crate::classes::jdk::CLASS_VERSION;
use crate::classes::prelude::*;
use crate::ground::config::config;

const UNSUPPORTED_VERSION: Exception =
    Exception(ClassName::plain("java/lang/UnsupportedClassVersionError"));
const OLDEST: u16 = 45;
/// From this version on, the minor one says only whether the class uses previews.
const FIRST_WITH_PREVIEWS: u16 = 56;
const PREVIEW: u16 = u16::MAX;

/// `name` is only for messages.
pub(crate) fn parse(thread: &Thread, bytes: Vec<u8>, name: Option<&[u8]>) -> Result<Arc<Parsed>> {
    let (bytes, name) = (Bytes::from(bytes), name.map_or("<Unknown>".into(), text));
    let Some(&[magic, version]) = bytes.as_chunks().0.first_chunk() else {
        return Err(Exception::CLASS_FORMAT.throw(thread, "Truncated class file"));
    };
    let (magic, version) = (u32::from_be_bytes(magic), u32::from_be_bytes(version));
    if magic != 0xcafe_babe {
        let message = format!("Incompatible magic value {magic} in class file {name}");
        return Err(Exception::CLASS_FORMAT.throw(thread, message));
    }
    if let Some(message) = lack_of_support(&name, version as u16, (version >> 16) as u16) {
        return Err(UNSUPPORTED_VERSION.throw(thread, message));
    }
    let parsed =
        Parsed::parse(bytes.clone()).map_err(|error| match check_format(&bytes, &name) {
            Err(first) => throw_refusal(thread, first),
            Ok(()) => {
                Exception::CLASS_FORMAT.throw(thread, format_args!("{error} in class file {name}"))
            }
        })?;
    if parsed.flags().contains(AccessFlags::MODULE) {
        return Err(throw_refusal(thread, Refusal::Module(name)));
    }
    Ok(parsed.into())
}

pub(super) fn throw_refusal(thread: &Thread, refusal: Refusal) -> Thrown {
    match refusal {
        Refusal::Malformed(_) => Exception::CLASS_FORMAT.throw(thread, refusal),
        Refusal::AbstractAndFinal(_) => Exception::VERIFY.throw(thread, refusal),
        Refusal::Module(_) => Exception::NO_CLASS_DEF_FOUND.throw(thread, refusal),
    }
}

/// Why a class file of this version is not supported, if it is not.
fn lack_of_support(name: &str, major: u16, minor: u16) -> Option<String> {
    let newest = *CLASS_VERSION;
    let class = format_args!("{name} (class file version {major}.{minor})");
    Some(match (major, minor) {
        (..OLDEST, _) => format!("{class} was compiled with an invalid major version"),
        _ if major > newest => format!(
            "{name} has been compiled by a more recent version of the Java Runtime (class file \
             version {major}.{minor}), this version of the Java Runtime only recognizes class \
             file versions up to {newest}.0"
        ),
        (..FIRST_WITH_PREVIEWS, _) | (_, 0) => return None,
        (_, PREVIEW) if major < newest => format!(
            "{class} was compiled with preview features that are unsupported. This version of the \
             Java Runtime only recognizes preview features for class file version {newest}.{PREVIEW}"
        ),
        (_, PREVIEW) if config().enables_preview => return None,
        (_, PREVIEW) => {
            format!(
                "Preview features are not enabled for {class}. Try running with '--enable-preview'"
            )
        }
        _ => format!("{class} was compiled with an invalid non-zero minor version"),
    })
}
