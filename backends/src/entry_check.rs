//! The few instructions ahead of a method's prologue that compare the stack pointer with the
//! thread's limit.
//!
//! They are encoded by hand because here no frame exists yet: the stub that they call on failure
//! finds the arguments where the caller left them, and an overflow is thrown as if by the call.
//! The check costs the register allocator nothing, and doubles as the safepoint of recursion.

use std::mem::offset_of;

use oatmill_ir::ArenaVec;
use oatmill_model::Isa;
use oatmill_model::layout::{STACK_SLACK, ThreadRecord};

const LIMIT: u32 = offset_of!(ThreadRecord, stack_limit) as u32;
const STUB: u32 = offset_of!(ThreadRecord, enter_stub) as u32;
const PAGE_SHIFT: u32 = 12;
/// No check has more bytes.
pub(crate) const MAX_SIZE: usize = 28;

/// Whether a frame is so large that even a method that calls no other must check.
pub(crate) fn exceeds_slack(frame_size: u32) -> bool {
    frame_size > STACK_SLACK
}

/// Appends the check for a frame of this size. The stub returns to its end.
pub(crate) fn encode(code: &mut ArenaVec<'_, u8>, isa: Isa, frame_size: u32) {
    let pages = if exceeds_slack(frame_size) { frame_size.div_ceil(1 << PAGE_SHIFT) } else { 0 };
    [x86_64, aarch64, riscv64, s390x][isa as usize](code, pages);
}

/// The instruction to pad with.
pub(crate) fn nop(isa: Isa) -> &'static [u8] {
    [&[0x90][..], &[0x1f, 0x20, 0x03, 0xd5], &[0x13, 0, 0, 0], &[0x07, 0x00]][isa as usize]
}

fn x86_64(code: &mut ArenaVec<'_, u8>, pages: u32) {
    if pages == 0 {
        code.extend([0x49, 0x3b, 0x27]); // cmp rsp, [r15]
    } else {
        code.extend([0x48, 0x8d, 0x84, 0x24]); // lea rax, [rsp - size]
        code.extend((pages << PAGE_SHIFT).wrapping_neg().to_le_bytes());
        code.extend([0x49, 0x3b, 0x07]); // cmp rax, [r15]
    }
    const { assert!(LIMIT == 0) };
    code.extend([0x77, 4]); // ja body
    code.extend([0x41, 0xff, 0x57, STUB as u8]); // call [r15 + STUB]
}

fn aarch64(code: &mut ArenaVec<'_, u8>, pages: u32) {
    assert!(pages < 1 << 12, "a frame exceeds 16 MiB");
    let load_x16 = |offset: u32| 0xf940_02b0 | (offset / 8) << 10; // ldr x16, [x21, offset]
    let compare: &[u32] = match pages {
        0 => &[0xeb30_63ff],                            // cmp sp, x16
        _ => &[0xd140_03f1 | pages << 10, 0xeb10_023f], // sub x17, sp, size; cmp x17, x16
    };
    let call = [
        0x5400_0088, // b.hi body
        load_x16(STUB),
        0x1000_0051, // adr x17, body
        0xd61f_0200, // br x16
    ];
    code.extend(
        [load_x16(LIMIT)].iter().chain(compare).chain(&call).flat_map(|word| word.to_le_bytes()),
    );
}

fn riscv64(code: &mut ArenaVec<'_, u8>, pages: u32) {
    let load_t6 = |offset: u32| 0x0005_3f83 | offset << 20; // ld t6, offset(a0)
    let compare: &[u32] = match pages {
        0 => &[0x002f_e663], // bltu t6, sp, body
        _ => &[
            0x0000_0f37 | pages << PAGE_SHIFT, // lui t5, size
            0x41e1_0f33,                       // sub t5, sp, t5
            0x01ef_e663,                       // bltu t6, t5, body
        ],
    };
    let call = [load_t6(STUB), 0x000f_8f67]; // jalr t5, t6
    code.extend(
        [load_t6(LIMIT)].iter().chain(compare).chain(&call).flat_map(|word| word.to_le_bytes()),
    );
}

fn s390x(code: &mut ArenaVec<'_, u8>, pages: u32) {
    let mut register = 15;
    if pages != 0 {
        register = 1;
        code.extend([0xb9, 0x04, 0x00, 0x1f]); // lgr r1, r15
        code.extend([0xc2, 0x18]); // agfi r1, -size
        code.extend((pages << PAGE_SHIFT).wrapping_neg().to_be_bytes());
    }
    code.extend([0xe3, register << 4, 0x20, LIMIT as u8, 0x00, 0x21]); // clg register, LIMIT(r2)
    code.extend([0xa7, 0x24, 0x00, 0x06]); // jh body
    code.extend([0xe3, 0x10, 0x20, STUB as u8, 0x00, 0x04]); // lg r1, STUB(r2)
    code.extend([0x0d, 0x01]); // basr r0, r1
}
