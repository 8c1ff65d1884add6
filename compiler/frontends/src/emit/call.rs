//! Calls, and what links through `java.lang.invoke`.

use oatmill_classpath::CallSite;
use oatmill_ir::{ArenaVec, Method, Op, Readiness, Value};
use oatmill_model::{AccessMode, CallKind, FieldType, Helper, Kind, MethodRef, MethodType, Mutf8};

use super::Emitter;
use crate::desugar;

/// Whether a call takes whatever type its caller gives it (JVMS 2.9.3).
pub(crate) fn is_signature_polymorphic(method: MethodRef<'_>) -> bool {
    const OF_METHOD_HANDLE: &str = "invoke invokeExact invokeBasic \
        linkToVirtual linkToStatic linkToSpecial linkToInterface linkToNative";
    match method.class.bytes() {
        b"java/lang/invoke/MethodHandle" => OF_METHOD_HANDLE.split(' ').any(|it| method.name == it),
        _ => access_mode(method).is_some(),
    }
}

fn access_mode(method: MethodRef<'_>) -> Option<AccessMode> {
    (method.class.0 == "java/lang/invoke/VarHandle")
        .then(|| AccessMode::of_method(method.name.0))?
}

impl<'a> Emitter<'a> {
    /// Calls a method. The arguments start with any receiver.
    pub(crate) fn call(
        &mut self,
        kind: CallKind,
        reference: MethodRef<'a>,
        names_interface: Option<bool>,
        args: &[Value],
    ) -> Option<Value> {
        if let Some(function) = self.math_function(reference) {
            return Some(self.value(Op::Leaf(function), args, Kind::Double));
        }
        let method = self.arena().alloc(Method { reference, kind, names_interface, binding: None });
        let mut readiness = Readiness::Unknown;
        if kind.has_receiver() {
            self.effect(Op::MethodCheck(method), &args[..1]);
            self.null_check(args[0]);
            readiness = Readiness::Ready;
        }
        self.invoke(Op::Call(method, readiness), reference.ty, args)
    }

    /// `Math` leaves these to `StrictMath`, but need not. It is decided here so that all tiers agree.
    fn math_function(&self, callee: MethodRef<'_>) -> Option<Helper> {
        let is_left = self.function.method.class.0 == "java/lang/Math"
            && callee.class.0 == "java/lang/StrictMath";
        Helper::FUNCTIONS.iter().find(|row| is_left && callee.name == row.0).map(|row| row.1)
    }

    /// Calls a signature-polymorphic method. Its type is the caller's, without the receiver.
    pub(crate) fn call_polymorphic(
        &mut self,
        kind: CallKind,
        method: MethodRef<'a>,
        args: &[Value],
    ) -> Option<Value> {
        let mut ty = method.ty;
        if kind.has_receiver() {
            self.null_check(args[0]);
            ty = self.method_type(&[b"(L", method.class.bytes(), b";", &ty.text().0[1..]]);
        }
        let mode = access_mode(method).filter(|_| kind.has_receiver());
        self.invoke(mode.map_or(Op::CallDynamic(ty), |mode| Op::CallVariable(mode, ty)), ty, args)
    }

    /// Runs the call site with this index in the constant pool or in DEX's `call_site_ids`.
    pub(crate) fn call_site(
        &mut self,
        index: u32,
        site: &CallSite<'a>,
        args: &[Value],
    ) -> Option<Value> {
        desugar::call_site(self, index, site, args)
            .or_else(|| self.invoke(Op::CallDynamic(site.ty), site.ty, args))
    }

    /// A `java.lang.invoke.MethodHandle` constant.
    pub(crate) fn method_handle_constant(&mut self) -> Value {
        self.linked_constant(b"Ljava/lang/invoke/MethodHandle;")
    }

    /// A `java.lang.invoke.MethodType` constant.
    pub(crate) fn method_type_constant(&mut self) -> Value {
        self.linked_constant(b"Ljava/lang/invoke/MethodType;")
    }

    /// A constant that a bootstrap method computes.
    pub(crate) fn dynamic_constant(&mut self, ty: FieldType<'a>) -> Value {
        self.linked_constant(ty.text().0)
    }

    fn linked_constant(&mut self, descriptor: &[u8]) -> Value {
        let ty = self.method_type(&[b"()", descriptor]);
        self.invoke(Op::CallDynamic(ty), ty, &[]).expect("a constant is not void")
    }

    fn invoke(&mut self, op: Op<'a>, ty: MethodType<'a>, args: &[Value]) -> Option<Value> {
        let result = ty.result().map(|result| self.register(result.kind()));
        self.inst(op, args, result);
        result
    }

    /// Joins pieces of text in the arena.
    pub(crate) fn join(&self, pieces: &[&[u8]]) -> Mutf8<'a> {
        let length = pieces.iter().map(|piece| piece.len()).sum();
        let mut text = ArenaVec::with_capacity_in(length, self.arena());
        pieces.iter().for_each(|piece| text.extend_from_slice_copy(piece));
        Mutf8(text.into_bump_slice())
    }

    /// Joins pieces that make a well-formed descriptor.
    fn method_type(&self, pieces: &[&[u8]]) -> MethodType<'a> {
        MethodType::parse(self.join(pieces)).expect("the pieces are well formed")
    }
}
