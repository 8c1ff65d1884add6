//! What the runtime does for each helper and stub.

use std::mem::offset_of;

use oatmill_classpath::link::LinkedMethod;
use oatmill_model::layout::{
    self, ClassRecord, MethodRecord, ObjectHeader, REFERENCE_SHIFT, SlotRecord, ThreadRecord,
    VACANT,
};
use oatmill_model::{
    CallKind, Convention, DECLINED, Helper, Kind, MethodRef, Operand, Slot, Storage,
};
use oatmill_oat::SiteKind;

use crate::heap::{self, class_of};
use crate::images::Stop;
use crate::memory::Address;
use crate::stubs::{Call, Entry, Exit};
use crate::{LOCK_ID, Outcome, STACK_LIMIT, Testbed, Thrown};

const VALUE: usize = offset_of!(SlotRecord, value);
const STATE: usize = offset_of!(SlotRecord, state);
const LIMIT: usize = offset_of!(ThreadRecord, stack_limit);
const REQUESTS: usize = offset_of!(ThreadRecord, requests);
const CALLEE: usize = offset_of!(ThreadRecord, callee);
/// What a lock word gains each time that its owner locks it again.
const RELOCKED: u32 = 0x100;

impl Testbed {
    pub(crate) fn serve(&mut self, entry: Entry, call: &mut Call, stop: Stop) -> Outcome<Exit> {
        let outcome = self.answer(entry, call, stop);
        if let Err(Thrown(exception)) = outcome
            && entry != Entry::Helper(Helper::Throw)
        {
            self.note_positions(exception, stop)?;
        }
        outcome
    }

    fn answer(&mut self, entry: Entry, call: &mut Call, stop: Stop) -> Outcome<Exit> {
        let has_reference = match entry {
            Entry::Enter => return self.enter(call),
            Entry::Return => unreachable!("the caller sees to it"),
            Entry::Fault(SiteKind::ZeroFault) => {
                return Err(self.exception("java/lang/ArithmeticException"));
            }
            Entry::Fault(_) => return Err(self.exception("java/lang/NullPointerException")),
            Entry::Link => {
                let receiver = Address((call.args[0] as u32) << REFERENCE_SHIFT);
                let record = self.link_call(self.thread.get(CALLEE), receiver)?;
                self.thread.set(CALLEE, record);
                return Ok(Exit::Jump(record.get(offset_of!(MethodRecord, entry))));
            }
            Entry::Native => {
                let declared = self.methods[&self.thread.get(CALLEE)].method;
                let (method, this) =
                    (declared.reference(), (!declared.is_static()).then_some(Kind::Ref));
                let kinds = this.into_iter().chain(method.ty.params().map(|param| param.kind()));
                find_objects(call, kinds.map(Operand::Value));
                self.native(method, call)?;
                self.heap.is_due |= method.class.0 == "Probe";
                method.ty.result().is_some_and(|result| result.kind() == Kind::Ref)
            }
            Entry::Helper(helper) => {
                let signature = helper.signature();
                find_objects(call, signature.params.iter().copied());
                let answer = self.help(helper, call)?;
                match signature.convention {
                    Convention::Leaf => return Ok(Exit::Return),
                    Convention::Ordinary => call.result = answer.0.into(),
                    _ => self.thread.set(offset_of!(ThreadRecord, result), answer),
                }
                signature.result == Some(Operand::Value(Kind::Ref))
            }
        };
        self.pass_safepoint(stop, has_reference.then_some(&mut call.result));
        if has_reference {
            call.result = Address::from_wide(call.result).word().into();
        }
        // The next method or loop takes the way of a thread that is asked to stop. Stops are slow,
        // so a busy loop is left alone until something new happens.
        let asks = !self.heap.is_familiar(stop);
        self.thread.set(LIMIT, if asks { u64::MAX } else { STACK_LIMIT });
        self.thread.set(REQUESTS, u32::from(asks));
        Ok(Exit::Return)
    }

    fn enter(&mut self, call: &Call) -> Outcome<Exit> {
        let was_asked_to_stop = self.thread.get::<u64>(LIMIT) == u64::MAX;
        self.thread.set(LIMIT, STACK_LIMIT);
        let stack_pointer = u64::from(self.machine.stack());
        let room = stack_pointer.saturating_sub(STACK_LIMIT);
        if was_asked_to_stop && room > self.images.frame_size(call.return_address).into() {
            return Ok(Exit::Return);
        }
        // A return address and a frame pointer come on top of a frame.
        let overrun = STACK_LIMIT.saturating_sub(stack_pointer + 16);
        assert!(overrun <= layout::STACK_SLACK.into(), "a large frame went unchecked");
        Err(self.exception("java/lang/StackOverflowError"))
    }

