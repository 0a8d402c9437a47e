//! `ll2ptx upgrade`: migrates source files from legacy annotations.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use similar::TextDiff;

use super::{files, report, tell, tell_all};
use crate::migrate::{has_annotations, migrate};
use crate::source::Source;

#[derive(Args)]
pub struct Arguments {
    /// Textual IR; a folder stands for the .ll files under it, and `-` for standard input
    #[arg(value_name = "FILE|DIR", required = true)]
    paths: Vec<PathBuf>,
    /// Change nothing, and exit with 1 if anything is left to upgrade
    #[arg(long, group = "mode")]
    check: bool,
    /// Print a unified diff instead of the result
    #[arg(long, group = "mode")]
    diff: bool,
    /// Replace the files
    #[arg(long, short, group = "mode")]
    in_place: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let (mut failed, mut outdated) = (0, 0);
    // One bad file does not keep the others from their upgrade.
    for path in &arguments.paths {
        for file in files_at(path) {
            match file.and_then(|file| upgrade(&file, file != *path, &arguments)) {
                Ok(is_outdated) => outdated += usize::from(is_outdated),
                Err(error) => {
                    report(&error);
                    failed += 1;
                }
            }
        }
    }
    let files = |count| if count == 1 { "1 file".to_owned() } else { format!("{count} files") };
    if failed != 0 {
        bail!("{} could not be upgraded", files(failed));
    } else if arguments.check && outdated != 0 {
        bail!("{} to upgrade; `ll2ptx upgrade --in-place` does it", files(outdated));
    }
    Ok(())
}

/// `path` itself or, for a folder, its `.ll` files in order. Symbolic links within a folder are not followed.
fn files_at(path: &Path) -> Vec<Result<PathBuf>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let is_text_ir = |entry: &walkdir::DirEntry| {
        entry.file_type().is_file() && entry.path().extension().is_some_and(|extension| extension == "ll")
    };
    let entries = walkdir::WalkDir::new(path)
        .sort_by_file_name()
        .into_iter()
        .filter(|entry| entry.as_ref().map_or(true, is_text_ir));
    entries.map(|entry| Ok(entry.context("cannot list a folder")?.into_path())).collect()
}

/// Returns whether the file had anything to upgrade.
fn upgrade(path: &Path, is_from_folder: bool, arguments: &Arguments) -> Result<bool> {
    let original = files::read(path)?;
    let source = Source::new(files::name_of(path), original.as_slice());
    // A folder of tests may hold IR that is invalid on purpose.
    if is_from_folder && !has_annotations(&source) {
        return Ok(false);
    }
    let migrated = migrate(&source)?;
    tell_all(&migrated.warnings);
    let is_outdated = migrated.content != original;

    let stdout = Path::new("-");
    if arguments.check {
        if is_outdated {
            tell(format_args!("{}: has legacy annotations\n", source.name()));
        }
    } else if arguments.diff {
        let mut diff = Vec::new();
        TextDiff::from_lines(&original[..], &migrated.content[..])
            .unified_diff()
            .header(source.name(), source.name())
            .to_writer(&mut diff)?;
        files::write(stdout, &diff)?;
    } else if !arguments.in_place || files::is_standard_stream(path) {
        files::write(stdout, &migrated.content)?;
    } else if is_outdated {
        files::write(path, &migrated.content)?;
    }
    Ok(is_outdated)
}
