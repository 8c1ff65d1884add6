//! Passes over an instruction of compiled code whose access to memory has faulted.

use libc::{REG_EFL, REG_RIP};
use oatmill_oat::x86::Instruction;

use crate::execution::prelude::*;

const ZERO_FLAG: i64 = 0x40;
/// Where a context has each register, in the order of their encoding.
const REGISTERS: [i32; 16] = {
    use libc::*;
    [
        REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI, REG_R8, REG_R9,
        REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
    ]
};

/// What must be made up for an instruction that is not run.
#[derive(Debug, PartialEq, Eq)]
enum Amends {
    None,
    /// A result in this register, since later code may rely on its range.
    Zero(usize),
    /// The success of a compare-and-exchange, which a loop may wait for.
    Success,
}

pub(crate) fn skip_access(context: &mut libc::ucontext_t) {
    let registers = &mut context.uc_mcontext.gregs;
    let code = Address(registers[REG_RIP as usize] as u32);
    // SAFETY: the thread has faulted on that instruction.
    let (length, amends) = decode(|offset| unsafe { code.read(offset) });
    registers[REG_RIP as usize] += i64::from(length);
    match amends {
        Amends::None => {}
        Amends::Zero(register) => registers[REGISTERS[register] as usize] = 0,
        Amends::Success => registers[REG_EFL as usize] |= ZERO_FLAG,
    }
}

/// The length of an instruction that has an operand in memory, and what it needs.
fn decode(byte: impl Fn(u32) -> u8) -> (u32, Amends) {
    let instruction = Instruction::decode(|at| byte(at.into()));
    let amends = match (instruction.map, instruction.opcode) {
        // Loads, products, counts of bits, and BMI's shifts and masks.
        (0, 0x63 | 0x69 | 0x6b | 0x8b)
        | (1, 0xaf | 0xb6..=0xb8 | 0xbc..=0xbf)
        | (2, 0xf2 | 0xf5 | 0xf7)
        | (3, 0xf0) => Amends::Zero(instruction.register().expect("it has a result").into()),
        (1, 0xb0 | 0xb1) => Amends::Success,
        _ => Amends::None,
    };
    (instruction.length.into(), amends)
}

#[cfg(test)]
mod tests {
    use super::Amends::{self, None, Success, Zero};

    #[test]
    fn decodes_each_form_of_access() {
        let cases: [(&str, &[u8], Amends); 16] = [
            ("mov eax, [rdi]", b"\x8b\x07", Zero(0)),
            ("movsx r9d, byte [rsi + rdx]", b"\x44\x0f\xbe\x0c\x16", Zero(9)),
            ("movzx ecx, word [r13 + 0]", b"\x41\x0f\xb7\x4d\x00", Zero(1)),
            ("mov rdx, [rax * 8 + 16]", b"\x48\x8b\x14\xc5\x10\0\0\0", Zero(2)),
            ("mov [rax + 256], sil", b"\x40\x88\xb0\0\x01\0\0", None),
            ("mov word [rax], 1", b"\x66\xc7\x00\x01\0", None),
            ("mov qword [r12 + 8], 1", b"\x49\xc7\x44\x24\x08\x01\0\0\0", None),
            ("test dword [rbx], 1", b"\xf7\x03\x01\0\0\0", None),
            ("mul dword [rbx]", b"\xf7\x23", None),
            ("imul esi, [rbx], 3", b"\x6b\x33\x03", Zero(6)),
            ("lock cmpxchg [rdi], rsi", b"\xf0\x48\x0f\xb1\x37", Success),
            ("lock xadd [rdi], esi", b"\xf0\x0f\xc1\x37", None),
            ("movsd xmm1, [rax]", b"\xf2\x0f\x10\x08", None),
            ("vaddsd xmm0, xmm1, [rax + 8]", b"\xc5\xf3\x58\x40\x08", None),
            ("shrx r10d, [rax], ecx", b"\xc4\x62\x73\xf7\x10", Zero(10)),
            ("vroundsd xmm0, xmm0, [rax], 1", b"\xc4\xe3\x79\x0b\x00\x01", None),
        ];
        for (text, bytes, amends) in cases {
            assert_eq!(
                super::decode(|at| bytes[at as usize]),
                (bytes.len() as u32, amends),
                "{text}"
            );
        }
    }
}
