//! Links the parts of LLVM 22 that ll2ptx uses, statically.
//!
//! Every setting is here and none in `.cargo/config.toml`, which `cargo install --git` ignores.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs, io};

const COMPONENTS: [&str; 6] = ["irreader", "bitwriter", "linker", "target", "passes", "nvptx"];
const SYSTEM_LIBRARIES: [&str; 3] = ["stdc++", "z", "zstd"];

/// The two libraries that are linked as edited copies.
const CORE: &str = "LLVMCore";
const TEXT_READER: &str = "LLVMAsmParser";

/// `llvm::UpgradeNVVMAnnotations`, which `src/llvm/runtime.rs` replaces, and both `llvm::MDNodeOpsKey::calculateHash`,
/// which `src/llvm/handles/in_place.rs` does.
const REPLACED: [&str; 3] = [
    "_ZN4llvm22UpgradeNVVMAnnotationsERNS_6ModuleE",
    "_ZN4llvm12MDNodeOpsKey13calculateHashEPNS_6MDNodeEj",
    "_ZN4llvm12MDNodeOpsKey13calculateHashENS_8ArrayRefIPNS_8MetadataEEE",
];

/// `llvm::UpgradeCallsToIntrinsic` and `llvm::UpgradeIntrinsicCall`, which `src/llvm/atomics.rs` stands in front of,
/// and the names by which it reaches LLVM's own.
const INTRINSIC_UPGRADES: [(&str, &str); 2] = [
    ("_ZN4llvm23UpgradeCallsToIntrinsicEPNS_8FunctionE", "llvm_upgrade_calls"),
    ("_ZN4llvm20UpgradeIntrinsicCallEPNS_8CallBaseEPNS_8FunctionE", "llvm_upgrade_call"),
];

/// What `src/llvm/runtime.rs` and `src/llvm/heap.rs` stand in for, in our program alone.
const WRAPPED: [&str; 7] = [
    "_ZNK4llvm9SourceMgr16getLineAndColumnENS_5SMLocEj",
    "pthread_getattr_np",
    "malloc",
    "aligned_alloc",
    "calloc",
    "realloc",
    "free",
];

/// `llvm::LLLexer::LexToken` and `std::string::compare`, and what the parser calls in their place, in `src/llvm/lexing/`.
const PARSER_CALLS: [(&str, &str); 2] = [
    ("_ZN4llvm7LLLexer8LexTokenEv", "ll2ptx_lex_token"),
    ("_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7compareEPKc", "ll2ptx_compare"),
];

/// `make hot-functions` writes it.
const HOT_FUNCTIONS: &str = "src/llvm/hot-functions.txt";

fn main() -> io::Result<()> {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rerun-if-env-changed=LLVM_SYS_221_PREFIX");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    link_llvm(&out)?;

    // A small module takes less time to compile than an ordinary link takes to start. These reach only our program.
    link_argument("-no-pie");
    for symbol in WRAPPED {
        link_argument(format!("-Wl,--wrap={symbol}"));
    }
    // Merging equal strings would scatter the few that a run reads over many pages.
    link_argument("-Wl,-O0");
    defer_constructors(&out)?;
    gather_hot_functions(&out)?;
    link_c_library_statically(&out)
}

fn link_llvm(out: &Path) -> io::Result<()> {
    let libdir = PathBuf::from(llvm_config(&["--libdir"]));
    // A weak or renamed symbol in a copy of the library yields to ours. Unlike a linker flag, this reaches dependent
    // packages.
    let renaming = |(symbol, new_name)| format!("--redefine-sym={symbol}={new_name}");
    let mut core_edits = Vec::from(REPLACED.map(|symbol| format!("--weaken-symbol={symbol}")));
    core_edits.extend(INTRINSIC_UPGRADES.map(renaming));
    let original = |library| libdir.join(format!("lib{library}.a"));
    let copy = |library| out.join(format!("lib{library}Edited.a"));
    run(llvm_tool("llvm-objcopy").args(core_edits).args([original(CORE), copy(CORE)]));

    // Only the parser's own object is edited, as the lexer's must keep its names.
    let parser = "LLParser.cpp.o";
    fs::copy(original(TEXT_READER), copy(TEXT_READER))?;
    run(llvm_tool("llvm-ar").current_dir(out).arg("x").arg(copy(TEXT_READER)).arg(parser));
    run(llvm_tool("llvm-objcopy").current_dir(out).args(PARSER_CALLS.map(renaming)).arg(parser));
    run(llvm_tool("llvm-ar").current_dir(out).arg("r").arg(copy(TEXT_READER)).arg(parser));
    println!("cargo:rustc-link-search=native={}", out.display());
    println!("cargo:rustc-link-search=native={}", libdir.display());

    let name_of = |library: &str| {
        let suffix = if [CORE, TEXT_READER].contains(&library) { "Edited" } else { "" };
        format!("{library}{suffix}")
    };
    // The reader is named first, so that its code lies together, with its own copy of each inline function. A run then
    // touches fewer pages. It is also named in its place, and a script keeps rustc from merging the two.
    let reader: String = libraries(&["irreader"]).iter().map(|library| format!("-l{}\n", name_of(library))).collect();
    fs::write(out.join("libLLVMReaderFirst.a"), format!("INPUT({reader})"))?;
    println!("cargo:rustc-link-lib=static:-bundle=LLVMReaderFirst");
    for library in libraries(&COMPONENTS).iter().map(String::as_str).chain(SYSTEM_LIBRARIES) {
        println!("cargo:rustc-link-lib=static:-bundle={}", name_of(library));
    }
    Ok(())
}

