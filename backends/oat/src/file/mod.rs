//! A file, mapped and read in place.

mod entries;
mod error;
mod sizes;
mod strings;

use std::fs::File;
use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};

use memmap2::{Mmap, MmapOptions};
use oatmill_model::{ClassName, Helper, Isa, MethodRef, Slot};

pub use entries::{Class, Method};
pub use error::{Problem, ReadError};
pub(crate) use strings::MAX_JOINED_SIZE;

use self::strings::Expanded;
use crate::elf::{Layout, SLOT_SIZE, Symbol};
use crate::packing::{Directory, Row, Table, partition_point};
use crate::schema::{
    BodyRow, ClassRow, FileSchema, InlinedMethodRow, InlineeRow, MethodRow, PAGE_SIZE, PageRow,
    SlotRow, ThunkRow,
};
use crate::{Header, RelocationTarget, Segment, SiteKind, SlotKind, slot};

/// An `.oat` file. Opening it reads only its headers; a damaged entry is an error when it is used.
///
/// Addresses are those of the ELF file, to which a loader adds the base of its mapping.
#[derive(Debug)]
pub struct OatFile {
    path: PathBuf,
    file: File,
    /// Where in that it starts.
    start: u64,
    map: Mmap,
    layout: Layout,
    index: Directory<FileSchema>,
    header: Header,
    expanded: Expanded,
}

