//! The straight-line code that reads and writes the runtime's records: dispatch, barriers, and the
//! fast paths of helpers.
//!
//! A slot that is not yet filled matches nothing, so a slow path is also what loads its class.

use std::mem::offset_of;

use oatmill_ir::{
    Class, Constant, Field, Guess, Instruction, Intrinsic, Method, Nullness, Op, Value,
};
use oatmill_model::layout::{
    self, ArrayHeader, CARD_DIRTY, CARD_SHIFT, CARD_TABLE, ClassRecord, MethodRecord,
    NULL_GUARD_SIZE, ObjectHeader, SlotRecord, ThreadRecord,
};
use oatmill_model::{MethodBinding, Slot, Storage};
use oatmill_oat::RelocationTarget;

use super::symbols::{cache_offset, is_dispatched};
use super::{Dispatch, Scope};

/// How a 32-bit address of a record is stored, which is just as a reference is.
pub(crate) const ADDRESS: Storage = Storage::Ref;

/// When a fast path must leave the work to its helper.
pub(crate) enum Doubt<Word> {
    /// It never must.
    None,
    Zero(Word),
    Nonzero(Word),
    Unequal(Word, Word),
}

/// What an object's class says about its being an instance of another.
enum Evidence<Word> {
    /// The other's record exactly if it is one.
    Ancestor(Word),
    /// An entry of its dispatch cache, which may be about something else.
    Cached(Word),
}

