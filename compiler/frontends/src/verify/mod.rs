//! Proves that a class's code uses each reference only as what it is.
//!
//! Unlike translation, this must know how classes are related, which it asks of a [`Hierarchy`].
//! Each format has its own rules, beside its front end. Here is what they share: the [types] of
//! values, and the [relations] between them.

mod conditions;
mod relations;
mod types;

pub use conditions::{conditions_of, verify_by};
use oatmill_classpath::link::LinkedClass;
use oatmill_classpath::{Class, Code, Constants, Method};
use oatmill_ir::Arena;
use oatmill_model::ClassName;
pub(crate) use types::{Element, Ref, Type, Types};

use crate::rejection::Result;
use crate::{Rejection, dex, jvm};

/// Enough for most classes, and for most methods.
const ARENA_BYTES: usize = 16 << 10;

/// The classes that one class's code can name.
pub trait Hierarchy {
    /// Loads a class that is no array class. It is asked once for a name, and only if it must be.
    fn find(&self, name: ClassName<'_>) -> Lookup<'_>;
}

/// What a name leads to.
#[derive(Clone, Copy, Debug)]
pub enum Lookup<'a> {
    /// This class.
    Found(&'a LinkedClass),
    /// No class, now or later. So only null has that type.
    Absent,
    /// Nothing so far. Verification goes on and assumes the best.
    Unknown,
    /// An error, which ends verification.
    Failed,
}

/// The class to be verified.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    /// Its code.
    pub class: &'a Class,
    /// Its place in the hierarchy, if that is known.
    pub linked: Option<&'a LinkedClass>,
    /// Whether it is hidden, so that its name in a descriptor means another class.
    pub is_hidden: bool,
}

/// What verification comes to.
#[derive(Clone, Debug)]
pub enum Verdict<'a> {
    /// Every method is valid.
    Valid,
    /// It is valid if the classes that were [unknown](Lookup::Unknown) are as its code needs them.
    Undecided,
    /// This is the first method that is invalid, whatever unknown classes turn out to be.
    Invalid(Method<'a>, Rejection),
    /// A lookup has [failed](Lookup::Failed).
    Interrupted,
}

/// Verifies all the methods of a class.
pub fn verify<'a>(subject: Subject<'a>, hierarchy: &dyn Hierarchy) -> Verdict<'a> {
    verify_in(&mut Arena::with_capacity(ARENA_BYTES), subject, hierarchy)
}

/// The same in memory that the caller keeps. Fresh pages take half the time of a long method.
pub fn verify_in<'a>(
    scratch: &mut Arena,
    subject: Subject<'a>,
    hierarchy: &dyn Hierarchy,
) -> Verdict<'a> {
    if !subject.class.methods().any(Method::has_code) {
        return Verdict::Valid;
    }
    let arena = Arena::with_capacity(ARENA_BYTES);
    run(scratch, subject.class, &mut Types::new(&arena, subject, hierarchy))
}

fn run<'a: 't, 't>(scratch: &mut Arena, class: &'a Class, types: &mut Types<'t>) -> Verdict<'a> {
    let outcome = match class.constants() {
        Constants::Jvm(pool) => jvm::verify(scratch, types, class, pool),
        Constants::Dex(_) => each_method(scratch, class, |arena, method, code| match code {
            Code::Dex(code) => dex::verify(arena, types, method, code),
            Code::Jvm(_) => unreachable!("code has the format of its class"),
        }),
    };
    match outcome {
        _ if types.is_interrupted() => Verdict::Interrupted,
        // Past the limit, types are less exact, and so the cause may be a false one.
        Err((method, cause)) => Verdict::Invalid(method, types.spend(0).err().unwrap_or(cause)),
        Ok(()) if types.has_assumed() => Verdict::Undecided,
        Ok(()) => {
            class.add_casts(types.casts.drain(..));
            Verdict::Valid
        }
    }
}

/// The first invalid method of a class, if it has one.
pub(crate) type Outcome<'a> = Result<(), (Method<'a>, Rejection)>;

/// Checks the methods that have code, each with an empty arena.
pub(crate) fn each_method<'a>(
    arena: &mut Arena,
    class: &'a Class,
    mut check: impl FnMut(&Arena, Method<'a>, Code<'a>) -> Result<()>,
) -> Outcome<'a> {
    class.methods().try_for_each(|method| {
        arena.reset();
        let code = method.code().map_err(|error| Rejection::from(error).malformed());
        let outcome = code.and_then(|code| code.map_or(Ok(()), |code| check(arena, method, code)));
        outcome.map_err(|cause| (method, cause))
    })
}
