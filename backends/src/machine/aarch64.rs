//! AArch64, through Cranelift's own instructions and its buffer, which lengthens branches.

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64};
use cranelift_codegen::ir::{MemFlagsData, TrapCode, Type};
use cranelift_codegen::isa::aarch64::inst::emit::{EmitInfo, EmitState};
use cranelift_codegen::isa::aarch64::inst::*;
use cranelift_codegen::isa::aarch64::settings as isa_settings;
use cranelift_codegen::{MachBuffer, MachInstEmit, MachLabel, Reg, Writable, settings};
use oatmill_ir::BinaryOp;
use oatmill_model::{Kind, Storage};
use oatmill_oat::Form;

use super::{Address, Assembler, Hole, Label, Operand, Register, Roles};
use crate::emitter::bits_type;

/// Cranelift makes an offset that no instruction has room for in this one.
const FOR_ADDRESSES: Register = Register(16);
const SCRATCH: Register = Register(17);
const FRAME_POINTER: Register = Register(29);
const STACK_POINTER: Register = Register(31);
/// More than is ever emitted between two calls of `make_room`, but for a table.
const ROOM: u32 = 1 << 14;

// Cranelift has these only with labels for both ways, or with all that its allocator needs.
const B_COND: u32 = 0x5400_0000;
const B: u32 = 0x1400_0000;
const BL: u32 = 0x9400_0000;
const BLR: u32 = 0xd63f_0000;

pub(crate) struct Aarch64 {
    buffer: MachBuffer<Inst>,
    labels: Vec<MachLabel>,
    finished: Vec<u8>,
    info: EmitInfo,
    state: EmitState,
}

impl Default for Aarch64 {
    fn default() -> Self {
        let flags = settings::Flags::new(settings::builder());
        let isa_flags = isa_settings::Flags::new(&flags, &isa_settings::builder());
        Self {
            buffer: MachBuffer::new(),
            labels: Vec::new(),
            finished: Vec::new(),
            info: EmitInfo::new(flags, isa_flags),
            state: EmitState::default(),
        }
    }
}

fn written(register: Register) -> Writable<Reg> {
    match register {
        STACK_POINTER => writable_stack_reg(),
        _ if register.is_float() => writable_vreg(register.number()),
        _ => writable_xreg(register.number()),
    }
}

fn read(register: Register) -> Reg {
    written(register).to_reg()
}

fn size(kind: Kind) -> OperandSize {
    if kind.is_wide() { OperandSize::Size64 } else { OperandSize::Size32 }
}

fn scalar(kind: Kind) -> ScalarSize {
    if kind.is_wide() { ScalarSize::Size64 } else { ScalarSize::Size32 }
}

/// The type of an access through this register.
fn access_type(storage: Storage, register: Register) -> Type {
    match register.is_float() {
        true => [F32, F64][usize::from(storage.size() == 8)],
        false => bits_type(storage),
    }
}

impl Aarch64 {
    fn emit(&mut self, inst: Inst) {
        inst.emit(&mut self.buffer, &self.info, &mut self.state);
    }

    fn in_register(&mut self, kind: Kind, operand: Operand) -> Register {
        match operand {
            Operand::Register(register) => register,
            Operand::Immediate(bits) => {
                self.constant(if kind.is_wide() { Kind::Long } else { Kind::Int }, SCRATCH, bits);
                SCRATCH
            }
        }
    }

    fn mode(&mut self, Address { base, index, offset, .. }: Address) -> AMode {
        let whole = AMode::RegOffset { rn: read(base), off: offset.into() };
        let Some(index) = index else { return whole };
        self.emit(Inst::LoadAddr { rd: written(FOR_ADDRESSES), mem: whole });
        let (rn, rm) = (read(FOR_ADDRESSES), read(index));
        AMode::RegScaledExtended { rn, rm, extendop: ExtendOp::UXTW }
    }

