//! The aarch64 code that serves the common case of a helper or a stub without saving every register.
//! Each goes on to [`slow`] with its arguments intact.

use std::arch::naked_asm;
use std::mem::offset_of;

use oatmill_model::Helper;
use oatmill_model::layout::{
    ArrayHeader, ClassRecord, DispatchCache, OBJECT_ALIGNMENT, REFERENCE_SHIFT, SlotRecord,
    ThreadRecord,
};

use super::{locks, slow};
use crate::execution::code::dispatch::{HASH_FACTOR, HASH_SHIFT, Overflow};
use crate::execution::code::machine::stubs::Routine;
use crate::execution::code::serve::Entry;

/// What stands between compiled code and a leaf helper.
pub(crate) const CALL_LEAF: Option<Routine> = Some(call_leaf);

const STATE: usize = offset_of!(SlotRecord, state);

// The code below leaves out these offsets, and has the shift of a reference as a number.
const _: () = assert!(REFERENCE_SHIFT == 3);
const _: () = assert!(offset_of!(SlotRecord, value) == 0 && offset_of!(Overflow, mask) == 0);
const _: () = assert!(size_of::<Overflow>() == 8);

pub(crate) fn fast_path(helper: Helper) -> Option<Routine> {
    Some(match helper {
        Helper::Initialize => initialize,
        Helper::LoadString => load_string,
        Helper::LoadMirror => load_mirror::<{ Helper::LoadMirror as usize }, 0>,
        Helper::GetClass => load_mirror::<{ Helper::GetClass as usize }, REFERENCE_SHIFT>,
        Helper::NewObject => new_object,
        Helper::NewArray => new_array,
        Helper::CheckCast => check_cast,
        Helper::InstanceOf => instance_of::<{ Helper::InstanceOf as usize }>,
        Helper::Catches => instance_of::<{ Helper::Catches as usize }>,
        Helper::CheckStore => check_store,
        Helper::MonitorEnter => locks::enter,
        Helper::MonitorExit => locks::exit,
        _ => return None,
    })
}

/// A function that may go to the label 9 to leave the job to Rust. A conditional branch would not
/// reach that far.
macro_rules! attempt {
    ($entry:expr, [$($line:expr),* $(,)?] $(, $name:ident = $value:expr)* $(,)?) => {
        naked_asm!(
            $($line,)*
            "9: b {slow}",
            slow = sym slow::<{ $entry }>,
            $($name = const $value,)*
        )
    };
}

#[unsafe(naked)]
extern "C" fn initialize() {
    attempt!(
        Helper::Initialize as usize,
        ["ldr w16, [x0, {state}]; cbz w16, 9f; ret"],
        state = STATE
    )
}

#[unsafe(naked)]
extern "C" fn load_string() {
    attempt!(Helper::LoadString as usize, ["ldr w8, [x2]; cbz w8, 9f; mov w2, w8; ret"])
}

/// Both an object and a class slot start with a class record. `SHIFT` makes the argument an address.
#[unsafe(naked)]
extern "C" fn load_mirror<const HELPER: usize, const SHIFT: u32>() {
    attempt!(
        HELPER,
        [
            "lsl x8, x2, {shift}; ldr w8, [x8]; cbz w8, 9f",
            "ldr w8, [x8, {mirror}]; cbz w8, 9f",
            "mov w2, w8; ret"
        ],
        shift = SHIFT,
        mirror = offset_of!(ClassRecord, mirror),
    )
}

/// A function that puts a size in `x9`, allocates as inline code does, and then finishes `x8`.
macro_rules! allocation {
    ($helper:ident, [$($measure:literal),*], [$($finish:literal),*] $(, $name:ident = $value:expr)*) => {
        attempt!(
            Helper::$helper as usize,
            [
                $($measure,)*
                "ldr x8, [x21, {top}]; add x9, x9, x8",
                "ldrsw x10, [x2, {state}]; ldr x11, [x21, {end}]; and x10, x10, x11",
                "cmp x9, x10; b.hi 9f",
                "str x9, [x21, {top}]",
                "ldr w9, [x2]; str w9, [x8]",
                $($finish,)*
                "dmb ishst; lsr x2, x8, 3; ret",
            ],
            top = offset_of!(ThreadRecord, allocation_top),
            end = offset_of!(ThreadRecord, allocation_end),
            state = STATE,
            $($name = $value,)*
        )
    };
}

