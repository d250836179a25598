//! `claro completions` and `claro manual`: the help, in the forms that shells and `man` read.

use super::Result;
use super::terminal::print;
use std::path::Path;

pub fn completions(shell: clap_complete::Shell, mut command: clap::Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "claro", &mut script);
    print(String::from_utf8(script)?.trim_end())
}

pub fn pages(folder: &Path, command: clap::Command) -> Result<()> {
    let written = clap_mangen::generate_to(command, folder);
    Ok(written.map_err(|cause| format!("cannot write into {}: {cause}", folder.display()))?)
}
