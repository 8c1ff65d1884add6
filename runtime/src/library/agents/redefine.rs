//! Gives loaded classes new files. If one is refused, none takes effect.

use super::transform::{Subject, Transformed, pass, transform};
use crate::classes;
use crate::execution::redefinition;
use crate::library::jdk::agents::{REDEFINITIONS, UNMODIFIABLE};
use crate::library::prelude::*;

/// Each new file is first shown to all transformers.
pub(crate) fn redefine(thread: &Thread, files: Vec<(Class, Vec<u8>)>) -> Result<()> {
    check_modifiable(thread, files.iter().map(|file| file.0))?;
    let transformed = |(class, bytes): (Class, Vec<u8>)| {
        let transformed = transform(thread, Subject::of(thread, class), &bytes);
        (class, transformed.unwrap_or(Transformed { bytes, base: None }))
    };
    replace(thread, files.into_iter().map(transformed).collect())
}

/// Shows each class again to the transformers that can retransform.
pub(crate) fn retransform(thread: &Thread, classes: Vec<Class>) -> Result<()> {
    check_modifiable(thread, classes.iter().copied())?;
    let transformed = |class: Class| {
        let base = class.base_bytes();
        match pass(thread, Subject::of(thread, class), &base, true) {
            Some(bytes) => (class, Transformed { bytes, base: Some(base.into()) }),
            None => (class, Transformed { bytes: base, base: None }),
        }
    };
    replace(thread, classes.into_iter().map(transformed).collect())
}

fn check_modifiable(thread: &Thread, mut classes: impl Iterator<Item = Class>) -> Result<()> {
    match classes.all(Class::is_modifiable) {
        true => Ok(()),
        false => Err(UNMODIFIABLE.throw_bare(thread)),
    }
}

fn replace(thread: &Thread, files: Vec<(Class, Transformed)>) -> Result<()> {
    let changed = Vec::from_iter(files.iter().map(|file| file.0));
    let revise = |(class, Transformed { bytes, base }): (Class, Transformed)| {
        let file = classes::parse(thread, bytes, Some(class.name().bytes()))?;
        if file.name() != class.name() {
            return Err(Exception::NO_CLASS_DEF_FOUND.throw(thread, "class names don't match"));
        }
        class.link(thread)?;
        class.revise(thread, file, base, crate::classes::Helpers::Refused)
    };
    redefinition::apply(thread, files.into_iter().map(revise).collect::<Result<_>>()?);
    // A mirror also caches what it has inherited.
    let is_touched = |class: &Class| changed.iter().any(|&it| class.is_subtype_of(it));
    thread.without_safepoint(|_, proof| {
        for mirror in Class::awake().filter(is_touched).filter_map(|it| it.raw_mirror(proof)) {
            let count = REDEFINITIONS.place(mirror);
            count.set_volatile(Value::Int((count.word() as i32).wrapping_add(1)));
        }
    });
    Ok(())
}
