//! Traces of other writers and of earlier releases, whole and damaged.

use oatmill_trace_file::{Clock, Measure, ReadError, Trace};

const ENTER: u32 = 0;
const EXIT: u32 = 1;
const UNWIND: u32 = 2;
const A: u32 = 0x10;
const B: u32 = 0x24;

/// The ids are a device's addresses, and the lines have four fields and five.
const METHODS: [&str; 2] = ["0x10\tapp/Main\ta\t()V\n", "0x24\tapp.Main\tb\t(I)I\tMain.java\n"];

/// What `oatmill run` wrote in each of its layouts, and the totals of one method there.
const KEPT: [(&[u8], &str); 3] = [
    (include_bytes!("buffered-2.trace"), "java.lang.String.replace(CC)Ljava/lang/String; 1 70 67"),
    (
        include_bytes!("buffered-3.trace"),
        "java.lang.ref.Reference$ReferenceHandler.run()V 1 132 127",
    ),
    (include_bytes!("streamed-3.trace"), "Hot.crunch([II)I 1 252045 252045"),
];

fn text(version: u8, clock: &str, methods: &str) -> String {
    format!("*version\n{version}\nclock={clock}\n*threads\n7\tmain\n*methods\n{methods}*end\n")
}

fn header(version: u8, record_size: u8) -> Vec<u8> {
    [&b"SLOW"[..], &[version, 0, 32, 0], &[0; 8], &[record_size], &[0; 15]].concat()
}

/// Those of thread 7. Any second time is zero.
fn records(size: usize, events: &[(u32, u32)]) -> Vec<u8> {
    let thread: &[u8] = if size == 9 { &[7] } else { &[7, 0] };
    let record = |&(word, time): &(u32, u32)| {
        [thread, &word.to_le_bytes(), &time.to_le_bytes(), &[0; 8]].concat().into_iter().take(size)
    };
    events.iter().flat_map(record).collect()
}

fn buffered(version: u8, clock: &str, size: u8, events: &[(u32, u32)]) -> Vec<u8> {
    let text = text(version, clock, &METHODS.concat());
    [text.into_bytes(), header(version, size), records(size.into(), events)].concat()
}

fn streamed(version: u8, clock: &str, size: u8, events: &[(u32, u32)]) -> Vec<u8> {
    let method = |line: &str| [&[0, 0, 1, line.len() as u8, 0], line.as_bytes()].concat();
    let text = text(version, clock, "");
    let summary = [&[0, 0, 3, text.len() as u8, 0, 0, 0], text.as_bytes()].concat();
    let (thread, methods) = (b"\0\0\x02\x07\0\x04\0main".to_vec(), METHODS.map(method).concat());
    [header(version | 0xf0, size), thread, methods, records(size.into(), events), summary].concat()
}

/// `NAME CALLS INCLUSIVE EXCLUSIVE` for each method that was called.
fn totals(bytes: &[u8]) -> Vec<String> {
    let trace = Trace::parse(bytes).unwrap();
    let totals = trace.methods.iter().zip(trace.totals(trace.clock.finest()));
    let called = totals.filter(|(_, total)| total.calls > 0);
    called
        .map(|(name, it)| format!("{name} {} {} {}", it.calls, it.inclusive, it.exclusive))
        .collect()
}

fn totals_of(events: &[(u32, u32)]) -> Vec<String> {
    totals(&buffered(2, "wall", 10, events))
}

#[test]
fn every_version_and_layout_is_read() {
    let events = [(A | ENTER, 0), (B | ENTER, 2), (B | UNWIND, 5), (A | EXIT, 10)];
    for (bytes, clock) in [
        (buffered(1, "global", 9, &events), Clock::Wall),
        (buffered(2, "thread-cpu", 10, &events), Clock::ThreadCpu),
        (buffered(3, "wall", 10, &events), Clock::Wall),
        (buffered(3, "dual", 14, &events), Clock::Dual),
        (buffered(3, "dual", 18, &events), Clock::Dual),
        (streamed(2, "wall", 10, &events), Clock::Wall),
        (streamed(2, "thread-cpu", 14, &events), Clock::ThreadCpu),
        (streamed(3, "dual", 14, &events), Clock::Dual),
    ] {
        let trace = Trace::parse(&bytes).unwrap();
        assert_eq!(
            (trace.clock, trace.is_cut_short, &*trace.threads[&7].name),
            (clock, false, "main")
        );
        assert_eq!(totals(&bytes), ["app.Main.a()V 1 10 7", "app.Main.b(I)I 1 3 3"]);
    }
}

