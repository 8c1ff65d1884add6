//! Calls of C. A stub is the code of a method, which `MethodHandle.linkToNative` calls.

use std::sync::{LazyLock, Mutex};

use oatmill_compiler::jit::foreign::{Downcall, Transitions};
use rustc_hash::FxHashMap;

use super::{install, shape, throw_no_room};
use crate::execution::stack::ForeignFrame;
use crate::ground::state;
use crate::library::jdk::foreign::ENTRY_POINT;
use crate::library::prelude::*;
use crate::library::{LIBRARY, invoke};

state! {
    made: LazyLock<Mutex<FxHashMap<Downcall, Method>>> = LazyLock::new(Mutex::default),
}

/// `ty` is a `MethodType`, and `args` and `results` are arrays of `VMStorage`.
pub(crate) fn make_downcall(
    thread: &Thread,
    ty: Object,
    (args, results): (Object, Object),
    has_transition: bool,
) -> Result<Method> {
    let call = Downcall { shape: shape::read(thread, ty, args, results), has_transition };
    let made = || LIBRARY.foreign.downcalls.made.lock().unwrap();
    if let Some(&known) = made().get(&call) {
        return Ok(known);
    }
    let transitions = Transitions {
        leave: (ForeignFrame::leave as *const ()).expose_provenance(),
        come_back: (ForeignFrame::come_back as *const ()).expose_provenance(),
        room: size_of::<ForeignFrame>() as u32,
        capture_errno: (capture_errno as *const ()).expose_provenance(),
    };
    let entry = install(|target, address| {
        call.compile(target, &transitions, address.into()).expect("Cranelift takes any shape")
    });
    let entry = entry.ok_or_else(|| throw_no_room(thread, "downcall"))?;
    let spell = |kind: Kind| ["I", "J", "F", "D", "Ljava/lang/Object;"][kind as usize].as_bytes();
    let params = call.shape.args.iter().map(|arg| spell(arg.0));
    let result = call.shape.result_kind.map_or(&b"V"[..], spell);
    let pieces = Vec::from_iter([&b"("[..]].into_iter().chain(params).chain([&b")"[..], result]));
    let host = ENTRY_POINT.load(thread)?;
    let stub = Method::stub(thread, host, invoke::keep_type(host, &pieces), entry)?;
    Ok(*made().entry(call).or_insert(stub))
}

/// # Safety
///
/// The JDK has checked that there is room at `place`.
unsafe extern "C" fn capture_errno(place: *mut i32) {
    // SAFETY: see above.
    unsafe { place.write_unaligned(*libc::__errno_location()) };
}
