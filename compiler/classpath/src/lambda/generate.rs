//! The class file for one lambda site.

use oatmill_model::{ClassName, FieldRef, FieldType, Kind, MethodType, Mutf8};

use super::site::{Implementation, LambdaSite};
use super::writer::{ClassWriter, opcode, slots};
use crate::{AccessFlags, Class, HandleKind};

const SERIALIZED: ClassName<'_> = ClassName::plain("java/lang/invoke/SerializedLambda");
const SERIALIZED_CONSTRUCTOR: &str = "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;\
    Ljava/lang/String;ILjava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;\
    [Ljava/lang/Object;)V";
/// The new object twice, its ten arguments, and the array, index and value of an `aastore`.
const SERIALIZING_STACK: usize = 2 + 10 + 4;

/// The class `name` that stands for a site of `host`, unless it would pass a limit of the format.
pub(super) fn class_file(
    host: &Class,
    name: ClassName<'_>,
    site: &LambdaSite<'_>,
) -> Option<Vec<u8>> {
    let field_names: Vec<_> =
        (1..).zip(site.factory.params()).map(|(number, _)| format!("arg${number}")).collect();
    let captures: Vec<_> = (field_names.iter().zip(site.factory.params()))
        .map(|(field, ty)| FieldRef { class: name, name: Mutf8::plain(field), ty })
        .collect();
    let mut class = Generator { out: ClassWriter::default(), host, site, captures: &captures };
    for &field in &captures {
        class.out.add_field(AccessFlags::SYNTHETIC, field);
    }
    if captures.is_empty() {
        // Its own type, and not the interface, so that calls on the instance can be bound.
        let descriptor = name.descriptor();
        let ty = FieldType::parse(Mutf8(&descriptor))?;
        class.shared_instance(FieldRef { class: name, name: Mutf8::plain("INSTANCE"), ty });
    }
    site.types.iter().for_each(|&ty| class.forwarder(ty));
    if site.is_serializable {
        class.write_replace();
    }
    class.out.finish(AccessFlags::FINAL | AccessFlags::SYNTHETIC, name, &site.interfaces)
}

struct Generator<'a> {
    out: ClassWriter,
    host: &'a Class,
    site: &'a LambdaSite<'a>,
    captures: &'a [FieldRef<'a>],
}

impl Generator<'_> {
    /// The field for the only instance, and the initialiser that fills it.
    fn shared_instance(&mut self, field: FieldRef<'_>) {
        let out = &mut self.out;
        out.add_field(AccessFlags::STATIC | AccessFlags::FINAL | AccessFlags::SYNTHETIC, field);
        out.class_op(opcode::NEW, field.class);
        out.field_op(opcode::PUTSTATIC, field);
        out.return_(None);
        out.end_method(AccessFlags::STATIC, (Mutf8::plain("<clinit>"), Mutf8::plain("()V")), 1, 0);
    }

    /// The interface's method, or a bridge.
    fn forwarder(&mut self, ty: MethodType<'_>) {
        let LambdaSite { implementation, dynamic, name, .. } = *self.site;
        let call = self.call_opcode(implementation);
        let out = &mut self.out;
        if implementation.kind == HandleKind::NewInvokeSpecial {
            out.class_op(opcode::NEW, implementation.method.class);
            out.op(opcode::DUP);
        }
        for (&field, target) in self.captures.iter().zip(implementation.params()) {
            out.load(Kind::Ref, 0);
            out.field_op(opcode::GETFIELD, field);
            // Only a receiver can differ, and nothing has verified that it is of a subclass.
            if field.ty != target && !implementation.names_interface {
                out.convert(field.ty, field.ty, target);
            }
        }
        let targets = implementation.params().skip(self.captures.len());
        let mut local = 1;
        for ((param, dynamic), target) in ty.params().zip(dynamic.params()).zip(targets) {
            out.load(param.kind(), local);
            out.convert(param, dynamic, target);
            local += slots([param]);
        }
        out.invoke(call, implementation.method, implementation.names_interface);
        if let (Some(result), Some(target)) = (implementation.result(), ty.result()) {
            out.convert(result, target, target);
        }
        out.return_(ty.result().map(|result| result.kind()));
        // Two entries for a new object, and one for a wide value that is about to be boxed.
        let max_stack = slots(implementation.params()) + 3;
        out.end_method(AccessFlags::PUBLIC, (name, ty.text()), max_stack, local);
    }

    fn call_opcode(&self, implementation: Implementation<'_>) -> u8 {
        let Implementation { kind, method, names_interface, .. } = implementation;
        let is_private = || {
            let declared = self.host.find_method(method.name, method.ty);
            declared.is_some_and(|declared| declared.flags().contains(AccessFlags::PRIVATE))
        };
        match kind {
            HandleKind::InvokeStatic => opcode::INVOKESTATIC,
            HandleKind::NewInvokeSpecial => opcode::INVOKESPECIAL,
            HandleKind::InvokeSpecial if !is_private() => opcode::INVOKESPECIAL,
            // Neither of these dispatches to a private method (JVMS 5.4.6).
            _ if names_interface => opcode::INVOKEINTERFACE,
            _ => opcode::INVOKEVIRTUAL,
        }
    }

    /// Serializes the lambda as the description that the host's `$deserializeLambda$` expects.
    fn write_replace(&mut self) {
        let (out, site) = (&mut self.out, self.site);
        let Implementation { kind, method, .. } = site.implementation;
        out.class_op(opcode::NEW, SERIALIZED);
        out.op(opcode::DUP);
        out.class_op(opcode::LDC_W, self.host.name());
        for text in [site.interfaces[0].0, site.name, site.types[0].text()] {
            out.push_string(text);
        }
        out.push_int(kind as usize);
        for text in [method.class.0, method.name, method.ty.text(), site.dynamic.text()] {
            out.push_string(text);
        }
        out.push_int(self.captures.len());
        out.class_op(opcode::ANEWARRAY, ClassName::OBJECT);
        for (index, &field) in self.captures.iter().enumerate() {
            out.op(opcode::DUP);
            out.push_int(index);
            out.load(Kind::Ref, 0);
            out.field_op(opcode::GETFIELD, field);
            out.box_(field.ty.storage());
            out.op(opcode::AASTORE);
        }
        out.invoke_known(opcode::INVOKESPECIAL, SERIALIZED, "<init>", SERIALIZED_CONSTRUCTOR);
        out.return_(Some(Kind::Ref));
        let signature = (Mutf8::plain("writeReplace"), Mutf8::plain("()Ljava/lang/Object;"));
        out.end_method(AccessFlags::PRIVATE | AccessFlags::FINAL, signature, SERIALIZING_STACK, 1);
    }
}