    fn help(&mut self, helper: Helper, call: &mut Call) -> Outcome<Address> {
        let machine = self.machine;
        let [first, second, third, fourth, ..] = call.args.map(|arg| Address(arg as u32));
        let (floats, doubles) = (
            [0, 1, 2].map(|index| machine.float(index)),
            [0, 1, 2].map(|index| machine.double(index)),
        );
        match helper {
            Helper::Throw if first != Address::NULL => return Err(Thrown(first)),
            Helper::Throw | Helper::ThrowNullPointer => {
                return Err(self.exception("java/lang/NullPointerException"));
            }
            Helper::ThrowDivideByZero => {
                return Err(self.exception("java/lang/ArithmeticException"));
            }
            Helper::ThrowBounds => {
                let text = format!(
                    "Index {} out of bounds for length {}",
                    first.0.cast_signed(),
                    second.0
                );
                let message = self.new_string(text.encode_utf16())?;
                let thrown = self.exception("java/lang/ArrayIndexOutOfBoundsException");
                self.field(thrown.0, "detailMessage", "Ljava/lang/String;").set(0, message);
                return Err(thrown);
            }
            Helper::Link | Helper::LoadString => return self.link(first, false),
            Helper::Initialize => return self.link(first, true),
            Helper::LoadMirror => {
                return self.link(first, false).and_then(|class| self.mirror(class));
            }
            Helper::NewObject => return self.link(first, true).map(|class| self.new_object(class)),
            Helper::NewArray => {
                return self
                    .link(first, true)
                    .and_then(|class| self.new_array(class, second.0.cast_signed()));
            }
            Helper::NewMultiArray => {
                let class = self.link(first, true)?;
                return self.new_multi_array(class, &heap::ints(second));
            }
            Helper::InstanceOf => {
                return self.is_instance(first, second).map(|is| Address(is.into()));
            }
            Helper::Catches => {
                return Ok(Address(self.is_instance(first, second).unwrap_or(false).into()));
            }
            Helper::CheckCast if first != Address::NULL && !self.is_instance(first, second)? => {
                return Err(self.exception("java/lang/ClassCastException"));
            }
            Helper::CheckStore if second != Address::NULL => {
                let component = class_of(first).get(offset_of!(ClassRecord, component));
                if !self.is_subtype(class_of(second), component) {
                    return Err(self.exception("java/lang/ArrayStoreException"));
                }
                class_of(second).set(offset_of!(ClassRecord, last_stored_as), component);
            }
            Helper::CheckCast | Helper::CheckStore | Helper::Suspend => {}
            Helper::MonitorEnter | Helper::MonitorExit => {
                let word = first.plus(offset_of!(ObjectHeader, lock));
                match (helper, word.get(0)) {
                    (Helper::MonitorEnter, 0) => word.set(0, LOCK_ID),
                    (Helper::MonitorEnter, held) => word.set(0, held + RELOCKED),
                    (_, 0) => return Err(self.exception("java/lang/IllegalMonitorStateException")),
                    (_, held) => word.set(0, u32::saturating_sub(held, RELOCKED)),
                }
            }
            Helper::FillArray => {
                let element = self.classes[&class_of(first)].element.expect("an array");
                first.plus(layout::array_data(element)).copy_from(second, third.0);
            }
            Helper::FloatRemainder => machine.return_float(floats[0] % floats[1]),
            Helper::DoubleRemainder => machine.return_double(doubles[0] % doubles[1]),
            Helper::GetClass => return self.mirror(class_of(first)),
            Helper::Floor | Helper::Ceil | Helper::Rint => {
                let ways = [f64::floor, f64::ceil, f64::round_ties_even];
                let round = ways[helper as usize - Helper::Floor as usize];
                machine.return_double(round(doubles[0]));
            }
            _ if helper.is_function() => {
                machine.return_double(helper.apply(doubles[0], doubles[1]))
            }
            Helper::FloatFma => machine.return_float(floats[0].mul_add(floats[1], floats[2])),
            Helper::DoubleFma => machine.return_double(doubles[0].mul_add(doubles[1], doubles[2])),
            Helper::VariableKey
            | Helper::Deoptimize
            | Helper::Chance
            | Helper::HotEntry
            | Helper::HotLoop => {
                panic!("no program needs {helper:?}")
            }
            Helper::FillStrings => {
                let pool = oatmill_oat::StringPool::unpack(|offset| third.get(offset)).unwrap();
                for (index, text) in (second.0..).zip(Box::leak(Box::new(pool)).run(fourth.0)) {
                    let string = self.intern(text)?.get(0);
                    heap::store(first.plus(layout::array_data(Storage::Ref) + 4 * index), string);
                }
            }
            // The leaves that stand for methods all decline, so the calls behind them are tested.
            _ => call.result = DECLINED.cast_unsigned().into(),
        }
        Ok(Address::NULL)
    }

