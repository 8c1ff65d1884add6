//! The bodies of linked sites. None reaches a safepoint before it has passed its arguments on.

use oatmill_ir::Route;
use oatmill_model::MethodType;

use super::once::Outcomes;
use super::{keep_type, member, with_receiver};
use crate::classes;
use crate::classes::jdk::KnownClass;
use crate::classes::{Adapter, Forecast};
use crate::execution::call::call_words;
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::jdk::foreign::DOWNCALL_STUB;
use crate::library::jdk::invoke::{
    FORM_ENTRY, HANDLE_FORM, MEMBER_NAME, MEMBER_TARGET, METHOD_HANDLE,
};
use crate::library::prelude::*;

state! {
    made: Outcomes<(Intrinsic, Vec<u8>), Method> = Outcomes::new(),
}

/// A constant that has been resolved.
pub(super) enum Known {
    Number(u64),
    Object(Global),
}

impl Known {
    /// The result of `ty`, which comes in a box if it is a number.
    pub(super) fn new(
        thread: &Thread,
        host: Class,
        value: Option<Object>,
        ty: MethodType<'_>,
    ) -> Result<Self> {
        Ok(match ty.result().expect("a constant is not void").storage() {
            Storage::Ref => Self::Object(host.group().global(value)),
            storage => {
                Self::Number(crate::library::reflect::unboxed(thread, value, storage)?.word())
            }
        })
    }
}

impl Adapter for Known {
    unsafe fn call(&self, _: &Thread, _: &[u64]) -> Result<u64> {
        Ok(match *self {
            Self::Number(word) => word,
            Self::Object(object) => object.compressed().0.into(),
        })
    }

    fn foresee<'a>(
        &self,
        _: &[Option<RawRef<'a>>],
        proof: NoSafepoint<'a>,
    ) -> Option<Forecast<'a>> {
        Some(match *self {
            Self::Number(word) => Forecast::Number(word),
            Self::Object(object) => Forecast::Object(object.raw(proof)),
        })
    }
}

/// Calls the method that the JDK has chosen for a site, with any further argument that it asked for.
pub(super) struct Appending {
    invoker: Method,
    appendix: Option<Global>,
}

impl Appending {
    pub(super) fn new(host: Class, invoker: Method, appendix: Option<Object>) -> Self {
        host.group().need(invoker.class().group());
        Self { invoker, appendix: appendix.is_some().then(|| host.group().global(appendix)) }
    }

    pub(super) fn appendix<'t>(&self, thread: &'t Thread) -> Option<Object<'t>> {
        self.appendix?.get(thread)
    }
}

impl Adapter for Appending {
    unsafe fn call(&self, thread: &Thread, args: &[u64]) -> Result<u64> {
        // SAFETY: the invoker takes the adapter's arguments, and then any appendix.
        let invoke = |args: &[u64]| unsafe { call_words(thread, self.invoker, args) };
        let Some(appendix) = self.appendix else { return invoke(args) };
        let appendix = u64::from(appendix.compressed().0);
        match [appendix; 8].get_mut(..=args.len()) {
            Some(all) => {
                all[..args.len()].copy_from_slice(args);
                invoke(all)
            }
            None => invoke(&[args, &[appendix]].concat()),
        }
    }

    unsafe fn forward(&self, words: &mut [u64], count: usize) -> Option<RecordAddress> {
        if let Some(appendix) = self.appendix {
            *words.get_mut(count)? = appendix.compressed().0.into();
        }
        Some(self.invoker.record())
    }

    fn foresee<'a>(
        &self,
        _: &[Option<RawRef<'a>>],
        proof: NoSafepoint<'a>,
    ) -> Option<Forecast<'a>> {
        Some(Forecast::Appends(self.invoker, self.appendix.and_then(|it| it.raw(proof))))
    }
}

/// A method of `MethodHandle` that lambda forms are built on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Intrinsic {
    /// Calls the method of the receiver's lambda form.
    InvokeBasic,
    /// These call the member that their last argument names.
    LinkToStatic,
    LinkToSpecial,
    LinkToVirtual,
    LinkToInterface,
    LinkToNative,
}

static INTRINSICS: [(&str, Intrinsic); 6] = [
    ("invokeBasic", Intrinsic::InvokeBasic),
    ("linkToStatic", Intrinsic::LinkToStatic),
    ("linkToSpecial", Intrinsic::LinkToSpecial),
    ("linkToVirtual", Intrinsic::LinkToVirtual),
    ("linkToInterface", Intrinsic::LinkToInterface),
    ("linkToNative", Intrinsic::LinkToNative),
];

impl Intrinsic {
    pub(super) fn named(holder: Class, name: Mutf8<'_>) -> Option<Self> {
        let found = INTRINSICS.iter().find(|row| name == row.0)?;
        (METHOD_HANDLE.loaded() == Some(holder)).then_some(found.1)
    }

    pub(super) fn is_static(self) -> bool {
        self != Self::InvokeBasic
    }

