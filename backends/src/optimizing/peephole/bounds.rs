//! Finds the arguments for a failed bounds check's helper in the comparison that the check has made.

use cranelift_assembler_x64::gpr::enc::{RAX, RDI, RSI};
use oatmill_oat::x86::{COMPARE, REX_B, REX_R};

use super::decoded::{Decoded, LOAD, REX, signed};

/// The condition of `jae`. The other that a check can have is that of `jbe`.
const IF_NOT_BELOW: u8 = 3;
/// `xchg edi, esi`.
const SWAP: [u8; 2] = [0x87, 0xf7];
const PUSH_BYTE: u8 = 0x6a;
/// These two hold a register in their low bits.
const POP: u8 = 0x58;
const SET: u8 = 0xb8;

/// An operand besides the one that may be in memory.
enum Operand {
    Register(u8),
    Constant(i32),
}

/// Appends what puts the index in `edi` and the length in `esi`. The check's branch has `condition`.
pub(super) fn pass_operands(code: &mut Vec<u8>, comparison: Decoded<'_>, condition: u8) {
    let [left, right] = if condition == IF_NOT_BELOW { [RDI, RSI] } else { [RSI, RDI] };
    let (to, other_to, other) = match comparison.register_of(COMPARE) {
        Some(register) => (right, left, Operand::Register(register)),
        // `test` has no constant, and stands for a comparison with zero.
        None => (left, right, Operand::Constant(signed(comparison.immediate()))),
    };
    match other {
        Operand::Register(from) if from == to => {
            load(code, other_to, comparison);
            code.extend(SWAP);
        }
        Operand::Register(from) if from == other_to => load(code, to, comparison),
        Operand::Register(from) => {
            load(code, to, comparison);
            copy(code, other_to, from);
        }
        Operand::Constant(number) => {
            load(code, to, comparison);
            set(code, other_to, number);
        }
    }
}

/// Appends a `mov` of 32 bits to one of the first eight registers.
fn copy(code: &mut Vec<u8>, to: u8, from: u8) {
    code.extend((from >= 8).then_some(REX | REX_B));
    code.extend([LOAD, 0xc0 | to << 3 | from & 7]);
}

/// The same for a constant. Most are small, and then `push` and `pop` are shorter.
fn set(code: &mut Vec<u8>, to: u8, number: i32) {
    match i8::try_from(number) {
        Ok(byte) => code.extend([PUSH_BYTE, byte.cast_unsigned(), POP | to]),
        Err(_) => code.extend([SET | to].into_iter().chain(number.to_le_bytes())),
    }
}

/// Appends a load of the operand that may be in memory, unless it is in that register.
fn load(code: &mut Vec<u8>, to: u8, comparison: Decoded<'_>) {
    let Some((modrm, at)) = comparison.parts.modrm else {
        return copy(code, to, RAX);
    };
    let rex = comparison.parts.rex & !(REX | REX_R);
    if (rex, modrm & 0xc7) == (0, 0xc0 | to) {
        return;
    }
    code.extend((rex != 0).then_some(REX | rex));
    code.extend([LOAD, modrm & 0xc7 | to << 3]);
    let end = comparison.bytes.len() - comparison.immediate().len();
    code.extend_from_slice(&comparison.bytes[usize::from(at) + 1..end]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_and_the_length_are_found_wherever_they_were_compared() {
        const IF_NOT_ABOVE: u8 = 6;
        #[rustfmt::skip]
        let cases: [(&str, &[u8], u8, &[u8]); 8] = [
            ("cmp edx, eax; jbe", b"\x3b\xd0", IF_NOT_ABOVE, b"\x8b\xf8\x8b\xf2"),
            ("cmp edi, esi; jbe", b"\x3b\xfe", IF_NOT_ABOVE, b"\x87\xf7"),
            ("cmp esi, edi; jbe", b"\x3b\xf7", IF_NOT_ABOVE, b""),
            ("cmp r9d, [r8 * 8 + 8]; jae", b"\x46\x3b\x0c\xc5\x08\0\0\0", IF_NOT_BELOW, b"\x42\x8b\x34\xc5\x08\0\0\0\x41\x8b\xf9"),
            ("cmp dword [rbp - 8], 3; jbe", b"\x83\x7d\xf8\x03", IF_NOT_ABOVE, b"\x8b\x75\xf8\x6a\x03\x5f"),
            ("cmp ecx, 256; jae", b"\x81\xf9\0\x01\0\0", IF_NOT_BELOW, b"\x8b\xf9\xbe\0\x01\0\0"),
            ("cmp eax, 300; jbe", b"\x3d\x2c\x01\0\0", IF_NOT_ABOVE, b"\x8b\xf0\xbf\x2c\x01\0\0"),
            ("test r10d, r10d; jbe", b"\x45\x85\xd2", IF_NOT_ABOVE, b"\x41\x8b\xf2\x6a\0\x5f"),
        ];
        for (text, bytes, condition, passing) in cases {
            let mut code = Vec::new();
            pass_operands(&mut code, Decoded::at(bytes), condition);
            assert_eq!(code, passing, "{text}");
        }
    }
}
