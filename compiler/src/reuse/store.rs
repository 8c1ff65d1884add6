//! The file that holds facts and code between jobs.
//!
//! It has the records, a `None`, each fact's value and key, and a checksum. In that order the
//! records can be written as they come. The checksum also covers the context, which is not stored.
//! So a file that is damaged, or is from another build or for other options, is no file at all, and
//! the format needs no version.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use oatmill_oat::{Blob, replace_file};
use postcard::from_bytes;
use rustix::fs::{AtFlags, CWD, linkat};
use serde::Serialize;
use serde_bytes::Bytes;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Basis, FactId, Facts, Value};

const BUFFER_SIZE: usize = 1 << 16;

/// One method's code, which stays in the file until it is wanted.
pub(super) struct Record {
    pub(super) basis: Basis,
    blobs: Range<u64>,
}

/// The next store, which has no name until it is whole, so that a job that is killed leaves nothing.
pub(crate) struct Records {
    /// Or why they are lost.
    file: io::Result<BufWriter<File>>,
    checksum: Xxh3,
    field: Vec<u8>,
    /// By fact, as far as any is.
    pub(super) is_used: Vec<bool>,
}

impl Records {
    pub(crate) fn add(&mut self, basis: &[FactId], blobs: &[Blob]) {
        self.put(&Some(basis));
        self.put(blobs);
        for &id in basis {
            self.is_used.resize(self.is_used.len().max(id.0 as usize + 1), false);
            self.is_used[id] = true;
        }
    }

    fn put(&mut self, value: &(impl Serialize + ?Sized)) {
        let Self { file, checksum, field, .. } = self;
        field.clear();
        append(field, value);
        for bytes in [&(field.len() as u32).to_le_bytes(), &field[..]] {
            checksum.update(bytes);
            if let Ok(Err(error)) = file.as_mut().map(|file| file.write_all(bytes)) {
                *file = Err(error);
            }
        }
    }
}

pub(super) struct Store {
    path: PathBuf,
    seed: u64,
    /// As it was when the job began. It is replaced by a rename, and never changed.
    file: Option<File>,
}

impl Store {
    /// `context` is all that shapes code and is no fact.
    pub(super) fn new(path: PathBuf, context: &str) -> Self {
        Self { file: File::open(&path).ok(), path, seed: xxh3_64(context.as_bytes()) }
    }

    /// The facts that have a value, and the methods that rest on no other.
    pub(super) fn read(&self) -> Option<(Facts, Vec<Record>)> {
        let file = self.file.as_ref()?;
        let end = file.metadata().ok()?.len().checked_sub(size_of::<u64>() as u64)?;
        let mut input = Input::new(file, end, self.seed);
        let mut records = Vec::new();
        while let Some(basis) = from_bytes(input.field()?).ok()? {
            let (size, blobs_end) = (input.field()?.len() as u64, end - input.rest.limit());
            records.push(Record { basis, blobs: blobs_end - size..blobs_end });
        }
        let (mut facts, mut numbers) = (Facts::default(), Vec::new());
        while input.rest.limit() != 0 {
            let known: Option<(Value, &Bytes)> = from_bytes(input.field()?).ok()?;
            numbers.push(known.map(|(value, key)| {
                let id = facts.intern(key);
                facts.values[id] = Some(value);
                id
            }));
        }
        let renumber = |id: &mut FactId| numbers.get(id.0 as usize)?.map(|number| *id = number);
        records.retain_mut(|record| record.basis.iter_mut().try_for_each(renumber).is_some());
        let mut checksum = [0; size_of::<u64>()];
        file.read_exact_at(&mut checksum, end).ok()?;
        (input.checksum.digest().to_le_bytes() == checksum).then_some((facts, records))
    }

    /// One for each target.
    pub(super) fn blobs(&self, record: &Record) -> Option<Vec<Blob>> {
        let mut bytes = vec![0; (record.blobs.end - record.blobs.start) as usize];
        self.file.as_ref()?.read_exact_at(&mut bytes, record.blobs.start).ok()?;
        from_bytes(&bytes).ok()
    }

    pub(super) fn start_records(&self) -> io::Result<Records> {
        let file = Ok(BufWriter::with_capacity(BUFFER_SIZE, tempfile::tempfile_in(self.folder())?));
        let checksum = Xxh3::with_seed(self.seed);
        Ok(Records { file, checksum, field: Vec::new(), is_used: Vec::new() })
    }

    /// Ends the records with their facts, and makes them the store.
    pub(super) fn write(&self, facts: &Facts, mut records: Records) -> io::Result<()> {
        records.put(&None::<Basis>);
        for (index, value) in facts.values.iter().enumerate() {
            records.put(&value.map(|value| (value, Bytes::new(facts.key(index)))));
        }
        let mut file = records.file?;
        file.write_all(&records.checksum.digest().to_le_bytes())?;
        let mut file = file.into_inner()?;
        // Not every file system can give a name to a file that has none.
        self.link(&file).or_else(|_| {
            file.rewind()?;
            replace_file(&self.path, |mut copy| io::copy(&mut file, &mut copy).map(drop))
        })
    }

    fn link(&self, file: &File) -> io::Result<()> {
        let own = format!("/proc/self/fd/{}", file.as_raw_fd());
        let link = |name: &Path| Ok(linkat(CWD, &own, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        let named = tempfile::Builder::new().prefix(".oatmill-").make_in(self.folder(), link)?;
        Ok(named.persist(&self.path)?)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

/// Reads fields, each of which is a length and so many bytes.
struct Input<'f> {
    rest: io::Take<BufReader<&'f File>>,
    checksum: Xxh3,
    field: Vec<u8>,
}

impl<'f> Input<'f> {
    fn new(file: &'f File, size: u64, seed: u64) -> Self {
        let rest = BufReader::with_capacity(BUFFER_SIZE, file).take(size);
        Self { rest, checksum: Xxh3::with_seed(seed), field: Vec::new() }
    }

    fn field(&mut self) -> Option<&[u8]> {
        let mut length = [0; size_of::<u32>()];
        self.rest.read_exact(&mut length).ok()?;
        let size =
            Some(u32::from_le_bytes(length)).filter(|&it| u64::from(it) <= self.rest.limit())?;
        self.field.resize(size as usize, 0);
        self.rest.read_exact(&mut self.field).ok()?;
        [&length[..], &self.field].into_iter().for_each(|bytes| self.checksum.update(bytes));
        Some(&self.field)
    }
}

pub(super) fn append(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    postcard::to_io(value, out).expect("a vector takes any bytes");
}
