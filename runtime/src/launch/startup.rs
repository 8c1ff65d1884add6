//! The order in which the class library comes to life.

use crate::classes::jdk::lang::{STRING, SYSTEM, THROWABLE};
use crate::classes::jdk::{ByRelease, KnownClass, KnownField, KnownMethod};
use crate::ground::platform::page_size;
use crate::library::jdk::threads;
use crate::library::prelude::*;

static INIT_PROPERTIES: KnownMethod = SYSTEM.method("initPhase1", "()V");
static INIT_MODULES: KnownMethod = SYSTEM.method("initPhase2", "(ZZ)I");
pub(crate) static INIT_SYSTEM_LOADER: KnownMethod = SYSTEM.method("initPhase3", "()V");
static UNSAFE_CONSTANTS: KnownClass = KnownClass::new("jdk/internal/misc/UnsafeConstants");

static SHUTDOWN: KnownClass = KnownClass::new("java/lang/Shutdown");
pub(crate) static RUN_SHUTDOWN_HOOKS: KnownMethod = SHUTDOWN.method("shutdown", "()V");

pub(crate) static THROWABLE_CAUSE: KnownField = THROWABLE.field("cause");

/// What must be initialised once modules are up. From 21 on, reflection goes through method handles,
/// and relies on the VM to have started them.
static AFTER_MODULES: ByRelease<&[&str]> =
    ByRelease([(17, &[]), (21, &["java/lang/invoke/MethodHandleNatives"])]);

/// Stored code does without the calls of these, and so may never load them. The JIT could then not
/// bind those calls, and would have to make them.
const OF_INTRINSICS: [&str; 5] = [
    "java/lang/StrictMath",
    "java/lang/StringCoding",
    "java/lang/StringUTF16",
    "jdk/internal/util/ArraysSupport",
    "jdk/internal/util/Preconditions",
];

/// Makes a bare thread `main`, and runs the first two phases. It says whether the second ended well.
pub(crate) fn start_modules(thread: &Thread) -> Result<bool> {
    let mut needed = ClassName::INERT.into_iter().chain(OF_INTRINSICS.map(ClassName::plain));
    needed.try_for_each(|name| Loader::boot().load(thread, name).map(drop))?;
    initialize(thread, &["java/lang/Object"])?;
    STRING.initialize(thread)?;
    describe_machine(thread)?;
    initialize(thread, &["java/lang/System", "java/lang/Class"])?;
    let group = threads::make_groups(thread)?;
    thread.adopt(Some("main"), Some(group), false)?;
    // `Method` must come before `Reflection`'s users, and `Finalizer` before the first phase.
    initialize(
        thread,
        &["java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"],
    )?;
    INIT_PROPERTIES.call(thread, &[])?;
    // These are needed when there is no room left to initialise them.
    initialize(thread, &["java/lang/OutOfMemoryError", "java/lang/StackOverflowError"])?;
    if INIT_MODULES.call(thread, &[false.into(), false.into()])?.int() != 0 {
        return Ok(false);
    }
    initialize(thread, &AFTER_MODULES).map(|()| true)
}

fn initialize(thread: &Thread, names: &[&'static str]) -> Result<()> {
    names.iter().try_for_each(|name| {
        Loader::boot().load(thread, ClassName::plain(name))?.initialize(thread)
    })
}

/// Overwrites the zeros that `UnsafeConstants` gives itself.
fn describe_machine(thread: &Thread) -> Result<()> {
    UNSAFE_CONSTANTS.initialize(thread)?;
    UNSAFE_CONSTANTS.field("ADDRESS_SIZE0").set_static(size_of::<usize>() as i32);
    UNSAFE_CONSTANTS.field("PAGE_SIZE").set_static(page_size() as i32);
    UNSAFE_CONSTANTS.field("BIG_ENDIAN").set_static(cfg!(target_endian = "big"));
    UNSAFE_CONSTANTS.field("UNALIGNED_ACCESS").set_static(true);
    Ok(())
}
