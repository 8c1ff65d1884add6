//! The labels of x86-64 code, and the jumps that turn out to need only a byte for their distance.

const UNBOUND: u32 = u32::MAX;
const SHORT_SIZE: u32 = 2;

/// A place in the code, which may be named before it is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(pub(crate) u32);

/// How an instruction leads to a label.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    /// The distance is added to a 32-bit field.
    Field,
    /// `jmp` and `jcc`, which end in such a field, and have a short form.
    Jump,
    Branch,
    /// That form.
    Short,
}

/// A jump that can be short.
struct Near {
    end: u32,
    gain: u32,
    /// With that of all later ones.
    gain_from_here: u32,
}

#[derive(Default)]
pub(crate) struct Jumps {
    labels: Vec<u32>,
    /// Each by where it ends, in ascending order.
    uses: Vec<(u32, Use, Label)>,
    /// The last comes first.
    near: Vec<Near>,
    /// Where each jump that has been shortened used to end, and the bytes saved up to there.
    savings: Vec<(u32, u32)>,
}

impl Jumps {
    pub(crate) fn clear(&mut self) {
        self.labels.clear();
        self.uses.clear();
        self.near.clear();
        self.savings.clear();
    }

    pub(crate) fn label(&mut self) -> Label {
        self.labels.push(UNBOUND);
        Label(self.labels.len() as u32 - 1)
    }

    pub(crate) fn bind(&mut self, label: Label, offset: u32) {
        self.labels[label.0 as usize] = offset;
    }

    pub(crate) fn add_use(&mut self, end: u32, how: Use, label: Label) {
        self.uses.push((end, how, label));
    }

    /// Shortens each jump that reaches, and closes the gaps.
    pub(crate) fn shorten(&mut self, code: &mut Vec<u8>) {
        self.choose_short(code);
        let (mut copied, mut saved) = (0, 0);
        for &Near { end, gain, .. } in self.near.iter().rev() {
            code.copy_within(copied as usize..(end - gain) as usize, (copied - saved) as usize);
            (copied, saved) = (end, saved + gain);
            self.savings.push((end, saved));
        }
        code.drain((copied - saved) as usize..copied as usize);
        for index in 0..self.uses.len() {
            self.uses[index].0 = self.moved(self.uses[index].0);
        }
        for index in 0..self.labels.len() {
            if self.labels[index] != UNBOUND {
                self.labels[index] = self.moved(self.labels[index]);
            }
        }
    }

    /// Gives each such jump its short opcode. Most go forward, so the last is judged first, and each
    /// then gains from those that it passes.
    fn choose_short(&mut self, code: &mut [u8]) {
        const SHORT_JUMP: u8 = 0xeb;
        const BRANCH_OPCODE_GAP: u8 = 0x10;
        for &mut (end, ref mut how, label) in self.uses.iter_mut().rev() {
            let (gain, opcode) = match how {
                Use::Jump => (3, SHORT_JUMP),
                Use::Branch => (4, code[end as usize - 5] - BRANCH_OPCODE_GAP),
                Use::Field | Use::Short => continue,
            };
            let target = self.labels[label.0 as usize];
            let total = |near: &[Near]| near.last().map_or(0, |it| it.gain_from_here);
            let beyond = &self.near[..self.near.partition_point(|it| it.end > target)];
            let passed = total(&self.near) - total(beyond);
            if i8::try_from(i64::from(target) - i64::from(end) - i64::from(passed)).is_ok() {
                (code[(end - SHORT_SIZE - gain) as usize], *how) = (opcode, Use::Short);
                self.near.push(Near { end, gain, gain_from_here: total(&self.near) + gain });
            }
        }
    }

    /// Where an offset has gone in the shortening.
    pub(crate) fn moved(&self, offset: u32) -> u32 {
        let before = self.savings.partition_point(|&(end, _)| end <= offset);
        offset - self.savings[..before].last().map_or(0, |&(_, saved)| saved)
    }

    /// Fills in the distances. Every label that is used must be bound.
    pub(crate) fn resolve(&self, code: &mut [u8]) {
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
