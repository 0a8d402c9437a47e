//! One input: LLVM IR as text or bitcode.

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

/// A module of LLVM IR. Whether it is text or bitcode is told from its content.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    /// Ends in an added NUL, because LLVM's lexer reads one byte past its input.
    terminated: Vec<u8>,
}

impl Source {
    /// `name` is what diagnostics call the module, usually its path.
    pub fn new(name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        let mut terminated = content.into();
        terminated.reserve_exact(1);
        terminated.push(0);
        Self { name: name.into(), terminated }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The content less any byte order mark. A NUL follows it in memory.
    pub(crate) fn bytes(&self) -> &[u8] {
        let content = &self.terminated[..self.terminated.len() - 1];
        content.strip_prefix(BYTE_ORDER_MARK).unwrap_or(content)
    }

    pub(crate) fn is_bitcode(&self) -> bool {
        BITCODE_MAGICS.iter().any(|magic| self.bytes().starts_with(magic))
    }
}
