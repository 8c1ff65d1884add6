//! The foreign function API. Memory segments need nothing of the VM.

use super::table::Unused;
use super::{Native, natives};
use crate::library::foreign;
use crate::library::prelude::*;

// What a stub does with a return buffer and with `errno` follows from the places of its arguments.
pub(super) const NATIVES: &[Native] = natives! {
    "jdk/internal/foreign/abi/NativeEntryPoint" {
        "freeDowncallStub0" => |_: &Thread| Ok(true),
        "makeDowncallStub" =>
            |thread: &Thread, ty, _: Unused, args, results, _: Unused, _: Unused, has_transition| {
                let stub = foreign::make_downcall(thread, ty, (args, results), has_transition)?;
                Ok(i64::from(stub.record().bits()))
            },
        "registerNatives" => |_: &Thread| Ok(()),
    }
    "jdk/internal/foreign/abi/UpcallLinker" {
        "makeUpcallStub" => |thread: &Thread, handle, _: Unused, registers| {
            foreign::make_upcall(thread, handle, registers).map(i64::from)
        },
        "registerNatives" => |_: &Thread| Ok(()),
    }
    "jdk/internal/foreign/abi/UpcallStubs" {
        "freeUpcallStub0" => |_: &Thread, address| Ok(foreign::free_upcall(address)),
        "registerNatives" => |_: &Thread| Ok(()),
    }
    "jdk/internal/vm/ForeignLinkerSupport" {
        "isSupported0" => |_: &Thread| Ok(true),
    }
};
