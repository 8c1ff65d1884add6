//! Portable code: admitting it for a class of any loader, and moving up from it (`docs/learning.md`).

use oatmill_classpath::Class as Parsed;
use oatmill_model::Convention;
use oatmill_model::layout::COUNT_STEP;

use super::frames::Stop;
use super::machine::Registers;
use super::serve::Exit;
use super::slots::{SlotAddress, VALUE};
use super::unit::FoundSite;
use super::{Image, deoptimize};
use crate::execution::jit;
use crate::execution::prelude::*;
use crate::ground::config::config;

/// The code for a class that is about to be defined, if there is any. Otherwise it is to be learned.
pub(crate) fn admit(class: &Parsed, source: &str) -> Option<&'static Image> {
    let store = config().store.as_ref()?;
    if !class.methods().any(|method| method.has_code()) {
        return None;
    }
    let digest = class.digest()?;
    let entry = store.portable(digest).and_then(|file| Some((file, file.class(class.name())?)));
    match entry.filter(|(_, entry)| entry.digest() == Some(digest)) {
        Some((file, entry)) => Image::claim(file, entry),
        None => {
            store.note_class(class, source);
            None
        }
    }
}

/// What each counter starts with, so that it first comes round at any threshold that was asked for.
pub(super) fn first_count() -> Option<u32> {
    let threshold = u32::from(config().jit?.threshold?).max(1);
    threshold.checked_mul(COUNT_STEP).map(u32::wrapping_neg)
}

/// Serves `Helper::HotEntry`. The method goes to the interpreter, to get a profile.
#[cold]
pub(super) fn move_method_up(stop: Stop) {
    let site = FoundSite::of(stop);
    let method = site.java_frames()[0].method;
    if jit::is_requested(method) {
        jit::request(method);
    } else if config().jit.is_some() {
        site.withdraw_stored_entry();
    }
}

/// Ends `Helper::HotLoop`, unless that was only a suspend check. The frame goes to the interpreter
/// too, as it may never return.
pub(super) fn move_frame_up(
    thread: &Thread,
    registers: &mut Registers,
    stop: Stop,
) -> Option<Exit> {
    // SAFETY: it is the helper's argument.
    let counter =
        unsafe { SlotAddress::new(Address(registers.integer(Convention::Preserving, 0) as u32)) };
    (counter.get(VALUE) == 0 && config().jit.is_some()).then(|| {
        move_method_up(stop);
        deoptimize::after_call(thread, registers, stop)
    })
}

/// Gives a method that has been profiled its portable code back, for as long as the JIT takes.
pub(crate) fn reinstate(method: Method) {
    let class = method.class();
    let code = class.image().filter(|code| code.is_portable());
    if let Some(entry) = code.and_then(|code| code.entry(class, method.reference())) {
        method.set_entry(entry);
    }
}
