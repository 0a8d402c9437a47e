//! Text or bitcode becomes an LLVM module.

use std::ffi::CString;
use std::ptr;

use inkwell::module::Module;
use inkwell::targets::TargetTriple;
use llvm_sys::bit_reader::LLVMParseBitcodeInContext2;
use llvm_sys::core::*;
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::prelude::*;

use super::session::{Session, take_message};
use super::text::{Edits, Header};
use crate::diagnostic::{Diagnostic, Position};
use crate::options::Options;
use crate::source::Source;
use crate::target::Triple;

impl Session {
    /// Reads `source` with the triple and data layout that `options` and its own triple select.
    pub fn read_for_target(&self, source: &Source, options: &Options) -> Result<(Module<'_>, Triple), Diagnostic> {
        let (module, triple) = if source.is_bitcode() {
            let module = self.read_bitcode(source)?;
            let triple = Triple::new(options, &module.get_triple().as_str().to_string_lossy())?;
            (module, triple)
        } else {
            // The parser fixes default alignments from the layout, so ours must be in the text.
            let header = Header::read(source.bytes());
            let triple = Triple::new(options, &header.triple())?;
            (self.read_text(source, header.with_layout(&triple.data_layout()))?, triple)
        };
        module.set_triple(&TargetTriple::create(&triple.name()));
        let layout = CString::new(triple.data_layout()).unwrap_or_default();
        unsafe {
            LLVMSetDataLayout(module.as_mut_ptr(), layout.as_ptr());
        };
        Ok((module, triple))
    }

    fn read_bitcode(&self, source: &Source) -> Result<Module<'_>, Diagnostic> {
        let buffer = Buffer::borrowing(source);
        let mut module = ptr::null_mut();
        // SAFETY: the reader is eager, so the module keeps nothing of the buffer.
        if unsafe { LLVMParseBitcodeInContext2(self.raw(), buffer.0, &mut module) } != 0 {
            let position = Position { file: source.name().into(), ..Position::default() };
            return Err(Diagnostic::error(format!("cannot read the bitcode: {}", self.take_error())).at(position));
        }
        // SAFETY: the module is new, and nothing else owns it.
        Ok(unsafe { Module::new(module) })
    }

    fn read_text(&self, source: &Source, edits: Edits) -> Result<Module<'_>, Diagnostic> {
        let edited = (!edits.is_empty()).then(|| Source::new(source.name(), edits.apply(source.bytes())));
        let buffer = Buffer::borrowing(edited.as_ref().unwrap_or(source));
        let (mut module, mut message) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: a NUL follows the buffer; the module is new, and nothing else owns it.
        unsafe {
            match LLVMParseIRInContext2(self.raw(), buffer.0, &mut module, &mut message) {
                0 => Ok(Module::new(module)),
                _ => Err(Diagnostic::error(take_message(message))),
            }
        }
    }
}

/// LLVM's view of the bytes of a source.
struct Buffer<'a>(LLVMMemoryBufferRef, std::marker::PhantomData<&'a Source>);

impl<'a> Buffer<'a> {
    fn borrowing(source: &'a Source) -> Self {
        let (bytes, name) = (source.bytes(), CString::new(source.name()).unwrap_or_default());
        // SAFETY: the bytes outlive the buffer, and LLVM copies the name.
        let raw =
            unsafe { LLVMCreateMemoryBufferWithMemoryRange(bytes.as_ptr().cast(), bytes.len(), name.as_ptr(), 0) };
        Self(raw, std::marker::PhantomData)
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        // SAFETY: no reader that we call takes the buffer over.
        unsafe { LLVMDisposeMemoryBuffer(self.0) };
    }
}
