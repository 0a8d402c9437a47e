//! Links the parts of LLVM 22 that ll2ptx uses, statically.

use std::process::Command;

const COMPONENTS: [&str; 6] = ["irreader", "bitwriter", "linker", "target", "passes", "nvptx"];

fn llvm_config(arguments: &[&str]) -> String {
    let output = Command::new("llvm-config-22").args(arguments).output();
    let output = output.expect("llvm-config-22 is missing: install llvm-22-dev");
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rustc-link-search=native={}", llvm_config(&["--libdir"]));
    let libraries = llvm_config(&[&["--link-static", "--libs"][..], &COMPONENTS].concat());
    for library in
        libraries.split_whitespace().filter_map(|flag| flag.strip_prefix("-l")).chain(["stdc++", "z", "zstd"])
    {
        println!("cargo:rustc-link-lib=static:-bundle={library}");
    }
}
