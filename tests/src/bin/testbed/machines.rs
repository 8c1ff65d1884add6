//! What the testbed knows of each target: how Linux and Cranelift use its registers, and the three
//! pieces of code that a guest is made of. Registers go by the numbers that instructions give them.

use oatmill_model::Isa;

/// Where a call leaves its return address.
#[derive(Clone, Copy)]
pub(crate) enum Link {
    Pushed,
    Register(u8),
}

/// How a float lies in a register of 64 bits.
#[derive(Clone, Copy)]
pub(crate) enum Single {
    /// Under ones, which RISC-V demands.
    Low,
    High,
}

/// The numbers of system calls.
pub(crate) struct Calls {
    pub(crate) read: u32,
    pub(crate) write: u32,
    pub(crate) mmap: u32,
    pub(crate) sigaction: u32,
    pub(crate) sigreturn: u32,
    pub(crate) sigaltstack: u32,
}

/// What it takes to write a guest for qemu.
pub(crate) struct Emulation {
    pub(crate) elf_machine: u16,
    /// qemu's name for a processor with no more than oatmill's baseline.
    pub(crate) cpu: &'static str,
    pub(crate) calls: Calls,
    /// The registers for a system call's number and its arguments.
    pub(crate) call_registers: [u8; 7],
    pub(crate) system_call: &'static [u8],
    /// The code that sets a register to an unsigned number.
    pub(crate) load: fn(u8, u32) -> Vec<u8>,
    /// Stores a signal handler's second and third arguments at its first.
    pub(crate) store_arguments: &'static [u8],
}

/// Offsets in a `ucontext_t`.
pub(crate) struct Context {
    pub(crate) pc: u32,
    pub(crate) register: fn(u8) -> u32,
    /// For x86_64, they count from the address at `float_base`.
    pub(crate) floats: [u32; 3],
    pub(crate) float_base: Option<u32>,
}

/// `docs/abi.md`, and Cranelift's conventions beneath it.
pub(crate) struct Machine {
    pub(crate) isa: Isa,
    /// `None` for this machine.
    pub(crate) emulation: Option<Emulation>,
    pub(crate) context: Context,
    pub(crate) stack_pointer: u8,
    /// `None` if the word at the stack pointer is a back chain.
    pub(crate) frame_pointer: Option<u8>,
    /// Where a frame has its return address, from its frame pointer.
    pub(crate) saved_link: u32,
    pub(crate) link: Link,
    pub(crate) entry_stub_link: Link,
    pub(crate) thread: u8,
    /// Under `Tail`, after the thread.
    pub(crate) arguments: &'static [u8],
    /// Under `PreserveAll`.
    pub(crate) preserving_arguments: &'static [u8],
    pub(crate) result: u8,
    pub(crate) single: Single,
}

impl Machine {
    pub(crate) fn of(isa: Isa) -> &'static Self {
        match isa {
            Isa::X86_64 => &X86_64,
            Isa::Aarch64 => &AARCH64,
            Isa::Riscv64 => &RISCV64,
            Isa::S390x => &S390X,
        }
    }
}

const GENERIC_CALLS: Calls =
    Calls { read: 63, write: 64, mmap: 222, sigaction: 134, sigreturn: 139, sigaltstack: 132 };

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

static X86_64: Machine = Machine {
    isa: Isa::X86_64,
    emulation: None,
    context: Context {
        pc: 168,
        register: |number| {
            40 + 8 * [13, 14, 12, 11, 15, 10, 9, 8, 0, 1, 2, 3, 4, 5, 6, 7][usize::from(number)]
        },
        floats: [160, 176, 192],
        float_base: Some(224),
    },
    stack_pointer: 4,
    frame_pointer: Some(5),
    saved_link: 8,
    link: Link::Pushed,
    entry_stub_link: Link::Pushed,
    thread: 15,
    arguments: &[7, 6, 2, 1, 8, 9],
    preserving_arguments: &[7, 6],
    result: 0,
    single: Single::Low,
};

