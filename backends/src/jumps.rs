//! The labels of x86-64 code, and the jumps that turn out to need only a byte for their distance.

use super::Label;

const UNBOUND: u32 = u32::MAX;
const SHORT_SIZE: u32 = 2;

/// How an instruction leads to a label.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    /// The distance is added to a 32-bit field.
    Field,
    /// `jmp` and `jcc`, which end in such a field, and have a short form.
    Jump,
    Branch,
    /// That form.
    Short,
}

#[derive(Default)]
pub(super) struct Jumps {
    labels: Vec<u32>,
    /// Each by where it ends, in ascending order.
    uses: Vec<(u32, Use, Label)>,
    /// Where each jump that has been shortened used to end, and the bytes saved up to there.
    savings: Vec<(u32, u32)>,
}

impl Jumps {
    pub(super) fn clear(&mut self) {
        self.labels.clear();
        self.uses.clear();
        self.savings.clear();
    }

    pub(super) fn label(&mut self) -> Label {
        self.labels.push(UNBOUND);
        Label(self.labels.len() as u32 - 1)
    }

    pub(super) fn bind(&mut self, label: Label, offset: u32) {
        self.labels[label.0 as usize] = offset;
    }

    pub(super) fn add_use(&mut self, end: u32, how: Use, label: Label) {
        self.uses.push((end, how, label));
    }

    /// Shortens each jump that reaches. Most go forward, so the last is judged first, and each then
    /// gains from those that it passes.
    pub(super) fn shorten(&mut self, code: &mut Vec<u8>) {
        const SHORT_JUMP: u8 = 0xeb;
        const BRANCH_OPCODE_GAP: u8 = 0x10;
        for &mut (end, ref mut how, label) in self.uses.iter_mut().rev() {
            let target = self.labels[label.0 as usize];
            let saved_in = |later: &[(u32, u32)]| later.last().map_or(0, |&(_, saved)| saved);
            let beyond = self.savings.partition_point(|&(end, _)| end > target);
            let [saved, saved_beyond] = [&self.savings[..], &self.savings[..beyond]].map(saved_in);
            let distance = i64::from(target) - i64::from(end) - i64::from(saved - saved_beyond);
            let gain = match how {
                Use::Jump => 3,
                Use::Branch => 4,
                Use::Field | Use::Short => continue,
            };
            if i8::try_from(distance).is_ok() {
                let opcode = match how {
                    Use::Jump => SHORT_JUMP,
                    _ => code[end as usize - 5] - BRANCH_OPCODE_GAP,
                };
                (code[(end - SHORT_SIZE - gain) as usize], *how) = (opcode, Use::Short);
                self.savings.push((end, saved + gain));
            }
        }
        // So far each has counted the savings from itself on.
        self.savings.reverse();
        let total = self.savings.first().map_or(0, |&(_, saved)| saved);
        let (mut copied, mut saved) = (0, 0);
        for index in 0..self.savings.len() {
            let (end, before) = (self.savings[index].0, saved);
            saved = total - self.savings.get(index + 1).map_or(0, |&(_, saved)| saved);
            code.copy_within(
                copied as usize..(end - (saved - before)) as usize,
                (copied - before) as usize,
            );
            (copied, self.savings[index].1) = (end, saved);
        }
        for index in 0..self.uses.len() {
            self.uses[index].0 = self.moved(self.uses[index].0);
        }
        code.drain((copied - saved) as usize..copied as usize);
        for index in 0..self.labels.len() {
            if self.labels[index] != UNBOUND {
                self.labels[index] = self.moved(self.labels[index]);
            }
        }
    }

    /// Where an offset has gone in the shortening.
    pub(super) fn moved(&self, offset: u32) -> u32 {
        let before = self.savings.partition_point(|&(end, _)| end <= offset);
        offset - self.savings[..before].last().map_or(0, |&(_, saved)| saved)
    }

    /// Fills in the distances. Every label that is used must be bound.
    pub(super) fn resolve(&self, code: &mut [u8]) {
        for &(end, how, label) in &self.uses {
            let target = self.labels[label.0 as usize];
            assert!(target != UNBOUND, "{label:?} is not bound");
            let (code, distance) = (&mut code[..end as usize], target.wrapping_sub(end));
            match how {
                Use::Short => code[end as usize - 1] = distance as u8,
                _ => {
                    let field = code.last_chunk_mut().expect("a field ends there");
                    *field = u32::from_le_bytes(*field).wrapping_add(distance).to_le_bytes();
                }
            }
        }
    }
}
