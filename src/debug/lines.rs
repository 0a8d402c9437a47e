//! `.loc` directives.

use std::iter::successors;

use rustc_hash::FxHashMap;

use crate::ir::{FunctionDebug, Origin, SiteId, SourceLine};
use crate::ptx::{Place, Statement};

/// What a `.loc` says: the line, and for inlined code the function's name and the call.
type Directive = (SourceLine, Option<(u32, SiteId)>);

pub struct Lines<'a> {
    debug: &'a FunctionDebug,
    shows_inlining: bool,
    current: Option<Directive>,
    /// `inlined_at` names only a line, and ptxas takes the rest of the chain of calls from its latest `.loc`.
    latest: FxHashMap<SourceLine, Directive>,
}

impl<'a> Lines<'a> {
    pub fn new(debug: &'a FunctionDebug, shows_inlining: bool) -> Self {
        Self { debug, shows_inlining, current: None, latest: FxHashMap::default() }
    }

    /// Receiving the parameters belongs to the line on which the body opens.
    pub fn open(&mut self, out: &mut Vec<Statement>) {
        self.debug.opening.into_iter().for_each(|line| self.show((line, None), out));
    }

    /// Code without a line continues that of the code before it.
    pub fn enter(&mut self, origin: Origin, out: &mut Vec<Statement>) {
        self.of_origin(origin).into_iter().for_each(|directive| self.show(directive, out));
    }

    /// What is before a label in the text may be from anywhere, so a block starts with its own first line. The
    /// variables that it sets before that get line 0, so that a debugger stops after them.
    pub fn enter_block(&mut self, rest: &[Statement], out: &mut Vec<Statement>) {
        let first = rest.iter().find_map(|statement| match *statement {
            Statement::Origin(origin) => self.of_origin(origin).map(Some),
            Statement::Bind(_, Place::Register(_)) => {
                Some(self.debug.opening.map(|line| (SourceLine { line: 0, ..line }, None)))
            }
            Statement::Label(_) => Some(None),
            _ => None,
        });
        first.flatten().into_iter().for_each(|directive| self.show(directive, out));
    }

    fn of_origin(&self, origin: Origin) -> Option<Directive> {
        self.debug.site_of.get(origin)?.map(|site| self.of_site(site))
    }

    fn of_site(&self, site: SiteId) -> Directive {
        let site = self.debug.sites[site];
        (site.line, site.inlining.filter(|_| self.shows_inlining))
    }

    fn show(&mut self, directive: Directive, out: &mut Vec<Statement>) {
        if self.current.replace(directive) == Some(directive) {
            return;
        }
        let calls = successors(Some(directive), |inner| inner.1.map(|(_, call)| self.of_site(call))).skip(1);
        let unknown: Vec<_> = calls.take_while(|call| self.latest.get(&call.0) != Some(call)).collect();
        for (line, inlining) in unknown.into_iter().rev().chain([directive]) {
            self.latest.insert(line, (line, inlining));
            out.push(match inlining {
                None => Statement::Line(line),
                Some((function, call)) => Statement::InlinedLine { line, function, call: self.debug.sites[call].line },
            });
        }
    }
}
