//! Where in the bytecode a method's sites came from.
//!
//! A position is one number for a whole chain of frames: a method's own offsets come first, and
//! each inlined call has a range after them for its callee's.

use oatmill_model::MethodRef;

use crate::Site;
use crate::schema::InlinedRow;

/// A call that its callee's body has replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InlinedCall<'a> {
    /// The position of the callee's offset 0. Its range ends where the next one starts.
    pub start: u32,
    /// The callee, by the class that declares it.
    pub method: MethodRef<'a>,
    /// The position of the call, which is below `start`.
    pub call: u32,
}

/// Numbers positions anew, with no more of each range than the sites need.
#[derive(Debug, Default)]
pub(crate) struct Positions {
    /// The method's own, then one for each inlined call.
    ranges: Vec<Range>,
    own_offsets: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Range {
    old_start: u32,
    new_start: u32,
    /// Zero if no site lies in it or under it.
    length: u32,
}

impl Positions {
    pub(crate) fn compact(&mut self, sites: &[Site], inlined: &[InlinedCall<'_>]) {
        assert!(inlined.is_sorted_by(|a, b| a.start < b.start), "inlined calls are out of order");
        let starts = [0].into_iter().chain(inlined.iter().map(|call| call.start));
        self.ranges.clear();
        self.own_offsets.clear();
        self.ranges.extend(starts.map(|old_start| Range { old_start, ..Range::default() }));
        sites.iter().for_each(|site| self.keep(site.bytecode_pc));
        for (index, InlinedCall { start, call, .. }) in inlined.iter().enumerate().rev() {
            assert!(call < start, "the call at {call} lies within its callee");
            if self.ranges[index + 1].length > 0 {
                self.keep(*call);
            }
        }
        let mut end = 0;
        for range in &mut self.ranges {
            range.new_start = end;
            end += range.length;
        }
        self.own_offsets.sort_unstable();
        self.own_offsets.dedup();
    }

    /// The positions in the method's own range that were kept, in ascending order.
    pub(crate) fn own_offsets(&self) -> &[u32] {
        &self.own_offsets
    }

    /// The new number of a position that was kept.
    pub(crate) fn renumber(&self, position: u32) -> u32 {
        let range = self.ranges[self.range_of(position)];
        position - range.old_start + range.new_start
    }

    /// The calls that were kept, each with its callee.
    pub(crate) fn calls<'a>(
        &self,
        inlined: &[InlinedCall<'a>],
    ) -> impl Iterator<Item = (InlinedRow, MethodRef<'a>)> {
        let kept = self.ranges[1..].iter().zip(inlined).filter(|(range, _)| range.length > 0);
        kept.map(|(range, inlined)| {
            let row = InlinedRow { start: range.new_start, call: self.renumber(inlined.call) };
            (row, inlined.method)
        })
    }

    fn keep(&mut self, position: u32) {
        let index = self.range_of(position);
        self.own_offsets.extend((index == 0).then_some(position));
        let range = &mut self.ranges[index];
        range.length = range.length.max((position - range.old_start).saturating_add(1));
    }

    fn range_of(&self, position: u32) -> usize {
        self.ranges.partition_point(|range| range.old_start <= position) - 1
    }
}

/// Stands for a method among those that a file has inlined. Few others have the same.
pub fn fingerprint(MethodRef { class, name, ty }: MethodRef<'_>) -> u32 {
    const BITS: u32 = 20;
    let [class, name, ty] = [class.0, name, ty.text()].map(|text| crate::interner::hash(text.0));
    (class ^ name.rotate_left(11) ^ ty.rotate_left(22)) >> (u32::BITS - BITS)
}
