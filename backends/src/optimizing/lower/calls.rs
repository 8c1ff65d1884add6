//! Calls to methods and to the runtime's helpers.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use cranelift_codegen::isa::CallConv;
use oatmill_ir::{ArenaVec, Constant, Method, Readiness, Value};
use oatmill_model::{Convention, Kind, MethodType, Operand, Storage};
use oatmill_oat::RelocationTarget;

use super::Lowering;
use crate::abi::{self, Argument, Dispatch, HelperCall, Sequences};
use crate::emitter::WORD;
use crate::late::{Lasting, LateCall, LateCallee, Name};
use crate::machine::{Assembler, X86_64};
use crate::trap_codes::UNREACHABLE;

/// An argument that the program gives.
#[derive(Clone, Copy)]
pub(super) enum Given {
    Value(clif::Value),
    /// It is put in a register only at the call, which may be off the fast path.
    Lasting(Lasting),
}

impl Given {
    fn lasting(self) -> Option<Lasting> {
        if let Self::Lasting(lasting) = self { Some(lasting) } else { None }
    }
}

#[derive(Clone, Copy)]
enum Callee<'a> {
    Named(RelocationTarget<'a>),
    Dispatched(Dispatch<'a>),
    Computed(clif::Value),
}

/// A callee as Cranelift is told of it.
#[derive(Clone, Copy)]
enum Destination<'a> {
    Named(Name<'a>),
    Computed(clif::Value),
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn call_method(
        &mut self,
        method: &Method<'a>,
        readiness: Readiness,
        args: &[Value],
    ) -> Option<clif::Value> {
        let callee = match self.scope().callee(method, readiness) {
            abi::Callee::Named(target) => Callee::Named(target),
            abi::Callee::Dispatched => Callee::Dispatched(self.scope().dispatch(method)),
        };
        self.call_java(callee, args, method.reference.ty)
    }

    pub(super) fn call_dynamic(
        &mut self,
        ty: MethodType<'a>,
        args: &[Value],
    ) -> Option<clif::Value> {
        self.call_java(Callee::Named(self.scope().dynamic_callee()), args, ty)
    }

    pub(super) fn call_record(
        &mut self,
        ty: MethodType<'a>,
        args: &[Value],
    ) -> Option<clif::Value> {
        let (&record, args) = args.split_last().expect("the record is one");
        let record = self.value(record);
        let record = self.emit.ins().uextend(WORD, record);
        let entry = self.emit.entry_of(record);
        self.call_java(Callee::Computed(entry), args, ty)
    }

    fn call_java(
        &mut self,
        callee: Callee<'a>,
        args: &[Value],
        ty: MethodType<'a>,
    ) -> Option<clif::Value> {
        self.calls_java = true;
        let arena = self.function.arena;
        let given = args.iter().map(|&arg| Argument::Value(self.give(arg)));
        let args = arena.alloc_slice_fill_iter(given);
        self.call(callee, CallConv::Tail, args, ty.result().map(|result| result.kind()))
    }

    pub(super) fn lower_call(&mut self, call: HelperCall<'a>) -> HelperCall<'a, Given> {
        let arena = self.function.arena;
        let given = call.args.iter().map(|arg| arg.map(|value| self.give(value)));
        HelperCall { helper: call.helper, args: arena.alloc_slice_fill_iter(given) }
    }

    fn give(&mut self, value: Value) -> Given {
        match self.values.lasting(value).filter(|_| !self.values.has_copy(value)) {
            Some(lasting) => Given::Lasting(lasting),
            None => Given::Value(self.value(value)),
        }
    }

    /// Returns the helper's result, if one is wanted. A throwing helper ends the block.
    pub(super) fn call_helper(
        &mut self,
        call: HelperCall<'a, Given>,
        wanted: Option<Storage>,
    ) -> Option<clif::Value> {
        let result = self.call_helper_for(call, call.helper.signature().result.map(Operand::kind));
        wanted.map(|storage| result.unwrap_or_else(|| self.emit.helper_answer(storage)))
    }

    /// Returns the result of this kind that the helper leaves in a register.
    pub(super) fn call_helper_for(
        &mut self,
        HelperCall { helper, args }: HelperCall<'a, Given>,
        result: Option<Kind>,
    ) -> Option<clif::Value> {
        let signature = helper.signature();
        let convention = match signature.convention {
            Convention::Ordinary | Convention::Leaf => CallConv::Tail,
            Convention::Preserving | Convention::Throwing => CallConv::PreserveAll,
        };
        let result =
            self.call(Callee::Named(RelocationTarget::Helper(helper)), convention, args, result);
        if signature.convention == Convention::Throwing {
            self.emit.ins().trap(UNREACHABLE);
        }
        result
    }

    fn call(
        &mut self,
        callee: Callee<'a>,
        convention: CallConv,
        args: &[Argument<'a, Given>],
        result: Option<Kind>,
    ) -> Option<clif::Value> {
        let mut lowered = self.emit.start_arguments(args.len());
        let destination = match callee {
            _ if self.emit.has_peephole()
                && convention == CallConv::Tail
                && let Some(call) = self.defer(callee, args, &mut lowered) =>
            {
                Destination::Named(Name::Late(self.function.arena.alloc(call)))
            }
            _ => {
                let receiver = lowered.len();
                lowered.extend(args.iter().map(|&arg| self.argument(arg)));
                match callee {
                    Callee::Named(target) => Destination::Named(Name::Symbol(target)),
                    Callee::Dispatched(how) => {
                        Destination::Computed(self.emit.dispatch(how, lowered[receiver]))
                    }
                    Callee::Computed(address) => Destination::Computed(address),
                }
            }
        };
        self.emit_call(destination, convention, &lowered, result)
    }

    /// What the peephole pass can do of a call, if anything. The other arguments are then added to
    /// `lowered`. Cranelift gives out registers in order, so it can do without only the last.
    fn defer(
        &mut self,
        callee: Callee<'a>,
        args: &[Argument<'a, Given>],
        lowered: &mut ArenaVec<'a, clif::Value>,
    ) -> Option<LateCall<'a>> {
        let mut late = ArenaVec::new_in(self.function.arena);
        let count = args.iter().filter(|&&arg| !self.is_float(arg)).count();
        if count <= X86_64::ROLES.arguments[0].len() {
            let integers = args.iter().rev().filter(|&&arg| !self.is_float(arg));
            late.extend(integers.map_while(|arg| arg.try_map(Given::lasting)));
            late.reverse();
        }
        let callee = match callee {
            Callee::Named(target) if !late.is_empty() => LateCallee::Named(target),
            Callee::Dispatched(how) => LateCallee::Dispatched(
                how,
                self.emit.null_fault.take().map(|_| self.origins.last()),
            ),
            _ => return None,
        };
        let (passed, mut seen) = (count - late.len(), 0);
        for &arg in args {
            let is_float = self.is_float(arg);
            seen += usize::from(!is_float);
            lowered.extend((is_float || seen <= passed).then(|| self.argument(arg)));
        }
        Some(LateCall { callee, passed, args: late.into_bump_slice() })
    }

    fn is_float(&self, arg: Argument<'a, Given>) -> bool {
        match arg {
            Argument::Value(Given::Value(it)) => {
                self.emit.cursor.func.dfg.value_type(it).is_float()
            }
            Argument::Value(Given::Lasting(Lasting::Constant(it))) => it.kind().is_floating(),
            _ => false,
        }
    }

    fn argument(&mut self, arg: Argument<'a, Given>) -> clif::Value {
        match arg {
            Argument::Value(Given::Value(value)) => value,
            Argument::Value(Given::Lasting(lasting)) => self.values.fetch(&mut self.emit, lasting),
            Argument::Int(number) => self.emit.constant(Constant::Int(number)),
            Argument::Address(target) => self.emit.address_of(target),
        }
    }

    fn emit_call(
        &mut self,
        callee: Destination<'a>,
        convention: CallConv,
        args: &[clif::Value],
        result: Option<Kind>,
    ) -> Option<clif::Value> {
        self.mark_site();
        let signature = self.emit.signature(convention, args, result);
        let Some(handler) = self.at.handler else {
            let inst = match callee {
                Destination::Named(name) => {
                    let function = self.emit.callee(name, signature);
                    self.emit.ins().call(function, args)
                }
                Destination::Computed(address) => {
                    self.emit.ins().call_indirect(signature, address, args)
                }
            };
            return self.emit.dfg().inst_results(inst).first().copied();
        };

        let (next, value) = self.add_join_for(result);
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
            Destination::Named(name) => {
                let function = self.emit.callee(name, signature);
                self.emit.ins().try_call(function, args, table)
            }
            Destination::Computed(address) => {
                self.emit.ins().try_call_indirect(address, args, table)
            }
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
