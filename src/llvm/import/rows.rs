//! The parts of aggregates and vectors, kept so that a chain of insertions copies nothing.
//!
//! All versions of a row share one array. The newest owns it, and each older one is a note of how it differs from the
//! next. Reading an old version turns those notes around until it owns the array (Baker's persistent arrays).
//! Two distant versions that are read in turn would make that quadratic, so once it has cost as much as a copy, they
//! part ways.

use crate::ir::Value;

#[derive(Clone, Copy)]
pub struct Row(u32);

#[derive(Clone, Copy)]
enum Version {
    Owner { start: u32, len: u32 },
    Differs { from: Row, position: u32, part: Value },
}

#[derive(Default)]
pub struct Rows {
    parts: Vec<Value>,
    versions: Vec<Version>,
    path: Vec<Row>,
    /// How many notes have been turned since the last copy.
    turned: usize,
}

impl Rows {
    pub fn add(&mut self, parts: &[Value]) -> Row {
        self.versions.push(Version::Owner { start: self.parts.len() as u32, len: parts.len() as u32 });
        self.parts.extend_from_slice(parts);
        Row(self.versions.len() as u32 - 1)
    }

    pub fn get(&mut self, row: Row) -> &[Value] {
        let (start, len) = self.take_ownership(row);
        &self.parts[start as usize..][..len as usize]
    }

    /// A version of `row` with one part changed.
    pub fn with(&mut self, row: Row, index: usize, part: Value) -> Row {
        let (start, len) = self.take_ownership(row);
        let (newer, position) = (Row(self.versions.len() as u32), index as u32);
        self.versions.push(Version::Owner { start, len });
        let part = std::mem::replace(&mut self.parts[(start + position) as usize], part);
        self.versions[row.0 as usize] = Version::Differs { from: newer, position, part };
        newer
    }

    fn take_ownership(&mut self, mut row: Row) -> (u32, u32) {
        let (mut start, len) = loop {
            match self.versions[row.0 as usize] {
                Version::Owner { start, len } => break (start, len),
                Version::Differs { from, .. } => self.path.push(std::mem::replace(&mut row, from)),
            }
        };
        self.turned += self.path.len();
        let mut is_parting = !self.path.is_empty() && self.turned >= len as usize;
        if is_parting {
            self.parts.extend_from_within(start as usize..(start + len) as usize);
            (start, self.turned) = (self.parts.len() as u32 - len, 0);
        }
        while let Some(next) = self.path.pop() {
            if let Version::Differs { from, position, part } = self.versions[next.0 as usize] {
                let part = std::mem::replace(&mut self.parts[(start + position) as usize], part);
                // After a copy, the former owner keeps the original.
                if !std::mem::take(&mut is_parting) {
                    self.versions[from.0 as usize] = Version::Differs { from: next, position, part };
                }
                self.versions[next.0 as usize] = Version::Owner { start, len };
            }
        }
        (start, len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_keeps_its_parts() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut rows = Rows::default();
        let mut versions = vec![(rows.add(&[Value(0); 5]), [Value(0); 5])];
        for step in 1..500 {
            let (row, mut parts) = versions[random.usize(..versions.len())];
            assert_eq!(rows.get(row), parts);
            let index = random.usize(..5);
            parts[index] = Value(step);
            versions.push((rows.with(row, index, Value(step)), parts));
        }
    }
}
