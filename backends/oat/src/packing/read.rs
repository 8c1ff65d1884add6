//! Reads tables in place.

use std::marker::PhantomData;
use std::ops::Range;

use super::bits::BitReader;
use super::{MAX_COLUMNS, MAX_TABLES, Row, Schema};

/// The space that one column of a table takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColumnSize {
    /// The table's name.
    pub table: &'static str,
    /// The column's name.
    pub column: &'static str,
    /// Its width times the number of rows.
    pub bits: u64,
}

/// Where one table's cells lie.
#[derive(Clone, Copy, Debug, Default)]
struct Shape {
    first_bit: u64,
    rows: u32,
    row_bits: u32,
    widths: [u8; MAX_COLUMNS],
}

impl Shape {
    /// Reads a table's header and steps over its cells.
    #[inline]
    fn parse(reader: &mut BitReader<'_>) -> Option<Self> {
        let mut shape = Self { rows: reader.read_number(), ..Self::default() };
        if shape.rows > 0 {
            for column in 0..u8::try_from(reader.read_number()).ok()? {
                let bits = Some(reader.read_number()).filter(|&bits| bits <= u32::BITS)?;
                if let Some(known) = shape.widths.get_mut(usize::from(column)) {
                    *known = bits as u8;
                }
                shape.row_bits += bits;
            }
            shape.first_bit = reader.position;
            reader.position += u64::from(shape.rows) * u64::from(shape.row_bits);
        }
        (reader.is_in_bounds() && (shape.rows == 0 || shape.row_bits > 0)).then_some(shape)
    }
}

/// Where the tables of a group lie. It borrows nothing, so it can be kept beside the bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Directory<S> {
    shapes: [Shape; MAX_TABLES],
    size: usize,
    schema: PhantomData<S>,
}

impl<S: Schema> Directory<S> {
    /// Returns `None` unless `bytes` starts with a whole group.
    pub(crate) fn parse(bytes: &[u8]) -> Option<Self> {
        let mut reader = BitReader { bytes, position: 0 };
        let mut shapes = [Shape::default(); MAX_TABLES];
        for table in 0..u8::try_from(reader.read_number()).ok()? {
            let shape = Shape::parse(&mut reader)?;
            if let Some(known) = shapes.get_mut(usize::from(table)) {
                *known = shape;
            }
        }
        let size = reader.position.div_ceil(8) as usize;
        reader.is_in_bounds().then_some(Self { shapes, size, schema: PhantomData })
    }

    /// One table of the group, in the `bytes` that were parsed.
    #[inline]
    pub(crate) fn table<'a, R: Row<Schema = S>>(&self, bytes: &'a [u8]) -> Table<'a, R> {
        Table { bytes, shape: self.shapes[R::TABLE], row: PhantomData }
    }

    /// The group's size in bytes.
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn column_sizes(&self) -> impl Iterator<Item = ColumnSize> {
        S::TABLES.iter().zip(self.shapes).flat_map(|(&(table, columns), shape)| {
            columns.iter().zip(shape.widths).map(move |(column, width)| ColumnSize {
                table,
                column,
                bits: u64::from(shape.rows) * u64::from(width),
            })
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Table<'a, R> {
    bytes: &'a [u8],
    shape: Shape,
    row: PhantomData<R>,
}

impl<R: Row> Table<'_, R> {
    pub(crate) fn len(self) -> u32 {
        self.shape.rows
    }

    #[inline]
    pub(crate) fn get(self, index: u32) -> Option<R> {
        (index < self.len()).then(|| self.row(index))
    }

    pub(crate) fn rows(self) -> impl ExactSizeIterator<Item = R> + Clone {
        (0..self.len()).map(move |index| self.row(index))
    }

    /// The rows in `range` that the table has.
    pub(crate) fn slice(self, range: Range<u32>) -> Self {
        let rows = range.end.min(self.len()).saturating_sub(range.start);
        Self { shape: Shape { first_bit: self.position(range.start), rows, ..self.shape }, ..self }
    }

    /// The index of the first row that is not `before`, in a table where those that are come first.
    pub(crate) fn partition_point(self, mut before: impl FnMut(R) -> bool) -> u32 {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if before(self.row(middle)) { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    fn position(self, index: u32) -> u64 {
        self.shape.first_bit + u64::from(index) * u64::from(self.shape.row_bits)
    }

    #[inline]
    fn row(self, index: u32) -> R {
        let mut reader = BitReader { bytes: self.bytes, position: self.position(index) };
        let mut widths = self.shape.widths.iter();
        R::from_cells(|| widths.next().map_or(0, |&bits| reader.read(bits.into())))
    }
}
