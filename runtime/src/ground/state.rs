//! How a module keeps what changes: as a part of its floor's one `State`, and not in statics.

/// Declares a module's `State`: those of the submodules that are named, and fields with their first
/// values. A private field stays private to the module, though the floor holds it.
macro_rules! state {
    (
        mod $($part:ident),*;
        $($(#[$doc:meta])* $visibility:vis $field:ident: $ty:ty = $first:expr,)*
    ) => {
        pub(super) struct State {
            $($part: $part::State,)*
            $($(#[$doc])* $visibility $field: $ty,)*
        }

        impl State {
            pub(super) const fn new() -> Self {
                Self { $($part: $part::State::new(),)* $($field: $first,)* }
            }
        }
    };
    ($($fields:tt)*) => {
        state! { mod; $($fields)* }
    };
}
pub(crate) use state;
