//! A program's process: what it inherits, what it shares with native code, and what it runs out of.

mod isolation;
mod limits;
mod sharing;

use std::sync::LazyLock;

use crate::sandbox::{ClassFiles, Sandbox, class_files};

static CLASSES: LazyLock<ClassFiles> = LazyLock::new(|| {
    class_files(&["process/AtTheBrink.java", "process/Sharing.java", "process/Strained.java"])
});

/// It has the programs in the folder `programs`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_classes("programs", &CLASSES);
    sandbox
}
