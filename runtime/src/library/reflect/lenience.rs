//! ART resolves the types of only the member that is asked for, where the JDK lists all of a class's
//! to find one. So a list of a DEX class's members leaves out those that name a missing class, unless
//! the program has asked for the list itself.

use std::ops::ControlFlow;

use crate::classes::jdk::lang::CLASS;
use crate::library::jdk::agents::REDEFINITIONS;
use crate::library::prelude::*;

/// The methods of `Class` for which ART too resolves every member.
const LISTINGS: [&str; 4] = ["getDeclaredFields", "getDeclaredMethods", "getFields", "getMethods"];

/// Those of a class's members that are to be listed. `types` gives the classes that one names.
pub(crate) fn listable<T: Copy, I: Iterator<Item = ClassName<'static>>>(
    thread: &Thread,
    class: Class,
    members: impl Iterator<Item = T>,
    types: impl Fn(T) -> I,
) -> Result<Vec<T>> {
    if !class.is_dex() || is_listing(thread) {
        return Ok(members.collect());
    }
    let (mut kept, mut is_partial) = (Vec::new(), false);
    for member in members {
        match types(member).try_fold(true, |all, name| Ok(all && loads(thread, class, name)?))? {
            true => kept.push(member),
            false => is_partial = true,
        }
    }
    if is_partial {
        // The JDK must not keep this list for a later request.
        let mirror = class.mirror(thread)?;
        REDEFINITIONS.set(mirror, REDEFINITIONS.get(thread, mirror).int().wrapping_add(1));
    }
    Ok(kept)
}

/// Whether a name in a class's code leads to a class.
pub(super) fn loads(thread: &Thread, user: Class, name: ClassName<'_>) -> Result<bool> {
    thread.scope(|thread| match user.loader().load(thread, name).map_err(|it| thread.catch(it)) {
        Ok(_) => Ok(true),
        Err(error) if Exception::LINKAGE.matches(error) => Ok(false),
        Err(error) => Err(thread.throw(error)),
    })
}

fn is_listing(thread: &Thread) -> bool {
    let answer = thread.walk(|frame| match frame.method.reference().name {
        _ if Some(frame.method.class()) != CLASS.loaded() => ControlFlow::Break(false),
        name if LISTINGS.iter().any(|&it| name == it) => ControlFlow::Break(true),
        _ => ControlFlow::Continue(()),
    });
    answer.unwrap_or(false)
}
