//! Reads a class's annotations into trees.

use oatmill_model::{FieldRef, MethodRef, Mutf8};
use rustc_hash::FxHashMap;

use super::DexFile;
use super::value::{ANNOTATION, ARRAY, ENUM, METHOD, Scalar};
use crate::Constant;
use crate::classfile::MAX_NESTING;
use crate::reader::{Reader, Result, ensure, malformed};

pub(super) const RUNTIME_VISIBILITY: u8 = 1;
pub(super) const SYSTEM_VISIBILITY: u8 = 2;
/// The most values and bytes of text in one class's annotations. Its members can share them.
const MAX_SIZE: usize = 32 << 20;

#[derive(Debug)]
pub(super) struct Annotation<'a> {
    pub(super) ty: Mutf8<'a>,
    pub(super) elements: Vec<(Mutf8<'a>, Value<'a>)>,
}

#[derive(Debug)]
pub(super) enum Value<'a> {
    /// With the tag of its encoding, which tells the narrow integers apart.
    Constant(u8, Constant<'a>),
    Enum(FieldRef<'a>),
    Method(MethodRef<'a>),
    Array(Vec<Self>),
    Annotation(Annotation<'a>),
}

/// The annotations of one declaration. Those that are only for build tools are left out.
#[derive(Debug, Default)]
pub(super) struct Annotations<'a> {
    pub(super) visible: Vec<Annotation<'a>>,
    system: Vec<Annotation<'a>>,
}

/// A class's annotations, and its members' by their indices in the file's tables.
#[derive(Debug, Default)]
pub(super) struct Directory<'a> {
    pub(super) class: Annotations<'a>,
    pub(super) fields: FxHashMap<u32, Annotations<'a>>,
    pub(super) methods: FxHashMap<u32, Annotations<'a>>,
    pub(super) parameters: FxHashMap<u32, Vec<Annotations<'a>>>,
}

impl<'a> Annotation<'a> {
    pub(super) fn get(&self, name: &str) -> Result<&Value<'a>> {
        let element = self.elements.iter().find(|element| element.0 == name);
        element.map(|(_, value)| value).ok_or_else(|| malformed!("{} lacks {name}", self.ty))
    }
}

impl<'a> Annotations<'a> {
    /// The one of this name in the package `dalvik.annotation`.
    pub(super) fn system(&self, name: &str) -> Option<&Annotation<'a>> {
        self.system.iter().find(|annotation| {
            let rest = annotation.ty.0.strip_prefix(b"Ldalvik/annotation/");
            rest.and_then(|rest| rest.strip_suffix(b";")) == Some(name.as_bytes())
        })
    }

    /// The only element of such an annotation.
    pub(super) fn system_value(&self, name: &str) -> Option<&Value<'a>> {
        self.system(name)?.elements.first().map(|(_, value)| value)
    }
}

impl<'a> Directory<'a> {
    /// Reads the `annotations_directory_item` at `offset`, which is zero if there is none.
    pub(super) fn read(file: &'a DexFile, offset: u32) -> Result<Self> {
        if offset == 0 {
            return Ok(Self::default());
        }
        let (mut parser, mut item) = (Parser { file, size: 0 }, file.at(offset)?);
        let class = parser.set(item.le32()?)?;
        let (fields, methods, parameters) = (item.le32()?, item.le32()?, item.le32()?);
        Ok(Self {
            class,
            fields: parser.members(&mut item, fields, Parser::set)?,
            methods: parser.members(&mut item, methods, Parser::set)?,
            parameters: parser.members(&mut item, parameters, Parser::sets)?,
        })
    }
}

struct Parser<'a> {
    file: &'a DexFile,
    size: usize,
}

impl<'a> Parser<'a> {
    fn members<T>(
        &mut self,
        item: &mut Reader<'_>,
        count: u32,
        read: fn(&mut Self, u32) -> Result<T>,
    ) -> Result<FxHashMap<u32, T>> {
        (0..count).map(|_| Ok((item.le32()?, read(self, item.le32()?)?))).collect()
    }

    fn sets(&mut self, offset: u32) -> Result<Vec<Annotations<'a>>> {
        let mut list = self.file.at(offset)?;
        (0..list.le32()?).map(|_| self.set(list.le32()?)).collect()
    }

    fn set(&mut self, offset: u32) -> Result<Annotations<'a>> {
        self.count(size_of::<Annotations<'_>>())?;
        let (mut set, mut list) = (Annotations::default(), self.file.at(offset)?);
        for _ in 0..if offset == 0 { 0 } else { list.le32()? } {
            let mut item = self.file.at(list.le32()?)?;
            match item.u8()? {
                RUNTIME_VISIBILITY => set.visible.push(self.annotation(&mut item, 0)?),
                SYSTEM_VISIBILITY => set.system.push(self.annotation(&mut item, 0)?),
                _ => self.count(1)?,
            }
        }
        Ok(set)
    }

    fn annotation(&mut self, reader: &mut Reader<'_>, depth: u32) -> Result<Annotation<'a>> {
        let ty = self.file.descriptor(reader.uleb128()?)?;
        self.count(size_of::<Annotation<'_>>() + ty.0.len())?;
        let count = reader.uleb128()?;
        let element = |_| {
            let name = self.file.name(reader.uleb128()?)?;
            self.count(name.0.len())?;
            Ok((name, self.value(reader, depth)?))
        };
        Ok(Annotation { ty, elements: (0..count).map(element).collect::<Result<_>>()? })
    }

    fn value(&mut self, reader: &mut Reader<'_>, depth: u32) -> Result<Value<'a>> {
        ensure!(depth < MAX_NESTING, "an annotation is nested too deeply");
        let mut rest = *reader;
        let value = match rest.u8()? {
            ARRAY => {
                let values = (0..rest.uleb128()?).map(|_| self.value(&mut rest, depth + 1));
                Value::Array(values.collect::<Result<_>>()?)
            }
            ANNOTATION => Value::Annotation(self.annotation(&mut rest, depth + 1)?),
            _ => return self.scalar(Scalar::read(reader)?),
        };
        *reader = rest;
        self.count(size_of::<Value<'_>>()).map(|()| value)
    }

    fn scalar(&mut self, scalar: Scalar) -> Result<Value<'a>> {
        let value = match scalar.tag {
            ENUM => Value::Enum(self.file.field(scalar.index())?),
            METHOD => Value::Method(self.file.method(scalar.index())?),
            tag => Value::Constant(tag, self.file.constant(scalar)?),
        };
        let text = match value {
            Value::Constant(_, Constant::String(text)) => text.0.len(),
            Value::Constant(_, Constant::Class(name)) => name.bytes().len(),
            Value::Enum(field) => field.name.0.len() + field.ty.text().0.len(),
            _ => 0,
        };
        self.count(size_of::<Value<'_>>() + text).map(|()| value)
    }

    fn count(&mut self, size: usize) -> Result<()> {
        self.size += size;
        ensure!(self.size <= MAX_SIZE, "the class's annotations are too large");
        Ok(())
    }
}
