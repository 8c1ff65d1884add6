//! What the data-flow analyses share: a fact about each register at the start of each node.

use oatmill_ir::{Arena, ArenaVec, Condition, filled};
use oatmill_model::ClassName;

use super::Limits;
use super::graph::Graph;
use super::step::{Action, Step};
use crate::rejection::{Result, require};

/// The facts at the start of every node, and those at the step that an analysis has come to.
pub(super) struct Facts<'a, T> {
    registers: usize,
    rows: ArenaVec<'a, T>,
    current: ArenaVec<'a, T>,
    /// The list of handlers that the current facts last met, and the registers set since. The next
    /// step that throws to it need look at no others.
    met: Option<u32>,
    changed: ArenaVec<'a, u16>,
}

impl<'a, T: Copy + Default + PartialEq> Facts<'a, T> {
    pub(super) fn new(arena: &'a Arena, graph: &Graph<'_>, registers: usize) -> Result<Self> {
        let cells = graph.nodes.len() * registers;
        require!(
            cells <= Limits::MAX_CELLS,
            "{registers} registers in {} blocks are too many: the product's limit is {}",
            graph.nodes.len(),
            Limits::MAX_CELLS
        );
        Ok(Self {
            registers,
            rows: filled(arena, cells, T::default()),
            current: filled(arena, registers, T::default()),
            met: None,
            changed: ArenaVec::new_in(arena),
        })
    }

    pub(super) fn get(&self, register: u16) -> T {
        self.current[usize::from(register)]
    }

    pub(super) fn set(&mut self, register: u16, fact: T) {
        self.current[usize::from(register)] = fact;
        if self.met.is_some() {
            self.changed.push(register);
        }
    }

    /// Changes every register that has one fact, and returns how many it looked at.
    pub(super) fn replace(&mut self, old: T, new: T) -> usize {
        for register in 0..self.registers {
            if self.current[register] == old {
                self.set(register as u16, new);
            }
        }
        self.registers
    }

    /// A node's facts and the current ones, either of which may be changed at will.
    pub(super) fn with(&mut self, node: u32) -> (&mut [T], &mut [T]) {
        self.met = None;
        self.changed.clear();
        (&mut self.rows[node as usize * self.registers..][..self.registers], &mut self.current)
    }

    /// Lets `meet` see each fact of a list of handlers beside the current one, leaving out those
    /// that it has seen already. Returns how many it saw.
    pub(super) fn meet_handlers(
        &mut self,
        list: u32,
        mut meet: impl FnMut(&mut T, &mut T),
    ) -> usize {
        let row = &mut self.rows[list as usize * self.registers..][..self.registers];
        let count = if self.met.replace(list) == Some(list) {
            for register in self.changed.iter().copied().map(usize::from) {
                meet(&mut row[register], &mut self.current[register]);
            }
            self.changed.len()
        } else {
            row.iter_mut().zip(&mut self.current).for_each(|(old, new)| meet(old, new));
            self.registers
        };
        self.changed.clear();
        count
    }
}

/// The work of visiting a node, in merged registers.
pub(super) fn cost(graph: &Graph<'_>, node: u32, registers: usize) -> usize {
    const PER_STEP: usize = 16;
    let node = &graph.nodes[node as usize];
    (1 + node.successors.len()) * (1 + registers) + PER_STEP * node.steps.len()
}

/// An analysis that takes facts from the entry along every edge, until they settle.
pub(super) trait Forward {
    type Fact: Copy + Default + PartialEq;

    /// What is known where two different facts meet.
    fn join(&mut self, one: Self::Fact, other: Self::Fact) -> Self::Fact;

    /// Checks a step of a block, and notes its effect.
    fn step(
        &mut self,
        facts: &mut Facts<'_, Self::Fact>,
        block: u32,
        step: &mut Step<'_>,
    ) -> Result<()>;

