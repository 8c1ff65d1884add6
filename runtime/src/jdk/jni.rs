//! What JNI needs of the JDK.

use super::lang::CLASS;
use super::lang::THROWABLE;
use super::lang::{BUFFER, CLASS_LOADER};
use super::{KnownClass, KnownField, KnownMethod};

/// The version of every symbol in `libjvm.so`.
pub(crate) const LIBJVM_VERSION: &str = "SUNWprivate_1.1";
/// What libraries other than `libjava.so` import from it, and we do not define.
pub(crate) const OTHER_IMPORTS: [&str; 1] = ["JVM_MaxObjectInspectionAge"];
/// The library, under the JDK's folder, for which built-ins stand in.
pub(crate) const REPLACED_LIBRARY: &str = "lib/libjimage.so";

pub(crate) static GET_MODULE: KnownMethod = CLASS.method("getModule", "()Ljava/lang/Module;");

pub(crate) static SYSTEM_CLASS_LOADER: KnownMethod =
    CLASS_LOADER.method("getSystemClassLoader", "()Ljava/lang/ClassLoader;");
pub(crate) static FIND_NATIVE: KnownMethod =
    CLASS_LOADER.method("findNative", "(Ljava/lang/ClassLoader;Ljava/lang/String;)J");

pub(crate) static NATIVE_LIBRARIES: KnownClass =
    KnownClass::new("jdk/internal/loader/NativeLibraries");
pub(crate) static LIBRARY_REQUESTER: KnownMethod =
    NATIVE_LIBRARIES.method("getFromClass", "()Ljava/lang/Class;");

pub(crate) static PRINT_STACK_TRACE: KnownMethod = THROWABLE.method("printStackTrace", "()V");

pub(crate) static BUFFER_ADDRESS: KnownField = BUFFER.field("address");
pub(crate) static BUFFER_CAPACITY: KnownField = BUFFER.field("capacity");
pub(crate) static DIRECT_BUFFER: KnownClass = KnownClass::new("sun/nio/ch/DirectBuffer");
pub(crate) const DIRECT_BYTE_BUFFER_NEW: &str = "(JI)V";
