//! Verifies a class file ahead, without knowing any other class.
//!
//! The verifier assumes the best of each class that it would look for, and notes what it has assumed.
//! Where the class is loaded, only those conditions are checked. They come in the verifier's order, so
//! the same classes are loaded as if it had run there.

use oatmill_classpath::link::LinkedClass;
use oatmill_classpath::{AccessFlags, Class};
use oatmill_ir::Arena;
use oatmill_model::{ClassName, Mutf8};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Hierarchy, Lookup, Subject, Types, Verdict, run, verify};
use crate::rejection::Result;

/// Stands for every array, which only an interface could tell from another.
pub(super) const ANY_ARRAY: ClassName<'_> = ClassName::plain("[I");

/// Something that must hold of other classes for a class to be valid.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Condition<'a> {
    Assignable {
        #[serde(borrow)]
        found: ClassName<'a>,
        needed: ClassName<'a>,
        arrays_fit_interfaces: bool,
    },
    /// A member that is used on another object is not protected by a superclass. Nearly every use
    /// has such a condition and hardly any matters, so it has only the names' hashes.
    Unprotected { class: u32, member: u16 },
}

impl Condition<'_> {
    pub(super) fn unprotected(class: ClassName<'_>, member: Mutf8<'_>) -> Self {
        Self::Unprotected { class: hash(class.0), member: hash(member) as u16 }
    }

    /// Whether it surely holds. `ancestors` are the subject's superclasses and their hashes.
    fn holds(self, types: &mut Types<'_>, ancestors: &[(u32, &LinkedClass)]) -> Result<bool> {
        match self {
            Self::Assignable { found, needed, arrays_fit_interfaces } => {
                let [found, needed] = [found, needed].map(|name| types.class(name));
                types.arrays_fit_interfaces = arrays_fit_interfaces;
                types.is_assignable(found, needed)
            }
            Self::Unprotected { class, member } => {
                let Some((_, named)) = ancestors.iter().find(|it| it.0 == class) else {
                    return Ok(true);
                };
                let name = types.class(named.class().name());
                let Some(Lookup::Found(named)) = types.find(name)? else { return Ok(false) };
                let holders = named.ancestry().map(|it| it.class());
                let mut members = holders.flat_map(|holder| {
                    holder.fields().map(|it| *it).chain(holder.methods().map(|it| *it))
                });
                Ok(!members.any(|it| {
                    it.flags().contains(AccessFlags::PROTECTED) && hash(it.name()) as u16 == member
                }))
            }
        }
    }
}

fn hash(name: Mutf8<'_>) -> u32 {
    xxh3_64(name.0) as u32
}

struct Nothing;

impl Hierarchy for Nothing {
    fn find(&self, _: ClassName<'_>) -> Lookup<'_> {
        Lookup::Unknown
    }
}

/// The conditions on which a class file is valid, for [`verify_by`] in this build. There are none
/// for one that is invalid in any case.
pub fn conditions_of(class: &Class) -> Option<Vec<u8>> {
    let arena = Arena::new();
    let mut types = Types::new(&arena, Subject { class, linked: None, is_hidden: false }, &Nothing);
    types.conditions = Some(Default::default());
    let is_valid =
        matches!(run(&mut Arena::new(), class, &mut types), Verdict::Valid | Verdict::Undecided);
    let conditions = Vec::from_iter(types.conditions.take().filter(|_| is_valid)?);
    postcard::to_stdvec(&conditions).ok()
}

/// Comes to the verdict of [`verify`], but reads the code only if a condition may not hold.
pub fn verify_by<'a>(
    conditions: &[u8],
    subject: Subject<'a>,
    hierarchy: &dyn Hierarchy,
) -> Verdict<'a> {
    let (Ok(conditions), Some(linked)) =
        (postcard::from_bytes::<Vec<Condition<'_>>>(conditions), subject.linked)
    else {
        return verify(subject, hierarchy);
    };
    let ancestors = linked.ancestry().skip(1).map(|it| (hash(it.class().name().0), it));
    let (ancestors, arena) = (Vec::from_iter(ancestors), Arena::with_capacity(4 << 10));
    let mut types = Types::new(&arena, subject, hierarchy);
    match conditions.iter().all(|it| it.holds(&mut types, &ancestors).unwrap_or(false)) {
        true if types.has_assumed() => Verdict::Undecided,
        true => Verdict::Valid,
        false if types.is_interrupted() => Verdict::Interrupted,
        false => verify(subject, hierarchy),
    }
}
