//! Writes Cranelift IR in the terms of oatmill's ABI: kinds, references, symbols and signatures.
//!
//! A reference is 32 bits in memory and zero-extended to 64 in a register. The [`Emitter`]'s loads
//! and stores are the only places that know.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::{F32, F64, I8, I32, I64};
use cranelift_codegen::ir::{
    self as clif, AtomicRmwOp, InstBuilder, InstructionData, MemFlagsData, Opcode,
};
use cranelift_codegen::isa::CallConv;
use oatmill_ir::{Arena, ArenaMap, ArenaVec, Condition, Constant, Function, arena_map};
use oatmill_model::layout::REFERENCE_SHIFT;
use oatmill_model::{Isa, Kind, Storage};
use oatmill_oat::RelocationTarget;

use crate::abi::Sequences;
use crate::late::Name;
use crate::trap_codes::Pseudo;

/// The type of an address or a reference in a register.
pub(crate) const WORD: clif::Type = I64;

pub(crate) fn clif_type(kind: Kind) -> clif::Type {
    [I32, I64, F32, F64, WORD][kind as usize]
}

/// A place in memory.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    base: clif::Value,
    /// Whether that is a reference, which the access [leaves](Pseudo::InObject) to be scaled.
    is_reference: bool,
    offset: i32,
    flags: MemFlagsData,
}

impl Place {
    /// Another offset from the same base.
    pub(crate) fn beside(self, offset: usize) -> Self {
        Self::at(self.base, offset)
    }

    /// So many bytes after an address that is not null.
    pub(crate) fn at(base: clif::Value, offset: impl TryInto<i32>) -> Self {
        let Ok(offset) = offset.try_into() else { panic!("an offset exceeds 2 GiB") };
        Self { base, is_reference: false, offset, flags: MemFlagsData::trusted() }
    }

    /// The same place, which may lie at any address.
    pub(crate) fn unaligned(self) -> Self {
        Self { flags: MemFlagsData::new().with_notrap(), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SignatureKey<'a> {
    convention: CallConv,
    params: &'a [clif::Type],
    result: Option<clif::Type>,
}

/// Appends to one Cranelift function.
pub(crate) struct Emitter<'f, 'a> {
    pub(crate) cursor: FuncCursor<'f>,
    pub(crate) isa: Isa,
    /// The thread, unless it has a register of its own.
    thread: Option<clif::Value>,
    /// Set while a null check waits for an access, which must then fault under this code.
    pub(crate) null_fault: Option<clif::TrapCode>,
    /// What each external name stands for, by its index.
    pub(crate) names: ArenaVec<'a, Name<'a>>,
    arena: &'a Arena,
    entry: clif::Block,
    signatures: ArenaMap<'a, SignatureKey<'a>, clif::SigRef>,
    /// By a reference, the address of its object.
    addresses: ArenaMap<'a, clif::Value, clif::Value>,
}

impl<'f, 'a> Emitter<'f, 'a> {
    /// Starts `output` afresh with the signature of `function`, at its entry block.
    pub(crate) fn new(function: &Function<'a>, isa: Isa, output: &'f mut clif::Function) -> Self {
        output.clear();
        // Cranelift leaves these to pile up.
        output.dfg.exception_tables.clear();
        output.signature.call_conv = CallConv::Tail;
        let entry = output.dfg.make_block();
        output.layout.append_block(entry);
        let thread_type = (!isa.pins_thread()).then_some(WORD);
        for ty in thread_type.into_iter().chain(function.param_kinds().map(clif_type)) {
            output.signature.params.push(clif::AbiParam::new(ty));
            output.dfg.append_block_param(entry, ty);
        }
        let result = function.method.ty.result();
        output.signature.returns.extend(result.map(|ty| clif::AbiParam::new(clif_type(ty.kind()))));

        let (arena, thread) =
            (function.arena, thread_type.map(|_| output.dfg.block_params(entry)[0]));
        let cursor = FuncCursor::new(output).at_bottom(entry);
        Self {
            cursor,
            isa,
            thread,
            null_fault: None,
            names: ArenaVec::new_in(arena),
            arena,
            entry,
            signatures: arena_map(arena),
            addresses: arena_map(arena),
        }
    }

    pub(crate) fn ins(&mut self) -> impl InstBuilder<'_> {
        self.cursor.ins()
    }

    pub(crate) fn dfg(&mut self) -> &mut clif::DataFlowGraph {
        &mut self.cursor.func.dfg
    }

    /// One of the method's own parameters, counting `this` but not the thread.
    pub(crate) fn param(&self, index: usize) -> clif::Value {
        self.cursor.func.dfg.block_params(self.entry)[index + usize::from(self.thread.is_some())]
    }

    /// The start of a call's arguments: the thread, if it is passed.
    pub(crate) fn start_arguments(&self, count: usize) -> ArenaVec<'a, clif::Value> {
        let mut args = ArenaVec::with_capacity_in(count + 1, self.arena);
        args.extend(self.thread);
        args
    }