    /// An operation of the ALU, with an immediate if it can have that one.
    fn alu(
        &mut self,
        alu_op: ALUOp,
        kind: Kind,
        rd: Writable<Reg>,
        left: Register,
        right: Operand,
    ) {
        let (size, rn) = (size(kind), read(left));
        let with_immediate = |bits: i64| match alu_op {
            ALUOp::Add | ALUOp::Sub | ALUOp::SubS => {
                let imm12 = Imm12::maybe_from_u64(bits.cast_unsigned())?;
                Some(Inst::AluRRImm12 { alu_op, size, rd, rn, imm12 })
            }
            ALUOp::Lsl | ALUOp::Lsr | ALUOp::Asr => {
                let immshift =
                    ImmShift::maybe_from_u64(bits.cast_unsigned() % u64::from(size.bits()))?;
                Some(Inst::AluRRImmShift { alu_op, size, rd, rn, immshift })
            }
            _ => {
                let imml = ImmLogic::maybe_from_u64(bits.cast_unsigned(), size.to_ty())?;
                Some(Inst::AluRRImmLogic { alu_op, size, rd, rn, imml })
            }
        };
        let short = if let Operand::Immediate(bits) = right { with_immediate(bits) } else { None };
        let inst = short.unwrap_or_else(|| Inst::AluRRR {
            alu_op,
            size,
            rd,
            rn,
            rm: read(self.in_register(kind, right)),
        });
        self.emit(inst);
    }

    /// Adds four bytes for each of `count` to an address.
    fn add_words(&mut self, to: Register, base: Register, count: Register) {
        let shift = ShiftOpShiftImm::maybe_from_shift(2).expect("it is below 64");
        self.copy(Kind::Int, SCRATCH, count);
        self.emit(Inst::AluRRRShift {
            alu_op: ALUOp::Add,
            size: OperandSize::Size64,
            rd: written(to),
            rn: read(base),
            rm: read(SCRATCH),
            shiftop: ShiftOpAndAmt::new(ShiftOp::LSL, shift),
        });
    }

    fn move_stack(&mut self, alu_op: ALUOp, bytes: u32) {
        // A frame is below 16 MiB, and so takes two immediates at most.
        for part in [bytes & !0xfff, bytes & 0xfff].into_iter().filter(|&part| part != 0) {
            let part = Operand::Immediate(part.into());
            self.alu(alu_op, Kind::Long, written(STACK_POINTER), STACK_POINTER, part);
        }
    }

    fn branch(&mut self, word: u32, label: Label, usage: LabelUse) {
        self.buffer.use_label_at_offset(self.offset(), self.labels[label.0 as usize], usage);
        self.buffer.put4(word);
    }

    fn make_room_for(&mut self, bytes: u32) {
        if self.buffer.island_needed(bytes) {
            let beyond = self.label();
            self.jump(beyond);
            self.buffer.emit_island(bytes, &mut ControlPlane::default());
            self.bind(beyond);
        }
    }
}

impl Assembler for Aarch64 {
    const ROLES: Roles = {
        const FLOATS: [Register; 8] = Register::floats();
        Roles {
            allocatable: [0xffff, 0x7fff_00ff << 32],
            saved: 3 << 19 | 0x7f << 22 | 0xff00 << 32,
            scratch: [SCRATCH, Register::float(31)],
            arguments: [
                &[Register(2), Register(3), Register(4), Register(5), Register(6), Register(7)],
                &FLOATS,
            ],
            results: [Register(2), Register::float(0)],
            preserving_arguments: &[Register(0), Register(1)],
            callee: Register(8),
            thread: Register(21),
            frame_pointer: FRAME_POINTER,
            stack_pointer: STACK_POINTER,
        }
    };
    const SCALES_REFERENCES: bool = false;
    const FLOAT_ORDER: [IntCC; 4] = [
        IntCC::SignedLessThan,
        IntCC::SignedLessThanOrEqual,
        IntCC::SignedGreaterThan,
        IntCC::SignedGreaterThanOrEqual,
    ];

    fn start(&mut self) {
        self.labels.clear();
    }