    /// What is known of a register that has proved to be an instance of a class.
    fn narrow(&mut self, tested: Self::Fact, class: ClassName<'_>) -> Result<Self::Fact>;
}

/// Runs an analysis, from the current facts at the method's entry.
pub(super) fn forward<'a, A: Forward>(
    arena: &'a Arena,
    analysis: &mut A,
    facts: Facts<'a, A::Fact>,
    graph: &Graph<'_>,
    steps: &mut [Step<'_>],
    limits: &mut Limits,
) -> Result<()> {
    let progress = filled(arena, graph.nodes.len(), Progress::Unseen);
    let mut walk = Walk { analysis, facts, progress };
    walk.flow_into(0);
    while walk.progress.contains(&Progress::Stale) {
        limits.spend_work(graph.nodes.len())?;
        for &node in &graph.order {
            if walk.progress[node as usize] == Progress::Stale {
                let thrown = walk.visit(graph, node, steps)?;
                limits.spend_work(cost(graph, node, walk.facts.registers) + thrown)?;
            }
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Unseen,
    /// Its facts have changed since it was last visited.
    Stale,
    Settled,
}

struct Walk<'a, 'w, A: Forward> {
    analysis: &'w mut A,
    facts: Facts<'a, A::Fact>,
    progress: ArenaVec<'a, Progress>,
}

impl<A: Forward> Walk<'_, '_, A> {
    /// Takes a node's facts through its steps to its successors. Returns the work that throwing took.
    fn visit(&mut self, graph: &Graph<'_>, index: u32, steps: &mut [Step<'_>]) -> Result<usize> {
        self.progress[index as usize] = Progress::Settled;
        let (start, current) = self.facts.with(index);
        current.copy_from_slice(start);
        let node = &graph.nodes[index as usize];
        let steps = &mut steps[node.steps.clone()];
        let mut work = 0;
        for step in steps.iter_mut() {
            work += step.handlers.map_or(0, |list| self.throw_to(list));
            let stepped = self.analysis.step(&mut self.facts, index, step);
            stepped.map_err(|error| error.at(step.position))?;
        }
        let test = instance_test(steps);
        for (edge, &successor) in node.successors.iter().enumerate() {
            match test {
                Some((proving_edge, register, class)) if proving_edge == edge => {
                    let tested = self.facts.get(register);
                    self.facts.set(register, self.analysis.narrow(tested, class)?);
                    self.flow_into(successor);
                    self.facts.set(register, tested);
                }
                _ => self.flow_into(successor),
            }
        }
        Ok(work)
    }

    fn flow_into(&mut self, node: u32) {
        let progress = &mut self.progress[node as usize];
        let (start, current) = self.facts.with(node);
        if *progress == Progress::Unseen {
            start.copy_from_slice(current);
            *progress = Progress::Stale;
        } else {
            let pairs = start.iter_mut().zip(current);
            pairs.for_each(|(old, new)| merge(self.analysis, old, *new, progress));
        }
    }

    fn throw_to(&mut self, list: u32) -> usize {
        if self.progress[list as usize] == Progress::Unseen {
            self.flow_into(list);
        }
        let progress = &mut self.progress[list as usize];
        self.facts.meet_handlers(list, |old, new| merge(self.analysis, old, *new, progress))
    }
}

#[inline]
fn merge<A: Forward>(analysis: &mut A, old: &mut A::Fact, new: A::Fact, progress: &mut Progress) {
    if *old != new {
        let joined = analysis.join(*old, new);
        if std::mem::replace(old, joined) != joined {
            *progress = Progress::Stale;
        }
    }
}

/// As in ART, a branch on an `instance-of` just before it serves as a cast. Returns the edge on
/// which the test held, the tested register, and the class.
fn instance_test<'a>(block: &[Step<'a>]) -> Option<(usize, u16, ClassName<'a>)> {
    let [.., test, branch] = block else { return None };
    let (Action::InstanceOf(class), Action::If(condition, _), [answer]) =
        (test.action, branch.action, &*branch.inputs)
    else {
        return None;
    };
    let edge = [Condition::NE, Condition::EQ].iter().position(|&it| it == condition)?;
    let tested = test.inputs[0].register;
    let is_tested = test.output?.register == answer.register && answer.register != tested;
    is_tested.then_some((edge, tested, class))
}
