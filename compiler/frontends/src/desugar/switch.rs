//! `SwitchBootstraps`: finds the first label, from a restart index on, that a selector matches.
//!
//! The answer is that label's index, the number of labels if there is none, and -1 for null.

use oatmill_classpath::{CallSite, Constant};
use oatmill_ir::{ArenaVec, Block, Case, Condition, Op, Value};
use oatmill_model::{ClassName, FieldType, Kind, Mutf8, Storage};

use super::label::Label;
use super::primitive;
use crate::emit::Emitter;

const ENUM: &str = "java/lang/Enum";
const EQUALS: &[&str] = &["(Ljava/lang/Object;)Z"];

/// Each primitive type with its name in the methods of `ExactConversionsSupport`, and the
/// descriptors of the other types that hold all its values.
const PRIMITIVES: [(Storage, &str, &str); 8] = [
    (Storage::Boolean, "Boolean", ""),
    (Storage::Byte, "Byte", "SIJFD"),
    (Storage::Char, "Char", "IJFD"),
    (Storage::Short, "Short", "IJFD"),
    (Storage::Int, "Int", "JD"),
    (Storage::Long, "Long", ""),
    (Storage::Float, "Float", "D"),
    (Storage::Double, "Double", ""),
];

/// `typeSwitch`
pub(super) fn on_type<'a>(
    emit: &mut Emitter<'a>,
    site: &CallSite<'a>,
    args: &[Value],
) -> Option<Value> {
    search(emit, site, args, |emit, selector, constant| {
        let is_boolean = primitive_of(selector).map(|storage| storage == Storage::Boolean);
        Label::read(emit, constant).filter(|label| match (label, is_boolean) {
            // A boolean converts to and from nothing else.
            (Label::Primitive(storage), Some(is_boolean)) => {
                is_boolean == (*storage == Storage::Boolean)
            }
            _ => true,
        })
    })
}

/// `enumSwitch`
pub(super) fn on_enum<'a>(
    emit: &mut Emitter<'a>,
    site: &CallSite<'a>,
    args: &[Value],
) -> Option<Value> {
    search(emit, site, args, |_, selector, constant| match (selector.class()?, constant) {
        (class, Constant::Class(label)) if label == class => Some(Label::Class(class)),
        (class, Constant::String(name)) => Some(Label::Enum(class, name)),
        _ => None,
    })
}

fn search<'a>(
    emit: &mut Emitter<'a>,
    site: &CallSite<'a>,
    args: &[Value],
    read: impl Fn(&Emitter<'a>, FieldType<'a>, Constant<'a>) -> Option<Label<'a>>,
) -> Option<Value> {
    let &[selector, restart] = args else { return None };
    let ty = site.ty.params().next()?;
    if &site.ty.text().0[1 + ty.text().0.len()..] != b"I)I" {
        return None;
    }
    let mut labels = ArenaVec::with_capacity_in(site.bootstrap.arguments.len(), emit.arena());
    for &constant in &site.bootstrap.arguments {
        labels.push(read(emit, ty, constant)?);
    }

    let count = labels.len() as i32;
    let bound = emit.int(count + 1);
    emit.effect(Op::BoundsCheck, &[restart, bound]);
    let object =
        if ty.kind() == Kind::Ref { selector } else { boxed(emit, ty.storage(), selector) };
    let (if_null, unmatched, done) = (emit.block(), emit.block(), emit.block());
    let null = emit.constant(oatmill_ir::Constant::Null);
    emit.go_on_if(Condition::NE, [object, null], if_null);
    let cases = &*emit.arena().alloc_slice_fill_with(labels.len(), |index| Case {
        key: index as i32,
        edge: emit.block().into(),
    });
    emit.switch(restart, cases, unmatched);

    let result = emit.register(Kind::Int);
    for (index, label) in labels.into_iter().enumerate() {
        emit.begin(cases[index].edge.target);
        let otherwise = cases.get(index + 1).map_or(unmatched, |next| next.edge.target);
        Test { emit, object, otherwise }.label(label, ty);
        emit.answer(result, index as i32, done);
    }
    for (block, answer) in [(unmatched, count), (if_null, -1)] {
        emit.begin(block);
        emit.answer(result, answer, done);
    }
    emit.begin(done);
    Some(result)
}

