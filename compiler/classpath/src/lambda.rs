//! The classes that stand for a class's lambda sites.

use crate::Class;

/// The class files of `host`'s hidden classes, each named `Host$$Lambda$N`.
pub(crate) fn class_files(_host: &Class) -> Vec<Vec<u8>> {
    Vec::new()
}
