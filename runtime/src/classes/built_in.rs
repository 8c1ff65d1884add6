//! Our own classes, which the boot loader has for DEX programs. Their files are committed, so that
//! installing needs no javac, and a test keeps them true to their sources.

use std::sync::Arc;

use oatmill_classpath::Class;
use oatmill_model::ClassName;

use crate::ground::config::{Android, config};

macro_rules! files {
    ($($name:literal,)*) => {
        &[$(($name, include_bytes!(concat!("../../java/", $name, ".class"))),)*]
    };
}

const FILES: &[(&str, &[u8])] = files![
    "android/util/Base64",
    "android/util/Log",
    "dalvik/system/BaseDexClassLoader",
    "dalvik/system/DexClassLoader",
    "dalvik/system/InMemoryDexClassLoader",
    "dalvik/system/PathClassLoader",
];

fn file(name: ClassName<'_>) -> Option<&'static [u8]> {
    let files = if config().android == Android::Absent { &[] } else { FILES };
    files.iter().find(|(own, _)| own.as_bytes() == name.bytes()).map(|&(_, bytes)| bytes)
}

pub(crate) fn has(name: ClassName<'_>) -> bool {
    file(name).is_some()
}

/// The class of this name, if it is one of ours and the program is to have those.
pub(super) fn find(name: ClassName<'_>) -> Option<Arc<Class>> {
    file(name).map(|bytes| Class::parse(bytes).expect("javac wrote it").into())
}
