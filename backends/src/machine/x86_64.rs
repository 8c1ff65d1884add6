//! x86-64, through the assembler that Cranelift's own back end uses.

use cranelift_assembler_x64::gpr::enc::*;
use cranelift_assembler_x64::inst::*;
use cranelift_assembler_x64::{
    Amode, AmodeOffsetPlusKnownOffset, DeferredTarget, Fixed, GprMem, NonRspGpr, Registers, Scale,
};
use cranelift_codegen::ir::condcodes::IntCC;
use oatmill_ir::BinaryOp;
use oatmill_model::layout::REFERENCE_SHIFT;
use oatmill_model::{Kind, Storage};
use oatmill_oat::Form;
use oatmill_oat::x86::{BREAKPOINT, COMPARE, Instruction};

use super::{Address, Assembler, Hole, Label, Operand, Register, Roles};
use crate::jumps::{Jumps, Use};

const SCRATCH: u8 = R11;
/// An address that a hole or a label is to supply.
const OPEN: Amode<u8> = Amode::RipRelative { target: DeferredTarget::None };

/// An offset that takes four bytes, which no instruction starts with.
const MARK: i32 = i32::MIN;

/// Registers go by their numbers.
struct Numbered;

impl Registers for Numbered {
    type ReadGpr = u8;
    type ReadWriteGpr = u8;
    type WriteGpr = u8;
    type ReadXmm = u8;
    type ReadWriteXmm = u8;
    type WriteXmm = u8;
}

/// Appends an instruction or, after a condition, the first of two if that holds and else the second.
macro_rules! emit {
    ($this:ident, $name:ident($($operand:expr),*)) => {
        $name::<Numbered>::new($($operand),*).encode(&mut $this.code)
    };
    ($this:ident, $condition:expr => $first:ident | $second:ident $operands:tt) => {
        if $condition { emit!($this, $first $operands) } else { emit!($this, $second $operands) }
    };
}

/// An operation of the ALU, in the shortest of its three forms. Each has 64 bits or 32.
macro_rules! alu {
    ($this:ident, $kind:ident, $to:expr, $right:ident,
        $by_register:ident | $by_register32:ident,
        $by_byte:ident | $by_byte32:ident,
        $by_word:ident | $by_word32:ident) => {{
        let is_wide = $kind.is_wide();
        match $this.within_32_bits($right) {
            Ok(word) => match i8::try_from(word) {
                Ok(byte) => emit!($this, is_wide => $by_byte | $by_byte32($to, byte)),
                Err(_) if is_wide => emit!($this, $by_word($to, word)),
                Err(_) => emit!($this, $by_word32($to, word.cast_unsigned())),
            },
            Err(right) => emit!($this, is_wide => $by_register | $by_register32($to, right)),
        }
    }};
}

#[derive(Default)]
pub(crate) struct X86_64 {
    code: Vec<u8>,
    jumps: Jumps,
    /// Where the last load of 32 bits starts and ends, and what it fills, unless a label has come since.
    last_load: Option<(u32, u32, Register)>,
}

impl X86_64 {
    pub(crate) fn push(&mut self, register: Register) {
        emit!(self, pushq_o(register.number()));
    }

    pub(crate) fn pop(&mut self, register: Register) {
        emit!(self, popq_o(register.number()));
    }

    /// The operand as an immediate, or else its register.
    fn within_32_bits(&mut self, operand: Operand) -> Result<i32, u8> {
        match operand {
            Operand::Register(register) => Err(register.number()),
            Operand::Immediate(bits) => bits.try_into().map_err(|_| {
                emit!(self, movabsq_oi(SCRATCH, bits.cast_unsigned()));
                SCRATCH
            }),
        }
    }

