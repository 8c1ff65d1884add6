//! Packs tables.

use std::marker::PhantomData;

use super::bits::{BitWriter, width};
use super::{MAX_COLUMNS, Row, Schema};

/// Writes the tables of a group in their order. Those that are left out are empty.
#[derive(Debug)]
pub(crate) struct GroupWriter<S> {
    bits: BitWriter,
    tables_written: usize,
    schema: PhantomData<S>,
}

impl<S: Schema> GroupWriter<S> {
    pub(crate) fn new() -> Self {
        let mut writer =
            Self { bits: BitWriter::default(), tables_written: 0, schema: PhantomData };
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
        let columns = MAX_COLUMNS - widths.iter().rev().take_while(|&&bits| bits == 0).count();
        self.bits.write_number(columns as u32);
        widths[..columns].iter().for_each(|&bits| self.bits.write_number(bits));
        for row in rows {
            row.cells().zip(widths).for_each(|(cell, bits)| self.bits.write(cell, bits));
        }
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
