//! The bytes of a boot image: a page that says where the values are, ranges of memory in whole
//! pages, and the values in postcard's format.
//!
//! The store vouches that an image is whole and was written by this very program. So values are
//! read back in the order in which they were written, and nothing is checked.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use serde::{Deserialize, Serialize};

use crate::memory;
use crate::memory::{Address, PAGE_SIZE};

/// Where the values start, and their size.
type Header = (u32, u32);
/// The most that two numbers of variable length take.
const HEADER_SIZE: u32 = 10;

pub(crate) struct Writer {
    pages: Vec<u8>,
    values: Vec<u8>,
}

impl Writer {
    pub(crate) fn new() -> Self {
        Self { pages: vec![0; PAGE_SIZE as usize], values: Vec::new() }
    }

    pub(crate) fn put(&mut self, value: &impl Serialize) {
        postcard::to_io(value, &mut self.values).expect("a vector grows");
    }

    /// Writes what is read back as a `Vec`.
    pub(crate) fn list<T: Serialize>(&mut self, items: impl IntoIterator<Item = T>) {
        self.put(&items.into_iter().collect::<Vec<_>>());
    }

    /// Adds a range of memory that starts a page. The rest of its last page will hold zeros.
    pub(crate) fn memory(&mut self, range: Range<u32>) {
        self.put(&(range.start, range.end));
        self.put(&(self.pages.len() as u32));
        // SAFETY: any bytes of the low ranges may be read.
        self.pages.extend(unsafe { Address(range.start).read_slice::<u8>(range.len() as u32) });
        self.pages.resize(self.pages.len().next_multiple_of(PAGE_SIZE as usize), 0);
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        let values = std::mem::take(&mut self.values);
        let header: Header = (self.pages.len() as u32, values.len() as u32);
        self.put(&header);
        self.pages[..self.values.len()].copy_from_slice(&self.values);
        [self.pages, values].concat()
    }
}

pub(crate) struct Reader {
    file: File,
    /// Where in that the image starts.
    start: u64,
    values: &'static [u8],
}

impl Reader {
    /// # Safety
    ///
    /// A [`Writer`] of this very program wrote the file. Each value is read as the type that it had, and
    /// each range of memory is still unused.
    pub(crate) unsafe fn new(file: File, start: u64) -> io::Result<Self> {
        let mut reader = Self { file, start, values: &[] };
        reader.load((0, HEADER_SIZE))?;
        let header = reader.get();
        reader.load(header).map(|()| reader)
    }

    fn load(&mut self, (offset, size): Header) -> io::Result<()> {
        let values = vec![0; size as usize].leak();
        self.file.read_exact_at(values, self.start + u64::from(offset))?;
        self.values = values;
        Ok(())
    }

    pub(crate) fn get<T: Deserialize<'static>>(&mut self) -> T {
        let value;
        (value, self.values) = postcard::take_from_bytes(self.values).expect("the image is whole");
        value
    }

    /// The items of a list.
    pub(crate) fn list<T: Deserialize<'static>>(&mut self) -> impl ExactSizeIterator<Item = T> {
        (0..self.get::<usize>()).map(|_| self.get())
    }

    /// Maps a range of memory back where it was, which has been reserved, and returns it.
    pub(crate) fn memory(&mut self) -> io::Result<Range<u32>> {
        let ((start, end), offset): (_, u32) = self.get();
        let protection = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the maker of the reader vouches for the range.
        unsafe {
            memory::map_over(start..end, protection, &self.file, self.start + u64::from(offset))
        }
        .map(|()| start..end)
    }
}
