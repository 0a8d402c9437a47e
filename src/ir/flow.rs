//! Who uses each value, and facts that flow from values to their users.

use super::{Function, Op, Table, Value};

/// A snapshot of each value's users: instructions, and the block parameters that it is passed to.
pub struct Users {
    ranges: Table<Value, (u32, u32)>,
    users: Vec<Value>,
}

impl Function {
    /// Calls `visit` with each block parameter and each argument that is passed to it.
    pub fn for_each_passed(&self, mut visit: impl FnMut(Value, Value)) {
        for edge in self.layout.iter().flat_map(|&block| &self.blocks[block].edges) {
            self.blocks[edge.target]
                .params
                .iter()
                .zip(self.list(edge.args))
                .for_each(|(&param, &arg)| visit(param, arg));
        }
    }

    /// Gives each value the fact that `transfer` derives from its operands', and each block parameter the `meet` of its
    /// arguments'. `top` stands for no argument at all, so loops get the best answer that holds. Facts may only descend.
    pub fn solve<T: Copy + PartialEq>(
        &self,
        top: T,
        meet: impl Fn(T, T) -> T,
        transfer: impl Fn(&Table<Value, T>, Value) -> T,
    ) -> Table<Value, T> {
        let mut facts = self.insts.with(top);
        for leaf in self.insts.keys().filter(|&value| self.op(value).is_leaf()) {
            facts[leaf] = transfer(&facts, leaf);
        }
        // One sweep settles all but what comes around a loop.
        let (mut changed, mut is_passed) = (Vec::new(), self.blocks.with(false));
        for &block in &self.layout {
            is_passed[block] = true;
            for result in self.blocks[block].insts.iter().flat_map(|&inst| self.results(inst)) {
                facts[result] = transfer(&facts, result);
            }
            for edge in &self.blocks[block].edges {
                for (&param, &arg) in self.blocks[edge.target].params.iter().zip(self.list(edge.args)) {
                    let both = meet(facts[param], facts[arg]);
                    if std::mem::replace(&mut facts[param], both) != both && is_passed[edge.target] {
                        changed.push(param);
                    }
                }
            }
        }
        let users = (!changed.is_empty()).then(|| Users::new(self));
        while let Some((value, users)) = changed.pop().zip(users.as_ref()) {
            for result in users.of(value).iter().flat_map(|&user| self.results(user)) {
                let fact = if self.op(result) == Op::BlockParam { facts[value] } else { transfer(&facts, result) };
                let both = meet(facts[result], fact);
                if std::mem::replace(&mut facts[result], both) != both {
                    changed.push(result);
                }
            }
        }
        facts
    }
}

impl Users {
    pub fn new(func: &Function) -> Self {
        let mut pairs = Vec::with_capacity(2 * func.insts.len());
        func.placed().for_each(|inst| pairs.extend(func.args(inst).iter().map(|&arg| (arg, inst))));
        func.for_each_passed(|param, arg| pairs.push((arg, param)));
        Self::grouped(func, &pairs)
    }

    /// The other way round, and for block parameters only: the arguments that each receives.
    pub fn incoming(func: &Function) -> Self {
        let mut pairs = Vec::new();
        func.for_each_passed(|param, arg| pairs.push((param, arg)));
        Self::grouped(func, &pairs)
    }

    fn grouped(func: &Function, pairs: &[(Value, Value)]) -> Self {
        let mut ranges = func.insts.with((0, 0));
        pairs.iter().for_each(|&(used, _)| ranges[used].1 += 1);
        let mut total = 0;
        for value in func.insts.keys() {
            let count = ranges[value].1;
            ranges[value] = (total, total);
            total += count;
        }
        let mut users = vec![Value(0); total as usize];
        for &(used, user) in pairs {
            users[ranges[used].1 as usize] = user;
            ranges[used].1 += 1;
        }
        Self { ranges, users }
    }

    /// Once for each use.
    pub fn of(&self, value: Value) -> &[Value] {
        let (start, end) = self.ranges[value];
        &self.users[start as usize..end as usize]
    }
}
