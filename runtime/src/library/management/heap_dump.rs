//! Writes the heap as an [HPROF](super::hprof) file. An object is identified by its address.

use std::fs::File;
use std::io::{self, BufWriter, Seek};
use std::ops::ControlFlow;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hprof::{self, Body, Item, Record, Writer};
use super::threads::{Member, World};
use crate::execution::stack::JavaFrame;
use crate::library::prelude::*;
use crate::library::stack_trace;
use crate::memory::heap;
use crate::memory::object::compressed;
use crate::threads::Stopped;

/// The serial number of an empty trace. Each object names one for its allocation.
const NO_TRACE: u32 = 1;
const NO_FRAME: u32 = u32::MAX;
const NATIVE_LINE: i32 = -3;

/// Makes a new file that only its owner may read, and returns its size. This runs no Java code and
/// makes no object, so it works when the heap is full.
pub(crate) fn dump_heap(thread: &Thread, path: &Path, only_live: bool) -> io::Result<u64> {
    let create = || File::options().write(true).create_new(true).mode(0o600).open(path);
    let file = &thread.blocking(create)?;
    let dump = |thread: &Thread, all: &mut Stopped<'_>| {
        if only_live {
            heap::collect(all, heap::Cause::Inspection);
        }
        let out = Writer::new(BufWriter::new(file))?;
        let world = &World::of(thread, all);
        Dump { world, out, classes: FxHashMap::default(), frame_count: 0 }.write()
    };
    thread
        .scope(|thread| thread.stop_the_world(|all| dump(thread, all)))
        .inspect_err(|_| _ = std::fs::remove_file(path))?;
    { file }.stream_position()
}

struct Dump<'a> {
    world: &'a World<'a, 'a>,
    out: Writer<BufWriter<&'a File>>,
    /// By their records.
    classes: FxHashMap<RecordAddress, ClassEntry>,
    frame_count: u32,
}

struct ClassEntry {
    serial: u32,
    /// The offset and storage of each field of an instance, from its own class up.
    fields: Vec<(u32, Storage)>,
}

/// Its mirror's address, so that references to the mirror lead to it. Without one, no object can
/// refer to it, and its record will do.
fn class_id(class: Class, proof: NoSafepoint<'_>) -> u32 {
    class.raw_mirror(proof).map_or(class.record().address().wide().compressed().0, RawRef::bits)
}

fn fields(class: Class, are_static: bool) -> impl Iterator<Item = Field> {
    class.fields().filter(move |field| field.declared().is_static() == are_static)
}

