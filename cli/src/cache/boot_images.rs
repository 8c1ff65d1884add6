//! The runtime's boot images. They lie beside the code of `java.base`, and belong to its entry.
//!
//! A file is the image and then a hash of the image and of its key. It appears by a rename, so runs
//! that race each write a whole one.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use oatmill_oat::replace_file;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::key;

const ENDING: &str = "image";
/// How many one entry keeps, of which the oldest goes first.
const MAX_COUNT: usize = 16;
const BUFFER_SIZE: usize = 32 << 10;

type Checksum = [u8; 16];

/// Those that belong to the entry with this code.
#[derive(Debug)]
pub(crate) struct BootImages(pub(crate) PathBuf);

impl BootImages {
    /// The file for a key, if it is there and whole.
    pub(crate) fn open(&self, key: &str) -> io::Result<File> {
        let file = File::open(self.path(key))?;
        let size = file.metadata()?.len().saturating_sub(size_of::<Checksum>() as u64);
        let mut image = BufReader::with_capacity(BUFFER_SIZE, (&file).take(size));
        let mut hash = hash_of(key);
        while let part @ [_, ..] = image.fill_buf()? {
            hash.update(part);
            let size = part.len();
            image.consume(size);
        }
        let mut stored = Checksum::default();
        (&file).read_exact(&mut stored)?;
        let is_whole = stored == hash.digest128().to_le_bytes();
        if is_whole { Ok(file) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    /// Writes what `make` gives, once it is clear that a file can be made.
    pub(crate) fn keep(&self, key: &str, make: &dyn Fn() -> Option<Vec<u8>>) -> io::Result<()> {
        replace_file(&self.path(key), |mut file| {
            let image = make().ok_or(io::ErrorKind::Unsupported)?;
            let mut hash = hash_of(key);
            hash.update(&image);
            file.write_all(&image)?;
            file.write_all(&hash.digest128().to_le_bytes())
        })?;
        self.remove_oldest()
    }

    /// Such as `java.base-0123456789abcdef.HASH.image`, where the hash has 32 digits.
    fn path(&self, key: &str) -> PathBuf {
        self.0.with_extension(format!("{:032x}.{ENDING}", xxh3_128(key.as_bytes())))
    }

    fn remove_oldest(&self) -> io::Result<()> {
        let files = self.0.with_file_name("").read_dir()?.flatten().map(|file| file.path());
        let mut own: Vec<_> = files.collect();
        remove_personal(&own);
        own.retain(|file| code_of(file).as_ref() == Some(&self.0) && !is_personal(file));
        own.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|it| it.modified()).ok()));
        own.iter().skip(MAX_COUNT).try_for_each(fs::remove_file)
    }
}

/// The code that a file belongs with, if the file is a boot image.
pub(super) fn code_of(file: &Path) -> Option<PathBuf> {
    (file.extension()? == ENDING).then(|| file.with_extension("").with_extension("oat"))
}

/// Removes the images of those earlier versions that stored the user's properties in them.
pub(super) fn remove_personal<'a>(files: impl IntoIterator<Item = &'a PathBuf>) {
    // Another run may be removing them too.
    files.into_iter().filter(|file| is_personal(file)).for_each(|file| _ = fs::remove_file(file));
}

/// Their hashes had 16 digits.
fn is_personal(file: &Path) -> bool {
    code_of(file).is_some_and(|code| key::short_name_in(&code).is_some())
        && file.with_extension("").extension().is_some_and(|hash| hash.len() == 16)
}

fn hash_of(key: &str) -> Xxh3 {
    let mut hash = Xxh3::new();
    hash.update(key.as_bytes());
    hash
}
