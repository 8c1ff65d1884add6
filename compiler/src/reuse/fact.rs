//! What compiled code can rest on.

use std::ops::{Index, IndexMut};

use oatmill_model::{CallKind, ClassName, MethodRef, MethodType, Mutf8};
use oatmill_oat::Interner;

use super::store::{put_bytes, take_bytes};

/// A question about the class path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fact<'a> {
    /// Whether there is such a class, and all about it and its ancestors but their methods' code.
    Shape(ClassName<'a>),
    /// The code of a method, named by the class that declares it.
    Body(MethodRef<'a>),
    /// What a dispatched call is likely to choose, which any new subclass may change.
    Callee(MethodRef<'a>, CallKind),
}

const SHAPE: u8 = 0xff;
const BODY: u8 = 0xfe;

impl<'a> Fact<'a> {
    /// Makes `key` the bytes that stand for it in tables and in the store.
    pub(super) fn encode(self, key: &mut Vec<u8>) {
        key.clear();
        let (tag, method) = match self {
            Self::Shape(class) => {
                key.push(SHAPE);
                return key.extend_from_slice(class.bytes());
            }
            Self::Body(method) => (BODY, method),
            Self::Callee(method, kind) => (kind as u8, method),
        };
        key.push(tag);
        [method.class.0, method.name, method.ty.text()].iter().for_each(|it| put_bytes(key, it.0));
    }

    pub(super) fn decode(key: &'a [u8]) -> Option<Self> {
        let (&tag, mut rest) = key.split_first()?;
        if tag == SHAPE {
            return Some(Self::Shape(ClassName(Mutf8(rest))));
        }
        let mut part = || take_bytes(&mut rest).map(Mutf8);
        let (class, name, ty) = (ClassName(part()?), part()?, MethodType::parse(part()?)?);
        let method = MethodRef { class, name, ty };
        Some(match tag {
            BODY => Self::Body(method),
            kind => Self::Callee(method, *CallKind::ALL.get(usize::from(kind))?),
        })
    }
}

/// The answer to a [`Fact`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Value {
    /// A hash of the answer.
    pub(super) digest: u64,
    /// For a body, a hash of the file that holds it. While that stands, so does the digest.
    pub(super) source: u64,
}

impl Value {
    pub(super) fn agrees(self, other: Self) -> bool {
        self.digest == other.digest
    }
}

/// The number of a fact in a job's [`Facts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FactId(pub(super) u32);

impl<T> Index<FactId> for Vec<T> {
    type Output = T;

    fn index(&self, id: FactId) -> &T {
        &self[id.0 as usize]
    }
}

impl<T> IndexMut<FactId> for Vec<T> {
    fn index_mut(&mut self, id: FactId) -> &mut T {
        &mut self[id.0 as usize]
    }
}

/// The facts of a job: those of the store under their numbers there, and then the new ones.
#[derive(Default)]
pub(super) struct Facts {
    /// A million keys in allocations of their own would leave the heap full of holes.
    keys: Interner<u8>,
    /// Each one's value, if that is known.
    pub(super) values: Vec<Option<Value>>,
}

impl Facts {
    pub(super) fn find(&self, key: &[u8]) -> Option<FactId> {
        self.keys.find(key).map(|number| FactId(number - 1))
    }

    pub(super) fn intern(&mut self, key: &[u8]) -> FactId {
        let number = self.keys.intern(key);
        self.values.resize(self.values.len().max(number as usize), None);
        FactId(number - 1)
    }

    /// The key of the fact at this place among the values.
    pub(super) fn key(&self, index: usize) -> &[u8] {
        self.keys.get(index as u32 + 1)
    }
}
