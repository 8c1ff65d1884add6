//! The classes floor: loading, linking and initialisation (JVMS 5), and [unloading].
//!
//! A [`Class`], [`Method`], [`Loader`] or [`Module`] is a reference to data that its group keeps,
//! and is compared by identity. What compiled code reads of them is in records in low memory, which
//! hold no native pointer: an index into a side table leads back. Layout, selection and member
//! access follow `oatmill_classpath::link`, as the compiler does; this module adds what only a
//! running program has, which is loaders, modules and `java`'s errors.
//!
//! Definition makes the records. Mirrors, the details of methods, lambda classes and the initial
//! values of statics all wait for their first use. The classes of a boot image start with
//! nothing but their records, and are [dormant] until Rust asks about them.

#![expect(clippy::mutable_key_type, reason = "a handle is hashed by its address alone")]

/// Declares a handle that is compared by the address of its data.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident($data:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub(crate) struct $name(pub(super) &'static $data);

        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.0, other.0)
            }
        }

        impl Eq for $name {}

        // It leads to no thread, whatever its trait objects hide.
        impl std::panic::RefUnwindSafe for $name {}
        impl std::panic::UnwindSafe for $name {}

        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self.0, state);
            }
        }
    };
}

mod access;
mod accounting;
pub(crate) mod boot_path;
pub(crate) mod built_in;
mod class;
mod constraints;
mod define;
mod dormant;
pub(crate) mod errors;
pub(crate) mod exception;
mod facts;
mod field;
mod initialize;
pub(crate) mod instances;
pub(crate) mod jdk;
mod link;
mod loaded;
mod loader;
pub(crate) mod metadata;
mod method;
mod mirror;
mod module;
mod nest;
mod parse;
mod record;
mod resolve;
mod revision;
mod shape;
mod stored;
pub(crate) mod strings;
mod tables;
mod unloading;
mod upcalls;

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub(crate) use accounting::{metaspace, unloaded_count};
pub(crate) use class::{Class, HasClass, MAX_DIMENSIONS, package_of};
pub(crate) use define::Definition;
pub(crate) use errors::{signature, throw_abstract, throw_cast, throw_unimplemented};
pub(crate) use facts::{Dependent, Fact, retarget};
pub(crate) use field::Field;
pub(crate) use initialize::prepare_instantiation;
pub(crate) use loaded::note_built_in_loaders;
pub(crate) use loader::Loader;
pub(crate) use method::{Adapter, Body, Builtin, Forecast, Method};
pub(crate) use module::{Audience, Module};
use oatmill_classpath::JdkImage;
use oatmill_classpath::link::{Domain, LinkedClass};
pub(crate) use parse::parse;
pub(crate) use resolve::Callee;
pub(crate) use revision::{Change, Helpers, Revision};
pub(crate) use stored::{can_be_stored, restore, store};
pub(crate) use unloading::purge;
pub(crate) use upcalls::{StoredCode, UPCALLS, Upcalls};

use crate::ground::{bundle, state};
use crate::memory::{CodeAddress, PAGE_SIZE};

/// What nearly every module needs, from this floor up.
pub(crate) mod prelude {
    pub(crate) use oatmill_model::{ClassName, Mutf8};

    pub(crate) use super::exception::Exception;
    pub(crate) use super::{Class, Field, HasClass, Loader, Method};
    pub(crate) use crate::threads::prelude::*;
}

/// All that changes on this floor, but for the tables that `tests/floors.rs` lists.
static CLASSES: State = State::new();

state! {
    mod accounting, boot_path, built_in, class, constraints, dormant, initialize, instances, loaded, loader, method,
        module;

    library: OnceLock<Library> = OnceLock::new(),
}

/// The JDK's classes.
struct Library {
    image: JdkImage,
    /// Primitive types take their layout from it, even before `Object` is defined.
    object: Arc<LinkedClass>,
    bridge: CodeAddress,
}

/// Opens the JDK's image. It needs no thread. Each method's entry is `bridge` until it has code.
pub(crate) fn start(jdk_home: &Path, bridge: CodeAddress) -> Result<(), oatmill_classpath::Error> {
    let image = match bundle::find(&JdkImage::path_in(jdk_home)) {
        Some(part) => JdkImage::within(jdk_home, part.whole, part.offset, part.bytes)?,
        None => JdkImage::open(jdk_home)?,
    };
    let domain = Domain { loader: Loader::boot().0.package_space, is_exported: true };
    let object = LinkedClass::new(image.object()?.into(), domain, None, &[]);
    let object = object.expect("a class without supertypes links").into();
    CLASSES.library.get_or_init(|| Library { image, object, bridge });
    Ok(())
}

fn library() -> &'static Library {
    CLASSES.library.get().expect("the runtime has started")
}

/// The JDK's `lib/modules`.
pub(crate) fn jdk_image() -> &'static JdkImage {
    &library().image
}

/// The class file of `Object`, which is read before any class is defined.
fn object_file() -> &'static oatmill_classpath::Class {
    library().object.class()
}

/// Unmaps what the program has read of the JDK's resources. Java code copies what it needs of
/// them, so a page is seldom wanted twice, and each has brought its neighbours with it.
pub(crate) fn release_resources() {
    let Range { start, end } = jdk_image().resources().as_ptr_range();
    let start = start.map_addr(|address| address.next_multiple_of(PAGE_SIZE as usize));
    let size = end.addr().saturating_sub(start.addr());
    // SAFETY: the mapping is of a file and is only read, so its pages come back as they were.
    unsafe { libc::madvise(start.cast_mut().cast(), size, libc::MADV_DONTNEED) };
}
