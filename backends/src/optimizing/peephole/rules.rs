//! The runs of instructions that have a shorter form.
//!
//! | Cranelift's | Ours |
//! |---|---|
//! | `lea a, [symbol]`, `mov a, [a]` | `mov a, [symbol]` |
//! | `lea a, [symbol]` | the same in 32 bits |
//! | `mov a, r15`, a load of `a` from `[a + n]` | a load from `[r15 + n]` |
//! | `add rsp, n`, `mov rsp, rbp`, `pop rbp` | `leave` |
//! | a call that does not return, `ud2` | the call |
//! | `add a, -1` and the like, with four bytes of constant | the same with one |
//! | anything with `[rsp + n]` | the same with `[rbp - m]` |

use cranelift_assembler_x64::gpr::enc::{R15, RBP, RSP};
use oatmill_oat::x86::{REX_B, REX_R, REX_W};

use super::decoded::{BY_BYTE, BY_WORD, Decoded, LOAD, NO_BASE, REX, SIB, STORE, signed};
use super::input::Input;
use crate::jumps::Use;

const LEA: u8 = 0x8d;
const LEAVE: u8 = 0xc9;
/// `mov rsp, rbp` and `pop rbp`.
const EPILOGUE: &[u8] = b"\x48\x89\xec\x5d";

/// Appends `first`, which ends at `next`. If that starts a run, it appends the run's shorter form
/// instead, and returns where the run ends.
#[inline(always)]
pub(super) fn apply(
    code: &mut Vec<u8>,
    first: Decoded<'_>,
    input: &Input<'_>,
    next: u32,
) -> Option<u32> {
    let end = match (first.parts.map, first.parts.opcode) {
        (0, LEA) if first.has_relocation => return symbol(code, first, input, next),
        (0, STORE) => first.copy().and_then(|copy| after_copy(code, copy, input, next)),
        (0, BY_WORD | BY_BYTE) if first.bytes[..3] == [0x48, first.parts.opcode, 0xc0 | RSP] => {
            input.skip(next, EPILOGUE).inspect(|_| code.push(LEAVE))
        }
        _ => None,
    };
    if end.is_some() {
        return end;
    }
    if let Some((modrm, at)) = first.parts.modrm
        && modrm & 7 == SIB
        && let Some((RSP, offset @ 1..)) = first.base()
        && let Ok(distance) = i8::try_from(offset - input.frame_size)
    {
        append(code, first.onwards, at.into());
        code.extend([0x40 | modrm & 0x38 | RBP, distance.cast_unsigned()]);
        code.extend(first.immediate().iter().copied());
    } else if first.register_of(BY_WORD).is_some()
        && let Some((_, at)) = first.parts.modrm
        && i8::try_from(signed(first.immediate())).is_ok()
    {
        let opcode = code.len() + usize::from(at) - 1;
        append(code, first.onwards, first.bytes.len() - 3);
        code[opcode] = BY_BYTE;
    } else {
        append(code, first.onwards, first.bytes.len());
    }
    None
}

/// Copies a fixed length where it can, which takes no call.
#[inline(always)]
pub(super) fn append(code: &mut Vec<u8>, bytes: &[u8], count: usize) {
    let length = code.len() + count;
    match bytes.first_chunk::<16>() {
        Some(chunk) => code.extend_from_slice(chunk),
        None => code.extend_from_slice(bytes),
    }
    code.truncate(length);
}

fn symbol(code: &mut Vec<u8>, lea: Decoded<'_>, input: &Input<'_>, next: u32) -> Option<u32> {
    let to = lea.parts.register().expect("`lea` has a result");
    let load = input.follower(next).filter(|it| it.is(LOAD, 0) && it.reloads(to) == Some(0));
    start_access(code, (0, if load.is_some() { LOAD } else { LEA }), 0, to, 0);
    code.extend([(to & 7) << 3 | NO_BASE, 0, 0, 0, 0]);
    load.map(|load| next + load.length())
}

/// Appends nothing unless a run starts with the copy.
fn after_copy(
    code: &mut Vec<u8>,
    (to, from): (u8, u8),
    input: &Input<'_>,
    next: u32,
) -> Option<u32> {
    if (to, from) == (RSP, RBP) {
        return input.skip(next, &EPILOGUE[3..]).inspect(|_| code.push(LEAVE));
    }
    let load = (from == R15).then(|| input.follower(next))??;
    let offset = i8::try_from(load.reloads(to)?).ok()?;
    start_access(code, (load.parts.map, load.parts.opcode), load.parts.rex & REX_W, to, R15);
    code.extend([0x40 | (to & 7) << 3 | R15 & 7, offset.cast_unsigned()]);
    Some(next + load.length())
}

/// Appends an instruction that has a [local reference](Decoded::local_reference), with a field of 32
/// bits that awaits the distance. Returns where that field ends.
pub(super) fn open_reference(code: &mut Vec<u8>, it: Decoded<'_>, how: Use) -> u32 {
    match (how, it.parts.modrm) {
        (_, Some((_, at))) => {
            code.extend_from_slice(&it.bytes[..=at.into()]);
            // The processor counts from the end of the instruction.
            code.extend(i32::from(it.parts.immediate).wrapping_neg().to_le_bytes());
            code.extend_from_slice(it.immediate());
            return code.len() as u32 - u32::from(it.parts.immediate);
        }
        (Use::Jump, _) => return open_jump(code),
        _ => code.extend([0x0f, 0x80 | it.parts.opcode & 0xf, 0, 0, 0, 0]),
    }
    code.len() as u32
}

/// The same for a new jump.
pub(super) fn open_jump(code: &mut Vec<u8>) -> u32 {
    code.extend([0xe9, 0, 0, 0, 0]);
    code.len() as u32
}

/// Appends what comes before ModRM, in an instruction of one of the first two maps.
fn start_access(code: &mut Vec<u8>, (map, opcode): (u8, u8), width: u8, register: u8, base: u8) {
    let rex = width | ((register >> 3) * REX_R) | ((base >> 3) * REX_B);
    code.extend((rex != 0).then_some(REX | rex));
    code.extend((map == 1).then_some(0x0f));
    code.push(opcode);
}
