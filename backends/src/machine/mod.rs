//! The few dozen instructions that baseline code and late calls need of a machine.

mod aarch64;
mod x86_64;

use cranelift_codegen::ir::condcodes::IntCC;
use oatmill_ir::BinaryOp;
use oatmill_model::{Kind, Storage};
use oatmill_oat::Form;

pub(crate) use self::aarch64::Aarch64;
pub(crate) use self::x86_64::X86_64;
pub(crate) use crate::jumps::Label;

/// The 32 for integers, and then the 32 for floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register(pub(crate) u8);

impl Register {
    pub(crate) const COUNT: usize = 64;

    const fn float(number: u8) -> Self {
        Self(32 + number)
    }

    /// The first few for floats.
    const fn floats<const N: usize>() -> [Self; N] {
        let (mut floats, mut number) = ([Self(0); N], 0);
        while number < N {
            floats[number] = Self::float(number as u8);
            number += 1;
        }
        floats
    }

    /// Its number among those of its class.
    fn number(self) -> u8 {
        self.0 % 32
    }

    pub(crate) fn is_float(self) -> bool {
        self.0 >= 32
    }

    /// The set that has it alone.
    pub(crate) fn bit(self) -> RegisterSet {
        1 << self.0
    }

    pub(crate) fn each_of(mut set: RegisterSet) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let lowest = (set != 0).then(|| Self(set.trailing_zeros() as u8))?;
            set &= set - 1;
            Some(lowest)
        })
    }
}

/// A bit for each [`Register`].
pub(crate) type RegisterSet = u64;

/// What a machine's registers are for. Each pair is of integers and then of floats.
pub(crate) struct Roles {
    /// Those that a call may change, without the scratch ones.
    pub(crate) allocatable: [RegisterSet; 2],
    /// Those that a callee must give back, which baseline code leaves alone.
    pub(crate) saved: RegisterSet,
    /// Those that any instruction may change, but for [`Assembler::copy`].
    pub(crate) scratch: [Register; 2],
    /// By Cranelift's `Tail` convention.
    pub(crate) arguments: [&'static [Register]; 2],
    pub(crate) results: [Register; 2],
    /// By its `PreserveAll` convention.
    pub(crate) preserving_arguments: &'static [Register],
    /// It takes no argument, and so can hold the address of a callee.
    pub(crate) callee: Register,
    pub(crate) thread: Register,
    pub(crate) frame_pointer: Register,
    pub(crate) stack_pointer: Register,
}

impl Roles {
    pub(crate) fn result(&self, kind: Kind) -> Register {
        self.results[usize::from(kind.is_floating())]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Register(Register),
    /// The bits of a constant, where an `int` or a `float` has its sign extended.
    Immediate(i64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    pub(crate) base: Register,
    /// Whether that holds a reference, which a machine that [can](Assembler::SCALES_REFERENCES) makes
    /// an address within the access. There is then no index.
    pub(crate) is_reference: bool,
    /// An `int` that is not negative, which counts in units of what is accessed.
    pub(crate) index: Option<Register>,
    pub(crate) offset: i32,
}

impl Address {
    pub(crate) fn at(base: Register, offset: i32) -> Self {
        Self { base, is_reference: false, index: None, offset }
    }
}

/// Where and how an instruction leaves an address open.
pub(crate) type Hole = (u32, Form);

/// Appends to one piece of code.
///
/// The upper half of a register that holds an `int` is undefined, and that of a reference is zero.
pub(crate) trait Assembler {
    const ROLES: Roles;
    const SCALES_REFERENCES: bool;
    /// The codes for less, at most, greater and at least after floats have been compared.
    const FLOAT_ORDER: [IntCC; 4];

    /// Forgets what it has.
    fn start(&mut self);
    /// Every label that is used must be bound.
    fn finish(&mut self) -> &[u8];
    fn offset(&self) -> u32;
    /// Lets branches whose reach would soon end be lengthened. It must come every few kilobytes,
    /// where the flags hold nothing.
    fn make_room(&mut self) {}
    /// Gives near jumps a shorter form, if there is one. Nothing that is aligned may have come yet.
    fn shorten_jumps(&mut self) {}
    /// Where an offset from before that has gone.
    fn moved(&self, offset: u32) -> u32 {
        offset
    }
    /// Appends code that is never fallen into.
    fn embed(&mut self, label: Label, code: &[u8], alignment: u32);

    fn copy(&mut self, kind: Kind, to: Register, from: Register);
    /// It may change the flags.
    fn constant(&mut self, kind: Kind, to: Register, bits: i64);
    /// This and the next give the offset of the instruction that may fault.
    fn load(&mut self, storage: Storage, to: Register, address: Address) -> u32;
    fn store(&mut self, storage: Storage, value: Operand, address: Address) -> u32;
    /// An access that is only to fault. It gives that offset too, and may change the flags.
    fn probe(&mut self, address: Address) -> u32 {
        self.load(Storage::Int, Self::ROLES.scratch[0], address)
    }
    fn load_volatile(&mut self, storage: Storage, to: Register, address: Address);
    fn store_volatile(&mut self, storage: Storage, value: Register, address: Address);
    /// Keeps all accesses on their side, but that a later load may pass an earlier store.
    fn order_accesses(&mut self);
    /// The address of a place that holds a reference.
    fn address(&mut self, to: Register, address: Address);
    fn symbol(&mut self, to: Register) -> Hole;
    /// Loads the 32 bits at a symbol.
    fn load_symbol(&mut self, to: Register) -> Hole {
        let hole = self.symbol(to);
        self.load(Storage::Ref, to, Address::at(to, 0));
        hole
    }

    /// All but a remainder and an integer's quotient. `to` is not `right`, unless it is `left` too.
    /// Floats are in registers.
    fn binary(&mut self, op: BinaryOp, kind: Kind, to: Register, left: Register, right: Operand);
    /// To a byte, a char or a short.
    fn narrow(&mut self, storage: Storage, to: Register, from: Register);
    /// Between any two kinds of number, but from a float to an integer.
    fn convert(&mut self, to: (Kind, Register), from: (Kind, Register));

    /// Sets the flags. Floats are in registers.
    fn compare(&mut self, kind: Kind, left: Register, right: Operand);
    /// The same, where nothing else needs `right`. It may take the place of the load just before.
    fn compare_last(&mut self, kind: Kind, left: Register, right: Register) {
        self.compare(kind, left, Operand::Register(right));
    }
    fn set_if_equal(&mut self, to: Register);
    /// `from` is lost.
    fn take_high_half_if_equal(&mut self, to: Register, from: Register);

    fn label(&mut self) -> Label;
    fn bind(&mut self, label: Label);
    fn jump(&mut self, label: Label);
    fn jump_if(&mut self, condition: IntCC, label: Label);
    fn jump_if_unordered(&mut self, label: Label);
    /// The `int` in `index`, which is lost, is within the table.
    fn jump_by_table(&mut self, index: Register, labels: &[Label]);
    fn trap(&mut self);

    fn call_symbol(&mut self) -> Hole;
    fn call_register(&mut self, callee: Register);
    fn call_label(&mut self, label: Label);
    fn push_frame(&mut self);
    fn lower_stack(&mut self, bytes: u32);
    /// Takes the frame down, and returns without so many bytes of arguments.
    fn leave(&mut self, popped: u32);
}
