//! The check of an interface's `invokespecial`, which verification cannot make: it takes any
//! reference for an instance of an interface.

use oatmill_ir::{Condition, Value};
use oatmill_model::{CallKind, ClassName, Mutf8};

use super::concat::Text;
use crate::emit::Emitter;

const ERROR: &str = "java/lang/IllegalAccessError";

/// Throws unless the receiver is null or implements the interface whose code this is.
pub(crate) fn check_receiver(emit: &mut Emitter<'_>, receiver: Value) {
    let interface = emit.host().name();
    let (fits, misfits, present) = (emit.block(), emit.block(), emit.block());
    let is_instance = emit.instance_of(interface, receiver);
    emit.branch_on_zero(Condition::NE, is_instance, fits, misfits);
    emit.begin(misfits);
    emit.branch_on_zero(Condition::EQ, receiver, fits, present);
    emit.begin(present);

    let name_of = |emit: &mut Emitter<'_>, class| {
        emit.call_virtual(("java/lang/Class", "getName"), &["()Ljava/lang/String;"], &[class])
    };
    let get_class = ("java/lang/Object", "getClass");
    let class = emit.call_virtual(get_class, &["()Ljava/lang/Class;"], &[receiver]);
    let mirror = emit.mirror(interface);
    let (class, interface) = (name_of(emit, class), name_of(emit, mirror));
    let mut text = Text::new(emit);
    text.literal(Mutf8::plain("Receiver class "));
    text.string(class);
    text.literal(Mutf8::plain(" must be the current class or a subtype of interface "));
    text.string(interface);
    let message = text.finish();
    let error = emit.new_object(ClassName::plain(ERROR));
    let descriptor = ["(Ljava/lang/String;)V"];
    emit.call_library(CallKind::Special, (ERROR, "<init>"), &descriptor, &[error, message]);
    emit.throw(error);
    emit.begin(fits);
}
