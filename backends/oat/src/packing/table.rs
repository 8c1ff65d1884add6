//! Reads a table in place.

use std::marker::PhantomData;
use std::ops::Range;

use super::bits::{BitReader, width};
use super::{MAX_COLUMNS, Row, Shape};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Table<'a, R> {
    pub(super) bytes: &'a [u8],
    pub(super) shape: Shape,
    pub(super) row: PhantomData<R>,
}

impl<'a, R: Row> Table<'a, R> {
    pub(crate) fn len(self) -> u32 {
        self.shape.rows
    }

    #[inline]
    pub(crate) fn get(self, index: u32) -> Option<R> {
        match self.is_coded() {
            true => self.rows_from(index).next(),
            false => (index < self.len()).then(|| self.fixed_row(index)),
        }
    }

    pub(crate) fn rows(self) -> Rows<'a, R> {
        self.rows_from(0)
    }

    #[inline]
    pub(crate) fn rows_from(self, start: u32) -> Rows<'a, R> {
        let mut reader = BitReader { bytes: self.bytes, position: self.shape.first_bit };
        let is_sought = self.is_coded() && start < self.len();
        let skipped = if is_sought { start % R::BLOCK_ROWS } else { 0 };
        if is_sought && start >= R::BLOCK_ROWS {
            let position = self.shape.block_entry(start / R::BLOCK_ROWS);
            reader.position +=
                u64::from(BitReader { position, ..reader }.read(width(self.shape.bits)));
        }
        let mut rows = Rows { table: self, index: start - skipped, reader, last: [0; MAX_COLUMNS] };
        for _ in 0..skipped {
            rows.next();
        }
        rows
    }

    /// The first row that is not `before` and its index, in a table where those that are come first.
    #[inline]
    pub(crate) fn seek(self, mut before: impl FnMut(R) -> bool) -> Option<(u32, R)> {
        let mut is_before = |index| self.get(index).is_some_and(&mut before);
        let start = if self.is_coded() {
            let blocks = 1..self.len().div_ceil(R::BLOCK_ROWS);
            (partition_point(blocks, |block| is_before(block * R::BLOCK_ROWS)) - 1) * R::BLOCK_ROWS
        } else {
            partition_point(0..self.len(), is_before)
        };
        (start..self.len()).zip(self.rows_from(start)).find(|&(_, row)| !before(row))
    }

    /// The number of rows that [`Self::seek`] passes over.
    #[inline]
    pub(crate) fn partition_point(self, before: impl FnMut(R) -> bool) -> u32 {
        self.seek(before).map_or(self.len(), |(index, _)| index)
    }

    /// A table that is declared fixed is never read as coded, which keeps its readers short.
    #[inline]
    fn is_coded(self) -> bool {
        R::IS_CODED && self.shape.is_coded()
    }

    #[inline]
    fn fixed_row(self, index: u32) -> R {
        let position = self.shape.first_bit + u64::from(index) * u64::from(self.shape.bits);
        let mut reader = BitReader { bytes: self.bytes, position };
        R::from_cells(|column| reader.read(self.shape.widths[column].into()))
    }
}

/// The first of `indexes` that is not `before`, or their end, where those that are come first.
#[inline]
pub(crate) fn partition_point(indexes: Range<u32>, mut before: impl FnMut(u32) -> bool) -> u32 {
    let (mut low, mut high) = (indexes.start, indexes.end);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if before(middle) { (middle + 1, high) } else { (low, middle) };
    }
    low
}

/// The rows of a table from some index on.
#[derive(Clone, Debug)]
pub(crate) struct Rows<'a, R> {
    table: Table<'a, R>,
    index: u32,
    reader: BitReader<'a>,
    last: [u32; MAX_COLUMNS],
}

impl<R: Row> Iterator for Rows<'_, R> {
    type Item = R;

    #[inline]
    fn next(&mut self) -> Option<R> {
        let index = Some(self.index).filter(|&index| index < self.table.len())?;
        self.index += 1;
        if !self.table.is_coded() {
            return Some(self.table.fixed_row(index));
        }
        if index.is_multiple_of(R::BLOCK_ROWS) {
            self.last = [0; MAX_COLUMNS];
        }
        Some(R::from_cells(|column| {
            let coding = R::COLUMNS[column].1;
            let code = self.reader.read_cell(coding, self.table.shape.widths[column]);
            coding.decode(code, &mut self.last[column])
        }))
    }
}
