//! Reading inputs, and writing outputs whole or not at all.

use std::fs::{self, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::source::Source;

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What diagnostics call an input.
pub fn name_of(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".into() } else { path.display().to_string() }
}

pub fn read_source(path: &Path) -> Result<Source> {
    Ok(Source::new(name_of(path), read(path)?))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    if !is_standard_stream(path) {
        return fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    }
    let mut content = Vec::new();
    io::stdin().read_to_end(&mut content).context("cannot read standard input")?;
    Ok(content)
}

/// Writes `content` to `path`. If that fails, a file that was there is unchanged.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    let (result, name) = if is_standard_stream(path) {
        let mut stdout = io::stdout().lock();
        (stdout.write_all(content).and_then(|()| stdout.flush()), Path::new("standard output"))
    } else {
        (write_file(path, content), path)
    };
    match result {
        // The reader has seen all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        _ => result.with_context(|| format!("cannot write {}", name.display())),
    }
}

fn write_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let existing = match fs::metadata(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        metadata => metadata.ok(),
    };
    match behind_links(path) {
        Some(file) if existing.as_ref().is_none_or(fs::Metadata::is_file) => {
            replace(&file, content, existing.map(|metadata| metadata.permissions()))
        }
        // A device, a pipe or an open descriptor can only be written through.
        _ => OpenOptions::new().append(true).open(path)?.write_all(content),
    }
}

/// The name that symbolic links lead to, whether or not it exists; `None` for an open descriptor like `/dev/stdout`.
fn behind_links(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    while let Ok(target) = fs::read_link(&path) {
        let folder = folder_of(&path).canonicalize().ok().filter(|folder| !folder.starts_with("/proc"))?;
        path = folder.join(target);
    }
    Some(path)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn replace(path: &Path, content: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    let created = builder.prefix(".ll2ptx-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder_of(path));
    // tempfile's own error names the temporary file, which means nothing to the user.
    let mut file = created.map_err(|error| io::Error::from(error.kind()))?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file_mut().write_all(content)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
