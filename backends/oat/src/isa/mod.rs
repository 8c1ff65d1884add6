//! The little machine code that this crate writes by hand: thunks, and the fields of relocations.

mod aarch64;
mod riscv64;
mod s390x;
mod x86_64;

use std::mem::offset_of;

use oatmill_model::layout::{MethodRecord, ThreadRecord};
use oatmill_model::{Helper, Isa};
use object::elf::{FileFlags, Machine};

use crate::Form;

const CALLEE: u32 = offset_of!(ThreadRecord, callee) as u32;
const ENTRY: u32 = offset_of!(MethodRecord, entry) as u32;

// The shortest displacement that thunks use for them is x86's signed byte.
const _: () = assert!(CALLEE < 128 && ENTRY == 0);
// That for a helper is RISC-V's 12 signed bits.
const _: () = assert!(size_of::<ThreadRecord>() <= 2048);

/// What `Link` must know of an instruction set.
pub(crate) struct Description {
    pub(crate) machine: Machine,
    pub(crate) elf_flags: FileFlags,
    /// What fills the gaps between methods. It traps if it is run.
    pub(crate) padding: u8,
    /// Appends code that stores a slot's `state` in the thread's `callee`, and jumps to the `entry`
    /// of that method record.
    pub(crate) slot_thunk: fn(&mut Vec<u8>),
    /// Where and how that code holds the address of the `state`.
    pub(crate) slot_thunk_relocation: (u32, Form),
    /// Appends code that jumps through the thread's `helpers`.
    pub(crate) helper_thunk: fn(&mut Vec<u8>, Helper),
}

pub(crate) fn describe(isa: Isa) -> &'static Description {
    match isa {
        Isa::X86_64 => &x86_64::DESCRIPTION,
        Isa::Aarch64 => &aarch64::DESCRIPTION,
        Isa::Riscv64 => &riscv64::DESCRIPTION,
        Isa::S390x => &s390x::DESCRIPTION,
    }
}

/// Makes the field at the start of `code`, which will lie at `place`, refer to `target`. Returns
/// `None` if the form cannot express that.
#[must_use]
pub(crate) fn patch(form: Form, code: &mut [u8], place: u32, target: u32) -> Option<()> {
    let patch = match form {
        Form::X86Relative => x86_64::patch_relative,
        Form::Aarch64Branch => aarch64::patch_branch,
        Form::Aarch64PagePair => aarch64::patch_page_pair,
        Form::RiscvPair => riscv64::patch_pair,
        Form::S390xRelative => s390x::patch_relative,
    };
    patch(code, place.into(), target.into())
}

/// `distance` in units of `unit` bytes, if it is whole and fits so many signed bits.
fn displacement(distance: i64, unit: i64, bits: u32) -> Option<u32> {
    let (units, limit) = (distance / unit, 1 << (bits - 1));
    (distance % unit == 0 && (-limit..limit).contains(&units)).then_some(units as u32)
}

/// Replaces so many bits, from bit `shift` up, of a little-endian instruction word.
fn set_field(code: &mut [u8], shift: u32, bits: u32, value: u32) {
    let word = code.first_chunk_mut().expect("a relocation lies within its code");
    let mask = u32::MAX >> (u32::BITS - bits) << shift;
    *word = (u32::from_le_bytes(*word) & !mask | value << shift & mask).to_le_bytes();
}

fn append_words(code: &mut Vec<u8>, words: &[u32]) {
    code.extend(words.iter().flat_map(|word| word.to_le_bytes()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn capstone_reads_each_slot_thunk_as_it_is_meant() {
        let expected = [
            "mov eax, dword ptr [rip]; mov dword ptr [r15 + 0x24], eax; mov eax, dword ptr [rax]; jmp rax",
            "adrp x16, #0; add x16, x16, #0; ldr w16, [x16]; str w16, [x21, #0x24]; ldr w16, [x16]; br x16",
            "auipc t6, 0; lwu t6, 0(t6); sw t6, 0x24(a0); lwu t6, 0(t6); jr t6",
            "llgfrl %r1, 0; st %r1, 0x24(%r2); llgf %r1, 0(%r1); br %r1",
        ];
        for (isa, expected) in Isa::ALL.into_iter().zip(expected) {
            let mut code = Vec::new();
            (describe(isa).slot_thunk)(&mut code);
            let capstone = crate::disassembly::decoder::capstone(isa);
            let decoded = capstone.disasm_all(&code, 0).unwrap();
            let text =
                decoded.iter().map(|it| [it.mnemonic().unwrap(), it.op_str().unwrap()].join(" "));
            assert_eq!(Vec::from_iter(text).join("; "), expected);
        }
    }

    #[test]
    fn an_aarch64_branch_reaches_128_mib_each_way() {
        let place = 1 << 28;
        let bl = |target| {
            let mut code = 0x9400_0000_u32.to_le_bytes();
            patch(Form::Aarch64Branch, &mut code, place, target).map(|()| u32::from_le_bytes(code))
        };
        assert_eq!(bl(place + (1 << 27) - 4), Some(0x95ff_ffff));
        assert_eq!(bl(place - (1 << 27)), Some(0x9600_0000));
        assert_eq!([bl(place + (1 << 27)), bl(place - (1 << 27) - 4), bl(place + 2)], [None; 3]);
    }
}
