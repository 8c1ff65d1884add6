//! Memory as the management API divides it: pools, their managers and their thresholds.

use std::sync::mpsc::Sender;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use crate::classes;
use crate::execution::{code, jit};
use crate::ground::config::uptime;
use crate::ground::state;
use crate::library::LIBRARY;
use crate::memory::heap::{self, Cause, Event, Report, Share};

state! {
    history: Mutex<History> = Mutex::new(History {
        pools: [const { PoolHistory::new() }; _],
        collectors: [const { CollectorHistory::new() }; _],
        notices: None,
    }),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pool {
    Eden,
    Survivors,
    Old,
    Records,
    Code,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Manager {
    Young,
    Full,
    Records,
    Code,
}

/// A pool's sizes in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Usage {
    pub(crate) used: u64,
    pub(crate) committed: u64,
    /// A space that grows as the collector sees fit has none.
    pub(crate) max: Option<u64>,
}

/// One for each pool.
pub(crate) type Usages = [Usage; Pool::ALL.len()];

/// A pool has two thresholds.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Threshold {
    /// It gives notice when the pool's usage rises past it.
    Usage,
    /// It gives notice after each collection that leaves as much.
    Collection,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Collection {
    /// It counts a collector's collections from 1.
    pub(crate) number: u64,
    pub(crate) cause: Cause,
    /// This and the next are since the runtime started.
    pub(crate) start: Duration,
    pub(crate) end: Duration,
    pub(crate) before: Usages,
    pub(crate) after: Usages,
}

/// What Java code is to be told.
pub(crate) enum Notice {
    Exceeded(Pool, Threshold, Usage),
    Cleared(Pool, Threshold),
    Collected(Manager, Box<Collection>),
}

pub(crate) struct History {
    pools: [PoolHistory; Pool::ALL.len()],
    collectors: [CollectorHistory; Manager::COLLECTORS.len()],
    /// It is set before any notice is asked for.
    pub(super) notices: Option<Sender<Notice>>,
}

struct PoolHistory {
    peak: Option<Usage>,
    after_collection: Option<Usage>,
    /// By [`Threshold`].
    sensors: [Sensor; 2],
}

#[derive(Clone, Copy)]
struct Sensor {
    /// Zero turns it off.
    bytes: u64,
    is_exceeded: bool,
}

pub(crate) struct CollectorHistory {
    pub(crate) last: Option<Collection>,
    pub(crate) time: Duration,
    pub(crate) has_listeners: bool,
}

impl Pool {
    pub(crate) const ALL: [Self; 5] =
        [Self::Eden, Self::Survivors, Self::Old, Self::Records, Self::Code];

    /// Tools tell pools apart by HotSpot's names for them.
    pub(crate) fn name(self) -> &'static str {
        ["Eden Space", "Survivor Space", "Tenured Gen", "Metaspace", "CodeCache"][self as usize]
    }

    pub(crate) fn is_heap(self) -> bool {
        Manager::Full.pools().contains(&self)
    }

    /// The nursery fills up all the time, so its usage says nothing.
    pub(crate) fn supports(self, threshold: Threshold) -> bool {
        match threshold {
            Threshold::Usage => !Manager::Young.pools().contains(&self),
            Threshold::Collection => self.is_heap(),
        }
    }
}

impl Manager {
    pub(crate) const ALL: [Self; 4] = [Self::Young, Self::Full, Self::Records, Self::Code];
    pub(crate) const COLLECTORS: [Self; 2] = [Self::Young, Self::Full];

    pub(crate) fn name(self) -> &'static str {
        ["Young", "Full", "Metaspace Manager", "CodeCacheManager"][self as usize]
    }

    pub(crate) fn pools(self) -> &'static [Pool] {
        match self {
            Self::Young => &[Pool::Eden, Pool::Survivors],
            Self::Full => &[Pool::Eden, Pool::Survivors, Pool::Old],
            Self::Records => &[Pool::Records],
            Self::Code => &[Pool::Code],
        }
    }
}

impl PoolHistory {
    const fn new() -> Self {
        let sensors = [Sensor { bytes: 0, is_exceeded: false }; _];
        Self { peak: None, after_collection: None, sensors }
    }
}

impl CollectorHistory {
    const fn new() -> Self {
        Self { last: None, time: Duration::ZERO, has_listeners: false }
    }

