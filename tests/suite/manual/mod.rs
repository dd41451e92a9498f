//! Runs every command and preset that the manual shows, at tiny sizes. Each page starts in an empty folder.

mod inputs;
mod pages;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use sixway::preset::{Preset, Source, builtin, walk};

use crate::program::command;
use inputs::provide;
use pages::{Example, examples, is_placeholder};

/// `--set` comes after the other options, so these shrink any example.
const TINY: [&str; 5] = [
    "resolution=12",
    "flipbook.sheet=None",
    "flipbook.cell=(16,16)",
    "flipbook.quality=Draft",
    "sequence.duration=0.2",
];

/// Standard output of a run that succeeds.
fn run(folder: &Path, words: &[String]) -> Result<String> {
    let output = command(folder, "").args(words).output()?;
    ensure!(output.status.success(), "sixway {}\n{}", words.join(" "), String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// Provides a command's inputs, shrinks it and runs it. `> FILE` at its end saves what it prints.
fn run_command(folder: &Path, typed: &[String]) -> Result<()> {
    let (mut words, saved_as) = match typed {
        [words @ .., mark, file] if mark == ">" => (words.to_vec(), Some(file)),
        _ => (typed.to_vec(), None),
    };
    let leaves_folder = |word: &String| word.starts_with(['/', '~']) || word.starts_with("..");
    ensure!(!typed.iter().any(leaves_folder), "it names a path outside the test's folder");
    let (verb, rest) = typed.split_first().context("it would open the app")?;
    // With any other first word the app would open, and stay open.
    run(folder, &["help".to_owned(), verb.clone()])?;
    let inputs: Vec<&String> = rest.iter().take_while(|word| !word.starts_with(['-', '>'])).collect();
    let mut presets: Vec<Preset> = Vec::new();
    for input in inputs {
        if builtin::names().contains(input) {
            presets.push(builtin::load(input)?);
        } else {
            // A bare word that is no built-in name is a mistake, and not a folder.
            ensure!(input.contains(['/', '.']) || folder.join(input).exists(), "there is no preset `{input}`");
            provide(&folder.join(input))?;
            presets.extend(sixway::pipeline::input(&folder.join(input)).ok().map(|input| input.preset));
        }
    }
    if ["bake", "preview", "simulate"].contains(&verb.as_str()) {
        shrink(&mut words, &presets);
    }
    let printed = run(folder, &words)?;
    Ok(saved_as.map_or(Ok(()), |file| fs::write(folder.join(file), printed))?)
}

/// `presets` are those of the command's inputs. Finished sheets have none, and are small already.
fn shrink(words: &mut Vec<String>, presets: &[Preset]) {
    let has = |option: &str| words.iter().any(|word| word == option);
    let mut added: Vec<&str> = Vec::new();
    if !presets.is_empty() {
        added.extend(TINY.into_iter().flat_map(|setting| ["--set", setting]));
        if !has("--frame") {
            added.extend(["--set", if has("--views") { "flipbook.grid=(4,4)" } else { "flipbook.grid=(2,2)" }]);
        }
        if presets.iter().all(|preset| matches!(preset.source, Source::Simulation(_))) {
            added.extend(["--set", "source.warm_up=0.1"]);
        }
    }
    if (has("--rig") || has("--stage")) && !has("--size") {
        added.extend(["--size", "32x24"]);
    }
    words.extend(added.into_iter().map(str::to_owned));
}

/// One that names an input is run. Of any other, the command and its options must exist.
fn check_mention(folder: &Path, words: &[String]) -> Result<()> {
    if words.get(1).is_some_and(|input| !input.starts_with('-')) && !words.iter().any(|word| is_placeholder(word)) {
        let lacks_output = ["bake", "simulate", "repack"].contains(&words[0].as_str()) && !words.contains(&"-o".into());
        let output = if lacks_output { vec!["-o".to_owned(), "mentioned".to_owned()] } else { Vec::new() };
        return run_command(folder, &[words, &output].concat());
    }
    let verb = words.first().filter(|verb| !is_placeholder(verb) && !verb.starts_with('-'));
    let help = run(folder, &Vec::from_iter(["help".to_owned()].into_iter().chain(verb.cloned())))?;
    for option in words.iter().map(|word| word.trim_matches(['[', ']'])).filter(|word| word.starts_with('-')) {
        ensure!(help.split([' ', ',', '\n']).any(|word| word == option), "there is no option {option}");
    }
    Ok(())
}

/// Presets that between them hold most fields: one of each source, and then the built-in ones.
fn hosts(folder: &Path) -> Result<Vec<Preset>> {
    let plain =
        ["()", r#"(source: Vdb(path: "cache"))"#, "(source: Noise())"].map(|ron| Preset::from_text(ron, folder));
    plain.into_iter().chain(builtin::names().iter().map(|name| builtin::load(name))).collect()
}

/// The first of the hosts that takes a value at one of its paths that `is_wanted`.
fn place(
    folder: &Path,
    is_wanted: impl Fn(&str) -> bool,
    set: impl Fn(&mut Preset, &str) -> Result<()>,
) -> Result<Preset> {
    let mut outcome = Err(anyhow::anyhow!("no preset has such a field"));
    for mut host in hosts(folder)? {
        let mut paths: Vec<String> = Vec::new();
        walk::visit(&mut host, &mut |path, _, _| {
            paths.extend(is_wanted(path).then(|| path.to_owned()));
            Ok(())
        })?;
        for path in paths {
            match set(&mut host, &path) {
                Ok(()) => return Ok(host),
                Err(error) => outcome = Err(error),
            }
        }
    }
    outcome
}

/// Saves a preset in `folder`, provides the files that it names, and bakes it.
fn bake(folder: &Path, name: &str, mut preset: Preset) -> Result<()> {
    // Whatever its paths start from, the files are made in the test's own folder.
    walk::paths(&mut preset, &mut |path| path.0 = folder.join("named").join(path.0.file_name().unwrap_or_default()));
    for file in preset.files() {
        provide(&file)?;
    }
    let file = format!("{name}.ron");
    std::fs::write(folder.join(&file), preset.to_text(folder)?)?;
    run_command(folder, &["bake", &file, "-o", name].map(str::to_owned))
}

fn check(folder: &Path, line: usize, example: &Example) -> Result<()> {
    let name = format!("line_{line}");
    match example {
        Example::Command(words) => run_command(folder, words),
        Example::Mention(words) => check_mention(folder, words),
        Example::Preset(ron) => bake(folder, &name, Preset::from_text(ron, folder)?),
        Example::Field(field, ron) => {
            let is_wanted = |path: &str| path.rsplit('.').next() == Some(field);
            bake(folder, &name, place(folder, is_wanted, |host, path| host.set(path, ron))?)
        }
        // These name grids and frames of the reader's own files, so they are set, and not baked.
        Example::Setting(setting) => {
            let (wanted, value) = setting.split_once('=').context("it has no `=`")?;
            let is_section = |path: &str| wanted.split('.').next() == Some(path);
            place(folder, is_section, |host, _| host.set(wanted, value)).map(drop)
        }
    }
}

/// The line and the error of each example that fails.
fn failures(page: &str) -> Vec<(usize, String)> {
    let folder = tempfile::tempdir().unwrap();
    let failure =
        |(line, example): (usize, Example)| Some((line, format!("{:#}", check(folder.path(), line, &example).err()?)));
    examples(page).into_iter().filter_map(failure).collect()
}

#[test]
fn every_example_in_the_manual_works() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut pages: Vec<PathBuf> = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path()).collect();
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.push(root.join("README.md"));
    assert!(!examples(&fs::read_to_string(root.join("README.md")).unwrap()).is_empty());
    let report = |page: &PathBuf| -> String {
        let failures = failures(&fs::read_to_string(page).unwrap());
        failures.iter().map(|(line, error)| format!("{}:{line}: {error}\n", page.display())).collect()
    };
    let report: String = pages.par_iter().map(report).collect();
    assert!(report.is_empty(), "{report}");
}

#[test]
fn an_example_that_cannot_run_fails() {
    let lines = [
        "    sixway bake chimny -o out",
        "    sixway bake wisp -o out --moton",
        "    sixway bak wisp -o out",
        "    sixway repack smoke.psd -o out",
        r#"    (source: Vdb((path: "cache")))"#,
        "`smok: 2`",
        "`smoke: -2`",
        "`--set look.albedo=2`",
        "`sixway bake INPUT --moton`",
    ];
    let failed: Vec<usize> = failures(&lines.join("\n")).into_iter().map(|failure| failure.0).collect();
    assert_eq!(failed, Vec::from_iter(1..=lines.len()));
}
