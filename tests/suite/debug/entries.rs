//! DWARF entries, as llvm-dwarfdump reads them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::tools::{LLVM_BIN, text_of};

/// The attributes that tell a debugger how to show a value, or where its source is.
const TELLING: &str = "language type byte_size encoding count const_value data_member_location bit_size bit_offset \
                       discr_value decl_file decl_line call_line import external declaration artificial virtuality";

pub struct Entry {
    pub tag: String,
    pub parent: Option<usize>,
    /// A location list has a line for each range.
    attributes: BTreeMap<String, String>,
}

pub struct Entries(pub Vec<Entry>);

impl Entry {
    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.get(attribute)?.strip_prefix('(')?.strip_suffix(')')
    }

    /// Its own name, or that of the entry that it is an instance of.
    pub fn name(&self) -> &str {
        let named = ["name", "abstract_origin", "specification"].into_iter().find_map(|it| self.get(it));
        named.and_then(|text| text.split('"').nth(1)).unwrap_or_default()
    }
}

impl Entries {
    pub fn of_object(path: &Path) -> Result<Self> {
        let dump = text_of(Command::new(LLVM_BIN.join("llvm-dwarfdump")).arg("--debug-info").arg(path), "")?;
        let (mut entries, mut open, mut key) = (Vec::<Entry>::new(), Vec::new(), String::new());
        for line in dump.lines().filter(|line| !line.is_empty()) {
            if let Some((before, tag)) = line.split_once(" DW_TAG_").filter(|_| line.starts_with("0x")) {
                open.truncate((before.len() - "0x00000000:".len()) / 2);
                entries.push(Entry { tag: tag.into(), parent: open.last().copied(), attributes: BTreeMap::new() });
                open.push(entries.len() - 1);
            } else if let Some(entry) = entries.last_mut().filter(|_| line.starts_with(' ')) {
                match line.trim().strip_prefix("DW_AT_").and_then(|it| it.split_once('\t')) {
                    Some((name, value)) => {
                        key = name.into();
                        entry.attributes.insert(key.clone(), value.into());
                    }
                    None => *entry.attributes.entry(key.clone()).or_default() += &format!("\n{}", line.trim()),
                }
            }
        }
        Ok(Self(entries))
    }

    pub fn ancestry<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Entry> {
        std::iter::successors(Some(entry), |entry| entry.parent.map(|index| &self.0[index]))
    }

    /// Statements that do not depend on the order of entries, or on which of them are shared.
    pub fn facts(&self) -> BTreeSet<String> {
        let mut facts = BTreeSet::new();
        for entry in &self.0 {
            let path: Vec<_> = self.ancestry(entry).filter(|it| it.tag != "lexical_block").map(Entry::name).collect();
            let subject = format!("{} {}", entry.tag, path.join("<"));
            let is_local = ["variable", "formal_parameter"].contains(&entry.tag.as_str());
            // What llc calls a constant may be in a register with us.
            let telling = TELLING.split(' ').filter(|&it| !(is_local && it == "const_value"));
            for (attribute, value) in telling.filter_map(|it| Some((it, entry.get(it)?))) {
                facts.insert(format!("{subject}: {attribute} {}", value.split_once(" \"").map_or(value, |it| it.1)));
            }
            if entry.get("location").or(entry.get("const_value")).is_some() {
                facts.insert(format!("{subject}: is known"));
            }
            // llc gives the class of registers also to what they point at, and to constants.
            let is_plain = |location: &str| !location.contains("DW_OP_bregx") || location.contains('\n');
            if entry.get("location").map_or(!is_local, is_plain) {
                facts.extend(entry.get("address_class").map(|class| format!("{subject}: class {class}")));
            }
            facts.insert(subject);
        }
        facts
    }
}
