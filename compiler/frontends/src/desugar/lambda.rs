//! `LambdaMetafactory`. The host knows which of its sites are lambdas, and has a class for each.

use oatmill_classpath::Lambda;
use oatmill_ir::{Op, Value};

use crate::emit::Emitter;

pub(super) fn object(emit: &mut Emitter<'_>, site: u32, captures: &[Value]) -> Option<Value> {
    Some(match emit.host().lambda(site)? {
        Lambda::Shared(instance) => emit.get(instance, None),
        Lambda::Capturing(class) => {
            let object = emit.new_object(class.name());
            for (field, &capture) in class.fields().zip(captures) {
                emit.put(field.reference(), Some(object), capture);
            }
            emit.effect(Op::PublishFence, &[]);
            object
        }
    })
}
