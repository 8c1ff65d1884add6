//! Fields and methods.

use std::fmt;
use std::hash::BuildHasher;
use std::ops::Deref;

use hashbrown::HashTable;
use oatmill_model::{FieldRef, FieldType, MethodRef, MethodType, Mutf8};
use rustc_hash::FxBuildHasher;

use super::{AccessFlags, Class, Constant, Constants};
use crate::classfile::{Attributes, JvmCode};
use crate::dex::DexCode;
use crate::reader::{Result, Span, ensure};

/// What a parser records of a member, all of it checked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MemberInfo {
    pub(crate) flags: AccessFlags,
    pub(crate) name: Span,
    pub(crate) descriptor: Descriptor,
    /// The file offset of a method's code or of a static field's initial value, or zero.
    pub(crate) body: u32,
    /// The file offset of its attributes or, in DEX, its `field_ids` or `method_ids` index.
    pub(crate) details: u32,
}

/// Where a descriptor's text is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Descriptor {
    InFile(Span),
    Proto(u32),
}

impl MemberInfo {
    fn texts<'a>(&self, constants: &'a Constants) -> (Mutf8<'a>, Mutf8<'a>) {
        let descriptor = match (self.descriptor, constants) {
            (Descriptor::InFile(span), _) => constants.text(span),
            (Descriptor::Proto(index), Constants::Dex(file)) => {
                file.proto_text(index).expect("the parser has checked it")
            }
            (Descriptor::Proto(_), Constants::Jvm(_)) => unreachable!("only DEX has protos"),
        };
        (constants.text(self.name), descriptor)
    }
}

/// A member's name and descriptor, hashed once for a search through many classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Signature<'a> {
    pub(crate) hash: u64,
    texts: (Mutf8<'a>, Mutf8<'a>),
}

impl<'a> Signature<'a> {
    pub(crate) fn new(name: Mutf8<'a>, descriptor: Mutf8<'a>) -> Self {
        Self { hash: FxBuildHasher.hash_one((name, descriptor)), texts: (name, descriptor) }
    }

    pub(crate) fn matches(self, member: Member<'_>) -> bool {
        member.info.texts(&member.class.constants) == self.texts
    }
}

/// A class's fields or its methods, in order and by signature.
#[derive(Debug)]
pub(crate) struct Members {
    list: Box<[MemberInfo]>,
    by_signature: HashTable<u32>,
}

impl Members {
    pub(crate) fn new(list: Vec<MemberInfo>, constants: &Constants) -> Result<Self> {
        ensure!(list.len() <= 0xffff, "the class has more than 65,535 fields or methods");
        let signature = |&index: &u32| {
            let (name, descriptor) = list[index as usize].texts(constants);
            Signature::new(name, descriptor)
        };
        let mut by_signature = HashTable::with_capacity(list.len());
        for index in 0..list.len() as u32 {
            let Signature { hash, texts: texts @ (name, descriptor) } = signature(&index);
            let is_same = |&other: &u32| list[other as usize].texts(constants) == texts;
            ensure!(
                by_signature.find(hash, is_same).is_none(),
                "{name} {descriptor} is declared twice"
            );
            by_signature.insert_unique(hash, index, |other| signature(other).hash);
        }
        Ok(Self { list: list.into(), by_signature })
    }

    pub(super) fn get<'a>(&'a self, class: &'a Class, index: u32) -> Member<'a> {
        Member { class, info: &self.list[index as usize], index }
    }

    pub(super) fn iter<'a>(
        &'a self,
        class: &'a Class,
    ) -> impl ExactSizeIterator<Item = Member<'a>> + Clone {
        (0..self.list.len() as u32).map(|index| self.get(class, index))
    }

    pub(super) fn find<'a>(&'a self, class: &'a Class, key: Signature<'_>) -> Option<Member<'a>> {
        let is_same = |&index: &u32| key.matches(self.get(class, index));
        self.by_signature.find(key.hash, is_same).map(|&index| self.get(class, index))
    }
}

/// What a [`Field`] and a [`Method`] have in common.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    class: &'a Class,
    info: &'a MemberInfo,
    index: u32,
}

impl<'a> Member<'a> {
    /// The class that declares it.
    pub fn class(self) -> &'a Class {
        self.class
    }

    /// Its place among the class's fields, or among its methods.
    pub fn index(self) -> u32 {
        self.index
    }

    /// Its flags.
    pub fn flags(self) -> AccessFlags {
        self.info.flags
    }

    /// Whether it is static.
    pub fn is_static(self) -> bool {
        self.info.flags.contains(AccessFlags::STATIC)
    }

    /// Its simple name.
    pub fn name(self) -> Mutf8<'a> {
        self.class.constants.text(self.info.name)
    }

    /// Its attributes. A member of a DEX class has none.
    pub fn attributes(self) -> Attributes<'a> {
        self.class.attributes_at(self.info.details)
    }

    /// Its index in a DEX file's `field_ids` or `method_ids`, by which annotations name it.
    pub(crate) fn dex_index(self) -> Option<u32> {
        self.class.is_dex().then_some(self.info.details)
    }

    pub(crate) fn signature(self) -> Signature<'a> {
        Signature::new(self.name(), self.descriptor())
    }

    pub(crate) fn descriptor(self) -> Mutf8<'a> {
        self.info.texts(&self.class.constants).1
    }
}

