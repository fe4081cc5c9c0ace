//! exec's doubly linked lists, in the program's memory.

use crate::Result;
use crate::call::{Answer, Call};
use crate::functions::Exec;
use crate::layout::node::{NAME, NEXT, PREVIOUS, PRIORITY};
use blitbob_system::Address;

/// A list's header is two nodes that overlap, its head and then its tail.
const TAIL: u32 = 4;
/// A program's list may be a circle.
const MOST_NODES: usize = 1 << 14;

pub(crate) fn list_call(call: &mut Call, function: Exec) -> Result<Answer> {
    let (list, node) = (call.a(0), call.a(1));
    Ok(match function {
        Exec::Insert => insert(call, node, if call.a(2).0 == 0 { list } else { call.a(2) }).into(),
        Exec::AddHead => insert(call, node, list).into(),
        Exec::AddTail => add_tail(call, list, node).into(),
        Exec::Remove => remove(call, node).into(),
        Exec::RemHead => first(call, list).inspect(|&node| remove(call, node)).into(),
        Exec::RemTail => {
            let tail = first(call, list).map(|_| call.memory.pointer(list + TAIL + PREVIOUS));
            tail.inspect(|&node| remove(call, node)).into()
        }
        Exec::Enqueue => enqueue(call, list, node)?.into(),
        Exec::FindName => find_name(call, list, node)?.into(),
        _ => Answer::Lacking,
    })
}

pub(crate) fn new_list(call: &mut Call, list: Address) {
    call.memory.set_pointer(list + NEXT, list + TAIL);
    call.memory.set_long(list + TAIL + NEXT, 0);
    call.memory.set_pointer(list + TAIL + PREVIOUS, list);
}

pub(crate) fn first(call: &Call, list: Address) -> Option<Address> {
    Some(call.memory.pointer(list + NEXT))
        .filter(|&node| node.0 != 0 && call.memory.long(node + NEXT) != 0)
}

fn insert(call: &mut Call, node: Address, before: Address) {
    let after = call.memory.pointer(before + NEXT);
    link(call, before, node);
    link(call, node, after);
}

pub(crate) fn add_tail(call: &mut Call, list: Address, node: Address) {
    insert(call, node, call.memory.pointer(list + TAIL + PREVIOUS));
}

pub(crate) fn remove(call: &mut Call, node: Address) {
    link(call, call.memory.pointer(node + PREVIOUS), call.memory.pointer(node + NEXT));
}

/// A node that was never in a list must not spoil address 4.
fn link(call: &mut Call, first: Address, second: Address) {
    if first.0 != 0 && second.0 != 0 {
        call.memory.set_pointer(first + NEXT, second);
        call.memory.set_pointer(second + PREVIOUS, first);
    }
}

/// Puts a node behind all those of the same or a higher priority.
pub(crate) fn enqueue(call: &mut Call, list: Address, node: Address) -> Result {
    let priority = |call: &Call, node: Address| call.memory.byte(node + PRIORITY) as i8;
    let after = find(call, list, |call, other| priority(call, other) < priority(call, node))?;
    insert(call, node, call.memory.pointer(after + PREVIOUS));
    Ok(())
}

pub(crate) fn has(call: &mut Call, list: Address, node: Address) -> Result<bool> {
    Ok(find(call, list, |_, other| other == node)? == node)
}

/// The first node that has the name at an address.
pub(crate) fn find_name(call: &mut Call, list: Address, name: Address) -> Result<Option<Address>> {
    let name = call.text(name);
    let found = find(call, list, |call, node| call.text(call.memory.pointer(node + NAME)) == name)?;
    Ok(Some(found).filter(|&node| call.memory.long(node + NEXT) != 0))
}

/// The first node that is `wanted`, or else the list's tail.
pub(crate) fn find(
    call: &mut Call,
    list: Address,
    wanted: impl Fn(&Call, Address) -> bool,
) -> Result<Address> {
    let mut node = call.memory.pointer(list + NEXT);
    for passed in 0..MOST_NODES {
        let next = call.memory.pointer(node + NEXT);
        if next.0 == 0 || wanted(call, node) {
            call.spend(4096 * passed);
            return Ok(node);
        }
        node = next;
    }
    Err(call.refuse(&format!("the list at {list} has no end")))
}
