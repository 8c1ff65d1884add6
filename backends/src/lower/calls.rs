//! Calls to methods and to the runtime's helpers.

use std::mem::offset_of;

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use cranelift_codegen::isa::CallConv;
use oatmill_ir::{Constant, Method, Readiness, Value};
use oatmill_model::layout::{self, ClassRecord, MethodRecord, SlotRecord, ThreadRecord};
use oatmill_model::{
    CallKind, Convention, Helper, Kind, MethodBinding, MethodRef, MethodType, Operand, Slot,
    Storage,
};
use oatmill_oat::Target;

use super::Lowering;
use super::origins::UNREACHABLE;
use crate::emitter::{ADDRESS, Place};

/// A helper's argument. What can be is made only at the call, off the fast path.
#[derive(Clone, Copy)]
pub(super) enum Argument<'a> {
    Value(clif::Value),
    Constant(Constant),
    Address(Target<'a>),
}

impl<'a> From<Slot<'a>> for Argument<'a> {
    fn from(slot: Slot<'a>) -> Self {
        Self::Address(Target::Slot(slot))
    }
}

#[derive(Clone, Copy)]
enum Callee<'a> {
    Named(Target<'a>),
    Computed(clif::Value),
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn call_method(
        &mut self,
        method: &Method<'a>,
        readiness: Readiness,
        args: &[Value],
    ) -> Option<clif::Value> {
        let (declared, args) = (args.len(), self.java_args(args));
        let slot = self.method_slot(method);
        let callee = match method.binding {
            Some(MethodBinding::Direct(_))
                if readiness == Readiness::Ready || method.kind.has_receiver() =>
            {
                Callee::Named(Target::Method(slot))
            }
            _ if is_dispatched(method) => {
                let record = self.dispatch(args[args.len() - declared], method);
                self.entry_of(record)
            }
            _ => Callee::Named(Target::Thunk(slot)),
        };
        self.call_java(callee, args, method.reference.ty)
    }

    pub(super) fn call_dynamic(
        &mut self,
        ty: MethodType<'a>,
        args: &[Value],
    ) -> Option<clif::Value> {
        let (host, offset) = self.function.locate(self.at.origin.position);
        let slot = Slot::Dynamic { host, offset };
        let args = self.java_args(args);
        self.call_java(Callee::Named(Target::Thunk(slot)), args, ty)
    }

    pub(super) fn method_slot(&self, method: &Method<'a>) -> Slot<'a> {
        let Method { reference, kind, binding, .. } = *method;
        match binding {
            Some(MethodBinding::Direct(class)) => {
                let kind = if kind.has_receiver() { CallKind::Special } else { kind };
                Slot::Method { method: MethodRef { class, ..reference }, kind, referrer: None }
            }
            _ => {
                Slot::Method { method: reference, kind, referrer: self.referrer(binding.is_some()) }
            }
        }
    }

    /// The record of the method that a dispatched call chooses, or of what stands in for it.
    pub(super) fn dispatch(&mut self, receiver: clif::Value, method: &Method<'a>) -> clif::Value {
        let Some(MethodBinding::Vtable(index)) = method.binding else {
            return self.look_up_callee(receiver, method.reference, self.method_slot(method));
        };
        let class = self.class_of(receiver);
        self.emit.load(ADDRESS, Place::at(class, layout::vtable_entry(index)))
    }

    /// Consults the receiver's dispatch cache. A miss needs no branch: the slot stands in as the
    /// callee, and its entry is the stub that does the search.
    fn look_up_callee(
        &mut self,
        receiver: clif::Value,
        method: MethodRef<'a>,
        slot: Slot<'a>,
    ) -> clif::Value {
        let class = self.class_of(receiver);
        let entry = self.cache_entry(class, layout::method_cache_index(method));
        let slot = self.emit.address_of(Target::Slot(slot));
        let wanted = self.emit.load(Storage::Int, Place::at(slot, offset_of!(SlotRecord, state)));
        let key = self.emit.ins().ireduce(I32, entry);
        let cached = self.emit.ins().ushr_imm_u(entry, 32);
        let is_hit = self.emit.ins().icmp(IntCC::Equal, key, wanted);
        self.emit.ins().select(is_hit, cached, slot)
    }

    pub(super) fn cache_entry(&mut self, class: clif::Value, index: u32) -> clif::Value {
        let cache =
            self.emit.load(ADDRESS, Place::at(class, offset_of!(ClassRecord, dispatch_cache)));
        self.emit.load(Storage::Long, Place::at(cache, index * Storage::Long.size()))
    }

    fn entry_of(&mut self, record: clif::Value) -> Callee<'a> {
        let callee = self.emit.in_thread(offset_of!(ThreadRecord, callee));
        self.emit.store(ADDRESS, record, callee);
        Callee::Computed(
            self.emit.load(ADDRESS, Place::at(record, offset_of!(MethodRecord, entry))),
        )
    }

    fn java_args(&mut self, args: &[Value]) -> &'a [clif::Value] {
        let mut lowered = self.emit.start_arguments(args.len());
        lowered.extend(args.iter().map(|&arg| self.value(arg)));
        lowered.into_bump_slice()
    }

    fn call_java(
        &mut self,
        callee: Callee<'a>,
        args: &[clif::Value],
        ty: MethodType<'a>,
    ) -> Option<clif::Value> {
        self.calls_java = true;
        self.call(callee, CallConv::Tail, args, ty.result().map(|result| result.kind()))
    }

    pub(super) fn argument(&mut self, value: Value) -> Argument<'a> {
        self.values
            .constant(value)
            .map_or_else(|| Argument::Value(self.value(value)), Argument::Constant)
    }

    /// Returns the helper's result in a register, if it has one. A throwing helper ends the block.
    pub(super) fn call_helper(
        &mut self,
        helper: Helper,
        args: &[Argument<'a>],
    ) -> Option<clif::Value> {
        let signature = helper.signature();
        let mut lowered = self.emit.start_arguments(args.len());
        lowered.extend(args.iter().map(|&arg| match arg {
            Argument::Value(value) => value,
            Argument::Constant(constant) => self.emit.constant(constant),
            Argument::Address(target) => self.emit.address_of(target),
        }));
        let convention = match signature.convention {
            Convention::Ordinary | Convention::Leaf => CallConv::Tail,
            Convention::Preserving | Convention::Throwing => CallConv::PreserveAll,
        };
        let result = signature.result.map(Operand::kind);
        let result = self.call(Callee::Named(Target::Helper(helper)), convention, &lowered, result);
        if signature.convention == Convention::Throwing {
            self.emit.ins().trap(UNREACHABLE);
        }
        result
    }

    /// Calls a helper with values of the program.
    pub(super) fn apply_helper(&mut self, helper: Helper, args: &[Value]) -> Option<clif::Value> {
        let arena = self.function.arena;
        let args = arena.alloc_slice_fill_iter(args.iter().map(|&arg| self.argument(arg)));
        self.call_helper(helper, args)
    }

    /// Calls a helper that has a result in a register.
    pub(super) fn ask_helper(&mut self, helper: Helper, args: &[Argument<'a>]) -> clif::Value {
        self.call_helper(helper, args).expect("the helper has a result")
    }

    /// Calls a helper for its answer, which a preserving one leaves in the thread.
    pub(super) fn ask_any_helper(
        &mut self,
        helper: Helper,
        args: &[Argument<'a>],
        answer: Storage,
    ) -> clif::Value {
        let result = self.call_helper(helper, args);
        result.unwrap_or_else(|| {
            let place = self.emit.in_thread(offset_of!(ThreadRecord, result));
            self.emit.load(answer, place)
        })
    }

    fn call(
        &mut self,
        callee: Callee<'a>,
        convention: CallConv,
        args: &[clif::Value],
        result: Option<Kind>,
    ) -> Option<clif::Value> {
        self.mark_site();
        let signature = self.emit.signature(convention, args, result);
        let Some(handler) = self.at.handler else {
            let inst = match callee {
                Callee::Named(target) => {
                    let function = self.emit.callee(target, signature);
                    self.emit.ins().call(function, args)
                }
                Callee::Computed(address) => {
                    self.emit.ins().call_indirect(signature, address, args)
                }
            };
            return self.emit.dfg().inst_results(inst).first().copied();
        };

        let (next, value) = match result.map(|kind| self.add_join(kind)) {
            Some((next, value)) => (next, Some(value)),
            None => (self.add_block(), None),
        };
        let dfg = self.emit.dfg();
        let normal = clif::BlockCall::new(
            next,
            value.map(|_| BlockArg::TryCallRet(0)),
            &mut dfg.value_lists,
        );
        let handler = clif::ExceptionTableItem::Default(clif::BlockCall::new(
            handler,
            [],
            &mut dfg.value_lists,
        ));
        let table =
            dfg.exception_tables.push(clif::ExceptionTableData::new(signature, normal, [handler]));
        match callee {
            Callee::Named(target) => {
                let function = self.emit.callee(target, signature);
                self.emit.ins().try_call(function, args, table)
            }
            Callee::Computed(address) => self.emit.ins().try_call_indirect(address, args, table),
        };
        self.emit.switch_to(next);
        value
    }

    /// Has what is emitted next stand for the current instruction.
    pub(super) fn mark_site(&mut self) -> clif::SourceLoc {
        let location = self.origins.add(self.at.origin);
        self.emit.cursor.set_srcloc(location);
        location
    }
}

/// Whether the call starts by loading the receiver's class.
pub(super) fn is_dispatched(method: &Method<'_>) -> bool {
    method
        .binding
        .map_or(method.kind.is_dispatched(), |binding| !matches!(binding, MethodBinding::Direct(_)))
}
