//! Which type may stand for which (JVMS 4.10.1.2).
//!
//! Classes are loaded just when HotSpot loads them: none for equal names or for `Object`, the needed
//! one first, and the other only if that is no interface. Any object passes for an interface, since
//! calls check their receivers as they run.

use oatmill_classpath::link::ARRAY_INTERFACES;
use oatmill_model::Storage;

use super::conditions::{ANY_ARRAY, Condition};
use super::types::Shape;
use super::{Element, Lookup, Ref, Type, Types};
use crate::rejection::Result;

impl<'a> Types<'a> {
    /// Whether a value of one type may be used as one of another.
    #[inline]
    pub(crate) fn fits(&mut self, found: Type, needed: Type) -> Result<bool> {
        match (found, needed) {
            (Type::Object(found), Type::Object(needed)) => self.is_assignable(found, needed),
            (_, Type::Top) | (Type::Null, Type::Object(_)) => Ok(true),
            _ => Ok(found == needed),
        }
    }

    #[inline]
    pub(crate) fn is_assignable(&mut self, found: Ref, needed: Ref) -> Result<bool> {
        Ok(found == needed || needed == Ref::OBJECT || self.is_below(found, needed)?)
    }

    fn is_below(&mut self, found: Ref, needed: Ref) -> Result<bool> {
        match (self.shape(found), self.shape(needed)) {
            (Shape::Union(members), _) => {
                self.spend(members.len())?;
                for &member in members {
                    if !self.is_assignable(member, needed)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            (Shape::Array(Element::Ref(found)), Shape::Array(Element::Ref(needed))) => {
                self.is_assignable(found, needed)
            }
            (shape, needed_shape) => Ok(match self.find(needed)? {
                None | Some(Lookup::Failed) => false,
                Some(Lookup::Unknown) => {
                    self.assume_assignable(shape, needed_shape);
                    true
                }
                // Code counts on a missing class's type to hold only null.
                Some(Lookup::Absent) => matches!(self.find(found)?, Some(Lookup::Absent)),
                Some(Lookup::Found(needed)) if needed.class().is_interface() => {
                    self.arrays_fit_interfaces
                        || matches!(shape, Shape::Class(_))
                        || ARRAY_INTERFACES.map(Shape::Class).contains(&needed_shape)
                }
                Some(Lookup::Found(needed)) => self.find(found)?.is_some_and(|found| match found {
                    Lookup::Found(found) => found.is_subtype_of(needed),
                    _ => true,
                }),
            }),
        }
    }

    fn assume_assignable(&mut self, found: Shape<'a>, needed: Shape<'a>) {
        let name = |shape| if let Shape::Class(name) = shape { name } else { ANY_ARRAY };
        let Self { conditions: Some(conditions), arrays_fit_interfaces, .. } = self else { return };
        conditions.insert(Condition::Assignable {
            found: name(found),
            needed: name(needed),
            arrays_fit_interfaces: *arrays_fit_interfaces,
        });
    }

    /// Whether it is null, or an array whose elements are stored in a way that suits.
    pub(crate) fn is_array(&mut self, ty: Type, suits: impl Fn(Storage) -> bool) -> Result<bool> {
        let Type::Object(ty) = ty else { return Ok(ty == Type::Null) };
        self.spend(self.members(ty).size_hint().0)?;
        Ok(self.members(ty).all(|member| match self.shape(member) {
            Shape::Array(Element::Primitive(storage)) => suits(storage),
            Shape::Array(Element::Ref(_)) => suits(Storage::Ref),
            _ => false,
        }))
    }

    /// The type of the elements, if it is null or an array of references.
    pub(crate) fn element(&mut self, array: Type) -> Option<Type> {
        let Type::Object(array) = array else { return (array == Type::Null).then_some(array) };
        let element = |array| match self.shape(array) {
            Shape::Array(Element::Ref(element)) => Some(element),
            _ => None,
        };
        Some(Type::Object(match self.shape(array) {
            Shape::Union(members) => {
                self.union(members.iter().copied().map(element).collect::<Option<_>>()?)
            }
            _ => element(array)?,
        }))
    }
}
