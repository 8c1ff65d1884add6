//! All of a profile's rules with wildcards, as one automaton.
//!
//! The rules form a trie, which a method's name is run through once. So the time for a method goes
//! with the length of its name, and not with the number of rules.

use oatmill_model::{MethodRef, Mutf8};
use rustc_hash::FxHashMap;

use super::rule::{Flags, Pattern};

/// The most partial matches that are followed at once. Those that began first are kept.
const MAX_STATES: usize = 64;
const STAR: Step = Step::Unit(b'*' as u16);
const QUESTION_MARK: Step = Step::Unit(b'?' as u16);

/// One step of a rule, or of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step {
    /// This unit of UTF-16.
    Unit(u16),
    /// The end of a [`Pattern`]'s part, which no wildcard passes.
    End,
    /// `?`: one unit of a simple name.
    One,
    /// `*`: any number of those.
    Name,
    /// `**`: any number of any units.
    Any,
}

impl Step {
    /// Whether a rule's step takes this one of a name.
    fn takes(self, step: Self) -> bool {
        match (self, step) {
            (Self::Any, Self::Unit(_)) => true,
            (Self::One | Self::Name, Self::Unit(unit)) => !b"/;".map(u16::from).contains(&unit),
            _ => self == step,
        }
    }

    fn repeats(self) -> bool {
        matches!(self, Self::Name | Self::Any)
    }
}

/// The step that leads to a node of the trie, and the node's number. The root's is 0.
type State = (Step, usize);
const ROOT: State = (Step::End, 0);

#[derive(Debug, Default)]
pub(super) struct Wildcards {
    /// The number of the node that a step leads to from another.
    edges: FxHashMap<(usize, Step), usize>,
    /// By the node at which rules end.
    flags: FxHashMap<usize, Flags>,
}

impl Wildcards {
    pub(super) fn add(&mut self, pattern: Pattern<'_>, flags: Flags) {
        let mut steps: Vec<Step> = Vec::new();
        for step in pattern.into_iter().flat_map(|part| units(part).chain([Step::End])) {
            match (step, steps.last_mut()) {
                (STAR, Some(last)) if last.repeats() => *last = Step::Any,
                (STAR, _) => steps.push(Step::Name),
                (QUESTION_MARK, _) => steps.push(Step::One),
                _ => steps.push(step),
            }
        }
        let last = steps.into_iter().fold(ROOT.1, |node, step| {
            let unused = self.edges.len() + 1;
            *self.edges.entry((node, step)).or_insert(unused)
        });
        *self.flags.entry(last).or_default() |= flags;
    }

    /// The flags of all the rules that match.
    pub(super) fn flags(&self, method: MethodRef<'_>) -> Flags {
        if self.edges.is_empty() {
            return Flags::empty();
        }
        let (mut states, mut next) = (Vec::new(), Vec::new());
        self.enter(&mut states, ROOT);
        for step in steps_of(method) {
            for (last, node) in states.drain(..) {
                if last.repeats() && last.takes(step) {
                    self.enter(&mut next, (last, node));
                }
                for taker in [step, Step::One].into_iter().filter(|taker| taker.takes(step)) {
                    self.follow(&mut next, node, taker);
                }
            }
            if next.is_empty() {
                break;
            }
            (states, next) = (next, states);
        }
        states.iter().filter_map(|(_, node)| self.flags.get(node)).copied().collect()
    }

    fn follow(&self, states: &mut Vec<State>, node: usize, step: Step) {
        if let Some(&next) = self.edges.get(&(node, step)) {
            self.enter(states, (step, next));
        }
    }

    /// Adds a state, and those that wildcards lead to by matching nothing. No two such are adjacent.
    fn enter(&self, states: &mut Vec<State>, state: State) {
        if states.len() < MAX_STATES && !states.contains(&state) {
            states.push(state);
            self.follow(states, state.1, Step::Name);
            self.follow(states, state.1, Step::Any);
        }
    }
}

fn units(text: &[u8]) -> impl Iterator<Item = Step> {
    Mutf8(text).units().map(Step::Unit)
}

fn steps_of(method: MethodRef<'_>) -> impl Iterator<Item = Step> {
    let class = [b"L", method.class.bytes(), b";"].into_iter().flat_map(units);
    let params = method.ty.params().flat_map(|param| units(param.text().0));
    let result = units(method.ty.result().map_or(b"V", |result| result.text().0));
    let end = [Step::End];
    let name = class.chain(end).chain(units(method.name.0)).chain(end);
    name.chain(params).chain(end).chain(result).chain(end)
}
