//! Walks compiled frames by their frame pointers.
//!
//! A site's tables are bit-packed, and take far longer to read than a frame takes to unwind. So
//! what they say is kept, for each site at which a frame has been found, until its code is freed.

use std::ops::Range;
use std::sync::OnceLock;

use oatmill_oat::SiteKind;

use super::unit::FoundSite;
use super::withdrawal::Trap;
use super::{is_compiled_code, machine};
use crate::execution::prelude::*;
use crate::execution::stack::{JavaFrame, Running};
use crate::ground::Chains;

static SITES: Chains<FrameMap, { 1 << 12 }> = Chains::new();

/// Where a frame is stopped. It may be that of Rust's call into compiled code.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    pub(super) pc: u64,
    pub(super) kind: SiteKind,
    pub(super) frame_pointer: u64,
}

/// A compiled frame.
pub(crate) struct Frame {
    site: &'static FrameMap,
    frame_pointer: u64,
}

/// What all frames that are stopped at one place have in common.
struct FrameMap {
    key: (u32, SiteKind),
    running: Option<Running>,
    frame_size: u32,
    handler: Option<CodeAddress>,
    is_resumable: bool,
    /// How far below the frame pointer each root is.
    roots: Box<[u32]>,
    /// Not looked up for the collector or a handler, which do not need them.
    java_frames: OnceLock<Box<[JavaFrame]>>,
}

/// Where compiled code, or Rust's call into it, goes on with a pending exception.
pub(super) struct Catcher {
    pub(super) pc: u64,
    pub(super) frame_pointer: u64,
    /// A compiled frame's size. Rust's call finds its own stack pointer.
    frame_size: Option<u32>,
}

impl Catcher {
    /// At this address of the code of a frame of this size.
    pub(super) fn within(frame_pointer: u64, size: u32, pc: CodeAddress) -> Self {
        Self { pc: pc.bits().into(), frame_pointer, frame_size: Some(size) }
    }

    /// `call_in_size` is that of the frame in which Rust calls compiled code.
    pub(super) fn stack_pointer(&self, call_in_size: u32) -> u64 {
        self.frame_pointer - u64::from(self.frame_size.unwrap_or(call_in_size))
    }
}

/// The compiled frames from `stop` outwards, as far as the place where Rust called in.
pub(crate) fn frames(stop: Stop) -> impl Iterator<Item = Frame> {
    Walk(stop)
}

struct Walk(Stop);

impl Iterator for Walk {
    type Item = Frame;

    #[inline(always)]
    fn next(&mut self) -> Option<Frame> {
        Frame::at(self.0).inspect(|frame| self.0 = frame.caller())
    }
}

pub(super) fn find_catcher(mut stop: Stop, heeds_handlers: bool) -> Catcher {
    while let Some(frame) = Frame::at(stop) {
        if let Some(handler) = frame.site.handler.filter(|_| heeds_handlers) {
            // In code that has been withdrawn, the site's trap leads to the interpreter's handler.
            // SAFETY: a compiled frame has stopped there.
            let pc = unsafe { CodeAddress::from_bits(stop.pc as u32) };
            let is_withdrawn = frame.is_resumable() && Trap::at(pc).is_some();
            let pc = if is_withdrawn { pc } else { handler };
            return Catcher::within(frame.frame_pointer, frame.size(), pc);
        }
        stop = machine::caller(frame.frame_pointer);
    }
    Catcher { pc: stop.pc, frame_pointer: stop.frame_pointer, frame_size: None }
}

impl Frame {
    #[inline(always)]
    pub(super) fn at(stop: Stop) -> Option<Self> {
        let key = (stop.pc.try_into().ok()?, stop.kind);
        let site = SITES.find(key.0, |site| site.key == key).or_else(|| FrameMap::add(key))?;
        Some(Self { site, frame_pointer: stop.frame_pointer })
    }

    pub(super) fn caller(&self) -> Stop {
        machine::caller(self.frame_pointer)
    }

    /// The method that was compiled to its code.
    pub(super) fn own_method(&self) -> Method {
        self.describe().last().expect("a frame runs a method").method
    }

    /// What it keeps from being unloaded.
    pub(crate) fn running(&self) -> Option<Running> {
        self.site.running
    }

    pub(super) fn size(&self) -> u32 {
        self.site.frame_size
    }

    pub(super) fn has_handler(&self) -> bool {
        self.site.handler.is_some()
    }

    /// Whether the interpreter can take it over when its call ends.
    pub(super) fn is_resumable(&self) -> bool {
        self.site.is_resumable
    }

    /// What it holds so many bytes below its frame pointer. A reference that is no root is dead.
    pub(super) fn cell(&self, depth: u32, kind: Kind) -> u64 {
        let cell = std::ptr::with_exposed_provenance::<u32>(
            (self.frame_pointer - u64::from(depth)) as usize,
        );
        // SAFETY: the method's tables say that a stopped frame has a cell of this size there.
        unsafe {
            match kind {
                Kind::Ref if !self.site.roots.contains(&depth) => 0,
                Kind::Long | Kind::Double => cell.cast::<u64>().read(),
                _ => cell.read().into(),
            }
        }
    }

    /// The methods that are running in it: any inlined ones, innermost first, and then its own.
    #[inline]
    pub(crate) fn describe(&self) -> &'static [JavaFrame] {
        self.site.java_frames.get_or_init(|| find(self.site.key).java_frames())
    }

    /// The kinds of the arguments that its code is entered with.
    pub(super) fn arg_kinds(&self) -> &'static [Kind] {
        find(self.site.key).arg_kinds()
    }

    pub(crate) fn update_roots(&self, update: &mut dyn FnMut(&Root)) {
        for &distance in &self.site.roots {
            let root = (self.frame_pointer - u64::from(distance)) as usize;
            // SAFETY: the GC map says that this word of a stopped frame is a root.
            update(unsafe { &*std::ptr::with_exposed_provenance(root) });
        }
    }
}

/// Forgets the sites in some ranges of code, which ascend.
///
/// # Safety
///
/// The world is stopped, and no frame is at such a site.
pub(super) unsafe fn forget_sites(code: &[Range<u32>]) {
    let is_within =
        |pc| code.get(code.partition_point(|it| it.end <= pc)).is_some_and(|it| it.start <= pc);
    // SAFETY: the caller vouches for it.
    unsafe { SITES.retain(|site| !is_within(site.key.0)) };
}

impl FrameMap {
    /// `None` for an address in Rust's call of compiled code.
    #[cold]
    fn add(key: (u32, SiteKind)) -> Option<&'static Self> {
        is_compiled_code(key.0.into()).then(|| SITES.insert(key.0, Self::read(key)))
    }

    fn read(key: (u32, SiteKind)) -> Self {
        let found = find(key);
        let is_resumable = key.1 == SiteKind::Call && found.is_resumable();
        let running = found.running();
        let FoundSite { shape, handler, roots, .. } = found;
        Self {
            key,
            running,
            frame_size: shape.size,
            handler,
            is_resumable,
            roots: roots.map(|index| shape.size - shape.roots_offset - 4 * index).collect(),
            java_frames: OnceLock::new(),
        }
    }
}

fn find((pc, kind): (u32, SiteKind)) -> FoundSite {
    FoundSite::at(Address(pc), kind)
        .unwrap_or_else(|| panic!("compiled code stopped at {pc:#x}, which is no {kind:?} site"))
}
