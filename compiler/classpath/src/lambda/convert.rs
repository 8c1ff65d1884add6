//! The casts, boxing and widening between an interface's method and a lambda's implementation.

use oatmill_model::{ClassName, FieldType, Kind, Storage};

use super::writer::{ClassWriter, opcode};

const NUMBER: ClassName<'_> = ClassName::plain("java/lang/Number");

/// A primitive type's descriptor and its box.
fn boxing(primitive: Storage) -> (&'static str, ClassName<'static>) {
    let (letter, class) = primitive.boxing().expect("a reference has no box");
    (letter, ClassName::plain(class))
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
        (None, Some(to)) => Storage::of_box(to).is_none_or(|to| to == from.storage()),
        (Some(from), None) => {
            Storage::of_box(from).map_or(!is_strict, |from| widens(from, to.storage()))
        }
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
        if storage != Storage::Ref {
            let (letter, class) = boxing(storage);
            let ty = format!("({letter})L{class};");
            self.invoke_known(opcode::INVOKESTATIC, class, "valueOf", &ty);
        }
    }

    fn convert_primitive(&mut self, from: Storage, to: FieldType<'_>) {
        let Some(target) = to.class() else { return self.widen(from, to.storage()) };
        let primitive = Storage::of_box(target).unwrap_or(from);
        self.widen(from, primitive);
        self.box_(primitive);
        self.cast(boxing(primitive).1, target);
    }

    fn unbox(&mut self, source: ClassName<'_>, to: Storage) {
        let (holder, value) = match Storage::of_box(source) {
            Some(held) => (source, if is_number(held) { to } else { held }),
            None => (if is_number(to) { NUMBER } else { boxing(to).1 }, to),
        };
        self.cast(source, holder);
        let name = format!("{}Value", value.name());
        let ty = format!("(){}", boxing(value).0);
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
