//! Class definitions.

use std::sync::Arc;

use oatmill_model::{ClassName, Mutf8};

use super::annotation::SYSTEM_VISIBILITY;
use super::value::{ARRAY, Scalar};
use super::{DexFile, MAX_LIST};
use crate::class::{Descriptor, Header, MemberInfo};
use crate::reader::{Reader, Result, Span, ensure, malformed};
use crate::{AccessFlags, Class, Constant, Constants};

const NO_INDEX: u32 = u32::MAX;

impl DexFile {
    /// The number of classes that it defines.
    pub fn class_count(&self) -> u32 {
        self.classes.count
    }

    /// The name of the class that a definition defines.
    pub fn defined_name(&self, index: u32) -> Result<ClassName<'_>> {
        self.class_name(self.item(self.classes, index, "class definition")?.le32()?)
    }

    /// Parses a class definition.
    pub fn class(self: &Arc<Self>, index: u32) -> Result<Class> {
        let mut item = self.item(self.classes, index, "class definition")?;
        let name = self.class_name(item.le32()?)?;
        let class = |index| self.class_name(index).map(|name| self.span(name.0));
        let optional = |index| Some(index).filter(|&index| index != NO_INDEX);
        let mut header = Header {
            name: self.span(name.0),
            flags: AccessFlags::from_bits_truncate(item.le32()?) - AccessFlags::MODULE,
            superclass: optional(item.le32()?).map(class).transpose()?,
            interfaces: self.type_list(item.le32()?)?.map(class).collect::<Result<_>>()?,
            source_file: match optional(item.le32()?) {
                Some(index) => Some(self.span(self.string(index)?)),
                None => None,
            },
            details: item.le32()?,
            ..Header::default()
        };
        self.read_annotations(&mut header)?;
        let (data, initial_values) = (item.le32()?, item.le32()?);
        let (mut fields, mut methods) = (Vec::new(), Vec::new());
        if data != 0 {
            let mut data = ClassData { file: self, owner: name, reader: self.at(data)? };
            let mut count = || data.reader.uleb128();
            let (statics, instance, direct, dispatched) = (count()?, count()?, count()?, count()?);
            data.members(statics, &mut fields, ClassData::field)?;
            self.locate_initial_values(initial_values, &mut fields)?;
            data.members(instance, &mut fields, ClassData::field)?;
            data.members(direct, &mut methods, ClassData::method)?;
            data.members(dispatched, &mut methods, ClassData::method)?;
        }
        Class::new(Constants::Dex(Arc::clone(self)), header, fields, methods)
    }

    fn locate_initial_values(&self, offset: u32, statics: &mut [MemberInfo]) -> Result<()> {
        let mut values = self.at(offset)?;
        let count = if offset == 0 { 0 } else { values.uleb128()? };
        for field in statics.iter_mut().take(count as usize) {
            field.body = Span::locate(values.rest(), self.bytes()).start;
            Scalar::read(&mut values)?;
        }
        Ok(())
    }

    /// Reads the annotations that stand for the attributes that linking needs.
    fn read_annotations(&self, header: &mut Header) -> Result<()> {
        let offset = if header.details == 0 { 0 } else { self.at(header.details)?.le32()? };
        if offset == 0 {
            return Ok(());
        }
        let mut set = self.at(offset)?;
        let (count, mut previous) = (set.le32()?, None);
        ensure!(count <= MAX_LIST, "the class has {count} annotations");
        for _ in 0..count {
            let mut annotation = self.at(set.le32()?)?;
            let (visibility, ty) = (annotation.u8()?, annotation.uleb128()?);
            ensure!(previous.replace(ty) != Some(ty), "a class annotation is repeated");
            if visibility != SYSTEM_VISIBILITY {
                continue;
            }
            let classes = || self.annotated_classes(annotation);
            match self.descriptor(ty)?.0.strip_prefix(b"Ldalvik/annotation/") {
                Some(b"NestHost;") => header.nest_host = classes()?.pop(),
                Some(b"NestMembers;") => header.nest_members = classes()?,
                Some(b"PermittedSubclasses;") => header.permitted_subclasses = Some(classes()?),
                _ => {}
            }
        }
        Ok(())
    }

    /// The class or the array of classes that is an annotation's only element.
    fn annotated_classes(&self, mut elements: Reader<'_>) -> Result<Vec<Span>> {
        ensure!(elements.uleb128()? == 1, "a system annotation does not have one element");
        let _name = elements.uleb128()?;
        let mut count = 1;
        if elements.rest().first() == Some(&ARRAY) {
            elements.u8()?;
            count = elements.uleb128()?;
        }
        let class = |_| match self.read_constant(&mut elements)? {
            Constant::Class(name) => Ok(self.span(name.0)),
            _ => Err(malformed!("a system annotation holds something other than a class")),
        };
        (0..count).map(class).collect()
    }

    fn span(&self, text: Mutf8<'_>) -> Span {
        Span::locate(text.0, self.bytes())
    }
}

/// Reads a `class_data_item`.
struct ClassData<'a> {
    file: &'a DexFile,
    owner: ClassName<'a>,
    reader: Reader<'a>,
}

impl ClassData<'_> {
    /// Reads one of the four lists, in which each index is given as a difference from the last.
    fn members(
        &mut self,
        count: u32,
        members: &mut Vec<MemberInfo>,
        read: fn(&mut Self, u32, AccessFlags) -> Result<MemberInfo>,
    ) -> Result<()> {
        let mut index = 0_u32;
        for position in 0..count {
            let step = self.reader.uleb128()?;
            index = index.saturating_add(step);
            let flags = AccessFlags::from_bits_truncate(self.reader.uleb128()?);
            let member = read(self, index, flags)?;
            // Old versions of smali could list a member twice, and ART keeps the first.
            if step != 0 || position == 0 {
                members.push(member);
            }
        }
        Ok(())
    }

    fn field(&mut self, index: u32, flags: AccessFlags) -> Result<MemberInfo> {
        let field = self.file.field(index)?;
        ensure!(field.class == self.owner, "{field} belongs to another class");
        let descriptor = Descriptor::InFile(self.file.span(field.ty.text()));
        let name = self.file.span(field.name);
        Ok(MemberInfo { flags, name, descriptor, body: 0, details: index })
    }

    fn method(&mut self, index: u32, mut flags: AccessFlags) -> Result<MemberInfo> {
        let method = self.file.method(index)?;
        ensure!(method.class == self.owner, "{method} belongs to another class");
        let mut item = self.file.item(self.file.methods, index, "method")?;
        let (_class, proto) = (item.le16()?, item.le16()?);
        let body = self.reader.uleb128()?;
        if body != 0 {
            flags -= AccessFlags::SYNCHRONIZED;
        }
        let (name, descriptor) = (self.file.span(method.name), Descriptor::Proto(proto.into()));
        Ok(MemberInfo { flags, name, descriptor, body, details: index })
    }
}
