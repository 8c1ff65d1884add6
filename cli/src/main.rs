//! The `oatmill` command.

fn main() {}
