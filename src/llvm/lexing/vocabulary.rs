//! What LLVM has made of each form of token so far.

use std::ptr;

use llvm_sys::prelude::LLVMTypeRef;

use super::forms::Form;
use super::state::Kind;

/// LLVM has about 500 keywords, and a text uses a fifth of them. Only integer types could fill the table.
const SLOTS: usize = 512;
const MOST_KEYWORDS: usize = SLOTS / 2;

#[derive(Clone, Copy)]
pub struct Meaning {
    pub kind: Kind,
    /// 0 unless it names an instruction.
    pub opcode: u32,
    /// Null unless it names a type.
    pub ty: LLVMTypeRef,
}

impl Meaning {
    pub const fn of(kind: Kind) -> Self {
        Self { kind, opcode: 0, ty: ptr::null_mut() }
    }
}

pub struct Vocabulary {
    /// By the byte of a [`Form::Class`].
    classes: [Option<Kind>; 256],
    /// An open hash table, where the word 0 marks a free slot. The parser waits for each lookup, and those of the
    /// standard table take three times as long.
    keywords: Vec<(u128, Meaning)>,
    keyword_count: usize,
}

impl Vocabulary {
    pub const EMPTY: Self = Self { classes: [None; 256], keywords: Vec::new(), keyword_count: 0 };

    /// A type belongs to one context, and a new text may have another.
    pub fn start_text(&mut self) {
        self.keywords = vec![(0, Meaning::of(Kind::ERROR)); SLOTS];
        self.keyword_count = 0;
    }

    #[inline(always)]
    pub fn get(&self, form: Form) -> Option<Meaning> {
        match form {
            Form::Class(class) => self.classes[usize::from(class)].map(Meaning::of),
            Form::Keyword(word) => {
                let (found, meaning) = self.keywords[self.slot_for(word)];
                if found == word { Some(meaning) } else { None }
            }
        }
    }

    pub fn insert(&mut self, form: Form, meaning: Meaning) {
        match form {
            Form::Class(class) => self.classes[usize::from(class)] = Some(meaning.kind),
            Form::Keyword(word) if self.keyword_count < MOST_KEYWORDS => {
                let slot = self.slot_for(word);
                self.keywords[slot] = (word, meaning);
                self.keyword_count += 1;
            }
            Form::Keyword(_) => {}
        }
    }

    /// The slot that has `word`, or else a free one.
    #[inline(always)]
    fn slot_for(&self, word: u128) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let mut slot = ((word as u64).wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - SLOTS.ilog2())) as usize;
        while self.keywords[slot].0 != word && self.keywords[slot].0 != 0 {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }
}
