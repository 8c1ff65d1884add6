//! Withdraws the class path's stored code, once a class has been defined that it did not foresee.
//!
//! Optimised code tests each class before it relies on it, and baseline code that relies on none
//! stays right. That leaves the *resumable* baseline code. A trap is written over its entry, and over
//! each place that one of its calls returns to, so it costs nothing until that day.

use std::io;
use std::sync::atomic::Ordering;

use oatmill_oat::{Resumption, SiteKind};

use super::Image;
use super::machine;
use super::serve::Exit;
use crate::execution::prelude::*;

/// An instruction that faults, and tells why it was put there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trap {
    /// A method is entered, and has no frame yet.
    Entry,
    /// A call has ended.
    Return,
}

impl Trap {
    /// The one at an address of compiled code. A signal handler may ask.
    pub(super) fn at(pc: CodeAddress) -> Option<Self> {
        let is_there = |trap: &Self| {
            // SAFETY: code may be read, and is no shorter than a trap.
            (0..)
                .zip(machine::trap(*trap))
                .all(|(offset, &byte)| unsafe { pc.address().read::<u8>(offset) } == byte)
        };
        [Self::Entry, Self::Return].into_iter().find(is_there)
    }
}

/// Every other thread is stopped.
pub(super) fn plant_traps(image: &Image) -> io::Result<()> {
    super::image::patch(image.text(), || {
        for method in image.file.methods() {
            let Ok(tables) = method.tables() else { continue };
            let Some(resumptions) = tables.resumptions() else { continue };
            let plant = |offset: u32, trap| {
                // SAFETY: the world is stopped, and a trap fits an entry and a return.
                unsafe {
                    image.base.plus(method.address() + offset).write_slice(machine::trap(trap))
                };
            };
            plant(0, Trap::Entry);
            for ((site, _), index) in tables.sites().zip(0..) {
                match (site.kind, resumptions.of_site(index)) {
                    (SiteKind::Call, Some(Resumption::ENTRY)) => plant(site.native_pc, Trap::Entry),
                    (SiteKind::Call, _) => plant(site.native_pc, Trap::Return),
                    _ => {}
                }
            }
        }
    })
}

/// Leads a call that has met a [`Trap::Entry`], whose address is the thread's `callee`, to what the
/// method has for code now.
pub(super) fn redirect(thread: &Thread) -> Exit {
    let pc = thread.callee().load(Ordering::Relaxed);
    let image = Image::containing(pc.into()).expect("only stored code has traps");
    let compiled = image.file.method_at(pc - image.base.0).expect("a trap lies in a method");
    let method = image.method(compiled);
    method.withdraw_entry(image.code_of(compiled));
    thread.callee().store(method.record().bits(), Ordering::Relaxed);
    Exit::Jump(super::bridge())
}
