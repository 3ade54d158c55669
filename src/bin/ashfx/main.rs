//! The `ashfx` command.

mod bench;
mod cli;
mod devices;
mod driver;
mod guard;
mod interrupt;
mod memory;
mod output;
mod render;
mod renderer;
mod report;
mod shadows;
mod source;
mod studio;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

use cli::{Cli, Command, Demo};
use source::read_scene;

fn main() -> ExitCode {
    memory::adapt_to_cap();
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("ASHFX_LOG", "ashfx=warn"))
        .format(|out, record| match record.level() {
            log::Level::Warn => writeln!(out, "warning: {}", record.args()),
            level => writeln!(out, "{}: {}", level.as_str().to_lowercase(), record.args()),
        })
        .init();
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(std::io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(Cli { command, device }: Cli) -> Result<()> {
    match command {
        None => match studio::connect() {
            Ok(events) => {
                let demo = Demo::default();
                studio::run(events, read_scene(&demo.scene, None)?, &device, &demo)
            }
            Err(cause) => {
                say(format_args!("There is no display: {cause}."));
                render::gallery(&device)
            }
        },
        Some(Command::Demo(demo)) => {
            let scene = read_scene(&demo.scene, demo.model.as_deref())?;
            let remedy = "there is no display (`ashfx render` draws pictures without one)";
            studio::run(studio::connect().context(remedy)?, scene, &device, &demo)
        }
        Some(Command::Render(render)) => render::run(&device, &render),
        Some(Command::Bench(bench)) => bench::run(&device, &bench),
        Some(Command::Devices) => devices::run(&device),
    }
}

/// Prints to standard output. A reader that has gone away is no failure.
fn say(text: impl std::fmt::Display) {
    _ = writeln!(std::io::stdout(), "{text}");
}

/// A bar on standard error, which shows only on a terminal.
fn progress_bar(label: &str, length: u64) -> indicatif::ProgressBar {
    let style = indicatif::ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
    indicatif::ProgressBar::new(length)
        .with_style(style.unwrap_or_else(|_| indicatif::ProgressStyle::default_bar()))
        .with_message(label.to_owned())
        .with_finish(indicatif::ProgressFinish::AndClear)
}