/// The primitive type that a type is, or is the box of.
fn primitive_of(ty: FieldType<'_>) -> Option<Storage> {
    ty.class().map_or(Some(ty.storage()), Storage::of_box)
}

fn boxed(emit: &mut Emitter<'_>, storage: Storage, value: Value) -> Value {
    let (letter, class) = primitive(storage);
    emit.call_static((class, "valueOf"), &["(", letter, ")L", class, ";"], &[value])
}

/// Emits code that goes on only if `object` matches.
struct Test<'e, 'a> {
    emit: &'e mut Emitter<'a>,
    object: Value,
    otherwise: Block,
}

impl<'a> Test<'_, 'a> {
    fn label(&mut self, label: Label<'a>, selector: FieldType<'a>) {
        match label {
            Label::Class(class) => self.instance_of(class),
            Label::Primitive(target) => match primitive_of(selector) {
                Some(source) => self.converts(source, target),
                None => self.instance_of(ClassName::plain(primitive(target).1)),
            },
            Label::String(text) => self.string(text, self.object),
            Label::Int(expected) => {
                let pair = [self.int_value(), self.emit.int(expected)];
                self.emit.go_on_if(Condition::EQ, pair, self.otherwise);
            }
            Label::Boxed(storage, constant) => {
                let value = self.emit.constant(constant);
                let expected = boxed(self.emit, storage, value);
                self.equals(primitive(storage).1, expected, self.object);
            }
            Label::Enum(class, name) => {
                // By name, since the constant may have been removed, and its class with it.
                self.instance_of(ClassName::plain(ENUM));
                let descriptor = ["()Ljava/lang/String;"];
                let actual = self.emit.call_virtual((ENUM, "name"), &descriptor, &[self.object]);
                self.string(name, actual);
                self.instance_of(class);
            }
        }
    }

    fn instance_of(&mut self, class: ClassName<'a>) {
        let is_instance = self.emit.instance_of(class, self.object);
        self.emit.go_on_if_true(is_instance, self.otherwise);
    }

    fn string(&mut self, text: Mutf8<'a>, actual: Value) {
        let expected = self.emit.string(text);
        self.equals("java/lang/String", expected, actual);
    }

    fn equals(&mut self, class: &'a str, expected: Value, actual: Value) {
        let is_equal = self.emit.call_virtual((class, "equals"), EQUALS, &[expected, actual]);
        self.emit.go_on_if_true(is_equal, self.otherwise);
    }

    /// Goes on with the value of a `Number` or a `Character`.
    fn int_value(&mut self) -> Value {
        let (value, not_number, found) =
            (self.emit.register(Kind::Int), self.emit.block(), self.emit.block());
        for (storage, otherwise, next) in
            [(Storage::Int, not_number, not_number), (Storage::Char, self.otherwise, found)]
        {
            let unboxed = Test { emit: self.emit, object: self.object, otherwise }.unbox(storage);
            self.emit.assign(value, unboxed);
            self.emit.goto(found);
            self.emit.begin(next);
        }
        value
    }

    /// Goes on with the value of a `Character`, or of a `Number` in the kind of `storage`.
    fn unbox(&mut self, storage: Storage) -> Value {
        let (class, name, descriptor) = match (storage, storage.kind()) {
            (Storage::Char, _) => ("java/lang/Character", "charValue", "()C"),
            (_, Kind::Long) => ("java/lang/Number", "longValue", "()J"),
            (_, Kind::Float) => ("java/lang/Number", "floatValue", "()F"),
            (_, Kind::Double) => ("java/lang/Number", "doubleValue", "()D"),
            _ => ("java/lang/Number", "intValue", "()I"),
        };
        self.instance_of(ClassName::plain(class));
        self.emit.call_virtual((class, name), &[descriptor], &[self.object])
    }

    fn converts(&mut self, source: Storage, target: Storage) {
        let facts = |storage| PRIMITIVES[storage as usize];
        if source == target || facts(source).2.contains(primitive(target).0) {
            return;
        }
        let value = self.unbox(source);
        let source = if source.kind() == Kind::Int { Storage::Int } else { source };
        let name = self.emit.spell(&["is", facts(source).1, "To", facts(target).1, "Exact"]);
        let method = ("java/lang/runtime/ExactConversionsSupport", name);
        let is_exact = self.emit.call_static(method, &["(", primitive(source).0, ")Z"], &[value]);
        self.emit.go_on_if_true(is_exact, self.otherwise);
    }
}
