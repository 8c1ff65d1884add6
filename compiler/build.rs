//! Hashes the sources that shape compiled code, so that an `.oat` can name the build that made it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{fs, io};

/// A published crate stands alone and lacks the others, but then its version tells builds apart.
const SOURCES: [&str; 5] = [".", "../ir", "../passes", "../backends", "../Cargo.lock"];
/// The dependencies that shape it too, by how their names start.
const GENERATORS: [&str; 2] = ["name = \"cranelift", "name = \"regalloc"];

fn main() -> io::Result<()> {
    let mut pending: Vec<_> = SOURCES.map(PathBuf::from).into();
    pending.retain(|path| path.exists());
    pending.iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
    let mut hasher = DefaultHasher::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() && !path.ends_with("tests") {
            let entries = path.read_dir()?.map(|entry| Ok(entry?.path()));
            let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
            entries.sort();
            pending.extend(entries);
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            fs::read(path)?.hash(&mut hasher);
        } else if path.ends_with("Cargo.lock") {
            for package in fs::read_to_string(path)?.split("[[package]]") {
                if GENERATORS.iter().any(|name| package.contains(name)) {
                    package.hash(&mut hasher);
                }
            }
        }
    }
    println!("cargo::rustc-env=OATMILL_SOURCE_HASH={:016x}", hasher.finish());
    Ok(())
}
