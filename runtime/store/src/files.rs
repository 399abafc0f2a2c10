//! The files that are lent to the solver: a store's tables, and a scratch file.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use ludex_diagnostic::Diagnostic;
use ludex_game::{Error, Limits, Result};
use ludex_solve::layers::File;

use crate::errors::{unreadable, unwritable};

/// Work that keeps no store may take this much of the temporary folder, or four times the memory that it has.
const LEAST_ALLOWANCE: u64 = 2 << 30;
/// The allowance where memory has no limit.
const USUAL_ALLOWANCE: u64 = 16 << 30;

pub(crate) struct OpenFile {
    pub file: fs::File,
    /// For messages.
    pub path: PathBuf,
}

impl File for OpenFile {
    fn read_at(&self, bytes: &mut [u8], offset: u64) -> Result<()> {
        read_at(&self.file, bytes, offset).map_err(|error| unreadable(&self.path, error))
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> Result<()> {
        write_at(&self.file, bytes, offset).map_err(|error| unwritable(&self.path, error))
    }
}

/// A file that is made when it is first written. It has no name, so the system removes it however the process ends.
pub(crate) struct ScratchFile {
    folder: PathBuf,
    /// The most bytes that it may take, if the folder is the system's.
    allowance: Option<u64>,
    file: OnceLock<Result<OpenFile>>,
}

/// A scratch file in the system's temporary folder, for work that outgrows the memory that `limits` have left.
pub fn temporary_file(limits: &Limits) -> Arc<dyn File> {
    let allowance = limits.memory_left().map_or(USUAL_ALLOWANCE, |left| (left as u64).saturating_mul(4));
    Arc::new(ScratchFile::temporary(allowance.max(LEAST_ALLOWANCE)))
}

impl ScratchFile {
    pub fn temporary(allowance: u64) -> ScratchFile {
        ScratchFile { folder: std::env::temp_dir(), allowance: Some(allowance), file: OnceLock::new() }
    }

    pub fn in_store(folder: PathBuf) -> ScratchFile {
        ScratchFile { folder, allowance: None, file: OnceLock::new() }
    }

    fn file(&self) -> Result<&OpenFile> {
        let create = || match tempfile::tempfile_in(&self.folder) {
            Ok(file) => Ok(OpenFile { file, path: self.folder.clone() }),
            Err(error) => Err(unwritable(&self.folder, error)),
        };
        self.file.get_or_init(create).as_ref().map_err(Error::clone)
    }
}

impl File for ScratchFile {
    fn read_at(&self, bytes: &mut [u8], offset: u64) -> Result<()> {
        self.file()?.read_at(bytes, offset)
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> Result<()> {
        let write = || self.file()?.write_at(bytes, offset);
        let Some(allowance) = self.allowance else { return write() };
        if offset >= allowance {
            let gibibytes = allowance >> 30;
            let message =
                format!("the memory limit was reached, and then the limit of {gibibytes} GiB of temporary files");
            return Err(Diagnostic::limit(message).note("`--store DIR` may use a whole disk, and can resume").into());
        }
        let advice = "the positions outgrew the memory limit; `--store DIR` or TMPDIR chooses another folder for them";
        write().map_err(|error| error.into_diagnostic().note(advice).into())
    }
}

#[cfg(unix)]
fn write_at(file: &fs::File, bytes: &[u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::write_all_at(file, bytes, offset)
}

#[cfg(unix)]
fn read_at(file: &fs::File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(windows)]
fn write_at(file: &fs::File, bytes: &[u8], offset: u64) -> io::Result<()> {
    let written = std::os::windows::fs::FileExt::seek_write(file, bytes, offset)?;
    if written == bytes.len() { Ok(()) } else { Err(io::ErrorKind::StorageFull.into()) }
}

#[cfg(windows)]
fn read_at(file: &fs::File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    let read = std::os::windows::fs::FileExt::seek_read(file, bytes, offset)?;
    if read == bytes.len() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
