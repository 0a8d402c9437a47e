//! LLVM's verifier, with its rule that broken debug information is dropped rather than refused.

use std::ptr;

use inkwell::module::Module;
use llvm_sys::analysis::{LLVMVerifierFailureAction::LLVMReturnStatusAction, LLVMVerifyModule};

use super::session::{Session, take_message};
use crate::diagnostic::Diagnostic;

impl Session {
    pub fn verify(&self, module: &Module, _file: &str) -> Result<(), Diagnostic> {
        let Some(complaint) = complaint_about(module) else { return Ok(()) };
        if module.strip_debug_info() && complaint_about(module).is_none() {
            self.warn(Diagnostic::warning("ignoring invalid debug information").excerpt(complaint));
            return Ok(());
        }
        Err(Diagnostic::error("invalid IR").excerpt(complaint))
    }
}

fn complaint_about(module: &Module) -> Option<String> {
    let mut message = ptr::null_mut();
    // SAFETY: the module is live, and the message is ours to free.
    unsafe {
        let is_broken = LLVMVerifyModule(module.as_mut_ptr(), LLVMReturnStatusAction, &mut message) != 0;
        Some(take_message(message)).filter(|_| is_broken)
    }
}