    pub(crate) fn add_block(&mut self, is_cold: bool) -> clif::Block {
        let block = self.dfg().make_block();
        self.cursor.func.layout.append_block(block);
        if is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        block
    }

    pub(crate) fn add_stack_slot(&mut self, size: u32, alignment: u32) -> clif::StackSlot {
        let (kind, shift) = (clif::StackSlotKind::ExplicitSlot, alignment.trailing_zeros() as u8);
        self.cursor.func.create_sized_stack_slot(clif::StackSlotData::new(kind, size, shift))
    }

    /// The comparison that holds if this `int` is zero, if it is the outcome of another.
    pub(crate) fn opposite(&mut self, outcome: clif::Value) -> Option<clif::Value> {
        let dfg = &self.cursor.func.dfg;
        let definition = |value| Some(dfg.insts[dfg.value_def(value).inst()?]);
        let InstructionData::Unary { opcode: Opcode::Uextend, arg } = definition(outcome)? else {
            return None;
        };
        let InstructionData::IntCompare { args: [left, right], cond, .. } = definition(arg)? else {
            return None;
        };
        Some(self.ins().icmp(cond.complement(), left, right))
    }

    pub(crate) fn is_cold(&self, block: clif::Block) -> bool {
        self.cursor.func.layout.is_cold(block)
    }

    pub(crate) fn current_block(&self) -> clif::Block {
        self.cursor.current_block().expect("the cursor is always in a block")
    }

    pub(crate) fn switch_to(&mut self, block: clif::Block) {
        self.cursor.goto_bottom(block);
    }

    pub(crate) fn load_volatile(&mut self, storage: Storage, place: Place) -> clif::Value {
        let address = self.address(place);
        let bits = self.ins().atomic_load(bits_type(storage), MemFlagsData::trusted(), address);
        self.decode(storage, bits)
    }

    pub(crate) fn store_volatile(&mut self, storage: Storage, value: clif::Value, place: Place) {
        let (bits, address) = (self.encode(storage, value), self.address(place));
        // An exchange takes half the time of the store and `mfence` that Cranelift would emit.
        if self.isa == Isa::X86_64 {
            self.ins().atomic_rmw(
                bits_type(storage),
                MemFlagsData::trusted(),
                AtomicRmwOp::Xchg,
                address,
                bits,
            );
        } else {
            self.ins().atomic_store(MemFlagsData::trusted(), bits, address);
        }
    }

    /// Changes a place atomically, and returns what it held.
    pub(crate) fn update(
        &mut self,
        op: AtomicRmwOp,
        storage: Storage,
        operand: clif::Value,
        place: Place,
    ) -> clif::Value {
        let (bits, address) = (self.encode(storage, operand), self.address(place));
        let found =
            self.ins().atomic_rmw(bits_type(storage), MemFlagsData::trusted(), op, address, bits);
        self.decode(storage, found)
    }

    /// Stores `value` if the place holds `expected`, and returns what it held.
    pub(crate) fn compare_exchange(
        &mut self,
        storage: Storage,
        expected: clif::Value,
        value: clif::Value,
        place: Place,
    ) -> clif::Value {
        // Cranelift's loop for aarch64 compares all 64 bits of the register.
        let (expected, compared) = match (storage, self.isa) {
            (Storage::Int, Isa::Aarch64) => (self.ins().uextend(WORD, expected), Storage::Ref),
            _ => (expected, storage),
        };
        let (expected, bits) = (self.encode(compared, expected), self.encode(storage, value));
        let address = self.address(place);
        let found = self.ins().atomic_cas(MemFlagsData::trusted(), address, expected, bits);
        self.decode(storage, found)
    }