    /// The adapter for calls of this type, which does not count a receiver.
    pub(super) fn method(self, thread: &Thread, ty: MethodType<'_>) -> Result<Method> {
        LIBRARY.invoke.adapters.made.settle(
            thread,
            (Group::PERMANENT, (self, ty.text().0.into())),
            |thread| {
                let holder = METHOD_HANDLE.load(thread)?;
                let ty = match self.is_static() {
                    true => keep_type(holder, &[ty.text().0]),
                    false => with_receiver(holder, holder.name(), ty),
                };
                Method::adapter(thread, holder, ty, &INTRINSICS[self as usize].1)
            },
        )
    }
}

impl Adapter for Intrinsic {
    unsafe fn call(&self, thread: &Thread, args: &[u64]) -> Result<u64> {
        // SAFETY: it is given only a receiver or a member, which is used before any safepoint.
        let reference = |word: u64| unsafe { RawRef::from_bits(word as u32) };
        // SAFETY: the JDK has matched the callee's type, and no safepoint comes before the call.
        let call = |callee, args| unsafe { call_words(thread, callee, args) };
        let receiver =
            || reference(args[0]).ok_or_else(|| Exception::NULL_POINTER.throw_bare(thread));
        let (&last, others) = args.split_last().expect("there is a receiver or a member");
        let named = || member::method(reference(last).expect("the JDK names a member"));
        let callee = match self {
            Self::InvokeBasic => {
                return call(member::method(entry_of(receiver()?)), args);
            }
            Self::LinkToStatic => named(),
            Self::LinkToSpecial => receiver().map(|_| named())?,
            Self::LinkToVirtual => receiver()?.class().select(thread, named())?,
            Self::LinkToInterface => {
                let (class, method) = (receiver()?.class(), named());
                if !class.is_subtype_of(method.class()) {
                    return Err(classes::throw_unimplemented(thread, class, method.class()));
                }
                class.select(thread, method)?
            }
            Self::LinkToNative => {
                Method::of_record(stub_record(reference(last).expect("the JDK names a stub")))
            }
        };
        call(callee, others)
    }

    unsafe fn forward(&self, words: &mut [u64], count: usize) -> Option<RecordAddress> {
        // SAFETY: as in `call`.
        let reference = |index: usize| unsafe { RawRef::from_bits(words[index] as u32) };
        let named = || reference(count - 1).map(member::target_record);
        match self {
            Self::InvokeBasic => Some(member::target_record(entry_of(reference(0)?))),
            Self::LinkToStatic => named(),
            Self::LinkToSpecial => reference(0).and(named()),
            Self::LinkToVirtual | Self::LinkToInterface => {
                let (class, method) = (reference(0)?.class(), Method::of_record(named()?));
                class.select_plainly(method).map(Method::record)
            }
            Self::LinkToNative => reference(count - 1).map(stub_record),
        }
    }

    fn foresee<'a>(&self, args: &[Option<RawRef<'a>>], _: NoSafepoint<'a>) -> Option<Forecast<'a>> {
        // Code that can never run may bring any object here.
        let of = |class: &KnownClass, arg: Option<RawRef<'a>>| {
            arg.filter(|it| class.loaded().is_some_and(|class| it.class().is_subtype_of(class)))
        };
        let named = || member::bound_method(of(&MEMBER_NAME, *args.last()?)?);
        match self {
            Self::InvokeBasic => {
                let form = HANDLE_FORM.place(of(&METHOD_HANDLE, args[0])?).reference()?;
                Some(Forecast::Appends(
                    member::bound_method(FORM_ENTRY.place(form).reference()?)?,
                    None,
                ))
            }
            Self::LinkToStatic | Self::LinkToSpecial => named().map(Forecast::Calls),
            Self::LinkToVirtual | Self::LinkToInterface => named().map(Forecast::Dispatches),
            Self::LinkToNative => None,
        }
    }

    fn route(&self) -> Option<Route> {
        let target = Some(MEMBER_TARGET.offset());
        let (takes_last, offsets) = match self {
            Self::InvokeBasic => {
                (false, [Some(HANDLE_FORM.offset()), Some(FORM_ENTRY.offset()), target])
            }
            Self::LinkToStatic | Self::LinkToSpecial => (true, [target, None, None]),
            Self::LinkToNative => (true, [None; 3]),
            _ => return None,
        };
        let record = (*self == Self::LinkToNative).then(|| DOWNCALL_STUB.offset());
        Some(Route { takes_last, has_receiver: *self == Self::LinkToSpecial, offsets, record })
    }
}

/// That of the method which a `NativeEntryPoint` stands for.
fn stub_record(entry_point: RawRef<'_>) -> RecordAddress {
    // SAFETY: it is what `makeDowncallStub` has returned.
    unsafe { RecordAddress::from_bits(DOWNCALL_STUB.place(entry_point).word() as u32) }
}

/// The name of the method that a handle's lambda form has been made into.
#[inline]
pub(super) fn entry_of(handle: RawRef<'_>) -> RawRef<'_> {
    let form = HANDLE_FORM.place(handle).reference();
    form.and_then(|form| FORM_ENTRY.place(form).reference()).expect("a handle's form is prepared")
}
