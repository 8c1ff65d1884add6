//! What speculative code can know ahead of time of a load or a call.

use oatmill_ir::{Constant, Fact, Instruction, Intrinsic, Linkage, Literal, Op};
use oatmill_model::{CallKind, FieldRef, MethodBinding, MethodRef, MethodType};

use super::grounds::Grounds;
use super::objects::{Origin, Reader, number};
use crate::classes::jdk::lang::{CALL_SITE, SITE_TARGET};
use crate::classes::{Body, Forecast, strings};
use crate::execution::UPCALLS;
use crate::execution::prelude::*;

/// A call in code that is being compiled.
#[derive(Clone, Copy)]
pub(crate) struct KnownCall<'c, 'a> {
    /// Those of its arguments that are known objects.
    pub(crate) args: &'c [Option<RawRef<'a>>],
    /// The method that makes it, and those that this is inlined into.
    pub(crate) frames: &'c [Method],
    pub(crate) proof: NoSafepoint<'a>,
}

/// Foresees the calls of one method.
pub(crate) type Rule = for<'a> fn(KnownCall<'_, 'a>) -> Option<Forecast<'a>>;

/// Gives an instruction's frames, innermost first, and its offset in the first.
pub(super) type Whereabouts<'w> = &'w dyn Fn() -> Option<(Vec<Method>, u32)>;

impl<'a> Grounds<'a> {
    /// See [`oatmill_ir::Program::evaluate`].
    pub(super) fn evaluate(
        &self,
        op: Op<'_>,
        args: &[Literal<'_>],
        place: Whereabouts<'_>,
    ) -> Option<Literal<'a>> {
        let int = |bits: u32| number(Kind::Int, bits.into());
        match (op, args) {
            (Op::Mirror(class), []) => {
                let class = class.binding.and_then(|_| self.names.existing(class.name))?;
                self.objects.read(|heap| heap.mirror(class))
            }
            (Op::String(text), []) => {
                let origin = place()?.0[0].class().into();
                self.objects
                    .read(|heap| heap.literal(Some(strings::interned(text, heap.proof)?), origin))
            }
            (Op::Get(field), &[object]) => {
                let class = field.binding.filter(|it| !it.is_volatile)?.holder;
                let field = self.names.field(FieldRef { class, ..field.reference })?;
                self.objects.read(|heap| heap.field(object, field))
            }
            (Op::ArrayLoad(storage), &[array, Literal::Constant(Constant::Int(index))]) => {
                self.objects.read(|heap| {
                    let element = heap.object(array)?.0.class().element()?;
                    (element.max(Storage::Byte) == storage.max(Storage::Byte))
                        .then(|| heap.element(array, index))?
                })
            }
            (Op::ArrayLength, &[array]) => self.objects.read(|heap| {
                let (array, _) = heap.object(array)?;
                array.class().element().and_then(|_| int(array.length()))
            }),
            (Op::Intrinsic(Intrinsic::VariableKey), &[handle]) => {
                let (frames, offset) = place()?;
                self.objects.read(|heap| {
                    int(UPCALLS.variable_key(frames[0], offset, heap.object(handle)?.0)?)
                })
            }
            _ => None,
        }
    }

