//! Compiles the given IR files for sm_80 and describes their kernels:
//! `cargo run --example kernels testdata/examples/saxpy.ll`.

use std::error::Error;
use std::{env, fs};

use ll2ptx::{Options, Source};

fn main() -> Result<(), Box<dyn Error>> {
    let mut sources = Vec::new();
    for path in env::args().skip(1) {
        sources.push(Source::new(&path, fs::read(&path)?));
    }
    let mut options = Options::default();
    options.cpu = Some("sm_80".into());

    let output = ll2ptx::compile(&sources, &options).map_err(|failure| failure.to_string())?;
    for warning in &output.warnings {
        eprintln!("{warning}");
    }
    for kernel in &output.kernels {
        let sizes: Vec<_> = kernel.parameters.iter().map(|parameter| parameter.size).collect();
        println!("{} takes parameters of {sizes:?} bytes", kernel.name);
    }
    println!("{} lines of PTX", output.ptx.lines().count());
    Ok(())
}