    fn finish(&mut self) -> &[u8] {
        let buffer = std::mem::replace(&mut self.buffer, MachBuffer::new());
        let buffer = buffer.finish(&Default::default(), &mut ControlPlane::default());
        self.finished.clear();
        self.finished.extend_from_slice(buffer.data());
        &self.finished
    }

    fn offset(&self) -> u32 {
        self.buffer.cur_offset()
    }

    fn make_room(&mut self) {
        self.make_room_for(ROOM);
    }

    fn embed(&mut self, label: Label, code: &[u8], alignment: u32) {
        self.make_room();
        self.buffer.align_to(alignment);
        self.bind(label);
        self.buffer.put_data(code);
    }

    fn copy(&mut self, kind: Kind, to: Register, from: Register) {
        let (rd, rm) = (written(to), read(from));
        match kind.is_floating() {
            _ if to == from => {}
            true => self.emit(Inst::FpuMove64 { rd, rn: rm }),
            false => self.emit(Inst::Mov { size: size(kind), rd, rm }),
        }
    }

    fn constant(&mut self, kind: Kind, to: Register, bits: i64) {
        if kind.is_floating() {
            let rn = read(self.in_register(kind, Operand::Immediate(bits)));
            return self.emit(Inst::MovToFpu { rd: written(to), rn, size: scalar(kind) });
        }
        for inst in Inst::load_constant(written(to), bits.cast_unsigned()) {
            self.emit(inst);
        }
    }

    fn load(&mut self, storage: Storage, to: Register, address: Address) -> u32 {
        let (rd, mem, flags) = (written(to), self.mode(address), MemFlagsData::trusted());
        self.emit(match storage {
            Storage::Byte => Inst::SLoad8 { rd, mem, flags },
            Storage::Short => Inst::SLoad16 { rd, mem, flags },
            _ => Inst::gen_load(rd, mem, access_type(storage, to), flags),
        });
        self.offset() - 4
    }

    fn store(&mut self, storage: Storage, value: Operand, address: Address) -> u32 {
        let (from, ty) = match value {
            Operand::Immediate(0) => (zero_reg(), bits_type(storage)),
            _ => {
                let from = self.in_register(storage.kind(), value);
                (read(from), access_type(storage, from))
            }
        };
        let mem = self.mode(address);
        self.emit(Inst::gen_store(mem, from, ty, MemFlagsData::trusted()));
        self.offset() - 4
    }

    fn load_volatile(&mut self, storage: Storage, to: Register, address: Address) {
        self.address(FOR_ADDRESSES, address);
        let bits = if to.is_float() { SCRATCH } else { to };
        let (access_ty, flags) = (bits_type(storage), MemFlagsData::trusted());
        self.emit(Inst::LoadAcquire {
            access_ty,
            rt: written(bits),
            rn: read(FOR_ADDRESSES),
            flags,
        });
        match storage {
            Storage::Byte | Storage::Short => self.narrow(storage, to, to),
            Storage::Float | Storage::Double => {
                let size = scalar(storage.kind());
                self.emit(Inst::MovToFpu { rd: written(to), rn: read(bits), size });
            }
            _ => {}
        }
    }

    fn store_volatile(&mut self, storage: Storage, mut value: Register, address: Address) {
        self.address(FOR_ADDRESSES, address);
        if value.is_float() {
            let size = scalar(storage.kind());
            self.emit(Inst::MovFromVec { rd: written(SCRATCH), rn: read(value), idx: 0, size });
            value = SCRATCH;
        }
        let (access_ty, flags) = (bits_type(storage), MemFlagsData::trusted());
        self.emit(Inst::StoreRelease {
            access_ty,
            rt: read(value),
            rn: read(FOR_ADDRESSES),
            flags,
        });
    }

    fn order_accesses(&mut self) {
        self.emit(Inst::Fence);
    }

    fn address(&mut self, to: Register, Address { mut base, index, offset, .. }: Address) {
        if let Some(index) = index {
            self.add_words(to, base, index);
            base = to;
        }
        self.binary(BinaryOp::Add, Kind::Long, to, base, Operand::Immediate(offset.into()));
    }

