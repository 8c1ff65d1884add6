//! What one worker notes of each method. It allocates next to nothing as it goes, since small blocks
//! that outlive their methods slow the allocator down for all that follows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt::Write;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use oatmill_oat::Blob;
use oatmill_timings::{Growth, Lap};

use super::{Activity, Clock, DETAILED_METHODS, MethodTiming, StageTiming};
use crate::plan::Task;

#[derive(Default)]
pub(crate) struct MethodLog<'t, 'a> {
    pub(super) methods: Vec<MethodTiming>,
    pub(super) tasks: Vec<&'t Task<'a>>,
    pub(super) stretches: Vec<Activity>,
    /// For each target, its code and its back end's time.
    pub(super) targets: Vec<(u64, Duration)>,
    /// The time and the place of each method that has its stages, the fastest on top.
    detailed: BinaryHeap<Reverse<(Duration, usize)>>,
}

impl<'t, 'a> MethodLog<'t, 'a> {
    /// To be called on the thread that compiled the method.
    pub(crate) fn add(
        &mut self,
        task: &'t Task<'a>,
        blobs: &[Blob],
        lap: &Lap,
        clock: &Clock,
        growth: &Mutex<Growth>,
    ) {
        let ((worst_stage, worst_time), time) = (lap.worst_stage(), lap.time());
        self.targets.resize(blobs.len(), Default::default());
        self.targets
            .iter_mut()
            .zip(blobs)
            .for_each(|(sum, blob)| sum.0 += blob.body().len() as u64);
        let method = MethodTiming {
            name: String::new(),
            input: 0,
            package: 0,
            tier: blobs.first().map(|blob| blob.tier().name()),
            bytecode_bytes: task.bytecode_size.into(),
            code_bytes: blobs.iter().map(|blob| blob.body().len() as u64).sum(),
            seconds: seconds(time),
            worst_stage,
            worst_stage_seconds: seconds(worst_time),
            work: lap.work,
            stages: self.stages_if_slow(lap, time),
            interval: clock.interval(lap.start, lap.end),
        };
        self.stretches.extend(lap.stretches.iter().map(|stretch| Activity {
            name: stretch.stage,
            interval: clock.interval(stretch.start, stretch.end),
        }));
        growth.lock().unwrap_or_else(PoisonError::into_inner).add_lap(method.bytecode_bytes, lap);
        self.methods.push(method);
        self.tasks.push(task);
    }

    fn stages_if_slow(&mut self, lap: &Lap, time: Duration) -> Vec<StageTiming> {
        if self.detailed.len() == DETAILED_METHODS {
            let Some(&Reverse((_, place))) = self.detailed.peek().filter(|it| it.0.0 < time) else {
                return Vec::new();
            };
            self.methods[place].stages = Vec::new();
            self.detailed.pop();
        }
        self.detailed.push(Reverse((time, self.methods.len())));
        let stage = |&(name, time): &_| StageTiming { name, seconds: seconds(time) };
        let mut stages = Vec::from_iter(lap.stages.iter().map(stage));
        stages.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        stages
    }

    /// Takes the time of each target's back end, and names the methods.
    pub(crate) fn close(mut self, backend_times: impl Iterator<Item = Duration>) -> Self {
        self.targets.iter_mut().zip(backend_times).for_each(|(sum, time)| sum.1 = time);
        let (mut class, mut text, mut class_end) = (None, String::new(), 0);
        for (method, task) in self.methods.iter_mut().zip(&self.tasks) {
            let reference = task.method.reference();
            if class.replace(reference.class) != Some(reference.class) {
                text = format!("{}.", reference.class.dotted());
                class_end = text.len();
            }
            text.truncate(class_end);
            write!(text, "{}{}", reference.name, reference.ty).expect("a string takes any text");
            method.name = text.as_str().into();
        }
        self
    }
}

/// The nearest to its decimal form, which is then short.
pub(super) fn seconds(time: Duration) -> f64 {
    time.as_nanos() as u64 as f64 / 1e9
}