#[unsafe(naked)]
extern "C" fn new_object() {
    allocation!(NewObject, ["mov w9, w3"], [])
}

/// Rounding up also makes room for the padding before 8-byte elements.
#[unsafe(naked)]
extern "C" fn new_array() {
    allocation!(
        NewArray,
        ["mov w9, w3; lsl x9, x9, x4", "add x9, x9, {padded}; and x9, x9, -{unit}"],
        ["str w3, [x8, {length}]"],
        padded = size_of::<ArrayHeader>() + OBJECT_ALIGNMENT as usize - 1,
        unit = OBJECT_ALIGNMENT,
        length = offset_of!(ArrayHeader, length)
    )
}

/// A function that has `before` put a class record in `x8` and a key in `w9`, and searches that
/// class's overflow. It goes on at `after` with the answer in `w8`, or else at the label 8. An entry
/// is loaded whole, so that its answer is no older than its key.
macro_rules! lookup {
    ($entry:expr, [$($before:literal),*], [$($after:literal),*] $(, $name:ident = $value:expr)*) => {
        attempt!(
            $entry,
            [
                $($before,)*
                "ldr w8, [x8, {cache}]; ldr w8, [x8, {overflow}]; cbz w8, 8f",
                "movz w17, {factor} & 0xffff; movk w17, {factor} >> 16, lsl 16",
                "mul w17, w17, w9; lsr w17, w17, {shift}",
                "2: ldr w16, [x8]; and w17, w17, w16; add w17, w17, 8",
                "ldr x16, [x8, x17]; cbz w16, 8f",
                "cmp w16, w9; b.ne 2b",
                "lsr x8, x16, 32",
                $($after,)*
            ],
            cache = offset_of!(ClassRecord, dispatch_cache),
            overflow = offset_of!(DispatchCache, overflow),
            factor = HASH_FACTOR,
            shift = HASH_SHIFT,
            $($name = $value,)*
        )
    };
}

/// Where a call goes whose callee was not in its entry of the dispatch cache. A slot whose `state`
/// is no key is not yet linked, and there may then be no receiver.
#[unsafe(naked)]
pub(crate) extern "C" fn link() {
    lookup!(
        Entry::Link.number(),
        [
            "ldr w8, [x21, {callee}]; ldr w9, [x8, {state}]; tbz w9, 0, 8f",
            "lsl x8, x2, 3; ldr w8, [x8]"
        ],
        ["str w8, [x21, {callee}]; ldr w16, [x8]; br x16", "8:"],
        callee = offset_of!(ThreadRecord, callee),
        state = STATE
    )
}

/// A preserving helper that asks whether the class in `w8` is a subtype of that in `w9`. `before`
/// loads those, or goes to the label 6 for yes, or to 7 with an answer in `w8`. `after` has the
/// answer there, and may leave the job to Rust at the label 8.
macro_rules! type_test {
    ($helper:expr, [$($before:literal),*], [$($after:literal),*] $(, $name:ident = $value:expr)*) => {
        lookup!(
            $helper,
            ["stp x8, x9, [sp, -16]!", $($before,)* "cmp w8, w9; b.eq 6f"],
            [
                "7:", $($after,)* "ldp x8, x9, [sp], 16; ret",
                "6: mov w8, 1; b 7b",
                "8: ldp x8, x9, [sp], 16"
            ]
            $(, $name = $value)*
        )
    };
}

#[unsafe(naked)]
extern "C" fn check_cast() {
    type_test!(
        Helper::CheckCast as usize,
        ["cbz w0, 6f; lsl x8, x0, 3; ldr w8, [x8]; ldr w9, [x1]"],
        ["cbz w8, 8f"]
    )
}