    /// A value as the integer that stands for it in memory.
    fn encode(&mut self, storage: Storage, value: clif::Value) -> clif::Value {
        match storage {
            Storage::Int | Storage::Long => value,
            Storage::Float | Storage::Double => {
                self.ins().bitcast(bits_type(storage), MemFlagsData::new(), value)
            }
            _ => self.ins().ireduce(bits_type(storage), value),
        }
    }

    fn decode(&mut self, storage: Storage, bits: clif::Value) -> clif::Value {
        let ty = clif_type(storage.kind());
        match storage {
            Storage::Boolean | Storage::Char | Storage::Ref => self.ins().uextend(ty, bits),
            Storage::Byte | Storage::Short => self.ins().sextend(ty, bits),
            Storage::Float | Storage::Double => self.ins().bitcast(ty, MemFlagsData::new(), bits),
            Storage::Int | Storage::Long => bits,
        }
    }

    /// The result may point into an object, and so must not outlive a safepoint.
    pub(crate) fn address(&mut self, place: Place) -> clif::Value {
        let base = if place.is_reference { self.object_address(place.base) } else { place.base };
        match place.offset {
            0 => base,
            offset => self.ins().iadd_imm_s(base, i64::from(offset)),
        }
    }

    /// The write barrier for a store to this place.
    pub(crate) fn mark_card_of(&mut self, place: Place) {
        if place.is_reference {
            self.mark_card_in(place.base, place.offset);
        } else {
            let address = self.address(place);
            self.mark_card(address);
        }
    }

    pub(crate) fn has_peephole(&self) -> bool {
        self.isa == Isa::X86_64
    }

    pub(crate) fn callee(&mut self, name: Name<'a>, signature: clif::SigRef) -> clif::FuncRef {
        let name = self.name(name);
        self.cursor.func.import_function(clif::ExtFuncData {
            name,
            signature,
            colocated: true,
            patchable: false,
        })
    }

    /// The signature of a call with these arguments.
    pub(crate) fn signature(
        &mut self,
        convention: CallConv,
        args: &[clif::Value],
        result: Option<Kind>,
    ) -> clif::SigRef {
        let function = &mut *self.cursor.func;
        let params =
            self.arena.alloc_slice_fill_iter(args.iter().map(|&arg| function.dfg.value_type(arg)));
        let key = SignatureKey { convention, params, result: result.map(clif_type) };
        *self.signatures.entry(key).or_insert_with(|| {
            function.import_signature(clif::Signature {
                params: key.params.iter().copied().map(clif::AbiParam::new).collect(),
                returns: key.result.map(clif::AbiParam::new).into_iter().collect(),
                call_conv: convention,
            })
        })
    }

    fn name(&mut self, name: Name<'a>) -> clif::ExternalName {
        self.names.push(name);
        clif::ExternalName::User(clif::UserExternalNameRef::new(self.names.len() - 1))
    }
}

impl<'a> Sequences<'a> for Emitter<'_, 'a> {
    type Word = clif::Value;
    type Place = Place;

    fn share(&mut self, word: &clif::Value) -> clif::Value {
        *word
    }

    fn at(base: clif::Value, offset: usize) -> Place {
        Place::at(base, offset)
    }

    /// It is computed right after the reference, and so once for all accesses, and outside any loop
    /// that the reference is not made in. A cold block makes its own.
    fn object_address(&mut self, object: clif::Value) -> clif::Value {
        if let Some(&known) = self.addresses.get(&object) {
            return known;
        }
        let (here, is_shared) = (self.cursor.position(), !self.is_cold(self.current_block()));
        match self.dfg().value_def(object) {
            clif::ValueDef::Result(inst, _) if is_shared => self.cursor.goto_after_inst(inst),
            clif::ValueDef::Param(block, _) if is_shared => {
                self.cursor.goto_first_insertion_point(block);
            }
            _ => {}
        }
        let address = self.ins().ishl_imm_u(object, i64::from(REFERENCE_SHIFT));
        self.cursor.set_position(here);
        self.addresses.extend(is_shared.then_some((object, address)));
        address
    }

    fn in_object(&mut self, object: clif::Value, offset: usize) -> Place {
        let mut code = self.null_fault.take();
        // An address that is at hand makes for a shorter instruction.
        let is_reference =
            self.has_peephole() && (code.is_some() || !self.addresses.contains_key(&object));
        let base = if is_reference { object } else { self.object_address(object) };
        code = code.or(is_reference.then_some(Pseudo::InObject.code()));
        let place = Place::at(base, offset);
        Place { is_reference, flags: place.flags.with_trap_code(code), ..place }
    }

