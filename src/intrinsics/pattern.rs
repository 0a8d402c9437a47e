//! Sets of names, written much as a shell writes them.
//!
//! | Pattern | Stands for |
//! | --- | --- |
//! | `{lo,hi}` | either word |
//! | `{i=s32,ui=u32}` | `i` or `ui`, which PTX spells `s32` and `u32` |
//! | `[.ftz]` | `.ftz` or nothing |
//! | `{rounding}` | the choices of that entry in [`AXES`] |
//! | `*` at the end | whatever types are appended to an overloaded name |
//!
//! Each pair of braces or brackets is a *group*, and a row's PTX refers to the groups by their order. So a word that
//! the PTX needs is put in a group even where there is no choice, as in `{m8n8}`, and `{}` holds a group's place.

/// The choices that several rows share.
const AXES: &[(&str, &str)] = &[
    ("rounding", "rn,rz,rm,rp"),
    ("integer", "i=s32,ui=u32,ll=s64,ull=u64"),
    ("any_integer", "s=s16,us=u16,i=s32,ui=u32,ll=s64,ull=u64"),
    ("barrier", "sync,red.and=red.and.pred,red.or=red.or.pred,red.popc=red.popc.u32"),
    ("vote", "all=all.pred,any=any.pred,uni=uni.pred,ballot=ballot.b32"),
    ("arrive", "arrive,arrive.drop=arrive_drop"),
    // An mbarrier operation that names no ordering has these at block scope, which older PTX cannot spell.
    (
        "release",
        "scope.cta=,scope.cluster=.release.cluster,\
         relaxed.scope.cta=.relaxed.cta,relaxed.scope.cluster=.relaxed.cluster",
    ),
    (
        "acquire",
        "scope.cta=,scope.cluster=.acquire.cluster,\
         relaxed.scope.cta=.relaxed.cta,relaxed.scope.cluster=.relaxed.cluster",
    ),
    ("layout", "row,col"),
    ("space", "p0=,p1=.global,p3=.shared"),
    // A global address is a generic one too, but an offset into shared memory is not.
    ("atomic_space", "p0=,p1=,p3=.shared"),
    ("map_space", "p1=global,p3=shared::cta"),
    ("reduction", "add,min,max,inc,dec,and,or,xor"),
    ("im2col_wide", "im2col.w=im2col::w,im2col.w.128=im2col::w::128"),
    ("fp8", "e4m3,e5m2"),
    ("f8f6f4", "e4m3,e5m2,e3m2,e2m3,e2m1"),
    ("int8_pair", "s8,u8,s8.u8,u8.s8"),
    ("int4_pair", "s4,u4,s4.u4,u4.s4"),
    ("wmma_k16", "m16n16k16,m32n8k16,m8n32k16"),
    ("cta_group", "cg1=cta_group::1,cg2=cta_group::2"),
    ("texel", "v4f32=v4.f32,v4s32=v4.s32,v4u32=v4.u32"),
    ("geometry", "1d,2d,3d,1d.array=a1d,2d.array=a2d"),
    (
        "surface_element",
        "i8=b8,i16=b16,i32=b32,i64=b64,v2i8=v2.b8,v2i16=v2.b16,v2i32=v2.b32,v2i64=v2.b64,\
         v4i8=v4.b8,v4i16=v4.b16,v4i32=v4.b32",
    ),
];