    /// The instruction that takes it must then be [finished](Self::finish_access).
    fn mode(&mut self, address: Address, unit: Storage) -> Amode<u8> {
        let Address { base, is_reference, index, offset } = address;
        let (base, simm32) = (base.number(), offset.into());
        if is_reference {
            let (index, scale) = (NonRspGpr::new(base), Scale::new(REFERENCE_SHIFT as u8));
            return Amode::ImmRegRegShift {
                base: RBP,
                index,
                scale,
                simm32: MARK.into(),
                trap: None,
            };
        }
        let Some(index) = index.map(Register::number) else {
            let simm32 = AmodeOffsetPlusKnownOffset { simm32, offset: None };
            return Amode::ImmReg { base, simm32, trap: None };
        };
        emit!(self, movl_rm(index, index));
        let (index, scale) =
            (NonRspGpr::new(index), Scale::new(unit.size().trailing_zeros() as u8));
        Amode::ImmRegRegShift { base, index, scale, simm32, trap: None }
    }

    /// The assembler lacks the mode that has an index and no base. It is that with `rbp` for a base,
    /// but for the top two bits of the ModRM byte. Gives back where the instruction starts.
    fn finish_access(&mut self, start: u32, address: Address) -> u32 {
        if address.is_reference {
            let code = &mut self.code[start as usize..];
            let at = code.array_windows().position(|&it| it == MARK.to_le_bytes());
            let at = at.expect("the mode has that offset");
            code[at - 2] &= 0x3f;
            code[at..at + 4].copy_from_slice(&address.offset.to_le_bytes());
        }
        start
    }

    fn load_from(&mut self, storage: Storage, to: u8, from: GprMem<u8, u8>) {
        match storage {
            Storage::Boolean => emit!(self, movzbl_rm(to, from)),
            Storage::Byte => emit!(self, movsbl_rm(to, from)),
            Storage::Char => emit!(self, movzwl_rm(to, from)),
            Storage::Short => emit!(self, movswl_rm(to, from)),
            _ => emit!(self, storage.size() == 8 => movq_rm | movl_rm(to, from)),
        }
    }

    fn shift(&mut self, op: BinaryOp, kind: Kind, to: Register, left: Register, count: Operand) {
        let is_wide = kind.is_wide();
        let count = match count {
            Operand::Register(count) => count,
            Operand::Immediate(count) => {
                self.copy(kind, to, left);
                let (to, count) = (to.number(), count as u8 & if is_wide { 63 } else { 31 });
                return match op {
                    BinaryOp::Shl => emit!(self, is_wide => shlq_mi | shll_mi(to, count)),
                    BinaryOp::Shr => emit!(self, is_wide => sarq_mi | sarl_mi(to, count)),
                    _ => emit!(self, is_wide => shrq_mi | shrl_mi(to, count)),
                };
            }
        };
        // The count must be in `rcx`, and what that holds waits among the floats.
        let (scratch, waiting) = (Register(SCRATCH), Self::ROLES.scratch[1].number());
        self.copy(kind, scratch, left);
        let borrows = count != Register(RCX) && to != Register(RCX);
        if borrows {
            emit!(self, movq_a(waiting, RCX));
        }
        self.copy(Kind::Int, Register(RCX), count);
        match op {
            BinaryOp::Shl => emit!(self, is_wide => shlq_mc | shll_mc(SCRATCH, Fixed(RCX))),
            BinaryOp::Shr => emit!(self, is_wide => sarq_mc | sarl_mc(SCRATCH, Fixed(RCX))),
            _ => emit!(self, is_wide => shrq_mc | shrl_mc(SCRATCH, Fixed(RCX))),
        }
        if borrows {
            emit!(self, movq_b(RCX, waiting));
        }
        self.copy(kind, to, scratch);
    }

    fn float_binary(&mut self, op: BinaryOp, is_wide: bool, to: u8, right: u8) {
        match op {
            BinaryOp::Add => emit!(self, is_wide => addsd_a | addss_a(to, right)),
            BinaryOp::Sub => emit!(self, is_wide => subsd_a | subss_a(to, right)),
            BinaryOp::Mul => emit!(self, is_wide => mulsd_a | mulss_a(to, right)),
            BinaryOp::Div => emit!(self, is_wide => divsd_a | divss_a(to, right)),
            _ => unreachable!("{op:?} is no instruction on floats"),
        }
    }

