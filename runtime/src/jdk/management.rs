//! `java.lang.management`.

use super::lang::THREAD;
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

pub(crate) static MANAGER_BEAN: KnownClass =
    KnownClass::new("java/lang/management/MemoryManagerMXBean");
static MANAGER: KnownClass = KnownClass::new("sun/management/MemoryManagerImpl");
pub(crate) static MANAGER_NAME: KnownField = MANAGER.field("name");
pub(crate) static COLLECTOR: KnownClass = KnownClass::new("sun/management/GarbageCollectorImpl");
/// Its subclass in `jdk.management`, a module that a program may do without.
pub(crate) const EXTENDED_COLLECTOR: &str = "com/sun/management/internal/GarbageCollectorExtImpl";
pub(crate) const COLLECTOR_NEW: &str = "(Ljava/lang/String;)V";

pub(crate) static THREAD_INFO: KnownClass = KnownClass::new("java/lang/management/ThreadInfo");
pub(crate) const THREAD_INFO_NEW: &str =
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;)V";
pub(crate) static THREAD_ID: KnownField = THREAD.field("tid");
pub(crate) static PARK_BLOCKER: KnownField = THREAD.field("parkBlocker");

pub(crate) static OWNABLE_SYNCHRONIZER: KnownClass =
    KnownClass::new("java/util/concurrent/locks/AbstractOwnableSynchronizer");
pub(crate) static EXCLUSIVE_OWNER: KnownField = OWNABLE_SYNCHRONIZER.field("exclusiveOwnerThread");
