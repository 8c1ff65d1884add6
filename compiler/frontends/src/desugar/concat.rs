//! `StringConcatFactory`, by way of a `StringBuilder`.

use oatmill_classpath::{CallSite, Constant};
use oatmill_ir::{ArenaVec, Value};
use oatmill_model::{CallKind, ClassName, FieldType, Kind, Mutf8, Storage};

use super::primitive;
use crate::emit::{Emitter, number};

const BUILDER: &str = "java/lang/StringBuilder";
/// In a recipe, stands for the next argument.
const ARGUMENT: u8 = 1;
/// In a recipe, stands for the next constant.
const CONSTANT: u8 = 2;
/// What a builder has room for unless it is told, and what a value is taken to need.
const DEFAULT_CAPACITY: usize = 16;
/// The factory refuses more.
const MAX_SLOTS: usize = 200;

/// `makeConcat`
pub(super) fn plain<'a>(
    emit: &mut Emitter<'a>,
    site: &CallSite<'a>,
    args: &[Value],
) -> Option<Value> {
    let recipe = emit.arena().alloc_slice_fill_copy(args.len(), ARGUMENT);
    concatenate(emit, site, recipe, &site.bootstrap.arguments, args)
}

/// `makeConcatWithConstants`
pub(super) fn by_recipe<'a>(
    emit: &mut Emitter<'a>,
    site: &CallSite<'a>,
    args: &[Value],
) -> Option<Value> {
    let [Constant::String(recipe), ref constants @ ..] = site.bootstrap.arguments[..] else {
        return None;
    };
    concatenate(emit, site, recipe.0, constants, args)
}

enum Piece<'a> {
    Text(Mutf8<'a>),
    Number(oatmill_ir::Constant),
    Argument(FieldType<'a>, Value),
}

impl Piece<'_> {
    fn likely_length(&self) -> usize {
        match self {
            Self::Text(text) => text.0.len(),
            Self::Argument(ty, _) if ty.storage() == Storage::Char => 1,
            _ => DEFAULT_CAPACITY,
        }
    }
}

fn concatenate<'a>(
    emit: &mut Emitter<'a>,
    site: &CallSite<'a>,
    recipe: &'a [u8],
    constants: &[Constant<'a>],
    args: &[Value],
) -> Option<Value> {
    let slots: usize = site.ty.params().map(|ty| ty.kind().slots()).sum();
    if slots > MAX_SLOTS || site.ty.result()?.class() != Some(ClassName::STRING) {
        return None;
    }
    let (mut constants, mut args) = (constants.iter(), site.ty.params().zip(args));
    let mut pieces = ArenaVec::new_in(emit.arena());
    let is_tag = |byte: &u8| matches!(*byte, ARGUMENT | CONSTANT);
    for part in recipe.chunk_by(|a, b| !is_tag(a) && !is_tag(b)) {
        pieces.push(match part {
            [ARGUMENT] => args.next().map(|(ty, &value)| Piece::Argument(ty, value))?,
            [CONSTANT] => match *constants.next()? {
                Constant::String(text) => Piece::Text(text),
                other => Piece::Number(number(other)?),
            },
            text => Piece::Text(Mutf8(text)),
        });
    }
    if constants.next().is_some() || args.next().is_some() {
        return None;
    }
    let mut text = Text::with_capacity(emit, pieces.iter().map(Piece::likely_length).sum());
    for piece in pieces {
        match piece {
            Piece::Text(literal) => text.literal(literal),
            Piece::Number(constant) => text.number(constant),
            Piece::Argument(ty, value) => text.value(ty, value),
        }
    }
    Some(text.finish())
}

/// A string being built.
pub(super) struct Text<'e, 'a> {
    pub(super) emit: &'e mut Emitter<'a>,
    builder: Value,
    may_be_empty: bool,
}

impl<'e, 'a> Text<'e, 'a> {
    pub(super) fn new(emit: &'e mut Emitter<'a>) -> Self {
        Self::with_capacity(emit, DEFAULT_CAPACITY)
    }

    /// To grow a builder costs more than all its appending.
    fn with_capacity(emit: &'e mut Emitter<'a>, capacity: usize) -> Self {
        let (builder, constructor) =
            (emit.new_object(ClassName::plain(BUILDER)), (BUILDER, "<init>"));
        if capacity <= DEFAULT_CAPACITY {
            emit.call_library(CallKind::Special, constructor, &["()V"], &[builder]);
        } else {
            let capacity = emit.int(capacity as i32);
            emit.call_library(CallKind::Special, constructor, &["(I)V"], &[builder, capacity]);
        }
        Self { emit, builder, may_be_empty: true }
    }

    pub(super) fn literal(&mut self, text: Mutf8<'a>) {
        match *text.0 {
            [] => {}
            [ascii] => {
                let unit = self.emit.int(ascii.into());
                self.primitive(Storage::Char, unit);
            }
            _ => {
                let string = self.emit.string(text);
                self.string(string);
                self.may_be_empty = false;
            }
        }
    }

    pub(super) fn string(&mut self, string: Value) {
        self.append("Ljava/lang/String;", string);
    }

    /// Any reference but a string goes by its `toString`, a `char[]` too.
    pub(super) fn value(&mut self, ty: FieldType<'a>, value: Value) {
        match ty.class() {
            Some(ClassName::STRING) => self.string(value),
            Some(_) => self.append("Ljava/lang/Object;", value),
            None => self.primitive(ty.storage(), value),
        }
    }

    pub(super) fn finish(self) -> Value {
        let Self { emit, builder, may_be_empty } = self;
        if !may_be_empty {
            return emit.call_virtual((BUILDER, "toString"), &["()Ljava/lang/String;"], &[builder]);
        }
        // The result must be a new object (JLS 15.18.1), which an empty `toString` need not be.
        let (string, constructor) =
            (emit.new_object(ClassName::STRING), ("java/lang/String", "<init>"));
        emit.call_library(
            CallKind::Special,
            constructor,
            &["(L", BUILDER, ";)V"],
            &[string, builder],
        );
        string
    }

    fn number(&mut self, constant: oatmill_ir::Constant) {
        let storage = match constant.kind() {
            Kind::Long => Storage::Long,
            Kind::Float => Storage::Float,
            Kind::Double => Storage::Double,
            Kind::Int | Kind::Ref => Storage::Int,
        };
        let value = self.emit.constant(constant);
        self.primitive(storage, value);
    }

    fn primitive(&mut self, storage: Storage, value: Value) {
        let is_widened = matches!(storage, Storage::Byte | Storage::Short);
        self.append(primitive(if is_widened { Storage::Int } else { storage }).0, value);
        self.may_be_empty = false;
    }

    /// `append` returns its receiver, which is known here not to be null.
    fn append(&mut self, param: &'a str, value: Value) {
        let descriptor = ["(", param, ")L", BUILDER, ";"];
        self.emit.call_virtual((BUILDER, "append"), &descriptor, &[self.builder, value]);
    }
}