    /// Says that the last four bytes lead to `label`.
    fn refer_to(&mut self, label: Label, how: Use) {
        self.jumps.add_use(self.offset(), how, label);
    }

    fn hole(&self) -> Hole {
        (self.offset() - 4, Form::X86Relative)
    }
}

impl Assembler for X86_64 {
    const ROLES: Roles = {
        const INTEGERS: &[Register] = &[
            Register(RDI),
            Register(RSI),
            Register(RDX),
            Register(RCX),
            Register(R8),
            Register(R9),
        ];
        const FLOATS: [Register; 8] = Register::floats();
        Roles {
            allocatable: [
                1 << RAX | 1 << RCX | 1 << RDX | 1 << RSI | 1 << RDI | 7 << R8,
                0x7fff << 32,
            ],
            saved: 1 << RBX | 7 << R12,
            scratch: [Register(SCRATCH), Register::float(15)],
            arguments: [INTEGERS, &FLOATS],
            results: [Register(RAX), Register::float(0)],
            preserving_arguments: INTEGERS,
            callee: Register(RAX),
            thread: Register(R15),
            frame_pointer: Register(RBP),
            stack_pointer: Register(RSP),
        }
    };
    const SCALES_REFERENCES: bool = true;
    const FLOAT_ORDER: [IntCC; 4] = [
        IntCC::UnsignedLessThan,
        IntCC::UnsignedLessThanOrEqual,
        IntCC::UnsignedGreaterThan,
        IntCC::UnsignedGreaterThanOrEqual,
    ];

    fn start(&mut self) {
        self.code.clear();
        self.last_load = None;
        self.jumps.clear();
    }

    fn finish(&mut self) -> &[u8] {
        self.jumps.resolve(&mut self.code);
        &self.code
    }

    fn shorten_jumps(&mut self) {
        self.jumps.lay_out(&mut self.code, 0);
    }

    fn moved(&self, offset: u32) -> u32 {
        self.jumps.moved(offset)
    }

    fn offset(&self) -> u32 {
        self.code.len() as u32
    }

    fn embed(&mut self, label: Label, code: &[u8], alignment: u32) {
        self.code.resize(self.code.len().next_multiple_of(alignment as usize), BREAKPOINT);
        self.bind(label);
        self.code.extend_from_slice(code);
    }

    fn copy(&mut self, kind: Kind, to: Register, from: Register) {
        match (to.number(), from.number()) {
            _ if to == from => {}
            (to, from) if kind.is_floating() => emit!(self, movaps_a(to, from)),
            (to, from) => emit!(self, kind.is_wide() => movq_rm | movl_rm(to, from)),
        }
    }

    fn constant(&mut self, kind: Kind, register: Register, bits: i64) {
        let to = register.number();
        match (kind, bits) {
            (Kind::Float | Kind::Double, 0) => emit!(self, xorps_a(to, to)),
            (Kind::Float | Kind::Double, _) => {
                self.constant(
                    if kind.is_wide() { Kind::Long } else { Kind::Int },
                    Register(SCRATCH),
                    bits,
                );
                emit!(self, movq_a(to, SCRATCH));
            }
            (_, 0) => emit!(self, xorl_rm(to, to)),
            (Kind::Long, -0x8000_0000..0) => emit!(self, movq_mi_sxl(to, bits as i32)),
            (Kind::Long, ..0 | 0x1_0000_0000..) => {
                emit!(self, movabsq_oi(to, bits.cast_unsigned()))
            }
            _ => emit!(self, movl_oi(to, bits as u32)),
        }
    }

    fn load(&mut self, storage: Storage, to: Register, address: Address) -> u32 {
        let (mode, start) = (self.mode(address, storage), self.offset());
        match to.is_float() {
            true => emit!(self, storage.size() == 8 => movsd_a_m | movss_a_m(to.number(), mode)),
            false => self.load_from(storage, to.number(), mode.into()),
        }
        self.last_load = (storage.size() == 4).then_some((start, self.offset(), to));
        self.finish_access(start, address)
    }

