//! Class loaders, and the JDK's image.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Native, natives};
use crate::classes;
use crate::classes::jdk::lang::{STRING, direct_buffer};
use crate::classes::jdk::loading::{HIDDEN_CLASS, NESTMATE_CLASS, STRONG_LOADER_LINK};
use crate::classes::{Definition, Module, boot_path, errors, strings};
use crate::execution::code::{Image, portable};
use crate::ground::config::ClassSource;
use crate::ground::state;
use crate::library::LIBRARY;
use crate::library::jdk::jni::BUFFER_ADDRESS;
use crate::library::prelude::*;
use crate::library::{agents, dalvik, reflect};

const LAMBDA_FORM: &[u8] = b"java/lang/invoke/LambdaForm$";

state! {
    /// How many classes have been made of lambda forms.
    forms: AtomicU64 = AtomicU64::new(0),
}

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/ClassLoader" {
        "registerNatives" => |_: &Thread| Ok(()),
        "defineClass0" => define_for_lookup,
        "defineClass1" => define_from_array,
        "defineClass2" => define_from_buffer,
        "findBootstrapClass" => find_bootstrap_class,
        "findLoadedClass0" => find_loaded_class,
    }
    "jdk/internal/loader/BootLoader" {
        "getSystemPackageLocation" => boot_package_location,
        "getSystemPackageNames" => boot_package_names,
        "setBootLoaderUnnamedModule0" => set_boot_unnamed_module,
    }
    "jdk/internal/jimage/NativeImageBuffer" {
        "getNativeMap" => map_image,
    }
};

/// The name of a class or a package, with slashes for its dots.
pub(super) fn internal_name(thread: &Thread, name: Object) -> Vec<u8> {
    let bytes = strings::to_mutf8(thread, name).into_iter();
    bytes.map(|byte| if byte == b'.' { b'/' } else { byte }).collect()
}

fn region(thread: &Thread, array: Object, offset: i32, length: i32) -> Result<Vec<u8>> {
    match (u32::try_from(offset), u32::try_from(length)) {
        (Ok(offset), Ok(length)) if offset + length <= array.length() => {
            Ok(array.region(offset..offset + length))
        }
        (_, Err(_)) => Err(Exception::ARRAY_INDEX.throw_bare(thread)),
        _ => {
            let (end, size) = (i64::from(offset) + i64::from(length), array.length());
            let message = format!("Array region {offset}..{end} out of bounds for length {size}");
            Err(Exception::ARRAY_INDEX.throw(thread, message))
        }
    }
}

/// Where a class's bytes are from.
#[derive(Clone, Copy, PartialEq)]
enum Bytes {
    MayBeRead,
    Generated,
}

fn define(
    thread: &Thread,
    loader: Option<Object>,
    name: Option<Object>,
    (mut bytes, mut origin): (Vec<u8>, Bytes),
    mut how: Definition,
) -> Result<Class> {
    let (loader, name) = (Loader::of(thread, loader), name.map(|name| internal_name(thread, name)));
    let is_of_jdk = || {
        let package = name.as_deref().map(|name| classes::package_of(ClassName(Mutf8(name))));
        package.is_some_and(|it| loader.module_of(it).is_from_jdk()) && is_url(thread, how.source)
    };
    let (is_shown, mut base) = (agents::are_transforming() && !how.is_hidden, None);
    let is_shown_parsed = is_shown && is_of_jdk();
    if is_shown && !is_shown_parsed {
        let subject = agents::Subject::new(loader, name.as_deref(), how.protection_domain);
        if let Some(transformed) = agents::transform(thread, subject, &bytes) {
            (bytes, base, origin) = (transformed.bytes, transformed.base, Bytes::Generated);
        }
    }
    let mut parsed = classes::parse(thread, bytes, name.as_deref())?;
    if let Some(name) = name.filter(|name| name != parsed.name().bytes()) {
        if !how.is_hidden {
            let message = format!("{} (wrong name: {})", Mutf8(&name), parsed.name());
            return Err(Exception::NO_CLASS_DEF_FOUND.throw(thread, message));
        }
        how.name = Some(name);
    }
    // Compiled code knows a class by the name in its file, and these all have the same few.
    if how.is_hidden && loader == Loader::boot() && parsed.name().bytes().starts_with(LAMBDA_FORM) {
        let suffix = format!("${}", LIBRARY.natives.loader.forms.fetch_add(1, Ordering::Relaxed));
        if let Some(bytes) = parsed.renamed(suffix.as_bytes()) {
            how.name.get_or_insert_with(|| parsed.name().bytes().into());
            parsed = classes::parse(thread, bytes, None)?;
        }
    }
    let module = loader.module_of(parsed.package());
    if !how.is_hidden && module.name().is_none() && loader.defines_class_path() {
        how.image = Image::of_class_path(loader)
            .filter(|image| image.holds(parsed.name()))
            .map(|it| it as _);
    } else if is_url(thread, how.source) {
        how.image = module.image();
    }
    if how.image.is_none() && origin == Bytes::MayBeRead && !module.is_from_jdk() {
        let source = how.source.map(|source| strings::to_rust(thread, source));
        how.image = portable::admit(&parsed, ClassSource::Url(&source.unwrap_or_default()))
            .map(|it| it as _);
    }
    if is_shown_parsed {
        return agents::define_parsed(thread, loader, parsed, how);
    }
    let class = loader.define(thread, parsed, how)?;
    base.into_iter().for_each(|base| class.set_base_bytes(base));
    Ok(class)
}

