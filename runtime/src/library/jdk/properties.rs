//! System properties: which of them the early boot reads, and how the JDK is given the rest.
//!
//! A value may be a password, and a boot may be stored. So an *impersonal* boot gets only the VM's
//! own properties, with stand-ins for those that tell of the user. Afterwards the steps by which
//! the JDK builds its properties are run again, on the real ones. A run that sets a property which
//! the early boot acts on gets the real ones from the start, and has no image.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::Ordering;

use crate::classes::jdk::lang::SYSTEM;
use crate::classes::jdk::{ByRelease, KnownClass, KnownField, KnownMethod, release};
use crate::classes::strings;
use crate::execution::call;
use crate::ground::config::{
    BASE, BOOT_APPEND, Config, MODULE_PATH, PATCHES, UPGRADE_PATH, config,
};
use crate::library::prelude::*;

const BOOT_LIBRARY_PATH: &str = "sun.boot.library.path";
const PLATFORM_ENCODING: &str = "sun.jnu.encoding";

/// How the names start of the properties that the early boot of some release acts on.
const READ_EARLY: &[&str] = &[
    "file.encoding",
    "file.separator",
    "java.home",
    "java.lang.Integer.",
    "java.lang.invoke.",
    "jdk.boot.",
    "jdk.disableSerialConstructorChecks",
    "jdk.internal.lambda.",
    "jdk.invoke.",
    "jdk.io.useMonitors",
    "jdk.module.",
    "jdk.net.URLClassPath.",
    "jdk.preserveScopedValueCache",
    "jdk.reflect.",
    "jdk.security.filePermCompat",
    "jdk.system.module.",
    "line.separator",
    "path.separator",
    "stderr.encoding",
    "stdout.encoding",
    "sun.io.useCanon",
    "sun.misc.URLClassPath.",
    "sun.reflect.",
    "sun.stderr.encoding",
    "sun.stdout.encoding",
];

/// Many scripts set an encoding, and these names are the JDK's own.
const COMMON_ENCODINGS: [&str; 5] = ["UTF-8", "UTF8", "ISO-8859-1", "US-ASCII", "COMPAT"];

/// They keep the JDK from taking the platform's values.
const STAND_INS: [(&str, &str); 8] = [
    ("os.version", ""),
    ("user.country", ""),
    ("user.dir", "/"),
    ("user.home", "/"),
    ("user.language", ""),
    ("user.name", ""),
    ("user.script", ""),
    ("user.variant", ""),
];

static SYSTEM_PROPS: KnownClass = KnownClass::new("jdk/internal/util/SystemProps");
static GATHER: KnownMethod = SYSTEM_PROPS.method("initProperties", "()Ljava/util/Map;");
static RAW: KnownClass = KnownClass::new("jdk/internal/util/SystemProps$Raw");
/// It also sets the locale and the encoding that the C libraries use.
static OF_PLATFORM: KnownMethod = RAW.method("platformProperties", "()[Ljava/lang/String;");
static ENCODING_INDEX: KnownField = RAW.field("_sun_jnu_encoding_NDX");
pub(crate) static VERSION: KnownClass = KnownClass::new("java/lang/VersionProps");
static ADD_VERSION: KnownMethod = VERSION.method("init", "(Ljava/util/Map;)V");
static VM: KnownClass = KnownClass::new("jdk/internal/misc/VM");
static PHASE: KnownField = VM.field("initLevel");
static SAVED: KnownField = VM.field("savedProps");
static SAVE: KnownMethod = VM.method("saveProperties", "(Ljava/util/Map;)V");
static PUBLIC: KnownField = SYSTEM.field("props");
static SELECT_PUBLIC: KnownMethod =
    SYSTEM.method("createProperties", "(Ljava/util/Map;)Ljava/util/Properties;");
static MAP: KnownClass = KnownClass::new("java/util/Map");
static GET: KnownMethod = MAP.method("get", "(Ljava/lang/Object;)Ljava/lang/Object;");
static REMOVE: KnownMethod = MAP.method("remove", "(Ljava/lang/Object;)Ljava/lang/Object;");
static PUT: KnownMethod =
    MAP.method("put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");

/// Its initialiser only copies properties into fields.
static COPIES: KnownClass = KnownClass::new("jdk/internal/util/StaticProperty");
static WORKING_FOLDER: KnownField = COPIES.field("USER_DIR");
static FILE: KnownClass = KnownClass::new("java/io/File");
static FILE_SYSTEM: ByRelease<KnownField> =
    ByRelease([(17, FILE.field("fs")), (21, FILE.field("FS"))]);
static UNIX_FILE_SYSTEM: KnownClass = KnownClass::new("java/io/UnixFileSystem");
static FILES_WORKING_FOLDER: KnownField = UNIX_FILE_SYSTEM.field("userDir");

pub(crate) type Properties = BTreeMap<OsString, OsString>;

/// Whether the early boot is kept from all that tells of the user, so that it can be stored.
pub(crate) fn boots_impersonally() -> bool {
    let config = config();
    let has_base = config.store.is_some() && config.code(Some(BASE)).is_some();
    has_base && !config.logs_classes.load(Ordering::Relaxed) && can_be_withheld(config)
}