    fn probe(&mut self, address: Address) -> u32 {
        let (mode, start) = (self.mode(address, Storage::Int), self.offset());
        emit!(self, testl_mr(mode, RAX));
        self.finish_access(start, address)
    }

    fn store(&mut self, storage: Storage, value: Operand, address: Address) -> u32 {
        let is_float = matches!(value, Operand::Register(register) if register.is_float());
        let (value, mode) = (self.within_32_bits(value), self.mode(address, storage));
        let start = self.offset();
        match (value, storage.size()) {
            (Err(from), size) if is_float => {
                emit!(self, size == 8 => movsd_c_m | movss_c_m(mode, from));
            }
            (Err(from), size @ (1 | 2)) => emit!(self, size == 2 => movw_mr | movb_mr(mode, from)),
            (Err(from), size) => emit!(self, size == 8 => movq_mr | movl_mr(mode, from)),
            (Ok(bits), 1) => emit!(self, movb_mi(mode, bits as u8)),
            (Ok(bits), 2) => emit!(self, movw_mi(mode, bits as u16)),
            (Ok(bits), 4) => emit!(self, movl_mi(mode, bits.cast_unsigned())),
            (Ok(bits), _) => emit!(self, movq_mi_sxl(mode, bits)),
        }
        self.finish_access(start, address)
    }

    fn load_volatile(&mut self, storage: Storage, to: Register, address: Address) {
        self.load(storage, to, address);
    }

    fn store_volatile(&mut self, storage: Storage, value: Register, address: Address) {
        self.store(storage, Operand::Register(value), address);
        // A locked instruction takes half the time of `mfence`.
        let top = self.mode(Address::at(Register(RSP), 0), Storage::Int);
        emit!(self, lock_addl_mi_sxb(top, 0));
    }

    fn order_accesses(&mut self) {}

    fn address(&mut self, to: Register, address: Address) {
        let (mode, start) = (self.mode(address, Storage::Ref), self.offset());
        emit!(self, leaq_rm(to.number(), mode));
        self.finish_access(start, address);
    }

    fn symbol(&mut self, to: Register) -> Hole {
        emit!(self, leal_rm(to.number(), OPEN));
        self.hole()
    }

    fn load_symbol(&mut self, to: Register) -> Hole {
        let start = self.offset();
        emit!(self, movl_rm(to.number(), OPEN));
        self.last_load = Some((start, self.offset(), to));
        self.hole()
    }

