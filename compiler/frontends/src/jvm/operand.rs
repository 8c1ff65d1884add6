//! The constants that instructions name, with the checks that need no types (JVMS 4.9.1).

use oatmill_classpath::Constant as Loadable;
use oatmill_classpath::classfile::ConstantPool;
use oatmill_model::{CallKind, ClassName, Kind, MethodRef};

use super::stack::Content;
use crate::emit::number;
use crate::rejection::{Result, require};

/// The first class version in which `ldc` loads a class.
const CLASS_CONSTANTS: u16 = 49;
const MAX_DIMENSIONS: usize = 255;

/// What `ldc` loads, and its kind.
pub(super) fn loadable(
    pool: &ConstantPool,
    index: u16,
    is_wide: bool,
) -> Result<(Loadable<'_>, Kind)> {
    let (constant, version) = (pool.constant(index)?, pool.version());
    require!(
        version >= CLASS_CONSTANTS || !matches!(constant, Loadable::Class(_)),
        "class version {version} cannot load constant {index}"
    );
    let kind = match constant {
        Loadable::Dynamic { ty, .. } => ty.kind(),
        _ => number(constant).map_or(Kind::Ref, |number| number.kind()),
    };
    let opcode = if is_wide { "ldc2_w" } else { "ldc" };
    require!(kind.is_wide() == is_wide, "{opcode} loads {}", Content::Value(kind));
    Ok((constant, kind))
}

/// Checks that a call of this kind may name the method.
pub(super) fn check_callee(
    kind: CallKind,
    method: MethodRef<'_>,
    names_interface: bool,
) -> Result<()> {
    let fits = !kind.is_dispatched() || names_interface == (kind == CallKind::Interface);
    require!(
        fits && (kind == CallKind::Special || method.name != "<init>"),
        "invoke{} cannot call {method}{}",
        kind.name(),
        if names_interface { " of an interface" } else { "" }
    );
    Ok(())
}

/// Checks the count of `invokeinterface` against the slots that its arguments take.
pub(super) fn check_count(slots: u8, taken: usize) -> Result<()> {
    require!(taken == slots.into(), "invokeinterface counts {slots} slots of {taken}");
    Ok(())
}

/// What `new` allocates.
pub(super) fn instance_class(pool: &ConstantPool, index: u16) -> Result<ClassName<'_>> {
    let class = pool.class(index)?;
    require!(class.rank() == 0, "new names the array class {class}");
    Ok(class)
}

/// What `anewarray` makes an array of.
pub(super) fn element_class(pool: &ConstantPool, index: u16) -> Result<ClassName<'_>> {
    let class = pool.class(index)?;
    require!(class.rank() < MAX_DIMENSIONS, "an array has too many dimensions");
    Ok(class)
}

/// What `multianewarray` allocates.
pub(super) fn array_class(pool: &ConstantPool, index: u16, lengths: u8) -> Result<ClassName<'_>> {
    let class = pool.class(index)?;
    require!((1..=class.rank()).contains(&lengths.into()), "{class} is given {lengths} lengths");
    Ok(class)
}
