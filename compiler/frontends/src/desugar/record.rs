//! `ObjectMethods`: a record's `equals`, `hashCode` and `toString`.

use oatmill_classpath::{CallSite, Constant, HandleKind, HandleTarget, MethodHandle};
use oatmill_ir::{ArenaVec, BinaryOp, Condition, Value};
use oatmill_model::{ClassName, FieldRef, Kind, Mutf8, Storage};

use super::concat::Text;
use super::primitive;
use crate::emit::Emitter;

const OBJECTS: &str = "java/util/Objects";
const HASH_FACTOR: i32 = 31;

pub(super) fn method<'a>(
    emit: &mut Emitter<'a>,
    site: &CallSite<'a>,
    args: &[Value],
) -> Option<Value> {
    let [Constant::Class(class), Constant::String(names), ref getters @ ..] =
        site.bootstrap.arguments[..]
    else {
        return None;
    };
    let mut fields = ArenaVec::with_capacity_in(getters.len(), emit.arena());
    for getter in getters {
        match *getter {
            Constant::MethodHandle(MethodHandle {
                kind: HandleKind::GetField,
                target: HandleTarget::Field(field),
            }) if field.class == class => fields.push(field),
            _ => return None,
        }
    }
    let after_receiver = site.ty.text().0.strip_prefix(b"(L")?.strip_prefix(class.bytes())?;
    match (site.name.0, after_receiver, args) {
        (b"equals", b";Ljava/lang/Object;)Z", &[record, other]) => {
            Some(equals(emit, class, &fields, record, other))
        }
        (b"hashCode", b";)I", &[record]) => Some(hash_code(emit, &fields, record)),
        (b"toString", b";)Ljava/lang/String;", &[record]) => {
            to_string(emit, class, names, &fields, record)
        }
        _ => None,
    }
}

fn equals<'a>(
    emit: &mut Emitter<'a>,
    class: ClassName<'a>,
    fields: &[FieldRef<'a>],
    record: Value,
    other: Value,
) -> Value {
    let (equal, unequal, done) = (emit.block(), emit.block(), emit.block());
    emit.go_on_if(Condition::NE, [record, other], equal);
    let is_instance = emit.instance_of(class, other);
    emit.go_on_if_true(is_instance, unequal);
    // The JDK starts with the last component, which a component's `equals` can tell.
    for &field in fields.iter().rev() {
        let pair = [record, other].map(|object| emit.get(field, Some(object)));
        match field.ty.storage() {
            Storage::Ref => {
                let descriptor = ["(Ljava/lang/Object;Ljava/lang/Object;)Z"];
                let is_equal = emit.call_static((OBJECTS, "equals"), &descriptor, &pair);
                emit.go_on_if_true(is_equal, unequal);
            }
            storage @ (Storage::Float | Storage::Double) => {
                let (letter, class) = primitive(storage);
                let order =
                    emit.call_static((class, "compare"), &["(", letter, letter, ")I"], &pair);
                let zero = emit.int(0);
                emit.go_on_if(Condition::EQ, [order, zero], unequal);
            }
            _ => emit.go_on_if(Condition::EQ, pair, unequal),
        }
    }
    emit.goto(equal);
    let result = emit.register(Kind::Int);
    for (block, answer) in [(equal, 1), (unequal, 0)] {
        emit.begin(block);
        emit.answer(result, answer, done);
    }
    emit.begin(done);
    result
}

fn hash_code<'a>(emit: &mut Emitter<'a>, fields: &[FieldRef<'a>], record: Value) -> Value {
    let mut total = emit.int(0);
    for &field in fields {
        let value = emit.get(field, Some(record));
        let hash = match field.ty.storage() {
            Storage::Byte | Storage::Char | Storage::Short | Storage::Int => value,
            Storage::Ref => {
                emit.call_static((OBJECTS, "hashCode"), &["(Ljava/lang/Object;)I"], &[value])
            }
            storage => {
                let (letter, class) = primitive(storage);
                emit.call_static((class, "hashCode"), &["(", letter, ")I"], &[value])
            }
        };
        let factor = emit.int(HASH_FACTOR);
        let scaled = emit.binary(BinaryOp::Mul, total, factor);
        total = emit.binary(BinaryOp::Add, scaled, hash);
    }
    total
}

fn to_string<'a>(
    emit: &mut Emitter<'a>,
    class: ClassName<'a>,
    names: Mutf8<'a>,
    fields: &[FieldRef<'a>],
    record: Value,
) -> Option<Value> {
    let is_empty = names.0.is_empty();
    let names = names.0.split(|&byte| byte == b';').filter(|_| !is_empty);
    if names.clone().count() != fields.len() || names.clone().any(<[u8]>::is_empty) {
        return None;
    }
    let mirror = emit.mirror(class);
    let simple_name = emit.call_virtual(
        ("java/lang/Class", "getSimpleName"),
        &["()Ljava/lang/String;"],
        &[mirror],
    );
    let mut text = Text::new(emit);
    text.string(simple_name);
    let mut separator: &[u8] = b"[";
    for (name, &field) in names.zip(fields) {
        text.literal(text.emit.join(&[separator, name, b"="]));
        let value = text.emit.get(field, Some(record));
        text.value(field.ty, value);
        separator = b", ";
    }
    text.literal(Mutf8::plain(if is_empty { "[]" } else { "]" }));
    Some(text.finish())
}
