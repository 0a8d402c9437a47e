//! Finds the two things that ll2ptx takes from NVIDIA: libdevice and ptxas.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::diagnostic::Diagnostic;

/// Where libdevice lies in an installation: NVIDIA's layout, then Debian's.
const LIBDEVICE: [&str; 2] = ["nvvm/libdevice/libdevice.10.bc", "libdevice/libdevice.10.bc"];

/// `chosen` is the file itself, its folder or a CUDA installation.
pub fn libdevice(chosen: Option<&Path>) -> Result<PathBuf, Diagnostic> {
    match chosen {
        Some(folder) if folder.is_dir() => Ok(libdevice_in(folder).unwrap_or_else(|| folder.join("libdevice.10.bc"))),
        Some(file) => Ok(file.to_owned()),
        None => installations().find_map(|folder| libdevice_in(&folder)).ok_or_else(|| {
            Diagnostic::error("cannot find libdevice.10.bc")
                .remedy("run `pip install nvidia-nvvm`, set CUDA_HOME to a CUDA installation, or use --libdevice=PATH")
        }),
    }
}

pub fn libdevice_in(installation: &Path) -> Option<PathBuf> {
    LIBDEVICE.iter().map(|file| installation.join(file)).find(|path| path.is_file())
}

pub fn ptxas() -> Result<PathBuf, Diagnostic> {
    installations()
        .map(|folder| folder.join("bin/ptxas"))
        .find(|path| path.is_file())
        .or_else(ptxas_on_path)
        .ok_or_else(|| {
            Diagnostic::error("cannot find ptxas")
                .remedy("run `pip install nvidia-cuda-nvcc`, set CUDA_HOME to a CUDA installation, or use --ptxas PATH")
        })
}

/// The installation whose `bin` holds `ptxas`.
pub fn installation_of(ptxas: &Path) -> Option<PathBuf> {
    Some(ptxas.canonicalize().ok()?.parent()?.parent()?.to_owned())
}

fn ptxas_on_path() -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join("ptxas")).find(|path| path.is_file())
}

/// The folders that may hold CUDA, best first. Each is looked for only when the ones before it have failed.
fn installations() -> impl Iterator<Item = PathBuf> {
    let named = ["CUDA_HOME", "CUDA_PATH"]
        .into_iter()
        .filter_map(env::var_os)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from);
    let around_ptxas = std::iter::once_with(|| installation_of(&ptxas_on_path()?)).flatten();
    let usual = ["/usr/local/cuda", "/usr/lib/nvidia-cuda-toolkit"].map(PathBuf::from);
    named.chain(around_ptxas).chain(std::iter::once_with(wheels).flatten()).chain(usual)
}

/// Where NVIDIA's wheels for CUDA 13 and 12 lie, if the user's Python has them.
fn wheels() -> Vec<PathBuf> {
    let mut python = Command::new("python3");
    let output = python.args(["-c", "import sys; print(*sys.path, sep='\\n')"]).stdin(Stdio::null()).output();
    let folders = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let packages = |folder| ["nvidia/cu13", "nvidia/cuda_nvcc"].map(|package| Path::new(folder).join(package));
    folders.lines().filter(|folder| !folder.is_empty()).flat_map(packages).collect()
}
