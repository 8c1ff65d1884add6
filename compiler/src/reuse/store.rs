//! The file that holds facts and code between jobs.
//!
//! It has the records, an empty field, each fact's value and key, and a checksum. In that order the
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
use rustix::fs::{AtFlags, CWD, linkat};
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
        self.put(|out| out.extend(basis.iter().flat_map(|id| id.0.to_le_bytes())));
        self.put(|out| blobs.iter().for_each(|blob| put_with(out, |out| blob.encode(out))));
        for &id in basis {
            self.is_used.resize(self.is_used.len().max(id.0 as usize + 1), false);
            self.is_used[id] = true;
        }
    }

    fn put(&mut self, fill: impl FnOnce(&mut Vec<u8>)) {
        let Self { file, checksum, field, .. } = self;
        field.clear();
        put_with(field, fill);
        checksum.update(field);
        if let Ok(Err(error)) = file.as_mut().map(|file| file.write_all(field)) {
            *file = Err(error);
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
        while let basis @ [_, ..] = input.field()? {
            let basis = ids(basis).collect();
            let (size, blobs_end) = (input.field()?.len() as u64, end - input.rest.limit());
            records.push(Record { basis, blobs: blobs_end - size..blobs_end });
        }
        let (mut facts, mut numbers) = (Facts::default(), Vec::new());
        while input.rest.limit() != 0 {
            let mut field = input.field()?;
            let mut word = || take(&mut field).map(u64::from_le_bytes);
            let value = word().zip(word()).map(|(digest, source)| Value { digest, source });
            let id = value.map(|_| facts.intern(field));
            numbers.push(id.inspect(|&id| facts.values[id] = value));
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
        let mut rest = &bytes[..];
        std::iter::from_fn(|| take_bytes(&mut rest)).map(Blob::decode).collect()
    }

    pub(super) fn start_records(&self) -> io::Result<Records> {
        let file = Ok(BufWriter::with_capacity(BUFFER_SIZE, tempfile::tempfile_in(self.folder())?));
        let checksum = Xxh3::with_seed(self.seed);
        Ok(Records { file, checksum, field: Vec::new(), is_used: Vec::new() })
    }

    /// Ends the records with their facts, and makes them the store. A fact without a value is an
    /// empty field.
    pub(super) fn write(&self, facts: &Facts, mut records: Records) -> io::Result<()> {
        records.put(|_| {});
        for (index, value) in facts.values.iter().enumerate() {
            records.put(|out| {
                if let Some(Value { digest, source }) = *value {
                    out.extend([digest, source].map(u64::to_le_bytes).as_flattened());
                    out.extend(facts.key(index));
                }
            });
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

fn ids(field: &[u8]) -> impl Iterator<Item = FactId> {
    field.as_chunks().0.iter().map(|&number| FactId(u32::from_le_bytes(number)))
}

/// Appends what `fill` does, after its length.
fn put_with(out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>)) {
    out.extend(0_u32.to_le_bytes());
    let start = out.len();
    fill(out);
    let length = (out.len() - start) as u32;
    out[start - size_of::<u32>()..start].copy_from_slice(&length.to_le_bytes());
}

pub(super) fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_with(out, |out| out.extend_from_slice(bytes));
}

pub(super) fn take_bytes<'b>(rest: &mut &'b [u8]) -> Option<&'b [u8]> {
    let length = u32::from_le_bytes(take(rest)?);
    rest.split_off(..length as usize)
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}
