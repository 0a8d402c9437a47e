//! The file, line and column of each instruction, and the inlined calls that led there.

use std::iter::successors;

use rustc_hash::FxHashMap;

use super::scopes::Scopes;
use crate::ir::{FunctionDebug, ScopeId, Site, SiteId, SourceLine};
use crate::llvm::handles::Val;
use crate::llvm::handles::nodes::{Location, Node, NodeKind, path};

/// Distinct strings, numbered from 0 and found by the nodes that they came from.
#[derive(Default)]
pub struct Numbered {
    pub all: Vec<String>,
    by_text: FxHashMap<String, u32>,
    by_node: FxHashMap<Option<Node>, u32>,
}

impl Numbered {
    fn number(&mut self, node: Option<Node>, text: impl FnOnce() -> String) -> u32 {
        *self.by_node.entry(node).or_insert_with(|| {
            *self.by_text.entry(text()).or_insert_with_key(|text| {
                self.all.push(text.clone());
                self.all.len() as u32 - 1
            })
        })
    }
}

/// The files and function names that line directives refer to.
#[derive(Default)]
pub struct Sources {
    pub files: Numbered,
    pub names: Numbered,
}

impl Sources {
    /// The number of a `.file`.
    pub fn file(&mut self, file: Option<Node>) -> u32 {
        1 + self.files.number(file, || path(file))
    }

    pub fn line(&mut self, location: Location) -> SourceLine {
        let (line, column) = location.line_and_column();
        SourceLine { file: self.file(location.scope().file()), line, column }
    }

    fn function_name(&mut self, scope: Node) -> u32 {
        let is_known = |scope: &Node| self.names.by_node.contains_key(&Some(*scope));
        let function = scope.outwards().find(|it| is_known(it) || it.kind() == NodeKind::Subprogram);
        let name = || function.and_then(|it| it.linkage_name().or(it.name())).map(|name| name.string().into());
        let number = self.names.number(function, || name().unwrap_or_default());
        self.names.by_node.insert(Some(scope), number);
        number
    }

    pub fn read_lines(
        &mut self,
        subprogram: Node,
        origins: &[Val],
        mut scopes: Option<&mut Scopes>,
        debug: &mut FunctionDebug,
    ) {
        let line = subprogram.fields().number("scopeLine").map_or(subprogram.line(), |line| line as u32);
        debug.opening = Some(SourceLine { file: self.file(subprogram.file()), line, column: 0 });

        let (mut known, mut chain) = (FxHashMap::<Location, SiteId>::default(), Vec::new());
        let mut site = |location: Location| {
            let calls = successors(Some(location), |location| location.inlined_at());
            chain.extend(calls.take_while(|location| !known.contains_key(location)));
            while let Some(location) = chain.pop() {
                let (scope, call) = (location.scope(), location.inlined_at());
                let site = Site {
                    line: self.line(location),
                    inlining: call.map(|call| (self.function_name(scope), known[&call])),
                    scope: scopes.as_mut().map_or(ScopeId(0), |scopes| scopes.id(scope, call)),
                };
                known.insert(location, debug.sites.push(site));
            }
            known[&location]
        };
        let located = |inst: &Val| inst.location().filter(|location| location.line_and_column().0 != 0);
        debug.site_of =
            [None].into_iter().chain(origins[1..].iter().map(|inst| located(inst).map(&mut site))).collect();
    }
}
