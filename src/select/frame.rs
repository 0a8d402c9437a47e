//! Lays out the local frame.

use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Op, SlotId, Table, Value};

/// The largest frame whose offsets an instruction can hold.
const MAX_FRAME_BYTES: u64 = i32::MAX as u64;

#[derive(Default)]
pub struct Frame {
    /// For each slot that is in use.
    pub offsets: Table<SlotId, Option<u64>>,
    /// Its size and alignment, unless it is empty.
    pub extent: Option<(u64, u64)>,
}

impl Frame {
    /// The most aligned slots come first, which leaves the least padding.
    pub fn new(func: &Function, is_needed: &Table<Value, bool>) -> Result<Self, Diagnostic> {
        let mut frame = Self { offsets: func.slots.with(None), extent: None };
        let values = func.insts.keys().filter(|_| func.slots.len() > 0).filter(|&value| is_needed[value]);
        let mut used: Vec<_> =
            values.filter_map(|value| if let Op::Slot(slot) = func.op(value) { Some(slot) } else { None }).collect();
        used.sort_by_key(|&slot| (std::cmp::Reverse(func.slots[slot].align), slot));
        used.dedup();
        for id in used {
            let (slot, (size, align)) = (func.slots[id], frame.extent.unwrap_or((0, 1)));
            let offset = size.next_multiple_of(slot.align);
            let end = offset.saturating_add(slot.size.max(1));
            if end > MAX_FRAME_BYTES {
                let message = format!("its allocas are past the limit of {MAX_FRAME_BYTES} bytes in a frame");
                return Err(Diagnostic::error(message).remedy("keep large arrays in global memory"));
            }
            (frame.offsets[id], frame.extent) = (Some(offset), Some((end, align.max(slot.align))));
        }
        Ok(frame)
    }
}
