//! Traces a register to the step that wrote it, for the [messages](crate::null) of null pointers.
//!
//! With the names of debug information, the result is mostly what the class file would give.
//! Without them a variable cannot be told from a temporary, and is described by what it was set to.

use oatmill_classpath::dex::DexCode;
use oatmill_model::{Kind, MethodType, Storage};

use super::Analysis;
use super::step::{Action, Step};
use super::types::Kinds;
use crate::null::{Failure, Source, Tracer};

/// The most moves that are followed in a row.
const MAX_MOVES: usize = 8;

/// An input of a step.
#[derive(Clone, Copy)]
pub(crate) struct Operand {
    user: usize,
    place: usize,
}

/// What can have written a register.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Writer {
    Caller,
    Step(usize),
    Several,
}

pub(crate) struct Registers<'a> {
    pub(crate) code: DexCode<'a>,
    pub(crate) ty: MethodType<'a>,
    pub(crate) analysis: Analysis<'a>,
}

impl Registers<'_> {
    /// A node's writer changes at most twice, so this takes linear time.
    fn writer(&self, register: u16, user: usize) -> Option<Writer> {
        let Analysis { graph, steps, .. } = &self.analysis;
        let mut at_start = vec![None; graph.nodes.len()];
        let (mut arrivals, mut found) = (vec![(0, Writer::Caller)], None);
        while let Some((node, arriving)) = arrivals.pop() {
            let known = &mut at_start[node as usize];
            let mut writer =
                if known.is_none_or(|it| it == arriving) { arriving } else { Writer::Several };
            if known.replace(writer) == Some(writer) {
                continue;
            }
            let node = &graph.nodes[node as usize];
            for index in node.steps.clone() {
                if index == user {
                    found = Some(writer);
                }
                arrivals.extend(steps[index].handlers.map(|list| (list, writer)));
                if steps[index].output.is_some_and(|output| output.register == register) {
                    writer = Writer::Step(index);
                }
            }
            arrivals.extend(node.successors.iter().map(|&next| (next, writer)));
        }
        found
    }
}

impl<'a> Tracer<'a> for Registers<'a> {
    type Operand = Operand;

    fn failure(&self, position: u32) -> Option<(Failure<'a>, Operand)> {
        let steps = &self.analysis.steps;
        let user = steps.binary_search_by_key(&position, |step| step.position.0).ok()?;
        let step = &steps[user];
        let (failure, place) = match step.action {
            Action::ArrayLoad(variant) => (Failure::Load(element(variant, step)), 0),
            Action::ArrayStore(variant) => (Failure::Store(element(variant, step)), 0),
            Action::FillArray(variant, _) => (Failure::Store(variant), 0),
            Action::ArrayLength => (Failure::Length, 0),
            Action::Throw => (Failure::Throw, 0),
            Action::MonitorEnter => (Failure::Enter, 0),
            Action::MonitorExit => (Failure::Exit, 0),
            Action::Get(field) => (Failure::Read(field.name), 0),
            Action::Put(field) => (Failure::Assign(field.name), 1),
            Action::Call(kind, &callee) if kind.has_receiver() => (Failure::Invoke(callee), 0),
            Action::CallPolymorphic(&callee) => (Failure::Invoke(callee), 0),
            _ => return None,
        };
        (place < step.inputs.len()).then_some((failure, Operand { user, place }))
    }

    fn source(&self, mut operand: Operand) -> Option<Source<'a, Operand>> {
        let (steps, code) = (&self.analysis.steps, self.code);
        let is_reference = steps[operand.user].inputs[operand.place].allowed == Kinds::REF;
        for _ in 0..MAX_MOVES {
            let step = &steps[operand.user];
            let number = step.inputs[operand.place].register;
            if let Some(name) = code.local_name(self.ty, number, step.position.0) {
                return Some(Source::Named(name));
            }
            let user = match self.writer(number, operand.user)? {
                Writer::Step(index) => index,
                Writer::Several => return None,
                Writer::Caller => {
                    let argument = number.checked_sub(code.registers - code.ins);
                    return Some(Source::Local { number, argument });
                }
            };
            operand = Operand { user, place: 0 };
            return Some(match steps[user].action {
                Action::Move => continue,
                Action::Constant(_) if is_reference => Source::Null,
                Action::Constant(bits) => Source::Int(bits as i32),
                Action::ArrayLoad(Storage::Int | Storage::Ref) => {
                    Source::Element { array: operand, index: Operand { user, place: 1 } }
                }
                Action::Get(&field) if steps[user].inputs.is_empty() => Source::Static(field),
                Action::Get(field) => Source::Field(operand, field.name),
                Action::Call(_, &callee) | Action::CallPolymorphic(&callee) => {
                    Source::Result(callee)
                }
                _ => return None,
            });
        }
        None
    }
}

/// One instruction serves arrays of `int` and `float`, and one those of `long` and `double`.
fn element(variant: Storage, step: &Step<'_>) -> Storage {
    let kinds = step.output.map_or_else(|| step.inputs[2].found.kinds, |output| output.ty.kinds);
    match kinds.iter().next() {
        Some(Kind::Float) => Storage::Float,
        Some(Kind::Double) => Storage::Double,
        _ => variant,
    }
}