/// A tier supplies the methods that have no body, and gets the rest.
///
/// Each use of a word consumes it, so that a tier without liveness knows when its register is free.
pub(crate) trait Sequences<'a>: Sized {
    type Word;
    /// A place in memory.
    type Place;

    /// The same word, for one more use.
    fn share(&mut self, word: &Self::Word) -> Self::Word;
    fn constant(&mut self, constant: Constant) -> Self::Word;
    fn address_of(&mut self, target: RelocationTarget<'a>) -> Self::Word;
    /// So many bytes after an address that is not null.
    fn at(base: Self::Word, offset: usize) -> Self::Place;
    /// Where the object of a reference lies, until the next safepoint.
    fn object_address(&mut self, object: Self::Word) -> Self::Word;
    /// So many bytes into an object. The access stands in for any null check that is waiting for one.
    fn in_object(&mut self, object: Self::Word, offset: usize) -> Self::Place;
    fn in_thread(&mut self, offset: usize) -> Self::Place;
    fn load(&mut self, storage: Storage, place: Self::Place) -> Self::Word;
    fn store(&mut self, storage: Storage, value: Self::Word, place: Self::Place);
    fn store_byte(&mut self, byte: u8, place: Self::Place);
    fn add(&mut self, left: Self::Word, right: Self::Word) -> Self::Word;
    fn or(&mut self, left: Self::Word, right: Self::Word) -> Self::Word;
    /// Of all 64 bits, without a sign.
    fn shift_right(&mut self, word: Self::Word, bits: u32) -> Self::Word;
    /// The `int` in a word's low bits.
    fn low_half(&mut self, word: Self::Word) -> Self::Word;
    /// The `int` 1 or 0.
    fn are_equal(&mut self, left: Self::Word, right: Self::Word) -> Self::Word;
    /// The high half of `pair` if its low half is `key`, and else `other`. Both are records.
    fn high_half_if(&mut self, pair: Self::Word, key: Self::Word, other: Self::Word) -> Self::Word;

    /// The slot's `value`, which is zero until it is filled.
    fn slot_value(&mut self, slot: Slot<'a>) -> Self::Word {
        let slot = self.address_of(RelocationTarget::Slot(slot));
        self.load(ADDRESS, Self::at(slot, offset_of!(SlotRecord, value)))
    }

    /// A class's record, or zero until its slot is filled.
    fn record_of(&mut self, scope: Scope<'_, 'a>, class: &Class<'a>) -> Self::Word {
        match class.record() {
            Some(record) => self.constant(Constant::Long(record.address.into())),
            None => self.slot_value(scope.class_slot(class)),
        }
    }

    fn slot_state(&mut self, slot: Self::Word) -> Self::Word {
        self.load(Storage::Int, Self::at(slot, offset_of!(SlotRecord, state)))
    }

    fn read_thread(&mut self, storage: Storage, offset: usize) -> Self::Word {
        let place = self.in_thread(offset);
        self.load(storage, place)
    }

    fn class_of(&mut self, object: Self::Word) -> Self::Word {
        let place = self.in_object(object, offset_of!(ObjectHeader, class));
        self.load(ADDRESS, place)
    }

    /// Zero until something has needed it.
    fn mirror_of(&mut self, class: Self::Word) -> Self::Word {
        self.load(Storage::Ref, Self::at(class, offset_of!(ClassRecord, mirror)))
    }

    fn array_length(&mut self, array: Self::Word) -> Self::Word {
        let place = self.in_object(array, offset_of!(ArrayHeader, length));
        self.load(Storage::Int, place)
    }

    fn current_thread(&mut self) -> Self::Word {
        self.read_thread(Storage::Ref, offset_of!(ThreadRecord, object))
    }

    /// The answer of a preserving helper.
    fn helper_answer(&mut self, storage: Storage) -> Self::Word {
        self.read_thread(storage, offset_of!(ThreadRecord, result))
    }

    fn catch(&mut self) -> Self::Word {
        let exception = self.read_thread(Storage::Ref, offset_of!(ThreadRecord, exception));
        let place = self.in_thread(offset_of!(ThreadRecord, exception));
        let null = self.constant(Constant::Null);
        self.store(Storage::Ref, null, place);
        exception
    }

    /// A static field has no object.
    fn field_place(
        &mut self,
        scope: Scope<'_, 'a>,
        field: &Field<'a>,
        object: Option<Self::Word>,
    ) -> Self::Place {
        let offset = field.binding.map_or(0, |binding| binding.offset as usize);
        match object {
            Some(object) if field.binding.is_some() => self.in_object(object, offset),
            Some(object) => {
                let object = self.object_address(object);
                let offset = self.slot_value(scope.field_slot(field));
                Self::at(self.add(object, offset), 0)
            }
            None if let Some(record) = field.binding.and_then(|binding| binding.record) => {
                Self::at(self.constant(Constant::Long(record.into())), offset)
            }
            // The holder's record, or else the field's own address.
            None => Self::at(self.slot_value(scope.field_slot(field)), offset),
        }
    }

    /// The write barrier, which follows the store of a reference with no safepoint between.
    fn mark_card(&mut self, stored_to: Self::Word) {
        let card = self.shift_right(stored_to, CARD_SHIFT);
        self.store_byte(CARD_DIRTY, Self::at(card, CARD_TABLE as usize));
    }

    /// The same for a place so many bytes into an object, which needs no address.
    fn mark_card_in(&mut self, object: Self::Word, offset: i32) {
        let offset = self.constant(Constant::Long((offset >> layout::REFERENCE_SHIFT).into()));
        let units = self.add(object, offset);
        let card = self.shift_right(units, CARD_SHIFT - layout::REFERENCE_SHIFT);
        self.store_byte(CARD_DIRTY, Self::at(card, CARD_TABLE as usize));
    }

    /// It takes no branch, so that it costs a constructor next to nothing.
    fn mark_constructed(&mut self, object: Self::Word) {
        let shared = self.share(&object);
        let class = self.class_of(shared);
        let place = Self::at(self.share(&class), offset_of!(ClassRecord, constructed_offset));
        let offset = self.load(ADDRESS, place);
        let object = self.object_address(object);
        let mark = self.add(object, offset);
        self.store(ADDRESS, class, Self::at(mark, 0));
    }

    /// Adds to the method's counter, and gives the sum. An update that a race loses only delays it.
    fn count(&mut self, scope: Scope<'_, 'a>) -> Self::Word {
        let slot = self.address_of(RelocationTarget::Slot(scope.counter_slot()));
        let [from, to] =
            [self.share(&slot), slot].map(|it| Self::at(it, offset_of!(SlotRecord, value)));
        let count = self.load(Storage::Int, from);
        let step = self.constant(Constant::Int(layout::COUNT_STEP.cast_signed()));
        let sum = self.add(count, step);
        let shared = self.share(&sum);
        self.store(Storage::Int, shared, to);
        sum
    }

    /// Tells the thread which method a dispatched call chooses, and gives the address to call.
    fn dispatch(&mut self, how: Dispatch<'a>, receiver: Self::Word) -> Self::Word {
        let record = chosen_record(self, how, receiver);
        self.entry_of(record)
    }

    /// The same for the method that has this record.
    fn entry_of(&mut self, record: Self::Word) -> Self::Word {
        let (shared, callee) =
            (self.share(&record), self.in_thread(offset_of!(ThreadRecord, callee)));
        self.store(ADDRESS, shared, callee);
        self.load(ADDRESS, Self::at(record, offset_of!(MethodRecord, entry)))
    }

    fn is_exactly(
        &mut self,
        scope: Scope<'_, 'a>,
        object: Self::Word,
        class: &Class<'a>,
    ) -> Self::Word {
        let (own, wanted) = (self.class_of(object), self.record_of(scope, class));
        self.are_equal(own, wanted)
    }

    /// Compares code and not records, so that no slot need be filled. Methods that share their
    /// code do the same.
    fn selects(
        &mut self,
        scope: Scope<'_, 'a>,
        receiver: Self::Word,
        guess: &Guess<'a>,
    ) -> Self::Word {
        let record = chosen_record(self, scope.dispatch(&guess.call), receiver);
        let entry = self.load(ADDRESS, Self::at(record, offset_of!(MethodRecord, entry)));
        let guessed = Method { binding: Some(MethodBinding::Direct(guess.holder)), ..guess.call };
        let wanted = self.address_of(RelocationTarget::Method(scope.method_slot(&guessed)));
        self.are_equal(entry, wanted)
    }

    /// For an operation that [has one](has_fast_path), once its [shortcut](null_shortcut) has not
    /// been taken. Gives the doubt, and any result that holds without it.
    fn fast_path(
        &mut self,
        scope: Scope<'_, 'a>,
        op: Op<'a>,
        args: &[Self::Word],
    ) -> (Doubt<Self::Word>, Option<Self::Word>) {
        let unless_zero = |this: &mut Self, word| (Doubt::Zero(this.share(&word)), Some(word));
        let is_initialized = |this: &mut Self, slot| {
            let slot = this.address_of(RelocationTarget::Slot(slot));
            (Doubt::Zero(this.slot_state(slot)), None)
        };
        match op {
            Op::InitCheck(class) => is_initialized(self, scope.class_slot(class)),
            Op::FieldCheck(field) => is_initialized(self, scope.field_slot(field)),
            Op::MethodCheck(_) => (Doubt::Zero(self.share(&args[0])), None),
            Op::SuspendCheck => {
                let requests = self.read_thread(Storage::Int, offset_of!(ThreadRecord, requests));
                if !scope.function.is_counted {
                    return (Doubt::Nonzero(requests), None);
                }
                let (count, zero) = (self.count(scope), self.constant(Constant::Int(0)));
                let is_hot = self.are_equal(count, zero);
                (Doubt::Nonzero(self.add(requests, is_hot)), None)
            }
            Op::CastCheck(class, _) => (cast_doubt(self, scope, &args[0], class), None),
            Op::StoreCheck => (store_doubt(self, &args[0], &args[1]), None),
            Op::InstanceOf(class, _) | Op::Catches(class) => {
                let (doubt, answer) = instance_of(self, scope, &args[0], class);
                (doubt, Some(answer))
            }
            Op::String(text) => {
                let string = self.slot_value(Slot::String(text));
                unless_zero(self, string)
            }
            Op::Intrinsic(Intrinsic::GetClass) => {
                let object = self.share(&args[0]);
                let class = self.class_of(object);
                let mirror = self.mirror_of(class);
                unless_zero(self, mirror)
            }
            Op::Intrinsic(Intrinsic::VariableKey) => {
                let slot = self.address_of(RelocationTarget::Slot(scope.variable_slot()));
                let place = Self::at(self.share(&slot), offset_of!(SlotRecord, value));
                let cached = self.load(Storage::Ref, place);
                (Doubt::Unequal(cached, self.share(&args[0])), Some(self.slot_state(slot)))
            }
            _ => unreachable!("{op:?} has no fast path"),
        }
    }
}

