//! Class and method records, and the objects that stand for classes and constants.

use std::mem::offset_of;

use oatmill_classpath::Constant;
use oatmill_classpath::link::{LinkedClass, LinkedMethod};
use oatmill_model::layout::{
    self, ArrayHeader, ClassRecord, DISPATCH_ENTRIES, DispatchCache, MethodRecord, VACANT,
};
use oatmill_model::{ClassName, FieldType, MethodRef, MethodType, Mutf8, Storage};

use crate::heap::{self, class_of};
use crate::memory::{Address, in_target_order};
use crate::stubs::Entry;
use crate::{Outcome, Testbed, Thrown};

const COMPONENT: usize = offset_of!(ClassRecord, component);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    Loaded,
    Initializing,
    Initialized,
    Failed,
}

#[derive(Clone, Copy)]
pub(crate) struct Class {
    pub(crate) name: ClassName<'static>,
    /// `Object`, for an array class.
    pub(crate) linked: &'static LinkedClass,
    pub(crate) element: Option<Storage>,
    pub(crate) state: State,
}

impl Testbed {
    pub(crate) fn load(&mut self, name: ClassName<'static>) -> Outcome<Address> {
        if let Some(&record) = self.class_records.get(name.bytes()) {
            return Ok(record);
        }
        let element = name.component();
        let component =
            element.and_then(FieldType::class).map(|class| self.load(class)).transpose()?;
        let Ok(linked) = self.path.link(if element.is_some() { ClassName::OBJECT } else { name })
        else {
            return Err(self.exception("java/lang/NoClassDefFoundError"));
        };
        let record = self.records.take(linked.static_fields().end);
        self.class_records.insert(name.bytes().into(), record);
        self.classes.insert(
            record,
            Class { name, linked, element: element.map(FieldType::storage), state: State::Loaded },
        );
        self.heap.globals.push(record.plus(offset_of!(ClassRecord, mirror)));

        let cache = self.records.take(size_of::<DispatchCache>() as u32);
        (0..DISPATCH_ENTRIES).for_each(|index| cache.set(8 * index, u64::from(VACANT)));
        record.set(offset_of!(ClassRecord, dispatch_cache), cache);
        (0..).map_while(layout::display_entry).for_each(|offset| record.set(offset, VACANT));
        for ancestor in linked.ancestry() {
            let ancestor_record = self.load(ancestor.class().name())?;
            layout::display_entry(ancestor.depth())
                .into_iter()
                .for_each(|offset| record.set(offset, ancestor_record));
        }
        for (selection, index) in linked.vtable().into_iter().zip(0..) {
            if let Some(method) = selection.method() {
                record.set(layout::vtable_entry(index), self.method_record(method));
            }
        }

        if let Some(component) = component {
            let Class { linked, element, .. } = self.classes[&component];
            let in_display = layout::display_entry(linked.depth())
                .filter(|_| element.is_none() && !linked.class().is_interface());
            record.set(COMPONENT, component);
            record.set(
                offset_of!(ClassRecord, component_offset),
                in_display.unwrap_or(offset_of!(ClassRecord, last_stored_as) as u32),
            );
        }
        if element.is_none() {
            self.prepare_statics(record, linked)?;
        }
        Ok(record)
    }

    fn prepare_statics(&mut self, record: Address, linked: &'static LinkedClass) -> Outcome<()> {
        self.images
            .own_slot(linked.class().name())
            .into_iter()
            .for_each(|slot| slot.set(0, record));
        self.heap.statics.extend(
            linked.static_fields().references.clone().step_by(4).map(|offset| record.plus(offset)),
        );
        for field in linked.class().fields().filter(|field| field.is_static()) {
            let word = record.plus(linked.field_offset(field));
            let bits = match field.initial_value().unwrap() {
                Some(Constant::String(text)) => {
                    heap::store(word, self.intern(text)?.get(0));
                    continue;
                }
                Some(Constant::Int(value)) => value as u64,
                Some(Constant::Long(value)) => value as u64,
                Some(Constant::Float(bits)) => bits.into(),
                Some(Constant::Double(bits)) => bits,
                _ => continue,
            };
            word.write(&in_target_order(bits, field.ty().storage().size() as usize));
        }
        Ok(())
    }

    pub(crate) fn method_record(&mut self, method: LinkedMethod<'static>) -> Address {
        let reference = method.method.reference();
        let code = self.images.code(reference);
        let record = self.records.take(size_of::<MethodRecord>() as u32);
        record.set(offset_of!(MethodRecord, entry), code.unwrap_or(Entry::Native.address()));
        self.methods.insert(record, method);
        record
    }

    /// Says whether the class's initialisation is over, which it is not if this thread is at it.
    pub(crate) fn initialize(&mut self, record: Address) -> Outcome<bool> {
        let class = self.classes[&record];
        match class.state {
            State::Loaded if class.element.is_none() => {}
            State::Initializing => return Ok(false),
            State::Failed => return Err(self.exception("java/lang/NoClassDefFoundError")),
            _ => return Ok(true),
        }
        self.classes.insert(record, Class { state: State::Initializing, ..class });
        let outcome = self.run_initializers(record);
        self.classes.insert(
            record,
            Class {
                state: if outcome.is_ok() { State::Initialized } else { State::Failed },
                ..class
            },
        );
        outcome.map(|()| true)
    }

