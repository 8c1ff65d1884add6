//! Fills one of `jni.h`'s tables of functions by name. `jni-sys` knows the places.

/// The addresses of a table's functions, after its reserved words.
/// `FIRST..=LAST => functions` repeats those over a range.
macro_rules! interface {
    ($table:ty, from $start:ident: $($first:ident $(..= $last:ident)? => $functions:expr,)*) => {{
        use std::mem::offset_of;

        use $crate::library::jni::interface::Functions;

        const WORD: usize = size_of::<usize>();
        let mut table = vec![0; size_of::<$table>() / WORD];
        $(
            let ends = [offset_of!($table, $first) $(, offset_of!($table, $last))?];
            let places = &mut table[ends[0] / WORD..=ends[ends.len() - 1] / WORD];
            Functions::repeat_over(&$functions, places);
        )*
        assert!(!table[offset_of!($table, $start) / WORD..].contains(&0), "one is missing");
        table
    }};
}
pub(super) use interface;

/// One address, or several.
pub(super) trait Functions {
    fn repeat_over(&self, places: &mut [usize]);
}

impl Functions for usize {
    fn repeat_over(&self, places: &mut [usize]) {
        places.fill(*self);
    }
}

impl<const N: usize> Functions for [usize; N] {
    fn repeat_over(&self, places: &mut [usize]) {
        places.chunks_mut(N).for_each(|chunk| chunk.copy_from_slice(self));
    }
}
