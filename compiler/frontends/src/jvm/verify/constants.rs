//! The types of the members that a class's code names, each worked out once.

use oatmill_classpath::classfile::ConstantPool;
use oatmill_ir::{Arena, ArenaVec, filled};
use oatmill_model::{CallKind, FieldRef, MethodRef, MethodType};

use crate::jvm::{STEPS_PER_CONSTANT, operand};
use crate::rejection::{Result, require};
use crate::verify::{Ref, Type, Types};

/// The first class version in which an interface's method may be called without dispatch.
const INTERFACE_BODIES: u16 = 52;

pub(super) struct Field<'a> {
    pub(super) reference: FieldRef<'a>,
    pub(super) class: Ref,
    pub(super) ty: Type,
}

pub(super) struct Callee<'a> {
    pub(super) reference: MethodRef<'a>,
    pub(super) names_interface: bool,
    pub(super) class: Ref,
    pub(super) signature: Signature<'a>,
}

pub(super) struct Signature<'a> {
    pub(super) params: &'a [Type],
    pub(super) result: Option<Type>,
}

#[derive(Clone, Copy)]
enum Known<'a> {
    Nothing,
    Class(Ref),
    Field(&'a Field<'a>),
    Callee(&'a Callee<'a>),
    Site(&'a Signature<'a>),
}

pub(super) struct Constants<'a> {
    pool: &'a ConstantPool,
    known: ArenaVec<'a, Known<'a>>,
}

impl<'a> Constants<'a> {
    pub(super) fn new(arena: &'a Arena, pool: &'a ConstantPool) -> Self {
        Self { pool, known: filled(arena, pool.count().into(), Known::Nothing) }
    }

    pub(super) fn class(&mut self, types: &mut Types<'a>, index: u16) -> Result<Ref> {
        if let Some(&Known::Class(class)) = self.known.get(usize::from(index)) {
            return Ok(class);
        }
        let class = types.operand(self.pool.class(index)?);
        self.known[usize::from(index)] = Known::Class(class);
        Ok(class)
    }

    pub(super) fn field(&mut self, types: &mut Types<'a>, index: u16) -> Result<&'a Field<'a>> {
        if let Some(&Known::Field(field)) = self.known.get(usize::from(index)) {
            return Ok(field);
        }
        let reference = self.pool.field(index)?;
        let (class, ty) = (self.holder(types, index)?, types.of_field(reference.ty));
        let field = &*types.arena.alloc(Field { reference, class, ty });
        self.known[usize::from(index)] = Known::Field(field);
        Ok(field)
    }

    /// What a call of this kind names, if it may.
    pub(super) fn callee(
        &mut self,
        types: &mut Types<'a>,
        kind: CallKind,
        index: u16,
    ) -> Result<&'a Callee<'a>> {
        let callee = self.method(types, index)?;
        operand::check_callee(kind, callee.reference, callee.names_interface)?;
        // Only verification minds this: the accessors that reflection generates are as old.
        require!(
            kind.is_dispatched()
                || !callee.names_interface
                || self.pool.version() >= INTERFACE_BODIES,
            "invoke{} cannot call {} of an interface",
            kind.name(),
            callee.reference
        );
        Ok(callee)
    }

    fn method(&mut self, types: &mut Types<'a>, index: u16) -> Result<&'a Callee<'a>> {
        if let Some(&Known::Callee(callee)) = self.known.get(usize::from(index)) {
            return Ok(callee);
        }
        let (reference, names_interface) = self.pool.method(index)?;
        let (class, signature) = (self.holder(types, index)?, signature(types, reference.ty)?);
        let callee = &*types.arena.alloc(Callee { reference, names_interface, class, signature });
        self.known[usize::from(index)] = Known::Callee(callee);
        Ok(callee)
    }

    pub(super) fn site(&mut self, types: &mut Types<'a>, index: u16) -> Result<&'a Signature<'a>> {
        if let Some(&Known::Site(signature)) = self.known.get(usize::from(index)) {
            return Ok(signature);
        }
        let site = self.pool.call_site(index)?;
        types.spend(site.bootstrap.arguments.len() * STEPS_PER_CONSTANT)?;
        let signature = &*types.arena.alloc(signature(types, site.ty)?);
        self.known[usize::from(index)] = Known::Site(signature);
        Ok(signature)
    }

    /// The class that a member's entry names.
    fn holder(&mut self, types: &mut Types<'a>, member: u16) -> Result<Ref> {
        self.class(types, self.pool.member_parts(member).expect("it has just been read").0)
    }
}

fn signature<'a>(types: &mut Types<'a>, ty: MethodType<'_>) -> Result<Signature<'a>> {
    let mut params = ArenaVec::new_in(types.arena);
    params.extend(ty.params().map(|param| types.of_field(param)));
    types.spend_room(params.len())?;
    let result = ty.result().map(|result| types.of_field(result));
    Ok(Signature { params: params.into_bump_slice(), result })
}
