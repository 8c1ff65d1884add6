//! Writes [late calls](crate::late).

use std::mem::offset_of;

use cranelift_assembler_x64::gpr::enc::{R10, R11};
use cranelift_codegen::ir::SourceLoc;
use oatmill_ir::{Arena, ArenaVec};
use oatmill_model::layout::{ClassRecord, MethodRecord, ObjectHeader, SlotRecord, ThreadRecord};
use oatmill_model::{Kind, Storage};
use oatmill_oat::{RelocationTarget, SiteKind};

use crate::abi::{ADDRESS, Argument, Dispatch, ROOT_SIZE};
use crate::late::{Lasting, LateCall, LateCallee};
use crate::machine::{Address, Assembler, Hole, Operand, Register, Roles, X86_64};

const ROLES: Roles = X86_64::ROLES;

/// What late calls have brought into the code, by offset, and Cranelift knows nothing of.
pub(crate) struct Additions<'a> {
    pub(crate) relocations: ArenaVec<'a, (Hole, &'a RelocationTarget<'a>)>,
    pub(crate) sites: ArenaVec<'a, (u32, SiteKind, SourceLoc)>,
}

impl<'a> Additions<'a> {
    pub(super) fn new(arena: &'a Arena) -> Self {
        Self { relocations: ArenaVec::new_in(arena), sites: ArenaVec::new_in(arena) }
    }
}

/// Appends one call to `code`.
pub(super) struct CallWriter<'w, 'a> {
    pub(super) code: &'w mut Vec<u8>,
    pub(super) machine: &'w mut X86_64,
    pub(super) additions: &'w mut Additions<'a>,
    /// How far the first root is from the frame pointer.
    pub(super) roots: i32,
}

impl<'a> CallWriter<'_, 'a> {
    /// The other arguments are in their registers. It has a `location` if Cranelift has seen no call.
    pub(super) fn call(mut self, call: &'a LateCall<'a>, location: Option<SourceLoc>) {
        self.machine.start();
        self.pass_and_call(call, &ROLES.arguments[0][call.passed.min(ROLES.arguments[0].len())..]);
        location.inspect(|&it| self.add_site(self.machine.offset(), SiteKind::Call, it));
        self.code.extend_from_slice(self.machine.finish());
    }

    /// In place of a trap, where every register may be in use. The jump back is yet to come.
    pub(super) fn launchpad(mut self, call: &'a LateCall<'a>, location: SourceLoc) {
        let registers = &ROLES.preserving_arguments[..call.args.len()];
        self.machine.start();
        registers.iter().for_each(|&register| self.machine.push(register));
        self.pass_and_call(call, registers);
        self.add_site(self.machine.offset(), SiteKind::Call, location);
        registers.iter().rev().for_each(|&register| self.machine.pop(register));
        self.code.extend_from_slice(self.machine.finish());
    }

    fn pass_and_call(&mut self, call: &'a LateCall<'a>, registers: &[Register]) {
        let (taken, spare) = registers.split_at(call.args.len());
        call.args.iter().zip(taken).for_each(|(arg, &register)| self.pass(arg, register));
        match &call.callee {
            LateCallee::Named(target) => {
                let hole = self.machine.call_symbol();
                self.relocate(hole, target);
            }
            LateCallee::Dispatched(dispatch, null_check) => {
                self.dispatch(dispatch, *null_check, spare);
            }
        }
    }

    fn pass(&mut self, arg: &'a Argument<'a, Lasting>, to: Register) {
        match arg {
            Argument::Int(number) => self.machine.constant(Kind::Int, to, i64::from(*number)),
            Argument::Value(Lasting::Constant(it)) => {
                self.machine.constant(it.kind(), to, it.bits())
            }
            Argument::Value(Lasting::Root(index)) => {
                let offset = self.roots + (index * ROOT_SIZE).cast_signed();
                self.machine.load(Storage::Ref, to, Address::at(ROLES.frame_pointer, offset));
            }
            Argument::Address(target) => {
                let hole = self.machine.symbol(to);
                self.relocate(hole, target);
            }
        }
    }

    /// As [`Sequences::dispatch`](crate::abi::Sequences::dispatch) does, and then the call.
    fn dispatch(
        &mut self,
        how: &'a Dispatch<'a>,
        null_check: Option<SourceLoc>,
        spare: &[Register],
    ) {
        let (receiver, record) = (ROLES.arguments[0][0], ROLES.callee);
        let at = |base, offset: usize| Address::at(base, offset as i32);
        let class = Address { is_reference: true, ..at(receiver, offset_of!(ObjectHeader, class)) };
        let access = self.machine.load(ADDRESS, record, class);
        null_check.inspect(|&location| self.add_site(access, SiteKind::NullFault, location));
        match how {
            Dispatch::Vtable(offset) => _ = self.machine.load(ADDRESS, record, at(record, *offset)),
            Dispatch::Cached(offset, slot) => {
                // The first few make for shorter code.
                let free = |index, last| spare.get(index).copied().unwrap_or(Register(last));
                let (entry, key) = (free(0, R10), free(1, R11));
                let cache = at(record, offset_of!(ClassRecord, dispatch_cache));
                self.machine.load(ADDRESS, record, cache);
                self.machine.load(Storage::Long, entry, at(record, *offset));
                let hole = self.machine.symbol(record);
                self.relocate(hole, slot);
                self.machine.load(Storage::Int, key, at(record, offset_of!(SlotRecord, state)));
                self.machine.compare_last(Kind::Int, entry, key);
                self.machine.take_high_half_if_equal(record, entry);
            }
        }
        let callee = at(ROLES.thread, offset_of!(ThreadRecord, callee));
        self.machine.store(ADDRESS, Operand::Register(record), callee);
        self.machine.load(ADDRESS, record, at(record, offset_of!(MethodRecord, entry)));
        self.machine.call_register(record);
    }

    fn relocate(&mut self, (offset, form): Hole, target: &'a RelocationTarget<'a>) {
        self.additions.relocations.push(((self.code.len() as u32 + offset, form), target));
    }

    fn add_site(&mut self, offset: u32, kind: SiteKind, location: SourceLoc) {
        self.additions.sites.push((self.code.len() as u32 + offset, kind, location));
    }
}
