//! Closes the stored code of single methods, which an agent has made stale.
//!
//! Other code calls it by its address, so its entry is written over: with a jump to its record where
//! there is one and there is room, and else with a [trap](super::withdrawal).

use std::any::Any;
use std::sync::{LazyLock, Mutex};

use oatmill_oat::fingerprint;
use rustc_hash::FxHashSet;

use super::withdrawal::Trap;
use super::{Image, image, machine};
use crate::execution::EXECUTION;
use crate::execution::prelude::*;
use crate::ground::console::give_up;
use crate::ground::state;

type Compiled = oatmill_oat::Method<'static>;

state! {
    stale: LazyLock<Mutex<Stale>> = LazyLock::new(Mutex::default),
}

/// What no stored code may have inlined, even in a file that is mapped later.
#[derive(Default)]
struct Stale {
    fingerprints: FxHashSet<u32>,
    /// Whether that is all, in the code of the class path.
    is_all_for_class_path: bool,
}

impl Stale {
    fn inliners(&self, image: &Image) -> Vec<Compiled> {
        let is_all = self.is_all_for_class_path && image.is_for_class_path();
        match is_all || !self.fingerprints.is_empty() {
            true => image.file.inliners(|it| is_all || self.fingerprints.contains(&it)),
            false => Vec::new(),
        }
    }
}

fn stale() -> std::sync::MutexGuard<'static, Stale> {
    EXECUTION.code.closing.stale.lock().unwrap()
}

/// Must be told of each file before any of its code runs.
pub(super) fn note_image(image: &Image) {
    let inliners = stale().inliners(image);
    // SAFETY: nothing runs the file yet.
    inliners.into_iter().for_each(|compiled| unsafe { close(image, compiled) });
}

/// Closes the code of these methods, and all that has inlined any of them.
///
/// # Safety
///
/// The world and the JIT are stopped.
pub(crate) unsafe fn close_with_inliners(methods: &[Method]) {
    let news = Stale {
        fingerprints: methods.iter().map(|method| fingerprint(method.reference())).collect(),
        is_all_for_class_path: false,
    };
    for method in methods {
        let (class, reference) = (method.class(), method.reference());
        let image = class.image().and_then(|code| <dyn Any>::downcast_ref::<Image>(code));
        let compiled = class.compiled().and_then(|it| it.method(reference.name, reference.ty));
        if let Some((image, compiled)) = image.zip(compiled) {
            // SAFETY: the caller vouches for it.
            unsafe { write_over(image, compiled, Some(method.record())) };
        }
    }
    // SAFETY: as above.
    unsafe { apply(news) };
}

/// Closes all code of the class path that has inlined anything. It has no test that could stop one of
/// its frames from running a copy that has become stale.
///
/// # Safety
///
/// The world and the JIT are stopped.
pub(crate) unsafe fn close_inliners_of_class_path() {
    // SAFETY: the caller vouches for it.
    unsafe { apply(Stale { is_all_for_class_path: true, ..Stale::default() }) };
}

/// # Safety
///
/// The world and the JIT are stopped.
unsafe fn apply(mut news: Stale) {
    let mut known = stale();
    news.fingerprints.retain(|&it| known.fingerprints.insert(it));
    known.is_all_for_class_path |= news.is_all_for_class_path;
    drop(known);
    for image in Image::mapped() {
        // SAFETY: the caller vouches for it.
        news.inliners(image).into_iter().for_each(|compiled| unsafe { close(image, compiled) });
    }
}

/// # Safety
///
/// No thread is running the file's code.
unsafe fn close(image: &Image, compiled: Compiled) {
    let method = image.class_of(compiled.class()).map(|_| image.method(compiled));
    image.note_closed(compiled);
    method.inspect(|method| method.withdraw_entry(image.code_of(compiled)));
    // SAFETY: the caller vouches for it.
    unsafe { write_over(image, compiled, method.map(Method::record)) };
}

/// # Safety
///
/// No thread is running the file's code.
unsafe fn write_over(image: &Image, compiled: Compiled, record: Option<RecordAddress>) {
    let start = image.code_of(compiled);
    // Only records lead to shared code.
    if compiled.shares_code() {
        return;
    }
    // In a method with no frame, a loop could start under the jump.
    let is_clear =
        compiled.tables().is_ok_and(|it| it.frame().size > 0 || it.sites().next().is_none());
    let has_room = is_clear && compiled.code().is_ok_and(|code| code.len() >= machine::JUMP_SIZE);
    // SAFETY: the caller vouches for the rest.
    if record.filter(|_| has_room).and_then(|it| unsafe { machine::divert(start, it) }).is_some() {
        return;
    }
    let trap = machine::trap(Trap::Entry);
    // SAFETY: as above, and no code is shorter than a trap.
    let write = || unsafe { start.address().write_slice(trap) };
    if let Err(error) = image::patch(start.bits()..start.bits() + trap.len() as u32, write) {
        give_up(format_args!("stored code cannot be withdrawn: {error}"));
    }
}
