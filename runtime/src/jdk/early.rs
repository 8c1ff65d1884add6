//! The *early boot*, which is the JDK's first two phases: what it may see and do if it is to be
//! kept in a [boot image](crate::boot_image), and what each run does when it is over.

use super::startup::SYSTEM;
use super::system_loader::OWN_CLASS_PATH;
use super::{ByRelease, KnownClass, KnownField, KnownMethod};
use crate::config::config;
use crate::prelude::*;
use crate::{strings, threads};

const CLASS_PATH: &str = "java.class.path";
const WORKING_FOLDER: &str = "user.dir";

/// How the names of the properties start that the early boot might read.
const OWN_PREFIXES: [&str; 12] = [
    "file.", "java.", "jdk.", "line.", "native.", "os.", "path.", "stderr.", "stdin.", "stdout.",
    "sun.", "user.",
];
/// Those among them that it can do without.
const WITHHELD: [&str; 2] = [CLASS_PATH, "sun.java.command"];

/// The natives whose answers the key of an image settles, and whose effects are in the image or are
/// repeated by [`resume`]. An empty list stands for all of a class's.
const HARMLESS: &[(&str, &[&str])] = &[
    ("java/io/FileDescriptor", &["initIDs", "getHandle", "getAppend"]),
    ("java/io/FileInputStream", &["initIDs"]),
    ("java/io/FileOutputStream", &["initIDs"]),
    // These look at the empty class path, which `end` replaces.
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
    // The clock only seeds the order of immutable sets and maps, which is unspecified.
    ("java/lang/System", &["registerNatives", "arraycopy", "identityHashCode", "nanoTime"]),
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

static RAW_PROPERTIES: KnownClass = KnownClass::new("jdk/internal/util/SystemProps$Raw");
/// It also sets the locale and the encoding that the C libraries use.
static PLATFORM_PROPERTIES: KnownMethod =
    RAW_PROPERTIES.method("platformProperties", "()[Ljava/lang/String;");
static WORKING_FOLDER_INDEX: KnownField = RAW_PROPERTIES.field("_user_dir_NDX");
static STATIC_PROPERTY: KnownClass = KnownClass::new("jdk/internal/util/StaticProperty");
static STATIC_WORKING_FOLDER: KnownField = STATIC_PROPERTY.field("USER_DIR");
static FILE: KnownClass = KnownClass::new("java/io/File");
static FILE_SYSTEM: ByRelease<KnownField> =
    ByRelease([(17, FILE.field("fs")), (21, FILE.field("FS"))]);
static UNIX_FILE_SYSTEM: KnownClass = KnownClass::new("java/io/UnixFileSystem");
static FILES_WORKING_FOLDER: KnownField = UNIX_FILE_SYSTEM.field("userDir");

static PROPERTIES: KnownField = SYSTEM.field("props");
static VM: KnownClass = KnownClass::new("jdk/internal/misc/VM");
static SAVED_PROPERTIES: KnownField = VM.field("savedProps");
static MAP: KnownClass = KnownClass::new("java/util/Map");
static PUT: KnownMethod =
    MAP.method("put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");

static LOADERS: KnownClass = KnownClass::new("jdk/internal/loader/ClassLoaders");
static APPLICATION_LOADER: KnownField = LOADERS.field("APP_LOADER");
static URL_CLASS_PATH: KnownClass = KnownClass::new("jdk/internal/loader/URLClassPath");

/// Whether the early boot is given the property of this name.
pub(crate) fn sees_property(name: &str) -> bool {
    OWN_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) && !WITHHELD.contains(&name)
}

/// Whether a boot that has called this native may be kept.
pub(crate) fn is_harmless(native: Method) -> bool {
    let (class, name) = (native.class().name().0, native.reference().name);
    let is_among = |names: &[&str]| names.iter().any(|&other| name == other);
    let mut rows = HARMLESS.iter().filter(|row| class == row.0);
    rows.any(|(_, names)| names.is_empty() || is_among(names))
        || class == UNSAFE && !is_among(&OUTSIDE_THE_HEAP)
}

/// Does for a restored boot what that one did outside low memory, and moves it to this run's folder.
pub(crate) fn resume(thread: &Thread) -> Result<()> {
    let platform = PLATFORM_PROPERTIES.call(thread, &[])?.object().expect("it throws if it fails");
    for name in WITH_C_STATE {
        let class = Loader::boot().load(thread, ClassName::plain(name))?;
        let native = class.declared_method("initIDs", "()V").expect("the JDK has the method");
        crate::call::call(thread, native, &[])?;
    }
    threads::signals::handle_shutdown();
    if config().property(WORKING_FOLDER).is_some() {
        return Ok(());
    }
    let index = WORKING_FOLDER_INDEX.get_static(thread).int().cast_unsigned();
    let folder = platform.element(thread, index).expect("it throws if there is none");
    let files = FILE_SYSTEM.get_static(thread).object().expect("the early boot has used files");
    STATIC_WORKING_FOLDER.set_static(folder);
    FILES_WORKING_FOLDER.set(files, folder);
    set_property(thread, WORKING_FOLDER, folder)
}

/// Gives the JDK what was kept from the early boot, and starts the threads that it asked for.
pub(crate) fn end(thread: &Thread) -> Result<()> {
    for (name, value) in config().properties.iter().filter(|(name, _)| !sees_property(name)) {
        thread.scope(|| set_property(thread, name, strings::new(thread, value)?))?;
    }
    // The loader was made with an empty class path.
    let path = config().property(CLASS_PATH).unwrap_or_default();
    if !path.is_empty() || config().property("jdk.module.main").is_none() {
        let args = [strings::new(thread, path)?.into(), false.into()];
        let path = URL_CLASS_PATH.construct(thread, "(Ljava/lang/String;Z)V", &args)?;
        let loader = APPLICATION_LOADER.get_static(thread).object().expect("modules need it");
        OWN_CLASS_PATH.set(loader, path);
    }
    threads::start_deferred(thread)
}

fn set_property(thread: &Thread, name: &str, value: Object) -> Result<()> {
    let name = strings::new(thread, name)?;
    [&PROPERTIES, &SAVED_PROPERTIES].into_iter().try_for_each(|map| {
        PUT.call_virtual(thread, &[map.get_static(thread), name.into(), value.into()]).map(drop)
    })
}
