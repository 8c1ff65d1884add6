//! Finds the parts of an x86-64 instruction, and so its length.
//!
//! A disassembler could, but this runs on all optimised code and in a signal handler, so it must
//! take nanoseconds and no memory.

/// An instruction's opcode, and where its operands are encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// 0 for opcodes of one byte, and 1, 2 and 3 for those after `0f`, `0f 38` and `0f 3a`.
    pub map: u8,
    /// Its place in that map.
    pub opcode: u8,
    /// What comes before the opcode.
    pub prefix: Prefix,
    /// The bits of a REX prefix, or those of VEX or EVEX that extend registers' numbers.
    pub rex: u8,
    /// The ModRM byte, and the offset of that.
    pub modrm: Option<(u8, u8)>,
    /// How many bytes of immediate it ends with. A jump's distance counts as one.
    pub immediate: u8,
    /// All its bytes.
    pub length: u8,
}

/// The kinds of prefix that change what an opcode means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the manual's names")]
pub enum Prefix {
    /// There is at most a REX.
    None,
    Legacy,
    Vex,
    Evex,
}

/// `int3`, which fills the gaps in code.
pub const BREAKPOINT: u8 = 0xcc;

/// The opcode that compares a register with a register or memory.
pub const COMPARE: u8 = 0x3b;

/// Fills a gap that is run through with few instructions.
pub fn fill_with_nops(gap: &mut [u8]) {
    /// By length, as the manual recommends.
    const NOPS: [&[u8]; 9] = [
        b"\x90",
        b"\x66\x90",
        b"\x0f\x1f\0",
        b"\x0f\x1f\x40\0",
        b"\x0f\x1f\x44\0\0",
        b"\x66\x0f\x1f\x44\0\0",
        b"\x0f\x1f\x80\0\0\0\0",
        b"\x0f\x1f\x84\0\0\0\0\0",
        b"\x66\x0f\x1f\x84\0\0\0\0\0",
    ];
    gap.chunks_mut(NOPS.len()).for_each(|nop| nop.copy_from_slice(NOPS[nop.len() - 1]));
}

/// The bit of a REX prefix that makes an operand 64 bits wide.
pub const REX_W: u8 = 8;
/// The one that extends ModRM's register.
pub const REX_R: u8 = 4;
/// The one that extends an index.
pub const REX_X: u8 = 2;
/// The one that extends a base, or ModRM's second register.
pub const REX_B: u8 = 1;

/// What follows an opcode.
#[derive(Clone, Copy)]
struct Operands {
    has_modrm: bool,
    /// The bytes of immediate: as a rule, after a prefix for 16 bits, and with [`REX_W`].
    immediate: [u8; 3],
}

/// By map and opcode. Looking up saves the processor many wrong guesses.
static OPERANDS: [[Operands; 256]; 4] = {
    let (mut table, mut index) = ([[Operands::of(2, 0); 256]; 4], 0);
    while index < 4 * 256 {
        table[index / 256][index % 256] = Operands::of((index / 256) as u8, index as u8);
        index += 1;
    }
    table
};

impl Operands {
    const fn of(map: u8, opcode: u8) -> Self {
        const BYTE: [u8; 3] = [1; 3];
        const WORD: [u8; 3] = [4, 2, 4];
        let has_modrm = match (map, opcode) {
            (0, ..0x40) => opcode & 4 == 0,
            (0, 0x63 | 0x69 | 0x6b | 0x80..=0x8f | 0xc0 | 0xc1 | 0xc6 | 0xc7) => true,
            (0, 0xd0..=0xd3 | 0xd8..=0xdf | 0xf6 | 0xf7 | 0xfe | 0xff) => true,
            (0, _) | (1, 0x05..=0x0b | 0x30..=0x37 | 0x77 | 0x80..=0x8f) => false,
            (1, 0xa0..=0xa2 | 0xa8..=0xaa | 0xc8..=0xcf) => false,
            _ => true,
        };
        let immediate = match (map, opcode) {
            (0, ..0x40) if opcode & 7 == 4 => BYTE,
            (0, ..0x40) if opcode & 7 == 5 => WORD,
            (0, 0x6a | 0x6b | 0x70..=0x80 | 0x83 | 0xa8 | 0xb0..=0xb7 | 0xc0 | 0xc1) => BYTE,
            (0, 0xc6 | 0xcd | 0xe0..=0xe7 | 0xeb | 0xf6) => BYTE,
            (1, 0x70..=0x73 | 0xa4 | 0xac | 0xba | 0xc2 | 0xc4..=0xc6) | (3, _) => BYTE,
            (0, 0x68 | 0x69 | 0x81 | 0xa9 | 0xc7 | 0xf7) => WORD,
            (0, 0xc2) => [2; 3],
            (0, 0xe8 | 0xe9) | (1, 0x80..=0x8f) => [4; 3],
            (0, 0xb8..=0xbf) => [4, 2, 8],
            (0, 0xa0..=0xa3) => [8; 3],
            _ => [0; 3],
        };
        Self { has_modrm, immediate }
    }
}

