//! The labels of x86-64 code, the jumps that turn out to need only a byte for their distance, and the
//! padding that aligns a loop.

use oatmill_oat::x86::fill_with_nops;

const UNBOUND: u32 = u32::MAX;
const SHORT_SIZE: u32 = 2;
/// Half a cache line, which keeps a loop off the slow places near the end of one.
const LOOP_ALIGNMENT: u32 = 32;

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
    /// Where the loops that are to be aligned start, in ascending order.
    heads: Vec<u32>,
    /// Where each started after the shortening, and the bytes of padding up to there.
    paddings: Vec<(u32, u32)>,
}

impl Jumps {
    pub(crate) fn clear(&mut self) {
        self.labels.clear();
        self.uses.clear();
        self.near.clear();
        self.savings.clear();
        self.heads.clear();
        self.paddings.clear();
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

    /// Has the loop that starts here aligned, unless it holds one that is already.
    pub(crate) fn add_loop(&mut self, head: u32) {
        if self.heads.last().is_none_or(|&last| last < head) {
            self.heads.push(head);
        }
    }

    /// What the loops ask of the address of the method.
    pub(crate) fn alignment(&self) -> u32 {
        if self.heads.is_empty() { 1 } else { LOOP_ALIGNMENT }
    }

    /// Shortens each jump that reaches, and aligns the loops. The code starts so far into its method.
    pub(crate) fn lay_out(&mut self, code: &mut Vec<u8>, start: u32) {
        self.choose_short(code);
        self.close_gaps(code);
        self.pad(code, start);
        for index in 0..self.uses.len() {
            self.uses[index].0 = self.moved_end(self.uses[index].0);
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
            let loops_up_to = |offset| self.heads.partition_point(|&head| head <= offset) as i64;
            let padding = (loops_up_to(target) - loops_up_to(end - 1)) * i64::from(LOOP_ALIGNMENT);
            let distance = i64::from(target) - i64::from(end) - i64::from(passed);
            if i8::try_from(distance + padding).is_ok() {
                (code[(end - SHORT_SIZE - gain) as usize], *how) = (opcode, Use::Short);
                self.near.push(Near { end, gain, gain_from_here: total(&self.near) + gain });
            }
        }
    }

    fn close_gaps(&mut self, code: &mut Vec<u8>) {
        let (mut copied, mut saved) = (0, 0);
        for &Near { end, gain, .. } in self.near.iter().rev() {
            code.copy_within(copied as usize..(end - gain) as usize, (copied - saved) as usize);
            (copied, saved) = (end, saved + gain);
            self.savings.push((end, saved));
        }
        code.drain((copied - saved) as usize..copied as usize);
    }

    fn pad(&mut self, code: &mut Vec<u8>, start: u32) {
        let mut added = 0;
        for &head in &self.heads {
            let head = head - total_up_to(&self.savings, head);
            added += (start + head + added).wrapping_neg() % LOOP_ALIGNMENT;
            self.paddings.push((head, added));
        }
        let mut end = code.len();
        code.resize(end + added as usize, 0);
        for (index, &(head, added)) in self.paddings.iter().enumerate().rev() {
            let before = self.paddings[..index].last().map_or(0, |&(_, added)| added);
            code.copy_within(head as usize..end, (head + added) as usize);
            fill_with_nops(&mut code[(head + before) as usize..(head + added) as usize]);
            end = head as usize;
        }
    }

    /// Where what started at an offset has gone in the layout.
    pub(crate) fn moved(&self, offset: u32) -> u32 {
        let shortened = offset - total_up_to(&self.savings, offset);
        shortened + total_up_to(&self.paddings, shortened)
    }

    /// The same for what ended there, and so stays ahead of any padding.
    pub(crate) fn moved_end(&self, offset: u32) -> u32 {
        let shortened = offset - total_up_to(&self.savings, offset);
        shortened + total_up_to(&self.paddings, shortened - 1)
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

/// The running total of the last entry that is not beyond `offset`.
fn total_up_to(totals: &[(u32, u32)], offset: u32) -> u32 {
    totals[..totals.partition_point(|&(at, _)| at <= offset)].last().map_or(0, |&(_, total)| total)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `je` over a loop of so many `cld`s that ends in `jne`, and then `ret`.
    fn laid_out(body: usize, start: u32) -> (Vec<u8>, Jumps) {
        let code = [&b"\x0f\x84\0\0\0\0"[..], &vec![0xfc; body], b"\x0f\x85\0\0\0\0\xc3"];
        let (mut code, mut jumps) = (code.concat(), Jumps::default());
        let (head, exit, end) = (jumps.label(), jumps.label(), code.len() as u32 - 1);
        jumps.bind(head, 6);
        jumps.bind(exit, end);
        jumps.add_use(6, Use::Branch, exit);
        jumps.add_use(end, Use::Branch, head);
        jumps.add_loop(6);
        jumps.lay_out(&mut code, start);
        jumps.resolve(&mut code);
        (code, jumps)
    }

    #[test]
    fn padding_comes_between_what_ends_at_a_loop_and_what_starts_it() {
        let (code, jumps) = laid_out(1, 27);
        assert_eq!(code, b"\x74\x06\x0f\x1f\0\xfc\x75\xfd\xc3");
        assert_eq!((jumps.moved_end(6), jumps.moved(6)), (2, 5));
    }

    #[test]
    fn a_jump_over_a_loop_reaches_with_any_padding() {
        for (body, start) in (80..130).flat_map(|body| (0..32).map(move |start| (body, start))) {
            let (code, jumps) = laid_out(body, start);
            let (end, distance) = match code[..] {
                [0x74, byte, ..] => (2, byte.cast_signed().into()),
                [_, _, a, b, c, d, ..] => (6, i32::from_le_bytes([a, b, c, d])),
                _ => panic!("{code:x?}"),
            };
            assert_eq!(end + distance + 1, code.len() as i32, "{body} bytes, from {start}");
            assert_eq!((start + jumps.moved(6)) % LOOP_ALIGNMENT, 0);
        }
    }
}
