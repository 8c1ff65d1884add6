//! Plain code in place of the call sites that `javac` emits.
//!
//! Linking a site through `java.lang.invoke` loads a hundred classes and spins more, which is most
//! of a short program's run. Each module here reads one bootstrap method's arguments, and declines
//! before it emits anything if they are unusual or the JDK would refuse them.

mod concat;
mod label;
mod lambda;
mod receiver;
mod record;
mod switch;

use bumpalo::collections::String as ArenaString;
use oatmill_classpath::{CallSite, HandleKind, MethodHandle};
use oatmill_ir::{Block, Condition, Value};
use oatmill_model::{CallKind, ClassName, MethodRef, MethodType, Mutf8, Storage};
pub(crate) use receiver::check_receiver;

use crate::emit::Emitter;

const CONCAT: &[u8] = b"java/lang/invoke/StringConcatFactory";
const RECORDS: &[u8] = b"java/lang/runtime/ObjectMethods";
const SWITCHES: &[u8] = b"java/lang/runtime/SwitchBootstraps";

/// What every bootstrap method's descriptor starts with.
const COMMON_PARAMS: &[u8] = b"(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;";
const TAKES_NOTHING: &[u8] = b"Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;";
const TAKES_RECIPE: &[u8] = b"Ljava/lang/invoke/MethodType;Ljava/lang/String;[Ljava/lang/Object;)\
    Ljava/lang/invoke/CallSite;";
const TAKES_LABELS: &[u8] =
    b"Ljava/lang/invoke/MethodType;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;";
const TAKES_GETTERS: &[u8] = b"Ljava/lang/invoke/TypeDescriptor;Ljava/lang/Class;\
    Ljava/lang/String;[Ljava/lang/invoke/MethodHandle;)Ljava/lang/Object;";

/// Emits what a call site would do, or nothing if it must link at run time.
pub(crate) fn call_site<'a>(
    emit: &mut Emitter<'a>,
    index: u32,
    site: &CallSite<'a>,
    args: &[Value],
) -> Option<Value> {
    match bootstrap_method(site.bootstrap.handle)? {
        (CONCAT, b"makeConcat", TAKES_NOTHING) => concat::plain(emit, site, args),
        (CONCAT, b"makeConcatWithConstants", TAKES_RECIPE) => concat::by_recipe(emit, site, args),
        (RECORDS, b"bootstrap", TAKES_GETTERS) => record::method(emit, site, args),
        (SWITCHES, b"typeSwitch", TAKES_LABELS) => switch::on_type(emit, site, args),
        (SWITCHES, b"enumSwitch", TAKES_LABELS) => switch::on_enum(emit, site, args),
        _ => lambda::object(emit, index, args),
    }
}

/// A bootstrap method's class, its name, and its descriptor after the lookup and the name.
fn bootstrap_method(handle: MethodHandle<'_>) -> Option<(&[u8], &[u8], &[u8])> {
    let method = static_method(handle)?;
    Some((method.class.bytes(), method.name.0, method.ty.text().0.strip_prefix(COMMON_PARAMS)?))
}

fn static_method(handle: MethodHandle<'_>) -> Option<MethodRef<'_>> {
    handle.method().filter(|_| handle.kind == HandleKind::InvokeStatic)
}

/// A primitive type's descriptor and its box.
fn primitive(storage: Storage) -> (&'static str, &'static str) {
    storage.boxing().expect("a reference has no box")
}

impl<'a> Emitter<'a> {
    /// Calls a method of one of the JDK's classes. Its descriptor comes in pieces.
    fn call_library(
        &mut self,
        kind: CallKind,
        (class, name): (&'a str, &'a str),
        descriptor: &[&'a str],
        args: &[Value],
    ) -> Option<Value> {
        let text = Mutf8::plain(self.spell(descriptor));
        let ty = MethodType::parse(text).expect("the descriptor is well formed");
        let method = MethodRef { class: ClassName::plain(class), name: Mutf8::plain(name), ty };
        self.call(kind, method, Some(false), args)
    }

    /// Joins pieces of a name or a descriptor.
    fn spell(&self, pieces: &[&str]) -> &'a str {
        let mut text = ArenaString::with_capacity_in(64, self.arena());
        text.extend(pieces.iter().copied());
        text.into_bump_str()
    }

    fn call_static(
        &mut self,
        method: (&'a str, &'a str),
        descriptor: &[&'a str],
        args: &[Value],
    ) -> Value {
        self.call_library(CallKind::Static, method, descriptor, args).expect("it has a result")
    }

    fn call_virtual(
        &mut self,
        method: (&'a str, &'a str),
        descriptor: &[&'a str],
        args: &[Value],
    ) -> Value {
        self.call_library(CallKind::Virtual, method, descriptor, args).expect("it has a result")
    }

    /// Goes on in a new block if the condition holds, and else to `otherwise`.
    fn go_on_if(&mut self, condition: Condition, args: [Value; 2], otherwise: Block) {
        let next = self.block();
        self.branch(condition, args, next, otherwise);
        self.begin(next);
    }

    /// Like [`Self::go_on_if`], for a boolean.
    fn go_on_if_true(&mut self, boolean: Value, otherwise: Block) {
        let zero = self.int(0);
        self.go_on_if(Condition::NE, [boolean, zero], otherwise);
    }

    /// Ends the block by going to `done` with a constant in `result`.
    fn answer(&mut self, result: Value, value: i32, done: Block) {
        let value = self.int(value);
        self.assign(result, value);
        self.goto(done);
    }
}
