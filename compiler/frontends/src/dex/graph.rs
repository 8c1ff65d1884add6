//! Blocks of steps, and the ways between them.
//!
//! A step that throws does not end its block. Its edge leads to a node without steps that stands
//! for a list of handlers, so that many throwers and many handlers need few edges.

use std::ops::Range;

use oatmill_classpath::dex::{DexCode, Try};
use oatmill_ir::{Arena, ArenaVec, arena_map, filled};
use oatmill_model::ClassName;

use super::Limits;
use super::step::{Action, Step};
use crate::Rejection;
use crate::rejection::{Result, reject, require};

/// A block, or a list of handlers.
pub(super) struct Node<'a> {
    /// Empty for a list of handlers.
    pub(super) steps: Range<usize>,
    /// A block's targets and then the block that it falls into, or a list's handlers.
    pub(super) successors: &'a [u32],
    /// What each of a list's handlers catches.
    pub(super) classes: &'a [Option<ClassName<'a>>],
    pub(super) is_reached: bool,
    /// Whether an edge leads to it from a node that is not before it in [`Graph::order`], or it is
    /// a handler in such a list. Every cycle has a block for which this holds.
    pub(super) closes_cycle: bool,
}

impl<'a> Node<'a> {
    fn new(steps: Range<usize>, successors: &'a [u32]) -> Self {
        Self { steps, successors, classes: &[], is_reached: false, closes_cycle: false }
    }
}

/// A method's control flow.
pub(super) struct Graph<'a> {
    /// The blocks in the order of the code, and then the lists of handlers.
    pub(super) nodes: ArenaVec<'a, Node<'a>>,
    /// The nodes that are reached, in reverse postorder.
    pub(super) order: ArenaVec<'a, u32>,
}

impl<'a> Graph<'a> {
    /// Also tells each step its handlers.
    pub(super) fn new(
        arena: &'a Arena,
        code: DexCode<'a>,
        steps: &mut [Step<'a>],
        limits: &mut Limits,
    ) -> Result<Self> {
        // Until the blocks are numbered, successors are steps.
        let lists = handler_lists(arena, code, steps, limits)?;
        let mut starts_block = filled(arena, steps.len() + 1, false);
        starts_block[0] = true;
        for list in &lists {
            list.successors.iter().for_each(|&step| starts_block[step as usize] = true);
        }
        for (index, step) in steps.iter().enumerate().filter(|(_, step)| step.ends_block()) {
            starts_block[index + 1] = true;
            for target in step.targets() {
                let target = step_at(steps, target).map_err(|error| error.at(step.position))?;
                starts_block[target as usize] = true;
            }
        }
        let starts = (0..starts_block.len()).filter(|&index| starts_block[index]);
        let starts = ArenaVec::from_iter_in(starts, arena);
        let block_of = |step: u32| starts.partition_point(|&start| start < step as usize) as u32;

        let blocks = starts.len() - 1;
        let mut nodes = ArenaVec::with_capacity_in(blocks + lists.len(), arena);
        for (bounds, next) in starts.windows(2).zip(1..) {
            let last = &steps[bounds[1] - 1];
            let targets = last.targets().flat_map(|target| step_at(steps, target)).map(block_of);
            let successors = targets.chain(last.falls_through().then_some(next));
            let successors = ArenaVec::from_iter_in(successors, arena).into_bump_slice();
            nodes.push(Node::new(bounds[0]..bounds[1], successors));
        }
        nodes.extend(lists.into_iter().map(|list| Node {
            successors: arena.alloc_slice_fill_iter(list.successors.iter().copied().map(block_of)),
            ..list
        }));
        for list in steps.iter_mut().flat_map(|step| &mut step.handlers) {
            *list += blocks as u32;
        }

        let mut graph = Self { order: ArenaVec::with_capacity_in(nodes.len(), arena), nodes };
        graph.search(arena, steps);
        graph.check_exception_moves(steps)?;
        Ok(graph)
    }

    /// Finds the nodes that are reached, their order, and the cycles.
    fn search(&mut self, arena: &'a Arena, steps: &[Step<'a>]) {
        let edges = |node: &Node<'a>| {
            let thrown = steps[node.steps.clone()].iter().filter_map(|step| step.handlers);
            thrown.chain(node.successors.iter().copied())
        };
        let mut is_done = filled(arena, self.nodes.len(), false);
        let mut path = ArenaVec::from_iter_in([(0, edges(&self.nodes[0]))], arena);
        self.nodes[0].is_reached = true;
        while let Some((index, rest)) = path.last_mut() {
            let Some(next) = rest.next() else {
                is_done[*index as usize] = true;
                self.order.push(*index);
                path.pop();
                continue;
            };
            let node = &mut self.nodes[next as usize];
            if std::mem::replace(&mut node.is_reached, true) {
                node.closes_cycle |= !is_done[next as usize];
            } else {
                path.push((next, edges(node)));
            }
        }
        self.order.reverse();
        for index in 0..self.nodes.len() {
            let Node { ref steps, successors, closes_cycle, .. } = self.nodes[index];
            if steps.is_empty() && closes_cycle {
                successors.iter().for_each(|&it| self.nodes[it as usize].closes_cycle = true);
            }
        }
    }

    /// Only throwing may lead to a `move-exception`.
    fn check_exception_moves(&self, steps: &[Step<'a>]) -> Result<()> {
        let blocks = self.nodes.iter().filter(|node| node.is_reached && !node.steps.is_empty());
        let entered = blocks.flat_map(|block| {
            let jumped_to = block.successors.iter().map(|&it| self.nodes[it as usize].steps.start);
            jumped_to.chain(block.steps.clone().skip(1))
        });
        match entered.chain([0]).find(|&step| matches!(steps[step].action, Action::Exception)) {
            Some(step) => {
                Err(Rejection::new("there is no exception to move").at(steps[step].position))
            }
            None => Ok(()),
        }
    }
}

