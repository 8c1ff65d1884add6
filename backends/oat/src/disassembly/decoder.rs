//! Instructions as capstone prints them, with the addresses in them found and cut out.

use capstone::Capstone;
use capstone::arch::{self, BuildsCapstone, BuildsCapstoneExtraMode};
use oatmill_model::Isa;

/// Added to every address while decoding. Only x86's `movabs` can hold a constant that is near it,
/// so any other such number in the text is an address.
const BASE: i64 = 0x1234_5678_0000_0000;

/// Put for the low part of an address in the second instruction of a pair. The real one might be
/// zero, which capstone prints in another form.
const LOW_PART: u32 = 0x7fc;

pub(super) struct Instruction {
    pub(super) size: u32,
    pub(super) text: String,
    pub(super) reference: Option<Reference>,
}

/// An address that has been cut out of an instruction's text.
pub(super) struct Reference {
    pub(super) position: usize,
    pub(super) target: i64,
    pub(super) usage: Use,
}

/// What an instruction does with an address.
#[derive(Clone, Copy)]
pub(super) enum Use {
    Jump,
    Load,
    /// It only computes it.
    Address,
}

/// Two instructions that make one address.
struct Pair {
    target: i64,
    usage: Use,
    /// With [`LOW_PART`] in it.
    second: u32,
}

pub(crate) fn capstone(isa: Isa) -> Capstone {
    let builder = Capstone::new();
    let compressed = [arch::riscv::ArchExtraMode::RiscVC].into_iter();
    let capstone = match isa {
        Isa::X86_64 => builder.x86().mode(arch::x86::ArchMode::Mode64).build(),
        Isa::Aarch64 => builder.arm64().mode(arch::arm64::ArchMode::Arm).build(),
        Isa::Riscv64 => {
            builder.riscv().mode(arch::riscv::ArchMode::RiscV64).extra_mode(compressed).build()
        }
        Isa::S390x => builder.sysz().mode(arch::sysz::ArchMode::Default).build(),
    };
    capstone.expect("capstone is built with every target")
}

pub(super) struct Decoder {
    isa: Isa,
    capstone: Capstone,
}

impl Decoder {
    pub(super) fn new(isa: Isa) -> Self {
        Self { isa, capstone: capstone(isa) }
    }

    /// The number of bytes to skip where an instruction that starts so cannot be decoded.
    pub(super) fn length(&self, first_byte: u8) -> usize {
        match self.isa {
            Isa::X86_64 => 1,
            Isa::Aarch64 => 4,
            Isa::Riscv64 => [2, 2, 2, 4][usize::from(first_byte & 3)],
            Isa::S390x => [2, 4, 4, 6][usize::from(first_byte >> 6)],
        }
    }

    /// The instruction that `bytes` starts with, or the pair, or nothing if it cannot be decoded.
    pub(super) fn decode(&self, bytes: &[u8], address: i64) -> Vec<Instruction> {
        let Some(mut first) = self.plain(bytes, address) else { return Vec::new() };
        if let Some(Pair { target, usage, second }) = self.pair(bytes, address)
            && let Some(mut second) = self.plain(&second.to_le_bytes(), address)
        {
            let (high, low) = (first.last_operand(), second.text.find(&format!("{LOW_PART:#x}")));
            first.cut(high, "%hi()", target, usage);
            second.cut(low.unwrap_or_default(), "%lo()", target, usage);
            return vec![first, second];
        }
        if let Some((start, target, usage)) = self.address_in(&first, address) {
            first.cut(start, "", target, usage);
        }
        vec![first]
    }

    fn plain(&self, bytes: &[u8], address: i64) -> Option<Instruction> {
        let decoded = self.capstone.disasm_count(bytes, (BASE + address) as u64, 1).ok()?;
        let instruction = decoded.first()?;
        let text = format!("{} {}", instruction.mnemonic()?, instruction.op_str()?);
        Some(Instruction {
            size: instruction.len() as u32,
            text: text.trim_end().into(),
            reference: None,
        })
    }