/// Whether an operation that has a helper is to try [`Sequences::fast_path`] first. In compact
/// code only those are whose helper is slow, or is not to be called at all without a doubt.
pub(crate) fn has_fast_path(op: Op<'_>, is_compact: bool) -> bool {
    match op {
        Op::MethodCheck(_) | Op::SuspendCheck | Op::Intrinsic(Intrinsic::VariableKey) => true,
        Op::InitCheck(_)
        | Op::FieldCheck(_)
        | Op::CastCheck(..)
        | Op::StoreCheck
        | Op::InstanceOf(..)
        | Op::Catches(_)
        | Op::String(_)
        | Op::Intrinsic(Intrinsic::GetClass) => !is_compact,
        _ => false,
    }
}

/// The argument that, if it is null, passes a check or makes a result 0 without more ado.
pub(crate) fn null_shortcut(op: Op<'_>) -> Option<usize> {
    match op {
        Op::CastCheck(_, Nullness::MaybeNull) | Op::InstanceOf(_, Nullness::MaybeNull) => Some(0),
        Op::StoreCheck => Some(1),
        _ => None,
    }
}

/// Whether the first thing that `inst` does is an access that would fault if `object` were null.
pub(crate) fn starts_by_accessing(inst: &Instruction<'_>, object: Value) -> bool {
    inst.args.first() == Some(&object)
        && match inst.op {
            Op::ArrayLength | Op::Intrinsic(Intrinsic::ClassRecord) => true,
            Op::IsExactly(_) | Op::Selects(_) => true,
            Op::Get(field) | Op::Put(field, _) => {
                !field.access.is_static()
                    && field.binding.is_some_and(|binding| {
                        !binding.is_volatile && binding.offset < NULL_GUARD_SIZE
                    })
            }
            Op::Call(method, _) => is_dispatched(method),
            _ => false,
        }
}

