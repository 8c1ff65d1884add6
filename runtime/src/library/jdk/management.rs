//! `java.lang.management`.

pub(crate) mod flight_recorder;

use crate::classes::jdk::lang::SYSTEM;
use crate::classes::jdk::{ByRelease, KnownClass, KnownField, KnownMethod};
use crate::library::prelude::*;

/// How many functions HotSpot's `jmmInterface` has at most, and which of them is `GetVersion`.
pub(crate) const INTERFACE_LENGTH: usize = 64;
pub(crate) const GET_VERSION_INDEX: usize = 2;

static VM: KnownClass = KnownClass::new("sun/management/VMManagementImpl");
/// The optional features, all of which we have.
pub(crate) static SUPPORTED: [KnownField; 9] = [
    VM.field("compTimeMonitoringSupport"),
    VM.field("currentThreadCpuTimeSupport"),
    VM.field("gcNotificationSupport"),
    VM.field("objectMonitorUsageSupport"),
    VM.field("otherThreadCpuTimeSupport"),
    VM.field("remoteDiagnosticCommandsSupport"),
    VM.field("synchronizerUsageSupport"),
    VM.field("threadAllocatedMemorySupport"),
    VM.field("threadContentionMonitoringSupport"),
];

/// A system property whose name starts so asks for the agent.
pub(crate) const AGENT_PREFIX: &str = "com.sun.management";
pub(crate) const AGENT: ClassName<'static> = ClassName::plain("jdk/internal/agent/Agent");
pub(crate) const START_AGENT: &str = "startAgent";
static PROPERTIES: KnownClass = KnownClass::new("java/util/Properties");
pub(crate) static SET_PROPERTY: KnownMethod =
    PROPERTIES.method("setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;");

static MEMORY: KnownClass = KnownClass::new("sun/management/MemoryImpl");
pub(crate) static KNOWN_POOLS: KnownMethod =
    MEMORY.method("getMemoryPools", "()[Ljava/lang/management/MemoryPoolMXBean;");
pub(crate) static KNOWN_MANAGERS: KnownMethod =
    MEMORY.method("getMemoryManagers", "()[Ljava/lang/management/MemoryManagerMXBean;");

pub(crate) static MEMORY_USAGE: KnownClass = KnownClass::new("java/lang/management/MemoryUsage");
pub(crate) const MEMORY_USAGE_NEW: &str = "(JJJJ)V";

pub(crate) static POOL_BEAN: KnownClass = KnownClass::new("java/lang/management/MemoryPoolMXBean");
pub(crate) static POOL: KnownClass = KnownClass::new("sun/management/MemoryPoolImpl");
pub(crate) const POOL_NEW: &str = "(Ljava/lang/String;ZJJ)V";
pub(crate) static POOL_NAME: KnownField = POOL.field("name");
pub(crate) static USAGE_SENSOR: KnownField = POOL.field("usageSensor");
pub(crate) static COLLECTION_SENSOR: KnownField = POOL.field("gcSensor");

static SENSOR: KnownClass = KnownClass::new("sun/management/Sensor");
pub(crate) static SENSOR_TRIGGER: KnownMethod =
    SENSOR.method("trigger", "(ILjava/lang/management/MemoryUsage;)V");
pub(crate) static SENSOR_CLEAR: KnownMethod = SENSOR.method("clear", "()V");

pub(crate) static MANAGER_BEAN: KnownClass =
    KnownClass::new("java/lang/management/MemoryManagerMXBean");
pub(crate) static MANAGER: KnownClass = KnownClass::new("sun/management/MemoryManagerImpl");
/// Its subclasses have such a constructor too.
pub(crate) const MANAGER_NEW: &str = "(Ljava/lang/String;)V";
pub(crate) static MANAGER_NAME: KnownField = MANAGER.field("name");
pub(crate) static COLLECTOR: KnownClass = KnownClass::new("sun/management/GarbageCollectorImpl");
/// Its subclass in `jdk.management`, a module that a program may do without.
pub(crate) static EXTENDED_COLLECTOR: KnownClass =
    KnownClass::new("com/sun/management/internal/GarbageCollectorExtImpl");
pub(crate) static GC_INFO_BUILDER: KnownMethod =
    EXTENDED_COLLECTOR.method("getGcInfoBuilder", "()Lcom/sun/management/internal/GcInfoBuilder;");