#[unsafe(naked)]
extern "C" fn instance_of<const HELPER: usize>() {
    type_test!(
        HELPER,
        ["mov w8, w0; cbz w0, 7f; lsl x8, x0, 3; ldr w8, [x8]; ldr w9, [x1]"],
        ["str w8, [x21, {result}]"],
        result = offset_of!(ThreadRecord, result)
    )
}

#[unsafe(naked)]
extern "C" fn check_store() {
    type_test!(
        Helper::CheckStore as usize,
        [
            "cbz w1, 6f; lsl x8, x1, 3; ldr w8, [x8]; lsl x16, x0, 3",
            "ldr w16, [x16]; ldr w9, [x16, {component}]; ldr w16, [x16, {offset}]",
            "ldr w16, [x8, x16]; cmp w16, w9; b.eq 6f"
        ],
        ["cbz w8, 8f"],
        component = offset_of!(ClassRecord, component),
        offset = offset_of!(ClassRecord, component_offset)
    )
}

/// Calls the C function in `x17` with a method's arguments.
#[unsafe(naked)]
extern "C" fn call_leaf() {
    naked_asm!(
        "stp x29, x30, [sp, -16]!; mov x29, sp",
        "mov x0, x2; mov x1, x3; mov x2, x4; mov x3, x5; mov x4, x6; mov x5, x7",
        "blr x17",
        "mov x2, x0; ldp x29, x30, [sp], 16; ret",
    )
}

/// Tries the shortcut in `x17`, which gets the thread after five arguments.
#[unsafe(naked)]
pub(crate) extern "C" fn try_shortcut() {
    attempt!(
        Entry::Native.number(),
        [
            "stp x29, x30, [sp, -64]!; mov x29, sp",
            "stp x2, x3, [sp, 16]; stp x4, x5, [sp, 32]; stp x6, x7, [sp, 48]",
            "mov x0, x2; mov x1, x3; mov x2, x4; mov x3, x5; mov x4, x6; mov x5, x21",
            "blr x17; tbnz x0, 63, 2f",
            "mov x2, x0; ldp x29, x30, [sp], 64; ret",
            "2: ldp x2, x3, [sp, 16]; ldp x4, x5, [sp, 32]; ldp x6, x7, [sp, 48]",
            "ldp x29, x30, [sp], 64",
        ]
    )
}

/// Goes to the C function whose address `x17` points at, once that is known.
#[unsafe(naked)]
pub(crate) extern "C" fn try_function() {
    attempt!(Entry::Bridge.number(), ["ldr x16, [x17]; cbz x16, 9f; br x16"])
}

/// Asks the function in `x17` where a call of an adapter goes, and goes there.
#[unsafe(naked)]
pub(crate) extern "C" fn try_forwarding() {
    attempt!(
        Entry::Native.number(),
        [
            "stp x29, x30, [sp, -128]!; mov x29, sp",
            "stp x2, x3, [sp, 16]; stp x4, x5, [sp, 32]; stp x6, x7, [sp, 48]",
            "stp d0, d1, [sp, 64]; stp d2, d3, [sp, 80]; stp d4, d5, [sp, 96]; stp d6, d7, [sp, 112]",
            "ldr w0, [x21, {callee}]; add x1, sp, 16; blr x17",
            "ldp x2, x3, [sp, 16]; ldp x4, x5, [sp, 32]; ldp x6, x7, [sp, 48]",
            "ldp d0, d1, [sp, 64]; ldp d2, d3, [sp, 80]; ldp d4, d5, [sp, 96]; ldp d6, d7, [sp, 112]",
            "ldp x29, x30, [sp], 128; cbz w0, 2f",
            "str w0, [x21, {callee}]; mov w0, w0; ldr w16, [x0]; br x16",
            "2:",
        ],
        callee = offset_of!(ThreadRecord, callee)
    )
}