    /// Fills a slot, and returns its value.
    fn link(&mut self, slot: Address, initializes: bool) -> Outcome<Address> {
        let (value, is_ready) = match self.images.slot(slot) {
            Slot::String(text) => {
                if slot.get::<Address>(VALUE) == Address::NULL {
                    self.heap.globals.push(slot.plus(VALUE));
                }
                (self.intern(text)?.get(0), false)
            }
            Slot::Class { name, .. } => {
                let class = self.load(name)?;
                (class, initializes && self.initialize(class)?)
            }
            Slot::Field { field, access, .. } => {
                let class = self.load(field.class)?;
                let Some(found) = self.classes[&class].linked.resolve_field(field.name, field.ty)
                else {
                    return Err(self.exception("java/lang/NoSuchFieldError"));
                };
                let (holder, offset) = (
                    self.load(found.holder.class().name())?,
                    found.holder.field_offset(found.field),
                );
                if access.is_static() {
                    (holder.plus(offset), self.initialize(holder)?)
                } else {
                    (Address(offset), true)
                }
            }
            Slot::Method { method, .. } => return self.resolve(method).map(|_| slot.get(VALUE)),
            Slot::Dynamic { host, .. } => panic!("{host} needs java.lang.invoke"),
            Slot::Validity | Slot::Counter(_) => unreachable!("`compile` makes no such slot"),
        };
        slot.set(VALUE, value);
        if is_ready {
            slot.set(STATE, u32::MAX);
        }
        Ok(value)
    }

    fn resolve(&mut self, method: MethodRef<'static>) -> Outcome<LinkedMethod<'static>> {
        let class = self.load(method.class)?;
        let found = self.classes[&class].linked.resolve_method(method.name, method.ty);
        found.ok_or_else(|| self.exception("java/lang/NoSuchMethodError"))
    }

    /// Returns the record of the method that a call through `slot` means.
    fn link_call(&mut self, slot: Address, receiver: Address) -> Outcome<Address> {
        let Slot::Method { method, kind, .. } = self.images.slot(slot) else {
            panic!("a call needs java.lang.invoke")
        };
        let resolved = self.resolve(method)?;
        if !kind.is_dispatched() {
            let (holder, record) =
                (self.load(resolved.holder.class().name())?, self.method_record(resolved));
            if kind != CallKind::Static || self.initialize(holder)? {
                slot.set(STATE, record);
            }
            return Ok(record);
        }
        let (class, named) = (class_of(receiver), self.load(method.class)?);
        let selected = self.classes[&class]
            .linked
            .select(resolved)
            .method()
            .filter(|_| self.is_subtype(class, named));
        let selected =
            selected.ok_or_else(|| self.exception("java/lang/IncompatibleClassChangeError"))?;
        let record = self.method_record(selected);
        // The slot's own address, which `state` starts as, serves as its key.
        remember(class, layout::method_cache_index(method), slot, record.0);
        Ok(record)
    }

    fn is_instance(&mut self, object: Address, slot: Address) -> Outcome<bool> {
        if object == Address::NULL {
            return Ok(false);
        }
        let wanted = self.link(slot, false)?;
        let answer = self.is_subtype(class_of(object), wanted);
        remember(
            class_of(object),
            layout::class_cache_index(self.classes[&wanted].name),
            wanted,
            answer.into(),
        );
        Ok(answer)
    }

    pub(crate) fn new_multi_array(&mut self, class: Address, lengths: &[i32]) -> Outcome<Address> {
        // A negative length throws even behind a zero.
        let array = self.new_array(
            class,
            lengths.iter().copied().find(|&length| length < 0).unwrap_or(lengths[0]),
        )?;
        if lengths.len() > 1 {
            for word in self.references_in(array) {
                heap::store(
                    word,
                    self.new_multi_array(
                        class.get(offset_of!(ClassRecord, component)),
                        &lengths[1..],
                    )?,
                );
            }
        }
        Ok(array)
    }
}

/// Turns the references among a call's arguments into the addresses of their objects.
fn find_objects(call: &mut Call, params: impl Iterator<Item = Operand>) {
    let integers = params.filter(|param| !param.kind().is_floating());
    for (arg, _) in
        call.args.iter_mut().zip(integers).filter(|it| it.1 == Operand::Value(Kind::Ref))
    {
        *arg <<= REFERENCE_SHIFT;
    }
}

/// Fills an entry of a class's dispatch cache, unless something else has it.
fn remember(class: Address, index: u32, key: Address, answer: u32) {
    let entry = class.get::<Address>(offset_of!(ClassRecord, dispatch_cache)).plus(8 * index);
    if entry.get::<u64>(0) == VACANT.into() {
        entry.set(0, u64::from(answer) << 32 | u64::from(key.0));
    }
}
