//! Finds the tables of a group.

use std::marker::PhantomData;

use super::bits::{BitReader, width};
use super::{CODED, MAX_COLUMNS, Row, Schema, Table, block_rows};
use crate::Size;

/// Where one table's cells lie.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shape {
    pub(super) first_bit: u64,
    pub(super) rows: u32,
    /// The size of a row or, if the table is coded, of them all.
    pub(super) bits: u32,
    /// Zero unless the table is coded.
    block_rows: u8,
    /// For each column, the fewest bits that a cell takes.
    pub(super) widths: [u8; MAX_COLUMNS],
}

impl Shape {
    /// Reads a table's header and steps over its cells.
    #[inline]
    fn parse(reader: &mut BitReader<'_>) -> Option<Self> {
        let mut shape = Self { rows: reader.read_number(), ..Self::default() };
        if shape.rows > 0 {
            let mut columns = reader.read_number();
            if columns == CODED {
                columns = reader.read_number();
                shape.block_rows = block_rows(columns as usize) as u8;
            }
            for column in 0..u8::try_from(columns).ok()? {
                let bits = Some(reader.read_number()).filter(|&bits| bits <= u32::BITS)?;
                if let Some(known) = shape.widths.get_mut(usize::from(column)) {
                    *known = bits as u8;
                }
                shape.bits += bits;
            }
            if shape.is_coded() {
                shape.bits = reader.read_number();
            }
            (shape.cell_bits() >= u64::from(shape.rows)).then_some(())?;
        }
        shape.first_bit = reader.position;
        reader.position = shape.end();
        reader.is_in_bounds().then_some(shape)
    }

    #[inline]
    pub(super) fn is_coded(&self) -> bool {
        self.block_rows > 0
    }

    #[inline]
    fn cell_bits(&self) -> u64 {
        u64::from(self.bits) * if self.is_coded() { 1 } else { u64::from(self.rows) }
    }

    /// Where a coded table says how far into its cells a block other than the first starts.
    #[inline]
    pub(super) fn block_entry(&self, block: u32) -> u64 {
        self.first_bit + u64::from(self.bits) + u64::from(block - 1) * u64::from(width(self.bits))
    }

    #[inline]
    fn end(&self) -> u64 {
        match self.is_coded() {
            true => self.block_entry(self.rows.div_ceil(self.block_rows.into())),
            false => self.first_bit + self.cell_bits(),
        }
    }
}

/// Where the tables of a group lie. It borrows nothing, so it can be kept beside the bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Directory<S: Schema> {
    shapes: S::Shapes,
    size: usize,
}

impl<S: Schema> Directory<S> {
    /// Returns `None` unless `bytes` starts with a whole group.
    pub(crate) fn parse(bytes: &[u8]) -> Option<Self> {
        let mut reader = BitReader { bytes, position: 0 };
        let mut shapes = S::Shapes::default();
        for table in 0..u8::try_from(reader.read_number()).ok()? {
            let shape = Shape::parse(&mut reader)?;
            if let Some(known) = shapes.as_mut().get_mut(usize::from(table)) {
                *known = shape;
            }
        }
        let size = reader.position.div_ceil(8) as usize;
        reader.is_in_bounds().then_some(Self { shapes, size })
    }

    /// One table of the group, in the `bytes` that were parsed.
    #[inline]
    pub(crate) fn table<'a, R: Row<Schema = S>>(&self, bytes: &'a [u8]) -> Table<'a, R> {
        Table { bytes, shape: self.shapes.as_ref()[R::TABLE], row: PhantomData }
    }

    /// The group's size in bytes.
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// A node for each table, with a child for each column, all of no size.
    pub(crate) fn no_sizes() -> Vec<Size> {
        let tables = S::TABLES.iter().map(|&(table, columns)| {
            Size::sum(table, columns.iter().map(|&(column, _)| Size::of_bits(column, 0)))
        });
        tables.collect()
    }

    /// Adds the tables that have rows to what [`Self::no_sizes`] gave. A table's size includes its
    /// header, which no column's does.
    pub(crate) fn add_sizes(&self, bytes: &[u8], sizes: &mut [Size]) {
        let mut start = BitReader { bytes, position: 0 };
        start.read_number();
        for ((shape, (_, columns)), size) in self.shapes.as_ref().iter().zip(S::TABLES).zip(sizes) {
            if shape.rows > 0 {
                size.bits += shape.end() - start.position;
            }
            start.position = shape.end();
            let mut reader = BitReader { bytes, position: shape.first_bit };
            let (turns, rows_a_turn) =
                if shape.is_coded() { (shape.rows, 1) } else { (1, shape.rows) };
            for _ in 0..turns {
                for ((&(_, coding), width), size) in
                    columns.iter().zip(shape.widths).zip(&mut size.children)
                {
                    let before = reader.position;
                    match shape.is_coded() {
                        true => reader.read_cell(coding, width),
                        false => reader.read(width.into()),
                    };
                    size.bits += (reader.position - before) * u64::from(rows_a_turn);
                }
            }
        }
    }
}
