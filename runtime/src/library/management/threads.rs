//! All threads at one instant: their stacks, their locks and their deadlocks.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::held::{Held, Holder, Sites};
use crate::classes::Body;
use crate::execution::continuation::Parked;
use crate::execution::stack::JavaFrame;
use crate::library::java_threads::{self, Obstacle, ObstacleKind};
use crate::library::jdk::threads::{THREAD_ID, THREAD_STATUS, is_listed};
use crate::library::prelude::*;
use crate::library::stack_trace::keep_loaded;
use crate::memory::World as _;
use crate::memory::heap;
use crate::threads;
use crate::threads::Stopped;
use crate::threads::{Status, Waits};

/// The threads that have a `java.lang.Thread`, while the world is stopped.
pub(crate) struct World<'a, 't> {
    pub(crate) caller: &'t Thread,
    pub(super) stopped: &'a Stopped<'a>,
    pub(crate) members: Vec<Member<'a, 't>>,
    /// The index of each member, by its number.
    places: FxHashMap<u32, usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Member<'a, 't> {
    pub(crate) thread: &'a Thread,
    pub(crate) object: Object<'t>,
}

/// Which of a thread's locks are looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Locks {
    None,
    /// The monitors that its frames lead to.
    OfFrames,
    /// Also those that JNI has entered, and ownable synchronizers. It takes a pass over the heap.
    All,
}

/// One thread. Its handles are the caller's, so it outlasts the [`World`].
pub(crate) struct Snapshot<'t> {
    pub(crate) object: Object<'t>,
    pub(crate) status: Status,
    pub(crate) is_suspended: bool,
    pub(crate) is_in_native: bool,
    pub(crate) obstacle: Option<Obstacle<'t>>,
    /// The thread that holds the obstacle.
    pub(crate) lock_owner: Option<Object<'t>>,
    /// The count of such waits, and their time if they are timed.
    pub(crate) blocked: (i64, Option<Duration>),
    pub(crate) waited: (i64, Option<Duration>),
    pub(crate) frames: Vec<JavaFrame>,
    /// Each with the index of the frame that entered it, if that is known and among the frames.
    pub(crate) monitors: Vec<(Object<'t>, Option<usize>)>,
    pub(crate) synchronizers: Vec<Object<'t>>,
}

/// What the heap says that one thread holds.
#[derive(Default)]
struct Possessions<'a> {
    monitors: Vec<RawRef<'a>>,
    synchronizers: Vec<RawRef<'a>>,
}

impl<'a, 't> World<'a, 't> {
    pub(crate) fn stop<R>(caller: &'t Thread, work: impl FnOnce(&World<'_, 't>) -> R) -> R {
        caller.stop_the_world(|all| work(&World::of(caller, all)))
    }

    pub(crate) fn of(caller: &'t Thread, all: &'a Stopped<'a>) -> Self {
        let member =
            |&thread: &&'a Thread| Some(Member { thread, object: thread.java_thread(caller)? });
        let members: Vec<_> = all.iter().filter_map(member).collect();
        // A virtual thread's locks count as its carrier's.
        let numbers =
            |(it, place): (&Member, _)| [(it.thread.number, place), (it.thread.owner(), place)];
        let places = members.iter().zip(0..).flat_map(numbers).collect();
        Self { caller, stopped: all, members, places }
    }

