//! The frames above a continuation's entry, on their way into its chunk.

use std::cell::Cell;
use std::sync::atomic::Ordering;

use super::Mount;
use super::chunk::{Frames, Header};
use crate::execution::code::Installed;
use crate::execution::prelude::*;
use crate::execution::stack::{Activation, Running, activations};

/// It is good until the next safepoint. A thread keeps one for its memory.
#[derive(Default)]
pub(super) struct Capture {
    words: Vec<u64>,
    roots: Vec<CompressedRef>,
    /// The JIT's code, once for each frame.
    code: Vec<&'static Installed>,
    groups: Vec<Group>,
    /// The words of the largest activation.
    largest: usize,
}

impl Capture {
    /// Reads the frames, but for any native one at the top, and makes room for them in the chunk.
    pub(super) fn of(thread: &Thread, mount: &Mount) -> Result<Self> {
        let mut capture = thread.local::<Cell<Self>>().take();
        loop {
            capture.read(thread);
            let size = (capture.words.len(), capture.roots.len());
            if mount.chunk.has_room(size) {
                return Ok(capture);
            }
            let continuation = mount.continuation.get(thread).expect("it is not null");
            mount.chunk.grow(thread, continuation, size)?;
        }
    }

    fn read(&mut self, thread: &Thread) {
        self.words.clear();
        self.roots.clear();
        self.code.clear();
        self.largest = 0;
        for activation in activations(thread) {
            // SAFETY: what an activation leads to lasts while it is listed.
            let frozen = unsafe {
                match activation {
                    Activation::Mounted(_) => return,
                    Activation::Compiled(stop, Some(call)) => {
                        call.freeze(stop).map(|(frames, words)| (Frames::Compiled(frames), words))
                    }
                    Activation::Interpreted(frames) => {
                        (*frames).words().map(|words| (Frames::Interpreted, words))
                    }
                    _ => None,
                }
            };
            if let Some((frames, words)) = frozen {
                self.add(thread, activation, frames, words);
            }
        }
    }

    fn add(&mut self, thread: &Thread, activation: Activation, frames: Frames, words: &[u64]) {
        let Self { roots, code, groups, .. } = self;
        let first_root = roots.len();
        activation.update_roots(&mut |root| roots.push(root.compressed()));
        frames.each_running(activation, |running| match running {
            Running::Method(method) => groups.push(method.class().group()),
            Running::Jit(installed) => {
                code.push(installed);
                groups.extend(installed.groups());
            }
        });
        groups.retain(|group| !group.is_permanent());
        groups.dedup();
        let anchors = groups.drain(..).filter_map(|group| group.anchor(thread));
        roots.extend(anchors.map(Object::compressed));
        let roots = (roots.len() - first_root) as u32;
        Header { frames, words: words.len() as u32, roots }.append_to(&mut self.words);
        self.words.extend_from_slice(words);
        self.largest = self.largest.max(words.len());
    }

    /// Puts the frames in the chunk, and starts to unwind them.
    pub(super) fn freeze(self, thread: &Thread, mount: &Mount) -> Thrown {
        for code in &self.code {
            code.frozen_frames.fetch_add(1, Ordering::Relaxed);
        }
        // SAFETY: `of` has made room, and no safepoint has come since.
        unsafe { mount.chunk.push(&self.words, &self.roots, self.largest as u32) };
        thread.local::<Cell<Self>>().set(self);
        mount.unwind(thread)
    }
}
