//! Files that only their owner can read, for tickets, tokens and keys.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use tempfile::NamedTempFile;

/// Writes a file that only its owner can read, where the file system has owners. It appears whole, in the place of any old one.
pub fn write_private(path: &Path, text: &str) -> io::Result<()> {
    let mut draft = private_draft(&path.with_file_name(""))?;
    draft.write_all(text.as_bytes())?;
    name_draft(draft, path).map(drop)
}

/// Unlike `persist`, a rename copes on Windows with a long path, and with an old file that somebody is reading.
pub(crate) fn name_draft(draft: NamedTempFile, path: &Path) -> io::Result<File> {
    let (file, mut name) = draft.into_parts();
    fs::rename(&name, path)?;
    name.disable_cleanup(true);
    Ok(file)
}

/// An empty file in this folder that only its owner can open.
#[cfg(not(windows))]
pub(crate) fn private_draft(folder: &Path) -> io::Result<NamedTempFile> {
    NamedTempFile::new_in(folder)
}

#[cfg(windows)]
pub(crate) use windows::private_draft;

#[cfg(windows)]
mod windows {
    use std::{
        fs::{self, File},
        io,
        os::windows::fs::OpenOptionsExt,
        path::Path,
    };

    use tempfile::NamedTempFile;
    use windows_permissions::{
        LocalBox, SecurityDescriptor,
        constants::{AccessRights, SeObjectType, SecurityInformation},
        utilities::current_process_sid,
        wrappers::SetSecurityInfo,
    };

    /// `ERROR_INVALID_FUNCTION` and `ERROR_NOT_SUPPORTED`, from a file system without owners, such as FAT.
    const NO_ACCESS_LISTS: [i32; 2] = [1, 50];

    pub fn private_draft(folder: &Path) -> io::Result<NamedTempFile> {
        tempfile::Builder::new().make_in(folder, |path| {
            let rights = AccessRights::GenericWrite | AccessRights::ReadControl | AccessRights::WriteDac;
            // A new file has its folder's access list. It is not shared meanwhile, or a reader could open it and wait for the secret.
            let file =
                File::options().write(true).create_new(true).access_mode(rights.bits()).share_mode(0).open(path)?;
            let reopened = restrict(file).and_then(|()| File::options().read(true).write(true).open(path));
            reopened.inspect_err(|_| drop(fs::remove_file(path)))
        })
    }

    fn restrict(mut file: File) -> io::Result<()> {
        // All access for this user, and nothing inherited.
        let only_user: LocalBox<SecurityDescriptor> = format!("D:P(A;;FA;;;{})", current_process_sid()?).parse()?;
        let parts = SecurityInformation::Dacl | SecurityInformation::ProtectedDacl;
        match SetSecurityInfo(&mut file, SeObjectType::SE_FILE_OBJECT, parts, None, None, only_user.dacl(), None) {
            Err(error) if error.raw_os_error().is_some_and(|code| NO_ACCESS_LISTS.contains(&code)) => Ok(()),
            result => result,
        }
    }
}
