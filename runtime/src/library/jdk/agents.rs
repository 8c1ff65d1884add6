//! `java.lang.instrument`, and what attaching tools ask for.

use super::management::VM_SUPPORT;
use crate::classes::jdk::lang::CLASS;
use crate::classes::jdk::{ByRelease, KnownClass, KnownField, KnownMethod};
use crate::library::prelude::*;

pub(crate) const MODULE: &str = "java.instrument";
static MODULES: KnownClass = KnownClass::new("jdk/internal/module/Modules");
pub(crate) static LOAD_MODULE: KnownMethod =
    MODULES.method("loadModule", "(Ljava/lang/String;)Ljava/lang/Module;");
/// Lets a module read the unnamed ones in which an agent has its classes.
pub(crate) static NOTE_TRANSFORMED: KnownMethod =
    MODULES.method("transformedByAgent", "(Ljava/lang/Module;)V");

pub(crate) static INSTRUMENTATION: KnownClass =
    KnownClass::new("sun/instrument/InstrumentationImpl");
/// It takes the agent's number, whether it may redefine classes and set prefixes and, from 21 on,
/// whether to warn that it has been attached.
pub(crate) static NEW_INSTRUMENTATION: ByRelease<(&str, usize)> =
    ByRelease([(17, ("(JZZ)V", 3)), (21, ("(JZZZ)V", 4))]);
const START: &str = "(Ljava/lang/String;Ljava/lang/String;)V";
pub(crate) static CALL_PREMAIN: KnownMethod =
    INSTRUMENTATION.method("loadClassAndCallPremain", START);
pub(crate) static CALL_AGENTMAIN: KnownMethod =
    INSTRUMENTATION.method("loadClassAndCallAgentmain", START);
pub(crate) static TRANSFORM: KnownMethod = INSTRUMENTATION.method(
    "transform",
    "(Ljava/lang/Module;Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Class;\
     Ljava/security/ProtectionDomain;[BZ)[B",
);

static DEFINITION: KnownClass = KnownClass::new("java/lang/instrument/ClassDefinition");
pub(crate) static DEFINED_CLASS: KnownField = DEFINITION.field("mClass");
pub(crate) static DEFINED_BYTES: KnownField = DEFINITION.field("mClassFile");
pub(crate) const UNMODIFIABLE: Exception =
    Exception(ClassName::plain("java/lang/instrument/UnmodifiableClassException"));
/// A mirror drops what it has cached of its members when this changes.
pub(crate) static REDEFINITIONS: KnownField = CLASS.field("classRedefinedCount");

/// What a system class loader must have, to take an agent's JAR.
pub(crate) const APPEND_TO_CLASS_PATH: (&str, &str) =
    ("appendToClassPathForInstrumentation", "(Ljava/lang/String;)V");

pub(crate) static SERIALIZE_AGENT_PROPERTIES: KnownMethod =
    VM_SUPPORT.method("serializeAgentPropertiesToByteArray", "()[B");
pub(crate) static PRINT_STACK_TRACE: KnownMethod =
    crate::classes::jdk::lang::THROWABLE.method("printStackTrace", "()V");
