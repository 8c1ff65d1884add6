//! The accesses through a reference, which Cranelift has been given as if it were an address.

use oatmill_model::layout::REFERENCE_SHIFT;
use oatmill_oat::x86::{Prefix, REX_B, REX_X};

use super::decoded::{Decoded, NO_BASE, SIB};
use super::rules::append;

/// Appends the access with its base made a scaled index. Cranelift may have folded it into almost any
/// instruction.
pub(super) fn scale(code: &mut Vec<u8>, access: Decoded<'_>) {
    let (reference, offset) = access.base().expect("the lowering gives it no index");
    let (modrm, at) = access.parts.modrm.expect("it has a base");
    let start = code.len();
    append(code, access.onwards, at.into());
    if reference >= 8 {
        // REX comes just before any escape, and VEX has the same bits in its second byte.
        let (back, shift) = match access.parts.prefix {
            Prefix::Vex => (3, 5),
            _ => (2 + access.parts.map.min(2), 0),
        };
        code[start + usize::from(at - back)] ^= (REX_B | REX_X) << shift;
    }
    let sib = (REFERENCE_SHIFT as u8) << 6 | (reference & 7) << 3 | NO_BASE;
    let [a, b, c, d] = offset.to_le_bytes();
    code.extend([modrm & 0x38 | SIB, sib, a, b, c, d]);
    code.extend(access.immediate().iter().copied());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_scaled_under_any_prefix() {
        #[rustfmt::skip]
        let cases: [(&str, &[u8], &[u8]); 7] = [
            ("mov eax, [rdi]", b"\x8b\x07", b"\x8b\x04\xfd\0\0\0\0"),
            ("mov r9, [r12 + 8]", b"\x4d\x8b\x4c\x24\x08", b"\x4e\x8b\x0c\xe5\x08\0\0\0"),
            ("mov word [r13 + 8], 1", b"\x66\x41\xc7\x45\x08\x01\0", b"\x66\x42\xc7\x04\xed\x08\0\0\0\x01\0"),
            ("addsd xmm1, [r8 + 256]", b"\xf2\x41\x0f\x58\x88\0\x01\0\0", b"\xf2\x42\x0f\x58\x0c\xc5\0\x01\0\0"),
            ("roundsd xmm0, [r8], 1", b"\x66\x41\x0f\x3a\x0b\x00\x01", b"\x66\x42\x0f\x3a\x0b\x04\xc5\0\0\0\0\x01"),
            ("vaddsd xmm0, xmm1, [rax + 8]", b"\xc5\xf3\x58\x40\x08", b"\xc5\xf3\x58\x04\xc5\x08\0\0\0"),
            ("vaddsd xmm0, xmm1, [r8 + 8]", b"\xc4\xc1\x73\x58\x40\x08", b"\xc4\xa1\x73\x58\x04\xc5\x08\0\0\0"),
        ];
        for (text, bytes, scaled) in cases {
            let mut code = Vec::new();
            scale(&mut code, Decoded::at(bytes));
            assert_eq!(code, scaled, "{text}");
        }
    }
}
