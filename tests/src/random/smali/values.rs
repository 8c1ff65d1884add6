//! Expressions and stores as smali.

use super::{Label, Register, Writer, put};
use crate::random::library::{Field, Holder};
use crate::random::model::{Arithmetic, Class, Comparison, Expression, Linkage, Op, Place, Type};

/// In the order of `Comparison`, where each is beside its opposite.
const RELATIONS: [&str; 6] = ["eq", "ne", "lt", "ge", "gt", "le"];

fn lowercase(name: impl std::fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}

impl Writer<'_> {
    /// No expression assigns a local, so a local's own register will do.
    pub(super) fn value(&mut self, expression: &Expression) -> Register {
        if let Op::Load(Place::Local(local)) = expression.op {
            return self.local(local);
        }
        let register = self.temporary(expression.ty);
        self.compute(register, expression);
        register
    }

    fn values(&mut self, expressions: &[Expression]) -> Vec<Register> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    /// Leaves `to` as it was if anything throws.
    pub(super) fn compute(&mut self, to: Register, Expression { ty, op, operands }: &Expression) {
        let (program, free) = (self.program, self.free);
        match *op {
            Op::Constant(bits) => self.constant(to, bits),
            Op::Load(place) if place.stored_type(operands) == Some(Type::Node) => {
                let loaded = self.temporary(*ty);
                self.load(loaded, place, operands);
                self.cast(to, loaded, Class::A);
            }
            Op::Load(place) => self.load(to, place, operands),
            Op::Cast(class) => {
                let object = self.temporary(*ty);
                self.compute(object, &operands[0]);
                self.cast(to, object, class);
            }
            Op::Arithmetic(operation) => self.arithmetic(to, operation, &operands[0], &operands[1]),
            Op::Negate => self.unary(to, &format!("neg-{}", lowercase(ty)), &operands[0], ""),
            Op::Convert(target) => {
                let name = format!("{}-to-{}", lowercase(operands[0].ty), lowercase(target));
                self.unary(to, &name, &operands[0], "");
            }
            Op::Length => self.unary(to, "array-length", &operands[0], ""),
            Op::InstanceOf(class) => {
                self.unary(to, "instance-of", &operands[0], &program.descriptor_of(class))
            }
            Op::NewArray(class) => {
                let element = class
                    .map_or(program.descriptor(ty.element()), |class| program.descriptor_of(class));
                self.unary(to, "new-array", &operands[0], &format!("[{element}"));
            }
            Op::New(class) => {
                let object = self.construct(&program.descriptor_of(class));
                self.copy(to, object);
            }
            Op::Library(function) => {
                let prototype = program.prototype(function.parameters, function.result);
                let callee = format!("L{};->{}{prototype}", function.class, function.name);
                self.call(to, "static", &callee, operands);
            }
            Op::Call(routine, class) => {
                let routine = &program.routines[routine];
                let kind = match (routine.linkage, class) {
                    (Linkage::Static, _) => "static",
                    (_, Class::I) => "interface",
                    _ => "virtual",
                };
                let callee =
                    format!("{}->{}", program.descriptor_of(class), program.signature(routine));
                self.call(to, kind, &callee, operands);
            }
            Op::Choose => self.either(
                &operands[0],
                |writer| writer.compute(to, &operands[1]),
                |writer| writer.compute(to, &operands[2]),
            ),
            Op::Compare(_) | Op::Not | Op::Both | Op::Either => {
                unreachable!("a condition is only tested")
            }
        }
        self.free = free;
    }

    pub(super) fn constant(&mut self, to: Register, bits: i64) {
        let word = bits as i32;
        match to.ty.registers() {
            2 if i16::try_from(bits).is_ok() => put!(self, "const-wide/16 {to}, {bits}"),
            2 if i64::from(word) == bits => put!(self, "const-wide/32 {to}, {bits}"),
            2 => put!(self, "const-wide {to}, {bits:#x}L"),
            _ if to.number < 16 && (-8..8).contains(&word) => put!(self, "const/4 {to}, {word}"),
            _ if i16::try_from(word).is_ok() => put!(self, "const/16 {to}, {word}"),
            _ if word as u16 == 0 => put!(self, "const/high16 {to}, {word:#x}"),
            _ => put!(self, "const {to}, {word:#x}"),
        }
    }

    pub(super) fn construct(&mut self, class: &str) -> Register {
        let object = self.temporary(Type::Object);
        put!(self, "new-instance {object}, {class}");
        put!(self, "invoke-direct/range {{{object} .. {object}}}, {class}-><init>()V");
        object
    }

    fn cast(&mut self, to: Register, object: Register, class: Class) {
        put!(self, "check-cast {object}, {}", self.program.descriptor_of(class));
        self.copy(to, object);
    }

    /// An instruction with two registers of four bits, and perhaps the name of something.
    fn unary(&mut self, to: Register, name: &str, operand: &Expression, named: &str) {
        let from = self.value(operand);
        let (result, from) = (to.or_scratch(0), self.low(from, 1));
        put!(self, "{name} {result}, {from}{}{named}", if named.is_empty() { "" } else { ", " });
        self.copy(to, result);
    }

    fn arithmetic(
        &mut self,
        to: Register,
        operation: Arithmetic,
        left: &Expression,
        right: &Expression,
    ) {
        let name = format!("{}-{}", lowercase(operation), lowercase(left.ty));
        let short = |operand: &Expression| match operand.op {
            Op::Constant(bits) if to.ty == Type::Int => i16::try_from(bits).ok(),
            _ => None,
        };
        let is_shift = matches!(operation, Arithmetic::Shl | Arithmetic::Shr | Arithmetic::Ushr);
        match (operation, short(left), short(right)) {
            (Arithmetic::Sub, Some(literal), _) => {
                self.unary(to, "rsub-int", right, &literal.to_string())
            }
            (_, _, Some(literal @ -128..=127)) if operation != Arithmetic::Sub => {
                put!(self, "{name}/lit8 {to}, {}, {literal}", self.value(left))
            }
            (_, _, Some(literal)) if operation != Arithmetic::Sub && !is_shift => {
                self.unary(to, &(name + "/lit16"), left, &literal.to_string())
            }
            _ => match (self.value(left), self.value(right)) {
                (left, right) if left == to && to.number.max(right.number) < 16 => {
                    put!(self, "{name}/2addr {to}, {right}")
                }
                (left, right) => put!(self, "{name} {to}, {left}, {right}"),
            },
        }
    }

    fn call(&mut self, to: Register, kind: &str, callee: &str, operands: &[Expression]) {
        let first = self.free;
        for operand in operands {
            let argument = self.temporary(operand.ty);
            self.compute(argument, operand);
        }
        let arguments: Vec<_> = (first..self.free).map(|number| format!("v{number}")).collect();
        match &arguments[..] {
            [first, ..] if arguments.len() > 5 || self.free > 16 => {
                put!(self, "invoke-{kind}/range {{{first} .. v{}}}, {callee}", self.free - 1)
            }
            _ => put!(self, "invoke-{kind} {{{}}}, {callee}", arguments.join(", ")),
        }
        if to.ty != Type::Void {
            put!(self, "move-result{} {to}", to.ty.suffix());
        }
    }

    fn field(&self, field: &Field) -> String {
        let holder = match field.holder {
            Holder::Own(class) => self.program.descriptor_of(class),
            shared => format!("L{shared:?};"),
        };
        format!("{holder}->{}:{}", field.name, self.program.descriptor(field.ty))
    }

    fn load(&mut self, to: Register, place: Place, operands: &[Expression]) {
        let suffix = place.stored_type(operands).map_or("", Type::suffix);
        match (place, operands) {
            (Place::Local(local), _) => {
                let from = self.local(local);
                self.copy(to, from);
            }
            (Place::Field(field), []) => put!(self, "sget{suffix} {to}, {}", self.field(field)),
            (Place::Field(field), _) => {
                self.unary(to, &format!("iget{suffix}"), &operands[0], &self.field(field))
            }
            (Place::Element, _) => {
                put!(
                    self,
                    "aget{suffix} {to}, {}, {}",
                    self.value(&operands[0]),
                    self.value(&operands[1])
                )
            }
        }
    }

    pub(super) fn store(&mut self, place: Place, operands: &[Expression]) {
        if let Place::Local(local) = place {
            let to = self.local(local);
            return self.compute(to, &operands[0]);
        }
        let suffix = place.stored_type(operands).map_or("", Type::suffix);
        match (place, &self.values(operands)[..]) {
            (Place::Field(field), [value]) => {
                put!(self, "sput{suffix} {value}, {}", self.field(field))
            }
            (Place::Field(field), &[object, value]) => {
                put!(
                    self,
                    "iput{suffix} {}, {}, {}",
                    self.low(value, 0),
                    self.low(object, 1),
                    self.field(field)
                )
            }
            (_, [array, index, value]) => put!(self, "aput{suffix} {value}, {array}, {index}"),
            _ => unreachable!("a store has its place's operands and a value"),
        }
    }

    /// Goes to `target` if the condition is as `wanted`.
    pub(super) fn branch(&mut self, condition: &Expression, wanted: bool, target: Label) {
        let (operands, free) = (&condition.operands, self.free);
        match condition.op {
            Op::Not => self.branch(&operands[0], !wanted, target),
            Op::Both | Op::Either => {
                let (decisive, past) = (condition.op == Op::Either, self.label());
                self.branch(&operands[0], decisive, if decisive == wanted { target } else { past });
                self.branch(&operands[1], wanted, target);
                put!(self, "{past}");
            }
            Op::Compare(comparison) => {
                let relation = RELATIONS[comparison as usize ^ usize::from(!wanted)];
                let test = self.comparands(comparison, &operands[0], &operands[1]);
                put!(self, "if-{relation}{test}, {target}");
            }
            _ => put!(
                self,
                "if-{}z {}, {target}",
                RELATIONS[usize::from(wanted)],
                self.value(condition)
            ),
        }
        self.free = free;
    }

    /// What follows the relation in the instruction that branches.
    fn comparands(
        &mut self,
        comparison: Comparison,
        left: &Expression,
        right: &Expression,
    ) -> String {
        let (ty, left) = (left.ty, self.value(left));
        if ty.is_floating() || ty == Type::Long {
            // NaN must fail the comparison, whichever way the branch is turned.
            let bias = match comparison {
                _ if ty == Type::Long => "",
                Comparison::Lt | Comparison::Le => "g",
                _ => "l",
            };
            put!(self, "cmp{bias}-{} v0, {left}, {}", lowercase(ty), self.value(right));
            "z v0".into()
        } else if right.op == Op::Constant(0) {
            format!("z {left}")
        } else {
            let right = self.value(right);
            format!(" {}, {}", self.low(left, 0), self.low(right, 1))
        }
    }
}
