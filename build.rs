//! Links the parts of LLVM 22 that ll2ptx uses, statically.
//!
//! Every setting is here and none in `.cargo/config.toml`, which `cargo install --git` ignores.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, exit};

const COMPONENTS: [&str; 6] = ["irreader", "bitwriter", "linker", "target", "passes", "nvptx"];
const SYSTEM_LIBRARIES: [&str; 3] = ["stdc++", "z", "zstd"];

/// `llvm::UpgradeNVVMAnnotations`, which `src/llvm/runtime.rs` replaces.
const ANNOTATION_UPGRADE: &str = "_ZN4llvm22UpgradeNVVMAnnotationsERNS_6ModuleE";

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rerun-if-env-changed=LLVM_SYS_221_PREFIX");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let libdir = PathBuf::from(llvm_config(&["--libdir"]));

    // A weak symbol in a copy of the library yields to ours. Unlike a linker flag, this reaches dependent packages.
    run(Command::new(Path::new(&llvm_config(&["--bindir"])).join("llvm-objcopy"))
        .arg(format!("--weaken-symbol={ANNOTATION_UPGRADE}"))
        .args([libdir.join("libLLVMCore.a"), out.join("libLLVMCoreWeakened.a")]));
    println!("cargo:rustc-link-search=native={}", out.display());
    println!("cargo:rustc-link-search=native={}", libdir.display());

    let flags = llvm_config(&[&["--link-static", "--libs"][..], &COMPONENTS].concat());
    let libraries = flags.split_whitespace().filter_map(|flag| flag.strip_prefix("-l"));
    for library in libraries.chain(SYSTEM_LIBRARIES) {
        let library = if library == "LLVMCore" { "LLVMCoreWeakened" } else { library };
        println!("cargo:rustc-link-lib=static:-bundle={library}");
    }

    // Relocating LLVM's tables would take longer than compiling a small module.
    println!("cargo:rustc-link-arg-bins=-no-pie");
}

/// Asks the same LLVM that llvm-sys finds.
fn llvm_config(arguments: &[&str]) -> String {
    let program = match env::var_os("LLVM_SYS_221_PREFIX") {
        Some(prefix) => Path::new(&prefix).join("bin/llvm-config"),
        None => PathBuf::from("llvm-config-22"),
    };
    run(Command::new(program).args(arguments))
}

fn run(command: &mut Command) -> String {
    let cause = match command.output() {
        Ok(output) if output.status.success() => return String::from_utf8_lossy(&output.stdout).trim().to_owned(),
        Ok(output) => String::from_utf8_lossy(&output.stderr).into_owned(),
        Err(error) => error.to_string(),
    };
    eprintln!("{command:?} failed: {cause}");
    eprintln!("ll2ptx needs LLVM 22: install llvm-22-dev libzstd-dev zlib1g-dev g++, or set LLVM_SYS_221_PREFIX");
    exit(1)
}