    #[rustfmt::skip]
    fn binary(&mut self, op: BinaryOp, kind: Kind, to: Register, left: Register, right: Operand) {
        if op.is_shift() {
            return self.shift(op, kind, to, left, right);
        }
        if let (BinaryOp::Add, Operand::Immediate(addend)) = (op, right)
            && let Ok(addend) = addend.try_into()
            && to != left
        {
            let sum = self.mode(Address::at(left, addend), Storage::Int);
            return emit!(self, kind.is_wide() => leaq_rm | leal_rm(to.number(), sum));
        }
        self.copy(kind, to, left);
        let (to, is_wide) = (to.number(), kind.is_wide());
        match (op, right) {
            (_, Operand::Register(right)) if kind.is_floating() => {
                self.float_binary(op, is_wide, to, right.number());
            }
            (BinaryOp::Or, Operand::Immediate(bit @ 0x1_0000_0000..)) if bit.count_ones() == 1 => {
                // The assembler lacks `bts`.
                self.code.extend([0x48 | to >> 3, 0x0f, 0xba, 0xe8 | to & 7, bit.trailing_zeros() as u8]);
            }
            (BinaryOp::Add, _) => alu!(self, kind, to, right, addq_rm | addl_rm, addq_mi_sxb | addl_mi_sxb, addq_mi_sxl | addl_mi),
            (BinaryOp::Sub, _) => alu!(self, kind, to, right, subq_rm | subl_rm, subq_mi_sxb | subl_mi_sxb, subq_mi_sxl | subl_mi),
            (BinaryOp::And, _) => alu!(self, kind, to, right, andq_rm | andl_rm, andq_mi_sxb | andl_mi_sxb, andq_mi_sxl | andl_mi),
            (BinaryOp::Or, _) =>  alu!(self, kind, to, right, orq_rm  | orl_rm,  orq_mi_sxb  | orl_mi_sxb,  orq_mi_sxl  | orl_mi),
            (BinaryOp::Xor, _) => alu!(self, kind, to, right, xorq_rm | xorl_rm, xorq_mi_sxb | xorl_mi_sxb, xorq_mi_sxl | xorl_mi),
            (BinaryOp::Mul, _) => match self.within_32_bits(right) {
                Ok(factor) if let Ok(byte) = i8::try_from(factor) => emit!(self, is_wide => imulq_rmi_sxb | imull_rmi_sxb(to, to, byte)),
                Ok(factor) if is_wide => emit!(self, imulq_rmi_sxl(to, to, factor)),
                Ok(factor) => emit!(self, imull_rmi(to, to, factor.cast_unsigned())),
                Err(right) => emit!(self, is_wide => imulq_rm | imull_rm(to, right)),
            },
            _ => unreachable!("{op:?} is no instruction on integers"),
        }
    }

    fn narrow(&mut self, storage: Storage, to: Register, from: Register) {
        self.load_from(storage, to.number(), from.number().into());
    }

    fn convert(&mut self, (kind, register): (Kind, Register), (source, from): (Kind, Register)) {
        let (to, number) = (register.number(), from.number());
        match (source, kind) {
            (Kind::Long, Kind::Int) => self.copy(kind, register, from),
            (Kind::Int, Kind::Long) => emit!(self, movslq_rm(to, number)),
            (Kind::Float, _) => emit!(self, cvtss2sd_a(to, number)),
            (Kind::Double, _) => emit!(self, cvtsd2ss_a(to, number)),
            (_, _) => {
                // It would otherwise wait for whatever last wrote the register.
                emit!(self, xorps_a(to, to));
                match source.is_wide() {
                    true => emit!(self, kind.is_wide() => cvtsi2sdq_a | cvtsi2ssq_a(to, number)),
                    false => emit!(self, kind.is_wide() => cvtsi2sdl_a | cvtsi2ssl_a(to, number)),
                }
            }
        }
    }

    #[rustfmt::skip]
    fn compare(&mut self, kind: Kind, left: Register, right: Operand) {
        let (left, is_wide) = (left.number(), kind.is_wide());
        match right {
            Operand::Register(right) if kind.is_floating() => {
                emit!(self, is_wide => ucomisd_a | ucomiss_a(left, right.number()));
            }
            Operand::Immediate(0) => emit!(self, is_wide => testq_mr | testl_mr(left, left)),
            _ => alu!(self, kind, left, right, cmpq_rm | cmpl_rm, cmpq_mi_sxb | cmpl_mi_sxb, cmpq_mi | cmpl_mi),
        }
    }

    fn compare_last(&mut self, kind: Kind, left: Register, right: Register) {
        match self.last_load.take() {
            // Neither register needs a prefix, so the two instructions are equally long.
            Some((start, end, to))
                if (end, to) == (self.offset(), right)
                    && !kind.is_wide()
                    && left.0.max(right.0) < R8
                    && left != right =>
            {
                let load = &mut self.code[start as usize..];
                let (modrm, at) = Instruction::decode(|at| load[usize::from(at)])
                    .modrm
                    .expect("it has an address");
                load[usize::from(at) - 1..][..2]
                    .copy_from_slice(&[COMPARE, modrm & 0xc7 | left.0 << 3]);
            }
            _ => self.compare(kind, left, Operand::Register(right)),
        }
    }

