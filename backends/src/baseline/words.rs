//! Accesses and arithmetic on words, from which the ABI's sequences are made.

use oatmill_ir::{BinaryOp, Constant};
use oatmill_model::layout::REFERENCE_SHIFT;
use oatmill_model::{Kind, Slot, Storage};
use oatmill_oat::{Relocation, RelocationTarget, SiteKind};

use super::Generator;
use super::values::Word;
use crate::abi::Sequences;
use crate::machine::{Address, Assembler, Hole, Operand, Register};

pub(crate) struct Place {
    pub(super) base: Word,
    /// As in an [`Address`].
    pub(super) is_reference: bool,
    pub(super) index: Option<Word>,
    pub(super) offset: i32,
    /// Whether its access stands in for any null check that is waiting for one.
    pub(super) is_in_object: bool,
}

impl<'a, A: Assembler> Generator<'_, 'a, A> {
    /// Consumes a place. The address is good until a register is next allocated.
    pub(super) fn resolve(
        &mut self,
        Place { base, is_reference, index, offset, .. }: Place,
    ) -> Address {
        let base = self.hold(base);
        let index = index.map(|index| self.consume(index));
        self.values.unlock(base);
        Address { base, is_reference, index, offset }
    }

    fn note_access(&mut self, is_in_object: bool, offset: u32) {
        if let Some(position) = self.unchecked.take_if(|_| is_in_object) {
            self.sites.add(offset, SiteKind::NullFault, position, Default::default());
        }
    }

    pub(super) fn relocate(&mut self, (offset, form): Hole, target: RelocationTarget<'a>) {
        self.relocations.push(Relocation { offset, form, target });
    }

    pub(super) fn binary(&mut self, op: BinaryOp, kind: Kind, left: Word, right: Word) -> Word {
        let right = self.fit_for_right(right);
        let left = self.consume(left);
        let to = self.destination(kind, left);
        self.code.binary(op, kind, to, left, self.values.release(right));
        self.values.lock(kind, to)
    }

    /// Sets the flags.
    pub(super) fn compare(&mut self, left: Word, right: Word) {
        let (kind, right) = (wider(&left, &right), self.fit_for_right(right));
        let left = self.consume(left);
        match self.values.release(right) {
            Operand::Register(right) if self.values.is_free(right) => {
                self.code.compare_last(kind, left, right);
            }
            right => self.code.compare(kind, left, right),
        }
    }

    pub(super) fn in_register(&mut self, word: Word) -> Word {
        Word { kind: word.kind, operand: Operand::Register(self.hold(word)) }
    }

    /// No instruction takes a float as an immediate.
    fn fit_for_right(&mut self, word: Word) -> Word {
        if word.kind.is_floating() { self.in_register(word) } else { word }
    }

    /// A register with the word that nothing else needs, which the caller must unlock.
    pub(super) fn own(&mut self, word: Word) -> Register {
        let (kind, from) = (word.kind, self.consume(word));
        let to = self.destination(kind, from);
        self.code.copy(kind, to, from);
        _ = self.values.lock(kind, to);
        to
    }
}

fn wider(left: &Word, right: &Word) -> Kind {
    if right.kind.is_wide() { right.kind } else { left.kind }
}

impl<'a, A: Assembler> Sequences<'a> for Generator<'_, 'a, A> {
    type Word = Word;
    type Place = Place;

    fn share(&mut self, word: &Word) -> Word {
        match word.operand {
            Operand::Register(register) => self.values.lock(word.kind, register),
            operand => Word { kind: word.kind, operand },
        }
    }

    fn constant(&mut self, constant: Constant) -> Word {
        Word::constant(constant)
    }

    fn address_of(&mut self, target: RelocationTarget<'a>) -> Word {
        let to = self.allocate(Kind::Ref);
        let hole = self.code.symbol(to);
        self.relocate(hole, target);
        self.values.lock(Kind::Ref, to)
    }

    fn slot_value(&mut self, slot: Slot<'a>) -> Word {
        let to = self.allocate(Kind::Ref);
        let hole = self.code.load_symbol(to);
        self.relocate(hole, RelocationTarget::Slot(slot));
        self.values.lock(Kind::Ref, to)
    }

    fn at(base: Word, offset: usize) -> Place {
        let offset = offset.try_into().expect("an offset is below 2 GiB");
        Place { base, is_reference: false, index: None, offset, is_in_object: false }
    }

    fn object_address(&mut self, object: Word) -> Word {
        let count = Word::constant(Constant::Int(REFERENCE_SHIFT.cast_signed()));
        self.binary(BinaryOp::Shl, Kind::Long, object, count)
    }

    fn in_object(&mut self, object: Word, offset: usize) -> Place {
        let base = if A::SCALES_REFERENCES { object } else { self.object_address(object) };
        Place { is_reference: A::SCALES_REFERENCES, is_in_object: true, ..Self::at(base, offset) }
    }

    fn in_thread(&mut self, offset: usize) -> Place {
        Self::at(self.values.lock(Kind::Long, A::ROLES.thread), offset)
    }

    fn load(&mut self, storage: Storage, place: Place) -> Word {
        let (is_in_object, address) = (place.is_in_object, self.resolve(place));
        let to = self.allocate(storage.kind());
        let offset = self.code.load(storage, to, address);
        self.note_access(is_in_object, offset);
        self.values.lock(storage.kind(), to)
    }

    fn store(&mut self, storage: Storage, value: Word, place: Place) {
        let (is_in_object, address) = (place.is_in_object, self.resolve(place));
        let offset = self.code.store(storage, self.values.release(value), address);
        self.note_access(is_in_object, offset);
    }

    fn store_byte(&mut self, byte: u8, place: Place) {
        self.store(Storage::Byte, Word::constant(Constant::Int(byte.into())), place);
    }

    fn add(&mut self, left: Word, right: Word) -> Word {
        self.binary(BinaryOp::Add, wider(&left, &right), left, right)
    }

    fn or(&mut self, left: Word, right: Word) -> Word {
        self.binary(BinaryOp::Or, wider(&left, &right), left, right)
    }

    fn shift_right(&mut self, word: Word, bits: u32) -> Word {
        let count = Word::constant(Constant::Int(bits.cast_signed()));
        self.binary(BinaryOp::Ushr, word.kind, word, count)
    }

    fn low_half(&mut self, word: Word) -> Word {
        Word { kind: Kind::Int, ..self.in_register(word) }
    }

    fn are_equal(&mut self, left: Word, right: Word) -> Word {
        self.compare(left, right);
        let to = self.allocate(Kind::Int);
        self.code.set_if_equal(to);
        self.values.lock(Kind::Int, to)
    }

    fn high_half_if(&mut self, pair: Word, key: Word, other: Word) -> Word {
        let (kind, from, to) = (other.kind, self.own(pair), self.own(other));
        let low = self.values.lock(Kind::Int, from);
        self.compare(low, key);
        self.code.take_high_half_if_equal(to, from);
        self.values.unlock(from);
        Word { kind, operand: Operand::Register(to) }
    }
}