/// The record of the method that a dispatched call chooses. A miss in the dispatch cache needs no
/// branch: the slot stands in as the record, and its entry is the stub that does the search.
fn chosen_record<'a, S: Sequences<'a>>(
    code: &mut S,
    how: Dispatch<'a>,
    receiver: S::Word,
) -> S::Word {
    let class = code.class_of(receiver);
    match how {
        Dispatch::Vtable(offset) => code.load(ADDRESS, S::at(class, offset)),
        Dispatch::Cached(offset, slot) => {
            let (entry, slot) = (cache_entry(code, class, offset), code.address_of(slot));
            let shared = code.share(&slot);
            let wanted = code.slot_state(shared);
            code.high_half_if(entry, wanted, slot)
        }
    }
}

fn cache_entry<'a, S: Sequences<'a>>(code: &mut S, class: S::Word, offset: usize) -> S::Word {
    let cache = code.load(ADDRESS, S::at(class, offset_of!(ClassRecord, dispatch_cache)));
    code.load(Storage::Long, S::at(cache, offset))
}

/// Also gives the record of `class`, or zero.
fn evidence<'a, S: Sequences<'a>>(
    code: &mut S,
    scope: Scope<'_, 'a>,
    object: &S::Word,
    class: &Class<'a>,
) -> (Evidence<S::Word>, S::Word) {
    let object = code.share(object);
    let own = code.class_of(object);
    let binding = class.binding.unwrap_or_default();
    let evidence = match binding.depth.and_then(layout::display_entry) {
        _ if binding.is_exact => Evidence::Ancestor(own),
        Some(offset) => Evidence::Ancestor(code.load(ADDRESS, S::at(own, offset as usize))),
        None => Evidence::Cached(cache_entry(
            code,
            own,
            cache_offset(layout::class_cache_index(class.name)),
        )),
    };
    (evidence, code.record_of(scope, class))
}

fn cast_doubt<'a, S: Sequences<'a>>(
    code: &mut S,
    scope: Scope<'_, 'a>,
    object: &S::Word,
    class: &Class<'a>,
) -> Doubt<S::Word> {
    match evidence(code, scope, object, class) {
        (Evidence::Ancestor(record), wanted) => Doubt::Unequal(record, wanted),
        (Evidence::Cached(entry), wanted) => {
            let yes = code.constant(Constant::Long(1 << u32::BITS));
            Doubt::Unequal(entry, code.or(wanted, yes))
        }
    }
}

fn instance_of<'a, S: Sequences<'a>>(
    code: &mut S,
    scope: Scope<'_, 'a>,
    object: &S::Word,
    class: &Class<'a>,
) -> (Doubt<S::Word>, S::Word) {
    match evidence(code, scope, object, class) {
        (Evidence::Ancestor(record), wanted) if class.record().is_some() => {
            (Doubt::None, code.are_equal(record, wanted))
        }
        (Evidence::Ancestor(record), wanted) => {
            (Doubt::Zero(code.share(&wanted)), code.are_equal(record, wanted))
        }
        (Evidence::Cached(entry), wanted) => {
            let shared = code.share(&entry);
            let answer = code.shift_right(shared, u32::BITS);
            let [answer, key, wanted] = [answer, entry, wanted].map(|word| code.low_half(word));
            (Doubt::Unequal(key, wanted), answer)
        }
    }
}

fn store_doubt<'a, S: Sequences<'a>>(
    code: &mut S,
    array: &S::Word,
    element: &S::Word,
) -> Doubt<S::Word> {
    let [array_class, element_class] = [array, element].map(|object| {
        let object = code.share(object);
        code.class_of(object)
    });
    let component = S::at(code.share(&array_class), offset_of!(ClassRecord, component));
    let wanted = code.load(Storage::Int, component);
    let offset = code.load(ADDRESS, S::at(array_class, offset_of!(ClassRecord, component_offset)));
    let entry = code.add(element_class, offset);
    Doubt::Unequal(wanted, code.load(Storage::Int, S::at(entry, 0)))
}
