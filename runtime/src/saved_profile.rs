//! Writes what the interpreter has seen as a profile for the compiler.

use crate::prelude::*;

pub(crate) fn write(_thread: &Thread) {}
