//! Every constant, used or not, and the names and descriptors that they hold (JVMS 4.2 to 4.4).

use oatmill_model::{ClassName, FieldType, MethodType, Mutf8};

use super::{Checker, Fault, Result};
use crate::class::names;
use crate::classfile::pool::*;
use crate::link::element_class;
use crate::reader::{Reader, ensure, malformed};

impl<'a> Checker<'a> {
    /// Returns how many bootstrap methods they need.
    pub(super) fn constants(&self) -> Result<u32> {
        let entries = || (0..self.pool.count()).filter_map(|at| Some((at, self.pool.tagged(at)?)));
        entries().try_for_each(|(_, (tag, entry))| self.references(tag, entry))?;
        let mut bootstraps_needed = 0;
        for (index, (tag, mut entry)) in entries() {
            match tag {
                CLASS => self.class_name(self.pool.utf8(entry.be16()?)?)?,
                NAME_AND_TYPE => self.name_and_type(index)?,
                METHOD_TYPE => _ = self.method_type(Mutf8(b""), self.pool.utf8(entry.be16()?)?)?,
                METHOD_HANDLE => _ = self.pool.method_handle(index)?,
                FIELD | METHOD | INTERFACE_METHOD | DYNAMIC | INVOKE_DYNAMIC => {
                    let (first, second) = (entry.be16()?, entry.be16()?);
                    let (name, ty) = self.pool.name_and_type(second)?;
                    // Its own entry has checked whichever sort of descriptor it starts as.
                    let is_field = matches!(tag, FIELD | DYNAMIC);
                    if is_field == ty.0.starts_with(b"(") {
                        return self.bad_type(if is_field { "Field" } else { "Method" }, name, ty);
                    }
                    ensure!(
                        tag != METHOD || name != "<clinit>",
                        "Bad method name at constant pool index {second}"
                    );
                    if matches!(tag, DYNAMIC | INVOKE_DYNAMIC) {
                        bootstraps_needed = bootstraps_needed.max(u32::from(first) + 1);
                    }
                }
                _ => {}
            }
        }
        Ok(bootstraps_needed)
    }

    /// Checks that the indices in an entry name entries of the right sorts.
    fn references(&self, tag: u8, mut entry: Reader<'_>) -> Result {
        let expected: &[_] = match tag {
            CLASS | STRING | METHOD_TYPE => &[Some(UTF8)],
            NAME_AND_TYPE => &[Some(UTF8), Some(UTF8)],
            FIELD | METHOD | INTERFACE_METHOD => &[Some(CLASS), Some(NAME_AND_TYPE)],
            DYNAMIC | INVOKE_DYNAMIC => &[None, Some(NAME_AND_TYPE)],
            // Only a module's descriptor may have these, and that is no class.
            MODULE | PACKAGE => return Err(malformed!("Unknown constant tag {tag}").into()),
            _ => &[],
        };
        for tag in expected {
            let index = entry.be16()?;
            ensure!(
                tag.is_none_or(|tag| self.is(index, tag)),
                "Invalid constant pool index {index}"
            );
        }
        Ok(())
    }

    fn name_and_type(&self, index: u16) -> Result {
        match self.pool.name_and_type(index)? {
            (Mutf8([]), _) | (_, Mutf8([])) => {
                self.fail(&format!("Illegal zero length constant pool entry at {index} in class"))
            }
            (name, ty @ Mutf8([b'(', ..])) => {
                self.method_name(name).and_then(|()| self.method_type(name, ty).map(drop))
            }
            (name, ty) => self.field_name(name).and_then(|()| self.field_type(name, ty).map(drop)),
        }
    }

    fn class_name(&self, text: Mutf8<'_>) -> Result {
        let name = names::class(text).map_err(|_| malformed!("Illegal class name \"{text}\""))?;
        if name.component().is_some() {
            return self.name_in_descriptor(name);
        }
        ensure!(self.has_whole_parts(name), "Illegal class name \"{text}\"");
        Ok(())
    }

    fn name_in_descriptor(&self, name: ClassName<'_>) -> Result {
        let is_legal =
            |name: ClassName<'_>| names::class(name.0).is_ok() && self.has_whole_parts(name);
        ensure!(
            element_class(name).is_none_or(is_legal),
            "Class name is empty or contains illegal character in descriptor"
        );
        Ok(())
    }

    /// Before Java 5 a slash could start or end a name.
    fn has_whole_parts(&self, name: ClassName<'_>) -> bool {
        self.version < 49 || names::has_whole_parts(name.0)
    }

    pub(super) fn field_name(&self, name: Mutf8<'_>) -> Result {
        names::field(name).map(drop).or_else(|_| self.bad_name("field", name))
    }

    pub(super) fn method_name(&self, name: Mutf8<'_>) -> Result {
        names::method(name).map(drop).or_else(|_| self.bad_name("method", name))
    }

    pub(super) fn field_type(&self, name: Mutf8<'_>, text: Mutf8<'a>) -> Result<FieldType<'a>> {
        let Some(ty) = FieldType::parse(text) else { return self.bad_type("Field", name, text) };
        ty.class().map_or(Ok(()), |name| self.name_in_descriptor(name)).map(|()| ty)
    }

    pub(super) fn method_type(&self, name: Mutf8<'_>, text: Mutf8<'a>) -> Result<MethodType<'a>> {
        let suits_name = |ty: &MethodType<'_>| match name.0 {
            b"<clinit>" if self.version >= 51 => text == "()V",
            [b'<', ..] => ty.result().is_none(),
            _ => true,
        };
        let Some(ty) = MethodType::parse(text).filter(suits_name) else {
            return self.bad_type("Method", name, text);
        };
        let mut classes = ty.params().chain(ty.result()).filter_map(FieldType::class);
        classes.try_for_each(|name| self.name_in_descriptor(name)).map(|()| ty)
    }

    fn bad_name(&self, sort: &str, name: Mutf8<'_>) -> Result {
        self.fail(&format!("Illegal {sort} name \"{name}\" in class"))
    }

    fn bad_type<T>(&self, sort: &str, name: Mutf8<'_>, ty: Mutf8<'_>) -> Result<T> {
        let class = self.name;
        if ty.0.windows(2).any(|pair| pair == b"L;") && self.version >= 49 {
            return Err(malformed!(
                "Class name is empty or contains illegal character in descriptor"
            )
            .into());
        }
        Err(Fault::Worded(format!(
            "{sort} \"{name}\" in class {class} has illegal signature \"{ty}\""
        )))
    }
}