    fn symbol(&mut self, to: Register) -> Hole {
        let start = self.offset();
        self.emit(Inst::Adrp { rd: written(to), off: 0 });
        self.binary(BinaryOp::Add, Kind::Long, to, to, Operand::Immediate(0));
        (start, Form::Aarch64PagePair)
    }

    fn binary(&mut self, op: BinaryOp, kind: Kind, to: Register, left: Register, right: Operand) {
        let (rd, rn) = (written(to), read(left));
        if kind.is_floating() {
            let fpu_op = [FPUOp2::Add, FPUOp2::Sub, FPUOp2::Mul, FPUOp2::Div][op as usize];
            let rm = read(self.in_register(kind, right));
            return self.emit(Inst::FpuRRR { fpu_op, size: scalar(kind), rd, rn, rm });
        }
        let alu_op = match op {
            BinaryOp::Add => ALUOp::Add,
            BinaryOp::Sub => ALUOp::Sub,
            BinaryOp::And => ALUOp::And,
            BinaryOp::Or => ALUOp::Orr,
            BinaryOp::Xor => ALUOp::Eor,
            BinaryOp::Shl => ALUOp::Lsl,
            BinaryOp::Shr => ALUOp::Asr,
            BinaryOp::Ushr => ALUOp::Lsr,
            BinaryOp::Mul => {
                let (alu_op, rm) = (ALUOp3::MAdd, read(self.in_register(kind, right)));
                let (size, ra) = (size(kind), zero_reg());
                return self.emit(Inst::AluRRRR { alu_op, size, rd, rn, rm, ra });
            }
            BinaryOp::Div | BinaryOp::Rem => unreachable!("{op:?} is no instruction on integers"),
        };
        self.alu(alu_op, kind, rd, left, right);
    }

    fn narrow(&mut self, storage: Storage, to: Register, from: Register) {
        let (signed, from_bits) = (storage != Storage::Char, 8 * storage.size() as u8);
        self.emit(Inst::Extend { rd: written(to), rn: read(from), signed, from_bits, to_bits: 32 });
    }

    fn convert(&mut self, (kind, to): (Kind, Register), (source, from): (Kind, Register)) {
        let (rd, rn, size) = (written(to), read(from), scalar(source));
        self.emit(match (source, kind) {
            (Kind::Long, Kind::Int) => Inst::Mov { size: OperandSize::Size32, rd, rm: rn },
            (Kind::Int, Kind::Long) => {
                Inst::Extend { rd, rn, signed: true, from_bits: 32, to_bits: 64 }
            }
            (Kind::Float, _) => Inst::FpuRR { fpu_op: FPUOp1::Cvt32To64, size, rd, rn },
            (Kind::Double, _) => Inst::FpuRR { fpu_op: FPUOp1::Cvt64To32, size, rd, rn },
            (Kind::Int, Kind::Float) => Inst::IntToFpu { op: IntToFpuOp::I32ToF32, rd, rn },
            (Kind::Int, _) => Inst::IntToFpu { op: IntToFpuOp::I32ToF64, rd, rn },
            (_, Kind::Float) => Inst::IntToFpu { op: IntToFpuOp::I64ToF32, rd, rn },
            (_, _) => Inst::IntToFpu { op: IntToFpuOp::I64ToF64, rd, rn },
        });
    }

    fn compare(&mut self, kind: Kind, left: Register, right: Operand) {
        match right {
            Operand::Register(right) if kind.is_floating() => {
                self.emit(Inst::FpuCmp { size: scalar(kind), rn: read(left), rm: read(right) });
            }
            _ => self.alu(ALUOp::SubS, kind, writable_zero_reg(), left, right),
        }
    }

    fn set_if_equal(&mut self, to: Register) {
        self.emit(Inst::CSet { rd: written(to), cond: Cond::Eq });
    }

