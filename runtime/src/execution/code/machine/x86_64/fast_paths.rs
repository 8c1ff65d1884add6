//! The x86_64 code that serves the common case of a helper or a stub without saving every register.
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

/// A leaf helper needs no adapter, since C takes its arguments where a method does.
pub(crate) const CALL_LEAF: Option<Routine> = None;

const STATE: usize = offset_of!(SlotRecord, state);

// The code below leaves out these offsets, and has the scale of a reference as a number.
const _: () = assert!(REFERENCE_SHIFT == 3);
const _: () = assert!(offset_of!(SlotRecord, value) == 0 && offset_of!(Overflow, mask) == 0);

pub(crate) fn fast_path(helper: Helper) -> Option<Routine> {
    Some(match helper {
        Helper::Initialize => initialize,
        Helper::LoadString => load_string,
        Helper::LoadMirror => load_mirror::<{ Helper::LoadMirror as usize }, 1>,
        Helper::GetClass => load_mirror::<{ Helper::GetClass as usize }, 8>,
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

#[unsafe(naked)]
extern "C" fn initialize() {
    naked_asm!(
        "cmp dword ptr [rdi + {state}], 0",
        "je {slow}",
        "ret",
        state = const STATE,
        slow = sym slow::<{ Helper::Initialize as usize }>,
    )
}

#[unsafe(naked)]
extern "C" fn load_string() {
    naked_asm!(
        "mov eax, [rdi]",
        "test eax, eax",
        "jz {slow}",
        "ret",
        slow = sym slow::<{ Helper::LoadString as usize }>,
    )
}

/// Both an object and a class slot start with a class record. `SCALE` makes the argument an address.
#[unsafe(naked)]
extern "C" fn load_mirror<const HELPER: usize, const SCALE: u32>() {
    naked_asm!(
        "mov eax, [rdi * {scale}]",
        "test eax, eax",
        "jz {slow}",
        "mov eax, [rax + {mirror}]",
        "test eax, eax",
        "jz {slow}",
        "ret",
        scale = const SCALE,
        mirror = const offset_of!(ClassRecord, mirror),
        slow = sym slow::<HELPER>,
    )
}

/// A function that puts a size in `rcx`, allocates as inline code does, and then finishes `rax`.
macro_rules! allocation {
    ($helper:ident, [$($measure:literal),*], [$($finish:literal),*] $(, $name:ident = $value:expr)*) => {
        naked_asm!(
            $($measure,)*
            "mov rax, [r15 + {top}]",
            "add rcx, rax",
            "movsxd r8, dword ptr [rdi + {state}]",
            "and r8, [r15 + {end}]",
            "cmp rcx, r8",
            "ja {slow}",
            "mov [r15 + {top}], rcx",
            "mov ecx, [rdi]",
            "mov [rax], ecx",
            $($finish,)*
            "shr rax, 3",
            "ret",
            top = const offset_of!(ThreadRecord, allocation_top),
            end = const offset_of!(ThreadRecord, allocation_end),
            state = const STATE,
            slow = sym slow::<{ Helper::$helper as usize }>,
            $($name = const $value,)*
        )
    };
}

#[unsafe(naked)]
extern "C" fn new_object() {
    allocation!(NewObject, ["mov ecx, esi"], [])
}

/// Rounding up also makes room for the padding before 8-byte elements.
#[unsafe(naked)]
extern "C" fn new_array() {
    allocation!(
        NewArray,
        [
            "mov ecx, edx",
            "mov eax, esi",
            "shl rax, cl",
            "lea rcx, [rax + {padded}]",
            "and rcx, -{unit}"
        ],
        ["mov [rax + {length}], esi"],
        padded = size_of::<ArrayHeader>() + OBJECT_ALIGNMENT as usize - 1,
        unit = OBJECT_ALIGNMENT,
        length = offset_of!(ArrayHeader, length)
    )
}

/// A function that has `before` put a class record in `rax` and a key in `r10`, and searches that
/// class's overflow. It goes on at `after` with the answer in `rax`, or else at the label 8.
macro_rules! lookup {
    ([$($before:literal),*], [$($after:literal),*], $($operands:tt)*) => {
        naked_asm!(
            $($before,)*
            "mov eax, [rax + {cache}]",
            "mov eax, [rax + {overflow}]",
            "test eax, eax",
            "jz 8f",
            "imul r11d, r10d, {factor}",
            "shr r11d, {shift}",
            "2: and r11d, [rax]",
            "add r11d, 8",
            "cmp dword ptr [rax + r11 + {entries} - 8], 0",
            "je 8f",
            "cmp [rax + r11 + {entries} - 8], r10d",
            "jne 2b",
            "mov eax, [rax + r11 + {entries} - 4]",
            $($after,)*
            cache = const offset_of!(ClassRecord, dispatch_cache),
            overflow = const offset_of!(DispatchCache, overflow),
            entries = const size_of::<Overflow>(),
            factor = const HASH_FACTOR,
            shift = const HASH_SHIFT,
            $($operands)*
        )
    };
}

/// Where a call goes whose callee was not in its entry of the dispatch cache. A slot whose `state`
/// is no key is not yet linked, and there may then be no receiver.
#[unsafe(naked)]
pub(crate) extern "C" fn link() {
    lookup!(
        ["mov eax, [r15 + {callee}]", "mov r10d, [rax + {state}]", "test r10b, 1", "jz 8f", "mov eax, [rdi * 8]"],
        ["mov [r15 + {callee}], eax", "mov eax, [rax]", "jmp rax", "8: jmp {slow}"],
        callee = const offset_of!(ThreadRecord, callee),
        state = const STATE,
        slow = sym slow::<{ Entry::Link.number() }>,
    )
}

/// Whether the class in `rax` is a subtype of that in `r10`. It answers 1, 0, or -1 if that is not
/// known, in `eax`, and changes only `r11` besides.
#[unsafe(naked)]
extern "C" fn is_subtype() {
    lookup!(["cmp eax, r10d", "je 7f"], ["ret", "7: mov eax, 1", "ret", "8: mov eax, -1", "ret"],)
}

/// A preserving helper that has `before` ask [`is_subtype`] or go to the label 7 with an answer,
/// and whose `after` sets the sign flag if Rust must take over.
macro_rules! type_test {
    ($helper:expr, [$($before:literal),*], [$($after:literal),*] $(, $name:ident = $value:expr)*) => {
        naked_asm!(
            "push rax",
            "push r10",
            "push r11",
            $($before,)*
            "call {is_subtype}",
            "7:",
            $($after,)*
            "pop r11",
            "pop r10",
            "pop rax",
            "js {slow}",
            "ret",
            is_subtype = sym is_subtype,
            slow = sym slow::<{ $helper }>,
            $($name = const $value,)*
        )
    };
}

#[unsafe(naked)]
extern "C" fn check_cast() {
    type_test!(
        Helper::CheckCast as usize,
        ["mov eax, 1", "test edi, edi", "jz 7f", "mov eax, [rdi * 8]", "mov r10d, [rsi]"],
        ["dec eax"]
    )
}

#[unsafe(naked)]
extern "C" fn instance_of<const HELPER: usize>() {
    type_test!(
        HELPER,
        ["mov eax, edi", "test edi, edi", "jz 7f", "mov eax, [rdi * 8]", "mov r10d, [rsi]"],
        ["mov [r15 + {result}], eax", "test eax, eax"],
        result = offset_of!(ThreadRecord, result)
    )
}

#[unsafe(naked)]
extern "C" fn check_store() {
    type_test!(
        Helper::CheckStore as usize,
        [
            "mov eax, 1",
            "test esi, esi",
            "jz 7f",
            "mov r11d, [rdi * 8]",
            "mov r10d, [r11 + {component}]",
            "mov r11d, [r11 + {offset}]",
            "add r11d, [rsi * 8]",
            "cmp [r11], r10d",
            "je 7f",
            "mov eax, [rsi * 8]"
        ],
        ["dec eax"],
        component = offset_of!(ClassRecord, component),
        offset = offset_of!(ClassRecord, component_offset)
    )
}

/// Tries the shortcut in `rax`, which gets the thread after five arguments. The frame is for `perf`.
#[unsafe(naked)]
pub(crate) extern "C" fn try_shortcut() {
    naked_asm!(
        "push rbp",
        "mov rbp, rsp",
        ".irp register, rdi, rsi, rdx, rcx, r8, r9",
        "push \\register",
        ".endr",
        "mov r9, r15",
        "call rax",
        "test rax, rax",
        "js 2f",
        "leave",
        "ret",
        "2:",
        ".irp register, r9, r8, rcx, rdx, rsi, rdi, rbp",
        "pop \\register",
        ".endr",
        "jmp {slow}",
        slow = sym slow::<{ Entry::Native.number() }>,
    )
}

/// Goes to the C function whose address `rax` points at, once that is known.
#[unsafe(naked)]
pub(crate) extern "C" fn try_function() {
    naked_asm!(
        "mov rax, [rax]",
        "test rax, rax",
        "jz {slow}",
        "jmp rax",
        slow = sym slow::<{ Entry::Bridge.number() }>,
    )
}

/// Asks the function in `rax` where a call of an adapter goes, and goes there.
#[unsafe(naked)]
pub(crate) extern "C" fn try_forwarding() {
    naked_asm!(
        ".irp register, r9, r8, rcx, rdx, rsi, rdi",
        "push \\register",
        ".endr",
        "mov edi, [r15 + {callee}]",
        "mov rsi, rsp",
        "sub rsp, 72",
        ".irp n, 0,1,2,3,4,5,6,7",
        "movq qword ptr [rsp + 8 * \\n], xmm\\n",
        ".endr",
        "call rax",
        ".irp n, 0,1,2,3,4,5,6,7",
        "movq xmm\\n, qword ptr [rsp + 8 * \\n]",
        ".endr",
        "add rsp, 72",
        ".irp register, rdi, rsi, rdx, rcx, r8, r9",
        "pop \\register",
        ".endr",
        "test eax, eax",
        "jz {slow}",
        "mov [r15 + {callee}], eax",
        "mov eax, [eax]",
        "jmp rax",
        callee = const offset_of!(ThreadRecord, callee),
        slow = sym slow::<{ Entry::Native.number() }>,
    )
}
