//! `plylab completions` and `plylab man`, both made from the definitions of the flags.

use std::io::Write;

use anyhow::{Context, Result};
use clap_complete::Shell;
use clap_mangen::Man;

use super::output;
use super::program::program;
use crate::request::keys;

keys! {
    pub struct Args {
        /// The shell that will read the script
        shell: Option<Shell> =
            one("bash|elvish|fish|powershell|zsh", shell).positional().required(),
    }

    pub struct NoArgs {}
}

fn shell(name: &str) -> Result<Shell> {
    name.to_lowercase().parse().ok().context("expected bash, elvish, fish, powershell or zsh")
}

pub fn run(args: Args) -> Result<()> {
    let shell = args.shell.context("name a shell")?;
    // Into memory first, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program(), "plylab", &mut script);
    output::stream(None, |out| Ok(out.write_all(&script)?))
}

/// One page for all commands, so that there is one file to install and to search.
pub fn man(_: NoArgs) -> Result<()> {
    let mut program = program().disable_help_subcommand(true);
    program.build();
    output::stream(None, |out| {
        let page = Man::new(program.clone());
        page.render_title(out)?;
        page.render_name_section(out)?;
        page.render_synopsis_section(out)?;
        writeln!(out, ".SH DESCRIPTION\n.nf\n{}\n.fi", super::AFTER_HELP.replace('-', r"\-"))?;
        for command in program.get_subcommands() {
            let (page, mut text) = (Man::new(command.clone()), Vec::new());
            page.render_description_section(&mut text)?;
            page.render_synopsis_section(&mut text)?;
            page.render_options_section(&mut text)?;
            let text =
                String::from_utf8(text)?.replace(".SH DESCRIPTION\n", "").replace(".SH ", ".SS ");
            write!(out, ".SH \"PLYLAB {}\"\n{text}", command.get_name().to_uppercase())?;
        }
        Ok(())
    })
}
