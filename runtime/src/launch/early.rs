//! The *early boot*, which is the JDK's first two phases: what it may see and do if it is to be
//! kept in a [boot image](crate::launch::boot_image), and what each run does when it is over.

use std::hash::{BuildHasher, RandomState};

use crate::classes::jdk::loading::APPLICATION_LOADER;
use crate::classes::jdk::{KnownClass, KnownField};
use crate::ground::config::{config, processors};
use crate::ground::platform;
use crate::library::jdk::system_loader::OWN_CLASS_PATH;
use crate::library::jdk::{platform_text, properties};
use crate::library::prelude::*;
use crate::threads;

/// The natives whose answers the key of an image settles, and whose effects are in the image or are
/// repeated by [`resume`]. An empty list stands for all of a class's.
const HARMLESS: &[(&str, &[&str])] = &[
    ("java/io/FileDescriptor", &["initIDs", "getHandle", "getAppend"]),
    ("java/io/FileInputStream", &["initIDs"]),
    ("java/io/FileOutputStream", &["initIDs"]),
    // These look at the empty class path, which `personalize` replaces.
    ("java/io/UnixFileSystem", &["initIDs", "canonicalize0", "getBooleanAttributes0"]),
    ("java/lang/Class", &[]),
    ("java/lang/ClassLoader", &["registerNatives", "findBootstrapClass"]),
    ("java/lang/Double", &[]),
    ("java/lang/Float", &[]),
    ("java/lang/Module", &[]),
    ("java/lang/Object", &["clone", "getClass", "hashCode", "notifyAll"]),
    ("java/lang/Runtime", &["availableProcessors", "maxMemory"]),
    ("java/lang/String", &[]),
    ("java/lang/StringUTF16", &[]),
    ("java/lang/System", &["registerNatives", "arraycopy", "identityHashCode"]),
    ("java/lang/System", &["setIn0", "setOut0", "setErr0"]),
    ("java/lang/Thread", &["registerNatives", "currentThread", "currentCarrierThread"]),
    ("java/lang/Thread", &["getNextThreadIdOffset", "isAlive", "setPriority0", "start0"]),
    ("java/lang/Throwable", &[]),
    ("java/lang/invoke/MethodHandleNatives", &["registerNatives", "getNamedCon"]),
    ("java/lang/ref/Finalizer", &["isFinalizationEnabled"]),
    ("java/lang/ref/Reference", &["refersTo0", "clear0"]),
    ("java/lang/reflect/Array", &[]),
    ("java/security/AccessController", &[]),
    ("jdk/internal/loader/BootLoader", &["setBootLoaderUnnamedModule0"]),
    ("jdk/internal/misc/CDS", &[]),
    ("jdk/internal/misc/ScopedMemoryAccess", &["registerNatives"]),
    ("jdk/internal/misc/Signal", &["findSignal0", "handle0"]),
    ("jdk/internal/misc/VM", &["initialize"]),
    ("jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor", &[]),
    ("jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor", &[]),
    ("jdk/internal/reflect/NativeConstructorAccessorImpl", &[]),
    ("jdk/internal/reflect/NativeMethodAccessorImpl", &[]),
    ("jdk/internal/reflect/Reflection", &[]),
    ("jdk/internal/util/SystemProps$Raw", &[]),
    ("jdk/internal/vm/ContinuationSupport", &[]),
];
/// All natives of this class are harmless but those that lead outside the heap.
const UNSAFE: &str = "jdk/internal/misc/Unsafe";
const OUTSIDE_THE_HEAP: [&str; 3] = ["allocateMemory0", "getLoadAverage0", "reallocateMemory0"];

/// The classes whose `initIDs` fills variables of `libjava.so`.
const WITH_C_STATE: [&str; 4] = [
    "java/io/FileDescriptor",
    "java/io/FileInputStream",
    "java/io/FileOutputStream",
    "java/io/UnixFileSystem",
];

static IMMUTABLE_COLLECTIONS: KnownClass = KnownClass::new("java/util/ImmutableCollections");
static ITERATION_SALT: KnownField = IMMUTABLE_COLLECTIONS.field("SALT32L");
static ITERATES_BACKWARDS: KnownField = IMMUTABLE_COLLECTIONS.field("REVERSE");
static CONCURRENT_MAP: KnownClass = KnownClass::new("java/util/concurrent/ConcurrentHashMap");
static MAPS_PROCESSORS: KnownField = CONCURRENT_MAP.field("NCPU");
static DESCRIPTOR: KnownClass = KnownClass::new("java/io/FileDescriptor");
static STANDARD_STREAMS: [KnownField; 3] =
    [DESCRIPTOR.field("in"), DESCRIPTOR.field("out"), DESCRIPTOR.field("err")];
static APPENDS: KnownField = DESCRIPTOR.field("append");
static URL_CLASS_PATH: KnownClass = KnownClass::new("jdk/internal/loader/URLClassPath");

/// Whether a boot that has called this native may be kept.
pub(crate) fn is_harmless(native: Method) -> bool {
    let (class, name) = (native.class().name().0, native.reference().name);
    let is_among = |names: &[&str]| names.iter().any(|&other| name == other);
    let mut rows = HARMLESS.iter().filter(|row| class == row.0);
    rows.any(|(_, names)| names.is_empty() || is_among(names))
        || class == UNSAFE && !is_among(&OUTSIDE_THE_HEAP)
}

/// Gives the JDK what an impersonal boot was not told.
pub(crate) fn personalize(thread: &Thread) -> Result<()> {
    properties::remake(thread)?;
    // So that no program comes to rely on one order in `Set.of` and `Map.of`.
    let salt = RandomState::new().hash_one(()) as u32;
    ITERATION_SALT.set_static(i64::from(salt));
    ITERATES_BACKWARDS.set_static(salt.is_multiple_of(2));
    // The loader was made with an empty class path.
    if let Some(path) = config().class_path() {
        let args = [platform_text::decode(thread, path)?.into(), false.into()];
        let path = URL_CLASS_PATH.construct(thread, "(Ljava/lang/String;Z)V", &args)?;
        let loader = APPLICATION_LOADER.get_static(thread).object().expect("modules need it");
        OWN_CLASS_PATH.set(loader, path);
    }
    Ok(())
}

/// Does for a restored boot what that one did outside low memory, or must differ from run to run.
pub(crate) fn resume(thread: &Thread) -> Result<()> {
    for name in WITH_C_STATE {
        let class = Loader::boot().load(thread, ClassName::plain(name))?;
        let native = class.declared_method("initIDs", "()V").expect("the JDK has the method");
        crate::execution::call::call(thread, native, &[])?;
    }
    threads::signals::handle_shutdown();
    MAPS_PROCESSORS.set_static(processors());
    for (descriptor, stream) in (0..).zip(&STANDARD_STREAMS) {
        let stream = stream.get_static(thread).object().expect("the class is initialised");
        APPENDS.set(stream, platform::appends(descriptor));
    }
    Ok(())
}
