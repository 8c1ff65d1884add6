//! Packs tables.

use std::marker::PhantomData;

use super::bits::{BitWriter, width};
use super::{CODED, Coding, MAX_COLUMNS, Row, Schema};

/// With fewer rows, a coded table's longer header costs more than its cells save.
const MIN_CODED_ROWS: u32 = 4;

/// Writes the tables of a group in their order. Those that are left out are empty.
#[derive(Debug)]
pub(crate) struct GroupWriter<S> {
    bits: BitWriter,
    tables_written: usize,
    block_starts: Vec<u32>,
    schema: PhantomData<S>,
}

impl<S: Schema> GroupWriter<S> {
    pub(crate) fn new() -> Self {
        let mut writer = Self {
            bits: BitWriter::default(),
            tables_written: 0,
            block_starts: Vec::new(),
            schema: PhantomData,
        };
        writer.restart();
        writer
    }

    /// Starts another group in the same memory.
    pub(crate) fn restart(&mut self) {
        self.bits.clear();
        self.bits.write_number(S::TABLES.len() as u32);
        self.tables_written = 0;
    }

    pub(crate) fn table<R: Row<Schema = S>>(&mut self, rows: impl Iterator<Item = R> + Clone) {
        self.write(rows, R::IS_CODED);
    }

    /// Leaves a table uncoded whatever its declaration says, so that any row is read in one step.
    pub(crate) fn fixed_table<R: Row<Schema = S>>(
        &mut self,
        rows: impl Iterator<Item = R> + Clone,
    ) {
        self.write(rows, false);
    }

    fn write<R: Row<Schema = S>>(&mut self, rows: impl Iterator<Item = R> + Clone, codes: bool) {
        assert!(self.tables_written <= R::TABLE, "{} is written too late", S::TABLES[R::TABLE].0);
        self.skip_to(R::TABLE);
        self.tables_written += 1;

        let (mut count, mut unions) = (0, [0; MAX_COLUMNS]);
        for row in rows.clone() {
            unions.iter_mut().zip(row.cells()).for_each(|(union, cell)| *union |= cell);
            count += 1;
        }
        self.bits.write_number(count);
        if count == 0 {
            return;
        }
        // A row takes at least a bit, so that a table's size bounds the time to walk it.
        unions[0] |= u32::from(unions == [0; MAX_COLUMNS]);
        let widths = unions.map(width);
        if codes && count >= MIN_CODED_ROWS {
            return self.coded(rows, widths);
        }
        let zeros = widths.iter().rev().take_while(|&&bits| bits == 0).count();
        self.widths(&widths[..MAX_COLUMNS - zeros]);
        for row in rows {
            row.cells().zip(widths).for_each(|(cell, bits)| self.bits.write(cell, bits));
        }
    }

    fn coded<R: Row>(
        &mut self,
        rows: impl Iterator<Item = R> + Clone,
        mut widths: [u32; MAX_COLUMNS],
    ) {
        let mut histograms = [Histogram::EMPTY; MAX_COLUMNS];
        each_code(rows.clone(), |_, column, code| histograms[column].0[width(code) as usize] += 1);
        let mut size = 0;
        for ((&(_, coding), width), histogram) in
            R::COLUMNS.iter().zip(&mut widths).zip(&histograms)
        {
            if coding != Coding::Fixed && *width > 0 {
                *width = histogram.best_width();
            }
            size += histogram.size(coding, *width);
        }
        let size = u32::try_from(size).expect("a table is smaller than 512 MiB");
        self.bits.write_number(CODED);
        self.widths(&widths[..R::COLUMNS.len()]);
        self.bits.write_number(size);

        let first_bit = self.bits.position();
        self.block_starts.clear();
        each_code(rows, |index, column, code| {
            if column == 0 && index > 0 && index.is_multiple_of(R::BLOCK_ROWS) {
                self.block_starts.push((self.bits.position() - first_bit) as u32);
            }
            self.bits.write_cell(code, R::COLUMNS[column].1, widths[column]);
        });
        self.block_starts.iter().for_each(|&start| self.bits.write(start, width(size)));
    }

    fn widths(&mut self, widths: &[u32]) {
        self.bits.write_number(widths.len() as u32);
        widths.iter().for_each(|&bits| self.bits.write_number(bits));
    }

    /// The whole group.
    pub(crate) fn finish(&mut self) -> &[u8] {
        self.skip_to(S::TABLES.len());
        self.bits.flush()
    }

    fn skip_to(&mut self, table: usize) {
        (self.tables_written..table).for_each(|_| self.bits.write_number(0));
        self.tables_written = table;
    }
}

/// Tells of each cell's row, column and code.
#[inline]
fn each_code<R: Row>(rows: impl Iterator<Item = R>, mut note: impl FnMut(u32, usize, u32)) {
    let mut last = [0; MAX_COLUMNS];
    for (row, index) in rows.zip(0_u32..) {
        if index.is_multiple_of(R::BLOCK_ROWS) {
            last = [0; MAX_COLUMNS];
        }
        for (column, cell) in row.cells().enumerate() {
            note(index, column, R::COLUMNS[column].1.encode(cell, &mut last[column]));
        }
    }
}

/// How many of a column's codes need each number of bits.
struct Histogram([u32; u32::BITS as usize + 1]);

impl Histogram {
    const EMPTY: Self = Self([0; _]);

    /// One more bit of width costs the codes that need less a bit each, and saves those that need
    /// more a bit each.
    fn best_width(&self) -> u32 {
        let (mut shorter, mut longer) = (self.0[0], self.0[1..].iter().sum::<u32>());
        let is_enough = |&width: &u32| {
            let count = self.0[width as usize];
            longer -= count;
            let is_enough = shorter >= longer;
            shorter += count;
            is_enough
        };
        (1..u32::BITS).find(is_enough).unwrap_or(u32::BITS)
    }

    fn size(&self, coding: Coding, width: u32) -> u64 {
        let cell_size = |needed: u32| match coding {
            Coding::Fixed => width,
            _ => width.max((2 * needed + 1).saturating_sub(width)) * u32::from(width > 0),
        };
        (0..)
            .zip(self.0)
            .map(|(needed, count)| u64::from(count) * u64::from(cell_size(needed)))
            .sum()
    }
}
