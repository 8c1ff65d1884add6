//! Tests of the crate through its interface, on classes that `javac` and `smali` build.

mod binding;
mod containers;
mod damage;
mod jdk;
mod layout;
mod metadata;
mod parsing;
mod support;
