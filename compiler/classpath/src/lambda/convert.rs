//! The casts, boxing and widening between an interface's method and a lambda's implementation.

use oatmill_model::{ClassName, FieldType, Kind, Storage};

use super::writer::{ClassWriter, opcode};

const NUMBER: ClassName<'_> = ClassName::plain("java/lang/Number");

/// Each primitive's wrapper class and descriptor, in the order of [`Storage`].
const WRAPPERS: [(ClassName<'_>, char); 8] = [
    (ClassName::plain("java/lang/Boolean"), 'Z'),
    (ClassName::plain("java/lang/Byte"), 'B'),
    (ClassName::plain("java/lang/Character"), 'C'),
    (ClassName::plain("java/lang/Short"), 'S'),
    (ClassName::plain("java/lang/Integer"), 'I'),
    (ClassName::plain("java/lang/Long"), 'J'),
    (ClassName::plain("java/lang/Float"), 'F'),
    (ClassName::plain("java/lang/Double"), 'D'),
];

fn wrapper(primitive: Storage) -> ClassName<'static> {
    WRAPPERS[primitive as usize].0
}

/// The primitive that a class wraps.
fn wrapped(class: ClassName<'_>) -> Option<Storage> {
    let &(_, letter) = WRAPPERS.iter().find(|row| row.0 == class)?;
    Storage::from_letter(letter as u8)
}

fn is_number(primitive: Storage) -> bool {
    !matches!(primitive, Storage::Boolean | Storage::Char)
}

/// Identity, or a widening primitive conversion (JLS 5.1.2).
fn widens(from: Storage, to: Storage) -> bool {
    let least = if from == Storage::Char { Storage::Int } else { from };
    from == to || (from != Storage::Boolean && is_number(to) && least <= to)
}

/// Whether the JDK would convert one type to the other, taking any two classes to be related.
/// Unless `is_strict`, any reference may turn out to be a wrapper.
pub(super) fn is_adaptable(from: FieldType<'_>, to: FieldType<'_>, is_strict: bool) -> bool {
    match (from.class(), to.class()) {
        (None, None) => widens(from.storage(), to.storage()),
        (None, Some(to)) => wrapped(to).is_none_or(|to| to == from.storage()),
        (Some(from), None) => wrapped(from).map_or(!is_strict, |from| widens(from, to.storage())),
        (Some(_), Some(_)) => true,
    }
}

impl ClassWriter {
    /// Converts the top of the stack. A reference is first cast to `dynamic`, if that is a class.
    pub(super) fn convert(
        &mut self,
        from: FieldType<'_>,
        dynamic: FieldType<'_>,
        to: FieldType<'_>,
    ) {
        let Some(declared) = from.class() else {
            return self.convert_primitive(from.storage(), to);
        };
        let source = dynamic.class().unwrap_or(declared);
        self.cast(declared, source);
        match to.class() {
            Some(target) => self.cast(source, target),
            None => self.unbox(source, to.storage()),
        }
    }

    /// Wraps the top of the stack, unless it is a reference already.
    pub(super) fn box_(&mut self, storage: Storage) {
        if let Some(&(class, letter)) = WRAPPERS.get(storage as usize) {
            let ty = format!("({letter})L{class};");
            self.invoke_known(opcode::INVOKESTATIC, class, "valueOf", &ty);
        }
    }

    fn convert_primitive(&mut self, from: Storage, to: FieldType<'_>) {
        let Some(target) = to.class() else { return self.widen(from, to.storage()) };
        let primitive = wrapped(target).unwrap_or(from);
        self.widen(from, primitive);
        self.box_(primitive);
        self.cast(wrapper(primitive), target);
    }

    fn unbox(&mut self, source: ClassName<'_>, to: Storage) {
        let (holder, value) = match wrapped(source) {
            Some(held) => (source, if is_number(held) { to } else { held }),
            None => (if is_number(to) { NUMBER } else { wrapper(to) }, to),
        };
        self.cast(source, holder);
        let name = format!("{}Value", value.name());
        let ty = format!("(){}", WRAPPERS[value as usize].1);
        self.invoke_known(opcode::INVOKEVIRTUAL, holder, &name, &ty);
        self.widen(value, to);
    }

    fn widen(&mut self, from: Storage, to: Storage) {
        self.op(match (from.kind(), to.kind()) {
            (Kind::Int, Kind::Long) => opcode::I2L,
            (Kind::Int, Kind::Float) => opcode::I2F,
            (Kind::Int, Kind::Double) => opcode::I2D,
            (Kind::Long, Kind::Float) => opcode::L2F,
            (Kind::Long, Kind::Double) => opcode::L2D,
            (Kind::Float, Kind::Double) => opcode::F2D,
            _ => return,
        });
    }

    fn cast(&mut self, from: ClassName<'_>, to: ClassName<'_>) {
        if to != from && to != ClassName::OBJECT {
            self.class_op(opcode::CHECKCAST, to);
        }
    }
}