#[test]
fn calls_may_lack_an_entry_or_an_exit() {
    let open = [(A | ENTER, 0), (B | ENTER, 2), (B | EXIT, 5), (B | ENTER, 6)];
    assert_eq!(totals_of(&open), ["app.Main.a()V 1 6 3", "app.Main.b(I)I 2 3 3"]);
    let unentered = [(B | ENTER, 4), (B | EXIT, 5), (B | EXIT, 7), (A | EXIT, 14)];
    assert_eq!(totals_of(&unentered), ["app.Main.a()V 1 10 7", "app.Main.b(I)I 2 3 3"]);
    let skipped = [(A | ENTER, 0), (B | ENTER, 1), (A | EXIT, 4), (B | ENTER, 5), (B | EXIT, 6)];
    assert_eq!(totals_of(&skipped), ["app.Main.a()V 1 4 1", "app.Main.b(I)I 2 4 4"]);
    let stray = [(A | ENTER, 0), (B | EXIT, 1), (A | EXIT, 4)];
    assert_eq!(totals_of(&stray), ["app.Main.a()V 1 4 4"]);
}

#[test]
fn an_unlisted_method_goes_by_its_id() {
    assert_eq!(totals_of(&[(0x40 | ENTER, 0), (0x40 | EXIT, 1)]), ["(method 0x40) 1 1 1"]);
}

#[test]
fn times_wrap_around_and_never_go_back() {
    assert_eq!(totals_of(&[(A | ENTER, u32::MAX - 1), (A | EXIT, 3)]), ["app.Main.a()V 1 5 5"]);
    assert_eq!(totals_of(&[(A | ENTER, 9), (A | EXIT, 8)]), ["app.Main.a()V 1 0 0"]);
}

#[test]
fn what_is_no_trace_is_refused() {
    let refusal = |bytes: &[u8]| Trace::parse(bytes).unwrap_err();
    assert_eq!(refusal(b""), ReadError::Foreign);
    assert_eq!(refusal(b"*version\n3\n"), ReadError::CutShort);
    assert_eq!(refusal(&buffered(4, "dual", 14, &[])), ReadError::Version(4));
    assert_eq!(refusal(&buffered(3, "dual", 0, &[])), ReadError::Header);
    assert_eq!(refusal(&[&header(0xf3, 14)[..], &[0, 0, 9]].concat()), ReadError::Operation(9));
    assert_eq!(refusal(text(3, "dual", "x\ty\n").as_bytes()), ReadError::MethodLine("x\ty".into()));
}

#[test]
fn the_traces_of_earlier_releases_open() {
    for (bytes, line) in KEPT {
        let trace = Trace::parse(bytes).unwrap();
        assert!(trace.threads.values().any(|thread| thread.name == "main"));
        let totals = totals(bytes);
        assert!(totals.iter().any(|found| found == line), "{totals:?}");
    }
}

#[test]
fn no_cut_or_changed_byte_makes_a_fault() {
    let events = [(A | ENTER, 0), (B | ENTER, 2), (B | EXIT, 5), (A | EXIT, 10)];
    for whole in [buffered(3, "dual", 14, &events), streamed(2, "wall", 14, &events)] {
        for place in 0..whole.len() {
            let changed = |byte| [&whole[..place], &[byte], &whole[place + 1..]].concat();
            for bytes in [0, 1, b'\n', 0xff].map(changed).iter().chain([&whole[..place].to_vec()]) {
                let Ok(trace) = Trace::parse(bytes) else { continue };
                for total in
                    [Measure::Cpu, Measure::Wall].into_iter().flat_map(|it| trace.totals(it))
                {
                    assert!(total.exclusive <= total.inclusive);
                }
            }
        }
    }
}
