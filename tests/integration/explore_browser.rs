//! `tracelode explore` in real Chromium, which is killed. Processes are found through `/proc`.

use std::fs;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::explore::{recorded_events, run_files, under_way};
use crate::site::Site;
use crate::support::{Ran, Sandbox};

const PAGE: &str = "<!doctype html><input id=item><ul id=list></ul>
    <button id=add onclick='list.append(Object.assign(document.createElement(`li`), {textContent: item.value}))'>Add</button>";

/// A painted button that asks before it counts, a blinking lamp, and a log of the drags.
const CANVAS: &str =
    "<!doctype html><body style='margin: 0; overflow: hidden'><canvas id=c width=1280 height=800></canvas><script>
    const pen = c.getContext('2d');
    const box = (colour, ...bounds) => { pen.fillStyle = colour; pen.fillRect(...bounds); };
    let count = 0, start, isLit;
    box('navy', 100, 100, 120, 60);
    setInterval(() => box((isLit = !isLit) ? 'red' : 'white', 1100, 600, 60, 60), 170);
    c.onmousedown = (event) => { start = event; };
    c.onmouseup = ({ x, y }) => {
        if (Math.abs(x - start.x) + Math.abs(y - start.y) > 50) console.info('dragged');
        else if (x >= 100 && x < 220 && y >= 100 && y < 160) {
            box('green', 300 + 50 * count++, 300, 40, 40);
            console.info('counted');
            if (count == 3) alert('Three');
        }
    };
</script>";

/// The live processes whose working folder is the sandbox, which only its commands and their offspring have.
fn processes(sandbox: &Sandbox) -> Vec<(Pid, String)> {
    let home = sandbox.path("").canonicalize().unwrap();
    let ours = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?);
        fs::read_link(entry.path().join("cwd")).ok().filter(|folder| *folder == home)?;
        Some((pid, fs::read_to_string(entry.path().join("comm")).ok()?.trim().to_owned()))
    });
    ours.collect()
}

fn assert_no_process_stays(sandbox: &Sandbox) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !processes(sandbox).is_empty() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(50));
    }
    assert_eq!(processes(sandbox), []);
}

#[test]
#[ignore = "needs Chromium"]
fn killing_the_browser_loses_no_step_and_leaves_no_process() {
    let (sandbox, site) = (Sandbox::new(), Site::new(PAGE));
    let child = under_way(&sandbox, &["--device", &site.device(), "--events", "24"], 6);
    let (file, is_browser) = (run_files(&sandbox).remove(0), |name: &str| name.starts_with("chrom"));
    let before = fs::read(&file).unwrap();
    let browser: Vec<Pid> = processes(&sandbox).into_iter().filter(|it| is_browser(&it.1)).map(|it| it.0).collect();
    let killed = browser.into_iter().filter(|&pid| kill(pid, Signal::SIGKILL).is_ok()).count();

    let ran = Ran::from(child.wait_with_output().unwrap());
    assert!(killed > 0 && ran.code == 0 && ran.err.contains("was lost, and is opened again"), "{}", ran.err);
    assert!(fs::read(&file).unwrap().starts_with(&before));
    assert_eq!(sandbox.value("SELECT sum(steps), count(*) > 1 FROM runs"), "24|true");
    assert_no_process_stays(&sandbox);
}

#[test]
#[ignore = "needs Chromium"]
fn killing_the_exploration_loses_no_step_and_leaves_no_process() {
    let (sandbox, site) = (Sandbox::new(), Site::new(PAGE));
    let mut child = under_way(&sandbox, &["--device", &site.device()], 3);
    let running = processes(&sandbox).len();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(running > 2, "{running}");
    assert_no_process_stays(&sandbox);
    sandbox.ok(&["ingest", "lake-recordings", "--strict"]);
    assert_eq!(sandbox.value("SELECT count(*) FROM steps"), recorded_events(&sandbox).to_string());
}

#[test]
#[ignore = "needs Chromium"]
fn a_canvas_is_tapped_and_dragged_past_an_animation_and_a_dialog() {
    let (sandbox, site) = (Sandbox::new(), Site::new(CANVAS));
    sandbox.ok(&["explore", "--device", &site.device(), "--strategy", "pixels", "--events", "40"]);
    let logged = |word: &str| -> u32 {
        sandbox.value(&format!("SELECT count(*) FROM logs WHERE strpos(message, '{word}') > 0")).parse().unwrap()
    };
    // Random taps would hit the button once in 140.
    assert!(logged("counted") > 5 && logged("dragged") > 0, "{} {}", logged("counted"), logged("dragged"));
    sandbox.ok(&["analyze"]);
    assert_eq!(sandbox.rows("SELECT DISTINCT is_inferred FROM pixel_frames"), ["true"]);
}
