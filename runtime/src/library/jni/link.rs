//! Finds the C function of a native method: by its mangled name, or as C has registered it.

use std::ffi::CString;
use std::fmt::Write;
use std::sync::atomic::Ordering;

use oatmill_classpath::AccessFlags;
use oatmill_model::{MethodRef, MethodType};

use super::export::Pointer;
use super::libjvm;
use crate::classes::{signature, strings};
use crate::library::agents;
use crate::library::jdk::jni::find_native;
use crate::library::prelude::*;

pub(super) fn function(thread: &Thread, method: Method) -> Result<usize> {
    let known = method.native_address().load(Ordering::Acquire);
    if known != 0 {
        return Ok(known);
    }
    let wrapped =
        MethodRef { name: agents::unprefixed(method.reference().name), ..method.reference() };
    let wrapped = Some(wrapped).filter(|&it| it != method.reference());
    for symbol in [method.reference()].into_iter().chain(wrapped).flat_map(symbols) {
        let found = look_up(thread, method, &symbol)?;
        if found != 0 {
            method.native_address().store(found, Ordering::Release);
            return Ok(found);
        }
    }
    Err(Exception::UNSATISFIED_LINK
        .throw(thread, format_args!("'{}'", signature(Some(method.class()), method.reference()))))
}

fn look_up(thread: &Thread, method: Method, symbol: &str) -> Result<usize> {
    if method.class().loader() == Loader::boot() {
        let found = libjvm::find_in_libjava(&CString::new(symbol).expect("mangling leaves no NUL"));
        if !found.is_null() {
            return Ok(found.0 as usize);
        }
    }
    Ok(find_native(thread, method, strings::new(thread, symbol)?)? as usize)
}

/// The short name, and the long one that tells overloads apart.
pub(super) fn symbols(method: MethodRef<'_>) -> [String; 2] {
    let short = format!("Java_{}_{}", mangle(method.class.0), mangle(method.name));
    let params: String = method.ty.params().map(|param| mangle(param.text())).collect();
    let long = format!("{short}__{params}");
    [short, long]
}

fn mangle(text: Mutf8<'_>) -> String {
    let mut mangled = String::new();
    for unit in text.units() {
        match u8::try_from(unit) {
            Ok(b'/') => mangled.push('_'),
            Ok(b'_') => mangled.push_str("_1"),
            Ok(b';') => mangled.push_str("_2"),
            Ok(b'[') => mangled.push_str("_3"),
            Ok(byte) if byte.is_ascii_alphanumeric() => mangled.push(byte.into()),
            _ => _ = write!(mangled, "_0{unit:04x}"),
        }
    }
    mangled
}

/// `RegisterNatives`, whose entries are each a name, a descriptor and a function.
pub(super) fn register(thread: &Thread, class: Class, entries: Pointer, count: i32) -> Result<()> {
    let (entries, _) = entries.slice::<Pointer>(3 * count.max(0) as usize).as_chunks();
    for &[name, descriptor, function] in entries {
        let [name, descriptor] =
            [name, descriptor].map(|text| Mutf8(text.text().unwrap_or_default().to_bytes()));
        let Some(ty) = MethodType::parse(descriptor) else {
            return Err(Exception::NO_SUCH_METHOD.throw(thread, name));
        };
        let fail = |problem| {
            let method = signature(Some(class), MethodRef { class: class.name(), name, ty });
            Exception::NO_SUCH_METHOD.throw(thread, format_args!("Method '{method}' {problem}"))
        };
        let named =
            class.find_method(name, ty).ok_or_else(|| fail("name or signature does not match"))?;
        // An agent may have wrapped it.
        let is_meant = |it: &Method| {
            let is_namesake =
                it.reference().ty == ty && agents::unprefixed(it.reference().name) == name;
            it.flags().contains(AccessFlags::NATIVE) && (*it == named || is_namesake)
        };
        let method = [named].into_iter().chain(named.class().methods()).find(is_meant);
        let method = method.ok_or_else(|| fail("is not declared as native"))?;
        method.native_address().store(function.0 as usize, Ordering::Release);
    }
    Ok(())
}

pub(super) fn unregister(_: &Thread, class: Class) -> Result<()> {
    class.methods().for_each(|method| method.native_address().store(0, Ordering::Release));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mangles_every_kind_of_character() {
        let ty = MethodType::parse(Mutf8::plain("([ILa/B;)V")).unwrap();
        let method = MethodRef { class: ClassName::plain("p/A$B"), name: Mutf8::plain("f_é"), ty };
        let short = "Java_p_A_00024B_f_1_000e9";
        assert_eq!(symbols(method), [short.to_owned(), format!("{short}___3ILa_B_2")]);
    }
}