    fn run_initializers(&mut self, record: Address) -> Outcome<()> {
        if let Some(superclass) = self.classes[&record].linked.superclass() {
            let superclass = self.load(superclass.class().name())?;
            self.initialize(superclass)?;
        }
        let outcome = self.call_static(record, "<clinit>", "()V");
        outcome.map_err(|_| self.exception("java/lang/ExceptionInInitializerError"))
    }

    /// Does nothing if the class has no code for such a method.
    pub(crate) fn call_static(&mut self, record: Address, name: &str, ty: &str) -> Outcome<()> {
        let class = self.classes[&record];
        let (name, ty) = (Mutf8::plain(name), MethodType::parse(Mutf8::plain(ty)).unwrap());
        let method = MethodRef { class: class.name, name, ty };
        self.images.code(method).map_or(Ok(()), |code| self.call(code))
    }

    pub(crate) fn is_subtype(&self, sub: Address, sup: Address) -> bool {
        let (own, other) = (self.classes[&sub], self.classes[&sup]);
        match (own.element, other.element) {
            (Some(Storage::Ref), Some(Storage::Ref)) => {
                self.is_subtype(sub.get(COMPONENT), sup.get(COMPONENT))
            }
            (_, Some(_)) => sub == sup,
            (Some(_), None) => ["java/lang/Object", "java/lang/Cloneable", "java/io/Serializable"]
                .iter()
                .any(|name| other.name.0 == *name),
            (None, None) => own.linked.is_subtype_of(other.linked),
        }
    }

    pub(crate) fn instantiate(&mut self, name: &'static str) -> Outcome<Address> {
        let class = self.load(ClassName::plain(name))?;
        Ok(self.new_object(class))
    }

    pub(crate) fn new_object(&mut self, class: Address) -> Address {
        self.heap.allocate(class, self.classes[&class].linked.instance_size())
    }

    pub(crate) fn new_array(&mut self, class: Address, length: i32) -> Outcome<Address> {
        let Ok(length) = u32::try_from(length) else {
            return Err(self.exception("java/lang/NegativeArraySizeException"));
        };
        let element = self.classes[&class].element.expect("an array class");
        let array =
            self.heap.allocate(class, layout::array_data(element) + length * element.size());
        array.set(offset_of!(ArrayHeader, length), length);
        Ok(array)
    }

    /// An exception on which no constructor has run.
    pub(crate) fn exception(&mut self, class: &'static str) -> Thrown {
        self.instantiate(class).map_or_else(|thrown| thrown, Thrown)
    }

    pub(crate) fn field(&self, object: Address, name: &str, ty: &str) -> Address {
        let linked = self.classes[&class_of(object)].linked;
        let field = linked
            .resolve_field(Mutf8::plain(name), FieldType::parse(Mutf8::plain(ty)).unwrap())
            .unwrap();
        object.plus(field.holder.field_offset(field.field))
    }

    pub(crate) fn new_string(&mut self, units: impl Iterator<Item = u16>) -> Outcome<Address> {
        let units: Vec<u16> = units.collect();
        let latin1: Option<Vec<u8>> = units.iter().map(|&unit| unit.try_into().ok()).collect();
        let coder = u8::from(latin1.is_none());
        let bytes = latin1.unwrap_or_else(|| {
            units.iter().flat_map(|&unit| in_target_order(unit.into(), 2)).collect()
        });
        let class = self.load(ClassName::plain("[B"))?;
        let (value, string) =
            (self.new_array(class, bytes.len() as i32)?, self.instantiate("java/lang/String")?);
        value.plus(layout::array_data(Storage::Byte)).write(&bytes);
        self.field(string, "value", "[B").set(0, value);
        self.field(string, "coder", "B").set(0, coder);
        Ok(string)
    }

    /// The word that holds the one string with this text.
    pub(crate) fn intern(&mut self, text: Mutf8<'_>) -> Outcome<Address> {
        let units: Vec<u16> = text.units().collect();
        if !self.strings.contains_key(&units) {
            let word = self.records.take(Storage::Ref.size());
            word.set(0, self.new_string(text.units())?);
            self.heap.globals.push(word);
            self.strings.insert(units.clone(), word);
        }
        Ok(self.strings[&units])
    }

    pub(crate) fn mirror(&mut self, record: Address) -> Outcome<Address> {
        let word = record.plus(offset_of!(ClassRecord, mirror));
        if word.get::<Address>(0) == Address::NULL {
            let mirror = self.instantiate("java/lang/Class")?;
            // A field that nothing else uses here leads back to the record.
            self.field(mirror, "classRedefinedCount", "I").set(0, record);
            word.set(0, mirror);
        }
        Ok(word.get(0))
    }

    pub(crate) fn mirrored(&self, mirror: Address) -> Address {
        self.field(mirror, "classRedefinedCount", "I").get(0)
    }
}
