//! The `StackMapTable` attribute (JVMS 4.7.4).

use oatmill_ir::{ArenaVec, Position};

use super::Machine;
use super::frame::{State, append};
use crate::Rejection;
use crate::jvm::outline::Outline;
use crate::rejection::{Result, reject, require};
use crate::verify::Type;

const NEW: u8 = 0xbb;

/// A method's frames, by ascending offset.
pub(super) fn read<'m>(
    machine: &mut Machine<'m, '_>,
    outline: &Outline<'_>,
) -> Result<&'m [(u32, State<'m>)]> {
    let Some(rest) = machine.code.attributes.get("StackMapTable") else { return Ok(&[]) };
    Reader { machine, outline, rest }.frames()
}

struct Reader<'r, 'm, 'c, 'o> {
    machine: &'r mut Machine<'m, 'c>,
    outline: &'r Outline<'o>,
    rest: &'m [u8],
}

impl<'m> Reader<'_, 'm, '_, '_> {
    fn frames(&mut self) -> Result<&'m [(u32, State<'m>)]> {
        let Machine { arena, ref frame, .. } = *self.machine;
        let (locals, is_unconstructed) = (frame.locals(), frame.is_unconstructed);
        let mut last =
            State { locals: arena.alloc_slice_copy(locals), stack: &[], is_unconstructed };
        let count = self.u16().map_err(Rejection::malformed)?;
        let mut frames = ArenaVec::with_capacity_in(self.rest.len().min(count.into()), arena);
        let mut least_offset = 0;
        for _ in 0..count {
            let delta;
            (delta, last) = self.frame(last).map_err(Rejection::malformed)?;
            let offset = least_offset + u32::from(delta);
            require!(
                self.outline.is_instruction(Position(offset)),
                "a stack map is for offset {offset}, where no instruction starts"
            );
            frames.push((offset, last));
            least_offset = offset + 1;
        }
        if !self.rest.is_empty() {
            return Err(Rejection::new("the StackMapTable is longer than its content").malformed());
        }
        Ok(frames.into_bump_slice())
    }

    /// The frame after `last`, and the distance to it.
    fn frame(&mut self, last: State<'m>) -> Result<(u16, State<'m>)> {
        let [sort] = self.take()?;
        let delta = match sort {
            0..128 => u16::from(sort % 64),
            128..247 => reject!("{sort} is not a type of stack map frame"),
            247.. => self.u16()?,
        };
        let (mut locals, mut stack, mut was_unconstructed) = (last.locals, &[][..], false);
        match sort {
            64..128 | 247 => {
                (stack, was_unconstructed) = (self.list(&[], 1)?, last.is_unconstructed)
            }
            248..=250 => {
                for _ in sort..251 {
                    let ([rest @ .., _, Type::Half] | [rest @ .., _]) = locals else {
                        reject!("a stack map frame drops more locals than there are");
                    };
                    locals = rest;
                }
            }
            252..=254 => {
                locals = self.list(locals, u16::from(sort) - 251)?;
                was_unconstructed = last.is_unconstructed;
            }
            255 => {
                locals = self.u16().and_then(|count| self.list(&[], count))?;
                stack = self.u16().and_then(|count| self.list(&[], count))?;
            }
            _ => was_unconstructed = last.is_unconstructed,
        }
        let code = self.machine.code;
        require!(
            locals.len() <= code.max_locals.into() && stack.len() <= code.max_stack.into(),
            "a stack map has more slots than the method"
        );
        self.machine.types.spend(locals.len())?;
        let has_fresh_this = [locals, stack].iter().any(|slots| slots.contains(&Type::FreshThis));
        Ok((delta, State { locals, stack, is_unconstructed: was_unconstructed || has_fresh_this }))
    }

    /// Some slots, followed by those of the next so many types.
    fn list(&mut self, first: &[Type], count: u16) -> Result<&'m [Type]> {
        let room = first.len() + usize::from(count);
        self.machine.types.spend_room(room)?;
        let mut slots = ArenaVec::with_capacity_in(room, self.machine.arena);
        slots.extend_from_slice_copy(first);
        for _ in 0..count {
            append(&mut slots, self.ty()?);
        }
        Ok(slots.into_bump_slice())
    }

    fn ty(&mut self) -> Result<Type> {
        use Type::*;
        Ok(match self.take()? {
            [tag @ 0..=6] => [Top, Int, Float, Double, Long, Null, FreshThis][usize::from(tag)],
            [7] => {
                let index = self.u16()?;
                Object(self.machine.constants.class(self.machine.types, index)?)
            }
            [8] => {
                let offset = self.u16()?;
                require!(
                    self.machine.code.bytes.get(usize::from(offset)) == Some(&NEW)
                        && self.outline.is_instruction(Position(offset.into())),
                    "a stack map names offset {offset}, where there is no new"
                );
                Fresh(offset.into())
            }
            [tag] => reject!("{tag} is not a type in a stack map"),
        })
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let Some((first, rest)) = self.rest.split_first_chunk() else {
            reject!("the StackMapTable is cut short");
        };
        self.rest = rest;
        Ok(*first)
    }

    fn u16(&mut self) -> Result<u16> {
        self.take().map(u16::from_be_bytes)
    }
}
