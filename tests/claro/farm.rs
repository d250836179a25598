//! `claro farm`: its scripts by themselves, and on a real Slurm.

use crate::common::{Folder, assert_contains, repository, run, succeed};
use std::process::Command;

const AWKWARD: &str = "it's \"a\" $(touch hacked) `b` 100% \\ \n#SBATCH -x";

/// A folder with an awkward name, and in it a scene with one.
fn awkward_scene(folder: &Folder) -> String {
    std::fs::create_dir(folder.path(AWKWARD)).unwrap();
    let scene = format!("{AWKWARD}/{AWKWARD}.ron");
    std::fs::copy(repository("scenes/cornell.ron"), folder.path(&scene)).unwrap();
    scene
}

#[test]
fn the_printed_scripts_render_the_picture_and_keep_paths_as_text() {
    let folder = Folder::new();
    let (scene, output) = (awkward_scene(&folder), format!("{AWKWARD}/out.png"));
    let flags = "--size 16x12 --spp 7 --exposure -1 --denoise fast";
    let mut farm = folder.claro(&format!(
        "farm {flags} --tasks 3 --dry-run --partition big --gpus a:1 --time-limit 90s"
    ));
    let printed = succeed(farm.args([&scene, "-o", &output]));
    assert_contains(
        &printed,
        &[
            "--array=0-2\n",
            "--partition=big\n",
            "--gpus=a:1\n",
            "--time=2\n",
        ],
    );
    assert_eq!(folder.path(AWKWARD).read_dir().unwrap().count(), 1);
    let scripts: Vec<_> = printed.split("#!/bin/bash").collect();
    for (script, task) in [(1, "2"), (1, "0"), (1, "1"), (2, "")] {
        succeed(
            Command::new("bash")
                .args(["-c", scripts[script]])
                .env("SLURM_ARRAY_TASK_ID", task),
        );
    }
    succeed(
        folder
            .claro(&format!("render {flags} -o plain.png"))
            .arg(&scene),
    );
    folder.assert_same_pixels(&output, "plain.png");
    assert!(!folder.path("hacked").exists());
    assert_contains(
        &folder.fail("farm -o a.png --partition 'a b'", 2),
        &["--partition"],
    );
}

#[test]
fn a_machine_without_slurm_is_told_so() {
    let folder = Folder::new();
    let message = crate::common::fail(
        folder.claro("farm -o a.png").env("PATH", folder.path("")),
        1,
    );
    assert_contains(&message, &["sbatch was not found", "--dry-run"]);
}

#[test]
fn the_merge_job_takes_no_gpu_and_waiting_follows_the_jobs_to_their_cluster() {
    let folder = Folder::new();
    folder.mock(
        "sbatch",
        r#"echo "$* $SBATCH_GPUS" >>submitted; echo "$(wc -l <submitted);far""#,
    );
    let queue = r#"echo 'CLUSTER: far'
        case "$*" in *--states=all*--clusters=far*) echo '1 FAILED 1_0 JobLaunchFailure' ;; esac"#;
    let path = folder.mock("squeue", queue);
    let options = "--sbatch=--clusters=near,far --sbatch=--gres=gpu:2 --sbatch=-G --sbatch=3 --sbatch=--account=art";
    let mut farm = folder.claro(&format!("farm -o a.exr --gpus 1 --wait {options}"));
    let said = crate::common::fail(farm.env("PATH", path).env("SBATCH_GPUS", "77gpus"), 1);
    assert_contains(
        &said,
        &[
            "job 1_0 is FAILED: JobLaunchFailure",
            "ended without finishing",
        ],
    );
    let submitted = String::from_utf8(folder.bytes("submitted")).unwrap();
    let (render, merge) = submitted.split_once('\n').unwrap();
    assert_contains(render, &["--gres=gpu:2 -G 3", "77gpus", "slurm.log"]);
    assert_contains(
        merge,
        &["--account=art", "afterok:1 ", "--clusters=far", "slurm.log"],
    );
    let script = merge.split_whitespace().last().unwrap();
    let all = merge.to_owned() + &std::fs::read_to_string(script).unwrap();
    assert!(
        !["gpu:2", "-G 3", "77gpus", "--gpus"]
            .iter()
            .any(|it| all.contains(it)),
        "{all}"
    );
}

/// The first task is requeued once it has a checkpoint. It is held still meanwhile, so that it
/// cannot finish first on a fast machine.
const ON_THE_CLUSTER: &str = r#"
    set -eu
    claro=$1 scene=$2
    "$claro" farm "$scene" --size 32x24 --spp 4000 -o farmed.exr --checkpoint-every 20ms \
        --tasks 4 --partition local --time-limit 20m --wait >submitted &
    farm=$!
    until [ -s submitted ] && compgen -G 'farmed.exr.farm/*/0-999.checkpoint' >/dev/null; do
        kill -0 $farm; sleep 0.02
    done
    task=$(cut -d' ' -f3 submitted)_0
    scancel --full --signal=STOP "$task"
    scontrol requeue "$task"
    wait $farm
    "$claro" farm "$scene" --size 32x24 --spp 2 --turntable --frames 5 --tasks 2 -o farmed.mp4 --wait
"#;

#[test]
#[ignore = "installs and starts Slurm"]
fn four_tasks_on_a_real_slurm_survive_a_requeue() {
    let folder = Folder::new();
    let scene = awkward_scene(&folder);
    succeed(
        folder
            .claro("render --size 32x24 --spp 4000 -o plain.exr")
            .arg(&scene),
    );
    let mut cluster = Command::new(repository("scripts/slurm"));
    cluster.current_dir(folder.path("")).args([
        "cluster",
        "timeout",
        "600",
        "bash",
        "-c",
        ON_THE_CLUSTER,
    ]);
    run(
        cluster.args(["bash", env!("CARGO_BIN_EXE_claro"), &scene]),
        0,
    );
    folder.assert_same("farmed.exr", "plain.exr");
    let work = folder
        .path("farmed.exr.farm")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    assert_contains(
        &std::fs::read_to_string(work.path().join("0-999.log")).unwrap(),
        &["resuming"],
    );
    succeed(
        folder
            .claro("render --size 32x24 --spp 2 --turntable --frames 5 -o plain.mp4")
            .arg(&scene),
    );
    assert_eq!(folder.bytes("farmed.mp4"), folder.bytes("plain.mp4"));
    assert!(!folder.path("hacked").exists());
}