    /// See [`oatmill_ir::Program::link`].
    pub(super) fn link(
        &self,
        call: &Instruction<'_>,
        literals: &[Option<Literal<'_>>],
        place: Whereabouts<'_>,
    ) -> Option<Linkage<'a>> {
        let (rule, ty) = match call.op {
            Op::Call(method, _) if let Some(MethodBinding::Direct(class)) = method.binding => (
                Some(UPCALLS.rule_for(MethodRef { class, ..method.reference })?),
                method.reference.ty,
            ),
            Op::CallDynamic(ty) => (None, ty),
            _ => return None,
        };
        let (frames, offset) = place()?;
        let adapter = rule.is_none().then(|| UPCALLS.linked_site(frames[0], offset)).flatten();
        self.objects.read(|heap| {
            let objects = Vec::from_iter(literals.iter().map(|&it| heap.object(it?)));
            let args = Vec::from_iter(objects.iter().map(|it| Some((*it)?.0)));
            let forecast = match (rule, adapter.map(Method::body)) {
                (Some(rule), _) => {
                    rule(KnownCall { args: &args, frames: &frames, proof: heap.proof })
                }
                (_, Some(Body::Adapter(adapter))) => adapter.foresee(&args, heap.proof),
                _ => None,
            }?;
            match forecast {
                Forecast::Target => self.target(heap, literals[0]?),
                // The native's frame is in the trace of a negative length.
                Forecast::NewArray(class) => {
                    let is_plain = matches!(literals[1]?, Literal::Constant(Constant::Int(0..)));
                    Some(Linkage::Allocates(
                        self.names.arena.alloc(is_plain.then(|| self.names.operand(class))??),
                    ))
                }
                // A caller's mirror is its own class's to keep.
                Forecast::Object(Some(mirror)) if rule.is_some() => {
                    Some(Linkage::Returns(heap.mirror(Class::of_raw_mirror(mirror)?)?, None))
                }
                _ => self.linkage(heap, forecast, ty, frames[0].class().into()),
            }
        })
    }

    fn target(&self, heap: Reader<'_, 'a>, site: Literal<'_>) -> Option<Linkage<'a>> {
        let (object, origin) = heap.object(site).filter(|_| self.may_guess)?;
        let is_site = object.class().is_subtype_of(CALL_SITE.loaded()?);
        let target =
            heap.literal(is_site.then(|| SITE_TARGET.place(object).reference())?, origin)?;
        let (Literal::Object(site), Literal::Object(handle)) = (site, target) else { return None };
        Some(Linkage::Returns(target, Some(Fact::SameTarget(site.root, handle.root))))
    }

    fn linkage(
        &self,
        heap: Reader<'_, 'a>,
        forecast: Forecast<'_>,
        ty: MethodType<'_>,
        origin: Origin,
    ) -> Option<Linkage<'a>> {
        let mut kinds = Vec::from_iter(ty.params().map(|param| param.kind()));
        let result = ty.result().map(|result| result.kind());
        let (callee, last) = match forecast {
            Forecast::Number(bits) => return Some(Linkage::Returns(number(result?, bits)?, None)),
            Forecast::Object(object) => {
                return Some(Linkage::Returns(heap.literal(object, origin)?, None));
            }
            Forecast::First => return Some(Linkage::ReturnsFirst),
            Forecast::Target | Forecast::NewArray(_) => return None,
            Forecast::Appends(callee, last) => {
                kinds.extend(last.map(|_| Kind::Ref));
                (callee, last)
            }
            Forecast::Calls(callee) | Forecast::Dispatches(callee) => {
                (callee, kinds.pop().and(None))
            }
        };
        let is_fit = callee.arg_kinds() == kinds
            && callee.result_kind() == result
            && !matches!(callee.body(), Body::Adapter(_))
            && (!callee.is_static() || callee.class().is_initialized());
        let class = self.names.operand(is_fit.then(|| callee.class())?)?.name;
        let (kind, binding) = match (forecast, callee.vtable_index()) {
            (Forecast::Dispatches(_), _) if callee.class().is_interface() => {
                (CallKind::Interface, MethodBinding::Interface)
            }
            (Forecast::Dispatches(_), index) => (CallKind::Virtual, MethodBinding::Vtable(index?)),
            _ if callee.is_static() => (CallKind::Static, MethodBinding::Direct(class)),
            _ => (CallKind::Special, MethodBinding::Direct(class)),
        };
        self.names.note_user(callee.class());
        let method = self.names.arena.alloc(oatmill_ir::Method {
            reference: callee.reference(),
            kind,
            names_interface: None,
            binding: Some(binding),
        });
        Some(match (forecast, last) {
            (Forecast::Appends(..), None) => Linkage::Appends(method, None),
            (Forecast::Appends(..), last) => {
                Linkage::Appends(method, Some(heap.literal(last, origin)?))
            }
            _ => Linkage::DropsLast(method),
        })
    }
}
