//! What has been seen of a method as it ran. It may be stale or wrong, and so decides only speed.

use oatmill_model::ClassName;

use crate::Block;

/// The receivers of one dispatched call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Receivers<'a> {
    /// They had these classes, the most frequent first. Only one for which [`select`] names a
    /// callee is known to link.
    ///
    /// [`select`]: crate::Program::select
    Seen(&'a [ClassName<'a>]),
    /// They had too many classes to list.
    Megamorphic,
}

impl Receivers<'_> {
    /// A call that has had more is megamorphic.
    pub const MAX_CLASSES: usize = 4;
}

/// How often a `Branch` went each way. It names its block as the front end built it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are the branch's")]
pub struct BranchCounts {
    pub block: Block,
    pub if_true: u32,
    pub if_false: u32,
}
