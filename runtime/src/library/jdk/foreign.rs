//! The foreign function API, and how it describes where a call's values go.

use oatmill_compiler::jit::foreign::Place;

use crate::classes::jdk::{KnownClass, KnownField};

pub(crate) static ENTRY_POINT: KnownClass =
    KnownClass::new("jdk/internal/foreign/abi/NativeEntryPoint");
/// We keep the record of a method there.
pub(crate) static DOWNCALL_STUB: KnownField = ENTRY_POINT.field("downcallStubAddress");

static METHOD_TYPE: KnownClass = KnownClass::new("java/lang/invoke/MethodType");
pub(crate) static PARAMETER_TYPES: KnownField = METHOD_TYPE.field("ptypes");
pub(crate) static RESULT_TYPE: KnownField = METHOD_TYPE.field("rtype");
pub(crate) static HANDLE_TYPE: KnownField = super::invoke::METHOD_HANDLE.field("type");

static CALL_REGISTERS: KnownClass =
    KnownClass::new("jdk/internal/foreign/abi/UpcallLinker$CallRegs");
pub(crate) static UPCALL_ARGS: KnownField = CALL_REGISTERS.field("argRegs");
pub(crate) static UPCALL_RESULTS: KnownField = CALL_REGISTERS.field("retRegs");

static STORAGE: KnownClass = KnownClass::new("jdk/internal/foreign/abi/VMStorage");
/// An index into [`STORAGE_TYPES`].
pub(crate) static STORAGE_TYPE: KnownField = STORAGE.field("type");
pub(crate) static STORAGE_SIZE: KnownField = STORAGE.field("segmentMaskOrSize");
pub(crate) static STORAGE_INDEX: KnownField = STORAGE.field("indexOrOffset");

#[derive(Clone, Copy)]
pub(crate) enum StorageType {
    Integer,
    Vector,
    Stack,
    /// Its index is into [`PLACEHOLDERS`].
    Placeholder,
}

pub(crate) const PLACEHOLDERS: [Place; 3] =
    [Place::Target, Place::ReturnBuffer, Place::CapturedState];

cfg_select! {
    target_arch = "x86_64" => {
        /// The third is the x87's, which the JDK never uses.
        pub(crate) const STORAGE_TYPES: &[StorageType] = {
            use StorageType::*;
            &[Integer, Vector, Vector, Stack, Placeholder]
        };
        /// The indexes of the integer registers, in the order in which C uses them.
        pub(crate) const ARG_REGISTERS: &[u32] = &[7, 6, 2, 1, 8, 9];
        pub(crate) const RESULT_REGISTERS: &[u32] = &[0, 2];
        /// What an argument in any other is.
        pub(crate) const OTHER_REGISTER: Place = Place::FloatCount;
    }
    target_arch = "aarch64" => {
        pub(crate) const STORAGE_TYPES: &[StorageType] = {
            use StorageType::*;
            &[Integer, Vector, Stack, Placeholder]
        };
        pub(crate) const ARG_REGISTERS: &[u32] = &[0, 1, 2, 3, 4, 5, 6, 7];
        pub(crate) const RESULT_REGISTERS: &[u32] = &[0, 1];
        pub(crate) const OTHER_REGISTER: Place = Place::ResultAddress;
    }
}
