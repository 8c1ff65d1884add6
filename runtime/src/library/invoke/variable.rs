//! A short way through a `VarHandle`'s call site.
//!
//! The JDK's invoker for such a site tests that the handle fits it, and then uses `linkToStatic`.
//! Making that test here saves a passage into Java and one back out.

use super::adapters::Appending;
use super::member;
use crate::classes::Adapter;
use crate::execution::call::call_words;
use crate::library::jdk::invoke::*;
use crate::library::prelude::*;
use crate::memory::object::element_offset;

pub(super) struct VariableAccess {
    invoker: Appending,
    /// The site's type with each reference erased, which is interned.
    erased: Global,
    /// Where a handle's tables have the type of this sort of access, and the method of this mode.
    type_offset: u32,
    mode_offset: u32,
    /// The class that the site casts a reference result to.
    result: Option<Class>,
}

impl VariableAccess {
    pub(super) fn new(thread: &Thread, host: Class, invoker: Appending) -> Self {
        let access = invoker.appendix(thread).expect("the JDK describes the access");
        let offset = |index: Value| element_offset(Storage::Ref, index.int().cast_unsigned());
        let result = ACCESS_RESULT.get(thread, access).object().map(Class::of_mirror);
        Self {
            invoker,
            erased: host.group().global(ACCESS_ERASED_TYPE.get(thread, access).object()),
            type_offset: offset(ACCESS_SORT.get(thread, access)),
            mode_offset: offset(ACCESS_MODE.get(thread, access)),
            result: result.filter(|class| !class.is_primitive()),
        }
    }

    /// What the invoker would call, if it would do nothing else and has done so before.
    fn method(&self, handle: Address) -> Option<Method> {
        let present = |address: Address| (!address.is_null()).then_some(address);
        let form: Address = handle.get(VARIABLE_FORM.offset());
        // A handle that wraps another has no methods.
        let methods = present(form.get(FORM_METHODS.offset()))?;
        let ty: Address = form.get::<Address>(FORM_TYPES.offset()).get(self.type_offset);
        let fits = ty == self.erased.address() && handle.get::<u8>(VARIABLE_IS_EXACT.offset()) == 0;
        present(methods.get(self.mode_offset)).filter(|_| fits).map(member::method)
    }
}

impl Adapter for VariableAccess {
    fn call(&self, thread: &Thread, args: &[u64]) -> Result<u64> {
        let Some(method) = self.method(Address(args[0] as u32)) else {
            return self.invoker.call(thread, args);
        };
        let word = call_words(thread, method, args)?;
        if let Some(class) = self.result
            && let Some(object) = thread.handle(Address(word as u32))
            && !object.class().is_subtype_of(class)
        {
            return CAST
                .call(thread, &[class.mirror(thread)?.into(), object.into()])
                .map(Value::word);
        }
        Ok(word)
    }
}
