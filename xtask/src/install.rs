//! Copies the release bundles into the user's own plugin folders, which needs no administrator.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};

pub fn run(arguments: &[String]) -> Result<()> {
    ensure!(arguments.is_empty(), "install takes no arguments");
    let [clap_folder, vst3_folder] = plugin_folders().context("cannot find your home folder")?;
    let bundles = crate::bundle::release()?;
    for (bundle, folder) in [(bundles.clap, clap_folder), (bundles.vst3, vst3_folder)] {
        let installed = folder.join(bundle.file_name().context("a bundle has no name")?);
        replace(&bundle, &installed)
            .with_context(|| format!("cannot install {}; is a host using it?", installed.display()))?;
        println!("Installed {}", installed.display());
    }
    Ok(())
}

/// For CLAP and for VST3, as each format specifies.
fn plugin_folders() -> Option<[PathBuf; 2]> {
    let (parent, names) = if cfg!(windows) {
        (PathBuf::from(env::var_os("LOCALAPPDATA")?).join(r"Programs\Common"), ["CLAP", "VST3"])
    } else if cfg!(target_os = "macos") {
        (env::home_dir()?.join("Library/Audio/Plug-Ins"), ["CLAP", "VST3"])
    } else {
        (env::home_dir()?, [".clap", ".vst3"])
    };
    Some(names.map(|name| parent.join(name)))
}

/// The old bundle stays until the new one is whole, and a host that has the old one loaded keeps its file.
fn replace(bundle: &Path, installed: &Path) -> io::Result<()> {
    let partial = installed.with_extension("partial");
    remove(&partial)?;
    let result = copy(bundle, &partial).and_then(|()| remove(installed)).and_then(|()| fs::rename(&partial, installed));
    result.and(remove(&partial))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        fs::read_dir(from)?
            .try_for_each(|entry| entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name()))))
    } else {
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(from, to).map(drop)
    }
}

/// Removes a bundle, which is a file or a folder, if it is there.
pub fn remove(bundle: &Path) -> io::Result<()> {
    match if bundle.is_dir() { fs::remove_dir_all(bundle) } else { fs::remove_file(bundle) } {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bundle_replaces_the_old_one_whole_and_a_failure_leaves_it() {
        let root = env::temp_dir().join(format!("quietude-install-{}", std::process::id()));
        let (bundle, installed) = (root.join("built/Q.vst3"), root.join("plugins/Q.vst3"));
        for (folder, file) in [(&bundle, "new"), (&installed, "old")] {
            fs::create_dir_all(folder.join("Contents")).unwrap();
            fs::write(folder.join("Contents").join(file), file).unwrap();
        }

        assert!(replace(&root.join("missing"), &installed).is_err());
        assert!(installed.join("Contents/old").exists());

        replace(&bundle, &installed).unwrap();
        assert_eq!(fs::read(installed.join("Contents/new")).unwrap(), b"new");
        assert!(!installed.join("Contents/old").exists());
        assert_eq!(fs::read_dir(root.join("plugins")).unwrap().count(), 1);
        remove(&root).unwrap();
    }
}