static AARCH64: Machine = Machine {
    isa: Isa::Aarch64,
    emulation: Some(Emulation {
        elf_machine: 183,
        cpu: "cortex-a53",
        calls: GENERIC_CALLS,
        call_registers: [8, 0, 1, 2, 3, 4, 5],
        system_call: &0xd400_0001_u32.to_le_bytes(),
        load: |to, value| {
            let half = |opcode, half: u32| opcode | half << 5 | u32::from(to);
            // movz; movk
            words(&[half(0x5280_0000, value & 0xffff), half(0x72a0_0000, value >> 16)])
        },
        // stp x1, x2, [x0]
        store_arguments: &0xa900_0801_u32.to_le_bytes(),
    }),
    context: Context {
        pc: 440,
        register: |number| 184 + 8 * u32::from(number),
        floats: [480, 496, 512],
        float_base: None,
    },
    stack_pointer: 31,
    frame_pointer: Some(29),
    saved_link: 8,
    link: Link::Register(30),
    entry_stub_link: Link::Register(17),
    thread: 21,
    arguments: &[2, 3, 4, 5, 6, 7],
    preserving_arguments: &[0, 1],
    result: 2,
    single: Single::Low,
};

static RISCV64: Machine = Machine {
    isa: Isa::Riscv64,
    emulation: Some(Emulation {
        elf_machine: 243,
        cpu: "sifive-u54",
        calls: GENERIC_CALLS,
        call_registers: [17, 10, 11, 12, 13, 14, 15],
        system_call: &0x73_u32.to_le_bytes(),
        load: |to, value| {
            let to = u32::from(to);
            let change = |opcode, operand: u32| opcode | operand << 20 | to << 15 | to << 7;
            let upper = 0x37 | (value + 0x800) & !0xfff | to << 7;
            // lui; addi; slli; srli
            words(&[upper, change(0x13, value & 0xfff), change(0x1013, 32), change(0x5013, 32)])
        },
        // sd a1, 0(a0); sd a2, 8(a0)
        store_arguments: &[0x23, 0x30, 0xb5, 0, 0x23, 0x34, 0xc5, 0],
    }),
    context: Context {
        pc: 176,
        register: |number| 176 + 8 * u32::from(number),
        floats: [512, 520, 528],
        float_base: None,
    },
    stack_pointer: 2,
    frame_pointer: Some(8),
    saved_link: 8,
    link: Link::Register(1),
    entry_stub_link: Link::Register(30),
    thread: 10,
    arguments: &[11, 12, 13, 14, 15, 16],
    preserving_arguments: &[11, 12],
    result: 10,
    single: Single::Low,
};

static S390X: Machine = Machine {
    isa: Isa::S390x,
    emulation: Some(Emulation {
        elf_machine: 22,
        cpu: "qemu",
        calls: Calls {
            read: 3,
            write: 4,
            mmap: 90,
            sigaction: 174,
            sigreturn: 173,
            sigaltstack: 186,
        },
        call_registers: [1, 2, 3, 4, 5, 6, 7],
        system_call: &[0x0a, 0],
        // llilf
        load: |to, value| [&[0xc0, to << 4 | 0xf], &value.to_be_bytes()[..]].concat(),
        // stmg r3, r4, 0(r2)
        store_arguments: &[0xeb, 0x34, 0x20, 0, 0, 0x24],
    }),
    context: Context {
        pc: 48,
        register: |number| 56 + 8 * u32::from(number),
        floats: [256, 272, 288],
        float_base: None,
    },
    stack_pointer: 15,
    frame_pointer: None,
    saved_link: 112,
    link: Link::Register(14),
    entry_stub_link: Link::Register(0),
    thread: 2,
    arguments: &[3, 4, 5, 6, 7],
    preserving_arguments: &[3, 4],
    result: 2,
    single: Single::High,
};
