//! Works out what each register holds at each step, and checks that the step can use it.
//!
//! Types only lose possibilities as paths merge, so a use that is wrong once stays wrong, and what
//! the last visit to a step records in it is final.

use oatmill_classpath::dex::DexCode;
use oatmill_ir::{Arena, ArenaVec, Condition, Function, filled};
use oatmill_model::Storage;

use super::Limits;
use super::flow::{Facts, cost};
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
pub(super) fn arguments<'a>(function: &Function<'a>, code: DexCode<'a>) -> Result<Arguments<'a>> {
    let size: usize = function.param_kinds().map(|kind| 1 + usize::from(kind.is_wide())).sum();
    require!(size == code.ins.into(), "the arguments take {size} registers, not {}", code.ins);
    let this = (!function.is_static).then_some(Type::OBJECT);
    let mut next = code.registers - code.ins;
    let places =
        this.into_iter().chain(function.method.ty.params().map(Type::of_field)).map(|ty| {
            let place = Output::new(next, ty);
            next += 1 + u16::from(place.is_wide);
            place
        });
    let places = ArenaVec::from_iter_in(places, function.arena);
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
    let mut typing = Typing {
        types: Facts::new(arena, graph, arguments.registers)?,
        progress: filled(arena, graph.nodes.len(), Progress::Unseen),
    };
    arguments.places.iter().for_each(|place| typing.write(place));
    typing.flow_into(0);
    while typing.progress.contains(&Progress::Stale) {
        limits.spend_work(graph.nodes.len())?;
        for &node in &graph.order {
            if typing.progress[node as usize] == Progress::Stale {
                let thrown = typing.visit(graph, node, steps)?;
                limits.spend_work(cost(graph, node, arguments.registers) + thrown)?;
            }
        }
    }
    steps.iter().try_for_each(check_move)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Unseen,
    /// Its types have changed since it was last visited.
    Stale,
    Settled,
}

struct Typing<'a> {
    types: Facts<'a, Type>,
    progress: ArenaVec<'a, Progress>,
}

impl Typing<'_> {
    /// Takes a node's types through its steps to its successors. Returns the work that throwing took.
    fn visit(&mut self, graph: &Graph<'_>, index: u32, steps: &mut [Step<'_>]) -> Result<usize> {
        self.progress[index as usize] = Progress::Settled;
        let (start, current) = self.types.with(index);
        current.copy_from_slice(start);
        let node = &graph.nodes[index as usize];
        let steps = &mut steps[node.steps.clone()];
        let mut work = 0;
        for step in steps.iter_mut() {
            work += step.handlers.map_or(0, |list| self.throw_to(list));
            self.step(step).map_err(|error| error.at(step.position))?;
        }
        let proof = proven_array(steps);
        for (edge, &successor) in node.successors.iter().enumerate() {
            match proof {
                Some((proving_edge, tested, proven)) if proving_edge == edge => {
                    self.types.set(tested.register, proven);
                    self.flow_into(successor);
                    self.types.set(tested.register, tested.found);
                }
                _ => self.flow_into(successor),
            }
        }
        Ok(work)
    }

    fn flow_into(&mut self, node: u32) {
        let progress = &mut self.progress[node as usize];
        let (start, current) = self.types.with(node);
        if *progress == Progress::Unseen {
            start.copy_from_slice(current);
            *progress = Progress::Stale;
        } else {
            start.iter_mut().zip(current).for_each(|(old, new)| merge(old, *new, progress));
        }
    }

    fn throw_to(&mut self, list: u32) -> usize {
        if self.progress[list as usize] == Progress::Unseen {
            self.flow_into(list);
        }
        let progress = &mut self.progress[list as usize];
        self.types.meet_handlers(list, |old, new| merge(old, *new, progress))
    }

    fn step(&mut self, step: &mut Step<'_>) -> Result<()> {
        let inputs = &mut *step.inputs;
        inputs.iter_mut().for_each(|input| input.found = self.types.get(input.register));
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
                self.types.set(object.register, Type::of_class(class));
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
            self.write(output);
        }
        Ok(())
    }

    /// Assigns a register, which ends any wide value that it was half of.
    fn write(&mut self, output: &Output) {
        if let Some(below) = output.register.checked_sub(1)
            && self.types.get(below).kinds.intersects(Kinds::WIDE)
        {
            self.types.set(below, Type::UNUSABLE);
        }
        self.types.set(output.register, output.ty);
        if output.is_wide {
            self.types.set(output.register + 1, Type::UNUSABLE);
        }
    }
}

#[inline]
fn merge(old: &mut Type, new: Type, progress: &mut Progress) {
    if *old != new && *old != old.join(new) {
        *old = old.join(new);
        *progress = Progress::Stale;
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

/// As in ART, a branch on an `instance-of` just before it serves as a cast. Returns the edge on
/// which the test held, the tested register, and its type there.
fn proven_array(block: &[Step<'_>]) -> Option<(usize, Input, Type)> {
    let [.., test, branch] = block else { return None };
    let (Action::InstanceOf(class), Action::If(condition, _), [answer]) =
        (test.action, branch.action, &*branch.inputs)
    else {
        return None;
    };
    let edge = [Condition::NE, Condition::EQ].iter().position(|&it| it == condition)?;
    let (tested, proven) = (test.inputs[0], Type::of_class(class));
    let is_tested = test.output?.register == answer.register && answer.register != tested.register;
    let is_news = proven != tested.found && proven.join(tested.found) == tested.found;
    (is_tested && is_news).then_some((edge, tested, proven))
}
