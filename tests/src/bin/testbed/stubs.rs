//! The ways between compiled code and the testbed. A stub is an address at which nothing is mapped,
//! so the guest stops when it gets there.

use std::mem::offset_of;

use oatmill_model::layout::{NULL_GUARD_SIZE, ThreadRecord};
use oatmill_model::{Convention, Helper, Isa};
use oatmill_oat::SiteKind;

use crate::guest::Signal;
use crate::images::Stop;
use crate::memory::{self, Address};
use crate::{Outcome, Testbed, Thrown};

const STUB_SIZE: u32 = 16;
/// What a callee may write above its stack pointer, on s390x.
const SAVE_AREA: u32 = 160;
const EXCEPTION: usize = offset_of!(ThreadRecord, exception);

/// Why compiled code came to the testbed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Entry {
    Helper(Helper),
    /// A method's entry check failed.
    Enter,
    /// A method slot was called.
    Link,
    /// A method without code was called.
    Native,
    /// The method that the testbed called has returned.
    Return,
    Fault(SiteKind),
}

impl Entry {
    fn stubs() -> impl Iterator<Item = (Self, Address)> {
        let helpers = Helper::ALL.iter().copied().map(Self::Helper);
        let addresses = memory::STUBS.step_by(STUB_SIZE as usize).map(Address);
        helpers.chain([Self::Enter, Self::Link, Self::Native, Self::Return]).zip(addresses)
    }

    pub(crate) fn address(self) -> Address {
        Self::stubs().find(|&(entry, _)| entry == self).expect("it has a stub").1
    }

    fn preserves_registers(self) -> bool {
        let Self::Helper(helper) = self else { return self == Self::Enter };
        matches!(helper.signature().convention, Convention::Preserving | Convention::Throwing)
    }
}

/// A call of a stub. Floating values are read and returned through the [`Machine`](crate::Machine).
pub(crate) struct Call {
    pub(crate) args: [u64; 6],
    pub(crate) result: u64,
    pub(crate) return_address: Address,
}

/// How compiled code goes on.
pub(crate) enum Exit {
    Return,
    /// With the same arguments and return address.
    Jump(Address),
}

impl Testbed {
    /// Runs a static method that returns nothing. If it has a parameter, that is null.
    pub(crate) fn call(&mut self, code: Address) -> Outcome<()> {
        let (machine, saved) =
            (self.machine, Address(memory::SIGNAL_STACK.start).read(memory::SIGNAL_STACK.len()));
        machine.set(machine.stack_pointer, machine.stack().minus(SAVE_AREA).0 & !15);
        // The end of the chain of frames, wherever the target keeps it.
        machine.frame_pointer.inspect(|&register| machine.set(register, Address::NULL));
        machine.stack().set(0, 0_u64);
        machine.set(machine.thread, self.thread);
        machine.set(machine.arguments[0], Address::NULL);
        machine.call(code, Entry::Return.address());
        self.depth += 1;
        let outcome = self.serve_until_return();
        self.depth -= 1;
        Address(memory::SIGNAL_STACK.start).write(&saved);
        outcome
    }

    fn serve_until_return(&mut self) -> Outcome<()> {
        let machine = self.machine;
        loop {
            let signal = self.guest.run();
            let (entry, pc) = self.entry(signal);
            let mut stop = Stop { pc, kind: SiteKind::Call, frame_pointer: Address::NULL };
            let mut call = Call { args: [0; 6], result: 0, return_address: pc };
            match entry {
                Entry::Return => return Ok(()),
                Entry::Fault(kind) => (stop.kind, stop.frame_pointer) = (kind, machine.frame()),
                _ => stop = self.accept(entry, &mut call),
            }
            match self.serve(entry, &mut call, stop) {
                Ok(Exit::Return) => {
                    if !entry.preserves_registers() {
                        machine.set(machine.result, call.result);
                        self.pop_arguments(entry);
                    }
                    machine.jump(call.return_address);
                }
                Ok(Exit::Jump(code)) => machine.call(code, call.return_address),
                Err(Thrown(exception)) => self.throw(exception, stop)?,
            }
        }
    }

    /// Only s390x has too few registers for some helpers, whose arguments then come with a save area.
    fn pop_arguments(&self, entry: Entry) {
        let (Entry::Helper(helper), machine) = (entry, self.machine) else { return };
        let words = helper.signature().params.len().saturating_sub(machine.arguments.len()) as u32;
        if words > 0 && machine.isa == Isa::S390x {
            machine.set(machine.stack_pointer, machine.stack().plus(SAVE_AREA + 8 * words));
        }
    }

    /// Says what a signal means, and where any fault's site is.
    fn entry(&self, Signal { number, address }: Signal) -> (Entry, Address) {
        let pc = Address::from_wide(self.machine.pc());
        if let Some((entry, _)) = Entry::stubs().find(|&(_, stub)| stub == pc) {
            return (entry, pc);
        }
        let is_check = number != libc::SIGSEGV || address < NULL_GUARD_SIZE.into();
        assert!(is_check && self.images.is_code(pc), "signal {number} at {pc:x?} on {address:#x}");
        match (number, self.machine.isa) {
            (libc::SIGSEGV, _) => (Entry::Fault(SiteKind::NullFault), pc),
            (_, Isa::S390x) => (Entry::Fault(SiteKind::ZeroFault), pc.minus(2)),
            _ => (Entry::Fault(SiteKind::ZeroFault), pc),
        }
    }

    /// Reads a call of a stub, takes its return address off the stack, and finds the top frame.
    fn accept(&self, entry: Entry, call: &mut Call) -> Stop {
        let machine = self.machine;
        assert_eq!(machine.get(machine.thread), self.thread.into(), "{entry:?} lacks the thread");
        let registers = if entry.preserves_registers() {
            machine.preserving_arguments
        } else {
            machine.arguments
        };
        for (arg, &register) in call.args.iter_mut().zip(registers) {
            *arg = machine.get(register);
        }
        let link = if entry == Entry::Enter { machine.entry_stub_link } else { machine.link };
        call.return_address = machine.take_link(link);
        let mut pc = call.return_address;
        if entry == Entry::Enter {
            // The method has no frame yet, so the top one is its caller's.
            pc = machine.take_link(machine.link);
            machine.call(call.return_address, pc);
        }
        Stop { pc, kind: SiteKind::Call, frame_pointer: machine.frame() }
    }

    /// Collects, then resumes at the handler. If there is none, the exception is the testbed's.
    fn throw(&mut self, exception: Address, mut stop: Stop) -> Outcome<()> {
        self.thread.set(EXCEPTION, exception);
        self.pass_safepoint(stop, None);
        for frame in self.images.frames(stop) {
            if let Some(handler) = frame.handler {
                let machine = self.machine;
                machine
                    .frame_pointer
                    .inspect(|&register| machine.set(register, stop.frame_pointer));
                machine.set(machine.stack_pointer, frame.stack_pointer);
                machine.jump(handler);
                return Ok(());
            }
            stop = frame.caller;
        }
        let exception = self.thread.get(EXCEPTION);
        self.thread.set(EXCEPTION, Address::NULL);
        Err(Thrown(exception))
    }
}
