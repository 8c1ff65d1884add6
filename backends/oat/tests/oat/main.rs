//! Builds blobs, links and writes them, and checks the result by reading it with our reader, with
//! capstone and with binutils.

mod blobs;
mod container;
mod damage;
mod disassembly;
mod linking;
mod sizes;
mod source;
mod strings;
mod support;
