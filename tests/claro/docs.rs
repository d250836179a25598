//! The commands that the docs show.

use crate::common::{Folder, claro, repository, succeed};
use std::path::Path;

/// The arguments of each `claro` command in a page's code blocks.
fn commands(page: &Path) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(page).unwrap().replace("\\\n", " ");
    let blocks = text.split("```").skip(1).step_by(2);
    let lines = blocks
        .filter(|block| block.starts_with("sh\n"))
        .flat_map(str::lines);
    let words = |line: &str| {
        let words = shlex::split(line).unwrap().into_iter();
        words
            .take_while(|word| !["|", ">", "&&"].contains(&word.as_str()))
            .collect()
    };
    lines
        .filter_map(|line| line.strip_prefix("claro "))
        .map(words)
        .collect()
}

#[test]
fn every_page_uses_flags_and_values_that_exist() {
    let pages = repository("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = pages.chain([repository("README.md")]);
    let pages =
        pages.filter(|path| path.is_file() && path.extension().is_some_and(|it| it == "md"));
    let all: Vec<_> = pages.flat_map(|page| commands(&page)).collect();
    assert!(all.len() > 15);
    for words in all {
        // The flags before --help are read, and a wrong one is an error.
        succeed(claro().args(words).arg("--help"));
    }
}

#[test]
fn the_command_line_page_names_every_flag() {
    let pages = ["command-line", "long-renders"].map(|name| repository(&format!("docs/{name}.md")));
    let text = pages
        .map(|page| std::fs::read_to_string(page).unwrap())
        .concat();
    for command in [
        "convert", "farm", "merge", "post", "info", "bench", "devices",
    ] {
        let help = succeed(claro().args([command, "-h"]));
        let lines = help.lines().filter(|line| line.starts_with("      --"));
        for flag in lines.filter_map(|line| line.split_whitespace().next()) {
            assert!(
                text.contains(flag),
                "`claro {command} {flag}` is not in the docs"
            );
        }
    }
}

/// They run in order and in one folder, on the Cornell box, small and short.
#[test]
fn the_examples_of_rendering_run() {
    const SMALL: [(&str, &str); 5] = [
        ("--spp", "4"),
        ("--time", "10ms"),
        ("--frames", "2"),
        ("--noise", "0.5"),
        ("--size", "16x12"),
    ];
    let (folder, mut ran) = (Folder::new(), 0);
    for page in ["command-line", "long-renders", "compositing"] {
        let page = &format!("docs/{page}.md");
        for mut words in commands(&repository(page)) {
            for index in 1..words.len() {
                if let Some((_, small)) = SMALL.iter().find(|(flag, _)| *flag == words[index - 1]) {
                    words[index] = small.to_string();
                } else if ["model.glb", "scenes/cornell.ron"].contains(&words[index].as_str()) {
                    words[index] = repository("scenes/cornell.ron").display().to_string();
                }
            }
            words.retain(|word| word != "--wait" && word != "--dry-run");
            match words[0].as_str() {
                "render" if !words.contains(&"--size".into()) => words.push("--size=16x12".into()),
                "farm" => words.push("--dry-run".into()),
                // Its scenes are large by design, and it has a test of its own.
                "bench" => continue,
                _ => {}
            }
            succeed(folder.claro("").args(words));
            ran += 1;
        }
    }
    assert!(ran > 10 && folder.path("turn.mp4").exists());
}

#[test]
fn the_troubleshooting_page_quotes_messages_that_exist() {
    let source = crate::structure::text_under("src").replace("\\\n", "");
    let source = source.split_whitespace().collect::<Vec<_>>().join(" ");
    let page = std::fs::read_to_string(repository("docs/troubleshooting.md")).unwrap();
    let quoted = page
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split_once("` |"));
    // The names of OpenCL's codes come from a library.
    let ours: Vec<_> = quoted
        .map(|(message, _)| message)
        .filter(|message| !message.starts_with("CL_"))
        .collect();
    assert!(ours.len() > 15);
    for message in ours {
        assert!(source.contains(message), "claro never says {message:?}");
    }
}

#[test]
fn the_scene_format_page_names_every_material_parameter() {
    let page = std::fs::read_to_string(repository("docs/scene-format.md")).unwrap();
    for (parameter, _) in <claro::Material>::default().fields() {
        let named = |key| page.contains(&format!("`{key}`"));
        assert!(
            parameter.keys.into_iter().any(named),
            "{:?}",
            parameter.keys
        );
    }
}
