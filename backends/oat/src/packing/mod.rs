//! Groups of bit-packed tables of 32-bit numbers: the one encoding of blobs and files.
//!
//! A group states how many tables it has, and a table its rows and the width of each column. A
//! reader takes what is absent for empty or zero and passes over what it does not know, so a
//! schema can grow at the end of a group or of a table.

mod bits;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub use read::ColumnSize;
pub(crate) use read::{Directory, Table};
pub(crate) use write::GroupWriter;

/// Bounds on a schema, which let a [`Directory`] live on the stack. They are no part of the format.
pub(crate) const MAX_TABLES: usize = 9;
pub(crate) const MAX_COLUMNS: usize = 8;

/// The tables of a group.
pub(crate) trait Schema {
    /// The name of each table and of its columns.
    const TABLES: &[(&str, &[&str])];
}

/// A row of one of a schema's tables.
pub(crate) trait Row: Copy {
    type Schema: Schema;
    /// The table's place in its group.
    const TABLE: usize;

    fn cells(self) -> impl Iterator<Item = u32>;
    fn from_cells(next: impl FnMut() -> u32) -> Self;
}

/// Declares a [`Schema`], and a [`Row`] type for each of its tables.
macro_rules! schema {
    (
        $(#[$schema_doc:meta])* $schema:ident:
        $($(#[$doc:meta])* $table:ident: $row:ident { $($(#[$column_doc:meta])* $column:ident,)+ })+
    ) => {
        $(#[$schema_doc])*
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum $schema { $($table,)+ }

        impl $crate::packing::Schema for $schema {
            const TABLES: &[(&str, &[&str])] =
                &[$((stringify!($table), &[$(stringify!($column)),+])),+];
        }

        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub(crate) struct $row { $($(#[$column_doc])* pub(crate) $column: u32,)+ }

            const _: () = assert!(
                ($schema::$table as usize) < $crate::packing::MAX_TABLES
                    && size_of::<$row>() <= $crate::packing::MAX_COLUMNS * size_of::<u32>()
            );

            impl $crate::packing::Row for $row {
                type Schema = $schema;
                const TABLE: usize = $schema::$table as usize;

                #[inline]
                fn cells(self) -> impl Iterator<Item = u32> {
                    [$(self.$column),+].into_iter()
                }

                #[inline]
                fn from_cells(mut next: impl FnMut() -> u32) -> Self {
                    Self { $($column: next()),+ }
                }
            }
        )+
    };
}
pub(crate) use schema;
