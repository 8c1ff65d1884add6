//! The foreign function API. Memory segments need nothing of the VM, and calls are refused.

use super::{Native, natives};
use crate::library::prelude::*;

pub(super) const NATIVES: &[Native] = natives! {
    "jdk/internal/foreign/abi/NativeEntryPoint" {
        "makeDowncallStub" => |thread: &Thread| refuse(thread, "downcalls"),
        "registerNatives" => |_: &Thread| Ok(()),
    }
    "jdk/internal/foreign/abi/UpcallLinker" {
        "makeUpcallStub" => |thread: &Thread| refuse(thread, "upcalls"),
        "registerNatives" => |_: &Thread| Ok(()),
    }
    // So the linker's layouts and lookups work, and only a call meets our error.
    "jdk/internal/vm/ForeignLinkerSupport" {
        "isSupported0" => |_: &Thread| Ok(true),
    }
};

fn refuse(thread: &Thread, calls: &str) -> Result<()> {
    let message = format_args!("oatmill lacks the {calls} of the foreign function API; JNI works");
    Err(Exception::UNSUPPORTED_OPERATION.throw(thread, message))
}
