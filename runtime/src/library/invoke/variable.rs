//! A short way through a `VarHandle`'s call site.
//!
//! The JDK's invoker for such a site tests that the handle fits it, and then uses `linkToStatic`.
//! Making that test here saves a passage into Java and one back out.

use super::adapters::Appending;
use super::member;
use crate::classes::Adapter;
use crate::execution::call::call_words;
use crate::execution::stack::Activation;
use crate::library::jdk::invoke::*;
use crate::library::prelude::*;

pub(super) struct VariableAccess {
    invoker: Appending,
    /// The site's type with each reference erased, which is interned.
    erased: Global,
    /// Where a handle's tables have the type of this sort of access, and the method of this mode.
    type_index: u32,
    mode_index: u32,
    /// The class that the site casts a reference result to.
    result: Option<Class>,
}

impl VariableAccess {
    pub(super) fn new(thread: &Thread, host: Class, invoker: Appending) -> Self {
        let access = invoker.appendix(thread).expect("the JDK describes the access");
        let index = |index: Value| index.int().cast_unsigned();
        let result = ACCESS_RESULT.get(thread, access).object().map(Class::of_mirror);
        Self {
            invoker,
            erased: host.group().global(ACCESS_ERASED_TYPE.get(thread, access).object()),
            type_index: index(ACCESS_SORT.get(thread, access)),
            mode_index: index(ACCESS_MODE.get(thread, access)),
            result: result.filter(|class| !class.is_primitive()),
        }
    }

    /// What the invoker would call, if it would do nothing else and has done so before.
    fn method(&self, handle: RawRef<'_>) -> Option<Method> {
        let form = VARIABLE_FORM.place(handle).reference()?;
        // A handle that wraps another has no methods.
        let methods = FORM_METHODS.place(form).reference()?;
        let ty = FORM_TYPES.place(form).reference()?.element(self.type_index).reference();
        let fits =
            ty == self.erased.raw(handle.proof()) && VARIABLE_IS_EXACT.place(handle).word() == 0;
        methods.element(self.mode_index).reference().filter(|_| fits).map(member::method)
    }
}

impl Adapter for VariableAccess {
    unsafe fn call(&self, thread: &Thread, args: &[u64]) -> Result<u64> {
        // SAFETY: the handle is the first argument, and both callees take the adapter's.
        let word = unsafe {
            match RawRef::from_bits(args[0] as u32).and_then(|handle| self.method(handle)) {
                Some(method) => {
                    thread.within(Activation::Runtime, || call_words(thread, method, args))?
                }
                None => return self.invoker.call(thread, args),
            }
        };
        if let Some(class) = self.result
            // SAFETY: the call has just returned a reference.
            && let Some(object) = unsafe { thread.handle_at(word as u32) }
            && !object.class().is_subtype_of(class)
        {
            return CAST
                .call(thread, &[class.mirror(thread)?.into(), object.into()])
                .map(Value::word);
        }
        Ok(word)
    }
}