    fn constant(&mut self, constant: Constant) -> clif::Value {
        match constant {
            Constant::Int(value) => self.ins().iconst(I32, i64::from(value.cast_unsigned())),
            Constant::Long(value) => self.ins().iconst(I64, value),
            Constant::Float(bits) => self.ins().f32const(Ieee32::with_bits(bits)),
            Constant::Double(bits) => self.ins().f64const(Ieee64::with_bits(bits)),
            Constant::Null => self.ins().iconst(WORD, 0),
        }
    }

    fn load(&mut self, storage: Storage, place: Place) -> clif::Value {
        let Place { base, offset, flags, .. } = place;
        match storage {
            Storage::Boolean => self.ins().uload8(I32, flags, base, offset),
            Storage::Byte => self.ins().sload8(I32, flags, base, offset),
            Storage::Char => self.ins().uload16(I32, flags, base, offset),
            Storage::Short => self.ins().sload16(I32, flags, base, offset),
            Storage::Ref => self.ins().uload32(flags, base, offset),
            _ => self.ins().load(clif_type(storage.kind()), flags, base, offset),
        }
    }

    fn store(&mut self, storage: Storage, value: clif::Value, place: Place) {
        let Place { base, offset, flags, .. } = place;
        match storage {
            Storage::Boolean | Storage::Byte => self.ins().istore8(flags, value, base, offset),
            Storage::Char | Storage::Short => self.ins().istore16(flags, value, base, offset),
            Storage::Ref => self.ins().istore32(flags, value, base, offset),
            _ => self.ins().store(flags, value, base, offset),
        };
    }

    fn address_of(&mut self, target: RelocationTarget<'a>) -> clif::Value {
        let name = self.name(Name::Symbol(target));
        let symbol =
            clif::GlobalValueData::Symbol { name, offset: 0.into(), colocated: true, tls: false };
        let symbol = self.cursor.func.create_global_value(symbol);
        self.ins().symbol_value(WORD, symbol)
    }

    fn in_thread(&mut self, offset: usize) -> Place {
        Place::at(self.thread.unwrap_or_else(|| self.ins().get_pinned_reg(WORD)), offset)
    }

    fn store_byte(&mut self, byte: u8, Place { base, offset, flags, .. }: Place) {
        // Only a constant of the very size becomes an immediate.
        let byte = self.ins().iconst(I8, i64::from(byte));
        self.ins().store(flags, byte, base, offset);
    }

    fn add(&mut self, left: clif::Value, right: clif::Value) -> clif::Value {
        self.ins().iadd(left, right)
    }

    fn or(&mut self, left: clif::Value, right: clif::Value) -> clif::Value {
        self.ins().bor(left, right)
    }

    fn shift_right(&mut self, word: clif::Value, bits: u32) -> clif::Value {
        self.ins().ushr_imm_u(word, i64::from(bits))
    }

    fn low_half(&mut self, word: clif::Value) -> clif::Value {
        self.ins().ireduce(I32, word)
    }

    fn are_equal(&mut self, left: clif::Value, right: clif::Value) -> clif::Value {
        let is_equal = self.ins().icmp(IntCC::Equal, left, right);
        self.ins().uextend(I32, is_equal)
    }

    fn high_half_if(
        &mut self,
        pair: clif::Value,
        key: clif::Value,
        other: clif::Value,
    ) -> clif::Value {
        let (low, high) = (self.low_half(pair), self.shift_right(pair, u32::BITS));
        let is_equal = self.ins().icmp(IntCC::Equal, low, key);
        self.ins().select(is_equal, high, other)
    }
}

pub(crate) fn bits_type(storage: Storage) -> clif::Type {
    clif::Type::int_with_byte_size(storage.size() as u16)
        .expect("every storage has an integer's size")
}

pub(crate) fn integer_code(condition: Condition) -> IntCC {
    match condition {
        Condition::EQ => IntCC::Equal,
        Condition::NE => IntCC::NotEqual,
        Condition::LT => IntCC::SignedLessThan,
        Condition::LE => IntCC::SignedLessThanOrEqual,
        Condition::GT => IntCC::SignedGreaterThan,
        Condition::GE => IntCC::SignedGreaterThanOrEqual,
        _ => panic!("{condition:?} does not suit integers"),
    }
}
