//! The fields of loaded classes.

use oatmill_classpath::AccessFlags;
use oatmill_model::FieldType;

use super::errors::{text, type_name};
use crate::classes::jdk::loading::EXPLAINS_MISSING_FIELDS;
use crate::classes::prelude::*;

/// A field of a loaded class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    pub(crate) class: Class,
    /// Its place among those that the class declares.
    pub(crate) index: u32,
}

impl Field {
    pub(crate) fn declared(self) -> oatmill_classpath::Field<'static> {
        self.class.linked().class().field(self.index)
    }

    /// From the start of an instance or, if it is static, of its class's record.
    pub(crate) fn offset(self) -> u32 {
        self.class.linked().field_offset(self.declared())
    }

    pub(crate) fn storage(self) -> Storage {
        self.declared().ty().storage()
    }

    /// Where it lies in an instance of its class or, if it is static, in that class.
    pub(crate) fn place(self, holder: RawRef<'_>) -> Place<'_> {
        if self.declared().is_static() {
            return self.static_place(holder.proof());
        }
        debug_assert!(holder.class().is_subtype_of(self.class));
        // SAFETY: an instance has its class's fields.
        unsafe { holder.field(self.offset(), self.storage()) }
    }

    /// It must be static.
    pub(crate) fn static_place(self, _: NoSafepoint<'_>) -> Place<'_> {
        // SAFETY: a class's record holds its statics.
        unsafe { Place::new(self.static_address().wide(), self.storage()) }
    }

    pub(crate) fn static_address(self) -> Address {
        assert!(self.declared().is_static());
        self.class.record().address().plus(self.offset())
    }

    pub(super) fn set_static(self, value: Value) {
        // SAFETY: as for `static_place`, and no raw reference is made.
        unsafe { Place::new(self.static_address().wide(), self.storage()) }.set(value);
    }

    pub(crate) fn is_volatile(self) -> bool {
        self.declared().flags().contains(AccessFlags::VOLATILE)
    }
}

impl Class {
    /// The fields that it declares, in its file's order.
    pub(crate) fn fields(self) -> impl ExactSizeIterator<Item = Field> {
        let count = self.parsed().map_or(0, |parsed| parsed.fields().len() as u32);
        (0..count).map(move |index| Field { class: self, index })
    }

    pub(crate) fn declared_field(self, name: &str) -> Option<Field> {
        self.fields().find(|field| field.declared().name() == name)
    }

    /// Searches it and its supertypes as resolution does, without regard to access.
    pub(crate) fn find_field(self, name: Mutf8<'_>, ty: FieldType<'_>) -> Option<Field> {
        let found = self.linked().resolve_field(name, ty)?;
        Some(Field { class: self.supertype(found.holder), index: found.field.index() })
    }

    /// The error for a field that [`Self::find_field`] has not found.
    pub(crate) fn throw_missing_field(
        self,
        thread: &Thread,
        name: Mutf8<'_>,
        ty: FieldType<'_>,
    ) -> Thrown {
        let mut message = text(name.0);
        if *EXPLAINS_MISSING_FIELDS {
            let (class, ty) = (self.java_name(), type_name(ty));
            message = format!("Class {class} does not have member field '{ty} {message}'");
        }
        Exception::NO_SUCH_FIELD.throw(thread, message)
    }
}