#[derive(Clone, Copy)]
pub struct Pattern(pub &'static str);

/// One of the alternatives in a group.
#[derive(Clone, Copy)]
struct Choice {
    in_name: &'static str,
    in_ptx: &'static str,
}

/// The first `{...}` or `[...]` of a pattern, and what stands around it.
struct Group {
    before: &'static str,
    /// What is between the brackets.
    list: &'static str,
    is_optional: bool,
    after: Pattern,
}

impl Choice {
    const ABSENT: Self = Self { in_name: "", in_ptx: "" };

    fn parse(text: &'static str) -> Self {
        let (in_name, in_ptx) = text.split_once('=').unwrap_or((text, text));
        Self { in_name, in_ptx }
    }
}

impl Group {
    fn choices(&self) -> impl Iterator<Item = Choice> {
        let axis = AXES.iter().find(|(name, _)| *name == self.list);
        let list = axis.map_or(self.list, |(_, choices)| choices);
        let absent: &[Choice] = if self.is_optional { &[Choice::ABSENT] } else { &[] };
        absent.iter().copied().chain(list.split(',').map(Choice::parse))
    }
}

impl Pattern {
    fn first_group(self) -> Option<Group> {
        let open = self.0.find(['{', '['])?;
        let close = self.0.find(['}', ']'])?;
        Some(Group {
            before: &self.0[..open],
            list: &self.0[open + 1..close],
            is_optional: self.0[open..].starts_with('['),
            after: Self(&self.0[close + 1..]),
        })
    }

    /// If `name` is in the set, PTX's spelling of what it chose in each group.
    #[inline]
    pub fn read(self, name: &str) -> Option<Vec<&'static str>> {
        if self.starts_otherwise_than(name) { None } else { self.read_groups(name) }
    }

    fn read_groups(self, name: &str) -> Option<Vec<&'static str>> {
        let Some(group) = self.first_group() else {
            return if self.matches_without_groups(name) { Some(Vec::new()) } else { None };
        };
        let name = name.strip_prefix(group.before)?;
        for choice in group.choices() {
            if let Some(rest) = name.strip_prefix(choice.in_name)
                && let Some(mut spellings) = group.after.read(rest)
            {
                spellings.insert(0, choice.in_ptx);
                return Some(spellings);
            }
        }
        None
    }

    /// A quick test that rules out most patterns within their first letters.
    fn starts_otherwise_than(self, name: &str) -> bool {
        if let Some(after_brace) = self.0.strip_prefix('{') {
            return name.bytes().next().is_some_and(|first| no_choice_starts_with(after_brace, first));
        }
        let start = self.0.bytes().take_while(|letter| !matches!(letter, b'{' | b'[' | b'*'));
        start.zip(name.bytes()).any(|(wanted, found)| wanted != found)
    }

    fn matches_without_groups(self, name: &str) -> bool {
        match self.0.strip_suffix('*') {
            Some(stem) => name.strip_prefix(stem).is_some_and(|types| types.is_empty() || types.starts_with('.')),
            None => name == self.0,
        }
    }

    /// Every name in the set. One that ends in `*` comes without its types.
    pub fn names(self) -> Vec<String> {
        let Some(group) = self.first_group() else { return vec![self.0.trim_end_matches('*').to_owned()] };
        let ends = group.after.names();
        let mut names = Vec::new();
        for choice in group.choices() {
            names.extend(ends.iter().map(|end| format!("{}{}{end}", group.before, choice.in_name)));
        }
        names
    }
}

/// Whether the choices up to the next `}` all start with another letter than `first`. A lone word rules nothing out, as
/// it may name an axis, and neither does an empty choice.
fn no_choice_starts_with(list: &str, first: u8) -> bool {
    let mut has_several = false;
    let mut is_at_start = true;
    for letter in list.bytes() {
        if is_at_start && (letter == first || matches!(letter, b',' | b'=' | b'}')) {
            return false;
        }
        if letter == b'}' {
            break;
        }
        is_at_start = letter == b',';
        has_several |= is_at_start;
    }
    has_several
}

/// Fills each `{}` or `{1}` in `text` with one of `choices`, as `format!` would. Other braces are PTX's own, and stay.
pub fn fill(text: &str, choices: &[&str]) -> String {
    let mut filled = String::with_capacity(text.len());
    let mut next_in_order = 0;
    let mut rest = text;
    while let Some((before, after_brace)) = rest.split_once('{') {
        filled += before;
        if let Some(after) = after_brace.strip_prefix('}') {
            filled += choices[next_in_order];
            next_in_order += 1;
            rest = after;
        } else if let Some((number, after)) = after_brace.split_once('}')
            && let Ok(index) = number.parse::<usize>()
        {
            filled += choices[index];
            rest = after;
        } else {
            filled.push('{');
            rest = after_brace;
        }
    }
    filled + rest
}

#[cfg(test)]
mod tests {
    use super::{Pattern, fill};

    #[test]
    fn reads_each_name_that_it_lists() {
        let pattern = Pattern("f2{i=s32,ui=u32}.{rounding}[.ftz]");
        assert_eq!(pattern.names().len(), 16);
        assert!(pattern.names().iter().all(|name| pattern.read(name).is_some()));
        assert_eq!(pattern.read("f2ui.rm"), Some(vec!["u32", "rm", ""]));
        assert_eq!(pattern.read("f2ui.rm.ftz.f"), None);
    }

    #[test]
    fn backs_out_of_a_choice_that_starts_a_longer_one() {
        assert_eq!(Pattern("{1d,1d.array=a1d}.i8").read("1d.array.i8"), Some(vec!["a1d"]));
    }

    #[test]
    fn a_pattern_may_start_with_a_group() {
        assert_eq!(Pattern("{sin,cos}.f").read("cos.f"), Some(vec!["cos"]));
        assert_eq!(Pattern("{sin,cos}.f").read("tan.f"), None);
        assert_eq!(Pattern("{integer}2f").read("ui2f"), Some(vec!["u32"]));
        assert_eq!(Pattern("{u,=s}max").read("max"), Some(vec!["s"]));
    }

    #[test]
    fn fills_holes_and_leaves_other_braces() {
        assert_eq!(fill("ld.{}.{} {$d}, {%1, %2}.{0}", &["a", "b"]), "ld.a.b {$d}, {%1, %2}.a");
    }

    #[test]
    fn a_star_takes_whole_words() {
        assert!(Pattern("move.ptr*").read("move.ptr.p0.p1").is_some());
        assert!(Pattern("move.ptr*").read("move.ptrs").is_none());
    }
}
