//! What JNI needs of the JDK.

use crate::classes::jdk::lang::{BUFFER, CLASS, CLASS_LOADER, THROWABLE};
use crate::classes::jdk::{ByRelease, KnownClass, KnownField, KnownMethod};
use crate::classes::strings;
use crate::library::prelude::*;

/// The newest version of JNI.
pub(crate) static NEWEST_VERSION: ByRelease<i32, 3> =
    ByRelease([(17, 10 << 16), (21, 21 << 16), (25, 24 << 16)]);
/// The version of every symbol in `libjvm.so`.
pub(crate) const LIBJVM_VERSION: &str = "SUNWprivate_1.1";
/// The libraries, under the JDK's folder, for which built-ins stand in. One would bring the C++
/// library with it, and the other needs JVMTI.
pub(crate) const REPLACED_LIBRARIES: [&str; 2] = ["lib/libjimage.so", "lib/libinstrument.so"];

pub(crate) static GET_MODULE: KnownMethod = CLASS.method("getModule", "()Ljava/lang/Module;");

pub(crate) static SYSTEM_CLASS_LOADER: KnownMethod =
    CLASS_LOADER.method("getSystemClassLoader", "()Ljava/lang/ClassLoader;");
/// With whether it also takes the class and the method's name, to check their right to native access.
static FIND_NATIVE: ByRelease<(KnownMethod, bool)> = {
    const PLAIN: &str = "(Ljava/lang/ClassLoader;Ljava/lang/String;)J";
    const CHECKING: &str =
        "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J";
    ByRelease([
        (17, (CLASS_LOADER.method("findNative", PLAIN), false)),
        (25, (CLASS_LOADER.method("findNative", CHECKING), true)),
    ])
};

pub(crate) static NATIVE_LIBRARIES: KnownClass =
    KnownClass::new("jdk/internal/loader/NativeLibraries");
pub(crate) static LIBRARY_REQUESTER: KnownMethod =
    NATIVE_LIBRARIES.method("getFromClass", "()Ljava/lang/Class;");

pub(crate) static PRINT_STACK_TRACE: KnownMethod = THROWABLE.method("printStackTrace", "()V");

pub(crate) static BUFFER_ADDRESS: KnownField = BUFFER.field("address");
pub(crate) static BUFFER_CAPACITY: KnownField = BUFFER.field("capacity");
pub(crate) static DIRECT_BUFFER: KnownClass = KnownClass::new("sun/nio/ch/DirectBuffer");

/// The address of a native method's C function in the libraries of its class's loader, or zero.
pub(crate) fn find_native(thread: &Thread, method: Method, symbol: Object) -> Result<i64> {
    let class = method.class();
    let loader = class.loader().object(thread).into();
    let (find, names_method) = &*FIND_NATIVE;
    let args = if *names_method {
        let name = strings::constant(thread, method.reference().name)?;
        vec![loader, class.mirror(thread)?.into(), symbol.into(), name.into()]
    } else {
        vec![loader, symbol.into()]
    };
    find.call(thread, &args).map(Value::long)
}
