//! The types of the locals and of the operand stack. A `long` or a `double` takes two slots.

use oatmill_classpath::classfile::JvmCode;
use oatmill_ir::{Arena, ArenaVec};

use super::BAD_OPERAND;
use crate::rejection::{Result, reject, require};
use crate::verify::Type;

const UNDERFLOW: &str = "Operand stack underflow";

/// The types at one position. Locals past the last hold nothing.
#[derive(Clone, Copy)]
pub(super) struct State<'a> {
    pub(super) locals: &'a [Type],
    pub(super) stack: &'a [Type],
    /// Whether a constructor may have yet to call another, whatever has become of `this`.
    pub(super) is_unconstructed: bool,
}

/// A [`State`] that instructions change.
pub(super) struct Frame<'a> {
    locals: ArenaVec<'a, Type>,
    stack: ArenaVec<'a, Type>,
    pub(super) is_unconstructed: bool,
    /// Whether the current handlers have yet to see these locals.
    pub(super) has_changed: bool,
    max_locals: usize,
    max_stack: usize,
}

/// Adds a value's slots to a list.
#[inline]
pub(super) fn append(slots: &mut ArenaVec<'_, Type>, ty: Type) {
    slots.push(ty);
    if ty.is_wide() {
        slots.push(Type::Half);
    }
}

impl<'a> Frame<'a> {
    pub(super) fn new(arena: &'a Arena, code: JvmCode<'_>) -> Self {
        let (max_locals, max_stack) = (code.max_locals.into(), code.max_stack.into());
        Self {
            locals: ArenaVec::with_capacity_in(max_locals, arena),
            stack: ArenaVec::with_capacity_in(max_stack, arena),
            is_unconstructed: false,
            has_changed: true,
            max_locals,
            max_stack,
        }
    }

    pub(super) fn add_argument(&mut self, ty: Type) {
        append(&mut self.locals, ty);
    }

    pub(super) fn locals(&self) -> &[Type] {
        &self.locals
    }

    pub(super) fn state(&self) -> State<'_> {
        State { locals: &self.locals, stack: &self.stack, is_unconstructed: self.is_unconstructed }
    }

    pub(super) fn reset(&mut self, state: State<'_>) {
        for (slots, new) in [(&mut self.locals, state.locals), (&mut self.stack, state.stack)] {
            slots.clear();
            slots.extend_from_slice_copy(new);
        }
        (self.is_unconstructed, self.has_changed) = (state.is_unconstructed, true);
    }

    pub(super) fn local(&self, slot: u16) -> Type {
        self.locals.get(usize::from(slot)).copied().unwrap_or_default()
    }

    /// Checks that a local has room for a value.
    pub(super) fn check_local(&self, slot: u16, ty: Type) -> Result<()> {
        let last = usize::from(slot) + usize::from(ty.is_wide());
        require!(last < self.max_locals, as "Illegal local variable number", "local {last} is past the {} slots", self.max_locals);
        Ok(())
    }

    /// Assigns a local, which ends any wide value that it was half of.
    pub(super) fn store(&mut self, slot: u16, ty: Type) -> Result<()> {
        if self.local(slot) == ty {
            return Ok(());
        }
        self.check_local(slot, ty)?;
        let (slot, slots) = (usize::from(slot), [ty, Type::Half]);
        let slots = &slots[..1 + usize::from(ty.is_wide())];
        let end = slot + slots.len();
        if self.locals.len() < end {
            self.locals.resize(end, Type::Top);
        }
        if let Some(below) = self.locals[..slot].last_mut().filter(|below| below.is_wide()) {
            *below = Type::Top;
        }
        self.locals[slot..end].copy_from_slice(slots);
        self.has_changed = true;
        Ok(())
    }

    /// Changes every copy of an unconstructed object, and returns how many slots it looked at.
    pub(super) fn replace(&mut self, old: Type, new: Type) -> usize {
        for local in self.locals.iter_mut().filter(|local| **local == old) {
            (*local, self.has_changed) = (new, true);
        }
        self.stack.iter_mut().filter(|slot| **slot == old).for_each(|slot| *slot = new);
        self.locals.len() + self.stack.len()
    }

    #[inline]
    pub(super) fn push(&mut self, ty: Type) -> Result<()> {
        append(&mut self.stack, ty);
        self.check_depth()
    }

    /// Pops a value, which may take two slots.
    #[inline]
    pub(super) fn pop(&mut self) -> Result<Type> {
        let Some(top) = self.stack.pop() else { reject!(as UNDERFLOW, "the stack is empty") };
        Ok(if top == Type::Half { self.stack.pop().unwrap_or_default() } else { top })
    }

    /// `pop` and `pop2`.
    pub(super) fn discard(&mut self, slots: u8) -> Result<()> {
        self.start_of(slots).map(|start| self.stack.truncate(start))
    }

    /// The `dup` family: copies the top `slots` to below the next `under`.
    pub(super) fn duplicate(&mut self, slots: u8, under: u8) -> Result<()> {
        let (start, destination) = (self.start_of(slots)?, self.start_of(slots + under)?);
        for index in start..self.stack.len() {
            self.stack.push(self.stack[index]);
        }
        if under > 0 {
            self.stack[destination..].rotate_right(slots.into());
        }
        self.check_depth()
    }

    pub(super) fn swap(&mut self) -> Result<()> {
        let (top, next) = (self.start_of(1)?, self.start_of(2)?);
        self.stack.swap(top, next);
        Ok(())
    }

    #[inline]
    fn check_depth(&self) -> Result<()> {
        let most = self.max_stack;
        require!(self.stack.len() <= most, as "Operand stack overflow", "the stack outgrows its {most} slots");
        Ok(())
    }

    /// Where the top `slots` start, which must hold whole values.
    fn start_of(&self, slots: u8) -> Result<usize> {
        let Some(start) = self.stack.len().checked_sub(slots.into()) else {
            reject!(as UNDERFLOW, "the stack holds fewer than {slots} slots");
        };
        let moved = &self.stack[start..];
        require!(moved[0] != Type::Half, as BAD_OPERAND, "a long or a double on the stack would be cut in half");
        require!(!moved.contains(&Type::Top), as BAD_OPERAND, "the stack holds no usable value");
        Ok(start)
    }
}
