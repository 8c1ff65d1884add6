//! What `MonitorEnter` and `MonitorExit` do on x86_64 without Rust: all but making a monitor,
//! sleeping and waking. The object is in `rdi`, and every register survives.

use std::arch::naked_asm;
use std::mem::offset_of;

use oatmill_model::Helper;
use oatmill_model::layout::{ObjectHeader, ThreadRecord};

use super::slow;
use crate::threads::{LockWord, MonitorRecord, Thread};

/// Both parts start with the thread's `lock_id` in `edx`, and may jump to `9f` to leave the job to
/// Rust.
///
/// `thin` has the lock word in `eax`, and leaves the next one in `ecx`. `inflated` has the
/// monitor's address in `rcx` and its owner in `eax`, with the zero flag set if there is none. It
/// leaves the next owner in `edx`, or jumps to `8b` if that stays.
macro_rules! lock_stub {
    ($name:ident, $helper:ident, $count:literal, thin: [$($thin:literal,)*], inflated: [$($inflated:literal,)*],) => {
        #[unsafe(naked)]
        pub(super) extern "C" fn $name() {
            naked_asm!(
                "push rax",
                "push rcx",
                "push rdx",
                "test rdi, rdi",
                "jz 9f",
                "mov eax, [rdi * 8 + {lock}]",
                "mov edx, [r15 + {lock_id}]",
                "test al, {inflated}",
                "jnz 2f",
                $($thin,)*
                "lock cmpxchg [rdi * 8 + {lock}], ecx",
                "jne 9f",
                concat!("8: ", $count, " dword ptr [r15 + {held_locks}]"),
                "pop rdx",
                "pop rcx",
                "pop rax",
                "ret",
                "2: lea ecx, [rax - {inflated}]",
                "mov eax, [rcx + {owner}]",
                "and eax, ~{tell}",
                $($inflated,)*
                "lock cmpxchg [rcx + {owner}], edx",
                "je 8b",
                "9: pop rdx",
                "pop rcx",
                "pop rax",
                "jmp {slow}",
                lock = const offset_of!(ObjectHeader, lock),
                lock_id = const offset_of!(ThreadRecord, lock_id),
                held_locks = const offset_of!(Thread, held_locks),
                inflated = const LockWord::INFLATED,
                reentry = const LockWord::ONE_REENTRY,
                most_reentries = const LockWord::MOST_REENTRIES,
                owner = const offset_of!(MonitorRecord, owner),
                reentries = const offset_of!(MonitorRecord, reentries),
                tell = const MonitorRecord::TELL,
                slow = sym slow::<{ Helper::$helper as usize }>,
            )
        }
    };
}

lock_stub! {
    enter, MonitorEnter, "inc",
    thin: [
        "mov ecx, edx",
        "test eax, eax",
        "jz 3f",
        // What differs from the `lock_id` is the count of reentries, if the thread is the owner.
        "xor ecx, eax",
        "test ecx, ~{most_reentries}",
        "jnz 9f",
        "cmp ecx, {most_reentries}",
        "je 9f",
        "lea ecx, [rax + {reentry}]",
        "3:",
    ],
    inflated: [
        "jz 4f",
        "cmp eax, edx",
        "jne 9f",
        "inc dword ptr [rcx + {reentries}]",
        "jmp 8b",
        "4:",
    ],
}

lock_stub! {
    exit, MonitorExit, "dec",
    thin: [
        "mov ecx, edx",
        "xor ecx, eax",
        "jz 3f",
        "test ecx, ~{most_reentries}",
        "jnz 9f",
        "lea ecx, [rax - {reentry}]",
        "3:",
    ],
    inflated: [
        "cmp eax, edx",
        "jne 9f",
        "xor edx, edx",
        "cmp [rcx + {reentries}], edx",
        "je 4f",
        "dec dword ptr [rcx + {reentries}]",
        "jmp 8b",
        "4:",
    ],
}
