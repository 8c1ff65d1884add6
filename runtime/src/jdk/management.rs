//! `java.lang.management`.

use super::{KnownClass, KnownField, KnownMethod};

/// How many functions HotSpot's `jmmInterface` has at most, and which of them is `GetVersion`.
pub(crate) const INTERFACE_LENGTH: usize = 64;
pub(crate) const GET_VERSION_INDEX: usize = 2;

static VM: KnownClass = KnownClass::new("sun/management/VMManagementImpl");
/// The optional features that we have.
pub(crate) static SUPPORTED: [KnownField; 2] =
    [VM.field("currentThreadCpuTimeSupport"), VM.field("otherThreadCpuTimeSupport")];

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
pub(crate) const THREAD_INFO_NEW: &str =
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;)V";