pub(crate) static SEND_GC_NOTIFICATION: KnownMethod = EXTENDED_COLLECTOR.method(
    "createGCNotification",
    "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V",
);
pub(crate) static GC_INFO: KnownClass = KnownClass::new("com/sun/management/GcInfo");
pub(crate) const GC_INFO_NEW: &str = "(Lcom/sun/management/internal/GcInfoBuilder;JJJ\
    [Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V";

pub(crate) static THREAD_INFO: KnownClass = KnownClass::new("java/lang/management/ThreadInfo");
pub(crate) const THREAD_INFO_NEW: &str = "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ\
    [Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V";

/// What a `ThreadInfo` takes beside a thread's status.
pub(crate) mod state_flags {
    pub(crate) const SUSPENDED: i32 = 0x10_0000;
    pub(crate) const IN_NATIVE: i32 = 0x40_0000;
}

/// A thread as JDK 25 dumps it.
pub(crate) mod snapshot {
    use super::{KnownClass, KnownField};
    use crate::library::java_threads::ObstacleKind;
    use crate::threads::Status;

    pub(crate) static CLASS: KnownClass = KnownClass::new("jdk/internal/vm/ThreadSnapshot");
    pub(crate) static NAME: KnownField = CLASS.field("name");
    pub(crate) static STATUS: KnownField = CLASS.field("threadStatus");
    /// That of a live thread, by the ordinal of its `Thread.State`.
    pub(crate) const STATUSES: [Option<Status>; 5] = {
        use Status::*;
        [None, Some(Runnable), Some(Blocked), Some(Waiting), Some(TimedWaiting)]
    };
    pub(crate) static STACK: KnownField = CLASS.field("stackTrace");
    pub(crate) static LOCKS: KnownField = CLASS.field("locks");
    pub(crate) static BLOCKER: KnownField = CLASS.field("blockerObject");
    /// An index into [`BLOCKER_TYPES`].
    pub(crate) static BLOCKER_TYPE: KnownField = CLASS.field("blockerTypeOrdinal");
    pub(crate) const BLOCKER_TYPES: [ObstacleKind; 3] =
        [ObstacleKind::Parking, ObstacleKind::Entering, ObstacleKind::Waiting];

    pub(crate) static LOCK: KnownClass =
        KnownClass::new("jdk/internal/vm/ThreadSnapshot$ThreadLock");
    pub(crate) static LOCK_DEPTH: KnownField = LOCK.field("depth");
    pub(crate) static LOCK_OBJECT: KnownField = LOCK.field("obj");
}

pub(crate) static COMMAND_INFO: KnownClass =
    KnownClass::new("com/sun/management/internal/DiagnosticCommandInfo");
/// With the class, name and action of the permission that a command needs, while there are any.
pub(crate) static COMMAND_INFO_NEW: ByRelease<(&str, &[Option<&str>])> = {
    const GUARDED: &str = "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;\
        Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/util/List;)V";
    const PLAIN: &str =
        "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/util/List;)V";
    let permission = &[Some("java.lang.management.ManagementPermission"), Some("monitor"), None];
    ByRelease([(17, (GUARDED, permission)), (25, (PLAIN, &[]))])
};
pub(crate) static ARGUMENT_INFO: KnownClass =
    KnownClass::new("com/sun/management/internal/DiagnosticCommandArgumentInfo");
pub(crate) const ARGUMENT_INFO_NEW: &str =
    "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZZZI)V";

pub(crate) static SYSTEM_PROPERTIES: KnownField = SYSTEM.field("props");
pub(crate) static GET_PROPERTY: KnownMethod =
    PROPERTIES.method("getProperty", "(Ljava/lang/String;)Ljava/lang/String;");
pub(crate) static RUN_FINALIZATION: KnownMethod = SYSTEM.method("runFinalization", "()V");
pub(super) static VM_SUPPORT: KnownClass = KnownClass::new("jdk/internal/vm/VMSupport");
pub(crate) static SERIALIZE_PROPERTIES: KnownMethod =
    VM_SUPPORT.method("serializePropertiesToByteArray", "()[B");

static ARRAYS: KnownClass = KnownClass::new("java/util/Arrays");
static AS_LIST: KnownMethod = ARRAYS.method("asList", "([Ljava/lang/Object;)Ljava/util/List;");

/// A `List` of an array's elements.
pub(crate) fn list_of<'t>(thread: &'t Thread, array: Object) -> Result<Value<'t>> {
    AS_LIST.call(thread, &[array.into()])
}