fn link_argument(argument: impl Display) {
    println!("cargo:rustc-link-arg-bins={argument}");
}

/// Moves the static constructors of all but LLVM's reader out of `.init_array`. They register thousands of options
/// for passes that seldom run; `src/llvm/runtime.rs` calls them when it must.
fn defer_constructors(out: &Path) -> io::Result<()> {
    let reader = libraries(&["irreader"]);
    let deferred = libraries(&COMPONENTS).into_iter().filter(|library| !reader.contains(library));
    let inputs: String = deferred.map(|library| format!("KEEP(*lib{library}.a:*(.init_array))\n")).collect();
    let section = "ll2ptx_deferred";
    let script = out.join("deferred.ld");
    fs::write(&script, format!("SECTIONS {{ {section} : {{ KEEP(*({section}))\n{inputs} }} }} INSERT AFTER .data;"))?;
    link_argument(format!("-T{}", script.display()));
    Ok(())
}

/// Puts the functions of LLVM that most compilations run side by side, which saves a quarter of the page faults on code.
/// A name that is missing from the list, or from LLVM, does no harm.
fn gather_hot_functions(out: &Path) -> io::Result<()> {
    println!("cargo:rerun-if-changed={HOT_FUNCTIONS}");
    let functions: String = fs::read_to_string(HOT_FUNCTIONS)?.lines().map(|name| format!(".text.{name}\n")).collect();
    let started = [libraries(&["irreader"]), vec!["stdc++".into()]].concat();
    let constructors: String = started.iter().map(|library| format!("*lib{library}*.a:*(.text.startup*)\n")).collect();
    let script = out.join("hot.ld");
    fs::write(&script, format!("SECTIONS {{ .text.hot : {{ *({functions}) {constructors} }} }} INSERT BEFORE .text;"))?;
    link_argument(format!("-T{}", script.display()));
    Ok(())
}

/// Does what `-C target-feature=+crt-static` does, which a build script cannot ask for. rustc names shared libraries,
/// so each is shadowed by a linker script that names its archive.
fn link_c_library_statically(out: &Path) -> io::Result<()> {
    let has_archive = |name| Path::new(&run(Command::new("cc").arg(format!("-print-file-name={name}")))).is_absolute();
    if !["libc.a", "libm.a", "libgcc_eh.a"].into_iter().all(has_archive) {
        return Ok(());
    }
    let folder = out.join("static");
    fs::create_dir_all(&folder)?;
    // They need each other, and GNU ld looks back only within a group.
    for shared in ["c", "m", "gcc_s"] {
        fs::write(folder.join(format!("lib{shared}.so")), "GROUP(-l:libc.a -l:libm.a -l:libgcc_eh.a -l:libgcc.a)")?;
    }
    link_argument("-static");
    link_argument(format!("-L{}", folder.display()));
    Ok(())
}

/// The names of the libraries that make up some components of LLVM.
fn libraries(components: &[&str]) -> Vec<String> {
    let flags = llvm_config(&[&["--link-static", "--libs"], components].concat());
    flags.split_whitespace().filter_map(|flag| flag.strip_prefix("-l")).map(String::from).collect()
}

fn llvm_tool(name: &str) -> Command {
    Command::new(Path::new(&llvm_config(&["--bindir"])).join(name))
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
