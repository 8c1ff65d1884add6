//! Writes Cranelift IR in the terms of oatmill's ABI: kinds, references, symbols and signatures.
//!
//! A reference is 32 bits in memory and zero-extended to 64 in a register, where it is thus its own
//! address. The [`Emitter`]'s loads and stores are the only places that know.

use std::mem::offset_of;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::{F32, F64, I8, I32, I64};
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder, MemFlagsData};
use cranelift_codegen::isa::CallConv;
use oatmill_ir::{Arena, ArenaMap, ArenaVec, Constant, Function, arena_map};
use oatmill_model::layout::{CARD_DIRTY, CARD_SHIFT, CARD_TABLE, ClassRecord};
use oatmill_model::{Isa, Kind, Storage};
use oatmill_oat::Target;

/// The type of an address or a reference in a register.
pub(crate) const WORD: clif::Type = I64;

/// How a 32-bit address of a record is stored, which is just as a reference is.
pub(crate) const ADDRESS: Storage = Storage::Ref;

pub(crate) fn clif_type(kind: Kind) -> clif::Type {
    [I32, I64, F32, F64, WORD][kind as usize]
}

/// A place in memory.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    base: clif::Value,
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
        Self { base, offset, flags: MemFlagsData::trusted() }
    }

    /// The same place, whose first access is to be recorded under `fault` as its base may be null.
    pub(crate) fn faulting(self, fault: Option<clif::TrapCode>) -> Self {
        Self { flags: self.flags.with_trap_code(fault), ..self }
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
    /// What each external name refers to, by its index.
    pub(crate) targets: ArenaVec<'a, Target<'a>>,
    arena: &'a Arena,
    entry: clif::Block,
    signatures: ArenaMap<'a, SignatureKey<'a>, clif::SigRef>,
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
            targets: ArenaVec::new_in(arena),
            arena,
            entry,
            signatures: arena_map(arena),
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

    /// A field of the thread's record.
    pub(crate) fn in_thread(&mut self, offset: usize) -> Place {
        Place::at(self.thread.unwrap_or_else(|| self.ins().get_pinned_reg(WORD)), offset)
    }

    pub(crate) fn add_block(&mut self, is_cold: bool) -> clif::Block {
        let block = self.dfg().make_block();
        self.cursor.func.layout.append_block(block);
        if is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        block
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

    pub(crate) fn constant(&mut self, constant: Constant) -> clif::Value {
        match constant {
            Constant::Int(value) => self.ins().iconst(I32, i64::from(value.cast_unsigned())),
            Constant::Long(value) => self.ins().iconst(I64, value),
            Constant::Float(bits) => self.ins().f32const(Ieee32::with_bits(bits)),
            Constant::Double(bits) => self.ins().f64const(Ieee64::with_bits(bits)),
            Constant::Null => self.ins().iconst(WORD, 0),
        }
    }

    pub(crate) fn load(&mut self, storage: Storage, place: Place) -> clif::Value {
        let Place { base, offset, flags } = place;
        match storage {
            Storage::Boolean => self.ins().uload8(I32, flags, base, offset),
            Storage::Byte => self.ins().sload8(I32, flags, base, offset),
            Storage::Char => self.ins().uload16(I32, flags, base, offset),
            Storage::Short => self.ins().sload16(I32, flags, base, offset),
            Storage::Ref => self.ins().uload32(flags, base, offset),
            _ => self.ins().load(clif_type(storage.kind()), flags, base, offset),
        }
    }

    pub(crate) fn store(&mut self, storage: Storage, value: clif::Value, place: Place) {
        let Place { base, offset, flags } = place;
        match storage {
            Storage::Boolean | Storage::Byte => self.ins().istore8(flags, value, base, offset),
            Storage::Char | Storage::Short => self.ins().istore16(flags, value, base, offset),
            Storage::Ref => self.ins().istore32(flags, value, base, offset),
            _ => self.ins().store(flags, value, base, offset),
        };
    }

    pub(crate) fn load_volatile(&mut self, storage: Storage, place: Place) -> clif::Value {
        let address = self.address(place);
        let bits = self.ins().atomic_load(bits_type(storage), place.flags, address);
        self.decode(storage, bits)
    }

    pub(crate) fn store_volatile(&mut self, storage: Storage, value: clif::Value, place: Place) {
        let (bits, address) = (self.encode(storage, value), self.address(place));
        // An exchange takes half the time of the store and `mfence` that Cranelift would emit.
        if self.isa == Isa::X86_64 {
            self.ins().atomic_rmw(
                bits_type(storage),
                place.flags,
                AtomicRmwOp::Xchg,
                address,
                bits,
            );
        } else {
            self.ins().atomic_store(place.flags, bits, address);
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
        let found = self.ins().atomic_rmw(bits_type(storage), place.flags, op, address, bits);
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
        let found = self.ins().atomic_cas(place.flags, address, expected, bits);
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

    /// The write barrier, which follows the store of a reference with no safepoint between.
    pub(crate) fn mark_card(&mut self, stored_to: Place) {
        let address = self.address(stored_to);
        let card = self.ins().ushr_imm_u(address, i64::from(CARD_SHIFT));
        let dirty = self.ins().iconst(I8, i64::from(CARD_DIRTY));
        self.ins().store(MemFlagsData::trusted(), dirty, card, CARD_TABLE.cast_signed());
    }

    /// The result may point into an object, and so must not outlive a safepoint.
    /// It takes no branch, so that it costs a constructor next to nothing.
    pub(crate) fn mark_constructed(&mut self, object: clif::Value, class: clif::Value) {
        let offset =
            self.load(ADDRESS, Place::at(class, offset_of!(ClassRecord, constructed_offset)));
        let mark = self.ins().iadd(object, offset);
        self.store(ADDRESS, class, Place::at(mark, 0));
    }

    pub(crate) fn address(&mut self, place: Place) -> clif::Value {
        match place.offset {
            0 => place.base,
            offset => self.ins().iadd_imm_s(place.base, i64::from(offset)),
        }
    }

    pub(crate) fn address_of(&mut self, target: Target<'a>) -> clif::Value {
        let name = self.name(target);
        let symbol =
            clif::GlobalValueData::Symbol { name, offset: 0.into(), colocated: true, tls: false };
        let symbol = self.cursor.func.create_global_value(symbol);
        self.ins().symbol_value(WORD, symbol)
    }

    pub(crate) fn callee(&mut self, target: Target<'a>, signature: clif::SigRef) -> clif::FuncRef {
        let name = self.name(target);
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

    fn name(&mut self, target: Target<'a>) -> clif::ExternalName {
        self.targets.push(target);
        clif::ExternalName::User(clif::UserExternalNameRef::new(self.targets.len() - 1))
    }
}

fn bits_type(storage: Storage) -> clif::Type {
    clif::Type::int_with_byte_size(storage.size() as u16)
        .expect("every storage has an integer's size")
}
