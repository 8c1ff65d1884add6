//! The few methods that the test programs need and that have no code: natives, and those left
//! uncompiled because they lead into parts of the JDK that need a whole runtime.

use std::mem::offset_of;

use oatmill_model::layout::{self, ObjectHeader};
use oatmill_model::{ClassName, MethodRef, Storage};

use crate::classes::Class;
use crate::heap::{self, class_of, length_of};
use crate::images::Stop;
use crate::memory::Address;
use crate::stubs::Call;
use crate::{Outcome, Testbed};

const NOTED_FRAMES: i32 = 3;

impl Testbed {
    pub(crate) fn native(&mut self, method: MethodRef<'static>, call: &mut Call) -> Outcome<()> {
        let (machine, args) = (self.machine, call.args.map(|arg| Address(arg as u32)));
        let name = format!("{}.{}", method.class, method.name);
        let result = match name.rsplit('/').next().unwrap() {
            "Probe.print" => {
                println!("{}", self.text(args[0]));
                Address::NULL
            }
            "Probe.position" => {
                let positions: Address = self.backtrace(args[0]).get(0);
                positions.get(layout::array_data(Storage::Int) + 4 * args[1].0)
            }
            "Class.getSimpleName" => {
                let name = self.classes[&self.mirrored(args[0])].name.to_string();
                self.new_string(name.rsplit(['/', '$']).next().unwrap().encode_utf16())?
            }
            "Class.getName" => {
                let name = self.classes[&self.mirrored(args[0])].name.to_string().replace('/', ".");
                self.new_string(name.encode_utf16())?
            }
            "Float.floatToRawIntBits" => Address(machine.float(0).to_bits()),
            "Double.doubleToRawLongBits" => {
                call.result = machine.double(0).to_bits();
                return Ok(());
            }
            "Float.intBitsToFloat" => {
                machine.return_float(f32::from_bits(args[0].0));
                Address::NULL
            }
            "Double.longBitsToDouble" => {
                machine.return_double(f64::from_bits(call.args[0]));
                Address::NULL
            }
            "StrictMath.log" => {
                machine.return_double(machine.double(0).ln());
                Address::NULL
            }
            "StringUTF16.isBigEndian" => Address(machine.isa.is_big_endian().into()),
            "Object.getClass" => self.mirror(class_of(args[0]))?,
            "Object.clone" => {
                let size = self.size_of(args[0]);
                let copy = self.heap.allocate(class_of(args[0]), size);
                copy.copy_from(args[0], size);
                copy.set(offset_of!(ObjectHeader, lock), 0_u32);
                copy
            }
            "Class.getComponentType" => {
                self.mirror(self.mirrored(args[0]).get(offset_of!(layout::ClassRecord, component)))?
            }
            "Class.getPrimitiveClass" => {
                let mirror = self.instantiate("java/lang/Class")?;
                self.primitive_name(mirror).set(0, args[0]);
                mirror
            }
            "Array.newArray" => {
                let class = self.array_class(args[0], 1)?;
                self.new_array(class, args[1].0.cast_signed())?
            }
            "Array.multiNewArray" => {
                let class = self.array_class(args[0], length_of(args[1]) as usize)?;
                self.new_multi_array(class, &heap::ints(args[1]))?
            }
            "StringConcatHelper.newArray" => {
                let (class, coder) = (self.load(ClassName::plain("[B"))?, call.args[0] >> 32);
                self.new_array(class, args[0].0.cast_signed() << coder)?
            }
            "Thread.holdsLock" => {
                Address((args[0].get::<u32>(offset_of!(ObjectHeader, lock)) != 0).into())
            }
            "System.arraycopy" => self.copy_array(args),
            "Unsafe.getUnsafe" => self.instantiate("jdk/internal/misc/Unsafe")?,
            "Unsafe.objectFieldOffset" => {
                let (linked, name) =
                    (self.classes[&self.mirrored(args[1])].linked, self.text(args[2]));
                let field = linked.class().fields().find(|field| field.name() == name.as_str());
                Address(linked.field_offset(field.expect("the class has this field")))
            }
            "Throwable.fillInStackTrace" => args[0],
            "Probe.collect"
            | "AtomicLong.VMSupportsCS8"
            | "Class.getGenericInterfaces"
            | "Class.desiredAssertionStatus"
            | "VM.getSavedProperty"
            | "CDS.initializeFromArchive" => Address::NULL,
            _ => panic!("{method} has no code"),
        };
        call.result = result.0.into();
        Ok(())
    }

    /// Keeps the bytecode offsets of the innermost frames for `Probe.position`.
    pub(crate) fn note_positions(&mut self, exception: Address, stop: Stop) -> Outcome<()> {
        let class = self.load(ClassName::plain("[I"))?;
        let positions = self.new_array(class, NOTED_FRAMES)?;
        let offsets = self.images.frames(stop).flat_map(|frame| frame.offsets);
        for (index, offset) in (0..length_of(positions)).zip(offsets) {
            positions.set(layout::array_data(Storage::Int) + 4 * index, offset);
        }
        heap::store(self.backtrace(exception), positions);
        Ok(())
    }

    /// Null unless the mirror is a primitive type's.
    fn primitive_name(&self, mirror: Address) -> Address {
        self.field(mirror, "name", "Ljava/lang/String;")
    }

    fn array_class(&mut self, element: Address, dimensions: usize) -> Outcome<Address> {
        let element = match self.primitive_name(element).get(0) {
            Address::NULL => match self.classes[&self.mirrored(element)] {
                Class { name, element: Some(_), .. } => name.to_string(),
                Class { name, .. } => format!("L{name};"),
            },
            name => match self.text(name).as_str() {
                "boolean" => "Z".into(),
                "long" => "J".into(),
                name => name[..1].to_uppercase(),
            },
        };
        self.load(ClassName::plain(("[".repeat(dimensions) + &element).leak()))
    }

    fn backtrace(&self, exception: Address) -> Address {
        self.field(exception, "backtrace", "Ljava/lang/Object;")
    }

    fn copy_array(&self, [source, from, destination, to, count, _]: [Address; 6]) -> Address {
        let (from, to, count) = (from.0, to.0, count.0);
        assert!(from + count <= length_of(source) && to + count <= length_of(destination));
        let element = self.classes[&class_of(source)].element.expect("an array");
        let at = |array: Address, index: u32| {
            array.plus(layout::array_data(element) + index * element.size())
        };
        at(destination, to).copy_from(at(source, from), count * element.size());
        if element == Storage::Ref {
            (to..to + count)
                .map(|index| at(destination, index))
                .for_each(|word| heap::store(word, word.get(0)));
        }
        Address::NULL
    }

    fn text(&self, string: Address) -> String {
        let value: Address = self.field(string, "value", "[B").get(0);
        let (bytes, length) = (value.plus(layout::array_data(Storage::Byte)), length_of(value));
        let units: Vec<u16> = match self.field(string, "coder", "B").get::<u8>(0) {
            0 => (0..length).map(|index| bytes.get::<u8>(index).into()).collect(),
            _ => (0..length).step_by(2).map(|index| bytes.get::<u16>(index)).collect(),
        };
        String::from_utf16_lossy(&units)
    }
}
