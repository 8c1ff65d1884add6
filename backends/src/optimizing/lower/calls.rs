//! Calls to methods and to the runtime's helpers.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use cranelift_codegen::isa::CallConv;
use oatmill_ir::{Constant, Method, Readiness, Value};
use oatmill_model::{Convention, Kind, MethodType, Operand, Storage};
use oatmill_oat::RelocationTarget;

use super::Lowering;
use crate::abi::{self, Argument, HelperCall, Sequences};
use crate::emitter::WORD;
use crate::trap_codes::UNREACHABLE;

/// A helper's argument that the program gives. A constant is made only at the call, off the fast path.
#[derive(Clone, Copy)]
pub(super) enum Given {
    Value(clif::Value),
    Constant(Constant),
}

#[derive(Clone, Copy)]
enum Callee<'a> {
    Named(RelocationTarget<'a>),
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
        let scope = self.scope();
        let callee = match scope.callee(method, readiness) {
            abi::Callee::Named(target) => Callee::Named(target),
            abi::Callee::Dispatched => {
                Callee::Computed(self.emit.dispatch(scope, args[args.len() - declared], method))
            }
        };
        self.call_java(callee, args, method.reference.ty)
    }

    pub(super) fn call_dynamic(
        &mut self,
        ty: MethodType<'a>,
        args: &[Value],
    ) -> Option<clif::Value> {
        let args = self.java_args(args);
        self.call_java(Callee::Named(self.scope().dynamic_callee()), args, ty)
    }

    pub(super) fn call_record(
        &mut self,
        ty: MethodType<'a>,
        args: &[Value],
    ) -> Option<clif::Value> {
        let (&record, args) = args.split_last().expect("the record is one");
        let (record, args) = (self.value(record), self.java_args(args));
        let record = self.emit.ins().uextend(WORD, record);
        let entry = self.emit.entry_of(record);
        self.call_java(Callee::Computed(entry), args, ty)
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

    pub(super) fn lower_call(&mut self, call: HelperCall<'a>) -> HelperCall<'a, Given> {
        let arena = self.function.arena;
        let mut give = |value| match self.values.constant(value) {
            Some(constant) => Given::Constant(constant),
            None => Given::Value(self.value(value)),
        };
        let args = arena.alloc_slice_fill_iter(call.args.iter().map(|arg| arg.map(&mut give)));
        HelperCall { helper: call.helper, args }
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
        let mut lowered = self.emit.start_arguments(args.len());
        lowered.extend(args.iter().map(|&arg| match arg {
            Argument::Value(Given::Value(value)) => value,
            Argument::Value(Given::Constant(constant)) => self.emit.constant(constant),
            Argument::Int(number) => self.emit.constant(Constant::Int(number)),
            Argument::Address(target) => self.emit.address_of(target),
        }));
        let convention = match signature.convention {
            Convention::Ordinary | Convention::Leaf => CallConv::Tail,
            Convention::Preserving | Convention::Throwing => CallConv::PreserveAll,
        };
        let result = self.call(
            Callee::Named(RelocationTarget::Helper(helper)),
            convention,
            &lowered,
            result,
        );
        if signature.convention == Convention::Throwing {
            self.emit.ins().trap(UNREACHABLE);
        }
        result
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