impl fmt::Debug for Member<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{} {}", self.class.name(), self.name(), self.descriptor())
    }
}

/// A declared field.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a>(pub(super) Member<'a>);

impl<'a> Field<'a> {
    /// Its type.
    pub fn ty(self) -> FieldType<'a> {
        FieldType::parse(self.descriptor()).expect("the parser has checked it")
    }

    /// The reference that names it.
    pub fn reference(self) -> FieldRef<'a> {
        FieldRef { class: self.class.name(), name: self.name(), ty: self.ty() }
    }

    /// Its attributes, in the sense of [`Class::metadata`].
    pub fn metadata(self) -> Result<Attributes<'a>> {
        self.0.class.metadata_at(self.info.details, 1 + self.index as usize)
    }

    /// What a static field holds before any initialiser runs, if the file says.
    pub fn initial_value(self) -> Result<Option<Constant<'a>>> {
        match (self.info.body, &self.0.class.constants) {
            (0, _) => Ok(None),
            (offset, Constants::Jvm(pool)) => pool.constant_at(offset).map(Some),
            (offset, Constants::Dex(file)) => file.constant_at(offset).map(Some),
        }
    }
}

impl<'a> Deref for Field<'a> {
    type Target = Member<'a>;

    fn deref(&self) -> &Member<'a> {
        &self.0
    }
}

/// A declared method.
#[derive(Clone, Copy, Debug)]
pub struct Method<'a>(pub(super) Member<'a>);

/// A method's bytecode.
#[derive(Clone, Copy, Debug)]
pub enum Code<'a> {
    /// From a class file.
    Jvm(JvmCode<'a>),
    /// From a DEX file.
    Dex(DexCode<'a>),
}

impl<'a> Code<'a> {
    /// The instructions as the file encodes them.
    pub fn bytes(self) -> &'a [u8] {
        match self {
            Self::Jvm(code) => code.bytes,
            Self::Dex(code) => code.units.as_flattened(),
        }
    }

    /// The source line of the instruction at a position, if the file says.
    pub fn line(self, position: u32) -> Option<u32> {
        match self {
            Self::Jvm(code) => code.line(position),
            Self::Dex(code) => code.line(position),
        }
    }

    /// Tells where each source line starts, in ascending order. Of two at one position, the later
    /// holds.
    pub fn each_line(self, note: impl FnMut(u32, u32)) {
        match self {
            Self::Jvm(code) => code.each_line(note),
            Self::Dex(code) => code.each_line(note),
        }
    }
}

impl<'a> Method<'a> {
    /// Its parameters and result.
    pub fn ty(self) -> MethodType<'a> {
        MethodType::parse(self.descriptor()).expect("the parser has checked it")
    }

    /// The reference that names it.
    pub fn reference(self) -> MethodRef<'a> {
        MethodRef { class: self.class.name(), name: self.name(), ty: self.ty() }
    }

    /// Its attributes, in the sense of [`Class::metadata`].
    pub fn metadata(self) -> Result<Attributes<'a>> {
        let place = 1 + self.class.fields().len() + self.index as usize;
        self.0.class.metadata_at(self.info.details, place)
    }

    /// Whether it has bytecode, which is so unless it is abstract or native.
    pub fn has_code(self) -> bool {
        self.info.body != 0
    }

    /// Its bytecode, which is not looked at until now.
    pub fn code(self) -> Result<Option<Code<'a>>> {
        Ok(match (self.info.body, &self.0.class.constants) {
            (0, _) => None,
            (offset, Constants::Jvm(pool)) => Some(Code::Jvm(JvmCode::parse(pool, offset)?)),
            (offset, Constants::Dex(file)) => Some(Code::Dex(DexCode::parse(file, offset)?)),
        })
    }

    /// Whether its code is surely that of a method in an earlier version of its class file. A library
    /// that rewrites a class mostly keeps the constants where they are, and adds its own at the end.
    pub fn has_same_code(self, earlier: Method<'_>) -> bool {
        let (Constants::Jvm(own), Constants::Jvm(other)) =
            (&self.class.constants, &earlier.class.constants)
        else {
            return false;
        };
        own.extends(other)
            && own.attribute_at(self.info.body) == other.attribute_at(earlier.info.body)
    }
}

impl<'a> Deref for Method<'a> {
    type Target = Member<'a>;

    fn deref(&self) -> &Member<'a> {
        &self.0
    }
}