    pub(crate) fn count(&self) -> u64 {
        self.last.map_or(0, |last| last.number)
    }
}

/// The heap is not to be asked anything while this is held, as it reports here under its own lock.
pub(crate) fn history() -> MutexGuard<'static, History> {
    LIBRARY.management.memory.history.lock().unwrap()
}

/// The heap's [`heap::Observer`].
pub(crate) fn observe(event: &Event) {
    match event {
        Event::Growth(usage) => history().note_usages(&usages_with(usage)),
        Event::Collection(report) => history().note_collection(report),
    }
}

/// Looks at the pools now, which may raise their peaks and pass their thresholds.
pub(crate) fn measure() -> Usages {
    heap::with_usage(|usage| {
        let usages = usages_with(usage);
        history().note_usages(&usages);
        usages
    })
}

/// How long ago the last full collection ended, or else the runtime started.
pub(crate) fn time_since_full_collection() -> Duration {
    let last = history().collector(Manager::Full).last;
    uptime() - last.map(|last| last.end).unwrap_or_default()
}

fn usages_with(heap: &heap::Usage) -> Usages {
    let space = |Share { used, committed }, max| Usage { used, committed, max };
    // The system supplies the pages of these as they are filled.
    let range = |used, max| Usage { used, committed: used, max: Some(max) };
    let (metaspace, max_metaspace) = classes::metaspace();
    [
        space(heap.eden, None),
        space(heap.survivors, None),
        space(heap.old, Some(heap.max)),
        range(metaspace, max_metaspace),
        range(code::code_used(), jit::max_code_size()),
    ]
}

impl History {
    pub(crate) fn collector(&mut self, collector: Manager) -> &mut CollectorHistory {
        &mut self.collectors[collector as usize]
    }

    /// There is none from a reset until the pools are next looked at.
    pub(crate) fn peak(&mut self, pool: Pool) -> &mut Option<Usage> {
        &mut self.pools[pool as usize].peak
    }

    pub(crate) fn after_collection(&self, pool: Pool) -> Option<Usage> {
        self.pools[pool as usize].after_collection
    }

    pub(crate) fn set_threshold(&mut self, pool: Pool, threshold: Threshold, bytes: u64) {
        self.sensor(pool, threshold).bytes = bytes;
    }

    fn sensor(&mut self, pool: Pool, threshold: Threshold) -> &mut Sensor {
        &mut self.pools[pool as usize].sensors[threshold as usize]
    }

    fn note_usages(&mut self, usages: &Usages) {
        for (pool, &usage) in Pool::ALL.into_iter().zip(usages) {
            let peak = self.peak(pool).get_or_insert(usage);
            peak.used = peak.used.max(usage.used);
            peak.committed = peak.committed.max(usage.committed);
            self.compare(pool, Threshold::Usage, usage);
        }
    }

    fn note_collection(&mut self, report: &Report) {
        let collector = if report.is_full { Manager::Full } else { Manager::Young };
        let [before, after] = [&report.before, &report.after].map(usages_with);
        self.note_usages(&before);
        self.note_usages(&after);
        for &pool in collector.pools() {
            self.pools[pool as usize].after_collection = Some(after[pool as usize]);
            self.compare(pool, Threshold::Collection, after[pool as usize]);
        }
        let (history, end) = (self.collector(collector), uptime());
        let (number, start) = (history.count() + 1, end - report.duration);
        let collection = Collection { number, cause: report.cause, start, end, before, after };
        history.last = Some(collection);
        history.time += report.duration;
        if history.has_listeners {
            self.post(Notice::Collected(collector, collection.into()));
        }
    }

    fn compare(&mut self, pool: Pool, threshold: Threshold, usage: Usage) {
        let sensor = self.sensor(pool, threshold);
        let is_exceeded = sensor.bytes != 0 && usage.used >= sensor.bytes;
        match (std::mem::replace(&mut sensor.is_exceeded, is_exceeded), is_exceeded, threshold) {
            (false, false, _) | (true, true, Threshold::Usage) => {}
            (true, false, _) => self.post(Notice::Cleared(pool, threshold)),
            (_, true, _) => self.post(Notice::Exceeded(pool, threshold, usage)),
        }
    }

    fn post(&self, notice: Notice) {
        if let Some(notices) = &self.notices {
            notices.send(notice).expect("the thread that takes notices never ends");
        }
    }
}
