//! A class's attributes, and the flags that its mirror and reflection report.

use oatmill_classpath::classfile::{Attributes, InnerClass};
use oatmill_classpath::{AccessFlags, FormatError};

use crate::classes::prelude::*;

/// What arrays and primitive types are said to be.
const UNEXTENDABLE: AccessFlags = AccessFlags::ABSTRACT.union(AccessFlags::FINAL);
const VISIBILITY: AccessFlags =
    AccessFlags::PUBLIC.union(AccessFlags::PROTECTED).union(AccessFlags::PRIVATE);
/// A class's flags lie below `ACC_MODULE`.
const CLASS_FLAGS: u32 = 0x7fff;
pub(super) const ACC_SUPER: u32 = 0x20;

impl Class {
    /// Reads from its attributes, of which an array or a primitive type has none.
    pub(crate) fn metadata<T>(
        self,
        thread: &Thread,
        read: impl FnOnce(Attributes<'static>) -> Result<T, FormatError>,
    ) -> Result<T> {
        let attributes = self.latest_file().map(oatmill_classpath::Class::metadata).transpose();
        self.well_formed(thread, attributes.and_then(|found| read(found.unwrap_or_default())))
    }

    /// Throws `ClassFormatError` for what could not be read from its file.
    pub(crate) fn well_formed<T>(self, thread: &Thread, read: Result<T, FormatError>) -> Result<T> {
        read.map_err(|error| {
            let message = format_args!("{error} in class file {}", self.name());
            Exception::CLASS_FORMAT.throw(thread, message)
        })
    }

    /// What it says of itself, if it is a nested class.
    pub(crate) fn nesting(self, thread: &Thread) -> Result<Option<InnerClass<'static>>> {
        let rows = self.metadata(thread, Attributes::inner_classes)?;
        Ok(rows.into_iter().find(|row| self.is_named(row.class)))
    }
}

/// A nested class has the modifiers of its source, and an array the visibility of its elements.
pub(crate) fn class_modifiers(thread: &Thread, this: Class) -> Result<i32> {
    if let Some(known) = known_modifiers(this) {
        return Ok(known);
    }
    let element = this.base();
    let mut flags = match element.parsed() {
        Some(parsed) => element.nesting(thread)?.map_or(parsed.flags(), |row| row.flags),
        None => AccessFlags::PUBLIC | UNEXTENDABLE,
    };
    if element != this {
        flags = flags & VISIBILITY | UNEXTENDABLE;
    }
    Ok(*this.0.lazy.modifiers.get_or_init(|| (flags.bits() & CLASS_FLAGS & !ACC_SUPER) as i32))
}

/// The flags that linking goes by.
pub(crate) fn access_flags(thread: &Thread, class: Class) -> Result<i32> {
    match class.parsed() {
        Some(parsed) => Ok((parsed.flags().bits() & CLASS_FLAGS) as i32),
        None => class_modifiers(thread, class),
    }
}

/// A class's modifiers, once they have been asked for. Reflection does so at each call.
#[inline]
pub(crate) fn known_modifiers(class: Class) -> Option<i32> {
    class.0.lazy.modifiers.get().copied()
}
