//! Which frames of a Java stack identify a bug, and how they are spelled so that builds agree.

use itertools::Itertools;

use super::{APP_FRAMES, OTHER_FRAMES};

/// The platform, and libraries so common that their frames say little about an app's bug.
const NOT_THE_APP: &[&str] = &[
    "android.",
    "androidx.",
    "com.android.internal.",
    "com.android.okhttp.",
    "com.android.org.",
    "com.bumptech.glide.",
    "com.google.android.gms.",
    "com.google.android.material.",
    "com.google.common.",
    "com.google.gson.",
    "dagger.",
    "dalvik.",
    "io.reactivex.",
    "java.",
    "javax.",
    "jdk.",
    "kotlin.",
    "kotlinx.",
    "libcore.",
    "okhttp3.",
    "okio.",
    "org.apache.",
    "org.greenrobot.eventbus.",
    "org.json.",
    "retrofit2.",
    "rx.",
    "sun.",
];
/// Marks of the classes and methods that compilers add, and that differ between them.
const SYNTHETIC: &[&str] =
    &["$$Lambda", "$$ExternalSynthetic", "$$InternalSynthetic", ".access$", ".$r8$", ".-$$Nest$", ".-wrap", "$Proxy"];

/// `class.method`, without the module in front or the place behind.
fn method(frame: &str) -> &str {
    let name = frame.split('(').next().unwrap_or(frame).trim_end();
    if name.contains("$$Lambda") { name } else { name.rsplit('/').next().unwrap_or(name) }
}

fn is_written(frame: &str) -> bool {
    !SYNTHETIC.iter().any(|mark| method(frame).contains(mark))
}

pub fn is_the_apps(frame: &str) -> bool {
    is_written(frame) && !NOT_THE_APP.iter().any(|start| method(frame).starts_with(start))
}

/// Drops the numbers of anonymous classes and lambdas, and the suffixes that name a module or a build type.
fn steady_name(frame: &str) -> String {
    let (class, method) = method(frame).rsplit_once('.').unwrap_or_default();
    let class: Vec<&str> =
        class.split('$').map(|part| if part.bytes().all(|byte| byte.is_ascii_digit()) { "" } else { part }).collect();
    let name = method.strip_prefix("lambda$").unwrap_or(method);
    let name = name.split('$').next().unwrap_or(name);
    let is_lambda = method.starts_with("lambda$") || method.contains("$lambda");
    format!("{}.{name}{}", class.join("$"), if is_lambda { "$lambda" } else { "" })
}

/// The top of the app's first unbroken run of frames, else of the stack: how the platform came to call the app
/// varies for one bug. Overloads and bridges in a row count once.
pub fn top(frames: &[&str]) -> Vec<String> {
    let written = frames.iter().copied().filter(|frame| is_written(frame));
    let run = written.clone().skip_while(|frame| !is_the_apps(frame)).take_while(|frame| is_the_apps(frame));
    let apps: Vec<String> = run.map(steady_name).collect();
    let (names, count) =
        if apps.is_empty() { (written.map(steady_name).collect(), OTHER_FRAMES) } else { (apps, APP_FRAMES) };
    names.into_iter().dedup().take(count).collect()
}

/// The members of a recursion, sorted: the stack can run out in any of them, or in anything that they call.
pub fn cycle(frames: &[String]) -> Option<Vec<String>> {
    let lower = &frames[frames.len() / 2..];
    let repeating = |times: usize| -> Vec<&String> {
        lower.iter().filter(|&frame| frames.iter().filter(|&other| other == frame).count() >= times).collect()
    };
    let members = [3, 2].into_iter().map(repeating).find(|members| !members.is_empty())?;
    let keeps = if members.iter().any(|frame| is_the_apps(frame)) { is_the_apps } else { is_written };
    Some(members.iter().filter(|frame| keeps(frame)).map(|frame| steady_name(frame)).sorted().dedup().collect())
}
