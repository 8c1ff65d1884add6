//! What is known at the top of a block, from the edges into it.

use oatmill_ir::{Block, Condition, Constant, Terminator, Value};

use super::Numbering;
use super::knowledge::{Event, Property};
use super::versions::{Changes, Versions};
use crate::shared::memory::Regions;
use crate::shared::proofs::{self, ObjectTest};

impl<'a> Numbering<'_, 'a> {
    /// Starts on a block, unless every way to it has been folded away.
    pub(super) fn enter(&mut self, block: Block) -> bool {
        let previous = std::mem::replace(&mut self.knowledge.here, block);
        let mut now = self.tick();
        self.stretch = now;
        let (mut count, mut last) = (0, Block::ENTRY);
        let (mut is_header, mut is_irreducible) = (false, false);
        for &source in self.cfg.predecessors(block) {
            if self.dominators.dominates(block, source) {
                is_header = true;
            } else if !self.is_passed[source] {
                is_irreducible = true;
            } else if let Some(versions) = self.exit_versions(source, block) {
                match count {
                    0 => self.versions = *versions,
                    _ => self.versions.merge(versions, now),
                }
                (count, last) = (count + 1, source);
            }
        }
        self.is_passed[block] = true;
        let is_sole_way = count == 1 && !is_header && !is_irreducible;
        let terminator = self.function[last].terminator;
        if !(is_sole_way && last == previous && matches!(terminator, Terminator::Goto(_))) {
            self.unseen.clear();
        }
        if is_header || is_irreducible {
            self.versions.safepoint = now;
        }
        if is_irreducible {
            self.versions.renew(Regions::ALL, now);
            return true;
        }
        if count == 1 {
            self.learn_from_edge(&terminator, block, is_header);
            // The edge may have allocated an object that the loop stores to.
            now = self.tick();
        }
        if is_header {
            let (function, cfg, dominators) = (&*self.function, self.cfg, self.dominators);
            let loops = self
                .loops
                .get_or_insert_with(|| Changes::of_loops(function, self.program, cfg, dominators));
            let changes = loops[block];
            self.versions.renew(changes.regions(|class| self.is_initialized(class)), now);
        }
        if is_header || count > 1 {
            self.merges.push((now, block));
        }
        count > 0 || block == Block::ENTRY
    }

    /// The state of memory along the edges from a block that has been visited, if one is left.
    pub(super) fn exit_versions(&self, source: Block, target: Block) -> Option<&'a Versions> {
        let is_left = match self.function[source].terminator {
            Terminator::Goto(edge) => edge.target == target,
            Terminator::Try { inst, normal, .. } => {
                normal.target == target || self.function[inst].op.can_throw()
            }
            _ => true,
        };
        self.exits[source].filter(|_| is_left)
    }

    /// Learns from the only edge into a block, or into a loop.
    fn learn_from_edge(&mut self, terminator: &Terminator<'a>, block: Block, is_header: bool) {
        match *terminator {
            Terminator::Goto(edge) if !is_header => {
                for (&param, &arg) in self.function[block].params.iter().zip(edge.args) {
                    self.aliases.replace(param, arg);
                }
            }
            Terminator::Try { inst, normal, .. } if normal.target == block => {
                let instruction = self.function[inst];
                self.learn_from(&instruction);
            }
            Terminator::Branch { condition, args, if_true, .. } => {
                let side = if_true.target == block;
                let kind = self.function.kind(args[0]);
                self.learn_comparison(if side { condition } else { condition.negated(kind) }, args);
                let test = ObjectTest::of(self.function, &self.definitions, terminator);
                if let Some(ObjectTest { reference, class, .. }) = test.filter(|t| t.side == side) {
                    self.knowledge.add_property(reference, Property::NotNull);
                    if let Some(class) = class {
                        self.knowledge
                            .add_property(reference, Property::NullOrInstanceOf(class.name));
                    }
                }
            }
            _ => {}
        }
    }

    fn learn_comparison(&mut self, condition: Condition, args: [Value; 2]) {
        let (subject, relation, other) = self.oriented(condition, args);
        self.knowledge.add_property(subject, Property::Compares(relation, other));
        if let Some(guess) = self.definition(subject).filter(|it| proofs::is_guess(it.op))
            && let Some(Constant::Int(number)) = self.constant(other)
            && !relation.holds(Some(0.cmp(&number)))
        {
            self.knowledge.record(Event::completion(self.function, &guess), Some(subject));
        }
    }
}