    fn pair(&self, bytes: &[u8], address: i64) -> Option<Pair> {
        let [first, second, ..] = *bytes.as_chunks().0 else { return None };
        let (first, second) = (u32::from_le_bytes(first), u32::from_le_bytes(second));
        match self.isa {
            Isa::Aarch64 => aarch64_pair(first, second, address),
            Isa::Riscv64 => riscv_pair(first, second, address),
            Isa::X86_64 | Isa::S390x => None,
        }
    }

    /// Where the text has an operand that is relative to the instruction, and its target.
    fn address_in(&self, instruction: &Instruction, address: i64) -> Option<(usize, i64, Use)> {
        let (text, last) = (&instruction.text, instruction.last_operand());
        let mnemonic = text.split(' ').next()?;
        let is_one_of =
            |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
        let data = if is_one_of(&["lea", "adr", "larl"]) { Use::Address } else { Use::Load };

        if let Some(start) = text.find("[rip").map(|bracket| bracket + 1) {
            let displacement = text[start + "rip".len()..].split(']').next()?.replace(' ', "");
            let distance = if displacement.is_empty() { 0 } else { number(&displacement)? };
            return Some((start, address + i64::from(instruction.size) + distance, data));
        }
        let operand = number(&text[last..])?;
        if self.isa == Isa::Riscv64 {
            let mnemonic = mnemonic.trim_start_matches("c.");
            let conditions = ["beq", "bne", "blt", "bge", "bgt", "ble"];
            let is_branch = conditions.iter().any(|name| mnemonic.starts_with(name));
            return (is_branch || matches!(mnemonic, "j" | "jal"))
                .then(|| (last, address.wrapping_add(operand), Use::Jump));
        }
        let usage = if is_one_of(&["l", "adr"]) { data } else { Use::Jump };
        (operand.abs_diff(BASE) < 1 << 33 && mnemonic != "movabs")
            .then(|| (last, operand - BASE, usage))
    }
}

impl Instruction {
    fn last_operand(&self) -> usize {
        self.text.rfind(' ').map_or(0, |space| space + 1)
    }

    /// Replaces the operand at `start` by `wrapper`, within whose parentheses the name will go.
    fn cut(&mut self, start: usize, wrapper: &str, target: i64, usage: Use) {
        let end =
            self.text[start..].find(['(', ']']).map_or(self.text.len(), |length| start + length);
        let start = self.text[..start].trim_end_matches('#').len();
        self.text.replace_range(start..end, wrapper);
        let position = start + wrapper.trim_end_matches(')').len();
        self.reference = Some(Reference { position, target, usage });
    }
}

fn number(text: &str) -> Option<i64> {
    let text = text.trim_start_matches('#');
    let radix = if text.contains("0x") { 16 } else { 10 };
    i64::from_str_radix(&text.replacen("0x", "", 1), radix).ok()
}

/// An `adrp`, and an `add` to its result.
fn aarch64_pair(adrp: u32, add: u32, address: i64) -> Option<Pair> {
    let is_pair =
        adrp & 0x9f00_0000 == 0x9000_0000 && add >> 22 == 0x244 && add >> 5 & 31 == adrp & 31;
    let pages = i64::from((adrp << 8) as i32 >> 13) << 2 | i64::from(adrp >> 29 & 3);
    is_pair.then(|| Pair {
        target: ((address >> 12) + pages) << 12 | i64::from(add >> 10 & 0xfff),
        usage: Use::Address,
        second: add & !(0xfff << 10) | LOW_PART << 10,
    })
}

/// An `auipc`, and a jump, load or `addi` from its result.
fn riscv_pair(auipc: u32, second: u32, address: i64) -> Option<Pair> {
    let usage = match second & 0x7f {
        0x67 => Use::Jump,
        0x03 | 0x07 => Use::Load,
        0x13 if second >> 12 & 7 == 0 => Use::Address,
        _ => return None,
    };
    (auipc & 0x7f == 0x17 && second >> 15 & 31 == auipc >> 7 & 31).then(|| Pair {
        target: address + i64::from((auipc & !0xfff) as i32) + i64::from(second as i32 >> 20),
        usage,
        second: second & 0xf_ffff | LOW_PART << 20,
    })
}
