//! The bytes of a boot image: a page that says where the values are, ranges of memory in whole
//! pages, and the values.
//!
//! The store vouches that an image is whole and was written by this very program. So values are
//! read back in the order in which they were written, and nothing is checked.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use crate::memory;
use crate::memory::{Address, PAGE_SIZE};

/// Where the values start, and their size.
type Header = (u32, u32);

pub(crate) struct Writer {
    pages: Vec<u8>,
    values: Vec<u8>,
}

impl Writer {
    pub(crate) fn new() -> Self {
        Self { pages: vec![0; PAGE_SIZE as usize], values: Vec::new() }
    }

    pub(crate) fn put(&mut self, value: &impl Stored) {
        value.write(self);
    }

    /// Writes what is read back as a `Vec`.
    pub(crate) fn list<T: Stored>(&mut self, items: impl IntoIterator<Item = T>) {
        self.put(&items.into_iter().collect::<Vec<_>>());
    }

    /// Adds a range of memory that starts a page. The rest of its last page will hold zeros.
    pub(crate) fn memory(&mut self, range: Range<u32>) {
        self.put(&(range.start, range.end));
        self.put(&(self.pages.len() as u32));
        self.pages.extend(Address(range.start).read_slice::<u8>(range.len() as u32));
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
    values: &'static [u8],
}

impl Reader {
    pub(crate) fn new(file: File) -> io::Result<Self> {
        let mut reader = Self { file, values: &[] };
        reader.load((0, size_of::<Header>() as u32))?;
        let header = reader.get();
        reader.load(header).map(|()| reader)
    }

    fn load(&mut self, (offset, size): Header) -> io::Result<()> {
        let values = vec![0; size as usize].leak();
        self.file.read_exact_at(values, offset.into())?;
        self.values = values;
        Ok(())
    }

    pub(crate) fn get<T: Stored>(&mut self) -> T {
        T::read(self)
    }

    /// The items of a list.
    pub(crate) fn list<T: Stored>(&mut self) -> impl ExactSizeIterator<Item = T> {
        (0..self.get::<u32>()).map(|_| self.get())
    }

    /// Maps a range of memory back where it was, which has been reserved, and returns it.
    pub(crate) fn memory(&mut self) -> io::Result<Range<u32>> {
        let ((start, end), offset): (_, u32) = self.get();
        let protection = libc::PROT_READ | libc::PROT_WRITE;
        memory::map_over(start..end, protection, &self.file, offset.into()).map(|()| start..end)
    }

    fn take(&mut self, size: usize) -> &'static [u8] {
        self.values.split_off(..size).expect("the image is whole")
    }
}

/// A value that means the same in another process.
pub(crate) trait Stored: Sized {
    fn write(&self, out: &mut Writer);
    fn read(input: &mut Reader) -> Self;
}

/// Declares a structure that is stored field by field.
macro_rules! stored_struct {
    ($(#[$doc:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_doc:meta])* $field:ident: $ty:ty,)*
    }) => {
        $(#[$doc])*
        $visibility struct $name {
            $($(#[$field_doc])* $field: $ty,)*
        }

        impl $crate::memory::Stored for $name {
            fn write(&self, out: &mut $crate::memory::Writer) {
                $(out.put(&self.$field);)*
            }

            fn read(input: &mut $crate::memory::Reader) -> Self {
                Self { $($field: input.get(),)* }
            }
        }
    };
}
pub(crate) use stored_struct;

macro_rules! stored {
    ($([$($generic:ident),*] $ty:ty: |$value:pat_param, $out:ident| $write:expr, |$input:ident| $read:expr;)*) => {$(
        impl<$($generic: Stored),*> Stored for $ty {
            fn write(&self, $out: &mut Writer) {
                let $value = self;
                $write;
            }

            fn read($input: &mut Reader) -> Self {
                $read
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty),*) => { stored! {$(
        [] $ty: |number, out| out.values.extend(number.to_ne_bytes()),
            |input| Self::from_ne_bytes(input.take(size_of::<Self>()).try_into().expect("its size"));
    )*}};
}
integers!(u8, i32, u32, u64, u128);

stored! {
    [] bool: |&truth, out| out.put(&u8::from(truth)), |input| input.get::<u8>() != 0;
    [] Address: |address, out| out.put(&address.0), |input| Self(input.get());
    [] &'static [u8]: |bytes, out| out.list(bytes.iter().copied()), |input| {
        let size: u32 = input.get();
        input.take(size as usize)
    };
    [] String: |text, out| out.list(text.bytes()), |input| Self::from_utf8_lossy(input.get()).into();
    [A, B] (A, B): |(a, b), out| (out.put(a), out.put(b)), |input| (input.get(), input.get());
    [T] Option<T>: |value, out| {
        out.put(&value.is_some());
        value.iter().for_each(|value| out.put(value))
    }, |input| input.get::<bool>().then(|| input.get());
    [T] Vec<T>: |items, out| {
        out.put(&(items.len() as u32));
        items.iter().for_each(|item| out.put(item))
    }, |input| input.list().collect();
}
