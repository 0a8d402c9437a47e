//! Runs PTX text on the CPU.

mod error;
mod launch;

pub use error::{Error, ErrorKind, Place, ThreadId};
pub use launch::{Argument, Launch, Outcome};

/// One or more PTX modules, linked and ready to run.
pub struct Program {
    kernels: Vec<String>,
}

impl Program {
    /// Loads one module.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::link(&[text])
    }

    /// Loads several modules, resolving each one's `.extern` symbols among the others' `.visible` and `.weak` ones.
    pub fn link(_texts: &[&str]) -> Result<Self, Error> {
        Err(Error::new(ErrorKind::Unsupported, "the simulator cannot load PTX yet"))
    }

    /// The names of the kernels, in the order of their definitions.
    pub fn kernels(&self) -> impl Iterator<Item = &str> {
        self.kernels.iter().map(String::as_str)
    }

    /// Runs a kernel to its end, on freshly initialised module variables.
    pub fn run(&self, _launch: &Launch, _arguments: &[Argument]) -> Result<Outcome, Error> {
        Err(Error::new(ErrorKind::Unsupported, "the simulator cannot run PTX yet"))
    }
}
