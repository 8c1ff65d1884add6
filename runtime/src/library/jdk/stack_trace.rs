//! Stack traces, and the other things that look at the stack.

use crate::classes::jdk::lang::{CLASS_LOADER, THREAD, THROWABLE};
use crate::classes::jdk::{ByRelease, KnownClass, KnownField, KnownMethod};

/// Annotations on methods, which count only in the JDK's own classes.
pub(crate) const LAMBDA_FORM: &str = "Ljava/lang/invoke/LambdaForm$Compiled;";
pub(crate) const CALLER_SENSITIVE: &str = "Ljdk/internal/reflect/CallerSensitive;";

pub(crate) static THROWABLE_BACKTRACE: KnownField = THROWABLE.field("backtrace");
pub(crate) static THROWABLE_DEPTH: KnownField = THROWABLE.field("depth");

pub(crate) static ELEMENT: KnownClass = KnownClass::new("java/lang/StackTraceElement");
pub(crate) static ELEMENT_MIRROR: KnownField = ELEMENT.field("declaringClassObject");
pub(crate) static ELEMENT_LOADER: KnownField = ELEMENT.field("classLoaderName");
pub(crate) static ELEMENT_MODULE: KnownField = ELEMENT.field("moduleName");
pub(crate) static ELEMENT_VERSION: KnownField = ELEMENT.field("moduleVersion");
pub(crate) static ELEMENT_CLASS: KnownField = ELEMENT.field("declaringClass");
pub(crate) static ELEMENT_METHOD: KnownField = ELEMENT.field("methodName");
pub(crate) static ELEMENT_FILE: KnownField = ELEMENT.field("fileName");
pub(crate) static ELEMENT_LINE: KnownField = ELEMENT.field("lineNumber");
pub(crate) const UNKNOWN_LINE: i32 = -1;
pub(crate) const NATIVE_LINE: i32 = -2;

pub(crate) static WALKER: KnownClass = KnownClass::new("java/lang/StackWalker");
pub(crate) static TRAVERSER: KnownClass =
    KnownClass::new("java/lang/StackStreamFactory$AbstractStackWalker");
pub(crate) static TRAVERSE: KnownMethod =
    TRAVERSER.method("doStackWalk", "(JIIII)Ljava/lang/Object;");

static FRAME: KnownClass = KnownClass::new("java/lang/StackFrameInfo");
pub(crate) static FRAME_POSITION: KnownField = FRAME.field("bci");
/// Until 25, a frame is described by a `MemberName`.
pub(crate) static FRAME_MEMBER: KnownField = FRAME.field("memberName");

// From 25 on, it has fields of its own for that.
static CLASS_FRAME: KnownClass = KnownClass::new("java/lang/ClassFrameInfo");
/// A class, or else a [`RESOLVED_METHOD`].
pub(crate) static FRAME_OWNER: KnownField = CLASS_FRAME.field("classOrMemberName");
pub(crate) static FRAME_FLAGS: KnownField = CLASS_FRAME.field("flags");
pub(crate) static FRAME_NAME: KnownField = FRAME.field("name");
pub(crate) static FRAME_TYPE: KnownField = FRAME.field("type");
/// Only continuations have a use for it, so it can hold an `int[]` with the method's record.
pub(crate) static FRAME_METHOD: KnownField = FRAME.field("contScope");
pub(crate) static RESOLVED_METHOD: KnownClass =
    KnownClass::new("java/lang/invoke/ResolvedMethodName");
pub(crate) static RESOLVED_CLASS: KnownField = RESOLVED_METHOD.field("vmholder");

/// Whether frames have those fields, and a batch is told by its length and not by its end.
pub(crate) static HAS_CLASS_FRAMES: ByRelease<bool> = ByRelease([(17, false), (25, true)]);

/// The bits that say what a walk is for.
pub(crate) mod walk_mode {
    pub(crate) const CLASSES_ONLY: i32 = 0x2;
    pub(crate) const CALLER: i32 = 0x4;
    pub(crate) const SHOW_HIDDEN: i32 = 0x20;
    pub(crate) const LIVE_FRAMES: i32 = 0x100;
}

pub(crate) static LOADER_NAME: KnownField = CLASS_LOADER.field("name");

pub(crate) static ACCESS_CONTROLLER: KnownClass = KnownClass::new("java/security/AccessController");
/// The methods of that class whose frames end a search for protection domains.
pub(crate) const EXECUTE_PRIVILEGED: &str = "executePrivileged";
pub(crate) static DOMAIN: KnownClass = KnownClass::new("java/security/ProtectionDomain");
pub(crate) static CONTEXT: KnownClass = KnownClass::new("java/security/AccessControlContext");
pub(crate) static CONTEXT_DOMAINS: KnownField = CONTEXT.field("context");
pub(crate) static CONTEXT_IS_PRIVILEGED: KnownField = CONTEXT.field("isPrivileged");
pub(crate) static CONTEXT_IS_AUTHORIZED: KnownField = CONTEXT.field("isAuthorized");
pub(crate) static CONTEXT_PRIVILEGED: KnownField = CONTEXT.field("privilegedContext");

pub(crate) static THREAD_CONTEXT: KnownField = THREAD.field("inheritedAccessControlContext");

static MANAGER: KnownClass = KnownClass::new("java/lang/SecurityManager");
pub(crate) static MANAGER_INITIALIZED: KnownField = MANAGER.field("initialized");

pub(crate) const PINNED_THREAD_PRINTER: oatmill_model::ClassName<'_> =
    oatmill_model::ClassName::plain("java/lang/PinnedThreadPrinter");
