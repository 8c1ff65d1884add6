//! Where a signal has found compiled code, which may be at any instruction.

use super::{Image, Installed, Stop, Unit, is_compiled_code, machine};
use crate::execution::prelude::*;

/// Methods of a file share equal code that has no site, so the address of less says nothing.
const LEAST_TELLING_SIZE: usize = 48;

/// The innermost frame. What is inlined there is not known, since the place is no site.
#[derive(Clone, Copy)]
pub(crate) struct Interruption {
    pub(crate) method: Method,
    frame_pointer: u64,
}

impl Interruption {
    /// There is none outside compiled code, or while a frame is being made or taken down. Where
    /// there is one, the handler may do all that a helper may.
    pub(crate) fn of(context: &libc::ucontext_t) -> Option<Self> {
        let [pc, stack_pointer, frame_pointer] = machine::interrupted_at(context);
        let (method, frame_size) =
            is_compiled_code(pc).then(|| method_at(Address(pc as u32)))??;
        let is_whole = frame_pointer == stack_pointer + u64::from(frame_size);
        is_whole.then_some(Self { method, frame_pointer })
    }

    /// Where its caller is stopped. Only the handler may ask.
    pub(crate) fn caller(self) -> Stop {
        machine::caller(self.frame_pointer)
    }

    /// Whether a frame lies where this one did.
    pub(crate) fn shares_frame_with(self, stop: Stop) -> bool {
        self.frame_pointer == stop.frame_pointer
    }
}

/// The method that was compiled to this instruction, and the size of its frame.
fn method_at(pc: Address) -> Option<(Method, u32)> {
    let Some(image) = Image::containing(pc.0.into()) else {
        let installed = Installed::containing(pc)?;
        return Some((installed.running_method(installed.blob.method())?, installed.frame_size()));
    };
    let compiled = image.file.method_at(pc.0 - image.base.0)?;
    let is_telling = compiled.code().ok()?.len() >= LEAST_TELLING_SIZE;
    let method =
        Unit::File(image).running_method(compiled.reference().ok().filter(|_| is_telling)?)?;
    Some((method, compiled.tables().ok()?.frame().size))
}
