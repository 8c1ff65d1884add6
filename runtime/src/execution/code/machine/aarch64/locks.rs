//! What `MonitorEnter` and `MonitorExit` do on aarch64 without Rust: all but making a monitor,
//! sleeping and waking. The object is in `x0`, and every register survives.

use std::arch::naked_asm;
use std::mem::offset_of;

use oatmill_model::Helper;
use oatmill_model::layout::{ObjectHeader, ThreadRecord};

use super::slow;
use crate::threads::{LockWord, MonitorRecord, Thread};

/// Both parts start with the thread's `lock_id` in `w1` and a word in `w16`, and leave the next word
/// in `w2`. They may jump to `9f` to leave the job to Rust.
///
/// `thin` has the lock word. `inflated` has the owner of the monitor at `x3`, and jumps to `8b` if
/// that stays.
macro_rules! lock_stub {
    ($name:ident, $helper:ident, $count:literal, thin: [$($thin:literal,)*], inflated: [$($inflated:literal,)*],) => {
        #[unsafe(naked)]
        pub(super) extern "C" fn $name() {
            naked_asm!(
                "stp x1, x2, [sp, -32]!; str x3, [sp, 16]",
                "cbz w0, 9f",
                "ldr w1, [x21, {lock_id}]; lsl x17, x0, 3; add x17, x17, {lock}",
                "2: ldaxr w16, [x17]; tst w16, {inflated}; b.ne 4f",
                $($thin,)*
                "stlxr w16, w2, [x17]; cbnz w16, 2b",
                concat!("8: ldr w2, [x21, {held_locks}]; ", $count, " w2, w2, 1"),
                "str w2, [x21, {held_locks}]",
                "ldr x3, [sp, 16]; ldp x1, x2, [sp], 32; ret",
                "4: sub w3, w16, {inflated}; add x17, x3, {owner}",
                "5: ldaxr w16, [x17]",
                $($inflated,)*
                "stlxr w16, w2, [x17]; cbnz w16, 5b; b 8b",
                "9: ldr x3, [sp, 16]; ldp x1, x2, [sp], 32; b {slow}",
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
    enter, MonitorEnter, "add",
    thin: [
        "mov w2, w1; cbz w16, 3f",
        // What differs from the `lock_id` is the count of reentries, if the thread is the owner.
        "eor w2, w2, w16; tst w2, ~{most_reentries}; b.ne 9f",
        "cmp w2, {most_reentries}; b.eq 9f",
        "add w2, w16, {reentry}",
        "3:",
    ],
    inflated: [
        "mov w2, w1; cbz w16, 6f",
        "and w16, w16, ~{tell}; cmp w16, w1; b.ne 9f",
        "ldr w2, [x3, {reentries}]; add w2, w2, 1; str w2, [x3, {reentries}]; b 8b",
        "6:",
    ],
}

lock_stub! {
    exit, MonitorExit, "sub",
    thin: [
        "eor w2, w1, w16; cbz w2, 3f",
        "tst w2, ~{most_reentries}; b.ne 9f",
        "sub w2, w16, {reentry}",
        "3:",
    ],
    inflated: [
        "and w2, w16, ~{tell}; cmp w2, w1; b.ne 9f",
        "ldr w2, [x3, {reentries}]; cbz w2, 6f",
        "sub w2, w2, 1; str w2, [x3, {reentries}]; b 8b",
        "6: tst w16, {tell}; b.ne 9f",
    ],
}