    fn take_high_half_if_equal(&mut self, to: Register, from: Register) {
        self.binary(BinaryOp::Ushr, Kind::Long, from, from, Operand::Immediate(32));
        self.emit(Inst::CSel { rd: written(to), cond: Cond::Eq, rn: read(from), rm: read(to) });
    }

    fn label(&mut self) -> Label {
        self.labels.push(self.buffer.get_label());
        Label(self.labels.len() as u32 - 1)
    }

    fn bind(&mut self, label: Label) {
        self.buffer.bind_label(self.labels[label.0 as usize], &mut ControlPlane::default());
    }

    fn jump(&mut self, label: Label) {
        self.branch(B, label, LabelUse::Branch26);
    }

    fn jump_if(&mut self, condition: IntCC, label: Label) {
        let cond = match condition {
            IntCC::Equal => Cond::Eq,
            IntCC::NotEqual => Cond::Ne,
            IntCC::SignedLessThan => Cond::Lt,
            IntCC::SignedLessThanOrEqual => Cond::Le,
            IntCC::SignedGreaterThan => Cond::Gt,
            IntCC::SignedGreaterThanOrEqual => Cond::Ge,
            IntCC::UnsignedLessThan => Cond::Lo,
            IntCC::UnsignedLessThanOrEqual => Cond::Ls,
            IntCC::UnsignedGreaterThan => Cond::Hi,
            IntCC::UnsignedGreaterThanOrEqual => Cond::Hs,
        };
        self.branch(B_COND | cond.bits(), label, LabelUse::Branch19);
    }

    fn jump_if_unordered(&mut self, label: Label) {
        self.branch(B_COND | Cond::Vs.bits(), label, LabelUse::Branch19);
    }

    /// The table is of branches.
    fn jump_by_table(&mut self, index: Register, labels: &[Label]) {
        self.make_room_for(ROOM + 24 * labels.len() as u32);
        self.emit(Inst::Adr { rd: written(FOR_ADDRESSES), off: 16 });
        self.add_words(index, FOR_ADDRESSES, index);
        self.emit(Inst::IndirectBr { rn: read(index), targets: Vec::new() });
        labels.iter().for_each(|&label| self.jump(label));
    }

    fn trap(&mut self) {
        self.emit(Inst::Udf { trap_code: TrapCode::unwrap_user(1) });
    }

    fn call_symbol(&mut self) -> Hole {
        self.buffer.put4(BL);
        (self.offset() - 4, Form::Aarch64Branch)
    }

    fn call_register(&mut self, callee: Register) {
        self.buffer.put4(BLR | u32::from(callee.number()) << 5);
    }

    fn call_label(&mut self, label: Label) {
        self.branch(BL, label, LabelUse::Branch26);
    }

    fn push_frame(&mut self) {
        let mem = PairAMode::SPPreIndexed { simm7: pair_step(-1) };
        self.emit(Inst::StoreP64 {
            rt: fp_reg(),
            rt2: link_reg(),
            mem,
            flags: MemFlagsData::trusted(),
        });
        self.binary(BinaryOp::Add, Kind::Long, FRAME_POINTER, STACK_POINTER, Operand::Immediate(0));
    }

    fn lower_stack(&mut self, bytes: u32) {
        self.move_stack(ALUOp::Sub, bytes);
    }

    fn leave(&mut self, popped: u32) {
        self.binary(BinaryOp::Add, Kind::Long, STACK_POINTER, FRAME_POINTER, Operand::Immediate(0));
        let (rt, rt2) = (writable_fp_reg(), writable_link_reg());
        let mem = PairAMode::SPPostIndexed { simm7: pair_step(1) };
        self.emit(Inst::LoadP64 { rt, rt2, mem, flags: MemFlagsData::trusted() });
        self.move_stack(ALUOp::Add, popped);
        self.emit(Inst::Ret);
    }
}

/// The size of a pair of registers, with this sign.
fn pair_step(sign: i64) -> SImm7Scaled {
    SImm7Scaled::maybe_from_i64(16 * sign, bits_type(Storage::Long)).expect("it is small")
}