impl Dump<'_> {
    fn write(mut self) -> io::Result<()> {
        let classes: Vec<_> = Class::all().filter(|class| !class.is_primitive()).collect();
        let threads = || (1..).zip(self.world.members.iter().copied());
        self.out.record(Record::Trace, &Body::of(&[NO_TRACE, 0, 0]))?;
        (1..).zip(&classes).try_for_each(|(serial, &class)| self.declare(serial, class))?;
        threads().try_for_each(|(serial, member)| self.trace(serial, member.thread))?;

        classes.iter().try_for_each(|&class| self.class(class))?;
        heap::objects(self.world.stopped).try_for_each(|object| self.object(object))?;
        threads().try_for_each(|(serial, member)| self.thread_roots(serial, member))?;
        self.other_roots(&classes)?;
        self.out.finish()
    }

    fn declare(&mut self, serial: u32, class: Class) -> io::Result<()> {
        // A hidden class's suffix starts with a slash, which here would part packages.
        let name = class.java_name().replace('/', "+").replace('.', "/");
        let name = self.out.text(&Mutf8::encode(name.encode_utf16()).collect::<Vec<_>>())?;
        for field in class.fields() {
            self.out.text(field.declared().name().0)?;
        }
        let lineage = std::iter::successors(Some(class), |class| class.superclass());
        let fields = lineage.flat_map(|class| fields(class, false));
        let fields = fields.map(|field| (field.offset(), field.storage())).collect();
        self.classes.insert(class.record(), ClassEntry { serial, fields });
        self.out.record(
            Record::LoadClass,
            &Body::of(&[serial, class_id(class, self.world.proof()), NO_TRACE, name]),
        )
    }

    fn trace(&mut self, serial: u32, thread: &Thread) -> io::Result<()> {
        let frames = CallStack::Whole(thread).frames(usize::MAX, |_| true);
        let mut body = Body::of(&[NO_TRACE + serial, serial, frames.len() as u32]);
        for frame in frames {
            body.word(self.frame(frame)?);
        }
        self.out.record(Record::Trace, &body)
    }

    fn frame(&mut self, frame: JavaFrame) -> io::Result<u32> {
        let (method, class) = (frame.method.declared(), frame.method.class());
        let file = method.class().source_file().unwrap_or(Mutf8::plain("Unknown Source"));
        self.frame_count += 1;
        let mut body = Body::of(&[self.frame_count]);
        for text in [method.name(), method.ty().text(), file] {
            body.word(self.out.text(text.0)?);
        }
        body.word(self.classes[&class.record()].serial);
        body.word(
            if method.has_code() { stack_trace::line(frame) } else { NATIVE_LINE }.cast_unsigned(),
        );
        self.out.record(Record::Frame, &body).map(|()| self.frame_count)
    }

    fn class(&mut self, class: Class) -> io::Result<()> {
        let caller = self.world.caller;
        let [loader, signers, domain] = caller.scope(|caller| {
            [class.loader().object(caller), class.signers(caller), class.protection_domain(caller)]
                .map(|object| compressed(object).0)
        });
        let (id, parent) = (
            class_id(class, self.world.proof()),
            class.superclass().map_or(0, |it| class_id(it, self.world.proof())),
        );
        let size = self.classes[&class.record()].fields.iter().map(|field| field.1.size()).sum();
        let (reserved, constants) = (0, 0);
        let mut body =
            Body::of(&[id, NO_TRACE, parent, loader, signers, domain, reserved, reserved, size]);
        body.count(constants);
        for are_static in [true, false] {
            body.count(fields(class, are_static).count());
            for field in fields(class, are_static) {
                body.word(self.out.text(field.declared().name().0)?);
                body.ty(field.storage());
                if are_static {
                    body.value(field.static_place(self.world.proof()));
                }
            }
        }
        self.out.item(Item::Class, &body)?;
        if class.group().is_permanent() {
            self.out.item(Item::ClassRoot, &Body::of(&[id]))?;
        }
        Ok(())
    }

    fn object(&mut self, object: RawRef<'_>) -> io::Result<()> {
        let class = object.class();
        let is_dumped_as_class =
            |it: Class| !it.is_primitive() && class_id(it, self.world.proof()) == object.bits();
        let mut body = Body::of(&[object.bits(), NO_TRACE]);
        match class.element() {
            Some(Storage::Ref) => {
                body.word(hprof::length(object, Storage::Ref));
                body.word(class_id(class, self.world.proof()));
                self.out.array(Item::ObjectArray, body, object, Storage::Ref)
            }
            Some(element) => {
                body.word(hprof::length(object, element));
                body.ty(element);
                self.out.array(Item::PrimitiveArray, body, object, element)
            }
            None if super::mirrored_class(object).is_some_and(is_dumped_as_class) => Ok(()),
            None => {
                let fields = &self.classes[&class.record()].fields;
                body.word(class_id(class, self.world.proof()));
                body.word(fields.iter().map(|field| field.1.size()).sum());
                fields.iter().for_each(|&(offset, storage)| {
                    // SAFETY: they are the fields of the object's class.
                    body.value(unsafe { object.field(offset, storage) })
                });
                self.out.item(Item::Instance, &body)
            }
        }
    }

    /// The references of a compiled frame count for the outermost of its methods.
    fn thread_roots(
        &mut self,
        serial: u32,
        Member { thread, object }: Member<'_, '_>,
    ) -> io::Result<()> {
        let proof = self.world.proof();
        let object = object.raw(proof);
        self.out.item(Item::ThreadRoot, &Body::of(&[object.bits(), serial, NO_TRACE + serial]))?;
        let (mut roots, mut depth) = (Vec::new(), 0);
        CallStack::Whole(thread).walk_physically(|physical| {
            depth += physical.frames.len() as u32;
            let references = physical.references(proof).into_iter();
            roots.extend(references.map(|root| (Item::FrameRoot, root, depth.saturating_sub(1))));
            ControlFlow::<()>::Continue(())
        });
        let mut seen: FxHashSet<_> = roots.iter().map(|root| root.1).chain([object]).collect();
        thread.update_roots(&mut |root| {
            let unseen = root.raw(proof).filter(|&root| seen.insert(root));
            roots.extend(unseen.map(|root| (Item::LocalRoot, root, NO_FRAME)));
        });
        let mut roots = roots.into_iter();
        roots.try_for_each(|(item, root, frame)| {
            self.out.item(item, &Body::of(&[root.bits(), serial, frame]))
        })
    }

    /// Static fields are left out, so that a path to a leak starts at the class that keeps it.
    /// So is all that a class which may be unloaded holds, since that keeps nothing alive by itself.
    fn other_roots(&mut self, classes: &[Class]) -> io::Result<()> {
        let statics = classes.iter().flat_map(|&class| fields(class, true));
        let statics: FxHashSet<_> = statics.map(Field::static_address).collect();
        let mut seen: FxHashSet<_> =
            classes.iter().map(|&class| class_id(class, self.world.proof())).collect();
        let slots = heap::root_slots(self.world.proof())
            .into_iter()
            .filter(|(slot, _)| !statics.contains(slot) && Group::of(*slot).is_permanent());
        let mut roots = slots.map(|(_, root)| root.bits()).filter(|&root| seen.insert(root));
        roots.try_for_each(|root| self.out.item(Item::OtherRoot, &Body::of(&[root])))
    }
}