    pub(super) fn proof(&self) -> NoSafepoint<'a> {
        self.stopped.no_safepoint()
    }

    /// Those that the management API knows, which leaves out virtual ones.
    pub(crate) fn listed(&self) -> impl Iterator<Item = Member<'a, 't>> {
        self.members.iter().copied().filter(|member| is_listed(self.caller, member.object))
    }

    pub(crate) fn with_ids(&self, ids: &[i64]) -> Vec<Option<Member<'a, 't>>> {
        let by_id: FxHashMap<_, _> =
            self.listed().map(|it| (THREAD_ID.get(self.caller, it.object).long(), it)).collect();
        ids.iter().map(|id| by_id.get(id).copied()).collect()
    }

    fn obstacle(&self, member: Member<'_, 't>) -> Option<Obstacle<'t>> {
        Obstacle::of(member.thread, self.caller, member.object)
    }

    fn owner(&self, obstacle: Obstacle) -> Option<usize> {
        self.places.get(&obstacle.owner?).copied()
    }

    /// The cycles of threads that wait for locks of these kinds. Each waits for the next in its cycle.
    pub(crate) fn deadlocks(&self, kinds: &[ObstacleKind]) -> Vec<Vec<Member<'a, 't>>> {
        let awaited = |&member: &Member<'_, 't>| {
            self.owner(self.obstacle(member).filter(|obstacle| kinds.contains(&obstacle.kind))?)
        };
        let cycles = cycles(self.members.iter().map(awaited).collect());
        cycles.into_iter().map(|it| it.into_iter().map(|it| self.members[it]).collect()).collect()
    }

    /// What takes a snapshot of a member, with at most so many frames.
    pub(crate) fn camera(
        &self,
        depth: usize,
        locks: Locks,
    ) -> impl FnMut(Member<'_, 't>) -> Snapshot<'t> {
        let mut possessions =
            if locks == Locks::All { self.search_heap() } else { FxHashMap::default() };
        let mut sites = Sites::default();
        move |member| {
            let mut snapshot = self.snapshot(member, depth);
            if locks != Locks::None {
                let (stack, owner) = (CallStack::Carrier(member.thread), member.thread.number);
                let own = possessions.entry(owner).or_default();
                self.add_locks(&mut snapshot, (stack, owner), own, &mut sites);
            }
            snapshot
        }
    }

    /// A snapshot of a thread that runs on a continuation, but for its status and its statistics.
    pub(crate) fn virtual_snapshot(&self, object: Object<'t>) -> Option<Snapshot<'t>> {
        let stack = java_threads::virtual_stack(self.caller, self.stopped, object)?;
        let mut snapshot = Snapshot {
            object,
            status: Status::Runnable,
            is_suspended: false,
            is_in_native: false,
            obstacle: Obstacle::of_virtual(stack, self.caller, object),
            lock_owner: None,
            blocked: (0, None),
            waited: (0, None),
            frames: self.shown(stack, usize::MAX),
            monitors: Vec::new(),
            synchronizers: Vec::new(),
        };
        let owner = match stack {
            CallStack::Unmounted(it) => Parked::of(it).owner.map(|owner| owner.number),
            CallStack::Current(it) | CallStack::Carrier(it) | CallStack::Whole(it) => {
                Some(it.owner())
            }
        };
        if let Some(owner) = owner {
            let (own, sites) = (&Possessions::default(), &mut Sites::default());
            self.add_locks(&mut snapshot, (stack, owner), own, sites);
        }
        Some(snapshot)
    }

    fn shown(&self, stack: CallStack, depth: usize) -> Vec<JavaFrame> {
        keep_loaded(self.caller, stack.frames(depth, |method| !method.is_hidden()))
    }

    fn snapshot(
        &self,
        member @ Member { thread, object }: Member<'_, 't>,
        depth: usize,
    ) -> Snapshot<'t> {
        let obstacle = self.obstacle(member);
        let totals = |waits: &Waits| (waits.count(), waits.time());
        let is_jni = |frame: &JavaFrame| matches!(frame.method.body(), Body::Jni);
        Snapshot {
            object,
            status: Status::of(THREAD_STATUS.get(self.caller, object).int()),
            is_suspended: thread.is_suspended(),
            is_in_native: thread.innermost_frames().first().is_some_and(is_jni),
            obstacle,
            lock_owner: obstacle.and_then(|it| self.owner(it)).map(|it| self.members[it].object),
            blocked: totals(&thread.statistics.blocked),
            waited: totals(&thread.statistics.waited),
            frames: self.shown(CallStack::Carrier(thread), depth),
            monitors: Vec::new(),
            synchronizers: Vec::new(),
        }
    }

    fn add_locks(
        &self,
        snapshot: &mut Snapshot<'t>,
        (stack, owner): (CallStack, u32),
        own: &Possessions,
        sites: &mut Sites,
    ) {
        let awaited = snapshot.obstacle.filter(|it| it.kind != ObstacleKind::Parking);
        let (object, awaited) =
            (snapshot.object.raw(self.proof()), awaited.map(|it| it.lock.raw(self.proof())));
        let held = Holder { stack, owner, object, awaited, known: &own.monitors }.monitors(sites);
        let mut shown = 0..snapshot.frames.len();
        let shown_at: Vec<Option<usize>> = (stack.frames(usize::MAX, |_| true).iter())
            .map(|frame| if frame.method.is_hidden() { None } else { shown.next() })
            .collect();
        let monitor = |Held { object, depth }: Held| {
            Some((self.caller.handle(Some(object))?, depth.and_then(|depth| shown_at[depth])))
        };
        snapshot.monitors = held.into_iter().filter_map(monitor).collect();
        snapshot.synchronizers =
            own.synchronizers.iter().filter_map(|&it| self.caller.handle(Some(it))).collect();
    }

    /// By the numbers of the threads.
    fn search_heap(&self) -> FxHashMap<u32, Possessions<'a>> {
        let mut found = FxHashMap::<_, Possessions>::default();
        for object in heap::objects(self.stopped) {
            if let Some((owner, _)) = threads::holder(object) {
                found.entry(owner).or_default().monitors.push(object);
            }
            if let Some(owner) = java_threads::synchronizer_owner(object) {
                found.entry(owner).or_default().synchronizers.push(object);
            }
        }
        found
    }
}

/// The cycles of a graph in which each node has at most one successor.
fn cycles(mut successors: Vec<Option<usize>>) -> Vec<Vec<usize>> {
    let from = |first: usize| {
        // Each edge is followed once, so a path ends where it meets itself or an earlier one.
        let (mut path, mut node) = (Vec::new(), first);
        while let Some(next) = successors.get_mut(node)?.take() {
            path.push(std::mem::replace(&mut node, next));
        }
        Some(path.into_iter().skip_while(|&earlier| earlier != node).collect::<Vec<_>>())
    };
    (0..).map_while(from).filter(|cycle| !cycle.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cycle_leaves_out_what_only_leads_to_it() {
        let successors = vec![Some(1), Some(2), Some(1), Some(0), None, Some(4), Some(6)];
        assert_eq!(super::cycles(successors), [vec![1, 2], vec![6]]);
    }
}
