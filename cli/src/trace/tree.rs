//! A trace's stacks, with those that are equal made one.

use std::cmp::Reverse;
use std::collections::HashMap;

use oatmill_trace_file::{Measure, Trace};

/// What a node stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject<'t> {
    All,
    /// The threads of this name.
    Thread(&'t str),
    /// The method at this place in the trace.
    Method(usize),
}

pub(super) struct Node<'t> {
    pub(super) subject: Subject<'t>,
    pub(super) time: u64,
    pub(super) calls: u64,
    children: Vec<usize>,
}

/// A node with the times of all nodes to its left, and the number of those above it.
pub(super) struct Placed<'n, 't> {
    pub(super) node: &'n Node<'t>,
    pub(super) start: u64,
    pub(super) depth: usize,
}

pub(super) struct Tree<'t> {
    nodes: Vec<Node<'t>>,
    /// The child that each node has for a subject.
    children: HashMap<(usize, Subject<'t>), usize>,
}

impl<'t> Tree<'t> {
    const ROOT: usize = 0;

    /// Calls that lie within `max_depth` others or more are left out.
    pub(super) fn new(trace: &'t Trace<'_>, measure: Measure, max_depth: usize) -> Self {
        let mut tree = Self { nodes: vec![Node::new(Subject::All)], children: HashMap::new() };
        for (id, calls) in trace.calls(measure) {
            let thread = tree.child(Self::ROOT, Subject::Thread(&trace.threads[&id].name));
            let mut path = vec![thread];
            for call in calls.into_iter().filter(|call| call.depth < max_depth) {
                path.truncate(call.depth + 1);
                let node = tree.child(path[call.depth], Subject::Method(call.method));
                path.push(node);
                let outer: &[usize] = if call.depth == 0 { &[Self::ROOT, thread] } else { &[] };
                for &node in outer.iter().chain([&node]) {
                    tree.nodes[node].time += call.inclusive;
                }
                tree.nodes[node].calls += 1;
            }
        }
        tree
    }

    pub(super) fn time(&self) -> u64 {
        self.nodes[Self::ROOT].time
    }

    /// The nodes that have at least so much time. Of siblings, the largest is leftmost.
    pub(super) fn place(&self, least_time: u64) -> Vec<Placed<'_, 't>> {
        let mut placed = vec![Placed { node: &self.nodes[Self::ROOT], start: 0, depth: 0 }];
        let mut next = 0;
        while let Some(&Placed { node, mut start, depth }) = placed.get(next) {
            let children = node.children.iter().map(|&child| &self.nodes[child]);
            let mut children = Vec::from_iter(children.filter(|child| child.time >= least_time));
            children.sort_by_key(|child| Reverse(child.time));
            for node in children {
                placed.push(Placed { node, start, depth: depth + 1 });
                start += node.time;
            }
            next += 1;
        }
        placed
    }

    fn child(&mut self, parent: usize, subject: Subject<'t>) -> usize {
        *self.children.entry((parent, subject)).or_insert_with(|| {
            let child = self.nodes.len();
            self.nodes.push(Node::new(subject));
            self.nodes[parent].children.push(child);
            child
        })
    }
}

impl<'t> Node<'t> {
    fn new(subject: Subject<'t>) -> Self {
        Self { subject, time: 0, calls: 0, children: Vec::new() }
    }
}
