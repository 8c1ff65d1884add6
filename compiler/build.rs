//! Hashes the sources that shape compiled code, so that an `.oat` can name the build that made it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{fs, io};

/// A published crate stands alone and lacks the others, but then its version tells builds apart.
const SOURCES: [&str; 5] = [".", "../ir", "../passes", "../backends", "../Cargo.lock"];

fn main() -> io::Result<()> {
    let mut pending: Vec<_> = SOURCES.map(PathBuf::from).into();
    pending.retain(|path| path.exists());
    pending.iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
    let mut hasher = DefaultHasher::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            let entries = path.read_dir()?.map(|entry| Ok(entry?.path()));
            let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
            entries.sort();
            pending.extend(entries);
        } else if path.extension().is_some_and(|ending| ending == "rs" || ending == "lock") {
            fs::read(path)?.hash(&mut hasher);
        }
    }
    println!("cargo::rustc-env=OATMILL_SOURCE_HASH={:016x}", hasher.finish());
    Ok(())
}
