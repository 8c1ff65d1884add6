//! Works out what each register holds at each step, and checks that the step can use it.
//!
//! Types only lose possibilities as paths merge, so a use that is wrong once stays wrong, and what
//! the last visit to a step records in it is final.

use oatmill_classpath::Method;
use oatmill_classpath::dex::DexCode;
use oatmill_ir::{Arena, ArenaVec};
use oatmill_model::{ClassName, Storage};

use super::Limits;
use super::flow::{Facts, Forward, forward};
use super::graph::Graph;
use super::step::{Action, Input, Output, Step};
use super::types::{Kinds, Type, accesses};
use crate::Rejection;
use crate::rejection::{Result, reject, require};

/// The method's frame on entry.
pub(super) struct Arguments<'a> {
    registers: usize,
    /// Where each argument is, `this` first.
    pub(super) places: ArenaVec<'a, Output>,
}

/// Lays the arguments out in the last registers.
pub(super) fn arguments<'a>(
    arena: &'a Arena,
    method: Method<'_>,
    code: DexCode<'_>,
) -> Result<Arguments<'a>> {
    let this = (!method.is_static()).then_some(Type::OBJECT);
    let types = this.into_iter().chain(method.ty().params().map(Type::of_field));
    let size: usize =
        types.clone().map(|ty| 1 + usize::from(ty.kinds.intersects(Kinds::WIDE))).sum();
    require!(size == code.ins.into(), "the arguments take {size} registers, not {}", code.ins);
    let mut next = code.registers - code.ins;
    let places = types.map(|ty| {
        let place = Output::new(next, ty);
        next += 1 + u16::from(place.is_wide);
        place
    });
    let places = ArenaVec::from_iter_in(places, arena);
    Ok(Arguments { registers: code.registers.into(), places })
}

/// Fills in what each reached step finds in its inputs, and the type of its output.
pub(super) fn infer<'a>(
    arena: &'a Arena,
    graph: &Graph<'a>,
    steps: &mut [Step<'a>],
    arguments: &Arguments<'a>,
    limits: &mut Limits,
) -> Result<()> {
    let mut types = Facts::new(arena, graph, arguments.registers)?;
    arguments.places.iter().for_each(|place| write(&mut types, place));
    forward(arena, &mut Typing, types, graph, steps, limits)?;
    steps.iter().try_for_each(check_move)
}

struct Typing;

impl Forward for Typing {
    type Fact = Type;

    #[inline]
    fn join(&mut self, one: Type, other: Type) -> Type {
        one.join(other)
    }

    fn narrow(&mut self, tested: Type, class: ClassName<'_>) -> Result<Type> {
        let proven = Type::of_class(class);
        Ok(if proven.join(tested) == tested { proven } else { tested })
    }

    fn step(&mut self, types: &mut Facts<'_, Type>, _: u32, step: &mut Step<'_>) -> Result<()> {
        let inputs = &mut *step.inputs;
        inputs.iter_mut().for_each(|input| input.found = types.get(input.register));
        if !matches!(step.action, Action::Move) {
            inputs.iter_mut().try_for_each(|input| restrict(input, input.allowed))?;
        }
        let mut result = None;
        match (step.action, inputs) {
            (Action::Invalid(cause), _) => reject!("{cause}"),
            (Action::Move, [source]) => {
                let is_copied = source.found.kinds.intersects(source.allowed);
                result = Some(if is_copied { source.found } else { Type::UNUSABLE });
            }
            (Action::If(..), [left, right]) => {
                restrict(right, left.found.kinds)?;
                restrict(left, right.found.kinds)?;
            }
            (Action::CheckCast(class), [object]) => {
                types.set(object.register, Type::of_class(class));
            }
            (Action::ArrayLength, [array]) => _ = element(array, |_| true)?,
            (Action::FillArray(data, _), [array]) => {
                element(array, |it| it != Storage::Ref && it.size() == data.size())?;
            }
            // An element of null keeps the type that it was decoded with, which suits every use.
            (Action::ArrayLoad(variant), [array, _]) => {
                result = element(array, |it| accesses(variant, it))?;
            }
            (Action::ArrayStore(variant), [array, _, value]) => {
                if let Some(element) = element(array, |it| accesses(variant, it))? {
                    restrict(value, element.kinds)?;
                }
            }
            _ => {}
        }
        if let Some(output) = &mut step.output {
            output.ty = result.unwrap_or(output.ty);
            write(types, output);
        }
        Ok(())
    }
}

/// Assigns a register, which ends any wide value that it was half of.
fn write(types: &mut Facts<'_, Type>, output: &Output) {
    if let Some(below) = output.register.checked_sub(1)
        && types.get(below).kinds.intersects(Kinds::WIDE)
    {
        types.set(below, Type::UNUSABLE);
    }
    types.set(output.register, output.ty);
    if output.is_wide {
        types.set(output.register + 1, Type::UNUSABLE);
    }
}

fn restrict(input: &mut Input, kinds: Kinds) -> Result<()> {
    if !input.found.kinds.intersects(kinds) {
        return Err(mismatch(input, kinds));
    }
    input.found.kinds = input.found.kinds & kinds;
    Ok(())
}

fn mismatch(input: &Input, expected: Kinds) -> Rejection {
    let Input { register, found: Type { kinds, .. }, .. } = input;
    Rejection::new(format_args!("v{register} holds {kinds} where {expected} is needed"))
}

/// The type of an array's elements, or `None` if the array is null.
fn element(array: &Input, suits: impl Fn(Storage) -> bool) -> Result<Option<Type>> {
    match array.found.element() {
        _ if array.found.is_null() => Ok(None),
        Some((storage, element)) if suits(storage) => Ok(Some(element)),
        Some((storage, _)) => {
            reject!(
                "the instruction does not suit v{}, an array of {}",
                array.register,
                storage.name()
            )
        }
        None => reject!("v{} is not known to be an array", array.register),
    }
}

/// A move may copy a conflict but not a value of another category. Only final types tell which.
fn check_move(step: &Step<'_>) -> Result<()> {
    match (step.action, &*step.inputs) {
        (Action::Move, [source @ Input { found, allowed, .. }])
            if found.kinds != Kinds::NONE && !found.kinds.intersects(*allowed) =>
        {
            Err(mismatch(source, *allowed).at(step.position))
        }
        _ => Ok(()),
    }
}
