//! exec's doubly linked lists, in the program's memory.

use blitbob_blitter::ChipAddr;

use crate::Result;
use crate::call::{Answer, Call};
use crate::layout::node::{NAME, NEXT, PREVIOUS, PRIORITY};

/// A list's header is two nodes that overlap, its head and then its tail.
const TAIL: u32 = 4;
/// A program's list may be a circle.
const MOST_NODES: usize = 1 << 14;

impl Call<'_> {
    pub(crate) fn list_call(&mut self, name: &str) -> Result<Answer> {
        let (list, node) = (self.a(0), self.a(1));
        Ok(match name {
            "Insert" => self.insert(node, if self.a(2).0 == 0 { list } else { self.a(2) }).into(),
            "AddHead" => self.insert(node, list).into(),
            "AddTail" => self.add_tail(list, node).into(),
            "Remove" => self.remove(node).into(),
            "RemHead" => self.first(list).inspect(|&node| self.remove(node)).into(),
            "RemTail" => {
                let tail = self.first(list).map(|_| self.memory.pointer(list + TAIL + PREVIOUS));
                tail.inspect(|&node| self.remove(node)).into()
            }
            "Enqueue" => self.enqueue(list, node)?.into(),
            "FindName" => {
                let name = self.text(node);
                let found = self
                    .find(list, |call, node| call.text(call.memory.pointer(node + NAME)) == name)?;
                Some(found).filter(|&node| self.memory.long(node + NEXT) != 0).into()
            }
            _ => Answer::Lacking,
        })
    }

    pub(crate) fn new_list(&mut self, list: ChipAddr) {
        self.memory.set_pointer(list + NEXT, list + TAIL);
        self.memory.set_long(list + TAIL + NEXT, 0);
        self.memory.set_pointer(list + TAIL + PREVIOUS, list);
    }

    pub(crate) fn first(&self, list: ChipAddr) -> Option<ChipAddr> {
        Some(self.memory.pointer(list + NEXT))
            .filter(|&node| node.0 != 0 && self.memory.long(node + NEXT) != 0)
    }

    fn insert(&mut self, node: ChipAddr, before: ChipAddr) {
        let after = self.memory.pointer(before + NEXT);
        self.link(before, node);
        self.link(node, after);
    }

    pub(crate) fn add_tail(&mut self, list: ChipAddr, node: ChipAddr) {
        self.insert(node, self.memory.pointer(list + TAIL + PREVIOUS));
    }

    pub(crate) fn remove(&mut self, node: ChipAddr) {
        self.link(self.memory.pointer(node + PREVIOUS), self.memory.pointer(node + NEXT));
    }

    /// A node that was never in a list must not spoil address 4.
    fn link(&mut self, first: ChipAddr, second: ChipAddr) {
        if first.0 != 0 && second.0 != 0 {
            self.memory.set_pointer(first + NEXT, second);
            self.memory.set_pointer(second + PREVIOUS, first);
        }
    }

    /// Puts a node behind all those of the same or a higher priority.
    pub(crate) fn enqueue(&mut self, list: ChipAddr, node: ChipAddr) -> Result {
        let priority = |call: &Self, node: ChipAddr| call.memory.byte(node + PRIORITY) as i8;
        let after = self.find(list, |call, other| priority(call, other) < priority(call, node))?;
        self.insert(node, self.memory.pointer(after + PREVIOUS));
        Ok(())
    }

    /// The first node that is `wanted`, or else the list's tail.
    pub(crate) fn find(
        &mut self,
        list: ChipAddr,
        wanted: impl Fn(&Self, ChipAddr) -> bool,
    ) -> Result<ChipAddr> {
        let mut node = self.memory.pointer(list + NEXT);
        for passed in 0..MOST_NODES {
            let next = self.memory.pointer(node + NEXT);
            if next.0 == 0 || wanted(self, node) {
                self.spend(4096 * passed);
                return Ok(node);
            }
            node = next;
        }
        Err(self.refuse(&format!("the list at {list} has no end")))
    }
}
