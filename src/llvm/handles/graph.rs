//! Finds all the metadata that a module uses.
//!
//! This runs before the verifier, so it takes nothing for granted about the kind of an operand.

use std::ptr;

use llvm_sys::LLVMDbgRecordKind;
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;
use rustc_hash::FxHashSet;

use super::nodes::{Attached, Node, NodeKind};
use super::{Unit, Val};

// What the C API lacks.
unsafe extern "C" {
    #[link_name = "_ZNK4llvm14DbgLabelRecord20createDebugIntrinsicEPNS_6ModuleEPNS_11InstructionE"]
    fn label_record_as_call(record: LLVMDbgRecordRef, module: LLVMModuleRef, before: LLVMValueRef) -> LLVMValueRef;
}

impl Unit<'_> {
    /// Each node that named metadata, a global or an instruction leads to, once.
    pub fn metadata_nodes(self) -> Vec<Node> {
        let mut walk = Walk { context: self.context(), seen: FxHashSet::default(), nodes: Vec::new() };
        walk.add_named_metadata(self.module);
        for global in self.variables().chain(self.functions()) {
            walk.add_attached(global.attached_to_global());
        }
        for instruction in self.functions().flat_map(Val::instructions) {
            walk.add_instruction(instruction);
        }
        let mut next = 0;
        while let Some(&node) = walk.nodes.get(next) {
            for &operand in node.operands() {
                walk.add(operand);
            }
            next += 1;
        }
        walk.nodes
    }
}

struct Walk {
    context: LLVMContextRef,
    seen: FxHashSet<LLVMMetadataRef>,
    nodes: Vec<Node>,
}

impl Walk {
    fn add(&mut self, raw: LLVMMetadataRef) {
        if let Some(node) = Node::new(raw, self.context)
            && node.kind() != NodeKind::Leaf
            && self.seen.insert(raw)
        {
            self.nodes.push(node);
        }
    }

    fn add_wrapped(&mut self, values: &[LLVMValueRef]) {
        for &value in values.iter().filter(|value| !value.is_null()) {
            self.add(unsafe { LLVMValueAsMetadata(value) });
        }
    }

    fn add_named_metadata(&mut self, module: LLVMModuleRef) {
        let mut list = unsafe { LLVMGetFirstNamedMetadata(module) };
        while !list.is_null() {
            unsafe {
                let name = LLVMGetNamedMetadataName(list, &mut 0);
                let mut nodes = vec![ptr::null_mut(); LLVMGetNamedMetadataNumOperands(module, name) as usize];
                LLVMGetNamedMetadataOperands(module, name, nodes.as_mut_ptr());
                self.add_wrapped(&nodes);
                list = LLVMGetNextNamedMetadata(list);
            }
        }
    }

    fn add_attached(&mut self, attached: Attached) {
        for (_, node) in attached {
            self.add(node.raw);
        }
    }

    fn add_instruction(&mut self, instruction: Val) {
        if instruction.has_metadata() {
            self.add(unsafe { LLVMInstructionGetDebugLoc(instruction.0) });
            self.add_attached(instruction.attached());
        }
        let mut record = unsafe { LLVMGetFirstDbgRecord(instruction.0) };
        while !record.is_null() {
            unsafe {
                self.add(LLVMDbgRecordGetDebugLoc(record));
                match LLVMDbgRecordGetKind(record) {
                    LLVMDbgRecordKind::LLVMDbgRecordLabel => self.add_label(record),
                    _ => self.add(LLVMDbgVariableRecordGetVariable(record)),
                }
                record = LLVMGetNextDbgRecord(record);
            }
        }
    }

    /// A `#dbg_label` has no getter. But it can be turned into a call, in another module, and that has an operand.
    fn add_label(&mut self, record: LLVMDbgRecordRef) {
        unsafe {
            let scratch = LLVMModuleCreateWithNameInContext(c"".as_ptr(), self.context);
            let call = label_record_as_call(record, scratch, ptr::null_mut());
            self.add_wrapped(&[LLVMGetOperand(call, 0)]);
            LLVMDeleteInstruction(call);
            LLVMDisposeModule(scratch);
        }
    }
}
