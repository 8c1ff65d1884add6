//! Makes the programs that stay forget the classes that are being unloaded.
//!
//! What a program names lives as long as it does. The classes of the objects that it has met need not.

use super::instruction::Opcode;
use super::program::Program;
use super::{observed, target};
use crate::execution::prelude::*;

/// # Safety
///
/// The world and the JIT are stopped.
pub(crate) unsafe fn purge() {
    observed::retain_methods(|method| {
        let is_kept = !method.class().is_dying();
        method.annex().get::<Program>().filter(|_| is_kept).inspect(|it| purge_program(it));
        is_kept
    });
    // SAFETY: no instruction that stays has such a target any more.
    unsafe { target::purge() };
}

fn purge_program(program: &Program) {
    for at in &program.code {
        let is_stale = match at.opcode() {
            Opcode::CastCheck | Opcode::InstanceOf | Opcode::Catches => {
                Address(at.immediate().cast_unsigned()).is_dying()
            }
            _ => at.target().is_some_and(|target| target.is_dying()),
        };
        if is_stale {
            at.quicken(at.opcode(), 0);
        }
    }
    program.profile.get().inspect(|profile| profile.calls.iter().for_each(|cache| cache.purge()));
}
