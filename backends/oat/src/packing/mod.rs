//! Groups of bit-packed tables of 32-bit numbers: the one encoding of blobs and files.
//!
//! A group states how many tables it has, and a table its rows and the width of each column. A
//! reader takes what is absent for empty or zero and passes over what it does not know, so a
//! schema can grow at the end of a group or of a fixed table.
//!
//! A fixed table's rows are all one size, so any is read in one step. A table whose declaration gives
//! a column a [`Coding`] is smaller, and a row is found by reading from the start of its block.

mod bits;
mod coding;
mod directory;
mod table;
#[cfg(test)]
mod tests;
mod write;

use std::fmt::Debug;

pub(crate) use coding::{Coding, distance, step};
pub(crate) use directory::{Directory, Shape};
pub(crate) use table::{Table, partition_point};
pub(crate) use write::GroupWriter;

/// Lets a [`Directory`] live on the stack. It is no part of the format.
pub(crate) const MAX_COLUMNS: usize = 7;

/// Stands before a coded table's number of columns, where a fixed table's own is never zero.
const CODED: u32 = 0;

/// The rows in a block of a coded table with so many columns.
const fn block_rows(columns: usize) -> u32 {
    if columns == 1 { 64 } else { 16 }
}

type Columns = &'static [(&'static str, Coding)];

/// The tables of a group.
pub(crate) trait Schema {
    /// The name of each table, and its columns.
    const TABLES: &[(&str, Columns)];
    /// An array with an element for each table.
    type Shapes: Copy + Debug + Default + AsRef<[Shape]> + AsMut<[Shape]>;
}

/// A row of one of a schema's tables.
pub(crate) trait Row: Copy {
    type Schema: Schema;
    /// The table's place in its group.
    const TABLE: usize;
    const COLUMNS: Columns = Self::Schema::TABLES[Self::TABLE].1;
    const IS_CODED: bool;
    const BLOCK_ROWS: u32 = block_rows(Self::COLUMNS.len());

    fn cells(self) -> impl Iterator<Item = u32>;
    /// Asks for each column in turn.
    fn from_cells(cell: impl FnMut(usize) -> u32) -> Self;
}

/// Declares a [`Schema`], and a [`Row`] type for each of its tables.
macro_rules! schema {
    (
        $(#[$schema_doc:meta])* $schema:ident:
        $(
            $(#[$doc:meta])* $table:ident: $row:ident {
                $($(#[$column_doc:meta])* $column:ident $(: $coding:ident)?,)+
            }
        )+
    ) => {
        $(#[$schema_doc])*
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum $schema { $($table,)+ }

        impl $crate::packing::Schema for $schema {
            const TABLES: &[(&str, &[(&str, $crate::packing::Coding)])] = &[$((
                stringify!($table),
                &[$((
                    stringify!($column),
                    [$($crate::packing::Coding::$coding,)? $crate::packing::Coding::Fixed][0],
                )),+],
            )),+];
            type Shapes = [$crate::packing::Shape; [$($schema::$table),+].len()];
        }

        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub(crate) struct $row { $($(#[$column_doc])* pub(crate) $column: u32,)+ }

            const _: () =
                assert!(size_of::<$row>() <= $crate::packing::MAX_COLUMNS * size_of::<u32>());

            impl $crate::packing::Row for $row {
                type Schema = $schema;
                const TABLE: usize = $schema::$table as usize;
                const IS_CODED: bool = !stringify!($($($coding)?)+).is_empty();

                #[inline]
                fn cells(self) -> impl Iterator<Item = u32> {
                    [$(self.$column),+].into_iter()
                }

                #[inline]
                fn from_cells(mut cell: impl FnMut(usize) -> u32) -> Self {
                    #[expect(non_camel_case_types)]
                    enum Column { $($column,)+ }
                    Self { $($column: cell(Column::$column as usize)),+ }
                }
            }
        )+
    };
}
pub(crate) use schema;
