//! What a pass did to the code, and what that took.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// Counts that a stage gives to [`Stage::add_effect`](crate::Stage::add_effect). None should vary
/// between runs. What was removed is negative if the stage added more than it took away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Effect {
    /// Instructions, of any kind.
    pub instructions_removed: i64,
    /// Basic blocks.
    pub blocks_removed: i64,
    /// Those of the instructions that are checks, such as of an index.
    pub checks_removed: i64,
    /// How often it looked at an instruction or a block. Unlike the size of its input, this rises
    /// when a pass takes another walk.
    pub visits: u64,
    /// The memory that it took and did not give back.
    pub arena_bytes: u64,
}

impl AddAssign for Effect {
    fn add_assign(&mut self, other: Self) {
        self.instructions_removed += other.instructions_removed;
        self.blocks_removed += other.blocks_removed;
        self.checks_removed += other.checks_removed;
        self.visits += other.visits;
        self.arena_bytes += other.arena_bytes;
    }
}