    fn set_if_equal(&mut self, to: Register) {
        emit!(self, sete_m(to.number()));
        self.narrow(Storage::Boolean, to, to);
    }

    fn take_high_half_if_equal(&mut self, to: Register, from: Register) {
        // Unlike a shift, a rotation leaves the zero flag alone.
        emit!(self, rorq_mi(from.number(), 32));
        emit!(self, cmovel_rm(to.number(), from.number()));
    }

    fn label(&mut self) -> Label {
        self.jumps.label()
    }

    fn bind(&mut self, label: Label) {
        self.last_load = None;
        self.jumps.bind(label, self.offset());
    }

    fn jump(&mut self, label: Label) {
        jmp_d32::new(0).encode(&mut self.code);
        self.refer_to(label, Use::Jump);
    }

    fn jump_if(&mut self, condition: IntCC, label: Label) {
        let code = &mut self.code;
        match condition {
            IntCC::Equal => je_d32::new(0).encode(code),
            IntCC::NotEqual => jne_d32::new(0).encode(code),
            IntCC::SignedLessThan => jl_d32::new(0).encode(code),
            IntCC::SignedLessThanOrEqual => jle_d32::new(0).encode(code),
            IntCC::SignedGreaterThan => jg_d32::new(0).encode(code),
            IntCC::SignedGreaterThanOrEqual => jge_d32::new(0).encode(code),
            IntCC::UnsignedLessThan => jb_d32::new(0).encode(code),
            IntCC::UnsignedLessThanOrEqual => jbe_d32::new(0).encode(code),
            IntCC::UnsignedGreaterThan => ja_d32::new(0).encode(code),
            IntCC::UnsignedGreaterThanOrEqual => jae_d32::new(0).encode(code),
        }
        self.refer_to(label, Use::Branch);
    }

    fn jump_if_unordered(&mut self, label: Label) {
        jp_d32::new(0).encode(&mut self.code);
        self.refer_to(label, Use::Branch);
    }

    fn jump_by_table(&mut self, index: Register, labels: &[Label]) {
        let table = self.label();
        emit!(self, leaq_rm(SCRATCH, OPEN));
        self.refer_to(table, Use::Field);
        let entry = Address { index: Some(index), ..Address::at(Register(SCRATCH), 0) };
        let entry = self.mode(entry, Storage::Int);
        emit!(self, movslq_rm(index.number(), entry));
        emit!(self, addq_rm(SCRATCH, index.number()));
        emit!(self, jmpq_m(SCRATCH));
        self.bind(table);
        for (&label, number) in labels.iter().zip(1_u32..) {
            // An entry counts from the start of the table.
            self.code.extend((4 * number).to_le_bytes());
            self.refer_to(label, Use::Field);
        }
    }

    fn trap(&mut self) {
        ud2_zo::new(cranelift_assembler_x64::TrapCode(std::num::NonZero::<u8>::MIN))
            .encode(&mut self.code);
    }

    fn call_symbol(&mut self) -> Hole {
        callq_d::new(0).encode(&mut self.code);
        self.hole()
    }

    fn call_register(&mut self, callee: Register) {
        emit!(self, callq_m(callee.number()));
    }

    fn call_label(&mut self, label: Label) {
        self.call_symbol();
        self.refer_to(label, Use::Field);
    }

    fn push_frame(&mut self) {
        self.push(Register(RBP));
        emit!(self, movq_mr(RBP, RSP));
    }

    fn lower_stack(&mut self, bytes: u32) {
        let top = Register(RSP);
        self.binary(BinaryOp::Sub, Kind::Long, top, top, Operand::Immediate(bytes.into()));
    }

    fn leave(&mut self, popped: u32) {
        const LEAVE: u8 = 0xc9;
        self.code.push(LEAVE);
        match popped.try_into().expect("a method has at most 255 arguments") {
            0_u16 => retq_zo::new().encode(&mut self.code),
            popped => retq_i::new(popped).encode(&mut self.code),
        }
    }
}
