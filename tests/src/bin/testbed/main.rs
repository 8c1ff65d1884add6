//! Runs a program's compiled code on a small test heap: `testbed JDK CLASSPATH MAIN FILE.oat...`.
//!
//! It is the least that keeps the runtime's side of `docs/abi.md`: one thread, a few natives, and a
//! collector that moves every object and checks the write barrier. It has no interpreter, so all
//! that runs is compiled code. Anything amiss is a panic.

#![expect(unsafe_code, reason = "it calls machine code and shares memory with it")]

mod classes;
mod heap;
mod helpers;
mod images;
mod memory;
mod natives;
mod stubs;

use std::collections::HashMap;
use std::mem::offset_of;

use oatmill_classpath::link::LinkedMethod;
use oatmill_classpath::{ClassPath, Jdk, Source};
use oatmill_model::ClassName;
use oatmill_model::layout::ThreadRecord;

use crate::classes::Class;
use crate::heap::Heap;
use crate::images::Images;
use crate::memory::{Address, Region};
use crate::stubs::Entry;

/// How deep compiled code may recurse, in bytes. Each collection walks all of it.
const STACK_SIZE: u64 = 256 << 10;
const LOCK_ID: u32 = 7;
/// Wrong code may loop for ever.
const MAX_SECONDS: u32 = 60;

/// An exception on its way.
struct Thrown(Address);

type Outcome<T> = Result<T, Thrown>;

struct Testbed {
    path: &'static ClassPath,
    images: Images,
    thread: Address,
    /// The true limit. The thread's own is often raised, to stop it at a method's entry.
    stack_limit: u64,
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
    // A panic cannot unwind through compiled code.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        std::process::exit(1)
    }));
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [jdk, class_path, main, oats @ ..] = args.leak() else {
        panic!("usage: JDK CLASSPATH MAIN FILE.oat...")
    };
    let jdk = Jdk::find(Some(jdk.as_ref())).unwrap();
    let path = ClassPath::open(jdk, &Source::split(&*class_path), &[]).unwrap();

    // SAFETY: it only has the kernel end this process later.
    unsafe { libc::alarm(MAX_SECONDS) };
    stubs::install();
    let mut records = Region::map(memory::RECORDS);
    let thread = records.take(size_of::<ThreadRecord>() as u32);
    let stack_limit = (&raw const thread).addr() as u64 - STACK_SIZE;
    thread.set(offset_of!(ThreadRecord, stack_limit), stack_limit);
    thread.set(offset_of!(ThreadRecord, enter_stub), u64::from(Entry::Enter.address().0));
    thread.set(offset_of!(ThreadRecord, lock_id), LOCK_ID);
    thread.set(offset_of!(ThreadRecord, requests), 1_u32);
    for &helper in oatmill_model::Helper::ALL {
        thread.set(
            oatmill_model::layout::helper_entry(helper),
            u64::from(Entry::Helper(helper).address().0),
        );
    }

    let mut testbed = Testbed {
        path: Box::leak(Box::new(path)),
        images: Images::map(oats, Entry::Link.address()),
        thread,
        stack_limit,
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