impl OatFile {
    /// Maps the file and checks that it is whole and ours.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        Self::read(path).map_err(|problem| ReadError { path: path.into(), problem })
    }

    /// The same for a range of a larger file, which starts a page. Messages call it `path`.
    pub fn within(path: &Path, file: &File, range: Range<u64>) -> Result<Self, ReadError> {
        let read = || Self::read_range(path, file.try_clone()?, range);
        read().map_err(|problem| ReadError { path: path.into(), problem })
    }

    fn read(path: &Path) -> Result<Self, Problem> {
        if !path.metadata()?.is_file() {
            return Err(Problem::Foreign);
        }
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        Self::read_range(path, file, 0..size)
    }

    fn read_range(
        path: &Path,
        file: File,
        Range { start, end }: Range<u64>,
    ) -> Result<Self, Problem> {
        #[expect(unsafe_code, reason = "tables are read in place")]
        // SAFETY: oatmill never changes an `.oat` file; it replaces it by a rename.
        let map =
            unsafe { MmapOptions::new().offset(start).len((end - start) as usize).map(&file) }?;
        let layout = Layout::parse(&map)?;
        let index =
            Directory::parse(&map[layout.index.clone()]).ok_or(Problem::Damaged("index"))?;
        let expanded = Expanded::new(&index, &map[layout.index.clone()]);
        let mut oat = Self {
            path: path.into(),
            file,
            start,
            map,
            layout,
            index,
            header: Header::default(),
            expanded,
        };

        let string = |number| oat.string(number).map(|text| text.0);
        let header =
            oat.table().get(0).and_then(|row| Header::decode(row, oat.table().rows(), string));
        oat.header = header.ok_or(Problem::Damaged("header"))?;
        if oat.layout.slot_addresses.len() as u64
            != u64::from(oat.slot_count()) * u64::from(SLOT_SIZE)
        {
            return Err(Problem::Damaged("number of slots"));
        }
        Ok(oat)
    }

    /// Checks every byte against the file's checksum.
    pub fn verify(&self) -> Result<(), ReadError> {
        self.require("checksum", self.layout.is_checksum_right(&self.map).then_some(()))
    }

    /// The path that was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where it starts in the file behind its [descriptor](AsFd).
    pub fn start(&self) -> u64 {
        self.start
    }

    /// The file's size in bytes.
    pub fn size(&self) -> u64 {
        self.map.len() as u64
    }

    /// The version of the format.
    pub fn version(&self) -> u32 {
        self.layout.version
    }

    /// The instruction set of the code.
    pub fn isa(&self) -> Isa {
        self.layout.isa
    }

    /// How the file was made.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// What a loader maps: the code, then the slots.
    pub fn segments(&self) -> impl Iterator<Item = Segment<'_>> {
        self.layout.segments(&self.map)
    }

    /// The classes that have a method in the file, sorted by the bytes of their names.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = Class<'_>> {
        (0..self.table::<ClassRow>().len()).map(|index| Class::new(self, index))
    }

    /// The class with this [index](Class::index).
    pub fn class_at(&self, index: u32) -> Class<'_> {
        Class::new(self, index)
    }

    /// The class of this name.
    pub fn class(&self, name: ClassName<'_>) -> Option<Class<'_>> {
        let (classes, name) = (self.table::<ClassRow>(), Some(name.0));
        let index = classes.partition_point(|row| self.string(row.name) < name);
        (self.string(classes.get(index)?.name) == name).then(|| Class::new(self, index))
    }

    /// Every method, sorted by class, name and type.
    pub fn methods(&self) -> impl ExactSizeIterator<Item = Method<'_>> {
        (0..self.table::<MethodRow>().len()).map(|index| Method::new(self, index))
    }

    /// The method of this class, name and type.
    pub fn method(&self, method: MethodRef<'_>) -> Option<Method<'_>> {
        self.class(method.class)?.method(method.name, method.ty)
    }

    /// The method whose code or literal data holds this byte. Of methods that share their code,
    /// which then has no site, it is the one that was linked first.
    pub fn method_at(&self, address: u32) -> Option<Method<'_>> {
        let (bodies, pages) = (self.table::<BodyRow>(), self.table::<PageRow>());
        let bodies_before = |page| pages.get(page).map(|row| row.bodies_before);
        let page = (address / PAGE_SIZE).min(pages.len().saturating_sub(1));
        let near =
            bodies_before(page).unwrap_or(0)..bodies_before(page + 1).unwrap_or(bodies.len());
        let is_started = |index| {
            let extent = bodies.get(index).and_then(|row| self.extent(row.method));
            extent.is_some_and(|(start, _)| start <= address)
        };
        let body = bodies.get(partition_point(near, is_started).checked_sub(1)?)?;
        Some(Method::new(self, body.method)).filter(|method| method.holds(address))
    }

    /// The method of a frame that is stopped at `pc`. A call may be a method's last instruction,
    /// and then its return address is already the next method's.
    pub fn method_stopped_at(&self, pc: u32, kind: SiteKind) -> Option<Method<'_>> {
        self.method_at(pc.checked_sub(u32::from(kind == SiteKind::Call))?)
    }

    /// The number of distinct methods that a [`Location`](crate::Location) can name as inlined.
    pub fn inlined_method_count(&self) -> u32 {
        self.table::<InlinedMethodRow>().len()
    }

    /// One of those methods, by the class that declares it.
    pub fn inlined_method(&self, index: u32) -> Result<MethodRef<'_>, ReadError> {
        let method = self.table().get(index).and_then(|InlinedMethodRow { class, name, ty }| {
            slot::method_ref([class, name, ty], |number| self.string(number))
        });
        self.require("inlined method", method)
    }

    /// Each method that has inlined one whose [fingerprint](crate::fingerprint) is wanted.
    pub fn inliners(&self, is_wanted: impl Fn(u32) -> bool) -> Vec<Method<'_>> {
        let rows = self.table::<InlineeRow>().rows().filter(|row| is_wanted(row.fingerprint));
        let mut indexes = Vec::from_iter(rows.map(|row| row.method));
        indexes.dedup();
        indexes.into_iter().map(|index| Method::new(self, index)).collect()
    }

    /// The number of slots.
    pub fn slot_count(&self) -> u32 {
        self.table::<SlotRow>().len()
    }

    /// The indexes of the slots of one kind.
    pub fn slots(&self, kind: SlotKind) -> Range<u32> {
        let start = |kind| self.table::<SlotRow>().partition_point(|row| row.kind < kind);
        start(kind as u32)..start(kind as u32 + 1)
    }

    /// The meaning of a slot.
    pub fn slot(&self, index: u32) -> Result<Slot<'_>, ReadError> {
        let row = self.table::<SlotRow>().get(index);
        self.require("slot", row.and_then(|row| row.decode(|number| self.string(number))))
    }

    /// The address of a slot's record, for an index up to [`Self::slot_count`].
    pub fn slot_address(&self, index: u32) -> u32 {
        self.layout.slot_addresses.start + index * SLOT_SIZE
    }

    /// The index of the slot whose record holds this byte.
    pub fn slot_at(&self, address: u32) -> Option<u32> {
        let slots = &self.layout.slot_addresses;
        slots.contains(&address).then(|| (address - slots.start) / SLOT_SIZE)
    }

    /// The [`RelocationTarget::Thunk`] or [`RelocationTarget::Helper`] that holds this byte, and its address.
    pub fn thunk_at(&self, address: u32) -> Result<Option<(RelocationTarget<'_>, u32)>, ReadError> {
        let thunks = self.table::<ThunkRow>();
        let index = thunks.partition_point(|row| row.address <= address).checked_sub(1);
        let text_end = self.layout.text_address as usize + self.layout.text.len();
        let thunk = index.and_then(|index| thunks.get(index));
        let Some(thunk) = thunk.filter(|_| (address as usize) < text_end) else { return Ok(None) };
        let helper = || self.require("helper", Helper::ALL.get(thunk.operand as usize).copied());
        let target = match thunk.is_helper {
            0 => RelocationTarget::Thunk(self.slot(thunk.operand)?),
            _ => RelocationTarget::Helper(helper()?),
        };
        Ok(Some((target, thunk.address)))
    }

    #[inline]
    fn table<R: Row<Schema = FileSchema>>(&self) -> Table<'_, R> {
        self.index.table(self.section(&self.layout.index))
    }

    #[inline]
    fn section(&self, range: &Range<usize>) -> &[u8] {
        &self.map[range.clone()]
    }

    /// The range that a row stands for, in a table whose rows say where theirs ends.
    fn run<R: Row<Schema = FileSchema>>(
        &self,
        index: u32,
        end: impl Fn(R) -> u32,
    ) -> Option<Range<u32>> {
        let mut ends = self.table().rows_from(index.saturating_sub(1)).map(end);
        let start = if index == 0 { 0 } else { ends.next()? };
        Some(start..ends.next()?)
    }

    fn symbols(&self) -> impl Iterator<Item = Symbol> {
        (0..u32::MAX).map_while(|index| self.layout.symbol(&self.map, index))
    }

    /// The address and size of a method's code.
    #[inline]
    fn extent(&self, method: u32) -> Option<(u32, u32)> {
        self.layout.symbol(&self.map, method).map(|symbol| (symbol.address, symbol.size))
    }

    fn require<T>(&self, part: &'static str, value: Option<T>) -> Result<T, ReadError> {
        value.ok_or_else(|| self.error(Problem::Damaged(part)))
    }

    fn error(&self, problem: Problem) -> ReadError {
        ReadError { path: self.path.clone(), problem }
    }
}

/// The very file that was opened, from which to map its segments.
impl AsFd for OatFile {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}
