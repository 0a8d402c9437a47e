//! Drops the instructions and block parameters that no effect depends on.

use crate::ir::{Block, Context, Flags, Function, Op, Table, Value};

pub fn run(func: &mut Function, _cx: &mut Context) {
    let is_live = live_values(func);
    func.retain_insts(|inst| is_live[inst]);
    func.retain_params(|param| is_live[param]);
}

struct Marker {
    is_live: Table<Value, bool>,
    /// The live values whose operands are still to be marked.
    pending: Vec<Value>,
}

impl Marker {
    fn mark(&mut self, value: Value) {
        if !self.is_live[value] {
            self.is_live[value] = true;
            self.pending.push(value);
        }
    }
}

fn live_values(func: &Function) -> Table<Value, bool> {
    let mut marker = Marker { is_live: func.insts.with(false), pending: Vec::new() };
    for inst in func.placed() {
        if func[inst].has_effect() || func[inst].flags.has(Flags::KEEP) {
            marker.mark(inst);
        }
    }
    let mut places: Table<Value, (Block, u32)> = func.insts.with((func.entry(), 0));
    for &block in func.layout() {
        for (position, &param) in (0..).zip(func.params(block)) {
            places[param] = (block, position);
        }
    }
    let predecessors = func.predecessors();
    while let Some(value) = marker.pending.pop() {
        for &arg in func.args(value) {
            marker.mark(arg);
        }
        if let Op::BlockParam = func.op(value) {
            let (block, position) = places[value];
            for &edge in predecessors.of(block) {
                marker.mark(func.argument(edge, position as usize));
            }
        }
    }
    marker.is_live
}
