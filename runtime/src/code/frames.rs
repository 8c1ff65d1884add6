//! Walks compiled frames by their frame pointers, and reads each one's tables.

use oatmill_oat::{Roots, Site, SiteKind};

use super::{Image, machine};
use crate::prelude::*;
use crate::stack::JavaFrame;

/// Where a frame is stopped. It may be that of Rust's call into compiled code.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    pub(super) pc: u64,
    pub(super) kind: SiteKind,
    pub(super) frame_pointer: u64,
}

/// A compiled frame.
pub(crate) struct Frame {
    image: &'static Image,
    compiled: oatmill_oat::Method<'static>,
    shape: oatmill_oat::Frame,
    site: Site,
    roots: Roots<'static>,
    frame_pointer: u64,
}

/// Where compiled code, or Rust's call into it, goes on with a pending exception.
pub(super) struct Catcher {
    pub(super) pc: u64,
    pub(super) frame_pointer: u64,
    /// A compiled frame's size. Rust's call finds its own stack pointer.
    pub(super) frame_size: Option<u32>,
}

/// The compiled frames from `stop` outwards, as far as the place where Rust called in.
pub(crate) fn frames(stop: Stop) -> impl Iterator<Item = Frame> {
    let mut next = stop;
    std::iter::from_fn(move || {
        let frame = Frame::at(next)?;
        next = machine::caller(frame.frame_pointer);
        Some(frame)
    })
}

pub(super) fn find_catcher(mut stop: Stop) -> Catcher {
    while let Some(frame) = Frame::at(stop) {
        if let Some(handler) = frame.site.handler {
            let pc = frame.image.base.plus(frame.compiled.address() + handler).0.into();
            return Catcher {
                pc,
                frame_pointer: stop.frame_pointer,
                frame_size: Some(frame.shape.size),
            };
        }
        stop = machine::caller(stop.frame_pointer);
    }
    Catcher { pc: stop.pc, frame_pointer: stop.frame_pointer, frame_size: None }
}

impl Frame {
    pub(super) fn at(stop: Stop) -> Option<Self> {
        let image = Image::containing(stop.pc)?;
        let pc = stop.pc as u32 - image.base.0;
        let find = || {
            let compiled = image.file.method_stopped_at(pc, stop.kind)?;
            let tables = compiled.tables().ok()?;
            let (site, roots) = tables.find(pc - compiled.address(), stop.kind)?;
            Some(Self {
                image,
                compiled,
                shape: tables.frame(),
                site,
                roots,
                frame_pointer: stop.frame_pointer,
            })
        };
        Some(find().unwrap_or_else(|| {
            panic!("compiled code stopped at {:#x}, which is no {:?} site", stop.pc, stop.kind)
        }))
    }

    pub(super) fn size(&self) -> u32 {
        self.shape.size
    }

    pub(crate) fn describe(&self) -> JavaFrame {
        JavaFrame {
            method: self.image.method(self.compiled),
            position: Some(self.site.bytecode_pc),
        }
    }

    pub(crate) fn update_roots(self, update: &mut dyn FnMut(&mut Address)) {
        let first =
            self.frame_pointer - u64::from(self.shape.size) + u64::from(self.shape.roots_offset);
        let first = std::ptr::with_exposed_provenance_mut::<Address>(first as usize);
        // SAFETY: the GC map says that these words of a stopped frame are roots.
        self.roots.for_each(|index| update(unsafe { &mut *first.add(index as usize) }));
    }
}