/// Whether the early boot can do without all that the user has said in properties.
fn can_be_withheld(config: &Config) -> bool {
    let is_needed = |(name, value): (&OsString, &OsString)| {
        let is_read = READ_EARLY.iter().any(|it| name.as_bytes().starts_with(it.as_bytes()));
        is_read && !is_common_encoding(name, value)
    };
    // To read a path, the boot runs much more of the library.
    let is_path = |name: &String| {
        [MODULE_PATH, UPGRADE_PATH, PATCHES, BOOT_APPEND].iter().any(|it| name.starts_with(it))
    };
    !config.boot_properties.keys().any(is_path) && !config.properties.iter().any(is_needed)
}

fn is_common_encoding(name: &OsStr, value: &OsStr) -> bool {
    READ_EARLY.iter().any(|&it| it == name && it.ends_with(".encoding"))
        && COMMON_ENCODINGS.iter().any(|it| value.eq_ignore_ascii_case(it))
}

/// What the VM tells an impersonal boot.
pub(crate) fn impersonal() -> Properties {
    let mut properties: Properties = STAND_INS.map(|(it, value)| (it.into(), value.into())).into();
    let given = config().properties.iter().filter(|(name, it)| is_common_encoding(name, it));
    properties.extend(given.map(|(name, value)| (name.clone(), value.clone())));
    with_own(properties)
}

/// What the VM tells the JDK in the end.
pub(crate) fn real() -> Properties {
    let mut properties = config().properties.clone();
    let limit = config().flags.max_direct_memory_size.given();
    match ("sun.nio.MaxDirectMemorySize".into(), limit) {
        (name, Some(limit)) => properties.insert(name, limit.to_string().into()),
        (name, None) => properties.remove(&name),
    };
    with_own(properties)
}

/// Adds the VM's own, of which the user can replace only its home.
fn with_own(mut properties: Properties) -> Properties {
    let Config { jdk_home, compiled, boot_properties, jit, .. } = config();
    properties.entry("java.home".into()).or_insert_with(|| jdk_home.into());
    let mut libraries = jdk_home.join("lib").into_os_string();
    if let Some(more) = properties.get(OsStr::new(BOOT_LIBRARY_PATH)) {
        libraries.extend([OsStr::new(":"), more]);
    }
    properties.insert(BOOT_LIBRARY_PATH.into(), libraries);
    let release = release().to_string();
    let own = [
        ("java.vm.compressedOopsMode", "Zero based"),
        ("java.vm.info", if compiled.is_empty() { "interpreted mode" } else { "mixed mode" }),
        ("java.vm.name", "oatmill"),
        ("java.vm.specification.name", "Java Virtual Machine Specification"),
        ("java.vm.specification.vendor", "Oracle Corporation"),
        ("java.vm.specification.version", &release),
        ("java.vm.vendor", "oatmill"),
        ("java.vm.version", env!("CARGO_PKG_VERSION")),
        ("jdk.debug", "release"),
    ];
    properties.extend(own.map(|(name, value)| (name.into(), value.into())));
    // Without it, the JDK has no `CompilationMXBean`.
    properties.extend(jit.map(|_| ("sun.management.compiler".into(), "oatmill JIT".into())));
    properties.extend(boot_properties.iter().map(|(name, value)| (name.into(), value.clone())));
    properties
}

/// Whether the JDK has yet to make its properties for the first time.
pub(crate) fn are_unmade(thread: &Thread) -> bool {
    PUBLIC.get_static(thread).object().is_none()
}

/// Makes the properties again after an impersonal boot, as `System.initPhase1` does. No other
/// thread has started.
pub(crate) fn remake(thread: &Thread) -> Result<()> {
    let all = GATHER.call(thread, &[])?;
    ADD_VERSION.call(thread, &[all])?;
    let phase = PHASE.get_static(thread);
    PHASE.set_static(0);
    SAVED.set_static(None::<Object>);
    SAVE.call(thread, &[all])?;
    PHASE.set_static(phase);

    // The boot removes some that it has acted on, and replaces an encoding that it lacks.
    let (old, new) = (PUBLIC.get_static(thread), SELECT_PUBLIC.call(thread, &[all])?);
    for name in config().boot_properties.keys().map(String::as_str).chain([PLATFORM_ENCODING]) {
        let name = strings::new(thread, name)?.into();
        match GET.call_virtual(thread, &[old, name])?.object() {
            Some(value) => PUT.call_virtual(thread, &[new, name, value.into()])?,
            None => REMOVE.call_virtual(thread, &[new, name])?,
        };
    }
    PUBLIC.set_static(new);

    let copy = COPIES.load(thread)?.declared_method("<clinit>", "()V");
    call::call(thread, copy.expect("the class has an initialiser"), &[])?;
    let files = FILE_SYSTEM.get_static(thread).object().expect("the early boot has used files");
    FILES_WORKING_FOLDER.set(files, WORKING_FOLDER.get_static(thread));
    Ok(())
}

/// The JDK's name for the locale's encoding. It can be asked while the properties are being made.
pub(crate) fn platform_encoding(thread: &Thread) -> Result<Option<Object<'_>>> {
    let platform = OF_PLATFORM.call(thread, &[])?.object().expect("it throws if it fails");
    Ok(platform.element(thread, ENCODING_INDEX.get_static(thread).int().cast_unsigned()))
}