#[expect(clippy::too_many_arguments, reason = "they are the native method's")]
fn define_from_array<'t>(
    thread: &'t Thread,
    loader: Option<Object>,
    name: Option<Object>,
    array: Object,
    offset: i32,
    length: i32,
    protection_domain: Option<Object>,
    source: Option<Object>,
) -> Result<Object<'t>> {
    let bytes = region(thread, array, offset, length)?;
    let how = Definition { protection_domain, source, ..Definition::default() };
    define(thread, loader, name, (bytes, Bytes::MayBeRead), how)?.mirror(thread)
}

#[expect(clippy::too_many_arguments, reason = "they are the native method's")]
fn define_from_buffer<'t>(
    thread: &'t Thread,
    loader: Option<Object>,
    name: Option<Object>,
    buffer: Object,
    offset: i32,
    length: i32,
    protection_domain: Option<Object>,
    source: Option<Object>,
) -> Result<Object<'t>> {
    let start = BUFFER_ADDRESS.get(thread, buffer).long() + i64::from(offset);
    let start = std::ptr::with_exposed_provenance::<u8>(start as usize);
    // SAFETY: `ClassLoader` passes the remaining bytes of a direct buffer, which our handle keeps alive.
    let bytes = unsafe { std::slice::from_raw_parts(start, length as usize) }.to_vec();
    let how = Definition { protection_domain, source, ..Definition::default() };
    define(thread, loader, name, (bytes, Bytes::MayBeRead), how)?.mirror(thread)
}

/// Generators of classes, such as `Proxy`, give a mere label as the source.
fn is_url(thread: &Thread, source: Option<Object>) -> bool {
    source.is_some_and(|source| strings::to_rust(thread, source).contains(":/"))
}

#[expect(clippy::too_many_arguments, reason = "they are the native method's")]
fn define_for_lookup<'t>(
    thread: &'t Thread,
    loader: Option<Object>,
    lookup: Class,
    name: Option<Object>,
    array: Object,
    offset: i32,
    length: i32,
    protection_domain: Option<Object>,
    initializes: bool,
    flags: i32,
    class_data: Option<Object>,
) -> Result<Object<'t>> {
    let how = Definition {
        protection_domain,
        is_hidden: flags & HIDDEN_CLASS != 0,
        is_weak: flags & (HIDDEN_CLASS | STRONG_LOADER_LINK) == HIDDEN_CLASS,
        nest_host: (flags & NESTMATE_CLASS != 0).then_some(lookup),
        class_data,
        ..Definition::default()
    };
    let class = define(
        thread,
        loader,
        name,
        (region(thread, array, offset, length)?, Bytes::Generated),
        how,
    )?;
    if initializes { class.initialize(thread) } else { class.link(thread) }?;
    class.mirror(thread)
}

fn find_bootstrap_class<'t>(
    thread: &'t Thread,
    name: Option<Object>,
) -> Result<Option<Object<'t>>> {
    let Some(name) = name.map(|name| internal_name(thread, name)) else { return Ok(None) };
    let name = ClassName(Mutf8(&name));
    let class = if dalvik::is_replaced(name) { None } else { Loader::boot().find(thread, name)? };
    if let Some(advice) = errors::omission(name).filter(|_| class.is_none()) {
        return Err(
            Exception::CLASS_NOT_FOUND.throw(thread, format_args!("{} ({advice})", name.dotted()))
        );
    }
    class.map(|class| class.mirror(thread)).transpose()
}

fn find_loaded_class<'t>(
    thread: &'t Thread,
    loader: Object,
    name: Option<Object>,
) -> Result<Option<Object<'t>>> {
    let Some(name) = name.map(|name| internal_name(thread, name)) else { return Ok(None) };
    let class = Loader::of(thread, Some(loader)).find_loaded(ClassName(Mutf8(&name)));
    class.map(|class| class.mirror(thread)).transpose()
}

/// The boot loader has a package once it has read a class of it from some location. The module of a
/// proxy has none.
fn boot_packages() -> impl Iterator<Item = (&'static [u8], &'static str)> {
    let own = Class::all().filter(|it| it.loader() == Loader::boot() && it.parsed().is_some());
    let own = own.filter(|class| class.group().is_permanent());
    own.filter_map(|class| Some((class.package(), boot_path::location(class)?)))
}

fn boot_package_location<'t>(thread: &'t Thread, name: Object) -> Result<Option<Object<'t>>> {
    let name = internal_name(thread, name);
    let package = boot_packages().find(|package| package.0 == name);
    package.map(|(_, location)| strings::new(thread, location)).transpose()
}

fn boot_package_names(thread: &Thread) -> Result<Object<'_>> {
    let names: BTreeSet<_> = boot_packages().map(|(name, _)| Mutf8(name)).collect();
    reflect::array_of(thread, STRING.load(thread)?, names, |thread, name| {
        strings::from_mutf8(thread, name)
    })
}

fn set_boot_unnamed_module(thread: &Thread, module: Object) -> Result<()> {
    Module::set_boot_unnamed(thread, module);
    Ok(())
}

/// Shares the mapping that we read classes from. The JDK maps any other image by itself.
fn map_image<'t>(thread: &'t Thread, path: Object) -> Result<Option<Object<'t>>> {
    let image = classes::jdk_image();
    let size = i32::try_from(image.bytes().len()).ok();
    let size = size.filter(|_| Path::new(&strings::to_rust(thread, path)) == image.path());
    let start = image.bytes().as_ptr().expose_provenance() as i64;
    size.map(|size| direct_buffer(thread, start, size)).transpose()
}
