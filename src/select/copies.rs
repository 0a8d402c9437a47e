//! Copies that must act as if all were made at once.

use rustc_hash::FxHashMap;

use super::Selector;
use crate::ir::{Op, Value};
use crate::ptx::{Mnemonic, Modifier, Reg};

/// Orders copies `(to, from)` so that none overwrites what a later one reads. `spare` gives a register to break a cycle.
fn in_sequence(copies: &[(Reg, Reg)], mut spare: impl FnMut(Reg) -> Reg) -> Vec<(Reg, Reg)> {
    let mut sources: FxHashMap<Reg, Reg> = copies.iter().copied().collect();
    let mut readers = FxHashMap::<Reg, u32>::default();
    copies.iter().for_each(|&(_, from)| *readers.entry(from).or_default() += 1);
    let mut sequence = Vec::with_capacity(copies.len());
    // A register that nothing reads can be written, which may free the one that it read.
    for &(mut to, _) in copies {
        while let Some(from) = readers.get(&to).is_none_or(|&count| count == 0).then(|| sources.remove(&to)).flatten() {
            sequence.push((to, from));
            readers.entry(from).and_modify(|count| *count -= 1);
            to = from;
        }
    }
    // Only cycles are left.
    for &(first, _) in copies {
        if sources.contains_key(&first) {
            let (saved, mut to) = (spare(first), first);
            sequence.push((saved, first));
            while let Some(from) = sources.remove(&to) {
                sequence.push((to, if from == first { saved } else { from }));
                to = from;
            }
        }
    }
    sequence
}

impl Selector<'_, '_> {
    /// Whether giving `to` the value of `from` takes an instruction.
    pub fn needs_copy(&self, to: Value, from: Value) -> bool {
        self.func.op(from) != Op::Undef && self.classes.leader(to) != self.classes.leader(from)
    }

    /// Gives each first value's register the second value.
    pub fn copy_at_once(&mut self, pairs: impl Iterator<Item = (Value, Value)>) {
        let (mut moves, mut leaves) = (Vec::new(), Vec::new());
        for (to, from) in pairs {
            match self.func.op(from).is_leaf() {
                _ if !self.needs_copy(to, from) => {}
                true => leaves.push((self.home(to), from)),
                false => moves.push((self.home(to), self.home(from))),
            }
        }
        if moves.len() > 1 {
            moves = in_sequence(&moves, |like| self.body.new_register(like.class));
        }
        for (to, from) in moves {
            self.emit(Mnemonic::Mov.with([Modifier::untyped(to.class.bits())]), &[to.into(), from.into()]);
        }
        leaves.into_iter().for_each(|(to, leaf)| self.copy(to, leaf));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ptx::Class;

    #[test]
    fn every_assignment_of_five_registers_is_made_at_once() {
        let reg = |number| Reg { class: Class::B32, number };
        for choice in 0..5u32.pow(5) {
            let wanted = [0, 1, 2, 3, 4].map(|to| choice / 5u32.pow(to) % 5);
            let copies: Vec<_> =
                (0..).zip(wanted).filter(|(to, from)| to != from).map(|(to, from)| (reg(to), reg(from))).collect();
            let mut contents = [0, 1, 2, 3, 4, 5];
            for (to, from) in in_sequence(&copies, |_| reg(5)) {
                contents[to.number as usize] = contents[from.number as usize];
            }
            assert_eq!(contents[..5], wanted);
        }
    }
}