impl Instruction {
    /// Asks for no byte past the instruction's end.
    #[inline(always)]
    pub fn decode(byte: impl Fn(u8) -> u8) -> Self {
        let (mut at, mut prefix, mut is_short) = (0, Prefix::None, false);
        while let legacy @ (0x66 | 0xf0 | 0xf2 | 0xf3) = byte(at) {
            (at, prefix, is_short) = (at + 1, Prefix::Legacy, is_short || legacy == 0x66);
        }
        let has_rex = byte(at) >> 4 == 4;
        let mut rex = if has_rex { byte(at) & 0xf } else { 0 };
        at += u8::from(has_rex);
        let (map, escape) = match byte(at) {
            0x0f => match byte(at + 1) {
                0x38 => (2, 2),
                0x3a => (3, 2),
                _ => (1, 1),
            },
            first @ (0xc4 | 0xc5 | 0x62) => {
                let next = byte(at + 1);
                prefix = if first == 0x62 { Prefix::Evex } else { Prefix::Vex };
                rex = !next >> 5 & if first == 0xc5 { REX_R } else { REX_R | REX_X | REX_B };
                if first == 0xc5 { (1, 2) } else { (next & 3, 3 + u8::from(first == 0x62)) }
            }
            _ => (0, 0),
        };
        let opcode = byte(at + escape);
        at += escape + 1;

        let operands = OPERANDS[usize::from(map)][usize::from(opcode)];
        let width = if rex & REX_W != 0 { 2 } else { usize::from(is_short) };
        let mut immediate = operands.immediate[width];
        let modrm = operands.has_modrm.then(|| (byte(at), at));
        if let Some((modrm, _)) = modrm {
            let (mode, has_sib) = (modrm >> 6, (modrm < 0xc0) & (modrm & 7 == 4));
            at += u8::from(has_sib);
            let has_no_base = (mode == 0) & (byte(at) & 7 == 5);
            at += 1 + [0, 1, 4, 0][usize::from(mode)] + 4 * u8::from(has_no_base);
            // Of the instructions that share these two opcodes, only `test` has one.
            if map == 0 && opcode | 1 == 0xf7 && modrm & 0x30 != 0 {
                immediate = 0;
            }
        }
        Self { map, opcode, prefix, rex, modrm, immediate, length: at + immediate }
    }

    /// The number of the register in the middle of ModRM.
    #[inline]
    pub fn register(self) -> Option<u8> {
        self.modrm.map(|(modrm, _)| modrm >> 3 & 7 | (self.rex & REX_R) << 1)
    }
}

#[cfg(test)]
mod tests {
    use oatmill_model::Isa;

    use super::Instruction;

    #[test]
    fn every_opcode_is_as_long_as_capstone_says() {
        /// Those of the system, of other modes and of other makers, which no compiler emits.
        const FOREIGN: [(u8, &[u8]); 2] = [
            (0, &[0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x67, 0x8f, 0x9b, 0xc8, 0xca]),
            (1, &[0x0e, 0x0f, 0x20, 0x21, 0x22, 0x23, 0x78, 0xa6, 0xa7, 0xb9, 0xff]),
        ];
        const PREFIXES: [&[u8]; 6] = [b"", b"\x48", b"\x66", b"\x66\x48", b"\xf3", b"\xf2\x45"];
        const ESCAPES: [&[u8]; 4] = [b"", b"\x0f", b"\x0f\x38", b"\x0f\x3a"];
        const VECTORS: [&[u8]; 5] =
            [b"\xc5\xf9", b"\xc4\xe1\x79", b"\xc4\xe2\x79", b"\xc4\xe3\x79", b"\x62\xf2\xfd\x08"];
        const OPERANDS: [&[u8]; 7] =
            [b"\x00", b"\x05", b"\x14\x25", b"\x44\x24", b"\x98", b"\xc4", b"\xf9"];

        let capstone = crate::disassembly::decoder::capstone(Isa::X86_64);
        let legacy = PREFIXES.iter().flat_map(|prefix| ESCAPES.map(|it| [prefix, it].concat()));
        let mut compared = 0;
        for start in legacy.chain(VECTORS.map(Vec::from)) {
            for (opcode, operand) in (0..=u8::MAX).flat_map(|it| OPERANDS.map(|rest| (it, rest))) {
                let code = [&start[..], &[opcode], operand, &[1; 15]].concat();
                let own = Instruction::decode(|at| code[usize::from(at)]);
                let is_foreign =
                    FOREIGN.iter().any(|&(map, all)| map == own.map && all.contains(&own.opcode));
                // A prefix may not follow REX, and makers disagree on a jump of 16 bits.
                let is_jump =
                    matches!((own.map, own.opcode), (0, 0xc2 | 0xe8 | 0xe9) | (1, 0x80..=0x8f));
                let is_prefix =
                    own.map == 0 && matches!(opcode, 0x40..=0x4f | 0x66 | 0xf0 | 0xf2 | 0xf3);
                let is_odd =
                    is_prefix || own.opcode != opcode || is_jump && start.starts_with(b"\x66");
                let decoded = capstone.disasm_count(&code, 0, 1).unwrap();
                if let Some(theirs) = decoded.first().filter(|_| !is_foreign && !is_odd) {
                    assert_eq!(usize::from(own.length), theirs.len(), "{theirs}: {code:x?}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 10_000, "{compared}");
    }
}