/// The distinct lists of handlers. Each step that can throw to one is given its place among them.
fn handler_lists<'a>(
    arena: &'a Arena,
    code: DexCode<'a>,
    steps: &mut [Step<'a>],
    limits: &mut Limits,
) -> Result<ArenaVec<'a, Node<'a>>> {
    let (mut lists, mut places) = (ArenaVec::new_in(arena), arena_map(arena));
    for range in code.tries() {
        let place = *places.entry(range.handlers).or_insert(lists.len());
        if place == lists.len() {
            let list = handler_list(arena, code, range, steps)?;
            limits.spend_edges(list.successors.len())?;
            lists.push(list);
        }
        let first = steps.partition_point(|step| step.position.0 < range.start);
        let covered = steps[first..].iter_mut().take_while(|step| step.position.0 < range.end);
        for step in covered.filter(|step| step.reaches_handlers()) {
            step.handlers = Some(place as u32);
        }
    }
    Ok(lists)
}

fn handler_list<'a>(
    arena: &'a Arena,
    code: DexCode<'a>,
    range: Try,
    steps: &[Step<'a>],
) -> Result<Node<'a>> {
    let (mut handlers, mut classes) = (ArenaVec::new_in(arena), ArenaVec::new_in(arena));
    for catch in code.catches(range)? {
        let catch = catch?;
        let is_array = catch.class.is_some_and(|class| class.component().is_some());
        require!(!is_array, "the handler at {} catches an array", catch.handler);
        handlers.push(step_at(steps, catch.handler.into())?);
        classes.push(catch.class);
    }
    Ok(Node { classes: classes.into_bump_slice(), ..Node::new(0..0, handlers.into_bump_slice()) })
}

fn step_at(steps: &[Step<'_>], position: i64) -> Result<u32> {
    match steps.binary_search_by_key(&position, |step| step.position.0.into()) {
        Ok(index) => Ok(index as u32),
        Err(_) => reject!("control cannot be passed to offset {position}"),
    }
}
