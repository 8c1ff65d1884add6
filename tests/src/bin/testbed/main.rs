//! Runs a program's compiled code on a small test heap: `testbed JDK CLASSPATH MAIN FILE.oat...`.
//!
//! It is the least that keeps the runtime's side of `docs/abi.md`: one thread, a few natives, and a
//! collector that moves every object and checks the write barrier. It has no interpreter, so all
//! that runs is compiled code, for any target, in a [`Guest`]. Anything amiss is a panic.

#![expect(unsafe_code, reason = "it shares memory with machine code")]

mod classes;
mod guest;
mod heap;
mod helpers;
mod images;
mod machines;
mod memory;
mod natives;
mod registers;
mod stubs;

use std::collections::HashMap;
use std::mem::offset_of;

use oatmill_classpath::link::LinkedMethod;
use oatmill_classpath::{ClassPath, Jdk, Source};
use oatmill_model::ClassName;
use oatmill_model::layout::ThreadRecord;
use oatmill_oat::OatFile;

use crate::classes::Class;
use crate::guest::Guest;
use crate::heap::Heap;
use crate::images::Images;
use crate::machines::Machine;
use crate::memory::{Address, Region};
use crate::stubs::Entry;

/// How deep compiled code may recurse, in bytes. Each collection walks all of it.
const STACK_SIZE: u32 = 256 << 10;
const LOCK_ID: u32 = 7;
/// The true limit. The thread's own is often raised, to stop it at a method's entry.
const STACK_LIMIT: u64 = (memory::STACK.end - STACK_SIZE) as u64;

/// An exception on its way.
struct Thrown(Address);

type Outcome<T> = Result<T, Thrown>;

struct Testbed {
    path: &'static ClassPath,
    machine: &'static Machine,
    guest: Guest,
    images: Images,
    thread: Address,
    records: Region,
    heap: Heap,
    classes: HashMap<Address, Class>,
    class_records: HashMap<Vec<u8>, Address>,
    methods: HashMap<Address, LinkedMethod<'static>>,
    strings: HashMap<Vec<u16>, Address>,
    /// How many times compiled code has been entered and not yet left.
    depth: u32,
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [jdk, class_path, main, oats @ ..] = args.leak() else {
        panic!("usage: JDK CLASSPATH MAIN FILE.oat...")
    };
    let jdk = Jdk::find(Some(jdk.as_ref())).unwrap();
    let path = ClassPath::open(jdk, &Source::split(&*class_path), &[]).unwrap();

    let files: Vec<_> = oats.iter().map(|path| OatFile::open(path.as_ref()).unwrap()).collect();
    let machine = Machine::of(files[0].isa());
    let guest = Guest::start(machine, &memory::map(machine.isa));
    machine.set(machine.stack_pointer, memory::STACK.end);

    let mut records = Region(memory::RECORDS);
    let thread = records.take(size_of::<ThreadRecord>() as u32);
    thread.set(offset_of!(ThreadRecord, stack_limit), STACK_LIMIT);
    thread.set(offset_of!(ThreadRecord, enter_stub), u64::from(Entry::Enter.address()));
    thread.set(offset_of!(ThreadRecord, lock_id), LOCK_ID);
    thread.set(offset_of!(ThreadRecord, requests), 1_u32);
    for &helper in oatmill_model::Helper::ALL {
        thread.set(
            oatmill_model::layout::helper_entry(helper),
            u64::from(Entry::Helper(helper).address()),
        );
    }

    let mut testbed = Testbed {
        path: Box::leak(Box::new(path)),
        machine,
        guest,
        images: Images::map(machine, files.leak(), Entry::Link.address()),
        thread,
        records,
        heap: Heap::new(thread),
        classes: HashMap::new(),
        class_records: HashMap::new(),
        methods: HashMap::new(),
        strings: HashMap::new(),
        depth: 0,
    };
    if let Err(Thrown(exception)) = testbed.run(ClassName::plain(main)) {
        panic!("uncaught {}", testbed.classes[&heap::class_of(exception)].name);
    }
    eprintln!("{} collections", testbed.heap.collections);
}

impl Testbed {
    fn run(&mut self, main: ClassName<'static>) -> Outcome<()> {
        for name in [ClassName::STRING, main] {
            let class = self.load(name)?;
            self.initialize(class)?;
        }
        let class = self.load(main)?;
        self.call_static(class, "main", "([Ljava/lang/String;)V")
    }
}
