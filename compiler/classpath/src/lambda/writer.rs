//! Writes class files whose methods have no branch, and so need no stack map.

use oatmill_model::{ClassName, FieldRef, FieldType, Kind, MethodRef, Mutf8};

use crate::AccessFlags;
use crate::classfile::writer::{List, PoolWriter};
use crate::classfile::{MAGIC, pool as tag};

/// Java 11, the first whose `invokevirtual` and `invokeinterface` reach a nestmate's private method.
const VERSION: u16 = 55;

pub(super) mod opcode {
    pub(crate) const SIPUSH: u8 = 0x11;
    pub(crate) const LDC_W: u8 = 0x13;
    pub(crate) const ILOAD: u8 = 0x15;
    pub(crate) const AASTORE: u8 = 0x53;
    pub(crate) const DUP: u8 = 0x59;
    pub(crate) const I2L: u8 = 0x85;
    pub(crate) const I2F: u8 = 0x86;
    pub(crate) const I2D: u8 = 0x87;
    pub(crate) const L2F: u8 = 0x89;
    pub(crate) const L2D: u8 = 0x8a;
    pub(crate) const F2D: u8 = 0x8d;
    pub(crate) const IRETURN: u8 = 0xac;
    pub(crate) const RETURN: u8 = 0xb1;
    pub(crate) const PUTSTATIC: u8 = 0xb3;
    pub(crate) const GETFIELD: u8 = 0xb4;
    pub(crate) const INVOKEVIRTUAL: u8 = 0xb6;
    pub(crate) const INVOKESPECIAL: u8 = 0xb7;
    pub(crate) const INVOKESTATIC: u8 = 0xb8;
    pub(crate) const INVOKEINTERFACE: u8 = 0xb9;
    pub(crate) const NEW: u8 = 0xbb;
    pub(crate) const ANEWARRAY: u8 = 0xbd;
    pub(crate) const CHECKCAST: u8 = 0xc0;
}

/// How many local variables or stack entries values of these types take.
pub(super) fn slots<'a>(types: impl IntoIterator<Item = FieldType<'a>>) -> usize {
    types.into_iter().map(|ty| ty.kind().slots()).sum()
}

/// A class in the making. Instructions collect until [`Self::end_method`] takes them.
#[derive(Default)]
pub(super) struct ClassWriter {
    pool: PoolWriter,
    fields: List,
    methods: List,
    code: Vec<u8>,
}

impl ClassWriter {
    pub(super) fn add_field(&mut self, flags: AccessFlags, field: FieldRef<'_>) {
        let header = self.member_header(flags, field.name, field.ty.text());
        self.fields.push(&[header.as_flattened(), &[0, 0]]);
    }

    /// Makes a method of the instructions so far.
    pub(super) fn end_method(
        &mut self,
        flags: AccessFlags,
        (name, descriptor): (Mutf8<'_>, Mutf8<'_>),
        max_stack: usize,
        max_locals: usize,
    ) {
        let header = self.member_header(flags, name, descriptor);
        let code = std::mem::take(&mut self.code);
        let sizes = [max_stack, max_locals, 0, code.len()].map(|size| self.pool.u16(size));
        let no_handlers_or_attributes = [0; 4];
        let body = [sizes.as_flattened(), &code, &no_handlers_or_attributes].concat();
        let (attribute, length) = (self.pool.utf8(Mutf8::plain("Code")), body.len() as u32);
        let one = 1_u16.to_be_bytes();
        self.methods.push(&[header.as_flattened(), &one, &attribute, &length.to_be_bytes(), &body]);
    }

    /// The class file, unless it would pass a limit of the format.
    pub(super) fn finish(
        mut self,
        flags: AccessFlags,
        name: ClassName<'_>,
        interfaces: &[ClassName<'_>],
    ) -> Option<Vec<u8>> {
        let mut header = vec![self.pool.u16(flags.bits() as usize)];
        header.extend([
            self.pool.class(name),
            self.pool.class(ClassName::OBJECT),
            self.pool.u16(interfaces.len()),
        ]);
        header.extend(interfaces.iter().map(|&interface| self.pool.class(interface)));
        let counts = [self.fields.count, self.methods.count];
        let [fields, methods] = counts.map(|count| self.pool.u16(count));
        let pool = self.pool.finish()?;
        let file = [
            [MAGIC, &u32::from(VERSION).to_be_bytes()],
            [&pool, header.as_flattened()],
            [&fields, &self.fields.bytes],
            [&methods, &self.methods.bytes],
            [&[0, 0], &[]],
        ];
        Some(file.as_flattened().concat())
    }

    pub(super) fn op(&mut self, opcode: u8) {
        self.code.push(opcode);
    }

    pub(super) fn load(&mut self, kind: Kind, local: usize) {
        let local = self.pool.u8(local);
        self.code.extend([opcode::ILOAD + kind as u8, local]);
    }

    pub(super) fn return_(&mut self, result: Option<Kind>) {
        self.op(result.map_or(opcode::RETURN, |kind| opcode::IRETURN + kind as u8));
    }

    pub(super) fn push_int(&mut self, value: usize) {
        let value = self.pool.u8(value);
        self.op_with(opcode::SIPUSH, [0, value]);
    }

    pub(super) fn push_string(&mut self, text: Mutf8<'_>) {
        let text = self.pool.utf8(text);
        let string = self.pool.constant(tag::STRING, &[&text]);
        self.op_with(opcode::LDC_W, string);
    }

    pub(super) fn class_op(&mut self, opcode: u8, class: ClassName<'_>) {
        let class = self.pool.class(class);
        self.op_with(opcode, class);
    }

    pub(super) fn field_op(&mut self, opcode: u8, field: FieldRef<'_>) {
        let field = self.pool.member(tag::FIELD, field.class, field.name, field.ty.text());
        self.op_with(opcode, field);
    }

    pub(super) fn invoke(&mut self, opcode: u8, method: MethodRef<'_>, names_interface: bool) {
        let tag = if names_interface { tag::INTERFACE_METHOD } else { tag::METHOD };
        let index = self.pool.member(tag, method.class, method.name, method.ty.text());
        self.op_with(opcode, index);
        if opcode == opcode::INVOKEINTERFACE {
            let count = self.pool.u8(1 + slots(method.ty.params()));
            self.code.extend([count, 0]);
        }
    }

    /// Calls a method of a class of the JDK.
    pub(super) fn invoke_known(&mut self, opcode: u8, class: ClassName<'_>, name: &str, ty: &str) {
        let index = self.pool.member(tag::METHOD, class, Mutf8::plain(name), Mutf8::plain(ty));
        self.op_with(opcode, index);
    }

    fn op_with(&mut self, opcode: u8, [high, low]: [u8; 2]) {
        self.code.extend([opcode, high, low]);
    }

    fn member_header(
        &mut self,
        flags: AccessFlags,
        name: Mutf8<'_>,
        ty: Mutf8<'_>,
    ) -> [[u8; 2]; 3] {
        [self.pool.u16(flags.bits() as usize), self.pool.utf8(name), self.pool.utf8(ty)]
    }
}
